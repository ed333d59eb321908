/* The simulator's JSON report, as weir_sim.h describes it, laid out for people. A caller may add
 * `graph`: {vertices, arcs}. */
#ifndef WEIR_REPORT_SIMULATION_H
#define WEIR_REPORT_SIMULATION_H

#include "report.h"

enum { STATES = 5 };

/* For people, in the order of the report's `states`. */
extern const char *const state_names[STATES];

/* `subject` is what ran, for the title. The caller frees `*text`. */
weir_status simulation_write(report_medium medium, const char *subject, const json_t *simulation,
                             char **text, weir_error *error);

#endif
