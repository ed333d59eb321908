/* The simulator's side of a command. Both calls do nothing unless an algorithm is to run on it. */
#ifndef WEIR_CLI_SIMULATE_H
#define WEIR_CLI_SIMULATE_H

#include "job.h"

/* Gives the context a simulator, if the options ask for one. */
weir_status simulate_open(struct job *job, weir_error *error);

/* Adds its report to the measurement, which must have stopped. */
weir_status simulate_collect(struct job *job, weir_error *error);

#endif
