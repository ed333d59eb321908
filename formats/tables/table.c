/* Reads tables of edges, and of vertices, into the spool.
 *
 * Most lines are plain numbers or bare names with one separator between them, and two tight loops
 * take those. They never complain: they leave any other line to row_read, which would read a plain
 * one alike. */
#include "fail.h"
#include "numbers.h"
#include "row.h"

#include <inttypes.h>

/* How many rows of some sort were seen. A worker's chunks rise, so its first is its earliest. */
typedef struct row_tally {
    uint64_t count, first_line;
} row_tally;

typedef struct table_worker {
    edge_batch batch;
    unquoter unquoter;
    uint64_t rows, missing, headers;
    row_tally named, marked;
} table_worker;

typedef struct table_reader {
    row_layout layout;
    spool *spool;
    table_worker *workers;
    bool bare;  /* the loop for bare names applies */
    bool plain; /* so does that for numbers: the ends and any weight are the first columns */
    unsigned least_bare_cells, most_plain_cells;
} table_reader;

static void tally_add(row_tally *total, row_tally more) {
    if (more.count > 0 && (total->count == 0 || more.first_line < total->first_line))
        total->first_line = more.first_line;
    total->count += more.count;
}

/* The start of the next line, if only numbers that play no role follow the `cells` before `next`.
 * Otherwise NULL. */
static const char *finish_numeric_line(const table_reader *reader, const char *next,
                                       unsigned cells) {
    while (*next == reader->layout.dialect.separator) {
        const char *start = ++next;
        while (is_digit(*next) || *next == '.')
            next++;
        if (next == start)
            break;
        cells++;
    }
    if (cells < reader->layout.least_cells || cells > reader->most_plain_cells)
        return NULL;
    return past_line_end(next);
}

/* Takes lines until one is not plain, or the chunk or the batch is at its end. */
TEMPLATE void take_numeric_lines(const table_reader *reader, text_chunk *chunk, edge_batch *batch,
                                 bool weighted) {
    const char separator = reader->layout.dialect.separator;
    const unsigned cells = weighted ? 3 : 2;
    const bool enough = cells >= reader->layout.least_cells;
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

static weir_status put_row(const table_reader *reader, table_worker *worker, const table_row *row,
                           weir_error *error) {
    weir_arc edge = {.weight = row->weight};
    worker->rows++;
    if (worker->named.count == 0) {
        if (scan_id(row->source.start, &edge.source) == row->source.end &&
            scan_id(row->target.start, &edge.target) == row->target.end)
            return spool_put(reader->spool, &worker->batch, edge, error);
        worker->named = (row_tally){1, row->line};
    }
    return spool_put_named(reader->spool, &worker->batch, row->source, row->target, row->weight,
                           error);
}

/* The first byte that is the separator or is below `least`, which must be past the line ends. */
TEMPLATE const char *scan_cell(const char *next, char separator, uint8_t least) {
    for (;; next += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, next, sizeof word);
        uint64_t other = word ^ ((uint8_t)separator * EVERY_BYTE);
        /* A borrow spoils only bytes after the first that is found. */
        uint64_t found = (((word - least * EVERY_BYTE) & ~word) | ((other - EVERY_BYTE) & ~other)) &
                         (0x80 * EVERY_BYTE);
        if (found)
            return next + __builtin_ctzll(found) / 8;
    }
}

/* Reads a line whose cells are neither quoted nor padded, and returns the start of the next. For
 * any other line, NULL. */
TEMPLATE const char *read_bare_line(const table_reader *reader, const char *line, table_row *row) {
    const row_layout *layout = &reader->layout;
    const unsigned *column = layout->columns.of;
    const char separator = layout->dialect.separator;
    /* Where a comment may follow a row, a blank or a mark stops the scan too. */
    const uint8_t least = layout->dialect.numeric ? '%' + 1 : '\r' + 1;
    if (*line == '#' || *line == '%' || *line == '\xef')
        return NULL;
    const char *end;
    unsigned cells = 0;
    for (const char *start = line;; start = end + 1) {
        end = scan_cell(start, separator, least);
        if (end == start ? separator == BLANKS : *start == '"' || *start == ' ' || end[-1] == ' ')
            return NULL;
        table_cell cell = {{start, end}, false};
        if (cells == column[ROLE_SOURCE] || cells == column[ROLE_TARGET]) {
            if (cell_is_missing(cell) || end - start > WEIR_MAX_NAME)
                return NULL;
            *(cells == column[ROLE_SOURCE] ? &row->source : &row->target) = cell.text;
        } else if (cells == column[ROLE_WEIGHT]) {
            if (!layout->weighted || end == start || scan_decimal(start, &row->weight) != end)
                return NULL;
        }
        cells++;
        if (*end != separator)
            break;
    }
    if (cells < reader->least_bare_cells || cells > layout->most_cells ||
        row_repeats_header(layout, (text_span){line, end}))
        return NULL;
    return past_line_end(end);
}

/* Takes lines until one is not bare, or the chunk is at its end. */
static weir_status take_bare_lines(const table_reader *reader, table_worker *worker,
                                   text_chunk *chunk, weir_error *error) {
    text_span nothing = {chunk->next, chunk->next};
    table_row row = {.source = nothing, .target = nothing, .weight = 1};
    for (const char *next;
         chunk->next < chunk->end && (next = read_bare_line(reader, chunk->next, &row));) {
        row.line = chunk->line++;
        chunk->next = next;
        TRY(put_row(reader, worker, &row, error));
    }
    return WEIR_OK;
}

static weir_status take_row(const table_reader *reader, table_worker *worker, text_chunk *chunk,
                            weir_error *error) {
    table_row row;
    TRY(row_read(&reader->layout, &worker->unquoter, chunk, &row, error));
    tally_add(&worker->marked, (row_tally){row.marked, row.line});
    worker->missing += row.sort == ROW_MISSING;
    worker->headers += row.sort == ROW_HEADER;
    return row.sort == ROW_DATA ? put_row(reader, worker, &row, error) : WEIR_OK;
}

static weir_status take_chunk(void *data, unsigned index, text_chunk chunk, weir_error *error) {
    const table_reader *reader = data;
    table_worker *worker = &reader->workers[index];
    edge_batch *batch = &worker->batch;
    while (chunk.next < chunk.end) {
        if (reader->plain && !batch->named) {
            uint32_t before = batch->count;
            if (reader->layout.weighted)
                take_numeric_lines(reader, &chunk, batch, true);
            else
                take_numeric_lines(reader, &chunk, batch, false);
            worker->rows += batch->count - before;
            if (batch->count == BATCH_EDGES) {
                TRY(spool_add(reader->spool, batch, error));
                continue;
            }
        } else if (reader->bare) {
            TRY(take_bare_lines(reader, worker, &chunk, error));
        }
        if (chunk.next < chunk.end)
            TRY(take_row(reader, worker, &chunk, error));
    }
    return WEIR_OK;
}

static void plan_tight_loops(table_reader *reader) {
    const row_layout *layout = &reader->layout;
    const unsigned *column = layout->columns.of;
    unsigned weight = layout->weighted ? column[ROLE_WEIGHT] : 0;
    reader->bare = layout->kind == TABLE_EDGES && layout->decimal_mark != ',' &&
                   column[ROLE_TYPE] == NO_COLUMN && column[ROLE_SOURCE] != column[ROLE_TARGET] &&
                   column[ROLE_WEIGHT] != column[ROLE_SOURCE] &&
                   column[ROLE_WEIGHT] != column[ROLE_TARGET];
    unsigned last = MAX(column[ROLE_SOURCE], column[ROLE_TARGET]);
    last = MAX(last, weight);
    reader->least_bare_cells = MAX(layout->least_cells, last + 1);
    reader->plain = reader->bare && column[ROLE_SOURCE] == 0 && column[ROLE_TARGET] == 1 &&
                    layout->dialect.separator != '.' && layout->most_cells >= 2 &&
                    (!layout->weighted || (weight == 2 && layout->most_cells > 2));
    reader->most_plain_cells = layout->weights_barred ? 2 : layout->most_cells;
}

static void sum_up(const table_reader *reader, unsigned workers, reading *reading) {
    row_tally named = {0}, marked = {0};
    for (const table_worker *worker = reader->workers; worker < reader->workers + workers;
         worker++) {
        reading->has_edges |= reader->layout.kind == TABLE_EDGES && worker->rows > 0;
        reading->missing_rows += worker->missing;
        reading->title_lines += worker->headers;
        tally_add(&named, worker->named);
        tally_add(&marked, worker->marked);
    }
    reading->named_line = named.first_line;
    if (marked.count > 0 && named.count > 0)
        reading_remark(reading,
                       "took %" PRIu64 " line%s beginning with # or %%, from line %" PRIu64
                       ", for %s",
                       marked.count, plural(marked.count), marked.first_line,
                       reader->layout.dialect.numeric
                           ? "comments, as the file opens with numbers (put such an id in quotes)"
                           : "data (a space after the mark makes a comment)");
}

static weir_status read_table(reader_job *job, table_kind kind, weir_error *error) {
    text_file *text = job->text;
    table_reader reader = {.spool = job->spool};
    unquoter first;
    TRY(unquoter_open(&first, &text->arena, error));
    TRY(row_layout_find(job, kind, &first, &reader.layout, error));
    if (reader.layout.empty)
        return WEIR_OK;
    plan_tight_loops(&reader);

    unsigned workers =
        text_workers(text, sizeof(table_worker) + UNQUOTER_BYTES + 2 * BUDGET_ALIGNMENT);
    reader.workers = arena_take(&text->arena, workers, sizeof(table_worker));
    TRY(arena_check(&text->arena, error));
    reader.workers[0].unquoter = first;
    for (unsigned i = 0; i < workers; i++) {
        reader.workers[i].batch.vertices_only = kind == TABLE_VERTICES;
        reader.workers[i].batch.weighted = reader.layout.weighted;
        if (i > 0)
            TRY(unquoter_open(&reader.workers[i].unquoter, &text->arena, error));
    }
    TRY(text_visit(text, workers, take_chunk, &reader, error));
    for (unsigned i = 0; i < workers; i++)
        if (reader.workers[i].batch.count > 0)
            TRY(spool_add(reader.spool, &reader.workers[i].batch, error));
    sum_up(&reader, workers, &job->reading);
    return WEIR_OK;
}

static weir_status read_edge_table(reader_job *job, weir_error *error) {
    return read_table(job, TABLE_EDGES, error);
}

const input_format table_format = {.title = "edge list", .read = read_edge_table};

/* The options for columns and a header are about the edges. */
weir_status read_vertex_table(reader_job *job, weir_error *error) {
    const weir_import_options options = {.delimiter = job->options->delimiter,
                                         .skip_missing = job->options->skip_missing};
    reader_job list = *job;
    list.options = &options;
    TRY(read_table(&list, TABLE_VERTICES, error));
    job->reading = list.reading;
    return WEIR_OK;
}
