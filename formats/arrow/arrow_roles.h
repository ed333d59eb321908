/* Which column of an Arrow table plays which role. The first table that has rows decides, and the
 * later parts of the graph are held to it. */
#ifndef WEIR_ARROW_ROLES_H
#define WEIR_ARROW_ROLES_H

#include "arrow_table.h"
#include "sniffer.h"

#define FIELD_NAME_BYTES 256

/* It starts zeroed. */
typedef struct arrow_roles {
    char first[400]; /* the table that decided; empty until one has */
    dialect dialect;
    reading reading;
    char names[ROLES][FIELD_NAME_BYTES];
    arrow_type types[ROLES];
    uint64_t names_hash; /* of all its columns, in any order */
} arrow_roles;

/* Opens a table with the columns that have roles, which it gives, and fills the job's reading. The
 * table's first group may hold batches afterwards. If the table has no rows, it may get no source.
 */
weir_status arrow_roles_assign(arrow_roles *roles, reader_job *job, arrow_table *table,
                               table_kind kind, arrow_column columns[ROLES], weir_error *error);

#endif
