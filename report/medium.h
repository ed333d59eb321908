/* What the media share, and what each must do. */
#ifndef WEIR_REPORT_MEDIUM_H
#define WEIR_REPORT_MEDIUM_H

#include "report.h"

#include <stdio.h>

typedef struct medium {
    const char *const *entities; /* NULL, or what stands for each ASCII character that is markup */
    void (*begin)(report *report, const char *title);
    const char *end;
    void (*heading)(report *report, const char *text);
    void (*paragraph)(report *report, const char *text);
    void (*facts)(report *report, const report_field *fields, size_t count, const json_t *object);
    void (*table)(report *report, const report_field *fields, size_t count, const json_t *rows);
    void (*legend)(report *report, const char *const *names, size_t count);
    void (*bar)(report *report, const report_bar *bar);
} medium;

extern const medium terminal_medium, page_medium, picture_medium;
extern const char *const markup_entities[128];

struct report {
    const medium *medium;
    FILE *stream;
    bool abandoned;
    int drawn; /* the height of a picture so far */
};

/* Writes `length` bytes so that they can only be read as text. */
void report_escape(report *report, const char *text, size_t length);

/* Writes `form` as it is, but for each $, which stands for the next of the strings, escaped. */
void report_fill(report *report, const char *form, ...);

/* The text of a field, which may lie in `room`. */
const char *report_cell(const report_field *field, const json_t *object, report_number *room);

/* Whether a column holds words, which go to the left as numbers go to the right. */
bool report_is_wordy(const report_field *field, const json_t *rows);

#endif
