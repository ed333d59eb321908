/* Fields as spans of text. */
#include "fields.h"

#include <stdio.h>
#include <string.h>

text_span field_next_word(const char **words) {
    text_span word = {*words, strchrnul(*words, ' ')};
    *words = word.end + (*word.end == ' ');
    return word;
}

bool field_is_among(text_span field, const char *words) {
    while (*words)
        if (field_equals(field, field_next_word(&words)))
            return true;
    return false;
}

text_span field_trim(text_span field) {
    while (field.start < field.end && is_blank(*field.start))
        field.start++;
    while (field.start < field.end && is_blank(field.end[-1]))
        field.end--;
    return field;
}

bool field_begins(text_span field, text_span prefix) {
    if (field_length(field) < field_length(prefix))
        return false;
    for (size_t i = 0; i < field_length(prefix); i++)
        if (lower_case(field.start[i]) != lower_case(prefix.start[i]))
            return false;
    return true;
}

bool field_equals(text_span field, text_span other) {
    return field_length(field) == field_length(other) && field_begins(field, other);
}

const char *field_id_fault(text_span field) {
    _Static_assert(WEIR_MAX_NAME == 65535, "the message has the limit");
    if (field_length(field) > WEIR_MAX_NAME)
        return "is past the limit of 65535 bytes";
    return field_has(field, '\0') ? "has a NUL byte, which no id may (is the file damaged?)" : NULL;
}

/* The bytes of the field's first character, or 0 if it cannot be seen for what it is. A no-break
 * space, or a mark of no width, is often the very fault that a message is about. */
static size_t visible_character(text_span field) {
    static const char *const unseen[] = {"\u00a0", "\u200b", "\u200e",
                                         "\u200f", "\u202f", BYTE_ORDER_MARK};
    for (size_t i = 0; i < LENGTH(unseen); i++)
        if (field_begins(field, field_of_string(unseen[i])))
            return 0;
    return weir_printable_character(field.start, field_length(field));
}

quotation field_quote(text_span field) {
    quotation quoted = {"\""};
    char *next = quoted.text + 1;
    const char *limit = quoted.text + sizeof quoted.text - sizeof "\\x00...\"";
    while (field.start < field.end && next < limit) {
        size_t bytes = visible_character(field);
        if (bytes > 0)
            next = mempcpy(next, field.start, bytes);
        else if (*field.start == '\t')
            next = stpcpy(next, "\\t");
        else
            next += snprintf(next, sizeof "\\x00", "\\x%02x", (unsigned char)*field.start);
        field.start += MAX(bytes, 1);
    }
    (void)stpcpy(next, field.start < field.end ? "...\"" : "\"");
    return quoted;
}
