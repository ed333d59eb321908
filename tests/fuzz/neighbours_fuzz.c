/* The formats with a line of neighbours for each vertex: METIS and adjacency lists. */
#include "reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const fuzz_variant variants[] = {
        {.use = FUZZ_EDGES},
        {.options = {.format = "metis"}},
        {.options = {.format = "metis", .unweighted = true}},
        {.options = {.format = "adjacency"}},
    };
    return fuzz_read(variants, LENGTH(variants), data, size);
}
