/* METIS files. The header is `vertices edges [fmt [ncon]]`. Line v below it has vertex v's own
 * numbers, and then its neighbours, each perhaps with a weight. An edge is taken from the line of
 * its lower end, and its other listing only checks the file. */
#include "fail.h"
#include "file_names.h"
#include "neighbours.h"
#include "sizes.h"

#include <inttypes.h>
#include <stdio.h>

enum { WORD_VERTICES, WORD_EDGES, WORD_FMT, WORD_NCON, HEADER_WORDS };

#define TELLING_ARCS 10 /* fewer that are symmetric might be a table's by chance */
#define WIDEST_TABLE 64 /* a row of more numbers is a hub's list */

typedef struct line_form {
    uint64_t own_numbers; /* the vertex's size and weights */
    unsigned stride;      /* words for a neighbour: 2 with edge weights */
} line_form;

static bool is_header(const preamble *walk) {
    const text_span *word = walk->words.of;
    return walk->words.count >= 2 && is_digit(*word[0].start) && is_digit(*word[1].start);
}

/* False if the header's fmt and ncon mean nothing. */
static bool read_form(const word_list *header, line_form *form) {
    uint64_t numbers[MOST_WORDS] = {0};
    if (header->count > HEADER_WORDS ||
        WORD_FMT + words_integers(header, WORD_FMT, numbers) != header->count)
        return false;
    uint64_t fmt = numbers[0], ncon = numbers[1];
    uint64_t sized = fmt / 100, vertex_weights = fmt / 10 % 10, edge_weights = fmt % 10;
    *form = (line_form){sized + vertex_weights * MAX(ncon, 1), 1 + (unsigned)edge_weights};
    return (sized | vertex_weights | edge_weights) <= 1 &&
           ncon <= (vertex_weights ? UINT32_MAX : 1);
}

static bool names_neighbour(line_form form, uint64_t word) {
    return word >= form.own_numbers && (word - form.own_numbers) % form.stride == 0;
}

/* An arc's share of a checksum. Its mirror's is the negative, so those of symmetric lists sum to 0
 * in any order. */
static uint64_t share_of(weir_arc arc) {
    uint64_t weight;
    memcpy(&weight, &arc.weight, sizeof weight);
    uint64_t share = mix_bits(
        mix_bits(MIN(arc.source, arc.target) << 32 | MAX(arc.source, arc.target)) + weight);
    return arc.source < arc.target ? share : arc.source > arc.target ? -share : 0;
}

/* ---- Telling it from a table of numbers, since it has no banner ---- */

typedef struct survey {
    list_walk walk;
    line_form form;
    uint64_t vertices, in_view; /* the checksum is of the arcs between vertices up to the second */
    uint64_t lines, rows, last_row; /* a row is a line that is not empty */
    uint64_t width, widest, width_changes, lone_numbers;
    uint64_t strays; /* words and lines that the header does not allow */
    uint64_t arcs, loops, inner_arcs, checksum;
} survey;

static weir_status survey_word(list_walk *walk, text_span word, weir_error *error) {
    (void)error;
    survey *seen = (survey *)walk;
    uint64_t vertex = seen->lines + 1, target = 0;
    if (!names_neighbour(seen->form, walk->words))
        return WEIR_OK;
    seen->strays += !field_integer(word, &target) || target == 0 || target > seen->vertices;
    seen->arcs++;
    seen->loops += target == vertex;
    if (target != vertex && target > 0 && MAX(target, vertex) <= seen->in_view) {
        seen->inner_arcs++;
        seen->checksum += share_of((weir_arc){vertex, target, 1});
    }
    return WEIR_OK;
}

static weir_status survey_line(list_walk *walk, weir_error *error) {
    (void)error;
    survey *seen = (survey *)walk;
    seen->lines++;
    if (walk->words == 0)
        return WEIR_OK;
    seen->strays += !names_neighbour(seen->form, walk->words);
    seen->widest = MAX(seen->widest, walk->words);
    seen->width_changes += seen->rows++ > 0 && walk->words != seen->width;
    seen->width = walk->words;
    seen->lone_numbers += walk->words == 1;
    seen->last_row = seen->lines;
    return WEIR_OK;
}

/* Symmetric lists hardly ever arise by chance, so they decide where they can. A damaged file is
 * known by its shape: lines of many widths that fit the header. Taking it for METIS only chooses
 * the error, as the reader checks everything. */
static bool recognize(const text_file *text) {
    text_chunk opening = text_opening(text);
    preamble walk = {.rest = opening};
    survey all = {{survey_word, .end_line = survey_line}, .in_view = UINT64_MAX};
    uint64_t header[MOST_WORDS];
    if (preamble_find(&walk, is_header, NULL) != WEIR_OK || walk.ended ||
        !read_form(&walk.words, &all.form) || words_integers(&walk.words, 0, header) < 2 ||
        header[WORD_VERTICES] == 0)
        return false;
    uint64_t vertices = all.vertices = header[WORD_VERTICES], edges = header[WORD_EDGES];
    bool named = name_ends_with(text->own_name, ".graph .metis .mgraph");
    survey inner = all;
    neighbours_take(&all, 0, walk.rest, NULL);
    if (text->ended && !all.strays && all.checksum == 0 && all.last_row <= vertices &&
        all.lines + 1 >= vertices && all.arcs + all.loops == 2 * edges)
        /* So few rows may be a table's by chance, and # is the mark of its comments. */
        return named || vertices > 4 || (all.arcs > all.loops && *opening.next != '#');
    bool fits = edges / vertices <= vertices / 2;
    bool before_long_line = !text->ended && (size_t)(opening.end - opening.next) < TEXT_CHUNK / 2;
    if (fits && !all.strays && (before_long_line || all.widest > WIDEST_TABLE))
        return true;
    bool tabular = all.rows > 0 && !all.lone_numbers && (all.widest <= 3 || !all.width_changes);
    if (tabular && (all.strays || (text->ended && all.rows == edges)))
        return false;
    inner.in_view = all.lines - (all.lines > 0); /* the last line may be cut */
    neighbours_take(&inner, 0, walk.rest, NULL);
    if (inner.checksum == 0 && inner.inner_arcs >= (named ? 1 : TELLING_ARCS))
        return true;
    /* Of rows that a table could have, only a regular graph's will do. */
    if (tabular)
        return (named || inner.checksum == 0) && !all.width_changes &&
               all.width != walk.words.count && all.arcs / all.rows * vertices == 2 * edges;
    /* One bad line in a table changes its width twice. */
    return fits && all.strays <= 1 + all.arcs / 16 && all.rows <= vertices + 1 + vertices / 2 &&
           all.arcs / 4 <= edges && (named || all.width_changes > 2 || all.lone_numbers > 1);
}

/* ---- Reading ---- */

typedef struct metis_reader {
    list_walk walk;
    reader_job *job;
    line_form form;
    sizes sizes;
    weir_arc arc; /* its source is the line's vertex */
    uint64_t edges, checksum;
    uint64_t
        unweighed_line; /* one that ends before its last weight, as only a cut file's last may */
    edge_batch batch;
} metis_reader;

static weir_status fail_unweighed(const metis_reader *reader, weir_error *error) {
    return text_fail(reader->job->text, reader->unweighed_line, error,
                     "the line lacks a size or a weight that line %" PRIu64 " declares",
                     reader->sizes.line);
}

static weir_status take_word(list_walk *walk, text_span word, weir_error *error) {
    metis_reader *reader = (metis_reader *)walk;
    const text_file *text = reader->job->text;
    weir_arc *arc = &reader->arc;
    if (reader->unweighed_line)
        return fail_unweighed(reader, error);
    if (arc->source > reader->sizes.rows)
        return text_fail(text, walk->line, error,
                         "this line is past the %" PRIu64 " vertices that line %" PRIu64
                         " declares (in METIS an empty line is a vertex too)",
                         reader->sizes.rows, reader->sizes.line);
    if (walk->words < reader->form.own_numbers)
        return field_integer(word, &(uint64_t){0})
                   ? WEIR_OK
                   : text_fail(text, walk->line, error,
                               "vertex weight %s is not an unsigned integer",
                               field_quote(word).text);
    if (names_neighbour(reader->form, walk->words))
        TRY(sizes_read_id(&reader->sizes, text, walk->line, word, true, &arc->target, error));
    else if (reader->batch.weighted)
        TRY(word_weight(reader->job, walk->line, word, walk->separator, &arc->weight, error));
    if (!names_neighbour(reader->form, walk->words + 1))
        return WEIR_OK;
    reader->checksum += share_of(*arc);
    reader->edges += arc->source <= arc->target;
    if (arc->source > arc->target && reader->job->options->build.direction != WEIR_DIRECTED)
        return WEIR_OK;
    return spool_put(reader->job->spool, &reader->batch, *arc, error);
}

static weir_status end_line(list_walk *walk, weir_error *error) {
    metis_reader *reader = (metis_reader *)walk;
    if (reader->unweighed_line)
        return fail_unweighed(reader, error);
    if (reader->arc.source++ <= reader->sizes.rows && !names_neighbour(reader->form, walk->words))
        reader->unweighed_line = walk->line;
    return WEIR_OK;
}

static weir_status check_totals(const metis_reader *reader, weir_error *error) {
    const sizes *sizes = &reader->sizes;
    uint64_t listed = reader->arc.source - 1;
    /* An empty last line with no line end leaves no trace. */
    bool last_is_empty =
        reader->form.own_numbers == 0 && reader->edges == sizes->entries && reader->checksum == 0;
    if (listed + last_is_empty < sizes->rows)
        return sizes_check_count(sizes, reader->job, "vertices", listed, sizes->rows, error);
    if (reader->unweighed_line)
        return fail_unweighed(reader, error);
    if (reader->checksum != 0)
        return text_fail(reader->job->text, sizes->line, error,
                         "the METIS lists below are not symmetric: an edge must be on the lines of "
                         "both its ends%s (the file is damaged or cut short)",
                         reader->batch.weighted ? ", with one weight" : "");
    return sizes_check_count(sizes, reader->job, "edges", reader->edges, sizes->entries, error);
}

static weir_status read_graph(reader_job *job, weir_error *error) {
    text_file *text = job->text;
    metis_reader *reader = arena_take(&text->arena, 1, sizeof *reader);
    TRY(arena_check(&text->arena, error));
    reader->walk = (list_walk){take_word, .end_line = end_line};
    reader->job = job;
    reader->arc = (weir_arc){.source = 1, .weight = 1};
    preamble walk = {.text = text};
    TRY(preamble_find(&walk, is_header, error));
    if (walk.ended || !read_form(&walk.words, &reader->form))
        return preamble_fail(
            &walk,
            "the header `vertices edges [fmt [ncon]]`, where fmt is up to three digits of 0 or 1",
            error);
    const text_span *word = walk.words.of;
    TRY(sizes_read(&reader->sizes, &walk, word[WORD_VERTICES], word[WORD_VERTICES],
                   word[WORD_EDGES], error));
    preamble_stop(&walk, false);

    reading *reading = &job->reading;
    reading->direction = WEIR_UNDIRECTED;
    reading->has_edges = reader->sizes.entries > 0;
    reading->has_weights = reader->form.stride == 2;
    reading->weighted = reader->batch.weighted = reading->has_weights && !job->options->unweighted;
    snprintf(reading->layout, sizeof reading->layout, "a line of neighbours for each vertex%s",
             reading->weighted ? ", with edge weights" : "");
    text->long_lines = true;
    TRY(text_visit(text, 1, neighbours_take, reader, error));
    TRY(check_totals(reader, error));
    return sizes_add_vertices(&reader->sizes, job, &reader->batch, error);
}

const input_format metis_format = {"METIS", read_graph, .recognize = recognize};
