/* Imports packed files, pipes and folders in the context of tables.h, and sums up the graph. */
#ifndef WEIR_TEST_IMPORTING_H
#define WEIR_TEST_IMPORTING_H

#include "packing.h"
#include "tables.h"

#define PATH_OF_THREE "1 2\n2 3\n"

/* As tables_set_up, with every thread and the default budget. */
void importing_set_up(void);

#define ASSERT_NOTE(words)                                                                         \
    REQUIRE(strstr(tables_notes, words), "no \"%s\" in: %s", words, tables_notes)

bytes pack_text(const char *filter, const char *text);

/* Both return a path. The second makes standard input give `content`, which must fit in a pipe, and
 * then wait or end. */
const char *save_packed(const char *name, bytes content);
const char *pipe_in(bytes content, bool ends);

weir_status try_import(const char *path, weir_import_options options, weir_error *error);

/* "VERTICES > EDGES" for a directed graph, and "VERTICES - EDGES" for an undirected one. */
char *shape_of_all(const char *const *paths, size_t count, weir_import_options options);
char *shape_of(const char *path);

#endif
