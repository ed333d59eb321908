/* Edge lists and CSV, and lists of vertices, inputs and labels. */
#include "reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const fuzz_variant variants[] = {
        {.options = {.format = "table"}},
        {.options = {.format = "table", .skip_missing = true, .unweighted = true}},
        {.options = {.format = "table", .columns = "3,1,2", .header = WEIR_HEADER_NO}},
        {.options = {.format = "table", .columns = "a,b,w", .refuse_negative = true}},
        {.options = {.format = "table", .delimiter = ';', .header = WEIR_HEADER_YES}},
        {.use = FUZZ_VERTICES},
        {.use = FUZZ_INPUTS},
        {.use = FUZZ_INPUTS, .named = true},
        {.use = FUZZ_LABELS},
        {.use = FUZZ_LABELS, .named = true},
        {.options = {.format = "table"}, .use = FUZZ_COLUMNS},
        {.options = {.format = "table", .bipartite = true, .needs_weights = true}},
        {.options =
             {.format = "table", .skip_lines = 1, .text_ids = true, .ignores_weights = true}},
    };
    return fuzz_read(variants, LENGTH(variants), data, size);
}
