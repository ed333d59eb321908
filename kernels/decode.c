/* The plain C decoder, and the choice among decoders. */
#include "decode.h"

#include "arithmetic.h"

const uint8_t *decode_scalar(const uint8_t *words, const uint8_t *widths, uint32_t steps,
                             uint32_t limit, uint32_t lanes[LANES], uint32_t sources[][LANES]) {
    for (uint32_t step = 0; step < steps; step++) {
        unsigned width = widths[step];
        for (size_t lane = 0; lane < LANES; lane++) {
            uint32_t source = lanes[lane] += bits_at(words, lane, width);
            sources[step][lane] = MIN(source, limit);
        }
        words += sizeof(uint32_t) * width;
    }
    return words;
}

decoder *decoder_for(weir_simd simd) {
    static decoder *const decoders[WEIR_SIMD_AVX512 + 1] = {
        [WEIR_SIMD_SCALAR] = decode_scalar,
#ifdef __x86_64__
        [WEIR_SIMD_AVX2] = decode_avx2,
        [WEIR_SIMD_AVX512] = decode_avx512,
#endif
    };
    return decoders[simd];
}

bool decode_run_scalar(const uint8_t *distances, size_t count, unsigned width, uint32_t sum,
                       uint32_t limit, uint32_t *sums) {
    bool sound = true;
    for (size_t i = 0; i < count; i++)
        sound &= (sums[i] = sum += bits_at(distances, i, width)) < limit;
    return sound;
}

/* Most runs are too short for wider vectors. */
run_decoder *run_decoder_for(weir_simd simd) {
#ifdef __x86_64__
    if (simd >= WEIR_SIMD_AVX2)
        return decode_run_avx2;
#endif
    (void)simd;
    return decode_run_scalar;
}
