/* The edge phase. A round either pushes along the frontier's out-lists or pulls through the tiles,
 * whichever moves fewer bytes by estimate. The inboxes come out the same either way, except that a
 * pull also delivers the messages that wait for a later bucket. So with buckets the choice depends
 * on the store, the frontier and the choice of devices alone. */
#include "run.h"

#include "context.h"
#include "fail.h"
#include "pull.h"
#include "team.h"

/* Only pulls run on devices, so where the user asked for those, a pull may cost this much more. */
#define DEVICE_FAVOUR 4

edge_job run_edge_job(const run *run, unsigned workers) {
    return (edge_job){.decode = decoder_for(run->arena.context->options.simd),
                      .vertices = run->graph->header.vertices,
                      .messages = run->arrays[RUN_MESSAGES]->bytes,
                      .inbox = run->arrays[RUN_INBOX]->bytes,
                      .changed = run->arrays[RUN_TOUCHED] ? &run->sets[RUN_TOUCHED] : NULL,
                      .shared = workers > 1,
                      .first_only = run->program->trigger == WEIR_ON_FIRST_MESSAGE};
}

typedef struct carrier {
    run *run;
    edge_job job;
} carrier;

static void push_arcs(void *data, const weir_arcs *arcs) {
    const carrier *carrier = data;
    carrier->run->kernels.push(&carrier->job, arcs);
}

static void post_arcs(void *data, const weir_arcs *arcs) {
    const carrier *carrier = data;
    uint8_t records[SCAN_BATCH * (sizeof(uint32_t) + sizeof(any_message))];
    weir_relay_send(carrier->run->relay, records,
                    carrier->run->kernels.post(&carrier->job, arcs, records));
}

static weir_status receive_posts(void *data, const weir_delivery *delivery, weir_error *error) {
    (void)error;
    const run *run = data;
    edge_job job = run_edge_job(run, 1);
    run->kernels.receive(&job, delivery->records, delivery->count);
    return WEIR_OK;
}

weir_status run_prepare_edges(run *run, weir_error *error) {
    const run_plan *plan = &run->plan;
    if (run->devices) /* so that one that is unfit says so, whatever the rounds turn out to be */
        TRY(puller_create(run, &run->puller, error));
    if (!run->pushes)
        return WEIR_OK;
    TRY(scan_create(run->graph, run->weights, plan->workers, plan->list_cache_bytes, &run->scan,
                    error));
    if (!run_is_paged(run, RUN_INBOX) && !run_is_paged(run, RUN_TOUCHED))
        return WEIR_OK;
    weir_relay_options options = {
        sizeof(uint32_t) + run->kernels.size,
        {{run->arrays[RUN_INBOX], true}, {run->arrays[RUN_TOUCHED], true}},
        receive_posts,
        .data = run};
    return relay_create(&options, (relay_plan){NULL, plan->relay_bytes, plan->pager_bytes},
                        &run->relay, error);
}

/* Some of `run->spans`, whose members are listed together. */
typedef struct retirement {
    run *run;
    uint32_t first, end;
    bool pushes, clears;
} retirement;

static weir_status list_task(team *team, unsigned worker, void *data, weir_error *error) {
    (void)error;
    const retirement *step = data;
    const run *run = step->run;
    for (uint64_t ticket; team_claim_near(team, worker, step->end - step->first, &ticket);) {
        uint64_t place = step->first + ticket;
        vertex_set_drain(&run->sets[RUN_FRONTIER], run->spans[place],
                         step->pushes || step->clears ? run->members + run->starts[place] : NULL);
    }
    return WEIR_OK;
}

static weir_status clear_task(team *team, unsigned worker, void *data, weir_error *error) {
    (void)error;
    const retirement *step = data;
    const run *run = step->run;
    for (uint64_t ticket; team_claim_near(team, worker, step->end - step->first, &ticket);) {
        const uint32_t *start = run->starts + step->first + ticket;
        for (uint32_t i = start[0]; i < start[1]; i++)
            run_clear(run, RUN_MESSAGES, run->members[i], 1);
    }
    return WEIR_OK;
}

/* Retires as many spans from `step->first` to `held` as have room to be listed. */
static weir_status retire(retirement *step, uint32_t held, weir_error *error) {
    run *run = step->run;
    uint64_t room = step->pushes || step->clears ? run_members(run->plan.workers) : UINT32_MAX;
    uint32_t count = run->starts[step->first] = 0;
    for (; step->end < held && count + run->senders[run->spans[step->end]] <= room; step->end++)
        run->starts[step->end + 1] = count += run->senders[run->spans[step->end]];
    unsigned workers = MIN(run->edge_workers, step->end - step->first);
    carrier carrier = {run, run_edge_job(run, run->edge_workers)};
    TRY(team_run(run->arena.context, workers, list_task, step, error));
    if (step->pushes)
        TRY(scan_visit_on(run->scan, run->edge_workers, run->members, count,
                          run->relay ? post_arcs : push_arcs, &carrier, error));
    return step->clears ? team_run(run->arena.context, workers, clear_task, step, error) : WEIR_OK;
}

/* A pull reads every vertex's message, so under WEIR_ON_MESSAGE one that has been sent is cleared.
 * Under the later triggers it is harmless, since it can improve nothing. */
static weir_status empty_frontier(run *run, bool pushes, weir_error *error) {
    const vertex_set *frontier = &run->sets[RUN_FRONTIER];
    retirement step = {run, .pushes = pushes, .clears = run->program->trigger == WEIR_ON_MESSAGE};
    run_access access = {pushes ? ARRAY_BIT(RUN_MESSAGES) : 0,
                         ARRAY_BIT(RUN_FRONTIER) | (step.clears ? ARRAY_BIT(RUN_MESSAGES) : 0)};
    uint32_t spans = run_list_spans(run, frontier);
    for (uint32_t held = 0; step.first < spans; step.first = step.end) {
        if (step.first == held)
            TRY(run_hold_spans(run, frontier, access, step.first, spans, &held, error));
        TRY(retire(&step, held, error));
    }
    return WEIR_OK;
}

static weir_status push(run *run, weir_error *error) {
    run->edge_workers = scan_workers(run->scan, run->mark.load.bytes);
    TRY(run_reclaim_state(run, error));
    TRY(empty_frontier(run, true, error));
    return run->relay ? relay_flush(run->relay, run->pager, error) : WEIR_OK;
}

weir_status run_edge_phase(run *run, weir_error *error) {
    /* A page costs its bytes to read, and as much again to decode and apply all of it. */
    uint64_t cost = run->mark.load.pages * PAGE_BYTES + run->mark.load.bytes;
    /* A round that is surely sparse must cost nothing for the rest of the graph. */
    if (run->pushes && (cost <= run->graph->header.vertices ||
                        run->mark.load.bytes <= run->graph->header.vertices / 16))
        return push(run, error);
    if (!run->puller)
        TRY(puller_create(run, &run->puller, error));
    bool asked = run->devices && run->arena.context->options.device != WEIR_DEVICE_AUTO;
    uint64_t pull_cost = 0;
    if (run->pushes)
        TRY(puller_cost(run->puller, &pull_cost, error));
    if (run->pushes && cost * (asked ? DEVICE_FAVOUR : 1) <= pull_cost)
        return push(run, error);
    run->edge_workers = run->plan.workers;
    TRY(puller_pull(run->puller, error));
    return run->arrays[RUN_FRONTIER] ? empty_frontier(run, false, error) : WEIR_OK;
}
