/* Matches the few lines by which a table describes itself, in any letter case. */
#include "declarations.h"

#include "cells.h"
#include "numbers.h"

/* Moves `line` past any blanks and `word`, if that is next. */
static bool take_word(text_span *line, const char *word) {
    *line = field_trim(*line);
    bool found = field_begins(*line, field_of_string(word));
    line->start += found ? strlen(word) : 0;
    return found;
}

static bool says_graph_is(text_span line, const char *word) {
    return take_word(&line, word) && take_word(&line, "graph");
}

static bool take_count(text_span *line, const char *word, uint64_t *count) {
    if (!take_word(line, word))
        return false;
    const char *digits = field_trim(*line).start;
    line->start = scan_digits(digits, count);
    return line->start > digits;
}

text_chunk declarations_read(declarations *declared, text_chunk at, uint64_t limit) {
    for (text_line line; at.line != limit && text_next_line(&at, &line);) {
        text_span rest = field_trim(line.span);
        if (*rest.start != '#')
            continue;
        rest.start += strspn(rest.start, "#");
        uint64_t nodes = 0, edges = 0;
        if (!declared->direction && says_graph_is(rest, "undirected"))
            declared->direction = WEIR_UNDIRECTED;
        else if (!declared->direction && says_graph_is(rest, "directed"))
            declared->direction = WEIR_DIRECTED;
        else if (take_count(&rest, "nodes:", &nodes) && take_count(&rest, "edges:", &edges))
            *declared = (declarations){declared->direction, nodes, edges};
    }
    return at;
}

char declared_separator(text_chunk *at) {
    text_chunk after = *at;
    text_line line;
    if (at->line != 1 || !text_next_line(&after, &line))
        return 0;
    text_span rest = line.span;
    rest.start += *rest.start == '"';
    if (!take_word(&rest, "sep=") || rest.start == line.span.end)
        return 0;
    char separator = *rest.start;
    if (line_look_of((text_span){rest.start + 1, line.span.end}) != LINE_BARE || separator == '"' ||
        is_digit(separator))
        return 0;
    *at = after;
    return separator;
}
