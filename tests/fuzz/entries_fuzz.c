/* The formats with a header and then an entry a line: Matrix Market, KONECT and DIMACS. */
#include "reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const fuzz_variant variants[] = {
        {.use = FUZZ_EDGES},
        {.options = {.unweighted = true}},
        {.options = {.refuse_negative = true, .build = {.direction = WEIR_DIRECTED}}},
        {.options = {.format = "mtx"}},
        {.options = {.format = "konect"}},
        {.options = {.format = "dimacs"}},
        {.options = {.bipartite = true, .allow_partial = true, .ignores_weights = true}},
    };
    return fuzz_read(variants, LENGTH(variants), data, size);
}
