/* Whole fields as numbers, in the spellings that the scanners leave. */
#include "numbers.h"

#include "fields.h"

#include <math.h>
#include <stdlib.h>

/* Enough for any double written out with no exponent. */
#define LONGEST_REAL 1100

bool number_parse_real(text_span field, const char *spellings, locale_t locale, double *value) {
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
    for (char *mark = copy; (mark = strpbrk(mark, spellings));)
        *mark = *mark == ',' ? '.' : 'e';
    *value = strtod_l(copy, &end, locale);
    return end == copy + length && !strpbrk(copy, "xX");
}

const char *number_parse_weight(text_span field, const char *spellings, locale_t locale,
                                bool refuse_negative, double *value) {
    if (!number_parse_real(field, spellings, locale, value) || !isfinite(*value))
        return "is not a finite number like 1234.5";
    return *value < 0 && refuse_negative ? "is negative, which this job cannot use" : NULL;
}
