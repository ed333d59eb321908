/* Verifying a store in little memory. Reading it all checks the checksums and the structures. What
 * is stored twice is compared by fingerprint: a sum of hashes, which no order changes. What
 * is derived from the arcs is worked out afresh. */
#include "context.h"
#include "decode.h"
#include "fail.h"
#include "ids.h"
#include "names.h"
#include "scan.h"
#include "team.h"
#include "tiles.h"

#include <float.h>

#define VERTICES_AT_ONCE 2044
#define LISTS_AT_ONCE (4 * VERTICES_AT_ONCE)

typedef struct fingerprint {
    _Atomic uint64_t count, arcs;
} fingerprint;

/* The out-lists of one visit. Only one worker has any one of them, and in its order. */
typedef struct list_tally {
    uint32_t first;
    uint32_t indexes[LISTS_AT_ONCE];
    uint32_t degrees[LISTS_AT_ONCE], stored_degrees[LISTS_AT_ONCE];
    double weights[LISTS_AT_ONCE], stored_weights[LISTS_AT_ONCE];
} list_tally;

/* The arcs into a shard's rows. */
typedef struct row_tally {
    uint32_t first, largest;
    uint64_t arcs, cut_arcs;
} row_tally;

typedef struct verifier {
    arena arena;
    weir_graph *graph;
    shard_table table;
    shard_stream *stream;
    weir_scan *scan;
    fingerprint tiles, lists, reversed_lists;
    list_tally *tally;
    row_tally *rows; /* for each shard */
    uint32_t largest_out_degree;
    uint32_t lightest_source, lightest_target; /* as the header has them */
    atomic_bool met_lightest, met_lighter, met_heavier, met_fraction;
    _Atomic uint64_t loops;
} verifier;

static uint64_t scramble(uint64_t value) {
    value = (value + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return (value ^ value >> 29) * UINT64_C(0xd1342543de82ef95);
}

static void add_arcs(fingerprint *fingerprint, const weir_arcs *arcs) {
    uint64_t all = 0;
    for (size_t i = 0; i < arcs->count; i++) {
        uint64_t weight = 0;
        memcpy(&weight, &arcs->weights[i], sizeof weight);
        all += scramble(scramble((uint64_t)arcs->sources[i] << 32 | arcs->targets[i]) + weight);
    }
    fingerprint->count += arcs->count;
    fingerprint->arcs += all;
}

static void add_lists(void *data, const weir_arcs *arcs) {
    verifier *verifier = data;
    list_tally *tally = verifier->tally;
    const double lightest = verifier->graph->header.lightest.weight;
    const double heaviest = verifier->graph->header.weighted ? DBL_MAX : 1;
    bool lighter = false;
    bool heavier = false;
    uint64_t loops = 0;
    add_arcs(&verifier->lists, arcs);
    if (!verifier->graph->header.directed)
        add_arcs(&verifier->reversed_lists,
                 &(weir_arcs){arcs->count, arcs->targets, arcs->sources, arcs->weights});
    for (size_t start = 0, i = 0; start < arcs->count; start = i) {
        uint32_t source = arcs->sources[start];
        double total = tally->weights[source - tally->first];
        for (; i < arcs->count && arcs->sources[i] == source; i++) {
            total += arcs->weights[i];
            lighter |= !(arcs->weights[i] >= lightest);
            heavier |= arcs->weights[i] > heaviest;
            loops += arcs->targets[i] == source;
        }
        tally->weights[source - tally->first] = total;
        tally->degrees[source - tally->first] += (uint32_t)(i - start);
        for (size_t j = start; source == verifier->lightest_source && j < i; j++)
            if (arcs->targets[j] == verifier->lightest_target && arcs->weights[j] == lightest)
                verifier->met_lightest = true;
    }
    verifier->loops += loops;
    if (lighter)
        verifier->met_lighter = true;
    if (heavier)
        verifier->met_heavier = true;
    if (verifier->graph->header.weighted && !verifier->met_fraction &&
        weights_narrowest(arcs->weights, sizeof *arcs->weights, arcs->count) > WEIGHTS_U32)
        verifier->met_fraction = true;
}

/* A device adds pieces to their rows all at once, so a row's full pieces must lie together, and it
 * may have only one short piece. */
static bool has_rows_apart(const tile *tile, uint32_t rows) {
    uint32_t full = tile->header.longest == PIECE_ARCS ? tile->longer[PIECE_ARCS - 1] : 0;
    for (uint32_t piece = 1; piece < full; piece++)
        if (tile->rows[piece] < tile->rows[piece - 1])
            return false;
    bool met[SHARD_ROWS];
    memset(met, false, rows);
    for (uint32_t piece = full; piece < tile->header.pieces; piece++) {
        if (met[tile->rows[piece]])
            return false;
        met[tile->rows[piece]] = true;
    }
    return true;
}

/* Says whether the tile has its entry's number of arcs, all from its entry's range. */
static bool add_tile(verifier *verifier, const tile *tile, uint32_t shard, const tile_entry *entry,
                     uint32_t *in_degrees) {
    const shard_entry rows = verifier->table.shards[shard];
    const uint32_t range = entry->range;
    uint64_t arcs = 0;
    uint64_t cut_arcs = 0;
    const store_header *header = &verifier->graph->header;
    decoder *decode = decoder_for(verifier->arena.context->options.simd);
    bool in_range = true;
    for (uint32_t slice = 0; slice < tile->slice_count; slice++) {
        uint32_t sources[PIECE_ARCS][LANES];
        uint32_t targets[PIECE_ARCS * LANES];
        double weights[PIECE_ARCS * LANES];
        slice_reader reader;
        slice_start(&reader, tile, slice);
        uint32_t steps = slice_read(&reader, tile, decode, PIECE_ARCS, header->vertices, sources);
        weights_unpack(tile->weight_type,
                       tile->weights + weight_bytes(tile->weight_type) * LANES * reader.first_step,
                       (size_t)steps * LANES, weights);
        uint32_t *packed = (uint32_t *)sources;
        size_t count = 0;
        for (uint32_t step = 0; step < steps; step++)
            for (uint32_t lane = 0; lane < tile_lanes(tile, slice, step); lane++, count++) {
                uint32_t source = packed[count] = sources[step][lane];
                in_range &=
                    source < header->vertices && range_of(source, header->range_shift) == range;
                cut_arcs += source - rows.first_row >= rows.rows;
                targets[count] = rows.first_row + tile->rows[slice * LANES + lane];
                in_degrees[tile->rows[slice * LANES + lane]]++;
                weights[count] = weights[step * LANES + lane];
            }
        add_arcs(&verifier->tiles, &(weir_arcs){count, packed, targets, weights});
        arcs += count;
    }
    verifier->rows[shard].arcs += arcs;
    verifier->rows[shard].cut_arcs += cut_arcs;
    return in_range && arcs == entry->arc_count;
}

static weir_status add_shard(void *data, const loaded_shard *shard, weir_error *error) {
    verifier *verifier = data;
    const shard_table *table = &verifier->table;
    uint32_t in_degrees[SHARD_ROWS] = {0};
    TRY(tiles_check(verifier->graph, table, shard, error));
    for (uint32_t number = shard->wanted.first_tile; number < shard->wanted.end_tile; number++) {
        tile tile = tiles_open(table, shard, number, true);
        if (!add_tile(verifier, &tile, shard->wanted.shard, &table->tiles[number], in_degrees) ||
            !has_rows_apart(&tile, table->shards[shard->wanted.shard].rows))
            return store_damaged(verifier->graph, "a tile has arcs out of place",
                                 table->tiles[number].arcs.offset, error);
    }
    row_tally *rows = &verifier->rows[shard->wanted.shard];
    rows->first = in_degrees[0];
    for (uint32_t row = 0; row < table->shards[shard->wanted.shard].rows; row++)
        rows->largest = MAX(rows->largest, in_degrees[row]);
    return WEIR_OK;
}

static weir_status verify_tiles(verifier *verifier, unsigned workers, weir_error *error) {
    weir_graph *graph = verifier->graph;
    shard_table *table = &verifier->table;
    TRY(tiles_load_table(graph, &verifier->arena, table, error));
    shard_request *requests = arena_take(&verifier->arena, table->count, sizeof *requests);
    verifier->rows = arena_take(&verifier->arena, table->count, sizeof *verifier->rows);
    TRY(arena_check(&verifier->arena, error));
    for (uint32_t shard = 0; shard < table->count; shard++)
        requests[shard] = shard_whole(table, shard);
    TRY(shard_stream_open(graph, table, (stream_options){.weights = true, .workers = workers},
                          &verifier->stream, error));
    sweep sweep = {.requests = requests,
                   .count = table->count,
                   .visitor = add_shard,
                   .data = verifier,
                   .stage = "verifying tiles",
                   .share = 1};
    return shard_stream_sweep(verifier->stream, &sweep, error);
}

static weir_status verify_ids(const verifier *verifier, weir_error *error) {
    weir_graph *graph = verifier->graph;
    uint32_t vertices = graph->header.vertices;
    uint64_t previous_id = 0;
    uint64_t unmatched_indexes = 0;
    for (uint32_t first = 0, count = 0; first < vertices; first += count) {
        uint64_t ids[VERTICES_AT_ONCE];
        uint32_t indexes[VERTICES_AT_ONCE];
        count = MIN(vertices - first, VERTICES_AT_ONCE);
        TRY(weir_graph_ids(graph, first, count, ids, error));
        TRY(ids_read_indexes(graph, first, count, indexes, error));
        for (uint32_t i = 0; i < count; previous_id = ids[i++]) {
            if (first + i > 0 && ids[i] <= previous_id)
                return store_malformed(graph, SECTION_IDS, error);
            if (ids_follow_indexes(graph) && indexes[i] != first + i)
                return store_malformed(graph, SECTION_INDEXES, error);
            unmatched_indexes += scramble(indexes[i]) - scramble(first + i);
        }
    }
    return unmatched_indexes == 0 ? WEIR_OK : store_malformed(graph, SECTION_INDEXES, error);
}

static weir_status verify_some_lists(verifier *verifier, uint32_t first, uint32_t count,
                                     weir_error *error) {
    const weir_graph *graph = verifier->graph;
    list_tally *tally = verifier->tally;
    tally->first = first;
    for (uint32_t i = 0; i < count; i++) {
        tally->indexes[i] = first + i;
        tally->degrees[i] = 0;
        tally->weights[i] = 0;
    }
    TRY(scan_visit(verifier->scan, tally->indexes, count, add_lists, verifier, error));
    TRY(store_read_column(graph, SECTION_OUT_DEGREES, first, count, tally->stored_degrees,
                          sizeof(uint32_t), error));
    if (graph->header.weighted)
        TRY(store_read(graph, SECTION_OUT_WEIGHTS, first * sizeof(double), tally->stored_weights,
                       count * sizeof(double), error));
    for (uint32_t i = 0; i < count; i++) {
        if (tally->degrees[i] != tally->stored_degrees[i])
            return store_malformed(graph, SECTION_OUT_DEGREES, error);
        if (graph->header.weighted && tally->weights[i] != tally->stored_weights[i])
            return store_malformed(graph, SECTION_OUT_WEIGHTS, error);
        verifier->largest_out_degree = MAX(verifier->largest_out_degree, tally->degrees[i]);
    }
    return WEIR_OK;
}

static weir_status find_index(weir_graph *graph, uint64_t id, uint32_t *index, weir_error *error) {
    *index = WEIR_NONE;
    weir_status status = weir_graph_find(graph, id, index, error);
    return status == WEIR_NOT_FOUND ? WEIR_OK : status;
}

static weir_status verify_lists(verifier *verifier, unsigned workers, weir_error *error) {
    weir_graph *graph = verifier->graph;
    uint32_t vertices = graph->header.vertices;
    TRY(find_index(graph, graph->header.lightest.source, &verifier->lightest_source, error));
    TRY(find_index(graph, graph->header.lightest.target, &verifier->lightest_target, error));
    verifier->tally = arena_take(&verifier->arena, 1, sizeof *verifier->tally);
    TRY(arena_check(&verifier->arena, error));
    TRY(scan_create(graph, true, workers, 0, &verifier->scan, error));
    for (uint32_t first = 0, count = 0; first < vertices; first += count) {
        count = MIN(vertices - first, LISTS_AT_ONCE);
        TRY(weir_report_progress(graph->context, "verifying out-lists",
                                 (double)verifier->lists.count / ((double)graph->header.arcs + 1),
                                 error));
        TRY(verify_some_lists(verifier, first, count, error));
    }
    return WEIR_OK;
}

static uint64_t largest_in_degree(const verifier *verifier) {
    const shard_entry *shards = verifier->table.shards;
    uint64_t largest = 0;
    uint64_t continued = 0; /* the arcs so far of a row that spans shards */
    for (uint32_t shard = 0; shard < verifier->table.count; shard++) {
        bool continues = shard > 0 && shards[shard].first_row == shards[shard - 1].first_row;
        continued = (continues ? continued : 0) + verifier->rows[shard].first;
        largest = MAX(largest, MAX(continued, verifier->rows[shard].largest));
    }
    return largest;
}

static bool shard_figures_agree(const verifier *verifier) {
    uint64_t largest = 0;
    uint64_t cut_arcs = 0;
    for (uint32_t shard = 0; shard < verifier->table.count; shard++) {
        largest = MAX(largest, verifier->rows[shard].arcs);
        cut_arcs += verifier->rows[shard].cut_arcs;
    }
    const store_header *header = &verifier->graph->header;
    return header->largest_shard_arcs == largest && header->cut_arcs == cut_arcs;
}

/* What in the header does not agree with the arcs, or NULL. */
static const char *header_fault(const verifier *verifier) {
    const store_header *header = &verifier->graph->header;
    if (header->loops != verifier->loops ||
        header->edges != (header->directed ? header->arcs : (header->arcs + header->loops) / 2))
        return "the count of edges or loops is wrong";
    if (header->largest_out_degree != verifier->largest_out_degree ||
        header->largest_in_degree != largest_in_degree(verifier))
        return "a largest degree is wrong";
    if (header->arcs > 0 && (verifier->met_lighter || !verifier->met_lightest))
        return "the lightest arc is wrong";
    if (verifier->met_heavier)
        return "a weight is wrong";
    if (!header->directed && verifier->lists.arcs != verifier->reversed_lists.arcs)
        return "the mark of an undirected graph is wrong";
    if (!shard_figures_agree(verifier))
        return "the count of cut arcs or of a shard's arcs is wrong";
    if (header->integer_weights == verifier->met_fraction)
        return "the mark of integer weights is wrong";
    return NULL;
}

static weir_status verify_names(verifier *verifier, weir_error *error) {
    weir_graph *graph = verifier->graph;
    name_finder finder;
    char *kept = arena_take(&verifier->arena, WEIR_MAX_NAME, 1);
    TRY(name_finder_open(&finder, graph, &verifier->arena, 0, error));
    text_span previous = {kept, kept};
    uint64_t bytes = 0;
    for (uint32_t position = 0; position < graph->header.vertices; position++) {
        text_span name = previous;
        TRY(name_finder_read(&finder, position, &name, error));
        size_t length = (size_t)(name.end - name.start);
        if (names_compare(previous, name) >= 0 || memchr(name.start, 0, length))
            return store_malformed(graph, SECTION_NAMES, error);
        previous.end = mempcpy(kept, name.start, length);
        bytes += length;
    }
    return bytes == store_bytes(graph, SECTION_NAMES)
               ? WEIR_OK
               : store_malformed(graph, SECTION_NAME_ENDS, error);
}

static uint64_t verifier_bytes(const weir_graph *graph, unsigned workers) {
    return (graph->header.named ? NAME_FINDER_BYTES + WEIR_MAX_NAME : 0) +
           shard_table_bytes(graph) +
           graph->info.shards * (sizeof(shard_request) + sizeof(row_tally)) + sizeof(list_tally) +
           workers * SHARD_ROWS * (sizeof(uint32_t) + sizeof(bool)) +
           shard_stream_bytes(graph, true, workers) + scan_bytes(graph, workers);
}

static weir_status verify(verifier *verifier, weir_error *error) {
    weir_graph *graph = verifier->graph;
    weir_context *context = graph->context;
    TRY(budget_require(context, verifier_bytes(graph, 1), "verifying this store", error));
    uint64_t fixed = verifier_bytes(graph, 0);
    unsigned workers = team_size(context, budget_spare(context, fixed),
                                 verifier_bytes(graph, 1) - fixed, graph->info.shards);
    TRY(verify_tiles(verifier, workers, error));
    TRY(store_check_padding(graph, error));
    TRY(verify_ids(verifier, error));
    TRY(verify_lists(verifier, workers, error));
    if (verifier->lists.count != graph->header.arcs ||
        verifier->tiles.count != graph->header.arcs || verifier->tiles.arcs != verifier->lists.arcs)
        return store_damaged(graph, "the tiles and the out-lists hold different arcs", PAGE_BYTES,
                             error);
    const char *fault = header_fault(verifier);
    if (fault)
        return store_damaged(graph, fault, 0, error);
    return graph->header.named ? verify_names(verifier, error) : WEIR_OK;
}

weir_status weir_graph_verify(weir_graph *graph, weir_error *error) {
    TRY(context_enter(graph->context, error));
    verifier verifier = {.arena.context = graph->context, .graph = graph};
    weir_status status = verify(&verifier, error);
    scan_free(verifier.scan);
    shard_stream_free(verifier.stream);
    arena_release(&verifier.arena);
    return context_leave(graph->context, status);
}
