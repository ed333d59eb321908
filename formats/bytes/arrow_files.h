/* Parquet and Arrow files, whose bytes only the host of the library can read and write. */
#ifndef WEIR_ARROW_FILES_H
#define WEIR_ARROW_FILES_H

#include "weir.h"

/* Hands on a failure of the host's as one line that begins with `name`. */
weir_status arrow_relay_failure(const char *name, weir_status status, weir_error *failure,
                                weir_error *error);

/* Whether a file's extension is that of Parquet or Arrow, and which. */
bool arrow_format_of_name(const char *path, weir_file_format *format);

static inline const char *arrow_format_title(weir_file_format format) {
    return format == WEIR_FILE_PARQUET ? "Parquet" : "Arrow";
}

/* The same by its first bytes, or else its name. False for all but a regular file. */
bool arrow_format_of_file(weir_context *context, const char *path, weir_file_format *format);

#endif
