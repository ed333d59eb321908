/* Follows a path one key or index at a time. */
#include "json_path.h"

#include <stdlib.h>

json_t *json_at(json_t *report, const char *path) {
    for (char *rest = test_format("%s", path); rest;) {
        const char *key = strsep(&rest, ".");
        report = json_is_array(report) ? json_array_get(report, strtoul(key, NULL, 10))
                                       : json_object_get(report, key);
    }
    REQUIRE(report, "the report has no %s", path);
    return report;
}

double figure(json_t *report, const char *path) {
    return json_number_value(json_at(report, path));
}
