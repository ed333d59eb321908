/* The fast path for integers that lie close together: a bitmap of them, with running counts. All
 * other ids go to the map of keys. */
#include "job.h"

#include "context.h"
#include "fail.h"
#include "id_writer.h"

typedef struct bitmap {
    uint64_t words;
    uint64_t *bits;
    uint32_t *before; /* for each word: how many ids the earlier ones have */
} bitmap;

static void mark_ids(uint64_t *bits, const uint64_t *ids, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t *word = &bits[ids[i] / 64];
        uint64_t bit = UINT64_C(1) << ids[i] % 64;
        if (!(__atomic_load_n(word, __ATOMIC_RELAXED) & bit))
            __atomic_fetch_or(word, bit, __ATOMIC_RELAXED);
    }
}

static weir_status mark_batch(void *data, unsigned worker, edge_batch *batch, weir_error *error) {
    (void)worker;
    (void)error;
    mark_ids(data, batch->sources, batch->count);
    mark_ids(data, batch->targets, batch->vertices_only ? 0 : batch->count);
    return WEIR_OK;
}

/* The portable build has no instruction for this, and the compiler's stand-in is a call. */
static uint64_t count_bits(uint64_t bits) {
    bits -= bits >> 1 & UINT64_C(0x5555555555555555);
    bits = (bits & UINT64_C(0x3333333333333333)) + (bits >> 2 & UINT64_C(0x3333333333333333));
    return ((bits + (bits >> 4)) & UINT64_C(0x0f0f0f0f0f0f0f0f)) * UINT64_C(0x0101010101010101) >>
           56;
}

static void rank_ids(bitmap map, uint64_t *ids, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t word = ids[i] / 64;
        uint64_t bits = map.bits[word];
        ids[i] = map.before[word] + (bits == UINT64_MAX
                                         ? ids[i] % 64
                                         : count_bits(bits & ((UINT64_C(1) << ids[i] % 64) - 1)));
    }
}

static weir_status rank_batch(void *data, unsigned worker, edge_batch *batch, weir_error *error) {
    (void)worker;
    (void)error;
    rank_ids(*(const bitmap *)data, batch->sources, batch->count);
    rank_ids(*(const bitmap *)data, batch->targets, batch->count);
    return WEIR_OK;
}

static weir_status apply_bitmap(bitmap map, spool *spool, const char *scratch_folder,
                                id_writer *ids, weir_error *error) {
    const store_header *header = &ids->store->header;
    spool->origin = spool->least_id;
    TRY(spool_replay(
        spool, (replay){"finding the vertices", mark_batch, map.bits, .vertices = true}, error));
    for (uint64_t word = 0; word < map.words; word++) {
        map.before[word] = header->vertices;
        for (uint64_t bits = map.bits[word]; bits; bits &= bits - 1)
            TRY(id_writer_add(ids, spool->origin + 64 * word + (uint64_t)__builtin_ctzll(bits),
                              error));
    }
    TRY(id_writer_finish(ids, error));
    if (header->id_bytes == 0) /* consecutive, so the origin makes them positions */
        return WEIR_OK;
    return spool_rewrite(spool, scratch_folder,
                         (replay){"numbering the ids", rank_batch, .data = &map}, error);
}

static weir_status apply(spool *spool, const char *scratch_folder, store_writer *writer,
                         arena *arena, weir_error *error) {
    id_writer *ids = arena_take(arena, 1, sizeof *ids);
    TRY(arena_check(arena, error));
    id_writer_start(ids, writer, spool);
    bitmap map = {.words = ids->span / 64 + 1};
    const arena_part parts[] = {{&map.bits, map.words * sizeof *map.bits},
                                {&map.before, map.words * sizeof *map.before}};
    if (spool->named || map.words > spool->ids ||
        arena_take_parts(NULL, parts, LENGTH(parts)) >
            budget_spare(arena->context, sizeof(edge_batch)))
        return key_map_apply(spool, scratch_folder, ids, error);
    arena_take_parts(arena, parts, LENGTH(parts));
    TRY(arena_check(arena, error));
    return apply_bitmap(map, spool, scratch_folder, ids, error);
}

weir_status job_map_ids(job *job, weir_error *error) {
    arena arena = {.context = job->arena.context};
    weir_status status = job->spool->ids > 0
                             ? apply(job->spool, job->scratch_folder, job->writer, &arena, error)
                             : WEIR_OK;
    arena_release(&arena);
    return status;
}
