/* What --stats reports: the time, the energy and the library's totals between two moments. */
#ifndef WEIR_CLI_STATS_H
#define WEIR_CLI_STATS_H

#include "common.h"

#include <jansson.h>

/* What comes before or after an algorithm. */
struct side_work {
    bool done;
    double seconds, joules;
    uint64_t bytes_read, bytes_written;
};

struct measurement {
    weir_meter *meter;       /* the job owns it */
    struct side_work import; /* which outlasts a new start */
    struct side_work writing;
    bool running;
    double start, seconds;
    weir_stats before, after;
    weir_energy energy;           /* of the simulated GPU alone, if there is one */
    bool has_residual, converged; /* PageRank sets these three */
    double residual;
    json_t *simulation; /* the simulator's report, or NULL; the job owns it */
};

/* Starting again forgets what came before. Only the first stop after a start counts. */
void measure_start(struct measurement *measured, weir_context *context);
void measure_stop(struct measurement *measured, weir_context *context);

/* Takes all since the start for an import, and goes on. */
void measure_import(struct measurement *measured, weir_context *context);

/* Takes all since the stop for the writing of a result. */
void measure_writing(struct measurement *measured, weir_context *context);

uint64_t measure_rounds(const struct measurement *measured);

typedef struct device_share {
    char id[16]; /* as --device takes it */
    const char *kind;
    weir_device_stats stats;
} device_share;

/* The CPU's, and then those of the devices that were used. Returns how many. */
size_t measure_shares(const struct measurement *measured,
                      device_share shares[1 + WEIR_MAX_DEVICES]);

weir_status measure_write(const struct measurement *measured, weir_output *output,
                          weir_error *error);

#endif
