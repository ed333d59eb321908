/* Reads entry lines into the spool.
 *
 * Most lines are plain numbers between blanks, and scan_plain takes those. It never complains: it
 * leaves any other line to read_line, which would read a plain one alike. */
#include "entries.h"

#include "context.h"
#include "fail.h"
#include "numbered.h"
#include "numbers.h"

typedef struct entry_worker {
    edge_batch batch;
    uint64_t entries;
    bool has_values;
    uint64_t row, column; /* of a dense matrix's next cell */
} entry_worker;

typedef struct entry_reader {
    const reader_job *job;
    entry_layout layout;
    uint64_t least_id, last_row, last_column;
    bool weights; /* they are wanted */
    entry_worker *workers;
} entry_reader;

typedef struct entry {
    weir_arc arc;
    unsigned values;
} entry;

bool entry_opens_with(text_span word, const char *letters) {
    return letters && field_length(word) > 0 && is_letter(*word.start) &&
           strchr(letters, lower_case(*word.start)) &&
           (field_length(word) == 1 || !is_letter(word.start[1]));
}

TEMPLATE const char *skip_blanks(const char *next) {
    while (is_blank(*next))
        next++;
    return next;
}

/* These two return the start of the next word or the line end, and NULL if they read nothing. */
TEMPLATE const char *scan_plain_id(const char *start, uint64_t least, uint64_t last, uint64_t *id) {
    const char *end = scan_digits(start, id);
    return end == start || *end > ' ' || *id < least || *id > last ? NULL : skip_blanks(end);
}

TEMPLATE const char *scan_plain_value(const entry_reader *reader, const char *start,
                                      double *value) {
    bool negative = *start == '-' && !reader->job->options->refuse_negative;
    const char *digits = start + negative, *end = scan_decimal(digits, value);
    if (end == digits || *end > ' ')
        return NULL;
    *value = negative ? -*value : *value;
    return skip_blanks(end);
}

/* The start of the next line, or NULL if this one is not plain. */
TEMPLATE const char *scan_plain(const entry_reader *reader, const char *next, entry *entry) {
    const entry_layout *layout = &reader->layout;
    next = skip_blanks(layout->letter && next[0] == layout->letter && next[1] == ' ' ? next + 2
                                                                                     : next);
    next = scan_plain_id(next, reader->least_id, reader->last_row, &entry->arc.source);
    if (next)
        next = scan_plain_id(next, reader->least_id, reader->last_column, &entry->arc.target);
    for (double other; next && *next > ' '; entry->values++)
        next = scan_plain_value(reader, next, entry->values ? &other : &entry->arc.weight);
    if (!next || entry->values < layout->least_values || entry->values > layout->most_values)
        return NULL;
    return past_line_end(next);
}

static weir_status read_id(const entry_reader *reader, uint64_t line, text_span word, uint64_t last,
                           uint64_t *id, weir_error *error) {
    if (!word_integer(word, id))
        return text_fail(reader->job->text, line, error, "id %s is not an unsigned 64-bit integer",
                         field_quote(word).text);
    if (*id < reader->least_id || *id > last)
        return numbered_fail_range(reader->job->text, line, *id, last, reader->layout.size_line,
                                   error);
    return WEIR_OK;
}

/* Sets `found` unless the line is a comment or empty. */
static weir_status read_line(const entry_reader *reader, text_line line, entry *entry, bool *found,
                             weir_error *error) {
    const entry_layout *layout = &reader->layout;
    const word_list words = words_split(line.span);
    *found = words.count > 0 && !entry_opens_with(words.of[0], layout->skipped);
    if (!*found)
        return WEIR_OK;
    unsigned first = layout->letter && word_is(words.of[0], (char[]){layout->letter, 0});
    unsigned numbers = words.count - first;
    const text_span *word = &words.of[first];
    bool fits = numbers >= 2 + layout->least_values && numbers <= 2 + layout->most_values;
    for (unsigned i = 3; fits && reader->weights && i < numbers; i++) {
        double time;
        fits = number_parse_real(word[i], words.separator == ';',
                                 reader->job->text->arena.context->c_locale, &time);
    }
    if (!fits)
        return text_fail(reader->job->text, line.number, error, "expected `%s`, but the line is %s",
                         layout->shape, field_quote(line.span).text);
    *entry = (struct entry){.arc.weight = 1, .values = numbers - 2};
    TRY(read_id(reader, line.number, word[0], reader->last_row, &entry->arc.source, error));
    TRY(read_id(reader, line.number, word[1], reader->last_column, &entry->arc.target, error));
    if (entry->values == 0 || !reader->weights)
        return WEIR_OK;
    return word_weight(reader->job, line.number, word[2], words.separator, &entry->arc.weight,
                       error);
}

static weir_status put_skew(const entry_reader *reader, uint64_t line, edge_batch *batch,
                            weir_arc arc, weir_error *error) {
    TRY(spool_put(reader->job->spool, batch, arc, error));
    if (arc.source == arc.target)
        return WEIR_OK;
    if (batch->weighted && arc.weight > 0 && reader->job->options->refuse_negative)
        return text_fail(reader->job->text, line, error,
                         "the matrix is skew-symmetric, so this entry's mirror has a negative "
                         "weight (--unweighted ignores weights)");
    return spool_put(reader->job->spool, batch, (weir_arc){arc.target, arc.source, 0 - arc.weight},
                     error);
}

TEMPLATE weir_status put_entry(const entry_reader *reader, entry_worker *own, uint64_t line,
                               entry entry, weir_error *error) {
    spool *spool = reader->job->spool;
    own->has_values |= entry.values > 0;
    own->batch.weighted |= entry.values > 0 && reader->weights;
    return reader->layout.bipartite ? numbered_put_bipartite(spool, &own->batch, entry.arc, error)
           : reader->layout.skew    ? put_skew(reader, line, &own->batch, entry.arc, error)
                                    : spool_put(spool, &own->batch, entry.arc, error);
}

/* A cell past the last is only counted, for entries_read to refuse. */
static weir_status take_cell(const entry_reader *reader, text_line line, const word_list *words,
                             weir_error *error) {
    const entry_layout *layout = &reader->layout;
    entry_worker *own = reader->workers;
    entry entry = {{own->row, own->column, 1}, words->count};
    bool present = false;
    bool fits = words->count == layout->least_values;
    for (unsigned i = 0; fits && i < words->count; i++) {
        double value = 0;
        fits = word_real(reader->job, words->of[i], words->separator, &value);
        present |= value != 0;
    }
    if (!fits)
        return text_fail(reader->job->text, line.number, error, "expected `%s`, but the line is %s",
                         layout->shape, field_quote(line.span).text);
    if (reader->weights)
        TRY(word_weight(reader->job, line.number, *words->of, words->separator, &entry.arc.weight,
                        error));
    if (++own->row > layout->rows) {
        own->column++;
        own->row = (layout->triangular ? own->column : 1) + layout->hollow;
    }
    bool within = ++own->entries <= layout->entries;
    return present && within ? put_entry(reader, own, line.number, entry, error) : WEIR_OK;
}

static weir_status take_dense_chunk(void *data, unsigned worker, text_chunk chunk,
                                    weir_error *error) {
    (void)worker;
    for (text_line line; text_next_line(&chunk, &line);) {
        const word_list words = words_split(line.span);
        if (words.count > 0)
            TRY(take_cell(data, line, &words, error));
    }
    return WEIR_OK;
}

static weir_status take_chunk(void *data, unsigned worker, text_chunk chunk, weir_error *error) {
    const entry_reader *reader = data;
    entry_worker *own = &reader->workers[worker];
    for (uint64_t number = chunk.line; chunk.next < chunk.end; number++) {
        entry entry = {.arc.weight = 1};
        const char *next = scan_plain(reader, chunk.next, &entry);
        if (next) {
            chunk.next = next;
        } else {
            text_line line;
            bool found;
            text_next_line(&chunk, &line);
            line.number = number;
            TRY(read_line(reader, line, &entry, &found, error));
            if (!found)
                continue;
        }
        own->entries++;
        TRY(put_entry(reader, own, number, entry, error));
    }
    return WEIR_OK;
}

weir_status entries_read(reader_job *job, const entry_layout *layout, weir_error *error) {
    text_file *text = job->text;
    bool sized = layout->size_line > 0;
    unsigned workers = layout->dense ? 1 : text_workers(text, sizeof(entry_worker));
    entry_reader reader = {.job = job,
                           .layout = *layout,
                           .least_id = sized,
                           .last_row = sized ? layout->rows : UINT64_MAX,
                           .last_column = sized ? layout->columns : UINT64_MAX,
                           .weights = !job->options->unweighted,
                           .workers = arena_take(&text->arena, workers, sizeof(entry_worker))};
    TRY(arena_check(&text->arena, error));
    reader.workers->row = 1U + layout->hollow;
    reader.workers->column = 1;
    TRY(text_visit(text, workers, layout->dense ? take_dense_chunk : take_chunk, &reader, error));
    uint64_t entries = 0;
    for (entry_worker *own = reader.workers; own < reader.workers + workers; own++) {
        entries += own->entries;
        job->reading.weighted |= own->batch.weighted;
        job->reading.has_weights |= own->has_values;
        TRY(spool_add(job->spool, &own->batch, error));
    }
    job->reading.has_edges = entries > 0;
    if (!sized)
        return WEIR_OK;

    if (!layout->counts_twice || 2 * entries != layout->entries)
        TRY(numbered_check_count(job, "entries", entries, layout->entries, layout->size_line,
                                 error));
    edge_batch *batch = &reader.workers->batch;
    if (!layout->bipartite)
        return numbered_add_vertices(job, batch, 0, layout->rows, error);
    TRY(numbered_add_vertices(job, batch, ROW_SIDE, layout->rows, error));
    return numbered_add_vertices(job, batch, COLUMN_SIDE, layout->columns, error);
}
