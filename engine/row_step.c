/* The row step: calling an algorithm's kernel with each row. */
#include "fail.h"
#include "rows.h"

typedef struct calling {
    const weir_row_work *work;
    weir_visits visits;
} calling;

static weir_status call_kernel(const row_walk *walk, row *row, weir_error *error) {
    (void)error;
    const calling *calling = walk->data;
    row->visit.index = row->vertex;
    for (size_t i = 0; i < WEIR_STEP_ARRAYS; i++)
        row->visit.entries[i] = calling->visits.arrays[i] + row->vertex * calling->visits.sizes[i];
    if (!calling->work->kernel(&row->visit, &row->list))
        return WEIR_OK;
    row->given++;
    if (calling->work->to)
        vertex_set_add(&walk->task->sets[SET_GIVEN], row->vertex, true);
    return WEIR_OK;
}

weir_status weir_row_step(weir_task *task, const weir_row_work *work, weir_tally *tally,
                          weir_error *error) {
    TRY(task_check_numbers(task, true, (unsigned[]){work->from, work->to}, 2, error));
    TRY(task_check_numbers(task, false, work->arrays, WEIR_STEP_ARRAYS, error));
    const weir_rows *rows = &task->job->rows[work->rows <= WEIR_MAX_ROWS ? work->rows : 0];
    weir_vertex_work own = {.read_only = work->read_only};
    memcpy(own.arrays, work->arrays, sizeof own.arrays);
    calling calling = {work, task_visits(task, &own, task->members)};
    row_walk walk = {task, rows, work->from, task_work_access(&own), call_kernel, NULL, &calling};
    if (rows == task->job->rows || !rows->used || !work->kernel ||
        (rows->values && walk.access.writes >> rows->values & 1))
        return weir_fail(error, WEIR_BAD_ARGUMENT,
                         "%s: a row step needs rows, a kernel, and values that are read only",
                         task->job->name);
    walk.access.writes |= SLOT_BIT(set_slot(work->to ? SET_GIVEN : 0));
    weir_tally total;
    TRY(task_to_host(task, (task_access){0, SLOT_BIT(set_slot(work->to))}, error));
    TRY(rows_visit(&walk, &total, error));
    if (tally)
        *tally = total;
    if (!work->to)
        return WEIR_OK;
    task_give(task, work->to);
    task->counts[work->to] = total.count;
    return task_empty(task, SET_GIVEN, error);
}
