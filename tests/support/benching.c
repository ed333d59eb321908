/* Runs `weir bench --json`. */
#include "benching.h"

#include <stdlib.h>

void describe_peer(const char *name, const char *members) {
    char *text = test_format("{`name`: `%s`, %s}", name, members);
    for (char *quote = text; (quote = strchr(quote, '`'));)
        *quote = '"';
    write_file(test_format("%s.json", name), text);
}

const json_t *bench_rows(const char *arguments) {
    static json_t *results;
    json_decref(results);
    const char *start = strstr(arguments, "--runs") ? BENCH_COMMAND : BENCH;
    shell ran = shell_run(test_format("%s--device cpu --json %s", start, arguments));
    results = json_loads(ran.output, 0, NULL);
    REQUIRE(json_is_object(json_object_get(results, "machine")), "no results: %s", ran.messages);
    bool wrong = strstr(ran.output, "\"status\": \"wrong\"");
    REQUIRE(ran.status == wrong && wrong == !!strstr(ran.messages, "gave a wrong answer"),
            "it ended with status %d: %s", ran.status, ran.messages);
    return json_object_get(results, "rows");
}

const char *row_text(const json_t *rows, size_t row, const char *key) {
    const json_t *value = json_object_get(json_array_get(rows, row), key);
    REQUIRE(value, "row %zu has no \"%s\"", row, key);
    if (json_is_string(value))
        return json_string_value(value);
    char *dumped = json_dumps(value, JSON_ENCODE_ANY), *text = test_format("%s", dumped);
    free(dumped);
    return text;
}

double row_number(const json_t *rows, size_t row, const char *key) {
    const json_t *value = json_object_get(json_array_get(rows, row), key);
    REQUIRE(json_is_number(value), "row %zu has no number \"%s\": %s", row, key,
            row_text(rows, row, "note"));
    return json_number_value(value);
}

void expect_right(const json_t *rows, size_t count) {
    ck_assert_uint_eq(json_array_size(rows), count);
    for (size_t row = 0; row < count; row++)
        REQUIRE(strcmp(row_text(rows, row, "correct"), "true") == 0, "%s on %s: %s",
                row_text(rows, row, "algorithm"), row_text(rows, row, "platform"),
                row_text(rows, row, "note"));
}
