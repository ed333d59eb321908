/* Finds a peer's best ways to run an algorithm. Each of its programs, in each order, is a row, and
 * is tried twice on the first question. Trials are too noisy to settle a close race, so every right
 * row near the fastest stays to be timed in full, and the results show the best of those. */
#include "contest.h"

#include <math.h>

#define MOST_TUNED 65536
#define PAST_BEST 1.5 /* times the best seconds */

static weir_status try_row(bench *bench, row *row, double *seconds, weir_error *error) {
    double figures[MEASURES];
    TRY(trial_time(bench, row, 0, figures, error));
    *seconds = row->verdict.outcome == DONE ? figures[MEASURE_SECONDS] : NAN;
    row->processes = 0;
    return WEIR_OK;
}

/* Doubles {tuned} until the first question is clearly past its best twice running, since once may
 * be noise. A value that takes too much time or memory is only a bad value. */
static weir_status tune(bench *bench, row *row, weir_error *error) {
    double best = INFINITY, seconds = 0;
    uint32_t best_value = 0, misses = 0;
    for (row->tuned = 1; row->tuned <= MOST_TUNED && misses < 2; row->tuned *= 2) {
        row->verdict = (verdict){0};
        TRY(try_row(bench, row, &seconds, error));
        if (row->verdict.outcome == FAILED || row->verdict.outcome == WRONG)
            return WEIR_OK;
        misses = seconds <= PAST_BEST * best ? 0 : misses + 1;
        if (seconds < best) {
            best = seconds;
            best_value = row->tuned;
        }
    }
    if (best_value > 0)
        row->verdict = (verdict){0};
    row->tuned = best_value;
    row->trial_seconds = best;
    return WEIR_OK;
}

static weir_status ready_row(bench *bench, row *row, bool has_rivals, weir_error *error) {
    const verdict *prepared = &row->preparation->verdict;
    bool tunes = words_use(row->task->run, "tuned");
    if (prepared->outcome != DONE)
        verdict_set(&row->verdict, prepared->outcome, "in preparation, %s", prepared->reason);
    if (prepared->outcome != DONE || !(tunes || has_rivals))
        return WEIR_OK;
    bench_note(bench, "%s: %s %s%s%s in %s order", algorithm_at(row->algorithm).name,
               tunes ? "tuning" : "trying", row->platform->name, row->task->name ? "'s " : "",
               row->task->name ? row->task->name : "", order_names[row->order]);
    TRY(tunes ? tune(bench, row, error) : try_row(bench, row, &row->trial_seconds, error));
    double again = NAN;
    if (has_rivals && row->verdict.outcome == DONE)
        TRY(try_row(bench, row, &again, error));
    row->trial_seconds = fmin(row->trial_seconds, again);
    return WEIR_OK;
}

/* weir's rows were checked with the answers, and a peer with no run for it in every run. */
static weir_status check_row(bench *bench, row *row, weir_error *error) {
    if (row->platform->own || !words_use(row->task->run, "checking"))
        return WEIR_OK;
    for (uint32_t i = 0; i < questions_of(bench, row->algorithm) && row->verdict.outcome == DONE;
         i++)
        TRY(trial_check(bench, row, i, NULL, error));
    return WEIR_OK;
}

/* NULL if none is left. */
static row *fastest_unlisted(row *rivals, size_t count) {
    row *fastest = NULL;
    for (row *each = rivals; each < rivals + count; each++)
        if (each->verdict.outcome == DONE && !each->shortlisted &&
            (!fastest || each->trial_seconds < fastest->trial_seconds))
            fastest = each;
    return fastest;
}

weir_status shortlist(bench *bench, row *rivals, size_t count, weir_error *error) {
    for (row *each = rivals; each < rivals + count; each++)
        if (each->verdict.outcome == DONE)
            TRY(ready_row(bench, each, count > 1, error));
    double best = INFINITY;
    for (row *next;
         (next = fastest_unlisted(rivals, count)) && next->trial_seconds <= PAST_BEST * best;) {
        next->shortlisted = true;
        TRY(check_row(bench, next, error));
        if (next->verdict.outcome == DONE)
            best = fmin(best, next->trial_seconds);
    }
    return WEIR_OK;
}
