/* A vertex step on a device. It follows the kernel's shared code, whose pointers can lead only to
 * private memory, so a work item has copies of the job's state and of a vertex's entries.
 *
 * The host defines WEIR_ARRAYS(DO) as DO(place, size, alignment, reads, writes) for each array. */

#define WEIR_BYTES(name, size, alignment)                                                          \
    typedef struct __attribute__((aligned(alignment))) {                                           \
        uchar bytes[size];                                                                         \
    } name;
#define WEIR_ENTRY(place, size, alignment, reads, writes)                                          \
    WEIR_BYTES(weir_entry_##place, size, alignment)
#define WEIR_PARAMETER(place, size, alignment, reads, writes)                                      \
    , global weir_entry_##place *array_##place
#define WEIR_LOAD(place, size, alignment, reads, writes)                                           \
    weir_entry_##place entry_##place;                                                              \
    if (reads)                                                                                     \
        entry_##place = array_##place[vertex];                                                     \
    visit.entries[place] = &entry_##place;
#define WEIR_STORE(place, size, alignment, reads, writes)                                          \
    if (writes)                                                                                    \
        array_##place[vertex] = entry_##place;

WEIR_BYTES(weir_state, WEIR_STATE_SIZE, 8)
WEIR_ARRAYS(WEIR_ENTRY)

/* This keeps the kernel's variables from hiding the shared code's function. */
static inline bool weir_call(weir_visit *weir_given) {
    return WEIR_FUNCTION(weir_given);
}

/* Sums must come out as on the CPU, which adds a span's vertices in order. So where there are any,
 * a group takes a span, and one work item for each sum adds up what the others have found. With
 * WEIR_ANY_ORDER each work item keeps sums of its own, and the group adds those at the end. */
#define WEIR_IN_ORDER (WEIR_HAS_SUMS && !WEIR_ANY_ORDER)

kernel void weir_vertex_step(global uchar *sets, global weir_outcome *outcomes,
                             global const weir_state *shared_state, uint vertices, uint from,
                             uint to, uint replaced WEIR_ARRAYS(WEIR_PARAMETER)) {
    local weir_outcome group;
    local double terms[WEIR_SUMS][WEIR_GROUP + 1], totals[WEIR_SUMS];
    local uint latest; /* the last `first` that had terms to add */
    const weir_state state = *shared_state;
    weir_visit visit = {.state = &state, .least = INFINITY};
    uint item = (uint)get_local_id(0), counts[WEIR_COUNTS] = {0};
    uint first = (uint)get_group_id(0) * (WEIR_IN_ORDER ? WEIR_SPAN : WEIR_GROUP);
    uint end = WEIR_IN_ORDER ? first + min(vertices - first, (uint)WEIR_SPAN) : vertices;
    for (uint sum = item; sum < WEIR_SUMS; sum += WEIR_GROUP)
        totals[sum] = 0;
    if (item == 0)
        latest = WEIR_NONE;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (; first < end;
         first = add_sat(first, WEIR_IN_ORDER ? WEIR_GROUP : (uint)get_global_size(0))) {
        uint vertex = visit.index = first + item;
        uint before = vertex < end && (from | to) ? sets[vertex] : 0, after = before & ~replaced;
        WEIR_UNROLLED(sum, WEIR_SUMS) visit.sums[sum] = WEIR_IN_ORDER ? 0 : visit.sums[sum];
        if (from ? before & from : vertex < end) {
            WEIR_ARRAYS(WEIR_LOAD)
            bool given = weir_call(&visit);
            WEIR_ARRAYS(WEIR_STORE)
            after |= given ? to : 0;
            counts[WEIR_GIVEN] += given;
        }
        counts[WEIR_MEMBERS] += (after & to) != 0;
        if (after != before)
            sets[vertex] = (uchar)after;
#if WEIR_IN_ORDER
        bool adds = false;
        WEIR_UNROLLED(sum, WEIR_SUMS) {
            terms[sum][item] = visit.sums[sum];
            adds |= visit.sums[sum] != 0;
        }
        if (adds)
            latest = first;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint sum = item; sum < WEIR_SUMS && latest == first; sum += WEIR_GROUP) {
            double total = totals[sum];
            WEIR_UNROLLED(i, WEIR_GROUP) total += terms[sum][i];
            totals[sum] = total;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
    }
#if WEIR_HAS_SUMS && WEIR_ANY_ORDER
    WEIR_UNROLLED(sum, WEIR_SUMS) terms[sum][item] = visit.sums[sum];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint sum = item; sum < WEIR_SUMS; sum += WEIR_GROUP) {
        double total = 0;
        WEIR_UNROLLED(i, WEIR_GROUP) total += terms[sum][i];
        totals[sum] = total;
    }
#endif
    for (uint sum = item; sum < WEIR_SUMS; sum += WEIR_GROUP)
        outcomes[1 + get_group_id(0)].sums[sum] = as_ulong(totals[sum]);
    ulong keys[WEIR_KEYS] = {visit.least < INFINITY ? weir_key(WEIR_F64, as_ulong(visit.least))
                                                    : ULONG_MAX,
                             ULONG_MAX, ULONG_MAX};
    weir_report(&group, keys, counts, outcomes);
}
