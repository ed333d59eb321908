/* The vocabulary of headers. Two names are a pair if they are the same but for one *marker*. */
#include "column_names.h"

#include "numbers.h"

#include <stdio.h>

/* Each of the first words goes with each of the second. */
static const struct marker {
    const char *sources, *targets;
    bool worded;
} markers[] = {
    {"source src origin orig", "target dst dest destination tgt trg sink", true},
    {"from", "to", true},
    {"follower", "followee followed following", true},
    {"citing citer", "cited", true},
    {"parent", "child", true},
    {"sender", "receiver recipient", true},
    {"exporter", "importer", true},
    {"start", "end", false},
    {"left", "right", false},
    {"first", "second", false},
    {"subject", "object", false},
    {"ego", "alter", false},
    {"prev", "curr next", false},
    {"init", "term", false},
    {"row", "col column", false},
    {"0", "1", false},
    {"1", "2", false},
    {"a", "b", false},
    {"l", "r", false},
    {"u", "v", false},
    {"o", "d", false},
    {"er or ator", "ee ed", false},
    {"i", "j", false},
    {"x", "y", false},
};

#define ID_WORDS "id ids idx index node vertex"
#define WEIGHT_WORDS "weight weights edgeweight w cost distance length value"
#define MEASURE_WORDS                                                                              \
    "count n freq frequency score rating amount probability similarity strength duration lat lon " \
    "lng latitude longitude x y"
#define MOMENT_WORDS                                                                               \
    "timestamp ts date datetime year month day season epoch unixtime created at since"
#define TAG_WORDS "type label class kind category group relation interaction port color colour"
/* The other end of an edge is of the same kind. */
#define KIN_WORDS                                                                                  \
    "parent child friend follower followee follows followed neighbor neighbour manager boss "      \
    "opponent partner other peer head tail winner loser reply duplicate match next predecessor "   \
    "successor whom mention mentioned rater ratee trustee"

static bool is_upper(char character) {
    return character >= 'A' && character <= 'Z';
}

column_name column_name_of(text_span text) {
    column_name name = {"", ""};
    char *words = name.words, *letters = name.letters, previous = 0;
    for (; text.start < text.end && words + 3 < name.words + sizeof name.words; text.start++) {
        char next = *text.start;
        bool kept = is_letter(next) || is_digit(next) || (next & 0x80);
        bool parts = !previous || is_digit(next) != is_digit(previous) ||
                     (is_upper(next) && !is_upper(previous));
        if (kept && parts && words > name.words)
            *words++ = ' ';
        if (kept)
            *words++ = *letters++ = lower_case(next);
        previous = (char)(kept ? next : 0);
    }
    return name;
}

static text_span first_word(const column_name *name) {
    return field_next_word(&(const char *){name->words});
}

static text_span last_word(const column_name *name) {
    const char *space = strrchr(name->words, ' ');
    return field_of_string(space ? space + 1 : name->words);
}

static bool is_about(const column_name *name, const char *words) {
    return field_is_among(first_word(name), words) || field_is_among(last_word(name), words);
}

name_sense name_sense_of(const column_name *name) {
    text_span whole = field_of_string(name->letters);
    if (!*name->letters || field_is_among(first_word(name), "unnamed") ||
        field_is_among(whole, "index level0 rownames"))
        return SENSE_INDEX;
    if (field_is_among(last_word(name), "id key code"))
        return SENSE_KEY;
    if (field_is_among(whole, WEIGHT_WORDS) || field_is_among(first_word(name), WEIGHT_WORDS))
        return SENSE_WEIGHT;
    return field_is_among(whole, "time t")                              ? SENSE_TIME
           : is_about(name, MOMENT_WORDS)                               ? SENSE_MOMENT
           : is_about(name, TAG_WORDS)                                  ? SENSE_TAG
           : is_about(name, MEASURE_WORDS " time weight cost distance") ? SENSE_MEASURE
                                                                        : SENSE_NONE;
}

bool name_ends_as_id(const column_name *name) {
    return field_is_among(last_word(name), VERTEX_NAMES);
}

/* The letters of a name without the words that only say that it is an id, or that are in `more`. */
static column_name kind_of(const column_name *name, const char *more) {
    column_name kind = {"", ""};
    for (const char *words = name->words; *words;) {
        text_span word = field_next_word(&words);
        if (!field_is_among(word, ID_WORDS " nodeid vertexid") && !field_is_among(word, more))
            strncat(kind.letters, word.start, field_length(word));
    }
    return kind;
}

/* `stem` is what the names share. */
static pair_rank rank_of_stem(const struct marker *marker, const char *stem) {
    text_span whole = field_of_string(stem);
    size_t length = strlen(stem);
    if (length == 0)
        return marker->worded                                              ? PAIR_KNOWN
               : strpbrk(marker->sources, "01") || *marker->sources == 'x' ? PAIR_NONE
                                                                           : PAIR_IDS;
    if (field_is_among(whole, WEIGHT_WORDS " " MEASURE_WORDS " " MOMENT_WORDS " time " TAG_WORDS))
        return PAIR_NONE;
    if (strstr(stem, "name") || strstr(stem, "title"))
        return PAIR_TITLES;
    return field_is_among(whole, ID_WORDS)                      ? PAIR_IDS
           : length > 2 && strcmp(stem + length - 2, "id") == 0 ? PAIR_KEYS
                                                                : PAIR_MARKED;
}

/* Whether `one` becomes `other` when `from` in it is replaced by `to`. */
static pair_rank rank_of_marks(const struct marker *marker, const char *one, const char *other,
                               text_span from, text_span to) {
    for (size_t at = 0; one[at] && (at == 0 || one[at - 1] == other[at - 1]); at++) {
        if (strncmp(one + at, from.start, field_length(from)) != 0 ||
            strncmp(other + at, to.start, field_length(to)) != 0)
            continue;
        const char *rest = one + at + field_length(from);
        bool in_number =
            is_digit(*from.start) && (is_digit(*rest) || (at && is_digit(one[at - 1])));
        if (in_number || strcmp(rest, other + at + field_length(to)) != 0)
            continue;
        column_name stem;
        snprintf(stem.letters, sizeof stem.letters, "%.*s%s", (int)at, one, rest);
        return rank_of_stem(marker, stem.letters);
    }
    return PAIR_NONE;
}

#define SOURCE_WORDS "source src origin from start"
#define TARGET_WORDS "target dst dest destination tgt to end"

name_pair names_pair(const column_name *source, const column_name *target) {
    for (const struct marker *marker = markers; marker < markers + LENGTH(markers); marker++)
        for (const char *sources = marker->sources; *sources;) {
            text_span from = field_next_word(&sources);
            if (!memmem(source->letters, strlen(source->letters), from.start, field_length(from)))
                continue;
            for (const char *targets = marker->targets; *targets;) {
                pair_rank rank = rank_of_marks(marker, source->letters, target->letters, from,
                                               field_next_word(&targets));
                if (rank)
                    return (name_pair){rank, marker->worded};
            }
        }
    name_sense one = name_sense_of(source), other = name_sense_of(target);
    bool loose = source != target && is_about(source, SOURCE_WORDS) &&
                 is_about(target, TARGET_WORDS) && (one == SENSE_NONE || one == SENSE_KEY) &&
                 (other == SENSE_NONE || other == SENSE_KEY);
    return (name_pair){loose ? PAIR_LOOSE : PAIR_NONE, loose};
}

bool names_differ_in_kind(const column_name *source, const column_name *target) {
    const char *roles = SOURCE_WORDS " " TARGET_WORDS;
    column_name one = kind_of(source, roles), other = kind_of(target, roles);
    pair_rank rank = MAX(names_pair(source, target).rank, names_pair(target, source).rank);
    if (rank > PAIR_LOOSE || is_about(source, KIN_WORDS) || is_about(target, KIN_WORDS) ||
        MAX(strlen(one.letters), strlen(other.letters)) <= 1)
        return false;
    if (!*one.letters || !*other.letters)
        return rank == PAIR_NONE;
    return !strstr(one.letters, other.letters) && !strstr(other.letters, one.letters);
}
