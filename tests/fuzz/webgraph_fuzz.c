/* WebGraph. After the variant come the properties, a NUL, and the lists. */
#include "reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const fuzz_variant variants[] = {
        {.use = FUZZ_WEBGRAPH},
        {.options = {.format = "webgraph"}, FUZZ_WEBGRAPH},
        {.options = {.allow_partial = true}, FUZZ_WEBGRAPH},
    };
    return fuzz_read(variants, LENGTH(variants), data, size);
}
