/* Walks the first lines of a file a chunk at a time, so that comments may be of any number. */
#include "preamble.h"

#include "disk_watch.h"
#include "fail.h"
#include "numbers.h"

#include <inttypes.h>

#define MOST_TITLES 8

void preamble_stop_after(const preamble *walk) {
    text_skip_to(walk->text, walk->rest);
}

void preamble_stop_before(const preamble *walk) {
    if (!walk->ended)
        text_skip_to(walk->text,
                     (text_chunk){.next = walk->line.span.start, .line = walk->line.number});
}

weir_status preamble_next(preamble *walk, weir_error *error) {
    if (walk->text && walk->rest.next == walk->rest.end) {
        if (walk->rest.next)
            preamble_stop_after(walk);
        TRY(text_peek(walk->text, &walk->rest, error));
    }
    walk->ended = !text_next_line(&walk->rest, &walk->line);
    if (walk->ended)
        walk->line = (text_line){field_of_string(""), MAX(walk->rest.line - 1, 1)};
    walk->words = words_split(walk->line.span);
    return WEIR_OK;
}

weir_status preamble_find(preamble *walk, bool (*wanted)(const preamble *walk), weir_error *error) {
    for (;;) {
        TRY(preamble_next(walk, error));
        if (walk->ended || wanted(walk))
            return WEIR_OK;
        uint64_t id;
        bool data = word_integer(walk->words.of[0], &id) && word_integer(walk->words.of[1], &id);
        walk->titles += walk->words.count > 0;
        walk->ended = data || walk->titles > MOST_TITLES;
        if (walk->ended)
            return WEIR_OK;
    }
}

bool preamble_has(text_chunk opening, bool (*wanted)(const preamble *walk)) {
    preamble walk = {.rest = opening};
    return preamble_find(&walk, wanted, NULL) == WEIR_OK && !walk.ended;
}

weir_status preamble_size(const preamble *walk, text_span word, const char *what, uint64_t most,
                          uint64_t *size, weir_error *error) {
    if (word_integer(word, size) && *size <= most)
        return WEIR_OK;
    const char *next = word.start;
    while (next < word.end && is_digit(*next))
        next++;
    if (next == word.start || next < word.end)
        return text_fail(walk->text, walk->line.number, error,
                         "the number of %s, %s, is not an unsigned integer", what,
                         field_quote(word).text);
    return text_fail(walk->text, walk->line.number, error,
                     "the header declares %s %s, which is past the limit of %" PRIu64,
                     field_quote(word).text, what, most);
}

weir_status preamble_admit(const preamble *walk, uint64_t vertices, uint64_t edges,
                           weir_error *error) {
    if (vertices > WEIR_MAX_VERTICES)
        return text_fail(walk->text, walk->line.number, error,
                         "the header declares %" PRIu64 " vertices, which is past the limit of %u",
                         vertices, WEIR_MAX_VERTICES);
    disk_watch_expect(walk->text->watch, edges, vertices);
    return WEIR_OK;
}
