/* A decompressor's window counts against the budget, as far as it is filled. */
#include "command.h"
#include "importing.h"

#include <lzma.h>
#include <stdlib.h>
#include <zstd.h>

#define LARGE (60 * MIB) /* more than the budget here and the 32 MiB beyond it */
#define WINDOW (64 * MIB)

/* One edge, and then comments. */
static bytes text_of(size_t size) {
    bytes text = {test_allocate(size, 1), size};
    memset(text.start, '#', size);
    for (size_t end = size; end > 0; end -= KIB)
        text.start[end - 1] = '\n';
    memcpy(text.start, "1 2\n", sizeof "1 2\n" - 1);
    return text;
}

static void add_xz(bytes *file, bytes text, uint64_t window) {
    lzma_options_lzma options;
    lzma_lzma_preset(&options, 0);
    options.dict_size = (uint32_t)window;
    lzma_filter filters[] = {{LZMA_FILTER_LZMA2, &options}, {LZMA_VLI_UNKNOWN, NULL}};
    ck_assert(lzma_stream_buffer_encode(filters, LZMA_CHECK_CRC32, NULL, (uint8_t *)text.start,
                                        text.size, (uint8_t *)file->start, &file->size,
                                        MIB) == LZMA_OK);
}

/* The frame does not state its size, so a reader must allow for the whole window. */
static void add_zstd(bytes *file, bytes text, uint64_t window) {
    ZSTD_CCtx *packer = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(packer, ZSTD_c_windowLog, __builtin_ctzll(window));
    ZSTD_inBuffer from = {text.start, text.size, 0};
    ZSTD_outBuffer to = {file->start, MIB, file->size};
    ZSTD_compressStream2(packer, &to, &from, ZSTD_e_continue);
    ck_assert_uint_eq(ZSTD_compressStream2(packer, &to, &from, ZSTD_e_end), 0);
    file->size = to.pos;
    ZSTD_freeCCtx(packer);
}

static void (*const packers[])(bytes *file, bytes text, uint64_t window) = {add_xz, add_zstd};

static bytes pack(int packer, bytes text, uint64_t window) {
    bytes file = {test_allocate(MIB, 1), 0};
    packers[packer](&file, text, window);
    return file;
}

/* `input` is the file, or a redirection from it. */
static void expect_a_refusal_that_names_enough(bytes file, const char *input) {
    save_packed("file", file);
    shell refused = shell_run(test_format("weir import %s -o s --memory 16M --threads 32", input));
    ck_assert_int_eq(refused.status, 1);
    ASSERT_CONTAINS(refused.messages, "data needs at least ");
    long least = strtol(strstr(refused.messages, "least ") + strlen("least "), NULL, 10);
    const char *stats = shell_output(
        test_format("weir import %s -o s --memory %ldM --threads 32 --stats -", input, least));
    long peak = strtol(strchr(strstr(stats, "peak_memory_bytes"), ' '), NULL, 10);
    if (!SANITIZED) /* a sanitizer's own memory is outside the budget */
        ck_assert_int_le(peak, (least + 32) * (long)MIB);
}

START_TEST(a_window_past_the_budget_is_refused_with_a_budget_that_would_do) {
    bytes file = pack(_i, text_of(LARGE), WINDOW);
    expect_a_refusal_that_names_enough(file, "file");
    expect_a_refusal_that_names_enough(file, "- <file");
    member members[] = {{"inner", file.start, file.size}, {0}};
    expect_a_refusal_that_names_enough(pack_members("zip", NULL, members), "file");
    expect_a_refusal_that_names_enough(pack_members("ustar", "xz", members), "file");
}
END_TEST

START_TEST(so_is_a_later_streams_larger_window) {
    bytes file = pack(_i, text_of(MIB), MIB);
    packers[_i](&file, text_of(LARGE), WINDOW);
    expect_a_refusal_that_names_enough(file, "file");
}
END_TEST

START_TEST(so_is_that_of_a_zips_own_method) {
    bytes text = text_of(LARGE), packed = pack(0, text, WINDOW);
    /* A member's header: the method 95 is xz, and a checksum and two sizes follow the time. */
    bytes file = {test_allocate(2 * MIB, 1), 31 + packed.size + 22};
    uint32_t facts[] = {lzma_crc32((uint8_t *)text.start, text.size, 0), (uint32_t)packed.size,
                        (uint32_t)text.size};
    memcpy(file.start, "PK\3\4\24\0\0\0\x5f", 10);
    memcpy(file.start + 14, facts, sizeof facts);
    memcpy(file.start + 26, "\1\0\0\0g", 6);
    memcpy(mempcpy(file.start + 31, packed.start, packed.size), "PK\5\6", 5);
    expect_a_refusal_that_names_enough(file, "file");
}
END_TEST

START_TEST(only_the_part_of_a_window_that_is_filled_is_needed) {
    save_packed("file", pack(_i, text_of(2 * MIB), _i ? 2048 * MIB : WINDOW));
    ck_assert_str_eq(shell_output("weir wcc file --memory 16M --threads 32"), "1\t1\n2\t1\n");
}
END_TEST

START_TEST(a_usual_window_fits_a_small_budget_on_many_threads) {
    save_packed("file", pack(_i, text_of(LARGE), 8 * MIB));
    ck_assert_str_eq(shell_output("weir wcc file --memory 16M --threads 32"), "1\t1\n2\t1\n");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("windows");
    TCase *all = tcase_create("all");
    tcase_add_loop_test(all, a_window_past_the_budget_is_refused_with_a_budget_that_would_do, 0,
                        LENGTH(packers));
    tcase_add_loop_test(all, so_is_a_later_streams_larger_window, 0, LENGTH(packers));
    tcase_add_test(all, so_is_that_of_a_zips_own_method);
    tcase_add_loop_test(all, only_the_part_of_a_window_that_is_filled_is_needed, 0,
                        LENGTH(packers));
    tcase_add_loop_test(all, a_usual_window_fits_a_small_budget_on_many_threads, 0,
                        LENGTH(packers));
    suite_add_tcase(suite, all);
    return suite;
}
