/* A job's sizes, and its plan for memory. The steps run one at a time and each frees what it took,
 * apart from the tables of bins and the arrays, which are paged if they would leave too little.
 */
#include "job.h"

#include "context.h"
#include "tile.h"

/* By default a graph has about this many shards, to share among threads, within these sizes.
 * Past MOST_USUAL_SHARDS they grow again, or the tiles would shrink as the sources spread. */
#define USUAL_SHARDS 256
#define SMALLEST_USUAL_SHARD (128 * KIB)
#define LARGEST_USUAL_SHARD (4 * MIB)
#define MOST_USUAL_SHARDS 4096

#define MOST_ARRAYS 4 /* at once: two of degrees, the indexes, and degrees by index */

void job_size(job *job, uint32_t vertices) {
    const weir_build_options *options = job->options;
    store_header *header = &job->writer->header;
    bool sums = options->duplicates == WEIR_DUPLICATES_SUM;
    job->vertices = vertices;
    header->directed = options->direction != WEIR_UNDIRECTED;
    header->weighted = job->spool->weighted || sums;
    header->integer_weights = true;
    header->duplicates = (uint8_t)options->duplicates;
    header->range_shift = (uint8_t)range_shift_for(vertices);
    job->width = header->weighted ? 2 : 1;
    job->most_arcs = job->spool->edges * (header->directed ? 1 : 2);

    job->weight_bytes = sums ? sizeof(double) : weight_bytes(spool_weight_type(job->spool));
    uint64_t arc_bytes = 4 + MAX(job->weight_bytes, header->weighted);
    uint64_t bytes = job->most_arcs * arc_bytes;
    uint64_t largest = clamp(bytes / MOST_USUAL_SHARDS, LARGEST_USUAL_SHARD, WEIR_MAX_SHARD_SIZE);
    uint64_t size = options->shard_size
                        ? options->shard_size
                        : clamp(bytes / USUAL_SHARDS, SMALLEST_USUAL_SHARD, largest);
    job->shard_arcs = clamp(size / arc_bytes, 1, MAX(job->most_arcs, 1));
}

uint64_t job_bin_bound(const job *job) {
    /* A bin ends at the row limit, or else it and the next hold more than a shard's arcs. */
    uint64_t bound = 2 * (job->most_arcs / job->shard_arcs) + job->vertices / SHARD_ROWS + 2;
    return MIN(bound, job->vertices);
}

static uint64_t bin_table_bytes(const job *job) {
    return (job->writer->header.directed ? 2 : 1) * job_bin_bound(job) * sizeof(bin);
}

/* What the steps need with every array paged. Two shuffles and a batch must leave a pager its half,
 * and the second shuffle plans with less than the first. */
static uint64_t working_bytes(const job *job) {
    uint64_t spare = 4 * MIB;
    while (2 * shuffle_bytes((shuffle_plan){NULL, spare / 8, spare / 4}, job->vertices, 32) +
               sizeof(edge_batch) >
           spare / 2)
        spare += MIB;
    uint64_t each = array_bytes((array_shape){job->vertices, 32, true}) + ARRAY_PAGE;
    return MAX(spare, job->order_bytes + PAGER_LEAST_BYTES) + MOST_ARRAYS * each;
}

uint64_t job_least_bytes(const job *job) {
    return bin_table_bytes(job) + MAX(working_bytes(job), job_cutter_bytes(job));
}

weir_status job_create_array(const job *job, size_t entry_size, entry_array **created,
                             weir_error *error) {
    weir_context *context = job->arena.context;
    array_shape shape = array_shape_to_fit(context, job->vertices, 8 * entry_size);
    uint64_t spare = budget_spare(context, bin_table_bytes(job) + working_bytes(job));
    shape.paged |= array_bytes(shape) > MAX(spare, ARRAY_PAGE);
    return array_create(context, job->scratch_folder, shape, created, error);
}

void job_free_arrays(job *job) {
    if (job->in_degrees != job->out_degrees)
        array_free(job->in_degrees);
    array_free(job->out_degrees);
    array_free(job->indexes);
    job->in_degrees = job->out_degrees = job->indexes = NULL;
}

shuffle_plan job_shuffle_plan(const job *job) {
    uint64_t spare = budget_spare(job->arena.context, 0);
    return (shuffle_plan){job->scratch_folder, spare / 8, spare / 2};
}
