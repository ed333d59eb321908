/* Reports for people. A caller says once what its report holds, as a sequence of the parts below,
 * and gets it as text for a terminal or as one HTML page that needs no script and no other file.
 *
 * Every string is shown as text, whoever wrote it. */
#ifndef WEIR_REPORT_H
#define WEIR_REPORT_H

#include "weir.h"

#include <jansson.h>

/* For the lists of fields and names that the parts take, and any other array. */
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

typedef struct report report;

typedef enum report_medium {
    REPORT_TERMINAL,
    REPORT_PAGE,
    REPORT_PICTURE /* an SVG file, which can hold only headings, one-line paragraphs and bars */
} report_medium;

typedef void report_author(report *report, const void *data);

/* Has `author` add the parts. The caller frees `*text`. */
weir_status report_write(report_medium medium, const char *title, report_author *author,
                         const void *data, char **text, weir_error *error);

/* A page has room for more than a terminal. */
bool report_is_page(const report *report);

/* Makes report_write fail, for an author that ran out of memory. */
void report_abandon(report *report);

/* ---- Words and numbers ---- */

void report_heading(report *report, const char *text);
void report_paragraph(report *report, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* A line as a terminal showed it. Only a page can have these. */
void report_quote(report *report, const char *prompt, const char *line, size_t length);

typedef enum report_unit {
    UNIT_PLAIN,
    UNIT_COUNT, /* rounded, with commas */
    UNIT_VALUE, /* of any size: six digits, or all those before the point */
    UNIT_SHARE, /* from 0 to 1, shown as a percentage */
    UNIT_RATE,  /* three digits, and k, M or G */
    UNIT_BYTES,
    UNIT_SECONDS,
    UNIT_JOULES
} report_unit;

typedef struct report_number {
    char text[48];
} report_number;

report_number report_spell(double number, report_unit unit);

/* A member of a JSON object, or 0 or "" if it has no such number or string. */
double number_at(const json_t *object, const char *key);
const char *text_at(const json_t *object, const char *key);

/* A member of a JSON object: a string, a truth value, or a number in `unit`. */
typedef struct report_field {
    const char *key, *label;
    report_unit unit;
} report_field;

#define REPORT_FIELDS 96 /* the most in a list or a table */

/* Each field of one object, beside its label. */
void report_facts(report *report, const report_field *fields, size_t count, const json_t *object);

/* A column for each field, and a row for each object in the array. */
void report_table(report *report, const report_field *fields, size_t count, const json_t *rows);

/* ---- Bars ---- */

/* A series has the same colour, or character, in every chart. */
#define REPORT_SERIES 6
#define REPORT_PLAIN_SERIES 5 /* for bars that need no legend */

void report_legend(report *report, const char *const *names, size_t count);

typedef struct report_bar {
    const char *label;
    double shares[REPORT_SERIES]; /* of the full length, laid end to end */
    const char *figure;           /* short, to stand after it */
    const char *note;             /* to stand under it, or NULL */
} report_bar;

void report_add_bar(report *report, const report_bar *bar);

/* ---- Plots, which only a page can have ---- */

typedef struct report_axis {
    const char *label;
    report_unit unit;
    double most; /* it starts at 0 */
} report_axis;

/* Each series is a JSON array of its share of each step along `x`. They are stacked. */
void report_stack(report *report, const char *title, report_axis x, const json_t *const *series,
                  size_t count);

/* `rows` is a JSON array of objects, whose string `key` has a digit for each step along `x`: the
 * series to colour it as. */
void report_strips(report *report, const char *title, report_axis x, const json_t *rows,
                   const char *key);

/* A line through a JSON array of objects, in order of `x`, which is positive and gets a
 * logarithmic scale. `y` is a share. */
typedef struct report_curve {
    const char *title;
    const json_t *points;
    report_field x, y;
    double mark; /* a value of `x` that gets a dashed line, or 0 */
} report_curve;

void report_add_curve(report *report, const report_curve *curve);

#endif
