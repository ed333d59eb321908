/* METIS is only ever asked for two parts: asked for many, it prints when one comes out empty, and
 * numbers them without regard to their neighbours. */
#include "bisect.h"

#include "context.h"
#include "fail.h"

#include <metis.h>
#include <signal.h>
#include <stdlib.h>

#define METIS_BYTES (2 * MIB) /* what it allocates, for a graph that coarsens badly */

/* The graph of the places being cut, counted from the first of them. */
typedef struct part {
    idx_t starts[METIS_VERTICES + 1], halves[METIS_VERTICES];
    idx_t neighbours[METIS_VERTICES * MOST_TIES], weights[METIS_VERTICES * MOST_TIES];
} part;

/* METIS seeds and draws from the process's rand(), and takes over SIGTERM and SIGABRT, whose
 * handlers it puts back without their flags. So calls take turns, rand() gets a state of its own,
 * and SIGTERM waits until the host's handlers are whole again. SIGABRT must get through: it is how
 * METIS leaves a failed allocation. */
static int call_metis(part *part, idx_t vertices) {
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
    int outcome = METIS_PartGraphRecursive(&vertices, &(idx_t){1}, part->starts, part->neighbours,
                                           NULL, NULL, part->weights, &(idx_t){2}, NULL, NULL, NULL,
                                           &(idx_t){0}, part->halves);
    setstate(host_state);
    sigaction(SIGABRT, &on_abort, NULL);
    sigaction(SIGTERM, &on_term, NULL);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    pthread_mutex_unlock(&turn);
    return outcome;
}

static void extract(const bisector *bisector, uint32_t first, uint32_t count, part *part) {
    idx_t used = 0;
    for (uint32_t i = 0; i < count; i++) {
        const ties *ties = &bisector->ties[bisector->vertices[first + i]];
        for (const tie *tie = ties->each; tie < ties->each + ties->count; tie++) {
            uint32_t place = bisector->places[tie->neighbour] - first;
            if (place < count) {
                part->neighbours[used] = (idx_t)place;
                part->weights[used++] = tie->edges;
            }
        }
        part->starts[i + 1] = used;
    }
}

weir_status metis_halve(bisector *bisector, uint32_t first, uint32_t count, uint32_t *ones,
                        weir_error *error) {
    arena arena = {.context = bisector->arena.context};
    part *part = arena_take(&arena, 1, sizeof *part);
    arena_charge(&arena, METIS_BYTES);
    weir_status status = arena_check(&arena, error);
    if (status == WEIR_OK) {
        extract(bisector, first, count, part);
        int outcome = part->starts[count] > 0 ? call_metis(part, (idx_t)count) : METIS_OK;
        if (outcome == METIS_ERROR_MEMORY)
            status = fail_allocation(error);
        else if (outcome != METIS_OK)
            status = weir_fail(error, WEIR_SYSTEM,
                               "METIS failed with code %d (try --order blocked)", outcome);
        for (uint32_t i = 0; i < count; i++)
            *ones += bisector->halves[i] = part->halves[i];
    }
    arena_release(&arena);
    return status;
}

weir_status metis_check_built(weir_error *error) {
    (void)error;
    return WEIR_OK;
}
