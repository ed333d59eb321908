/* A line of a format that has a specification, as words. Blanks part them, and so do the commas,
 * semicolons and double quotes that a spreadsheet leaves. */
#ifndef WEIR_WORDS_H
#define WEIR_WORDS_H

#include "input_format.h"
#include "tokenizer.h"

tokenizer words_of(text_span line);

/* A word is empty where two separators have nothing between them, unless the line ends there. A
 * quote that is never closed stays in its word. */
bool word_next(tokenizer *cursor, text_span *word);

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

/* Ignores letter case. */
bool word_is(text_span word, const char *text);

bool word_integer(text_span word, uint64_t *value);

/* Whether there are just `count` words, all integers. */
bool words_integers(const word_list *words, unsigned count, uint64_t *values);

/* `separator` is that of the word's line. */
bool word_real(const reader_job *job, text_span word, char separator, double *real);

/* Such a real that is finite, and that the options allow. */
weir_status word_weight(const reader_job *job, uint64_t line, text_span word, char separator,
                        double *weight, weir_error *error);

#endif
