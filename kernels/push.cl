/* A push, a seek or a join on a device, along lists that the host has decoded: vertex v has the
 * arcs from starts[v] to starts[v + 1], and `others` has their far ends.
 *
 * Lists differ vastly in length. So weir_list cuts those that the step needs into *pieces* and
 * queues them, and in weir_follow a few neighbouring work items take each piece. In a seek, each
 * vertex with no message yet first tries its own first arcs, and only the rest are queued. */

#define WEIR_PIECE_STEPS (WEIR_PIECE_ARCS / WEIR_PIECE_LANES)
#define WEIR_TRIED_ARCS 8

typedef WEIR_GUARD weir_guard;
typedef WEIR_REACH weir_reach; /* holds a guard plus a weight */

/* `from` is a set's bit, or 0 for all. `marks` is NULL unless the step gives a set. The queue's
 * length is in one of the first two `counters`, by turns, and the third counts arcs. */
#define WEIR_STEP                                                                                  \
    global const uint *restrict starts, global const uint *restrict others,                        \
        global const uchar *restrict weights, global const uchar *restrict sets,                   \
        global uchar *marks, global uint2 *queue, global uint *counters,                           \
        global weir_message *inbox, global const weir_message *messages,                           \
        global const weir_guard *guards, uint vertices, uint from, uint turn, uint seeking,        \
        weir_message constant_sent

#define WEIR_IS_SENDER(vertex) (!from || sets[vertex] & from)
#define WEIR_SENT(vertex)                                                                          \
    (WEIR_SENDS_INDEX    ? (weir_message)(vertex)                                                  \
     : WEIR_HAS_MESSAGES ? messages[vertex]                                                        \
                         : constant_sent)

/* Whether an arc counts, by the flow's rules. */
static inline bool weir_counts(global const weir_guard *guards, global const uchar *weights,
                               uint arc, uint sender, uint receiver) {
    if (!WEIR_HAS_GUARD)
        return !WEIR_SKIPS_LOOPS || sender != receiver;
    weir_reach own = guards[sender], next = own;
    if (WEIR_RULE == WEIR_ONE_MORE)
        next += 1;
    else if (WEIR_RULE != WEIR_SAME)
        next += WEIR_WEIGHT_TYPE == 0 ? 1 : ((global const WEIR_WEIGHT *)weights)[arc];
    return (!WEIR_SKIPS_LOOPS || sender != receiver) && next == guards[receiver] &&
           (WEIR_RULE == WEIR_SAME || (next > own) == (WEIR_RULE != WEIR_WEIGHT_FLAT));
}

#if WEIR_TYPE % 2
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define weir_bits ulong
#define weir_as_bits as_ulong
#define weir_exchange atom_cmpxchg
#else
#define weir_bits uint
#define weir_as_bits as_uint
#define weir_exchange atomic_cmpxchg
#endif

/* An inbox only moves one way in a step, unless it is a sum. So a message that improves on `held`,
 * however old that is, shows that the step changes it. */
static inline void weir_deliver(global weir_message *inbox, global uchar *marks, uint receiver,
                                weir_message held, weir_message value) {
    bool improves = WEIR_REDUCE == WEIR_SUM
                        ? value != 0
                        : weir_as_bits(weir_fold(held, value)) != weir_as_bits(held);
    if (!improves || (WEIR_ONCE && WEIR_SENDS_INDEX && marks[receiver] == WEIR_CLOSED))
        return;
    if (marks)
        marks[receiver] = WEIR_CHANGED;
    volatile global weir_bits *bits = (volatile global weir_bits *)inbox + receiver;
    if (WEIR_REDUCE != WEIR_SUM && !WEIR_SENDS_INDEX && !WEIR_HAS_MESSAGES && !WEIR_COMBINE) {
        inbox[receiver] = weir_fold(held, value); /* all bring the same */
#if WEIR_TYPE == 0
    } else if (WEIR_REDUCE == WEIR_SUM) {
        atomic_add(bits, value);
    } else if (WEIR_REDUCE == WEIR_MIN) {
        atomic_min(bits, value);
#endif
    } else {
        for (weir_bits old = weir_as_bits(held), seen;; old = seen) {
            weir_bits next = weir_as_bits(weir_fold(WEIR_AS_MESSAGE(old), value));
            if (next == old || (seen = weir_exchange(bits, old, next)) == old)
                break;
        }
    }
}

/* Union-find, as on the CPU: a vertex links to a lesser one, or is a root. */
static inline uint weir_root(volatile global uint *links, uint vertex) {
    for (uint parent; (parent = links[vertex]) < vertex;) {
        uint next = links[parent];
        if (next >= parent)
            return parent;
        links[vertex] = next;
        vertex = next;
    }
    return vertex;
}

static inline void weir_unite(volatile global uint *links, uint one, uint other) {
    while ((one = weir_root(links, one)) != (other = weir_root(links, other))) {
        uint greater = max(one, other), held = links[greater];
        if (held >= greater && atomic_cmpxchg(links + greater, held, min(one, other)) == held)
            return;
    }
}

/* The arcs of a vertex that are to be queued. */
#define WEIR_QUEUED(vertex)                                                                        \
    ((seeks ? weir_is_blank(inbox[vertex]) : WEIR_IS_SENDER(vertex) && !WEIR_SAMPLES)              \
         ? (uint2)(starts[vertex] + (seeks ? WEIR_TRIED_ARCS : 0), starts[vertex + 1])             \
         : (uint2)(0, 0))

kernel void weir_list(WEIR_STEP) {
    local uint claimed, followed, first_place;
    const bool seeks = WEIR_MAY_SEEK && seeking;
    uint pieces = 0, arcs = 0;
    if (get_local_id(0) == 0)
        claimed = followed = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    WEIR_EACH_VERTEX(vertex) {
        if (WEIR_ONCE && WEIR_SENDS_INDEX && !weir_is_blank(inbox[vertex]) && !marks[vertex])
            marks[vertex] = WEIR_CLOSED;
        if (seeks ? !weir_is_blank(inbox[vertex]) : !WEIR_IS_SENDER(vertex))
            continue;
        uint arc = starts[vertex], end = starts[vertex + 1], tried = arc + WEIR_TRIED_ARCS;
        /* Lists rise, so the first sender is the least. */
        for (; seeks && arc < min(tried, end); arc++, arcs++) {
            uint sender = others[arc];
            if (WEIR_IS_SENDER(sender) && !weir_is_blank(WEIR_SENT(sender)) &&
                weir_counts(guards, weights, arc, sender, vertex)) {
                inbox[vertex] = WEIR_SENT(sender);
                if (marks)
                    marks[vertex] = WEIR_CHANGED;
                end = arc + 1;
            }
        }
        for (; WEIR_SAMPLES && arc < end; arc++, arcs++) {
            uint other = others[arc];
            volatile global uint *links = (volatile global uint *)inbox;
            /* A root can link to any lesser vertex, so that one's root need not be found. */
            if (other > vertex ||
                (other < vertex && atomic_cmpxchg(links + vertex, WEIR_NONE, other) != WEIR_NONE))
                weir_unite(links, vertex, other);
            end = other == vertex ? end : arc + 1;
        }
        pieces += (end - arc + WEIR_PIECE_ARCS - 1) / WEIR_PIECE_ARCS;
        arcs += end - arc;
    }

    uint place = pieces > 0 ? atomic_add(&claimed, pieces) : 0;
    if (arcs > 0)
        atomic_add(&followed, arcs);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0 && followed > 0) {
        atomic_add(counters + 2, followed);
        first_place = atomic_add(counters + turn, claimed);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (pieces == 0)
        return;
    place += first_place;
    WEIR_EACH_VERTEX(vertex) {
        for (uint2 left = WEIR_QUEUED(vertex); left.x < left.y; left.x += WEIR_PIECE_ARCS)
            queue[place++] = (uint2)(vertex, left.x);
    }
}

/* A piece's loads of each kind go together, so that they wait at once. */
kernel void weir_follow(WEIR_STEP) {
    const bool seeks = WEIR_MAY_SEEK && seeking;
    uint count = counters[turn], lane = (uint)get_global_id(0) % WEIR_PIECE_LANES;
    if (get_global_id(0) == 0)
        counters[!turn] = 0;
    for (uint place = (uint)get_global_id(0) / WEIR_PIECE_LANES; place < count;
         place += (uint)get_global_size(0) / WEIR_PIECE_LANES) {
        uint2 piece = queue[place];
        uint own = piece.x, first = piece.y + lane, end = starts[own + 1], far[WEIR_PIECE_STEPS];
        weir_message sent = WEIR_SENT(own), weight[WEIR_PIECE_STEPS], held[WEIR_PIECE_STEPS];
        bool counts[WEIR_PIECE_STEPS];
        WEIR_UNROLLED(i, WEIR_PIECE_STEPS) {
            uint arc = min(first + i * WEIR_PIECE_LANES, end - 1);
            far[i] = others[arc];
            weight[i] = WEIR_COMBINE ? weir_weight(weights, WEIR_WEIGHT_TYPE, arc) : 0;
        }
        WEIR_UNROLLED(i, WEIR_PIECE_STEPS) {
            uint arc = first + i * WEIR_PIECE_LANES, sender = seeks ? far[i] : own;
            uint receiver = seeks ? own : far[i];
            held[i] = inbox[receiver];
            counts[i] = arc < end && (!seeks || WEIR_IS_SENDER(sender)) &&
                        weir_counts(guards, weights, arc, sender, receiver);
        }
        WEIR_UNROLLED(i, WEIR_PIECE_STEPS) {
            if (counts[i] && WEIR_REDUCE != WEIR_JOIN)
                weir_deliver(inbox, marks, seeks ? own : far[i], held[i],
                             weir_carry(seeks ? WEIR_SENT(far[i]) : sent, weight[i]));
            /* Most arcs lie within a part that is already known, and their ends link to its root.
             */
            else if (counts[i] && min((uint)held[i], far[i]) != min((uint)inbox[own], own))
                weir_unite((volatile global uint *)inbox, own, far[i]);
        }
    }
}
