/* Splits lines into words, and reads those as numbers. */
#include "words.h"

#include "context.h"
#include "numbers.h"

#include <math.h>

static bool is_separator(char character) {
    return character == ',' || character == ';';
}

word_cursor words_of(text_span line) {
    const char *next = line.start;
    while (next < line.end && !is_digit(*next))
        next++;
    while (next < line.end && is_digit(*next))
        next++;
    while (next < line.end && (is_blank(*next) || *next == '"'))
        next++;
    word_cursor cursor = {.rest = line, .separator = ' '};
    if (next < line.end && is_separator(*next))
        cursor.separator = *next;
    return cursor;
}

static const char *word_end(const word_cursor *cursor, const char *start) {
    const char *next = start + 1;
    for (; next < cursor->rest.end && !is_blank(*next) && *next != ';'; next++)
        if (*next == ',' && (cursor->separator == ',' || !is_digit(next[-1]) || !is_digit(next[1])))
            break;
    return next;
}

bool word_next(word_cursor *cursor, text_span *word) {
    const char *start = cursor->rest.start, *end = cursor->rest.end;
    unsigned separators = !cursor->started;
    for (; start < end && (is_blank(*start) || is_separator(*start)); start++)
        separators += is_separator(*start);
    cursor->rest.start = start;
    cursor->started = true;
    if (start == end)
        return false;
    if (separators > 1) {
        *word = (text_span){start, start};
        return true;
    }
    const char *quote = *start == '"' ? memchr(start + 1, '"', (size_t)(end - start - 1)) : NULL;
    *word = quote ? (text_span){start + 1, quote} : (text_span){start, word_end(cursor, start)};
    cursor->rest.start = quote ? quote + 1 : word->end;
    return true;
}

static word_list no_words(text_span line) {
    word_list words = {0};
    for (unsigned i = 0; i < MOST_WORDS; i++)
        words.of[i] = (text_span){line.end, line.end};
    return words;
}

static void append_words(word_list *words, word_cursor cursor) {
    words->separator = cursor.separator;
    text_span word;
    for (unsigned filled = words->count;
         filled < MOST_WORDS && word_next(&cursor, &word) && !word_opens_comment(word);) {
        words->of[filled++] = word;
        if (field_length(word) > 0)
            words->count = filled;
    }
}

word_list words_split(text_span line) {
    word_list words = no_words(line);
    append_words(&words, words_of(line));
    return words;
}

word_list words_of_comment(text_span line) {
    word_cursor cursor = words_of(line);
    text_span first;
    if (!word_next(&cursor, &first) || !word_opens_comment(first))
        return no_words(line);
    while (word_opens_comment(first))
        first.start++;
    /* In quotes, the first word may be the whole comment. */
    word_list words = words_split(first);
    append_words(&words, cursor);
    return words;
}

bool word_is(text_span word, const char *text) {
    return field_equals(word, field_of_string(text));
}

bool word_integer(text_span word, uint64_t *value) {
    return word.start < word.end && scan_digits(word.start, value) == word.end;
}

bool words_integers(const word_list *words, unsigned count, uint64_t *values) {
    for (unsigned i = 0; i < count; i++)
        if (!word_integer(words->of[i], &values[i]))
            return false;
    return words->count == count;
}

/* Fortran writes the exponent of a double with a D. */
static bool parse_fortran_real(text_span word, locale_t locale, double *value) {
    char copy[64] = {0};
    size_t length = field_length(word);
    if (length > sizeof copy - 2 * sizeof(uint64_t))
        return false;
    memcpy(copy, word.start, length);
    char *mark = strpbrk(copy, "dD");
    if (!mark)
        return false;
    *mark = 'e';
    return number_parse_real((text_span){copy, copy + length}, false, locale, value);
}

bool word_real(const reader_job *job, text_span word, char separator, double *real) {
    locale_t locale = job->text->arena.context->c_locale;
    return number_parse_real(word, separator == ';', locale, real) ||
           parse_fortran_real(word, locale, real);
}

weir_status word_weight(const reader_job *job, uint64_t line, text_span word, char separator,
                        double *weight, weir_error *error) {
    const char *fault = NULL;
    if (!word_real(job, word, separator, weight))
        fault = "is not a number";
    else if (!isfinite(*weight))
        fault = "is not finite";
    else if (*weight < 0 && job->options->refuse_negative)
        fault = "is negative";
    return fault ? text_fail(job->text, line, error, "weight %s %s (--unweighted ignores weights)",
                             field_quote(word).text, fault)
                 : WEIR_OK;
}
