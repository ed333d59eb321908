/* The formats with a line of neighbours for each vertex: METIS, adjacency lists and SIF. */
#include "reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const fuzz_variant variants[] = {
        {.use = FUZZ_EDGES},
        {.options = {.format = "metis"}},
        {.options = {.format = "metis", .unweighted = true}},
        {.options = {.format = "adjacency"}},
        {.options = {.format = "sif"}},
    };
    return fuzz_read(variants, LENGTH(variants), data, size);
}
