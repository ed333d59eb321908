/* The vertex step, a span to a worker at a time, or on the device that has its arrays. */
#include "backend.h"
#include "devices.h"
#include "fail.h"
#include "flow.h"
#include "machine.h"
#include "team.h"

#include <math.h>

#define WORKER_VERTICES 384 /* the fewest that repay another worker */

static const span_outcome no_outcome = {{.least = INFINITY}, -INFINITY, INFINITY};

static uint32_t list_members(const pass *pass, uint32_t span, uint32_t *vertices) {
    const weir_task *task = pass->task;
    uint32_t first = span * SPAN_VERTICES;
    uint32_t count = MIN(task->graph->header.vertices - first, SPAN_VERTICES);
    const vertex_set *from = pass->from ? &task->sets[pass->from] : NULL;
    bool lists = pass->function || pass->to || !pass->drains;
    count = lists ? vertex_set_list(from, first, first + count, vertices) : 0;
    if (pass->drains)
        vertex_set_empty_span(from, span);
    unsigned slots = (pass->access.reads | pass->access.writes) & (2 * SLOT_BIT(SLOT_STAGED) - 2);
    for (; slots; slots &= slots - 1)
        array_touch(task->arrays[__builtin_ctz(slots)], vertices, count);
    return count;
}

static weir_status pass_task(team *team, unsigned worker, void *data, weir_error *error) {
    const pass *pass = data;
    const weir_task *task = pass->task;
    uint32_t *vertices = task->members + worker * WORKER_MEMBERS;
    for (uint64_t ticket; team_claim_near(team, worker, pass->end - pass->first, &ticket);) {
        uint32_t span = task->spans[pass->first + ticket];
        TRY(team_check(team, error));
        span_outcome outcome = no_outcome;
        uint32_t count = list_members(pass, span, vertices);
        if (pass->function)
            count = pass->function(pass, span, vertices, count, &outcome);
        if (pass->to)
            vertex_set_add_rising(&task->sets[pass->to], vertices, count);
        outcome.tally.count = count;
        task->outcomes[pass->first + ticket] = outcome;
    }
    return WEIR_OK;
}

static task_access access_of(const pass *pass) {
    return (task_access){pass->access.reads | SLOT_BIT(set_slot(pass->from)),
                         pass->access.writes | SLOT_BIT(set_slot(pass->to)) |
                             SLOT_BIT(set_slot(pass->drains ? pass->from : 0))};
}

void tally_add(weir_tally *total, const weir_tally *more) {
    for (size_t i = 0; i < WEIR_SUMS; i++)
        total->sums[i] += more->sums[i];
    total->count += more->count;
    total->least = MIN(total->least, more->least);
}

static weir_status run_pass(weir_task *task, pass pass, span_outcome *total, weir_error *error) {
    const vertex_set *from = pass.from ? &task->sets[pass.from] : NULL;
    uint64_t vertices = pass.from ? task->counts[pass.from] : task->graph->header.vertices;
    unsigned workers = (unsigned)clamp(vertices / WORKER_VERTICES, 1, task->plan.workers);
    if (!pass.from)
        TRY(task_fill(task, pass.access.reads | pass.access.writes, error));
    pass.access = access_of(&pass);
    uint32_t count = task_list_spans(task, from);
    while (pass.spans && count > 0 && task->spans[count - 1] >= pass.first_span + pass.spans)
        count--;
    while (pass.first < count && task->spans[pass.first] < pass.first_span)
        pass.first++;
    const span_outcome *outcomes = task->outcomes + pass.first;
    for (; pass.first < count; pass.first = pass.end) {
        TRY(task_hold_spans(task, from, pass.access, pass.first, count, &pass.end, error));
        TRY(team_offer(task->arena.context, MIN(pass.end - pass.first, workers), pass_task, &pass,
                       error));
    }
    span_outcome sum = no_outcome;
    for (const span_outcome *span = outcomes; span < task->outcomes + count; span++) {
        tally_add(&sum.tally, &span->tally);
        sum.most = MAX(sum.most, span->most);
        sum.least_held = MIN(sum.least_held, span->least_held);
    }
    if (pass.drains)
        task->counts[pass.from] = 0;
    task->counts[pass.to] =
        MIN(task->counts[pass.to] + sum.tally.count, task->graph->header.vertices);
    if (total)
        *total = sum;
    return WEIR_OK;
}

weir_status task_empty(weir_task *task, unsigned set, weir_error *error) {
    /* Workers empty the parts that they have in their own caches. */
    if (task_is_paged(task, set_slot(set)) || task->counts[set] >= 2 * WORKER_VERTICES)
        return run_pass(task, (pass){task, .from = set, .drains = true}, NULL, error);
    for (uint32_t place = 0, count = task_list_spans(task, &task->sets[set]); place < count;
         place++)
        vertex_set_empty_span(&task->sets[set], task->spans[place]);
    task->counts[set] = 0;
    return WEIR_OK;
}

weir_status task_pass(pass pass, span_outcome *total, weir_error *error) {
    TRY(task_to_host(pass.task, access_of(&pass), error));
    pass.drains |= pass.from && pass.from == pass.to && !pass.adds;
    if (pass.to && pass.to != pass.from && !pass.adds)
        TRY(task_empty(pass.task, pass.to, error));
    return run_pass(pass.task, pass, total, error);
}

weir_visits task_visits(const weir_task *task, const weir_vertex_work *work, uint32_t *indexes) {
    weir_visits visits = {.visit = {.state = task->state, .least = INFINITY}, work->kernel};
    visits.indexes = indexes;
    for (size_t i = 0; i < WEIR_STEP_ARRAYS; i++) {
        const entry_array *array = task->arrays[work->arrays[i]];
        visits.arrays[i] = array ? (char *)array->bytes : (char *)(indexes + SPAN_VERTICES);
        visits.sizes[i] = array ? array->entry_bits / 8 : 0;
    }
    return visits;
}

task_access task_work_access(const weir_vertex_work *work) {
    task_access access = {0};
    for (size_t i = 0; i < WEIR_STEP_ARRAYS; i++)
        *(i < work->read_only ? &access.reads : &access.writes) |= SLOT_BIT(work->arrays[i]);
    return access;
}

static uint32_t call_kernel(const pass *pass, uint32_t span, uint32_t *vertices, uint32_t count,
                            span_outcome *outcome) {
    (void)span;
    const weir_vertex_work *work = pass->data;
    weir_visits visits = task_visits(pass->task, work, vertices);
    visits.count = count;
    work->kernel->host(&visits);
    memcpy(outcome->tally.sums, visits.visit.sums, sizeof visits.visit.sums);
    outcome->tally.least = visits.visit.least;
    return visits.count;
}

weir_status weir_vertex_step(weir_task *task, const weir_vertex_work *work, weir_tally *tally,
                             weir_error *error) {
    TRY(task_check_numbers(task, true, (unsigned[]){work->from, work->to}, 2, error));
    TRY(task_check_numbers(task, false, work->arrays, WEIR_STEP_ARRAYS, error));
    pass pass = {task,
                 work->kernel ? call_kernel : NULL,
                 work,
                 work->from,
                 work->to,
                 .adds = work->adds,
                 .access = task_work_access(work)};
    struct placement *placement = &task->placement;
    bool may_go = placement->site && task->devices->backend->can_run(placement->site, work);
    double start = may_go ? machine_seconds() : 0;
    span_outcome total;
    if (may_go && task_is_away(task, access_of(&pass))) {
        TRY(task_to_site(task, access_of(&pass), error));
        TRY(task->devices->backend->vertex_step(placement->site, work, &total.tally, error));
    } else {
        TRY(task_pass(pass, &total, error));
        placement->vertex_seconds = may_go ? machine_seconds() - start : 0;
    }
    if (tally)
        *tally = total.tally;
    return WEIR_OK;
}

static uint32_t blank_span(const pass *pass, uint32_t span, uint32_t *vertices, uint32_t count,
                           span_outcome *outcome) {
    (void)outcome;
    unsigned slot = *(const unsigned *)pass->data;
    if (!pass->from)
        task_blank(pass->task, slot, span * SPAN_VERTICES, count);
    for (uint32_t i = 0; i < count && pass->from; i++)
        task_blank(pass->task, slot, vertices[i], 1);
    return 0;
}

weir_status weir_blank(weir_task *task, unsigned array, unsigned set, weir_error *error) {
    TRY(task_check_numbers(task, true, &set, 1, error));
    TRY(task_check_numbers(task, false, (unsigned[]){array ? array : UINT_MAX}, 1, error));
    if (task->job->arrays[array].start)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "%s: array %u did not start blank",
                         task->job->name, array);
    EACH_FLOW (flow, task) /* a search may be starting again */
        flow->sent_bytes = flow->given.inbox == array ? 0 : flow->sent_bytes;
    pass pass = {task, blank_span, &array, set, .access.writes = SLOT_BIT(array)};
    if (task_is_away(task, access_of(&pass))) {
        TRY(task_to_site(task, access_of(&pass), error));
        return task->devices->backend->blank(task->placement.site, array, set, error);
    }
    if (set || !task_is_paged(task, array))
        return task_pass(pass, NULL, error);
    pager_discard(task->pager, task->arrays[array]);
    return WEIR_OK;
}
