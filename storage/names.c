/* Translating between ids and their text. */
#include "names.h"

#include "decimal.h"
#include "fail.h"

#include <inttypes.h>

int names_compare(text_span a, text_span b) {
    size_t a_length = (size_t)(a.end - a.start);
    size_t b_length = (size_t)(b.end - b.start);
    int order = memcmp(a.start, b.start, MIN(a_length, b_length));
    return order ? order : (a_length > b_length) - (a_length < b_length);
}

int names_order(const weir_graph *graph, text_span a, text_span b) {
    ptrdiff_t longer = (a.end - a.start) - (b.end - b.start);
    return graph->header.named || longer == 0 ? names_compare(a, b) : longer > 0 ? 1 : -1;
}

weir_status name_cursor_hold(name_cursor *cursor, uint32_t first, uint32_t end, weir_error *error) {
    weir_graph *graph = cursor->graph;
    uint64_t *ends = cursor->ends, count = MIN(end - first, CURSOR_NAMES), opens = first == 0;
    ends[0] = cursor->end = 0;
    TRY(graph->header.named ? store_read(graph, SECTION_NAME_ENDS, 8 * (first + opens - 1),
                                         ends + opens, 8 * (count + 1 - opens), error)
                            : weir_graph_ids(graph, first, (uint32_t)count, ends + 1, error));
    for (uint64_t i = 0; graph->header.named && i < count; i++)
        if (ends[i] >= ends[i + 1] || ends[i + 1] - ends[i] > WEIR_MAX_NAME ||
            ends[i + 1] > store_bytes(graph, SECTION_NAMES))
            return store_malformed(graph, SECTION_NAME_ENDS, error);
    cursor->first = first;
    cursor->end = first + (uint32_t)count;
    return WEIR_OK;
}

weir_status names_read(name_cursor *cursor, uint32_t position, uint32_t end, text_span *name,
                       weir_error *error) {
    if (position < cursor->first || position >= cursor->end)
        TRY(name_cursor_hold(cursor, position, end, error));
    const uint64_t *ends = cursor->ends + (position - cursor->first);
    if (!cursor->graph->header.named) {
        *name = (text_span){cursor->text, decimal_integer(cursor->text, ends[1])};
        return WEIR_OK;
    }
    if (ends[0] < cursor->held_from || ends[1] > cursor->held_to) {
        uint64_t bytes = MIN(ends[MIN(end, cursor->end) - position] - *ends, sizeof cursor->text);
        cursor->held_from = cursor->held_to = *ends;
        TRY(store_read(cursor->graph, SECTION_NAMES, *ends, cursor->text, bytes, error));
        cursor->held_to += bytes;
    }
    const char *start = cursor->text + (*ends - cursor->held_from);
    *name = (text_span){start, start + (ends[1] - ends[0])};
    return WEIR_OK;
}

weir_status names_search(name_cursor *cursor, text_span text, uint32_t *position, bool *found,
                         weir_error *error) {
    *position = *found = false;
    for (uint32_t high = cursor->graph->header.vertices; *position < high && !*found;) {
        uint32_t middle = *position + (high - *position) / 2;
        text_span name = text;
        TRY(names_read(cursor, middle, middle + 1, &name, error));
        int order = names_order(cursor->graph, name, text);
        *(order <= 0 ? position : &high) = middle + (order < 0);
        *found = order == 0;
    }
    return WEIR_OK;
}

bool names_is_utf_8(text_span text) {
    unsigned any = 0;
    for (const char *next = text.start; next < text.end; next++)
        any |= (unsigned char)*next;
    for (size_t bytes = 0; any & 0x80 && text.start < text.end; text.start += bytes) {
        const unsigned char *next = (const unsigned char *)text.start;
        size_t left = (size_t)(text.end - text.start);
        bool control = *next == 0xc2 && left > 1 && next[1] >> 5 == 4;
        bytes = *next < 0x80 ? 1 : control ? 2 : weir_printable_character(text.start, left);
        if (bytes == 0)
            return false;
    }
    return true;
}

weir_status weir_graph_parse_id(weir_graph *graph, const char *text, uint64_t *id,
                                weir_error *error) {
    name_cursor cursor;
    text_span name = {text, text + strlen(text)};
    const char *type = graph->header.id_type;
    char uuid[37];
    if ((strcmp(type, "arrow.uuid") == 0 || strcmp(type, "w:16") == 0) &&
        strlen(text) == sizeof uuid - 1) {
        for (size_t i = 0; i < sizeof uuid; i++)
            uuid[i] = (char)(text[i] >= 'A' && text[i] <= 'F' ? text[i] - 'A' + 'a' : text[i]);
        name = (text_span){uuid, uuid + sizeof uuid - 1};
    }
    uint32_t position = 0;
    bool found = false, foreign = false;
    TRY(names_search(name_cursor_start(&cursor, graph), name, &position, &found, error));
    if (found)
        return weir_graph_ids(graph, position, 1, id, error);
    /* A name that is `text` in another encoding has the same ASCII before its first other byte, so
     * it or one like it lies where the search ends. */
    uint32_t end = MIN(position + 1, graph->header.vertices);
    for (uint32_t near = position - (position > 0); near < end; near++) {
        TRY(names_read(&cursor, near, end, &name, error));
        foreign |= !names_is_utf_8(name);
    }
    return weir_fail(error, WEIR_NOT_FOUND, "%s: vertex \"%.200s\" is not in the graph%s",
                     graph->info.name, text,
                     foreign ? ", whose ids are not UTF-8 (import its file with --encoding NAME, "
                               "such as windows-1252)"
                             : "");
}

weir_status weir_graph_name(weir_graph *graph, uint64_t id, char *text, size_t size,
                            weir_error *error) {
    name_cursor cursor;
    text_span name = {cursor.text, decimal_integer(cursor.text, id)};
    if (size == 0)
        return WEIR_OK;
    *text = '\0';
    if (graph->header.named && id >= graph->header.vertices)
        return weir_fail(error, WEIR_NOT_FOUND, "%s: no name has position %" PRIu64,
                         graph->info.name, id);
    if (graph->header.named)
        TRY(names_read(name_cursor_start(&cursor, graph), (uint32_t)id, (uint32_t)id + 1, &name,
                       error));
    *(char *)mempcpy(text, name.start, MIN((size_t)(name.end - name.start), size - 1)) = '\0';
    return WEIR_OK;
}
