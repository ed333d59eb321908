/* Raw edges: pairs of little-endian ids of 32 or 64 bits, source first, with no header. */
#include "context.h"
#include "fail.h"
#include "formats.h"

#include <inttypes.h>
#include <stdio.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "ids are copied as they lie in the file");

TEMPLATE weir_status read_pairs(reader_job *job, size_t id_bytes, weir_error *error) {
    text_file *text = job->text;
    const size_t pair_bytes = 2 * id_bytes, capacity = BATCH_EDGES * pair_bytes;
    edge_batch *batch = arena_take(&text->arena, 1, sizeof *batch);
    char *pairs = arena_take(&text->arena, capacity, 1);
    TRY(arena_check(&text->arena, error));
    uint64_t total = 0;
    for (size_t bytes = capacity; bytes == capacity; total += bytes) {
        TRY(weir_check_cancelled(text->arena.context, error));
        TRY(text_read_bytes(text, pairs, capacity, &bytes, error));
        batch->count = (uint32_t)(bytes / pair_bytes);
        for (size_t i = 0; i < batch->count; i++) {
            uint64_t source = 0, target = 0;
            memcpy(&source, pairs + i * pair_bytes, id_bytes);
            memcpy(&target, pairs + i * pair_bytes + id_bytes, id_bytes);
            batch->sources[i] = source;
            batch->targets[i] = target;
        }
        TRY(spool_add(job->spool, batch, error));
    }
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
