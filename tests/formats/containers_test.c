/* What a file's first bytes make it: compressed, archived, UTF-16, or a format that is not read. */
#include "importing.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#define MANY_EDGES 40000

static void append(bytes *content, const void *more, size_t size) {
    memmove(content->start + content->size, more, size);
    content->size += size;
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
    ck_assert_str_eq(shape_of(save_packed("file", pack_as(_i, many_edges()))), "40001 > 40000");
    ASSERT_NOTE(test_format(" in %s;", packings[_i].title));
    ck_assert_str_eq(shape_of(pipe_in(pack_as(_i, PATH_OF_THREE), true)), "3 > 2");
    ck_assert_str_eq(shape_of(save_packed("file", pack_as(_i, "1 2"))), "2 > 1");
}
END_TEST

START_TEST(a_container_cut_short_is_never_a_graph) {
    bytes whole = pack_as(_i, PATH_OF_THREE);
    bool tar = strcmp(packings[_i].title, "tar") == 0; /* whose last block is spare */
    for (size_t size = whole.size - (tar ? 513 : 1); size >= (tar ? 512 : 10);
         size -= MIN(size, tar ? 73 : 3))
        ASSERT_FAILS(
            try_import(write_bytes("file", whole.start, size), (weir_import_options){0}, &error),
            WEIR_BAD_INPUT, "cut short");
}
END_TEST

START_TEST(joined_streams_are_all_read_and_only_zeros_may_follow) {
    bytes joined = pack_as(_i, "1 2\n2"), second = pack_as(_i, " 3\n");
    append(&joined, second.start, second.size);
    ck_assert_str_eq(shape_of(save_packed("file", joined)), "3 > 2");
    joined.size += 512;
    ck_assert_str_eq(shape_of(save_packed("file", joined)), "3 > 2");
    append(&joined, "3 4\n", 4);
    ASSERT_FAILS(try_import(save_packed("file", joined), (weir_import_options){0}, &error),
                 WEIR_BAD_INPUT, "damaged");
}
END_TEST

START_TEST(a_wrong_checksum_is_an_error_with_its_line) {
    const weir_import_options defaults = {0};
    bytes packed = pack_text("gzip", many_edges());
    packed.start[packed.size - 8] ^= 1;
    ASSERT_FAILS(try_import(save_packed("file", packed), defaults, &error), WEIR_BAD_INPUT,
                 "file:40001: cannot unpack the gzip data: incorrect data check");
    packed = pack_members("ustar", "gzip", (member[]){{"out.g", many_edges(), 0}, {0}});
    packed.start[packed.size - 8] ^= 1;
    ASSERT_FAILS(try_import(save_packed("file", packed), defaults, &error), WEIR_BAD_INPUT,
                 "data check");
    packed = pack_members("zip", NULL, (member[]){{"g", PATH_OF_THREE, 0}, {0}});
    ((char *)memmem(packed.start, packed.size, "PK\7\10", 4))[4] ^= 1;
    ASSERT_FAILS(try_import(save_packed("file", packed), defaults, &error), WEIR_BAD_INPUT, "CRC");
}
END_TEST

START_TEST(a_bad_line_is_blamed_on_damage_that_shows_later) {
    char *text = many_edges();
    text[1] = '\n';
    bytes packed = pack_text("gzip", text);
    weir_error failure;
    ck_assert_int_eq(try_import(save_packed("file", packed), (weir_import_options){0}, &failure),
                     WEIR_BAD_INPUT);
    ck_assert_ptr_null(strstr(failure.message, "gzip"));
    packed.start[packed.size - 8] ^= 1;
    ASSERT_FAILS(try_import(save_packed("file", packed), (weir_import_options){0}, &error),
                 WEIR_BAD_INPUT, "comes later: cannot unpack the gzip data");
}
END_TEST

START_TEST(a_tar_cut_between_members_or_with_another_after_it_is_refused) {
    bytes packed = pack_members("ustar", NULL,
                                (member[]){{"part-0", "1 2\n", 0}, {"part-1", "2 3\n", 0}, {0}});
    ASSERT_FAILS(
        try_import(write_bytes("file", packed.start, 1024), (weir_import_options){0}, &error),
        WEIR_BAD_INPUT, "file: the tar data is cut short");
    memset(packed.start + packed.size, 'x', 10240 - packed.size); /* as old programs pad it */
    packed.size = 10240;
    ck_assert_str_eq(shape_of(save_packed("file", packed)), "3 > 2");
    append(&packed, packed.start, packed.size);
    ASSERT_FAILS(try_import(save_packed("file", packed), (weir_import_options){0}, &error),
                 WEIR_BAD_INPUT, "other bytes follow");
}
END_TEST

static void *cancel_soon(void *unused) {
    usleep(20000);
    weir_cancel(tables_context);
    return unused;
}

START_TEST(a_stalled_pipe_can_be_cancelled) {
    bytes packed = pack_text("bzip2", many_edges());
    packed.size = 20 * KIB;
    const char *path = pipe_in(packed, false);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, cancel_soon, NULL), 0);
    ASSERT_FAILS(try_import(path, (weir_import_options){0}, &error), WEIR_CANCELLED, "");
    pthread_join(thread, NULL);
}
END_TEST

START_TEST(a_zip_member_that_cannot_be_streamed_is_named_and_not_called_damaged) {
    static const struct {
        size_t offset; /* in the member's header, of its flags or its method */
        char value;
        const char *words;
    } cases[] = {
        {8, 9, "packed with Deflate64"}, {8, 6, "packed by a rare method"}, {6, 9, "encrypted"}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        bytes packed = pack_members("zip", NULL, (member[]){{"g", PATH_OF_THREE, 0}, {0}});
        packed.start[cases[i].offset] = cases[i].value;
        ASSERT_FAILS(try_import(save_packed("file", packed), (weir_import_options){0}, &error),
                     WEIR_BAD_INPUT, test_format("file(g):1: the member is %s", cases[i].words));
    }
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
        ASSERT_FAILS(try_import(write_bytes("file", wide, 13), (weir_import_options){0}, &error),
                     WEIR_BAD_INPUT, "file:2: the UTF-16 text is cut short");
    }
}
END_TEST

/* ---- Recognition ---- */

START_TEST(a_format_that_is_not_read_is_named) {
    const char *cases[][2] = {
        {"PAR1\x15\4", "a Parquet file ("},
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
        ASSERT_FAILS(try_import(save_packed("file", pack_text("gzip", cases[i][0])),
                                (weir_import_options){0}, &error),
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

Suite *test_suite(void) {
    Suite *suite = suite_create("containers");
    TCase *all = tcase_create("all");
    tcase_add_checked_fixture(all, importing_set_up, tables_tear_down);
    tcase_add_loop_test(all, a_container_is_known_by_content_in_a_file_or_a_pipe, 0,
                        LENGTH(packings));
    tcase_add_loop_test(all, a_container_cut_short_is_never_a_graph, 0, LENGTH(packings));
    tcase_add_loop_test(all, joined_streams_are_all_read_and_only_zeros_may_follow, 0,
                        COMPRESSIONS);
    tcase_add_test(all, a_wrong_checksum_is_an_error_with_its_line);
    tcase_add_test(all, a_bad_line_is_blamed_on_damage_that_shows_later);
    tcase_add_test(all, a_tar_cut_between_members_or_with_another_after_it_is_refused);
    tcase_add_test(all, a_stalled_pipe_can_be_cancelled);
    tcase_add_test(all, a_zip_member_that_cannot_be_streamed_is_named_and_not_called_damaged);
    tcase_add_test(all, utf_16_is_converted);
    tcase_add_test(all, a_format_that_is_not_read_is_named);
    tcase_add_test(all, ids_that_resemble_a_signature_are_ids);
    suite_add_tcase(suite, all);
    return suite;
}
