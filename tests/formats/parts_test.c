/* Which files make the graph: the members of an archive, the parts in a folder, and companions. */
#include "command.h"
#include "importing.h"

#include <sys/stat.h>

/* ---- Members ---- */

#define MATRIX "%%MatrixMarket matrix coordinate pattern symmetric\n4 4 1\n2 1\n"
#define NOISE "no graph\1"

static const struct {
    member members[5];
    const char *wanted;
    const char *shape, *words; /* a note if there is a shape, and else the refusal */
} choices[] = {
    {{{"README.txt", NOISE, 0},
      {"d/g.txt", PATH_OF_THREE, 0},
      {"__MACOSX/d/g", NOISE, 0},
      {"d/.g", NOISE, 0}},
     NULL,
     "3 > 2",
     "pack.tar(d/g.txt): "},
    {{{"k/meta.k", NOISE, 0}, {"k/rel.k", NOISE, 0}, {"k/out.k", "% sym\n1 2\n", 0}},
     NULL,
     "2 - 1",
     "skipped k/rel.k (--member"},
    {{{"m/m_b.mtx", NOISE, 0}, {"m/m.mtx", MATRIX, 0}}, NULL, "4 - 1", "(m/m.mtx)"},
    {{{"other.mtx", NOISE, 0}, {"pack.mtx", MATRIX, 0}}, NULL, "4 - 1", "(pack.mtx)"},
    {{{"g.v", "9\n", 0},
      {"g-BFS", NOISE, 0},
      {"g.e", PATH_OF_THREE, 0},
      {"g.properties", "graph.g.directed = false", 0}},
     NULL,
     "4 - 2",
     "(g.properties) says"},
    {{{"d/g.v", "9\n", 0}, {"d/g.e", PATH_OF_THREE, 0}, {"d/h.v", "8\n", 0}, {"d/h.e", "5 6\n", 0}},
     "g.e",
     "4 > 2",
     "also taken from"},
    {{{"d/part-0", "1 2\n", 0}, {"d/_SUCCESS", "", 0}, {"d/part-1", "2 3\n", 0}},
     NULL,
     "3 > 2",
     "and 1 more part:"},
    {{{"d/a", "1 2\n", 0}, {"d/b", "2 3\n", 0}, {"e/a", NOISE, 0}},
     "d",
     "3 > 2",
     "and 1 more part:"},
    {{{"./a", NOISE, 0}, {"./b", PATH_OF_THREE, 0}}, "b", "3 > 2", "(./b)"},
    {{{"a", "1 2\n", 0}, {"b\33", "1 2\n", 0}}, NULL, NULL, "of a, b? (choose with --member)"},
    {{{"out.a", "1 2\n", 0}, {"out.b", "1 2\n", 0}}, NULL, NULL, "of out.a, out.b"},
    {{{"d/part-0", "1 2\n", 0}, {"e/part-0", "1 2\n", 0}}, NULL, NULL, "--member"},
    {{{"g.v", "1\n", 0}, {"h.e", "1 2\n", 0}}, NULL, NULL, "--member"},
    {{{"in.csv", "1 2\n", 0}, {"out.csv", "2 3\n", 0}}, NULL, NULL, "of in.csv, out.csv"},
    {{{"part-0", "1 2\n", 0}, {"more.tsv", "2 3\n", 0}}, NULL, NULL, "of part-0, more.tsv"},
    {{{"part-0", "1 2\n", 0}, {"manifest", NOISE, 0}}, NULL, "2 > 1", "warning: "},
    {{{"part-0", "1 2\n", 0}, {"_b.csv", "2 3\n", 0}}, NULL, "2 > 1", "skipped _b.csv, since"},
    {{{"README", NOISE, 0}}, NULL, NULL, "of README"},
    {{{"a", "1 2\n", 0}}, "b", NULL, "no member is called \"b\"; it holds a"},
    {{{"a", "1 2\n3\n", 0}}, NULL, NULL, "pack.tar(a):2: "},
    {{{"[Content_Types].xml", NOISE, 0}, {"xl/workbook.xml", NOISE, 0}},
     NULL,
     NULL,
     "a spreadsheet"},
};

START_TEST(the_member_that_is_plainly_the_graph_is_chosen) {
    const char *path = save_packed("pack.tar", pack_members("ustar", NULL, choices[_i].members));
    weir_import_options options = {.member = choices[_i].wanted};
    if (choices[_i].shape) {
        ck_assert_str_eq(shape_of_all(&path, 1, options), choices[_i].shape);
        ASSERT_NOTE(choices[_i].words);
    } else {
        ASSERT_FAILS(try_import(path, options, &error), WEIR_BAD_INPUT, choices[_i].words);
    }
}
END_TEST

START_TEST(a_second_candidate_in_a_pipe_is_refused) {
    bytes packed = pack_members("zip", NULL, (member[]){{"a", "1 2\n", 0}, {"b", "2 3\n", 0}, {0}});
    ASSERT_FAILS(try_import(pipe_in(packed, true), (weir_import_options){0}, &error),
                 WEIR_BAD_INPUT, "standard input: cannot tell which member to read, of a, b");
}
END_TEST

START_TEST(a_member_may_be_compressed_but_not_an_archive) {
    bytes inner = pack_text("gzip", PATH_OF_THREE);
    member members[] = {{"inner", inner.start, inner.size}, {0}};
    ck_assert_str_eq(shape_of(save_packed("file", pack_members("zip", NULL, members))), "3 > 2");
    inner = pack_members("zip", NULL, members);
    members[0] = (member){"inner", inner.start, inner.size};
    ASSERT_FAILS(try_import(save_packed("file", pack_members("zip", NULL, members)),
                            (weir_import_options){0}, &error),
                 WEIR_BAD_INPUT, "file(inner): this is one archive inside another");
}
END_TEST

START_TEST(a_zip_name_with_accents_is_kept_in_any_locale) {
    bytes packed = pack_members("zip", NULL, (member[]){{"caf__", PATH_OF_THREE, 0}, {0}});
    packed.start[7] |= 8; /* the flag for UTF-8 */
    packed.start[33] = '\xc3';
    packed.start[34] = '\xa9';
    ck_assert_str_eq(shape_of(save_packed("file", packed)), "3 > 2");
    ASSERT_NOTE("file(caf\xc3\xa9)");
}
END_TEST

/* ---- Folders and parts ---- */

static const char *make_folder(const char *name) {
    ck_assert_int_eq(mkdir(test_path(name), 0700), 0);
    return test_path(name);
}

START_TEST(a_folder_is_its_parts_with_one_summary) {
    const char *folder = make_folder("d");
    write_file("d/_SUCCESS", "");
    write_file("d/.part-0.crc", NOISE);
    ASSERT_FAILS(try_import(folder, (weir_import_options){0}, &error), WEIR_BAD_INPUT, "no files");
    write_file("d/part-0", "");
    write_file("d/part-1", "source,target\n1,2\n,5\n");
    save_packed("d/part-2.gz", pack_text("gzip", "source,target\n2,x\n6,\n"));
    ck_assert_str_eq(shape_of_all(&folder, 1, (weir_import_options){.skip_missing = true}),
                     "3 > 2");
    ASSERT_NOTE("skipped 2 files in the folder: .part-0.crc, _SUCCESS\n");
    ASSERT_NOTE("d/part-1 and 2 more parts: ");
    ASSERT_NOTE("skipped 2 rows with a missing id");
    ASSERT_NOTE("d/part-2.gz:2 has one");
    make_folder("d/inner");
    ASSERT_FAILS(try_import(folder, (weir_import_options){0}, &error), WEIR_BAD_INPUT,
                 "within a folder");
}
END_TEST

START_TEST(parts_that_disagree_are_refused) {
    const char *cases[][3] = {
        {"1 2\n", MATRIX, "differ in format"},
        {"1 2\n", "2 3 0.5\n", "has weights"},
        {"target,source\n1,2\n", "2,3\n", "differ in layout"},
        {"# Directed graph\n1 2\n", "# Undirected graph\n2 3\n", "differ in direction"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        const char *paths[] = {write_file("a", cases[i][0]), write_file("b", cases[i][1])};
        ASSERT_FAILS(weir_import(tables_context, paths, 2, NULL, NULL, NULL, &error),
                     WEIR_BAD_INPUT, cases[i][2]);
    }
}
END_TEST

START_TEST(what_the_first_part_declares_holds_for_the_rest) {
    const char *paths[] = {write_file("a", "# Undirected graph\n# Nodes: 3 Edges: 2\n1 2\n"),
                           write_file("b", "2 3\n")};
    ck_assert_str_eq(shape_of_all(paths, 2, (weir_import_options){0}), "3 - 2");
    ck_assert_ptr_null(strstr(tables_notes, "warning"));
    ck_assert_str_eq(shape_of_all(paths, 1,
                                  (weir_import_options){.build.direction = WEIR_DIRECTED,
                                                        .allow_partial = true}),
                     "2 > 1");
    ASSERT_NOTE("declares 2 edges, but there are 1");
    ASSERT_NOTE("undirected, but the options overrule it");
}
END_TEST

START_TEST(graphalytics_edges_bring_their_companions) {
    const char *folder = make_folder("d");
    const char *paths[] = {save_packed("d/g.v.xz", pack_text("xz", "1\n2\n3\n9\n")),
                           write_file("d/g.e", PATH_OF_THREE)};
    write_file("d/g-BFS", "7 0\n");
    ck_assert_str_eq(shape_of(paths[1]), "4 > 2");
    write_file("d/g.properties", "# g.directed = true\ngraph.g.directed = false\n");
    ck_assert_str_eq(shape_of_all(paths, 2, (weir_import_options){0}), "4 - 2");
    ck_assert_str_eq(shape_of(folder), "4 - 2");
    ASSERT_NOTE("in the folder: g-BFS\n");
}
END_TEST

START_TEST(no_table_in_a_folder_is_passed_over) {
    const char *folder = make_folder("d");
    write_file("d/spreadmesh", "1 2\n");
    write_file("d/possums", "2 3\n");
    write_file("d/data_README.txt", NOISE);
    write_file("d/SHA256SUMS", NOISE);
    write_file("d/_ranks.csv", "1,0.5\n");
    ck_assert_str_eq(shape_of(folder), "3 > 2");
    ASSERT_NOTE("skipped _ranks.csv, since its name begins with _");
    folder = make_folder("e");
    write_file("e/g.e", "1 2\n");
    write_file("e/more.txt", "2 3\n");
    ASSERT_FAILS(try_import(folder, (weir_import_options){0}, &error), WEIR_BAD_INPUT,
                 "whether more.txt is a part");
}
END_TEST

START_TEST(a_part_that_is_a_link_in_an_archive_is_not_lost) {
    shell_output(test_format("echo 1 2 >part-0 && ln %s part-0 part-1 && tar cf t part-0 part-1",
                             _i ? "-s" : ""));
    shell_expect("weir wcc t", 1, "t(part-1):1: the member is a link");
}
END_TEST

START_TEST(a_companion_alone_points_to_its_edges) {
    write_file("g.e", PATH_OF_THREE);
    ASSERT_FAILS(try_import(write_file("g.v", "1 2\n"), (weir_import_options){0}, &error),
                 WEIR_BAD_INPUT, "g.e, which brings it along");
    ck_assert_str_eq(shape_of(write_file("other.v", "1 2\n")), "2 > 1");
}
END_TEST

START_TEST(the_first_parts_of_a_split_file_are_counted_together) {
    const char *paths[] = {write_file("a", "# Nodes: 4 Edges: 3\n1 2\n"), write_file("b", "2 3\n")};
    ASSERT_FAILS(weir_import(tables_context, paths, 2, NULL, NULL, NULL, &error), WEIR_BAD_INPUT,
                 "declares 3 edges, but there are only 2");
}
END_TEST

START_TEST(parts_that_name_their_roles_differently_make_one_graph) {
    const char *cases[][3] = {
        {"source,target,weight\n1,2,5\n", "cost;to;from\n7;3;2\n", "1>2 5,2>3 7"},
        {"src,dst\nann,bo\n", ",node2,node1\n0,cy,bo\n", "ann>bo,bo>cy"},
        {"from,to\nann,bo\nbo,cy\n", "cy,di\ndi,ann\n", "ann>bo,bo>cy,cy>di,di>ann"},
        {"ann,bo\ncy,di\n", "eve,fay\nbo,cy\n", "ann>bo,bo>cy,cy>di,eve>fay"},
        {"from,to,age\n1,2,5\n", "from,to\n2,3\n", "1>2,2>3"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        const char *paths[] = {write_file("a", cases[i][0]), write_file("b", cases[i][1])};
        weir_graph *graph;
        ASSERT_OK(weir_import(tables_context, paths, 2, NULL, NULL, &graph, &error));
        ck_assert_str_eq(tables_list_edges(graph), cases[i][2]);
    }
}
END_TEST

START_TEST(an_option_that_cannot_apply_is_refused) {
    const char *path = write_file("file", MATRIX);
    ASSERT_FAILS(try_import(path, (weir_import_options){.columns = "2,1"}, &error),
                 WEIR_BAD_ARGUMENT, "--columns does not apply");
    ASSERT_FAILS(try_import(path, (weir_import_options){.member = "a"}, &error), WEIR_BAD_ARGUMENT,
                 "not an archive");
    ASSERT_FAILS(try_import(path, (weir_import_options){.format = "gml"}, &error),
                 WEIR_BAD_ARGUMENT, "binary64, table, edges, csv");
}
END_TEST

/* Twelve parts that are large enough to be read side by side, after an edit that may spoil some. */
static const struct {
    const char *header, *prefix, *edit, *words;
} lineups[] = {
    {"", "", ":", "p/10 and 11 more parts"},
    {"a,b", "user", "gzip -1 p/1? && xz -0 p/20", "36000 vertices"},
    {"# Nodes: 3000 Edges: 3000", "", "sed -i 2d p/15",
     "declares 36000 edges, but there are only 35999"},
    {"", "", "echo 7 >>p/13; sed -i 1i7 p/14; gzip -1 p/1?", "p/13.gz:3002: "},
    {"", "", "echo 1,x >>p/12; echo 1,y >>p/17", "p/12:3002: "},
    {"", "", "sed -i 's/..$/&,5/' p/16 p/17", "only one of p/10 and p/16 has weights"},
    {"", "user", "sed -i 1cmentor,pupil p/10", "may be a header or an edge"},
    {"", "user", "sed -i 1cmentor,pupil p/10; echo pupil,x >>p/19", "36002 edges"},
};

START_TEST(parts_side_by_side_give_the_store_and_the_messages_of_one_thread) {
    shell_output(test_format(
        "mkdir p; for part in $(seq 10 21); do awk -v p=$part -v h='%s' -v x='%s' 'BEGIN { print h;"
        "for (i = 3000 * p; i < 3000 * (p + 1); i++) print x 100000 + i \",\" x 130000 + i * 7 %% "
        "35999 }' >p/$part; done; %s",
        lineups[_i].header, lineups[_i].prefix, lineups[_i].edit));
    shell one = shell_run("weir import p -o one --threads 1 --memory 256M --verbose");
    shell many = shell_run("weir import p -o many --threads 5 --memory 256M --verbose");
    ASSERT_CONTAINS(one.messages, lineups[_i].words);
    ck_assert_str_eq(many.messages, one.messages);
    ck_assert_int_eq(many.status, one.status);
    if (one.status == 0)
        shell_output("cmp one many");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("parts");
    TCase *all = tcase_create("all");
    tcase_add_checked_fixture(all, importing_set_up, tables_tear_down);
    tcase_add_loop_test(all, the_member_that_is_plainly_the_graph_is_chosen, 0, LENGTH(choices));
    tcase_add_test(all, a_second_candidate_in_a_pipe_is_refused);
    tcase_add_test(all, a_member_may_be_compressed_but_not_an_archive);
    tcase_add_test(all, a_zip_name_with_accents_is_kept_in_any_locale);
    tcase_add_test(all, a_folder_is_its_parts_with_one_summary);
    tcase_add_test(all, parts_that_disagree_are_refused);
    tcase_add_test(all, what_the_first_part_declares_holds_for_the_rest);
    tcase_add_test(all, graphalytics_edges_bring_their_companions);
    tcase_add_test(all, no_table_in_a_folder_is_passed_over);
    tcase_add_loop_test(all, a_part_that_is_a_link_in_an_archive_is_not_lost, 0, 2);
    tcase_add_test(all, a_companion_alone_points_to_its_edges);
    tcase_add_test(all, parts_that_name_their_roles_differently_make_one_graph);
    tcase_add_test(all, the_first_parts_of_a_split_file_are_counted_together);
    tcase_add_test(all, an_option_that_cannot_apply_is_refused);
    tcase_add_loop_test(all, parts_side_by_side_give_the_store_and_the_messages_of_one_thread, 0,
                        LENGTH(lineups));
    suite_add_tcase(suite, all);
    return suite;
}
