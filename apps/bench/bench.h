/* `weir bench`: weir and its peers on one graph, each run as a child process and measured alike.
 * It uses the library through weir.h alone. docs/bench.md describes the method and the JSON. */
#ifndef WEIR_BENCH_H
#define WEIR_BENCH_H

#include "report.h"

#define BENCH_MAX_RUNS 100
#define BENCH_MAX_SOURCES 1024

typedef struct bench bench;

typedef struct bench_list {
    const char *const *texts;
    size_t count;
} bench_list;

/* One way to run weir, which gets rows of its own. */
typedef struct bench_setting {
    const char *device; /* as for --device */
    uint64_t memory;
    uint32_t threads;
} bench_setting;

typedef struct bench_options {
    const bench_setting *settings; /* at least one */
    size_t setting_count;
    bench_list peers;      /* NAME or FILE, perhaps with =HOME */
    bench_list algorithms; /* by default all that suit the graph */
    bench_list sources;    /* ids; by default `source_count` seeded ones */
    uint32_t source_count, iterations, runs;
    double timeout;         /* seconds, for one process */
    uint64_t peer_memory;   /* the most that a peer may allocate, or 0 */
    uint64_t device_memory; /* for weir, or 0 */
    const char *keep;       /* the folder for prepared inputs, or NULL */
    const char *scratch;    /* where to make a scratch folder, or NULL */

    const char *name;    /* of the graph */
    const char *program; /* the weir command */
    /* JSON arrays of words for it: those for every command, and those that import the graph, or
     * NULL if that cannot be repeated. */
    json_t *common_words, *import_words;
    const char *file; /* the graph's one file, if no option changes what its lines mean, or NULL */

    weir_meter_options meter;
    void (*note)(void *data, const char *text);
    void *data;
    bool (*interrupted)(void);
} bench_options;

/* The names of the built-in peers and of the algorithms, from 0 up to the first NULL. */
const char *bench_peer_name(size_t number);
const char *bench_algorithm_name(size_t number);

/* Reads the peers' descriptions and makes a scratch folder. `options` must outlast the bench,
 * which is to be closed even if this fails. */
weir_status bench_open(const bench_options *options, bench **opened, weir_error *error);
void bench_close(bench *bench);

/* A path in that folder for a store that need not be kept. */
const char *bench_scratch_store(const bench *bench);

/* Runs everything on `graph`, which is the file `store`. A platform's failure is only a row of the
 * results, which the caller frees. */
weir_status bench_run(bench *bench, weir_graph *graph, const char *store, json_t **results,
                      weir_error *error);

/* Afterwards: fails if any answer was wrong, even that of a program which was not a peer's best. */
weir_status bench_verdict(const bench *bench, weir_error *error);

/* Lays out those results for people. The caller frees `*text`. */
weir_status bench_write(report_medium medium, const json_t *results, char **text,
                        weir_error *error);

#endif
