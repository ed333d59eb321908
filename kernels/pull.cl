/* A pull on a device, straight from the stored tiles (tile.h).
 *
 * Each 32 work items, a warp, take a slice. A step is one coalesced load, and the lanes stay
 * together: one with no arc left adds the identity. There are no atomics.
 *
 * A launch lasts as long as its longest slice, so the long slices of many source ranges go in one,
 * and write slots. Then each range in turn, where a row is in one tile at most, has two quick ones:
 * weir_fold_slots adds each row's full pieces in stored order, and then its one short piece is
 * added. That is the CPU's order of additions, so a sum does not depend on where it was made. */

#define WEIR_LANES 32
#define WEIR_PIECE_ARCS 128
#define WEIR_STRIDE 8 /* steps at a time */
enum { WEIR_LONG_SLICES, WEIR_FULL_PIECES, WEIR_SHORT_PIECES, WEIR_KINDS };

/* As device_task on the host. */
typedef struct weir_task {
    uint arcs, weights; /* where they begin, in bytes */
    uint weight_type, first_row;
    uint range, long_slices;
    uint first_sender, senders; /* with WEIR_LOCAL, the only sources that count */
    uint first_warp[WEIR_KINDS];
} weir_task;

typedef struct weir_tile {
    uint pieces, full_pieces;
    global const uint *longer, *slices, *words;
    global const ushort *rows;
    global const uchar *widths;
} weir_tile;

static inline weir_tile weir_open_tile(global const uchar *bytes) {
    global const uint *header = (global const uint *)bytes;
    uint steps = header[1];
    uint longest = header[3];
    uint slice_count = (header[0] + WEIR_LANES - 1) / WEIR_LANES;
    weir_tile tile;
    tile.pieces = header[0];
    tile.longer = header + 4;
    tile.full_pieces = longest == WEIR_PIECE_ARCS ? tile.longer[WEIR_PIECE_ARCS - 1] : 0;
    tile.slices = tile.longer + longest;
    tile.rows = (global const ushort *)(tile.slices + 3 * (slice_count + 1));
    tile.widths = (global const uchar *)(tile.rows + WEIR_LANES * slice_count);
    tile.words = (global const uint *)tile.widths + (steps + 3) / 4;
    return tile;
}

static inline global const weir_task *weir_find_task(global const weir_task *tasks, uint count,
                                                     uint kind, uint warp) {
    while (count > 1) {
        uint lower = count / 2;
        tasks += tasks[lower].first_warp[kind] <= warp ? lower : 0;
        count -= lower;
    }
    return tasks;
}

/* Where a lane stands in its slice. */
typedef struct weir_slice {
    global const uchar *widths;
    global const uint *longer, *words;
    global const uchar *weights;
    uint weight_type, arc;
    uint lane, piece, source;
    uint first_sender, senders;
} weir_slice;

/* The bound is a constant, so that the loop unrolls and its arrays become registers. */
#define WEIR_EACH_STEP _Pragma("unroll") for (uint i = 0; i < WEIR_STRIDE; i++) if (i < steps)

/* A step is three loads that each wait for the one before, and a launch lasts as long as its
 * longest slice. So several steps go together, and their loads of each kind wait at once. */
static inline weir_message weir_advance(weir_slice *at, const uint steps,
                                        global const weir_message *restrict messages,
                                        uint last_message, weir_message total) {
    uint widths[WEIR_STRIDE], longer[WEIR_STRIDE], low[WEIR_STRIDE], high[WEIR_STRIDE];
    weir_message sent[WEIR_STRIDE];
    WEIR_EACH_STEP {
        widths[i] = *at->widths++;
        longer[i] = *at->longer++;
    }
    WEIR_EACH_STEP {
        global const uint *word = at->words + at->lane * widths[i] / 32;
        low[i] = word[0];
        high[i] = word[1];
        at->words += widths[i];
    }
    WEIR_EACH_STEP {
        uint bits = (uint)(upsample(high[i], low[i]) >> at->lane * widths[i] % 32);
        at->source += bits & ((1U << widths[i]) - 1);
        sent[i] = messages[min(at->source, last_message)];
        longer[i] = !WEIR_LOCAL || at->source - at->first_sender < at->senders ? longer[i] : 0;
    }
    WEIR_EACH_STEP {
        if (WEIR_COMBINE != WEIR_WEIGHT_IGNORE)
            sent[i] = weir_carry(sent[i], weir_weight(at->weights, at->weight_type, at->arc));
        total = weir_fold(total, at->piece < longer[i] ? sent[i] : WEIR_IDENTITY);
        at->arc += WEIR_LANES;
    }
    return total;
}

/* `messages` holds those from `first_source`, up to `last_message`. */
kernel void weir_pull(global const uchar *tiles, global const weir_task *tasks, uint first_task,
                      uint task_count, uint first_warp, uint end_warp, global weir_message *inbox,
                      global weir_message *slots, uint kind,
                      global const weir_message *restrict messages, uint first_source,
                      uint last_message) {
    uint warp = first_warp + (uint)(get_global_id(0) / WEIR_LANES);
    uint lane = (uint)(get_global_id(0) % WEIR_LANES);
    if (warp >= end_warp)
        return;
    tasks = weir_find_task(tasks + first_task, task_count, kind, warp);
    weir_task task = *tasks;
    weir_tile tile = weir_open_tile(tiles + task.arcs);
    uint first_piece = kind == WEIR_LONG_SLICES ? 0 : tile.full_pieces;
    uint slice = warp - tasks->first_warp[kind] + first_piece / WEIR_LANES;
    uint piece = slice * WEIR_LANES + lane;
    if (piece < first_piece || piece >= tile.pieces)
        return;

    uint row = task.first_row + tile.rows[piece];
    slots += task.first_warp[WEIR_LONG_SLICES] * WEIR_LANES;
    if (kind == WEIR_SHORT_PIECES && slice < task.long_slices) {
        inbox[row] = weir_fold(inbox[row], slots[piece]);
        return;
    }
    uint first_step = tile.slices[3 * slice];
    weir_slice at = {tile.widths + first_step,
                     tile.longer,
                     tile.words + tile.slices[3 * slice + 1],
                     tiles + task.weights,
                     task.weight_type,
                     first_step * WEIR_LANES + lane,
                     lane,
                     piece,
                     tile.slices[3 * slice + 2] - first_source,
                     task.first_sender - first_source,
                     task.senders};
    uint steps = tile.slices[3 * slice + 3] - first_step;
    weir_message total = WEIR_IDENTITY;
    if (WEIR_ONCE && !weir_is_blank(inbox[row]))
        steps = 0;
    for (; steps >= WEIR_STRIDE && (!WEIR_ONCE || weir_is_blank(total)); steps -= WEIR_STRIDE)
        total = weir_advance(&at, WEIR_STRIDE, messages, last_message, total);
    for (; steps > 0 && (!WEIR_ONCE || weir_is_blank(total)); steps--)
        total = weir_advance(&at, 1, messages, last_message, total);
    if (kind == WEIR_LONG_SLICES)
        slots[piece] = total;
    else
        inbox[row] = weir_fold(inbox[row], total);
}

kernel void weir_fold_slots(global const uchar *tiles, global const weir_task *tasks,
                            uint first_task, uint task_count, uint first_warp, uint end_warp,
                            global weir_message *inbox, global const weir_message *slots) {
    uint item = first_warp * WEIR_LANES + (uint)get_global_id(0), warp = item / WEIR_LANES;
    if (warp >= end_warp)
        return;
    weir_task task = *weir_find_task(tasks + first_task, task_count, WEIR_FULL_PIECES, warp);
    weir_tile tile = weir_open_tile(tiles + task.arcs);
    slots += task.first_warp[WEIR_LONG_SLICES] * WEIR_LANES;
    uint piece = item - task.first_warp[WEIR_FULL_PIECES] * WEIR_LANES;
    if (piece >= tile.full_pieces || (piece > 0 && tile.rows[piece - 1] == tile.rows[piece]))
        return;
    ushort row = tile.rows[piece];
    weir_message total = inbox[task.first_row + row];
    for (const uint steps = WEIR_STRIDE;
         piece + steps <= tile.full_pieces && tile.rows[piece + steps - 1] == row; piece += steps) {
        weir_message loaded[WEIR_STRIDE];
        WEIR_EACH_STEP {
            loaded[i] = slots[piece + i];
        }
        WEIR_EACH_STEP {
            total = weir_fold(total, loaded[i]);
        }
    }
    for (; piece < tile.full_pieces && tile.rows[piece] == row; piece++)
        total = weir_fold(total, slots[piece]);
    inbox[task.first_row + row] = total;
}

/* Adds the partial inboxes of the shards that continue a row to that row, and empties them. They
 * lie from `first_partial`, and `first_rows` has each shard's first row. */
kernel void weir_join(global const uint *first_rows, uint shards, global weir_message *inbox,
                      uint first_partial) {
    uint shard = (uint)get_global_id(0);
    if (shard >= shards || (shard > 0 && first_rows[shard - 1] == first_rows[shard]))
        return;
    uint row = first_rows[shard];
    while (++shard < shards && first_rows[shard] == row) {
        inbox[row] = weir_fold(inbox[row], inbox[first_partial + shard]);
        inbox[first_partial + shard] = WEIR_IDENTITY;
    }
}
