/* Chooses the columns that hold ids: by the options, by a pair of names, or because no others can.
 */
#include "fail.h"
#include "numbers.h"
#include "sniffing.h"

#include <stdlib.h>

static bool is_index(const sniffing *state, unsigned column) {
    const char *name = state->names[column].letters;
    /* R calls one that it has read back "X" or "...1". */
    return name_sense_of(&state->names[column]) == SENSE_INDEX ||
           (state->facts[column].counts && state->columns > column + 2 &&
            field_is_among(field_of_string(name), "x 1") &&
            strcmp(state->names[column + 1].letters, "y") != 0);
}

/* V1, V2, V3 and column0, column1, column2 say no more than their places do. */
static bool only_numbers_columns(const sniffing *state, unsigned first) {
    const char *name = state->names[first].letters;
    size_t stem = strcspn(name, "0123456789");
    for (unsigned column = first; column < state->columns; column++) {
        const char *other = state->names[column].letters;
        if (strncmp(name, other, stem) != 0 || !is_digit(other[stem]) ||
            strtoul(other + stem, NULL, 10) != strtoul(name + stem, NULL, 10) + column - first)
            return false;
    }
    return state->columns > first + 2 || stem == 0;
}

typedef struct column_pair {
    unsigned source, target;
    pair_rank rank;
} column_pair;

/* Known names overrule what the columns hold, as ids such as 0704.0001 resemble fractions. But
 * beside other columns, "from" and "to" above dates are a period. */
static column_pair pair_at(const sniffing *state, unsigned source, unsigned target) {
    column_pair pair = {source, target,
                        names_pair(&state->names[source], &state->names[target]).rank};
    bool period = state->columns > 3 && strcmp(state->names[source].letters, "from") == 0;
    for (unsigned end = 0; end < 2; end++) {
        const column_facts *facts = &state->facts[end ? target : source];
        if (!may_hold_ids(facts) && facts->present > 0 &&
            (pair.rank != PAIR_KNOWN || (period && facts->sort != SORT_FRACTION)))
            pair.rank = PAIR_NONE;
    }
    return pair;
}

/* The surest pair is the ends, unless another is as sure, or comes first and may be more than
 * titles. Returns false then. */
static bool find_pair(const sniffing *state, column_pair *best) {
    *best = (column_pair){0};
    bool alone = true;
    unsigned first = NO_COLUMN;
    for (unsigned source = 0; source < state->columns; source++)
        for (unsigned target = 0; target < state->columns; target++) {
            column_pair pair = pair_at(state, source, target);
            if (pair.rank > PAIR_TITLES)
                first = MIN(first, MIN(pair.source, pair.target));
            alone = pair.rank > best->rank || (alone && (!pair.rank || pair.rank < best->rank));
            *best = pair.rank > best->rank ? pair : *best;
        }
    return alone && first >= MIN(best->source, best->target);
}

/* With no pair of names, the ends are the two columns that are left when those that hold other
 * things are set aside, or the first two if they alone share text ids. */
static bool find_only_two(const sniffing *state, unsigned *ends) {
    unsigned found = 0;
    for (unsigned column = 0; column < state->columns; column++) {
        name_sense sense = name_sense_of(&state->names[column]);
        bool tag = sense == SENSE_TAG ||
                   field_is_among(field_of_string(state->names[column].letters), "id key edgeid");
        bool numbers = state->facts[column].sort <= SORT_WHOLE;
        if (is_index(state, column) || !may_hold_ids(&state->facts[column]) ||
            (numbers && sense >= SENSE_WEIGHT && sense <= SENSE_TIME && state->columns > 2) ||
            (tag && found == 2))
            continue;
        if (found < 2) {
            ends[found++] = column;
            continue;
        }
        if (state->facts[ends[0]].sort != SORT_WORD ||
            !sample_shared(&state->sample, ends[0], ends[1]) ||
            sample_shared(&state->sample, ends[0], column) ||
            sample_shared(&state->sample, ends[1], column))
            return false;
    }
    /* Gephi's columns with the target left out, or its table of nodes. */
    return found == 2 && !field_is_among(field_of_string(state->names[ends[1]].letters),
                                         strcmp(state->names[ends[0]].letters, "id") == 0
                                             ? "type label name title"
                                             : "type");
}

static weir_status find_named_ends(sniffing *state, weir_error *error) {
    unsigned *ends = state->dialect->columns, first = 0;
    while (first + 1 < state->columns && is_index(state, first))
        first++;
    column_pair pair;
    bool alone = find_pair(state, &pair);
    if (pair.rank != PAIR_KNOWN)
        TRY(sniff_matrix(state, first, error));
    if (only_numbers_columns(state, first))
        return sniff_shape(state, first, error);
    if (!alone)
        return sniffing_fail_ends(state, "more than one pair of names may be the ends", error);
    ends[ROLE_SOURCE] = pair.source;
    ends[ROLE_TARGET] = pair.target;
    if (!pair.rank && !find_only_two(state, ends))
        return sniffing_fail_ends(state, "the header does not say which columns are the ends",
                                  error);
    unsigned source = ends[ROLE_SOURCE], target = ends[ROLE_TARGET];
    if (!state->options->bipartite && state->facts[source].sort <= SORT_WHOLE &&
        state->facts[target].sort <= SORT_WHOLE &&
        names_differ_in_kind(&state->names[source], &state->names[target]))
        text_fail(state->text, state->header.at.line, &state->dialect->doubts.sides,
                  "%s and %s seem to be different kinds of id, and share numbers (--bipartite "
                  "keeps them apart; if they are one kind, give --columns %u,%u)",
                  sniffing_describe(state, source).text, sniffing_describe(state, target).text,
                  source + 1, target + 1);
    return sniff_punctuation(state, error);
}

/* A list with no header may be of bare names, which only a tab can end. */
static weir_status settle_list_separator(sniffing *state, weir_error *error) {
    const sample *sample = &state->sample;
    bool header = state->header.cells != NULL, parted = !header || state->header.count > 1;
    unsigned spaced = 0;
    for (const sample_row *row = sample->rows; row < sample->rows + sample->count; row++) {
        parted &= header || row->count > 1 || state->facts[0].sort == SORT_INTEGER;
        spaced += row->count > 1 && !row->cells->quoted && row->cells[1].text.start[-1] == ' ';
    }
    bool numbers = state->facts[0].sort <= SORT_WHOLE;
    if (state->options->delimiter)
        return WEIR_OK;
    if (sample->separator == BLANKS ? !numbers && !(header && parted) : !parted)
        state->dialect->separator = '\t';
    else if (state->dialect->kind == TABLE_VERTICES && sample->separator == ',' && !header &&
             !numbers && spaced == sample->count)
        return text_fail(state->text, sample->rows->at.line, error,
                         "%s may be one id, or an id and more (put a header above the list: `id`, "
                         "or `id,label`)",
                         quote_row(sample->rows).text);
    return WEIR_OK;
}

static unsigned find_list_id(const sniffing *state) {
    unsigned best = 0, best_rank = 0;
    for (unsigned column = 0; column < state->columns && state->header.cells; column++) {
        const column_name *name = &state->names[column];
        text_span letters = field_of_string(name->letters);
        bool leads = column == 0 || is_index(state, column - 1);
        unsigned rank =
            field_is_among(letters, VERTEX_NAMES)       ? 4
            : leads && name_sense_of(name) == SENSE_KEY ? 3
            : field_is_among(letters, "name") && (leads || state->dialect->kind != TABLE_LABELS)
                ? 2
                : !is_index(state, column) && name_sense_of(name) != SENSE_WEIGHT;
        if (rank > best_rank) {
            best = column;
            best_rank = rank;
        }
    }
    return best;
}

weir_status sniff_ends(sniffing *state, weir_error *error) {
    unsigned *columns = state->dialect->columns;
    if (is_list(state)) {
        columns[ROLE_SOURCE] = find_list_id(state);
        return settle_list_separator(state, error);
    }
    for (column_role role = 0; role <= ROLE_WEIGHT; role++)
        if (state->chosen[role].start &&
            (columns[role] = sniffing_find(state, state->chosen[role])) == NO_COLUMN)
            return sniffing_fail_ends(state, "no header has the names given to --columns", error);
    if (state->options->columns)
        return columns[ROLE_SOURCE] != columns[ROLE_TARGET]
                   ? WEIR_OK
                   : sniffing_fail_ends(state, "--columns gives one column for both ends", error);
    if (state->header.cells)
        return find_named_ends(state, error);
    TRY(sniff_matrix(state, 0, error));
    return sniff_shape(state, 0, error);
}
