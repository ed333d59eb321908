/* The first half of an import: a graph's files, read into a spool. */
#ifndef WEIR_IMPORT_H
#define WEIR_IMPORT_H

#include "builder.h"
#include "old_store.h"

typedef struct import_findings {
    weir_direction direction;          /* that the options or else the files give; or AUTO */
    uint64_t declared_vertices;        /* by a comment that speaks for all the input; or 0 */
    char weight_doubt[WEIR_MAX_DOUBT]; /* as in weir_graph_info; or empty */
    heritage heritage;
    char id_type[ID_TYPE_BYTES]; /* as in a store's header */
} import_findings;

/* Says in the context's notes how the files were understood. The caller has the context's turn.
 * `watch` may be NULL. */
weir_status import_read(weir_context *context, weir_paths inputs,
                        const weir_import_options *options, spool *spool, disk_watch *watch,
                        import_findings *findings, weir_error *error);

/* Gives a builder what its store is to say of itself. */
void import_hand_over(const import_findings *findings, weir_builder *builder);

#endif
