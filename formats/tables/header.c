/* Tells titles and a header from data.
 *
 * A line that names the ends is a header, and what lies above it is titles. Otherwise the first
 * line that has the table's shape is judged by the rows below it, and by its own spelling. A line
 * that may be data is never taken for a title. */
#include "fail.h"
#include "numbers.h"
#include "sniffing.h"

#include <inttypes.h>
#include <stdio.h>

#define MOST_TITLES 16
#define TRIED_COLUMNS 64 /* for a pair of names */

#define ID_NAMES "id vertex node vertexid nodeid name"

static bool is_list(const sniffing *state) {
    return state->dialect->kind != TABLE_EDGES;
}

/* The column of an end, as far as that is known before the header. */
static unsigned end_column(const sniffing *state, unsigned end) {
    unsigned chosen = state->dialect->columns[end];
    return chosen != NO_COLUMN ? chosen : is_list(state) ? 0 : end;
}

static unsigned count_numeric_ends(const sniffing *state, const sample_row *row) {
    return (unsigned)is_number(sample_sort(&state->sample, row, end_column(state, 0))) +
           is_number(sample_sort(&state->sample, row, end_column(state, 1)));
}

static bool has_gap_below(const sniffing *state, unsigned index) {
    const sample_row *row = &state->sample.rows[index];
    return index + 1 < state->sample.count && row->after.line < row[1].at.line &&
           line_look_of(row->after.next) == LINE_BARE &&
           (index + 2 == state->sample.count || row[1].after.line == row[2].at.line);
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
    char separators[8] = {sample->separator};
    strcat(separators, USUAL_SEPARATORS);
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

/* An id as its runs of capitals, small letters and digits, and its other bytes: "A9" for "TP53". */
static column_name outline_of(text_span text) {
    column_name outline = {"", ""};
    for (size_t length = 0; text.start < text.end && length + 1 < sizeof outline.words;
         text.start++) {
        char next = *text.start;
        next = (char)(is_digit(next) ? '9' : !is_letter(next) ? next : next < 'a' ? 'A' : 'a');
        if (length == 0 || next != outline.words[length - 1])
            outline.words[length++] = next;
    }
    return outline;
}

/* Whether a cell is the same as another but for its last letter, or with `digits` its last digits.
 */
static bool is_sibling(text_span one, text_span other, bool digits) {
    text_span *both[] = {&one, &other};
    for (unsigned i = 0; i < 2; i++) {
        const char *end = both[i]->end;
        while (digits && both[i]->end > both[i]->start && is_digit(both[i]->end[-1]))
            both[i]->end--;
        both[i]->end -= !digits && end > both[i]->start && is_letter(end[-1]);
        if (both[i]->end == end)
            return false;
    }
    return field_same(one, other);
}

/* What the rows below a line show of its cell in one column. */
typedef struct likeness {
    bool recurs;   /* in that column, or if it is an end, at either end */
    bool numbered; /* "node1" above "node7", or an early letter above another */
    bool lettered; /* "geneA" above "geneC", or "u" above "c" */
    bool outlined; /* it has more than letters, in the same places as an id below */
} likeness;

static likeness compare_below(const sample *sample, unsigned index, unsigned column,
                              unsigned twin) {
    const sample_row *first = &sample->rows[index];
    text_span own = row_cell(first, column).text, line = first_line(first->at).span;
    column_name outline = outline_of(own);
    bool featured = outline.words[strspn(outline.words, "Aa _")] != '\0';
    likeness found = {.lettered = index + 1 == sample->count && field_length(own) == 1};
    for (const sample_row *row = first + 1; row < sample->rows + sample->count; row++) {
        if (field_same(first_line(row->at).span, line))
            continue;
        for (unsigned i = 0; i < 2; i++) {
            text_span other = row_cell(row, i ? twin : column).text;
            found.recurs |= field_length(own) > 0 && field_same(own, other);
            found.numbered |= is_sibling(own, other, true) ||
                              (field_length(own) == 1 && field_length(other) == 1 &&
                               is_letter(*other.start) && lower_case(*own.start) <= 'h');
            found.lettered |= is_sibling(own, other, false);
            found.outlined |= featured && strcmp(outline.words, outline_of(other).words) == 0;
        }
    }
    return found;
}

static void take_header(sniffing *state, unsigned titles, unsigned rows, text_chunk at) {
    state->reading->title_lines += titles;
    state->dialect->header = first_line(at).span;
    state->dialect->body = state->header.after;
    sample_drop(&state->sample, titles + rows);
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
        likeness like = compare_below(sample, i, ends[0], ends[1]);
        if (pair.rank != PAIR_KNOWN && (like.numbered || like.recurs))
            break;
        if (told || state->options->header == WEIR_HEADER_YES || !titles_may_be_rows(state, i)) {
            take_header(state, i, 1, row->at);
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
    if (row->filled < 2 || (row->filled != sample->width && has_gap_below(state, index)))
        return sample->width > 1;
    if (!sample->numeric || is_number(sample_sort(sample, row, 0)))
        return false;
    /* Above numbers, only the last line of words can be the header. */
    bool last = is_number(sample_sort(sample, row + 1, 0));
    return has_gap_below(state, index) ||
           (count_numeric_ends(state, row) == 0 &&
            (!last || (!fits && sample->separator == BLANKS) ||
             (row->filled < sample->width && !sample_column(sample, 0, index + 1).rising)));
}

/* SNAP, NumPy and graph-tool name the columns in a comment just above the rows. */
static bool take_commented_header(sniffing *state) {
    const sample *sample = &state->sample;
    text_chunk comment = state->dialect->body;
    if (comment.line >= sample->rows->at.line)
        return false;
    while (comment.line + 1 < sample->rows->at.line)
        (void)text_next_line(&comment, &(text_line){0});
    text_chunk names = comment;
    if (!is_comment_mark(*names.next))
        return false;
    names.next += strspn(names.next, "#% \t");
    unsigned ends[2] = {0, 0};
    bool named = find_names(state, names, ends).rank &&
                 (state->header.filled == sample->width || ends[0] + ends[1] == 1);
    if (!named) {
        state->header = sample_split(names, sample->separator, state->header_cells);
        named = sample->separator != BLANKS && sample->width > 1 &&
                state->header.filled == sample->width && !field_has(first_line(names).span, ' ') &&
                count_numeric_ends(state, &state->header) == 0;
    }
    if (!named) {
        state->header = (sample_row){0};
        return false;
    }
    while (state->header.kept < MIN(sample->width, SAMPLE_COLUMNS))
        state->header_cells[state->header.kept++] = (cell){.text = field_of_string("?")};
    state->header.count = state->header.filled = MAX(state->header.filled, sample->width);
    take_header(state, 0, 0, comment);
    return true;
}

/* Whether the first row is pandas' numbers for columns that have no names, above other things. */
static bool numbers_columns(const sample *sample, bool *perhaps) {
    const sample_row *row = sample->rows;
    unsigned first = field_length(row_cell(row, 0).text) == 0, unlike = first;
    for (unsigned column = first; column < row->kept; column++) {
        if (sample_number(sample, 0, column) != column - first)
            return false;
        unlike += sample_column(sample, column, 1).sort == SORT_WORD;
    }
    /* Edges that are sorted, or whose ids are given out as they appear, go on with small ids. */
    *perhaps = sample->separator == ',' && sample->count > 3 && sample_number(sample, 1, 0) > 3;
    return unlike > 0 && row->kept >= first + 2;
}

/* How much the first row differs in kind from the rest: it has no number, and words above numbers
 * or dates. One number below an end shows little. */
static unsigned count_contrasts(const sniffing *state, bool *beyond_ends) {
    const sample *sample = &state->sample;
    unsigned contrasts = 0;
    for (unsigned column = 0; column < sample->rows->kept; column++) {
        cell_sort own = sample_sort(sample, sample->rows, column);
        column_facts below = sample_column(sample, column, 1);
        if ((own != SORT_WORD && own != SORT_MISSING) ||
            (column == 0 && is_digit(*sample->rows->cells->text.start)))
            return 0;
        if (own == SORT_MISSING || 2 * below.words >= below.present ||
            (column > 0 && is_list(state) && sample->separator == BLANKS))
            continue;
        contrasts += below.present;
        *beyond_ends |= column != end_column(state, 0) && column != end_column(state, 1);
    }
    return contrasts;
}

/* A name for a column has no address in it, and hardly a digit. */
static bool is_plain_word(text_span text) {
    unsigned digits = 0;
    for (const char *next = text.start; next < text.end; next++)
        digits += is_digit(*next);
    return digits < 2 && !field_has(text, '/') && !field_has(text, '@') &&
           field_length(text) < sizeof((table_doubts *)NULL)->ends[0] && !is_digit(*text.start);
}

typedef enum verdict { DATA, PROBABLY_DATA, UNSURE, PROBABLY_HEADER, HEADER } verdict;

static verdict judge_first_row(sniffing *state, unsigned ends[2]) {
    const sample *sample = &state->sample;
    const sample_row *row = sample->rows;
    bool paired = find_names(state, row->at, ends).rank, beyond_ends = false, unsure = false;
    unsigned contrasts = count_contrasts(state, &beyond_ends);
    text_span earlier = state->earlier ? state->earlier->header : (text_span){0};
    if (beyond_ends || numbers_columns(sample, &unsure) ||
        (earlier.start && field_same(first_line(row->at).span, earlier)) ||
        (row->filled + 1 == sample->width && sample->count > 1 &&
         (paired || row_cell(row + 1, 0).quoted) &&
         sample_column(sample, 0, 1).sort == SORT_INTEGER))
        return HEADER;
    if (is_list(state))
        return contrasts > 0 || (row->filled > 1 && field_length(row->cells->text) == 0) ? HEADER
                                                                                         : DATA;
    if (unsure)
        return UNSURE;
    if (contrasts > 1 || (contrasts == 1 && paired))
        return PROBABLY_HEADER;
    bool plain = true, gap = has_gap_below(state, 0), lettered = false;
    for (unsigned column = 0; column < row->kept; column++) {
        bool end = column == ends[0] || column == ends[1];
        likeness like = compare_below(sample, 0, column, end ? ends[0] + ends[1] - column : column);
        cell_sort sort = sample_sort(sample, row, column);
        if (like.recurs || (end && like.numbered) ||
            (!gap && sort != SORT_WORD && sort != SORT_MISSING))
            return DATA;
        plain &= !end || (is_plain_word(row->cells[column].text) && !like.outlined);
        lettered |= end && like.lettered;
    }
    if (paired && !lettered)
        return PROBABLY_HEADER;
    if (row->filled > 2 && field_length(row->cells->text) == 0 &&
        sample_column(sample, 0, 1).counts)
        return HEADER;
    bool in_doubt = (plain || paired || gap) && row->filled > MAX(ends[0], ends[1]);
    return in_doubt && !(state->earlier && !earlier.start) ? PROBABLY_DATA : DATA;
}

static void raise_doubt(const sniffing *state, verdict verdict, const unsigned ends[2]) {
    table_doubts *doubts = &state->dialect->doubts;
    const sample_row *row = state->sample.rows;
    for (unsigned end = 0; end < 2; end++) {
        text_span text = row_cell(row, ends[end]).text;
        (void)snprintf(doubts->ends[end], sizeof doubts->ends[end], "%.*s", (int)field_length(text),
                       text.start);
    }
    if (verdict == PROBABLY_HEADER)
        (void)text_fail(state->text, row->at.line, &doubts->header,
                        "%s looks like a header, but one of its words is an id further down (give "
                        "--header or --no-header)",
                        quote_row(row).text);
    else if (has_gap_below(state, 0))
        (void)text_fail(state->text, row->at.line, &doubts->edge,
                        "%s may be a title, since it stands apart and its words occur in no other "
                        "row (--skip-lines %" PRIu64
                        " skips it, and --no-header reads it as an edge)",
                        quote_row(row).text, row->at.line);
    else
        (void)text_fail(
            state->text, row->at.line, &doubts->edge,
            "%s may be a header or an edge, since its words occur in no other row (give "
            "--header or --no-header)",
            quote_row(row).text);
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
    while (titles < MOST_TITLES && is_title(state, titles))
        state->dialect->body = sample->rows[titles++].after;
    state->reading->title_lines += titles;
    sample_drop(sample, titles);
    if (wish == WEIR_HEADER_NO)
        return WEIR_OK;
    verdict verdict = judge_first_row(state, ends);
    if (verdict < PROBABLY_HEADER && !(verdict && wish) && take_commented_header(state))
        return WEIR_OK;
    if (!wish && verdict == UNSURE)
        return text_fail(state->text, sample->rows->at.line, error,
                         "%s may be an edge, or the numbers that pandas gives to columns with no "
                         "names (give --header or --no-header)",
                         quote_row(sample->rows).text);
    if (!wish && (verdict == PROBABLY_DATA || verdict == PROBABLY_HEADER))
        raise_doubt(state, verdict, ends);
    if (verdict < PROBABLY_HEADER && !wish) {
        state->header = (sample_row){0};
        return WEIR_OK;
    }
    if (!find_names(state, sample->rows->at, ends).rank)
        state->header = sample_split(sample->rows->at, sample->separator, state->header_cells);
    take_header(state, 0, 1, sample->rows->at);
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
