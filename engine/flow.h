/* Flows, and the ways in which an edge step can carry one. */
#ifndef WEIR_FLOW_H
#define WEIR_FLOW_H

#include "task.h"

/* A loop over those that the job uses. */
// NOLINTBEGIN(bugprone-macro-parentheses): `each` is declared
#define EACH_FLOW(each, owner)                                                                     \
    for (__typeof__(&(owner)->flows[0]) each = (owner)->flows;                                     \
         each <= (owner)->flows + WEIR_MAX_FLOWS; each++)                                          \
        if (each->task)
// NOLINTEND(bugprone-macro-parentheses)

/* Refuses a job that is wrong, and fills the task's flows from it. */
weir_status flows_describe(weir_task *task, weir_error *error);

/* The lists that a flow's senders push along, as a bit for each list_side. */
unsigned flow_sides(const flow *flow);

/* Whether its receivers can look through their own lists for a sender, if the sets are in memory.
 */
bool flow_may_seek(const flow *flow);

/* What the kernels need to know, for a push or a pull through the tiles on `workers` workers. */
edge_job flow_edge_job(const flow *flow, bool tiles, unsigned workers);

/* Whether it is for dense steps that cpu/dense.c takes, with no array for inboxes or changes. */
static inline bool flow_is_fused(const flow *flow) {
    return flow->given.alternate && !flow->task->devices;
}

/* Of a dense step's two arrays of messages, the one that it is not sending. */
static inline unsigned flow_other_messages(const flow *flow) {
    return flow->given.messages ^ flow->given.alternate ^ flow->messages;
}

/* Whether so many arcs stay within a shard that a pull gains nothing from bands. */
static inline bool graph_is_local(const weir_graph *graph) {
    return graph->header.cut_arcs <= graph->header.arcs / 4;
}

/* The arrays that start as its reduction's identity, as a bit for each; and 8 bytes of that. */
static inline unsigned flow_blanks(const flow *flow) {
    return SLOT_BIT(flow->given.inbox) |
           (flow->given.complete ? SLOT_BIT(flow->given.messages) : 0);
}

static inline uint64_t flow_blank(const flow *flow) {
    any_message none = flow->kernels.identity;
    return flow->kernels.size == 8 ? none.u64 : (uint64_t)none.u32 << 32 | none.u32;
}

/* The slots that a message may touch where it arrives. */
static inline task_access flow_arrival(const flow *flow) {
    return (task_access){SLOT_BIT(flow->given.guard),
                         SLOT_BIT(flow->given.inbox) | SLOT_BIT(set_slot(SET_GIVEN))};
}

/* All that the step at hand touches. */
static inline task_access flow_access(const flow *flow) {
    return (task_access){SLOT_BIT(flow->given.complete ? flow->messages : flow->given.messages) |
                             SLOT_BIT(flow->given.guard) | SLOT_BIT(flow->from_slot) |
                             SLOT_BIT(set_slot(flow->given.receivers)),
                         SLOT_BIT(flow->given.inbox) | SLOT_BIT(flow->to_slot)};
}

/* The only vertices that need its messages, or NULL if that is all or their set is paged. */
static inline const vertex_set *flow_receivers(const flow *flow) {
    unsigned set = flow->given.receivers;
    return set && !task_is_paged(flow->task, set_slot(set)) ? &flow->task->sets[set] : NULL;
}

/* Whether a device can pull it through its own copies of the arrays, with nothing for the host to
 * do. */
static inline bool flow_pulls_in_place(const flow *flow) {
    return !flow->pushes && flow->given.complete && !flow->gives;
}

/* The bits of those that arrivals touch and that are paged, for each vertex. */
static inline uint64_t flow_row_bits(const flow *flow, const task_plan *plan) {
    return plan_paged_bits(plan, flow->given.guard) + plan_paged_bits(plan, flow->given.inbox) +
           plan_paged_bits(plan, set_slot(SET_GIVEN));
}

static inline double guard_of(const entry_array *guard, uint32_t vertex) {
    return guard->entry_bits == 32 ? ((const uint32_t *)guard->bytes)[vertex]
                                   : ((const double *)guard->bytes)[vertex];
}

/* What a receiver's guard must be for an arc to count, or NaN if none will do. */
static inline double guard_expected(weir_rule rule, double own, double weight) {
    if (rule == WEIR_SAME || rule == WEIR_ONE_MORE)
        return own + (rule == WEIR_ONE_MORE);
    return (own + weight > own) == (rule == WEIR_WEIGHT_MORE) ? own + weight : __builtin_nan("");
}

/* ---- cpu/strips.c: the pages of a set's lists, shared out in strips ---- */

/* By estimate, what it takes to visit some lists. */
typedef struct list_load {
    uint64_t pages; /* to read */
    uint64_t bytes; /* to decode */
} list_load;

/* The lists of a set's members from `first` to `end`, which must be held. */
typedef struct list_walk {
    weir_task *task;
    const list_index *index;
    const vertex_set *set; /* NULL for all */
    uint32_t first, end;
    /* Unless NULL, says whether to visit a page that has some. */
    bool (*wants)(const struct list_walk *walk, uint32_t page);
    page_visitor *visit; /* the walker's `data` is this walk */
    void *data;
    bool last_use; /* the pages are not worth keeping */
    bool by_spans; /* a worker takes all of a span's lists, in place of a strip */
} list_walk;

/* It reads only the set's upper layers, and depends on nothing but the set and the store. */
list_load strips_weigh(const weir_task *task, const list_index *index, const vertex_set *set,
                       uint64_t members);
unsigned strips_workers(const weir_task *task, list_load load);

/* Each worker ends by calling `finish`. */
weir_status strips_walk(const list_walk *walk, unsigned workers,
                        weir_status (*finish)(walker *walker, weir_error *error),
                        weir_error *error);

#define PAGE_MEMBERS (LIST_PAGE_BYTES / 2 + 1) /* room for those of a page of any kind */

/* Lists the members that the walk has in a page, of which a stop's token is the first. */
static inline uint32_t walk_members(const list_walk *walk, page_stop stop, uint32_t *members) {
    uint32_t last = walk->by_spans ? stop.token | (SPAN_VERTICES - 1) : UINT32_MAX;
    last = MIN(walk->index->entries[stop.page].last, last);
    return vertex_set_list(walk->set, stop.token, MIN(last + 1, walk->end), members);
}

/* ---- cpu/push.c, cpu/seek.c and cpu/join.c ---- */

/* Gives `deliver` the arcs from the flow's set, with what `senders` names held for their sources.
 * Its `data` is a `pushing`. */
typedef struct pushing {
    flow *flow;
    edge_job job;
    void (*deliver)(const struct pushing *pushing, walker *walker);
    uint32_t first, end; /* the sources at hand */
    bool by_spans;       /* as in a list_walk */
} pushing;

weir_status push_arcs(pushing *pushing, task_access senders, bool whole, unsigned workers,
                      weir_error *error);

/* Makes the task's shuffle one for this flow's records, if what they touch is paged. */
weir_status push_open_shuffle(flow *flow, size_t record_size,
                              weir_status (*receive)(void *, const shuffle_delivery *,
                                                     weir_error *),
                              weir_error *error);

weir_status flow_push(flow *flow, list_load load, weir_error *error);
weir_status flow_seek(flow *flow, weir_error *error);
weir_status flow_join(flow *flow, unsigned workers, weir_error *error);

/* Gives `visit` each page of first neighbours for the held vertices from `first` to `end`, on all
 * workers, unless `wants` is false for its vertices. */
typedef struct column_walk {
    flow *flow;
    uint32_t first, end;
    bool (*wants)(const struct column_walk *walk, uint32_t first, uint32_t end);
    void (*visit)(const struct column_walk *walk, const uint32_t *neighbours, uint32_t first,
                  uint32_t end);
} column_walk;

weir_status strips_walk_first_neighbours(const column_walk *walk, weir_error *error);

#endif
