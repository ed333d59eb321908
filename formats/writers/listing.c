/* Writing a result as lines of text. */
#include "rows.h"

#include <math.h>

static const struct style {
    char separator;
    const char *no_hops, *no_distance;
    speller *spell;
} styles[] = {
    [WEIR_TSV] = {'\t', "inf", "inf", spell_for_tsv},
    [WEIR_CSV] = {',', "inf", "inf", spell_for_safe_csv},
    [WEIR_CSV_EXACT] = {',', "inf", "inf", spell_for_csv},
    [WEIR_GRAPHALYTICS] = {' ', "9223372036854775807", "Infinity", spell_for_graphalytics}};

typedef struct listing {
    weir_result *result;
    const struct style *style;
    rows *rows;
} listing;

/* A row names its own vertex, then its group, then its parent. */
static weir_status read_rows(void *data, uint32_t first, uint32_t count, void *values,
                             uint32_t *positions, weir_error *error) {
    const weir_result *result = ((const listing *)data)->result;
    weir_row *rows = values;
    TRY(result_read(result, first, count, rows, error));
    for (const weir_row *row = rows; positions && row < rows + count; row++) {
        *positions++ = (uint32_t)row->id;
        if (result->info.kind == WEIR_GROUPS)
            *positions++ = (uint32_t)row->integer;
        if (result->info.parents)
            *positions++ = (uint32_t)row->parent;
    }
    return WEIR_OK;
}

static void write_row(void *data, const row *texts, pen *pen) {
    const listing *listing = data;
    const weir_result *result = listing->result;
    const struct style *style = listing->style;
    const weir_row *row = (const weir_row *)texts->values + texts->number;
    const text_span *name = texts->names;
    weir_kind kind = result->info.kind;
    bool unreached = row->real == INFINITY && kind != WEIR_SCORES;
    pen_id(pen, *name, row->id);
    pen_byte(pen, style->separator);
    if (unreached)
        pen_words(pen, kind == WEIR_HOPS ? style->no_hops : style->no_distance);
    else if (kind == WEIR_SCORES || kind == WEIR_DISTANCES)
        pen_real(pen, row->real);
    else if (kind == WEIR_GROUPS)
        pen_id(pen, *++name, row->integer);
    else
        pen_integer(pen, row->integer);
    if (result->info.parents) {
        pen_byte(pen, style->separator);
        if (unreached)
            pen_byte(pen, '-');
        else
            pen_id(pen, *++name, row->parent);
    }
    if (result->labels.count > 0) {
        pen_byte(pen, style->separator);
        pen_text(pen, texts->label);
    }
    pen_byte(pen, '\n');
}

static weir_status write_header(const weir_result *result, pen *pen) {
    pen_words(pen, "id,");
    pen_words(pen, result->info.column);
    pen_words(pen, result->info.parents ? ",parent" : "");
    pen_words(pen, result->labels.count > 0 ? ",label\n" : "\n");
    return pen_flush(pen);
}

static weir_status write_result(listing *listing, weir_output *output, weir_format format,
                                weir_error *error) {
    weir_result *result = listing->result;
    if (format >= LENGTH(styles))
        return weir_fail(error, WEIR_BAD_ARGUMENT, "unknown output format");
    if (format == WEIR_GRAPHALYTICS && result->labels.count > 0)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "Graphalytics output has no column for labels");
    listing->style = &styles[format];
    rows_job job = {result->graph,
                    output,
                    listing->style->spell,
                    .names = 1U + (result->info.kind == WEIR_GROUPS) + result->info.parents,
                    .by_position = !result->positions.entries,
                    .labelled = result->labels.count > 0 ? result : NULL,
                    .value_bytes = COLUMN_ROWS * sizeof(weir_row),
                    .most_rows = result->info.rows,
                    .stage = "writing",
                    read_rows,
                    write_row,
                    listing};
    TRY(result_prepare(result, error));
    TRY(rows_create(&job, &listing->rows, error));
    if (format == WEIR_CSV || format == WEIR_CSV_EXACT)
        TRY(write_header(result, rows_pen(listing->rows, error)));
    TRY(rows_write(listing->rows, (uint32_t)result->info.rows, error));
    if (format == WEIR_CSV && rows_met_formula(listing->rows))
        output_warn_of_apostrophes(output, "--output-format");
    return WEIR_OK;
}

weir_status weir_output_result(weir_output *output, weir_result *result, weir_format format,
                               weir_error *error) {
    weir_context *context = result->arena.context;
    weir_error unasked;
    error = error ? error : &unasked;
    TRY(output_check(output, error));
    TRY(output_outcome(output, context_enter(context, error), error));
    listing listing = {.result = result};
    weir_status status = write_result(&listing, output, format, error);
    rows_free(listing.rows);
    return context_leave(context, output_outcome(output, status, error));
}
