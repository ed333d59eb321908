/* Builds and writes JSON objects with Jansson. A value is NULL if memory ran out, and that is
 * passed along until output_json reports it. */
#ifndef WEIR_CLI_JSON_H
#define WEIR_CLI_JSON_H

#include "common.h"

#include <jansson.h>

typedef struct member {
    const char *key;
    json_t *value;
} member;

json_t *count_to_json(uint64_t count);

/* JSON's null unless `real` is finite. */
json_t *real_to_json(double real);

/* Returns `object`, which takes over the values. The list ends with a NULL key. */
json_t *members_add(json_t *object, const member *members);

/* Likewise for one more element of an array. */
json_t *list_add(json_t *list, json_t *element);

/* For the text of a report, which came from malloc. */
weir_status output_and_free(weir_output *output, char *text, weir_error *error);

/* Writes `object` and frees it. */
weir_status output_json(weir_output *output, json_t *object, weir_error *error);

#endif
