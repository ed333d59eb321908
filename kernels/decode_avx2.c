/* The AVX2 decoder. Eight lanes of width w take exactly w bytes, so one shuffle serves all four
 * vectors of a step. Each half of a vector is loaded from the byte where its four lanes begin. */
#include "decode.h"

#ifdef __x86_64__
#include <immintrin.h>

__attribute__((target("avx2"))) const uint8_t *decode_avx2(const uint8_t *words,
                                                           const uint8_t *widths, uint32_t steps,
                                                           uint32_t limit, uint32_t lanes[LANES],
                                                           uint32_t sources[][LANES]) {
    const __m256i place = _mm256_setr_epi32(0, 1, 2, 3, 0, 1, 2, 3);
    const __m256i upper_half = _mm256_setr_epi32(0, 0, 0, 0, 4, 4, 4, 4);
    const __m256i low_bytes = _mm256_setr_epi32(0, 0x04040404, 0x08080808, 0x0c0c0c0c, 0,
                                                0x04040404, 0x08080808, 0x0c0c0c0c);
    const __m256i cap = _mm256_set1_epi32((int)limit);
    __m256i sums[4];
    for (size_t part = 0; part < 4; part++)
        sums[part] = _mm256_loadu_si256((const __m256i *)(lanes + 8 * part));

    for (uint32_t step = 0; step < steps; step++) {
        size_t width = widths[step];
        __m256i wide = _mm256_set1_epi32((int)width);
        /* With an odd width the upper half begins four bits into its byte. */
        __m256i bit = _mm256_add_epi32(_mm256_mullo_epi16(place, wide),
                                       _mm256_and_si256(_mm256_slli_epi32(wide, 2), upper_half));
        __m256i pick = _mm256_add_epi32(_mm256_shuffle_epi8(_mm256_srli_epi32(bit, 3), low_bytes),
                                        _mm256_set1_epi32(0x03020100));
        __m256i shift = _mm256_and_si256(bit, _mm256_set1_epi32(7));
        __m256i mask = _mm256_set1_epi32((1 << width) - 1);
        for (size_t part = 0; part < 4; part++, words += width) {
            __m256i bytes =
                _mm256_loadu2_m128i((const __m128i *)(words + width / 2), (const __m128i *)words);
            __m256i bits = _mm256_srlv_epi32(_mm256_shuffle_epi8(bytes, pick), shift);
            sums[part] = _mm256_add_epi32(sums[part], _mm256_and_si256(bits, mask));
            _mm256_storeu_si256((__m256i *)(sources[step] + 8 * part),
                                _mm256_min_epu32(sums[part], cap));
        }
    }
    for (size_t part = 0; part < 4; part++)
        _mm256_storeu_si256((__m256i *)(lanes + 8 * part), sums[part]);
    return words;
}

/* A distance's bits lie in one word and the next, which two permutes bring to its lane. */
__attribute__((target("avx2"))) bool decode_run_avx2(const uint8_t *distances, size_t count,
                                                     unsigned width, uint32_t sum, uint32_t limit,
                                                     uint32_t *sums) {
    const __m256i place = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), one = _mm256_set1_epi32(1);
    const __m256i bit = _mm256_mullo_epi16(place, _mm256_set1_epi32((int)width));
    const __m256i word = _mm256_srli_epi32(bit, 5),
                  down = _mm256_and_si256(bit, _mm256_set1_epi32(31));
    const __m256i up = _mm256_sub_epi32(_mm256_set1_epi32(32), down); /* a shift by 32 gives 0 */
    const __m256i mask = _mm256_set1_epi32((int)(uint32_t)((UINT64_C(1) << width) - 1));
    const __m256i cap = _mm256_set1_epi32((int)limit);
    __m256i carried = _mm256_set1_epi32((int)sum), past = _mm256_setzero_si256();
    for (int left = (int)count; left > 0; left -= 8, distances += width, sums += 8) {
        __m256i words = _mm256_maskload_epi32(
            (const int *)distances,
            _mm256_cmpgt_epi32(_mm256_set1_epi32(left * (int)width), _mm256_slli_epi32(place, 5)));
        __m256i low = _mm256_srlv_epi32(_mm256_permutevar8x32_epi32(words, word), down);
        __m256i high =
            _mm256_sllv_epi32(_mm256_permutevar8x32_epi32(words, _mm256_add_epi32(word, one)), up);
        __m256i used = _mm256_cmpgt_epi32(_mm256_set1_epi32(left), place);
        __m256i part = _mm256_and_si256(_mm256_or_si256(low, high), mask);
        part = _mm256_add_epi32(part, _mm256_slli_si256(part, 4));
        part = _mm256_add_epi32(part, _mm256_slli_si256(part, 8));
        __m256i ends = _mm256_shuffle_epi32(part, 0xff);
        part = _mm256_add_epi32(_mm256_add_epi32(part, carried),
                                _mm256_permute2x128_si256(ends, ends, 0x08));
        carried = _mm256_permutevar8x32_epi32(part, _mm256_set1_epi32(7));
        past = _mm256_or_si256(
            past, _mm256_and_si256(used, _mm256_cmpeq_epi32(_mm256_max_epu32(part, cap), part)));
        _mm256_storeu_si256((__m256i *)sums, part);
    }
    return _mm256_testz_si256(past, past);
}
#endif
