/* The partitioner's steps: find the ids, count degrees, number the vertices, deal the arcs to
 * bins, and cut each bin into a shard. Nothing that grows with the graph has to fit in
 * memory, but for a small entry for each shard. */
#include "job.h"

#include "allowance.h"
#include "context.h"
#include "fail.h"
#include "id_writer.h"

static weir_status build_side(job *job, bin_group *group, weir_error *error) {
    for (; group->first < group->total; group->first += group->count) {
        TRY(job_load_indexes(job, error));
        weir_status status = job_fill_bins(job, group, error);
        job_free_arrays(job);
        if (status == WEIR_OK)
            status = job_cut(job, group, error);
        file_close(&group->shuffle.file);
        TRY(status);
    }
    return WEIR_OK;
}

static weir_status index_to_id(const job *job, uint64_t *vertex, weir_error *error) {
    uint32_t position = (uint32_t)*vertex;
    if (job->writer->header.order != WEIR_ORDER_INPUT)
        TRY(file_read(&job->writer->parts[SECTION_POSITIONS], *vertex * sizeof position, &position,
                      sizeof position, error));
    return id_writer_recall(job->writer, position, vertex, error);
}

static weir_status sum_up(job *job, weir_error *error) {
    store_header *header = &job->writer->header;
    header->edges = header->directed ? header->arcs : (header->arcs + header->loops) / 2;
    header->typical_weight = 1;
    if (job->positive_weights > 0) {
        uint64_t bits = clamp(job->weight_logarithms / job->positive_weights, 1, UINT64_MAX)
                        << LOGARITHM_SHIFT;
        memcpy(&header->typical_weight, &bits, sizeof bits);
    }
    if (header->arcs == 0) {
        header->lightest.weight = header->heaviest = 1;
        return WEIR_OK;
    }
    TRY(index_to_id(job, &header->lightest.source, error));
    return index_to_id(job, &header->lightest.target, error);
}

static void size_job(job *job, uint32_t vertices) {
    job_size(job, vertices);
    job->order_bytes = job_order_bytes(job);
}

/* Goes by the most vertices there can be, so that a refusal comes before the work. */
static weir_status require_memory(job *job, weir_error *error) {
    const spool *spool = job->spool;
    uint64_t most = MIN(spool->ids, WEIR_MAX_VERTICES);
    if (!spool->named && spool->greatest_id - spool->least_id < most)
        most = spool->greatest_id - spool->least_id + 1;
    /* No smaller graph has more source ranges than one of just under a power of two. */
    size_job(job, (uint32_t)MIN((UINT64_C(1) << bit_width(most)) - 1, WEIR_MAX_VERTICES));
    weir_context *context = job->arena.context;
    uint64_t least = MAX(job_least_bytes(job), ID_MAP_BYTES);
    weir_status status = budget_require(context, least, "importing this graph", error);
    if (status == WEIR_OK || !job->options->for_run)
        return status;
    uint64_t shard_bytes = job->shard_arcs * (sizeof(uint32_t) + job->weight_bytes);
    return budget_require(context,
                          MAX(least, run_allowance((uint32_t)most, job->most_arcs, shard_bytes)),
                          "importing and using this graph", error);
}

static weir_status keep_heavy(void *least, unsigned worker, edge_batch *batch, weir_error *error) {
    (void)worker, (void)error;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < batch->count; i++) {
        batch->sources[kept] = batch->sources[i];
        batch->targets[kept] = batch->targets[i];
        batch->weights[kept] = batch->weighted ? batch->weights[i] : 1;
        kept += batch->weights[kept] >= *(const double *)least;
    }
    batch->count = kept;
    return WEIR_OK;
}

static weir_status run(job *job, weir_error *error) {
    const store_header *header = &job->writer->header;
    TRY(require_memory(job, error));
    TRY(job_map_ids(job, error));
    if (job->options->has_min_weight)
        TRY(spool_rewrite(job->spool, job->scratch_folder,
                          (replay){"leaving out light edges", keep_heavy,
                                   .data = &(double){job->options->min_weight}},
                          error));
    size_job(job, header->vertices);
    if (job->options->only_components) {
        job->writer->header.order = WEIR_ORDER_INPUT;
        TRY(job_create_array(job, sizeof(uint32_t), &job->out_degrees, error));
        if (!array_is_paged(job->out_degrees))
            return job_join(job, job->out_degrees, error);
        job_free_arrays(job);
    }
    TRY(job_count_degrees(job, error));
    TRY(job_order(job, error));

    bin_group groups[] = {{.side = header->directed ? SIDE_TARGETS : SIDE_BOTH},
                          {.side = SIDE_SOURCES}};
    size_t sides = header->directed ? 2 : 1;
    for (size_t i = 0; i < sides; i++)
        TRY(job_plan_bins(job, &groups[i], error));
    TRY(job_save_indexes(job, error));
    for (size_t i = 0; i < sides; i++)
        TRY(build_side(job, &groups[i], error));
    return WEIR_OK;
}

weir_status job_build(job *job, weir_error *error) {
    weir_status status = run(job, error);
    job_free_arrays(job);
    arena_release(&job->arena);
    TRY(status);
    return sum_up(job, error);
}
