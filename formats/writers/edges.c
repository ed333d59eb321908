/* A batch costs a pass over whatever does not fit in memory. It then has an arc for each vertex,
 * and is paged itself, so that those passes add up to no more than the arcs. */
#include "edges.h"

#include "array_shuffle.h"
#include "scan.h"

#define LEAST_ARCS 4096 /* in a batch */
#define SMALL_BATCH (256 * KIB)
#define MOST_ARCS (2047 * MIB)

/* For a page of rows. */
typedef struct edge_values {
    uint32_t positions[2 * COLUMN_ROWS];
    uint64_t ids[2 * COLUMN_ROWS];
    double weights[COLUMN_ROWS];
} edge_values;

typedef struct edges {
    edges_job *job;
    rows *rows;
    weir_scan *scan;
    entry_array *positions, *ids; /* by index, and by position; NULL where none are needed */
    entry_array *met;             /* a bit for each position that is an end, if they are counted */
    array_shuffle *shuffle;
    bool paged;
    uint64_t arcs; /* of the vertices that are kept */
    uint64_t capacity, scanned;
    weir_error failure; /* while scanning */

    /* The batch. Each arc has two ends, its source's first. */
    entry_array *ends; /* indexes, and then positions */
    entry_array *end_ids, *weights;
    pager *pager; /* while it fills */
    uint32_t count;
} edges;

/* An undirected edge is written once, from its lesser end. */
static bool is_wanted(const edges_job *job, const uint32_t *ends) {
    return (job->both_ways || job->graph->info.directed || ends[0] <= ends[1]) &&
           ends[0] != WEIR_NONE && ends[1] != WEIR_NONE;
}

static weir_status read_arcs(void *data, uint32_t first, uint32_t count, void *values,
                             uint32_t *positions, weir_error *error) {
    const edges *edges = data;
    const store_header *header = &edges->job->graph->header;
    edge_values *page = values;
    TRY(array_read(edges->ends, 2 * first, 2 * count, page->positions, error));
    if (edges->weights)
        TRY(array_read(edges->weights, first, count, page->weights, error));
    if (edges->ids)
        TRY(column_read_entries(edges->end_ids, header->id_bytes, 2 * first, 2 * count, page->ids,
                                error));
    for (uint32_t end = 0; end < 2 * count; end++)
        if (positions)
            positions[end] = is_wanted(edges->job, page->positions + end / 2 * 2)
                                 ? page->positions[end]
                                 : WEIR_NONE;
        else
            page->ids[end] =
                header->least_id + (edges->ids ? page->ids[end] : page->positions[end]);
    return WEIR_OK;
}

static void write_arc(void *data, const row *row, pen *pen) {
    const edges *edges = data;
    const edge_values *page = row->values;
    edge edge = {page->positions + 2 * (size_t)row->number, page->ids + 2 * (size_t)row->number,
                 row->names, edges->weights ? &page->weights[row->number] : NULL};
    if (is_wanted(edges->job, edge.positions))
        edges->job->write(edges->job->data, &edge, pen);
}

static weir_status mark_ends(void *data, const shuffle_delivery *delivery, weir_error *error) {
    (void)error;
    edges *edges = data;
    const uint32_t *positions = delivery->records;
    uint32_t fresh = 0;
    for (size_t i = 0; i < delivery->count; i++) {
        uint8_t *byte = &edges->met->bytes[positions[i] / 8],
                bit = (uint8_t)(1 << positions[i] % 8);
        fresh += !(__atomic_load_n(byte, __ATOMIC_RELAXED) & bit) &&
                 !(__atomic_fetch_or(byte, bit, __ATOMIC_RELAXED) & bit);
    }
    __atomic_fetch_add(&edges->job->ends, fresh, __ATOMIC_RELAXED);
    return WEIR_OK;
}

static weir_status send_ends(void *data, uint32_t first, uint32_t end, weir_error *error) {
    (void)error;
    const edges *edges = data;
    array_shuffle_send(edges->shuffle, (const uint32_t *)edges->ends->bytes + first, end - first);
    return WEIR_OK;
}

static weir_status count_ends(edges *edges, weir_error *error) {
    shuffle_options options = {
        sizeof(uint32_t), {{edges->met, true}}, mark_ends, edges, .parallel = true};
    weir_status status = array_shuffle_create(&options, &edges->shuffle, error);
    if (status == WEIR_OK)
        status = array_walk_parallel(&(array_use){edges->ends, false}, 1, send_ends, edges, error);
    if (status == WEIR_OK)
        status = array_shuffle_flush(edges->shuffle, error);
    array_shuffle_free(edges->shuffle);
    return status;
}

static weir_status create_column(const edges *edges, uint64_t count, uint64_t size,
                                 entry_array **created, weir_error *error) {
    return array_create(edges->job->graph->context, NULL,
                        (array_shape){(uint32_t)count, 8 * size, edges->paged}, created, error);
}

static weir_status open_batch(edges *edges, weir_error *error) {
    const weir_graph *graph = edges->job->graph;
    uint64_t arcs = MIN(edges->capacity, edges->arcs - edges->scanned);
    if (arcs == 0)
        return store_malformed(graph, SECTION_LISTS, error);
    TRY(create_column(edges, 2 * arcs, sizeof(uint32_t), &edges->ends, error));
    if (graph->header.weighted)
        TRY(create_column(edges, arcs, sizeof(double), &edges->weights, error));
    if (edges->ids)
        TRY(create_column(edges, 2 * arcs, graph->header.id_bytes, &edges->end_ids, error));
    return edges->paged ? pager_create(graph->context, 0, &edges->pager, error) : WEIR_OK;
}

static void close_batch(edges *edges) {
    (void)pager_close(edges->pager, WEIR_CANCELLED, NULL);
    array_free(edges->ends);
    array_free(edges->end_ids);
    array_free(edges->weights);
    edges->ends = edges->end_ids = edges->weights = NULL;
    edges->count = 0;
}

static weir_status write_batch(edges *edges, weir_error *error) {
    pager *pager = edges->pager;
    edges->pager = NULL;
    TRY(pager_close(pager, WEIR_OK, error));
    TRY(edges->positions ? array_gather(edges->ends, edges->ends, edges->positions, error)
                         : WEIR_OK);
    TRY(edges->met ? count_ends(edges, error) : WEIR_OK);
    TRY(edges->ids ? array_gather(edges->end_ids, edges->ends, edges->ids, error) : WEIR_OK);
    TRY(rows_write(edges->rows, edges->count, error));
    close_batch(edges);
    return WEIR_OK;
}

static weir_status add_arcs(edges *edges, const weir_arcs *arcs, weir_error *error) {
    for (uint32_t done = 0, count; done < arcs->count; done += count) {
        TRY(edges->ends ? WEIR_OK : open_batch(edges, error));
        count = (uint32_t)MIN(arcs->count - done, edges->ends->count / 2 - edges->count);
        pager_want(edges->pager, &(array_use){edges->weights, true}, 1, edges->count, count);
        TRY(pager_hold_range(edges->pager, &(array_use){edges->ends, true}, 1, 2 * edges->count,
                             2 * count, error));
        uint32_t *ends = (uint32_t *)edges->ends->bytes + 2 * (size_t)edges->count;
        for (size_t i = 0; i < count; i++) {
            ends[2 * i] = arcs->sources[done + i];
            ends[2 * i + 1] = arcs->targets[done + i];
        }
        if (edges->weights)
            memcpy((double *)edges->weights->bytes + edges->count, arcs->weights + done,
                   count * sizeof(double));
        edges->scanned += count;
        edges->count += count;
        TRY(edges->count == edges->ends->count / 2 ? write_batch(edges, error) : WEIR_OK);
    }
    return WEIR_OK;
}

static void collect(void *data, const weir_arcs *arcs) {
    edges *edges = data;
    if (edges->failure.status == WEIR_OK)
        edges->failure.status = add_arcs(edges, arcs, &edges->failure);
}

/* Drops those that are not kept from `*count` indexes, which run from `first`. */
static weir_status drop_sources(const edges *edges, uint32_t first, uint32_t *indexes,
                                uint32_t *count, weir_error *error) {
    uint32_t kept = 0;
    TRY(array_read(edges->positions, first, *count, indexes, error));
    for (uint32_t i = 0; i < *count; i++)
        if (indexes[i] != WEIR_NONE)
            indexes[kept++] = first + i;
    *count = kept;
    return WEIR_OK;
}

static weir_status scan_all(edges *edges, weir_error *error) {
    const weir_graph *graph = edges->job->graph;
    uint32_t vertices = graph->header.vertices;
    uint32_t indexes[2 * PAGE_PAYLOAD];
    for (uint32_t first = 0, count = 0; first < vertices; first += count) {
        /* Few at first, where hubs lie. */
        count = (uint32_t)MIN(vertices - first, clamp(first, 64, LENGTH(indexes)));
        TRY(weir_report_progress(graph->context, edges->job->stage,
                                 (double)edges->scanned / ((double)edges->arcs + 1), error));
        for (uint32_t i = 0; i < count; i++)
            indexes[i] = first + i;
        if (edges->job->by_position)
            TRY(ids_read_indexes(graph, first, count, indexes, error));
        uint32_t sources = count;
        if (edges->job->kept)
            TRY(drop_sources(edges, first, indexes, &sources, error));
        TRY(scan_visit(edges->scan, indexes, sources, collect, edges, error));
        if (edges->failure.status != WEIR_OK)
            return fail_with(error, &edges->failure);
    }
    return edges->scanned == edges->arcs ? WEIR_OK : store_malformed(graph, SECTION_LISTS, error);
}

/* Blanks the positions of the vertices that are left out, and counts the arcs of the rest. */
static weir_status leave_out(edges *edges, weir_error *error) {
    const weir_graph *graph = edges->job->graph;
    uint32_t vertices = graph->header.vertices, positions[COLUMN_ROWS], degrees[COLUMN_ROWS];
    TRY(array_gather(edges->positions, edges->positions, edges->job->kept, error));
    edges->arcs = 0;
    for (uint32_t first = 0, count = 0; first < vertices; first += count) {
        count = MIN(vertices - first, COLUMN_ROWS);
        TRY(array_read(edges->positions, first, count, positions, error));
        TRY(store_read_column(graph, SECTION_OUT_DEGREES, first, count, degrees, sizeof *degrees,
                              error));
        for (uint32_t i = 0; i < count; i++)
            edges->arcs += positions[i] == WEIR_NONE ? 0 : degrees[i];
    }
    return WEIR_OK;
}

static weir_status plan_batches(edges *edges, weir_error *error) {
    const edges_job *job = edges->job;
    const weir_graph *graph = job->graph;
    if (job->counts_ends)
        TRY(array_create_to_fit(graph->context, graph->header.vertices, 1, &edges->met, error));
    if (job->kept || !ids_follow_indexes(graph))
        TRY(ids_load_positions(graph, &edges->positions, error));
    TRY(job->kept ? leave_out(edges, error) : WEIR_OK);
    TRY(job->needs_ids ? ids_load(graph, &edges->ids, error) : WEIR_OK);
    bool costly = false;
    TRY(rows_hold_names(edges->rows, &costly, error));
    const array_use tables[] = {
        {edges->positions, false}, {edges->ids, false}, {edges->met, false}};
    costly |= uses_paged_bits(tables, LENGTH(tables)) > 0;
    /* An arc takes at most 32 bytes of a batch, so this many take a quarter of what is free. */
    uint64_t fits = MAX(budget_spare(graph->context, 0) / 128, LEAST_ARCS);
    edges->capacity =
        costly ? clamp(graph->header.vertices, fits, MOST_ARCS) : MIN(fits, SMALL_BATCH);
    edges->capacity = MIN(edges->capacity, MOST_ARCS);
    edges->paged = MIN(edges->capacity, edges->arcs) > fits;
    return WEIR_OK;
}

static weir_status write_fixed(void (*write)(void *, pen *), const edges *edges,
                               weir_error *error) {
    if (!write)
        return WEIR_OK;
    pen *pen = rows_pen(edges->rows, error);
    write(edges->job->data, pen);
    return pen_flush(pen);
}

static rows_job rows_for(edges *edges) {
    const edges_job *job = edges->job;
    return (rows_job){job->graph, job->output, job->spell, .serial = job->serial, .data = edges};
}

static weir_status write_edges(edges *edges, weir_error *error) {
    edges_job *job = edges->job;
    weir_scan_options options = {.weights = job->graph->header.weighted, .in_order = true};
    rows_job arcs = rows_for(edges);
    arcs.names = job->needs_ids ? 2 : 0;
    arcs.value_bytes = sizeof(edge_values);
    arcs.most_rows = job->graph->header.arcs;
    arcs.read = read_arcs;
    arcs.write = write_arc;
    TRY(weir_scan_open(job->graph, &options, &edges->scan, error));
    TRY(rows_create(&arcs, &edges->rows, error));
    TRY(plan_batches(edges, error));
    TRY(write_fixed(job->begin, edges, error));
    TRY(scan_all(edges, error));
    job->met_formula |= rows_met_formula(edges->rows);
    return write_fixed(job->end, edges, error);
}

weir_status edges_write(edges_job *job, weir_error *error) {
    edges edges = {.job = job, .arcs = job->graph->header.arcs};
    weir_status status = write_edges(&edges, error);
    close_batch(&edges);
    array_free(edges.positions);
    array_free(edges.ids);
    array_free(edges.met);
    rows_free(edges.rows);
    weir_scan_close(edges.scan);
    return status;
}

/* For a page of rows. */
typedef struct vertex_values {
    uint64_t ids[COLUMN_ROWS];
    uint32_t kept[COLUMN_ROWS];
} vertex_values;

static weir_status read_vertices(void *data, uint32_t first, uint32_t count, void *values,
                                 uint32_t *positions, weir_error *error) {
    const edges_job *job = ((const edges *)data)->job;
    vertex_values *page = values;
    for (uint32_t i = 0; positions && i < count; i++)
        positions[i] = first + i;
    TRY(job->kept ? array_read(job->kept, first, count, page->kept, error) : WEIR_OK);
    return weir_graph_ids(job->graph, first, count, page->ids, error);
}

static void write_vertex(void *data, const row *row, pen *pen) {
    const edges_job *job = ((const edges *)data)->job;
    const vertex_values *page = row->values;
    if (!job->kept || page->kept[row->number] != WEIR_NONE)
        job->write(job->data, &(edge){.ids = page->ids + row->number, row->names}, pen);
}

weir_status edges_write_vertices(edges_job *job, weir_error *error) {
    edges edges = {.job = job};
    rows_job vertices = rows_for(&edges);
    vertices.names = 1;
    vertices.by_position = true;
    vertices.value_bytes = sizeof(vertex_values);
    vertices.most_rows = job->graph->header.vertices;
    vertices.read = read_vertices;
    vertices.write = write_vertex;
    weir_status status = rows_create(&vertices, &edges.rows, error);
    if (status == WEIR_OK)
        status = write_fixed(job->begin, &edges, error);
    if (status == WEIR_OK)
        status = rows_write(edges.rows, job->graph->header.vertices, error);
    job->met_formula |= status == WEIR_OK && rows_met_formula(edges.rows);
    rows_free(edges.rows);
    return status;
}
