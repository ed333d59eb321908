/* Matches the few lines by which a table describes itself, in any letter case. */
#include "numbers.h"
#include "sniffing.h"

/* A remark of more words than this may be about another graph. */
#define SHORT_REMARK 6

/* Moves `line` past any blanks and `word`, if that is next. */
static bool take_word(text_span *line, const char *word) {
    *line = field_trim(*line);
    bool found = field_begins(*line, field_of_string(word));
    line->start += found ? strlen(word) : 0;
    return found;
}

static bool take_count(text_span *line, const char *word, uint64_t *count) {
    if (!take_word(line, word))
        return false;
    const char *digits = field_trim(*line).start;
    line->start = scan_digits(digits, count);
    return line->start > digits;
}

static void read_direction(sniffing *state, text_line line) {
    unsigned words = 0, negations = 0, said = 0;
    bool opens = false;
    for (text_span word = {line.span.start, line.span.start}; word.end < line.span.end;) {
        for (word.start = word.end++;
             word.end < line.span.end && is_letter(*word.start) && is_letter(*word.end);)
            word.end++;
        words += is_letter(*word.start);
        opens |= words == 2 && said && field_is_among(word, "graph");
        if (opens)
            break;
        negations += field_is_among(word, "not no non false");
        said |= field_is_among(word, "directed") ? WEIR_DIRECTED : 0;
        said |= field_is_among(word, "undirected") ? WEIR_UNDIRECTED : 0;
    }
    bool clear = said == WEIR_DIRECTED || said == WEIR_UNDIRECTED;
    if (clear && (opens || (words <= SHORT_REMARK && negations == 0)))
        state->reading->direction = (weir_direction)said;
    else if (clear && words == 2) /* "directed: false" */
        state->reading->direction = said == WEIR_DIRECTED ? WEIR_UNDIRECTED : WEIR_DIRECTED;
    else if ((said & WEIR_UNDIRECTED) && !state->unclear_line)
        state->unclear_line = line.number;
}

text_chunk sniff_declarations(sniffing *state, text_chunk at, uint64_t limit) {
    for (text_line line; at.line != limit && text_next_line(&at, &line);) {
        if (!state->reading->direction)
            read_direction(state, line);
        text_span rest = {line.span.start + strspn(line.span.start, " \t#"), line.span.end};
        uint64_t nodes = 0, edges = 0;
        if (take_count(&rest, "nodes:", &nodes) && (take_word(&rest, ","), true) &&
            take_count(&rest, "edges:", &edges)) {
            state->reading->declared_vertices = nodes;
            state->reading->declared_edges = edges;
        }
    }
    return at;
}

char sniff_stated_separator(text_chunk *at) {
    text_chunk after = *at;
    text_line line;
    if (at->line != 1 || !text_next_line(&after, &line))
        return 0;
    text_span rest = line.span;
    rest.start += *rest.start == '"';
    if (!take_word(&rest, "sep=") || rest.start == line.span.end)
        return 0;
    char separator = *rest.start;
    if (line_look_of(rest.start + 1) != LINE_BARE || separator == '"' || is_digit(separator))
        return 0;
    *at = after;
    return separator;
}
