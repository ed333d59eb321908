/* Tells a METIS file from a table of numbers, since it has no banner.
 *
 * Symmetric lists hardly ever arise by chance, so they decide where they can. A damaged file is
 * known by its shape: lines of many widths that fit the header. Taking it for METIS only chooses
 * the error, as the reader checks everything. */
#include "metis_file.h"

#include "file_names.h"

/* Fewer symmetric arcs than this might be a table's by chance. */
#define TELLING_ARCS 10

/* A row of more numbers than this is a hub's list. */
#define WIDEST_TABLE 64

typedef struct metis_survey {
    uint64_t vertices, edges, header_width; /* as declared */
    metis_lines format;
    uint64_t lines, last_row; /* a row is a line that is not empty */
    uint64_t rows, narrowest, widest, width, width_changes, lone_numbers;
    uint64_t stray_rows; /* that the header does not allow */
    uint64_t arcs, loops;
    uint64_t inner_arcs, checksum; /* of the arcs between vertices whose lines are in view */
} metis_survey;

static void survey_row(metis_survey *seen, tokenizer cursor, uint64_t in_view) {
    uint64_t width = 0, own_numbers = seen->format.own_numbers, vertex = seen->lines, target;
    bool stray = false;
    for (text_span word; word_next(&cursor, &word) && !word_opens_comment(word); width++) {
        if (width < own_numbers || (width - own_numbers) % seen->format.stride)
            continue;
        if (!word_integer(word, &target) || target == 0 || target > seen->vertices) {
            stray = true;
            continue;
        }
        seen->arcs++;
        seen->loops += target == vertex;
        if (target != vertex && MAX(target, vertex) <= in_view) {
            seen->inner_arcs++;
            seen->checksum += metis_share((weir_arc){vertex, target, 1});
        }
    }
    seen->stray_rows += stray || width < own_numbers || (width - own_numbers) % seen->format.stride;
    seen->narrowest = seen->rows ? MIN(seen->narrowest, width) : width;
    seen->widest = MAX(seen->widest, width);
    seen->width_changes += seen->rows && width != seen->width;
    seen->width = width;
    seen->lone_numbers += width == 1;
    seen->last_row = vertex;
    seen->rows++;
}

static metis_survey survey_lines(metis_survey seen, text_chunk chunk, uint64_t in_view) {
    for (text_line line; text_next_line(&chunk, &line);) {
        tokenizer cursor = words_of(line.span), probe = cursor;
        text_span first;
        bool row = word_next(&probe, &first);
        if (row && word_opens_comment(first))
            continue;
        seen.lines++;
        if (row)
            survey_row(&seen, cursor, in_view);
    }
    return seen;
}

static bool has_metis_name(const char *name) {
    return name_ends_with(name, ".graph") || name_ends_with(name, ".metis") ||
           name_ends_with(name, ".mgraph");
}

static bool edges_fit(const metis_survey *seen) {
    return seen->edges / seen->vertices <= seen->vertices / 2;
}

static bool is_exact(const metis_survey *seen) {
    return seen->stray_rows == 0 && seen->checksum == 0 && seen->last_row <= seen->vertices &&
           seen->lines + 1 >= seen->vertices && seen->arcs + seen->loops == 2 * seen->edges;
}

/* For rows that a table of edges could have, where a mistake would refuse a good file. */
static bool table_is_metis(const metis_survey *seen, bool named) {
    bool symmetric = seen->checksum == 0 && seen->stray_rows == 0;
    if (symmetric && seen->inner_arcs >= (named ? 1 : TELLING_ARCS))
        return true;
    /* Then only a regular graph will do, of just the degree that the header implies. */
    uint64_t degree = seen->arcs / seen->rows;
    return (named || symmetric) && seen->width_changes == 0 && seen->stray_rows == 0 &&
           seen->width != seen->header_width && degree * seen->vertices == 2 * seen->edges;
}

static bool damage_is_metis(const metis_survey *seen, bool named) {
    bool possible = edges_fit(seen) && seen->stray_rows <= 1 + seen->rows / 8 &&
                    seen->rows <= seen->vertices + 1 + seen->vertices / 2 &&
                    seen->arcs / 4 <= seen->edges;
    bool symmetric = seen->checksum == 0 && seen->inner_arcs >= TELLING_ARCS;
    /* One bad line in a table changes its width twice. */
    return symmetric || (possible && (named || seen->width_changes > 2 || seen->lone_numbers > 1));
}

bool metis_recognize(text_chunk opening, bool whole, const char *name) {
    preamble walk = {.rest = opening};
    metis_survey header = {0};
    bool named = has_metis_name(name);
    if (preamble_find(&walk, metis_is_header, NULL) != WEIR_OK || walk.ended ||
        !metis_lines_of(&walk.words, &header.format) ||
        !word_integer(walk.words.of[METIS_VERTICES], &header.vertices) ||
        !word_integer(walk.words.of[METIS_EDGES], &header.edges) || header.vertices == 0)
        return false;
    header.header_width = walk.words.count;

    metis_survey seen = survey_lines(header, walk.rest, UINT64_MAX);
    if (whole && is_exact(&seen))
        return named || header.vertices > 4 || seen.width_changes > 0 ||
               (seen.rows > 0 && seen.width != header.header_width);
    bool before_long_line = !whole && (size_t)(opening.end - opening.next) < TEXT_CHUNK / 2;
    if ((before_long_line || seen.widest > WIDEST_TABLE) && seen.stray_rows == 0 &&
        edges_fit(&seen))
        return true;
    bool table = seen.narrowest >= 2 && (seen.widest <= 3 || seen.width_changes == 0);
    if (table && whole && seen.rows == header.edges)
        return false;
    /* The last line may be cut. */
    seen = survey_lines(header, walk.rest, seen.lines - (seen.lines > 0));
    return table ? table_is_metis(&seen, named) : damage_is_metis(&seen, named);
}
