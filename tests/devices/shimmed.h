/* What the suites that use the shim share. */
#ifndef WEIR_TEST_SHIMMED_H
#define WEIR_TEST_SHIMMED_H

#include "command.h"
#include "fixture.h"
#include "shim.h"
#include "weir_check.h"

/* Begins a shell line that runs the command with the shim. */
#define SHIMMED_WEIR "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD=" SHIM " weir"

/* Gives the device these habits, and the test a /dev with only renderD129 and a cache of its own.
 */
void imitate(const char *habits);

/* Options with that cache and one thread, whose notes and warnings gather in `notes`. */
weir_context_options noting(weir_device_choice device);
extern char notes[16384];

/* Puts on record that a device has passed, at `speed` times a CPU's million arcs a second. */
void forge_report(uint32_t number, double speed, double start_seconds);

/* The arcs that a device has taken, in the graph's context. */
uint64_t arcs_on(weir_graph *graph, uint32_t number);

/* Runs a PageRank that `auto` expects to take this many seconds on one thread, and that in truth
 * ends within a few dozen passes. Returns a hash of its ranks. */
uint64_t rank_as_if_for(weir_graph *graph, double seconds, bool single_precision);

/* The path of a small skewed store. */
const char *store_skewed(void);

#endif
