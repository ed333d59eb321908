/* The indexes, once they are chosen. They wait in the store's section, and come back for each pass
 * that deals arcs. If they do not fit, the edges instead are relabelled once, and make a new spool.
 */
#include "job.h"

#include "fail.h"

typedef struct saving {
    store_writer *writer;
    section section;
    const uint8_t *entries;
    size_t size;
} saving;

static weir_status save_range(void *data, uint32_t first, uint32_t end, weir_error *error) {
    const saving *saving = data;
    return store_writer_append(saving->writer, saving->section,
                               saving->entries + saving->size * first, saving->size * (end - first),
                               error);
}

weir_status job_save_column(const job *job, section section, entry_array *array, size_t size,
                            weir_error *error) {
    return array_walk(&(array_use){array, false}, 1, save_range,
                      &(saving){job->writer, section, array_entries(array), size}, error);
}

weir_status job_save_indexes(job *job, weir_error *error) {
    job->spool_has_indexes = !job->indexes;
    for (uint32_t next = 0, count = 0; !job->indexes && next < job->vertices;) {
        uint32_t indexes[16384];
        for (count = 0; count < LENGTH(indexes) && next < job->vertices; count++)
            indexes[count] = next++;
        TRY(weir_check_cancelled(job->arena.context, error));
        TRY(store_writer_append(job->writer, SECTION_INDEXES, indexes, count * sizeof *indexes,
                                error));
    }
    if (job->indexes) {
        entry_array *positions = job->out_degrees; /* which are no longer needed */
        TRY(job_save_column(job, SECTION_INDEXES, job->indexes, sizeof(uint32_t), error));
        TRY(array_scatter(positions, job->indexes, NULL, job->scratch_folder, error));
        TRY(job_save_column(job, SECTION_POSITIONS, positions, sizeof(uint32_t), error));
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
