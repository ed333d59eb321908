/* What the libFuzzer targets share: a file in memory, a watch for hangs, and a way to fail. */
#ifndef WEIR_FUZZ_HARNESS_H
#define WEIR_FUZZ_HARNESS_H

#include "arithmetic.h"
#include "weir.h"

extern weir_error last_error;

/* Aborts, showing `last_error`. */
_Noreturn void report_fault(const char *fault);

static inline void require(bool condition, const char *fault) {
    if (!condition)
        report_fault(fault);
}

/* Replaces the contents of the one file, and returns its path. */
const char *put_file(const void *bytes, size_t size);

/* Begins an input: the context is cancelled after so much processor time. */
void start_watch(weir_context *context, int seconds);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
