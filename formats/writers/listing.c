/* Writing a result to an output, as lines of text or through arrow_writer.c. */
#include "arrow_writer.h"
#include "result_rows.h"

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

static void write_row(void *data, const row *texts, pen *pen) {
    const result_rows *listing = data;
    const weir_result *result = listing->result;
    const struct style *style = listing->writer;
    const weir_row *row = (const weir_row *)texts->values + texts->number;
    const text_span *name = texts->names;
    weir_kind kind = result->info.kind;
    bool unreached = row->real == INFINITY && kind != WEIR_SCORES;
    pen_id(pen, *name, row->id);
    pen_byte(pen, style->separator);
    if (result->info.pairs) {
        pen_id(pen, *++name, row->parent);
        pen_byte(pen, style->separator);
    }
    if (unreached)
        pen_words(pen, kind == WEIR_HOPS ? style->no_hops : style->no_distance);
    else if (kind == WEIR_SCORES || kind == WEIR_DISTANCES)
        pen_real(pen, row->real);
    else if (kind == WEIR_GROUPS)
        pen_id(pen, *++name, row->integer);
    else
        pen_integer(pen, row->integer);
    if (result->info.parents && !result->info.pairs) {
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
    pen_words(pen, result->info.pairs ? "source,target," : "id,");
    pen_words(pen, result->info.column);
    if (result->info.parents && !result->info.pairs)
        pen_words(pen, result->info.nearest ? ",source" : ",parent");
    pen_words(pen, result->labels.count > 0 ? ",label\n" : "\n");
    return pen_flush(pen);
}

static weir_status write_result(result_rows *listing, weir_output *output, weir_format format,
                                weir_error *error) {
    weir_result *result = listing->result;
    if (format == WEIR_PARQUET || format == WEIR_ARROW)
        return arrow_write_result(
            result, output, format == WEIR_ARROW ? WEIR_FILE_ARROW : WEIR_FILE_PARQUET, error);
    TRY(output_check_text(output, error));
    if (format >= LENGTH(styles))
        return weir_fail(error, WEIR_BAD_ARGUMENT, "unknown output format");
    if (format == WEIR_GRAPHALYTICS && result->labels.count > 0)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "Graphalytics output has no column for labels");
    listing->writer = &styles[format];
    TRY(result_rows_create(listing, output, styles[format].spell, write_row, error));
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
    result_rows listing = {.result = result};
    weir_status status = write_result(&listing, output, format, error);
    rows_free(listing.rows);
    return context_leave(context, output_outcome(output, status, error));
}
