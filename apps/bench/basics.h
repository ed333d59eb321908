/* What every file of the benchmark uses. */
#ifndef WEIR_BENCH_BASICS_H
#define WEIR_BENCH_BASICS_H

#include "clock.h"
#include "report.h"

#include <limits.h>

#define TRY WEIR_TRY

#define NO_MEMORY(error) weir_fail(error, WEIR_SYSTEM, "out of memory in the benchmark")

typedef enum algorithm { PAGERANK, BFS, SSSP, WCC, ALGORITHMS } algorithm;

extern const char *const algorithm_names[ALGORITHMS];

static inline bool is_search(algorithm algorithm) {
    return algorithm == BFS || algorithm == SSSP;
}

/* The place of `name`, or `count` if it is none of the names. */
size_t find_name(const char *const *names, size_t count, const char *name);

typedef struct path {
    char text[PATH_MAX];
} path;

/* It is empty, and so names nothing, if it would be too long. */
path path_in(const char *folder, const char *name);

/* Removes a file or a folder with all it holds, following no link. */
void remove_tree(const char *top);

/* Fails with what errno says. */
weir_status fail_on(const char *name, const char *action, weir_error *error);

#endif
