/* Opening a store, and reading its paged sections. */
#include "store.h"

#include "context.h"
#include "fail.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

uint64_t store_checksum(const void *bytes, size_t count, uint64_t seed) {
    return XXH3_64bits(bytes, count) ^ seed;
}

uint64_t store_pages(section section, uint64_t bytes) {
    return divide_up(bytes, section == SECTION_TILES ? PAGE_BYTES : PAGE_PAYLOAD);
}

uint64_t store_first_page(const store_header *header, section wanted) {
    bool names_lead = header->version > 1 && header->sections[SECTION_NAMES].bytes > 0;
    uint64_t page = 1;
    for (section other = 0; other < SECTIONS; other++)
        if (names_lead ? wanted != SECTION_NAMES && (other < wanted || other == SECTION_NAMES)
                       : other < wanted)
            page += store_pages(other, header->sections[other].bytes);
    return page;
}

weir_status store_damaged(const weir_graph *graph, const char *what, uint64_t offset,
                          weir_error *error) {
    weir_fail(error, WEIR_DAMAGED,
              "%s: the store is damaged: %s at byte %" PRIu64 " (import the graph again)",
              graph->file.name, what, offset);
    return WEIR_DAMAGED;
}

weir_status store_malformed(const weir_graph *graph, section section, weir_error *error) {
    return store_damaged(graph, "a section is malformed",
                         graph->header.sections[section].first_page * PAGE_BYTES, error);
}

weir_status store_check_page(const weir_graph *graph, const uint8_t *page, uint64_t number,
                             weir_error *error) {
    uint64_t stored = 0;
    memcpy(&stored, page + PAGE_PAYLOAD, sizeof stored);
    if (stored != store_checksum(page, PAGE_PAYLOAD, number))
        return store_damaged(graph, "a page fails its checksum", number * PAGE_BYTES, error);
    return WEIR_OK;
}

struct recent_pages {
    pthread_mutex_t lock;
    uint64_t next, numbers[RECENT_PAGES];
    uint8_t pages[RECENT_PAGES][PAGE_PAYLOAD];
};

/* Copies a page out of the recent ones if it is there, or else `keeps` it. */
static bool use_recent(struct recent_pages *recent, uint64_t number, uint8_t *page, bool keeps) {
    pthread_mutex_lock(&recent->lock);
    size_t slot = 0;
    while (slot < RECENT_PAGES && recent->numbers[slot] != number)
        slot++;
    if (slot < RECENT_PAGES) {
        memcpy(page, recent->pages[slot], PAGE_PAYLOAD);
    } else if (keeps) {
        recent->numbers[recent->next % RECENT_PAGES] = number;
        memcpy(recent->pages[recent->next++ % RECENT_PAGES], page, PAGE_PAYLOAD);
    }
    pthread_mutex_unlock(&recent->lock);
    return slot < RECENT_PAGES;
}

static weir_status read_pages(const weir_graph *graph, uint64_t number, uint64_t count,
                              uint8_t pages[][PAGE_BYTES], bool lookup, weir_error *error) {
    uint64_t known = 0;
    while (lookup && known < count &&
           use_recent(graph->recent, number + known, pages[known], false))
        known++;
    if (known == count)
        return WEIR_OK;
    TRY(file_read(&graph->file, number * PAGE_BYTES, pages, count * PAGE_BYTES, error));
    graph->context->bytes_read += count * PAGE_BYTES;
    for (uint64_t i = 0; i < count; i++) {
        TRY(store_check_page(graph, pages[i], number + i, error));
        if (lookup)
            use_recent(graph->recent, number + i, pages[i], true);
    }
    return WEIR_OK;
}

weir_status store_read(const weir_graph *graph, section section, uint64_t offset, void *buffer,
                       uint64_t bytes, weir_error *error) {
    _Alignas(PAGE_BYTES) uint8_t stack[STORE_READ_BYTES / PAGE_BYTES][PAGE_BYTES];
    uint64_t number = graph->header.sections[section].first_page + offset / PAGE_PAYLOAD;
    uint64_t skip = offset % PAGE_PAYLOAD;
    bool lookup =
        section >= SECTION_IDS && section <= SECTION_INDEXES && bytes <= 2 * (uint64_t)PAGE_BYTES;
    while (bytes > 0) {
        uint64_t count = clamp(divide_up(skip + bytes, PAGE_PAYLOAD), 1, LENGTH(stack));
        uint8_t(*pages)[PAGE_BYTES] = stack;
        uint64_t lead = -(uintptr_t)buffer % PAGE_BYTES;
        if (bytes > lead + sizeof stack) { /* one long read into the buffer, and then closed up */
            pages = (void *)((uint8_t *)buffer + lead);
            count = MIN(bytes - lead, MIB) / PAGE_BYTES;
        }
        TRY(weir_check_cancelled(graph->context, error));
        TRY(read_pages(graph, number, count, pages, lookup, error));
        for (uint64_t i = 0; i < count; i++, number++, skip = 0) {
            uint64_t part = MIN(bytes, PAGE_PAYLOAD - skip);
            buffer = (uint8_t *)memmove(buffer, pages[i] + skip, part) + part;
            bytes -= part;
        }
    }
    return WEIR_OK;
}

/* Backwards, so that it works in place. */
TEMPLATE void widen(uint8_t *entries, size_t count, size_t stored_size, size_t size) {
    while (count-- > 0) {
        uint64_t value = 0;
        memcpy(&value, entries + count * stored_size, stored_size);
        memcpy(entries + count * size, &value, size);
    }
}

weir_status store_read_column(const weir_graph *graph, section section, uint32_t first,
                              uint32_t count, void *entries, size_t size, weir_error *error) {
    size_t stored_size = store_bytes(graph, section) / MAX(graph->header.vertices, 1);
    TRY(store_read(graph, section, first * stored_size, entries, count * stored_size, error));
    if (stored_size == 1 && size == 4) /* the usual cases get copies of their own */
        widen(entries, count, 1, 4);
    else if (stored_size == 2 && size == 4)
        widen(entries, count, 2, 4);
    else if (stored_size == 4 && size == 8)
        widen(entries, count, 4, 8);
    else if (stored_size < size)
        widen(entries, count, stored_size, size);
    return WEIR_OK;
}

weir_status store_load(const weir_graph *graph, section section, arena *arena, void *memory,
                       weir_error *error) {
    void *taken = arena_take(arena, store_bytes(graph, section), 1);
    memcpy(memory, &taken, sizeof taken);
    TRY(arena_check(arena, error));
    return store_read(graph, section, 0, taken, store_bytes(graph, section), error);
}

static weir_status check_padding(const weir_graph *graph, const uint8_t *page, uint64_t number,
                                 size_t first, size_t end, weir_error *error) {
    for (size_t at = first; at < end; at++)
        if (page[at] != 0)
            return store_damaged(graph, "the padding is not zero", number * PAGE_BYTES + at, error);
    return WEIR_OK;
}

weir_status store_check_padding(const weir_graph *graph, weir_error *error) {
    _Alignas(PAGE_BYTES) uint8_t page[PAGE_BYTES];
    for (section section = 0; section < SECTIONS; section++) {
        const section_entry *entry = &graph->header.sections[section];
        size_t room = section == SECTION_TILES ? PAGE_BYTES : PAGE_PAYLOAD;
        uint64_t number = entry->first_page + entry->bytes / room;
        if (entry->bytes % room == 0)
            continue;
        TRY(file_read(&graph->file, number * PAGE_BYTES, page, PAGE_BYTES, error));
        TRY(check_padding(graph, page, number, entry->bytes % room, room, error));
    }
    return WEIR_OK;
}

bool weir_is_store(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    char magic[8];
    bool matches = read(descriptor, magic, sizeof magic) == sizeof magic &&
                   memcmp(magic, STORE_MAGIC, sizeof magic) == 0;
    close(descriptor);
    return matches;
}

/* Whether every field has a value that this version defines. */
static bool is_defined(const store_header *header) {
    uint8_t marks = header->directed | header->weighted | header->integer_weights | header->named;
    return header->version > 0 && !header->weight_doubt[WEIR_MAX_DOUBT - 1] &&
           !header->id_type[ID_TYPE_BYTES - 1] && header->vertices <= WEIR_MAX_VERTICES &&
           marks <= 1 && header->range_shift >= 16 && header->range_shift < 32 &&
           header->duplicates <= WEIR_DUPLICATES_MAX && header->order != WEIR_ORDER_DEFAULT &&
           header->order != WEIR_ORDER_AUTO && header->order <= WEIR_ORDER_BLOCKED &&
           header->typical_weight > 0 && isfinite(header->typical_weight) &&
           isfinite(header->lightest.weight) && header->lightest.weight <= header->heaviest &&
           (header->version == 1 || isfinite(header->heaviest)) &&
           (header->weighted ||
            (header->lightest.weight == 1 && header->heaviest == 1 && header->integer_weights)) &&
           (header->id_bytes == 0 || header->id_bytes == 4 || header->id_bytes == 8);
}

/* Whether the file is large enough for the figures by which memory is set aside. A tile takes at
 * least a byte for 32 arcs. */
static bool is_in_proportion(const store_header *header) {
    return header->tile_bytes <= header->sections[SECTION_TILES].bytes &&
           header->largest_shard <= header->tile_bytes &&
           header->largest_shard_weights <=
               header->sections[SECTION_TILES].bytes - header->tile_bytes &&
           header->arcs / 32 <= header->tile_bytes && header->largest_shard_arcs <= header->arcs;
}

static bool has_page_table(section_entry lists, section_entry table) {
    uint64_t pages = lists.bytes / PAGE_PAYLOAD;
    return pages < UINT32_MAX && lists.bytes % PAGE_PAYLOAD == 0 && table.bytes == pages * 8;
}

/* Whether the sizes that readers rely on agree with each other. */
static bool is_consistent(const store_header *header) {
    const section_entry *sections = header->sections;
    uint64_t vertices = header->vertices;
    uint64_t column_bytes = header->version == 1 ? 0 : vertices * 4;
    bool has_in_lists = header->version > 1 && header->directed && header->arcs > 0;
    uint64_t degree_bytes = sections[SECTION_OUT_DEGREES].bytes;
    return has_page_table(sections[SECTION_LISTS], sections[SECTION_LIST_TABLE]) &&
           has_page_table(sections[SECTION_IN_LISTS], sections[SECTION_IN_LIST_TABLE]) &&
           (sections[SECTION_IN_LISTS].bytes > 0) == has_in_lists &&
           sections[SECTION_FIRST_NEIGHBOURS].bytes == column_bytes &&
           sections[SECTION_POSITIONS].bytes ==
               (header->order == WEIR_ORDER_INPUT ? 0 : column_bytes) &&
           sections[SECTION_SHARD_TABLE].bytes % sizeof(shard_entry) == 0 &&
           sections[SECTION_TILE_TABLE].bytes % sizeof(tile_entry) == 0 &&
           sections[SECTION_IDS].bytes == vertices * header->id_bytes &&
           sections[SECTION_NAME_ENDS].bytes == (header->named ? vertices * 8 : 0) &&
           (header->named ? !header->id_bytes && !header->least_id
                          : !sections[SECTION_NAMES].bytes) &&
           sections[SECTION_INDEXES].bytes == vertices * 4 &&
           (degree_bytes == vertices || degree_bytes == vertices * 2 ||
            degree_bytes == vertices * 4) &&
           sections[SECTION_OUT_WEIGHTS].bytes == (header->weighted ? vertices * 8 : 0);
}

/* Version 1 has a shorter table of sections, and ends with the two counts after it. Returns its
 * size. */
static size_t adopt_version_1(store_header *header, const uint8_t *page) {
    const size_t counts_at = offsetof(store_header, sections[SECTION_IN_LISTS]);
    memset((char *)header + counts_at, 0, sizeof *header - counts_at);
    memcpy(&header->cut_arcs, page + counts_at, 8);
    memcpy(&header->largest_shard_arcs, page + counts_at + 8, 8);
    header->heaviest = header->weighted ? INFINITY : 1;
    return counts_at + 16;
}

static weir_status read_header(weir_graph *graph, uint64_t size, weir_error *error) {
    _Alignas(PAGE_BYTES) uint8_t page[PAGE_BYTES] = {0};
    store_header *header = &graph->header;
    const char *name = graph->file.name;
    TRY(file_read(&graph->file, 0, page, MIN(size, PAGE_BYTES), error));
    memcpy(header, page, sizeof *header);
    if (memcmp(header->magic, STORE_MAGIC, sizeof header->magic) != 0)
        return weir_fail(error, WEIR_BAD_INPUT, "%s: not a weir store (weir import makes one)",
                         name);
    if (size < PAGE_BYTES)
        return store_damaged(graph, "the file is cut short", size, error);
    TRY(store_check_page(graph, page, 0, error));
    if (header->version > STORE_VERSION)
        return weir_fail(error, WEIR_BAD_INPUT,
                         "%s: the store has format version %u, and this weir reads only up to "
                         "version %d (use a newer weir, or import the graph again)",
                         name, header->version, STORE_VERSION);
    size_t header_bytes = header->version == 1 ? adopt_version_1(header, page) : sizeof *header;
    uint64_t pages = 1;
    for (section section = 0; section < SECTIONS; section++) {
        section_entry *entry = &header->sections[section];
        if (header->version == 1 && section >= SECTION_IN_LISTS)
            entry->first_page = pages;
        if (entry->first_page != store_first_page(header, section) ||
            entry->bytes > UINT64_MAX >> 8)
            return store_damaged(graph, "the section table is malformed", 0, error);
        pages += store_pages(section, entry->bytes);
    }
    if (size < pages * PAGE_BYTES)
        return store_damaged(graph, "the file is cut short", size, error);
    if (size > pages * PAGE_BYTES)
        return store_damaged(graph, "the file goes on past its end", pages * PAGE_BYTES, error);
    if (!is_defined(header) || !is_consistent(header) || !is_in_proportion(header))
        return store_damaged(graph, "the header is malformed", 0, error);
    return check_padding(graph, page, 0, header_bytes, PAGE_PAYLOAD, error);
}

static weir_status load(weir_graph *graph, weir_error *error) {
    struct stat status;
    if (fstat(graph->file.descriptor, &status) != 0)
        return fail_system(error, errno, graph->file.name, "read");
    uint64_t size = S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
    /* A small scratch store need never reach the disk, and a direct read would send it there. */
    bool fleeting = status.st_nlink == 0 && !graph->file.destination && size <= MIB;
    graph->context->direct_io = size >= PAGE_BYTES && !fleeting && file_try_direct_io(&graph->file);
    TRY(read_header(graph, size, error));
    const store_header *header = &graph->header;
    graph->info = (weir_graph_info){
        .name = graph->file.name,
        .format_version = header->version,
        .vertices = header->vertices,
        .edges = header->edges,
        .arcs = header->arcs,
        .loops = header->loops,
        .loops_dropped = header->loops_dropped,
        .repeats = header->repeats,
        .largest_out_degree = header->largest_out_degree,
        .largest_in_degree = header->largest_in_degree,
        .named = header->named,
        .directed = header->directed,
        .weighted = header->weighted,
        .duplicates = header->duplicates,
        .order = header->order,
        .lightest = header->lightest,
        .typical_weight = header->typical_weight,
        .shards = store_bytes(graph, SECTION_SHARD_TABLE) / sizeof(shard_entry),
        .cut_edges = header->cut_arcs / (header->directed ? 1 : 2),
        .largest_shard_arcs = header->largest_shard_arcs,
        .largest_shard_bytes = (uint64_t)header->largest_shard + header->largest_shard_weights,
        .bytes = (uint64_t)status.st_size,
        .tile_bytes = header->tile_bytes,
        .list_bytes = store_bytes(graph, SECTION_LISTS) / PAGE_PAYLOAD * PAGE_BYTES,
        .weight_doubt = header->weight_doubt[0] ? header->weight_doubt : NULL,
        .in_list_bytes = store_bytes(graph, SECTION_IN_LISTS) / PAGE_PAYLOAD * PAGE_BYTES,
        .heaviest = header->heaviest,
        .integer_weights = header->integer_weights};
    return WEIR_OK;
}

/* A newer store may take the place of one that is open. */
static weir_status check_output(const void *data, const destination *output, weir_error *error) {
    const file *store = data;
    struct stat status;
    if (!output->is_store && fstat(store->descriptor, &status) == 0 &&
        destination_is_file(output, &status))
        return guard_refuse(output, store->name, error);
    return WEIR_OK;
}

weir_status store_open(file *file, weir_graph **graph, weir_error *error) {
    *graph = calloc(1, sizeof **graph + sizeof *(*graph)->recent);
    if (!*graph) {
        file_close(file);
        return fail_allocation(error);
    }
    (*graph)->context = file->context;
    (*graph)->recent = (struct recent_pages *)(*graph + 1);
    pthread_mutex_init(&(*graph)->recent->lock, NULL);
    (*graph)->file = *file;
    *file = (struct file){0};
    (*graph)->input = (guarded_input){.check = check_output, .data = &(*graph)->file};
    weir_status status = guard_enter_input((*graph)->context, &(*graph)->input, error);
    if (status == WEIR_OK)
        status = load(*graph, error);
    if (status != WEIR_OK) {
        weir_graph_close(*graph);
        *graph = NULL;
    }
    return status;
}

weir_status weir_graph_open(weir_context *context, const char *path, weir_graph **graph,
                            weir_error *error) {
    *graph = NULL;
    file file;
    TRY(weir_check_cancelled(context, error));
    TRY(file_open(&file, context, path, O_RDONLY, error));
    return store_open(&file, graph, error);
}

// NOLINTNEXTLINE(misc-no-recursion): nothing is derived from a derived store
void weir_graph_close(weir_graph *graph) {
    if (!graph)
        return;
    for (derivation sort = 0; sort < DERIVATIONS; sort++)
        weir_graph_close(graph->derived[sort]);
    budget_forget(graph->context, graph, sizeof *graph);
    guard_remove_input(graph->context, &graph->input);
    file_close(&graph->file);
    pthread_mutex_destroy(&graph->recent->lock);
    free(graph);
}

weir_context *weir_graph_context(const weir_graph *graph) {
    return graph->context;
}

const weir_graph_info *weir_graph_describe(const weir_graph *graph) {
    return &graph->info;
}
