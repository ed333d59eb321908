/* Parses the values of options, and holds the names by which the command knows the library's
 * enumerations, for reading and for writing. */
#include "values.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

const choice device_choices[] = {{"auto", WEIR_DEVICE_AUTO},     {"cpu", WEIR_DEVICE_CPU},
                                 {"opencl", WEIR_DEVICE_OPENCL}, {"hybrid", WEIR_DEVICE_HYBRID},
                                 {"sim", WEIR_DEVICE_SIM},       {0}};
const choice duplicates_choices[] = {{"min", WEIR_DUPLICATES_MIN},
                                     {"max", WEIR_DUPLICATES_MAX},
                                     {"sum", WEIR_DUPLICATES_SUM},
                                     {"keep", WEIR_DUPLICATES_KEEP},
                                     {0}};
const choice export_choices[] = {
    {"edges", WEIR_EXPORT_EDGES},         {"csv", WEIR_EXPORT_CSV},
    {"csv-exact", WEIR_EXPORT_CSV_EXACT}, {"mtx", WEIR_EXPORT_MATRIX_MARKET},
    {"metis", WEIR_EXPORT_METIS},         {"parquet", WEIR_EXPORT_PARQUET},
    {"arrow", WEIR_EXPORT_ARROW},         {0}};
const choice export_extensions[] = {
    {"csv", WEIR_EXPORT_CSV},      {"mtx", WEIR_EXPORT_MATRIX_MARKET},
    {"graph", WEIR_EXPORT_METIS},  {"metis", WEIR_EXPORT_METIS},
    {"mgraph", WEIR_EXPORT_METIS}, {"parquet", WEIR_EXPORT_PARQUET},
    {"parq", WEIR_EXPORT_PARQUET}, {"pq", WEIR_EXPORT_PARQUET},
    {"arrow", WEIR_EXPORT_ARROW},  {"feather", WEIR_EXPORT_ARROW},
    {"ipc", WEIR_EXPORT_ARROW},    {0}};
const choice format_choices[] = {{"tsv", WEIR_TSV},
                                 {"csv", WEIR_CSV},
                                 {"csv-exact", WEIR_CSV_EXACT},
                                 {"graphalytics", WEIR_GRAPHALYTICS},
                                 {"parquet", WEIR_PARQUET},
                                 {"arrow", WEIR_ARROW},
                                 {0}};
const choice io_choices[] = {
    {"auto", WEIR_IO_AUTO}, {"uring", WEIR_IO_URING}, {"pread", WEIR_IO_PREAD}, {0}};
const choice largest_choices[] = {{"wcc", LARGEST_WEAK}, {"scc", LARGEST_STRONG}, {0}};
const choice model_choices[] = {{"cycle", 0}, {"sdam", 1}, {0}};
const choice order_choices[] = {{"auto", WEIR_ORDER_AUTO},       {"degree", WEIR_ORDER_DEGREE},
                                {"blocked", WEIR_ORDER_BLOCKED}, {"metis", WEIR_ORDER_METIS},
                                {"input", WEIR_ORDER_INPUT},     {0}};
const choice direction_choices[] = {
    {"out", WEIR_OUT_ARCS}, {"in", WEIR_IN_ARCS}, {"both", WEIR_BOTH_WAYS}, {0}};
const choice precision_choices[] = {{"f64", 64}, {"f32", 32}, {0}};
const choice shape_choices[] = {
    {"kronecker", WEIR_KRONECKER}, {"uniform", WEIR_UNIFORM}, {"grid", WEIR_GRID}, {0}};
const choice simd_choices[] = {{"auto", WEIR_SIMD_AUTO},
                               {"scalar", WEIR_SIMD_SCALAR},
                               {"avx2", WEIR_SIMD_AVX2},
                               {"avx512", WEIR_SIMD_AVX512},
                               {0}};

static bool made_of(const char *text, const char *characters) {
    return *text && !text[strspn(text, characters)];
}

bool value_integer(const char *text, uint64_t *integer) {
    errno = 0;
    *integer = strtoull(text, NULL, 10);
    return made_of(text, DIGITS) && errno == 0;
}

bool value_real(const char *text, double *real) {
    char *end;
    errno = 0;
    *real = strtod(text, &end);
    return made_of(text, DIGITS ".eE+-") && !strchr("+-", *text) && !*end && errno == 0;
}

/* The bytes in a unit, or 0 if `text` is not one. */
static uint64_t unit_bytes(const char *text) {
    static const char prefixes[] = "KMGT";
    if (!*text || strcasecmp(text, "B") == 0)
        return 1;
    const char *prefix = strchr(prefixes, toupper((unsigned char)*text++));
    if (!prefix || (*text && strcasecmp(text, "B") != 0 && strcasecmp(text, "iB") != 0))
        return 0;
    return UINT64_C(1024) << (10 * (prefix - prefixes));
}

bool value_size(const char *text, uint64_t *bytes) {
    char *end;
    long double number = strtold(text, &end);
    size_t length = strspn(text, DIGITS ".");
    uint64_t unit = unit_bytes(text + length);
    if (length == 0 || end != text + length || unit == 0 || (unit == 1 && strchr(text, '.')))
        return false;
    number *= (long double)unit;
    if (number >= 0x1p64L)
        return false;
    *bytes = (uint64_t)number;
    return true;
}

bool value_delimiter(const char *text, int *delimiter) {
    static const choice names[] = {{"tab", '\t'}, {"\\t", '\t'}, {"space", ' '}, {0}};
    *delimiter = (unsigned char)*text;
    return choice_find(names, text, delimiter) ||
           (strlen(text) == 1 && isascii(*delimiter) && !strchr("\"\n\r", *text));
}

const char *value_device_model(const char *text) {
    static const char prefix[] = "sim:";
    bool named = text && strncasecmp(text, prefix, strlen(prefix)) == 0 && text[strlen(prefix)];
    return named ? text + strlen(prefix) : NULL;
}

bool value_device(const char *text, int *device, uint64_t *number) {
    static const char prefix[] = "opencl:";
    *device = WEIR_DEVICE_SIM;
    if (value_device_model(text))
        return true;
    *device = WEIR_DEVICE_NUMBERED;
    if (strncasecmp(text, prefix, strlen(prefix)) == 0)
        return value_integer(text + strlen(prefix), number) && *number <= UINT32_MAX;
    return choice_find(device_choices, text, device);
}

size_text size_spell(uint64_t bytes) {
    size_text size;
    uint64_t megabytes = bytes / (1 << 20) + (bytes % (1 << 20) > 0);
    if (megabytes < 10240)
        snprintf(size.text, sizeof size.text, "%" PRIu64 "M", megabytes);
    else
        snprintf(size.text, sizeof size.text, "%.1fG", ceil((double)megabytes / 102.4) / 10);
    return size;
}

bool choice_find(const choice *choices, const char *name, int *value) {
    for (; choices->name; choices++) {
        if (strcasecmp(choices->name, name) == 0) {
            *value = choices->value;
            return true;
        }
    }
    return false;
}

const char *choice_name(const choice *choices, int value) {
    while (choices->name && choices->value != value)
        choices++;
    return choices->name;
}

choice_list choice_join(const choice *choices) {
    choice_list list = {""};
    for (; choices->name; choices++) {
        size_t used = strlen(list.text);
        snprintf(list.text + used, sizeof list.text - used, "%s%s", used ? "|" : "", choices->name);
    }
    return list;
}
