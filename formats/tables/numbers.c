/* Whole fields as numbers, in the spellings that the scanners leave. */
#include "numbers.h"

#include "fields.h"

#include <stdlib.h>

/* Enough for any double written out with no exponent. */
#define LONGEST_REAL 1100

bool number_parse_real(text_span field, bool decimal_comma, locale_t locale, double *value) {
    size_t length = field_length(field);
    if (length == 0 || length > LONGEST_REAL)
        return false;
    if (scan_decimal(field.start, value) == field.end)
        return true;
    if (is_letter(*field.start) && !strchr("in", lower_case(*field.start)))
        return false;
    char copy[LONGEST_REAL + 1], *end;
    memcpy(copy, field.start, length);
    copy[length] = '\0';
    char *comma = decimal_comma ? strchr(copy, ',') : NULL;
    if (comma)
        *comma = '.';
    *value = strtod_l(copy, &end, locale);
    return end == copy + length && !strpbrk(copy, "xX");
}
