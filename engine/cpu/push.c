/* Pushing: decoding the senders' lists into batches of arcs, and reducing those into the inboxes
 * with atomic operations. Where the inboxes are paged, the messages go through a shuffle instead.
 *
 * On a mesh those operations would be a quarter of the time, and nearly every arc stays within its
 * span. So there each span has one owner, and the few messages that *stray* wait until the end.
 * In degree order all workers would contend for the first inboxes, so where they only count, each
 * counts those on its own. */
#include "array_shuffle.h"
#include "fail.h"
#include "flow.h"
#include "graph_cache.h"

#define FILLED_FOR_A_BYTE 16 /* entries, in the time that a byte of lists takes */
#define HUBS (WORKER_MEMBERS * sizeof(uint32_t)) /* the first vertices, at a byte each */
#define STRAY_BYTES (WORKER_MEMBERS * sizeof(uint32_t) - WALKER_ARCS * sizeof(guarded_post))

/* A message that counts only if the receiver's guard is as expected. */
typedef struct guarded_post {
    uint32_t target, message;
    double expected;
} guarded_post;

/* Leaves in a walker's batch the arcs for which a condition on `arc` holds. That has a loop of its
 * own, with no branch, so that its loads overlap. */
#define KEEP_ARCS(walker, condition)                                                               \
    do {                                                                                           \
        bool stays[WALKER_ARCS];                                                                   \
        for (size_t arc = 0, count = (walker)->count; arc < count; arc++)                          \
            stays[arc] = (condition);                                                              \
        keep_arcs(walker, stays);                                                                  \
    } while (0)

static void keep_arcs(walker *walker, const bool *stays) {
    const pushing *pushing = ((const list_walk *)walker->data)->data;
    size_t count = walker->count, kept = 0;
    for (size_t arc = 0, place = 0; pushing->flow->weights && arc < count; place += stays[arc++])
        walker->weights[place] = walker->weights[arc];
    for (size_t arc = 0; arc < count; kept += stays[arc++]) {
        walker->sources[kept] = walker->sources[arc];
        walker->targets[kept] = walker->targets[arc];
    }
    walker->count = kept;
}

static weir_status deliver_batch(walker *walker, weir_error *error) {
    const pushing *pushing = ((const list_walk *)walker->data)->data;
    const flow *flow = pushing->flow;
    const vertex_set *receivers = flow_receivers(flow);
    const uint64_t *bits = receivers ? receivers->vertices : NULL;
    const uint32_t *sources = walker->sources, *targets = walker->targets;
    walker->arcs += walker->count;
    if (bits)
        KEEP_ARCS(walker, bits[targets[arc] / 64] >> targets[arc] % 64 & 1);
    if (flow->given.skips_loops && walker->graph->info.loops > 0)
        KEEP_ARCS(walker, sources[arc] != targets[arc]);
    if (walker->count > 0)
        pushing->deliver(pushing, walker);
    walker->count = 0;
    return weir_check_cancelled(flow->task->arena.context, error);
}

TEMPLATE weir_status decode_page(walker *walker, const uint8_t *bytes, page_stop stop, bool weights,
                                 weir_error *error) {
    const list_walk *walk = walker->data;
    const list_entry entry = walk->index->entries[stop.page];
    const uint32_t vertices = walker->graph->header.vertices;
    uint32_t members[PAGE_MEMBERS];
    size_t count = walker->count;
    for (uint32_t i = 0, listed = walk_members(walk, stop, members); i < listed; i++) {
        uint32_t vertex = members[i];
        list_reader reader;
        if (!list_start(&reader, bytes, entry, vertex))
            return walker_fail_list(walker, stop.page, error);
        /* A wave on a mesh will want the lists beside this one next. */
        __builtin_prefetch(reader.next - 64);
        __builtin_prefetch(reader.end + 64);
        while (reader.next < reader.end) {
            if (!walker_decode(walker, &reader, vertices, weights, &count))
                return walker_fail_list(walker, stop.page, error);
            if (walker_is_full(count)) {
                walker->count = count;
                TRY(deliver_batch(walker, error));
                count = 0;
            }
        }
    }
    walker->count = count;
    return WEIR_OK;
}

static weir_status visit_page(walker *walker, const uint8_t *bytes, page_stop stop,
                              weir_error *error) {
    const pushing *pushing = ((const list_walk *)walker->data)->data;
    return pushing->flow->weights ? decode_page(walker, bytes, stop, true, error)
                                  : decode_page(walker, bytes, stop, false, error);
}

weir_status push_arcs(pushing *pushing, task_access senders, bool whole, unsigned workers,
                      weir_error *error) {
    const flow *flow = pushing->flow;
    weir_task *task = flow->task;
    const vertex_set *held = whole ? NULL : flow->from;
    uint32_t spans = task->pager ? task_list_spans(task, held) : 1;
    senders.reads |= SLOT_BIT(flow->from_slot);
    pushing->end = task->graph->header.vertices;
    for (uint32_t first = 0, end = 1; first < spans; first = end) {
        if (task->pager) {
            TRY(task_hold_spans(task, held, senders, first, spans, &end, error));
            pushing->first = task->spans[first] * SPAN_VERTICES;
            pushing->end = (uint32_t)MIN((task->spans[end - 1] + UINT64_C(1)) * SPAN_VERTICES,
                                         task->graph->header.vertices);
        }
        for (list_side side = 0; side < LIST_SIDES; side++) {
            list_walk walk = {task,
                              NULL,
                              flow->from,
                              pushing->first,
                              pushing->end,
                              NULL,
                              visit_page,
                              pushing,
                              flow->given.reduce == WEIR_JOIN,
                              pushing->by_spans};
            if (!(flow_sides(flow) >> side & 1))
                continue;
            TRY(graph_cache_index(task->cache, side, &walk.index, error));
            TRY(strips_walk(&walk, workers, deliver_batch, error));
        }
    }
    return WEIR_OK;
}

static weir_arcs batch_of(const walker *walker) {
    return (weir_arcs){walker->count, walker->sources, walker->targets, walker->weights};
}

/* A step of one worker leaves the arrays' blanks where it does not go. */
static void touch(const flow *flow, const walker *walker, bool targets) {
    entry_array *const *arrays = flow->task->arrays;
    array_touch(arrays[flow->given.messages], walker->sources, walker->count);
    array_touch(arrays[flow->given.guard], walker->sources, walker->count);
    array_touch(arrays[flow->given.guard], walker->targets, targets ? walker->count : 0);
    array_touch(arrays[flow->given.inbox], walker->targets, targets ? walker->count : 0);
}

/* A worker's own bytes, for its strays or its counts. */
static uint8_t *room_of(const weir_task *task, const walker *walker) {
    return (uint8_t *)(task->members + (size_t)(walker - task->walkers) * WORKER_MEMBERS);
}

static void reduce_batch(const pushing *pushing, walker *walker) {
    const flow *flow = pushing->flow;
    const entry_array *guard = flow->task->arrays[flow->given.guard];
    const uint32_t *sources = walker->sources, *targets = walker->targets;
    touch(flow, walker, true);
    const uint32_t *groups = guard ? (const uint32_t *)guard->bytes : NULL;
    if (guard && guard->entry_bits == 32 && flow->given.rule == WEIR_SAME)
        KEEP_ARCS(walker, groups[sources[arc]] == groups[targets[arc]]);
    else if (guard)
        KEEP_ARCS(walker, guard_expected(flow->given.rule, guard_of(guard, sources[arc]),
                                         walker->weights[arc]) == guard_of(guard, targets[arc]));
    weir_arcs arcs = batch_of(walker);
    edge_job job = pushing->job;
    if (pushing->by_spans) {
        if (!walker->strays || walker->strays > room_of(flow->task, walker) + STRAY_BYTES) {
            walker->strays = NULL;
            return;
        }
        job.strays = &walker->strays;
    }
    flow->kernels.push(&job, &arcs);
}

/* Whether workers would do better to count the messages for the greatest hubs, each on its own. */
static bool counts_for_hubs(const flow *flow, list_load load) {
    const weir_flow *given = &flow->given;
    return given->reduce == WEIR_SUM && given->type == WEIR_U32 && !given->messages &&
           !given->sends_index && !given->combine && !given->guard && load.bytes > HUBS &&
           flow->task->graph->header.order == WEIR_ORDER_DEGREE;
}

/* A count has one byte, and is delivered when that overflows. */
static void count_batch(const pushing *pushing, walker *walker) {
    const flow *flow = pushing->flow;
    uint8_t *counts = room_of(flow->task, walker);
    size_t kept = 0;
    for (size_t arc = 0, count = walker->count; arc < count; arc++) {
        uint32_t target = walker->targets[arc];
        if (target >= HUBS)
            walker->targets[kept++] = target;
        else if (++counts[target] == 0)
            flow->kernels.receive(&pushing->job, (uint32_t[]){target, 256 * flow->constant.u32}, 1);
    }
    walker->count = kept;
    reduce_batch(pushing, walker);
}

static weir_status push_by_counts(flow *flow, unsigned workers, weir_error *error) {
    weir_task *task = flow->task;
    pushing pushing = {flow, flow_edge_job(flow, false, workers), .deliver = count_batch};
    memset(task->members, 0, workers * HUBS);
    TRY(push_arcs(&pushing, (task_access){0}, false, workers, error));
    uint32_t *inbox = pushing.job.inbox, hubs = (uint32_t)MIN(pushing.job.vertices, HUBS);
    for (uint32_t first = 0; first < hubs; first += 64) {
        uint32_t totals[64] = {0};
        uint64_t changed = 0;
        for (const walker *walker = task->walkers; walker < task->walkers + workers; walker++)
            for (uint32_t i = 0; i < 64; i++)
                totals[i] += room_of(task, walker)[first + i] * flow->constant.u32;
        for (uint32_t i = MIN(hubs - first, 64); i-- > 0;) {
            inbox[first + i] += totals[i];
            changed += changed + (totals[i] != 0);
        }
        vertex_set_add_word(&task->sets[SET_GIVEN], first / 64, flow->gives ? changed : 0);
    }
    return WEIR_OK;
}

static void post_batch(const pushing *pushing, walker *walker) {
    const flow *flow = pushing->flow;
    const edge_job *job = &pushing->job;
    const entry_array *guard = flow->task->arrays[flow->given.guard];
    guarded_post posts[WALKER_ARCS];
    weir_arcs arcs = batch_of(walker);
    touch(flow, walker, false);
    size_t count = guard ? 0 : flow->kernels.post(job, &arcs, (uint8_t *)posts);
    for (size_t arc = 0; guard && arc < arcs.count; arc++) {
        uint32_t source = arcs.sources[arc];
        posts[count] = (guarded_post){
            arcs.targets[arc],
            job->sends_index ? source
                             : ((const uint32_t *)job->messages)[source & job->source_mask],
            guard_expected(flow->given.rule, guard_of(guard, source), arcs.weights[arc])};
        count += __builtin_isnan(posts[count].expected) ? 0 : 1;
    }
    array_shuffle_send(flow->task->shuffle, posts, count);
}

static weir_status receive_posts(void *data, const shuffle_delivery *delivery, weir_error *error) {
    (void)error;
    const flow *flow = data;
    const entry_array *guard = flow->task->arrays[flow->given.guard];
    const guarded_post *posts = delivery->records;
    edge_job job = flow_edge_job(flow, false, flow->task->plan.workers);
    if (!guard)
        flow->kernels.receive(&job, delivery->records, delivery->count);
    for (size_t i = 0; guard && i < delivery->count; i++)
        if (posts[i].expected == guard_of(guard, posts[i].target))
            flow->kernels.receive(&job, &posts[i], 1);
    return WEIR_OK;
}

weir_status push_open_shuffle(flow *flow, size_t record_size,
                              weir_status (*receive)(void *, const shuffle_delivery *,
                                                     weir_error *),
                              weir_error *error) {
    weir_task *task = flow->task;
    unsigned given = set_slot(SET_GIVEN);
    if (task->shuffled == flow) {
        /* The bits of SET_GIVEN change places with those of the set that a step gives. */
        if (task_is_paged(task, given))
            array_shuffle_replace(task->shuffle, 1, task->arrays[given]);
        return WEIR_OK;
    }
    task_close_shuffle(task);
    task->shuffled = flow;
    shuffle_options options = {record_size,
                               {{task->arrays[flow->given.inbox], true},
                                {task_is_paged(task, given) ? task->arrays[given] : NULL, true},
                                {task->arrays[flow->given.guard], false}},
                               receive,
                               flow,
                               .whole_windows = flow->given.reduce == WEIR_JOIN,
                               .parallel = task->plan.workers > 1};
    return array_shuffle_create_planned(
        &options, (shuffle_plan){NULL, task->plan.shuffle_bytes, task->plan.pager_bytes},
        &task->shuffle, error);
}

/* Sets `*done` unless there were too many strays. Sending again then does no harm, but for a sum.
 */
static weir_status push_by_spans(flow *flow, unsigned workers, bool *done, weir_error *error) {
    weir_task *task = flow->task;
    pushing pushing = {flow, flow_edge_job(flow, false, 1), reduce_batch, .by_spans = true};
    for (walker *walker = task->walkers; walker < task->walkers + workers; walker++)
        walker->strays = room_of(task, walker);
    TRY(push_arcs(&pushing, (task_access){0}, false, workers, error));
    *done = true;
    for (walker *walker = task->walkers; walker < task->walkers + workers; walker++) {
        const uint8_t *strays = room_of(task, walker);
        *done &= walker->strays != NULL;
        if (walker->strays)
            flow->kernels.receive(&pushing.job, strays,
                                  (size_t)(walker->strays - strays) /
                                      (sizeof(uint32_t) + flow->kernels.size));
    }
    return WEIR_OK;
}

weir_status flow_push(flow *flow, list_load load, weir_error *error) {
    weir_task *task = flow->task;
    unsigned workers = strips_workers(task, load);
    const weir_flow *given = &flow->given;
    bool posts = flow_row_bits(flow, &task->plan) > 0;
    task_access senders = {SLOT_BIT(given->messages) | SLOT_BIT(given->guard), 0};
    /* Several workers need the arrays filled, which a search that stays small would not repay. */
    const entry_array *inbox = task->arrays[given->inbox];
    if (posts || !inbox->has_blanks || array_is_much_touched(inbox) ||
        flow->sent_bytes > inbox->count / FILLED_FOR_A_BYTE)
        TRY(task_fill(task, senders.reads | SLOT_BIT(given->inbox), error));
    else
        workers = 1;
    if (workers > 1 && !posts && counts_for_hubs(flow, load))
        return push_by_counts(flow, workers, error);
    bool done = false;
    if (workers > 1 && !task->pager && given->reduce != WEIR_SUM && graph_is_local(task->graph) &&
        load.bytes < STRAY_BYTES * workers)
        TRY(push_by_spans(flow, workers, &done, error));
    if (done)
        return WEIR_OK;
    if (posts)
        TRY(push_open_shuffle(
            flow, given->guard ? sizeof(guarded_post) : sizeof(uint32_t) + flow->kernels.size,
            receive_posts, error));
    pushing pushing = {flow, flow_edge_job(flow, false, workers),
                       .deliver = posts ? post_batch : reduce_batch};
    TRY(push_arcs(&pushing, senders, false, workers, error));
    return posts ? array_shuffle_flush_on(task->shuffle, task->pager, error) : WEIR_OK;
}
