/* Putting a set's members away in an array, and taking them out again. */
#include "fail.h"
#include "task.h"

static weir_status check_list(const weir_task *task, unsigned set, unsigned array, uint64_t end,
                              weir_error *error) {
    TRY(task_check_numbers(task, true, (unsigned[]){set ? set : UINT_MAX}, 1, error));
    TRY(task_check_numbers(task, false, &array, 1, error));
    if (task->job->arrays[array].size == sizeof(uint32_t) && end <= task->graph->header.vertices)
        return WEIR_OK;
    return weir_fail(error, WEIR_BAD_ARGUMENT,
                     "%s: a set's members must lie within an array of uint32_t", task->job->name);
}

static weir_status hold(const weir_task *task, unsigned slot, bool writes, uint32_t first,
                        uint32_t count, weir_error *error) {
    entry_array *array = task->arrays[slot];
    if (array->has_blanks)
        array_fill_blanks(array, first, count);
    return array->pages
               ? pager_hold_range(task->pager, &(array_use){array, writes}, 1, first, count, error)
               : WEIR_OK;
}

weir_status weir_list_set(weir_task *task, unsigned set, unsigned array, uint32_t first,
                          weir_error *error) {
    TRY(check_list(task, set, array, first, error));
    TRY(task_to_host(task, (task_access){SLOT_BIT(set_slot(set)), SLOT_BIT(array)}, error));
    const vertex_set *members = &task->sets[set];
    for (uint32_t place = 0, spans = task_list_spans(task, members); place < spans; place++) {
        uint32_t start = task->spans[place] * SPAN_VERTICES;
        uint32_t count = MIN(task->graph->header.vertices - start, SPAN_VERTICES);
        TRY(hold(task, set_slot(set), false, start, count, error));
        count = vertex_set_list(members, start, start + count, task->members);
        if (count == 0)
            continue;
        TRY(check_list(task, set, array, (uint64_t)first + count, error));
        TRY(hold(task, array, true, first, count, error));
        memcpy(task_entry(task, array, first), task->members, count * sizeof(uint32_t));
        first += count;
        TRY(weir_check_cancelled(task->arena.context, error));
    }
    return WEIR_OK;
}

weir_status weir_take_set(weir_task *task, unsigned set, unsigned array, uint32_t first,
                          uint32_t count, weir_error *error) {
    TRY(check_list(task, set, array, (uint64_t)first + count, error));
    TRY(task_to_host(task, (task_access){SLOT_BIT(array), SLOT_BIT(set_slot(set))}, error));
    TRY(task_empty(task, set, error));
    task->counts[set] = count;
    for (uint32_t end = first + count, span = WEIR_NONE; first < end; first += count) {
        count = MIN(end - first, SPAN_VERTICES);
        TRY(hold(task, array, false, first, count, error));
        memcpy(task->members, task_entry(task, array, first), count * sizeof(uint32_t));
        for (uint32_t i = 0; i < count; i++) {
            uint32_t vertex = task->members[i];
            if (vertex >= task->graph->header.vertices)
                return weir_add(task, set, vertex, error); /* which refuses it */
            if (i == 0 || vertex / SPAN_VERTICES != span)
                TRY(hold(task, set_slot(set), true, vertex, 1, error));
            span = vertex / SPAN_VERTICES;
            vertex_set_add(&task->sets[set], vertex, false);
        }
        TRY(weir_check_cancelled(task->arena.context, error));
    }
    return WEIR_OK;
}
