/* Matrix Market files: a banner, a size line, and an entry a line. An entry is an edge from its row
 * to its column. A dense array has a line for every cell, with only its value. */
#include "entries.h"
#include "fail.h"

#include <inttypes.h>
#include <stdio.h>

enum { BANNER_MARK, BANNER_OBJECT, BANNER_STORAGE, BANNER_FIELD, BANNER_SYMMETRY };
enum { SIZE_ROWS, SIZE_COLUMNS, SIZE_ENTRIES, SIZES };

/* A spoilt banner counts too, or the size line would pass for an edge of a table. */
static bool is_banner(const preamble *walk) {
    static const char mark[] = "%MatrixMarket";
    tokenizer cursor = words_of(walk->line.span);
    cell first;
    word_list words = words_of_comment(walk->line.span);
    return (tokenizer_next(&cursor, &first) &&
            memmem(first.text.start, field_length(first.text), mark, strlen(mark))) ||
           (field_is_among(words.of[BANNER_MARK], "MatrixMarket") &&
            field_is_among(words.of[BANNER_OBJECT], "matrix"));
}

static bool recognize(const text_file *text) {
    return preamble_has(text, is_banner);
}

static weir_status read_banner(preamble *walk, const reader_job *job, entry_layout *layout,
                               weir_error *error) {
    static const char *const shapes[] = {"row column", "row column value",
                                         "row column real imaginary"};
    TRY(preamble_find(walk, is_banner, error));
    const word_list words = words_of_comment(walk->line.span);
    text_span field = words.of[BANNER_FIELD], symmetry = words.of[BANNER_SYMMETRY];
    unsigned values = field_is_among(field, "complex")
                          ? 2
                          : field_is_among(field, "real double integer unsigned-integer");
    layout->dense = field_is_among(words.of[BANNER_STORAGE], "array") && values > 0;
    layout->triangular = field_is_among(symmetry, "symmetric hermitian skew-symmetric");
    layout->hollow = field_is_among(symmetry, "skew-symmetric");
    if (walk->ended || !field_is_among(words.of[BANNER_OBJECT], "matrix") ||
        !(layout->dense || field_is_among(words.of[BANNER_STORAGE], "coordinate")) ||
        !(values || field_is_among(field, "pattern")) ||
        !(layout->triangular || field_is_among(symmetry, "general")))
        return preamble_fail(
            walk,
            "the banner `%%MatrixMarket matrix coordinate|array "
            "pattern|integer|real|complex general|symmetric|skew-symmetric|hermitian`",
            error);
    if (values > 1 && !job->options->unweighted)
        return text_fail(job->text, walk->line.number, error,
                         "a complex number cannot be a weight (--unweighted ignores the values)");
    layout->shape = shapes[values] + (layout->dense ? strlen("row column ") : 0);
    layout->least_values = values;
    layout->most_values = MAX(values, (unsigned)job->options->unweighted);
    layout->skew = layout->hollow && job->options->build.direction != WEIR_UNDIRECTED;
    return WEIR_OK;
}

/* Below a comment of three integers, a line of three may be the size line or the first entry. It is
 * the size line if the entries that follow it in this chunk agree. */
static bool is_size_line(const preamble *walk) {
    uint64_t sizes[MOST_WORDS], ids[MOST_WORDS], entries = 0;
    if (words_integers(&walk->words, 0, sizes) != SIZES)
        return false;
    preamble rest = {.rest = walk->rest};
    while (preamble_next(&rest, NULL) == WEIR_OK && !rest.ended)
        if (words_integers(&rest.words, 0, ids) >= 2 &&
            (++entries > sizes[SIZE_ENTRIES] || ids[0] > sizes[SIZE_ROWS] ||
             ids[1] > sizes[SIZE_COLUMNS]))
            return false;
    return entries > 0 || sizes[SIZE_ENTRIES] == 0;
}

static weir_status read_sizes(preamble *walk, entry_layout *layout, weir_error *error) {
    preamble sized = {0}; /* at a comment that may be the size line */
    do {
        TRY(preamble_next(walk, error));
        word_list comment = words_of_comment(walk->line.span);
        if (walk->words.count == 0 && walk->rest.next == walk->rest.end)
            sized.text = NULL; /* its words do not outlast their chunk */
        else if (!layout->dense && comment.count == SIZES &&
                 words_integers(&comment, 0, NULL) == SIZES)
            sized = (preamble){walk->text, .line = walk->line, .words = comment};
    } while (!walk->ended && walk->words.count == 0);
    bool commented =
        sized.text && walk->words.count == 2 + layout->least_values && !is_size_line(walk);
    if (!commented && walk->words.count != (layout->dense ? SIZE_ENTRIES : SIZES))
        return preamble_fail(walk,
                             layout->dense ? "the size line `rows columns`"
                                           : "the size line `rows columns entries`",
                             error);
    const text_span *word = (commented ? &sized : walk)->words.of;
    TRY(sizes_read(&layout->sizes, commented ? &sized : walk, word[SIZE_ROWS], word[SIZE_COLUMNS],
                   word[SIZE_ENTRIES], error));
    preamble_stop(walk, commented);
    return WEIR_OK;
}

static weir_status read_matrix(reader_job *job, weir_error *error) {
    preamble walk = {.text = job->text};
    entry_layout layout = {.sizes.bipartite = job->options->bipartite};
    sizes *sizes = &layout.sizes;
    TRY(read_banner(&walk, job, &layout, error));
    TRY(read_sizes(&walk, &layout, error));
    if (sizes->bipartite && layout.triangular)
        return text_fail(job->text, sizes->line, error,
                         "a symmetric matrix must be square and not bipartite, and this is %" PRIu64
                         " by %" PRIu64,
                         sizes->rows, sizes->columns);
    uint64_t cells = sizes->rows * sizes->columns, diagonal = layout.hollow ? 0 : sizes->rows;
    if (layout.dense)
        sizes->entries = layout.triangular ? (cells - sizes->rows) / 2 + diagonal : cells;
    bool undirected = sizes->bipartite || (layout.triangular && !layout.hollow);
    job->reading.direction = undirected ? WEIR_UNDIRECTED : WEIR_DIRECTED;
    snprintf(job->reading.layout, sizeof job->reading.layout, "from row to column%s%s",
             sizes->bipartite ? "; bipartite, so rows are r1, r2, ... and columns c1, c2, ..."
             : layout.skew    ? " and back, negated"
                              : "",
             layout.dense ? "; zeros are no edges" : "");
    return entries_read(job, &layout, error);
}

const input_format matrix_market_format = {"Matrix Market", read_matrix, .recognize = recognize};
