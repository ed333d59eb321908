/* Studies of irregular work on a GPU. A study runs each of its workloads under each of its
 * variants, of which the first is the baseline. Each such trial has a new simulated GPU, or a real
 * device, and is checked on the CPU. docs/studies.md has the ideas and the results.
 *
 * A new study is a file that defines a `study`, a line below, and a row of study_table. */
#ifndef WEIR_STUDY_H
#define WEIR_STUDY_H

#include "report.h"
#include "weir_sim.h"

struct trial;

typedef struct workload {
    const char *name;
    /* Does the work in the trial's way, and says whether the result is the CPU's. */
    bool (*run)(struct trial *trial);
    unsigned way;     /* one of those in workloads.h */
    weir_shape shape; /* of its default input: WEIR_KRONECKER is skewed, and the others even */
    bool built_in;    /* it cannot take the user's input, so it is left out when there is one */
} workload;

typedef struct variant {
    const char *name;
    unsigned way;            /* unless 0, it replaces the workload's */
    const char *settings[4]; /* KEY=VALUE for the simulator, after the user's */
} variant;

/* One more figure to show. It is a member of the row already, from the simulator's report or from
 * trial_note; or else it is copied there from `member` of the object or the kernel `within`. */
typedef struct study_column {
    report_field field;
    const char *within, *member;
} study_column;

typedef enum study_input {
    INPUT_GRAPH,
    INPUT_MATRIX, /* a graph whose repeated entries add up */
    INPUT_DENSE,  /* such a matrix, to be worked on with its zeros */
    INPUT_TEXT
} study_input;

/* Each list ends at its first NULL name or key, or where it is full. */
enum { MOST_WORKLOADS = 8, MOST_VARIANTS = 8, MOST_COLUMNS = 6 };

typedef struct study {
    const char *name;
    const char *summary; /* one line, for the list */
    const char *idea;    /* a paragraph, for the report */
    study_input input;
    bool portable; /* it runs on real devices too */
    bool surveys;  /* it also has the other studies' workloads, under its own variant */
    workload workloads[MOST_WORKLOADS];
    variant variants[MOST_VARIANTS];
    study_column columns[MOST_COLUMNS];
} study;

extern const study taskpool_study, spmv_study, match_study, qr_study, states_study;
extern const study eabp_study, dams_study, stream_study, buddy_study;

/* Fails in a build without OpenCL, which has no studies. */
weir_status study_check_built(weir_error *error);

/* It ends with NULL. */
extern const study *const study_table[];

/* NULL if there is none. */
const study *study_find(const char *name);

typedef struct study_file {
    const char *name; /* NULL if there is none */
    uint8_t *bytes;
    size_t size;
} study_file;

/* Reads a file, which may be in gzip, or standard input for "-". Release the bytes with weir_free,
 * even after a failure. */
weir_status study_read_file(weir_context *context, const char *path, study_file *file,
                            weir_error *error);

typedef struct study_request {
    const study *study;
    weir_context *context;       /* its device is WEIR_DEVICE_SIM, or names a real one */
    const weir_sim_options *sim; /* the GPU and the user's settings; NULL on a real device */
    double size;                 /* multiplies the size of default inputs */
    const char *const *only;     /* names of variants, or of workloads, to leave the others out */
    size_t only_count;

    /* The user's input, if any. */
    weir_graph *graph;
    bool from_store; /* so its own numbering is the store's */
    study_file text, patterns;
} study_request;

/* Gives {study, device, simulated, rows}, which the caller owns. A wrong result is no failure: its
 * row's `correct` is false. */
weir_status study_run(const study_request *request, json_t **result, weir_error *error);

/* Lays that out for people. The caller frees `*text`. */
weir_status study_write(report_medium medium, const json_t *result, char **text, weir_error *error);

#endif
