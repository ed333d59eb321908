/* Works out how a table is written, from its opening rows and the options. It gives an explicit
 * dialect, or refuses with what is ambiguous and the options that settle it. */
#ifndef WEIR_SNIFFER_H
#define WEIR_SNIFFER_H

#include "cell_values.h"
#include "formats.h"

#include <limits.h>
#include <xxhash.h>

typedef enum table_kind { TABLE_EDGES, TABLE_VERTICES, TABLE_INPUTS, TABLE_LABELS } table_kind;

/* A list of vertices has no target, and its values or labels play the weight. Gephi's type gives a
 * direction, and pgRouting's reverse cost an edge back. */
typedef enum column_role {
    ROLE_SOURCE,
    ROLE_TARGET,
    ROLE_WEIGHT,
    ROLE_TYPE,
    ROLE_REVERSE,
    ROLES
} column_role;

#define NO_COLUMN UINT_MAX

/* An ambiguity that only the rest of the table can settle. Each has its refusal ready, whose status
 * is WEIR_OK if there is no such doubt. */
typedef struct table_doubts {
    /* The first row was taken for an edge, or for a header, on the guess that its ends do, or do
     * not, occur in other rows. */
    weir_error edge, header;
    char ends[2][80];
    weir_error sides;  /* if a number occurs at both ends */
    weir_error counts; /* if the rows below the first are as many as one of its numbers says */
    uint64_t claimed_rows[3];
} table_doubts;

typedef struct dialect {
    table_kind kind;
    text_chunk body;   /* the rest of the opening, below any titles and header */
    bool empty;        /* there are no rows, and what follows means nothing */
    text_chunk header; /* where it lies, with a length of 0 if there is none */
    size_t header_length;
    uint64_t header_hash; /* by which its repeats are known */
    char separator;
    bool numeric; /* the ids are numbers, so # and % open comments */
    unsigned columns[ROLES];
    id_rules ids[2];

    bool weighted;       /* if not, a number in the weight's column, if there is one, is a fault */
    bool weights_may_go; /* nobody named them or needs them, so a fault only drops them all */
    char attribute[64];  /* the weight's key, if the third column has attributes */
    char decimal_mark;   /* beside semicolons, that of the first weights; or 0 */
    bool undirected;     /* as a Type column must go on saying */

    unsigned width;
    unsigned least_cells, most_cells; /* empty ones at the end count only towards the least */
    bool like_lists;                  /* rows of another width would make it lists of neighbours */
    table_doubts doubts;
} dialect;

static inline bool is_header_of(const dialect *dialect, text_span line) {
    return field_length(line) == dialect->header_length &&
           XXH3_64bits(line.start, field_length(line)) == dialect->header_hash;
}

/* The dialect's chunks last until `text` is read further, and only comments have been passed. What
 * was understood is put in the job's reading. `earlier` is that of the table's last part, or NULL.
 */
weir_status sniff(reader_job *job, table_kind kind, const dialect *earlier, dialect *found,
                  weir_error *error);

/* Only chooses the columns, of a table that is no text. `rows` are its header and then one or more
 * of its first rows, as CSV, and may be the `whole` of it. */
weir_status sniff_columns(reader_job *job, table_kind kind, text_chunk rows, bool whole,
                          dialect *found, weir_error *error);

/* The doubt that a fault leaves, where `weights_may_go`. */
#define WEIGHTS_NOT_ALL_NUMBERS                                                                    \
    "the only column that might be the weight is not all numbers (--unweighted makes each edge "   \
    "weigh 1)"

#endif
