/* Adjacency lists: on each line a vertex, perhaps a colon, and then its out-neighbours. Cytoscape's
 * SIF has the kind of relation in place of the colon. Both look like a table with more columns, so
 * only a file's name, or NetworkX's comments, make them known. */
#include "fail.h"
#include "file_names.h"
#include "neighbours.h"

#include <stdio.h>

typedef struct adjacency_reader {
    list_walk walk;
    reader_job *job;
    edge_batch edges, lone_vertices;
    /* The line's vertex. Its name is a copy, since a long line outlasts its chunk. */
    char letters[WEIR_MAX_NAME];
    text_span name;
    uint64_t id;
    bool numeric, has_neighbours, sif;
} adjacency_reader;

static weir_status read_id(adjacency_reader *reader, text_span word, uint64_t *id, bool *numeric,
                           weir_error *error) {
    size_t length = field_length(word);
    *numeric = length > 0 && scan_id(word.start, id) == word.end;
    if (*numeric)
        return WEIR_OK;
    const char *fault = length == 0          ? "is empty"
                        : *word.start == '"' ? "has a quote that is never closed"
                        : *word.start == '{' && (word.start[1] == '}' || word.start[1] == '\'')
                            ? "is an edge's attributes (write the graph with write_edgelist)"
                            : field_id_fault(word);
    if (fault)
        return text_fail(reader->job->text, reader->walk.line, error, "id %s %s",
                         field_quote(word).text, fault);
    if (!reader->job->reading.named_line)
        reader->job->reading.named_line = reader->walk.line;
    return WEIR_OK;
}

static weir_status take_neighbour(adjacency_reader *reader, text_span word, weir_error *error) {
    if (field_length(word) == 0)
        return WEIR_OK;
    uint64_t id = 0;
    bool numeric;
    TRY(read_id(reader, word, &id, &numeric, error));
    reader->has_neighbours = reader->job->reading.has_edges = true;
    spool *spool = reader->job->spool;
    return numeric && reader->numeric
               ? spool_put(spool, &reader->edges, (weir_arc){reader->id, id, 1}, error)
               : spool_put_named(spool, &reader->edges, reader->name, word, 1, error);
}

/* A name may hold colons, so one parts a word only at its end or between two numbers. */
static const char *find_colon(text_span word) {
    const char *colon = memrchr(word.start, ':', field_length(word));
    uint64_t id;
    return colon &&
                   (colon + 1 == word.end || (field_integer((text_span){word.start, colon}, &id) &&
                                              field_integer((text_span){colon + 1, word.end}, &id)))
               ? colon
               : NULL;
}

static weir_status take_word(list_walk *walk, text_span word, weir_error *error) {
    adjacency_reader *reader = (adjacency_reader *)walk;
    if (walk->words == 1 && (reader->sif || field_is_among(word, ":")))
        return WEIR_OK;
    if (walk->words > 0)
        return take_neighbour(reader, word, error);
    const char *colon = reader->sif ? NULL : find_colon(word);
    text_span vertex = {word.start, colon ? colon : word.end};
    TRY(read_id(reader, vertex, &reader->id, &reader->numeric, error));
    reader->name =
        (text_span){reader->letters, mempcpy(reader->letters, vertex.start, field_length(vertex))};
    reader->has_neighbours = false;
    return colon ? take_neighbour(reader, (text_span){colon + 1, word.end}, error) : WEIR_OK;
}

static weir_status end_line(list_walk *walk, weir_error *error) {
    adjacency_reader *reader = (adjacency_reader *)walk;
    if (walk->words == 0 || reader->has_neighbours)
        return WEIR_OK;
    if (reader->sif && walk->words == 2 && walk->separator == BLANKS)
        return text_fail(
            reader->job->text, walk->line, error,
            "expected `source relation target`, or one id (--format table reads pairs)");
    spool *spool = reader->job->spool;
    edge_batch *batch = &reader->lone_vertices;
    return reader->numeric ? spool_put(spool, batch, (weir_arc){reader->id, reader->id, 1}, error)
                           : spool_put_named(spool, batch, reader->name, reader->name, 1, error);
}

static weir_status read_lines(reader_job *job, char separator, weir_error *error) {
    adjacency_reader *reader = arena_take(&job->text->arena, 1, sizeof *reader);
    TRY(arena_check(&job->text->arena, error));
    reader->walk = (list_walk){take_word, end_line, separator, .text_ids = true};
    reader->job = job;
    reader->sif = separator != ',';
    reader->lone_vertices.vertices_only = true;
    snprintf(job->reading.layout, sizeof job->reading.layout, "a vertex%s and then its neighbours",
             reader->sif ? ", a relation" : "");
    job->text->long_lines = true;
    TRY(text_visit(job->text, 1, neighbours_take, reader, error));
    TRY(spool_add(job->spool, &reader->edges, error));
    return spool_add(job->spool, &reader->lone_vertices, error);
}

static weir_status read_lists(reader_job *job, weir_error *error) {
    return read_lines(job, ',', error);
}

/* In a file with any tab, only tabs part names. */
static weir_status read_sif(reader_job *job, weir_error *error) {
    text_chunk opening = text_opening(job->text);
    bool tabs = field_has((text_span){opening.next, opening.end}, '\t');
    return read_lines(job, tabs ? '\t' : BLANKS, error);
}

/* NetworkX writes the command, and then the time. */
static bool recognize_lists(const text_file *text) {
    text_chunk opening = text_opening(text);
    text_line first, second;
    return name_ends_with(text->own_name, ".adjlist") ||
           (text_next_line(&opening, &first) && text_next_line(&opening, &second) &&
            *first.span.start == '#' && field_begins(second.span, field_of_string("# GMT ")));
}

/* One with a header is a table. */
static bool recognize_sif(const text_file *text) {
    text_chunk opening = text_opening(text);
    return name_ends_with(text->own_name, ".sif") &&
           !field_is_among(words_split(first_line(opening).span).of[1],
                           "interaction interaction_type interactiontype relation type edge");
}

const input_format adjacency_format = {"adjacency list", read_lists, .recognize = recognize_lists};
const input_format sif_format = {"SIF", read_sif, .recognize = recognize_sif};
