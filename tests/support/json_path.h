/* Finds a member of a JSON report by its path of keys and indexes, such as "kernels.0.cycles". */
#ifndef WEIR_TEST_JSON_PATH_H
#define WEIR_TEST_JSON_PATH_H

#include "support.h"

#include <jansson.h>

/* The test fails if there is none. */
json_t *json_at(json_t *report, const char *path);
double figure(json_t *report, const char *path);

#endif
