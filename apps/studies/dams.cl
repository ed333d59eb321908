/* Walks along random links. The lanes of the first groups keep together, and so want one line at a
 * time, but go further; the other lanes each go their own way. */
kernel void walk(global const uint *restrict links, global uint *ends, uint link_count,
                 uint items_together, uint long_steps, uint short_steps) {
    uint item = get_global_id(0);
    bool together = item < items_together;
    uint walker = together ? item / WARP : item, at = 0;
    for (uint step = 0; step < (together ? long_steps : short_steps); step++)
        at = links[(at + walker * 2654435761u + step) % link_count];
    ends[item] = at;
}
