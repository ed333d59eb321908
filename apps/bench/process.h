/* One child process, started without a shell and measured by the kernel. */
#ifndef WEIR_BENCH_PROCESS_H
#define WEIR_BENCH_PROCESS_H

#include "basics.h"

#include <jansson.h>

/* How a platform fared. A process can end only in the first four ways. */
typedef enum outcome { DONE, FAILED, TIMED_OUT, OUT_OF_MEMORY, WRONG, UNSUPPORTED } outcome;

typedef struct verdict {
    outcome outcome;
    char reason[512];
} verdict;

/* Keeps the first bad outcome that it is given. */
void verdict_set(verdict *verdict, outcome outcome, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

typedef struct launch {
    const json_t *words; /* strings: the program, and its arguments */
    uint32_t threads;    /* for OpenMP and ParlayLib */
    uint64_t memory;     /* the most it may allocate, or 0 */
    double timeout;
    bool (*interrupted)(void);
    bool huge_pages; /* have glibc's malloc ask for them, as weir does for itself */
} launch;

#define PROCESS_OUTPUT (1 << 20)

typedef struct process {
    double seconds, cpu_seconds;
    uint64_t peak_memory; /* never below what this process had allocated at the time */
    uint64_t bytes_read;  /* from storage, not from the page cache */
    size_t length;
    char output[PROCESS_OUTPUT + 1]; /* both streams; of a longer one, the start and the end */
} process;

/* Nothing in the child's process group outlives the call. It fails only if it was interrupted or
 * no process could be made: what went wrong with the child goes to `verdict`. */
weir_status process_run(const launch *launch, process *process, verdict *verdict,
                        weir_error *error);

#endif
