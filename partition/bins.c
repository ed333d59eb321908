/* The disk half of sorting the arcs. The degrees say in advance where each shard begins, so one
 * pass can deal every arc to its shard's bin in a shuffle, and no merge is needed.
 * There an arc is the low 16 bits of its row, which are enough within a
 * bin, then its column and its weight, each in as few bytes as the graph allows. */
#include "job.h"

#include "context.h"
#include "fail.h"

#define LEAST_BLOCK (8 * KIB)
#define LARGEST_BLOCK (256 * KIB)
#define OVERHEAD (LINK_BYTES + 8) /* whole words are read and written, past the last arc too */
#define AT_ONCE 2048

_Static_assert(SHARD_ROWS <= 1 << 16 && OVERHEAD <= BIN_SLACK, "a block would not do");

static size_t key_bytes(const job *job) {
    return 2 + divide_up(bit_width(job->vertices - 1), 8);
}

static size_t packed_arc_bytes(const job *job) {
    return key_bytes(job) + weight_bytes(spool_weight_type(job->spool));
}

/* A row's bin is sought from that of the first row in its stretch, and is nearly always the same.
 */
#define STRETCH_ROWS 128
#define LOOKUP_BYTES ((SHARD_ROWS / STRETCH_ROWS + 2) * sizeof(uint32_t)) /* a bin */

/* A worker's open block for each bin of the group. */
typedef struct hand {
    uint8_t *blocks;
    uint32_t *counts;
} hand;

typedef struct dealer {
    job *job;
    bin_group *group;
    uint64_t first_row, rows;   /* of the group */
    uint32_t *stretches, *ends; /* the bins of those, and the bins' ends, both within the group */
    size_t block_arcs, block_bytes;
    hand *hands;
} dealer;

static weir_status make_lookup(dealer *dealer, arena *arena, weir_error *error) {
    const bin *bins = dealer->group->bins + dealer->group->first;
    uint32_t count = dealer->group->count;
    dealer->first_row = bins->first_row;
    dealer->rows = bins[count - 1].first_row + bins[count - 1].rows - dealer->first_row;
    dealer->stretches = arena_take(arena, divide_up(dealer->rows, STRETCH_ROWS), sizeof(uint32_t));
    dealer->ends = arena_take(arena, count, sizeof(uint32_t));
    TRY(arena_check(arena, error));
    for (uint32_t slot = 0, stretch = 0; slot < count; slot++) {
        dealer->ends[slot] = bins[slot].first_row + bins[slot].rows - bins->first_row;
        while ((uint64_t)stretch * STRETCH_ROWS < dealer->ends[slot])
            dealer->stretches[stretch++] = slot;
    }
    return WEIR_OK;
}

static weir_status write_block(dealer *dealer, hand *hand, uint32_t slot, weir_error *error) {
    bin_group *group = dealer->group;
    size_t bytes = hand->counts[slot] * packed_arc_bytes(dealer->job);
    hand->counts[slot] = 0;
    return shuffle_write(&group->shuffle, &group->bins[group->first + slot].link,
                         hand->blocks + slot * dealer->block_bytes, bytes, error);
}

/* Deals an arc for each edge, leaving loops out unless `loops`. The weights are packed. */
TEMPLATE weir_status deal(dealer *dealer, hand *hand, const edge_batch *batch, const uint64_t *rows,
                          const uint64_t *columns, bool loops, bool weighted, weir_error *error) {
    const struct dealer fixed = *dealer;
    const struct hand own = *hand;
    const size_t arc_bytes = packed_arc_bytes(dealer->job);
    const size_t weight_at = key_bytes(dealer->job);
    for (size_t start = 0; start < batch->count; start += AT_ONCE) {
        uint32_t slots[AT_ONCE];
        size_t count = MIN(batch->count - start, AT_ONCE);
        /* A loop of its own, so that its cache misses overlap. */
        for (size_t i = 0; i < count; i++) {
            uint64_t row = rows[start + i] - fixed.first_row;
            uint32_t slot = row < fixed.rows ? fixed.stretches[row / STRETCH_ROWS] : UINT32_MAX;
            while (slot != UINT32_MAX && row >= fixed.ends[slot])
                slot++;
            slots[i] = slot;
        }
        for (size_t i = 0; i < count;) {
            uint32_t slot = slots[i];
            if (slot == UINT32_MAX) {
                i++;
                continue;
            }
            uint8_t *arcs = own.blocks + slot * fixed.block_bytes + LINK_BYTES;
            size_t held = own.counts[slot];
            do {
                size_t edge = start + i;
                uint64_t key = columns[edge] << 16 | (uint16_t)rows[edge];
                memcpy(arcs + held * arc_bytes, &key, 8);
                if (weighted)
                    memcpy(arcs + held * arc_bytes + weight_at,
                           batch->packed + edge * (arc_bytes - weight_at), 8);
                held += loops | (rows[edge] != columns[edge]);
            } while (++i < count && slots[i] == slot && held < fixed.block_arcs);
            own.counts[slot] = (uint32_t)held;
            if (held == fixed.block_arcs)
                TRY(write_block(dealer, hand, slot, error));
        }
    }
    return WEIR_OK;
}

static weir_status deal_side(dealer *dealer, hand *hand, const edge_batch *batch, bool by_target,
                             bool loops, weir_error *error) {
    by_target ^= dealer->job->options->reverse;
    const uint64_t *rows = by_target ? batch->targets : batch->sources;
    const uint64_t *columns = by_target ? batch->sources : batch->targets;
    return batch->weighted ? deal(dealer, hand, batch, rows, columns, loops, true, error)
                           : deal(dealer, hand, batch, rows, columns, loops, false, error);
}

static weir_status deal_batch(void *data, unsigned worker, edge_batch *batch, weir_error *error) {
    dealer *dealer = data;
    const job *job = dealer->job;
    weights_pack(spool_weight_type(job->spool), batch->weights, 8, batch->count, batch->packed);
    hand *hand = &dealer->hands[worker];
    side side = dealer->group->side;
    TRY(deal_side(dealer, hand, batch, side & SIDE_TARGETS, !job->options->drop_loops, error));
    return side == SIDE_BOTH ? deal_side(dealer, hand, batch, false, false, error) : WEIR_OK;
}

/* Sizes the group and its blocks, and returns how many workers deal. */
static unsigned plan_pass(dealer *dealer) {
    const job *job = dealer->job;
    bin_group *group = dealer->group;
    uint64_t arc_bytes = packed_arc_bytes(job);
    uint64_t largest = MIN(LARGEST_BLOCK, OVERHEAD + job->shard_arcs * arc_bytes);
    uint64_t least = MIN(LEAST_BLOCK, largest);
    uint64_t extra = LOOKUP_BYTES + sizeof(uint32_t) + 64;

    /* Fewer workers first, then fewer bins and so more passes. */
    uint64_t left = group->total - group->first;
    unsigned workers = spool_workers(job->spool, sizeof(hand) + left * (least + extra));
    uint64_t room =
        budget_spare(job->arena.context, workers * (sizeof(edge_batch) + sizeof(hand))) / workers;
    group->count = (uint32_t)clamp(room / (least + extra), 1, left);
    uint64_t fits = (MAX(room / group->count, extra) - extra) / PAGE_BYTES * PAGE_BYTES;
    uint64_t bytes = clamp(fits, least, largest);
    dealer->block_arcs = (bytes - OVERHEAD) / arc_bytes;
    dealer->block_bytes = bytes + 64; /* so that the blocks' ends fall in different cache sets */
    return workers;
}

static weir_status fill(dealer *dealer, arena *arena, weir_error *error) {
    job *job = dealer->job;
    const bin_group *group = dealer->group;
    unsigned workers = plan_pass(dealer);
    TRY(make_lookup(dealer, arena, error));
    dealer->hands = arena_take(arena, workers, sizeof(hand));
    TRY(arena_check(arena, error));
    for (hand *hand = dealer->hands; hand < dealer->hands + workers; hand++) {
        hand->blocks = arena_take(arena, group->count, dealer->block_bytes);
        hand->counts = arena_take(arena, group->count, sizeof(uint32_t));
    }
    TRY(arena_check(arena, error));
    job->spool->last_use =
        group->first + group->count == group->total && group->side & SIDE_SOURCES;
    TRY(spool_replay(
        job->spool,
        (replay){"dealing arcs to shards", deal_batch, dealer, job->indexes, .workers = workers},
        error));
    if (job->spool->last_use)
        spool_close(job->spool);
    for (hand *hand = dealer->hands; hand < dealer->hands + workers; hand++)
        for (uint32_t slot = 0; slot < group->count; slot++)
            if (hand->counts[slot] > 0)
                TRY(write_block(dealer, hand, slot, error));
    return WEIR_OK;
}

weir_status job_fill_bins(job *job, bin_group *group, weir_error *error) {
    arena arena = {.context = job->arena.context};
    group->shuffle = (shuffle){arena.context, .scratch_folder = job->scratch_folder};
    dealer dealer = {.job = job, .group = group};
    weir_status status = fill(&dealer, &arena, error);
    arena_release(&arena);
    return status;
}

static void unpack(const job *job, uint32_t first_row, const uint8_t *arcs, size_t count,
                   uint64_t *records) {
    const size_t arc_bytes = packed_arc_bytes(job), weight_at = key_bytes(job), width = job->width;
    const uint64_t mask = UINT64_MAX >> (64 - 8 * weight_at);
    for (size_t i = 0; i < count; i++) {
        uint64_t key = 0;
        memcpy(&key, arcs + i * arc_bytes, sizeof key);
        uint64_t row = first_row + (uint16_t)(key - first_row);
        records[i * width] = row << 32 | (key & mask) >> 16;
    }
    for (size_t start = 0, some; width == 2 && start < count; start += some) {
        uint8_t packed[8 * AT_ONCE];
        double weights[AT_ONCE];
        some = MIN(count - start, AT_ONCE);
        for (size_t i = 0; i < some; i++)
            memcpy(packed + i * (arc_bytes - weight_at), arcs + (start + i) * arc_bytes + weight_at,
                   8);
        weights_unpack(spool_weight_type(job->spool), packed, some, weights);
        for (size_t i = 0; i < some; i++)
            memcpy(&records[2 * (start + i) + 1], &(double){weights[i] + 0.0}, 8); /* no -0 */
    }
}

weir_status job_read_bin(const job *job, const bin_group *group, bin *bin, uint64_t *records,
                         void *spare, size_t *count, weir_error *error) {
    const uint8_t *arcs = (const uint8_t *)spare + LINK_BYTES;
    *count = 0;
    for (size_t more;
         (more = bin->link.bytes / packed_arc_bytes(job)) && *count + more <= job->shard_arcs;
         *count += more) {
        TRY(shuffle_read(&group->shuffle, bin->link, spare, error));
        shuffle_give_back(&group->shuffle, bin->link);
        memcpy(&bin->link, spare, LINK_BYTES);
        unpack(job, bin->first_row, arcs, more, records + *count * job->width);
    }
    return WEIR_OK;
}
