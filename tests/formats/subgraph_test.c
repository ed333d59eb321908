/* Subgraphs against a filter of the arcs in memory, and the command that makes them. */
#include "command.h"
#include "fixture.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct found_arcs {
    const plain_graph *whole;
    const uint64_t *ids; /* by the subgraph's index */
    plain_arc *arcs;
    size_t count;
} found_arcs;

static void find_arcs(void *data, const weir_arcs *arcs) {
    found_arcs *found = data;
    for (size_t i = 0; i < arcs->count; i++)
        found->arcs[found->count++] = (plain_arc){
            plain_position(found->whole, found->ids[arcs->sources[i]]),
            plain_position(found->whole, found->ids[arcs->targets[i]]), arcs->weights[i]};
}

/* `kept` is by position. */
static void check_store(const char *path, const plain_graph *whole, const bool *kept) {
    weir_graph *part = open_alone(path, (weir_context_options){0});
    const weir_graph_info *info = weir_graph_describe(part);
    ck_assert(info->directed == whole->directed && info->weighted == whole->weighted);
    uint64_t *ids = test_allocate(info->vertices, 8), *by_index = test_allocate(info->vertices, 8);
    uint32_t *indexes = read_positions(part), next = 0;
    ASSERT_OK(weir_graph_ids(part, 0, info->vertices, ids, &error));
    for (uint32_t vertex = 0; vertex < whole->vertices; vertex++)
        REQUIRE(!kept[vertex] || (next < info->vertices && ids[next++] == whole->ids[vertex]),
                "position %u is missing", vertex);
    ck_assert_uint_eq(next, info->vertices);
    for (uint32_t index = 0; index < info->vertices; index++) {
        by_index[index] = ids[indexes[index]];
        indexes[index] = index;
    }
    found_arcs found = {whole, by_index, .arcs = test_allocate(info->arcs, sizeof(plain_arc))};
    weir_scan *scan = NULL;
    ASSERT_OK(weir_scan_open(part, &(weir_scan_options){true, .in_order = true}, &scan, &error));
    ASSERT_OK(weir_scan_visit(scan, indexes, info->vertices, find_arcs, &found, &error));
    weir_scan_close(scan);
    qsort(found.arcs, found.count, sizeof(plain_arc), plain_compare_arcs);
    const plain_arc *own = found.arcs;
    for (const plain_arc *arc = whole->arcs; arc < whole->arcs + whole->arc_count; arc++) {
        if (!kept[arc->source] || !kept[arc->target])
            continue;
        REQUIRE(own < found.arcs + found.count && own->source == arc->source &&
                    own->target == arc->target &&
                    fabs(own->weight - arc->weight) <= 1e-12 * arc->weight,
                "the arc from position %u to %u is wrong", arc->source, arc->target);
        own++;
    }
    ck_assert_ptr_eq(own, found.arcs + found.count);
    close_alone(part);
}

static uint64_t check_subgraph(const fixture *fixture, weir_subgraph_options options,
                               const bool *kept) {
    const char *path = test_path("part.weir");
    ASSERT_OK(weir_subgraph(fixture->graph, &options, path, NULL, &error));
    check_store(path, &fixture->plain, kept);
    return hash_file(path);
}

/* Keeps two thirds of the vertices, by their ids and then by a file. */
static uint64_t check_listed(const fixture *fixture) {
    const plain_graph *plain = &fixture->plain;
    bool *kept = test_allocate(plain->vertices, sizeof *kept);
    uint64_t *ids = test_allocate(plain->vertices, sizeof *ids);
    char *text = test_allocate(plain->vertices + 1, 22), *end = text;
    size_t count = 0;
    for (uint32_t vertex = 0; vertex < plain->vertices; vertex++)
        if ((kept[vertex] = mix_bits(vertex) % 3 > 0 || vertex == 0))
            ids[count++] = plain->ids[vertex];
    for (size_t i = count; i-- > 0;)
        end += sprintf(end, "%" PRIu64 "\n", ids[i]);
    const char *list = write_file("list", text);
    uint64_t hash = check_subgraph(fixture, (weir_subgraph_options){.lists = {&list, 1}}, kept);
    if (count < 10000) {
        if (count < plain->vertices)
            ids[count++] = *ids;
        ck_assert_uint_eq(check_subgraph(fixture, (weir_subgraph_options){.ids = ids, count}, kept),
                          hash);
    }
    return hash;
}

static void check_largest(const fixture *fixture, bool strong) {
    const plain_graph *plain = &fixture->plain;
    const uint32_t *groups = (strong ? plain_strong_components : plain_components)(plain);
    uint32_t *sizes = test_allocate(plain->vertices, sizeof *sizes), largest = 0;
    bool *kept = test_allocate(plain->vertices, sizeof *kept);
    for (uint32_t vertex = 0; vertex < plain->vertices; vertex++)
        sizes[groups[vertex]]++;
    for (uint32_t vertex = 0; vertex < plain->vertices; vertex++)
        largest = sizes[vertex] > sizes[largest] ? vertex : largest;
    for (uint32_t vertex = 0; vertex < plain->vertices; vertex++)
        kept[vertex] = groups[vertex] == largest;
    check_subgraph(fixture, (weir_subgraph_options){.largest = strong ? weir_scc : weir_wcc}, kept);
}

START_TEST(small_subgraphs_have_just_the_arcs_among_their_vertices) {
    fixture fixture = fixture_open(sample_make(varied_recipe(5 * _i % VARIED_RECIPES)));
    check_listed(&fixture);
    check_largest(&fixture, _i % 2);
    fixture_close(&fixture);
}
END_TEST

START_TEST(an_empty_graph_has_an_empty_component) {
    fixture fixture = fixture_open((sample){0});
    check_largest(&fixture, _i);
    fixture_close(&fixture);
}
END_TEST

START_TEST(a_small_budget_gives_the_same_store) {
    fixture fixture = fixture_open(sample_make((sample_recipe){
        SHAPE_HUBS, 60000, 600000, WEIGHTS_8_BITS, IDS_GAPPED,
        .options = {_i ? WEIR_UNDIRECTED : WEIR_DIRECTED, .order = WEIR_ORDER_DEGREE}}));
    uint64_t hash = check_listed(&fixture);
    fixture_leave(&fixture, 9 * MIB);
    ck_assert_uint_eq(check_listed(&fixture), hash);
    check_largest(&fixture, _i);
    ck_assert_uint_gt(weir_context_stats(fixture.context).bytes_written, 0);
    fixture_close(&fixture);
}
END_TEST

#define ROADS "printf '1 2 5\\n1 2 7\\n2 3 1\\n3 1 2\\n3 4 9\\n8 9 1\\n' >g && "
#define PART " -o p.weir --quiet && weir export p.weir --quiet | grep -v '^#' | sort"

static const struct {
    const char *line, *output;
} runs[] = {
    {ROADS "weir subgraph g --largest scc" PART, "1\t2\t5\n2\t3\t1\n3\t1\t2\n"},
    {ROADS "echo 1 >a && echo 2 | weir subgraph g --duplicates keep --keep a --keep -" PART,
     "1\t2\t5\n1\t2\t7\n"},
    {ROADS "weir bfs g --source 2 --top 2 --parents | weir subgraph g --keep -" PART, "2\t3\t1\n"},
    {ROADS "weir import g -o g.weir && printf 'Id;Town\\r\\n9;Ulm\\r\\n4;Rome\\r\\n' | "
           "weir subgraph g.weir --keep - --order input -o p.weir && weir degree p.weir",
     "4\t0\n9\t0\n"},
    {"echo 007 7 | weir subgraph - --text-ids --largest scc -o p.weir && weir wcc p.weir",
     "007\t007\n"},
};

START_TEST(the_command_keeps_what_it_is_told_to) {
    ck_assert_str_eq(shell_output(runs[_i].line), runs[_i].output);
}
END_TEST

START_TEST(any_name_that_weir_writes_is_read_back) {
    static const char *const formats[] = {"tsv", "csv", "csv-exact"};
    write_file("g", "source,target\n#tag,=1\n'=k,id\n\"a\tb\",c\\td\nNew York,\"Smith, J.\"\n"
                    "\"q\"\"r\",\" pad\"\n\"two\nlines\",e\\f\n");
    shell run = shell_run(test_format("weir bfs g --source id --parents --output-format %s -o r && "
                                      "weir subgraph g --keep r -o p.weir",
                                      formats[_i]));
    ASSERT_CONTAINS(run.messages, "warning: every vertex is listed");
    ASSERT_CONTAINS(run.messages, "kept 12 of 12 vertices, and 6 of 6 edges");
}
END_TEST

static const struct {
    const char *line;
    int status;
    const char *words;
} refusals[] = {
    {"weir subgraph s -o p", 2, "needs --keep FILE or --largest"},
    {"weir subgraph s --keep k --largest wcc -o p", 2, "cannot be used together"},
    {"weir subgraph s --largest wcc", 2, "--output is missing"},
    {"weir subgraph s --largest wcc -o -", 2, "must be written to a file"},
    {"weir subgraph s --keep k --undirected -o p", 2, "is for importing"},
    {"weir subgraph s --keep k -o ./s", 2, "would replace the graph"},
    {"weir subgraph s --keep k -o k", 2, "k"},
    {"weir subgraph g --keep k -o g", 2, "g"},
    {"printf '1\\n5\\n' | weir subgraph s --keep - -o p", 1, ":2: \"5\" is not a vertex"},
    {"echo 1,2,3 | weir subgraph s --keep - -o p", 1, "has more than an id"},
    {"weir subgraph s --keep /dev/null -o p", 1, "lists no ids"},
};

START_TEST(a_refusal_changes_no_file) {
    const char *before = shell_output(ROADS "echo 1 >k && weir import g -o s && cksum *");
    shell_expect(refusals[_i].line, refusals[_i].status, refusals[_i].words);
    ck_assert_str_eq(shell_output("cksum *"), before);
}
END_TEST

START_TEST(a_subgraph_remembers_what_its_import_lost) {
    shell_output(ROADS "weir subgraph g --largest scc -o p.weir");
    shell_expect("weir degree p.weir --weighted", 1, "kept only the least weight");
    shell_output(
        "printf 'from,to,age,size\\n1,2,3,4\\n' | weir subgraph - --largest wcc -o p.weir");
    shell_expect("weir degree p.weir --weighted", 1, "needs weights, so import the graph again");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("subgraph");
    tcase_add_loop_test(tests, small_subgraphs_have_just_the_arcs_among_their_vertices, 0, 12);
    tcase_add_loop_test(tests, an_empty_graph_has_an_empty_component, 0, 2);
    tcase_add_loop_test(tests, a_small_budget_gives_the_same_store, 0, 1);
    tcase_add_loop_test(tests, the_command_keeps_what_it_is_told_to, 0, LENGTH(runs));
    tcase_add_loop_test(tests, any_name_that_weir_writes_is_read_back, 0, 3);
    tcase_add_loop_test(tests, a_refusal_changes_no_file, 0, LENGTH(refusals));
    tcase_add_test(tests, a_subgraph_remembers_what_its_import_lost);
    Suite *suite = suite_create("subgraph");
    suite_add_tcase(suite, tests);
    TCase *exhaustive = add_exhaustive_case(suite);
    tcase_add_loop_test(exhaustive, small_subgraphs_have_just_the_arcs_among_their_vertices, 12,
                        VARIED_RECIPES);
    tcase_add_loop_test(exhaustive, a_small_budget_gives_the_same_store, 1, 2);
    return suite;
}
