/* Where text goes: a file that appears when it is complete, a stream or a terminal. */
#include "output.h"

#include "arrow_files.h"
#include "destination.h"
#include "fail.h"
#include "file_names.h"
#include "names.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define EDGE_BYTES (3 * (size_t)(DECIMAL_BYTES + 1))
#define SENT_BYTES (8 * MIB)
#define QUOTED_BYTES 200 /* of a name in a message */

_Static_assert(PEN_BYTES >= SPELLED_BYTES(WEIR_MAX_NAME), "a pen must hold any one field");

/* Names that promise something other than text, and would mislead the next program to open them. */
static const struct {
    const char *extensions, *title, *advice;
} binary_names[] = {
    {" weir ", "a store", ".tsv or .csv suits text"},
    {" gz tgz bgz bz2 tbz2 xz txz lzma zst zstd tzst lz4 lz lzo br sz snappy z zip 7z rar tar ",
     "a compressed file", "pipe the output to a compressor"},
    {" arrows orc avro sqlite sqlite3 db duckdb mdb accdb dbf "
     "npy npz pkl pickle gpickle joblib pt pth safetensors h5 hdf hdf5 h5ad nc mat rds rda rdata "
     "fst dta sav sas7bdat xpt jld2 msgpack bson cbor pb gt gephi cys graphmlz shp gpkg ",
     "a binary format that weir does not write", "write .tsv or .csv, and convert that"},
    {" xlsx xls xlsm xlsb ods numbers ", "a spreadsheet", "a spreadsheet opens .csv"},
    {" pdf ps eps png jpg jpeg gif webp bmp tif tiff svgz doc docx odt rtf ppt pptx ",
     "a picture or a document that weir does not write", "give it another extension"}};

static weir_status check_name(const char *path, weir_error *error) {
    const char *dot = strrchr(name_base(path), '.');
    char word[16];
    if (!dot || snprintf(word, sizeof word, " %s ", dot + 1) >= (int)sizeof word)
        return WEIR_OK;
    for (size_t i = 0; i < LENGTH(binary_names); i++) {
        if (strcasestr(binary_names[i].extensions, word))
            return weir_fail(error, WEIR_BAD_ARGUMENT,
                             "%s is named like %s, but would get text (%s)", path,
                             binary_names[i].title, binary_names[i].advice);
    }
    return WEIR_OK;
}

static weir_status wrap(file *file, weir_output **output, weir_error *error) {
    *output = malloc(sizeof **output);
    if (!*output) {
        file_close(file);
        return fail_allocation(error);
    }
    **output = (weir_output){
        .file = *file, .terminal = isatty(file->descriptor), .syncs = !file->destination->in_place};
    return WEIR_OK;
}

weir_status weir_output_create(weir_context *context, const char *path, weir_output **output,
                               weir_error *error) {
    *output = NULL;
    file file;
    weir_file_format format;
    bool binary = arrow_format_of_name(path, &format);
    TRY(binary ? weir_check_arrow_files(context, path, error) : check_name(path, error));
    TRY(file_output(&file, context, path, error));
    TRY(wrap(&file, output, error));
    (*output)->named_binary = binary;
    (*output)->named_format = format;
    return WEIR_OK;
}

weir_status weir_output_attach(weir_context *context, int descriptor, const char *name,
                               weir_output **output, weir_error *error) {
    *output = NULL;
    file file;
    TRY(file_attach_output(&file, context, descriptor, name, error));
    return wrap(&file, output, error);
}

weir_status output_check(weir_output *output, weir_error *error) {
    if (output->committed)
        return weir_fail(error, WEIR_BAD_ARGUMENT,
                         "%s: the output was committed, and can only be freed", output->file.name);
    if (output->failure.status != WEIR_OK ||
        weir_check_cancelled(output->file.context, &output->failure) != WEIR_OK)
        return fail_with(error, &output->failure);
    return WEIR_OK;
}

weir_status output_check_text(weir_output *output, weir_error *error) {
    if (output->named_binary && output->failure.status == WEIR_OK)
        weir_fail(&output->failure, WEIR_BAD_ARGUMENT,
                  "%s is named like %s, but would get text (give it another extension)",
                  output->file.name, arrow_format_title(output->named_format));
    return output_check(output, error);
}

weir_status output_outcome(weir_output *output, weir_status status, const weir_error *error) {
    if (status != WEIR_OK && output->failure.status == WEIR_OK)
        output->failure = *error;
    return status;
}

weir_status weir_output_commit(weir_output *output, weir_error *error) {
    TRY(output_check(output, error));
    if (file_publish(&output->file, &output->failure) != WEIR_OK)
        return fail_with(error, &output->failure);
    output->committed = true;
    return WEIR_OK;
}

void weir_output_free(weir_output *output) {
    if (output)
        file_close(&output->file);
    free(output);
}

weir_status weir_output_text(weir_output *output, const char *text, size_t length,
                             weir_error *error) {
    TRY(output_check_text(output, error));
    if (file_write_next(&output->file, text, length, &output->failure) != WEIR_OK)
        return fail_with(error, &output->failure);
    output->bytes += length;
    return WEIR_OK;
}

weir_status weir_output_edges(weir_output *output, const uint64_t *sources, const uint64_t *targets,
                              const double *weights, size_t count, weir_error *error) {
    TRY(output_check(output, error));
    char text[64 * KIB];
    for (size_t i = 0; i < count;) {
        char *end = text;
        for (; i < count && end <= text + sizeof text - EDGE_BYTES; i++) {
            end = decimal_integer(end, sources[i]);
            *end++ = '\t';
            end = decimal_integer(end, targets[i]);
            if (weights) {
                *end++ = '\t';
                end = decimal_real(end, weights[i], output->file.context->c_locale);
            }
            *end++ = '\n';
        }
        TRY(weir_output_text(output, text, (size_t)(end - text), error));
    }
    return WEIR_OK;
}

void pen_start(pen *pen, weir_output *output, speller *spell, team *team, weir_error *error) {
    pen->team = team;
    pen->output = output;
    pen->spell = spell;
    pen->error = error;
}

weir_status pen_flush(pen *pen) {
    if (pen->status == WEIR_OK && pen->team)
        pen->status = team_await_turn(pen->team, pen->ticket, pen->error);
    if (pen->status == WEIR_OK)
        pen->status = weir_output_text(pen->output, pen->text, pen->used, pen->error);
    pen->used = 0;
    return pen->status;
}

weir_status pen_end_turn(pen *pen) {
    TRY(pen_flush(pen));
    weir_output *output = pen->output;
    uint64_t sent = output->sent, more = (output->bytes - sent) / SENT_BYTES * SENT_BYTES;
    output->sent += more;
    team_pass_turn(pen->team);
    /* The disk works meanwhile, and leaves little for the sync at the commit. */
    if (more > 0 && output->syncs)
        (void)sync_file_range(output->file.descriptor, (off_t)sent, (off_t)more,
                              SYNC_FILE_RANGE_WRITE);
    return WEIR_OK;
}

void pen_words(pen *pen, const char *words) {
    while (*words)
        pen_byte(pen, *words++);
}

/* Names are in byte order, so those that begin like a formula lie in a few places. */
weir_status weir_graph_find_formula(weir_graph *graph, uint32_t *position, weir_error *error) {
    name_cursor cursor;
    uint32_t vertices = graph->header.vertices;
    name_cursor_start(&cursor, graph);
    for (const char *sign = FORMULA_SIGNS; *sign && graph->header.named; sign++) {
        text_span name = {sign, sign + 1};
        TRY(names_search(&cursor, name, position, &(bool){false}, error));
        for (uint32_t first = *position; *position < vertices && *name.start == *sign;
             ++*position) {
            TRY(names_read(&cursor, *position, *position > first ? vertices : first + 1, &name,
                           error));
            if (spelling_is_formula(name))
                return WEIR_OK;
        }
    }
    *position = WEIR_NONE;
    return WEIR_OK;
}

void output_warn_of_apostrophes(const weir_output *output, const char *option) {
    weir_tell(output->file.context, WEIR_WARNING,
              "%s: text that a spreadsheet would run as a formula now has a leading apostrophe "
              "(%s csv-exact changes nothing)",
              output->file.name, option);
}

void pen_text(pen *pen, text_span field) {
    size_t length = (size_t)(field.end - field.start);
    char *start = pen_room(pen, SPELLED_BYTES(length));
    char *end = pen->spell(start, field);
    if (!end) {
        if (pen->status == WEIR_OK)
            pen->status =
                weir_fail(pen->error, WEIR_BAD_INPUT,
                          "%s: this format cannot hold the id \"%.*s\", which has a "
                          "blank (--output-format tsv or csv can)",
                          pen->output->file.name, (int)MIN(length, QUOTED_BYTES), field.start);
        return;
    }
    if (pen->output->terminal)
        end = spelling_make_harmless(start, end, start + SPELLED_BYTES(length));
    pen->met_formula = pen->met_formula || spelling_is_formula(field);
    pen->used = (size_t)(end - pen->text);
}
