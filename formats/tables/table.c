/* Reads tables of edges, and of vertices, into the spool.
 *
 * Most lines are plain numbers or names with one separator between them, and tight loops take
 * those. They never complain: they leave any other line to row_read, which would read a plain one
 * alike. */
#include "evidence.h"
#include "fail.h"
#include "numbers.h"

#include <stdio.h>

typedef struct table_worker {
    edge_batch batch;
    row_reader rows;
    row_tallies tallies;
    char sided[2][ID_BUFFER];
} table_worker;

typedef struct table_reader {
    reader_job *job;
    dialect dialect;
    table_worker *workers;
    bool plain; /* the tight loop applies: the ends and any weight are the first columns */
    unsigned least_plain_cells, most_plain_cells;
} table_reader;

/* The start of the next line, if only numbers that play no role follow the `cells` before `next`.
 * Otherwise NULL. */
static const char *finish_numeric_line(const table_reader *reader, const char *next,
                                       unsigned cells) {
    while (*next == reader->dialect.separator) {
        const char *start = ++next;
        while (is_digit(*next) || *next == '.')
            next++;
        if (next == start)
            break;
        cells++;
    }
    if (cells < reader->least_plain_cells || cells > reader->most_plain_cells)
        return NULL;
    return past_line_end(next);
}

/* Takes lines until one is not plain, or the chunk or the batch is at its end. */
TEMPLATE void take_numeric_lines(const table_reader *reader, text_chunk *chunk, edge_batch *batch,
                                 bool weighted) {
    const char separator = reader->dialect.separator;
    const unsigned cells = weighted ? 3 : 2;
    const bool enough = cells >= reader->least_plain_cells;
    const char *line = chunk->next, *last = chunk->end;
    uint32_t count = batch->count;
    for (; line < last && count < BATCH_EDGES; count++) {
        const char *start = line, *end = scan_id(start, &batch->sources[count]);
        if (end == start || *end != separator)
            break;
        start = end + 1;
        end = scan_id(start, &batch->targets[count]);
        if (weighted) {
            if (end == start || *end != separator)
                break;
            start = end + 1;
            end = scan_decimal(start, &batch->weights[count]);
        }
        if (end == start)
            break;
        end = *end == '\n' && enough ? end + 1 : finish_numeric_line(reader, end, cells);
        if (!end)
            break;
        line = end;
    }
    chunk->next = line;
    chunk->line += count - batch->count;
    batch->count = count;
}

/* Returns the end of an id that needs none of row_read's care, or else `start`. */
static inline const char *scan_name(const table_reader *reader, unsigned end, const char *start) {
    if (reader->dialect.ids[end].numeric)
        return scan_id(start, &(uint64_t){0});
    const char *next = scan_to(start, reader->dialect.separator, ' ');
    bool plain = is_digit(*start) || is_letter(*start) || (end == 1 && (uint8_t)*start > 127);
    return plain && next > start && next[-1] != ' ' && next - start <= WEIR_MAX_NAME &&
                   (*start != 'N' || next - start > 4)
               ? next
               : start;
}

/* Likewise for a batch that is named, which may be written out meanwhile. */
static weir_status take_named_lines(const table_reader *reader, table_worker *worker,
                                    text_chunk *chunk, weir_error *error) {
    const dialect *dialect = &reader->dialect;
    for (; chunk->next < chunk->end; chunk->line++, worker->tallies.rows++) {
        text_span source = {chunk->next, scan_name(reader, 0, chunk->next)};
        if (source.end == source.start || *source.end != dialect->separator)
            break;
        text_span target = {source.end + 1, scan_name(reader, 1, source.end + 1)};
        const char *end = target.end;
        double weight = 1;
        if (end == target.start ||
            (dialect->weighted && (*end != dialect->separator ||
                                   (end = scan_decimal(end + 1, &weight)) == target.end + 1)))
            break;
        const char *next = finish_numeric_line(reader, end, 2U + dialect->weighted);
        if (!next ||
            is_header_of(dialect, is_line_end(*end) ? (text_span){source.start, end}
                                                    : first_line(*chunk).span) ||
            evidence_awaits(reader->job->evidence, source, target))
            break;
        TRY(spool_put_named(reader->job->spool, &worker->batch, source, target, weight, error));
        chunk->next = next;
    }
    return WEIR_OK;
}

static weir_status put_edge(const table_reader *reader, table_worker *worker, const table_row *row,
                            bool back, weir_error *error) {
    spool *spool = reader->job->spool;
    double weight = back ? row->reverse_weight : row->weight;
    text_span ids[2] = {row->ids[0], row->ids[1]};
    if (reader->job->options->bipartite) {
        for (unsigned end = 0; end < 2; end++) {
            char *name = worker->sided[end];
            if (field_length(ids[end]) == WEIR_MAX_NAME)
                return text_fail(
                    reader->job->text, row->line.number, error,
                    "with the letter for its side, an id is past the limit of %d bytes",
                    WEIR_MAX_NAME);
            *name = end ? COLUMN_SIDE : ROW_SIDE;
            ids[end] = (text_span){name, mempcpy(name + 1, ids[end].start, field_length(ids[end]))};
        }
    } else if (!worker->batch.named && row->id_sorts[0] == ID_INTEGER &&
               row->id_sorts[1] == ID_INTEGER) {
        return spool_put(spool, &worker->batch,
                         (weir_arc){row->numbers[back], row->numbers[!back], weight}, error);
    }
    return spool_put_named(spool, &worker->batch, ids[back], ids[!back], weight, error);
}

static weir_status take_row(const table_reader *reader, table_worker *worker, text_chunk *chunk,
                            weir_error *error) {
    table_row row;
    TRY(row_read(&worker->rows, chunk, &row, error));
    TRY(evidence_see_row(reader->job->evidence, &row, &worker->tallies, error));
    if (row.sort != ROW_DATA)
        return WEIR_OK;
    for (unsigned end = 0; end < 2; end++)
        if (row.id_sorts[end] == ID_RESPELLED && *row.ids[end].start != '-')
            row.id_sorts[end] = ID_INTEGER;
    if (reader->dialect.columns[ROLE_REVERSE] == NO_COLUMN)
        return put_edge(reader, worker, &row, false, error);
    /* In pgRouting, a negative cost says that there is no edge that way. */
    if (row.weight >= 0)
        TRY(put_edge(reader, worker, &row, false, error));
    return row.reverse_weight >= 0 ? put_edge(reader, worker, &row, true, error) : WEIR_OK;
}

static weir_status take_chunk(void *data, unsigned index, text_chunk chunk, weir_error *error) {
    const table_reader *reader = data;
    table_worker *worker = &reader->workers[index];
    edge_batch *batch = &worker->batch;
    while (chunk.next < chunk.end) {
        if (reader->plain && !batch->named) {
            uint32_t before = batch->count;
            if (reader->dialect.weighted)
                take_numeric_lines(reader, &chunk, batch, true);
            else
                take_numeric_lines(reader, &chunk, batch, false);
            worker->tallies.rows += batch->count - before;
            evidence_see_numbers(reader->job->evidence, batch, before);
            if (batch->count == BATCH_EDGES) {
                TRY(spool_add(reader->job->spool, batch, error));
                continue;
            }
        } else if (reader->plain && !reader->dialect.numeric &&
                   worker->tallies.of[TALLY_TEXT].count > 0) {
            TRY(take_named_lines(reader, worker, &chunk, error));
        }
        if (chunk.next < chunk.end)
            TRY(take_row(reader, worker, &chunk, error));
    }
    return WEIR_OK;
}

static void plan_tight_loop(table_reader *reader) {
    const dialect *dialect = &reader->dialect;
    const unsigned *column = dialect->columns;
    bool barred = !dialect->weighted && column[ROLE_WEIGHT] != NO_COLUMN;
    reader->least_plain_cells = dialect->most_cells == UINT_MAX ? 2 : dialect->width;
    reader->most_plain_cells = barred ? 2 : dialect->most_cells;
    reader->plain = column[ROLE_SOURCE] == 0 && column[ROLE_TARGET] == 1 &&
                    column[ROLE_REVERSE] == NO_COLUMN && !reader->job->options->bipartite &&
                    dialect->separator != '.' && dialect->decimal_mark != ',' &&
                    (!dialect->weighted || column[ROLE_WEIGHT] == 2) &&
                    dialect->most_cells >= 2U + dialect->weighted;
}

static weir_status sum_up(const table_reader *reader, unsigned workers, weir_error *error) {
    reading *reading = &reader->job->reading;
    row_tallies tallies = {0};
    for (table_worker *worker = reader->workers; worker < reader->workers + workers; worker++) {
        TRY(spool_add(reader->job->spool, &worker->batch, error));
        tallies_add(&tallies, &worker->tallies);
        if (worker->rows.bad_weight)
            snprintf(reading->weight_doubt, sizeof reading->weight_doubt, WEIGHTS_NOT_ALL_NUMBERS);
    }
    return evidence_end(reader->job->evidence, reader->job, &reader->dialect, &tallies, error);
}

static weir_status read_table(reader_job *job, table_kind kind, weir_error *error) {
    text_file *text = job->text;
    table_reader reader = {.job = job};
    bool follows = kind == TABLE_EDGES && *job->evidence->earlier_name;
    TRY(sniff(job, kind, follows ? &job->evidence->earlier : NULL, &reader.dialect, error));
    if (job->reading.declared_edges)
        reader_go_alone(job);
    if (reader.dialect.empty)
        return WEIR_OK;
    text_skip_to(text, reader.dialect.body);
    text->end_of_rows = tokenizer_end_of_rows;
    text->separator = reader.dialect.separator;
    plan_tight_loop(&reader);
    TRY(evidence_begin(job->evidence, job, &reader.dialect, error));
    unsigned workers = text_workers(text, sizeof(table_worker) + BUDGET_ALIGNMENT);
    reader.workers = arena_take(&text->arena, workers, sizeof(table_worker));
    TRY(arena_check(&text->arena, error));
    for (table_worker *worker = reader.workers; worker < reader.workers + workers; worker++) {
        worker->batch.vertices_only = kind == TABLE_VERTICES;
        worker->batch.weighted = job->reading.weighted;
        worker->rows.dialect = &reader.dialect;
        worker->rows.job = job;
    }
    TRY(text_visit(text, workers, take_chunk, &reader, error));
    return sum_up(&reader, workers, error);
}

static weir_status read_edge_table(reader_job *job, weir_error *error) {
    return read_table(job, TABLE_EDGES, error);
}

const input_format table_format = {.title = "edge list", .read = read_edge_table};

/* The options for columns, a header and direction are about the edges. */
weir_status read_vertex_table(reader_job *job, weir_error *error) {
    const weir_import_options options = {.build.direction = WEIR_DIRECTED,
                                         .delimiter = job->options->delimiter,
                                         .skip_missing = job->options->skip_missing,
                                         .text_ids = job->options->text_ids};
    reader_job list = {job->text, &options, job->spool, .evidence = job->evidence};
    TRY(read_table(&list, TABLE_VERTICES, error));
    job->reading = list.reading;
    return WEIR_OK;
}
