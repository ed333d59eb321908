/* Runs that stop, at any moment, and go on from their checkpoint. */
#include "command.h"
#include "hashing.h"

#include <signal.h>
#include <unistd.h>

#define EVERY_ROUND 1e-9

START_TEST(a_program_resumes_after_every_round_under_other_settings) {
    bool pages = _i < 2;
    sample sample = sample_make((sample_recipe){.shape = SHAPE_SKEWED,
                                                .size = 3000,
                                                .isolated = pages ? 300000 : 0,
                                                .weights = WEIGHTS_8_BITS});
    fixture fixture = fixture_open(sample);
    const char *path = store_sample(&sample);
    hashing *hashing =
        hashing_simulate(hashing_kinds[_i], &fixture.plain, read_positions(fixture.graph));
    uint64_t rounds = 0;
    weir_status status = WEIR_CANCELLED;
    for (uint32_t stop = 2; status == WEIR_CANCELLED; stop++) {
        weir_graph *graph =
            open_alone(path, (weir_context_options){.memory = stop % 2 ? 8 * MIB : 0,
                                                    .threads = 1 + stop % 3,
                                                    .checkpoint = test_path("saved"),
                                                    .checkpoint_seconds = EVERY_ROUND});
        hashing->cancelled = weir_graph_context(graph);
        hashing->cancelled_round = stop;
        status = hashing_check(hashing, graph, NULL);
        rounds += weir_context_stats(hashing->cancelled).pull_rounds;
        close_alone(graph);
    }
    ck_assert_int_eq(status, WEIR_OK);
    ck_assert_uint_le(rounds, 2 * HASHING_LAST_ROUND);
    fixture_close(&fixture);
}
END_TEST

#define SAVING " --checkpoint saved --checkpoint-every 0.002"

static const char *const commands[] = {
    "pagerank grid.weir --iterations 300", "bfs grid.weir --source 0 --parents",
    "sssp grid.weir --source 0 --parents", "harmonic grid.weir --registers 16",
    "betweenness grid.weir --samples 12"};

/* Kills it at a random moment after it has saved something new, or lets it end. */
static shell run_and_kill(const char *command, uint64_t *random) {
    const char *listing = "ls -i saved/checkpoint 2>&1; true";
    const char *before = shell_output(listing);
    shell run = shell_start(test_format("exec weir %s" SAVING " -o out.tsv", command), false);
    while (strcmp(shell_output(listing), before) == 0 && access(test_path("out.tsv"), F_OK) != 0)
        usleep(500);
    usleep((useconds_t)random_below(random, 10000));
    kill(run.process, SIGKILL);
    shell_finish(&run);
    return run;
}

START_TEST(runs_killed_at_random_moments_resume_to_the_same_output) {
    uint64_t random = (uint64_t)_i;
    shell_output("weir generate grid --scale 16 --weighted -o grid.weir");
    const char *expected = shell_output(test_format("weir %s", commands[_i]));
    for (int kills = 0; kills < 6 && access(test_path("out.tsv"), F_OK) != 0; kills++) {
        bool saved = access(test_path("saved/checkpoint"), F_OK) == 0;
        shell run = run_and_kill(commands[_i], &random);
        ck_assert_int_eq(strstr(run.messages, "resumes after round") != NULL, saved);
    }
    shell_output(test_format("test -e out.tsv || weir %s" SAVING " -o out.tsv", commands[_i]));
    ck_assert(strcmp(read_file("out.tsv", NULL), expected) == 0);
}
END_TEST

START_TEST(a_checkpoint_of_another_run_is_refused_and_kept) {
    const char *ranking = "weir pagerank %s --checkpoint saved --checkpoint-every 1e-9 %s";
    const char *unfinished = test_format(ranking, "$SAMPLE", "--max-iterations 3");
    shell_expect(unfinished, 1, "has not converged");
    shell_expect(test_format(ranking, "$SAMPLE", "--max-iterations 3 --reverse"), 1,
                 "of another graph");
    shell_expect(test_format(ranking, "$SAMPLE", "--max-iterations 3 --damping 0.5"), 1,
                 "other parameters");
    shell_expect("weir bfs $SAMPLE --source 1 --checkpoint saved", 1, "another algorithm");
    shell_expect(unfinished, 1, "resumes after round 3");

    size_t size = 0;
    char *bytes = read_file("saved/checkpoint", &size);
    bytes[size - 1] ^= 1;
    write_bytes("saved/checkpoint", bytes, size);
    shell_expect(unfinished, 1, "damaged");
    write_bytes("saved/checkpoint", bytes, size - 1);
    shell_expect(unfinished, 1, "damaged (remove it");
    write_file("saved/checkpoint", "notes");
    shell_expect(unfinished, 1, "not a checkpoint");
}
END_TEST

START_TEST(a_run_that_reached_its_cap_goes_on_under_a_higher_one) {
    shell_expect(
        "weir pagerank $SAMPLE --max-iterations 9 --checkpoint saved --checkpoint-every 1e-9", 1,
        "raise --max-iterations");
    shell run = shell_run("weir pagerank $SAMPLE --checkpoint saved");
    ASSERT_CONTAINS(run.messages, "resumes after round 9");
    ck_assert_str_eq(run.output, shell_output("weir pagerank $SAMPLE"));
}
END_TEST

START_TEST(programs_that_differ_only_in_their_start_do_not_share_a_checkpoint) {
    sample sample = sample_make((sample_recipe){.shape = SHAPE_PATH, .size = 9});
    weir_graph *graph = open_alone(store_sample(&sample),
                                   (weir_context_options){.checkpoint = test_path("saved"),
                                                          .checkpoint_seconds = EVERY_ROUND});
    weir_program program = hashing_make(hashing_kinds[0])->program;
    weir_result *result = NULL;
    program.inputs = &(weir_input){0, 1};
    program.input_count = 1;
    ASSERT_OK(weir_run(graph, &program, &result, &error));
    weir_result_free(result);
    weir_phase other = *program.vertex_phase;
    other.start = "start_elsewhere";
    program.vertex_phase = &other;
    ASSERT_FAILS(weir_run(graph, &program, &result, &error), WEIR_BAD_INPUT, "another algorithm");
    close_alone(graph);
}
END_TEST

START_TEST(a_finished_command_removes_its_checkpoint) {
    ck_assert_str_eq(
        shell_output(
            "weir pagerank $SAMPLE --checkpoint saved --checkpoint-every 1e-9 -o saved/out.tsv "
            "&& ls saved"),
        "out.tsv\n");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("checkpoint");
    tcase_add_loop_test(tests, a_program_resumes_after_every_round_under_other_settings, 0,
                        HASHING_KINDS);
    tcase_add_loop_test(tests, runs_killed_at_random_moments_resume_to_the_same_output, 0,
                        LENGTH(commands));
    tcase_add_test(tests, a_checkpoint_of_another_run_is_refused_and_kept);
    tcase_add_test(tests, a_finished_command_removes_its_checkpoint);
    tcase_add_test(tests, a_run_that_reached_its_cap_goes_on_under_a_higher_one);
    tcase_add_test(tests, programs_that_differ_only_in_their_start_do_not_share_a_checkpoint);
    Suite *suite = suite_create("checkpoint");
    suite_add_tcase(suite, tests);
    return suite;
}
