/* Decides which column holds weights and how wide a row may be, and says what it decided. */
#include "row_layout.h"

#include "fail.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct phrase {
    char text[100];
} phrase;

static row_cells first_row(const table_opening *opening, const row_layout *layout) {
    return cells_split(opening->surveyor.unquoter, opening->first, layout->dialect,
                       &layout->columns);
}

static survey sample(const table_opening *opening, const row_layout *layout) {
    return survey_rows(&opening->surveyor, opening->first, layout->dialect, &layout->columns);
}

/* SNAP, NumPy and graph-tool name the columns in a comment just above the rows, such as "# source,
 * target, time". Returns the opening with those names for its header, if it has none of its own. */
static table_opening with_commented_header(const table_opening *opening, row_layout *layout) {
    if (opening->header.line || opening->choice.given ||
        layout->options->header == WEIR_HEADER_NO || opening->body.line >= opening->first.line)
        return *opening;
    text_chunk comment = opening->body;
    for (text_line line; comment.line + 1 < opening->first.line;)
        (void)text_next_line(&comment, &line);
    table_opening named = *opening;
    named.header = comment;
    named.header.next += strspn(comment.next, "#% \t");
    for (const char *separator = USUAL_SEPARATORS; *separator; separator++) {
        named.header_separator = *separator;
        named.named = opening_names(opening, named.header, *separator, false);
        if (named.named.of[ROLE_SOURCE] == 0 && named.named.of[ROLE_TARGET] == 1 &&
            opening_header(&named, &NO_COLUMNS).filled == layout->model_cells) {
            layout->header = first_line(comment).span; /* or "#from,to" would pass for an edge */
            return named;
        }
    }
    return *opening;
}

/* Returns whether the weights are a guess, which neither the user nor a header made. */
static bool find_weights(const table_opening *opening, row_layout *layout) {
    const column_choice *choice = &opening->choice;
    bool header = opening->header.line != 0;
    unsigned *column = &layout->columns.of[ROLE_WEIGHT];
    bool by_header = header && (!choice->given || choice->names[ROLE_WEIGHT].start);
    *column = by_header ? opening->named.of[ROLE_WEIGHT] : choice->numbers.of[ROLE_WEIGHT];
    layout->weighted = *column != NO_COLUMN;
    if (layout->weighted || choice->given || opening->names_ids)
        return false;

    *column = 2;
    table_cell third = first_row(opening, layout).of[ROLE_WEIGHT];
    survey found = sample(opening, layout);
    bool labels = survey_is_word(&opening->surveyor, third) &&
                  found.words[ROLE_WEIGHT] > found.numbers[ROLE_WEIGHT];
    if (labels || (header && column_rules_out_weight(
                                 opening_header(opening, &layout->columns).of[ROLE_WEIGHT].text))) {
        *column = NO_COLUMN;
        return false;
    }
    layout->weighted = survey_is_number(&opening->surveyor, third);
    layout->weights_barred = !layout->weighted;
    return layout->weighted;
}

static void find_width(const table_opening *opening, row_layout *layout) {
    bool header = opening->header.line != 0;
    row_cells model = header ? opening_header(opening, &NO_COLUMNS) : first_row(opening, layout);
    layout->model_line = model.line.number;
    layout->model_cells = layout->least_cells = model.filled;
    layout->most_cells = model.count;
    if (layout->kind == TABLE_VERTICES) {
        layout->least_cells = 1;
        layout->most_cells = header && layout->dialect.separator != BLANKS ? model.count : UINT_MAX;
    } else if (opening->choice.given && !header && layout->dialect.separator == BLANKS) {
        layout->least_cells = 1;
        layout->most_cells = UINT_MAX;
    } else if (layout->options->unweighted && model.filled <= 3 && layout->dialect.numeric) {
        layout->least_cells = 2;
        layout->most_cells = MAX(model.count, header ? 0 : 3);
    }
}

/* Gephi's Type column says it for each edge, and the first speaks for all. */
static void find_direction(const table_opening *opening, row_layout *layout, reading *reading) {
    if (!opening->header.line || layout->options->build.direction != WEIR_DIRECTION_AUTO)
        return;
    layout->columns.of[ROLE_TYPE] = opening->named.of[ROLE_TYPE];
    text_span type = first_row(opening, layout).of[ROLE_TYPE].text;
    if (!reading->direction && field_equals(type, field_of_string("undirected")))
        reading->direction = WEIR_UNDIRECTED;
    if (!reading->direction && field_equals(type, field_of_string("directed")))
        reading->direction = WEIR_DIRECTED;
    layout->undirected = reading->direction == WEIR_UNDIRECTED;
}

static phrase describe_column(const table_opening *opening, const row_layout *layout,
                              column_role role) {
    phrase result = {"none"};
    unsigned number = layout->columns.of[role] + 1;
    if (role == ROLE_WEIGHT && !layout->weighted)
        return result;
    if (opening->header.line)
        (void)snprintf(result.text, sizeof result.text, "column %u %.40s", number,
                       field_quote(opening_header(opening, &layout->columns).of[role].text).text);
    else
        (void)snprintf(result.text, sizeof result.text, "column %u", number);
    return result;
}

static quotation describe_separator(char separator) {
    return separator == BLANKS ? (quotation){"blanks"}
           : separator == '\t' ? (quotation){"tabs"}
                               : field_quote((text_span){&separator, &separator + 1});
}

static void describe_columns(const table_opening *opening, const row_layout *layout,
                             reading *reading) {
    phrase source = describe_column(opening, layout, ROLE_SOURCE);
    if (layout->kind == TABLE_VERTICES)
        (void)snprintf(reading->layout, sizeof reading->layout, "id: %s", source.text);
    else
        (void)snprintf(reading->layout, sizeof reading->layout,
                       "source: %.60s, target: %.60s, weight: %.60s", source.text,
                       describe_column(opening, layout, ROLE_TARGET).text,
                       describe_column(opening, layout, ROLE_WEIGHT).text);
}

static void remark_on_guesses(const table_opening *opening, const row_layout *layout,
                              bool guessed_weights, reading *reading) {
    const weir_import_options *options = layout->options;
    bool edges = layout->kind == TABLE_EDGES, text_ids = !layout->dialect.numeric;
    bool open_question = options->header == WEIR_HEADER_AUTO && !opening->choice.by_name;
    if (open_question && opening->header.line && (!opening->names_ids || !edges))
        reading_remark(reading, "took line %" PRIu64 " for a header%s", opening->header.line,
                       edges ? " (--no-header reads it as an edge)" : "");
    if (open_question && !opening->header.line && text_ids)
        reading_remark(reading, "took line %" PRIu64 ", %s, for %s", opening->first.line,
                       field_quote(first_line(opening->first).span).text,
                       edges ? "an edge (--header skips it)"
                             : "a vertex (a header must call a column id)");
    if (text_ids && !options->delimiter && !opening->names_ids && layout->model_cells > 1)
        reading_remark(reading, "split rows at %s (--delimiter changes that)",
                       describe_separator(layout->dialect.separator).text);
    if (layout->decimal_mark == '.')
        reading_remark(reading, "took points in weights for decimal points, not for thousands");
    if (guessed_weights)
        reading_remark(reading, "took column 3 for weights (--unweighted ignores it)");
    else if (edges && !layout->weighted && !options->unweighted && !opening->choice.given &&
             layout->model_cells > 2)
        reading_remark(reading, "took no column for weights (--columns can name one)");
}

/* Copies the header out of the chunk, which does not last. */
static weir_status keep_header(row_layout *layout, arena *arena, weir_error *error) {
    size_t length = field_length(layout->header);
    char *copy = arena_take(arena, length, 1);
    TRY(arena_check(arena, error));
    layout->header = (text_span){copy, mempcpy(copy, layout->header.start, length)};
    return WEIR_OK;
}

weir_status row_layout_find(reader_job *job, table_kind kind, unquoter *unquoter,
                            row_layout *layout, weir_error *error) {
    text_file *text = job->text;
    reading *reading = &job->reading;
    table_opening opening;
    TRY(opening_read(text, kind, job->options, unquoter, &opening, error));
    reading->direction = opening.declared.direction;
    reading->declared_vertices = opening.declared.vertices;
    reading->declared_edges = opening.declared.edges;
    reading->title_lines = opening.titles;
    *layout = (row_layout){.text = text,
                           .options = job->options,
                           .kind = kind,
                           .empty = opening.first.line == 0,
                           .dialect = {opening.separator, true},
                           .columns = opening.ids};
    if (layout->empty)
        return WEIR_OK;

    layout->columns.of[ROLE_WEIGHT] = NO_COLUMN;
    survey found = sample(&opening, layout);
    layout->dialect.numeric = found.names[ROLE_SOURCE] + found.names[ROLE_TARGET] == 0;
    find_width(&opening, layout);
    find_direction(&opening, layout, reading);
    table_opening named = with_commented_header(&opening, layout);
    bool guessed = kind == TABLE_EDGES && !job->options->unweighted && find_weights(&named, layout);
    if (layout->weighted && opening.separator == ';')
        layout->decimal_mark = sample(&opening, layout).decimal_mark;
    reading->weighted = layout->weighted;
    describe_columns(&opening, layout, reading);
    remark_on_guesses(&opening, layout, guessed, reading);
    if (opening.header.line)
        layout->header = opening_header(&opening, &NO_COLUMNS).line.span;
    if (layout->header.start)
        TRY(keep_header(layout, &text->arena, error));

    text_skip_to(text, opening.body);
    text->quote_aware = true;
    text->separator = opening.separator;
    return WEIR_OK;
}
