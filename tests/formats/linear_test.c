/* Names, labels and exports that do not fit the budget: that they come out right, and that the
 * bytes read grow with them and not with their square. */
#include "command.h"
#include "fixture.h"

#include "result.h"
#include "text_shuffle.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

#define URL_BYTES 512

static const weir_context_options small = {.memory = 16 * MIB, .threads = 4, .io = WEIR_IO_PREAD};

/* By this process, as the system counts them: scratch files too. */
static uint64_t bytes_read(void) {
    char line[64] = "";
    FILE *file = fopen("/proc/self/io", "r");
    ck_assert(file && fgets(line, sizeof line, file) && fclose(file) == 0);
    return strtoull(line + strlen("rchar:"), NULL, 10);
}

static uint32_t parent_of(uint32_t vertex) {
    return vertex ? (uint32_t)(mix_bits(vertex) % vertex) : 0;
}

/* Their order has nothing to do with the tree's. */
static char *print_url(char *text, uint32_t vertex) {
    uint64_t hash = mix_bits(~(uint64_t)vertex);
    text += sprintf(text, "https://%04x.example/%u/", (unsigned)(uint16_t)hash, vertex);
    size_t padding = 300 + (hash >> 16) % 150;
    return (char *)memset(text, 'x', padding) + padding;
}

static uint32_t vertex_of(const char *url) {
    return (uint32_t)strtoul(url + strlen("https://0000.example/"), NULL, 10);
}

/* Every seventh vertex has no label, and every fifth has an earlier one too. */
static weir_graph *make_tree(uint32_t vertices) {
    FILE *edges = fopen(test_path("g"), "w"), *labels = fopen(test_path("labels"), "w");
    ck_assert(edges && labels);
    for (uint32_t vertex = 0; vertex < vertices; vertex++) {
        char url[URL_BYTES], parent[URL_BYTES];
        *print_url(url, vertex) = *print_url(parent, parent_of(vertex)) = '\0';
        if (vertex > 0)
            (void)fprintf(edges, "%s\t%s\n", parent, url);
        if (vertex % 7 && vertex % 5 == 0)
            (void)fprintf(labels, "%s\tearlier\n", url);
        if (vertex % 7)
            (void)fprintf(labels, "%s\tpage %u\n", url, vertex);
    }
    ck_assert(fclose(edges) == 0 && fclose(labels) == 0);
    shell_output("weir import g --memory 1G --order degree -o s");
    return open_alone(test_path("s"), small);
}

static weir_output *open_output(weir_graph *graph) {
    weir_output *output = NULL;
    ASSERT_OK(weir_output_create(weir_graph_context(graph), test_path("out"), &output, &error));
    return output;
}

static void commit(weir_output *output) {
    ASSERT_OK(weir_output_commit(output, &error));
    weir_output_free(output);
}

/* With `top` not 0, so many of the nearest. Returns the bytes that it read. */
static uint64_t write_search(weir_graph *graph, uint32_t top) {
    char root[URL_BYTES];
    const char *labels = test_path("labels");
    weir_search_options options = {.parents = true};
    weir_result *all = NULL, *list = NULL;
    uint64_t before = bytes_read();
    *print_url(root, 0) = '\0';
    ASSERT_OK(weir_graph_parse_id(graph, root, &options.source, &error));
    ASSERT_OK(weir_bfs(graph, &options, &all, &error));
    if (top)
        ASSERT_OK(weir_result_top(all, top, &list, NULL, &error));
    ASSERT_OK(weir_result_read_labels(top ? list : all, (weir_paths){&labels, 1}, &error));
    weir_output *output = open_output(graph);
    ASSERT_OK(weir_output_result(output, top ? list : all, WEIR_TSV, &error));
    commit(output);
    weir_result_free(list);
    weir_result_free(all);
    return bytes_read() - before;
}

static void check_search(uint32_t rows, bool by_hops) {
    FILE *file = fopen(test_path("out"), "r");
    char line[3 * URL_BYTES], expected[sizeof line], last[sizeof line] = "";
    ck_assert(file);
    for (unsigned last_hops = 0; fgets(line, sizeof line, file); rows--) {
        uint32_t vertex = vertex_of(line), hops = 0;
        for (uint32_t above = vertex; above > 0; above = parent_of(above))
            hops++;
        char *end = print_url(expected, vertex);
        end = print_url(end + sprintf(end, "\t%u\t", hops), parent_of(vertex));
        (void)(vertex % 7 ? sprintf(end, "\tpage %u\n", vertex) : sprintf(end, "\t\n"));
        REQUIRE(strcmp(line, expected) == 0, "the row of vertex %u is wrong", vertex);
        REQUIRE(by_hops && hops != last_hops ? hops > last_hops : strcmp(last, line) < 0,
                "vertex %u is out of order", vertex);
        memcpy(last, line, sizeof last);
        last_hops = hops;
    }
    ck_assert(fclose(file) == 0 && rows == 0);
}

static uint64_t export_and_check(weir_graph *graph, uint32_t vertices) {
    uint64_t before = bytes_read();
    weir_output *output = open_output(graph);
    ASSERT_OK(weir_export(graph, WEIR_EXPORT_EDGES, output, NULL, &error));
    commit(output);
    uint64_t bytes = bytes_read() - before;
    bool *seen = test_allocate(vertices, 1);
    char line[3 * URL_BYTES], expected[sizeof line];
    FILE *file = fopen(test_path("out"), "r");
    ck_assert(file && fgets(line, sizeof line, file));
    for (; fgets(line, sizeof line, file); vertices--) {
        uint32_t vertex = vertex_of(strchr(line, '\t') + 1);
        char *end = stpcpy(print_url(expected, parent_of(vertex)), "\t");
        stpcpy(print_url(end, vertex), "\n");
        REQUIRE(strcmp(line, expected) == 0 && !seen[vertex], "the edge to %u is wrong", vertex);
        seen[vertex] = true;
    }
    ck_assert(fclose(file) == 0 && vertices == 1);
    return bytes;
}

START_TEST(ten_times_the_urls_read_at_most_twenty_times_the_bytes) {
    uint64_t searched[2], exported[2];
    for (uint32_t i = 0, vertices = 25000; i < 2; i++, vertices *= 10) {
        weir_graph *graph = make_tree(vertices);
        searched[i] = write_search(graph, 0);
        check_search(vertices, false);
        exported[i] = export_and_check(graph, vertices);
        close_alone(graph);
    }
    ck_assert_uint_le(searched[1], 20 * searched[0]);
    ck_assert_uint_le(exported[1], 20 * exported[0]);
}
END_TEST

START_TEST(lists_and_labels_come_right_from_disk_and_so_does_the_first_fault) {
    enum { VERTICES = 30000 };
    weir_graph *graph = make_tree(VERTICES);
    for (uint32_t top = 3; top <= VERTICES; top *= 100) {
        write_search(graph, top);
        check_search(top, true);
    }
    close_alone(graph);
    shell_output("awk 'NR % 9000 == 0 { print \"nobody\\tknown\" } 1' labels >more");
    ASSERT_CONTAINS(shell_run("weir wcc s --memory 16M --threads 8 --labels more --top 1").messages,
                    "skipped 3 labels whose id is not in the graph; the first is at more:9000");
    shell_expect("awk 'NR % 9000 == 0 { $0 = $1 } 1' labels | "
                 "weir wcc s --memory 16M --threads 8 --labels -",
                 1, ":9000: ");
}
END_TEST

START_TEST(stats_count_the_bytes_of_the_writing) {
    shell_output("weir wcc $SAMPLE -o out --stats stats");
    json_t *stats = json_loads(read_file("stats", NULL), 0, NULL);
    json_int_t bytes = 0;
    double seconds = 0;
    ck_assert(json_unpack(stats, "{s:{s:f, s:I}}", "writing", "seconds", &seconds, "bytes_written",
                          &bytes) == 0);
    ck_assert(seconds > 0 && (size_t)bytes == strlen(read_file("out", NULL)));
    json_decref(stats);
}
END_TEST

START_TEST(numbers_that_do_not_fit_are_found_in_their_own_order) {
    FILE *edges = fopen(test_path("g"), "w"), *labels = fopen(test_path("labels"), "w"),
         *expected = fopen(test_path("expected"), "w");
    ck_assert(edges && labels && expected);
    for (uintmax_t i = 0, id = 0; i < 150000; id += 3 + 7 * i++) {
        (void)fprintf(edges, "%ju %ju\n", id, id + 1);
        (void)fprintf(labels, "%ju after %ju\n%ju none\n", id + 1, id, id + 2);
        (void)fprintf(expected, "%ju\t%ju\t\n%ju\t%ju\tafter %ju\n", id, id, id + 1, id, id);
    }
    ck_assert(fclose(edges) == 0 && fclose(labels) == 0 && fclose(expected) == 0);
    shell_output("weir import g -o s && "
                 "weir wcc s --memory 8M --threads 4 --labels labels | cmp - expected");
}
END_TEST

enum { KEYS = 100000, CROWDED = 777 };

/* Nearly all the bytes are in a few keys. */
static uint16_t length_at(uint32_t key) {
    return key / 200 == CROWDED / 200 ? WEIR_MAX_NAME : (uint16_t)(key % 9);
}

static weir_status check_window(void *next, const text_window *window, weir_error *error) {
    (void)error;
    ck_assert_uint_eq(window->first, *(uint32_t *)next);
    *(uint32_t *)next = window->end;
    for (uint32_t key = window->first; key < window->end; key++) {
        const text_record *record = text_window_get(window, key, key % 2);
        REQUIRE(!text_window_get(window, key, 1 - key % 2) && record && record->key == key &&
                    record->length == length_at(key) && record->tag == (key == CROWDED ? 200 : 0) &&
                    (record->length == 0 || text_of(record).end[-1] == (char)(key + record->tag)),
                "key %u is wrong", key);
    }
    return WEIR_OK;
}

START_TEST(a_shuffle_of_texts_bears_any_skew) {
    weir_context *context = test_context((weir_context_options){.memory = 8 * MIB, .threads = 4});
    text_shuffle shuffle = {{.context = context}, .end = KEYS, .fields = 2};
    char *text = test_allocate(WEIR_MAX_NAME, 1);
    ASSERT_OK(text_shuffle_open(&shuffle, 0, &error));
    for (uint32_t i = 0; i < KEYS + 200; i++) {
        uint32_t key = i < KEYS ? (uint32_t)(i * UINT64_C(48271) % KEYS) : CROWDED;
        text_record record = {key, (uint16_t)(key % 2), length_at(key),
                              i < KEYS ? 0 : 1 + i * 7 % 200};
        dealer *dealer = &shuffle.dealers.each[i % shuffle.dealers.count];
        memset(text, (char)(key + record.tag), record.length);
        ASSERT_OK(text_shuffle_put(&shuffle, dealer, record, text, &error));
    }
    uint32_t next = 0;
    uint64_t before = bytes_read();
    ASSERT_OK(text_shuffle_visit(&shuffle, check_window, &next, &error));
    ck_assert_uint_eq(next, KEYS);
    ck_assert_uint_lt(bytes_read() - before, 10 * 400 * (uint64_t)WEIR_MAX_NAME);
    text_shuffle_close(&shuffle);
    weir_context_free(context);
}
END_TEST

START_TEST(the_top_of_a_small_search_costs_what_it_reached) {
    shell_output(
        "seq 0 399999 | awk '{ print 2 * $1, 2 * $1 + 1 }' | weir import - --order degree -o s");
    fixture fixture = {.graph = open_alone(test_path("s"), small)};
    fixture.context = weir_graph_context(fixture.graph);
    if (_i)
        fixture_starve(&fixture);
    weir_result *all = NULL, *top = NULL;
    uint64_t among = 0;
    ASSERT_OK(
        weir_bfs(fixture.graph, &(weir_search_options){500000, .parents = true}, &all, &error));
    uint64_t before = bytes_read();
    ASSERT_OK(weir_result_top(all, 10, &top, &among, &error));
    const weir_row *rows = take_rows(top, 2);
    ck_assert(among == 2 && rows[1].id == 500001 && rows[1].parent == 500000);
    ck_assert_uint_lt(bytes_read() - before, 300 * KIB);
    ck_assert_uint_lt(all->values.entries->filled_count + all->parents.entries->filled_count, 40);
    weir_result_free(all);
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("linear");
    TCase *tests = tcase_create("linear");
    tcase_add_test(tests, lists_and_labels_come_right_from_disk_and_so_does_the_first_fault);
    tcase_add_test(tests, stats_count_the_bytes_of_the_writing);
    tcase_add_test(tests, numbers_that_do_not_fit_are_found_in_their_own_order);
    tcase_add_test(tests, a_shuffle_of_texts_bears_any_skew);
    tcase_add_loop_test(tests, the_top_of_a_small_search_costs_what_it_reached, 0, 2);
    suite_add_tcase(suite, tests);
    tcase_add_test(add_exhaustive_case(suite),
                   ten_times_the_urls_read_at_most_twenty_times_the_bytes);
    return suite;
}
