/* What a cell holds, and the id that it spells. */
#ifndef WEIR_CELL_VALUES_H
#define WEIR_CELL_VALUES_H

#include "tokenizer.h"

#include <locale.h>

typedef enum cell_sort {
    SORT_MISSING, /* empty, or a mark such as NA */
    SORT_INTEGER,
    SORT_WHOLE, /* a real with no fraction: 2.0, 1e+05 */
    SORT_FRACTION,
    SORT_DATE,
    SORT_TRUTH,
    SORT_AMOUNT, /* a number with a unit or thousands: $5, 3 km, 1,200.5 */
    SORT_WORD,
    SORTS
} cell_sort;

cell_sort cell_sort_of(cell cell, locale_t locale);

static inline bool is_number(cell_sort sort) {
    return sort >= SORT_INTEGER && sort <= SORT_FRACTION;
}

/* How a column spells its ids. */
typedef struct id_rules {
    bool verbatim;       /* every id is text as it stands */
    bool numeric;        /* most are numbers */
    bool all_quoted;     /* so a bare NA is missing */
    bool quotes_numbers; /* then, unless the header is bare, a quote does not make an id text */
    bool tabs;           /* quotes that no writer needed are part of the id */
    bool bare_blanks;    /* and this writer needs none for a blank */
    locale_t locale;
} id_rules;

typedef enum id_sort {
    ID_INTEGER,
    ID_TEXT,
    ID_RESPELLED, /* a whole real among numbers, taken for that integer */
    ID_STRAY,     /* a word among numbers */
    ID_MISSING,
    ID_ROUNDED /* a whole real that has lost digits */
} id_sort;

/* Room for one byte too many, and for loads past the end. */
#define ID_BUFFER (WEIR_MAX_NAME + 16)

/* Sets `number` for ID_INTEGER, and `text`, which may lie in `buffer`, always. */
id_sort cell_id(const id_rules *rules, cell cell, char *buffer, text_span *text, uint64_t *number);

#endif
