/* Reads METIS files. An edge is taken from the line of its lower end, and its other listing only
 * checks the file. */
#include "metis_file.h"

#include "fail.h"
#include "neighbours.h"
#include "numbered.h"
#include "numbers.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct metis_reader {
    reader_job *job;
    metis_lines lines;
    uint64_t header_line, vertices, edges; /* as declared */
    weir_arc arc;                          /* its source is the line's vertex */
    uint64_t edges_seen, checksum;
    edge_batch batch;
} metis_reader;

bool metis_is_header(const preamble *walk) {
    const text_span *word = walk->words.of;
    return walk->words.count >= 2 && is_digit(*word[0].start) && is_digit(*word[1].start);
}

bool metis_lines_of(const word_list *header, metis_lines *lines) {
    uint64_t fmt = 0, ncon = 0;
    if (header->count > METIS_WORDS ||
        (header->count > METIS_FMT && !word_integer(header->of[METIS_FMT], &fmt)) ||
        (header->count > METIS_NCON && !word_integer(header->of[METIS_NCON], &ncon)))
        return false;
    uint64_t sizes = fmt / 100, vertex_weights = fmt / 10 % 10, edge_weights = fmt % 10;
    *lines = (metis_lines){sizes + vertex_weights * MAX(ncon, 1), 1 + (unsigned)edge_weights};
    return (sizes | vertex_weights | edge_weights) <= 1 &&
           ncon <= (vertex_weights ? UINT32_MAX : 1);
}

uint64_t metis_share(weir_arc arc) {
    uint64_t weight;
    memcpy(&weight, &arc.weight, sizeof weight);
    uint64_t share = mix_bits(
        mix_bits(MIN(arc.source, arc.target) << 32 | MAX(arc.source, arc.target)) + weight);
    return arc.source < arc.target ? share : arc.source > arc.target ? -share : 0;
}

static bool opens_comment(text_span word, const list_place *place) {
    (void)place;
    return word_opens_comment(word);
}

static weir_status take_arc(metis_reader *reader, weir_error *error) {
    weir_arc arc = reader->arc;
    reader->checksum += metis_share(arc);
    reader->edges_seen += arc.source <= arc.target;
    if (arc.source > arc.target && reader->job->options->build.direction != WEIR_DIRECTED)
        return WEIR_OK;
    return spool_put(reader->job->spool, &reader->batch, arc, error);
}

static weir_status take_word(void *data, text_span word, const list_place *place,
                             weir_error *error) {
    metis_reader *reader = data;
    const text_file *text = reader->job->text;
    weir_arc *arc = &reader->arc;
    if (arc->source > reader->vertices)
        return text_fail(text, place->line, error,
                         "this line is past the %" PRIu64 " vertices that line %" PRIu64
                         " declares (in METIS an empty line is a vertex too)",
                         reader->vertices, reader->header_line);
    bool own = place->words < reader->lines.own_numbers;
    if (!own && reader->lines.stride == 2 && (place->words - reader->lines.own_numbers) % 2) {
        if (reader->batch.weighted)
            TRY(word_weight(reader->job, place->line, word, place->separator, &arc->weight, error));
        return take_arc(reader, error);
    }
    if (!word_integer(word, &arc->target))
        return text_fail(text, place->line, error, "%s %s is not an unsigned 64-bit integer",
                         own ? "vertex weight" : "id", field_quote(word).text);
    if (own)
        return WEIR_OK;
    if (arc->target == 0 || arc->target > reader->vertices)
        return numbered_fail_range(text, place->line, arc->target, reader->vertices,
                                   reader->header_line, error);
    return reader->lines.stride == 1 ? take_arc(reader, error) : WEIR_OK;
}

static weir_status end_line(void *data, const list_place *place, weir_error *error) {
    metis_reader *reader = data;
    uint64_t own_numbers = reader->lines.own_numbers;
    if (reader->arc.source++ > reader->vertices)
        return WEIR_OK;
    if (place->words < own_numbers)
        return text_fail(reader->job->text, place->line, error,
                         "the line lacks the vertex size or weights that line %" PRIu64 " declares",
                         reader->header_line);
    if ((place->words - own_numbers) % reader->lines.stride)
        return text_fail(reader->job->text, place->line, error,
                         "neighbour %" PRIu64 " lacks the weight that line %" PRIu64 " declares",
                         reader->arc.target, reader->header_line);
    return WEIR_OK;
}

static weir_status check_totals(const metis_reader *reader, weir_error *error) {
    const text_file *text = reader->job->text;
    uint64_t listed = reader->arc.source - 1;
    /* An empty last line with no line end leaves no trace. */
    bool last_is_empty = reader->lines.own_numbers == 0 && reader->edges_seen == reader->edges &&
                         reader->checksum == 0;
    if (listed + last_is_empty < reader->vertices)
        return numbered_check_count(reader->job, "vertices", listed, reader->vertices,
                                    reader->header_line, error);
    if (reader->checksum != 0)
        return text_fail(text, reader->header_line, error,
                         "the METIS lists below are not symmetric: an edge must be on the lines of "
                         "both its ends%s (the file is damaged or cut short)",
                         reader->batch.weighted ? ", with one weight" : "");
    if (reader->edges_seen != reader->edges)
        return text_fail(text, reader->header_line, error,
                         "the header declares %" PRIu64 " edges, but there are %" PRIu64,
                         reader->edges, reader->edges_seen);
    return WEIR_OK;
}

static weir_status read_header(metis_reader *reader, weir_error *error) {
    preamble walk = {.text = reader->job->text};
    TRY(preamble_find(&walk, metis_is_header, error));
    if (walk.ended || !metis_lines_of(&walk.words, &reader->lines))
        return text_fail(walk.text, walk.line.number, error,
                         "expected the header `vertices edges [fmt [ncon]]`, where fmt is up to "
                         "three digits of 0 or 1, but the line is %s",
                         field_quote(walk.line.span).text);
    TRY(preamble_size(&walk, walk.words.of[METIS_VERTICES], "vertices", WEIR_MAX_VERTICES,
                      &reader->vertices, error));
    TRY(preamble_size(&walk, walk.words.of[METIS_EDGES], "edges", MOST_DECLARED_EDGES,
                      &reader->edges, error));
    reader->header_line = walk.line.number;
    reader->job->reading.title_lines = walk.titles;
    preamble_stop_after(&walk);
    return preamble_admit(&walk, reader->vertices, reader->edges, error);
}

static weir_status read_graph(reader_job *job, weir_error *error) {
    static const list_visitor visitor = {0, opens_comment, take_word, end_line};
    metis_reader *reader = arena_take(&job->text->arena, 1, sizeof *reader);
    TRY(arena_check(&job->text->arena, error));
    reader->job = job;
    reader->arc = (weir_arc){.source = 1, .weight = 1};
    TRY(read_header(reader, error));
    reader->batch.weighted = reader->lines.stride == 2 && !job->options->unweighted;
    TRY(neighbours_visit(job->text, &visitor, reader, error));
    TRY(check_totals(reader, error));
    TRY(spool_add(job->spool, &reader->batch, error));

    reading *reading = &job->reading;
    reading->direction = WEIR_UNDIRECTED;
    reading->has_edges = reader->edges > 0;
    reading->weighted = reader->batch.weighted;
    reading->has_weights = reader->lines.stride == 2;
    snprintf(reading->layout, sizeof reading->layout, "a line of neighbours for each vertex%s",
             reading->weighted ? ", with edge weights" : "");
    if (reader->lines.own_numbers > 0)
        reading_remark(reading, "the sizes and weights of vertices are ignored");
    return numbered_add_vertices(job, &reader->batch, 0, reader->vertices, error);
}

const input_format metis_format = {
    .title = "METIS", .recognize = metis_recognize, .read = read_graph};
