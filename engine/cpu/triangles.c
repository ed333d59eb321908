/* The triangle step. Each edge is kept only at its end with fewer neighbours, which leaves every
 * list short, and those lists go to a scratch file in *parcels*. A triangle is then an edge from a
 * vertex to a *middle* one, and a third vertex that is in the lists of both.
 *
 * A *block* is as many consecutive parcels as fit in memory. All lists stream past each block to
 * meet the middles that it has, as in Hu, Tao and Chung's massive graph triangulation. */
#include "fail.h"
#include "rows.h"
#include "team.h"

#include <math.h>
#include <stdlib.h>

#define LEAST_PARCEL_WORDS 65536
#define PAGE_WORDS (BUDGET_ALIGNMENT / sizeof(uint32_t))
#define MOST_HASH_BITS 16
#define CREDITS 4096 /* that a worker gathers, since a few hubs get most of them */
#define POSTS 256
#define LINE_WORDS 16 /* of the processor's cache */
#define PREFETCHED_WORDS 512

/* It holds, for each of its vertices: a count, so many neighbours, and then a byte for each weight
 * if there are any, to a whole word. */
typedef struct parcel {
    uint32_t first, end;
    uint64_t offset;
    uint64_t words; /* to a whole page */
    uint64_t reach; /* a bit for each 64th of the vertices in which it has neighbours */
} parcel;

typedef struct __attribute__((packed, aligned(4))) credit {
    uint32_t vertex;
    uint64_t amount;
} credit;

typedef struct counter {
    _Alignas(64) parcel open; /* that it is filling */
    uint32_t *words;          /* of that, or of the one that it is reading */
    /* A hash table of the list at hand, whose entries are places in that, counted from 1. */
    uint32_t *heads, *links;
    uint32_t *candidates; /* places that have passed a first test */
    uint64_t *amounts;    /* for each place */
    credit credits[CREDITS], posts[POSTS];
    size_t posted;
} counter;

typedef struct counting {
    arena arena;
    weir_task *task;
    const weir_rows *rows;
    bool weights;
    uint64_t longest, parcel_words, most_parcels, block_words;
    unsigned reach_shift;
    file file;
    parcel *parcels;
    _Atomic uint64_t parcel_count, file_bytes;
    counter *counters;
    /* The block: its parcels' words, and then where each of its vertices begins in those. */
    uint32_t *block, *starts;
    const parcel *block_first, *block_end;
    uint32_t block_vertex, block_vertices; /* the first, and how many */
    uint64_t block_reach;
} counting;

static uint64_t list_words(const counting *counting, uint64_t count) {
    return 1 + count + (counting->weights ? divide_up(count, 4) : 0);
}

static counting describe(const weir_task *task, const weir_rows *rows) {
    const store_header *header = &task->graph->header;
    uint64_t edges = header->directed ? header->arcs : header->arcs / 2;
    counting counting = {.arena.context = task->arena.context,
                         .rows = rows,
                         .weights = rows->weights && header->directed,
                         .reach_shift = MAX(bit_width(header->vertices), 6) - 6};
    /* A vertex that keeps n edges has n neighbours that have at least n. */
    counting.longest = MIN(rows_longest(task), (uint64_t)sqrt(2 * (double)edges) + 1);
    counting.parcel_words =
        round_up(MAX(2 * list_words(&counting, counting.longest), LEAST_PARCEL_WORDS), PAGE_WORDS);
    uint64_t words = list_words(&counting, edges) + 2 * (uint64_t)header->vertices;
    counting.most_parcels = rows_most_pieces(task) + 2 * words / counting.parcel_words;
    counting.block_words = words + counting.most_parcels * PAGE_WORDS;
    return counting;
}

static uint64_t take(counting *counting, arena *arena, unsigned workers, uint64_t block_bytes) {
    counting->block_words =
        MIN(block_bytes / sizeof(uint32_t) + counting->parcel_words + SPAN_VERTICES, UINT32_MAX);
    const arena_part parts[] = {{&counting->parcels, counting->most_parcels * sizeof(parcel)},
                                {&counting->counters, workers * sizeof(counter)},
                                {&counting->block, counting->block_words * sizeof(uint32_t)}};
    uint64_t bytes = arena_take_parts(arena, parts, LENGTH(parts)), places = counting->longest + 1;
    for (unsigned i = 0; i < workers; i++) {
        counter unused, *own = counting->counters ? &counting->counters[i] : &unused;
        const arena_part owned[] = {{&own->words, counting->parcel_words * sizeof(uint32_t)},
                                    {&own->heads, sizeof(uint32_t) << MOST_HASH_BITS},
                                    {&own->links, places * sizeof(uint32_t)},
                                    {&own->candidates, places * sizeof(uint32_t)},
                                    {&own->amounts, places * sizeof(uint64_t)}};
        bytes += arena_take_parts(arena, owned, LENGTH(owned));
    }
    return bytes;
}

uint64_t triangles_least_bytes(const weir_task *task, unsigned workers) {
    uint64_t bytes = 0;
    EACH_ROWS (rows, task) {
        counting counting = describe(task, rows);
        bytes = MAX(bytes, rows->triangles ? take(&counting, NULL, workers, 0) : 0);
    }
    return bytes;
}

uint64_t triangles_block_bytes(const weir_task *task) {
    uint64_t words = 0;
    EACH_ROWS (rows, task)
        words = MAX(words, rows->triangles ? describe(task, rows).block_words : 0);
    return words * sizeof(uint32_t);
}

static weir_status write_parcel(const row_walk *walk, row *row, weir_error *error) {
    counting *counting = walk->data;
    counter *own = &counting->counters[row->list.worker];
    parcel parcel = own->open;
    own->open = (struct parcel){0};
    if (parcel.reach == 0)
        return WEIR_OK;
    uint64_t place = counting->parcel_count++;
    if (place >= counting->most_parcels)
        return store_malformed(walk->task->graph, SECTION_LISTS, error);
    parcel.words = round_up(parcel.words, PAGE_WORDS);
    uint64_t bytes = parcel.words * sizeof(uint32_t);
    parcel.offset = atomic_fetch_add(&counting->file_bytes, bytes);
    counting->parcels[place] = parcel;
    counting->arena.context->bytes_written += bytes;
    return file_write(&counting->file, parcel.offset, own->words, bytes, error);
}

static weir_status keep_edges(const row_walk *walk, row *row, weir_error *error) {
    const counting *counting = walk->data;
    const weir_list *list = &row->list;
    const uint32_t *degrees = list->values;
    counter *own = &counting->counters[list->worker];
    if (own->open.words + list_words(counting, counting->longest + 1) > counting->parcel_words)
        TRY(write_parcel(walk, row, error));
    uint32_t *words = own->words + own->open.words, count = 0;
    uint64_t rank = (uint64_t)list->count << 32 | ~row->vertex;
    for (size_t i = 0; i < list->count && count <= counting->longest; i++) {
        own->candidates[count] = (uint32_t)i;
        count += ((uint64_t)degrees[i] << 32 | ~list->neighbours[i]) > rank;
    }
    if (count > counting->longest ||
        *(const uint32_t *)task_entry(walk->task, walk->rows->values, row->vertex) != list->count)
        return weir_fail(error, WEIR_BAD_ARGUMENT,
                         "%s: a triangle step's values must be the numbers of neighbours",
                         walk->task->job->name);
    *words++ = count;
    for (size_t i = 0; i < count; i++) {
        words[i] = list->neighbours[own->candidates[i]];
        own->open.reach |= UINT64_C(1) << (words[i] >> counting->reach_shift);
        if (counting->weights)
            ((uint8_t *)(words + count))[i] = (uint8_t)list->weights[own->candidates[i]];
    }
    own->open.first = own->open.words ? own->open.first : row->vertex;
    own->open.end = row->vertex + 1;
    own->open.words += list_words(counting, count);
    return WEIR_OK;
}

static weir_status read_parcel(const counting *counting, const parcel *parcel, uint32_t *words,
                               weir_error *error) {
    counting->arena.context->bytes_read += parcel->words * sizeof *words;
    return file_read(&counting->file, parcel->offset, words, parcel->words * sizeof *words, error);
}

/* A vertex that is in no parcel starts at WEIR_NONE. */
static weir_status load_task(team *team, unsigned worker, void *data, weir_error *error) {
    (void)worker;
    const counting *counting = data;
    const parcel *parcel = counting->block_first;
    uint64_t at = 0;
    for (const struct parcel *own;
         (own = counting->block_first + team_claim(team)) < counting->block_end;) {
        TRY(team_check(team, error));
        for (; parcel < own; parcel++)
            at += parcel->words;
        TRY(read_parcel(counting, own, counting->block + at, error));
        uint64_t start = at;
        for (uint32_t vertex = own->first; vertex < own->end; vertex++) {
            counting->starts[vertex - counting->block_vertex] = (uint32_t)start;
            start += list_words(counting, counting->block[start]);
        }
        if (own + 1 < counting->block_end)
            memset(counting->starts + (own->end - counting->block_vertex), 0xff,
                   (own[1].first - own->end) * sizeof(uint32_t));
    }
    return WEIR_OK;
}

static weir_status add_credits(void *data, const shuffle_delivery *delivery, weir_error *error) {
    (void)error;
    const credit *credits = delivery->records;
    for (size_t i = 0; i < delivery->count; i++)
        __atomic_fetch_add((uint64_t *)data + credits[i].vertex, credits[i].amount,
                           __ATOMIC_RELAXED);
    return WEIR_OK;
}

static void send_posts(const counting *counting, counter *own) {
    array_shuffle_send(counting->task->shuffle, own->posts, own->posted);
    own->posted = 0;
}

static void post(const counting *counting, counter *own, credit *held) {
    own->posts[own->posted] = *held;
    if ((own->posted += held->amount > 0) == POSTS)
        send_posts(counting, own);
    held->amount = 0;
}

static void give(const counting *counting, counter *own, uint32_t vertex, uint64_t amount) {
    credit *held = &own->credits[vertex % CREDITS];
    if (amount == 0)
        return;
    if (held->vertex != vertex)
        post(counting, own, held);
    *held = (credit){vertex, held->amount + amount};
}

static uint32_t hash(uint32_t vertex, unsigned shift) {
    return vertex * 2654435761U >> shift;
}

/* Credits the thirds that a list shares with its middle at `place`, and that middle, each with the
 * weight of the edge that faces it. Returns what the list's own vertex is due. */
TEMPLATE uint64_t meet(counter *own, const uint32_t *list, uint32_t place, const uint32_t *middle,
                       unsigned shift, bool weights) {
    const uint8_t *list_weights =
        (const uint8_t *)(list + 1 + *list) - 1; /* from 1, as places are */
    const uint8_t *middle_weights = (const uint8_t *)(middle + 1 + *middle) - 1;
    const uint32_t *heads = own->heads;
    uint32_t *candidates = own->candidates, count = 0;
    uint64_t own_amount = 0, middle_amount = 0;
    for (uint32_t i = 1, end = *middle; i <= end; i++) {
        candidates[count] = i;
        count += heads[hash(middle[i], shift)] != 0;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t third = middle[candidates[i]], found = heads[hash(third, shift)];
        while (found && list[found] != third)
            found = own->links[found];
        own->amounts[found] += weights ? list_weights[place] : 1;
        own_amount += !found ? 0 : weights ? middle_weights[candidates[i]] : 1;
        middle_amount += !found ? 0 : weights ? list_weights[found] : 1;
    }
    own->amounts[place] += middle_amount;
    return own_amount;
}

/* The list of the neighbour at a place, or NULL unless the block has one. */
static inline const uint32_t *middle_at(const counting *counting, const uint32_t *list,
                                        uint32_t place) {
    uint32_t offset = place <= *list ? list[place] - counting->block_vertex : WEIR_NONE;
    uint32_t start = offset < counting->block_vertices ? counting->starts[offset] : WEIR_NONE;
    return start == WEIR_NONE ? NULL : counting->block + start;
}

static void count_list(const counting *counting, counter *own, uint32_t vertex,
                       const uint32_t *list) {
    const uint32_t count = *list, first = counting->block_vertex,
                   vertices = counting->block_vertices;
    const unsigned shift = 32 - MIN(bit_width(count) + 4, MOST_HASH_BITS);
    uint32_t place = 1;
    uint64_t amount = 0;
    while (place <= count && list[place] - first >= vertices)
        place++;
    if (place > count || count < 2)
        return;
    for (uint32_t i = 1; i <= count; i++) {
        own->links[i] = own->heads[hash(list[i], shift)];
        own->heads[hash(list[i], shift)] = i;
        own->amounts[i] = 0;
        if (list[i] - first < vertices)
            __builtin_prefetch(&counting->starts[list[i] - first]);
    }
    for (; place <= count && list[place] - first < vertices; place++) {
        const uint32_t *middle = middle_at(counting, list, place);
        /* Most of the time would go to waiting for the middles' lists. */
        __builtin_prefetch(middle_at(counting, list, place + 3));
        const uint32_t *next = middle_at(counting, list, place + 1);
        for (size_t i = 0; next && i < MIN(*next, PREFETCHED_WORDS); i += LINE_WORDS)
            __builtin_prefetch(next + LINE_WORDS + i);
        if (middle)
            amount += counting->weights ? meet(own, list, place, middle, shift, true)
                                        : meet(own, list, place, middle, shift, false);
    }
    give(counting, own, vertex, amount);
    for (uint32_t i = 1; i <= count; i++) {
        own->heads[hash(list[i], shift)] = 0;
        give(counting, own, list[i], own->amounts[i]);
    }
}

static weir_status count_task(team *team, unsigned worker, void *data, weir_error *error) {
    const counting *counting = data;
    weir_context *context = counting->arena.context;
    counter *own = &counting->counters[worker];
    const uint64_t parcels = counting->parcel_count;
    for (uint64_t ticket; (ticket = team_claim(team)) < parcels;) {
        const parcel *parcel = &counting->parcels[ticket];
        double done = (double)(counting->block_first - counting->parcels) +
                      (double)(counting->block_end - counting->block_first) * (double)ticket /
                          (double)parcels;
        if (!(parcel->reach & counting->block_reach))
            continue;
        TRY(worker ? WEIR_OK
                   : weir_report_progress(context, "counting triangles", done / (double)parcels,
                                          error));
        const uint32_t *list = own->words;
        if (parcel >= counting->block_first && parcel < counting->block_end)
            list = counting->block + counting->starts[parcel->first - counting->block_vertex];
        else
            TRY(read_parcel(counting, parcel, own->words, error));
        for (uint32_t vertex = parcel->first; vertex < parcel->end; vertex++) {
            TRY(*list > 256 || vertex % 256 == 0 ? team_check(team, error) : WEIR_OK);
            count_list(counting, own, vertex, list);
            list += list_words(counting, *list);
        }
    }
    for (credit *held = own->credits; held < own->credits + CREDITS; held++)
        post(counting, own, held);
    send_posts(counting, own);
    return WEIR_OK;
}

static int compare_parcels(const void *one, const void *other) {
    uint32_t first = ((const parcel *)one)->first, second = ((const parcel *)other)->first;
    return (first > second) - (first < second);
}

static weir_status count_blocks(counting *counting, weir_error *error) {
    const weir_task *task = counting->task;
    const parcel *first = counting->parcels, *all = first + counting->parcel_count, *end = first;
    for (uint64_t unflushed = 0; first < all; first = end) {
        uint64_t words = 0;
        for (; end < all && words + end->words + (end->end - first->first) <= counting->block_words;
             end++)
            words += end->words;
        counting->block_first = first;
        counting->block_end = end;
        counting->block_vertex = first->first;
        counting->block_vertices = end[-1].end - first->first;
        counting->starts = counting->block + words;
        counting->block_reach = UINT64_MAX << (first->first >> counting->reach_shift) &
                                UINT64_MAX >> (63 - ((end[-1].end - 1) >> counting->reach_shift));
        TRY(team_run(task->arena.context, task->plan.workers, load_task, counting, error));
        TRY(team_run(task->arena.context, task->plan.workers, count_task, counting, error));
        /* A flush may pass over all the counts, so credits wait until they repay that. */
        if ((unflushed += words) < task->graph->header.vertices && end < all)
            continue;
        unflushed = 0;
        TRY(array_shuffle_flush_on(task->shuffle, task->pager, error));
    }
    return WEIR_OK;
}

static weir_status count(counting *counting, weir_error *error) {
    weir_task *task = counting->task;
    entry_array *triangles = task->arrays[counting->rows->triangles];
    take(counting, &counting->arena, task->plan.workers, task->plan.block_bytes);
    TRY(arena_check(&counting->arena, error));
    TRY(file_scratch(&counting->file, task->arena.context, NULL, error));
    file_try_direct_io(&counting->file);
    task_access degrees = {SLOT_BIT(counting->rows->values), 0};
    TRY(rows_visit(
        &(row_walk){task, counting->rows, WEIR_ALL, degrees, keep_edges, write_parcel, counting},
        NULL, error));
    qsort(counting->parcels, counting->parcel_count, sizeof(parcel), compare_parcels);
    TRY(task_to_host(task, (task_access){0, SLOT_BIT(counting->rows->triangles)}, error));
    TRY(task_fill(task, SLOT_BIT(counting->rows->triangles), error));
    task_close_shuffle(task);
    shuffle_options options = {
        sizeof(credit), {{triangles, true}}, add_credits, triangles->bytes, .parallel = true};
    TRY(array_shuffle_create_planned(
        &options, (shuffle_plan){NULL, task->plan.shuffle_bytes, task->plan.pager_bytes},
        &task->shuffle, error));
    return count_blocks(counting, error);
}

weir_status weir_triangle_step(weir_task *task, unsigned number, weir_error *error) {
    const weir_rows *rows = &task->job->rows[number <= WEIR_MAX_ROWS ? number : 0];
    if (rows == task->job->rows || !rows->used || !rows->triangles)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "%s has no rows %u for a triangle step",
                         task->job->name, number);
    counting counting = describe(task, rows);
    counting.task = task;
    weir_status status = count(&counting, error);
    file_close(&counting.file);
    arena_release(&counting.arena);
    return status;
}
