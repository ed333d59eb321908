/* Lines of `[letter] row column [value]`, as Matrix Market, KONECT and DIMACS have them. */
#ifndef WEIR_ENTRIES_H
#define WEIR_ENTRIES_H

#include "sizes.h"

typedef struct entry_layout {
    const char *shape;   /* of a line, for messages: "row column value" */
    char letter;         /* that may open an entry, in lower case; or 0 */
    const char *skipped; /* the letters that open lines with no edge; may be NULL */
    /* How many numbers follow the ids. The first is the weight, and 1 where it is absent. */
    unsigned least_values, most_values;
    bool skew; /* an entry stands for its mirror too, negated */
    /* Lines have only values, down each column in turn, and 0 is no edge. Those of a matrix that is
     * `triangular` start at the diagonal, or below it if the matrix is also `hollow`. */
    bool dense, triangular, hollow;
    sizes sizes;
    bool counts_twice; /* the header may, as DIMACS's files for colouring do */
} entry_layout;

/* Reads the rest of the file, on all threads unless it is dense. */
weir_status entries_read(reader_job *job, const entry_layout *layout, weir_error *error);

/* Whether a line's first word is one of `letters`, alone or before what is no letter. */
bool entry_opens_with(text_span word, const char *letters);

#endif
