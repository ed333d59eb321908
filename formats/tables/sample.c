/* Finds the separator that gives the most rows one width, and keeps the cells that it gives. */
#include "sample.h"

#include "numbers.h"

#include <fnmatch.h>
#include <math.h>
#include <xxhash.h>

#define TRIAL_ROWS 100 /* for each separator */

static sample_row split(tokenizer *tokens, cell *cells) {
    sample_row row = {.at = tokens->rest, .cells = cells};
    for (cell next; tokenizer_next(tokens, &next);) {
        if (row.kept < SAMPLE_COLUMNS)
            cells[row.kept++] = next;
        row.filled = field_length(next.text) > 0 ? tokens->count : row.filled;
    }
    row.count = tokens->count;
    row.after = tokenizer_finish(tokens);
    return row;
}

sample_row sample_split(text_chunk at, char separator, cell *cells) {
    tokenizer tokens = tokenizer_start(at, separator, true);
    return split(&tokens, cells);
}

cell row_cell(const sample_row *row, unsigned column) {
    return column < row->kept ? row->cells[column] : (cell){.text = {row->at.next, row->at.next}};
}

cell_sort sample_sort(const sample *sample, const sample_row *row, unsigned column) {
    return cell_sort_of(row_cell(row, column), sample->locale);
}

bool sample_has_gap_below(const sample *sample, unsigned index) {
    const sample_row *row = &sample->rows[index];
    return index + 1 < sample->count && row->after.line < row[1].at.line &&
           line_look_of(row->after.next) == LINE_BARE &&
           (index + 2 == sample->count || row[1].after.line == row[2].at.line);
}

static void spread_attributes(sample *sample, sample_row *row, cell *cells) {
    text_span rest = cells[2].text, key, value;
    for (row->kept = 2; attribute_next(&rest, &key, &value);) {
        unsigned k = 0;
        while (k < sample->key_count && !field_equals(sample->keys[k], key))
            k++;
        if (k == SAMPLE_KEYS)
            continue;
        sample->keys[k] = key;
        sample->key_count = MAX(sample->key_count, k + 1);
        while (row->kept < k + 3)
            cells[row->kept++] = (cell){.text = {key.start, key.start}};
        cells[k + 2] = (cell){.text = value};
    }
}

/* Lines that begin with # or % are rows if they have `marked_width`, or any if that is 1. */
static void fill(sample *sample, text_chunk at, unsigned most, unsigned marked_width) {
    sample->rows = sample->row_pool;
    sample->count = sample->key_count = 0;
    cell *cells = sample->cell_pool;
    while (at.next < at.end && sample->count < most && cells < sample->cell_pool + SAMPLE_CELLS) {
        line_look look = line_look_of(at.next);
        tokenizer tokens = tokenizer_start(at, sample->separator, true);
        sample_row row = look == LINE_COMMENT ? (sample_row){0} : split(&tokens, cells);
        bool wanted = look == LINE_MARKED ? marked_width == 1 || row.filled == marked_width
                                          : look == LINE_ORDINARY || row.filled > 1;
        if (!wanted) {
            text_next_line(&at, NULL);
            continue;
        }
        if (row.kept == 3 && cells[2].attributes)
            spread_attributes(sample, &row, cells);
        row.count = tokens.bad_quote ? 0 : row.count;
        sample->rows[sample->count++] = row;
        cells += row.kept;
        at = row.after;
    }
    sample->whole = at.next == at.end;
}

/* Sets the width, and returns how many rows agree on their number of cells. */
static unsigned measure(sample *sample) {
    unsigned tally[SAMPLE_COLUMNS + 1] = {0}, widths[SAMPLE_COLUMNS + 1] = {0}, best = 0,
                                    numbers = 0;
    for (const sample_row *row = sample->rows; row < sample->rows + sample->count; row++) {
        unsigned count = MIN(row->count, SAMPLE_COLUMNS);
        widths[count] = MAX(widths[count], row->filled);
        if (count > 1 && ++tally[count] >= tally[best])
            best = count;
        cell_sort one = sample_sort(sample, row, 0), other = sample_sort(sample, row, 1);
        numbers += count > 1 &&
                   (sample->separator == BLANKS ||
                    field_has(first_line(row->at).span, sample->separator)) &&
                   is_number(one) && other <= SORT_FRACTION;
    }
    sample->width = best ? widths[best] : 1;
    sample->numeric = numbers > 0 && 2 * numbers >= sample->count;
    return tally[best];
}

/* Names hold spaces too often for blanks to compete on width: they are the answer if they give
 * numbers or attributes, or if no other separator parts half the rows. */
static char find_separator(sample *sample, text_chunk at, unsigned marked_width) {
    char best = BLANKS;
    double best_share = 0;
    for (const char *separator = USUAL_SEPARATORS; *separator; separator++) {
        if (*separator != BLANKS && !memchr(at.next, *separator, (size_t)(at.end - at.next)))
            continue;
        sample->separator = *separator;
        fill(sample, at, TRIAL_ROWS, marked_width);
        unsigned agreeing = measure(sample), parted = 0, with_separator = 0;
        for (const sample_row *row = sample->rows; row < sample->rows + sample->count; row++) {
            parted += row->count > 1;
            with_separator += field_has((text_span){row->at.next, row->after.next}, *separator);
        }
        if (with_separator == 0 && *separator != BLANKS)
            continue;
        if (sample->numeric || sample->key_count > 0)
            return *separator;
        /* A header may have another separator, so the last row breaks a tie. */
        bool last = sample->count > 0 && sample->rows[sample->count - 1].count > 1;
        double share = (agreeing + 0.5 * last) / MAX(sample->count, 1);
        if (*separator != BLANKS && 2 * parted >= sample->count && share > best_share) {
            best = *separator;
            best_share = share;
        }
    }
    return best;
}

void sample_take(sample *sample, text_chunk at, bool ends, char separator) {
    sample->separator = BLANKS;
    fill(sample, at, 1, 0);
    unsigned marked_width = sample->count == 0; /* with no other rows, those are the table */
    sample->separator = (char)(separator ? separator : find_separator(sample, at, marked_width));
    fill(sample, at, TRIAL_ROWS, marked_width);
    unsigned agreeing = measure(sample);
    if (marked_width && 2 * agreeing <= sample->count && separator != '\t')
        fill(sample, at, 0, 0);
    else
        fill(sample, at, SAMPLE_ROWS, sample->numeric ? 0 : sample->width);
    sample->whole &= ends;
    (void)measure(sample);
}

void sample_drop(sample *sample, unsigned count) {
    sample->rows += count;
    sample->count -= count;
    if (count > 0 && sample->count > 0)
        (void)measure(sample);
}

double sample_number(const sample *sample, unsigned row, unsigned column) {
    double value;
    text_span text = row_cell(&sample->rows[row], column).text;
    return number_parse_real(text, ",", sample->locale, &value) ? value : NAN;
}

column_facts sample_column(const sample *sample, unsigned column, unsigned first) {
    column_facts facts = {.rising = true, .counts = true, .clock = true, .greatest = -INFINITY};
    unsigned tally[SORTS] = {0};
    double start = first < sample->count ? sample_number(sample, first, column) : 0;
    for (unsigned i = first; i < sample->count; i++) {
        cell cell = row_cell(&sample->rows[i], column);
        cell_sort sort = cell_sort_of(cell, sample->locale);
        double value = is_number(sort) ? sample_number(sample, i, column) : NAN;
        facts.counts &= (start == 0 || start == 1) && value == start + (i - first);
        if (sort == SORT_MISSING || (sample->numeric && sample->rows[i].count < 2))
            continue;
        tally[is_number(sort) ? SORT_INTEGER : sort]++;
        tally[SORT_WHOLE] += sort == SORT_WHOLE;
        tally[SORT_FRACTION] += sort == SORT_FRACTION;
        facts.present++;
        facts.quoted += cell.quoted;
        facts.zeros += value == 0;
        facts.bare_blanks |= sort != SORT_INTEGER && !cell.quoted && field_has(cell.text, ' ');
        facts.rising &= value >= facts.greatest;
        facts.clock &= (value > 3e8 && value < 2.5e9) || (value > 3e11 && value < 2.5e12);
        facts.greatest = value > facts.greatest ? value : facts.greatest;
        if (sort != SORT_INTEGER && facts.decimal_mark != ',' &&
            (field_has(cell.text, ',') || field_has(cell.text, '.')))
            facts.decimal_mark = field_has(cell.text, ',') ? ',' : '.';
    }
    facts.sort = facts.present ? SORT_WORD : SORT_MISSING;
    for (cell_sort sort = SORT_DATE; sort <= SORT_AMOUNT; sort++)
        if (tally[sort] > 0 &&
            2 * (tally[sort] + (sort == SORT_AMOUNT) * tally[SORT_INTEGER]) > facts.present)
            facts.sort = sort;
    facts.words = tally[SORT_WORD];
    if (tally[SORT_INTEGER] > 0 && 2 * tally[SORT_INTEGER] >= facts.present &&
        facts.sort != SORT_AMOUNT)
        facts.sort = tally[SORT_FRACTION] ? SORT_FRACTION
                     : tally[SORT_WHOLE]  ? SORT_WHOLE
                                          : SORT_INTEGER;
    return facts;
}

unsigned sample_matching(const sample *sample, unsigned column, unsigned rows,
                         const char *pattern) {
    unsigned count = 0;
    for (unsigned i = 0; i < rows; i++) {
        text_span text = row_cell(&sample->rows[i], column).text;
        char copy[64] = "";
        memcpy(copy, text.start, MIN(field_length(text), sizeof copy - 1));
        count += fnmatch(pattern, copy, FNM_EXTMATCH) == 0;
    }
    return count;
}

/* The place of a cell's hash in a table with room for twice the rows, or NULL if it is empty. */
static uint64_t *place_of(uint64_t *table, size_t size, cell cell, uint64_t *hash) {
    *hash = XXH3_64bits(cell.text.start, field_length(cell.text)) | 3;
    size_t slot = (*hash >> 2) % size;
    while (table[slot] && (table[slot] | 3) != *hash)
        slot = (slot + 1) % size;
    return field_length(cell.text) > 0 ? &table[slot] : NULL;
}

unsigned sample_shared(const sample *sample, unsigned one, unsigned other) {
    uint64_t table[2 * SAMPLE_ROWS] = {0}, hash, *place;
    unsigned shared = 0;
    for (unsigned i = 0; i < sample->count; i++)
        if ((place = place_of(table, LENGTH(table), row_cell(&sample->rows[i], one), &hash)))
            *place = hash;
    for (unsigned i = 0; i < sample->count; i++)
        if ((place = place_of(table, LENGTH(table), row_cell(&sample->rows[i], other), &hash)) &&
            *place == hash) {
            *place -= 1; /* it is counted */
            shared++;
        }
    return shared;
}
