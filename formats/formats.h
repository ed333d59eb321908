/* The list of input formats. */
#ifndef WEIR_FORMATS_H
#define WEIR_FORMATS_H

#include "input_format.h"

weir_status format_named(const char *name, const input_format **format, weir_error *error);

/* Leaves `text` unread. `name` is as for input_format.recognize. */
weir_status format_recognize(text_file *text, const char *name, const input_format **format,
                             weir_error *error);

/* Refuses the options that mean nothing to a format. `name` is the file's, for the message. */
weir_status format_check_options(const input_format *format, const weir_import_options *options,
                                 const char *name, weir_error *error);

#endif
