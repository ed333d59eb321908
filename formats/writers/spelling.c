/* Escaping and quoting. A field is bytes in no known encoding, so nothing here asks the locale. */
#include "spelling.h"

#include <csv.h>
#include <string.h>

static size_t length_of(text_span field) {
    return (size_t)(field.end - field.start);
}

/* These three are for constant sets of up to 16 bytes, and so become a few comparisons. */
TEMPLATE bool is_one_of(char byte, const char *set) {
    bool found = false;
#pragma GCC unroll 16
    for (size_t i = 0; i < strlen(set); i++)
        found |= set[i] == byte;
    return found;
}

TEMPLATE bool has_any(text_span field, const char *set) {
    typedef signed char vector __attribute__((vector_size(16)));
    vector bytes = {0}, found = {0};
    if (length_of(field) < sizeof bytes) {
        for (const char *at = field.start; at < field.end; at++)
            if (is_one_of(*at, set))
                return true;
        return false;
    }
    for (size_t at = 0; at < length_of(field); at += sizeof bytes) {
        memcpy(&bytes, field.start + MIN(at, length_of(field) - sizeof bytes), sizeof bytes);
#pragma GCC unroll 16
        for (size_t i = 0; i < strlen(set); i++)
            found |= bytes == (signed char)set[i];
    }
    uint64_t halves[2];
    memcpy(halves, &found, sizeof halves);
    return halves[0] | halves[1];
}

TEMPLATE bool begins_with_any(text_span field, const char *set) {
    return field.start < field.end && is_one_of(*field.start, set);
}

static char *copy(char *text, text_span field) {
    return mempcpy(text, field.start, length_of(field));
}

char *spell_quoted(char *text, text_span field) {
    return text + csv_write(text, 2 * length_of(field) + 2, field.start, length_of(field));
}

char *spell_for_tsv(char *text, text_span field) {
    if (!has_any(field, "\t\n\r\\"))
        return copy(text, field);
    for (const char *at = field.start; at < field.end; at++) {
        char byte = *at;
        if (byte == '\t' || byte == '\n' || byte == '\r') {
            text = stpcpy(text, byte == '\t' ? "\\t" : byte == '\n' ? "\\n" : "\\r");
            continue;
        }
        if (byte == '\\' && begins_with_any((text_span){at + 1, field.end}, "tnr\\\t\n\r"))
            *text++ = '\\';
        *text++ = byte;
    }
    return text;
}

/* Moves past up to `most` bytes from `set`, and says whether there were any. */
TEMPLATE bool skip(text_span *rest, const char *set, size_t most) {
    size_t skipped = 0;
    for (; skipped < most && begins_with_any(*rest, set); skipped++)
        rest->start++;
    return skipped > 0;
}

static bool skip_digits(text_span *rest) {
    return skip(rest, "0123456789", SIZE_MAX);
}

static bool is_number(text_span rest) {
    skip(&rest, "+-", 1);
    bool valid = skip_digits(&rest);
    if (skip(&rest, ".", 1))
        valid = skip_digits(&rest) || valid;
    if (valid && skip(&rest, "eE", 1)) {
        skip(&rest, "+-", 1);
        valid = skip_digits(&rest);
    }
    return valid && rest.start == rest.end;
}

bool spelling_is_formula(text_span field) {
    return begins_with_any(field, FORMULA_SIGNS) && !is_number(field);
}

char *spell_quoted_safely(char *text, text_span field) {
    if (!spelling_is_formula(field))
        return spell_quoted(text, field);
    char *end = spell_quoted(text + 1, field);
    text[0] = '"';
    text[1] = '\'';
    return end;
}

/* Spreadsheets may also split at a semicolon or a tab, and would run a formula that followed. */
static bool needs_quotes(text_span field) {
    return has_any(field, ",;\t\"\n\r") || begins_with_any(field, " ") ||
           (field.start < field.end && field.end[-1] == ' ');
}

char *spell_for_csv(char *text, text_span field) {
    return needs_quotes(field) ? spell_quoted(text, field) : copy(text, field);
}

char *spell_for_safe_csv(char *text, text_span field) {
    if (needs_quotes(field))
        return spell_quoted_safely(text, field);
    return copy(spelling_is_formula(field) ? stpcpy(text, "'") : text, field);
}

char *spell_for_graphalytics(char *text, text_span field) {
    return has_any(field, " \t\n\v\f\r") ? NULL : copy(text, field);
}

/* The words of export's headers, and the marks of a missing value, in any letter case. */
static bool is_reserved(text_span field) {
    static const char *const words[] = {"source", "target", "weight", "type",
                                        "id",     "null",   "na",     "nan"};
    size_t length = length_of(field);
    for (size_t i = 0; i < LENGTH(words); i++) {
        size_t same = 0;
        while (same < length && (field.start[same] | ' ') == words[i][same])
            same++;
        if (same == length && !words[i][same])
            return true;
    }
    return length == 2 && memcmp(field.start, "\\N", 2) == 0;
}

bool spelling_is_ambiguous(text_span field) {
    return has_any(field, " \t,;|\"\n\v\f\r") || begins_with_any(field, "#%") ||
           is_reserved(field) || is_number(field);
}

char *spelling_make_harmless(char *start, const char *end, char *limit) {
    static const char figures[] = "0123456789abcdef";
    const char *rest = memmove(limit - (end - start), start, (size_t)(end - start));
    char *text = start;
    while (rest < limit) {
        size_t count = weir_printable_character(rest, (size_t)(limit - rest));
        if (count > 0) {
            text = (char *)memmove(text, rest, count) + count;
            rest += count;
        } else {
            unsigned char byte = (unsigned char)*rest++;
            char escape[] = {'\\', 'x', figures[byte / 16], figures[byte % 16]};
            text = mempcpy(text, escape, sizeof escape);
        }
    }
    return text;
}
