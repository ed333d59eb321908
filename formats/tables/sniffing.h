/* What the sniffer's steps share. */
#ifndef WEIR_SNIFFING_H
#define WEIR_SNIFFING_H

#include "column_names.h"
#include "sample.h"
#include "sniffer.h"

typedef struct sniffing {
    const text_file *text;
    const weir_import_options *options;
    reading *reading;
    const dialect *earlier;
    dialect *dialect;
    text_span chosen[3];   /* the names in --columns; its numbers are in the dialect */
    uint64_t unclear_line; /* the first that only hints at an undirected graph; or 0 */
    sample sample;

    sample_row header; /* its cells are NULL if there is none */
    cell header_cells[SAMPLE_COLUMNS + 1];
    unsigned columns; /* that have facts, and names if there is a header */
    column_name names[SAMPLE_COLUMNS + 1];
    column_facts facts[SAMPLE_COLUMNS + 1];
} sniffing;

/* If `at` is a file's first line and is like "sep=;", moves past it and returns the separator. */
char sniff_stated_separator(text_chunk *at);

/* Reads the direction and the counts that the lines from `at` declare, up to line `limit` or the
 * end, and returns what is left. */
text_chunk sniff_declarations(sniffing *state, text_chunk at, uint64_t limit);

/* The steps, in order. The first drops titles and the header from the sample. */
weir_status sniff_header(sniffing *state, weir_error *error);
weir_status sniff_matrix(const sniffing *state, unsigned first, weir_error *error);
weir_status sniff_ends(sniffing *state, weir_error *error);
weir_status sniff_weights(sniffing *state, weir_error *error);

typedef enum verdict { DATA, PROBABLY_DATA, UNSURE, PROBABLY_HEADER, HEADER } verdict;

/* Judges the first row, whose `ends` may be `paired` names. The other rows settle a verdict that is
 * only probable, so the second leaves a doubt in the dialect. */
verdict sniff_first_row(const sniffing *state, const unsigned ends[2], bool paired);
void sniff_doubt_first_row(const sniffing *state, verdict verdict, const unsigned ends[2]);

/* Whether a row's cell in the first of `ends` is an id below, or is numbered as those are. */
bool sniff_is_like_ids(const sample *sample, unsigned index, const unsigned ends[2]);

/* For ends that no name or option gives: refuses unless the rows, from column `first`, look like an
 * edge list. */
weir_status sniff_shape(sniffing *state, unsigned first, weir_error *error);

/* For the ends that were chosen: refuses brackets or colons that all the ids of only one have. */
weir_status sniff_punctuation(const sniffing *state, weir_error *error);

/* For the weights that were chosen: refuses a matrix that is written a cell to a row. */
weir_status sniff_zero_cells(const sniffing *state, unsigned weight, weir_error *error);

/* The column that the header, or else an attribute, calls `name`; or NO_COLUMN. */
unsigned sniffing_find(const sniffing *state, text_span name);

/* `column 3 "cost"`, or with no header `column 3`. */
quotation sniffing_describe(const sniffing *state, unsigned column);

/* The refusal of a table whose ends are in doubt: the cause, the columns and the option. */
weir_status sniffing_fail_ends(const sniffing *state, const char *cause, weir_error *error);

static inline bool is_list(const sniffing *state) {
    return state->dialect->kind != TABLE_EDGES;
}

static inline bool may_hold_ids(const column_facts *facts) {
    return facts->sort == SORT_INTEGER || facts->sort == SORT_WHOLE || facts->sort >= SORT_AMOUNT;
}

static inline quotation quote_row(const sample_row *row) {
    return field_quote(first_line(row->at).span);
}

#endif
