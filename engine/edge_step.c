/* The edge step, which has three ways to carry a flow and takes the cheapest by estimate. It can
 * *push* along the senders' lists; *seek*, from each vertex that has no message yet, the first
 * sender in its own list; or *pull* through the tiles, which devices can share in. A device that
 * has room for the lists does the other two itself.
 *
 * The inboxes come out the same every way, except that a pull of a complete flow also delivers what
 * waits for a later bucket. So that choice depends on the store, the set and the devices alone. A
 * flow that works in place may also pass a value on within the step. */
#include "backend.h"
#include "dense.h"
#include "devices.h"
#include "fail.h"
#include "flow.h"
#include "graph_cache.h"
#include "pull.h"

#include <math.h>

/* Where the user asked for devices that can only pull, a pull may cost this much more. */
#define DEVICE_FAVOUR 4

/* Seeking pays once the senders have a share of the lists that have not yet sent, as Beamer,
 * Asanovic and Patterson found. A small share will do if they are hubs in degree order, since those
 * come first in every list. It also looks at every vertex, for about so many bytes of lists. */
#define SEEK_SHARE 2
#define HUBS_SEEK_SHARE 16
#define HUB_FACTOR 4 /* times the usual list */
#define SEEK_VERTEX_BYTES 0.5

#define MOVED_FOR_A_BYTE 4 /* entries sent to a device, in the time that a byte of lists takes */

#define USUAL_DENSITY 8 /* members in a word of a set that cannot be counted, since it is paged */

static any_message message_of(weir_type type, double value) {
    any_message message = {.u64 = 0};
    uint64_t integer = !(fabs(value) < 0x1p64) ? UINT64_MAX
                       : value < 0             ? -(uint64_t)-value
                                               : (uint64_t)value;
    if (type == WEIR_U32)
        message.u32 = (uint32_t)integer;
    else if (type == WEIR_U64)
        message.u64 = integer;
    else if (type == WEIR_F32)
        message.f32 = (float)value;
    else
        message.f64 = value;
    return message;
}

// NOLINTNEXTLINE(readability-non-const-parameter): span_function sets the type
static uint32_t stage_span(const pass *pass, uint32_t span, uint32_t *vertices, uint32_t count,
                           span_outcome *outcome) {
    (void)outcome;
    const flow *flow = pass->data;
    const weir_task *task = pass->task;
    size_t size = flow->kernels.size;
    uint8_t *staged = task->arrays[SLOT_STAGED]->bytes;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t vertex = vertices[i];
        const void *message =
            flow->from && !vertex_set_has(flow->from, vertex) ? &flow->kernels.identity
            : flow->given.messages ? task_entry(task, flow->given.messages, vertex)
                                   : &flow->constant;
        memcpy(staged + vertex * size, message, size);
    }
    if (span + 1 == task->sets->span_count) /* for the lanes that have no arc */
        memcpy(staged + task->graph->header.vertices * size, &flow->kernels.identity, size);
    return 0;
}

static weir_status pull(flow *flow, weir_error *error) {
    weir_task *task = flow->task;
    task_access access = {SLOT_BIT(flow->given.messages) | SLOT_BIT(flow->from_slot),
                          SLOT_BIT(SLOT_STAGED)};
    if (flow->messages == SLOT_STAGED)
        TRY(task_pass((pass){task, stage_span, flow, .access = access}, NULL, error));
    TRY(task_fill(task, SLOT_BIT(flow->messages) | SLOT_BIT(flow->given.inbox), error));
    return puller_pull(flow->puller, error);
}

static weir_status repays_pull(flow *flow, list_load load, bool *repays, weir_error *error) {
    const weir_task *task = flow->task;
    /* A page costs its bytes to read, and as much again to decode and apply all of it. */
    uint64_t cost = load.pages * PAGE_BYTES + load.bytes, pull_cost = 0;
    /* A step that is surely sparse must cost nothing for the rest of the graph. */
    uint32_t vertices = task->graph->header.vertices;
    *repays = !flow->pushes;
    if (!flow->graph || (flow->pushes && (task->placement.pushes || cost <= vertices ||
                                          load.bytes <= vertices / 16)))
        return WEIR_OK;
    if (!flow->puller)
        TRY(puller_create(flow, &flow->puller, error));
    if (!flow->pushes)
        return WEIR_OK;
    bool asked = task->devices && task->arena.context->options.device != WEIR_DEVICE_AUTO;
    TRY(task_fill(task, SLOT_BIT(flow->given.inbox), error));
    TRY(puller_cost(flow->puller, &pull_cost, error));
    *repays = cost * (asked ? DEVICE_FAVOUR : 1) > pull_cost;
    return WEIR_OK;
}

static bool repays_seeking(const flow *flow, list_load load, uint64_t senders, uint64_t all_bytes) {
    const weir_task *task = flow->task;
    uint64_t unsent = all_bytes - MIN(all_bytes, flow->sent_bytes);
    bool hubs = task->graph->header.order == WEIR_ORDER_DEGREE &&
                (double)load.bytes * task->graph->header.vertices >
                    HUB_FACTOR * (double)all_bytes * (double)senders;
    return flow_may_seek(flow) && !task_is_paged(task, set_slot(SET_GIVEN)) &&
           !task_is_paged(task, flow->given.guard) &&
           (double)load.bytes > (double)unsent / (hubs ? HUBS_SEEK_SHARE : SEEK_SHARE) +
                                    SEEK_VERTEX_BYTES * task->graph->header.vertices;
}

/* A job that is on the host, since it began there or its other steps have called it back, goes to
 * the device only for the sake of many arcs. So a wave that crosses a mesh stays where it is. */
static weir_status goes_to_site(const flow *flow, uint64_t senders, bool *goes, weir_error *error) {
    weir_task *task = flow->task;
    const list_index *index = NULL;
    *goes = flow->pushes && task->placement.pushes;
    if (!*goes || !task->placement.returned || !flow->from)
        return WEIR_OK;
    TRY(task_to_host(task, (task_access){SLOT_BIT(flow->from_slot), 0}, error));
    TRY(graph_cache_index(task->cache, (list_side)__builtin_ctz(flow_sides(flow)), &index, error));
    *goes = strips_weigh(task, index, flow->from, senders).bytes >
            task->graph->header.vertices / MOVED_FOR_A_BYTE;
    return WEIR_OK;
}

/* Adds up the lists of a set that a flow pushes along, and the bytes of all such lists. */
static weir_status weigh(const flow *flow, const vertex_set *set, uint64_t members, list_load *load,
                         uint64_t *all_bytes, weir_error *error) {
    for (list_side side = 0; side < LIST_SIDES && flow->pushes; side++) {
        const list_index *index = NULL;
        if (!(flow_sides(flow) >> side & 1) || flow->given.samples)
            continue;
        TRY(graph_cache_index(flow->task->cache, side, &index, error));
        list_load more = strips_weigh(flow->task, index, set, members);
        *load = (list_load){load->pages + more.pages, load->bytes + more.bytes};
        *all_bytes += (uint64_t)index->pages * PAGE_BYTES;
    }
    return WEIR_OK;
}

weir_status weir_weigh(weir_task *task, unsigned flow, unsigned set, double *arcs,
                       weir_error *error) {
    const struct flow *own = &task->flows[flow <= WEIR_MAX_FLOWS ? flow : 0];
    list_load load = {0};
    uint64_t all_bytes = 0;
    TRY(task_check_numbers(task, true, &set, 1, error));
    if (!own->task)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "%s has no flow %u", task->job->name, flow);
    TRY(task_to_host(task, (task_access){SLOT_BIT(set_slot(set)), 0}, error));
    TRY(weigh(own, set ? &task->sets[set] : NULL, task->counts[set], &load, &all_bytes, error));
    *arcs = (double)task->graph->header.arcs * __builtin_popcount(flow_sides(own)) *
            (all_bytes > 0 ? (double)load.bytes / (double)all_bytes : 1);
    return WEIR_OK;
}

static weir_status carry(flow *flow, uint64_t senders, weir_error *error) {
    weir_task *task = flow->task;
    list_load load = {0};
    uint64_t all_bytes = 0;
    TRY(flow_pulls_in_place(flow) ? WEIR_OK : task_to_host(task, flow_access(flow), error));
    TRY(weigh(flow, flow->from, senders, &load, &all_bytes, error));
    flow->sent_bytes += load.bytes;
    if (all_bytes > 0 && !task->program && task->round_share == 0) /* or the job says */
        task->progress = (double)flow->sent_bytes / (double)all_bytes;
    bool pulls = false;
    TRY(repays_pull(flow, load, &pulls, error));
    if (pulls)
        return pull(flow, error);
    TRY(graph_cache_start_step(task->cache, task->walkers, task->plan.workers, error));
    if (flow->given.reduce == WEIR_JOIN)
        return flow_join(flow, strips_workers(task, load), error);
    return repays_seeking(flow, load, senders, all_bytes) ? flow_seek(flow, error)
                                                          : flow_push(flow, load, error);
}

weir_status weir_edge_step(weir_task *task, unsigned number, unsigned from, unsigned to,
                           double constant, weir_error *error) {
    TRY(task_check_numbers(task, true, (unsigned[]){from, to}, 2, error));
    flow *flow = &task->flows[number <= WEIR_MAX_FLOWS ? number : 0];
    if (!flow->task || flow->given.alternate || (to && flow->given.reduce == WEIR_JOIN))
        return weir_fail(error, WEIR_BAD_ARGUMENT,
                         "%s has no flow %u for an edge step, or asks a join for a set",
                         task->job->name, number);
    flow->from = from ? &task->sets[from] : NULL;
    flow->from_slot = set_slot(from);
    flow->to_slot = set_slot(to);
    flow->gives = to || (flow->given.once && flow->given.sends_index);
    flow->constant = message_of(flow->given.type, constant);
    uint64_t senders = from ? task->counts[from] : task->graph->header.vertices;
    bool goes = false;
    TRY(goes_to_site(flow, senders, &goes, error));
    if (goes) {
        TRY(task_to_site(task, flow_access(flow), error));
        return task->devices->backend->carry(task->placement.site, flow, from, to, error);
    }
    TRY(carry(flow, senders, error));
    if (to) {
        task_give(task, to);
        task->counts[to] =
            task_is_paged(task, set_slot(to))
                ? USUAL_DENSITY * vertex_set_words(&task->sets[to], 0, task->graph->header.vertices)
                : vertex_set_estimate(&task->sets[to]);
    }
    return flow->gives ? task_empty(task, SET_GIVEN, error) : WEIR_OK;
}

static weir_status check_dense_work(const flow *flow, weir_vertex_work work, weir_error *error) {
    bool sound = work.kernel && !work.from && !work.to;
    for (size_t i = 0; i < WEIR_STEP_ARRAYS; i++) {
        sound &= work.arrays[i] != flow->messages || i < work.read_only;
        if (work.arrays[i] == flow->given.inbox || work.arrays[i] == flow->given.changes)
            work.arrays[i] = 0;
    }
    return sound ? task_check_numbers(flow->task, false, work.arrays, WEIR_STEP_ARRAYS, error)
                 : weir_fail(
                       error, WEIR_BAD_ARGUMENT,
                       "%s: a dense step needs a kernel, no sets, and messages that are read only",
                       flow->task->job->name);
}

/* With devices, its parts are steps of their own. */
static weir_status take_apart(flow *flow, const weir_dense_work *work, weir_tally tallies[2],
                              weir_error *error) {
    weir_task *task = flow->task;
    uint32_t vertices = task->graph->header.vertices;
    TRY(carry(flow, vertices, error));
    TRY(work->blanks ? weir_blank(task, flow_other_messages(flow), WEIR_ALL, error) : WEIR_OK);
    TRY(weir_vertex_step(task, &work->first, &tallies[0], error));
    if (work->again.kernel) {
        flow->messages = flow->given.changes;
        flow->local = true;
        TRY(carry(flow, vertices, error));
        flow->local = false;
        TRY(weir_vertex_step(task, &work->again, &tallies[1], error));
    }
    TRY(flow->given.changes ? weir_blank(task, flow->given.changes, WEIR_ALL, error) : WEIR_OK);
    return weir_blank(task, flow->given.inbox, WEIR_ALL, error);
}

weir_status weir_dense_step(weir_task *task, const weir_dense_work *work, weir_tally tallies[2],
                            weir_error *error) {
    flow *flow = &task->flows[work->flow <= WEIR_MAX_FLOWS ? work->flow : 0];
    if (!flow->given.alternate || (work->again.kernel && !flow->given.changes))
        return weir_fail(error, WEIR_BAD_ARGUMENT,
                         "%s has no flow %u with the arrays for this dense step", task->job->name,
                         work->flow);
    flow->messages = work->alternate ? flow->given.alternate : flow->given.messages;
    TRY(check_dense_work(flow, work->first, error));
    TRY(work->again.kernel ? check_dense_work(flow, work->again, error) : WEIR_OK);
    return (flow_is_fused(flow) ? dense_step : take_apart)(flow, work, tallies, error);
}
