/* What the command writes when it succeeds: results, notes, JSON, and what a terminal is shown. */
#include "command.h"

#include <jansson.h>
#include <signal.h>
#include <stdlib.h>

#define SMALL_GRAPH "1 2 0.5\n2 3 2\n1 3 4\n7 8 1\n"

/* Each runs with SMALL_GRAPH in the file g. */
static const struct {
    const char *line, *output;
} expected[] = {
    {"weir bfs g --source 1", "1\t0\n2\t1\n3\t1\n7\tinf\n8\tinf\n"},
    {"weir bfs g --source 3 --reverse --top 9", "3\t0\n1\t1\n2\t1\n"},
    {"weir bfs g --source 8 --undirected --top 9", "8\t0\n7\t1\n"},
    {"weir bfs g --source 2 --columns 2,1 --top 9", "2\t0\n1\t1\n"},
    {"weir bfs g --source 7 --output-format graphalytics | tail -n 3",
     "3 9223372036854775807\n7 0\n8 1\n"},
    {"weir sssp g --source 1 --parents", "1\t0\t1\n2\t0.5\t1\n3\t2.5\t2\n7\tinf\t-\n8\tinf\t-\n"},
    {"weir sssp g --source 1 --target 3", "1\t0\n2\t0.5\n3\t2.5\n"},
    {"weir sssp g --source 1 --target 3 --unweighted", "1\t0\n3\t1\n"},
    {"weir sssp g --source 7 --output-format graphalytics | head -n 1", "1 Infinity\n"},
    {"weir wcc g", "1\t1\n2\t1\n3\t1\n7\t7\n8\t7\n"},
    {"weir bfs g --source 3 --direction in --top 9", "3\t0\n1\t1\n2\t1\n"},
    {"weir sssp g --source 3 --direction both --target 1", "3\t0\n2\t2\n1\t2.5\n"},
    {"echo 3 2 1 | weir scc g - --output-format csv", "id,component\n1,1\n2,2\n3,2\n7,7\n8,8\n"},
    {"weir kcore g --output-format csv --top 4", "id,core\n1,2\n2,2\n3,2\n7,1\n"},
    {"echo 1 2 -3 | weir degree - --weighted --direction in --output-format csv",
     "id,degree\n1,0\n2,-3\n"},
    {"weir wcc - --top 5 <g", "1\t3\n7\t2\n"},
    {"echo 5 | weir wcc g --vertices - --top 5", "1\t3\n7\t2\n5\t1\n"},
    {"weir wcc g --top 1 -o r.CSV && tail -n +2 r.CSV", "1,3\n"},
    {"weir wcc g --top 1 -o r.csv --output-format tsv && cat r.csv", "1\t3\n"},
    {"weir wcc g --save s -o /dev/null && weir wcc s --top 1", "1\t3\n"},
    {"echo 8 9 1 | weir import g - -o s && weir wcc s --top 5", "1\t3\n7\t3\n"},
    {"echo 8 9 1 | weir wcc g - --top 5", "1\t3\n7\t3\n"},
    {"mkdir d && mv g d && echo 8 9 1 >d/h && weir wcc d --top 5", "1\t3\n7\t3\n"},
    {"echo 5 >v && echo 6 >w && weir wcc g --vertices v --vertices w --top 5",
     "1\t3\n7\t2\n5\t1\n6\t1\n"},
    {"printf '1 2\\n3 4\\n' | weir wcc - --header", "3\t3\n4\t3\n"},
    {"echo source,target | weir wcc - --no-header", "source\tsource\ntarget\tsource\n"},
    {"echo a,b:c | weir wcc - --no-header --delimiter :", "a,b\ta,b\nc\ta,b\n"},
    {"echo a,b c | weir wcc - --no-header --delimiter space", "a,b\ta,b\nc\ta,b\n"},
    {"printf '1,2\\n3,\\n' | weir wcc - --skip-missing --top 1", "1\t2\n"},
    {"echo 1 2 3 | weir wcc - --format adjacency --top 1", "1\t3\n"},
    {"echo 4 5 >h && tar cf t g h && weir wcc t --member h", "4\t4\n5\t4\n"},
    {"weir pagerank g --iterations 0 --top 2", "1\t0.2\n2\t0.2\n"},
    {"weir pagerank g --damping 0 --top 1", "1\t0.2\n"},
    {"echo 8 | weir pagerank g --personalize - --damping 0 --top 2", "8\t1\n1\t0\n"},
    {"printf '1 2 -1\\n1 2 4\\n' | weir sssp - --source 1 --duplicates sum", "1\t0\n2\t3\n"},
    {"echo 18446744073709551615 0 | weir bfs - --source 18446744073709551615",
     "0\t1\n18446744073709551615\t0\n"},
    {"weir pagerank - && weir wcc - --top 3", ""},
    {"weir generate grid --scale 2", "0\t2\n1\t3\n0\t1\n2\t3\n"},
    {"weir generate uniform --scale 5 --degree 3 --weighted | wc -w", "288\n"},
    /* Each opens with a row that could count the others. */
    {"weir generate uniform --scale 2 --degree 1 --seed 21 | weir degree - --top 1 | wc -l", "1\n"},
    {"weir generate uniform --scale 2 --degree 2 --seed 29 --weighted | weir sssp - --source 3 "
     "--top 1",
     "3\t0\n"},
    {"weir generate kronecker --scale 12 | wc -l", "65536\n"},
};

static json_t *parse_json(const char *text) {
    json_t *object = json_loads(text, 0, NULL);
    REQUIRE(object, "this is not JSON: %.1500s", text);
    return object;
}

/* `members` is a JSON object, with apostrophes for quotes. */
static void assert_members(const json_t *object, const char *members) {
    char *quoted = test_format("%s", members);
    for (char *quote = quoted; (quote = strchr(quote, '\''));)
        *quote = '"';
    json_t *wanted = parse_json(quoted), *value;
    const char *key;
    json_object_foreach(wanted, key, value) {
        REQUIRE(json_equal(json_object_get(object, key), value), "%s differs in %s", key,
                json_dumps(object, 0));
    }
    json_decref(wanted);
}

static double number(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    REQUIRE(json_is_number(value), "%s is not a number", key);
    return json_number_value(value);
}

static size_t count_lines(const char *text) {
    size_t lines = 0;
    for (; *text; text++)
        lines += *text == '\n';
    return lines;
}

START_TEST(options_reach_the_result) {
    write_file("g", SMALL_GRAPH);
    ck_assert_str_eq(shell_output(expected[_i].line), expected[_i].output);
}
END_TEST

START_TEST(the_sample_ranks_the_mainland_first) {
    ck_assert_str_eq(shell_output("weir pagerank \"$SAMPLE\" --top 1 | cut -f 1"), "1\n");
    const char *ranks = shell_output("weir pagerank \"$SAMPLE\"");
    double total = 0;
    for (const char *tab = ranks; (tab = strchr(tab + 1, '\t'));)
        total += strtod(tab, NULL);
    ck_assert_uint_eq(count_lines(ranks), 16);
    ck_assert_double_eq_tol(total, 1, 1e-12);
}
END_TEST

START_TEST(each_pagerank_option_changes_the_ranks) {
    static const char *const options[] = {"--weighted", "--precision f32", "--tolerance 1e-3",
                                          "--iterations 2"};
    const char *plain = shell_output("weir pagerank \"$SAMPLE\" --precision f64 --save s");
    for (size_t i = 0; i < LENGTH(options); i++)
        ck_assert_str_ne(shell_output(test_format("weir pagerank s %s", options[i])), plain);
}
END_TEST

START_TEST(results_do_not_depend_on_how_they_are_computed) {
    static const char *const algorithms[] = {"pagerank s --weighted --iterations 5", "wcc s",
                                             "bfs s --source $(cat first) --parents",
                                             "sssp s --source $(cat first) --parents"};
    static const char *const settings[] = {"--threads 1",   "--threads 5", "--memory 12M",
                                           "--simd scalar", "--simd avx2", "--io pread"};
    shell_output("weir generate kronecker --scale 11 --weighted -o g && head -n 1 g | cut -f 1 "
                 ">first && weir import g --duplicates min --shard-size 2K -o s");
    for (size_t i = 0; i < LENGTH(algorithms); i++) {
        const char *plain = shell_output(test_format("weir %s", algorithms[i]));
        for (size_t j = 0; j < LENGTH(settings); j++) {
            shell other = shell_run(test_format("weir %s %s", algorithms[i], settings[j]));
            bool machine_lacks_it = other.status == 1 && strstr(other.messages, "avx2");
            REQUIRE(machine_lacks_it || (other.status == 0 && strcmp(other.output, plain) == 0),
                    "`%s` differs: %s", other.line, other.messages);
        }
    }
}
END_TEST

START_TEST(a_generated_store_is_the_import_of_the_generated_text) {
    shell_output("set -e; graph='kronecker --scale 12 --weighted --seed 4';"
                 "layout='--drop-loops --duplicates sum --order input --shard-size 8K';"
                 "weir generate $graph $layout -o direct.weir;"
                 "weir generate $graph | weir import - --undirected $layout -o piped.weir;"
                 "cmp direct.weir piped.weir");
    ck_assert_str_ne(shell_output("weir generate uniform --scale 4 --seed 4"),
                     shell_output("weir generate uniform --scale 4"));
}
END_TEST

START_TEST(an_export_with_its_vertices_imports_as_the_same_store) {
    shell_output("set -e; seq 100 20000 | weir import \"$SAMPLE\" --vertices - -o s;"
                 "weir export s --save-vertices v -o e; weir import e --vertices v -o again;"
                 "cmp s again");
    ck_assert_uint_eq(count_lines(read_file("v", NULL)), 16 + 19901);
    ASSERT_CONTAINS(shell_output("weir verify again"), "ok");
}
END_TEST

START_TEST(import_and_info_tell_the_same_facts) {
    write_file("g", "1 2 5\n2 1 3\n2 3 1\n3 3 1\n");
    shell_expect("weir import g --undirected -o s", 0,
                 "imported 3 vertices and 3 edges, undirected, weighted; "
                 "1 repeat merged (--duplicates min); 1 loop kept\n");
    shell_expect("weir import g --drop-loops -o t --verbose", 0,
                 "largest out-degree 2, largest in-degree 1; ids are integers\n");
    shell_expect("weir import g g --unweighted --duplicates keep --drop-loops -o t", 0,
                 "imported 3 vertices and 6 edges, directed, unweighted; "
                 "3 repeats kept (--duplicates keep); 2 loops dropped\n");
    const char *table = shell_output("weir info s | tr -s ' '");
    ASSERT_CONTAINS(table, "vertices 3\nedges 3, undirected, weighted\narcs 5\n"
                           "repeats 1 merged (--duplicates min)\nloops 1 kept\n");
    ASSERT_CONTAINS(table, "edge cut 0 between shards, 0.0% of the edges\nshard balance 1.00,");
    size_t size;
    read_file("s", &size);
    ASSERT_CONTAINS(table, test_format("store %zu bytes, %.2f an arc\n", size, (double)size / 5));

    json_t *info = parse_json(shell_output("weir info g --undirected --order degree --json"));
    assert_members(info, "{'vertices': 3, 'edges': 3, 'arcs': 5, 'directed': false, "
                         "'weighted': true, 'order': 'degree', 'format_version': 2, 'repeats': 1, "
                         "'duplicates': 'min', 'loops': 1, 'least_weight': 1.0, "
                         "'largest_in_degree': 2, 'text_ids': false, 'edge_cut': 0, "
                         "'shard_balance': 1.0}");
    ck_assert(number(info, "shards") >= 1);
    ck_assert_double_eq(number(info, "bytes_per_arc"), number(info, "bytes") / 5);
    ck_assert(number(info, "bytes") > number(info, "tile_bytes") + number(info, "list_bytes"));
    json_decref(info);
}
END_TEST

START_TEST(stats_describe_the_run) {
    shell_output("weir pagerank \"$SAMPLE\" --iterations 3 --threads 3 --io pread --simd scalar "
                 "--stats stats");
    json_t *stats = parse_json(read_file("stats", NULL));
    assert_members(stats, "{'iterations': 3, 'pull_rounds': 3, 'edges_processed': 90, 'threads': 3,"
                          "'io': 'pread', 'simd': 'scalar', 'converged': false}");
    ck_assert(number(stats, "seconds") > 0 && number(stats, "bytes_read") > 0);
    ck_assert(number(stats, "peak_memory_bytes") > MIB && number(stats, "residual") > 1e-6);
    ck_assert(json_is_boolean(json_object_get(stats, "direct_io")));
    const json_t *cpu = json_array_get(json_object_get(stats, "devices"), 0);
    assert_members(cpu, "{'name': 'cpu', 'kind': 'cpu', 'edges': 90}");
    ck_assert(number(cpu, "shards") >= 3 && number(cpu, "seconds") > 0);
    json_decref(stats);

    ASSERT_CONTAINS(shell_output("weir pagerank \"$SAMPLE\" -o r --stats -"), "converged\": true");
    ck_assert_ptr_null(strstr(shell_output("weir wcc \"$SAMPLE\" -o r --stats -"), "converged"));
}
END_TEST

START_TEST(weighted_pagerank_refuses_only_repeats_merged_by_default) {
    write_file("g", "1 2 5\n1 2 3\n2 1 1\n");
    shell_expect("weir pagerank g --weighted --save s -o r", 1, "--duplicates sum");
    shell_expect("weir pagerank s --weighted -o r", 1, "--duplicates sum");
    ck_assert_str_eq(shell_run("weir pagerank s --quiet").messages, "");
    shell_output("weir import g --duplicates min -o s");
    ck_assert_str_eq(shell_run("weir pagerank s --weighted").messages, "");
}
END_TEST

START_TEST(an_unreached_target_is_a_row_and_a_note) {
    shell ended = shell_run("weir bfs \"$SAMPLE\" --source 1 --target 15");
    ck_assert_int_eq(ended.status, 0);
    ck_assert_str_eq(ended.output, "15\tinf\n");
    ASSERT_CONTAINS(ended.messages, "no path from 1 to 15");
    ck_assert_str_eq(shell_run("weir bfs \"$SAMPLE\" --source 1 --target 15 --quiet").messages, "");
}
END_TEST

START_TEST(a_terminal_gets_a_summary_and_the_top_ten) {
    const char *shown = shell_run_on_terminal("weir pagerank \"$SAMPLE\" --quiet").messages;
    ASSERT_CONTAINS(shown, "16 vertices, ranked by ");
    ck_assert_uint_eq(count_lines(shown), 2 + 10);
    shown = shell_run_on_terminal("weir wcc \"$SAMPLE\" --quiet").messages;
    ASSERT_CONTAINS(shown, "2 components");
    ASSERT_CONTAINS(shown, "\n1\t14\r\n15\t2\r\n");
    shown = shell_run_on_terminal("weir bfs \"$SAMPLE\" --source 1 --top 3 --quiet").messages;
    ASSERT_CONTAINS(shown, "13 reached");
    ck_assert_uint_eq(count_lines(shown), 2 + 3);
}
END_TEST

START_TEST(a_terminal_gets_every_row_of_a_path_or_when_asked) {
    shell_output("weir generate grid --scale 8 -o g.weir");
    shell path = shell_run_on_terminal("weir bfs g.weir --source 0 --target 255 --quiet");
    ck_assert_uint_eq(count_lines(path.messages), 31);
    ck_assert_uint_eq(count_lines(shell_run_on_terminal("weir wcc g.weir -o - --quiet").messages),
                      256);
}
END_TEST

START_TEST(progress_shows_the_time_left_and_is_cleared) {
    shell running = shell_start("exec weir pagerank \"$SAMPLE\" --iterations 4000000000", true);
    shell_await(&running, " left");
    kill(running.process, SIGINT);
    shell_finish(&running);
    size_t length = strlen(running.messages);
    ck_assert_str_eq(running.messages + length - 11, "          \r");
}
END_TEST

START_TEST(personalised_ranks_are_exactly_0_out_of_the_seeds_reach) {
    write_file("g", "1 2\n2 1\n3 4\n4 3\n4 1\n");
    write_file("seeds", "1\n");
    ASSERT_CONTAINS(shell_output("weir pagerank g --personalize seeds"), "\n3\t0\n4\t0\n");
    ck_assert_str_eq(shell_output("weir pagerank g --personalize seeds --iterations 0"),
                     "1\t0.25\n2\t0.25\n3\t0.25\n4\t0.25\n");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("cli_output");
    TCase *tests = tcase_create("cli_output");
    tcase_add_loop_test(tests, options_reach_the_result, 0, LENGTH(expected));
    tcase_add_test(tests, the_sample_ranks_the_mainland_first);
    tcase_add_test(tests, each_pagerank_option_changes_the_ranks);
    tcase_add_test(tests, personalised_ranks_are_exactly_0_out_of_the_seeds_reach);
    tcase_add_test(tests, results_do_not_depend_on_how_they_are_computed);
    tcase_add_test(tests, a_generated_store_is_the_import_of_the_generated_text);
    tcase_add_test(tests, an_export_with_its_vertices_imports_as_the_same_store);
    tcase_add_test(tests, import_and_info_tell_the_same_facts);
    tcase_add_test(tests, stats_describe_the_run);
    tcase_add_test(tests, weighted_pagerank_refuses_only_repeats_merged_by_default);
    tcase_add_test(tests, an_unreached_target_is_a_row_and_a_note);
    tcase_add_test(tests, a_terminal_gets_a_summary_and_the_top_ten);
    tcase_add_test(tests, a_terminal_gets_every_row_of_a_path_or_when_asked);
    tcase_add_test(tests, progress_shows_the_time_left_and_is_cleared);
    suite_add_tcase(suite, tests);
    return suite;
}
