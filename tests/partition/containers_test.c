/* Compressed files, archives, folders of parts, and files that are not read. */
#include "fixture.h"
#include "packing.h"
#include "source.h"
#include "support.h"
#include "text.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define PATH_OF_THREE "1 2\n2 3\n"
#define MANY_EDGES 40000

static char notes[4096];
static weir_context *context;

static void keep_note(void *data, const char *text) {
    (void)data;
    size_t used = strlen(notes);
    snprintf(notes + used, sizeof notes - used, "%s\n", text);
}

static void set_up(void) {
    context = test_context((weir_context_options){.note = keep_note});
}

static void tear_down(void) {
    weir_context_free(context);
}

#define ASSERT_NOTE(words) REQUIRE(strstr(notes, words), "no \"%s\" in: %s", words, notes)

static bytes compress(const char *filter, const char *text) {
    return pack_members("raw", filter, (member[]){{"edges", text, 0}, {0}});
}

static const char *save(const char *name, bytes content) {
    return write_bytes(name, content.start, content.size);
}

static void append(bytes *content, const void *more, size_t size) {
    memmove(content->start + content->size, more, size);
    content->size += size;
}

/* Makes standard input give `content`, which must fit in a pipe, and then wait or end. */
static const char *pipe_in(bytes content, bool ends) {
    int descriptors[2];
    ck_assert_int_eq(pipe(descriptors), 0);
    ck_assert_int_eq(write(descriptors[1], content.start, content.size), (ssize_t)content.size);
    ck_assert_int_eq(dup2(descriptors[0], STDIN_FILENO), STDIN_FILENO);
    if (ends)
        close(descriptors[1]);
    return "-";
}

static weir_status import(const char *path, weir_import_options options, weir_error *error) {
    return weir_import(context, &path, 1, NULL, &options, NULL, error);
}

/* "VERTICES > EDGES" for a directed graph, and "VERTICES - EDGES" for an undirected one. */
static char *shape_of_all(const char *const *paths, size_t count, weir_import_options options) {
    weir_graph *graph;
    notes[0] = 0;
    ASSERT_OK(weir_import(context, paths, count, NULL, &options, &graph, &error));
    const weir_graph_info *info = weir_graph_describe(graph);
    char *shape =
        test_format("%u %c %u", info->vertices, info->directed ? '>' : '-', (unsigned)info->edges);
    weir_graph_close(graph);
    return shape;
}

static char *shape_of(const char *path) {
    return shape_of_all(&path, 1, (weir_import_options){0});
}

static const char *make_folder(const char *name) {
    ck_assert_int_eq(mkdir(test_path(name), 0700), 0);
    return test_path(name);
}

/* A path, in more than one chunk. */
static char *many_edges(void) {
    char *text = test_allocate(MANY_EDGES, 16), *end = text;
    for (int i = 0; i < MANY_EDGES; i++)
        end += sprintf(end, "%d %d\n", i, i + 1);
    return text;
}

/* ---- Compression ---- */

static const struct {
    const char *format, *filter, *title;
} packings[] = {
    {"raw", "gzip", "gzip"}, {"raw", "bzip2", "bzip2"}, {"raw", "xz", "xz"},
    {"raw", "zstd", "zstd"}, {"ustar", NULL, "tar"},    {"gnutar", "gzip", "gzip, tar"},
    {"zip", NULL, "zip"},
};

#define COMPRESSIONS 4

static bytes pack_as(int packing, const char *text) {
    return pack_members(packings[packing].format, packings[packing].filter,
                        (member[]){{"edges", text, 0}, {0}});
}

START_TEST(a_container_is_known_by_content_in_a_file_or_a_pipe) {
    ck_assert_str_eq(shape_of(save("file", pack_as(_i, many_edges()))), "40001 > 40000");
    ASSERT_NOTE(test_format(" in %s;", packings[_i].title));
    ck_assert_str_eq(shape_of(pipe_in(pack_as(_i, PATH_OF_THREE), true)), "3 > 2");
    ck_assert_str_eq(shape_of(save("file", pack_as(_i, "1 2"))), "2 > 1");
}
END_TEST

START_TEST(a_container_cut_short_is_never_a_graph) {
    bytes whole = pack_as(_i, PATH_OF_THREE);
    bool tar = strcmp(packings[_i].title, "tar") == 0; /* whose last block is spare */
    for (size_t size = whole.size - (tar ? 513 : 1); size >= (tar ? 512 : 10);
         size -= MIN(size, tar ? 73 : 3))
        ASSERT_FAILS(
            import(write_bytes("file", whole.start, size), (weir_import_options){0}, &error),
            WEIR_BAD_INPUT, "cut short");
}
END_TEST

START_TEST(joined_streams_are_all_read_and_only_zeros_may_follow) {
    bytes joined = pack_as(_i, "1 2\n2"), second = pack_as(_i, " 3\n");
    append(&joined, second.start, second.size);
    ck_assert_str_eq(shape_of(save("file", joined)), "3 > 2");
    if (strcmp(packings[_i].title, "zstd") != 0) {
        joined.size += 512;
        ck_assert_str_eq(shape_of(save("file", joined)), "3 > 2");
    }
    append(&joined, "3 4\n", 4);
    ASSERT_FAILS(import(save("file", joined), (weir_import_options){0}, &error), WEIR_BAD_INPUT,
                 "damaged");
}
END_TEST

START_TEST(a_wrong_checksum_is_an_error_with_its_line) {
    const weir_import_options defaults = {0};
    bytes packed = compress("gzip", many_edges());
    packed.start[packed.size - 8] ^= 1;
    ASSERT_FAILS(import(save("file", packed), defaults, &error), WEIR_BAD_INPUT,
                 "file:40001: cannot unpack the gzip data: incorrect data check");
    packed = pack_members("ustar", "gzip", (member[]){{"out.g", many_edges(), 0}, {0}});
    packed.start[packed.size - 8] ^= 1;
    ASSERT_FAILS(import(save("file", packed), defaults, &error), WEIR_BAD_INPUT, "data check");
    packed = pack_members("zip", NULL, (member[]){{"g", PATH_OF_THREE, 0}, {0}});
    ((char *)memmem(packed.start, packed.size, "PK\7\10", 4))[4] ^= 1;
    ASSERT_FAILS(import(save("file", packed), defaults, &error), WEIR_BAD_INPUT, "CRC");
}
END_TEST

START_TEST(a_bad_line_is_blamed_on_damage_that_shows_later) {
    char *text = many_edges();
    text[1] = '\n';
    bytes packed = compress("gzip", text);
    weir_error failure;
    ck_assert_int_eq(import(save("file", packed), (weir_import_options){0}, &failure),
                     WEIR_BAD_INPUT);
    ck_assert_ptr_null(strstr(failure.message, "gzip"));
    packed.start[packed.size - 8] ^= 1;
    ASSERT_FAILS(import(save("file", packed), (weir_import_options){0}, &error), WEIR_BAD_INPUT,
                 "comes later: cannot unpack the gzip data");
}
END_TEST

START_TEST(a_tar_cut_between_members_or_with_another_after_it_is_refused) {
    bytes packed = pack_members("ustar", NULL,
                                (member[]){{"part-0", "1 2\n", 0}, {"part-1", "2 3\n", 0}, {0}});
    ASSERT_FAILS(import(write_bytes("file", packed.start, 1024), (weir_import_options){0}, &error),
                 WEIR_BAD_INPUT, "file: the tar data is cut short");
    memset(packed.start + packed.size, 'x', 10240 - packed.size); /* as old programs pad it */
    packed.size = 10240;
    ck_assert_str_eq(shape_of(save("file", packed)), "3 > 2");
    append(&packed, packed.start, packed.size);
    ASSERT_FAILS(import(save("file", packed), (weir_import_options){0}, &error), WEIR_BAD_INPUT,
                 "other bytes follow");
}
END_TEST

static void *cancel_soon(void *unused) {
    usleep(20000);
    weir_cancel(context);
    return unused;
}

START_TEST(a_stalled_pipe_can_be_cancelled) {
    bytes packed = compress("bzip2", many_edges());
    packed.size = 20 * KIB;
    const char *path = pipe_in(packed, false);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, cancel_soon, NULL), 0);
    ASSERT_FAILS(import(path, (weir_import_options){0}, &error), WEIR_CANCELLED, "");
    pthread_join(thread, NULL);
}
END_TEST

START_TEST(utf_16_is_converted) {
    const char *text = many_edges();
    size_t length = strlen(text);
    for (size_t big = 0; big < 2; big++) {
        char *wide = test_allocate(length + 1, 2);
        wide[big] = '\xff';
        wide[!big] = '\xfe';
        for (size_t i = 0; i < length; i++)
            wide[2 + 2 * i + big] = text[i];
        ck_assert_str_eq(shape_of(write_bytes("file", wide, 2 * length + 2)), "40001 > 40000");
        ASSERT_FAILS(import(write_bytes("file", wide, 13), (weir_import_options){0}, &error),
                     WEIR_BAD_INPUT, "file:2: the UTF-16 text is cut short");
    }
}
END_TEST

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
    {{{"README", NOISE, 0}}, NULL, NULL, "of README"},
    {{{"a", "1 2\n", 0}}, "b", NULL, "no member is called \"b\"; it holds a"},
    {{{"a", "1 2\n3\n", 0}}, NULL, NULL, "pack.tar(a):2: "},
    {{{"[Content_Types].xml", NOISE, 0}, {"xl/workbook.xml", NOISE, 0}},
     NULL,
     NULL,
     "a spreadsheet"},
};

START_TEST(the_member_that_is_plainly_the_graph_is_chosen) {
    const char *path = save("pack.tar", pack_members("ustar", NULL, choices[_i].members));
    weir_import_options options = {.member = choices[_i].wanted};
    if (choices[_i].shape) {
        ck_assert_str_eq(shape_of_all(&path, 1, options), choices[_i].shape);
        ASSERT_NOTE(choices[_i].words);
    } else {
        ASSERT_FAILS(import(path, options, &error), WEIR_BAD_INPUT, choices[_i].words);
    }
}
END_TEST

START_TEST(a_second_candidate_in_a_pipe_is_refused) {
    bytes packed = pack_members("zip", NULL, (member[]){{"a", "1 2\n", 0}, {"b", "2 3\n", 0}, {0}});
    ASSERT_FAILS(import(pipe_in(packed, true), (weir_import_options){0}, &error), WEIR_BAD_INPUT,
                 "standard input: cannot tell which member to read, of a, b");
}
END_TEST

START_TEST(a_member_may_be_compressed_but_not_an_archive) {
    bytes inner = compress("gzip", PATH_OF_THREE);
    member members[] = {{"inner", inner.start, inner.size}, {0}};
    ck_assert_str_eq(shape_of(save("file", pack_members("zip", NULL, members))), "3 > 2");
    inner = pack_members("zip", NULL, members);
    members[0] = (member){"inner", inner.start, inner.size};
    ASSERT_FAILS(
        import(save("file", pack_members("zip", NULL, members)), (weir_import_options){0}, &error),
        WEIR_BAD_INPUT, "file(inner): this is one archive inside another");
}
END_TEST

START_TEST(a_zip_name_with_accents_is_kept_in_any_locale) {
    bytes packed = pack_members("zip", NULL, (member[]){{"caf__", PATH_OF_THREE, 0}, {0}});
    packed.start[7] |= 8; /* the flag for UTF-8 */
    packed.start[33] = '\xc3';
    packed.start[34] = '\xa9';
    ck_assert_str_eq(shape_of(save("file", packed)), "3 > 2");
    ASSERT_NOTE("file(caf\xc3\xa9)");
}
END_TEST

/* ---- Folders and parts ---- */

START_TEST(a_folder_is_its_parts_with_one_summary) {
    const char *folder = make_folder("d");
    write_file("d/_SUCCESS", "");
    write_file("d/.part-0.crc", NOISE);
    ASSERT_FAILS(import(folder, (weir_import_options){0}, &error), WEIR_BAD_INPUT, "no files");
    write_file("d/part-0", "");
    write_file("d/part-1", "source,target\n1,2\n,5\n");
    save("d/part-2.gz", compress("gzip", "source,target\n2,x\n6,\n"));
    ck_assert_str_eq(shape_of_all(&folder, 1, (weir_import_options){.skip_missing = true}),
                     "3 > 2");
    ASSERT_NOTE("skipped 2 files in the folder: .part-0.crc, _SUCCESS\n");
    ASSERT_NOTE("d/part-1 and 2 more parts: ");
    ASSERT_NOTE("skipped 2 rows with a missing id");
    ASSERT_NOTE("d/part-2.gz:2 has one");
    make_folder("d/inner");
    ASSERT_FAILS(import(folder, (weir_import_options){0}, &error), WEIR_BAD_INPUT,
                 "within a folder");
}
END_TEST

START_TEST(parts_that_disagree_are_refused) {
    const char *cases[][3] = {
        {"1 2\n", MATRIX, "differ in format"},
        {"1 2\n", "2 3 0.5\n", "has weights"},
        {"source,target\n1,2\n", "target,source\n2,3\n", "differ in layout"},
        {"# Directed graph\n1 2\n", "# Undirected graph\n2 3\n", "differ in direction"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        const char *paths[] = {write_file("a", cases[i][0]), write_file("b", cases[i][1])};
        ASSERT_FAILS(weir_import(context, paths, 2, NULL, NULL, NULL, &error), WEIR_BAD_INPUT,
                     cases[i][2]);
    }
}
END_TEST

START_TEST(what_the_first_part_declares_holds_for_the_rest) {
    const char *paths[] = {write_file("a", "# Undirected graph\n# Nodes: 3 Edges: 2\n1 2\n"),
                           write_file("b", "2 3\n")};
    ck_assert_str_eq(shape_of_all(paths, 2, (weir_import_options){0}), "3 - 2");
    ck_assert_ptr_null(strstr(notes, "warning"));
    ck_assert_str_eq(
        shape_of_all(paths, 1, (weir_import_options){.build.direction = WEIR_DIRECTED}), "2 > 1");
    ASSERT_NOTE("declares 2 edges, but there are 1");
    ASSERT_NOTE("directed, as asked, though");
}
END_TEST

START_TEST(graphalytics_edges_bring_their_companions) {
    const char *folder = make_folder("d");
    const char *paths[] = {save("d/g.v.xz", compress("xz", "1\n2\n3\n9\n")),
                           write_file("d/g.e", PATH_OF_THREE)};
    write_file("d/g-BFS", "7 0\n");
    ck_assert_str_eq(shape_of(paths[1]), "4 > 2");
    write_file("d/g.properties", "# g.directed = true\ngraph.g.directed = false\n");
    ck_assert_str_eq(shape_of_all(paths, 2, (weir_import_options){0}), "4 - 2");
    ck_assert_str_eq(shape_of(folder), "4 - 2");
    ASSERT_NOTE("in the folder: g-BFS\n");
}
END_TEST

START_TEST(a_companion_alone_points_to_its_edges) {
    write_file("g.e", PATH_OF_THREE);
    ASSERT_FAILS(import(write_file("g.v", "1 2\n"), (weir_import_options){0}, &error),
                 WEIR_BAD_INPUT, "g.e, which brings it along");
    ck_assert_str_eq(shape_of(write_file("other.v", "1 2\n")), "2 > 1");
}
END_TEST

START_TEST(the_first_parts_of_a_split_file_are_counted_together) {
    const char *paths[] = {write_file("a", "# Nodes: 4 Edges: 3\n1 2\n"), write_file("b", "2 3\n")};
    shape_of_all(paths, 2, (weir_import_options){0});
    ASSERT_NOTE("declares 3 edges, but there are 2");
}
END_TEST

START_TEST(an_option_that_cannot_apply_is_refused) {
    const char *path = write_file("file", MATRIX);
    ASSERT_FAILS(import(path, (weir_import_options){.columns = "2,1"}, &error), WEIR_BAD_ARGUMENT,
                 "--columns does not apply");
    ASSERT_FAILS(import(path, (weir_import_options){.member = "a"}, &error), WEIR_BAD_ARGUMENT,
                 "not an archive");
    ASSERT_FAILS(import(path, (weir_import_options){.format = "gml"}, &error), WEIR_BAD_ARGUMENT,
                 "binary64, table, edges, csv");
}
END_TEST

/* ---- Recognition ---- */

START_TEST(a_format_that_is_not_read_is_named) {
    const char *cases[][2] = {
        {"PAR1\x15\4", "a Parquet file (convert"},
        {"\xef\xbb\xbf<?xml version=\"1.0\"?>\n<!-- x -->\n<graphml>", "GraphML"},
        {"<?xml version=\"1.0\"?><gexf>", "GEXF"},
        {"<?xml version=\"1.0\"?><graph>", "XML"},
        {"\n<!DOCTYPE HTML>", "a web page"},
        {"graph\n[\n", "GML"},
        {"% friends\n*Vertices 3\n", "a Pajek"},
        {"// x\ndigraph \"a b\" {\n", "a Graphviz"},
        {"{\n  \"nodes\": []}", "JSON"},
        {"version https://git-lfs.github.com/spec/v1\n", "a Git LFS"},
        {"7z\xbc\xaf\x27\x1c", "a 7z"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        ASSERT_FAILS(
            import(save("file", compress("gzip", cases[i][0])), (weir_import_options){0}, &error),
            WEIR_BAD_INPUT, test_format("file: this is %s", cases[i][1]));
}
END_TEST

START_TEST(ids_that_resemble_a_signature_are_ids) {
    const char *texts[] = {"PAR1 F2\n", "BZh9 x\n", "graph tree\n", "<http://a> <http://b>\n",
                           "{a-1} {b-2}\n"};
    weir_import_options options = {.header = WEIR_HEADER_NO};
    for (size_t i = 0; i < LENGTH(texts); i++)
        ck_assert_str_eq(shape_of_all((const char *[]){write_file("file", texts[i])}, 1, options),
                         "2 > 1");
    options.format = "edges";
    ck_assert_str_eq(shape_of_all((const char *[]){write_file("file", "graph [\n")}, 1, options),
                     "2 > 1");
}
END_TEST

/* ---- Chunks ---- */

static weir_status log_chunk(void *data, unsigned worker, text_chunk chunk, weir_error *error) {
    (void)worker, (void)error;
    char **log = data;
    *log = test_format("%s%s%d:%d%s ", *log, chunk.resumes ? "<" : "", (int)chunk.line,
                       (int)(chunk.end - chunk.next), chunk.continues ? ">" : "");
    return WEIR_OK;
}

/* "LINE:BYTES " for each chunk, or else the failure. With no separator, lines may be long. */
static const char *chunks_of(const char *content, char separator) {
    source *top = NULL;
    text_file text;
    ASSERT_OK(source_open(&top, context, write_file("file", content), "file", &error));
    ASSERT_OK(text_open(&text, top, "file", &error));
    text.quote_aware = separator != 0;
    text.long_lines = separator == 0;
    text.separator = separator;
    const char *log = "";
    weir_error error;
    if (text_visit(&text, 1, log_chunk, &log, &error) != WEIR_OK)
        log = test_format("%s", error.message);
    text_close(&text);
    source_close(top, NULL);
    return log;
}

START_TEST(a_chunk_ends_outside_quoted_fields) {
    const int chunk = TEXT_CHUNK;
    const char *open[] = {"a, \"b\"\"\n", "\"a\",\"b,\n"}, *closed[] = {"a,b\"c,d\n", "# a,\"bc\n"};
    for (size_t i = 0; i < 2; i++) {
        ck_assert_str_eq(chunks_of(test_format("%*s\n%sxyz\"\n", chunk - 11, "", open[i]), ','),
                         "1:262134 2:13 ");
        ck_assert_str_eq(chunks_of(test_format("%*s\n%sxyz\"\n", chunk - 11, "", closed[i]), ','),
                         "1:262142 3:5 ");
    }
    ck_assert_str_eq(chunks_of(test_format("a,b\nc,\"d\n%*s\n", chunk, ""), ','),
                     "file:2: a quote that opens in this row is not closed within 256 KiB");
}
END_TEST

START_TEST(a_long_line_comes_in_pieces_and_always_ends) {
    const int chunk = TEXT_CHUNK;
    ck_assert_str_eq(chunks_of(test_format("1\n%*s1234\n5\n", chunk - 2, ""), 0),
                     "1:2 2:262142> <2:7 ");
    ck_assert_str_eq(chunks_of(test_format("%*s", chunk, ""), 0), "1:262144> <1:1 ");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("containers");
    TCase *all = tcase_create("all");
    tcase_add_checked_fixture(all, set_up, tear_down);
    tcase_set_timeout(all, 30);
    tcase_add_loop_test(all, a_container_is_known_by_content_in_a_file_or_a_pipe, 0,
                        LENGTH(packings));
    tcase_add_loop_test(all, a_container_cut_short_is_never_a_graph, 0, LENGTH(packings));
    tcase_add_loop_test(all, joined_streams_are_all_read_and_only_zeros_may_follow, 0,
                        COMPRESSIONS);
    tcase_add_loop_test(all, the_member_that_is_plainly_the_graph_is_chosen, 0, LENGTH(choices));
    tcase_add_test(all, a_wrong_checksum_is_an_error_with_its_line);
    tcase_add_test(all, a_bad_line_is_blamed_on_damage_that_shows_later);
    tcase_add_test(all, a_tar_cut_between_members_or_with_another_after_it_is_refused);
    tcase_add_test(all, a_stalled_pipe_can_be_cancelled);
    tcase_add_test(all, utf_16_is_converted);
    tcase_add_test(all, a_second_candidate_in_a_pipe_is_refused);
    tcase_add_test(all, a_member_may_be_compressed_but_not_an_archive);
    tcase_add_test(all, a_zip_name_with_accents_is_kept_in_any_locale);
    tcase_add_test(all, a_folder_is_its_parts_with_one_summary);
    tcase_add_test(all, parts_that_disagree_are_refused);
    tcase_add_test(all, what_the_first_part_declares_holds_for_the_rest);
    tcase_add_test(all, graphalytics_edges_bring_their_companions);
    tcase_add_test(all, a_companion_alone_points_to_its_edges);
    tcase_add_test(all, the_first_parts_of_a_split_file_are_counted_together);
    tcase_add_test(all, an_option_that_cannot_apply_is_refused);
    tcase_add_test(all, a_format_that_is_not_read_is_named);
    tcase_add_test(all, ids_that_resemble_a_signature_are_ids);
    tcase_add_test(all, a_chunk_ends_outside_quoted_fields);
    tcase_add_test(all, a_long_line_comes_in_pieces_and_always_ends);
    suite_add_tcase(suite, all);
    return suite;
}
