/* The engine's own passes over the vertices on a device. Sets are named by their bits. */

/* Moves the members of `from`, or else the vertices that `marks` says were changed, to `to`. Those
 * whose priorities have keys from `first_held` to `last_held` go to `waiting` instead, and the rest
 * join `sent` too. With `starts`, it counts the arcs of those that it gives. */
kernel void weir_sort_out(global uchar *sets, global uchar *marks, global const uint *starts,
                          global const uint *priorities, global weir_outcome *outcomes,
                          uint vertices, uint from, uint to, uint waiting, uint sent, uint type,
                          ulong first_held, ulong last_held) {
    local weir_outcome group;
    ulong keys[WEIR_KEYS] = {ULONG_MAX, ULONG_MAX, ULONG_MAX};
    uint counts[WEIR_COUNTS] = {0};
    WEIR_EACH_VERTEX(vertex) {
        uint before = sets[vertex], after = before & ~(from | to), mark = marks ? marks[vertex] : 0;
        if (mark)
            marks[vertex] = WEIR_UNCHANGED;
        if (mark == WEIR_CHANGED || before & from) {
            bool waits = false;
            if (priorities) {
                ulong key = weir_key(type, type % 2 ? ((global const ulong *)priorities)[vertex]
                                                    : priorities[vertex]);
                waits = key >= first_held && key <= last_held;
                keys[WEIR_LEAST] = min(keys[WEIR_LEAST], key);
                keys[WEIR_LEAST_HELD] = min(keys[WEIR_LEAST_HELD], waits ? key : ULONG_MAX);
                keys[WEIR_NOT_MOST] = min(keys[WEIR_NOT_MOST], waits ? ULONG_MAX : ~key);
            }
            after = waits ? after | waiting : (after & ~waiting) | to | sent;
            counts[WEIR_GIVEN] += !waits;
            counts[WEIR_HELD] += waits;
            counts[WEIR_RESENT] += !waits && before & sent;
            if (starts && !waits)
                counts[WEIR_ARCS] += starts[vertex + 1] - starts[vertex];
        }
        counts[WEIR_MEMBERS] += (after & waiting) != 0;
        if (after != before)
            sets[vertex] = (uchar)after;
    }
    weir_report(&group, keys, counts, outcomes);
}

kernel void weir_blank(global const uchar *sets, global uchar *entries, uint vertices, uint from,
                       uint size, ulong blank) {
    WEIR_EACH_VERTEX(vertex) {
        for (uint byte = 0; byte < size && sets[vertex] & from; byte++)
            entries[(ulong)vertex * size + byte] = (uchar)(blank >> byte % 8 * 8);
    }
}

/* Ends a join: each vertex links to its root. All shorten their links at once, so a long chain
 * takes few steps. */
kernel void weir_flatten(volatile global uint *links, uint vertices) {
    WEIR_EACH_VERTEX(vertex) {
        for (uint parent = min(links[vertex], vertex), next;; parent = next) {
            next = min(links[parent], parent);
            links[vertex] = next;
            if (next == parent)
                break;
        }
    }
}
