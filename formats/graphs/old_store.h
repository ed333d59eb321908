/* A store as an input of an import: alone, to upgrade or rearrange it, or beside new edges. It is
 * read at random and not as a stream, so it is no row of the table of formats. */
#ifndef WEIR_OLD_STORE_H
#define WEIR_OLD_STORE_H

#include "disk_watch.h"
#include "formats.h"

/* What the stores among the inputs hand on to the new one, besides their vertices and edges. */
typedef struct heritage {
    char name[400];                  /* of the latest; empty if there is none */
    weir_direction direction;        /* likewise */
    weir_duplicates duplicates;      /* the options' rule, or else theirs */
    uint64_t repeats, loops_dropped; /* edges that are gone */
    bool weighted;
    bool counted; /* the weights may be counts of repeats, to which an edge with none adds 1 */
    char weight_doubt[WEIR_MAX_DOUBT];
    char id_type[ID_TYPE_BYTES]; /* of the latest */
} heritage;

/* Adds the store at `path` to the spool, and to the heritage. */
weir_status old_store_read(const char *path, const weir_import_options *options, spool *spool,
                           disk_watch *watch, heritage *heritage, weir_error *error);

/* The same for an open graph, and only among the vertices of `kept`, which is as in an edges_job.
 */
weir_status old_store_pass(weir_graph *graph, entry_array *kept, const weir_import_options *options,
                           spool *spool, heritage *heritage, weir_error *error);

/* Once all is read, holds the other inputs to the stores. `others` is what the first of them with
 * edges showed, and `doubt` is theirs, or empty. No store loses its weights to a doubt. */
weir_status old_store_compare(const heritage *heritage, const reading *others, const char *name,
                              const char *doubt, weir_error *error);

#endif
