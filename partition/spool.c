/* Writing batches to a scratch file with ids and weights narrowed, and reading them back. */
#include "spool.h"

#include "context.h"
#include "decimal.h"
#include "fail.h"

#include <fcntl.h>

#define READ_AHEAD (4 * MIB)
#define GROUP 16 /* ids */

typedef struct block_header {
    shuffle_link link;
    uint64_t first;
    uint32_t count;
    uint8_t named; /* each name then follows its 16-bit length */
    uint8_t weight_type, vertices_only;
    uint8_t zero;
} block_header;

static shuffle *shuffle_of(spool *spool) {
    return spool->shared ? spool->shared : &spool->shuffle;
}

weir_status spool_open(spool *spool, weir_context *context, const char *folder, weir_error *error) {
    *spool = (struct spool){.shuffle.context = context, .least_id = UINT64_MAX};
    return file_scratch(&spool->shuffle.file, context, folder, error);
}

void spool_close(spool *spool) {
    file_close(&spool->shuffle.file);
}

void spool_replace(spool *old, spool *fresh) {
    spool_close(old);
    *old = *fresh;
}

/* Ids come in groups. Each is stored as its exclusive-or with the last id of the group before, all
 * in as few bytes as one of them needs: so few where the input has order. These two touch up to 8
 * bytes past the end, and the ids to the end of their group. */
static uint8_t *pack_ids(uint64_t *ids, size_t count, uint8_t *packed) {
    for (size_t i = count; i % GROUP != 0; i++)
        ids[i] = ids[i - 1];
    uint64_t base = 0;
    for (const uint64_t *group = ids; group < ids + count;
         base = group[GROUP - 1], group += GROUP) {
        uint64_t changes[GROUP];
        uint64_t any = 0;
        for (size_t i = 0; i < GROUP; i++)
            any |= changes[i] = group[i] ^ base;
        size_t bytes = *packed++ = (uint8_t)divide_up(bit_width(any), 8);
        for (size_t i = 0; i < GROUP; i++, packed += bytes)
            memcpy(packed, &changes[i], sizeof *changes);
    }
    return packed;
}

static const uint8_t *unpack_ids(const uint8_t *packed, size_t count, uint64_t origin,
                                 uint64_t *ids) {
    uint64_t base = 0;
    for (uint64_t *group = ids; group < ids + count;
         base = group[GROUP - 1] + origin, group += GROUP) {
        size_t bytes = *packed++;
        uint64_t mask = bytes ? UINT64_MAX >> (64 - 8 * bytes) : 0;
        for (size_t i = 0; i < GROUP; i++, packed += bytes) {
            uint64_t change = 0;
            memcpy(&change, packed, sizeof change);
            group[i] = (base ^ (change & mask)) - origin;
        }
    }
    return packed;
}

weir_status spool_put(spool *spool, edge_batch *batch, weir_arc edge, weir_error *error) {
    if (batch->named) {
        char source[DECIMAL_BYTES];
        char target[DECIMAL_BYTES];
        return spool_put_named(
            spool, batch, (text_span){source, decimal_integer(source, edge.source)},
            (text_span){target, decimal_integer(target, edge.target)}, edge.weight, error);
    }
    batch->sources[batch->count] = edge.source;
    batch->targets[batch->count] = edge.target;
    batch->weights[batch->count++] = edge.weight;
    return batch->count == BATCH_EDGES ? spool_add(spool, batch, error) : WEIR_OK;
}

/* Adds a name to a block that has `*used` bytes of them. */
static void pack_name(uint8_t *block, uint32_t *used, text_span name) {
    uint16_t length = (uint16_t)(name.end - name.start);
    uint8_t *place = block + sizeof(block_header) + *used;
    memcpy(mempcpy(place, &length, sizeof length), name.start, length);
    *used += (uint32_t)sizeof length + length;
}

static const uint8_t *unpack_name(const edge_batch *batch, const uint8_t *packed, uint64_t *end) {
    uint16_t length = 0;
    memcpy(&length, packed, sizeof length);
    packed += sizeof length;
    *end = (uint64_t)length << 32 | (uint64_t)(packed - batch->packed);
    return packed + length;
}

weir_status spool_put_named(spool *spool, edge_batch *batch, text_span source, text_span target,
                            double weight, weir_error *error) {
    /* What is kept free: the header, the weights, and two of the longest names. */
    const size_t most_bytes = sizeof batch->packed - sizeof(block_header) - sizeof batch->weights -
                              2 * (sizeof(uint16_t) + WEIR_MAX_NAME);
    if (!batch->named)
        TRY(spool_add(spool, batch, error));
    batch->named = true;
    pack_name(batch->packed, &batch->name_bytes, source);
    if (!batch->vertices_only)
        pack_name(batch->packed, &batch->name_bytes, target);
    batch->weights[batch->count++] = weight;
    return batch->count == BATCH_EDGES || batch->name_bytes > most_bytes
               ? spool_add(spool, batch, error)
               : WEIR_OK;
}

static bool exact_in_floats(const double *integers, size_t count) {
    bool exact = true;
    for (size_t i = 0; i < count; i++)
        exact &= integers[i] == (float)integers[i];
    return exact;
}

weir_status spool_add(spool *spool, edge_batch *batch, weir_error *error) {
    uint32_t count = batch->count;
    if (count == 0)
        return WEIR_OK;
    bool weighted = batch->weighted && !batch->vertices_only;
    weight_type type = weighted ? weights_narrowest(batch->weights, 8, count) : WEIGHTS_ONE;
    block_header header = {
        .first = batch->first, count, batch->named, (uint8_t)type, batch->vertices_only};
    uint8_t *end = batch->packed + sizeof header + batch->name_bytes;
    batch->count = batch->name_bytes = 0;
    batch->first += count;
    uint64_t least = UINT64_MAX;
    uint64_t greatest = 0;
    if (!batch->named) {
        const uint64_t *others = batch->vertices_only ? batch->sources : batch->targets;
        for (size_t i = 0; i < count; i++) {
            least = MIN(least, MIN(batch->sources[i], others[i]));
            greatest = MAX(greatest, MAX(batch->sources[i], others[i]));
        }
        end = pack_ids(batch->sources, count, end);
        if (!batch->vertices_only)
            end = pack_ids(batch->targets, count, end);
    }
    size_t bytes = (size_t)(weights_pack(type, batch->weights, 8, count, end) - batch->packed);
    bool beyond_floats = type == WEIGHTS_U32 && !exact_in_floats(batch->weights, count);

    pthread_mutex_lock(&spool->lock);
    spool->bytes += bytes;
    spool->blocks++;
    spool->edges += batch->vertices_only ? 0 : count;
    spool->ids += batch->vertices_only ? count : 2 * count;
    spool->least_id = MIN(spool->least_id, least);
    spool->greatest_id = MAX(spool->greatest_id, greatest);
    spool->named |= batch->named;
    spool->weighted |= weighted;
    spool->widest = MAX(spool->widest, type);
    spool->beyond_floats |= beyond_floats;
    pthread_mutex_unlock(&spool->lock);
    memcpy(batch->packed, &header, sizeof header);
    return shuffle_write(shuffle_of(spool), &spool->bin, batch->packed, bytes - LINK_BYTES, error);
}

weir_status spool_read(spool *spool, shuffle_link *next, edge_batch *batch, weir_error *error) {
    const file *file = &shuffle_of(spool)->file;
    pthread_mutex_lock(&spool->lock);
    shuffle_link link = *next;
    weir_status status = file_read(file, link.offset, next, sizeof *next, error);
    pthread_rwlock_rdlock(&spool->reading);
    pthread_mutex_unlock(&spool->lock);
    /* The system does not read ahead backwards. */
    if (batch && !spool->shared && link.offset > READ_AHEAD)
        (void)posix_fadvise(file->descriptor, (off_t)(link.offset - READ_AHEAD),
                            (off_t)(2 * (link.bytes + 4 * KIB)), POSIX_FADV_WILLNEED);
    if (status == WEIR_OK && batch)
        status = shuffle_read(shuffle_of(spool), link, batch->packed, error);
    pthread_rwlock_unlock(&spool->reading);
    if (status != WEIR_OK || !batch)
        return status;
    if (spool->last_use && shuffle_starts_extent(link)) {
        pthread_rwlock_wrlock(&spool->reading); /* for those who are reading the rest of it */
        pthread_rwlock_unlock(&spool->reading);
        shuffle_give_back(shuffle_of(spool), link);
    }

    block_header header;
    memcpy(&header, batch->packed, sizeof header);
    batch->first = header.first;
    batch->count = header.count;
    batch->vertices_only = header.vertices_only;
    batch->weighted = spool->weighted;
    batch->named = header.named;
    const uint8_t *rest = batch->packed + sizeof header;
    for (size_t i = 0; header.named && i < header.count; i++) {
        rest = unpack_name(batch, rest, &batch->sources[i]);
        if (!header.vertices_only)
            rest = unpack_name(batch, rest, &batch->targets[i]);
    }
    if (!header.named)
        rest = unpack_ids(rest, header.count, spool->origin, batch->sources);
    if (!header.named && !header.vertices_only)
        rest = unpack_ids(rest, header.count, spool->origin, batch->targets);
    if (batch->weighted)
        weights_unpack(header.weight_type, rest, header.count, batch->weights);
    return WEIR_OK;
}

typedef struct replaying {
    spool *spool;
    replay asked;
    edge_batch *batches;
    shuffle_link next;
} replaying;

static weir_status replay_task(team *team, unsigned worker, void *data, weir_error *error) {
    replaying *state = data;
    const replay *asked = &state->asked;
    spool *spool = state->spool;
    edge_batch *batch = &state->batches[worker];
    for (uint64_t block; (block = team_claim(team)) < spool->blocks;) {
        TRY(team_check(team, error));
        bool skipped = block % (1 + asked->skips) != 0;
        TRY(spool_read(spool, &state->next, skipped ? NULL : batch, error));
        if (skipped || (batch->vertices_only && !asked->vertices))
            continue;
        if (asked->labels)
            batch_relabel(batch, (const uint32_t *)asked->labels->bytes);
        TRY(asked->visitor(asked->data, worker, batch, error));
        TRY(asked->fresh ? spool_add(asked->fresh, batch, error) : WEIR_OK);
        if (worker == 0)
            TRY(weir_report_progress(shuffle_of(spool)->context, asked->stage,
                                     (double)block / (double)spool->blocks, error));
    }
    return WEIR_OK;
}

weir_status spool_replay(spool *spool, replay replay, weir_error *error) {
    arena arena = {.context = shuffle_of(spool)->context};
    unsigned workers = replay.workers ? replay.workers : spool_workers(spool, 0);
    replaying state = {spool, replay, arena_take(&arena, workers, sizeof(edge_batch)), spool->bin};
    weir_status status = arena_check(&arena, error);
    if (status == WEIR_OK)
        status = team_run(arena.context, workers, replay_task, &state, error);
    arena_release(&arena);
    return status;
}

unsigned spool_workers(spool *spool, uint64_t each) {
    weir_context *context = shuffle_of(spool)->context;
    /* Tiny files leave tiny blocks, over which many workers would only contend. */
    uint64_t fullness = (spool->ids + spool->bytes / 16) / MAX(spool->blocks, 1) / 1024;
    return team_size(context, budget_spare(context, 0), sizeof(edge_batch) + each,
                     spool->shared ? spool->blocks : MIN(spool->blocks, fullness * fullness));
}

weir_status spool_rewrite(spool *spool, const char *folder, replay replay, weir_error *error) {
    struct spool fresh;
    TRY(spool_open(replay.fresh = &fresh, spool->shuffle.context, folder, error));
    fresh.weighted = spool->weighted; /* even with no edges */
    spool->last_use = true;
    weir_status status = spool_replay(spool, replay, error);
    spool_replace(spool, &fresh);
    return status;
}
