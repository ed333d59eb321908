/* Verifying a store in little memory. Reading it all checks the checksums and the structures. What
 * is stored twice is compared by fingerprint: a sum of hashes, which no order changes. What
 * is derived from the arcs is worked out afresh. */
#include "context.h"
#include "decode.h"
#include "fail.h"
#include "ids.h"
#include "names.h"
#include "out_list.h"
#include "team.h"
#include "tiles.h"

#include <float.h>

#define VERTICES_AT_ONCE 2044
#define LISTS_AT_ONCE (4 * VERTICES_AT_ONCE)
#define PAGES_AT_ONCE 16

/* The lists of some consecutive vertices, which one worker reads in their order. */
typedef struct list_tally {
    const struct verifier *verifier;
    uint32_t first, count;
    uint32_t degrees[LISTS_AT_ONCE], first_neighbours[LISTS_AT_ONCE];
    double weights[LISTS_AT_ONCE];
    uint64_t arcs, hashes, reversed_hashes, loops;
    uint32_t largest_degree;
    bool met_lightest, met_heaviest, met_fraction;
    bool met_stray; /* a weight that does not lie between those two */
    double buffer[PAGES_AT_ONCE * PAGE_BYTES / sizeof(double)]; /* pages, or part of a column */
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
    unsigned workers;
    _Atomic uint64_t tile_arcs, tile_hashes;
    row_tally *rows;                           /* for each shard */
    section lists;                             /* those being read, */
    list_entry *entries;                       /* and their table */
    list_tally *tallies;                       /* for each worker */
    uint32_t lightest_source, lightest_target; /* as the header has them */
} verifier;

static uint64_t scramble(uint64_t value) {
    value = (value + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return (value ^ value >> 29) * UINT64_C(0xd1342543de82ef95);
}

static uint64_t hash_arc(uint32_t source, uint32_t target, double weight) {
    uint64_t bits = 0;
    memcpy(&bits, &weight, sizeof bits);
    return scramble(scramble((uint64_t)source << 32 | target) + bits);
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
    uint64_t hashes = 0;
    uint64_t cut_arcs = 0;
    const store_header *header = &verifier->graph->header;
    decoder *decode = decoder_for(verifier->arena.context->options.simd);
    bool in_range = true;
    for (uint32_t slice = 0; slice < tile->slice_count; slice++) {
        uint32_t sources[PIECE_ARCS][LANES];
        double weights[PIECE_ARCS * LANES];
        slice_reader reader;
        slice_start(&reader, tile, slice, 0);
        uint32_t steps = slice_read(&reader, tile, decode, PIECE_ARCS, header->vertices, sources);
        weights_unpack(tile->weight_type,
                       tile->weights + weight_bytes(tile->weight_type) * LANES * reader.first_step,
                       (size_t)steps * LANES, weights);
        for (uint32_t step = 0; step < steps; step++)
            for (uint32_t lane = 0; lane < tile_lanes(tile, slice, step); lane++, arcs++) {
                uint32_t source = sources[step][lane];
                in_range &=
                    source < header->vertices && range_of(source, header->range_shift) == range;
                cut_arcs += source - rows.first_row >= rows.rows;
                uint32_t row = tile->rows[slice * LANES + lane];
                in_degrees[row]++;
                hashes += hash_arc(source, rows.first_row + row, weights[step * LANES + lane]);
            }
    }
    verifier->tile_arcs += arcs;
    verifier->tile_hashes += hashes;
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

static weir_status verify_tiles(verifier *verifier, weir_error *error) {
    weir_graph *graph = verifier->graph;
    shard_table *table = &verifier->table;
    TRY(tiles_load_table(graph, &verifier->arena, table, error));
    shard_request *requests = arena_take(&verifier->arena, table->count, sizeof *requests);
    verifier->rows = arena_take(&verifier->arena, table->count, sizeof *verifier->rows);
    TRY(arena_check(&verifier->arena, error));
    for (uint32_t shard = 0; shard < table->count; shard++)
        requests[shard] = shard_whole(table, shard);
    TRY(shard_stream_open(graph, table,
                          (stream_options){.weights = true, .workers = verifier->workers},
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
    uint64_t unmatched_pairs = 0;
    bool has_positions = ids_have_positions(graph);
    for (uint32_t first = 0, count = 0; first < vertices; first += count) {
        uint64_t ids[VERTICES_AT_ONCE];
        uint32_t indexes[VERTICES_AT_ONCE];
        uint32_t positions[VERTICES_AT_ONCE];
        count = MIN(vertices - first, VERTICES_AT_ONCE);
        TRY(ids_read_positions(graph, first, has_positions ? count : 0, positions, error));
        TRY(weir_graph_ids(graph, first, count, ids, error));
        TRY(ids_read_indexes(graph, first, count, indexes, error));
        for (uint32_t i = 0; i < count; previous_id = ids[i++]) {
            if (first + i > 0 && ids[i] <= previous_id)
                return store_malformed(graph, SECTION_IDS, error);
            unmatched_indexes += scramble(indexes[i]) - scramble(first + i);
            if (has_positions)
                unmatched_pairs +=
                    hash_arc(first + i, indexes[i], 0) - hash_arc(positions[i], first + i, 0);
        }
    }
    return unmatched_indexes || unmatched_pairs ? store_malformed(graph, SECTION_INDEXES, error)
                                                : WEIR_OK;
}

static void add_run(void *data, uint32_t vertex, const uint32_t *others, const double *weights,
                    size_t count) {
    list_tally *tally = data;
    const verifier *verifier = tally->verifier;
    const store_header *header = &verifier->graph->header;
    uint32_t row = vertex - tally->first;
    tally->arcs += count;
    tally->degrees[row] += (uint32_t)count;
    tally->largest_degree = MAX(tally->largest_degree, tally->degrees[row]);
    tally->met_fraction |=
        header->weighted && weights_narrowest(weights, sizeof *weights, count) > WEIGHTS_U32;
    for (size_t i = 0; i < count; i++) {
        tally->hashes += hash_arc(vertex, others[i], weights[i]);
        tally->reversed_hashes += hash_arc(others[i], vertex, weights[i]);
        tally->weights[row] += weights[i];
        tally->met_stray |= !(weights[i] >= header->lightest.weight &&
                              weights[i] <= MIN(header->heaviest, DBL_MAX));
        tally->met_heaviest |= weights[i] == header->heaviest;
        tally->met_lightest |= vertex == verifier->lightest_source &&
                               others[i] == verifier->lightest_target &&
                               weights[i] == header->lightest.weight;
        tally->loops += others[i] == vertex;
        if (others[i] != vertex)
            tally->first_neighbours[row] = MIN(tally->first_neighbours[row], others[i]);
    }
}

/* Compares what the tally found with a section, if the store has it. */
static weir_status compare(const weir_graph *graph, list_tally *tally, section section,
                           const void *found, size_t size, weir_error *error) {
    if (store_bytes(graph, section) == 0)
        return WEIR_OK;
    TRY(store_read_column(graph, section, tally->first, tally->count, tally->buffer, size, error));
    return memcmp(found, tally->buffer, tally->count * size)
               ? store_malformed(graph, section, error)
               : WEIR_OK;
}

static weir_status verify_some_lists(const verifier *verifier, list_tally *tally, uint64_t page,
                                     weir_error *error) {
    const weir_graph *graph = verifier->graph;
    const list_entry *entries = verifier->entries;
    const section lists = verifier->lists;
    const list_entry wanted = {tally->first, tally->first + tally->count - 1};
    tally->verifier = verifier;
    memset(tally->degrees, 0, sizeof tally->degrees);
    memset(tally->weights, 0, sizeof tally->weights);
    memset(tally->first_neighbours, 0xff, sizeof tally->first_neighbours); /* WEIR_NONE */
    for (uint64_t count = 0; entries[page].first <= wanted.last; page += count) {
        for (count = 1; count < PAGES_AT_ONCE && entries[page + count].first <= wanted.last;)
            count++;
        TRY(store_read(graph, lists, page * PAGE_PAYLOAD, tally->buffer, count * PAGE_PAYLOAD,
                       error));
        for (uint64_t i = 0; i < count; i++)
            if (!list_visit_page((uint8_t *)tally->buffer + i * PAGE_PAYLOAD, entries[page + i],
                                 wanted, graph->header.vertices, add_run, tally))
                return store_malformed(graph, lists, error);
    }
    if (lists == SECTION_IN_LISTS || !graph->header.directed)
        TRY(compare(graph, tally, SECTION_FIRST_NEIGHBOURS, tally->first_neighbours,
                    sizeof(uint32_t), error));
    if (lists == SECTION_IN_LISTS)
        return WEIR_OK;
    TRY(compare(graph, tally, SECTION_OUT_DEGREES, tally->degrees, sizeof(uint32_t), error));
    return compare(graph, tally, SECTION_OUT_WEIGHTS, tally->weights, sizeof(double), error);
}

static weir_status list_task(team *team, unsigned worker, void *data, weir_error *error) {
    const verifier *verifier = data;
    list_tally *tally = &verifier->tallies[worker];
    uint32_t vertices = verifier->graph->header.vertices;
    for (uint64_t first, page = 0; (first = team_claim(team) * LISTS_AT_ONCE) < vertices;) {
        TRY(team_check(team, error));
        tally->first = (uint32_t)first;
        tally->count = MIN(vertices - tally->first, LISTS_AT_ONCE);
        while (verifier->entries[page].last < first)
            page++;
        TRY(verify_some_lists(verifier, tally, page, error));
        if (worker == 0)
            TRY(weir_report_progress(verifier->arena.context, "verifying lists",
                                     (double)first / vertices, error));
    }
    return WEIR_OK;
}

/* Reads one side's lists, and leaves the sum of the workers' findings in the first tally. */
static weir_status verify_lists(verifier *verifier, section lists, section table,
                                weir_error *error) {
    const weir_graph *graph = verifier->graph;
    list_entry *entries = verifier->entries;
    uint64_t pages = store_bytes(graph, table) / sizeof *entries;
    TRY(store_read(graph, table, 0, entries, pages * sizeof *entries, error));
    if (!list_table_is_sound(entries, pages, graph->header.vertices))
        return store_malformed(graph, table, error);
    entries[pages] = (list_entry){UINT32_MAX, UINT32_MAX};
    verifier->lists = lists;
    list_tally *sum = memset(verifier->tallies, 0, verifier->workers * sizeof *sum);
    TRY(team_run(graph->context, verifier->workers, list_task, verifier, error));
    for (const list_tally *tally = sum + 1; tally < sum + verifier->workers; tally++) {
        sum->arcs += tally->arcs;
        sum->hashes += tally->hashes;
        sum->reversed_hashes += tally->reversed_hashes;
        sum->loops += tally->loops;
        sum->largest_degree = MAX(sum->largest_degree, tally->largest_degree);
        sum->met_lightest |= tally->met_lightest;
        sum->met_heaviest |= tally->met_heaviest;
        sum->met_stray |= tally->met_stray;
        sum->met_fraction |= tally->met_fraction;
    }
    if (sum->arcs != graph->header.arcs || verifier->tile_arcs != graph->header.arcs ||
        verifier->tile_hashes != (lists == SECTION_LISTS ? sum->hashes : sum->reversed_hashes))
        return store_damaged(graph, "the tiles and the lists hold different arcs",
                             graph->header.sections[lists].first_page * PAGE_BYTES, error);
    return WEIR_OK;
}

static weir_status find_index(weir_graph *graph, uint64_t id, uint32_t *index, weir_error *error) {
    *index = WEIR_NONE;
    weir_status status = weir_graph_find(graph, id, index, error);
    return status == WEIR_NOT_FOUND ? WEIR_OK : status;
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
    const list_tally *found = verifier->tallies; /* in the out-lists */
    const store_header *header = &verifier->graph->header;
    if (header->loops != found->loops ||
        header->edges != (header->directed ? header->arcs : (header->arcs + header->loops) / 2))
        return "the count of edges or loops is wrong";
    if (header->largest_out_degree != found->largest_degree ||
        header->largest_in_degree != largest_in_degree(verifier))
        return "a largest degree is wrong";
    if (found->met_stray)
        return "a weight is wrong";
    if (header->arcs > 0 && (!found->met_lightest || (!found->met_heaviest && header->version > 1)))
        return "the lightest arc or the greatest weight is wrong";
    if (!header->directed && found->hashes != found->reversed_hashes)
        return "the mark of an undirected graph is wrong";
    if (!shard_figures_agree(verifier))
        return "the count of cut arcs or of a shard's arcs is wrong";
    if (header->integer_weights == found->met_fraction)
        return "the mark of integer weights is wrong";
    return NULL;
}

static weir_status verify_names(verifier *verifier, weir_error *error) {
    weir_graph *graph = verifier->graph;
    name_cursor *cursor = arena_take(&verifier->arena, 1, sizeof *cursor);
    char *kept = arena_take(&verifier->arena, WEIR_MAX_NAME, 1);
    TRY(arena_check(&verifier->arena, error));
    name_cursor_start(cursor, graph);
    text_span previous = {kept, kept};
    uint64_t bytes = 0;
    for (uint32_t position = 0; position < graph->header.vertices; position++) {
        text_span name = previous;
        TRY(names_read(cursor, position, graph->header.vertices, &name, error));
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

static uint64_t list_table_bytes(const weir_graph *graph) {
    return MAX(store_bytes(graph, SECTION_LIST_TABLE), store_bytes(graph, SECTION_IN_LIST_TABLE)) +
           sizeof(list_entry);
}

static uint64_t verifier_bytes(const weir_graph *graph, unsigned workers) {
    return (graph->header.named ? sizeof(name_cursor) + WEIR_MAX_NAME : 0) +
           shard_table_bytes(graph) + list_table_bytes(graph) +
           graph->info.shards * (sizeof(shard_request) + sizeof(row_tally)) +
           workers * (SHARD_ROWS * (sizeof(uint32_t) + sizeof(bool)) + sizeof(list_tally)) +
           shard_stream_bytes(graph, true, workers);
}

static weir_status verify(verifier *verifier, weir_error *error) {
    weir_graph *graph = verifier->graph;
    weir_context *context = graph->context;
    TRY(budget_require(context, verifier_bytes(graph, 1), "verifying this store", error));
    uint64_t fixed = verifier_bytes(graph, 0);
    verifier->workers = team_size(context, budget_spare(context, fixed),
                                  verifier_bytes(graph, 1) - fixed, graph->info.shards);
    verifier->tallies = arena_take(&verifier->arena, verifier->workers, sizeof(list_tally));
    verifier->entries = arena_take(&verifier->arena, list_table_bytes(graph), 1);
    TRY(arena_check(&verifier->arena, error));
    TRY(verify_tiles(verifier, error));
    TRY(store_check_padding(graph, error));
    TRY(verify_ids(verifier, error));
    TRY(find_index(graph, graph->header.lightest.source, &verifier->lightest_source, error));
    TRY(find_index(graph, graph->header.lightest.target, &verifier->lightest_target, error));
    if (graph->header.directed && graph->header.version > 1)
        TRY(verify_lists(verifier, SECTION_IN_LISTS, SECTION_IN_LIST_TABLE, error));
    TRY(verify_lists(verifier, SECTION_LISTS, SECTION_LIST_TABLE, error));
    const char *fault = header_fault(verifier);
    if (fault)
        return store_damaged(graph, fault, 0, error);
    return graph->header.named ? verify_names(verifier, error) : WEIR_OK;
}

weir_status weir_graph_verify(weir_graph *graph, weir_error *error) {
    TRY(context_enter(graph->context, error));
    verifier verifier = {.arena.context = graph->context, .graph = graph};
    weir_status status = verify(&verifier, error);
    shard_stream_free(verifier.stream);
    arena_release(&verifier.arena);
    return context_leave(graph->context, status);
}
