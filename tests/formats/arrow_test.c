/* Arrow streams in and out, and the files that a host turns into them. */
#include "command.h"
#include "producer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define CELLS(...) ((const char *const[]){__VA_ARGS__})
#define TABLE(count, ...) ((produced_table){count, .columns = {__VA_ARGS__}})
#define COLUMN(name, format, ...)                                                                  \
    { name, format, .cells = CELLS(__VA_ARGS__) }
#define PLAIN ((weir_import_options){0})
#define UUID "00ff6b1e-0a2b-4c3d-8e9f-a0b1c2d3e4f5"
#define OTHER_UUID "ffffffff-ffff-ffff-ffff-fffffffffffe"

static weir_context *context;
static weir_graph *graph;

/* The host's files: each has a signature and then a digit, its place here. */
static produced_table shelf[4];
static char columns_read[256];

static weir_status open_shelved(void *data, const weir_file_request *request,
                                struct ArrowArrayStream *stream, weir_error *error) {
    (void)data;
    const char *bytes = read_file(request->path, NULL);
    if (strlen(bytes) != 9)
        return weir_fail(error, WEIR_BAD_INPUT, "no footer");
    produced_table all = shelf[bytes[8] - '0'], some = {.rows = all.rows};
    size_t count = 0;
    for (size_t i = request->column_count; i-- > 0;)
        for (const produced_column *column = all.columns; column->name; column++)
            if (strcmp(column->name, request->columns[i]) == 0) {
                some.columns[count++] = *column;
                if (!strstr(columns_read, column->name))
                    sprintf(strchr(columns_read, 0), "%s ", column->name);
            }
    *stream = *produce(request->columns ? some : all);
    return WEIR_OK;
}

static weir_status write_as_text(void *data, struct ArrowArrayStream *stream,
                                 weir_file_format format, weir_output *output, weir_error *error) {
    (void)data;
    const char *text = test_format("%s %s", format == WEIR_FILE_ARROW ? "arrow" : "parquet",
                                   consumed_text(consume(stream)));
    return weir_output_text(output, text, strlen(text), error);
}

static void set_up(void) {
    static const weir_arrow_files files = {open_shelved, write_as_text, NULL};
    weir_context_options options = {16 * MIB, 3, test_folder(), .arrow_files = &files};
    ASSERT_OK(weir_context_create(&options, &context, &error));
}

static void tear_down(void) {
    weir_graph_close(graph);
    weir_context_free(context);
    ck_assert_int_eq(produced_alive, 0);
}

static void shelve(const char *name, int place, produced_table table) {
    shelf[place] = table;
    write_file(name, test_format("PAR1\x15...%d", place));
}

static weir_status load_path(const char *name, const char *store, weir_import_options options,
                             weir_error *error) {
    weir_graph_close(graph);
    const char *path = name ? test_path(name) : NULL;
    return weir_import(context, &path, name != NULL, store ? test_path(store) : NULL, &options,
                       &graph, error);
}

static weir_status load(produced_table table, weir_import_options options, weir_error *error) {
    options.streams = &(weir_stream){produce(table), .name = "frame"};
    options.stream_count = 1;
    return load_path(NULL, NULL, options, error);
}

static char *edges(void) {
    struct ArrowArrayStream stream;
    ASSERT_OK(weir_edges_stream(graph, &stream, &error));
    return consumed_text(consume(&stream));
}

static char *rows_of(weir_result *result) {
    struct ArrowArrayStream stream;
    ASSERT_OK(weir_result_stream(result, &stream, &error));
    weir_result_free(result);
    return consumed_text(consume(&stream));
}

/* ---- Any type, offsets and nulls ---- */

static const struct {
    const char *format;
    unsigned bits; /* of an integer */
    bool has_sign;
} id_types[] = {{"c", 8, true},  {"C", 8, false},      {"s", 16, true},   {"S", 16, false},
                {"i", 32, true}, {"I", 32, false},     {"l", 64, true},   {"L", 64, false},
                {"u", 0, false}, {"d:38,0", 64, true}, {"U", 0, false},   {"vu", 0, false},
                {"z", 0, false}, {"uuid", 0, false},   {"w:16", 0, false}};

/* One of few, among them the least and the greatest of an integer type. */
static const char *random_id(size_t type, bool negatives, uint64_t *seed) {
    uint64_t choice = random_below(seed, 40), bits = mix_bits(choice);
    unsigned spare = 64 - id_types[type].bits;
    const char *format = id_types[type].format;
    if (strcmp(format, "uuid") == 0 || *format == 'w')
        return test_format("%08x-%04x-00ff-%04x-%012" PRIx64, (uint32_t)bits, (unsigned)choice,
                           (uint16_t)(bits >> 9), bits >> 16);
    if (spare == 64)
        return test_format("%" PRIu64 "%s%.*s", choice, choice % 3 ? "\xc3\xa9 \"" : "",
                           (int)(bits % 16), "abcdefghijklmnop");
    bits = choice == 0 ? UINT64_MAX : choice == 1 ? INT64_MAX : choice == 2 ? 1ULL << 63 : bits;
    if (id_types[type].has_sign && negatives)
        return test_format("%" PRId64, (int64_t)bits >> spare);
    return test_format("%" PRIu64, bits >> spare >> id_types[type].has_sign);
}

START_TEST(edges_come_back_as_they_went_in_whatever_their_types_offsets_and_nulls) {
    for (uint64_t round = 0; round < 8; round++) {
        uint64_t seed = 100 * (uint64_t)_i + round;
        size_t rows = 1 + random_below(&seed, 1500), first_null = 0;
        const char *format = id_types[_i].format, **cells[3];
        const char *weights = CELLS("g", "f", "s", "L", "d:9,2")[random_below(&seed, 5)];
        bool nulls = round & 1, negatives = round & 2, weighted = random_below(&seed, 2);
        consumed expected = {test_format("source:%s,target:%s%s directed", format, format,
                                         weighted ? ",weight:g" : ""),
                             .rows = test_allocate(rows, sizeof(char *))};
        for (size_t i = 0; i < 3; i++)
            cells[i] = test_allocate(rows, sizeof(char *));
        for (size_t row = 0; row < rows; row++) {
            for (size_t end = 0; end < 2; end++)
                if (!nulls || random_below(&seed, 200))
                    cells[end][row] = random_id((size_t)_i, negatives, &seed);
            double weight = (double)random_below(&seed, 400) / (strchr("sL", *weights) ? 1 : 4);
            cells[2][row] = test_format(*weights == 'd' ? "%.2f" : "%g", weight);
            if (cells[0][row] && cells[1][row])
                expected.rows[expected.count++] = test_format(weighted ? "%s,%s,%g" : "%s,%s",
                                                              cells[0][row], cells[1][row], weight);
            else if (!first_null)
                first_null = row + 1;
        }
        const char *keys = round & 4 ? CELLS("c", "S", "i", "L")[random_below(&seed, 4)] : NULL;
        produced_table table = {rows,
                                {{"dst", format, cells[1], keys},
                                 {"src", format, cells[0], round & 1 ? keys : NULL},
                                 {weighted ? "weight" : NULL, weights, cells[2], keys}},
                                keys ? 127 : 1 + random_below(&seed, 2 * rows),
                                .seed = seed};
        weir_import_options options = {.build.duplicates = WEIR_DUPLICATES_KEEP};
        if (first_null)
            ASSERT_FAILS(load(table, options, &error), WEIR_BAD_INPUT,
                         test_format("frame: row %zu of column \"%s\" is null", first_null,
                                     cells[0][first_null - 1] ? "dst" : "src"));
        options.skip_missing = true;
        ASSERT_OK(load(table, options, &error));
        const char *found = edges(), *wanted = consumed_text(expected);
        REQUIRE(strcmp(found, wanted) == 0, "round %" PRIu64 ": %.200s, not %.200s", round, found,
                wanted);
    }
}
END_TEST

/* The stream is read only when the context has gone. */
START_TEST(many_rows_cross_groups_workers_and_batches_and_the_first_fault_is_told) {
    size_t rows = 150000;
    const char **ids = test_allocate(rows + 1, sizeof *ids);
    char(*digits)[8] = test_allocate(rows + 1, sizeof *digits);
    for (size_t i = 0; i <= rows; i++)
        snprintf((char *)(ids[i] = digits[i]), sizeof *digits, "%u", (unsigned)i % 1000000);
    const char *format = _i ? "vu" : "i";
    produced_table table = {
        rows, {{"a", format, .cells = ids}, {"b", format, .cells = ids + 1}}, .most_rows = 30000};
    ids[120000] = ids[140000] = NULL;
    ASSERT_FAILS(load(table, PLAIN, &error), WEIR_BAD_INPUT, "row 120000 of column \"b\"");
    ASSERT_OK(load(table, (weir_import_options){.skip_missing = true}, &error));
    weir_result *result = NULL;
    struct ArrowArrayStream stream;
    ASSERT_OK(weir_wcc(graph, &result, &error));
    ASSERT_OK(weir_result_stream(result, &stream, &error));
    weir_result_free(result);
    tear_down();
    graph = NULL;
    context = NULL;
    consumed found = consume(&stream);
    ck_assert(found.count == rows - 1 && found.batches == 3);
    for (size_t row = 0; row < found.count; row++) {
        char *rest = NULL;
        unsigned long id = strtoul(found.rows[row], &rest, 10);
        REQUIRE(strcmp(rest, id < 120000   ? ",0"
                             : id < 140000 ? ",120001"
                                           : ",140001") == 0,
                "%s", found.rows[row]);
    }
}
END_TEST

/* ---- Columns and ids ---- */

START_TEST(columns_are_chosen_as_those_of_a_header_are) {
    ASSERT_OK(load(TABLE(2, COLUMN("when", "tsu:", "5", "6"), COLUMN("id_r", "l", "7", "8"),
                         COLUMN("id_l", "l", "1", "2"), COLUMN("match", "g", "0.5", "0.25"),
                         COLUMN("__index_level_0__", "l", "4", "9")),
                   PLAIN, &error));
    ck_assert_str_eq(edges(), "source:l,target:l,weight:g directed 1,7,0.5 2,8,0.25");
    produced_table three = TABLE(2, COLUMN("p", "l", "5", "3"), COLUMN("q", "l", "7", "8"),
                                 COLUMN("z", "l", "9", "4"));
    ASSERT_FAILS(load(three, PLAIN, &error), WEIR_BAD_INPUT, "frame: the header does not say");
    ASSERT_OK(load(three, (weir_import_options){.columns = "z,1"}, &error));
    ck_assert_str_eq(edges(), "source:l,target:l directed 4,3 9,5");
    ASSERT_FAILS(load(three, (weir_import_options){.columns = "1,4"}, &error), WEIR_BAD_INPUT,
                 "no column 4");

    produced_table kinds =
        TABLE(2, COLUMN("userId", "i", "1", "2"), COLUMN("movieId", "i", "2", "2"));
    ASSERT_FAILS(load(kinds, PLAIN, &error), WEIR_BAD_INPUT, "different kinds of id");
    ASSERT_OK(load(kinds, (weir_import_options){.bipartite = true}, &error));
    ck_assert_str_eq(edges(), "source:u,target:u undirected c2,r1 c2,r2");

    produced_table gephi =
        TABLE(1, COLUMN("Source", "u", "b", "a"), COLUMN("Target", "u", "a", "c"),
              COLUMN("Type", "u", "Undirected", "Directed"));
    ASSERT_OK(load(gephi, PLAIN, &error));
    ck_assert_str_eq(edges(), "source:u,target:u undirected a,b");
    gephi.rows = 2;
    ASSERT_FAILS(load(gephi, PLAIN, &error), WEIR_BAD_INPUT, "row 2 of column \"Type\"");

    ASSERT_OK(load(TABLE(2, COLUMN("source", "l", "1", "2"), COLUMN("target", "l", "2", "3"),
                         COLUMN("cost", "g", "4", "-1"), COLUMN("reverse_cost", "g", "5", "6")),
                   PLAIN, &error));
    ck_assert_str_eq(edges(), "source:l,target:l,weight:g directed 1,2,4 2,1,5 3,2,6");
}
END_TEST

START_TEST(ends_of_two_types_come_back_as_one_that_holds_both) {
    static const char *const cases[][5] = {{"c", "-1", "i", "70000", "i"},
                                           {"I", "4294967295", "i", "-1", "l"},
                                           {"L", "18446744073709551615", "l", "-1", "d:20,0"},
                                           {"l", "1", "vu", "x", "vu"},
                                           {"uuid", UUID, "u", "x", "u"}};
    const char *const *row = cases[_i];
    ASSERT_OK(
        load(TABLE(1, COLUMN("a", row[0], row[1]), COLUMN("b", row[2], row[3])), PLAIN, &error));
    ck_assert_str_eq(
        edges(), test_format("source:%s,target:%s directed %s,%s", row[4], row[4], row[1], row[3]));
}
END_TEST

START_TEST(a_store_keeps_the_type_and_the_command_reads_and_prints_its_ids) {
    shelve("n", 0, TABLE(2, COLUMN("a", "s", "-5", "3"), COLUMN("b", "s", "3", "-32768")));
    shelve("u", 1, TABLE(1, COLUMN("a", "uuid", UUID), COLUMN("b", "uuid", OTHER_UUID)));
    ASSERT_OK(load_path("u", "u.weir", PLAIN, &error));
    ASSERT_OK(load_path("n", "n.weir", PLAIN, &error));
    ck_assert_str_eq(shell_output("weir bfs n.weir --source -5"), "-32768\t2\n-5\t0\n3\t1\n");
    ck_assert_str_eq(shell_output("weir bfs u.weir --source 00FF6B1E-0A2B-4C3D-8E9F-A0B1C2D3E4F5"),
                     UUID "\t0\n" OTHER_UUID "\t1\n");
    weir_stream more[] = {
        {produce(TABLE(1, COLUMN("a", "c", "3"), COLUMN("b", "c", "4"))), NULL, false},
        {produce(TABLE(1, COLUMN("id", "C", "200"))), .vertices = true}};
    ASSERT_OK(load_path("n.weir", NULL, (weir_import_options){.streams = more, 2}, &error));
    struct ArrowArrayStream stream;
    ASSERT_OK(weir_vertices_stream(graph, &stream, &error));
    ck_assert_str_eq(consumed_text(consume(&stream)), "id:s -32768 -5 200 3 4");
}
END_TEST

START_TEST(ids_from_text_come_back_as_what_they_look_like) {
    write_file("g", "1 300\n");
    weir_stream narrow = {produce(TABLE(1, COLUMN("a", "c", "3"), COLUMN("b", "c", "4"))), NULL,
                          false};
    ASSERT_OK(load_path("g", NULL, (weir_import_options){.streams = &narrow, 1}, &error));
    ck_assert_str_eq(edges(), "source:l,target:l directed 1,300 3,4");
    write_file("g", "1 9223372036854775808\n");
    ASSERT_OK(load_path("g", NULL, PLAIN, &error));
    ck_assert_str_eq(edges(), "source:L,target:L directed 1,9223372036854775808");
    write_file("g", "source,target\nParis,K\xf6ln\n");
    ASSERT_OK(load_path("g", NULL, PLAIN, &error));
    struct ArrowArrayStream stream;
    ASSERT_FAILS(weir_edges_stream(graph, &stream, &error), WEIR_BAD_INPUT, "is not UTF-8");
    ck_assert(!stream.release);
}
END_TEST

START_TEST(results_have_their_columns_and_nulls) {
    ASSERT_OK(load(TABLE(2, COLUMN("a", "i", "-1", "5"), COLUMN("b", "i", "2", "2"),
                         COLUMN("weight", "d:5,1", "0.1", "7.0")),
                   PLAIN, &error));
    weir_result *result = NULL, *top = NULL;
    weir_search_options search = {.parents = true};
    ASSERT_OK(weir_graph_parse_id(graph, "-1", &search.source, &error));
    ASSERT_OK(weir_bfs(graph, &search, &result, &error));
    ASSERT_OK(weir_result_set_label(result, 1, "two", 3, &error));
    ck_assert_str_eq(rows_of(result),
                     "id:i,hops:l,parent:i,label:u -1,0,-1,null 2,1,-1,two 5,null,null,null");
    search.parents = false;
    ASSERT_OK(weir_sssp(graph, &search, &result, &error));
    ck_assert_str_eq(rows_of(result), "id:i,distance:g -1,0 2,0.1 5,inf");
    ASSERT_OK(weir_wcc(graph, &result, &error));
    ASSERT_OK(weir_result_top(result, 5, &top, NULL, &error));
    ck_assert_str_eq(rows_of(result), "id:i,component:i -1,-1 2,-1 5,-1");
    ck_assert_str_eq(rows_of(top), "id:i,count:l -1,3");
}
END_TEST

START_TEST(a_table_with_no_rows_is_a_graph_with_no_vertices) {
    const char *format = id_types[_i].format;
    ASSERT_OK(load(TABLE(0, COLUMN("a", format, NULL), COLUMN("b", format, NULL)), PLAIN, &error));
    ck_assert_str_eq(edges(), test_format("source:%s,target:%s directed", format, format));
    ASSERT_OK(load(TABLE(1, COLUMN("a", format, NULL), COLUMN("b", format, NULL)),
                   (weir_import_options){.skip_missing = true}, &error));
    weir_result *result = NULL;
    ASSERT_OK(weir_wcc(graph, &result, &error));
    ck_assert_str_eq(rows_of(result), test_format("id:%s,component:%s", format, format));
}
END_TEST

/* ---- Faults ---- */

START_TEST(a_wrong_table_is_refused_by_name_and_leaves_nothing) {
    const produced_column a = COLUMN("a", "l", "1", "2"), b = COLUMN("b", "l", "2", "3");
    const struct {
        produced_table table;
        const char *words;
    } cases[] = {
        {TABLE(2, COLUMN("source", "g", "1", "2"), COLUMN("target", "l", "2", "3")),
         "frame: column \"source\" has the type float64, but ids are"},
        {TABLE(2, a, b, COLUMN("weight", "u", "1", "2")), "\"weight\" has the type string"},
        {TABLE(2, a, b, COLUMN("weight", "g", "1", NULL)), "row 2 of column \"weight\" is null"},
        {TABLE(2, a, b, COLUMN("weight", "f", "nan", "1")), "row 1 of column \"weight\" is not a"},
        {TABLE(2, a, b, COLUMN("weight", "c", "1", "-1")), "is a negative weight"},
        {TABLE(2, a, COLUMN("b", "u", "x", "")), "row 2 of column \"b\" is empty"},
        {TABLE(1, a, COLUMN("b", "d:38,0", "18446744073709551616")), "does not fit 64 bits"},
        {TABLE(2, a), "frame: the header does not say"},
        {{2, {a, b}, .fails_after = 1},
         "frame: reading failed after 1 row: the connection was lost"}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        weir_stream streams[] = {{produce(cases[i].table), .name = "frame"},
                                 {produce(TABLE(2, a, b)), .name = "unread"}};
        weir_import_options options = {.refuse_negative = true, .streams = streams, 2};
        ASSERT_FAILS(load_path(NULL, "s.weir", options, &error), WEIR_BAD_INPUT, cases[i].words);
        ck_assert(!graph && produced_alive == 0 && count_files() == 0);
    }
}
END_TEST

START_TEST(a_guessed_weight_with_a_null_is_dropped_with_a_doubt) {
    ASSERT_OK(load(TABLE(2, COLUMN("src", "l", "1", "2"), COLUMN("dst", "l", "2", "3"),
                         COLUMN("score", "g", "0.5", NULL)),
                   PLAIN, &error));
    ck_assert_str_eq(edges(), "source:l,target:l directed 1,2 2,3");
    ASSERT_CONTAINS(weir_graph_describe(graph)->weight_doubt, "not all numbers");
}
END_TEST

/* ---- Files ---- */

START_TEST(partitions_are_walked_and_only_the_needed_columns_are_read) {
    shell_output("mkdir -p p/year=1/day=1 p/year=2 && touch p/_SUCCESS");
    shelve("p/year=1/day=1/part-0", 0, TABLE(0, COLUMN("nothing", "n", NULL)));
    shelve("p/year=1/day=1/part-1", 1,
           TABLE(1, COLUMN("src", "u", "x"), COLUMN("dst", "u", "y"), COLUMN("body", "u", "z"),
                 COLUMN("list", "+l", NULL)));
    shelve("p/year=2/part-0", 2,
           TABLE(1, COLUMN("list", "+l", NULL), COLUMN("body", "u", "z"), COLUMN("dst", "U", "w"),
                 COLUMN("src", "U", "y")));
    ASSERT_OK(load_path("p", NULL, (weir_import_options){.columns = "dst,src"}, &error));
    ck_assert_str_eq(edges(), "source:U,target:U directed w,y y,x");
    ck_assert_str_eq(columns_read, "src dst ");
    ASSERT_OK(load_path("p", NULL, PLAIN, &error));
    ck_assert_str_eq(edges(), "source:U,target:U directed x,y y,w");
    ck_assert_str_eq(columns_read, "src dst body ");
    shell_expect("weir wcc p -o p/year=1/day=1/part-1", 2, "a part of the input folder");
    shell_expect("weir wcc p -o p/year=2/new", 2, "the next run would read this");

    shell_output("mkdir -p q/src=1");
    shelve("q/src=1/part-0", 3, TABLE(1, COLUMN("dst", "l", "2"), COLUMN("z", "l", "7")));
    ASSERT_FAILS(load_path("q", NULL, PLAIN, &error), WEIR_BAD_INPUT,
                 "column \"src\" may be an end");
}
END_TEST

START_TEST(parts_must_have_one_schema_and_be_whole) {
    const produced_column a = COLUMN("a", "l", "1"), b = COLUMN("b", "l", "2");
    shell_output("mkdir p");
    shelve("p/0", 0, TABLE(1, a, b));
    shelve("p/1", 1, TABLE(1, a, COLUMN("b", "u", "2")));
    ASSERT_FAILS(load_path("p", NULL, PLAIN, &error), WEIR_BAD_INPUT,
                 "p/1: column \"b\" has the type string, but in");
    shelve("p/1", 1, TABLE(1, a, COLUMN("c", "l", "2")));
    ASSERT_FAILS(load_path("p", NULL, PLAIN, &error), WEIR_BAD_INPUT,
                 "p/1: there is no column \"b\"");
    shelve("p/1", 1, TABLE(1, a, b, COLUMN("weight", "l", "2")));
    ASSERT_FAILS(load_path("p", NULL, PLAIN, &error), WEIR_BAD_INPUT,
                 "p/1: its columns (a, b, weight)");
    shell_output("rm p/1 && touch p/1.parquet");
    ASSERT_FAILS(load_path("p", NULL, PLAIN, &error), WEIR_BAD_INPUT, "p/1.parquet: no footer");
}
END_TEST

/* The notes fill more than one buffer. */
START_TEST(a_file_of_pairs_is_read_as_its_csv_would_be) {
    const char *path = write_file("edges.txt", "1 2\n2 3\n");
    ASSERT_OK(weir_import(context, &path, 1, NULL, NULL, &graph, &error));
    const char *note = test_format("%070000d", 0);
    shelve("trips", 0,
           TABLE(3, COLUMN("note", "u", note, NULL, note), COLUMN("to", "g", "3", "1", "2"),
                 COLUMN("from", "s", "1", "3", "1")));
    path = test_path("trips");
    weir_pairs *pairs = NULL;
    weir_result *hops = NULL;
    weir_row rows[3];
    ASSERT_OK(weir_read_pairs(graph, (weir_paths){&path, 1}, &pairs, &error));
    ASSERT_OK(weir_bfs(graph, &(weir_search_options){.pairs = pairs}, &hops, &error));
    ASSERT_OK(weir_result_read(hops, 0, 3, rows, &error));
    ck_assert(rows[0].real == 2 && rows[1].real > 3 && rows[2].real == 1);
    weir_result_free(hops);
    weir_pairs_free(pairs);
    shelve("trips", 0, TABLE(2, COLUMN("from", "l", "1", "2"), COLUMN("to", "l", "2", NULL)));
    ASSERT_FAILS(weir_read_pairs(graph, (weir_paths){&path, 1}, &pairs, &error), WEIR_NOT_FOUND,
                 "trips:3: the target");
}
END_TEST

START_TEST(outputs_go_through_the_host_and_keep_the_promise_of_their_names) {
    ASSERT_OK(load(TABLE(1, COLUMN("a", "S", "1"), COLUMN("b", "S", "2")), PLAIN, &error));
    weir_output *output = NULL, *vertices = NULL;
    ASSERT_OK(weir_output_create(context, test_path("e.parquet"), &output, &error));
    ASSERT_OK(weir_output_create(context, test_path("v.feather"), &vertices, &error));
    ASSERT_OK(weir_export(graph, WEIR_EXPORT_PARQUET, output, vertices, &error));
    ASSERT_OK(weir_output_commit(output, &error));
    ASSERT_OK(weir_output_commit(vertices, &error));
    weir_output_free(output);
    weir_output_free(vertices);
    ck_assert_str_eq(read_file("e.parquet", NULL), "parquet source:S,target:S directed 1,2");
    ck_assert_str_eq(read_file("v.feather", NULL), "arrow id:S 1 2");
    weir_result *result = NULL;
    ASSERT_OK(weir_wcc(graph, &result, &error));
    for (weir_format format = WEIR_CSV_EXACT; format <= WEIR_ARROW; format++) {
        ASSERT_OK(weir_output_create(context, test_path("r.arrow"), &output, &error));
        if (format == WEIR_ARROW)
            ASSERT_OK(weir_output_result(output, result, format, &error));
        else
            ASSERT_FAILS(weir_output_result(output, result, format, &error), WEIR_BAD_ARGUMENT,
                         "is named like");
        ck_assert((weir_output_commit(output, NULL) == WEIR_OK) == (format == WEIR_ARROW));
        weir_output_free(output);
    }
    weir_result_free(result);
    ck_assert_str_eq(read_file("r.arrow", NULL), "arrow id:S,component:S 1,1 2,1");
}
END_TEST

START_TEST(a_command_without_a_host_names_the_remedy_before_any_work) {
    write_file("p", "PAR1\x15...0");
    write_file("g", "wrong\n");
    const char *lines[] = {"wcc p", "wcc g --format arrow", "wcc g -o r.parquet",
                           "wcc g --output-format arrow"};
    for (size_t i = 0; i < LENGTH(lines); i++)
        shell_expect(test_format("weir %s", lines[i]), 1, "need PyArrow");
    ck_assert_uint_eq(count_files(), 2);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("arrow");
    TCase *tests = tcase_create("arrow");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests,
                        edges_come_back_as_they_went_in_whatever_their_types_offsets_and_nulls, 0,
                        LENGTH(id_types));
    tcase_add_loop_test(
        tests, many_rows_cross_groups_workers_and_batches_and_the_first_fault_is_told, 0, 2);
    tcase_add_test(tests, columns_are_chosen_as_those_of_a_header_are);
    tcase_add_loop_test(tests, ends_of_two_types_come_back_as_one_that_holds_both, 0, 5);
    tcase_add_test(tests, a_store_keeps_the_type_and_the_command_reads_and_prints_its_ids);
    tcase_add_test(tests, ids_from_text_come_back_as_what_they_look_like);
    tcase_add_test(tests, results_have_their_columns_and_nulls);
    tcase_add_loop_test(tests, a_table_with_no_rows_is_a_graph_with_no_vertices, 7, 14);
    tcase_add_test(tests, a_wrong_table_is_refused_by_name_and_leaves_nothing);
    tcase_add_test(tests, a_guessed_weight_with_a_null_is_dropped_with_a_doubt);
    tcase_add_test(tests, partitions_are_walked_and_only_the_needed_columns_are_read);
    tcase_add_test(tests, parts_must_have_one_schema_and_be_whole);
    tcase_add_test(tests, a_file_of_pairs_is_read_as_its_csv_would_be);
    tcase_add_test(tests, outputs_go_through_the_host_and_keep_the_promise_of_their_names);
    tcase_add_test(tests, a_command_without_a_host_names_the_remedy_before_any_work);
    suite_add_tcase(suite, tests);
    return suite;
}
