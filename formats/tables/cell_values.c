/* Sorts cells by their spelling, and undoes what writers do to ids. */
#include "cell_values.h"

#include "decimal.h"
#include "numbers.h"

#include <math.h>

#define MISSING_MARKS "\\n null na n/a #n/a <na> nan none - ?"

/* Past this, a double no longer holds every integer. */
#define EXACT_REALS 0x1p53

static size_t count_digits(text_span *rest) {
    const char *start = rest->start;
    while (rest->start < rest->end && is_digit(*rest->start))
        rest->start++;
    return (size_t)(rest->start - start);
}

static bool take_any(text_span *rest, const char *bytes) {
    bool found = rest->start < rest->end && *rest->start && strchr(bytes, *rest->start);
    rest->start += found;
    return found;
}

static bool is_integer(text_span text) {
    text.start += text.start < text.end && (*text.start == '-' || *text.start == '+');
    return count_digits(&text) > 0 && text.start == text.end;
}

/* 2024-01-31, 1/31/24, 31.01.2024 or 9:30, and then perhaps more of the time. */
static bool is_date(text_span text) {
    size_t first = count_digits(&text);
    if (first > 0 && first <= 2 && take_any(&text, ":"))
        return count_digits(&text) == 2;
    bool slash = text.start < text.end && *text.start == '/';
    size_t second = first > 0 && take_any(&text, "-/.") ? count_digits(&text) : 0;
    size_t third = second > 0 && take_any(&text, "-/.") ? count_digits(&text) : 0;
    return third > 0 && second <= 2 && MIN(first, third) <= 2 &&
           (MAX(first, third) == 4 || (slash && third == 2)) &&
           (text.start == text.end || take_any(&text, " T"));
}

static bool is_amount(text_span text) {
    bool money = false;
    (void)take_any(&text, "-");
    while (take_any(&text, "$\xe2\x82\xac\xc2\xa3\xa5")) /* dollars, euros, pounds or yen */
        money = true;
    if (count_digits(&text) == 0)
        return false;
    bool thousands = false;
    while (take_any(&text, ".,"))
        thousands = count_digits(&text) == 3 || thousands;
    (void)take_any(&text, " ");
    return text.start == text.end
               ? money || thousands
               : field_is_among(text, "% m km mi ft s ms sec min h kg \xe2\x82\xac");
}

cell_sort cell_sort_of(cell cell, locale_t locale) {
    double value;
    /* Most words are known at once, as no mark, truth value or infinity begins as they do. */
    if (field_length(cell.text) > 0 && is_letter(*cell.text.start) &&
        !strchr("ntfi", lower_case(*cell.text.start)))
        return SORT_WORD;
    if (is_integer(cell.text))
        return SORT_INTEGER;
    if (field_length(cell.text) == 0 || (!cell.quoted && field_is_among(cell.text, MISSING_MARKS)))
        return SORT_MISSING;
    if (number_parse_real(cell.text, ",", locale, &value))
        return value == rint(value) && isfinite(value) && !field_has(cell.text, ',')
                   ? SORT_WHOLE
                   : SORT_FRACTION;
    return is_date(cell.text)                        ? SORT_DATE
           : field_is_among(cell.text, "true false") ? SORT_TRUTH
           : is_amount(cell.text)                    ? SORT_AMOUNT
                                                     : SORT_WORD;
}

/* Whether a writer of tabs, weir's own included, may have had a reason to quote this. */
static bool needs_quotes(const id_rules *rules, cell cell) {
    for (const char *next = cell.text.start; next < cell.text.end; next++)
        if (strchr("\"\t\n\v\f\r,;|", *next) || (*next == ' ' && !rules->bare_blanks))
            return true;
    return rules->all_quoted || rules->numeric || is_comment_mark(*cell.text.start) ||
           *cell.text.start == ' ' || cell.text.end[-1] == ' ' ||
           cell_sort_of((struct cell){.text = cell.text}, rules->locale) != SORT_WORD ||
           field_is_among(cell.text, "source target weight type id");
}

/* A spreadsheet shows an id of twelve digits or more as 1.23457E+11, and saves what it shows. */
static id_sort respell(const id_rules *rules, char *buffer, text_span *text, uint64_t *number) {
    double value = 0;
    (void)number_parse_real(*text, "", rules->locale, &value);
    if (fabs(value) >= EXACT_REALS || (value >= 1e11 && field_length(*text) <= 11 &&
                                       memmem(text->start, field_length(*text), "E+", 2)))
        return ID_ROUNDED;
    *buffer = '-';
    *number = (uint64_t)fabs(value);
    char *end = decimal_integer(buffer + (value < 0), *number);
    *end = '\0';
    *text = (text_span){buffer, end};
    return ID_RESPELLED;
}

static bool is_spelled(text_span text, const char *word) {
    return field_same(text, field_of_string(word));
}

id_sort cell_id(const id_rules *rules, cell cell, char *buffer, text_span *text, uint64_t *number) {
    *text = cell_decode(cell, buffer, WEIR_MAX_NAME + 1);
    if (field_length(*text) == 0 || (!cell.quoted && is_spelled(*text, "\\N")))
        return ID_MISSING;
    if (scan_id(cell.text.start, number) == cell.text.end)
        return ID_INTEGER;
    if (cell.quoted && rules->tabs && !needs_quotes(rules, cell))
        *text = (text_span){cell.text.start - 1, cell.text.end + 1};
    if (rules->verbatim || (cell.quoted && !(rules->all_quoted && rules->quotes_numbers)))
        return ID_TEXT;
    if (!rules->numeric)
        return !cell.quoted &&
                       (is_spelled(*text, "NULL") || (rules->all_quoted && is_spelled(*text, "NA")))
                   ? ID_MISSING
                   : ID_TEXT;
    cell_sort sort = cell_sort_of(cell, rules->locale);
    return sort == SORT_MISSING   ? ID_MISSING
           : sort == SORT_INTEGER ? ID_TEXT /* 007, or -1 */
           : sort == SORT_WHOLE   ? respell(rules, buffer, text, number)
                                  : ID_STRAY;
}
