/* Joins the pieces in which long lines arrive. */
#include "neighbours.h"

#include "fail.h"

static bool opens_comment(const list_walk *walk, text_span word) {
    return word_opens_comment(word) &&
           (!walk->text_ids || field_length(word) == 1 || (walk->words == 0 && *word.start == '#'));
}

static weir_status take_piece(list_walk *walk, text_line piece, weir_error *error) {
    tokenizer cursor = words_of(piece.span);
    if (walk->separators == ',' && cursor.separator == BLANKS)
        cursor.separator = ',';
    else if (walk->separators && walk->separators != ',' &&
             field_length(field_trim(piece.span)) > 0)
        cursor = tokenizer_start((text_chunk){.next = piece.span.start, .end = piece.span.end},
                                 walk->separators, false);
    walk->line = piece.number;
    walk->separator = cursor.separator;
    for (cell word; !walk->in_comment && tokenizer_next(&cursor, &word);) {
        walk->in_comment = opens_comment(walk, word.text);
        TRY(walk->in_comment ? WEIR_OK : walk->take_word(walk, word.text, error));
        walk->words += !walk->in_comment;
    }
    return WEIR_OK;
}

weir_status neighbours_take(void *data, unsigned worker, text_chunk chunk, weir_error *error) {
    (void)worker;
    list_walk *walk = data;
    for (text_line piece; text_next_line(&chunk, &piece);) {
        TRY(take_piece(walk, piece, error));
        if (chunk.continues)
            break;
        if (walk->words > 0 || !walk->in_comment)
            TRY(walk->end_line(walk, error));
        walk->words = 0;
        walk->in_comment = false;
    }
    return WEIR_OK;
}
