/* The vertex phase, a span to a worker at a time. */
#include "run.h"

#include "context.h"
#include "devices.h"
#include "fail.h"
#include "machine.h"
#include "team.h"

#include <math.h>

typedef struct pass pass;

/* Lists the vertices of a span that are now active, in room for two spans. */
typedef uint32_t span_source(const pass *pass, uint32_t span, uint32_t *vertices,
                             span_outcome *outcome);

struct pass {
    run *run;
    span_source *source;
    const vertex_set *set; /* that it drains; NULL if it takes every vertex */
    run_access access;
    unsigned workers;
    uint32_t first, end;  /* the spans of this step, */
    const uint8_t *flags; /* and their vertices' flags if a device applied them */
};

static const span_outcome no_outcome = {
    .least_sent = INFINITY, .most_sent = -INFINITY, .least_waiting = INFINITY};

static const void *entries_if(const run *run, run_array array, uint64_t entry_bits) {
    return run->plan.shapes[array].entry_bits == entry_bits ? run->arrays[array]->bytes : NULL;
}

static uint32_t call_program(const run *run, uint32_t *vertices, uint32_t count,
                             span_outcome *outcome) {
    const weir_round *round = &run->mark.round;
    weir_batch batch = {.vertex = {.round = round->number, .parameters = run->parameters},
                        .count = count,
                        .states = run->arrays[RUN_STATES]->bytes,
                        .messages = run->arrays[RUN_MESSAGES]->bytes,
                        .inbox = run->arrays[RUN_INBOX]->bytes,
                        .out_degrees = entries_if(run, RUN_OUT_WEIGHTS, 32),
                        .out_weights = entries_if(run, RUN_OUT_WEIGHTS, 64),
                        .inputs = entries_if(run, RUN_INPUTS, 64)};
    batch.indexes = vertices;
    memcpy(batch.vertex.totals, round->totals, sizeof round->totals);
    run->program->vertex_phase->host(&batch);
    memcpy(outcome->sums, batch.vertex.sums, sizeof outcome->sums);
    return batch.count;
}

static uint32_t apply_all(const pass *pass, uint32_t span, uint32_t *vertices,
                          span_outcome *outcome) {
    const run *run = pass->run;
    uint32_t first = span * SPAN_VERTICES;
    uint32_t count = MIN(run->graph->header.vertices - first, SPAN_VERTICES);
    for (uint32_t i = 0; i < count; i++)
        vertices[i] = first + i;
    run_clear(run, RUN_MESSAGES, first, count);
    uint32_t active = call_program(run, vertices, count, outcome);
    if (!run_is_paged(run, RUN_INBOX))
        run_clear(run, RUN_INBOX, first, count);
    return active;
}

static uint32_t apply_improved(const pass *pass, uint32_t span, uint32_t *vertices,
                               span_outcome *outcome) {
    const run *run = pass->run;
    uint32_t count = vertex_set_drain(&run->sets[RUN_TOUCHED], span, vertices);
    for (uint32_t i = 0; i < count && run->arrays[RUN_WAITING]; i++)
        outcome->resent += (unsigned)run_has_message(run, RUN_MESSAGES, vertices[i]) &
                           (unsigned)!vertex_set_has(&run->sets[RUN_WAITING], vertices[i]);
    return call_program(run, vertices, count, outcome);
}

/* A sum may have come back to nothing, and whether a push saw it pass must not matter. */
static uint32_t apply_received(const pass *pass, uint32_t span, uint32_t *vertices,
                               span_outcome *outcome) {
    const run *run = pass->run;
    uint32_t count = vertex_set_drain(&run->sets[RUN_TOUCHED], span, vertices);
    uint32_t *received = vertices + SPAN_VERTICES;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++)
        if (run_has_message(run, RUN_INBOX, vertices[i]))
            received[kept++] = vertices[i];
    memcpy(vertices, received, kept * sizeof *vertices);
    uint32_t active = call_program(run, vertices, kept, outcome);
    for (uint32_t i = 0; i < kept; i++)
        run_clear(run, RUN_INBOX, received[i], 1);
    return active;
}

static uint32_t take_flagged(const pass *pass, uint32_t span, uint32_t *vertices,
                             span_outcome *outcome) {
    const run *run = pass->run;
    const uint8_t *flags = pass->flags + (size_t)(span - pass->first) * SPAN_VERTICES;
    uint32_t first = span * SPAN_VERTICES;
    uint32_t count = 0;
    for (uint32_t i = 0; i < MIN(run->graph->header.vertices - first, SPAN_VERTICES); i++) {
        if (flags[i] & FLAG_HAD_SENT && run->arrays[RUN_WAITING])
            outcome->resent += !vertex_set_has(&run->sets[RUN_WAITING], first + i);
        vertices[count] = first + i;
        count += flags[i] & FLAG_ACTIVE;
    }
    return count;
}

static uint32_t release(const pass *pass, uint32_t span, uint32_t *vertices,
                        span_outcome *outcome) {
    (void)outcome;
    return vertex_set_drain(&pass->run->sets[RUN_WAITING], span, vertices);
}

static weir_status pass_task(team *team, unsigned worker, void *data, weir_error *error) {
    const pass *pass = data;
    const run *run = pass->run;
    const vertex_set *frontier = run->arrays[RUN_FRONTIER] ? &run->sets[RUN_FRONTIER] : NULL;
    uint32_t *vertices = run->members + (size_t)worker * WORKER_MEMBERS;
    for (uint64_t ticket; team_claim_near(team, worker, pass->end - pass->first, &ticket);) {
        uint64_t place = pass->first + ticket;
        TRY(team_check(team, error));
        span_outcome outcome = no_outcome;
        uint32_t count = pass->source(pass, run->spans[place], vertices, &outcome);
        if (run->arrays[RUN_WAITING])
            count = bucket_hold_back(run, vertices, count, &outcome);
        if (frontier)
            vertex_set_add_rising(frontier, vertices, count);
        if (run->pushes)
            outcome.load = list_weigh(scan_index(run->scan), vertices, count);
        outcome.active = run->senders[run->spans[place]] = (uint16_t)count;
        run->outcomes[place] = outcome;
    }
    return WEIR_OK;
}

static void add_outcome(span_outcome *total, const span_outcome *span) {
    for (size_t sum = 0; sum < WEIR_SUMS; sum++)
        total->sums[sum] += span->sums[sum];
    total->active += span->active;
    total->load.pages += span->load.pages;
    total->load.bytes += span->load.bytes;
    total->least_sent = MIN(total->least_sent, span->least_sent);
    total->most_sent = MAX(total->most_sent, span->most_sent);
    total->least_waiting = MIN(total->least_waiting, span->least_waiting);
    total->waiting += span->waiting;
    total->resent += span->resent;
}

static weir_status run_pass(pass pass, span_outcome *total, weir_error *error) {
    run *run = pass.run;
    run_mark *mark = &run->mark;
    uint32_t count = run_list_spans(run, pass.set);
    pass.access.writes |= ARRAY_BIT(RUN_FRONTIER) | ARRAY_BIT(RUN_WAITING);
    for (; pass.first < count; pass.first = pass.end) {
        TRY(pass.source == take_flagged
                ? lane_read_flags(run->holder, pass.first, &pass.end, &pass.flags, error)
                : run_hold_spans(run, pass.set, pass.access, pass.first, count, &pass.end, error));
        TRY(team_run(run->arena.context, MIN(pass.end - pass.first, pass.workers), pass_task, &pass,
                     error));
    }
    *total = no_outcome;
    for (uint32_t place = 0; place < count; place++)
        add_outcome(total, &run->outcomes[place]);
    mark->bucket.least_waiting = MIN(mark->bucket.least_waiting, total->least_waiting);
    mark->round.floor = MIN(total->least_sent, mark->bucket.least_waiting);
    mark->round.active = total->active;
    mark->load = total->load;
    return WEIR_OK;
}

static weir_status next_bucket(run *run, weir_error *error) {
    struct bucket_mark *bucket = &run->mark.bucket;
    bucket_begin(run);
    /* `least_waiting` may be that of a vertex that has since been sent; a pass makes it exact. */
    while (run->mark.round.active == 0 && vertex_set_spans(&run->sets[RUN_WAITING], run->spans)) {
        span_outcome total;
        bucket->end = bucket->least_waiting + bucket->width;
        bucket->least_waiting = INFINITY;
        TRY(run_pass((pass){run,
                            release,
                            &run->sets[RUN_WAITING],
                            {ARRAY_BIT(RUN_MESSAGES), 0},
                            .workers = bucket->waiting > SPAN_VERTICES ? run->plan.workers : 1},
                     &total, error));
        bucket->waiting = total.waiting;
    }
    return WEIR_OK;
}

/* Paged arrays that a pass over every vertex rewrites or empties are blanked, which is free. */
static weir_status apply_on_cpu(run *run, span_outcome *total, weir_error *error) {
    double start = machine_seconds();
    weir_trigger trigger = run->program->trigger;
    bool all = run->mark.round.number == 0 || trigger == WEIR_ON_EVERY_ROUND;
    pass pass = {
        run, apply_all,
        .access = {ARRAY_BIT(RUN_INBOX) | ARRAY_BIT(RUN_OUT_WEIGHTS) | ARRAY_BIT(RUN_INPUTS),
                   ARRAY_BIT(RUN_MESSAGES) | ARRAY_BIT(RUN_STATES)},
        .workers = all ? run->plan.workers : run->edge_workers};
    if (!all) {
        pass.source = trigger == WEIR_ON_MESSAGE ? apply_received : apply_improved;
        pass.set = &run->sets[RUN_TOUCHED];
        pass.access.writes |=
            ARRAY_BIT(RUN_TOUCHED) | (trigger == WEIR_ON_MESSAGE ? ARRAY_BIT(RUN_INBOX) : 0);
    }
    if (all && run_is_paged(run, RUN_MESSAGES))
        pager_discard(run->pager, run->arrays[RUN_MESSAGES]);
    TRY(run_pass(pass, total, error));
    if (all && run_is_paged(run, RUN_INBOX))
        pager_discard(run->pager, run->arrays[RUN_INBOX]);
    run->vertex_seconds = machine_seconds() - start;
    return WEIR_OK;
}

static weir_status apply_on_device(run *run, span_outcome *total, weir_error *error) {
    span_outcome found = no_outcome;
    TRY(lane_apply(run->holder, &found, error));
    *total = found;
    if (run->arrays[RUN_FRONTIER])
        TRY(run_pass((pass){run, take_flagged, .workers = run->plan.workers}, total, error));
    memcpy(total->sums, found.sums, sizeof found.sums);
    run->mark.round.active = total->active;
    return WEIR_OK;
}

weir_status run_vertex_phase(run *run, weir_error *error) {
    span_outcome total;
    TRY((run->holder ? apply_on_device : apply_on_cpu)(run, &total, error));
    memcpy(run->mark.round.totals, total.sums, sizeof total.sums);
    if (!run->arrays[RUN_WAITING])
        return WEIR_OK;
    if (total.active == 0)
        return next_bucket(run, error);
    bucket_narrow_if_wasteful(&run->mark, &total);
    return WEIR_OK;
}
