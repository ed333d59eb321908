/* A run's arrays: making them, and having the pager hold their parts. */
#include "run.h"

#include "context.h"
#include "fail.h"
#include "ids.h"
#include "result.h"
#include "sort.h"

static uint64_t identity_word(const run *run) {
    any_message none = run->kernels.identity;
    return run->kernels.size == 8 ? none.u64 : (uint64_t)none.u32 << 32 | none.u32;
}

void run_clear(const run *run, run_array array, uint32_t first, uint32_t count) {
    any_message none = run->kernels.identity;
    uint8_t *entries = run_entry(run, array, first);
    if (run->kernels.size == 4)
        for (size_t i = 0; i < count; i++)
            memcpy(entries + 4 * i, &none, 4);
    else
        for (size_t i = 0; i < count; i++)
            memcpy(entries + 8 * i, &none, 8);
}

static void list_uses(const run *run, run_access access, weir_use uses[RUN_ARRAYS]) {
    for (run_array array = 0; array < RUN_ARRAYS; array++)
        uses[array] =
            (weir_use){(access.reads | access.writes) >> array & 1 ? run->arrays[array] : NULL,
                       access.writes >> array & 1};
}

bool run_want(const run *run, run_access access, uint32_t first, uint32_t count) {
    weir_use uses[RUN_ARRAYS];
    list_uses(run, access, uses);
    return pager_want(run->pager, uses, RUN_ARRAYS, first, count);
}

uint32_t run_list_spans(const run *run, const vertex_set *set) {
    if (set)
        return vertex_set_spans(set, run->spans);
    for (uint32_t span = 0; span < run->sets->span_count; span++)
        run->spans[span] = span;
    return run->sets->span_count;
}

weir_status run_hold_spans(const run *run, const vertex_set *set, run_access access, uint32_t first,
                           uint32_t count, uint32_t *end, weir_error *error) {
    for (*end = run->pager ? first : count; *end < count; ++*end) {
        uint32_t vertex = run->spans[*end] * SPAN_VERTICES;
        uint32_t vertices = set ? vertex_set_extent(set, run->spans[*end], &vertex) : SPAN_VERTICES;
        if (!run_want(run, access, vertex, vertices))
            break;
    }
    return pager_hold(run->pager, error);
}

/* In order of id the store is read once, and in order of index the array is written once. */
static weir_status load_inputs(run *run, weir_error *error) {
    size_t count = run->program->input_count;
    weir_context *context = run->arena.context;
    uint64_t *sorted = arena_take(&run->arena, count, sizeof(weir_input));
    uint64_t *spare = arena_take(&run->arena, count, sizeof(weir_input));
    TRY(arena_check(&run->arena, error));
    memcpy(sorted, run->program->inputs, count * sizeof(weir_input));
    TRY(sort_records(context, &sorted, &spare, count, 2, error));
    id_finder finder = {.graph = run->graph};
    for (size_t i = 0; i < count; i++) {
        uint32_t index = 0;
        TRY(ids_find(&finder, sorted[2 * i], &index, error));
        sorted[2 * i] = index;
    }
    TRY(sort_records(context, &sorted, &spare, count, 2, error));
    for (size_t i = 0; i < count; i++) {
        weir_input input;
        memcpy(&input, sorted + 2 * i, sizeof input);
        TRY(context_check_at(context, i, error));
        TRY(pager_hold_range(run->pager, &(weir_use){run->arrays[RUN_INPUTS], true}, 1,
                             (uint32_t)input.id, 1, error));
        *(double *)run_entry(run, RUN_INPUTS, input.id) += input.value;
    }
    arena_drop(&run->arena, sorted);
    arena_drop(&run->arena, spare);
    return WEIR_OK;
}

static weir_status open_array(run *run, run_array array, weir_result **result, weir_error *error) {
    array_shape shape = run->plan.shapes[array];
    weir_array **opened = &run->arrays[array];
    if (array == RUN_OUT_WEIGHTS)
        return array_load(run->graph,
                          shape.entry_bits == 64 ? SECTION_OUT_WEIGHTS : SECTION_OUT_DEGREES, shape,
                          opened, error);
    if (array != RUN_STATES)
        return array_create(run->arena.context, NULL, shape, opened, error);
    TRY(result_create(run->graph, run->program->kind, shape, result, error));
    *opened = weir_result_values(*result);
    return WEIR_OK;
}

weir_status run_open_arrays(run *run, weir_result **result, weir_error *error) {
    const weir_program *program = run->program;
    for (run_array array = 0; array < RUN_ARRAYS; array++)
        if (run->plan.shapes[array].entry_bits > 0)
            TRY(open_array(run, array, result, error));
    run_take_buffers(run, &run->arena, run->plan.workers);
    TRY(arena_check(&run->arena, error));
    for (run_array set = 0; set < RUN_SETS; set++)
        if (run->arrays[set])
            run->sets[set].vertices = weir_array_entries(run->arrays[set]);
    if (program->parameters)
        memcpy(run->parameters, program->parameters, program->vertex_phase->parameters_size);
    /* Those in memory are cleared by the first vertex phase, on all workers. */
    for (run_array array = RUN_INBOX; array <= RUN_MESSAGES; array++)
        if (run_is_paged(run, array))
            array_blank(run->arrays[array], identity_word(run));
    if (!run_is_paged(run, RUN_MESSAGES))
        run_clear(run, RUN_MESSAGES, run->graph->header.vertices, 1);
    if (run->plan.pager_bytes > 0)
        TRY(pager_create(run->arena.context, run->plan.pager_bytes, &run->pager, error));
    return program->input_count > 0 ? load_inputs(run, error) : WEIR_OK;
}

weir_status run_close_arrays(run *run, weir_status status, weir_error *error) {
    run->arrays[RUN_STATES] = NULL;
    for (run_array array = 0; array < RUN_ARRAYS && status == WEIR_OK; array++)
        if (run->arrays[array] && run_is_paged(run, array))
            pager_discard(run->pager, run->arrays[array]);
    status = pager_close(run->pager, status, error);
    for (run_array array = 0; array < RUN_ARRAYS; array++)
        weir_array_free(run->arrays[array]);
    return status;
}
