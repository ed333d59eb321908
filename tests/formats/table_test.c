/* Edge lists and CSV: what small files mean, and how bad ones are refused. */
#include "tables.h"

#define PLAIN "1>2,3>4"
#define WEIGHTED "1>2 0.5,3>4 7"
#define NAMED "a>b,c>d"

static const struct {
    const char *text, *edges, *note;
    weir_import_options options;
} accepted[] = {
    {"1 2\n3 4\n", PLAIN, .note = "source: column 1, target: column 2, weight: none\n"},
    {"1\t2\r\n3\t4", PLAIN, .note = ""},
    {"1|2\r3|4\r", PLAIN, .note = ""},
    {"\xef\xbb\xbf"
     "1,2\n3,4\n",
     PLAIN, .note = ""},
    {"  1   2 \n\t3\t4\t\n", PLAIN, .note = ""},
    {"1\t2\n3 4\n", PLAIN, .note = ""},
    {" \"1\" , 2,\n\n,,\n  \n3,\"4\",,\n", PLAIN, .note = ""},
    {"# a\n% b\n1 2 # c\n  # d\n3 4\n%\n", PLAIN, .note = ""},
    {"1,2 # c\n3,4\n", PLAIN, .note = ""},
    {"0 18446744073709551615\n12345678 123456789\n1234567812345678 1\n",
     "0>18446744073709551615,1234567812345678>1,12345678>123456789", .note = ""},
    {"", "", .note = ""},
    {"# only a comment", "", .note = ""},
    {"source,target\n", "", .note = ""},
    {"1 2 0.5\n3 4 7\n", WEIGHTED, .note = ""},
    {"1 2 5e-1\n3 4 +7.\n", WEIGHTED, .note = ""},
    {"1,2,.5,1407470400\n3,4,7,1376539200\n", WEIGHTED, .note = ""},
    {"1;2;0,5\n3;4;7\n", WEIGHTED, .note = ""},
    {"1;2;0.5\n3;4;7\n", WEIGHTED, .note = ""},
    {"1 2 -0.5\n", "1>2 -0.5", .note = ""},
    {"1\t2\tSmith, J.\n3\t4\ta;b\n", PLAIN, .note = ""},
    {"Weight,Label,TARGET,Source\n0.5,\"a, \"\"b\"\"\",2,1\n7,,4,3\n", WEIGHTED,
     .note = "source: column 4 \"Source\", target: column 3 \"TARGET\", weight: column 1 "
             "\"Weight\"\n"},
    {"ToNodeId,FromNodeId\n2\t1\n4\t3\n", PLAIN, .note = ""},
    {",source_name,source,target\n0,a,1,2\n1,b,3,4\n", PLAIN, .note = ""},
    {"src dst age\n1 2 0.5\n3 4 7\n", WEIGHTED, .note = ""},
    {"u v Time\n1 2 10\n3 4 20\n", PLAIN, .note = "skipped 1 line above"},
    {"V1,V2,V3\n1,2,0.5\n3,4,7\n", WEIGHTED, .note = ""},
    {"Roads of Rome\nExported,2024\n\nfrom,to\n1,2\n3,4\n", PLAIN, .note = "skipped 4 lines"},
    {"// roads\n1 2\n3 4\n", PLAIN, .note = "skipped 1 line"},
    {"The roads of Rome\n1 2\n3 4\n", PLAIN, .note = "skipped 1 line"},
    {"Source;Target;Type\n1;2;Directed\n3;4;Directed\n", PLAIN, .note = ""},
    {"Source,Target,Type\n1,2,Undirected\n3,4,Undirected\n",
     PLAIN,
     "",
     {.build.direction = WEIR_DIRECTED}},
    {"x 2 0.5 1\ny 4 7 3 more\n", WEIGHTED, "", {.columns = "4,2,3"}},
    {"a,b,c\n0.5,2,1\n7,4,3\n", WEIGHTED, "", {.columns = "C,2,a"}},
    {"source,target,weight\n1,2,5\n3,4,6\n", PLAIN, "", {.columns = "1,2"}},
    {"1 2 n/a\n3 4\n", PLAIN, "", {.unweighted = true}},
    {"1 2\n3 4 5\n", PLAIN, "", {.unweighted = true}},
    {"# Nodes: 4 Edges: 3\n1 2\n3 4\n", PLAIN, "declares 3 edges, but", {.allow_partial = true}},
    {"# Nodes: 5 Edges: 2\n1 2\n3 4\n", PLAIN, .note = "5 vertices, but the edges have 4"},

    /* Columns named in a comment. */
    {"# FromNodeId\tToNodeId\tTime\n1\t2\t1999\n3\t4\t2001\n", PLAIN, .note = ""},
    {"# source, target, year, weight\n1,2,1999,0.5\n3,4,2001,7\n", WEIGHTED, .note = "column 4"},
    {"# FromNodeId\tToNodeId\n1\t2\t0.5\n3\t4\t7\n", WEIGHTED, .note = ""},
    {"#source,target\na,b\nc,d\n", NAMED, .note = ""},

    /* As NetworkX writes them. */
    {"1 2 {}\n3 4 {'road': 'A1, north'}\n", PLAIN, .note = ""},
    {"1 2 {'k': 1, 'weight': 0.5}\r\n3 4 {'weight': np.int64(7), 'k': 2}\r\n", WEIGHTED,
     .note = ""},
    {"a b {'weight': 2, 'k': 1}\nc {} {'weight': 3, 'k': 2}\n", "a>b 2,c>{} 3", .note = ""},

    /* Stray lines among numbers. */
    {"from,to\n1,2\nfrom,to\n\xef\xbb\xbf"
     "from,to\n3,4\n",
     PLAIN, .note = ""},
    {"1,2\nTotal,2\n", "1>2,Total>2", "edges:2 has", {.text_ids = true}},
    {"1 2\r3 1.0\r", "1>2,3>1.0", "edges:2 has", {.text_ids = true}},
    {"1,2\n#N/A,4\n", "1>2", "skipped 1 row", {.skip_missing = true}},
    {"#5 6\n1 2\n%7 8\n3 4\n", PLAIN, .note = ""},

    /* Text ids. */
    {"-1 007\n7 18446744073709551616\n", "-1>007,7>18446744073709551616", .note = "edges:1 has"},
    {"a b\nc d\n", NAMED, .note = ""},
    {"a b\nc d\n1 2\n", "1>2," NAMED, .note = ""},
    {"s 1\n1 t\n", "1>t,s>1", .note = ""},
    {"Friends\n\n a , b \n,\nc,d,\n", NAMED, .note = "skipped 1 line"},
    {"New York\tS\xe3o Paulo\nNA\tZ\xc3\xbcrich, CH\n",
     "NA>Z\xc3\xbcrich, CH,New York>S\xe3o Paulo",
     "",
     {.header = WEIR_HEADER_NO}},
    {"a;b,c\nd,e\nf,g\n", "a;b>c,d>e,f>g", .note = ""},
    {"a,b c\nd e\nf g\n", "a,b>c,d>e,f>g", .note = ""},
    {"a\tb # c\n,\t;\n", ",>;,a>b # c", "", {.header = WEIR_HEADER_NO}},
    {"src1,dst1\nsrc2,dst2\n", "src1>dst1,src2>dst2", .note = ""},
    {"a,b,likes\nc,d,1984\ne,f,likes\n", NAMED ",e>f", .note = ""},
    {"%41\tb\n# From\tTo\n#note\nc\td\n#e\tf\n", "#e>f,%41>b,c>d", .note = ""},
    {"#a #b\n#b #d\n", "#a>#b,#b>#d", .note = ""},
    {"source,target\n#a,#b\n", "#a>#b", .note = ""},

    /* Quotes. */
    {"\"a, \"\"b\"\"\",\"c\r\nd\"\n5\" nail,e\n",
     "5\" nail>e,a, \"b\">c\r\nd",
     "",
     {.header = WEIR_HEADER_NO}},
    {"\"a b\" \"c\td\"\ne\t\"f\"\ng h\ni j\nk l\n",
     "a b>c\td,e>f,g>h,i>j,k>l",
     "",
     {.header = WEIR_HEADER_NO}},
    {"\"Weird Al\" Y\t5\" x\nc\t\"d\n", "\"Weird Al\" Y>5\" x,c>\"d", .note = ""},
    {"source\ttarget\n1 2\t3\n\" a \"\t\"\\N\"\n\"# b\"\tc\\td\n", " a >\\N,# b>c\\td,1 2>3",
     .note = ""},

    /* Headers and separators. */
    {"SOURCE;Target\na,b\nc,d\n", NAMED, .note = ""},
    {"Flights from Rome to Bari\nto from\nb a\nd c\n", NAMED, .note = "skipped 2 lines"},
    {"who,whom,count\na,b,2\n", "a>b 2", .note = "skipped 1 line above"},
    {"sep=:\na:b\nc:d\n", NAMED, .note = ""},
    {"a,b:c,d\n", "a,b>c,d", "", {.delimiter = ':'}},
    {"a,b c,d\n", "a,b>c,d", "", {.delimiter = ' '}},
    {"1.2\n3.4\n", PLAIN, "", {.delimiter = '.'}},
    {"who,whom\na,b\nc,d\n", NAMED, "", {.header = WEIR_HEADER_YES}},
    {"0,1\n1,2\n3,4\n", PLAIN, "", {.header = WEIR_HEADER_YES}},
    {"My friends\nsource target\na b\nc d\n", NAMED, "", {.header = WEIR_HEADER_YES}},
    {"from,to\n1,2\n", "1>2,from>to", "", {.header = WEIR_HEADER_NO}},
    {"\\N,2\n1,2\n5,\n3,4\n", PLAIN, "skipped 2 rows", {.skip_missing = true}},
};

START_TEST(a_file_gives_its_edges_and_says_how_it_was_read) {
    const char *path = write_file("edges", accepted[_i].text);
    ck_assert_str_eq(tables_edges_of(path, &accepted[_i].options), accepted[_i].edges);
    ck_assert_msg(strstr(tables_notes, accepted[_i].note), "the notes are: %s", tables_notes);
}
END_TEST

static const struct {
    const char *text, *words;
    weir_import_options options;
} refused[] = {
    {"1 2\n3", .words = "edges:2: \"3\" has no target"},
    {"1\n3 4\n", .words = "edges:1: \"1\" looks like counts"},
    {"1\t2\t3\n4\t\t5\n", .words = "edges:2: \"4\\t\\t5\" has no target"},
    {"1 2\n5 6\n3,4\n", .words = "edges:3: \"3,4\" has no target"},
    {"1 2 1\n3 4 n/a\n", .words = "edges:2: weight \"n/a\" is not a finite number"},
    {"1 2 nan\n", .words = "edges:1: weight \"nan\""},
    {"1 2 1e999\n", .words = "--unweighted"},
    {"1 2 1\n3 4 0x10\n", .words = "edges:2: weight \"0x10\""},
    {"1\t2\t1,500\n", .words = "edges:1: weight \"1,500\""},
    {"1 2 1\n1 4\n", .words = "edges:2: \"1 4\" has no weight"},
    {"1 2\n1 4 1\n", .words = "edges:1: \"1 2\" has no weight"},
    {"1 2 n/a\n3 4 1\n", .words = "edges:1: weight \"n/a\""},
    {"from,to,weight\n1,2,\n", .words = "edges:2: \"1,2,\" has no weight"},
    {"1 2 3\n1 3 3\n4 5 6 7\n", .words = "edges:3: \"4 5 6 7\" has 4 fields, but the table has 3"},
    {"1 2 3 4\n4 5 6\n", .words = "lists of neighbours (--format adjacency"},
    {"Source,Type,Weight\na,Directed,1\n", .words = "edges:1: the header"},
    {"Source,Target,Type\n1,2,Directed\n3,4,Undirected\n", .words = "edges:3: the Type column"},
    {"1 2 0\n3 4 -1\n", "edges:2: weight \"-1\" is negative", {.refuse_negative = true}},
    {"a,b\n1,2\n", "edges:1: no header has the names", {.columns = "a,c"}},
    {"1,2\n", "edges:1: \"1,2\" has no target in column 3", {.columns = "1,3"}},
    {"a,b\n\x1b[2J\n", .words = "edges:2: \"\\x1b[2J\" has no target"},
    {"a\tb\nNew York\n", .words = "edges:2: \"New York\" has no target"},
    {"a,b,1\nb,c,1\nSmith, J.,c,2\n", .words = "has 4 fields, but the table has 3"},
    {"a,b\nc,\\N\n", .words = "edges:2: \"c,\\N\" has no target in column 2 (--skip-missing"},
    {"a,b\nc\n", "edges:2: \"c\" has no target", {.skip_missing = true}},
    {"a,b\nc,\"d\ne,f\n", .words = "edges:2: \"c,\"d\" has a quote that is not closed"},
    {"a,b\n\"c\" d,e\n", .words = "edges:2: \"\"c\" d,e\" has a quote"},
    {"a,\"b\r\n\rc\"\nd\n", .words = "edges:4: \"d\" has no target"},
    {"1;2;0,5\n3;4;1.200\n", .words = "edges:2: weight \"1.200\" has a point"},
    {"1 2 {}\n3 4 {'weight': 1}\n", .words = "edges:1: \"1 2 {}\" has no weight"},
    {"1 2 3\n2 3\n", .words = "--format adjacency"},
    {"a\1b\n", .words = "--delimiter"},
    {"a,b\nZ\u00fcrich\u00a0\xff\n", .words = "\"Z\u00fcrich\\xc2\\xa0\\xff\" has no target"},
    {"go,on\nfrom,to\nup,to\n", .words = "edges:2: \"from,to\" may be a header"},
    {"Source,Target,Type\n1,2,Undirected\n3,4,Directed\n", .words = "edges:3: the Type column"},
};

START_TEST(a_bad_file_is_refused_with_its_line_and_cause) {
    ASSERT_FAILS(tables_import_text(refused[_i].text, &refused[_i].options, &error), WEIR_BAD_INPUT,
                 refused[_i].words);
}
END_TEST

START_TEST(a_decimal_comma_far_below_points_is_refused) {
    const char *text = "1;2;0,5\n";
    for (int row = 0; row < 2000; row++)
        text = test_format("1;2;1.25\n%s", text);
    ASSERT_FAILS(tables_import_text(text, NULL, &error), WEIR_BAD_INPUT,
                 "edges:2001: weight \"0,5\" has a comma");
}
END_TEST

START_TEST(malformed_columns_are_a_bad_argument) {
    const char *malformed[] = {"", "1", "0,1", "-1,2", "1,,2", "2,2", "1,2,3,4"};
    for (size_t i = 0; i < LENGTH(malformed); i++)
        ASSERT_FAILS(
            tables_import_text("1 2\n", &(weir_import_options){.columns = malformed[i]}, &error),
            WEIR_BAD_ARGUMENT, "--columns");
}
END_TEST

START_TEST(a_delimiter_cannot_be_a_quote) {
    ASSERT_FAILS(tables_import_text("1 2\n", &(weir_import_options){.delimiter = '"'}, &error),
                 WEIR_BAD_ARGUMENT, "--delimiter");
}
END_TEST

START_TEST(a_name_has_a_limit_and_no_nul) {
    const char *longest = test_format("a\tb\nc\td%*s\n", WEIR_MAX_NAME - 1, "e");
    ASSERT_OK(tables_import_text(longest, NULL, &error));
    ASSERT_FAILS(
        tables_import_text(test_format("a\tb\nc\td%*s\n", WEIR_MAX_NAME, "e"), NULL, &error),
        WEIR_BAD_INPUT, "past the limit of 65535 bytes");
    char *damaged = test_format("%sf\tgh\n", longest);
    size_t size = strlen(damaged);
    damaged[size - 2] = '\0';
    ASSERT_FAILS(tables_import(write_bytes("edges", damaged, size), NULL, NULL, &error),
                 WEIR_BAD_INPUT, "edges:3: target \"g\\x00\" has a NUL");
}
END_TEST

START_TEST(only_a_known_comment_or_type_makes_a_graph_undirected) {
    const struct {
        const char *text;
        bool directed;
    } files[] = {
        {"# Undirected graph: x\n# Nodes: 2 Edges: 1\n1 2\n", false},
        {"Friends\n# undirected graph\nsource\ttarget\na\tb\n", false},
        {"#\tUndirected \t graph\n1 2\n", false},
        {"Source,Target,Type\na,b,UNDIRECTED\n", false},
        {"Source,Target,Type\na,b,friend\n", true},
        {"% symbols\n1 2\n", true},
        {"1 2\n# Undirected graph\n", true},
    };
    for (size_t i = 0; i < LENGTH(files); i++) {
        weir_graph *graph;
        ASSERT_OK(tables_import(write_file("edges", files[i].text), NULL, &graph, &error));
        ck_assert_msg(weir_graph_describe(graph)->directed == files[i].directed, "file %zu", i);
        weir_graph_close(graph);
    }
    ck_assert_ptr_null(strstr(tables_notes, "warning"));
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("table");
    tcase_add_checked_fixture(tests, tables_set_up, tables_tear_down);
    tcase_add_loop_test(tests, a_file_gives_its_edges_and_says_how_it_was_read, 0,
                        LENGTH(accepted));
    tcase_add_loop_test(tests, a_bad_file_is_refused_with_its_line_and_cause, 0, LENGTH(refused));
    tcase_add_test(tests, a_decimal_comma_far_below_points_is_refused);
    tcase_add_test(tests, malformed_columns_are_a_bad_argument);
    tcase_add_test(tests, a_delimiter_cannot_be_a_quote);
    tcase_add_test(tests, a_name_has_a_limit_and_no_nul);
    tcase_add_test(tests, only_a_known_comment_or_type_makes_a_graph_undirected);
    Suite *suite = suite_create("table");
    suite_add_tcase(suite, tests);
    return suite;
}
