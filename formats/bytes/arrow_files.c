/* Knowing such files, and whether the host has calls for them. */
#include "arrow_files.h"

#include "context.h"
#include "file.h"
#include "file_names.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

weir_status weir_check_arrow_files(const weir_context *context, const char *name,
                                   weir_error *error) {
    if (context->options.arrow_files)
        return WEIR_OK;
    return weir_fail(
        error, WEIR_NOT_BUILT,
        "%s: Parquet and Arrow files need PyArrow, which this weir lacks (in weir's "
        "source, `pip install .` installs a weir that has it, and `./dev run` runs one)",
        name);
}

weir_status arrow_relay_failure(const char *name, weir_status status, weir_error *failure,
                                weir_error *error) {
    /* PyArrow adds Python's traceback to the first line. */
    char *text = failure->message, *detail = strstr(text, ". Detail: Python exception");
    text[detail ? (size_t)(detail - text) : strcspn(text, "\r\n")] = '\0';
    name_make_printable(text);
    weir_fail(error, status, "%s: %s", name, text);
    if (error)
        error->system_error = failure->system_error;
    return status;
}

bool arrow_format_of_name(const char *path, weir_file_format *format) {
    bool parquet = name_ends_with(path, ".parquet .parq .pq");
    *format = parquet ? WEIR_FILE_PARQUET : WEIR_FILE_ARROW;
    return parquet || name_ends_with(path, ".arrow .feather .ipc");
}

bool arrow_format_of_file(weir_context *context, const char *path, weir_file_format *format) {
    mode_t type = 0;
    if (strcmp(path, "-") == 0 || file_look_up(path, &type, NULL) != WEIR_OK || !S_ISREG(type))
        return false;
    file file = {0};
    char head[8] = "";
    if (file_open(&file, context, path, O_RDONLY, NULL) == WEIR_OK)
        (void)file_read(&file, 0, head, sizeof head, NULL);
    file_close(&file);
    bool parquet = memcmp(head, "PAR1\x15", 5) == 0;
    /* A stream opens with a mark, and the length of its schema. */
    bool arrow = memcmp(head, "ARROW1\0", 7) == 0 ||
                 (memcmp(head, "\xff\xff\xff\xff", 4) == 0 && head[4] % 8 == 0 && head[7] == 0);
    *format = parquet ? WEIR_FILE_PARQUET : WEIR_FILE_ARROW;
    return parquet || arrow || arrow_format_of_name(path, format);
}
