/* The little that --json and --stats need on top of Jansson. */
#include "json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *count_to_json(uint64_t count) {
    return json_integer((json_int_t)count);
}

json_t *real_to_json(double real) {
    return isfinite(real) ? json_real(real) : json_null();
}

json_t *members_add(json_t *object, const member *members) {
    for (; members->key; members++) {
        if (json_object_set_new(object, members->key, members->value) != 0) {
            json_decref(object);
            object = NULL;
        }
    }
    return object;
}

json_t *list_add(json_t *list, json_t *element) {
    if (json_array_append_new(list, element) == 0)
        return list;
    json_decref(list);
    return NULL;
}

weir_status output_and_free(weir_output *output, char *text, weir_error *error) {
    weir_status status = weir_output_text(output, text, strlen(text), error);
    free(text);
    return status;
}

weir_status output_json(weir_output *output, json_t *object, weir_error *error) {
    char *text = json_dumps(object, JSON_INDENT(2));
    json_decref(object);
    if (!text)
        return weir_fail(error, WEIR_SYSTEM, "out of memory while writing JSON");
    TRY(output_and_free(output, text, error));
    return weir_output_text(output, "\n", 1, error);
}
