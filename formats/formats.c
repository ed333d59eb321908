/* The table of input formats, where one is found by its name or by a file's content. */
#include "formats.h"

#include "fail.h"
#include "file_names.h"

const input_format parquet_format = {"Parquet", .binary = true};
const input_format arrow_format = {"Arrow", .binary = true};

/* By their names for --format. They are tried in this order, and the table takes what is left. */
static const struct {
    const char *name;
    const input_format *format;
} formats[] = {
    {"mtx", &matrix_market_format},   {"konect", &konect_format},
    {"adjacency", &adjacency_format}, {"sif", &sif_format},
    {"dimacs", &dimacs_format},       {"metis", &metis_format},
    {"parquet", &parquet_format},     {"arrow", &arrow_format},
    {"binary32", &binary32_format},   {"binary64", &binary64_format},
    {"table", &table_format},         {"edges", &table_format},
    {"csv", &table_format},           {"tsv", &table_format},
    {"snap", &table_format},          {"graphalytics", &table_format},
    {"webgraph", &webgraph_format},
};

const char *weir_import_format_name(size_t number) {
    return number < LENGTH(formats) ? formats[number].name : NULL;
}

weir_status format_named(const char *name, const input_format **format, weir_error *error) {
    name_list known = {0};
    for (size_t i = 0; i < LENGTH(formats); i++) {
        *format = formats[i].format;
        if (strcmp(name, formats[i].name) == 0)
            return WEIR_OK;
        name_list_add(&known, formats[i].name);
    }
    return weir_fail(error, WEIR_BAD_ARGUMENT, "unknown format \"%s\" (--format takes %s)", name,
                     known.text);
}

/* Refuses the options that mean nothing to a format. */
static weir_status check_options(const input_format *format, const weir_import_options *options,
                                 const char *name, weir_error *error) {
    const struct {
        bool given;
        const char *flag;
    } for_tables[] = {
        {options->columns != NULL, "--columns"},
        {options->header == WEIR_HEADER_YES, "--header"},
        {options->header == WEIR_HEADER_NO, "--no-header"},
        {options->delimiter != 0, "--delimiter"},
        {options->skip_missing, "--skip-missing"},
        {options->skip_lines > 0 && format->binary, "--skip-lines"},
        {options->bipartite && format != &matrix_market_format && format != &konect_format,
         "--bipartite"}};
    for (size_t i = 0; format != &table_format && i < LENGTH(for_tables); i++)
        if (for_tables[i].given)
            return weir_fail(error, WEIR_BAD_ARGUMENT,
                             "%s: %s does not apply to the %s format (drop it, or give --format "
                             "table to read the file as rows and columns)",
                             name, for_tables[i].flag, format->title);
    return WEIR_OK;
}

weir_status format_read(reader_job *job, const input_format **format, weir_error *error) {
    TRY(text_skip_lines(job->text, job->text->binary ? 0 : job->options->skip_lines, error));
    TRY(text_load(job->text, error));
    for (size_t i = 0; !*format && i < LENGTH(formats); i++)
        if (formats[i].format->recognize && formats[i].format->recognize(job->text))
            *format = formats[i].format;
    *format = *format ? *format : &table_format;
    TRY(check_options(*format, job->options, job->text->name, error));
    if (*format != &table_format && !(*format)->binary)
        reader_go_alone(job);
    return (*format)->read(job, error);
}
