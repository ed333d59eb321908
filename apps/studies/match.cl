/* An Aho-Corasick automaton over pieces of a text, a work item to a piece. */

typedef struct piece {
    uint start, length;
    uint overlap; /* its first bytes, whose matches belong to the piece before */
    uint at;      /* of its first byte, in the text that `match` is given */
} piece;

/* A group interleaves the bytes of one warp's pieces. Going through local memory keeps both the
 * reads and the writes in order. */
kernel void reorder(global const piece *restrict pieces, global const uchar *restrict text,
                    global uchar *reordered) {
    local uchar tile[WARP][TRIAL_GROUP + 4]; /* padded, so that a column is in all the banks */
    uint item = get_local_id(0), lane = item % WARP, longest = 0;
    pieces += get_group_id(0) * WARP;
    piece own = pieces[lane];
    for (uint other = 0; other < WARP; other++)
        longest = max(longest, pieces[other].length);
    for (uint first = 0; first < longest; first += TRIAL_GROUP) {
        for (uint other = item / WARP; other < WARP; other += TRIAL_GROUP / WARP) {
            uint start = pieces[other].start, end = min(pieces[other].length, first + TRIAL_GROUP);
            for (uint step = first + lane; step < end; step += WARP)
                tile[other][step - first] = text[start + step];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint step = first + item / WARP; step < min(own.length, first + TRIAL_GROUP);
             step += TRIAL_GROUP / WARP)
            reordered[own.at + step * WARP] = tile[lane][step - first];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

/* A move is 256 times the next state, plus 1 if any pattern ends there. `found` gets the number of
 * patterns that end at each byte. */
kernel void match(global const piece *restrict pieces, global const uchar *restrict text,
                  uint stride, global const uint *restrict moves,
                  global const uint *restrict endings, global uint *found) {
    piece own = pieces[get_global_id(0)];
    uint move = 0;
    for (uint step = 0; step < own.length; step++) {
        move = moves[(move & ~1U) + text[own.at + step * stride]];
        if (move & 1 && step >= own.overlap)
            found[own.start + step] = endings[move / 256];
    }
}
