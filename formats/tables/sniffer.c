/* The sniffer's order of work: what the file declares, a sample, the header, the columns' roles,
 * and then how ids are spelled and how wide a row may be. */
#include "fail.h"
#include "file_names.h"
#include "numbers.h"
#include "sniffing.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static weir_status read_options(sniffing *state, weir_error *error) {
    const char *option = state->options->columns, delimiter = state->options->delimiter;
    if (delimiter && strchr("\"\r\n0123456789", delimiter))
        return weir_fail(error, WEIR_BAD_ARGUMENT,
                         "--delimiter cannot be a double quote, a digit or a line end");
    text_span entries[ROLES];
    unsigned count = 0;
    bool valid = true;
    for (const char *next = option; next && valid; count++) {
        const char *comma = strchrnul(next, ',');
        text_span entry = entries[count] = field_trim((text_span){next, comma});
        next = *comma ? comma + 1 : NULL;
        valid = count <= ROLE_WEIGHT;
        if (valid && entry.start + strspn(entry.start, "-0123456789") < entry.end) {
            state->chosen[count] = entry;
        } else if (valid) {
            char *end;
            unsigned long number = strtoul(entry.start, &end, 10);
            state->dialect->columns[count] = (unsigned)number - 1;
            valid = end == entry.end && number >= 1 && number <= TEXT_CHUNK;
        }
        for (unsigned earlier = 0; earlier < count; earlier++)
            valid = valid && !field_equals(entries[earlier], entry);
    }
    if (!option || (valid && count > ROLE_TARGET))
        return WEIR_OK;
    return weir_fail(error, WEIR_BAD_ARGUMENT,
                     "--columns %s is not SOURCE,TARGET[,WEIGHT] (give two or three different "
                     "columns, as numbers from 1 or as names in the header)",
                     field_quote(field_of_string(option)).text);
}

static text_span name_of(const sniffing *state, unsigned column) {
    if (state->header.cells)
        return row_cell(&state->header, column).text;
    return column >= 2 && column - 2 < state->sample.key_count ? state->sample.keys[column - 2]
                                                               : field_of_string("");
}

unsigned sniffing_find(const sniffing *state, text_span name) {
    for (unsigned column = 0; column <= SAMPLE_COLUMNS; column++)
        if (field_equals(name_of(state, column), name))
            return column;
    return NO_COLUMN;
}

quotation sniffing_describe(const sniffing *state, unsigned column) {
    quotation result;
    text_span name = name_of(state, column);
    snprintf(result.text, sizeof result.text, "column %u%s%.48s", column + 1,
             field_length(name) ? " " : "", field_length(name) ? field_quote(name).text : "");
    return result;
}

weir_status sniffing_fail_ends(const sniffing *state, const char *cause, weir_error *error) {
    const sample_row *row = state->header.cells ? &state->header : state->sample.rows;
    name_list columns = {0};
    for (unsigned column = 0; column < MIN(row->filled, row->kept); column++) {
        char entry[100];
        snprintf(entry, sizeof entry, "%u %s", column + 1,
                 field_quote(row->cells[column].text).text);
        name_list_add(&columns, entry);
    }
    return text_fail(state->text, row->at.line, error,
                     "%s; the columns are %s (--columns SOURCE,TARGET[,WEIGHT] chooses them, by "
                     "number%s)",
                     cause, columns.text, state->header.cells ? " or name" : "");
}

/* Passes chunks that are all comment. */
static weir_status take_sample(sniffing *state, text_file *text, weir_error *error) {
    text_chunk *top = &state->dialect->body;
    char separator = state->options->delimiter;
    for (;;) {
        TRY(text_peek(text, top, error));
        char stated = sniff_stated_separator(top);
        separator = (char)(separator ? separator : stated);
        sample_take(&state->sample, *top, text->ended, separator);
        if (state->sample.count == 0 && is_list(state))
            sample_take(&state->sample, *top, text->ended, '\t');
        if (state->sample.count > 0 || text->ended)
            return WEIR_OK;
        text_skip_to(text, sniff_declarations(state, *top, 0));
    }
}

static void study_columns(sniffing *state) {
    const sample *sample = &state->sample;
    unsigned width = sample->key_count ? 2 + sample->key_count : sample->width;
    state->columns = MIN(MAX(width, (state->header.cells ? &state->header : sample->rows)->filled),
                         SAMPLE_COLUMNS);
    for (unsigned column = 0; column < state->columns; column++) {
        state->facts[column] = sample_column(sample, column, 0);
        state->names[column] = column_name_of(name_of(state, column));
    }
}

static void find_id_rules(const sniffing *state) {
    dialect *dialect = state->dialect;
    column_facts facts[2];
    for (unsigned end = 0; end < 2; end++) {
        unsigned column = dialect->columns[is_list(state) ? 0 : end];
        facts[end] = column < state->columns ? state->facts[column]
                                             : sample_column(&state->sample, column, 0);
    }
    for (unsigned end = 0; end < 2; end++) {
        const column_facts *own = &facts[end], *other = &facts[!end];
        dialect->ids[end] = (id_rules){
            .verbatim = state->options->text_ids,
            .numeric = own->sort <= SORT_WHOLE && own->present > 0 && !state->options->text_ids,
            .all_quoted = own->quoted > 0 && own->quoted == own->present &&
                          (other->quoted == other->present || other->sort != own->sort),
            .quotes_numbers =
                !state->header.cells || row_cell(&state->header, dialect->columns[0]).quoted,
            .tabs = dialect->separator == '\t',
            .bare_blanks = own->bare_blanks || other->bare_blanks,
            .locale = state->sample.locale};
    }
    dialect->numeric = dialect->ids[0].numeric && dialect->ids[1].numeric;
}

static void find_widths(const sniffing *state) {
    dialect *dialect = state->dialect;
    const sample *sample = &state->sample;
    bool header = state->header.cells != NULL, blanks = dialect->separator == BLANKS;
    dialect->width = header ? state->header.filled : MAX(sample->width, sample->rows->filled);
    dialect->most_cells = MAX(header ? state->header.count : sample->rows->count, dialect->width);
    for (unsigned end = 0; end < (is_list(state) ? 1U : 2U); end++)
        dialect->least_cells = MAX(dialect->least_cells, dialect->columns[end] + 1);
    if (is_list(state) ? !header || blanks : state->options->columns && blanks)
        dialect->most_cells = UINT_MAX;
    else if (state->options->unweighted && dialect->numeric && !header && !dialect->like_lists)
        dialect->most_cells = MAX(dialect->most_cells, 3);
}

static void describe(const sniffing *state) {
    const unsigned *columns = state->dialect->columns;
    reading *reading = state->reading;
    snprintf(reading->layout, sizeof reading->layout, "source: %.70s, target: %.70s, weight: %.70s",
             sniffing_describe(state, columns[ROLE_SOURCE]).text,
             sniffing_describe(state, columns[ROLE_TARGET]).text,
             reading->weighted ? sniffing_describe(state, columns[ROLE_WEIGHT]).text : "none");
}

/* Every line above the rows may declare something, but for a header that is no comment. */
static weir_status read_declarations(sniffing *state, text_chunk top, weir_error *error) {
    uint64_t first = state->sample.count > 0 ? state->sample.rows->at.line : 0;
    if (state->header.cells && line_look_of(state->dialect->header.next) != LINE_COMMENT) {
        sniff_declarations(state, top, state->header.at.line);
        top = state->header.after;
    }
    sniff_declarations(state, top, first);
    if (state->reading->direction || !state->unclear_line || state->options->build.direction)
        return WEIR_OK;
    return text_fail(state->text, state->unclear_line, error,
                     "this line speaks of an undirected graph, without plainly saying that the "
                     "file is one (give --undirected or --directed)");
}

static weir_status work_out(sniffing *state, text_file *text, weir_error *error) {
    dialect *dialect = state->dialect;
    const sample *sample = &state->sample;
    TRY(take_sample(state, text, error));
    text_chunk top = dialect->body;
    if (sample->count > 0)
        TRY(sniff_header(state, error));
    TRY(read_declarations(state, top, error));
    dialect->empty = sample->count == 0;
    if (dialect->empty && !text->ended)
        return text_fail(text, state->header.at.line, error,
                         "no data follow this header within %" PRIu64
                         " KiB (move the comments above it)",
                         TEXT_CHUNK / KIB);
    if (dialect->empty)
        return WEIR_OK;
    dialect->separator = sample->separator;
    study_columns(state);
    TRY(sniff_ends(state, error));
    find_id_rules(state);
    find_widths(state);
    TRY(sniff_weights(state, error));
    describe(state);
    return WEIR_OK;
}

static weir_status start(reader_job *job, table_kind kind, dialect *found, sniffing **started,
                         weir_error *error) {
    *found = (dialect){.kind = kind};
    for (column_role role = 0; role < ROLES; role++)
        found->columns[role] = NO_COLUMN;
    sniffing *state = *started = arena_take(&job->text->arena, 1, sizeof *state);
    TRY(arena_check(&job->text->arena, error));
    state->text = job->text;
    state->options = job->options;
    state->reading = &job->reading;
    state->dialect = found;
    state->sample.locale = job->text->locale;
    return read_options(state, error);
}

weir_status sniff(reader_job *job, table_kind kind, const dialect *earlier, dialect *found,
                  weir_error *error) {
    sniffing *state = NULL;
    TRY(start(job, kind, found, &state, error));
    state->earlier = earlier;
    TRY(work_out(state, job->text, error));
    arena_drop(&job->text->arena, state);
    return WEIR_OK;
}

weir_status sniff_columns(reader_job *job, table_kind kind, text_chunk rows, bool whole,
                          dialect *found, weir_error *error) {
    sniffing *state = NULL;
    TRY(start(job, kind, found, &state, error));
    found->separator = ',';
    found->header_length = field_length(first_line(rows).span);
    state->header = sample_split(rows, ',', state->header_cells);
    sample_take(&state->sample, state->header.after, whole, ',');
    study_columns(state);
    TRY(sniff_ends(state, error));
    TRY(sniff_weights(state, error));
    describe(state);
    arena_drop(&job->text->arena, state);
    return WEIR_OK;
}
