/* Runs `weir bench` and reads its rows. */
#ifndef WEIR_TEST_BENCHING_H
#define WEIR_TEST_BENCHING_H

#include "command.h"

#include <jansson.h>

/* The start of a command line that is quick, and sees no sensor but those in the test's `sys`. */
#define BENCH_COMMAND "env WEIR_SYSFS=sys weir bench --scratch . "
#define BENCH BENCH_COMMAND "--runs 1 "

/* Writes NAME.json: the description of a peer, with ` for ", and without its name and outer braces.
 */
void describe_peer(const char *name, const char *members);

/* The rows for BENCH and these arguments, on the CPU; --runs replaces its own. They last until the
 * next call. The exit status must be 1 if an answer is wrong, and otherwise 0. */
const json_t *bench_rows(const char *arguments);

/* A member of a row, which must be a number. */
double row_number(const json_t *rows, size_t row, const char *key);

/* One that is a string, or else its JSON. */
const char *row_text(const json_t *rows, size_t row, const char *key);

/* Every row must be right. */
void expect_right(const json_t *rows, size_t count);

#endif
