/* A pipe takes the place of the test's own standard input. */
#include "importing.h"

#include <unistd.h>

void importing_set_up(void) {
    tables_use_context(0, 0);
}

bytes pack_text(const char *filter, const char *text) {
    return pack_members("raw", filter, (member[]){{"edges", text, 0}, {0}});
}

const char *save_packed(const char *name, bytes content) {
    return write_bytes(name, content.start, content.size);
}

const char *pipe_in(bytes content, bool ends) {
    int descriptors[2];
    ck_assert_int_eq(pipe(descriptors), 0);
    ck_assert_int_eq(write(descriptors[1], content.start, content.size), (ssize_t)content.size);
    ck_assert_int_eq(dup2(descriptors[0], STDIN_FILENO), STDIN_FILENO);
    if (ends)
        close(descriptors[1]);
    return "-";
}

weir_status try_import(const char *path, weir_import_options options, weir_error *error) {
    return tables_import(path, &options, NULL, error);
}

char *shape_of_all(const char *const *paths, size_t count, weir_import_options options) {
    weir_graph *graph;
    tables_notes[0] = 0;
    ASSERT_OK(weir_import(tables_context, paths, count, NULL, &options, &graph, &error));
    const weir_graph_info *info = weir_graph_describe(graph);
    char *shape =
        test_format("%u %c %u", info->vertices, info->directed ? '>' : '-', (unsigned)info->edges);
    weir_graph_close(graph);
    return shape;
}

char *shape_of(const char *path) {
    return shape_of_all(&path, 1, (weir_import_options){0});
}
