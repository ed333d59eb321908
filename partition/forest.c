/* A store of components alone needs no arcs. Union-find joins the ends of the spool's edges, and
 * each vertex's link, to a lesser one in its component, stands as its first neighbour. */
#include "job.h"

#include "fail.h"

#include <stdatomic.h>

#define AHEAD 32 /* edges between fetching their links and using them */

static uint32_t find_root(_Atomic uint32_t *links, uint32_t vertex) {
    for (uint32_t parent, next; (parent = links[vertex]) != WEIR_NONE; vertex = next) {
        if ((next = links[parent]) == WEIR_NONE)
            return parent;
        atomic_store_explicit(&links[vertex], next, memory_order_relaxed);
    }
    return vertex;
}

static weir_status join_batch(void *data, unsigned worker, edge_batch *batch, weir_error *error) {
    (void)worker, (void)error;
    _Atomic uint32_t *links = data;
    for (size_t i = 0, count = batch->count; i < count; i++) {
        __builtin_prefetch(&links[batch->sources[MIN(i + AHEAD, count - 1)]]);
        __builtin_prefetch(&links[batch->targets[MIN(i + AHEAD, count - 1)]]);
        uint32_t one = (uint32_t)batch->sources[i], other = (uint32_t)batch->targets[i], root;
        do {
            one = find_root(links, one);
            other = find_root(links, other);
            root = WEIR_NONE;
        } while (one != other &&
                 !atomic_compare_exchange_strong(&links[MAX(one, other)], &root, MIN(one, other)));
    }
    return WEIR_OK;
}

weir_status job_join(job *job, entry_array *links, weir_error *error) {
    TRY(array_fill(links, UINT64_MAX, error));
    TRY(spool_replay(job->spool,
                     (replay){"joining components", join_batch, .data = array_entries(links)},
                     error));
    TRY(job_save_column(job, SECTION_FIRST_NEIGHBOURS, links, sizeof(uint32_t), error));
    TRY(array_fill(links, 0, error));
    TRY(job_save_column(job, SECTION_OUT_DEGREES, links, 1, error));
    job->writer->header.weighted = false;
    return job_save_indexes(job, error);
}
