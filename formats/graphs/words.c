/* Splits lines into words, and reads those as numbers. */
#include "words.h"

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

static word_list no_words(text_span line) {
    word_list words = {0};
    for (unsigned i = 0; i < MOST_WORDS; i++)
        words.of[i] = (text_span){line.end, line.end};
    return words;
}

static void append_words(word_list *words, tokenizer cursor) {
    words->separator = cursor.separator;
    cell word;
    for (unsigned filled = words->count;
         filled < MOST_WORDS && tokenizer_next(&cursor, &word) && !word_opens_comment(word.text);) {
        words->of[filled++] = word.text;
        if (field_length(word.text) > 0)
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
    cell first;
    if (!tokenizer_next(&cursor, &first) || !word_opens_comment(first.text))
        return no_words(line);
    while (word_opens_comment(first.text))
        first.text.start++;
    /* In quotes, the first word may be the whole comment. */
    word_list words = words_split(first.text);
    append_words(&words, cursor);
    return words;
}

unsigned words_integers(const word_list *words, unsigned first, uint64_t *values) {
    unsigned count = 0;
    while (first + count < words->count &&
           field_integer(words->of[first + count], values ? &values[count] : &(uint64_t){0}))
        count++;
    return count;
}

weir_status word_weight(const reader_job *job, uint64_t line, text_span word, char separator,
                        double *weight, weir_error *error) {
    const char *fault = number_parse_weight(word, word_spellings(separator), job->text->locale,
                                            job->options->refuse_negative, weight);
    return fault ? text_fail(job->text, line, error, "weight %s %s (--unweighted ignores weights)",
                             field_quote(word).text, fault)
                 : WEIR_OK;
}
