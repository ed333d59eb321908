/* Comparing, trimming and quoting the fields of a line. Letters are those of ASCII, whatever the
 * host's locale. */
#ifndef WEIR_FIELDS_H
#define WEIR_FIELDS_H

#include "text.h"

#include <string.h>

/* Text that is safe to put in a message. */
typedef struct quotation {
    char text[80];
} quotation;

static inline size_t field_length(text_span field) {
    return (size_t)(field.end - field.start);
}

static inline bool field_has(text_span field, char character) {
    return memchr(field.start, character, field_length(field)) != NULL;
}

static inline char lower_case(char character) {
    return (char)(character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character);
}

static inline bool is_letter(char character) {
    return lower_case(character) >= 'a' && lower_case(character) <= 'z';
}

static inline const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

static inline text_span field_of_string(const char *string) {
    return (text_span){string, string + strlen(string)};
}

static inline bool field_same(text_span field, text_span other) {
    size_t length = field_length(field);
    return length == field_length(other) &&
           (length == 0 || !memcmp(field.start, other.start, length));
}

text_span field_trim(text_span field);

/* Takes the first of some words that are parted by single spaces. */
text_span field_next_word(const char **words);

/* These three ignore letter case. */
bool field_is_among(text_span field, const char *words);
bool field_begins(text_span field, text_span prefix);
bool field_equals(text_span field, text_span other);

/* Why a field that is not empty cannot be an id, as in "is too long"; or NULL. */
const char *field_id_fault(text_span field);

/* In double quotes, shortened, and with control characters, invisible ones and bytes that are not
 * UTF-8 escaped. */
quotation field_quote(text_span field);

#endif
