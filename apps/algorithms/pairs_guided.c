/* Goldberg and Harrelson's ALT: Dijkstra's search, which favours the vertices that may be nearest
 * to the target. A landmark's distances to a vertex and to the target bound that between them.
 *
 * Every guess is made a little low, and a vertex is queued again whenever its distance falls. So no
 * rounding hides a path, and the answer is that of a search with no guesses. */
#include "pairs.h"

#define FLOAT_SLACK 0x1p-21  /* more than the rounding of a mark, and of a difference of two */
#define CHECKED_ARCS 0x20000 /* between looks at cancelling */

/* Among whole distances below 2^32, this puts first the vertex that is nearer the target. */
#define TIE_BREAK (1 + 0x1p-33)

static void push(seeker *seeker, queued entry) {
    size_t place = ++seeker->queued_count;
    for (; place > 1 && entry.key < seeker->heap[place / 2].key; place /= 2)
        seeker->heap[place] = seeker->heap[place / 2];
    seeker->heap[place] = entry;
}

static queued pop(seeker *seeker) {
    queued *heap = seeker->heap, least = heap[1], last = heap[seeker->queued_count--];
    size_t place = 1;
    for (size_t child; (child = 2 * place) <= seeker->queued_count; place = child) {
        child += heap[child + 1].key < heap[child].key;
        if (last.key <= heap[child].key)
            break;
        heap[place] = heap[child];
    }
    heap[place] = last;
    return least;
}

/* Infinite if the target cannot be reached. A difference that is NaN is passed over. */
static inline float guess(const guide *guide, const seeker *seeker, uint32_t vertex) {
    const float *marks = guide->marks + vertex * guide->landmarks;
    float lanes[LANES] = {0}, most = 0;
    for (size_t first = 0; first < guide->landmarks; first += LANES)
        for (size_t i = 0; i < LANES; i++) {
            float behind = seeker->below[first + i] - marks[first + i];
            float beyond = marks[first + i] - seeker->above[first + i];
            lanes[i] = behind > lanes[i] ? behind : lanes[i];
            lanes[i] = beyond > lanes[i] ? beyond : lanes[i];
        }
    for (size_t i = 0; i < LANES; i++)
        most = lanes[i] > most ? lanes[i] : most;
    most *= (float)(1 - FLOAT_SLACK - guide->job->slack);
    return guide->job->flow.type == WEIR_U32 ? ceilf(most) : most;
}

static inline void reach(const guide *guide, seeker *seeker, uint32_t vertex, double distance,
                         bool guesses, double tie_break) {
    float left = guesses ? guess(guide, seeker, vertex) : 0;
    if (seeker->distances[vertex] == INFINITY)
        seeker->reached[seeker->reached_count++] = vertex;
    seeker->distances[vertex] = distance;
    if (left < INFINITY)
        push(seeker, (queued){distance + left * tie_break, left, vertex});
}

static void aim(const guide *guide, seeker *seeker, uint32_t target) {
    double slack = FLOAT_SLACK + guide->job->slack;
    for (size_t i = 0; i < guide->landmarks; i++) {
        double mark = guide->marks[target * guide->landmarks + i];
        seeker->below[i] = (float)(mark * (1 - slack));
        seeker->above[i] = guide->symmetric ? (float)(mark * (1 + slack)) : INFINITY;
    }
}

weir_status seeker_run(const guide *guide, seeker *seeker, uint32_t source, uint32_t target,
                       weir_error *error) {
    const pair_job *job = guide->job;
    const bool aims = target != WEIR_NONE, whole = job->flow.type == WEIR_U32;
    const double tie_break = whole ? TIE_BREAK : 1, margin = whole ? 1 : 1 + job->slack;
    const double *distances = seeker->distances;
    if (aims)
        aim(guide, seeker, target);
    reach(guide, seeker, source, 0, aims, tie_break);
    for (uint64_t checked = seeker->arcs; seeker->queued_count > 0;) {
        queued next = pop(seeker);
        double own = distances[next.vertex];
        if (aims && next.key >= distances[target] * margin)
            seeker->queued_count = 0;
        else if (next.key == own + next.guess * tie_break) { /* or else it has since fallen */
            uint32_t first = guide->starts[next.vertex], end = guide->starts[next.vertex + 1];
            if (seeker->queued_count + (end - first) > guide->heap_room) {
                push(seeker, next);
                break;
            }
            for (uint32_t arc = first; arc < end; arc++) {
                double distance = own + (guide->weights ? guide->weights[arc] : 1);
                if (distance < distances[guide->targets[arc]])
                    reach(guide, seeker, guide->targets[arc], distance, aims, tie_break);
            }
            seeker->arcs += end - first;
        }
        if (seeker->arcs - checked > CHECKED_ARCS) {
            checked = seeker->arcs;
            TRY(weir_check_cancelled(weir_graph_context(job->graph), error));
            TRY(weir_report_progress(
                weir_graph_context(job->graph), job->name,
                share_answered(job, __atomic_load_n(&guide->answered, __ATOMIC_RELAXED)), error));
        }
    }
    return WEIR_OK;
}

void seeker_forget(seeker *seeker) {
    for (size_t i = 0; i < seeker->reached_count; i++)
        seeker->distances[seeker->reached[i]] = INFINITY;
    seeker->reached_count = seeker->queued_count = 0;
}

static weir_status answer(void *data, unsigned worker, uint64_t item, weir_error *error) {
    guide *guide = data;
    seeker *seeker = &guide->seekers[worker];
    weir_pair *pair = &guide->pairs[item];
    if (!isnan(pair->distance) || pair->sharers > FEW_SHARERS)
        return WEIR_OK;
    TRY(seeker_run(guide, seeker, pair->ends[0], pair->ends[1], error));
    bool found = seeker->queued_count == 0;
    pair->distance = found ? seeker->distances[pair->ends[1]] : NAN;
    seeker_forget(seeker);
    uint64_t answered = __atomic_add_fetch(&guide->answered, found, __ATOMIC_RELAXED);
    return weir_report_progress(weir_graph_context(guide->job->graph), guide->job->name,
                                share_answered(guide->job, answered), error);
}

weir_status guide_answer(guide *guide, pair_job *job, weir_pair *pairs, size_t count,
                         weir_error *error) {
    guide->pairs = pairs;
    guide->answered = 0;
    for (unsigned worker = 0; worker < guide->workers; worker++)
        guide->seekers[worker].arcs = 0;
    TRY(weir_share(weir_graph_context(job->graph), guide->workers, count, answer, guide, error));
    for (unsigned worker = 0; worker < guide->workers; worker++)
        job->work += (double)guide->seekers[worker].arcs;
    job->answered += guide->answered;
    return WEIR_OK;
}
