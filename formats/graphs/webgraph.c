/* WebGraph's BVGraph, from Boldi and Vigna, "The WebGraph Framework I: Compression Techniques".
 *
 * The file is each vertex's list of targets in turn. After its degree, a list has three rising
 * parts: blocks that are copied from one of the last few lists, intervals of consecutive vertices,
 * and the gaps between the residuals. Only those few lists, the window, are kept in memory. */
#include "context.h"
#include "disk_watch.h"
#include "fail.h"
#include "formats.h"
#include "source.h"
#include "webgraph_properties.h"

#include <inttypes.h>
#include <stdio.h>

#define CACHED_TARGETS (TEXT_CHUNK / 8) /* that pile up before the window is moved back */

typedef struct list_reader {
    reader_job *job;
    webgraph_properties properties;
    bit_stream stream;
    uint64_t vertex; /* whose list is next */

    /* Arcs are numbered as they come. This ring has the first of each list in the window. */
    uint64_t *firsts, ring_mask;
    /* The targets from arc `base` on. Once a window has not fitted this is NULL, and the rest of
     * the file is only measured, so that the refusal names a budget that would do. */
    uint32_t *targets;
    uint64_t base, capacity, most_needed;
    edge_batch batch;
} list_reader;

/* A list in the making. What it has so far waits at its end, and the next part is merged with that
 * towards its start, so it needs no other room. */
typedef struct merger {
    uint32_t *list; /* NULL if it is only measured */
    uint64_t degree, missing;
    uint32_t *written, *waiting;
} merger;

static uint64_t *first_arc(const list_reader *reader, uint64_t vertex) {
    return &reader->firsts[vertex & reader->ring_mask];
}

static uint32_t *list_of(const list_reader *reader, uint64_t vertex) {
    return reader->targets ? reader->targets + (*first_arc(reader, vertex) - reader->base) : NULL;
}

TEMPLATE uint64_t read_field(const list_reader *reader, bit_cursor *bits, list_field field) {
    return bits_number(bits, reader->properties.codes[field]);
}

/* The numbers 0, 1, 2, 3 stand for the steps 0, -1, 1, -2. Below 0, this wraps out of range. */
static uint64_t step_from(uint64_t vertex, uint64_t number) {
    return vertex + ((number >> 1) ^ -(number & 1));
}

TEMPLATE void merge_begin(merger *merge) {
    if (!merge->list)
        return;
    merge->written = merge->list;
    merge->waiting = merge->list + merge->missing;
    if (merge->missing < merge->degree)
        memmove(merge->waiting, merge->list, (merge->degree - merge->missing) * sizeof(uint32_t));
}

/* Adds consecutive targets, no more than are missing. False if the list has one of them. */
TEMPLATE bool merge_run(merger *merge, uint64_t first, uint64_t count) {
    merge->missing -= count;
    if (!merge->list)
        return true;
    const uint32_t *end = merge->list + merge->degree;
    while (merge->waiting < end && *merge->waiting < first)
        *merge->written++ = *merge->waiting++;
    if (merge->waiting < end && *merge->waiting < first + count)
        return false;
    for (uint64_t i = 0; i < count; i++)
        *merge->written++ = (uint32_t)(first + i);
    return true;
}

TEMPLATE void merge_end(merger *merge) {
    if (merge->list && merge->missing)
        memmove(merge->written, merge->waiting,
                (size_t)(merge->list + merge->degree - merge->waiting) * sizeof(uint32_t));
}

/* Each part returns what is wrong with the list, or NULL. */
#define TOO_MANY "has more targets than its degree"
#define OUT_OF_RANGE "has a target that is no vertex"
#define REPEATED "has a target twice"

/* Blocks are copied and skipped in turn, and the last, which is not written, takes the rest. */
TEMPLATE const char *read_copies(const list_reader *reader, bit_cursor *bits, merger *merge) {
    uint64_t back = read_field(reader, bits, LIST_REFERENCE);
    if (back == 0)
        return NULL;
    if (back > MIN(reader->properties.window, reader->vertex))
        return "copies from a list outside the window";
    uint64_t model = reader->vertex - back, blocks = read_field(reader, bits, LIST_BLOCK_COUNT);
    uint64_t degree = *first_arc(reader, model + 1) - *first_arc(reader, model);
    const uint32_t *from = list_of(reader, model);
    for (uint64_t block = 0, passed = 0; block <= blocks; block++) {
        uint64_t length =
            block < blocks ? read_field(reader, bits, LIST_BLOCK) + (block > 0) : degree - passed;
        if (length > degree - passed)
            return "copies past the end of an earlier list";
        if (block % 2 == 0) {
            if (length > merge->missing)
                return TOO_MANY;
            if (merge->list)
                memcpy(merge->list + (merge->degree - merge->missing), from + passed,
                       length * sizeof(uint32_t));
            merge->missing -= length;
        }
        passed += length;
    }
    return NULL;
}

TEMPLATE const char *read_intervals(const list_reader *reader, bit_cursor *bits, merger *merge) {
    uint64_t count = read_field(reader, bits, LIST_INTERVAL);
    if (count == 0)
        return NULL;
    uint64_t vertices = reader->properties.vertices;
    merge_begin(merge);
    for (uint64_t i = 0, end = 0; i < count; i++) {
        uint64_t gap = read_field(reader, bits, LIST_INTERVAL);
        uint64_t first = i == 0 ? step_from(reader->vertex, gap) : end + gap + 1;
        uint64_t length =
            read_field(reader, bits, LIST_INTERVAL) + reader->properties.shortest_interval;
        end = first + length;
        if (first >= vertices || end > vertices)
            return OUT_OF_RANGE;
        if (length > merge->missing)
            return TOO_MANY;
        if (!merge_run(merge, first, length))
            return REPEATED;
    }
    merge_end(merge);
    return NULL;
}

TEMPLATE const char *read_residuals(const list_reader *reader, bit_cursor *bits, merger *merge) {
    number_code code = reader->properties.codes[LIST_RESIDUAL];
    merge_begin(merge);
    for (uint64_t target = step_from(reader->vertex, bits_number(bits, code));;
         target += bits_number(bits, code) + 1) {
        if (target >= reader->properties.vertices)
            return OUT_OF_RANGE;
        if (!merge_run(merge, target, 1))
            return REPEATED;
        if (merge->missing == 0)
            return NULL;
    }
}

static void make_room(list_reader *reader, uint64_t degree) {
    uint64_t vertex = reader->vertex, end = *first_arc(reader, vertex) + degree;
    uint64_t oldest = vertex - MIN(vertex, reader->properties.window);
    uint64_t needed = end - *first_arc(reader, oldest);
    reader->most_needed = MAX(reader->most_needed, needed);
    if (needed > reader->capacity)
        reader->targets = NULL;
    if (!reader->targets ||
        end - reader->base <= MIN(reader->capacity, 2 * needed + CACHED_TARGETS))
        return;
    memmove(reader->targets, list_of(reader, oldest), (needed - degree) * sizeof(uint32_t));
    reader->base = end - needed;
}

TEMPLATE const char *read_list(list_reader *reader, bit_cursor *bits) {
    const webgraph_properties *properties = &reader->properties;
    uint64_t degree = read_field(reader, bits, LIST_DEGREE);
    uint64_t first = *first_arc(reader, reader->vertex);
    *first_arc(reader, reader->vertex + 1) = first + degree;
    if (degree == 0)
        return NULL;
    if (degree > properties->vertices)
        return "has more targets than there are vertices";
    if (degree > properties->arcs - first)
        return "goes past the number of arcs that the properties declare";
    make_room(reader, degree);
    merger merge = {list_of(reader, reader->vertex), degree, .missing = degree};
    const char *fault = properties->window ? read_copies(reader, bits, &merge) : NULL;
    if (!fault && merge.missing && properties->shortest_interval)
        fault = read_intervals(reader, bits, &merge);
    return fault || !merge.missing ? fault : read_residuals(reader, bits, &merge);
}

static weir_status flush(list_reader *reader, weir_error *error) {
    TRY(weir_check_cancelled(reader->job->text->arena.context, error));
    return spool_add(reader->job->spool, &reader->batch, error);
}

TEMPLATE weir_status put_list(list_reader *reader, weir_error *error) {
    edge_batch *batch = &reader->batch;
    uint64_t vertex = reader->vertex;
    const uint32_t *list = list_of(reader, vertex);
    uint64_t length = *first_arc(reader, vertex + 1) - *first_arc(reader, vertex);
    for (uint64_t done = 0; done < length;) {
        size_t filled = batch->count, count = MIN(length - done, BATCH_EDGES - filled);
        for (size_t i = 0; i < count; i++) {
            batch->sources[filled + i] = vertex;
            batch->targets[filled + i] = list[done + i];
        }
        done += count;
        if ((batch->count = (uint32_t)(filled + count)) == BATCH_EDGES)
            TRY(flush(reader, error));
    }
    return WEIR_OK;
}

#define DAMAGED " (the file is damaged, or the properties are another graph's)"

/* Stops early, with no error, at a list that the file ends in. */
TEMPLATE weir_status read_lists(list_reader *reader, bool little, weir_error *error) {
    const text_file *text = reader->job->text;
    bit_cursor bits = {&reader->stream, little, .next = text->pending};
    bits.next = bits_reload(bits.stream, bits.next);
    for (; reader->vertex < reader->properties.vertices; reader->vertex++) {
        const char *fault = read_list(reader, &bits);
        if (bits_overran(&bits))
            return WEIR_OK;
        if (fault)
            return weir_fail(error, WEIR_BAD_INPUT, "%s: the list of vertex %" PRIu64 " %s" DAMAGED,
                             text->name, reader->vertex, fault);
        TRY(reader->targets ? put_list(reader, error) : WEIR_OK);
    }
    /* Writers fill the last byte or word with zeros. */
    return bits_unary(&bits) == NO_NUMBER
               ? WEIR_OK
               : weir_fail(error, WEIR_BAD_INPUT,
                           "%s: the file goes on after the %" PRIu64
                           " vertices that the properties declare" DAMAGED,
                           text->name, reader->vertex);
}

static weir_status check_totals(const list_reader *reader, weir_error *error) {
    const webgraph_properties *declared = &reader->properties;
    const text_file *text = reader->job->text;
    uint64_t arcs = *first_arc(reader, reader->vertex);
    if (reader->stream.failure.status != WEIR_OK)
        return fail_with(error, &reader->stream.failure);
    if (reader->vertex == declared->vertices)
        return arcs == declared->arcs ? WEIR_OK
                                      : weir_fail(error, WEIR_BAD_INPUT,
                                                  "%s: the properties declare %" PRIu64
                                                  " arcs, but there are %" PRIu64 DAMAGED,
                                                  text->name, declared->arcs, arcs);
    if (!reader->job->options->allow_partial)
        return weir_fail(error, WEIR_BAD_INPUT,
                         "%s: the file ends after %" PRIu64 " of the %" PRIu64
                         " vertices that the properties declare (was the download cut short? "
                         "--allow-partial takes what there is)",
                         text->name, reader->vertex, declared->vertices);
    weir_tell(text->arena.context, WEIR_WARNING,
              "%s: the file has only %" PRIu64 " of its %" PRIu64 " arcs", text->name, arcs,
              declared->arcs);
    return WEIR_OK;
}

static weir_status add_vertices(list_reader *reader, weir_error *error) {
    edge_batch *batch = &reader->batch;
    TRY(flush(reader, error));
    batch->vertices_only = true;
    for (uint64_t first = 0; first < reader->properties.vertices; first += BATCH_EDGES) {
        batch->count = (uint32_t)MIN(reader->properties.vertices - first, BATCH_EDGES);
        for (size_t i = 0, count = batch->count; i < count; i++)
            batch->sources[i] = first + i;
        TRY(flush(reader, error));
    }
    return WEIR_OK;
}

static weir_status read_graph(reader_job *job, weir_error *error) {
    text_file *text = job->text;
    arena *arena = &text->arena;
    reader_go_alone(job);
    list_reader *reader = arena_take(arena, 1, sizeof *reader);
    TRY(arena_check(arena, error));
    const webgraph_properties *properties = &reader->properties;
    TRY(webgraph_read_properties(arena->context, text->name, &reader->properties, error));
    disk_watch_expect(text->watch, properties->arcs, properties->vertices);
    reader->job = job;
    reader->stream.text = text;
    job->reading.direction = WEIR_DIRECTED;
    job->reading.has_edges = properties->arcs > 0;
    snprintf(job->reading.layout, sizeof job->reading.layout, "a list of targets for each vertex");

    uint64_t lists = MIN(properties->window + 1, properties->vertices);
    reader->ring_mask = (UINT64_C(1) << bit_width(lists)) - 1;
    reader->firsts = arena_take(arena, reader->ring_mask + 1, sizeof *reader->firsts);
    /* Only what the largest window touches becomes resident. A decompressor's may yet grow. */
    uint64_t share = sizeof(uint32_t) * (text->source->below ? 2 : 1);
    reader->capacity = MIN(MIN(properties->arcs, lists * properties->vertices),
                           budget_spare(arena->context, 0) / share);
    reader->targets = arena_take(arena, MAX(reader->capacity, 1), sizeof(uint32_t));
    TRY(arena_check(arena, error));

    TRY(properties->little ? read_lists(reader, true, error) : read_lists(reader, false, error));
    TRY(check_totals(reader, error));
    return reader->targets
               ? add_vertices(reader, error)
               : budget_refuse(arena->context,
                               reader->most_needed * share - reader->capacity * sizeof(uint32_t),
                               error);
}

const input_format webgraph_format = {"WebGraph", read_graph, .binary = true};
