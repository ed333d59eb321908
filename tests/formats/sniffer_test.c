/* Tables as people save them: each gives its graph, or is refused by name with advice that does. */
#include "command.h"
#include "tables.h"

#define PATH "1>2,2>3"
#define WEIGHED "1>2 5,2>3 7"
#define FRIENDS "ann>bo,bo>cy"

static const struct {
    const char *text, *edges;
} determined[] = {
    /* The ends, by a pair of names or because no other columns can be. */
    {"row,street,stop1,stop2,weight\n7,High St,1,2,5\n8,High St,2,3,7\n", WEIGHED},
    {"doc_id_from\tdoc_title_from\tdoc_id_to\tdoc_title_to\n1\tOak\t2\tElm\n2\tElm\t3\tYew\n",
     PATH},
    {"score,p,record_id_r,record_id_l\n0.5,0.9,2,1\n0.7,0.8,3,2\n", PATH},
    {"start_time,end_time,start_dock,end_dock\n2024-01-02 9:00,2024-01-02 9:30,ann,bo\n"
     "2024-01-03 9:00,2024-01-03 9:30,bo,cy\n",
     FRIENDS},
    {"from,to,source\nann,bo,census\nbo,cy,census\n", FRIENDS},
    {"when,paid,guest,host\n2024-01-02,TRUE,ann,bo\n2024-01-03,FALSE,bo,cy\n", FRIENDS},
    {"cited,citing\n2,1\n3,2\n", PATH},
    {"source,target\n0704.0001,0704.0002\n", "0704.0001>0704.0002"},
    {"weight,u,v\n5,1,2\n7,2,3\n", WEIGHED},

    {"source,target,type,note\n2024-01-02,2024-01-03,x,y\n", "2024-01-02>2024-01-03"},

    /* Indexes. */
    {",geneA,geneB\n0,ann,bo\n1,bo,cy\n", FRIENDS},
    {",Unnamed: 0,who,whom\n0,5,1,2\n1,6,2,3\n", PATH},
    {"\"\",\"X\",\"V1\",\"V2\"\n\"1\",1,1,2\n\"2\",2,2,3\n", PATH},
    {"\"p\" \"q\"\n\"4\" 1 2\n\"9\" 2 3\n", PATH},
    {"  from  to\n0  ann  bo\n1   bo  cy\n", FRIENDS},
    {",0,1\n0,1,2\n1,2,3\n2,1,2\n", PATH},

    /* Weights. */
    {"from,to,seconds\n1,2,5\n2,3,7\n", WEIGHED},
    {"u,v,key,way_id,ride_time\n1,2,0,88,5\n2,3,0,89,7\n", WEIGHED},
    {"1 2 {'name': 'A, 1', 'km': 5.0}\n2 3 {'km': 7, 'name': 'B'}\n", WEIGHED},
    {"source,target,stars,timestamp\n1,2,5,1\n2,3,7,2\n", WEIGHED},
    {"Source,Target,Id\n1,2,0\n2,3,1\n", PATH},
    {"id,source,target,cost,reverse_cost\n1,1,2,5,6\n2,2,3,-1,7\n", "1>2 5,2>1 6,3>2 7"},
    {"1 0 50\n2 0 70\n3 0 20\n4 1 90\n5 1 10\n", "1>0 50,2>0 70,3>0 20,4>1 90,5>1 10"},

    {"1 0 1\n2 0 1\n3 2 1\n4 2 1\n5 2 1\n", "1>0 1,2>0 1,3>2 1,4>2 1,5>2 1"},
    {"0 1 5\n0 2 4\n0 3 1\n0 4 4\n", "0>1 5,0>2 4,0>3 1,0>4 4"},
    {"# Directed graph\nfrom,to,weight\n1,1,0\n1,2,0\n2,1,3\n2,2,0\n", "1>1 0,1>2 0,2>1 3,2>2 0"},
    {"<NUMBER OF LINKS> "
     "2\n\n~\tinit_node\tterm_node\tcapacity\tlength\t;\n\t1\t2\t90\t5\t;\n\t2\t3\t80\t7\t;\n",
     WEIGHED},

    /* Ids. */
    {"\"from\" \"to\"\n\"1\" \"a \\\"b\\\"\" \"5\\\"\"\n\"2\" \"c\\d\" \"e\"\n",
     "a \"b\">5\",c\\d>e"},
    {"src,dst\n1,2.0\n2.00,3e0\n", PATH},
    {"1.000000000000000000e+00 2.000000000000000000e+00\n2e+00 3\n", PATH},
    {"\"src\",\"dst\"\n\"1\",\"2.0\"\n\"2\",\"3.0\"\n", PATH},
    {"src,dst\n\"2\",\"2.0\"\n\"NULL\",\"2\"\n", "2>2.0,NULL>2"},
    {"src,dst\n-1,007\n7,-1.0\n", "-1>007,7>-1"},
    {"from,to\nNA,US\nUS,null\n", "NA>US,US>null"},
    {"from\tto\n\"Help\"\tSun\nHelp\t\"Sun, set\"\n", "\"Help\">Sun,Help>Sun, set"},
    {"\"from\"\t\"to\"\n\"ann\"\t\"bo\"\n\"bo\"\t\"cy\"\n", FRIENDS},

    /* Sides. */
    {"user,film\n1,2\n3,4\n", "1>2,3>4"},
    {"follower_id,followee_id\n1,2\n2,3\n", PATH},
    {"id,parent_id\n1,2\n2,3\n", PATH},
    {"Person.id|Person.id\n1|2\n2|3\n", PATH},

    /* Headers. */
    {"#protein1\tprotein2\tmode\nann\tbo\tbinds\nbo\tcy\tbinds\n", FRIENDS},
    {"# cost target source\n5 2 1\n7 3 2\n", WEIGHED},
    {"key_l,key_r\n7b-11,0c-42\n", "7b-11>0c-42"},
    {"0,1\nann,bo\nbo,cy\n", FRIENDS},
    {"ann,bo\nbo,cy\n", FRIENDS},
    {"node1,node2\nnode3,node4\n", "node1>node2,node3>node4"},
    {"TP53 MDM2\nEGFR KRAS\n", "EGFR>KRAS,TP53>MDM2"},
    {"# A small, undirected one\n1 2\n", "1>2,2>1"},
    {"% directed: false\n1 2\n", "1>2,2>1"},

    /* Rows that are drawn, or short. */
    {" a | b \n---+---\n 1 | 2\n 2 | 3\n(2 rows)\n\n", PATH},
    {"| src | dst |\n|-----|-----|\n| 1 | 2 |\n| 2 | 3 |\n", PATH},
    {"```csv\nsrc,dst\n1,2\n2,3\n```\n", PATH},
    {"From,To,Note,Seen\nann,bo,hi,yes\nbo,cy\n", FRIENDS},
};

START_TEST(a_table_that_determines_its_graph_needs_no_option) {
    ck_assert_str_eq(tables_edges_of(write_file("edges", determined[_i].text), NULL),
                     determined[_i].edges);
}
END_TEST

/* With `edges`, the options are those that the message advises. */
static const struct {
    const char *text, *cause, *advice, *edges;
    weir_import_options options;
} ambiguous[] = {
    {"src_db,src_id,dst_db,dst_id\nx,1,y,2\nx,2,y,3\n",
     "more than one pair",
     "4 \"dst_id\"",
     PATH,
     {.columns = "src_id,dst_id"}},
    {"person1,person2,from,to\nann,bo,1990,1995\n", .cause = "more than one pair"},
    {"Source,Destination,Target\nann,bo,\nbo,cy,_self\n",
     "more than one pair",
     "--columns",
     FRIENDS,
     {.columns = "1,2"}},
    {"match,player,rival\n8,1,2\n9,2,3\n",
     "does not say which",
     "--columns",
     PATH,
     {.columns = "2,3"}},
    {"0,ann,bo\n1,bo,cy\n", "row number", "--columns", FRIENDS, {.columns = "2,3"}},
    {"0,5,9\n1,9,4\n2,7,5\n3,8,6\n", .cause = "row number"},
    {"2024-01-02,1,2\n2024-01-03,2,3\n", "dates, fractions", "--columns", PATH, {.columns = "2,3"}},
    {"0.5 1.5\n2.5 3.5\n", .cause = "fractions"},
    {"ann knows bo\nbo knows cy\n", .cause = "triples"},
    {"ann,knows,bo\ncy,knows,di\n", "triples", "--columns 1,3", "ann>bo,cy>di", {.columns = "1,3"}},
    {"Di Eng Al Roy\nAl Roy Jo Kim\n", .cause = "names with spaces"},
    {"ann\nbo\ncy\ndi\n", .cause = "has no target"},
    {"1: 2\n2: 3\n", "lists of neighbours", "--format adjacency", PATH, {.format = "adjacency"}},
    {"e 1 2\ne 2 3\n", "a mark", "--columns", PATH, {.columns = "2,3"}},
    {"1 2 3\n2 3 1\n3 1 2\n", "a matrix", "--columns", "1>2 3,2>3 1,3>1 2", {.columns = "1,2,3"}},
    {"from;to;km\n1;2;1.250\n2;3;7\n",
     "for thousands",
     "--columns 1,2,3",
     "1>2 1.25,2>3 7",
     {.columns = "1,2,3"}},
    {"from,to\nann,\"['bo', 'cy']\"\nbo,[]\n", .cause = "lists of ids in one field"},
    {"Id,Label\n1,Ann\n2,Bo\n", .cause = "does not say which"},
    {"(1, 2)\n(2, 3)\n", .cause = "tuples"},
    {"0 1 1\n1 0 0\n1 0 0\n", .cause = "a matrix"},
    {",a,b,c\na,0,2,0\nb,0,0,7\nc,1,0,0\n", .cause = "a matrix"},
    {"1,2,3,4,5\n2,3,4,5,1\n", .cause = "sources above a list of targets"},
    {"1 2 3 4\n2 3\n3 1 4\n",
     "lists of neighbours",
     "--format adjacency",
     "1>2,1>3,1>4,2>3,3>1,3>4",
     {.format = "adjacency"}},
    {"3 2\n1 2\n2 3\n", "counts", "--skip-lines 1", PATH, {.skip_lines = 1}},
    {"3\n2\n1 2 5\n2 3 7\n", "counts", "--skip-lines 2", WEIGHED, {.skip_lines = 2}},
    {"3 3 2\n1 2 5\n2 3 7\n", "counts", "--skip-lines 1", WEIGHED, {.skip_lines = 1}},
    {"x1,x2,Freq\np,p,0\np,q,2\nq,p,0\nq,q,0\n",
     "every pair",
     "--min-weight 1",
     "p>q 2",
     {.build = {.min_weight = 1, .has_min_weight = true}}},
    {"src,dst\n1,2\n2,3\n4,NA\n", "edges:4: ", "--skip-missing", PATH, {.skip_missing = true}},
    {"left,right\nann,bo\nbo,cy\ndi,NULL\n",
     "edges:4: ",
     "--skip-missing",
     FRIENDS,
     {.skip_missing = true}},
    {"\"from\",\"to\"\n\"US\",\"NA\"\n\"US\",NA\n",
     "edges:3: ",
     "--skip-missing",
     "US>NA",
     {.skip_missing = true}},
    {"1,2\n2,3\nsum,5\n",
     "edges:3: \"sum\" is not an integer",
     "--text-ids",
     PATH ",sum>5",
     {.text_ids = true}},
    {"src,dst\n1,1.23457E+14\n", .cause = "lost digits"},
    {"src,dst\n1,9007199254740993.0\n", .cause = "lost digits"},
    {"reader_id,book_id\n1,2\n2,2\n",
     "different kinds",
     "--bipartite",
     "c2>r1,c2>r2,r1>c2,r2>c2",
     {.bipartite = true}},
    {":START_ID(A),:END_ID(Town)\n1,2\n2,3\n",
     "different kinds",
     "--columns 1,2",
     PATH,
     {.columns = "1,2"}},
    {"mentor,pupil\nann,bo\nbo,cy\n",
     "a header or an edge",
     "--header",
     FRIENDS,
     {.header = WEIR_HEADER_YES}},
    {"ann,bo\ncy,di\n",
     "a header or an edge",
     "--no-header",
     "ann>bo,cy>di",
     {.header = WEIR_HEADER_NO}},
    {"0,1\n8,5\n5,9\n9,8\n", "pandas", "--header", "5>9,8>5,9>8", {.header = WEIR_HEADER_YES}},
    {"Saved,2024\n\nann,bo\nbo,cy\n", "a title", "--skip-lines 1", FRIENDS, {.skip_lines = 1}},
    {"# These edges were once part of an undirected graph\n1 2\n2 3\n",
     "undirected",
     "--directed",
     PATH,
     {.build.direction = WEIR_DIRECTED}},
    {"# Nodes: 4 Edges: 3\n1 2\n2 3\n", "only 2", "--allow-partial", PATH, {.allow_partial = true}},
    {"1 2\n", "ends within", .options.skip_lines = 2},
};

START_TEST(an_ambiguous_table_is_refused_with_advice_that_works) {
    const char *text = ambiguous[_i].text;
    const weir_import_options *first = ambiguous[_i].edges ? NULL : &ambiguous[_i].options;
    ASSERT_FAILS(tables_import_text(text, first, &error), WEIR_BAD_INPUT, ambiguous[_i].cause);
    if (!ambiguous[_i].edges)
        return;
    ASSERT_FAILS(tables_import_text(text, NULL, &error), WEIR_BAD_INPUT, ambiguous[_i].advice);
    ck_assert_str_eq(tables_edges_of(write_file("edges", text), &ambiguous[_i].options),
                     ambiguous[_i].edges);
}
END_TEST

START_TEST(asking_for_a_header_drops_no_edge_below_a_commented_one) {
    const weir_import_options header = {.header = WEIR_HEADER_YES};
    const char *texts[] = {"#p1\tp2\nann\tbo\nbo\tcy\n", "# from to\nann bo\nbo cy\n"};
    for (size_t i = 0; i < LENGTH(texts); i++)
        ck_assert_str_eq(tables_edges_of(write_file("edges", texts[i]), &header), FRIENDS);
}
END_TEST

static const struct {
    const char *text, *words;
} doubtful_weights[] = {
    {"from,to,km,minutes\n1,2,5,6\n2,3,7,8\n", "column 3 \"km\", column 4 \"minutes\" may each"},
    {"from,to,distance,cost\n1,2,5,6\n2,3,7,8\n", "may each be the weight"},
    {"from,to,created_at\n1,2,5\n2,3,7\n", "when an edge was made"},
    {"1 2 1700000000\n2 3 1700000060\n", "when an edge was made"},
    {"from,to,fare\n1,2,$5\n2,3,$7\n", "may or may not be the weight"},
    {"from,to,age\n1,2,5\n2,3,\n", "weight"},
};

START_TEST(a_weight_in_doubt_stops_only_the_jobs_that_use_it_even_from_a_store) {
    write_file("g.txt", doubtful_weights[_i].text);
    shell_output("weir import g.txt -o g.weir");
    for (int store = 0; store < 2; store++) {
        const char *graph = store ? "g.weir" : "g.txt", *words = doubtful_weights[_i].words;
        shell_expect(test_format("weir sssp %s --source 1", graph), 1, words);
        shell_expect(test_format("weir pagerank %s --weighted", graph), 1, words);
        ck_assert_str_eq(shell_output(test_format("weir bfs %s --source 1", graph)),
                         "1\t0\n2\t1\n3\t2\n");
    }
    ck_assert_str_eq(shell_output("weir sssp g.txt --source 1 --unweighted"), "1\t0\n2\t1\n3\t2\n");
}
END_TEST

START_TEST(a_job_that_ignores_weights_does_not_check_them) {
    const char *texts[] = {"from,to,weight\n1,2,NA\n2,3,4\n", "1 2 0.5\n2 3\n",
                           "%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 x\n2 3 1\n"};
    for (size_t i = 0; i < LENGTH(texts); i++) {
        write_file("g.txt", texts[i]);
        ck_assert_str_eq(shell_output("weir wcc g.txt"), "1\t1\n2\t1\n3\t1\n");
        ASSERT_CONTAINS(shell_run("weir pagerank g.txt").messages, "ignores the weights");
        shell_expect("weir sssp g.txt --source 1", 1, "--unweighted");
    }
}
END_TEST

START_TEST(weighted_pagerank_adds_repeats_or_refuses_a_store_that_lost_them) {
    write_file("repeats.txt", "1 2 1\n1 2 2\n1 3 1\n2 1 1\n3 1 1\n");
    /* Vertex 1 has (0.05 + 0.85 * 0.1) / (1 - 0.85^2), and sends three quarters of it to 2. */
    const char *rank = "--weighted --tolerance 1e-12 | sed -n 2p | cut -c 1-10";
    ck_assert_str_eq(shell_output(test_format("weir pagerank repeats.txt %s", rank)),
                     "2\t0.360135\n");
    shell_expect("weir import repeats.txt -o g.weir && weir pagerank g.weir --weighted", 1,
                 "--duplicates sum");
    shell_output("weir import repeats.txt --duplicates sum -o g.weir");
    ck_assert_str_eq(shell_output(test_format("weir pagerank g.weir %s", rank)), "2\t0.360135\n");
}
END_TEST

START_TEST(light_edges_are_left_out_and_their_ends_stay) {
    write_file("g.txt", "ann bo 0.5\nbo cy -2\ncy di 0\n");
    ck_assert_str_eq(shell_output("weir wcc g.txt --min-weight 0.5"),
                     "ann\tann\nbo\tann\ncy\tcy\ndi\tdi\n");
    ck_assert_str_eq(shell_output("weir wcc g.txt --min-weight -1"),
                     "ann\tann\nbo\tann\ncy\tcy\ndi\tcy\n");
}
END_TEST

/* Graphs whose bare rows look like something else. */
static const char *const deceptive[] = {"0,1,1700000500\n",
                                        "0,0,1\n0,1,1\n1,0,1\n1,1,1\n",
                                        "0,0,56\n1,1,18\n2,2,198\n",
                                        "1,1,0\n1,2,0\n2,1,3\n2,2,0\n",
                                        "a,a,0\na,b,0\nb,a,3\nb,b,0\n",
                                        "2,4\n3,1\n3,4\n",
                                        "true,false,1\n"};

START_TEST(an_export_imports_as_the_same_graph_with_no_option) {
    write_file("g.csv", deceptive[_i]);
    bool weighted = strchr(deceptive[_i], '\n') - strchr(deceptive[_i], ',') > 2;
    shell_output(test_format("weir import g.csv --no-header --columns 1,2%s -o g.weir",
                             weighted ? ",3" : ""));
    const char *formats[] = {"edges", "csv-exact"};
    for (size_t i = 0; i < LENGTH(formats); i++)
        ck_assert_str_eq(
            shell_output(test_format(
                "weir export g.weir --format %s | weir import - -o h.weir && weir export h.weir",
                formats[i])),
            shell_output("weir export g.weir"));
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("sniffer");
    tcase_add_checked_fixture(tests, tables_set_up, tables_tear_down);
    tcase_add_loop_test(tests, a_table_that_determines_its_graph_needs_no_option, 0,
                        LENGTH(determined));
    tcase_add_loop_test(tests, an_ambiguous_table_is_refused_with_advice_that_works, 0,
                        LENGTH(ambiguous));
    tcase_add_test(tests, asking_for_a_header_drops_no_edge_below_a_commented_one);
    tcase_add_loop_test(tests, a_weight_in_doubt_stops_only_the_jobs_that_use_it_even_from_a_store,
                        0, LENGTH(doubtful_weights));
    tcase_add_test(tests, a_job_that_ignores_weights_does_not_check_them);
    tcase_add_test(tests, weighted_pagerank_adds_repeats_or_refuses_a_store_that_lost_them);
    tcase_add_test(tests, light_edges_are_left_out_and_their_ends_stay);
    tcase_add_loop_test(tests, an_export_imports_as_the_same_graph_with_no_option, 0,
                        LENGTH(deceptive));
    Suite *suite = suite_create("sniffer");
    suite_add_tcase(suite, tests);
    return suite;
}
