/* Reads entry lines into the spool.
 *
 * Most lines are plain numbers between blanks, and scan_plain takes those. It never complains: it
 * leaves any other line to read_line, which would read a plain one alike. */
#include "entries.h"

#include "fail.h"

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

/* Puts an entry in the next cell of a dense matrix. */
static void place_cell(const entry_layout *layout, entry_worker *own, entry *entry) {
    entry->arc.source = own->row;
    entry->arc.target = own->column;
    if (++own->row > layout->sizes.rows) {
        own->column++;
        own->row = (layout->triangular ? own->column : 1) + layout->hollow;
    }
}

TEMPLATE weir_status put_entry(const entry_reader *reader, entry_worker *own, uint64_t line,
                               entry entry, weir_error *error) {
    spool *spool = reader->job->spool;
    weir_arc arc = entry.arc;
    own->has_values |= entry.values > 0;
    own->batch.weighted |= entry.values > 0 && reader->weights;
    if (reader->layout.sizes.bipartite)
        return sizes_put_bipartite(spool, &own->batch, arc, error);
    TRY(spool_put(spool, &own->batch, arc, error));
    if (!reader->layout.skew || arc.source == arc.target)
        return WEIR_OK;
    if (own->batch.weighted && arc.weight > 0 && reader->job->options->refuse_negative)
        return text_fail(reader->job->text, line, error,
                         "the matrix is skew-symmetric, so this entry's mirror has a negative "
                         "weight (--unweighted ignores weights)");
    return spool_put(spool, &own->batch, (weir_arc){arc.target, arc.source, 0 - arc.weight}, error);
}

static weir_status read_line(const entry_reader *reader, entry_worker *own, text_line line,
                             weir_error *error) {
    const entry_layout *layout = &reader->layout;
    const text_file *text = reader->job->text;
    const word_list words = words_split(line.span);
    if (words.count == 0 || entry_opens_with(words.of[0], layout->skipped))
        return WEIR_OK;
    unsigned ids = layout->letter && field_is_among(words.of[0], (char[]){layout->letter, 0});
    unsigned first = layout->dense ? 0 : ids + 2;
    entry entry = {.arc.weight = 1, .values = words.count - first};
    bool fits = words.count >= first + layout->least_values && entry.values <= layout->most_values;
    bool zero = layout->dense;
    for (unsigned i = first + !layout->dense;
         fits && (layout->dense || reader->weights) && i < words.count; i++) {
        double value = 0;
        fits =
            number_parse_real(words.of[i], word_spellings(words.separator), text->locale, &value);
        zero &= value == 0;
    }
    if (!fits)
        return text_fail(text, line.number, error, "expected `%s`, but the line is %s",
                         layout->shape, field_quote(line.span).text);
    if (layout->dense)
        place_cell(layout, own, &entry);
    for (unsigned end = 0; end < 2 && !layout->dense; end++)
        TRY(sizes_read_id(&layout->sizes, text, line.number, words.of[ids + end], end,
                          end ? &entry.arc.target : &entry.arc.source, error));
    if (entry.values > 0 && reader->weights)
        TRY(word_weight(reader->job, line.number, words.of[first], words.separator,
                        &entry.arc.weight, error));
    own->entries++;
    return zero ? WEIR_OK : put_entry(reader, own, line.number, entry, error);
}

static weir_status take_chunk(void *data, unsigned worker, text_chunk chunk, weir_error *error) {
    const entry_reader *reader = data;
    entry_worker *own = &reader->workers[worker];
    while (chunk.next < chunk.end) {
        entry entry = {.arc.weight = 1};
        const char *next = reader->layout.dense ? NULL : scan_plain(reader, chunk.next, &entry);
        if (next) {
            chunk.next = next;
            own->entries++;
            TRY(put_entry(reader, own, chunk.line++, entry, error));
        } else {
            text_line line;
            text_next_line(&chunk, &line);
            TRY(read_line(reader, own, line, error));
        }
    }
    return WEIR_OK;
}

weir_status entries_read(reader_job *job, const entry_layout *layout, weir_error *error) {
    text_file *text = job->text;
    const sizes *sizes = &layout->sizes;
    unsigned workers = layout->dense ? 1 : text_workers(text, sizeof(entry_worker));
    entry_reader reader = {.job = job,
                           .layout = *layout,
                           .least_id = sizes->line > 0,
                           .last_row = sizes->line ? sizes->rows : UINT64_MAX,
                           .last_column = sizes->line ? sizes->columns : UINT64_MAX,
                           .weights = !job->options->unweighted,
                           .workers = arena_take(&text->arena, workers, sizeof(entry_worker))};
    TRY(arena_check(&text->arena, error));
    reader.workers->row = 1U + layout->hollow;
    reader.workers->column = 1;
    TRY(text_visit(text, workers, take_chunk, &reader, error));
    uint64_t entries = 0;
    for (entry_worker *own = reader.workers; own < reader.workers + workers; own++) {
        entries += own->entries;
        job->reading.weighted |= own->batch.weighted;
        job->reading.has_weights |= own->has_values;
        TRY(spool_add(job->spool, &own->batch, error));
    }
    job->reading.has_edges = entries > 0;
    if (sizes->line && (!layout->counts_twice || 2 * entries != sizes->entries))
        TRY(sizes_check_count(sizes, job, "entries", entries, sizes->entries, error));
    return sizes_add_vertices(sizes, job, &reader.workers->batch, error);
}
