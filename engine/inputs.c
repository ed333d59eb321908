/* Giving a job's inputs to its arrays and sets. */
#include "backend.h"
#include "fail.h"
#include "ids.h"
#include "sort.h"

/* Adds the inputs to a set and puts their positions in the array, or with no set adds their values
 * to it. In order of id the store is read once, and in order of index the array is written once. */
static weir_status place_inputs(weir_task *task, arena *arena, unsigned set, unsigned array,
                                weir_error *error) {
    size_t count = task->job->input_count;
    uint64_t *sorted = arena_take(arena, count, sizeof(weir_input));
    uint64_t *spare = arena_take(arena, count, sizeof(weir_input));
    TRY(arena_check(arena, error));
    memcpy(sorted, task->job->inputs, count * sizeof(weir_input));
    TRY(sort_records(arena->context, &sorted, &spare, count, 2, error));
    uint32_t position = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = 0;
        TRY(ids_find(task->origin, NULL, sorted[2 * i], &position, &index, error));
        sorted[2 * i] = index;
        sorted[2 * i + 1] = set ? position : sorted[2 * i + 1];
    }
    TRY(sort_records(arena->context, &sorted, &spare, count, 2, error));
    for (size_t i = 0; i < count; i++) {
        weir_input input;
        double held = 0;
        memcpy(&input, sorted + 2 * i, sizeof input);
        uint32_t index = (uint32_t)input.id;
        TRY(context_check_at(arena->context, i, error));
        TRY(set ? weir_add(task, set, index, error) : weir_get(task, array, index, &held, error));
        held += set ? 0 : input.value;
        if (array)
            TRY(weir_put(task, array, index, set ? (void *)&sorted[2 * i + 1] : &held, error));
    }
    return WEIR_OK;
}

static weir_status load_inputs(weir_task *task, unsigned set, unsigned array, weir_error *error) {
    arena arena = {.context = task->arena.context};
    weir_status status =
        task->job->input_count > 0 ? place_inputs(task, &arena, set, array, error) : WEIR_OK;
    arena_release(&arena);
    return status;
}

weir_status weir_take_inputs(weir_task *task, unsigned set, unsigned positions, weir_error *error) {
    TRY(task_check_numbers(task, true, (unsigned[]){set ? set : UINT_MAX}, 1, error));
    TRY(task_check_numbers(task, false, &positions, 1, error));
    if (positions && task->job->arrays[positions].size != sizeof(uint32_t))
        return weir_fail(error, WEIR_BAD_ARGUMENT, "%s: positions need an array of uint32_t",
                         task->job->name);
    TRY(task_to_host(task, (task_access){0, SLOT_BIT(set_slot(set))}, error));
    TRY(task_empty(task, set, error));
    return load_inputs(task, set, positions, error);
}

weir_status task_load_inputs(weir_task *task, weir_error *error) {
    for (unsigned array = 1; array <= WEIR_MAX_ARRAYS; array++)
        if (task->job->arrays[array].start == WEIR_INPUTS)
            TRY(load_inputs(task, 0, array, error));
    return WEIR_OK;
}
