/* The indexes, once they are chosen. They wait in the store's section, and come back for each pass
 * that deals arcs. If they do not fit, the edges instead are relabelled once, and make a new spool.
 */
#include "job.h"

#include "fail.h"
#include "relabel.h"

typedef struct saving {
    store_writer *writer;
    section section;
    const uint32_t *numbers;
} saving;

static weir_status save_range(void *data, uint32_t first, uint32_t end, weir_error *error) {
    const saving *saving = data;
    return store_writer_append(saving->writer, saving->section, saving->numbers + first,
                               sizeof(uint32_t) * (end - first), error);
}

static weir_status save(const job *job, section section, entry_array *array, weir_error *error) {
    return array_walk(&(array_use){array, false}, 1, save_range,
                      &(saving){job->writer, section, array_entries(array)}, error);
}

weir_status job_save_indexes(job *job, weir_error *error) {
    TRY(save(job, SECTION_INDEXES, job->indexes, error));
    job->spool_has_indexes = job->writer->header.order == WEIR_ORDER_INPUT;
    if (!job->spool_has_indexes) {
        entry_array *positions = job->out_degrees; /* which are no longer needed */
        TRY(array_scatter(positions, job->indexes, NULL, job->scratch_folder, error));
        TRY(save(job, SECTION_POSITIONS, positions, error));
    }
    job_free_arrays(job);
    return WEIR_OK;
}

static weir_status add_batch(void *spool, unsigned worker, edge_batch *batch, weir_error *error) {
    (void)worker;
    return spool_add(spool, batch, error);
}

static weir_status load_range(void *data, uint32_t first, uint32_t end, weir_error *error) {
    const job *job = data;
    uint32_t *indexes = array_entries(job->indexes);
    return file_read(&job->writer->parts[SECTION_INDEXES], sizeof *indexes * first, indexes + first,
                     sizeof *indexes * (end - first), error);
}

weir_status job_load_indexes(job *job, weir_error *error) {
    if (job->spool_has_indexes)
        return WEIR_OK;
    TRY(job_create_array(job, sizeof(uint32_t), &job->indexes, error));
    TRY(array_walk(&(array_use){job->indexes, true}, 1, load_range, job, error));
    if (!array_is_paged(job->indexes))
        return WEIR_OK;
    spool fresh;
    TRY(spool_open(&fresh, job->arena.context, job->scratch_folder, error));
    weir_status status = relabel(job->spool, job->indexes, job_shuffle_plan(job),
                                 "renumbering the edges", add_batch, &fresh, error);
    spool_replace(job->spool, &fresh);
    job->spool_has_indexes = true;
    job_free_arrays(job);
    return status;
}
