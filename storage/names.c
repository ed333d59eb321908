/* Translating between ids and their text. One name is looked up on disk; a table or a finder serves
 * many. */
#include "names.h"

#include "decimal.h"
#include "fail.h"
#include "ids.h"

#include <stdio.h>

int names_compare(text_span a, text_span b) {
    size_t a_length = (size_t)(a.end - a.start);
    size_t b_length = (size_t)(b.end - b.start);
    int order = memcmp(a.start, b.start, MIN(a_length, b_length));
    return order ? order : (a_length > b_length) - (a_length < b_length);
}

/* Whether `text` is an unsigned 64-bit integer, written plainly. */
static bool parse_number(text_span text, uint64_t *id) {
    *id = 0;
    for (const char *digit = text.start; digit < text.end; digit++)
        if (*digit < '0' || *digit > '9' || __builtin_mul_overflow(*id, 10, id) ||
            __builtin_add_overflow(*id, *digit - '0', id))
            return false;
    return text.end - text.start == 1 || (text.start < text.end && *text.start != '0');
}

uint64_t names_bytes(const weir_graph *graph) {
    return store_bytes(graph, SECTION_NAME_ENDS) + store_bytes(graph, SECTION_NAMES);
}

static bool is_name(const weir_graph *graph, uint64_t start, uint64_t end) {
    return start < end && end - start <= WEIR_MAX_NAME && end <= store_bytes(graph, SECTION_NAMES);
}

typedef struct loading {
    const weir_graph *graph;
    text_table *table;
    uint64_t start; /* of the next name */
} loading;

static weir_status load_bytes(void *data, uint32_t first, uint32_t end, weir_error *error) {
    const loading *loading = data;
    uint64_t offset = (uint64_t)first * TEXT_ENTRY_BYTES;
    return store_read(loading->graph, SECTION_NAMES, offset, loading->table->bytes->bytes + offset,
                      MIN((uint64_t)end * TEXT_ENTRY_BYTES, loading->table->size) - offset, error);
}

static weir_status load_places(void *data, uint32_t first, uint32_t end, weir_error *error) {
    loading *loading = data;
    uint64_t *places = array_entries(loading->table->places);
    TRY(store_read(loading->graph, SECTION_NAME_ENDS, first * sizeof *places, places + first,
                   (end - first) * sizeof *places, error));
    for (uint32_t position = first; position < end; position++) {
        uint64_t name_end = places[position];
        if (!is_name(loading->graph, loading->start, name_end))
            return store_malformed(loading->graph, SECTION_NAME_ENDS, error);
        places[position] = text_place(loading->start, name_end - loading->start);
        loading->start = name_end;
    }
    return WEIR_OK;
}

weir_status names_load(text_table *table, const weir_graph *graph, weir_error *error) {
    loading loading = {graph, table, 0};
    TRY(texts_create(table, graph, store_bytes(graph, SECTION_NAMES), error));
    TRY(array_walk(&(array_use){table->bytes, true}, 1, load_bytes, &loading, error));
    return array_walk(&(array_use){table->places, true}, 1, load_places, &loading, error);
}

weir_status names_find_first(const weir_graph *graph, bool (*test)(text_span name),
                             uint32_t *position, weir_error *error) {
    uint64_t ends[4096];
    char held[2 * WEIR_MAX_NAME];
    uint64_t start = 0, held_from = 0, held_to = 0;
    uint32_t count = graph->header.named ? graph->header.vertices : 0;
    for (*position = 0; *position < count; ++*position) {
        if (*position % LENGTH(ends) == 0)
            TRY(store_read(graph, SECTION_NAME_ENDS, *position * sizeof *ends, ends,
                           MIN(count - *position, LENGTH(ends)) * sizeof *ends, error));
        uint64_t end = ends[*position % LENGTH(ends)];
        if (!is_name(graph, start, end))
            return store_malformed(graph, SECTION_NAME_ENDS, error);
        if (end > held_to) {
            held_from = start;
            held_to = MIN(start + sizeof held, store_bytes(graph, SECTION_NAMES));
            TRY(weir_check_cancelled(graph->context, error));
            TRY(store_read(graph, SECTION_NAMES, held_from, held, held_to - held_from, error));
        }
        if (test((text_span){held + (start - held_from), held + (end - held_from)}))
            return WEIR_OK;
        start = end;
    }
    *position = WEIR_NONE;
    return WEIR_OK;
}

weir_status name_finder_open(name_finder *finder, const weir_graph *graph, arena *arena,
                             uint64_t bytes, weir_error *error) {
    section keys = graph->header.named ? SECTION_NAME_ENDS : SECTION_IDS;
    bool fits = store_bytes(graph, keys) + store_bytes(graph, SECTION_NAMES) <= bytes;
    *finder = (name_finder){.graph = graph, .name = arena_take(arena, WEIR_MAX_NAME, 1)};
    section_cache_take(&finder->keys, graph, keys, arena, fits ? UINT64_MAX : 0);
    section_cache_take(&finder->names, graph, SECTION_NAMES, arena, fits ? UINT64_MAX : 0);
    finder->complete = finder->keys.complete && finder->names.complete;
    return arena_check(arena, error);
}

int name_finder_compare(const name_finder *finder, text_span a, text_span b) {
    ptrdiff_t longer = (a.end - a.start) - (b.end - b.start);
    return finder->graph->header.named || longer == 0 ? names_compare(a, b) : longer > 0 ? 1 : -1;
}

weir_status name_finder_read(name_finder *finder, uint32_t position, text_span *name,
                             weir_error *error) {
    uint64_t bounds[2] = {0};
    size_t skipped = position == 0;
    TRY(section_cache_read(&finder->keys, 8 * (position + skipped - 1), bounds + skipped,
                           8 * (2 - skipped), error));
    if (!is_name(finder->graph, bounds[0], bounds[1]))
        return store_malformed(finder->graph, SECTION_NAME_ENDS, error);
    *name = (text_span){finder->name, finder->name + (bounds[1] - bounds[0])};
    return section_cache_read(&finder->names, bounds[0], finder->name, bounds[1] - bounds[0],
                              error);
}

/* How the vertex at a position compares with a name or, in a graph that has none, an id. */
static weir_status compare_at(name_finder *finder, uint64_t position, text_span text, uint64_t id,
                              int *order, weir_error *error) {
    const store_header *header = &finder->graph->header;
    if (header->named) {
        text_span name = text;
        TRY(name_finder_read(finder, (uint32_t)position, &name, error));
        *order = names_compare(name, text);
        return WEIR_OK;
    }
    uint64_t there = 0;
    TRY(section_cache_read(&finder->keys, position * header->id_bytes, &there, header->id_bytes,
                           error));
    there += header->least_id;
    *order = (there > id) - (there < id);
    return WEIR_OK;
}

weir_status name_finder_find(name_finder *finder, text_span text, uint32_t *position,
                             weir_error *error) {
    const store_header *header = &finder->graph->header;
    uint64_t id = 0;
    *position = WEIR_NONE;
    if (!header->named && !parse_number(text, &id))
        return WEIR_OK;
    if (!header->named && header->id_bytes == 0) {
        if (id - header->least_id < header->vertices)
            *position = (uint32_t)(id - header->least_id);
        return WEIR_OK;
    }
    /* Without all in memory, it gallops on from the last search before it starts to halve. */
    uint64_t low = 0;
    uint64_t high = header->vertices;
    uint64_t probe = finder->complete ? high : finder->last;
    for (uint64_t stride = 1; low < high; stride *= 2) {
        bool gallops = probe >= low && probe < high;
        uint64_t middle = gallops ? probe : low + (high - low) / 2;
        int order = 0;
        TRY(compare_at(finder, middle, text, id, &order, error));
        if (order == 0) {
            finder->last = *position = (uint32_t)middle;
            return WEIR_OK;
        }
        *(order < 0 ? &low : &high) = middle + (order < 0);
        probe += gallops ? stride : 0;
    }
    finder->last = (uint32_t)(low - (low > 0));
    return WEIR_OK;
}

/* Reads at most `capacity` bytes of a name. */
static weir_status read_name(const weir_graph *graph, uint64_t position, char *text,
                             size_t capacity, size_t *length, weir_error *error) {
    uint64_t bounds[2] = {0};
    size_t skipped = position == 0;
    TRY(store_read(graph, SECTION_NAME_ENDS, 8 * (position + skipped - 1), bounds + skipped,
                   8 * (2 - skipped), error));
    if (!is_name(graph, bounds[0], bounds[1]))
        return store_malformed(graph, SECTION_NAME_ENDS, error);
    *length = MIN(bounds[1] - bounds[0], capacity);
    return store_read(graph, SECTION_NAMES, bounds[0], text, *length, error);
}

static bool is_utf_8(const char *text, size_t length) {
    for (size_t at = 0, bytes = 0; at < length; at += bytes) {
        const unsigned char *next = (const unsigned char *)text + at;
        bool control = *next == 0xc2 && at + 1 < length && next[1] >> 5 == 4;
        bytes = *next < 0x80 ? 1 : control ? 2 : weir_printable_character(text + at, length - at);
        if (bytes == 0)
            return false;
    }
    return true;
}

/* `*foreign` is set if it meets a name that is not UTF-8. A name that is `text` in another encoding
 * has the same ASCII before its first other byte, so it or one like it lies where the search ends.
 */
static weir_status find_name(const weir_graph *graph, text_span text, uint64_t *id, bool *foreign,
                             weir_error *error) {
    char name[WEIR_MAX_NAME];
    for (uint64_t low = 0, high = graph->header.vertices; low < high;) {
        size_t length = 0;
        *id = low + (high - low) / 2;
        TRY(read_name(graph, *id, name, sizeof name, &length, error));
        int order = names_compare((text_span){name, name + length}, text);
        if (order == 0)
            return WEIR_OK;
        *foreign = *foreign || !is_utf_8(name, length);
        if (order < 0)
            low = *id + 1;
        else
            high = *id;
    }
    return WEIR_NOT_FOUND;
}

weir_status weir_graph_parse_id(weir_graph *graph, const char *text, uint64_t *id,
                                weir_error *error) {
    text_span span = {text, text + strlen(text)};
    uint32_t index = 0;
    bool foreign = false;
    weir_status status = WEIR_NOT_FOUND;
    if (graph->header.named)
        status = find_name(graph, span, id, &foreign, error);
    else if (parse_number(span, id))
        status = weir_graph_find(graph, *id, &index, error);
    if (status != WEIR_NOT_FOUND)
        return status;
    return weir_fail(error, status, "%s: vertex \"%.200s\" is not in the graph%s", graph->info.name,
                     text,
                     foreign ? ", whose ids are not UTF-8 (import its file with --encoding NAME, "
                               "such as windows-1252)"
                             : "");
}

weir_status weir_graph_name(weir_graph *graph, uint64_t id, char *text, size_t size,
                            weir_error *error) {
    char digits[DECIMAL_BYTES + 1];
    *decimal_integer(digits, id) = '\0';
    if (!graph->header.named || size == 0) {
        (void)snprintf(text, size, "%s", digits);
        return WEIR_OK;
    }
    size_t length = 0;
    weir_status status = id < graph->header.vertices
                             ? read_name(graph, id, text, size - 1, &length, error)
                             : weir_fail(error, WEIR_NOT_FOUND, "%s: no name has position %s",
                                         graph->info.name, digits);
    text[status == WEIR_OK ? length : 0] = '\0';
    return status;
}
