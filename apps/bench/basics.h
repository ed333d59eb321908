/* What every file of the benchmark uses. */
#ifndef WEIR_BENCH_BASICS_H
#define WEIR_BENCH_BASICS_H

#include "clock.h"
#include "report.h"

#include <limits.h>

#define TRY WEIR_TRY

#define NO_MEMORY(error) weir_fail(error, WEIR_SYSTEM, "out of memory in the benchmark")

/* The place of `name`, or `count` if it is none of the names. */
size_t find_name(const char *const *names, size_t count, const char *name);

typedef struct name_list {
    char text[256];
} name_list;

/* "a, b or c", of the names from 0 up to the first NULL. */
name_list list_names(const char *(*name)(size_t number));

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
