/* A check while it runs. Its graphs lie in contexts of their own, so that nothing of it shows in
 * the totals or the notes of the *host*, the context that asked for it and lends it the memory. */
#ifndef WEIR_CHECKER_H
#define WEIR_CHECKER_H

#include "fail.h"
#include "weir_check.h"

typedef struct checker {
    weir_context *host;
    uint32_t number;
    weir_device_info info;
    uint64_t memory;
    weir_device_report *report;
    char stage[32];  /* for the host's progress */
    bool cancelled;  /* by the host */
    double deadline; /* of the test at hand */
} checker;

/* A Kronecker graph with every id, of which there are 4,096 or more, and with its repeats. */
typedef struct specimen {
    weir_generator generator;
    weir_direction direction;
    double divisor; /* of the generator's weights */
} specimen;

typedef struct algorithm {
    weir_measure measure;
    unsigned passes; /* these two are for PageRank */
    bool single_precision;
} algorithm;

/* As weir_generate. */
size_t specimen_edges(const specimen *specimen, uint64_t first, size_t count, uint64_t *sources,
                      uint64_t *targets, double *weights);

/* The id where its searches start. */
uint64_t specimen_source(const specimen *specimen);

weir_status specimen_run(const specimen *specimen, weir_graph *graph, algorithm algorithm,
                         weir_result **result, weir_error *error);

/* Builds its store, in a context for the CPU. */
weir_status checker_build(checker *checker, const specimen *specimen, weir_graph **store,
                          weir_error *error);

/* Opens that again, in a context for the device. */
weir_status checker_open(checker *checker, const weir_graph *store, uint64_t device_memory,
                         weir_graph **graph, weir_error *error);

/* Likewise in a context that is there already, for weir_graph_close. */
weir_status checker_open_in(weir_context *context, const weir_graph *store, weir_graph **graph,
                            weir_error *error);

/* Frees one of the first two, with its context. */
void checker_close(weir_graph *graph);

/* What the graph's context has given the device so far. */
weir_device_stats checker_totals(const checker *checker, const weir_graph *graph);

/* Adds a test to the report, and starts the time of the next. */
void checker_note(checker *checker, const char *name, weir_verdict verdict, const char *reason);

/* Likewise, by how it ended and by `error`, which may not be NULL. A wrong answer is
 * WEIR_BAD_INPUT. This fails only for what is no fault of the device. */
weir_status checker_judge(checker *checker, const char *name, weir_status status, bool on_device,
                          weir_error *error);

/* ---- known.c and rates.c ---- */

weir_status check_known_answers(checker *checker, weir_error *error);
weir_status check_rates(checker *checker, weir_error *error);

#endif
