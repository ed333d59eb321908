/* Describing failures. */
#include "fail.h"

#include <stdarg.h>
#include <stdio.h>

weir_status weir_fail(weir_error *error, weir_status status, const char *format, ...) {
    if (error) {
        error->status = status;
        error->least_memory = 0;
        error->system_error = 0;
        memset(error->reserved, 0, sizeof error->reserved);
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(error->message, sizeof error->message, format, arguments);
        va_end(arguments);
    }
    return status;
}

weir_status weir_check_reserved(const uint64_t *reserved, size_t bytes, const char *type,
                                weir_error *error) {
    for (size_t i = 0; i < bytes / sizeof *reserved; i++)
        if (reserved[i] != 0)
            return weir_fail(
                error, WEIR_BAD_ARGUMENT,
                "the %s was not zeroed first, or has an option that came after weir " WEIR_VERSION,
                type);
    return WEIR_OK;
}

weir_status fail_with(weir_error *error, const weir_error *failure) {
    if (error)
        *error = *failure;
    return failure->status;
}
