/* Passing the edges between a level's parts to a builder. Most of them are repeats, so each worker
 * first adds them up in a hash table, which it empties whenever that is half full. */
#include "leiden.h"

#include <pthread.h>

#define MOST_SLOTS 65536 /* in a table, which then stays in a processor's cache */
#define BATCH 512

enum { EDGES = 1 };

typedef struct slot {
    uint64_t ends; /* the two parts, which differ; or 0 */
    int64_t weight;
} slot;

typedef struct contraction {
    weir_builder *builder;
    pthread_mutex_t lock; /* for that, and `failure` */
    weir_error failure;
    unsigned tables, bits; /* the slots of a table are a power of two */
    slot *slots;           /* each table is followed by a slot whose weight counts its edges */
} contraction;

static slot *table_of(const contraction *contraction, unsigned worker) {
    return contraction->slots + worker * ((UINT64_C(1) << contraction->bits) + 1);
}

static void empty_table(contraction *contraction, slot *table) {
    slot *tally = &table[1U << contraction->bits];
    while (tally->weight > 0) {
        uint64_t sources[BATCH], targets[BATCH];
        double weights[BATCH];
        size_t count = 0;
        for (; table < tally && count < BATCH; *table++ = (slot){0}) {
            sources[count] = table->ends >> 32;
            targets[count] = (uint32_t)table->ends;
            weights[count] = (double)table->weight;
            count += table->ends != 0;
        }
        tally->weight -= (int64_t)count;
        pthread_mutex_lock(&contraction->lock);
        if (contraction->failure.status == WEIR_OK)
            contraction->failure.status = weir_builder_add_edges(
                contraction->builder, sources, targets, weights, count, &contraction->failure);
        pthread_mutex_unlock(&contraction->lock);
    }
}

static void add_edge(contraction *contraction, slot *table, uint64_t ends, int64_t weight) {
    uint64_t size = UINT64_C(1) << contraction->bits;
    uint64_t at = ends * 0x9E3779B97F4A7C15 >> (64 - contraction->bits);
    while (table[at].ends != 0 && table[at].ends != ends)
        at = (at + 1) & (size - 1);
    table[size].weight += table[at].ends == 0;
    table[at] = (slot){ends, table[at].weight + weight};
    if ((uint64_t)table[size].weight == size / 2)
        empty_table(contraction, table);
}

/* An undirected edge is passed from just one of its ends. */
static bool pass_edges(weir_visit *vertex, const weir_list *list) {
    const leiden *leiden = vertex->state;
    bool directed = weir_graph_describe(leiden->level)->directed;
    slot *table = table_of(leiden->contraction, list->worker);
    uint64_t own = leiden->parts[vertex->index];
    for (size_t i = 0; i < list->count; i++) {
        uint64_t other = leiden->parts[list->neighbours[i]];
        if (other == own || (other < own && !directed))
            continue;
        int64_t weight = units_of(leiden, list, i);
        vertex->sums[0] += (double)weight;
        if (weight > 0)
            add_edge(leiden->contraction, table,
                     own < other ? own << 32 | other : other << 32 | own, weight);
    }
    return false;
}

static weir_status pass_level(weir_task *task, void *state, weir_error *error) {
    leiden *leiden = state;
    contraction *contraction = leiden->contraction;
    weir_tally tally;
    TRY(weir_row_step(task, &(weir_row_work){EDGES, .kernel = pass_edges}, &tally, error));
    leiden->cut = (int64_t)tally.sums[0];
    for (unsigned worker = 0; worker < contraction->tables; worker++)
        empty_table(contraction, table_of(contraction, worker));
    if (contraction->failure.status != WEIR_OK)
        *error = contraction->failure;
    return contraction->failure.status;
}

static weir_status contract(leiden *leiden, contraction *contraction, weir_graph **next,
                            weir_error *error) {
    /* The tables take the room that the totals had. */
    uint64_t room = (LEAST_TABLES + sizeof(int64_t) * leiden->vertices) / sizeof(slot);
    contraction->tables = weir_context_stats(leiden->context).threads;
    for (contraction->bits = 5; 1U << contraction->bits < MOST_SLOTS; contraction->bits++)
        if (((2U << contraction->bits) + 1) * contraction->tables > room)
            break;
    void *slots = NULL;
    TRY(weir_allocate(leiden->context,
                      ((1U << contraction->bits) + 1) * sizeof(slot) * contraction->tables, &slots,
                      error));
    contraction->slots = slots;
    weir_build_options options = {WEIR_UNDIRECTED, .duplicates = WEIR_DUPLICATES_SUM,
                                  .order = WEIR_ORDER_INPUT};
    TRY(weir_builder_create(leiden->context, NULL, &options, &contraction->builder, error));
    weir_job job = {"Leiden", pass_level, leiden, sizeof *leiden,
                    .rows[EDGES] = rows_of(leiden, WEIR_OUT_ARCS)};
    TRY(weir_job_run(leiden->level, &job, NULL, error));
    if (leiden->cut == 0)
        return WEIR_OK;
    for (uint64_t part = 0; part < leiden->part_count;) {
        uint64_t ids[BATCH];
        size_t count = 0;
        while (count < BATCH && part < leiden->part_count)
            ids[count++] = part++;
        TRY(weir_builder_add_vertices(contraction->builder, ids, count, error));
    }
    return weir_builder_finish(contraction->builder, next, error);
}

weir_status leiden_contract(leiden *leiden, weir_graph **next, weir_error *error) {
    contraction contraction = {.lock = PTHREAD_MUTEX_INITIALIZER};
    leiden->contraction = &contraction;
    weir_status status = contract(leiden, &contraction, next, error);
    leiden->contraction = NULL;
    weir_builder_free(contraction.builder);
    weir_free(leiden->context, contraction.slots);
    return status;
}
