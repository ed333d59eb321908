/* Gathers a report in memory, hands each part to its medium, and spells numbers and users' text. */
#include "medium.h"

#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* A page's numbers must have points, whatever the host's locale is. */
static bool compose(report *report, const char *title, report_author *author, const void *data) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return false;
    locale_t before = uselocale(plain);
    /* A picture starts by giving its height, which a first draft finds. */
    for (int drafts = report->medium == &picture_medium ? 2 : 1; drafts > 0; drafts--) {
        rewind(report->stream);
        report->medium->begin(report, title);
        author(report, data);
        fputs(report->medium->end, report->stream);
    }
    uselocale(before);
    freelocale(plain);
    return !report->abandoned && !ferror(report->stream);
}

weir_status report_write(report_medium medium, const char *title, report_author *author,
                         const void *data, char **text, weir_error *error) {
    size_t length = 0;
    *text = NULL;
    static const struct medium *const media[] = {&terminal_medium, &page_medium, &picture_medium};
    report report = {media[medium], .stream = open_memstream(text, &length)};
    if (report.stream) {
        bool whole = compose(&report, title, author, data);
        if (fclose(report.stream) == 0 && whole && *text)
            return WEIR_OK;
    }
    free(*text);
    *text = NULL;
    return weir_fail(error, WEIR_SYSTEM, "out of memory while writing a report");
}

bool report_is_page(const report *report) {
    return report->medium == &page_medium;
}

void report_abandon(report *report) {
    report->abandoned = true;
}

void report_heading(report *report, const char *text) {
    report->medium->heading(report, text);
}

void report_paragraph(report *report, const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        report_abandon(report);
        return;
    }
    report->medium->paragraph(report, text);
    free(text);
}

void report_facts(report *report, const report_field *fields, size_t count, const json_t *object) {
    report->medium->facts(report, fields, count, object);
}

void report_table(report *report, const report_field *fields, size_t count, const json_t *rows) {
    report->medium->table(report, fields, count, rows);
}

void report_legend(report *report, const char *const *names, size_t count) {
    report->medium->legend(report, names, count);
}

void report_add_bar(report *report, const report_bar *bar) {
    report->medium->bar(report, bar);
}

void report_escape(report *report, const char *text, size_t length) {
    const char *const *entities = report->medium->entities;
    for (const char *end = text + length; text < end;) {
        size_t bytes = weir_printable_character(text, (size_t)(end - text));
        unsigned char first = (unsigned char)*text;
        if (bytes == 0)
            fprintf(report->stream, "\\x%02x", first);
        else if (bytes == 1 && entities && entities[first])
            fputs(entities[first], report->stream);
        else
            fwrite(text, 1, bytes, report->stream);
        text += bytes > 0 ? bytes : 1;
    }
}

void report_fill(report *report, const char *form, ...) {
    va_list texts;
    va_start(texts, form);
    for (; *form; form++) {
        if (*form == '$') {
            const char *text = va_arg(texts, const char *);
            report_escape(report, text, strlen(text));
        } else {
            fputc(*form, report->stream);
        }
    }
    va_end(texts);
}

static report_number spell_count(double number) {
    report_number spelled = {0};
    char digits[32];
    snprintf(digits, sizeof digits, "%.0f", number);
    char *next = spelled.text;
    for (const char *digit = digits; *digit; digit++) {
        *next++ = *digit;
        if (*digit != '-' && digit[1] && strlen(digit + 1) % 3 == 0)
            *next++ = ',';
    }
    return spelled;
}

/* In the largest unit that it reaches. Each of `units` is `step` times the one before. */
static report_number spell_scaled(double number, double step, const char *const *units) {
    report_number spelled;
    for (; units[1] && number >= step; units++)
        number /= step;
    snprintf(spelled.text, sizeof spelled.text, number < 999.5 ? "%.3g %s" : "%.0f %s", number,
             *units);
    return spelled;
}

report_number report_spell(double number, report_unit unit) {
    static const char *const bytes[] = {"B", "KiB", "MiB", "GiB", "TiB", NULL};
    static const char *const seconds[] = {"ns", "µs", "ms", "s", NULL};
    static const char *const joules[] = {"nJ", "µJ", "mJ", "J", "kJ", NULL};
    report_number spelled;
    switch (unit) {
    case UNIT_COUNT:
        return spell_count(number);
    case UNIT_VALUE:
        if (fabs(number) < 0x1p53 && (fabs(number) >= 1e5 || number == floor(number)))
            return spell_count(number);
        snprintf(spelled.text, sizeof spelled.text, "%g", number);
        return spelled;
    case UNIT_RATE:
        return spell_scaled(number, 1000, (const char *const[]){"", "k", "M", "G", "T", NULL});
    case UNIT_BYTES:
        return spell_scaled(number, 1024, bytes);
    case UNIT_SECONDS:
        return spell_scaled(number * 1e9, 1000, seconds);
    case UNIT_JOULES:
        return spell_scaled(number * 1e9, 1000, joules);
    case UNIT_SHARE:
        snprintf(spelled.text, sizeof spelled.text, "%.1f%%", 100 * number);
        return spelled;
    default:
        snprintf(spelled.text, sizeof spelled.text, number == floor(number) ? "%.0f" : "%g",
                 number);
        return spelled;
    }
}

double number_at(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

const char *report_cell(const report_field *field, const json_t *object, report_number *room) {
    const json_t *value = json_object_get(object, field->key);
    if (json_is_string(value))
        return json_string_value(value);
    if (json_is_boolean(value))
        return json_is_true(value) ? "yes" : "no";
    if (!json_is_number(value))
        return "-";
    *room = report_spell(json_number_value(value), field->unit);
    return room->text;
}

bool report_is_wordy(const report_field *field, const json_t *rows) {
    return field->unit == UNIT_PLAIN &&
           json_is_string(json_object_get(json_array_get(rows, 0), field->key));
}
