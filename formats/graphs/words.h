/* A line of a format that has a specification, as words. Blanks part them, and so do the commas,
 * semicolons and double quotes that a spreadsheet leaves. */
#ifndef WEIR_WORDS_H
#define WEIR_WORDS_H

#include "formats.h"
#include "numbers.h"
#include "tokenizer.h"

/* A word is empty where two separators have nothing between them, unless the line ends there. A
 * quote that is never closed stays in its word. */
tokenizer words_of(text_span line);

static inline bool word_opens_comment(text_span word) {
    return word.start < word.end && is_comment_mark(*word.start);
}

#define MOST_WORDS 8

/* The first words of a line, up to any comment. Those past `count` are empty. */
typedef struct word_list {
    unsigned count;
    char separator;
    text_span of[MOST_WORDS];
} word_list;

word_list words_split(text_span line);

/* The words of a line that is a comment, and none of any other line. */
word_list words_of_comment(text_span line);

/* How many of the words from number `first` on are integers, which go to `values` if it is given.
 */
unsigned words_integers(const word_list *words, unsigned first, uint64_t *values);

/* For number_parse_real. Fortran writes the exponent of a double with a D. */
static inline const char *word_spellings(char separator) {
    return separator == ';' ? ",dD" : "dD";
}

/* `separator` is that of the word's line. */
weir_status word_weight(const reader_job *job, uint64_t line, text_span word, char separator,
                        double *weight, weir_error *error);

#endif
