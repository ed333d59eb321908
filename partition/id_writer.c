/* Buffering the sections of ids and names. */
#include "id_writer.h"

#include "context.h"
#include "fail.h"

_Static_assert(WEIR_MAX_NAME + PAGE_PAYLOAD <= ID_WRITER_BYTES, "the longest name must fit");

void id_writer_start(id_writer *writer, store_writer *store, const spool *spool) {
    writer->store = store;
    writer->span = spool->greatest_id - spool->least_id;
    writer->number_bytes = writer->name_bytes = 0;
    store->header.named = spool->named;
    if (!spool->named) {
        store->header.least_id = spool->least_id;
        store->header.id_bytes = writer->span <= UINT32_MAX ? 4 : 8;
    }
}

static weir_status flush(id_writer *writer, bool last, weir_error *error) {
    store_writer *store = writer->store;
    TRY(weir_check_cancelled(store->parts->context, error));
    TRY(store_writer_append(store, store->header.named ? SECTION_NAME_ENDS : SECTION_IDS,
                            writer->numbers, writer->number_bytes, error));
    size_t kept = last ? 0 : writer->name_bytes % PAGE_PAYLOAD;
    TRY(store_writer_append(store, SECTION_NAMES, writer->names, writer->name_bytes - kept, error));
    memmove(writer->names, writer->names + writer->name_bytes - kept, kept);
    writer->number_bytes = 0;
    writer->name_bytes = kept;
    return WEIR_OK;
}

static weir_status add_vertex(id_writer *writer, uint64_t number, size_t bytes, weir_error *error) {
    if (writer->store->header.vertices == WEIR_MAX_VERTICES)
        return weir_fail(error, WEIR_BAD_INPUT, "the graph has more than the limit of %u vertices",
                         WEIR_MAX_VERTICES);
    writer->store->header.vertices++;
    memcpy(writer->numbers + writer->number_bytes, &number, sizeof number);
    writer->number_bytes += bytes;
    return writer->number_bytes + sizeof number > ID_WRITER_BYTES ? flush(writer, false, error)
                                                                  : WEIR_OK;
}

weir_status id_writer_add(id_writer *writer, uint64_t id, weir_error *error) {
    const store_header *header = &writer->store->header;
    return add_vertex(writer, id - header->least_id, header->id_bytes, error);
}

weir_status id_writer_add_name(id_writer *writer, text_span name, weir_error *error) {
    size_t length = (size_t)(name.end - name.start);
    if (writer->name_bytes + length > ID_WRITER_BYTES)
        TRY(flush(writer, false, error));
    memcpy(writer->names + writer->name_bytes, name.start, length);
    writer->name_bytes += length;
    return add_vertex(writer,
                      writer->store->header.sections[SECTION_NAMES].bytes + writer->name_bytes,
                      sizeof(uint64_t), error);
}

weir_status id_writer_finish(id_writer *writer, weir_error *error) {
    store_header *header = &writer->store->header;
    if (header->named || writer->span != header->vertices - 1)
        return flush(writer, true, error);
    /* Consecutive ids take no space. */
    header->id_bytes = 0;
    header->sections[SECTION_IDS].bytes = 0;
    file_close(&writer->store->parts[SECTION_IDS]);
    return WEIR_OK;
}

weir_status id_writer_recall(const store_writer *store, uint64_t position, uint64_t *id,
                             weir_error *error) {
    size_t bytes = store->header.id_bytes;
    *id = bytes ? 0 : position;
    TRY(file_read(&store->parts[SECTION_IDS], position * bytes, id, bytes, error));
    *id += store->header.least_id;
    return WEIR_OK;
}
