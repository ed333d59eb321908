/* Warps read whole lines of a table, again and again, among scattered words that come once. */
kernel void look_up(global const uint *restrict table, global const uint *restrict scattered,
                    global uint *sums, uint table_words, uint steps, uint spacing) {
    uint item = get_global_id(0), sum = 0;
    for (uint step = 0; step < steps; step++) {
        uint turn = step * get_global_size(0) + item;
        sum += table[turn % table_words];
        if (item % spacing == 0)
            sum += scattered[turn / spacing * WARP];
    }
    sums[item] = sum;
}
