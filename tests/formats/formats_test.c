/* Matrix Market, KONECT, DIMACS, METIS, adjacency lists and binary pairs, through the public API.
 */
#include "fixture.h"
#include "tables.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

static void set_up(void) {
    tables_use_context(0, 64 * MIB);
}

static weir_status import(const char *path, weir_import_options options, weir_graph **graph,
                          weir_error *error) {
    return tables_import(path, &options, graph, error);
}

typedef struct listing {
    const weir_graph_info *info;
    uint32_t *positions;
    plain_arc *arcs;
    size_t count;
} listing;

static void list_arcs(void *data, const weir_arcs *arcs) {
    listing *list = data;
    for (size_t i = 0; i < arcs->count; i++) {
        plain_arc arc = {list->positions[arcs->sources[i]], list->positions[arcs->targets[i]],
                         arcs->weights ? arcs->weights[i] : 1};
        if (list->info->directed || arc.source <= arc.target)
            list->arcs[list->count++] = arc;
    }
}

/* "3: 1>2 2>3", the number of vertices and then the edges: "1-2" if undirected, "1>2=0.5" with a
 * weight. Closes the graph. */
static char *describe(weir_graph *graph) {
    const weir_graph_info *info = weir_graph_describe(graph);
    listing list = {info, read_positions(graph), test_allocate(info->arcs + 1, sizeof(plain_arc)),
                    0};
    weir_scan *scan;
    weir_scan_options options = {.weights = info->weighted, .in_order = true};
    ASSERT_OK(weir_scan_open(graph, &options, &scan, &error));
    for (uint32_t index = 0; index < info->vertices; index++)
        ASSERT_OK(weir_scan_visit(scan, &index, 1, list_arcs, &list, &error));
    weir_scan_close(scan);
    qsort(list.arcs, list.count, sizeof *list.arcs, plain_compare_arcs);

    char *text = test_allocate(list.count + 1, 160);
    char *end = text + sprintf(text, "%u:", info->vertices);
    for (const plain_arc *arc = list.arcs; arc < list.arcs + list.count; arc++) {
        end += sprintf(end, " %s%c%s", tables_name(graph, arc->source), info->directed ? '>' : '-',
                       tables_name(graph, arc->target));
        if (info->weighted)
            end += sprintf(end, "=%g", arc->weight);
    }
    weir_graph_close(graph);
    return text;
}

static char *describe_file(const char *path, weir_import_options options) {
    weir_graph *graph;
    ASSERT_OK(import(path, options, &graph, &error));
    return describe(graph);
}

#define MATRIX "%%MatrixMarket matrix coordinate "
#define ARRAY "%%MatrixMarket matrix array "
#define LISTS .options.format = "adjacency"
#define METIS .options.format = "metis"
#define TRIANGLE "3 3\n2 3\n1 3\n1 2\n"

typedef struct example {
    const char *text, *outcome; /* the graph, or words of the message */
    const char *name, *note;
    weir_import_options options;
} example;

static const char *write_example(const example *example) {
    return write_file(example->name ? example->name : "in", example->text);
}

static const example accepted[] = {
    {MATRIX "real general\n%\n4 4 3\n1 2 0\n2 1 -1.5D1\n3 3 2e-1\n", "4: 1>2=0 2>1=-15 3>3=0.2",
     .note = "Matrix Market"},
    {"%matrixmarket MATRIX Coordinate Pattern Symmetric \n3 3 1\n2 1", .outcome = "3: 1-2"},
    {MATRIX "integer skew-symmetric\n3 3 2\n2 1 4\n3 1 0\n",
     .outcome = "3: 1>2=-4 1>3=0 2>1=4 3>1=0"},
    {MATRIX "integer skew-symmetric\n2 2 1\n2 1 4\n", "2: 1-2=4",
     .options.build.direction = WEIR_UNDIRECTED},
    {MATRIX "complex hermitian\n2 2 1\n2 1 1 -1\n", "2: 1-2", .options.unweighted = true},
    {MATRIX "real general\n2 2 1\n2 1 nan\n", "2: 2>1", .options.unweighted = true},
    {MATRIX "real general\n2 3 2\n1 1 5\n2 1 6\n", .outcome = "5: c1-r1=5 c1-r2=6"},
    {MATRIX "pattern general\n3 3 0\n", .outcome = "3:"},
    {MATRIX "pattern general\n% 3 3 1\n1 2\n", .outcome = "3: 1>2"},
    {MATRIX "integer general\n% 3 3 2\n1 1 4\n2 3 5\n", .outcome = "3: 1>1=4 2>3=5"},
    {MATRIX "integer general\n% 2001 12 1\n3 3 1\n2 3 5\n", .outcome = "3: 2>3=5"},
    {MATRIX "real general;;\n2;2;1\n1;2;0,5\n;;\n", .outcome = "2: 1>2=0.5"},
    {"\"" MATRIX "real general\",,\n\"2\",\"2\",\"1\"\n\"1\",\"2\",\"3\"\n", .outcome = "2: 1>2=3"},
    {"\"%%MatrixMarket\",\"matrix\",\"coordinate\",\"pattern\",\"general\"\n2,2,1\n1,2,\n",
     .outcome = "2: 1>2"},
    {ARRAY "real general\n% 1 2 3\n2 2\n1.5\n0\n\n-2\n3D0", "2: 1>1=1.5 1>2=-2 2>2=3",
     .note = "zeros are no edges"},
    {ARRAY "integer general\n2 3\n1\n0\n0\n0\n0\n6\n", .outcome = "5: c1-r1=1 c3-r2=6"},
    {ARRAY "real symmetric\n3 3\n1\n2\n3\n0\n5\n6\n",
     .outcome = "3: 1-1=1 1-2=2 1-3=3 2-3=5 3-3=6"},
    {ARRAY "real skew-symmetric\n3 3\n1\n0\n3\n", .outcome = "3: 1>2=-1 2>1=1 2>3=-3 3>2=3"},
    {ARRAY "complex general\n2 2\n0 0\n0 -1\n0 0\n2 0\n", "2: 2>1 2>2",
     .options = {.unweighted = true, .refuse_negative = true}},
    {"2 1\n3 1\n", "3: 2>1 3>1", .name = "bare.mtx"},

    {"% asym positive\n% 3 9 9\n1 2\n2 5 3 1082008561\n1 2\n", "3: 1>2=2 2>5=3",
     .options.build.duplicates = WEIR_DUPLICATES_SUM},
    {"% sym unweighted\n% 9 2 2\n2\t1\n", "2: 1-2", .note = "declares 9 edges",
     .options.allow_partial = true},
    {"% bip signed\n1 1  -1 \n1 2  1", .outcome = "3: c1-r1=-1 c2-r1=1"},
    {"% sym dynamic\n1 2 +1 5\n1 2 -1 6\n", "2: 1-2", .options.unweighted = true},
    {"% sym links between files\n1 2\n", .outcome = "2: 1>2"},

    {"c roads\np sp 3 2\nc\na 1 2 7\na 2 1 0\n", .outcome = "3: 1>2=7 2>1=0"},
    {"a 0 5 7\na 5 0 1\n", .outcome = "2: 0>5=7 5>0=1"},
    {"p max 2 1\nn 1 s\nn 2 t\na 1 2 9\n", .outcome = "2: 1>2=9"},
    {"p edge 3 2\ne 1 2\ne 2 1\n", .outcome = "3: 1-2"},
    {"p edge 3 4\ne 1 2\ne 2 3\n", .outcome = "3: 1-2 2-3"},
    {"p sp 3 2\na 1 2 7\n", "3: 1>2=7", .note = "only 1 of its 2", .options.allow_partial = true},
    {MATRIX "pattern general\n2 2 1\n1 1\n", "4: c1-r1", .options.bipartite = true},
    {"x pp y z\nlone\n", "4: x>y x>z", .name = "net.sif"},
    {"x y\tbinds to\tz, w\n\n \t\n", "2: x y>z, w", .name = "net.SIF"},
    {"geneA\tINTERACTION_TYPE\tgeneB\nx\tpp\ty\n", "2: x>y", .name = "net.sif"},
    {"1 2 3\n2 3 1\n", "3: 1>2 1>3 2>1 2>3", .name = "net.adjlist"},
    {"#make.py\n# GMT Mon Jan  1 2024\n# \n1 2 3\n2 3 1\n", .outcome = "3: 1>2 1>3 2>1 2>3"},
    {"p tw 4 1\n3 1\n", .outcome = "4: 1-3"},
    {"a b\nc d\n", .outcome = "4: a>b c>d"},
    {"c 1\np 2\n", "4: c>1 p>2", .options.header = WEIR_HEADER_NO},
    {"a 1 2\nb 1 2\n", "3: a>1=2 b>1=2", .options.header = WEIR_HEADER_NO},

    {"% mesh\n4 2\n\n3\n% here too\n 2 4 \n3", "4: 2-3 3-4", .note = "METIS"},
    {"3 1\n2\n1\n", .outcome = "3: 1-2"},
    {"2 1\n2\n1\n\n\n\n", .outcome = "2: 1-2"},
    {"3 1 111 2\n1 5 6 2 8\n1 5 6 1 8\n1 5 6\n", .outcome = "3: 1-2=8"},
    {"2 1 1\n2 8\n1 8\n", "2: 1-2=8", .options.build.duplicates = WEIR_DUPLICATES_SUM},
    {"2 1 1\n2 8\n1 8\n", "2: 1-2", .options.unweighted = true},
    {"2 1\n2\n1\n", "2: 1>2 2>1", .options.build.direction = WEIR_DIRECTED},
    {TRIANGLE, .outcome = "3: 1-2 1-3 2-3"},
    {"5 4\n2\n1 3\n2 4\n3", "5: 1-2 2-3 3-4", .note = "only 4 of its 5",
     .options.allow_partial = true},
    {"5 4 1\n2 6\n1 6 3 7\n2 7 4", "5: 1-2=6 2-3=7", METIS, .options.allow_partial = true},
    {"# source target\n" TRIANGLE, .outcome = "3: 1>2 1>3 2>3 3>3"},
    {TRIANGLE, "3: 1>2 1>3 2>3 3>3", .options = {.format = "table", .header = WEIR_HEADER_NO}},
    {"1 2\n2 3\n3 1\n", "3: 1>2 2>3 3>1", .name = "edges.graph"},

    {"# lists\n1 2 3\n\n4\n2: 1, 3\n3:1,2\n5 : 1 # note\n6:\n", "6: 1>2 1>3 2>1 2>3 3>1 3>2 5>1",
     LISTS},
    {"1 2\nx:y \"New York\" #tag 007\nlone\n", "7: 1>2 x:y>#tag x:y>007 x:y>New York", LISTS},
    {"1 2\n2 1\n", "2: 1-2", LISTS, .options.build.direction = WEIR_UNDIRECTED},
};

START_TEST(a_file_gives_the_graph_that_its_format_defines) {
    const example *example = &accepted[_i];
    const char *graph = describe_file(write_example(example), example->options);
    ck_assert_str_eq(graph, example->outcome);
    REQUIRE(!example->note || strstr(tables_notes, example->note), "the notes are: %s",
            tables_notes);
}
END_TEST

static const example refused[] = {
    {MATRIX "real general\n3 3 2\n1 2 1\n",
     .outcome = "in:3: the file ends after 1 of the 2 entries"},
    {MATRIX "real general\n3 3 1\n1 2 1\n1 3 1\n",
     .outcome = "in:2: the header declares 1 entries"},
    {MATRIX "real general\n3 3 1\n0 2 1\n", .outcome = "in:3: id 0 is outside the range 1 to 3"},
    {MATRIX "real general\n3 2 1\n1 3 1\n", .outcome = "in:3: id 3 is outside the range 1 to 2"},
    {MATRIX "real general\n3 3 1\n1 2 1e999\n",
     .outcome = "in:3: weight \"1e999\" is not a finite"},
    {MATRIX "real general\n3 3 1\n1 2\n", .outcome = "in:3: expected `row column value`"},
    {MATRIX "pattern general\n3 3 1\n1 2 3\n", .outcome = "in:3: expected `row column`"},
    {MATRIX "pattern general\n3 3 1\n1 2x\n", .outcome = "in:3: id \"2x\" is not"},
    {MATRIX "pattern general\n1 2\n", .outcome = "in:2: expected the size line"},
    {MATRIX "pattern general\n", .outcome = "in:1: expected the size line"},
    {MATRIX "pattern symmetric\n2 3 0\n", .outcome = "in:2: a symmetric matrix must be square"},
    {MATRIX "pattern lower\n2 2 0\n", .outcome = "in:1: expected the banner"},
    {MATRIX "complex general\n2 2 0\n", .outcome = "in:1: a complex number cannot be a weight"},
    {"%%MatrixMarket\u00a0matrix coordinate real general\n2 2 1\n1 2 3\n",
     .outcome = "in:1: expected the banner"},
    {"?" MATRIX "real general\n2 2 1\n1 2 3\n", .outcome = "in:1: expected the banner"},
    {ARRAY "pattern general\n1 1\n", .outcome = "in:1: expected the banner"},
    {ARRAY "real general\n1 1 1\n2\n", .outcome = "in:2: expected the size line `rows columns`"},
    {ARRAY "real general\n2 1\n1 2\n", .outcome = "in:3: expected `value`"},
    {ARRAY "real general\n1 1\nx\n", "in:3: expected `value`", .options.unweighted = true},
    {ARRAY "real general\n1 1\n-2\n", "in:3: weight \"-2\" is negative",
     .options.refuse_negative = true},
    {ARRAY "real symmetric\n2 2\n1\n2\n",
     .outcome = "in:4: the file ends after 2 of the 3 entries"},
    {ARRAY "real general\n1 1\n1\n2\n", .outcome = "in:2: the header declares 1 entries"},
    {MATRIX "pattern general\n4294967295 4294967295 0\n", .outcome = "the limit of 4294967294"},
    {MATRIX "pattern general\n4000000000 400000000 0\n",
     .outcome = "declares \"400000000\" columns"},
    {MATRIX "pattern general\n2 2 99999999999999999999\n", .outcome = "entries, which is no count"},
    {MATRIX "pattern general\n2 -2 1\n", .outcome = "in:2: the header declares \"-2\" columns"},
    {MATRIX "real general\n2 2 1\n1 2 -3\n", "in:3: weight \"-3\" is negative",
     .options.refuse_negative = true},
    {MATRIX "real skew-symmetric\n2 2 1\n2 1 3\n", "in:3: the matrix is skew-symmetric",
     .options.refuse_negative = true},

    {"% sym posweighted\n1 2 0,5\n", .outcome = "in:2: weight \"0,5\" is not a finite"},
    {"% sym posweighted\n1,,5\n", .outcome = "in:2: id \"\" is not"},
    {"% sym posweighted\n1 2 5 junk\n",
     .outcome = "in:2: expected `source target [weight [time]]`"},
    {"% sym dynamic\n1 2 1 5\n", .outcome = "in:1: the lines of a dynamic network"},
    {"1 2\n", "in:1: expected `% sym`", .options.format = "konect"},

    {"p sp 2 2\na 1 2 3\n", .outcome = "in:2: the file ends after 1 of the 2 entries"},
    {"p sp 2 1\na 1 2\n", .outcome = "in:2: expected `a source target weight`"},
    {"p tw 2 1\n1 2\ncorrupt\n", .outcome = "in:3: expected `vertex vertex`"},
    {"p tw 5000000000 1\n1 2\n", .outcome = "in:1: the header declares \"5000000000\" vertices"},
    {"c formula\np cnf 2 1\n1 -2 0\n", .outcome = "in:2: expected `p PROBLEM vertices edges`"},

    {"5 4\n2\n1 3\n2 4\n3", .outcome = "in:5: the file ends after 4 of the 5 vertices"},
    {"4 3\n2\n1 3\n2 4\n2\n", .outcome = "in:1: the METIS lists below are not symmetric"},
    {"2 1 1\n2 8\n1 9\n", "with one weight", METIS},
    {"3 3\n2\n1 3\n2\n", .outcome = "in:4: the file ends after 2 of the 3 edges"},
    {"3 2\n2\n1 4\n2\n", .outcome = "in:3: id 4 is outside the range 1 to 3"},
    {"3 2\n2\n1 3\n2\n1\n", .outcome = "in:5: this line is past the 3 vertices"},
    {"2 1 1\n2 8\n1\n", "in:3: the line lacks a size or a weight", METIS},
    {"3 1 1\n2\n1 8\n", "in:2: the line lacks", METIS, .options.allow_partial = true},
    {"2 0 10\n5\n\n", "in:3: the line lacks a size", METIS},
    {"2 1 1\n2 inf\n1 inf\n", .outcome = "in:2: weight \"inf\" is not a finite"},
    {"2 1 2\n2\n1\n", "in:1: expected the header", METIS},

    {"1 2\n: 3\n", "in:2: id \"\" is empty", LISTS},
    {"a \"b c\n", "has a quote that is never closed", LISTS},
    {"123456789", "in: the file ends inside pair 2", .options.format = "binary32"},
    {"12345678", "in: the file ends inside pair 1", .options.format = "binary64"},
};

START_TEST(a_bad_file_is_refused_with_its_line_and_cause) {
    const example *example = &refused[_i];
    ASSERT_FAILS(import(write_example(example), example->options, NULL, &error), WEIR_BAD_INPUT,
                 example->outcome);
}
END_TEST

START_TEST(declared_sizes_too_large_for_the_disk_bring_a_warning_before_any_edge_is_read) {
    const char *headers[] = {MATRIX "pattern general\n9 9 200000000000000\njunk\n",
                             "p tw 9 200000000000000\njunk\n", "9 200000000000000\njunk\n"};
    const char *formats[] = {"mtx", "dimacs", "metis"};
    for (size_t i = 0; i < LENGTH(headers); i++) {
        tables_notes[0] = 0;
        ASSERT_FAILS(import(write_file("in", headers[i]),
                            (weir_import_options){.format = formats[i]}, NULL, &error),
                     WEIR_BAD_INPUT, "junk");
        ck_assert_ptr_nonnull(strstr(tables_notes, "of disk"));
    }
}
END_TEST

static FILE *create(const char *name) {
    FILE *file = fopen(test_path(name), "w");
    ck_assert_ptr_nonnull(file);
    return file;
}

static void expect_size(FILE *file, weir_import_options options, uint32_t vertices,
                        uint64_t edges) {
    weir_graph *graph;
    ck_assert_int_eq(fclose(file), 0);
    ASSERT_OK(import(test_path("in"), options, &graph, &error));
    ck_assert_uint_eq(weir_graph_describe(graph)->vertices, vertices);
    ck_assert_uint_eq(weir_graph_describe(graph)->edges, edges);
    ck_assert_uint_eq(weir_graph_describe(graph)->repeats, 0);
    weir_graph_close(graph);
}

/* Enough that each file below takes several chunks. */
enum { MANY = 100000 };

START_TEST(a_hub_may_have_a_line_of_any_length) {
    FILE *file = create("in");
    fprintf(file, "%d %d 1\n", MANY + 1, MANY);
    for (int leaf = 2; leaf <= MANY + 1; leaf++)
        fprintf(file, "%d %d ", leaf, leaf % 9);
    for (int leaf = 2; leaf <= MANY + 1; leaf++)
        fprintf(file, "\n1 %d", leaf % 9);
    expect_size(file, (weir_import_options){0}, MANY + 1, MANY);

    file = create("in");
    for (int line = 0; line < 2; line++) {
        fputs(line ? "\nhub" : "#", file);
        for (int leaf = 0; leaf < MANY; leaf++)
            fprintf(file, " %d", leaf);
    }
    expect_size(file, (weir_import_options){.format = "adjacency"}, MANY + 1, MANY);
}
END_TEST

START_TEST(a_long_ring_is_metis_only_when_its_lists_are_symmetric) {
    for (int metis = 0; metis < 2; metis++) {
        FILE *file = create("in");
        fprintf(file, "%d %d\n", MANY, MANY);
        for (int i = !metis; i < MANY; i++)
            fprintf(file, "%d %d\n", (i + MANY - metis) % MANY + 1, (i + 1) % MANY + 1);
        ck_assert_int_eq(fclose(file), 0);
        tables_notes[0] = '\0';
        ASSERT_OK(import(test_path("in"), (weir_import_options){0}, NULL, &error));
        ck_assert_int_eq(strstr(tables_notes, "METIS") != NULL, metis);
    }
}
END_TEST

START_TEST(entries_are_counted_and_numbered_across_chunks) {
    for (int damaged = 0; damaged < 2; damaged++) {
        FILE *file = create("in");
        fputs(MATRIX "real general\n", file);
        for (int i = 0; i < MANY; i++)
            fputs("% comment\n", file);
        fprintf(file, "%d %d %d\n", MANY, MANY, MANY);
        for (int i = 1; i <= MANY; i++)
            fprintf(file, i % 7 ? "%d %d 1\n" : "%d %d 1e0\n", i, damaged && i > MANY / 2 ? 0 : 1);
        if (!damaged) {
            expect_size(file, (weir_import_options){0}, MANY, MANY);
            continue;
        }
        ck_assert_int_eq(fclose(file), 0);
        ASSERT_FAILS(import(test_path("in"), (weir_import_options){0}, NULL, &error),
                     WEIR_BAD_INPUT, test_format("in:%d: id 0", MANY + 2 + MANY / 2 + 1));
    }
}
END_TEST

START_TEST(binary_pairs_keep_every_bit_and_may_fill_many_batches) {
    const uint64_t wide[] = {UINT64_MAX, 0x8b1f};
    const weir_import_options narrow = {.format = "binary32"};
    const char *graph = describe_file(write_bytes("in", wide, sizeof wide),
                                      (weir_import_options){.format = "binary64"});
    ck_assert_str_eq(graph, "2: 18446744073709551615>35615");
    graph = describe_file(test_path("in"), narrow);
    ck_assert_str_eq(graph, "3: 35615>0 4294967295>4294967295");

    FILE *file = create("in");
    for (uint32_t i = 0; i < MANY; i++)
        fwrite((uint32_t[]){i, i + 1}, sizeof i, 2, file);
    expect_size(file, narrow, MANY + 1, MANY);
}
END_TEST

/* A connected undirected graph on 1 to ORDER, whose weights are 0 where there is no edge. */
enum { ORDER = 12 };
typedef struct matrix {
    double weights[ORDER + 1][ORDER + 1];
    int edges;
} matrix;

static matrix random_matrix(uint64_t seed) {
    matrix made = {0};
    for (uint64_t row = 2; row <= ORDER; row++) {
        uint64_t parent = 1 + random_below(&seed, row - 1);
        for (uint64_t column = 1; column < row; column++)
            if (column == parent || random_below(&seed, 4) == 0) {
                made.weights[row][column] = made.weights[column][row] =
                    (double)(1 + random_below(&seed, 99)) / 4;
                made.edges++;
            }
    }
    return made;
}

static const struct writer {
    const char *format; /* for a file that is not recognised */
    const char *header; /* N stands for the vertices, and M for the edges */
    const char *letter; /* before an entry; NULL for lists of neighbours */
    bool weighted;
} writers[] = {
    {NULL, MATRIX "real symmetric\n% made here\nN N M\n", "", true},
    {NULL, "% sym posweighted\n% M N N\n", "", true},
    {NULL, "c made here\np edge N M\n", "e ", true},
    {NULL, "p tw N M\n", "", false},
    {NULL, "% made here\nN M 1\n", NULL, true},
    {NULL, "N M\n", NULL, false},
    {"adjacency", "# made here\n", NULL, false},
};

static char *write_clean(const matrix *matrix, const struct writer *writer) {
    char *text = test_allocate(ORDER * ORDER, 32), *end = text;
    for (const char *next = writer->header; *next; next++)
        end += *next == 'N'                     ? sprintf(end, "%d", ORDER)
               : *next == 'M' && next[1] <= ' ' ? sprintf(end, "%d", matrix->edges)
                                                : sprintf(end, "%c", *next);
    for (int row = 1; row <= ORDER; row++) {
        if (writer->format)
            end += sprintf(end, "%d ", row);
        for (int column = 1; column <= (writer->letter ? row : ORDER); column++) {
            double weight = matrix->weights[row][column];
            if (weight == 0)
                continue;
            if (writer->letter)
                end += sprintf(end, "%s%d ", writer->letter, row);
            end += writer->weighted ? sprintf(end, "%d %g", column, weight)
                                    : sprintf(end, "%d", column);
            *end++ = writer->letter ? '\n' : ' ';
        }
        end[-1] = '\n';
    }
    return text;
}

static const struct style {
    const char *opening, *space, *line_end;
    char point;
    bool capitals, unended, titled;
    bool adds_rows; /* which METIS would take for vertices */
} styles[] = {
    {"", " ", "\n", .point = '.'},
    {"\xef\xbb\xbf", " ", "\r\n", .point = '.'},
    {"", "\t", "\r", '.', .unended = true},
    {"", " ", "\n", '.', .capitals = true, .unended = true},
    {"  ", "   ", " \n  ", .point = '.'},
    {"", ",", ",,\n", .point = '.'},
    {"", " ; ", "\r\n", .point = ','},
    {"\n", " ", "\n\n,,\n", '.', .adds_rows = true},
    {"R\xc3\xa9seau, export of 2024\n\n", " ", "\n", '.', .titled = true},
};

static const char *restyle(const char *clean, const struct style *style) {
    char *text = test_allocate(strlen(clean) + 16, 8), *end = stpcpy(text, style->opening);
    for (const char *next = clean; *next; next++) {
        if (*next == ' ' || *next == '\n')
            end = stpcpy(end, *next == ' '                 ? style->space
                              : next[1] || !style->unended ? style->line_end
                                                           : "");
        else
            *end++ = (char)(*next == '.' ? style->point : style->capitals ? toupper(*next) : *next);
    }
    return text;
}

static char *describe_matrix(const matrix *matrix, bool weighted) {
    char *text = test_format("%d:", ORDER);
    for (int row = 1; row <= ORDER; row++)
        for (int column = row; column <= ORDER; column++)
            if (matrix->weights[row][column] != 0)
                text = test_format(weighted ? "%s %d-%d=%g" : "%s %d-%d", text, row, column,
                                   matrix->weights[row][column]);
    return text;
}

START_TEST(every_format_saved_in_every_style_gives_the_same_graph) {
    const struct style *style = &styles[_i];
    const matrix matrix = random_matrix((uint64_t)_i);
    for (const struct writer *writer = writers; writer < writers + LENGTH(writers); writer++) {
        bool metis = !writer->letter && !writer->format;
        /* Above adjacency lists, a title is a vertex and its neighbours. */
        if ((metis && style->adds_rows) || (writer->format && style->titled))
            continue;
        const char *text = restyle(write_clean(&matrix, writer), style);
        weir_import_options options = {.format = writer->format};
        options.build.direction = writer->format ? WEIR_UNDIRECTED : WEIR_DIRECTION_AUTO;
        const char *graph = describe_file(write_file("in", text), options);
        REQUIRE(strcmp(graph, describe_matrix(&matrix, writer->weighted)) == 0,
                "%.300s\nwas read as %.300s", text, graph);
    }
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("formats");
    tcase_add_checked_fixture(tests, set_up, tables_tear_down);
    tcase_add_loop_test(tests, a_file_gives_the_graph_that_its_format_defines, 0, LENGTH(accepted));
    tcase_add_loop_test(tests, a_bad_file_is_refused_with_its_line_and_cause, 0, LENGTH(refused));
    tcase_add_test(tests,
                   declared_sizes_too_large_for_the_disk_bring_a_warning_before_any_edge_is_read);
    tcase_add_test(tests, a_hub_may_have_a_line_of_any_length);
    tcase_add_test(tests, a_long_ring_is_metis_only_when_its_lists_are_symmetric);
    tcase_add_test(tests, entries_are_counted_and_numbered_across_chunks);
    tcase_add_test(tests, binary_pairs_keep_every_bit_and_may_fill_many_batches);
    tcase_add_loop_test(tests, every_format_saved_in_every_style_gives_the_same_graph, 0,
                        LENGTH(styles));
    Suite *suite = suite_create("formats");
    suite_add_tcase(suite, tests);
    return suite;
}
