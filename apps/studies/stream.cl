/* Three stages that hash each vertex's in-neighbours by their degrees, a batch of arcs at a time.
 * `from` and `to` hold a word for each arc of the batch. */
#define STAGE_ARGUMENTS                                                                            \
    global const uint *restrict sources, global const uint *restrict targets,                      \
        global const uint *restrict starts, global const uint *restrict from, global uint *to,     \
        uint first, uint count, uint rounds

static uint stir(uint value, uint rounds) {
    for (uint round = 0; round < rounds; round++)
        value = (value ^ value >> 15) * 2654435761u + 1;
    return value;
}

kernel void gather(STAGE_ARGUMENTS) {
    uint arc = get_global_id(0);
    if (arc < count)
        to[arc] = stir(starts[sources[first + arc] + 1] - starts[sources[first + arc]], rounds);
}

kernel void transform(STAGE_ARGUMENTS) {
    uint arc = get_global_id(0);
    if (arc < count)
        to[arc] = stir(from[arc], rounds);
}

/* Here `to` has a word for each vertex. */
kernel void scatter(STAGE_ARGUMENTS) {
    uint arc = get_global_id(0);
    if (arc < count)
        atomic_add(&to[targets[first + arc]], stir(from[arc], rounds));
}
