/* Chooses the columns besides the ends: the weight, which is the one that is named so or the only
 * one of numbers, Gephi's type and pgRouting's reverse cost. */
#include "fail.h"
#include "file_names.h"
#include "sniffing.h"

#include <stdio.h>

static unsigned find_named(const sniffing *state, const char *names) {
    const unsigned *ends = state->dialect->columns;
    for (const char *rest = names; *rest;) {
        text_span name = field_next_word(&rest);
        for (unsigned column = 0; column < state->columns; column++)
            if (column != ends[ROLE_SOURCE] && column != ends[ROLE_TARGET] &&
                field_equals(field_of_string(state->names[column].letters), name))
                return column;
    }
    return NO_COLUMN;
}

/* Gephi's Type column says it for each edge, and the first speaks for all. */
static void find_direction(const sniffing *state) {
    dialect *dialect = state->dialect;
    reading *reading = state->reading;
    unsigned column = find_named(state, "type");
    if (!state->header.cells || column == NO_COLUMN || state->options->build.direction)
        return;
    dialect->columns[ROLE_TYPE] = column;
    text_span type = row_cell(state->sample.rows, column).text;
    if (!reading->direction && field_is_among(type, "undirected directed"))
        reading->direction = field_is_among(type, "directed") ? WEIR_DIRECTED : WEIR_UNDIRECTED;
    dialect->undirected = reading->direction == WEIR_UNDIRECTED;
}

/* How fit a column is to hold the weights. */
typedef enum fitness { UNFIT, MOMENT, PERHAPS, NUMERIC, NAMED } fitness;

static fitness fitness_of(const sniffing *state, unsigned column) {
    const column_facts *facts = &state->facts[column];
    const unsigned *ends = state->dialect->columns;
    bool has_name = state->header.cells || state->sample.key_count;
    name_sense sense = name_sense_of(&state->names[column]);
    if (column == ends[ROLE_SOURCE] || column == ends[ROLE_TARGET] ||
        (column < ends[ROLE_SOURCE] && sense != SENSE_WEIGHT &&
         (sense == SENSE_INDEX || facts->counts)))
        return UNFIT;
    if (sense == SENSE_WEIGHT)
        return NAMED;
    if (sense >= SENSE_TAG || !(is_number(facts->sort) || facts->sort == SORT_AMOUNT))
        return UNFIT;
    return sense == SENSE_MOMENT || facts->clock                             ? MOMENT
           : sense == SENSE_TIME || (facts->sort == SORT_AMOUNT && has_name) ? PERHAPS
                                                                             : NUMERIC;
}

/* Returns the column, or else NO_COLUMN and says in the reading which there were to choose from. */
static unsigned choose(const sniffing *state, fitness *best) {
    unsigned chosen = find_named(state, "weight weights edgeweight");
    name_list candidates = {0};
    *best = chosen == NO_COLUMN ? UNFIT : NAMED;
    if (chosen != NO_COLUMN)
        return chosen;
    for (unsigned column = 0; column < state->columns; column++)
        *best = MAX(*best, fitness_of(state, column));
    for (unsigned column = 0; column < state->columns && *best; column++)
        if (fitness_of(state, column) >= (*best == NUMERIC ? PERHAPS : *best)) {
            name_list_add(&candidates, sniffing_describe(state, column).text);
            chosen = column;
        }
    if (!*best || (candidates.count == 1 && *best >= NUMERIC))
        return chosen;
    const unsigned *ends = state->dialect->columns;
    snprintf(state->reading->weight_doubt, sizeof state->reading->weight_doubt,
             "%.300s %s (--columns %u,%u,WEIGHT names the weight, and --unweighted makes "
             "each edge weigh 1)",
             candidates.text,
             *best == MOMENT        ? "may tell when an edge was made, and not its weight"
             : candidates.count > 1 ? "may each be the weight"
                                    : "may or may not be the weight",
             ends[ROLE_SOURCE] + 1, ends[ROLE_TARGET] + 1);
    return NO_COLUMN;
}

static weir_status find_list_value(const sniffing *state, weir_error *error) {
    dialect *dialect = state->dialect;
    bool labels = dialect->kind == TABLE_LABELS;
    unsigned *column = &dialect->columns[ROLE_WEIGHT], numeric = 0;
    *column = find_named(state, labels ? "label name title" : "weight value");
    for (unsigned other = 0; other < state->columns; other++)
        numeric += fitness_of(state, other) > UNFIT;
    if (*column == NO_COLUMN && !labels && numeric > 1 && state->header.cells)
        return text_fail(state->text, state->header.at.line, error,
                         "%s has more than one column that may be the values (call one `weight`)",
                         quote_row(&state->header).text);
    *column = *column == NO_COLUMN ? dialect->columns[ROLE_SOURCE] + 1 : *column;
    return WEIR_OK;
}

weir_status sniff_weights(sniffing *state, weir_error *error) {
    dialect *dialect = state->dialect;
    const weir_import_options *options = state->options;
    const sample *sample = &state->sample;
    reading *reading = state->reading;
    if (is_list(state))
        return dialect->kind == TABLE_VERTICES ? WEIR_OK : find_list_value(state, error);
    find_direction(state);
    unsigned *column = &dialect->columns[ROLE_WEIGHT];
    fitness fit = NAMED;
    if (!options->columns) {
        dialect->columns[ROLE_REVERSE] =
            find_named(state, "cost") == NO_COLUMN ? NO_COLUMN : find_named(state, "reversecost");
        bool two_way = dialect->columns[ROLE_REVERSE] != NO_COLUMN;
        *column = two_way ? find_named(state, "cost") : choose(state, &fit);
        if (*column != NO_COLUMN && !two_way)
            TRY(sniff_zero_cells(state, *column, error));
    }
    reading->has_weights = *column != NO_COLUMN;
    reading->weighted = reading->has_weights && !options->unweighted;
    dialect->weighted = reading->weighted || dialect->columns[ROLE_REVERSE] != NO_COLUMN;
    reading->weights_guessed = fit != NAMED && (state->header.cells || sample->key_count);
    dialect->weights_may_go = reading->weights_guessed && !options->needs_weights;
    if (options->unweighted)
        reading->weight_doubt[0] = '\0';
    if (options->needs_weights && reading->weight_doubt[0])
        return text_fail(state->text,
                         (state->header.cells ? &state->header : sample->rows)->at.line, error,
                         "%s", reading->weight_doubt);
    if (dialect->weighted && dialect->separator == ';')
        dialect->decimal_mark = sample_column(sample, *column, 0).decimal_mark;
    if (dialect->decimal_mark == '.' && !options->columns &&
        sample_matching(sample, *column, sample->count, "*.*") ==
            sample_matching(sample, *column, sample->count,
                            "[1-9]?([0-9])?([0-9]).[0-9][0-9][0-9]"))
        return text_fail(state->text, sample->rows->at.line, error,
                         "beside semicolons, the points in %s may be for thousands (remove them if "
                         "so; if not, give --columns %u,%u,%u)",
                         sniffing_describe(state, *column).text, dialect->columns[ROLE_SOURCE] + 1,
                         dialect->columns[ROLE_TARGET] + 1, *column + 1);
    if (!dialect->weighted) { /* weights may still turn up in a column that is empty so far */
        bool open = !options->unweighted && !options->columns && !state->header.cells && !fit &&
                    (sample->key_count || state->columns < 3 || state->facts[2].present == 0);
        *column = open ? 2 : NO_COLUMN;
    }
    text_span key = dialect->weighted && *column - 2 < sample->key_count
                        ? sample->keys[*column - 2]
                        : field_of_string("weight");
    snprintf(dialect->attribute, sizeof dialect->attribute, "%.*s", (int)field_length(key),
             key.start);
    return WEIR_OK;
}
