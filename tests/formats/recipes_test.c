/* The commands that refusals give for converting a file, run as they are printed. */
#include "command.h"

#include <stdlib.h>
#include <unistd.h>

#define AWKWARD "-it's $(touch ran) \"a\" `touch ran` [b]*"

/* What follows the last ": `" up to the last backquote. */
static const char *recipe_for(const char *name) {
    setenv("NAME", name, 1);
    char *message = shell_run("weir wcc -- \"$NAME\"").messages;
    ASSERT_CONTAINS(message, ": `");
    *strrchr(message, '`') = '\0';
    return strstr(message, ": `") + strlen(": `");
}

static const char *const graphs[] = {
    "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\"><key id=\"w\" for=\"edge\" "
    "attr.name=\"weight\" attr.type=\"double\"/><graph edgedefault=\"directed\">"
    "<node id=\"a, b\"/><node id=\"c d\"/><node id=\"lone\"/>"
    "<edge source=\"c d\" target=\"a, b\"><data key=\"w\">2.5</data></edge></graph></graphml>",
    "graph [ directed 1 node [ id 0 label \"a, b\" ] node [ id 1 label \"c d\" ] "
    "node [ id 2 label \"lone\" ] edge [ source 1 target 0 weight 2.5 ] ]",
    "{\"directed\": true, \"nodes\": [{\"id\": \"a, b\"}, {\"id\": \"c d\"}, {\"id\": \"lone\"}], "
    "\"links\": [{\"source\": \"c d\", \"target\": \"a, b\", \"weight\": 2.5}]}",
    "*Vertices 3\n1 \"a, b\"\n2 \"c d\"\n3 \"lone\"\n*Arcs\n2 1 2.5\n*Edges\n",
};

START_TEST(a_recipe_keeps_names_direction_weights_and_lone_vertices) {
    write_file(AWKWARD, graphs[_i]);
    const char *convert = test_format("PATH=/usr/bin; %s", recipe_for(AWKWARD));
    shell_output(convert);
    ck_assert_str_eq(shell_output("weir sssp edges.csv --vertices vertices.csv --source 'c d'"),
                     "a, b\t2.5\nc d\t0\nlone\tinf\n");
    ck_assert_str_eq(shell_output("weir bfs edges.csv --source 'a, b'"), "a, b\t0\nc d\tinf\n");
    ck_assert_uint_eq(count_files(), 3);
    shell_expect(convert, 1, "File exists");
}
END_TEST

START_TEST(a_recipe_for_a_pipe_gives_the_bytes) {
    write_bytes(AWKWARD, "\x1f\x9d\x90\x31\x40\xc8\x50\x00", 8); /* "1 2\n", by compress */
    ck_assert_str_eq(shell_output(recipe_for(AWKWARD)), "1 2\n");
    ck_assert_uint_eq(count_files(), 1);
}
END_TEST

START_TEST(no_name_is_long_enough_to_cut_a_recipe) {
    for (int length = 1; length < 250; length += 8) {
        const char *name = test_format("%0*d", length, 0);
        write_file(name, graphs[LENGTH(graphs) - 1]);
        const char *word = strrchr(recipe_for(name), ' ') + 1;
        ck_assert(strcmp(word, "'FILE'") == 0 || strcmp(word, test_format("'./%s'", name)) == 0);
    }
}
END_TEST

Suite *test_suite(void) {
    require_python_module("igraph");
    if (access("/usr/lib/python3/dist-packages/networkx", F_OK) != 0)
        skip_suite("python3-networkx is not installed");
    Suite *suite = suite_create("recipes");
    TCase *all = tcase_create("all");
    tcase_add_loop_test(all, a_recipe_keeps_names_direction_weights_and_lone_vertices, 0,
                        LENGTH(graphs));
    tcase_add_test(all, a_recipe_for_a_pipe_gives_the_bytes);
    tcase_add_test(all, no_name_is_long_enough_to_cut_a_recipe);
    suite_add_tcase(suite, all);
    return suite;
}
