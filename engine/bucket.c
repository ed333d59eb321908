/* The buckets that hold messages back.
 *
 * There are two buckets: the frontier, and everything that waits. When the frontier runs dry, one
 * pass over the waiting vertices releases the nearest. The bucket widens while such a pass costs
 * more than the work it releases, and narrows while its vertices mostly send again, so both kinds
 * of waste stay in proportion to the run. */
#include "run.h"

#include <float.h>

/* A bucket should send from a 16th of the waiting vertices up to all of them, */
#define LEAST_SHARE 16
/* and narrows each time that they have sent again this many times over. */
#define MOST_RESENDS 4

static double priority(const run *run, uint32_t vertex) {
    const void *messages = run->arrays[RUN_MESSAGES]->bytes;
    switch (run->message) {
    case MESSAGE_U32:
        return ((const uint32_t *)messages)[vertex];
    case MESSAGE_U64:
        return (double)((const uint64_t *)messages)[vertex];
    case MESSAGE_F32:
        return ((const float *)messages)[vertex];
    default:
        return ((const double *)messages)[vertex];
    }
}

uint32_t bucket_hold_back(const run *run, uint32_t *vertices, uint32_t count,
                          span_outcome *outcome) {
    const vertex_set *waiting = &run->sets[RUN_WAITING];
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t vertex = vertices[i];
        double value = priority(run, vertex);
        if (value > run->mark.bucket.end) {
            vertex_set_add(waiting, vertex, false);
            outcome->least_waiting = MIN(outcome->least_waiting, value);
        } else {
            vertex_set_remove(waiting, vertex);
            outcome->least_sent = MIN(outcome->least_sent, value);
            outcome->most_sent = MAX(outcome->most_sent, value);
            vertices[kept++] = vertex;
        }
    }
    outcome->waiting = count - kept;
    return kept;
}

void bucket_begin(run *run) {
    struct bucket_mark *bucket = &run->mark.bucket;
    uint64_t work = run->mark.sent - bucket->sent_before;
    bucket->sent_before = run->mark.sent;
    bucket->resent = bucket->resent_seen = 0;
    if (work < bucket->waiting / LEAST_SHARE)
        bucket->width *= 2;
    else if (work > bucket->waiting && bucket->width > run->program->bucket_width)
        bucket->width /= 2;
}

void bucket_narrow_if_wasteful(run_mark *mark, const span_outcome *total) {
    struct bucket_mark *bucket = &mark->bucket;
    bucket->resent += total->resent;
    uint64_t work = mark->sent + total->active - bucket->sent_before;
    uint64_t first_sends = work - MIN(work, bucket->resent);
    double half = (total->most_sent - total->least_sent) / 2;
    if (bucket->resent - bucket->resent_seen > MOST_RESENDS * first_sends && half >= DBL_MIN) {
        bucket->resent_seen = bucket->resent;
        bucket->width = half;
        bucket->end = total->least_sent + half;
    }
}
