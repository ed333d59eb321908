/* Walks the first lines of a file a chunk at a time, so that comments may be of any number. */
#include "preamble.h"

#include "fail.h"

#define MOST_TITLES 8

void preamble_stop(const preamble *walk, bool keep) {
    text_chunk from_line = {.next = walk->line.span.start, .line = walk->line.number};
    text_skip_to(walk->text, keep && !walk->ended ? from_line : walk->rest);
}

weir_status preamble_next(preamble *walk, weir_error *error) {
    if (walk->text && walk->rest.next == walk->rest.end) {
        if (walk->rest.next)
            preamble_stop(walk, false);
        TRY(text_peek(walk->text, &walk->rest, error));
    }
    walk->ended = !text_next_line(&walk->rest, &walk->line);
    if (walk->ended)
        walk->line = (text_line){field_of_string(""), MAX(walk->rest.line - 1, 1)};
    walk->words = words_split(walk->line.span);
    return WEIR_OK;
}

weir_status preamble_find(preamble *walk, bool (*wanted)(const preamble *walk), weir_error *error) {
    do {
        TRY(preamble_next(walk, error));
        if (walk->ended || wanted(walk))
            return WEIR_OK;
        walk->titles += walk->words.count > 0;
        walk->ended = words_integers(&walk->words, 0, NULL) >= 2 || walk->titles > MOST_TITLES;
    } while (!walk->ended);
    return WEIR_OK;
}

bool preamble_has(const text_file *text, bool (*wanted)(const preamble *walk)) {
    preamble walk = {.rest = text_opening(text)};
    return preamble_find(&walk, wanted, NULL) == WEIR_OK && !walk.ended;
}

weir_status preamble_fail(const preamble *walk, const char *expected, weir_error *error) {
    bool none = field_length(walk->line.span) == 0;
    return text_fail(walk->text, walk->line.number, error, "expected %s, but the %s%s", expected,
                     none ? "file ends" : "line is ",
                     none ? "" : field_quote(walk->line.span).text);
}
