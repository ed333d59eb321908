/* The one error convention: return a status, and describe a failure in the caller's weir_error.
 *
 * A function that owns something splits in two: an inner one that returns early with TRY, and an
 * outer one that always cleans up. */
#ifndef WEIR_FAIL_H
#define WEIR_FAIL_H

#include "weir.h"

#include <errno.h>
#include <string.h>

#define TRY WEIR_TRY

/* "NAME: cannot ACTION: REASON", for the errno value `number`. */
static inline weir_status fail_system(weir_error *error, int number, const char *name,
                                      const char *action) {
    char reason[128];
    bool full = number == ENOSPC || number == EDQUOT;
    weir_fail(error, WEIR_SYSTEM, "%s: cannot %s: %s%s", name, action,
              strerror_r(number, reason, sizeof reason),
              full ? " (the disk is full: free some of it, or use another)" : "");
    if (error)
        error->system_error = number;
    return WEIR_SYSTEM;
}

/* For a small allocation that the system refused. */
static inline weir_status fail_allocation(weir_error *error) {
    return fail_system(error, ENOMEM, "weir", "get memory");
}

static inline weir_status fail_cancelled(weir_error *error) {
    return weir_fail(error, WEIR_CANCELLED, "cancelled");
}

/* Hands on a failure that was described elsewhere. */
weir_status fail_with(weir_error *error, const weir_error *failure);

#endif
