/* Where each bin begins. The degrees are put in the order of the indexes, and summed. */
#include "job.h"

#include "fail.h"

typedef struct planner {
    job *job;
    bin_group *group;
    entry_array *by_index; /* degrees */
} planner;

static weir_status add_rows(void *data, uint32_t first, uint32_t end, weir_error *error) {
    (void)error;
    const planner *planner = data;
    const uint32_t *degrees = array_entries(planner->by_index);
    bin *bins = planner->group->bins;
    uint32_t count = planner->group->total;
    uint32_t largest = planner->job->largest_out_degree;
    for (uint32_t row = first; row < end; row++) {
        if (count == 0 || bins[count - 1].rows == SHARD_ROWS ||
            bins[count - 1].arcs + degrees[row] > planner->job->shard_arcs)
            bins[count++] = (bin){.first_row = row};
        bins[count - 1].rows++;
        bins[count - 1].arcs += degrees[row];
        largest = MAX(largest, degrees[row]);
    }
    if (planner->group->side & SIDE_SOURCES)
        planner->job->largest_out_degree = largest;
    planner->group->total = count;
    return WEIR_OK;
}

weir_status job_plan_bins(job *job, bin_group *group, weir_error *error) {
    group->bins = arena_take(&job->arena, job_bin_bound(job), sizeof(bin));
    TRY(arena_check(&job->arena, error));
    entry_array *degrees = group->side == SIDE_TARGETS ? job->in_degrees : job->out_degrees;
    bool in_order = job->writer->header.order == WEIR_ORDER_INPUT;
    planner planner = {job, group, in_order ? degrees : NULL};
    weir_status status =
        in_order ? WEIR_OK : job_create_array(job, sizeof(uint32_t), &planner.by_index, error);
    if (status == WEIR_OK && !in_order)
        status = array_scatter(planner.by_index, job->indexes, degrees, job->scratch_folder, error);
    if (status == WEIR_OK)
        status = array_walk(&(array_use){planner.by_index, false}, 1, add_rows, &planner, error);
    if (!in_order)
        array_free(planner.by_index);
    return status;
}
