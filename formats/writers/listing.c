/* Writing a result as lines of text. Each worker formats a page of rows at a time, and they take
 * turns to write. Where names or labels are paged, that goes a batch of rows at a time. */
#include "fail.h"
#include "names.h"
#include "output.h"
#include "result.h"

#include <math.h>

static const struct style {
    char separator;
    const char *no_hops, *no_distance;
    speller *spell;
} styles[] = {
    [WEIR_TSV] = {'\t', "inf", "inf", spell_for_tsv},
    [WEIR_CSV] = {',', "inf", "inf", spell_for_safe_csv},
    [WEIR_CSV_EXACT] = {',', "inf", "inf", spell_for_csv},
    [WEIR_GRAPHALYTICS] = {' ', "9223372036854775807", "Infinity", spell_for_graphalytics}};

/* Reading rows takes about this much of a worker's stack. */
#define STACK_BYTES (3 * STORE_READ_BYTES)

typedef struct page {
    weir_row rows[COLUMN_ROWS];
    uint32_t positions[COLUMN_ROWS];
    pen pen;
} page;

typedef struct listing {
    arena arena;
    weir_output *output;
    weir_result *result;
    const struct style *style;
    unsigned workers;
    page *pages; /* one for each of those */
    text_table names, labels;

    /* The batch. */
    uint32_t first, count;
    uint32_t row_names;         /* how many names a row has: its own, its group's, its parent's */
    uint32_t *named, *labelled; /* the positions to fetch */
} listing;

static void write_row(const listing *listing, const weir_row *row, uint32_t position,
                      uint64_t number, pen *pen) {
    const weir_result *result = listing->result;
    const struct style *style = listing->style;
    weir_kind kind = result->info.kind;
    bool unreached = row->real == INFINITY && kind != WEIR_SCORES;
    uint64_t slot = number * listing->row_names;
    pen_id(pen, &listing->names, slot, row->id);
    pen_byte(pen, style->separator);
    if (unreached)
        pen_words(pen, kind == WEIR_HOPS ? style->no_hops : style->no_distance);
    else if (kind == WEIR_SCORES || kind == WEIR_DISTANCES)
        pen_real(pen, row->real);
    else if (kind == WEIR_GROUPS)
        pen_id(pen, &listing->names, ++slot, row->integer);
    else
        pen_integer(pen, row->integer);
    if (result->info.parents) {
        pen_byte(pen, style->separator);
        if (unreached)
            pen_byte(pen, '-');
        else
            pen_id(pen, &listing->names, ++slot, row->parent);
    }
    if (result->labels) {
        pen_byte(pen, style->separator);
        pen_text(pen, texts_get(&listing->labels, number, position));
    }
    pen_byte(pen, '\n');
}

static weir_status listing_task(team *team, unsigned worker, void *data, weir_error *error) {
    const listing *listing = data;
    page *page = &listing->pages[worker];
    pen *pen = &page->pen;
    pen_start(pen, listing->output, listing->style->spell, error);
    pen->team = team;
    while ((pen->ticket = team_claim(team)) < divide_up(listing->count, COLUMN_ROWS)) {
        uint32_t done = (uint32_t)pen->ticket * COLUMN_ROWS;
        uint32_t count = MIN(listing->count - done, COLUMN_ROWS);
        TRY(result_read(listing->result, listing->first + done, count, page->rows, page->positions,
                        error));
        for (uint32_t i = 0; i < count; i++)
            write_row(listing, &page->rows[i], page->positions[i], done + i, pen);
        TRY(pen_flush(pen));
        team_pass_turn(team);
        if (worker == 0)
            TRY(weir_report_progress(listing->arena.context, "writing",
                                     (listing->first + done) / (double)listing->result->info.rows,
                                     error));
    }
    return WEIR_OK;
}

static weir_status list_positions(listing *listing, weir_error *error) {
    const weir_result *result = listing->result;
    page *page = listing->pages;
    uint32_t *named = listing->named;
    for (uint32_t done = 0, count = 0; done < listing->count; done += count) {
        count = MIN(listing->count - done, COLUMN_ROWS);
        TRY(result_read(result, listing->first + done, count, page->rows,
                        listing->labelled ? listing->labelled + done : NULL, error));
        for (const weir_row *row = page->rows; named && row < page->rows + count; row++) {
            *named++ = (uint32_t)row->id;
            if (result->info.kind == WEIR_GROUPS)
                *named++ = (uint32_t)row->integer;
            if (result->info.parents)
                *named++ = (uint32_t)row->parent;
        }
    }
    return WEIR_OK;
}

/* Cuts the batch to the rows whose texts fit in memory, and fetches those. */
static weir_status fetch_texts(listing *listing, weir_error *error) {
    if (listing->named)
        listing->count = MIN(listing->count, listing->names.capacity / listing->row_names);
    if (listing->labelled)
        listing->count = MIN(listing->count, listing->labels.capacity);
    TRY(list_positions(listing, error));
    if (listing->named) {
        uint32_t names = listing->count * listing->row_names;
        TRY(texts_fetch(&listing->names, listing->named, &names, error));
        listing->count = names / listing->row_names;
    }
    return texts_fetch(&listing->labels, listing->labelled, &listing->count, error);
}

static weir_status write_header(const listing *listing, weir_error *error) {
    const weir_result *result = listing->result;
    pen *pen = &listing->pages->pen;
    pen_start(pen, listing->output, NULL, error);
    pen_words(pen, "id,");
    pen_words(pen, result->info.column);
    pen_words(pen, result->info.parents ? ",parent" : "");
    pen_words(pen, result->labels ? ",label\n" : "\n");
    return pen_flush(pen);
}

static void warn_of_apostrophes(const listing *listing) {
    for (const page *page = listing->pages; page < listing->pages + listing->workers; page++)
        if (page->pen.met_formula) {
            pen_warn_of_apostrophes(&page->pen, "--output-format");
            return;
        }
}

static weir_status take_batch(listing *listing, text_table *table, uint64_t bytes,
                              uint32_t **positions, weir_error *error) {
    if (!texts_are_paged(table))
        return WEIR_OK;
    TRY(texts_take_batch(table, bytes, error));
    *positions = arena_take(&listing->arena, table->capacity, sizeof **positions);
    return arena_check(&listing->arena, error);
}

static weir_status prepare(listing *listing, weir_error *error) {
    weir_result *result = listing->result;
    weir_context *context = listing->arena.context;
    TRY(result_prepare(result, error));
    if (result->graph->info.named)
        TRY(names_load(&listing->names, result->graph, error));
    if (result->labels)
        TRY(labels_load(&listing->labels, result->labels, result->graph, error));
    listing->row_names = 1U + (result->info.kind == WEIR_GROUPS) + result->info.parents;

    uint64_t batches =
        (uint64_t)texts_are_paged(&listing->names) + texts_are_paged(&listing->labels);
    listing->workers = team_size(context, budget_spare(context, 0) / (batches ? 8 : 1),
                                 sizeof(page) + STACK_BYTES, result->info.rows / COLUMN_ROWS);
    listing->pages = arena_take(&listing->arena, listing->workers, sizeof(page));
    TRY(arena_check(&listing->arena, error));
    uint64_t bytes = budget_spare(context, array_least_workspace(result->graph->header.vertices)) /
                     4 * 3 / MAX(batches, 1);
    TRY(take_batch(listing, &listing->names, bytes, &listing->named, error));
    return take_batch(listing, &listing->labels, bytes, &listing->labelled, error);
}

static weir_status write_result(listing *listing, weir_format format, weir_error *error) {
    if (format >= LENGTH(styles))
        return weir_fail(error, WEIR_BAD_ARGUMENT, "unknown output format");
    if (format == WEIR_GRAPHALYTICS && listing->result->labels)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "Graphalytics output has no column for labels");
    listing->style = &styles[format];
    TRY(prepare(listing, error));
    if (format == WEIR_CSV || format == WEIR_CSV_EXACT)
        TRY(write_header(listing, error));
    for (uint64_t rows = listing->result->info.rows; listing->first < rows;
         listing->first += listing->count) {
        listing->count = (uint32_t)rows - listing->first;
        if (listing->named || listing->labelled)
            TRY(fetch_texts(listing, error));
        TRY(team_run(listing->arena.context, listing->workers, listing_task, listing, error));
    }
    if (format == WEIR_CSV)
        warn_of_apostrophes(listing);
    return WEIR_OK;
}

weir_status weir_output_result(weir_output *output, weir_result *result, weir_format format,
                               weir_error *error) {
    weir_context *context = result->arena.context;
    weir_error unasked;
    error = error ? error : &unasked;
    TRY(output_check(output, error));
    TRY(output_outcome(output, context_enter(context, error), error));
    listing listing = {.arena.context = context, .output = output, .result = result};
    weir_status status = write_result(&listing, format, error);
    texts_free(&listing.names);
    texts_free(&listing.labels);
    arena_release(&listing.arena);
    return context_leave(context, output_outcome(output, status, error));
}
