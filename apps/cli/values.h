/* The values that options take: numbers, sizes and names. Parsing is strict: the whole text must
 * be one value that fits, or the answer is false. */
#ifndef WEIR_CLI_VALUES_H
#define WEIR_CLI_VALUES_H

#include "common.h"

/* Decimal digits and nothing else. */
bool value_integer(const char *text, uint64_t *integer);

/* A finite decimal number with no sign, such as 0.85 or 1e-9. */
bool value_real(const char *text, double *real);

/* Bytes, as in 4096, 512M, 1.5G or 2GiB. Units are powers of 1024. */
bool value_size(const char *text, uint64_t *bytes);

/* One character that can stand between fields, or its name. */
bool value_delimiter(const char *text, int *delimiter);

/* A weir_device_choice, and the number after `opencl:`. */
bool value_device(const char *text, int *device, uint64_t *number);

/* What follows `sim:`, or NULL. `text` may be NULL. */
const char *value_device_model(const char *text);

typedef struct size_text {
    char text[24];
} size_text;

/* As value_size reads it, rounded up. */
size_text size_spell(uint64_t bytes);

typedef weir_choice choice;

enum { LARGEST_WEAK, LARGEST_STRONG };

extern const choice device_choices[], direction_choices[], duplicates_choices[], export_choices[],
    export_extensions[], format_choices[], io_choices[], largest_choices[], model_choices[],
    order_choices[], precision_choices[], shape_choices[], simd_choices[];

bool choice_find(const choice *choices, const char *name, int *value);

/* NULL if no choice has that value. */
const char *choice_name(const choice *choices, int value);

typedef struct choice_list {
    char text[64];
} choice_list;

/* As in "auto|uring|pread". */
choice_list choice_join(const choice *choices);

#endif
