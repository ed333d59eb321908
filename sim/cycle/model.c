/* The machine as a timing model. */
#include "cycle/model.h"

#include "fail.h"

#include <stdlib.h>

static weir_status open_model(const timing_setup *setup, void **state, weir_error *error) {
    const gpu *gpu = setup->gpu;
    whole_gpu *whole = *state = calloc(1, sizeof *whole);
    if (!whole)
        return fail_allocation(error);
    for (size_t part = 0; part < gpu->l2_parts; part++)
        TRY(tags_open(&whole->l2[part], gpu->l2_bytes / gpu->l2_parts / gpu->line_bytes,
                      gpu->l2_ways, gpu->l2_policy, error));
    return machine_open(setup, gpu, setup->record, whole->l2, &whole->machine, error);
}

static void close_model(void *state) {
    whole_gpu *whole = state;
    machine_close(whole->machine);
    for (size_t part = 0; part < LENGTH(whole->l2); part++)
        tags_free(&whole->l2[part]);
    free(whole);
}

static weir_status start(void *state, timed_launch *launch, weir_error *error) {
    return machine_start(((whole_gpu *)state)->machine, launch, (group_choice){0}, error);
}

static weir_status advance(void *state, uint64_t *cycles, weir_error *error) {
    return machine_advance(((whole_gpu *)state)->machine, cycles, error);
}

static void forget(void *state, uint64_t address, uint64_t bytes) {
    whole_gpu *whole = state;
    unsigned shift = whole->machine->line_shift;
    for (size_t part = 0; part < whole->machine->gpu->l2_parts; part++)
        tags_drop(&whole->l2[part], address >> shift, (address + bytes - 1) >> shift);
}

const timing_model cycle_model = {"cycle", open_model, close_model, start, advance, forget, NULL};
