/* A platform's description: which programs to run, on what input, and how to read their output.
 * docs/bench.md has the format. weir is run in the same way. */
#ifndef WEIR_BENCH_PEER_H
#define WEIR_BENCH_PEER_H

#include "algorithms.h"

#include <jansson.h>

/* What a run may print. Those from FIGURE_EDGES on are checked. */
typedef enum figure {
    FIGURE_SECONDS,
    FIGURE_LOAD_SECONDS,
    FIGURE_VERTICES,
    FIGURE_EDGES,
    FIGURE_REACHED,
    FIGURE_TOTAL,
    FIGURE_FARTHEST,
    FIGURE_COMPONENTS,
    FIGURE_LARGEST,
    FIGURE_HIGHEST,
    FIGURE_NORM,
    FIGURE_TRIANGLES,
    FIGURE_MODULARITY,
    FIGURE_RANKS, /* many lines, of a vertex and its rank */
    FIGURES
} figure;

extern const char *const figure_names[FIGURES];

/* What becomes of the rank of a vertex with no out-edges; or else that the passes are not fixed, or
 * read what they have just written, so that only their limit can be checked. */
typedef enum rank_rule {
    RANK_SPREAD,
    RANK_DROPPED,
    RANK_CONVERGED,
    RANK_IN_PLACE,
    RANK_RULES
} rank_rule;

extern const char *const rule_names[RANK_RULES];

typedef enum input_format {
    INPUT_EDGES,
    INPUT_ARCS, /* an undirected edge is written in both directions */
    INPUT_BINARY_EDGES,
    INPUT_BINARY_ARCS,
    INPUT_FORMATS
} input_format;

enum { MOST_TASKS = 8 };

/* One of the programs with which a peer runs an algorithm. */
typedef struct task {
    json_t *run;                          /* NULL after the last */
    const char *patterns[FIGURES];        /* NULL for what it does not print */
    const char *name, *ranks_file, *note; /* may be NULL */
    rank_rule rank_rule;
    double tolerance;
    int directed_only, undirected_only, includes_load;
} task;

typedef struct peer {
    json_t *description; /* which owns the rest */
    const char *name, *home;
    path here; /* the description's folder */
    input_format input;
    json_t *prepare; /* NULL if runs read the input itself */
    int simplifies, keeps_any_repeat, integer_weights;
    double time_unit; /* the seconds in one of the times that it prints */
    task tasks[MOST_ALGORITHMS][MOST_TASKS];
} peer;

/* `choice` is a built-in name or a file, perhaps with =HOME, and must outlast the peer. Free the
 * description even after a failure. */
weir_status peer_load(const char *choice, peer *peer, weir_error *error);

weir_status peer_load_own(peer *peer, weir_error *error);

/* Whether any of the words uses a variable. */
bool words_use(const json_t *words, const char *variable);

/* Whether any of its runs does. */
bool peer_uses(const peer *peer, const char *variable);

/* Only a peer that reads what the benchmark writes can be given another order. */
bool peer_takes_input(const peer *peer);

/* A new array of the words with the variables filled in, or NULL without memory. `variables` is an
 * object of strings, truth values, and arrays that stand for several words. */
json_t *words_fill(const json_t *words, const json_t *variables);

/* Puts the numbers that the pattern's first `count` groups match in `text` into `numbers`, and
 * returns the text after the match, or NULL if there is none. */
const char *pattern_read(const char *pattern, const char *text, size_t count, double *numbers);

#endif
