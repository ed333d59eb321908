/* The page that --report writes for an algorithm. All that it shows follows from the result's kind.
 */
#ifndef WEIR_CLI_RESULT_PAGE_H
#define WEIR_CLI_RESULT_PAGE_H

#include "weir.h"

typedef struct result_page {
    weir_graph *graph;
    const weir_algorithm *algorithm;
    weir_result *result;
    const char *call;  /* what was run, as the user would write it */
    const char *notes; /* what weir said meanwhile, such as an estimate's error: whole lines */
    double seconds;
    bool path;    /* the rows are one */
    uint64_t top; /* how many rows to list, or 0 for the usual number */
    weir_paths labels;
    weir_result *labelled; /* gets the labels too, since a pipe can be read only once; or NULL */
} result_page;

/* The Python package calls it too. */
__attribute__((visibility("default"))) weir_status
result_page_write(const result_page *page, weir_output *output, weir_error *error);

#endif
