/* The one guard between what a context reads and what it writes. Every input and every output is
 * entered while it is in use, and whichever of a harmful pair comes second is refused. An output
 * replaces nothing until it is committed, so that is always soon enough. */
#ifndef WEIR_GUARD_H
#define WEIR_GUARD_H

#include "destination.h"

typedef struct guarded_input {
    /* Fails if writing there would harm this input. */
    weir_status (*check)(const void *data, const destination *output, weir_error *error);
    const void *data;
    struct guarded_input *next;
} guarded_input;

/* What is entered is borrowed until it is removed. Removing what was not entered does nothing. */
weir_status guard_enter_input(weir_context *context, guarded_input *input, weir_error *error);
void guard_remove_input(weir_context *context, const guarded_input *input);
weir_status guard_enter_output(weir_context *context, destination *output, weir_error *error);
void guard_remove_output(weir_context *context, const destination *output);

/* For a folder, which is made at once and so need not be entered. */
weir_status guard_check_output(weir_context *context, const destination *output, weir_error *error);

/* The failure of a `check` that found the output to be the file `input`. */
weir_status guard_refuse(const destination *output, const char *input, weir_error *error);

#endif
