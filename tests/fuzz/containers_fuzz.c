/* Compression, archives, the choice of members, recognising formats, and binary pairs. */
#include "reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const fuzz_variant variants[] = {
        {.use = FUZZ_EDGES},
        {.options = {.member = "g.e"}},
        {.options = {.member = "d"}},
        {.options = {.format = "binary32"}},
        {.options = {.format = "binary64"}},
        {.use = FUZZ_VERTICES},
    };
    return fuzz_read(variants, LENGTH(variants), data, size);
}
