/* Collecting a store's sections and sealing them into one file. */
#include "store_writer.h"

#include "context.h"
#include "fail.h"

#include <fcntl.h>
#include <stdlib.h>

#define SEALED_PAGES 32 /* at once, on the stack */
#define COPY_BYTES (STORE_WRITER_BYTES / PAGE_PAYLOAD * PAGE_PAYLOAD)

weir_status store_writer_open(store_writer *writer, weir_context *context, const char *path,
                              const char *scratch_folder, weir_error *error) {
    *writer = (store_writer){.header.version = STORE_VERSION};
    memcpy(writer->header.magic, STORE_MAGIC, sizeof writer->header.magic);
    for (section section = 0; section < SECTIONS; section++) {
        file *part = &writer->parts[section];
        if (section == SECTION_NAMES)
            continue;
        TRY(section == SECTION_TILES && path ? file_draft_store(part, context, path, error)
                                             : file_scratch(part, context, scratch_folder, error));
    }
    return WEIR_OK;
}

/* Writes to the store itself, and starts the disk on it, so that the final fsync is short. */
static weir_status write_through(store_writer *writer, uint64_t offset, const void *bytes,
                                 size_t count, weir_error *error) {
    const file *store = &writer->parts[SECTION_TILES];
    TRY(file_write(store, offset, bytes, count, error));
    const uint64_t unit = 8 * MIB;
    uint64_t from = offset / unit * unit;
    uint64_t to = (offset + count) / unit * unit;
    if (to > from)
        (void)sync_file_range(store->descriptor, (off_t)from, (off_t)(to - from),
                              SYNC_FILE_RANGE_WRITE);
    return WEIR_OK;
}

uint64_t store_writer_tile_offset(const store_writer *writer) {
    return store_first_page(&writer->header, SECTION_TILES) * PAGE_BYTES +
           writer->header.sections[SECTION_TILES].bytes;
}

static void seal(uint8_t *page, const void *payload, size_t bytes, uint64_t number) {
    memcpy(page, payload, bytes);
    memset(page + bytes, 0, PAGE_PAYLOAD - bytes);
    uint64_t checksum = store_checksum(page, PAGE_PAYLOAD, number);
    memcpy(page + PAGE_PAYLOAD, &checksum, sizeof checksum);
}

/* Writes bytes to the store as the pages from `number` on. */
static weir_status write_pages(store_writer *writer, uint64_t number, const uint8_t *bytes,
                               size_t count, weir_error *error) {
    uint8_t pages[SEALED_PAGES][PAGE_BYTES];
    for (size_t done = 0, sealed = 0; done < count; number += sealed) {
        for (sealed = 0; sealed < SEALED_PAGES && done < count; sealed++, done += PAGE_PAYLOAD)
            seal(pages[sealed], bytes + done, MIN(count - done, PAGE_PAYLOAD), number + sealed);
        TRY(write_through(writer, number * PAGE_BYTES, pages, sealed * PAGE_BYTES, error));
    }
    return WEIR_OK;
}

static bool waits(const store_writer *writer, section section) {
    return section != SECTION_NAMES && section != SECTION_TILES &&
           !(section == SECTION_LISTS && writer->header.directed);
}

weir_status store_writer_append(store_writer *writer, section section, const void *bytes,
                                size_t count, weir_error *error) {
    uint64_t before = writer->header.sections[section].bytes;
    writer->header.sections[section].bytes += count;
    uint64_t first = store_first_page(&writer->header, section);
    if (waits(writer, section))
        return file_write(&writer->parts[section], before, bytes, count, error);
    return section == SECTION_TILES
               ? write_through(writer, first * PAGE_BYTES + before, bytes, count, error)
               : write_pages(writer, first + before / PAGE_PAYLOAD, bytes, count, error);
}

static weir_status copy_section(store_writer *writer, section section, uint8_t *buffer,
                                weir_error *error) {
    const section_entry *entry = &writer->header.sections[section];
    file *part = &writer->parts[section];
    for (uint64_t done = 0; done < entry->bytes; done += COPY_BYTES) {
        uint64_t bytes = MIN(entry->bytes - done, COPY_BYTES);
        TRY(weir_check_cancelled(part->context, error));
        TRY(file_read(part, done, buffer, bytes, error));
        uint64_t freed = done / PAGE_BYTES * PAGE_BYTES;
        file_punch(part, freed, (done + bytes) / PAGE_BYTES * PAGE_BYTES - freed);
        TRY(write_pages(writer, entry->first_page + done / PAGE_PAYLOAD, buffer, bytes, error));
        TRY(weir_report_progress(part->context, "sealing the store",
                                 (double)done / (double)entry->bytes, error));
    }
    file_close(part);
    return WEIR_OK;
}

static weir_status complete(store_writer *writer, arena *arena, weir_error *error) {
    uint8_t *buffer = arena_take(arena, STORE_WRITER_BYTES, 1);
    TRY(arena_check(arena, error));
    uint64_t end = store_writer_tile_offset(writer);
    TRY(write_through(writer, end, buffer, round_up(end, PAGE_BYTES) - end, error));
    for (section section = 0; section < SECTIONS; section++) {
        writer->header.sections[section].first_page = store_first_page(&writer->header, section);
        if (waits(writer, section))
            TRY(copy_section(writer, section, buffer, error));
    }
    return write_pages(writer, 0, (const uint8_t *)&writer->header, sizeof writer->header, error);
}

/* In that order, so that a store which cannot be opened replaces none. */
static weir_status open_and_publish(file *store, weir_graph **graph, weir_error *error) {
    TRY(store_open(store, graph, error));
    weir_status status = file_publish(&(*graph)->file, error);
    if (status != WEIR_OK) {
        weir_graph_close(*graph);
        *graph = NULL;
    }
    return status;
}

weir_status store_writer_finish(store_writer *writer, const char *name, weir_graph **graph,
                                weir_error *error) {
    file *store = &writer->parts[SECTION_TILES];
    arena arena = {.context = store->context};
    weir_status status = complete(writer, &arena, error);
    arena_release(&arena);
    TRY(status);
    if (store->destination)
        return graph ? open_and_publish(store, graph, error) : file_publish(store, error);
    char *copy = strdup(name);
    if (!copy)
        return fail_allocation(error);
    free(store->name);
    store->name = copy;
    return graph ? store_open(store, graph, error) : WEIR_OK;
}

void store_writer_close(store_writer *writer) {
    for (section section = 0; section < SECTIONS; section++)
        file_close(&writer->parts[section]);
}
