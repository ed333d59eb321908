/* A host program in C99, from weir.h alone. It builds a town's streets from arrays. One thread
 * ranks the crossings, while another runs a program of its own for the way to the nearest depot.
 * It shows progress, gives up on the ranks when they take too long, and stops on Ctrl-C.
 *
 *     cc embedding.c $(pkg-config --cflags --libs weir) -pthread -lm */
#include <weir.h>

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define PATIENCE 10 /* seconds for the ranks */

// clang-format off
WEIR_SHARED(shared,
static inline bool start(weir_vertex *vertex, double *distance) {
    *distance = vertex->input > 0 ? 0 : INFINITY;
    return *distance == 0;
}

static inline bool apply(weir_vertex *vertex, double *distance, double received) {
    (void)vertex;
    *distance = fmin(*distance, received);
    return *distance == received;
}

static inline double offer(weir_vertex *vertex, const double *distance) {
    (void)vertex;
    return *distance;
})
// clang-format on

WEIR_VERTEX_PHASE(nearest_depot, shared, char, double, double, start, apply, offer)

typedef struct outcome {
    weir_status status;
    weir_result *result;
    weir_error error;
} outcome;

typedef struct town {
    uint64_t side; /* crossing (row, column) has the id row * side + column */
    weir_graph *streets;
    outcome ranks, distances;
} town;

static weir_context *context; /* global for the signal handler's sake */

static void on_interrupt(int number) {
    (void)number;
    weir_cancel(context); // NOLINT(bugprone-signal-handler,cert-sig30-c): it is safe there
}

static bool on_progress(void *deadline, const char *stage, double fraction) {
    if (fraction >= 0)
        fprintf(stderr, "%s: %.0f%%\n", stage, 100 * fraction);
    return strcmp(stage, "PageRank") == 0 && time(NULL) > *(const time_t *)deadline;
}

/* A block is 80 m from east to west, and 50 m from north to south. */
static weir_status build_streets(town *town, weir_error *error) {
    uint64_t side = town->side;
    size_t most = 2 * side * side, count = 0;
    uint64_t *from = calloc(most, sizeof *from), *to = calloc(most, sizeof *to);
    double *metres = calloc(most, sizeof *metres);
    for (size_t i = 0; from && to && metres && i < most; i++) {
        uint64_t crossing = i / 2;
        bool east = i % 2;
        if ((east ? crossing % side : crossing / side) == side - 1)
            continue;
        from[count] = crossing;
        to[count] = crossing + (east ? 1 : side);
        metres[count++] = east ? 80 : 50;
    }
    weir_build_options options = {.direction = WEIR_UNDIRECTED};
    weir_status status = count == 0 ? weir_fail(error, WEIR_SYSTEM, "the town is too large")
                                    : weir_build(context, from, to, metres, count, NULL, &options,
                                                 &town->streets, error);
    free(from);
    free(to);
    free(metres);
    return status;
}

static void *rank_crossings(void *data) {
    town *town = data;
    outcome *ranks = &town->ranks;
    ranks->status = weir_pagerank(town->streets, NULL, &ranks->result, NULL, &ranks->error);
    return NULL;
}

/* There is a depot at the first corner and at the last. */
static void find_depots(town *town) {
    weir_input depots[] = {{0, 1}, {town->side * town->side - 1, 1}};
    weir_program program = {.name = "nearest depot",
                            .vertex_phase = &nearest_depot,
                            .combine = WEIR_WEIGHT_ADD,
                            .reduce = WEIR_MIN,
                            .trigger = WEIR_ON_IMPROVEMENT,
                            .kind = WEIR_DISTANCES,
                            .inputs = depots,
                            .input_count = 2};
    outcome *distances = &town->distances;
    distances->status = weir_run(town->streets, &program, &distances->result, &distances->error);
}

static weir_status print_value(const char *name, const outcome *outcome, uint64_t crossing,
                               weir_error *error) {
    weir_row row;
    if (outcome->status != WEIR_OK) {
        printf("%s unknown: %s\n", name, outcome->error.message);
        return WEIR_OK;
    }
    WEIR_TRY(weir_result_find(outcome->result, crossing, &row, error));
    printf("%s %.5g\n", name, row.real);
    return WEIR_OK;
}

static weir_status print_streets(weir_graph *streets, uint64_t crossing, weir_error *error) {
    weir_lookup *lookup;
    const weir_neighbour *next;
    size_t count;
    WEIR_TRY(weir_lookup_create(streets, &lookup, error));
    weir_status status = weir_lookup_neighbours(lookup, crossing, &next, &count, error);
    for (size_t i = 0; i < count; i++)
        printf("%g m to %" PRIu64 "\n", next[i].weight, next[i].id);
    weir_lookup_free(lookup);
    return status;
}

static weir_status survey(town *town, uint64_t crossing, weir_error *error) {
    pthread_t ranker;
    WEIR_TRY(build_streets(town, error));
    if (pthread_create(&ranker, NULL, rank_crossings, town) != 0)
        return weir_fail(error, WEIR_SYSTEM, "cannot start a thread");
    find_depots(town);
    pthread_join(ranker, NULL);
    WEIR_TRY(print_value("rank", &town->ranks, crossing, error));
    WEIR_TRY(print_value("metres to a depot", &town->distances, crossing, error));
    return print_streets(town->streets, crossing, error);
}

int main(int count, char **words) {
    town town = {.side = count == 3 ? strtoull(words[1], NULL, 10) : 0};
    if (town.side < 2 || town.side > 10000) {
        fputs("usage: weir-embedding SIDE CROSSING, with a side from 2 to 10000\n", stderr);
        return 2;
    }
    time_t deadline = time(NULL) + PATIENCE;
    weir_context_options options = {
        .memory = 256 << 20, .progress = on_progress, .data = &deadline};
    weir_error error;
    weir_status status = weir_context_create(&options, &context, &error);
    if (status == WEIR_OK) {
        signal(SIGINT, on_interrupt);
        status = survey(&town, strtoull(words[2], NULL, 10), &error);
        signal(SIGINT, SIG_DFL);
    }
    if (status != WEIR_OK)
        fprintf(stderr, "%s\n", error.message);
    weir_result_free(town.ranks.result);
    weir_result_free(town.distances.result);
    weir_graph_close(town.streets);
    weir_context_free(context);
    return status != WEIR_OK;
}
