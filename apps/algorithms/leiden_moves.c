/* Leiden's local moves and its refinement, which are the same sweeps. Each vertex takes the label
 * among its neighbours' that adds most to the modularity. In refinement, labels start apart, and
 * only a vertex that is still alone may move, within its community. So each part is connected.
 *
 * A sweep has several rounds, each for a random share of the vertices. Those propose moves on all
 * threads, while nothing changes. One thread then makes the moves that still pay, in order. */
#include "leiden.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

#define MOST_SWEEPS 32
#define LEAST_GAIN 1e-4       /* of modularity, for which a sweep is followed by another */
#define MOST_CHOICES 4096     /* a hub chooses among the first so many labels that it meets */
#define ALONE (WEIR_NONE - 1) /* in place of a label: any that no vertex has */

enum { SWEPT = 1, MOVERS };
enum { EDGES = 1 };

/* ---- Degrees ---- */

/* The second sum cannot overflow. */
static bool add_weights(weir_visit *vertex, const weir_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        vertex->sums[0] += list->weights[i];
        vertex->sums[1] += list->weights[i] * 0x1p-100;
    }
    return false;
}

/* A loop counts at both its ends, but an undirected graph lists it once. */
static bool find_degree(weir_visit *vertex, const weir_list *list) {
    const leiden *leiden = vertex->state;
    int64_t others = 0, loops = 0;
    for (size_t i = 0; i < list->count; i++)
        *(list->neighbours[i] == vertex->index ? &loops : &others) += units_of(leiden, list, i);
    loops *= weir_graph_describe(leiden->graph)->directed ? 1 : 2;
    leiden->degrees[vertex->index] = others + loops;
    vertex->sums[0] += (double)others;
    vertex->sums[1] += (double)loops;
    return false;
}

/* The unit keeps all sums exact in the doubles of a store. */
static weir_status weigh(weir_task *task, leiden *leiden, weir_error *error) {
    weir_tally tally;
    if (leiden->scale == 0) {
        TRY(weir_row_step(task, &(weir_row_work){EDGES, .kernel = add_weights}, &tally, error));
        int bits = isinf(tally.sums[0]) ? ilogb(tally.sums[1]) + 100
                                        : ilogb(fmax(tally.sums[0], 0x1p-970));
        bool whole = weir_graph_describe(leiden->graph)->integer_weights && bits <= 50;
        leiden->scale = whole ? 1 : ldexp(1, 50 - bits);
    }
    TRY(weir_row_step(task, &(weir_row_work){EDGES, .kernel = find_degree}, &tally, error));
    leiden->cut = (int64_t)tally.sums[0] / 2;
    leiden->total = (int64_t)(tally.sums[0] + tally.sums[1]);
    return WEIR_OK;
}

/* ---- Proposing ---- */

/* Each block of `rounds` consecutive vertices has one in each round. */
static uint32_t block_of(const leiden *leiden, uint32_t vertex) {
    return vertex >> __builtin_ctz(leiden->rounds);
}

static uint32_t mover_of(const leiden *leiden, uint32_t block) {
    uint32_t place = (uint32_t)scramble(leiden->random + block) ^ leiden->round;
    return block * leiden->rounds + (place & (leiden->rounds - 1));
}

static bool is_alone(const leiden *leiden, uint32_t vertex) {
    return leiden->totals[vertex] == leiden->degrees[vertex];
}

static void stir(const leiden *leiden, uint32_t vertex, bool stirred) {
    if (atomic_load_explicit(&leiden->stirred[vertex], memory_order_relaxed) != stirred)
        atomic_store_explicit(&leiden->stirred[vertex], stirred, memory_order_relaxed);
}

static inline bool is_stirred(weir_visit *vertex) {
    const leiden *leiden = vertex->state;
    return atomic_load_explicit(&leiden->stirred[vertex->index], memory_order_relaxed);
}

static inline bool has_its_turn(weir_visit *vertex) {
    const leiden *leiden = vertex->state;
    if (mover_of(leiden, block_of(leiden, vertex->index)) != vertex->index)
        return false;
    stir(leiden, vertex->index, false);
    return leiden->degrees[vertex->index] > 0 &&
           (!leiden->refining || is_alone(leiden, vertex->index));
}

WEIR_KERNEL(stirred_ones, is_stirred)
WEIR_KERNEL(movers, has_its_turn)

/* The weight from a vertex to each label round it. Its own comes first. */
typedef struct choices {
    uint32_t count, labels[MOST_CHOICES];
    int64_t weights[MOST_CHOICES + 1]; /* the last is for labels that find no room */
    uint16_t slots[2 * MOST_CHOICES];  /* a hash table of places in those, with 0 for none */
    unsigned bits;                     /* of the part of it that is used */
} choices;

static uint32_t place_of(choices *choices, uint32_t label) {
    if (label == choices->labels[0])
        return 0;
    uint32_t slot = label * 2654435761U >> (32 - choices->bits);
    for (; choices->slots[slot]; slot = (slot + 1) & ((1U << choices->bits) - 1))
        if (choices->labels[choices->slots[slot]] == label)
            return choices->slots[slot];
    if (choices->count == MOST_CHOICES)
        return MOST_CHOICES;
    choices->labels[choices->count] = label;
    choices->weights[choices->count] = 0;
    return choices->slots[slot] = (uint16_t)choices->count++;
}

static void list_choices(const leiden *leiden, uint32_t vertex, const weir_list *list,
                         choices *choices) {
    const uint32_t *wanted = leiden->refining ? leiden->communities : leiden->labels;
    for (size_t i = 0; i < list->count && i < 64; i++)
        __builtin_prefetch(&wanted[list->neighbours[i]]);
    choices->count = 1;
    choices->labels[0] = leiden->labels[vertex];
    choices->weights[0] = choices->weights[MOST_CHOICES] = 0;
    for (choices->bits = 5; 1U << choices->bits < 2 * MOST_CHOICES; choices->bits++)
        if (1U << choices->bits > 4 * list->count)
            break;
    memset(choices->slots, 0, sizeof *choices->slots << choices->bits);
    for (size_t i = 0; i < list->count; i++) {
        uint32_t other = list->neighbours[i];
        if (other != vertex &&
            (!leiden->refining || leiden->communities[other] == leiden->communities[vertex]))
            choices->weights[place_of(choices, leiden->labels[other])] += units_of(leiden, list, i);
    }
    for (uint32_t place = 0; place < choices->count && place < 64; place++)
        __builtin_prefetch(&leiden->totals[choices->labels[place]]);
}

/* What a move adds to the modularity, times half the total of the degrees. */
static double gain_of(const leiden *leiden, uint32_t vertex, uint32_t label, double margin) {
    int64_t degree = leiden->degrees[vertex];
    int64_t growth = (label == ALONE ? 0 : leiden->totals[label]) -
                     (leiden->totals[leiden->labels[vertex]] - degree);
    return margin - leiden->resolution / (double)leiden->total * (double)degree * (double)growth;
}

static bool propose(weir_visit *visit, const weir_list *list) {
    const leiden *leiden = visit->state;
    uint32_t vertex = visit->index, best = ALONE;
    choices choices;
    list_choices(leiden, vertex, list, &choices);
    double margin = (double)-choices.weights[0];
    double most = fmax(gain_of(leiden, vertex, ALONE, margin), 0);
    /* Ties go to the first, from a random start. */
    uint32_t place = (uint32_t)((scramble(leiden->random - vertex) >> 32) * choices.count >> 32);
    for (uint32_t i = 0; i < choices.count; i++, place = place ? place - 1 : choices.count - 1) {
        double more = (double)(choices.weights[place] - choices.weights[0]);
        double gain = place ? gain_of(leiden, vertex, choices.labels[place], more) : 0;
        if (gain > most)
            most = gain, margin = more, best = choices.labels[place];
    }
    if (most == 0)
        return false;
    leiden->proposals[block_of(leiden, vertex)] = (proposal){best + 1, (float)margin};
    for (size_t i = 0; i < list->count && !leiden->refining; i++)
        if (leiden->labels[list->neighbours[i]] != best)
            stir(leiden, list->neighbours[i], true);
    return true;
}

/* ---- Moving ---- */

/* Returns the gain, or 0 if other moves have spoiled this one. In refinement, a vertex follows a
 * neighbour that was alone and has moved. */
static double move(leiden *leiden, uint32_t vertex, proposal wish) {
    uint32_t label = leiden->refining ? leiden->parts[wish.label - 1] : wish.label - 1;
    bool open =
        leiden->refining ? is_alone(leiden, vertex) : label == ALONE || leiden->totals[label] > 0;
    double gain = open ? gain_of(leiden, vertex, label, wish.margin) : 0;
    if (gain <= 0) {
        stir(leiden, vertex, true);
        return 0;
    }
    if (label == ALONE) {
        while (leiden->totals[leiden->vacant] > 0)
            leiden->vacant = (leiden->vacant > 0 ? leiden->vacant : leiden->vertices) - 1;
        label = leiden->vacant;
    }
    leiden->totals[leiden->labels[vertex]] -= leiden->degrees[vertex];
    leiden->totals[label] += leiden->degrees[vertex];
    leiden->labels[vertex] = label;
    return gain;
}

static weir_status play_round(weir_task *task, leiden *leiden, double *gain, weir_error *error) {
    weir_tally wishes;
    TRY(weir_vertex_step(task, &(weir_vertex_work){movers, .from = SWEPT, .to = MOVERS}, NULL,
                         error));
    TRY(weir_row_step(task, &(weir_row_work){EDGES, propose, .from = MOVERS}, &wishes, error));
    for (uint32_t block = 0; wishes.count > 0; block++) {
        TRY(check_at(leiden, block, error));
        if (leiden->proposals[block].label == 0)
            continue;
        *gain += move(leiden, mover_of(leiden, block), leiden->proposals[block]);
        leiden->proposals[block].label = 0;
        wishes.count--;
    }
    return WEIR_OK;
}

/* After the first sweep, a vertex is seen again only if a neighbour has proposed to move. */
static weir_status sweep(weir_task *task, leiden *leiden, bool refining, weir_error *error) {
    leiden->refining = refining;
    leiden->labels = refining ? leiden->parts : leiden->communities;
    for (uint32_t vertex = 0; vertex < leiden->vertices; vertex++) {
        TRY(check_at(leiden, vertex, error));
        if (refining)
            leiden->parts[vertex] = vertex, leiden->totals[vertex] = 0;
        leiden->totals[leiden->labels[vertex]] += leiden->degrees[vertex];
        stir(leiden, vertex, true);
    }
    for (int sweeps = 0; sweeps < MOST_SWEEPS; sweeps++) {
        weir_tally swept;
        double gain = 0;
        leiden->random = scramble(leiden->random + 1);
        TRY(weir_vertex_step(task, &(weir_vertex_work){stirred_ones, .to = SWEPT}, &swept, error));
        for (leiden->round = 0; leiden->round < leiden->rounds; leiden->round++) {
            TRY(play_round(task, leiden, &gain, error));
            leiden->done +=
                (1 - leiden->done) * leiden->share * (double)swept.count / leiden->rounds;
            TRY(weir_end_round(task, leiden->done, error));
        }
        if (2 * gain <= LEAST_GAIN * (double)leiden->total)
            break;
    }
    return WEIR_OK;
}

/* Each round reads most pages of the lists, so only a small level can afford many. With more, fewer
 * neighbours move at once. */
static weir_status move_and_refine(weir_task *task, void *state, weir_error *error) {
    leiden *leiden = state;
    uint64_t size = weir_graph_describe(leiden->level)->arcs + leiden->vertices;
    leiden->rounds = size < 1 << 16 ? 64 : size < 1 << 20 ? 16 : LEAST_ROUNDS;
    leiden->vacant = 0;
    TRY(leiden->level == leiden->graph ? weigh(task, leiden, error) : WEIR_OK);
    TRY(sweep(task, leiden, false, error));
    return sweep(task, leiden, true, error);
}

weir_job leiden_moves(leiden *leiden) {
    return (weir_job){"Leiden",       move_and_refine,
                      leiden,         sizeof *leiden,
                      .sets = MOVERS, .rows[EDGES] = rows_of(leiden, WEIR_BOTH_WAYS)};
}
