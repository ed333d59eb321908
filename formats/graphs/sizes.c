/* Holds a file to the sizes that it declares. */
#include "sizes.h"

#include "context.h"
#include "decimal.h"
#include "disk_watch.h"
#include "fail.h"

#include <inttypes.h>

/* No disk holds a file of so many edges. */
#define MOST_ENTRIES (UINT64_C(1) << 48)

static weir_status read_size(const preamble *walk, text_span word, const char *things,
                             uint64_t most, uint64_t *size, weir_error *error) {
    if (field_integer(word, size) && *size <= most)
        return WEIR_OK;
    return text_fail(walk->text, walk->line.number, error,
                     "the header declares %s %s, which is no count up to the limit of %" PRIu64,
                     field_quote(word).text, things, most);
}

weir_status sizes_read(sizes *sizes, const preamble *walk, text_span rows, text_span columns,
                       text_span entries, weir_error *error) {
    bool matrix = rows.start != columns.start;
    sizes->line = walk->line.number;
    TRY(read_size(walk, rows, matrix ? "rows" : "vertices", WEIR_MAX_VERTICES, &sizes->rows,
                  error));
    sizes->bipartite |= field_integer(columns, &sizes->columns) && sizes->columns != sizes->rows;
    uint64_t others = sizes->bipartite ? sizes->rows : 0;
    TRY(read_size(walk, columns, "columns", WEIR_MAX_VERTICES - others, &sizes->columns, error));
    if (!matrix || field_length(entries) > 0)
        TRY(read_size(walk, entries, matrix ? "entries" : "edges", MOST_ENTRIES, &sizes->entries,
                      error));
    disk_watch_expect(walk->text->watch, sizes->entries, sizes->columns + others);
    return WEIR_OK;
}

weir_status sizes_read_id(const sizes *sizes, const text_file *text, uint64_t line, text_span word,
                          bool column, uint64_t *id, weir_error *error) {
    uint64_t last = column ? sizes->columns : sizes->rows;
    if (!field_integer(word, id))
        return text_fail(text, line, error, "id %s is not an unsigned 64-bit integer",
                         field_quote(word).text);
    if (!sizes->line || (*id >= 1 && *id <= last))
        return WEIR_OK;
    return text_fail(text, line, error,
                     "id %" PRIu64 " is outside the range 1 to %" PRIu64 " that line %" PRIu64
                     " declares",
                     *id, last, sizes->line);
}

weir_status sizes_check_count(const sizes *sizes, const reader_job *job, const char *things,
                              uint64_t found, uint64_t declared, weir_error *error) {
    const text_file *text = job->text;
    if (found > declared)
        return text_fail(text, sizes->line, error,
                         "the header declares %" PRIu64 " %s, but there are %" PRIu64, declared,
                         things, found);
    if (found < declared && !job->options->allow_partial)
        return text_fail(
            text, text->line - 1, error,
            "the file ends after %" PRIu64 " of the %" PRIu64 " %s that line %" PRIu64
            " declares (was the download cut short? --allow-partial takes what there is)",
            found, declared, things, sizes->line);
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

weir_status sizes_put_bipartite(spool *spool, edge_batch *batch, weir_arc edge, weir_error *error) {
    char row[1 + DECIMAL_BYTES], column[1 + DECIMAL_BYTES];
    return spool_put_named(spool, batch, side_name(ROW_SIDE, edge.source, row),
                           side_name(COLUMN_SIDE, edge.target, column), edge.weight, error);
}

weir_status sizes_add_vertices(const sizes *sizes, const reader_job *job, edge_batch *batch,
                               weir_error *error) {
    TRY(spool_add(job->spool, batch, error));
    batch->vertices_only = true;
    char letters[1 + DECIMAL_BYTES];
    for (uint64_t i = 1; i <= sizes->rows + (sizes->bipartite ? sizes->columns : 0); i++) {
        if (batch->count == 0)
            TRY(weir_check_cancelled(job->text->arena.context, error));
        if (sizes->bipartite) {
            text_span name = i <= sizes->rows ? side_name(ROW_SIDE, i, letters)
                                              : side_name(COLUMN_SIDE, i - sizes->rows, letters);
            TRY(spool_put_named(job->spool, batch, name, name, 1, error));
        } else {
            TRY(spool_put(job->spool, batch, (weir_arc){i, i, 1}, error));
        }
    }
    return spool_add(job->spool, batch, error);
}
