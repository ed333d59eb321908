/* What the rows of all a graph's tables show, as far as it settles the sniffer's doubts. */
#ifndef WEIR_EVIDENCE_H
#define WEIR_EVIDENCE_H

#include "row.h"

#include <stdatomic.h>

/* Rows of some sort, and the earliest of them. */
typedef struct row_tally {
    uint64_t count, line;
    quotation text;
} row_tally;

typedef enum tallied { TALLY_STRAY, TALLY_RESPELLED, TALLY_MARKED, TALLY_TEXT, TALLIES } tallied;

/* One worker's share. Its chunks rise, so its first row of a sort is its earliest. */
typedef struct row_tallies {
    uint64_t rows, missing;
    row_tally of[TALLIES];
} row_tallies;

/* Starts zeroed, but for the arena's context. */
typedef struct table_evidence {
    arena arena;
    dialect earlier;        /* of the last table of edges */
    char earlier_name[400]; /* empty before the first */

    table_doubts doubts;
    atomic_bool recurs; /* an end of the first row */
    struct side *sides;
    uint64_t rows, ids, counts[TALLIES];
    bool text_column;
    weir_error refusals[TALLIES];
} table_evidence;

static inline bool doubts_first_row(const table_doubts *doubts) {
    return doubts->header.status || doubts->edge.status;
}

/* Takes a table's doubts, and refuses one that disagrees with the earlier. While a first row is in
 * doubt, tables are read alone. */
weir_status evidence_begin(table_evidence *evidence, reader_job *job, const dialect *dialect,
                           weir_error *error);

/* For any thread. A row is seen whole, as part of a batch of plain numbers from `first`, or, while
 * there are `sides`, as its numbers. */
weir_status evidence_see_row(table_evidence *evidence, const table_row *row, row_tallies *tallies,
                             weir_error *error);
void evidence_see_numbers(table_evidence *evidence, const edge_batch *batch, uint32_t first);
void evidence_see_ends(table_evidence *evidence, uint64_t source, uint64_t target);

/* Whether a row with these ends must be seen whole, once one with a text id has been. */
static inline bool evidence_awaits(const table_evidence *evidence, text_span source,
                                   text_span target) {
    const table_doubts *doubts = &evidence->doubts;
    for (unsigned i = 0; doubts_first_row(doubts) && i < 4; i++)
        if (field_same(i / 2 ? target : source, field_of_string(doubts->ends[i % 2])))
            return true;
    return evidence->sides != NULL;
}

/* Adds a worker's share to a table's. */
void tallies_add(row_tallies *total, const row_tallies *more);

/* After each table, and after the last. */
weir_status evidence_end(table_evidence *evidence, reader_job *job, const dialect *dialect,
                         const row_tallies *tallies, weir_error *error);
weir_status evidence_conclude(const table_evidence *evidence, weir_error *error);

#endif
