/* The buckets that hold vertices back.
 *
 * There are two buckets: the current one, and everything that waits. When the first runs dry, one
 * pass over the waiting vertices releases the nearest. The bucket widens while such a pass costs
 * more than the work it releases, and narrows while its vertices mostly come again, so both kinds
 * of waste stay in proportion to the job.
 *
 * A wave that is wider than the caches reads its pages again in every round. The buckets then keep
 * to a *stretch* of spans that fits, until nothing is left there, and move on to the next, up and
 * down like a lift. Some work is done twice, which costs far less.
 *
 * On a device a round takes as long as a million arcs do, however few it has. So there the bucket
 * *slides*: every pass takes in the waiting vertices, and it widens until a round fills the device.
 */
#include "backend.h"
#include "devices.h"
#include "fail.h"
#include "flow.h"
#include "graph_cache.h"
#include "task.h"

#include <float.h>
#include <math.h>

/* A bucket should give from a 16th of the waiting vertices up to all of them, */
#define LEAST_SHARE 16
/* and narrows each time that they have come again this many times over. */
#define MOST_RESENDS 4
/* One that slides narrows when it fills the device this many times, mostly with such vertices. */
#define MOST_LOAD 4

#define WATCHED_ROUNDS 32
#define WASTEFUL_BYTES 128 /* moved for each arc that is followed */

static uint64_t list_bytes(const weir_task *task) {
    return graph_cache_bytes(task->graph, task_sections(task, false));
}

void task_watch_traffic(weir_task *task) {
    const weir_context *context = task->arena.context;
    bool starts = task->traffic.first_bytes == UINT64_MAX;
    if (!starts && task->round % WATCHED_ROUNDS)
        return;
    uint64_t bytes = context->bytes_read + context->bytes_written, arcs = context->arcs;
    task->traffic.first_bytes = MIN(task->traffic.first_bytes, bytes);
    task->traffic.scattered |=
        graph_is_local(task->graph) && !task->devices &&
        bytes - task->traffic.first_bytes > store_bytes(task->graph, SECTION_LISTS) * 2 +
                                                8 * (uint64_t)task->graph->header.vertices &&
        bytes - task->traffic.bytes > WASTEFUL_BYTES * (arcs - task->traffic.arcs);
    task->traffic.bytes = bytes;
    task->traffic.arcs = arcs;
}

bool weir_is_scattered(const weir_task *task) {
    return task->traffic.scattered;
}

/* The spans whose lists and paged entries fill half of the room for each. */
static uint32_t stretch_spans(const weir_task *task) {
    uint64_t bits = 1;
    for (unsigned slot = 1; slot < TASK_SLOTS; slot++)
        bits += plan_paged_bits(&task->plan, slot);
    uint64_t spans =
        task->sets->span_count * task->plan.page_cache_bytes / MAX(list_bytes(task), 1);
    if (task->pager)
        spans = MIN(spans, 8 * pager_room(task->plan.pager_bytes) / bits / SPAN_VERTICES);
    return (uint32_t)MAX(spans / 2, 1);
}

/* Stays where any vertex waits, or else moves to the nearest stretch ahead that has one. Some must.
 */
static void move_stretch(const weir_task *task, weir_buckets *buckets) {
    const vertex_set *waiting = &task->sets[buckets->waiting];
    uint32_t *first = &buckets->own.first_span, spans = buckets->own.spans;
    while (!memchr(waiting->spans + *first, 1, MIN(spans, waiting->span_count - *first))) {
        if (buckets->own.falls ? *first == 0 : *first + spans >= waiting->span_count)
            buckets->own.falls = !buckets->own.falls;
        *first = buckets->own.falls ? *first - spans : *first + spans;
        buckets->own.least_waiting = buckets->floor;
    }
}

static inline double priority(weir_type type, const void *entries, uint32_t vertex) {
    return type == WEIR_U32   ? ((const uint32_t *)entries)[vertex]
           : type == WEIR_U64 ? (double)((const uint64_t *)entries)[vertex]
           : type == WEIR_F32 ? ((const float *)entries)[vertex]
                              : ((const double *)entries)[vertex];
}

/* The outcome's `least` is of all the vertices, and its `most` of those that are given. */
static uint32_t hold_back(const pass *pass, uint32_t span, uint32_t *vertices, uint32_t count,
                          span_outcome *outcome) {
    weir_buckets buckets = *(const weir_buckets *)pass->data;
    bool outside = buckets.own.spans && span - buckets.own.first_span >= buckets.own.spans;
    buckets.own.end = outside ? -INFINITY : buckets.own.end;
    const vertex_set waiting = pass->task->sets[buckets.waiting],
                     sent = pass->task->sets[buckets.sent];
    const void *entries = pass->task->arrays[buckets.priorities]->bytes;
    uint32_t kept = 0, held = 0, resent = 0, *later = vertices + SPAN_VERTICES;
    double limit = buckets.own.spans && buckets.limit != 0 ? buckets.limit : INFINITY;
    const double bars[] = {INFINITY, 0}; /* added, so that no branch depends on who waits */
    double least = INFINITY, least_held = INFINITY, most = -INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t vertex = vertices[i];
        double value = priority(buckets.type, entries, vertex);
        bool waits = value > buckets.own.end;
        later[held] = vertices[kept] = vertex;
        held += waits & (value <= limit);
        kept += !waits & (value <= limit);
        double if_held = value + bars[waits], if_kept = value - bars[!waits];
        least = value < least ? value : least;
        least_held = if_held < least_held ? if_held : least_held;
        most = if_kept > most ? if_kept : most;
    }
    for (uint32_t i = 0; i < kept; i++)
        resent += vertex_set_has(&sent, vertices[i]);
    for (uint32_t i = 0; i < kept && pass->from != buckets.waiting; i++)
        vertex_set_remove(&waiting, vertices[i]);
    vertex_set_add_rising(&waiting, later, held);
    vertex_set_add_rising(&sent, vertices, kept);
    least_held = outside ? INFINITY : least_held;
    *outcome = (span_outcome){
        {.sums = {[SUM_HELD] = held, [SUM_RESENT] = resent}, .least = least}, most, least_held};
    return kept;
}

static weir_status sort_out(weir_task *task, weir_buckets *buckets, unsigned from, unsigned to,
                            span_outcome *total, weir_error *error) {
    task_access access = {SLOT_BIT(buckets->priorities),
                          SLOT_BIT(set_slot(buckets->waiting)) | SLOT_BIT(set_slot(buckets->sent))};
    if (task_is_away(task, access)) {
        TRY(task_to_site(task, access, error));
        buckets->own.least_waiting = INFINITY;
        TRY(task->devices->backend->sort_out(task->placement.site, buckets, to, total, error));
    } else {
        TRY(task_pass((pass){task, hold_back, buckets, from, to, .drains = true, .access = access,
                             .first_span = from == to ? 0 : buckets->own.first_span,
                             .spans = from == to ? 0 : buckets->own.spans},
                      total, error));
        task->counts[buckets->waiting] += (uint64_t)total->tally.sums[SUM_HELD];
    }
    buckets->own.least_waiting = MIN(buckets->own.least_waiting, total->least_held);
    buckets->floor =
        MIN(total->tally.least, buckets->own.spans ? buckets->floor : buckets->own.least_waiting);
    buckets->ceiling = total->most;
    buckets->count = total->tally.count;
    buckets->own.work += buckets->count;
    task->counts[buckets->sent] += buckets->count - (uint64_t)total->tally.sums[SUM_RESENT];
    return WEIR_OK;
}

static void narrow_if_wasteful(weir_buckets *buckets, const span_outcome *total) {
    buckets->own.resent += (uint64_t)total->tally.sums[SUM_RESENT];
    uint64_t first_sends = buckets->own.work - MIN(buckets->own.work, buckets->own.resent);
    double half = (total->most - total->tally.least) / 2;
    if (buckets->own.resent - buckets->own.resent_seen > MOST_RESENDS * first_sends &&
        half >= DBL_MIN) {
        buckets->own.resent_seen = buckets->own.resent;
        buckets->own.width = half;
        buckets->own.end = total->tally.least + half;
    }
}

static void adapt_to_device(weir_buckets *buckets, const weir_tally *tally) {
    if (tally->sums[SUM_LOAD] < 1 && tally->sums[SUM_HELD] > 0)
        buckets->own.width *= 2;
    else if (tally->sums[SUM_LOAD] > MOST_LOAD &&
             2 * tally->sums[SUM_RESENT] > (double)tally->count)
        buckets->own.width = MAX(buckets->own.width / 2, DBL_MIN);
}

static weir_status next_bucket(weir_task *task, weir_buckets *buckets, unsigned set,
                               weir_error *error) {
    if (buckets->own.work < buckets->own.waiting / LEAST_SHARE)
        buckets->own.width *= 2;
    else if (buckets->own.work > buckets->own.waiting && buckets->own.width > buckets->first_width)
        buckets->own.width /= 2;
    buckets->own.work = buckets->own.resent = buckets->own.resent_seen = 0;
    /* `least_waiting` may be that of a vertex that has since been given; a pass makes it exact. */
    while (buckets->count == 0 && !weir_is_empty(task, buckets->waiting)) {
        span_outcome total;
        if (buckets->own.spans)
            move_stretch(task, buckets);
        buckets->own.end = buckets->own.least_waiting + buckets->own.width;
        buckets->own.least_waiting = INFINITY;
        TRY(sort_out(task, buckets, buckets->waiting, set, &total, error));
        buckets->own.waiting = (uint64_t)total.tally.sums[SUM_HELD];
    }
    return WEIR_OK;
}

weir_status weir_bucket_step(weir_task *task, weir_buckets *buckets, unsigned set,
                             weir_error *error) {
    TRY(task_check_numbers(task, true, (unsigned[]){set, buckets->waiting, buckets->sent}, 3,
                           error));
    TRY(task_check_numbers(task, false, &buckets->priorities, 1, error));
    unsigned sets = 1U | SLOT_BIT(set) | SLOT_BIT(buckets->waiting) | SLOT_BIT(buckets->sent);
    if (__builtin_popcount(sets) != 4 || !(buckets->first_width >= 0) || buckets->type > WEIR_F64 ||
        task->job->arrays[buckets->priorities].size != (buckets->type % 2 ? 8 : 4))
        return weir_fail(error, WEIR_BAD_ARGUMENT,
                         "%s: buckets need three sets, a width and priorities of their type",
                         task->job->name);
    if (!buckets->own.started) {
        buckets->own.started = true;
        buckets->floor = INFINITY;
        buckets->own.width = buckets->first_width;
        buckets->own.end = -INFINITY;
        buckets->own.least_waiting = INFINITY;
    }
    if (buckets->own.spans && task->devices) { /* it was saved by a run that had none */
        buckets->own.spans = buckets->own.first_span = 0;
        buckets->own.end = -INFINITY;
        buckets->own.least_waiting = buckets->floor;
    } else if (!buckets->own.spans && task->traffic.scattered) {
        buckets->own.spans = stretch_spans(task);
    }
    span_outcome total;
    bool slides =
        buckets->first_width > 0 && buckets->floor < INFINITY &&
        task_is_away(task, (task_access){SLOT_BIT(buckets->priorities), SLOT_BIT(set_slot(set))});
    if (slides)
        buckets->own.end = buckets->floor + buckets->own.width;
    TRY(sort_out(task, buckets, set, set, &total, error));
    if (slides)
        adapt_to_device(buckets, &total.tally);
    if (buckets->count == 0)
        return next_bucket(task, buckets, set, error);
    if (!slides)
        narrow_if_wasteful(buckets, &total);
    return WEIR_OK;
}
