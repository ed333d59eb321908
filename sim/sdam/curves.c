/* The cycle model, with SDAM's miss-rate curves. SDAM *rehearses* each launch first: it runs it
 * with the writes thrown away, and with a record of its own, so that no other figure changes. */
#include "fail.h"
#include "timing/timing.h"

#include <stdlib.h>

typedef struct pair {
    void *cycle, *sdam; /* their states; the second is NULL once a rehearsal has failed */
    timing_setup setup; /* these three are SDAM's */
    gpu gpu;
    record record;
} pair;

static weir_status open_pair(const timing_setup *setup, void **state, weir_error *error) {
    pair *new = *state = calloc(1, sizeof *new);
    if (!new)
        return fail_allocation(error);
    new->setup = (timing_setup){&new->gpu, &new->record, setup->options};
    new->gpu = *setup->gpu;
    new->gpu.l1_policy = new->gpu.l2_policy = new->gpu.dram_scheduler = 0; /* all that it knows */
    TRY(record_open(&new->record, &new->gpu, error));
    TRY(sdam_model.open(&new->setup, &new->sdam, error));
    return cycle_model.open(setup, &new->cycle, error);
}

static void close_pair(void *state) {
    pair *pair = state;
    if (pair->cycle)
        cycle_model.close(pair->cycle);
    if (pair->sdam)
        sdam_model.close(pair->sdam);
    record_free(&pair->record);
    free(pair);
}

/* A kernel that waits for another fails when it is rehearsed alone, which ends only the curves.
 * The cycle model meets any other failure again. */
static weir_status start(void *state, timed_launch *launch, weir_error *error) {
    pair *pair = state;
    regions_set_mode(launch->grid.memory, REGIONS_REPLAYING);
    if (pair->sdam && sdam_model.start(pair->sdam, &(timed_launch){.grid = launch->grid}, NULL)) {
        sdam_model.close(pair->sdam);
        pair->sdam = NULL;
    }
    regions_set_mode(launch->grid.memory, REGIONS_PLAIN);
    return cycle_model.start(pair->cycle, launch, error);
}

static weir_status advance(void *state, uint64_t *cycles, weir_error *error) {
    return cycle_model.advance(((pair *)state)->cycle, cycles, error);
}

static void forget(void *state, uint64_t address, uint64_t bytes) {
    pair *pair = state;
    cycle_model.forget(pair->cycle, address, bytes);
    if (pair->sdam)
        sdam_model.forget(pair->sdam, address, bytes);
}

static bool describe(const void *state, json_t *report) {
    const pair *pair = state;
    return !pair->sdam || sdam_model.describe(pair->sdam, report);
}

const timing_model curves_model = {"cycle", open_pair, close_pair, start,
                                   advance, forget,    describe};
