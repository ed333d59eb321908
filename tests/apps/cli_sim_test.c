/* `weir sim` and --device sim: their options, what they print and write, and how they fail. */
#include "command.h"
#include "json_path.h"

#include <jansson.h>

static const char *text_at(json_t *value, const char *path) {
    return json_string_value(json_at(value, path));
}

static json_t *stats_of(const char *arguments) {
    json_t *stats = json_loads(shell_output(test_format("weir %s --stats -", arguments)), 0, NULL);
    REQUIRE(stats, "`weir %s --stats -` printed more than JSON", arguments);
    return stats;
}

static void make_graph(void) {
    shell_output("weir generate kronecker --scale 9 --weighted --drop-loops -o g.weir");
}

#define PAGERANK "sim pagerank g.weir --iterations 1 "

START_TEST(stats_hold_the_simulation_and_its_energy) {
    json_t *stats = stats_of("pagerank g.weir --iterations 2 --device sim:v100 -o ranks.tsv");
    ck_assert_str_eq(text_at(stats, "devices.1.kind"), "sim");
    ck_assert_str_eq(text_at(stats, "sim.gpu"), "v100");
    ck_assert_str_eq(text_at(stats, "energy.source"), "simulated");
    ck_assert_double_eq(figure(stats, "sim.share_simulated"), 1);
    double joules = 0;
    for (size_t part = 0; part < json_array_size(json_at(stats, "energy.parts")); part++)
        joules += figure(stats, test_format("energy.parts.%zu.joules", part));
    ck_assert_double_eq_tol(joules / figure(stats, "energy.joules"), 1, 1e-9);
    json_decref(stats);
}
END_TEST

/* The device has no room for the lists, so it takes only the dense rounds. */
START_TEST(a_search_gives_the_cpus_answer_and_says_how_much_was_simulated) {
    shell_output("weir generate kronecker --scale 9 --weighted --shard-size 4K -o g.weir");
    json_t *stats =
        stats_of("sim --gpu c2050 sssp g.weir --device-memory 40K --source $(weir export g.weir | "
                 "awk '!/^#/ { print $1; exit }' | tee source) -o distances");
    shell_output("weir sssp g.weir --source $(cat source) | cmp - distances");
    double share = figure(stats, "sim.share_simulated");
    ck_assert(share > 0 && share < 1);
    ck_assert_double_eq_tol(
        share, figure(stats, "devices.1.edges") / figure(stats, "edges_processed"), 1e-12);
    ASSERT_CONTAINS(
        shell_output("weir sim sssp g.weir --gpu c2050 --device-memory 40K --source $(cat source)"),
        test_format("cover %.1f%% of the run's arcs", 100 * share));
    json_decref(stats);
}
END_TEST

START_TEST(the_terminal_gets_the_states_of_the_run_and_of_each_kernel) {
    json_t *stats = stats_of(PAGERANK);
    const char *shown = shell_output("weir " PAGERANK "-o ranks.tsv");
    double slots =
        figure(stats, "sim.cycles") * figure(stats, "sim.sms") * figure(stats, "sim.schedulers");
    ASSERT_CONTAINS(shown, "pagerank of g.weir on a simulated a100\n");
    ASSERT_CONTAINS(shown, test_format("| %.1f%%\n  memory stall ",
                                       100 * figure(stats, "sim.states.idle") / slots));
    ASSERT_CONTAINS(shown, test_format("Main cause: %.30s", text_at(stats, "sim.main_cause")));
    ASSERT_CONTAINS(shown, test_format("  %-16s |", text_at(stats, "sim.kernels.0.name")));
    ck_assert_str_eq(shell_output("weir " PAGERANK "-o -"), read_file("ranks.tsv", NULL));
    json_decref(stats);
}
END_TEST

START_TEST(components_that_do_not_fit_say_that_nothing_was_simulated) {
    shell run = shell_run(
        "weir sim wcc g.weir --device-memory 1K -o found && weir wcc g.weir | cmp - found");
    ck_assert_int_eq(run.status, 0);
    ASSERT_CONTAINS(run.output, "nothing was simulated");
    ASSERT_CONTAINS(run.messages, "the CPU did all the work");
}
END_TEST

START_TEST(the_config_repeats_a_run) {
    json_t *first = stats_of(PAGERANK "--set sms=1 --set l2_ways=4 --sample 0.5 --seed 7");
    ck_assert_double_eq(figure(first, "sim.sms"), 1);
    ck_assert_double_eq(figure(first, "sim.config.parameters.l2_ways"), 4);
    ck_assert_double_eq(figure(first, "sim.config.sample"), 0.5);
    ck_assert_double_eq(figure(first, "sim.config.seed"), 7);
    ck_assert_int_eq(
        json_dump_file(json_at(first, "sim.config.parameters"), test_path("mine.json"), 0), 0);
    json_t *second = stats_of(PAGERANK "--gpu mine.json --sample 0.5 --seed 7 --report page.html");
    ASSERT_CONTAINS(read_file("page.html", NULL), "a sample does not give");
    ck_assert(json_equal(json_at(first, "sim"), json_at(second, "sim")));
    json_decref(first);
    json_decref(second);
}
END_TEST

/* The budget pages the vertex state, where more workers would leave room for smaller windows. */
START_TEST(the_figures_do_not_depend_on_the_threads_or_the_reading) {
    shell_output("weir generate uniform --scale 18 --degree 1 --shard-size 32K -o g.weir");
    const char *run = PAGERANK "--gpu c2050 --sample 0.02 --memory 8M";
    json_t *first = stats_of(test_format("%s --threads 1 --io pread", run));
    json_t *second = stats_of(test_format("%s --threads 8", run));
    ck_assert_double_gt(figure(first, "bytes_written"), 0);
    ck_assert(json_equal(json_at(first, "sim"), json_at(second, "sim")));
    json_decref(first);
    json_decref(second);
}
END_TEST

START_TEST(a_sweep_prints_a_row_for_each_design) {
    const char *shown =
        shell_output("weir " PAGERANK "--sweep l1_bytes=8192,65536 --sweep l2_ways=4,8,16 | "
                     "awk '/^Cache designs/ { on = 1 } on && /KiB/ { printf \"%s:%s \", $1, $3 }'");
    ck_assert_str_eq(shown, "8:4 8:8 8:16 64:4 64:8 64:16 ");
}
END_TEST

/* A page's curves take a rehearsal of each launch, on a model that lacks this policy. */
START_TEST(a_page_changes_nothing_else) {
    json_t *stats = stats_of("sim pagerank $SAMPLE --iterations 2 --set l1_policy=fifo -o plain");
    json_t *paged = stats_of("sim pagerank $SAMPLE --iterations 2 --set l1_policy=fifo -o paged "
                             "--report page.html");
    json_t *sdam = stats_of("sim pagerank $SAMPLE --iterations 2 --model sdam");
    shell_output("cmp plain paged");
    ck_assert(json_equal(json_at(paged, "sim.curves"), json_at(sdam, "sim.curves")));
    json_decref(sdam);
    json_object_del(json_at(paged, "sim"), "curves");
    ck_assert(json_equal(json_at(stats, "sim"), json_at(paged, "sim")));
    ck_assert(json_equal(json_at(stats, "edges_processed"), json_at(paged, "edges_processed")));
    json_decref(stats);
    json_decref(paged);
}
END_TEST

static const struct {
    const char *arguments;
    int status;
    const char *words;
} failures[] = {{"sim", 2, "sim needs ALGORITHM GRAPH"},
                {"sim g.weir", 2, "\"g.weir\" is no such algorithm"},
                {"sim info g.weir", 2, "\"info\" is no such algorithm"},
                {"sim sim wcc g.weir", 2, "\"sim\" is no such algorithm"},
                {"sim wcc", 2, "wcc needs GRAPH"},
                {"sim bfs g.weir", 2, "--source is missing"},
                {PAGERANK "--source 1", 2, "pagerank has no option --source"},
                {"pagerank g.weir --gpu a100", 2, "no option --gpu"},
                {PAGERANK "--device cpu", 2, "not on --device cpu"},
                {PAGERANK "--device sim:a100 --gpu h100", 2, "both name a GPU"},
                {"wcc g.weir --device sim:", 2, "sim[:MODEL]"},
                {"pagerank g.weir --device sim:a1000", 2, "a1000"},
                {PAGERANK "--gpu bad.json --report page.html", 1, "bad.json:2"},
                {PAGERANK "--model guess", 2, "guess"},
                {PAGERANK "--set sms", 2, "sms"},
                {PAGERANK "--set sms=0", 2, "sms"},
                {PAGERANK "--set colour=red", 2, "colour"},
                {PAGERANK "--sweep sms=1,2", 2, "sms"},
                {PAGERANK "--sample 0", 2, "above 0"},
                {PAGERANK "--checkpoint saved", 2, "cannot have a checkpoint"},
                {PAGERANK "--set cycle_limit=10 -o ranks --report page.html", 1, "cycle_limit"}};

START_TEST(a_failure_names_its_cause_and_leaves_no_file) {
    write_file("bad.json", "{\n\"sms\": }\n");
    shell_expect(test_format("weir %s", failures[_i].arguments), failures[_i].status,
                 failures[_i].words);
    ck_assert_uint_eq(count_files(), 2);
}
END_TEST

START_TEST(a_missing_compiler_is_named_even_after_a_run_that_had_it) {
    shell_output("XDG_CACHE_HOME=$PWD/cache weir " PAGERANK);
    shell_expect("XDG_CACHE_HOME=$PWD/cache PATH=$PWD " WEIR_COMMAND " " PAGERANK, 1, "clang");
}
END_TEST

START_TEST(an_interrupted_simulation_leaves_no_file) {
    shell_interrupt("weir sim pagerank g.weir --iterations 4000000000 --report page.html",
                    "PageRank: ");
    ck_assert_uint_eq(count_files(), 1);
}
END_TEST

START_TEST(the_models_are_listed_and_need_no_vendor_file) {
    const char *listed = shell_output("export OCL_ICD_VENDORS=$PWD; weir devices && "
                                      "weir-example sim g.weir total-hops 1 2 >hops && "
                                      "weir-example cpu g.weir total-hops 1 2 | cmp - hops");
    ASSERT_CONTAINS(listed, "sim:h100  a simulated GPU, 132 SMs");
    ASSERT_CONTAINS(shell_output("OCL_ICD_VENDORS=$PWD weir devices --json"), "\"sim:c2050\"");
}
END_TEST

START_TEST(no_output_replaces_the_model_or_the_printed_report) {
    shell_output("cp '" WEIR_SOURCE_DIR "/sim/models/c2050.json' gpu.json");
    shell_expect("weir " PAGERANK "--gpu gpu.json --stats gpu.json", 2, "would replace");
    shell_expect("weir " PAGERANK "-o ranks >ranks", 2, "would replace");
}
END_TEST

Suite *test_suite(void) {
    require_program("clang");
    TCase *tests = tcase_create("cli_sim");
    tcase_add_checked_fixture(tests, make_graph, NULL);
    tcase_add_test(tests, stats_hold_the_simulation_and_its_energy);
    tcase_add_test(tests, a_search_gives_the_cpus_answer_and_says_how_much_was_simulated);
    tcase_add_test(tests, the_terminal_gets_the_states_of_the_run_and_of_each_kernel);
    tcase_add_test(tests, components_that_do_not_fit_say_that_nothing_was_simulated);
    tcase_add_test(tests, the_config_repeats_a_run);
    tcase_add_test(tests, the_figures_do_not_depend_on_the_threads_or_the_reading);
    tcase_add_test(tests, a_sweep_prints_a_row_for_each_design);
    tcase_add_test(tests, a_page_changes_nothing_else);
    tcase_add_test(tests, no_output_replaces_the_model_or_the_printed_report);
    tcase_add_loop_test(tests, a_failure_names_its_cause_and_leaves_no_file, 0, LENGTH(failures));
    tcase_add_test(tests, a_missing_compiler_is_named_even_after_a_run_that_had_it);
    tcase_add_test(tests, an_interrupted_simulation_leaves_no_file);
    tcase_add_test(tests, the_models_are_listed_and_need_no_vendor_file);
    Suite *suite = suite_create("cli_sim");
    suite_add_tcase(suite, tests);
    return suite;
}
