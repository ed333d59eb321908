/* The state of a benchmark, for the files that carry out its stages. */
#ifndef WEIR_BENCH_CONTEST_H
#define WEIR_BENCH_CONTEST_H

#include "bench.h"
#include "checks.h"

/* A number from each run, or NaN. */
typedef struct series {
    double values[BENCH_MAX_RUNS];
    uint32_t count;
} series;

/* The making of what a platform's runs read. */
typedef struct preparation {
    const struct platform *platform; /* the first that needs it */
    bool weighted;
    order order;
    bool kept;      /* from an earlier benchmark */
    bool from_file; /* its input is the user's own file */
    path input, folder;
    verdict verdict;
    series seconds, joules;
    weir_energy_source energy_source;
} preparation;

/* weir with one setting, or a peer with one budget if it takes one. */
typedef struct platform {
    char name[160];
    const peer *peer;
    bool own; /* it is weir */
    bench_setting setting;
} platform;

typedef enum measure {
    MEASURE_SECONDS,
    MEASURE_LOAD_SECONDS,
    MEASURE_PEAK_MEMORY,
    MEASURE_BYTES_READ,
    MEASURE_JOULES, /* of computing alone */
    MEASURE_PROCESS_JOULES,
    MEASURES
} measure;

/* One algorithm on one platform, by one program in one order. Rows that differ only in those two
 * are rivals, and lie together. */
typedef struct row {
    const platform *platform;
    algorithm algorithm;
    const task *task;
    order order;
    preparation *preparation;
    const answer *answers; /* one for each source, or else one */
    verdict verdict;
    unsigned checked;     /* a bit for each figure, or all of them */
    double modularity;    /* the best of its runs, if that was checked */
    uint32_t tuned;       /* the best value of {tuned}, or 0 */
    double trial_seconds; /* on the first question, if it has rivals */
    bool shortlisted;     /* to be timed in full */
    uint32_t processes;
    weir_energy_source energy_source;
    series measures[MEASURES]; /* over the sources: the mean, or the greatest peak */
} row;

/* The answers come in sets: weir's, and then PageRank's by each rule, without phantoms and with. */
enum { ANSWER_SETS = 1 + 2 * RANK_RULES };

struct bench {
    const bench_options *options;
    path folder, scratch_store;
    const char *store;
    census census;

    peer *peers; /* the first is weir */
    platform *platforms;
    preparation *preparations;
    row *rows;
    size_t peer_count, platform_count, preparation_count, row_count;

    bool chosen[MOST_ALGORITHMS];
    source *sources;
    json_t *source_names;
    uint32_t source_count;
    source drawn[BENCH_MAX_SOURCES]; /* by weir, for a sampled algorithm */
    answer *answers[MOST_ALGORITHMS][ANSWER_SETS];

    weir_meter *meter;
    const char *energy_note;
    json_t *devices; /* the names of those that weir used, as keys */
    process process; /* the latest */
};

void bench_note(const bench *bench, const char *format, ...) __attribute__((format(printf, 2, 3)));

static inline uint32_t questions_of(const bench *bench, algorithm algorithm) {
    return is_search(algorithm) ? bench->source_count : 1;
}

/* How many rows from `first` on are rivals, with itself. */
static inline size_t rivals_from(const bench *bench, const row *first) {
    const row *end = first;
    while (end < bench->rows + bench->row_count && end->platform == first->platform &&
           end->algorithm == first->algorithm)
        end++;
    return (size_t)(end - first);
}

/* ---- platforms.c ---- */

/* Loads the peers' descriptions too. */
weir_status platforms_list(bench *bench, weir_error *error);

/* Whether a command line has a variable for the budget. */
bool takes_budget(const json_t *words);

/* ---- trial.c: single processes ---- */

/* It makes the folder anew, and repeats for the meter's window at least. */
weir_status trial_prepare(bench *bench, preparation *preparation, weir_error *error);

/* Runs a row untimed and checks its answer: for weir, against the file `expected`. */
weir_status trial_check(bench *bench, row *row, uint32_t question, const char *expected,
                        weir_error *error);

/* Runs it, for the meter's window at least, and gives the figures of one process. */
weir_status trial_time(bench *bench, row *row, uint32_t question, double figures[MEASURES],
                       weir_error *error);

/* ---- shortlist.c ---- */

/* Tunes, tries and checks rivals, and marks those that are worth timing. */
weir_status shortlist(bench *bench, row *rivals, size_t count, weir_error *error);

/* ---- inputs.c: preparation ---- */

/* Finds the preparations that were kept, and writes the inputs of the rest. */
weir_status inputs_write(bench *bench, weir_error *error);
weir_status inputs_prepare(bench *bench, weir_error *error);

/* ---- results.c ---- */

/* NULL without memory. */
json_t *results_gather(const bench *bench);

#endif
