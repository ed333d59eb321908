/* Judges a first row that does not plainly name the ends. It is a header if it differs in kind from
 * the rows below, and an edge if its cells are spelled as theirs are. */
#include "numbers.h"
#include "sniffing.h"

#include <inttypes.h>
#include <stdio.h>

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

bool sniff_is_like_ids(const sample *sample, unsigned index, const unsigned ends[2]) {
    likeness like = compare_below(sample, index, ends[0], ends[1]);
    return like.numbered || like.recurs;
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
static unsigned count_contrasts(const sniffing *state, const unsigned ends[2], bool *beyond_ends) {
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
        *beyond_ends |= column != ends[0] && column != ends[1];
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

verdict sniff_first_row(const sniffing *state, const unsigned ends[2], bool paired) {
    const sample *sample = &state->sample;
    const sample_row *row = sample->rows;
    bool beyond_ends = false, unsure = false;
    unsigned contrasts = count_contrasts(state, ends, &beyond_ends);
    const dialect *earlier = state->earlier;
    if (beyond_ends || numbers_columns(sample, &unsure) ||
        (earlier && is_header_of(earlier, first_line(row->at).span)) ||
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
    bool plain = true, gap = sample_has_gap_below(sample, 0), lettered = false;
    for (unsigned column = 0; column < row->kept; column++) {
        cell_sort sort = sample_sort(sample, row, column);
        if (!gap && sort != SORT_WORD && sort != SORT_MISSING)
            return DATA;
        bool end = column == ends[0] || column == ends[1];
        likeness like = compare_below(sample, 0, column, end ? ends[0] + ends[1] - column : column);
        if (like.recurs || (end && like.numbered))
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
    return in_doubt && !(earlier && !earlier->header_length) ? PROBABLY_DATA : DATA;
}

void sniff_doubt_first_row(const sniffing *state, verdict verdict, const unsigned ends[2]) {
    table_doubts *doubts = &state->dialect->doubts;
    const sample_row *row = state->sample.rows;
    for (unsigned end = 0; end < 2; end++) {
        text_span text = row_cell(row, ends[end]).text;
        snprintf(doubts->ends[end], sizeof doubts->ends[end], "%.*s", (int)field_length(text),
                 text.start);
    }
    if (verdict == PROBABLY_HEADER)
        text_fail(state->text, row->at.line, &doubts->header,
                  "%s looks like a header, but one of its words is an id further down (give "
                  "--header or --no-header)",
                  quote_row(row).text);
    else if (sample_has_gap_below(&state->sample, 0))
        text_fail(state->text, row->at.line, &doubts->edge,
                  "%s may be a title, since it stands apart and its words occur in no other "
                  "row (--skip-lines %" PRIu64 " skips it, and --no-header reads it as an edge)",
                  quote_row(row).text, row->at.line);
    else
        text_fail(state->text, row->at.line, &doubts->edge,
                  "%s may be a header or an edge, since its words occur in no other row (give "
                  "--header or --no-header)",
                  quote_row(row).text);
}
