/* Recursive bisection. METIS is only ever asked for two parts: asked for many, it prints when one
 * comes out empty, and numbers them without regard to their neighbours. Here the half that is more
 * closely tied to what comes before goes first, so the order runs on like a space-filling curve. */
#include "bisect.h"

#include "context.h"
#include "fail.h"

#include <metis.h>
#include <signal.h>
#include <stdlib.h>

#define METIS_BYTES (2 * MIB) /* what it allocates, for a graph that coarsens badly */

typedef struct bisector {
    arena arena;
    const uint64_t *arcs;
    uint32_t *places;
    uint32_t first_arcs[BISECT_VERTICES + 1];
    uint32_t vertices[BISECT_VERTICES], moved[BISECT_VERTICES]; /* by place */

    /* The graph of the places being cut, counted from the first of them. */
    idx_t starts[BISECT_VERTICES + 1], halves[BISECT_VERTICES];
    idx_t neighbours[2 * BISECT_EDGES], weights[2 * BISECT_EDGES];
    int32_t pulls[BISECT_VERTICES]; /* arcs to earlier places, less those to later ones */
} bisector;

_Static_assert(sizeof(bisector) + METIS_BYTES <= BISECT_BYTES, "BISECT_BYTES is too small");

/* METIS seeds and draws from the process's rand(), and takes over SIGTERM and SIGABRT, whose
 * handlers it puts back without their flags. So calls take turns, rand() gets a state of its own,
 * and SIGTERM waits until the host's handlers are whole again. SIGABRT must get through: it is how
 * METIS leaves a failed allocation. */
static int call_metis(bisector *bisector, idx_t vertices) {
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    _Alignas(int32_t) char own_state[128];
    struct sigaction on_term;
    struct sigaction on_abort;
    sigset_t term;
    sigset_t mask;
    sigemptyset(&term);
    sigaddset(&term, SIGTERM);

    pthread_mutex_lock(&turn);
    pthread_sigmask(SIG_BLOCK, &term, &mask);
    sigaction(SIGTERM, NULL, &on_term);
    sigaction(SIGABRT, NULL, &on_abort);
    char *host_state = initstate(1, own_state, sizeof own_state);
    int outcome = METIS_PartGraphRecursive(
        &vertices, &(idx_t){1}, bisector->starts, bisector->neighbours, NULL, NULL,
        bisector->weights, &(idx_t){2}, NULL, NULL, NULL, &(idx_t){0}, bisector->halves);
    setstate(host_state);
    sigaction(SIGABRT, &on_abort, NULL);
    sigaction(SIGTERM, &on_term, NULL);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    pthread_mutex_unlock(&turn);
    return outcome;
}

static void extract(bisector *bisector, uint32_t first, uint32_t count) {
    idx_t used = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t vertex = bisector->vertices[first + i];
        bisector->pulls[i] = 0;
        for (size_t arc = bisector->first_arcs[vertex]; arc < bisector->first_arcs[vertex + 1];
             arc++) {
            uint32_t place = bisector->places[(uint32_t)bisector->arcs[arc]];
            if (place - first >= count) {
                bisector->pulls[i] += place < first ? 1 : -1;
            } else if (arc > 0 && bisector->arcs[arc] == bisector->arcs[arc - 1]) {
                bisector->weights[used - 1]++;
            } else {
                bisector->neighbours[used] = (idx_t)(place - first);
                bisector->weights[used++] = 1;
            }
        }
        bisector->starts[i + 1] = used;
    }
}

/* Gives each vertex a half, and leaves neither empty. */
static weir_status halve(bisector *bisector, uint32_t count, weir_error *error) {
    if (count > 2 && bisector->starts[count] > 0) {
        int outcome = call_metis(bisector, (idx_t)count);
        if (outcome == METIS_ERROR_MEMORY)
            return fail_allocation(error);
        if (outcome != METIS_OK)
            return weir_fail(error, WEIR_SYSTEM, "METIS failed with code %d (try --order degree)",
                             outcome);
        for (uint32_t i = 1; i < count; i++)
            if (bisector->halves[i] != bisector->halves[0])
                return WEIR_OK;
    }
    for (uint32_t i = 0; i < count; i++)
        bisector->halves[i] = i >= count / 2;
    return WEIR_OK;
}

/* Moves one half before the other, and returns its size. */
static uint32_t separate(bisector *bisector, uint32_t first, uint32_t count) {
    int32_t pulls[2] = {0};
    uint32_t sizes[2] = {0};
    for (uint32_t i = 0; i < count; i++) {
        pulls[bisector->halves[i]] += bisector->pulls[i];
        sizes[bisector->halves[i]]++;
    }
    bool leader = pulls[1] > pulls[0];
    uint32_t next[2] = {first, first};
    next[!leader] += sizes[leader];
    memcpy(bisector->moved, bisector->vertices + first, count * sizeof *bisector->moved);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t place = next[bisector->halves[i]]++;
        bisector->vertices[place] = bisector->moved[i];
        bisector->places[bisector->moved[i]] = place;
    }
    return sizes[leader];
}

// NOLINTNEXTLINE(misc-no-recursion): halving 2048 vertices is shallow
static weir_status bisect(bisector *bisector, uint32_t first, uint32_t count, weir_error *error) {
    if (count < 2)
        return WEIR_OK;
    TRY(weir_check_cancelled(bisector->arena.context, error));
    extract(bisector, first, count);
    TRY(halve(bisector, count, error));
    uint32_t leading = separate(bisector, first, count);
    TRY(bisect(bisector, first, leading, error));
    return bisect(bisector, first + leading, count - leading, error);
}

weir_status bisect_check_built(weir_error *error) {
    (void)error;
    return WEIR_OK;
}

weir_status bisect_order(weir_context *context, uint32_t vertices, const uint64_t *arcs,
                         size_t count, uint32_t *places, weir_error *error) {
    bisector *bisector = NULL;
    TRY(arena_object(context, sizeof *bisector, &bisector, error));
    bisector->arcs = arcs;
    bisector->places = places;
    for (uint32_t vertex = 0, arc = 0; vertex < vertices; vertex++) {
        places[vertex] = bisector->vertices[vertex] = vertex;
        while (arc < count && arcs[arc] >> 32 == vertex)
            arc++;
        bisector->first_arcs[vertex + 1] = arc;
    }
    arena_charge(&bisector->arena, METIS_BYTES);
    weir_status status = arena_check(&bisector->arena, error);
    if (status == WEIR_OK)
        status = bisect(bisector, 0, vertices, error);
    arena_release(&bisector->arena);
    return status;
}
