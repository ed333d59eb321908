/* Spools vertices by their numbers. */
#include "numbered.h"

#include "context.h"
#include "decimal.h"
#include "fail.h"

#include <inttypes.h>

weir_status numbered_fail_range(const text_file *text, uint64_t line, uint64_t id, uint64_t last,
                                uint64_t header, weir_error *error) {
    return text_fail(text, line, error,
                     "id %" PRIu64 " is outside the range 1 to %" PRIu64 " that line %" PRIu64
                     " declares",
                     id, last, header);
}

weir_status numbered_check_count(const reader_job *job, const char *things, uint64_t found,
                                 uint64_t declared, uint64_t header, weir_error *error) {
    const text_file *text = job->text;
    if (found > declared)
        return text_fail(text, header, error,
                         "the header declares %" PRIu64 " %s, but there are %" PRIu64, declared,
                         things, found);
    if (found < declared && !job->options->allow_partial)
        return text_fail(
            text, text->line - 1, error,
            "the file ends after %" PRIu64 " of the %" PRIu64 " %s that line %" PRIu64
            " declares (was the download cut short? --allow-partial takes what there is)",
            found, declared, things, header);
    if (found < declared)
        weir_tell(text->arena.context, WEIR_WARNING,
                  "%s: the file has only %" PRIu64 " of its %" PRIu64 " %s", text->name, found,
                  declared, things);
    return WEIR_OK;
}

static text_span side_name(char side, uint64_t number, char *name) {
    name[0] = side;
    return (text_span){name, decimal_integer(name + 1, number)};
}

weir_status numbered_put_bipartite(spool *spool, edge_batch *batch, weir_arc edge,
                                   weir_error *error) {
    char row[1 + DECIMAL_BYTES], column[1 + DECIMAL_BYTES];
    return spool_put_named(spool, batch, side_name(ROW_SIDE, edge.source, row),
                           side_name(COLUMN_SIDE, edge.target, column), edge.weight, error);
}

weir_status numbered_add_vertices(const reader_job *job, edge_batch *batch, char side,
                                  uint64_t count, weir_error *error) {
    batch->vertices_only = true;
    for (uint64_t number = 1; number <= count; number++) {
        if (batch->count == 0)
            TRY(weir_check_cancelled(job->text->arena.context, error));
        if (side) {
            char letters[1 + DECIMAL_BYTES];
            text_span name = side_name(side, number, letters);
            TRY(spool_put_named(job->spool, batch, name, name, 1, error));
        } else {
            TRY(spool_put(job->spool, batch, (weir_arc){number, number, 1}, error));
        }
    }
    return spool_add(job->spool, batch, error);
}
