/* Splits lines into words, and reads those as numbers. */
#include "words.h"

#include "context.h"
#include "numbers.h"

#include <math.h>

/* A comma parts words unless it lies between digits in a line that blanks part: "1 2 0,5" must not
 * read as four numbers. */
static char separator_of(text_span line) {
    if (field_has(line, ';'))
        return ';';
    const char *comma = memchr(line.start, ',', field_length(line));
    if (!comma || comma == line.start || !is_digit(comma[-1]) || !is_digit(comma[1]))
        return comma ? ',' : BLANKS;
    unsigned numbers = 0;
    for (const char *next = line.start; next < comma; next++)
        numbers += is_digit(*next) && (next == line.start || is_blank(next[-1]));
    return numbers > 1 ? BLANKS : ',';
}

tokenizer words_of(text_span line) {
    char separator = separator_of(line);
    while (line.end > line.start && strchr(" \t,;", line.end[-1]))
        line.end--;
    return (tokenizer){{.next = line.start, .end = line.end}, separator, .loose = true};
}

bool word_next(tokenizer *cursor, text_span *word) {
    cell next;
    bool found = tokenizer_next(cursor, &next);
    *word = found ? next.text : *word;
    return found;
}

static word_list no_words(text_span line) {
    word_list words = {0};
    for (unsigned i = 0; i < MOST_WORDS; i++)
        words.of[i] = (text_span){line.end, line.end};
    return words;
}

static void append_words(word_list *words, tokenizer cursor) {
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
    tokenizer cursor = words_of(line);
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
