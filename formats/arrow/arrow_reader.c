/* The caller's thread fetches the next group of batches while the team takes the rows of the last.
 *
 * Plain columns of integers are copied by a tight loop. That never complains: it leaves any piece
 * with a null, a negative id or a wrong weight to take_row, which would read a plain one alike. */
#include "arrow_reader.h"

#include "decimal.h"
#include "disk_watch.h"
#include "evidence.h"
#include "fail.h"

#include <math.h>
#include <stdio.h>

#define MOST_WORKERS 16 /* one thread fetches, so more would only wait */
#define ROWS_A_WORKER (2 * (uint64_t)BATCH_EDGES)

typedef struct arrow_worker {
    edge_batch batch;
    char sided[2][ID_BUFFER];
    row_tallies tallies;
    bool bad_weight;
    uint64_t ticket; /* its last */
    weir_error failure;
} arrow_worker;

typedef struct arrow_reader {
    reader_job *job;
    arrow_table table;
    arrow_roles list; /* of a table of vertices */
    const dialect *dialect;
    arrow_column columns[ROLES];
    unsigned ends;
    bool plain; /* the tight loop applies */
    arrow_worker *workers;
    unsigned worker_count;
    batch_group *taken, *next;
    weir_error fetch_failure;
    atomic_bool stopped;
} arrow_reader;

/* A row of a batch, and its number in the table, from 1. */
typedef struct arrow_row {
    const struct ArrowArray *batch;
    int64_t index;
    uint64_t number;
} arrow_row;

/* Returns whether any id is negative. */
TEMPLATE bool widen(const uint8_t *bytes, unsigned width, bool is_signed, size_t count,
                    uint64_t *ids) {
    uint64_t any = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t id = 0;
        memcpy(&id, bytes + i * width, width);
        any |= ids[i] = id;
    }
    return is_signed && any >> (8 * width - 1);
}

static bool copy_ids(arrow_cell first, size_t count, uint64_t *ids) {
    const uint8_t *bytes = arrow_bytes(first);
    bool is_signed = first.type->kind == ARROW_SIGNED;
    unsigned width = first.type->width;
    return !(width == 8   ? widen(bytes, 8, is_signed, count, ids)
             : width == 4 ? widen(bytes, 4, is_signed, count, ids)
             : width == 2 ? widen(bytes, 2, is_signed, count, ids)
                          : widen(bytes, 1, is_signed, count, ids));
}

static bool copy_weights(arrow_cell cell, size_t count, bool refuse_negative, double *weights) {
    bool sound = true;
    for (size_t i = 0; i < count; i++, cell.slot++) {
        weights[i] = arrow_real(cell);
        sound &= isfinite(weights[i]) && !(refuse_negative && weights[i] < 0);
    }
    return sound;
}

/* Takes all of `count` rows, for which the batch has room, or none. */
static bool take_plain_rows(const arrow_reader *reader, edge_batch *batch, arrow_row row,
                            uint32_t count) {
    if (!reader->plain || batch->named || arrow_has_nulls(row.batch))
        return false;
    for (column_role role = 0; role <= ROLE_WEIGHT; role++) {
        const arrow_column *column = &reader->columns[role];
        arrow_cell first;
        if (column->child < 0)
            continue;
        if (arrow_locate(column, row.batch, row.index, &first) != CELL_PRESENT ||
            arrow_has_nulls(first.array) ||
            !(role == ROLE_WEIGHT
                  ? copy_weights(first, count, reader->job->options->refuse_negative,
                                 batch->weights + batch->count)
                  : copy_ids(first, count,
                             (role ? batch->targets : batch->sources) + batch->count)))
            return false;
    }
    batch->count += count;
    evidence_see_numbers(reader->job->evidence, batch, batch->count - count);
    return true;
}

static weir_status fail_cell(const arrow_reader *reader, column_role role, arrow_row row,
                             const char *fault, const char *advice, weir_error *error) {
    return arrow_fail(&reader->table, reader->columns[role].child, row.number, error, "%s%s", fault,
                      advice);
}

/* An id is a number, unless its `name` has a start. */
typedef struct row_id {
    uint64_t number;
    text_span name;
    char buffer[SPELLING_BYTES];
} row_id;

static weir_status read_id(const arrow_reader *reader, column_role end, arrow_row row, row_id *id,
                           bool *missing, weir_error *error) {
    const weir_import_options *options = reader->job->options;
    arrow_cell cell;
    cell_state state = arrow_locate(&reader->columns[end], row.batch, row.index, &cell);
    if (state == CELL_PRESENT && arrow_is_integer(cell.type)) {
        wide_integer value = arrow_integer(cell);
        id->number = (uint64_t)value;
        id->name = value == id->number ? (text_span){0} : arrow_spell(cell, id->buffer);
        return value == id->number || id->name.start
                   ? WEIR_OK
                   : fail_cell(reader, end, row, "does not fit 64 bits", " (cast it to string)",
                               error);
    }
    if (state == CELL_PRESENT)
        id->name = arrow_spell(cell, id->buffer);
    if (state == CELL_DAMAGED || (state == CELL_PRESENT && !id->name.start))
        return fail_cell(reader, end, row, "points outside its buffers", "", error);
    if (state == CELL_NULL || field_length(id->name) == 0) {
        *missing = true;
        return options->skip_missing
                   ? WEIR_OK
                   : fail_cell(reader, end, row, state == CELL_NULL ? "is null" : "is empty",
                               ", and so is no id (--skip-missing skips such rows)", error);
    }
    const char *fault = field_id_fault(id->name);
    if (options->bipartite && field_length(id->name) == WEIR_MAX_NAME)
        fault = "is too long to have the letter for its side";
    return fault ? fail_cell(reader, end, row, fault, "", error) : WEIR_OK;
}

static weir_status read_weight(const arrow_reader *reader, arrow_worker *worker, column_role role,
                               arrow_row row, double *weight, weir_error *error) {
    bool two_way = reader->columns[ROLE_REVERSE].child >= 0;
    arrow_cell cell;
    if (reader->columns[role].child < 0)
        return WEIR_OK;
    cell_state state = arrow_locate(&reader->columns[role], row.batch, row.index, &cell);
    double value = state == CELL_PRESENT ? arrow_real(cell) : NAN;
    bool refused = value < 0 && reader->job->options->refuse_negative && !two_way;
    if (isfinite(value) && !refused)
        *weight = value;
    else if (reader->dialect->weights_may_go)
        worker->bad_weight = true;
    else
        return fail_cell(reader, role, row,
                         state == CELL_NULL ? "is null, and so is no weight"
                         : isfinite(value)  ? "is a negative weight, which this job cannot use"
                                            : "is not a finite weight",
                         two_way ? "" : " (--unweighted ignores weights)", error);
    return WEIR_OK;
}

static weir_status check_direction(const arrow_reader *reader, arrow_row row, weir_error *error) {
    arrow_cell cell;
    char buffer[SPELLING_BYTES];
    if (reader->columns[ROLE_TYPE].child < 0 ||
        arrow_locate(&reader->columns[ROLE_TYPE], row.batch, row.index, &cell) != CELL_PRESENT)
        return WEIR_OK;
    text_span said = arrow_spell(cell, buffer);
    if (!said.start ||
        !field_is_among(said, reader->dialect->undirected ? "directed" : "undirected"))
        return WEIR_OK;
    return fail_cell(reader, ROLE_TYPE, row, "gives another direction than the table opens with",
                     " (give --directed or --undirected, for all the edges)", error);
}

static weir_status put_edge(const arrow_reader *reader, arrow_worker *worker, row_id ids[2],
                            bool back, double weight, weir_error *error) {
    spool *spool = reader->job->spool;
    bool bipartite = reader->job->options->bipartite;
    if (!bipartite && !ids[0].name.start && !ids[1].name.start)
        return spool_put(spool, &worker->batch,
                         (weir_arc){ids[back].number, ids[!back].number, weight}, error);
    text_span names[2];
    for (unsigned end = 0; end < 2; end++) {
        row_id *id = &ids[end];
        names[end] = id->name.start
                         ? id->name
                         : (text_span){id->buffer, decimal_integer(id->buffer, id->number)};
        if (!bipartite)
            continue;
        char *sided = worker->sided[end];
        *sided = end ? COLUMN_SIDE : ROW_SIDE;
        names[end] =
            (text_span){sided, mempcpy(sided + 1, names[end].start, field_length(names[end]))};
    }
    return spool_put_named(spool, &worker->batch, names[back], names[!back], weight, error);
}

static weir_status take_row(const arrow_reader *reader, arrow_worker *worker, arrow_row row,
                            weir_error *error) {
    row_id ids[2];
    ids[0].name = ids[1].name = (text_span){0};
    ids[0].number = ids[1].number = 0;
    bool missing = false;
    for (column_role end = 0; end < reader->ends; end++)
        TRY(read_id(reader, end, row, &ids[end], &missing, error));
    worker->tallies.missing += missing;
    if (missing)
        return WEIR_OK;
    double weight = 1, reverse = -1;
    TRY(read_weight(reader, worker, ROLE_WEIGHT, row, &weight, error));
    TRY(read_weight(reader, worker, ROLE_REVERSE, row, &reverse, error));
    TRY(check_direction(reader, row, error));
    if (reader->job->evidence->sides && reader->ends == 2 &&
        arrow_is_integer(&reader->columns[ROLE_SOURCE].type) &&
        arrow_is_integer(&reader->columns[ROLE_TARGET].type))
        evidence_see_ends(reader->job->evidence, ids[0].number, ids[1].number);
    /* In pgRouting, a negative cost says that there is no edge that way. */
    if (weight >= 0 || reader->columns[ROLE_REVERSE].child < 0)
        TRY(put_edge(reader, worker, ids, false, weight, error));
    return reverse >= 0 ? put_edge(reader, worker, ids, true, reverse, error) : WEIR_OK;
}

static weir_status take_rows(const arrow_reader *reader, arrow_worker *worker, arrow_row row,
                             uint32_t count, weir_error *error) {
    edge_batch *batch = &worker->batch;
    if (reader->plain && !batch->named && count > BATCH_EDGES - batch->count)
        TRY(spool_add(reader->job->spool, batch, error));
    if (take_plain_rows(reader, batch, row, count))
        return batch->count == BATCH_EDGES ? spool_add(reader->job->spool, batch, error) : WEIR_OK;
    for (; count > 0; count--, row.index++, row.number++)
        TRY(take_row(reader, worker, row, error));
    return WEIR_OK;
}

/* A ticket is for BATCH_EDGES rows of the group, which may lie in several of its batches. */
static weir_status take_ticket(const arrow_reader *reader, arrow_worker *worker,
                               weir_error *error) {
    const batch_group *group = reader->taken;
    uint64_t next = worker->ticket * BATCH_EDGES, end = MIN(next + BATCH_EDGES, group->rows);
    uint64_t above = 0;
    for (const struct ArrowArray *batch = group->batches; next < end; batch++) {
        uint64_t stop = MIN(above + (uint64_t)batch->length, end);
        if (next < stop) {
            arrow_row row = {batch, (int64_t)(next - above), group->first + next + 1};
            TRY(take_rows(reader, worker, row, (uint32_t)(stop - next), error));
            next = stop;
        }
        above += (uint64_t)batch->length;
    }
    return WEIR_OK;
}

/* A ticket that was claimed is finished, so the earliest failure in the table is always met. */
static weir_status take_task(team *team, unsigned index, void *data, weir_error *error) {
    arrow_reader *reader = data;
    arrow_worker *worker = &reader->workers[index];
    if (index == 0)
        (void)arrow_table_fetch(&reader->table, reader->next, reader->worker_count * ROWS_A_WORKER,
                                &reader->fetch_failure);
    while (!reader->stopped &&
           (worker->ticket = team_claim(team)) * BATCH_EDGES < reader->taken->rows) {
        TRY(team_check(team, error));
        if (take_ticket(reader, worker, &worker->failure) != WEIR_OK)
            reader->stopped = true;
    }
    return WEIR_OK;
}

static weir_status take_group(arrow_reader *reader, weir_error *error) {
    for (column_role role = 0; role < ROLES; role++)
        TRY(arrow_check_group(&reader->table, reader->taken, &reader->columns[role], error));
    uint64_t tickets = divide_up(reader->taken->rows, BATCH_EDGES);
    TRY(team_offer(reader->table.context,
                   (unsigned)MIN(reader->worker_count, tickets + !reader->table.ended), take_task,
                   reader, error));
    const arrow_worker *failed = NULL;
    for (const arrow_worker *worker = reader->workers;
         worker < reader->workers + reader->worker_count; worker++)
        if (worker->failure.status && (!failed || worker->ticket < failed->ticket))
            failed = worker;
    if (failed || reader->fetch_failure.status)
        return fail_with(error, failed ? &failed->failure : &reader->fetch_failure);
    disk_watch_progress(reader->job->text->watch, -1);
    return weir_report_progress(reader->table.context, "reading", -1, error);
}

static bool is_plain(const arrow_reader *reader) {
    const arrow_column *columns = reader->columns;
    bool plain = reader->ends == 2 && !reader->job->options->bipartite &&
                 columns[ROLE_TYPE].child < 0 && columns[ROLE_REVERSE].child < 0;
    for (column_role role = 0; role <= ROLE_WEIGHT; role++)
        plain &= columns[role].keys.width == 0 &&
                 (role == ROLE_WEIGHT || columns[role].type.kind == ARROW_SIGNED ||
                  columns[role].type.kind == ARROW_UNSIGNED);
    return plain;
}

static weir_status start_workers(arrow_reader *reader, weir_error *error) {
    arena *arena = &reader->job->text->arena;
    uint64_t pieces = reader->table.ended ? divide_up(reader->table.rows, BATCH_EDGES) : UINT64_MAX;
    reader->worker_count =
        team_size(arena->context, budget_spare(arena->context, 0),
                  sizeof(arrow_worker) + BUDGET_ALIGNMENT, MIN(pieces, MOST_WORKERS));
    reader->workers = arena_take(arena, reader->worker_count, sizeof(arrow_worker));
    TRY(arena_check(arena, error));
    for (unsigned i = 0; i < reader->worker_count; i++) {
        reader->workers[i].batch.vertices_only = reader->ends == 1;
        reader->workers[i].batch.weighted = reader->job->reading.weighted;
    }
    return WEIR_OK;
}

static weir_status sum_up(const arrow_reader *reader, weir_error *error) {
    reader_job *job = reader->job;
    row_tallies tallies = {0};
    for (arrow_worker *worker = reader->workers; worker < reader->workers + reader->worker_count;
         worker++) {
        TRY(spool_add(job->spool, &worker->batch, error));
        tallies_add(&tallies, &worker->tallies);
        if (worker->bad_weight)
            snprintf(job->reading.weight_doubt, WEIR_MAX_DOUBT, WEIGHTS_NOT_ALL_NUMBERS);
    }
    tallies.rows = reader->table.rows - tallies.missing;
    return evidence_end(job->evidence, job, reader->dialect, &tallies, error);
}

static weir_status read_table(arrow_reader *reader, arrow_import *import, table_kind kind,
                              weir_error *error) {
    arrow_roles *roles = kind == TABLE_EDGES ? &import->edges : &reader->list;
    arrow_table *table = &reader->table;
    TRY(arrow_roles_assign(roles, reader->job, table, kind, reader->columns, error));
    for (column_role end = 0; end <= ROLE_TARGET && reader->columns[end].child >= 0; end++)
        id_type_add(table->rows > 0 ? &import->ids : &import->empty_ids,
                    reader->job->options->bipartite ? "u" : reader->columns[end].type.name);
    if (table->rows == 0)
        return WEIR_OK;
    reader->dialect = &roles->dialect;
    reader->ends = kind == TABLE_EDGES ? 2 : 1;
    reader->plain = is_plain(reader);
    TRY(evidence_begin(reader->job->evidence, reader->job, reader->dialect, error));
    TRY(start_workers(reader, error));
    for (unsigned turn = 0; table->groups[turn].count > 0; turn = !turn) {
        reader->taken = &table->groups[turn];
        reader->next = &table->groups[!turn];
        TRY(take_group(reader, error));
        batch_group_release(reader->taken);
    }
    return sum_up(reader, error);
}

weir_status arrow_read(arrow_import *import, reader_job *job, table_kind kind,
                       struct ArrowArrayStream *stream, weir_file_format format,
                       weir_error *error) {
    arena *arena = &job->text->arena;
    arrow_reader *reader = arena_take(arena, 1, sizeof *reader);
    TRY(arena_check(arena, error));
    reader->job = job;
    reader->table.context = arena->context;
    reader->table.name = job->text->name;
    reader->table.is_file = !stream;
    reader->table.format = format;
    if (stream) {
        reader->table.stream = *stream;
        stream->release = NULL;
    }
    weir_status status = read_table(reader, import, kind, error);
    arrow_table_close(&reader->table);
    return status;
}
