/* Every decoder against values packed a bit at a time. AVX-512 runs over SIMDe's emulation, and
 * also natively where the machine has it. */
#include "decode.h"
#include "machine.h"
#include "out_list.h"
#include "support.h"

#ifdef __x86_64__
#pragma GCC diagnostic ignored "-Wpsabi"
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#if SIMDE_VERSION < HEDLEY_VERSION_ENCODE(0, 7, 4) /* as in Ubuntu 24.04 */
static __m512i _mm512_sllv_epi32(__m512i values, __m512i counts) {
    uint32_t lanes[16], shifts[16];
    _mm512_storeu_si512(lanes, values);
    _mm512_storeu_si512(shifts, counts);
    for (size_t lane = 0; lane < LENGTH(lanes); lane++)
        lanes[lane] = shifts[lane] < 32 ? lanes[lane] << shifts[lane] : 0;
    return _mm512_loadu_si512(lanes);
}
#endif
#define EMULATED_AVX512
#define decode_avx512 decode_emulated_avx512
#include "decode_avx512.c" // NOLINT(bugprone-suspicious-include)
#endif

#define STEPS 100

static void check_decoder(decoder *decode, uint64_t seed) {
    static uint32_t expected[STEPS][LANES];
    static uint32_t sources[STEPS][LANES];
    uint8_t *words = test_allocate(STEPS * MAX_STEP_WIDTH * 4 + TILE_SLACK, 1);
    uint8_t widths[STEPS];
    uint32_t lanes[LANES];
    uint32_t sums[LANES];
    uint32_t limit = (uint32_t)random_next(&seed) | 1U << 31;
    for (size_t lane = 0; lane < LANES; lane++)
        lanes[lane] = sums[lane] = (uint32_t)random_next(&seed);
    size_t bit = 0;
    for (size_t step = 0; step < STEPS; step++) {
        widths[step] = (uint8_t)((seed + step * 7) % (MAX_STEP_WIDTH + 1));
        for (size_t lane = 0; lane < LANES; lane++) {
            uint64_t stream = seed + step * LANES + lane;
            uint32_t distance = (uint32_t)random_below(&stream, UINT64_C(1) << widths[step]);
            for (unsigned i = 0; i < widths[step]; i++, bit++)
                words[bit / 8] |= (uint8_t)((distance >> i & 1) << bit % 8);
            sums[lane] += distance;
            expected[step][lane] = MIN(sums[lane], limit);
        }
    }
    ck_assert_ptr_eq(decode(words, widths, STEPS, limit, lanes, sources), words + bit / 8);
    ck_assert(memcmp(sources, expected, sizeof sources) == 0);
    ck_assert(memcmp(lanes, sums, sizeof lanes) == 0);
}

START_TEST(native_decoders_unpack_every_width) {
    for (weir_simd simd = WEIR_SIMD_SCALAR; simd <= WEIR_SIMD_AVX512; simd++)
        for (uint64_t seed = 0; seed < 20 && machine_runs(simd); seed++)
            check_decoder(decoder_for(simd), seed);
}
END_TEST

static void check_run(run_decoder *decode, size_t count, unsigned width, uint64_t seed) {
    uint8_t *distances = test_allocate(divide_up(count * width, 8) + 8, 1);
    uint32_t expected[RUN_ARCS], sums[RUN_ROOM], start = (uint32_t)random_next(&seed), sum = start,
                                                 most = 0;
    memset(distances + divide_up(count * width, 8), 0xff, 8);
    for (size_t i = 0, bit = 0; i < count; i++) {
        uint32_t distance = (uint32_t)random_below(&seed, UINT64_C(1) << width);
        for (unsigned j = 0; j < width; j++, bit++)
            distances[bit / 8] |= (uint8_t)((distance >> j & 1) << bit % 8);
        expected[i] = sum += distance;
        most = MAX(most, sum);
    }
    REQUIRE(decode(distances, count, width, start, most, sums) == (count == 0) &&
                decode(distances, count, width, start, most + 1, sums) &&
                memcmp(sums, expected, count * sizeof *sums) == 0,
            "%zu distances of %u bits are decoded wrongly", count, width);
}

START_TEST(run_decoders_sum_every_length_and_width_and_mind_the_limit) {
    for (weir_simd simd = WEIR_SIMD_SCALAR; simd <= WEIR_SIMD_AVX2 && machine_runs(simd); simd++)
        for (unsigned width = 0; width <= 32; width++)
            for (size_t count = 0; count <= RUN_ARCS; count++)
                check_run(run_decoder_for(simd), count, width, 100 * count + width);
}
END_TEST

#ifdef __x86_64__
START_TEST(the_avx512_decoder_unpacks_every_width_when_emulated) {
    for (uint64_t seed = 0; seed < 20; seed++)
        check_decoder(decode_emulated_avx512, seed);
}
END_TEST
#endif

Suite *test_suite(void) {
    TCase *tests = tcase_create("decode");
    tcase_add_test(tests, native_decoders_unpack_every_width);
    tcase_add_test(tests, run_decoders_sum_every_length_and_width_and_mind_the_limit);
#ifdef __x86_64__
    tcase_add_test(tests, the_avx512_decoder_unpacks_every_width_when_emulated);
#endif
    Suite *suite = suite_create("decode");
    suite_add_tcase(suite, tests);
    return suite;
}
