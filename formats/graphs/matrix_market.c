/* Matrix Market files: a banner, a size line, and an entry a line. An entry is an edge from its row
 * to its column. A dense array has a line for every cell, with only its value. */
#include "entries.h"
#include "fail.h"
#include "preamble.h"

#include <inttypes.h>
#include <stdio.h>

enum { BANNER_MARK, BANNER_OBJECT, BANNER_STORAGE, BANNER_FIELD, BANNER_SYMMETRY };
enum { SIZE_ROWS, SIZE_COLUMNS, SIZE_ENTRIES, SIZES };

static const struct field {
    const char *name, *shape;
    unsigned values;
} fields[] = {
    {"pattern", "row column", 0},
    {"real", "row column value", 1},
    {"double", "row column value", 1},
    {"integer", "row column value", 1},
    {"unsigned-integer", "row column value", 1},
    {"complex", "row column real imaginary", 2},
};

static const struct symmetry {
    const char *name;
    weir_direction direction;
    bool square, skew;
} symmetries[] = {
    {"general", WEIR_DIRECTED, false, false},
    {"symmetric", WEIR_UNDIRECTED, true, false},
    {"hermitian", WEIR_UNDIRECTED, true, false},
    {"skew-symmetric", WEIR_DIRECTED, true, true},
};

typedef struct banner {
    struct field field;
    struct symmetry symmetry;
    bool dense;
} banner;

/* A spoilt banner counts too, or the size line would pass for an edge of a table. */
static bool is_banner(const preamble *walk) {
    static const char mark[] = "%MatrixMarket";
    tokenizer cursor = words_of(walk->line.span);
    text_span first;
    if (word_next(&cursor, &first) && memmem(first.start, field_length(first), mark, strlen(mark)))
        return true;
    word_list words = words_of_comment(walk->line.span);
    return word_is(words.of[BANNER_MARK], "MatrixMarket") &&
           word_is(words.of[BANNER_OBJECT], "matrix");
}

static bool recognize(text_chunk opening, bool whole, const char *name) {
    (void)whole, (void)name;
    return preamble_has(opening, is_banner);
}

static weir_status read_banner(preamble *walk, banner *banner, weir_error *error) {
    TRY(preamble_find(walk, is_banner, error));
    word_list words = words_of_comment(walk->line.span);
    for (size_t i = 0; i < LENGTH(fields); i++)
        if (word_is(words.of[BANNER_FIELD], fields[i].name))
            banner->field = fields[i];
    for (size_t i = 0; i < LENGTH(symmetries); i++)
        if (word_is(words.of[BANNER_SYMMETRY], symmetries[i].name))
            banner->symmetry = symmetries[i];
    banner->dense = word_is(words.of[BANNER_STORAGE], "array") && banner->field.values > 0;
    if (walk->ended || !word_is(words.of[BANNER_OBJECT], "matrix") ||
        !(banner->dense || word_is(words.of[BANNER_STORAGE], "coordinate")) ||
        !banner->field.name || !banner->symmetry.name)
        return text_fail(walk->text, walk->line.number, error,
                         "expected the banner `%%%%MatrixMarket matrix coordinate|array "
                         "pattern|integer|real|complex general|symmetric|skew-symmetric|"
                         "hermitian`, but the line is %s",
                         field_quote(walk->line.span).text);
    return WEIR_OK;
}

/* Below a comment of three integers, a line of three may be the size line or the first entry. It is
 * the size line if the entries that follow it in this chunk agree. */
static bool is_size_line(const preamble *walk) {
    uint64_t sizes[SIZES], entries = 0, row, column;
    if (!words_integers(&walk->words, SIZES, sizes))
        return false;
    preamble rest = {.rest = walk->rest};
    while (preamble_next(&rest, NULL) == WEIR_OK && !rest.ended)
        if (word_integer(rest.words.of[0], &row) && word_integer(rest.words.of[1], &column) &&
            (++entries > sizes[SIZE_ENTRIES] || row > sizes[SIZE_ROWS] ||
             column > sizes[SIZE_COLUMNS]))
            return false;
    return entries > 0 || sizes[SIZE_ENTRIES] == 0;
}

static weir_status take_sizes(const preamble *walk, const word_list *words, entry_layout *layout,
                              weir_error *error) {
    layout->size_line = walk->line.number;
    TRY(preamble_size(walk, words->of[SIZE_ROWS], "rows", WEIR_MAX_VERTICES, &layout->rows, error));
    TRY(preamble_size(walk, words->of[SIZE_COLUMNS], "columns", WEIR_MAX_VERTICES, &layout->columns,
                      error));
    if (layout->dense)
        return WEIR_OK;
    return preamble_size(walk, words->of[SIZE_ENTRIES], "entries", MOST_DECLARED_EDGES,
                         &layout->entries, error);
}

static weir_status read_sizes(preamble *walk, entry_layout *layout, bool *commented,
                              weir_error *error) {
    do {
        TRY(preamble_next(walk, error));
        word_list comment = words_of_comment(walk->line.span);
        uint64_t sizes[SIZES];
        if (!layout->dense && words_integers(&comment, SIZES, sizes))
            *commented = take_sizes(walk, &comment, layout, NULL) == WEIR_OK;
    } while (!walk->ended && walk->words.count == 0);
    bool may_be_entry = walk->words.count == 2 + layout->least_values;
    *commented = *commented && may_be_entry && !is_size_line(walk);
    if (!*commented && walk->words.count != (layout->dense ? SIZE_ENTRIES : SIZES))
        return text_fail(walk->text, walk->line.number, error,
                         "expected the size line `rows columns%s`, but %s %s",
                         layout->dense ? "" : " entries", walk->ended ? "the file" : "the line is",
                         walk->ended ? "ends" : field_quote(walk->line.span).text);
    if (*commented) {
        preamble_stop_before(walk);
        return WEIR_OK;
    }
    TRY(take_sizes(walk, &walk->words, layout, error));
    preamble_stop_after(walk);
    return WEIR_OK;
}

static uint64_t count_cells(const entry_layout *layout) {
    uint64_t cells = layout->rows * layout->columns;
    return layout->triangular ? (cells - layout->rows) / 2 + (layout->hollow ? 0 : layout->rows)
                              : cells;
}

static weir_status read_matrix(reader_job *job, weir_error *error) {
    const weir_import_options *options = job->options;
    preamble walk = {.text = job->text};
    banner banner = {0};
    TRY(read_banner(&walk, &banner, error));
    if (banner.field.values > 1 && !options->unweighted)
        return text_fail(job->text, walk.line.number, error,
                         "a complex number cannot be a weight (--unweighted ignores the values)");
    entry_layout layout = {.shape = banner.field.shape + (banner.dense ? strlen("row column ") : 0),
                           .dense = banner.dense,
                           .triangular = banner.symmetry.square,
                           .hollow = banner.symmetry.skew,
                           .least_values = banner.field.values,
                           .most_values = MAX(banner.field.values, (unsigned)options->unweighted),
                           .skew =
                               banner.symmetry.skew && options->build.direction != WEIR_UNDIRECTED};
    bool commented = false;
    TRY(read_sizes(&walk, &layout, &commented, error));
    layout.bipartite = layout.rows != layout.columns || options->bipartite;
    if (layout.bipartite && banner.symmetry.square)
        return text_fail(job->text, layout.size_line, error,
                         "a %s matrix must be square and not bipartite, and this is %" PRIu64
                         " by %" PRIu64,
                         banner.symmetry.name, layout.rows, layout.columns);
    if (layout.dense)
        layout.entries = count_cells(&layout);
    TRY(preamble_admit(&walk, layout.rows + (layout.bipartite ? layout.columns : 0),
                       layout.dense ? 0 : layout.entries, error));
    TRY(entries_read(job, &layout, error));

    reading *reading = &job->reading;
    reading->direction = layout.bipartite ? WEIR_UNDIRECTED : banner.symmetry.direction;
    reading->title_lines = walk.titles;
    snprintf(reading->layout, sizeof reading->layout, "%s %s, from row to column%s",
             banner.field.name, banner.symmetry.name,
             layout.bipartite ? "; bipartite, so rows are r1, r2, ... and columns c1, c2, ..."
             : layout.skew    ? " and back, negated"
                              : "");
    if (layout.dense)
        reading_remark(reading, "it is a dense array, whose zeros are no edges");
    if (commented)
        reading_remark(reading, "the comment on line %" PRIu64 " was taken as the size line",
                       layout.size_line);
    return WEIR_OK;
}

const input_format matrix_market_format = {
    .title = "Matrix Market", .recognize = recognize, .read = read_matrix};
