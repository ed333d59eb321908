/* Tells titles and a header from data.
 *
 * A line that names the ends is a header, and what lies above it is titles. Otherwise the first
 * line that has the table's shape is judged by the rows below it, and by its own spelling. A line
 * that may be data is never taken for a title. */
#include "fail.h"
#include "numbers.h"
#include "sniffing.h"

#include <inttypes.h>

#define MOST_TITLES 16
#define TRIED_COLUMNS 64 /* for a pair of names */

#define ID_NAMES VERTEX_NAMES " name"

/* The column of an end, as far as that is known before the header. */
static unsigned end_column(const sniffing *state, unsigned end) {
    unsigned chosen = state->dialect->columns[end];
    return chosen != NO_COLUMN ? chosen : is_list(state) ? 0 : end;
}

static unsigned count_numeric_ends(const sniffing *state, const sample_row *row) {
    return (unsigned)is_number(sample_sort(&state->sample, row, end_column(state, 0))) +
           is_number(sample_sort(&state->sample, row, end_column(state, 1)));
}

/* Splits a line as a header, and says how surely it names the ids. `ends` gets their columns. */
static name_pair try_names(sniffing *state, text_chunk at, char separator, unsigned ends[2]) {
    sample_row *header = &state->header;
    *header = sample_split(at, separator, state->header_cells);
    unsigned columns = MIN(header->kept, TRIED_COLUMNS);
    name_pair best = {0}, known = {PAIR_KNOWN, true};
    if (state->chosen[0].start || state->chosen[1].start) {
        for (unsigned end = 0; end < 2; end++)
            if (state->chosen[end].start && sniffing_find(state, state->chosen[end]) == NO_COLUMN)
                return best;
        return known;
    }
    for (unsigned i = 0; i < columns; i++) {
        state->names[i] = column_name_of(header->cells[i].text);
        if (is_list(state) && field_is_among(field_of_string(state->names[i].letters), ID_NAMES))
            return known;
    }
    for (unsigned i = 0; i < columns * columns && !is_list(state); i++) {
        name_pair pair = names_pair(&state->names[i / columns], &state->names[i % columns]);
        if (pair.rank + 8 * pair.worded > best.rank + 8 * best.worded) {
            best = pair;
            ends[0] = i / columns;
            ends[1] = i % columns;
        }
    }
    return best;
}

/* A header may have another separator than the rows. Between blanks, where any sentence has cells,
 * it must be as wide as they are, or one short. */
static name_pair find_names(sniffing *state, text_chunk at, unsigned ends[2]) {
    const sample *sample = &state->sample;
    char separators[] = " " USUAL_SEPARATORS;
    *separators = sample->separator;
    for (const char *separator = separators; *separator; separator++) {
        if (separator > separators && *separator != BLANKS &&
            !field_has(first_line(at).span, *separator))
            continue;
        name_pair pair = try_names(state, at, *separator, ends);
        unsigned filled = state->header.filled;
        bool fits = filled == sample->width || (filled + 1 == sample->width && filled > 1);
        if (pair.rank &&
            (fits || (*separator != BLANKS && (separator == separators || filled > 1))))
            return pair;
    }
    state->header = (sample_row){0};
    return (name_pair){0};
}

/* Takes the line `at` for the header, and drops the sample's first `rows`. */
static void take_header(sniffing *state, text_chunk at, unsigned rows) {
    dialect *dialect = state->dialect;
    dialect->header = at;
    dialect->header_length = field_length(first_line(at).span);
    dialect->header_hash = XXH3_64bits(at.next, dialect->header_length);
    dialect->body = state->header.after;
    sample_drop(&state->sample, rows);
}

/* Whether the lines above one are all, in shape and place, rows of text like those below it. */
static bool titles_may_be_rows(const sniffing *state, unsigned index) {
    const sample *sample = &state->sample;
    for (const sample_row *row = sample->rows; row < sample->rows + index; row++)
        if (row->filled != state->header.filled || row->after.line != row[1].at.line ||
            line_look_of(row->at.next) == LINE_MARKED)
            return false;
    return index > 0 &&
           (index + 1 == sample->count || count_numeric_ends(state, &sample->rows[index + 1]) < 2);
}

static weir_status find_named_header(sniffing *state, weir_error *error) {
    const sample *sample = &state->sample;
    bool told = state->chosen[0].start || state->chosen[1].start;
    for (unsigned i = 0; i < MIN(sample->count, MOST_TITLES + 1); i++) {
        const sample_row *row = &sample->rows[i];
        unsigned ends[2] = {0, 0};
        name_pair pair = find_names(state, row->at, ends);
        bool numbers = count_numeric_ends(state, row) == 2;
        if (!pair.worded && numbers && !told)
            break;
        if (!pair.worded)
            continue;
        if (pair.rank != PAIR_KNOWN && sniff_is_like_ids(sample, i, ends))
            break;
        if (told || state->options->header == WEIR_HEADER_YES || !titles_may_be_rows(state, i)) {
            take_header(state, row->at, i + 1);
            return WEIR_OK;
        }
        if (is_list(state) || pair.rank != PAIR_KNOWN)
            break;
        return text_fail(state->text, row->at.line, error,
                         "%s may be a header below titles, or an edge below others (give --header "
                         "or --no-header)",
                         quote_row(row).text);
    }
    state->header = (sample_row){0};
    if (!told)
        return WEIR_OK;
    return text_fail(state->text, sample->rows->at.line, error,
                     "no header has the names given to --columns; the file opens with %s (give "
                     "names from its header, or numbers from 1)",
                     quote_row(sample->rows).text);
}

static bool is_title(const sniffing *state, unsigned index) {
    const sample *sample = &state->sample;
    const sample_row *row = &sample->rows[index];
    if (index + 1 == sample->count || row->count == 0 ||
        is_digit(*field_trim(first_line(row->at).span).start))
        return false;
    if (is_list(state))
        return count_numeric_ends(state, row + 1) == 0 && index + 2 < sample->count &&
               sample_column(sample, 0, index + 2).sort == SORT_INTEGER && row->filled == 1 &&
               sample_column(sample, 0, index).present > 2 * (index + 2);
    bool fits = row->filled <= sample->width && row->filled + 1 >= sample->width;
    if (row->filled < 2 || (row->filled != sample->width && sample_has_gap_below(sample, index)))
        return sample->width > 1;
    if (!sample->numeric || is_number(sample_sort(sample, row, 0)))
        return false;
    if (sample->separator == BLANKS &&
        strchr("/;*!", *row->at.next)) /* another language's comment */
        return true;
    /* Above numbers, only the last line of words can be the header. */
    bool last = is_number(sample_sort(sample, row + 1, 0));
    return sample_has_gap_below(sample, index) ||
           (count_numeric_ends(state, row) == 0 &&
            (!last || (!fits && sample->separator == BLANKS) ||
             (row->filled < sample->width && !sample_column(sample, 0, index + 1).rising)));
}

/* SNAP, NumPy and graph-tool name the columns in a comment just above the rows, and so does TNTP,
 * whose mark is ~. The search starts at `comment`. */
static bool take_commented_header(sniffing *state, text_chunk comment) {
    const sample *sample = &state->sample;
    while (comment.line + 1 < sample->rows->at.line)
        text_next_line(&comment, NULL);
    if (comment.line >= sample->rows->at.line || !strchr("#%~", *comment.next))
        return false;
    text_chunk names = comment;
    names.next += strspn(names.next, "#%~ \t");
    unsigned ends[2] = {0, 0};
    bool named = find_names(state, names, ends).rank &&
                 (state->header.filled == sample->width || ends[0] + ends[1] == 1);
    if (!named) {
        state->header = sample_split(names, sample->separator, state->header_cells);
        named = sample->separator != BLANKS && sample->width > 1 &&
                state->header.filled == sample->width && !field_has(first_line(names).span, ' ') &&
                count_numeric_ends(state, &state->header) == 0;
    }
    if (!named)
        return false;
    while (state->header.kept < MIN(sample->width, SAMPLE_COLUMNS))
        state->header_cells[state->header.kept++] = (cell){.text = field_of_string("?")};
    state->header.count = state->header.filled = MAX(state->header.filled, sample->width);
    take_header(state, comment, 0);
    return true;
}

/* R leaves the column of row names without a name. Other rows that are too wide are faults. */
static weir_status name_row_names(sniffing *state, weir_error *error) {
    const sample *sample = &state->sample;
    sample_row *header = &state->header;
    if (sample->count == 0 || header->count + 1 != sample->width || header->kept == SAMPLE_COLUMNS)
        return WEIR_OK;
    column_facts facts = sample_column(sample, 0, 0);
    bool quoted = facts.quoted == sample->count && header->cells->quoted;
    if (sample_shared(sample, 0, 0) < sample->count ||
        !(quoted || (facts.rising && !is_list(state))))
        return WEIR_OK;
    bool paired = false;
    for (unsigned i = 1; i < header->kept; i++) {
        column_name one = column_name_of(header->cells[i - 1].text);
        column_name other = column_name_of(header->cells[i].text);
        paired |= names_pair(&one, &other).rank || names_pair(&other, &one).rank;
    }
    if (sample->separator == BLANKS && !quoted && !paired && !state->options->columns)
        return text_fail(state->text, header->at.line, error,
                         "%s is one field short of the rows, so it may be a title, or a header "
                         "above row names (--skip-lines %" PRIu64 " skips a title, and --columns "
                         "2,3 passes over row names)",
                         quote_row(header).text, header->at.line);
    memmove(state->header_cells + 1, state->header_cells, header->kept++ * sizeof(cell));
    state->header_cells[0] = (cell){.text = field_of_string("")};
    header->count++;
    header->filled++;
    return WEIR_OK;
}

static weir_status find_other_header(sniffing *state, weir_error *error) {
    sample *sample = &state->sample;
    weir_header wish = state->options->header;
    unsigned titles = 0, ends[2] = {end_column(state, 0), end_column(state, 1)};
    text_chunk top = state->dialect->body;
    while (titles < MOST_TITLES && is_title(state, titles))
        state->dialect->body = sample->rows[titles++].after;
    sample_drop(sample, titles);
    if (wish == WEIR_HEADER_NO)
        return WEIR_OK;
    bool paired = find_names(state, sample->rows->at, ends).rank;
    verdict verdict = sniff_first_row(state, ends, paired);
    if (verdict < PROBABLY_HEADER && !(verdict && wish) && take_commented_header(state, top))
        return WEIR_OK;
    state->header = (sample_row){0};
    if (!wish && verdict == UNSURE)
        return text_fail(state->text, sample->rows->at.line, error,
                         "%s may be an edge, or the numbers that pandas gives to columns with no "
                         "names (give --header or --no-header)",
                         quote_row(sample->rows).text);
    if (!wish && (verdict == PROBABLY_DATA || verdict == PROBABLY_HEADER))
        sniff_doubt_first_row(state, verdict, ends);
    if (verdict < PROBABLY_HEADER && !wish)
        return WEIR_OK;
    if (!find_names(state, sample->rows->at, ends).rank)
        state->header = sample_split(sample->rows->at, sample->separator, state->header_cells);
    take_header(state, sample->rows->at, 1);
    return WEIR_OK;
}

weir_status sniff_header(sniffing *state, weir_error *error) {
    const sample_row *first = state->sample.rows;
    if (field_begins(first_line(first->at).span, field_of_string("\u250c\u2500")))
        return text_fail(state->text, first->at.line, error,
                         "this table was drawn for a screen, and may lack rows (save it as CSV)");
    if (state->options->header != WEIR_HEADER_NO)
        TRY(find_named_header(state, error));
    if (!state->header.cells)
        TRY(find_other_header(state, error));
    return state->header.cells ? name_row_names(state, error) : WEIR_OK;
}
