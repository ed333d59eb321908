/* Joins the pieces in which long lines arrive. */
#include "neighbours.h"

#include "fail.h"

typedef struct list_walk {
    const list_visitor *visitor;
    void *data;
    list_place place;
    bool in_comment;
} list_walk;

static weir_status take_piece(list_walk *walk, text_line piece, weir_error *error) {
    tokenizer cursor = words_of(piece.span);
    if (walk->visitor->separator == ',' && cursor.separator == BLANKS)
        cursor.separator = ',';
    else if (walk->visitor->separator && walk->visitor->separator != ',')
        cursor = tokenizer_start((text_chunk){.next = piece.span.start, .end = piece.span.end},
                                 walk->visitor->separator, false);
    walk->place.line = piece.number;
    walk->place.separator = cursor.separator;
    for (text_span word; !walk->in_comment && word_next(&cursor, &word);) {
        walk->in_comment = walk->visitor->opens_comment(word, &walk->place);
        if (!walk->in_comment) {
            TRY(walk->visitor->word(walk->data, word, &walk->place, error));
            walk->place.words++;
        }
    }
    return WEIR_OK;
}

static weir_status take_chunk(void *data, unsigned worker, text_chunk chunk, weir_error *error) {
    (void)worker;
    list_walk *walk = data;
    for (text_line piece; text_next_line(&chunk, &piece);) {
        TRY(take_piece(walk, piece, error));
        if (chunk.continues)
            break;
        if (walk->place.words > 0 || !walk->in_comment)
            TRY(walk->visitor->end(walk->data, &walk->place, error));
        walk->place.words = 0;
        walk->in_comment = false;
    }
    return WEIR_OK;
}

weir_status neighbours_visit(text_file *text, const list_visitor *visitor, void *data,
                             weir_error *error) {
    list_walk walk = {.visitor = visitor, .data = data};
    text->long_lines = true;
    return text_visit(text, 1, take_chunk, &walk, error);
}
