/* Raw edges: pairs of little-endian ids of 32 or 64 bits, source first, with no header. */
#include "fail.h"
#include "formats.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "ids are copied as they lie in the file");

typedef struct pair_reader {
    spool *spool;
    size_t id_bytes;
    edge_batch *batches;
    _Atomic uint64_t bytes;
} pair_reader;

_Static_assert(TEXT_CHUNK % (2 * sizeof(uint64_t)) == 0, "a chunk must hold whole pairs");

TEMPLATE void widen(const char *pairs, size_t id_bytes, edge_batch *batch) {
    for (size_t i = 0, count = batch->count; i < count; i++) {
        uint64_t source = 0, target = 0;
        memcpy(&source, pairs + 2 * i * id_bytes, id_bytes);
        memcpy(&target, pairs + (2 * i + 1) * id_bytes, id_bytes);
        batch->sources[i] = source;
        batch->targets[i] = target;
    }
}

static weir_status take_chunk(void *data, unsigned worker, text_chunk chunk, weir_error *error) {
    pair_reader *reader = data;
    edge_batch *batch = &reader->batches[worker];
    size_t pair_bytes = 2 * reader->id_bytes;
    reader->bytes += (size_t)(chunk.end - chunk.next);
    while ((batch->count =
                (uint32_t)MIN((size_t)(chunk.end - chunk.next) / pair_bytes, BATCH_EDGES))) {
        if (reader->id_bytes == sizeof(uint32_t))
            widen(chunk.next, sizeof(uint32_t), batch);
        else
            widen(chunk.next, sizeof(uint64_t), batch);
        chunk.next += batch->count * pair_bytes;
        TRY(spool_add(reader->spool, batch, error));
    }
    return WEIR_OK;
}

static weir_status read_pairs(reader_job *job, size_t id_bytes, weir_error *error) {
    text_file *text = job->text;
    unsigned workers = text_workers(text, sizeof(edge_batch));
    pair_reader reader = {job->spool, id_bytes,
                          .batches = arena_take(&text->arena, workers, sizeof(edge_batch))};
    TRY(arena_check(&text->arena, error));
    TRY(text_visit(text, workers, take_chunk, &reader, error));
    uint64_t total = reader.bytes;
    size_t pair_bytes = 2 * id_bytes;
    if (total % pair_bytes)
        return weir_fail(error, WEIR_BAD_INPUT,
                         "%s: the file ends inside pair %" PRIu64 ": its %" PRIu64
                         " bytes are not a multiple of %zu (was it cut short, or are its ids of "
                         "another width?)",
                         text->name, total / pair_bytes + 1, total, pair_bytes);
    job->reading.has_edges = total > 0;
    snprintf(job->reading.layout, sizeof job->reading.layout,
             "source and target, little-endian, of %zu bits each", 8 * id_bytes);
    return WEIR_OK;
}

static weir_status read_narrow_pairs(reader_job *job, weir_error *error) {
    return read_pairs(job, sizeof(uint32_t), error);
}

static weir_status read_wide_pairs(reader_job *job, weir_error *error) {
    return read_pairs(job, sizeof(uint64_t), error);
}

const input_format binary32_format = {"binary pairs", read_narrow_pairs, .binary = true};
const input_format binary64_format = {"binary pairs", read_wide_pairs, .binary = true};
