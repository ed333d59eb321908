/* Tells an edge list from other things that are written as rows: matrices, lists of neighbours,
 * triples, and rows that begin with something else. Each refusal says what the rows look like. */
#include "fail.h"
#include "sniffing.h"

#include <inttypes.h>
#include <math.h>

#define WIDEST_EDGE_LIST 12 /* of numbers, with no header */
#define TELLING_ROWS 4      /* fewer show no pattern */

static weir_status fail_shape(const sniffing *state, const char *shape, weir_error *error) {
    const sample_row *row = state->sample.rows;
    return text_fail(state->text, row->at.line, error, "the rows from %s on look like %s",
                     quote_row(row).text, shape);
}

/* Whether the columns from `first` are numbers that are square with an empty diagonal or symmetric,
 * or are mostly zeros, or are all 0 or 1. */
static bool is_matrix(const sniffing *state, unsigned first) {
    const sample *sample = &state->sample;
    if (state->columns < first + 3)
        return false;
    unsigned width = state->columns - first, zeros = 0;
    bool square = sample->whole && sample->count == width, binary = true;
    bool hollow = square, symmetric = square;
    for (unsigned column = first; column < state->columns; column++) {
        const column_facts *facts = &state->facts[column];
        if (!is_number(facts->sort))
            return false;
        zeros += facts->zeros;
        binary &= facts->greatest <= 1 && facts->sort != SORT_FRACTION;
        for (unsigned row = 0; square && row < width; row++) {
            double value = sample_number(sample, row, column);
            hollow &= row != column - first || value == 0;
            symmetric &= value == sample_number(sample, column - first, row + first);
        }
    }
    return hollow || symmetric ||
           (sample->count > 2 && (binary || (width > 3 && 4 * zeros > 3 * width * sample->count)));
}

weir_status sniff_matrix(const sniffing *state, unsigned first, weir_error *error) {
    const sample *sample = &state->sample;
    /* Its rows may have the names of its columns. */
    bool labelled = state->header.cells && state->columns > 2 && sample->count > 1 &&
                    (!sample->whole || sample->count + 1 == state->columns);
    for (unsigned row = 0; labelled && row < MIN(sample->count, state->columns - 1); row++)
        labelled = field_same(row_cell(&sample->rows[row], 0).text,
                              row_cell(&state->header, row + 1).text);
    if (!labelled && !is_matrix(state, first) &&
        !(state->facts[first].sort == SORT_WORD && is_matrix(state, first + 1)))
        return WEIR_OK;
    return fail_shape(state,
                      state->columns == 3 && !state->header.cells
                          ? "a matrix (write a row for each cell that is not zero; if they are "
                            "weighted edges, give --columns 1,2,3)"
                          : "a matrix, not a list of edges (write a row for each cell that is not "
                            "zero, or save it as Matrix Market)",
                      error);
}

static bool is_repetitive(const sniffing *state, unsigned column, unsigned than) {
    return sample_shared(&state->sample, column, column) <
           sample_shared(&state->sample, than, than);
}

/* Whether the second and third columns look more like the ends than the first two, because the
 * first numbers the rows, is a rising time, or is one letter that marks each row as an edge. */
static bool ends_come_later(const sniffing *state) {
    const sample *sample = &state->sample;
    const column_facts *facts = state->facts;
    if (state->columns < 3 || !may_hold_ids(&facts[1]) || !may_hold_ids(&facts[2]))
        return false;
    if (!is_number(facts[0].sort))
        return field_length(sample->rows->cells->text) == 1 && sample_shared(sample, 0, 0) == 1 &&
               sample_shared(sample, 1, 2) > 0;
    if (facts[0].counts && facts[1].counts && facts[0].greatest == facts[1].greatest)
        return sample->count > 1;
    if (is_number(facts[1].sort) != is_number(facts[2].sort))
        return false;
    if (facts[1].sort >= SORT_AMOUNT)
        return facts[0].rising || sample_shared(sample, 1, 2) > 0;
    unsigned steps = 0; /* along a path or a ring, as small examples are */
    for (unsigned row = 0; row < sample->count; row++)
        steps += fabs(sample_number(sample, row, 1) - sample_number(sample, row, 0)) == 1;
    bool units = facts[2].greatest == 1 && facts[2].zeros == 0; /* weights that are all 1 */
    if (sample->count < TELLING_ROWS || !facts[0].rising || 2 * steps > sample->count || units)
        return false;
    unsigned sources = sample_shared(sample, 0, 0);
    unsigned most = MAX(sample_shared(sample, 1, 1), sample_shared(sample, 2, 2));
    /* A tree has a row for each child too, but parents among them, and weights of any size. */
    bool tree =
        (!sample->whole || facts[1].greatest <= facts[0].greatest + 1) &&
        fmax(facts[1].greatest, facts[2].greatest) > 2 * fmin(facts[1].greatest, facts[2].greatest);
    return (facts[0].counts && !tree) || (facts[0].clock && !facts[1].clock) ||
           (most >= TELLING_ROWS && 2 * sample_shared(sample, 1, 2) >= most && sources > 1 &&
            4 * sample_shared(sample, 0, 1) < MIN(most, sources));
}

/* Spare text is a label only if it is none of the ids, and the ends show themselves by sharing ids
 * or by varying more than it does. */
static weir_status check_spare_text(sniffing *state, unsigned first, weir_error *error) {
    const sample *sample = &state->sample;
    const column_facts *facts = state->facts + first;
    bool blanks = sample->separator == BLANKS, labels = true;
    bool sharing = sample_shared(sample, first, first + 1) > 0;
    unsigned spare = 0;
    for (unsigned column = first + 2; column < state->columns && !sample->key_count; column++)
        if (state->facts[column].sort == SORT_WORD) {
            spare++;
            labels &= !sample_shared(sample, first, column) &&
                      !sample_shared(sample, first + 1, column) &&
                      (sharing || is_repetitive(state, column, first + 1));
        }
    bool numbers = facts[0].sort <= SORT_WHOLE && facts[1].sort <= SORT_WHOLE;
    state->dialect->like_lists |= blanks && spare > 0 && !numbers;
    bool triples = state->columns > first + 2 && facts[0].sort == facts[2].sort &&
                   facts[1].sort == SORT_WORD && !sharing &&
                   (facts[0].sort != SORT_WORD || is_repetitive(state, first + 1, first + 2));
    if (triples && first == 0 && (state->columns == 3 || !blanks))
        return fail_shape(state,
                          "triples, with a relation between the ends (--columns 1,3 reads them so)",
                          error);
    if (numbers || (labels && !triples && !(blanks && spare > 1)))
        return WEIR_OK;
    if (blanks)
        return fail_shape(state,
                          "names with spaces, or lists of neighbours (put a tab between names that "
                          "have spaces; lists are the format `adjacency`)",
                          error);
    return sniffing_fail_ends(state, "there is no header, and more than two columns may be ends",
                              error);
}

/* "vertices edges" above the edges. Whether it counts them is known only at the end. */
static weir_status check_counts(const sniffing *state, weir_error *error) {
    const sample *sample = &state->sample;
    unsigned lines = 0;
    while (lines < MIN(sample->count, 2) && sample->rows[lines].filled == 1 &&
           sample_sort(sample, &sample->rows[lines], 0) == SORT_INTEGER)
        lines++;
    lines = lines ? lines : 1;
    if (lines >= sample->count || sample->rows->filled > 3)
        return WEIR_OK;
    double greatest =
        fmax(sample_column(sample, 0, lines).greatest, sample_column(sample, 1, lines).greatest);
    table_doubts *doubts = &state->dialect->doubts;
    const sample_row *row = sample->rows;
    bool claims = false, bounds = false;
    for (unsigned column = 0; column < row->filled; column++) {
        if (sample_sort(sample, row, column) != SORT_INTEGER)
            return WEIR_OK;
        bounds |= sample_number(sample, 0, column) >= greatest;
        /* The other number bounds the ids. */
        if (sample_number(sample, 0, column == 0) >= greatest && (column != 1 || row->filled == 2))
            doubts->claimed_rows[column] =
                (uint64_t)fmin(fabs(sample_number(sample, 0, column)), 0x1p63);
        claims |= doubts->claimed_rows[column] > 1;
    }
    bool odd = row->filled < sample->width ||
               (row->filled > sample->width && sample_number(sample, 0, 0) >= greatest);
    for (unsigned i = lines; i < sample->count; i++)
        odd &= sample->rows[i].filled == sample->width && (bounds || row->filled == 1);
    if (odd || claims)
        text_fail(state->text, row->at.line, odd ? error : &doubts->counts,
                  "%s looks like counts of the vertices and edges below it (--skip-lines "
                  "%" PRIu64 " skips them%s)",
                  quote_row(row).text, row[lines - 1].at.line,
                  odd ? "" : "; if it is an edge, give --no-header");
    return odd && sample->width > 1 ? WEIR_BAD_INPUT : WEIR_OK;
}

weir_status sniff_punctuation(const sniffing *state, weir_error *error) {
    static const struct {
        const char *pattern, *shape;
        bool headed; /* it may have a header */
    } marks[] = {
        {"[[({]+([!])}])",
         "a program's tuples or lists (write the ids without brackets, or put a tab between them)",
         false},
        {"[[][]'\"0-9]*", "lists of ids in one field (write a row for each edge)", true},
        {"*:", "lists of neighbours (--format adjacency reads those)", false}};
    const sample *sample = &state->sample;
    const unsigned *ends = state->dialect->columns, rows = MIN(sample->count, 4 * TELLING_ROWS);
    for (size_t i = 0; i < LENGTH(marks); i++) {
        if (state->header.cells && !marks[i].headed)
            continue;
        unsigned sources = sample_matching(sample, ends[0], rows, marks[i].pattern);
        unsigned targets = sample_matching(sample, ends[1], rows, marks[i].pattern);
        if (MAX(sources, targets) == rows && MIN(sources, targets) == 0)
            return fail_shape(state, marks[i].shape, error);
    }
    return WEIR_OK;
}

weir_status sniff_shape(sniffing *state, unsigned first, weir_error *error) {
    const sample *sample = &state->sample;
    const column_facts *facts = state->facts + first;
    state->dialect->columns[ROLE_SOURCE] = first;
    state->dialect->columns[ROLE_TARGET] = first + 1;
    if (state->columns < first + 2)
        return WEIR_OK; /* reading the first row says what it lacks */
    TRY(sniff_punctuation(state, error));
    bool integers = !sample->key_count;
    for (unsigned column = first; column < state->columns; column++)
        integers &= state->facts[column].sort <= SORT_WHOLE && !state->facts[column].clock;
    unsigned width = state->columns - first;
    bool each_once = sample_shared(sample, first, first) == sample->count;
    unsigned uneven = 0;
    for (const sample_row *row = sample->rows; row < sample->rows + sample->count; row++)
        uneven += row->filled != sample->width;
    if (!state->header.cells && state->options->header != WEIR_HEADER_NO)
        TRY(check_counts(state, error));
    state->dialect->like_lists =
        each_once && !sample->key_count && !state->header.cells &&
        !(state->options->unweighted && !state->options->ignores_weights) &&
        (width == 2 || facts[2].sort == facts[1].sort);
    if (integers && !uneven && sample->whole && sample->count <= 3 && width > sample->count + 1 &&
        width > 3)
        return fail_shape(state, "a list of sources above a list of targets (write an edge a row)",
                          error);
    if (4 * uneven > sample->count && width > 3 &&
        (sample->numeric || sample->separator == BLANKS) && state->dialect->like_lists)
        return fail_shape(state, "lists of neighbours (--format adjacency reads those)", error);
    for (unsigned end = 0; end < 2; end++)
        if (!may_hold_ids(&facts[end]) && (facts[end].present > 0 || sample->count > 1))
            return sniffing_fail_ends(
                state,
                "there is no header, and the first two columns are empty, or have dates, "
                "fractions or truth values, which are seldom ids",
                error);
    if (first == 0 && ends_come_later(state))
        return sniffing_fail_ends(
            state,
            "there is no header, and the first column may be a row number, a mark or a time, or "
            "begin a list of neighbours for --format adjacency",
            error);
    if (sample->numeric && width > WIDEST_EDGE_LIST)
        return sniffing_fail_ends(
            state, "there is no header, and the rows are as wide as a matrix's", error);
    return check_spare_text(state, first, error);
}

weir_status sniff_zero_cells(const sniffing *state, unsigned weight, weir_error *error) {
    const sample *sample = &state->sample;
    const unsigned *ends = state->dialect->columns;
    unsigned zeros = 0, rows = sample->count;
    for (unsigned row = 0; row < rows && state->facts[weight].zeros > 0; row++)
        zeros += sample_number(sample, row, weight) == 0 &&
                 !field_same(row_cell(&sample->rows[row], ends[0]).text,
                             row_cell(&sample->rows[row], ends[1]).text);
    /* A table that gives a direction is of edges. */
    if (zeros == 0 || state->reading->direction || rows < (state->header.cells ? 4 : 9) ||
        state->options->build.has_min_weight)
        return WEIR_OK;
    unsigned one = sample_shared(sample, ends[0], ends[0]);
    unsigned other = sample_shared(sample, ends[1], ends[1]);
    bool every_pair =
        sample->whole
            ? MIN(one, other) > 1 && (rows == one * other || (one > 3 && rows == one * (other - 1)))
            : rows + 2 * MAX(one, other) > one * other && 4 * zeros > rows && rows <= one * other;
    if (!every_pair)
        return WEIR_OK;
    return text_fail(state->text, sample->rows->at.line, error,
                     "the rows give every pair of ids, as the cells of a matrix do, so those with "
                     "0 in %s may be no edges (--min-weight %s leaves them out)",
                     sniffing_describe(state, weight).text,
                     state->facts[weight].sort == SORT_FRACTION ? "1e-300" : "1");
}
