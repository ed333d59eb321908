/* A task's arrays and sets: making them, having the pager hold their parts, and single entries. */
#include "backend.h"
#include "devices.h"
#include "fail.h"
#include "flow.h"
#include "ids.h"
#include "team.h"

#define FILLED_AT_ONCE 262144 /* entries */

static uint64_t blank_of(const weir_task *task, unsigned slot) {
    EACH_FLOW (flow, task)
        if (flow_blanks(flow) >> slot & 1)
            return flow_blank(flow);
    return 0;
}

weir_status task_open_arrays(weir_task *task, weir_error *error) {
    weir_context *context = task->arena.context;
    for (unsigned slot = 1; slot < TASK_SLOTS; slot++) {
        array_shape shape = task->plan.shapes[slot];
        weir_start start = slot <= WEIR_MAX_ARRAYS ? task->job->arrays[slot].start : WEIR_ZEROS;
        start = start == WEIR_INPUTS ? WEIR_ZEROS : start;
        if (shape.entry_bits == 0)
            continue;
        if (start == WEIR_OUT_WEIGHTS && !task->graph->header.weighted)
            return weir_fail(error, WEIR_BAD_INPUT, "%s: %s needs weights, and the graph has none",
                             task->graph->info.name, task->job->name);
        TRY(start && start != WEIR_POSITIONS
                ? array_load(task->graph,
                             start == WEIR_OUT_WEIGHTS ? SECTION_OUT_WEIGHTS : SECTION_OUT_DEGREES,
                             shape, &task->arrays[slot], error)
                : array_create(context, NULL, shape, &task->arrays[slot], error));
        if (start == WEIR_POSITIONS)
            TRY(ids_fill_positions(task->origin, task->arrays[slot], error));
        if (!start)
            array_blank(task->arrays[slot], blank_of(task, slot));
    }
    for (unsigned set = 1; set < TASK_SETS; set++)
        if (task->arrays[set_slot(set)])
            task->sets[set].vertices = (uint64_t *)task->arrays[set_slot(set)]->bytes;
    return task->plan.pager_bytes > 0
               ? pager_create(context, task->plan.pager_bytes, &task->pager, error)
               : WEIR_OK;
}

bool task_want(const weir_task *task, task_access access, uint32_t first, uint32_t count) {
    array_use uses[TASK_SLOTS];
    size_t used = 0;
    for (unsigned slots = access.reads | access.writes; slots && task->pager; slots &= slots - 1) {
        int slot = __builtin_ctz(slots);
        uses[used++] = (array_use){task->arrays[slot], access.writes >> slot & 1};
    }
    return pager_want(task->pager, uses, used, first, count);
}

uint32_t task_list_spans(const weir_task *task, const vertex_set *set) {
    if (set)
        return vertex_set_spans(set, task->spans);
    for (uint32_t span = 0; span < task->sets->span_count; span++)
        task->spans[span] = span;
    return task->sets->span_count;
}

static bool want_span(const weir_task *task, const vertex_set *set, task_access access,
                      uint32_t span) {
    /* The last span has one more entry in some arrays. */
    if (!set)
        return task_want(task, access, span * SPAN_VERTICES,
                         SPAN_VERTICES + (span + 1 == task->sets->span_count));
    for (uint32_t block = span * SPAN_BLOCKS; block < (span + 1) * SPAN_BLOCKS; block++) {
        uint32_t first = 0, count = vertex_set_extent(set, block, &first);
        if (count > 0 && !task_want(task, access, first, count))
            return false;
    }
    return true;
}

weir_status task_hold_spans(const weir_task *task, const vertex_set *set, task_access access,
                            uint32_t first, uint32_t count, uint32_t *end, weir_error *error) {
    /* The larger a join's windows are, the less it shuffles. A set's pages may well be used again.
     */
    bool windows = set || (task->shuffled && task->shuffled->given.reduce == WEIR_JOIN);
    for (*end = task->pager ? first : count; *end < count; ++*end)
        if ((!windows && pager_has_enough(task->pager)) ||
            !want_span(task, set, access, task->spans[*end]))
            break;
    return pager_hold(task->pager, error);
}

static weir_status fill_task(team *team, unsigned worker, void *data, weir_error *error) {
    (void)worker;
    entry_array *array = data;
    for (uint64_t first; (first = team_claim(team) * FILLED_AT_ONCE) < array->count;) {
        TRY(team_check(team, error));
        array_fill_blanks(array, (uint32_t)first,
                          (uint32_t)MIN(array->count - first, FILLED_AT_ONCE));
    }
    return WEIR_OK;
}

weir_status task_fill(const weir_task *task, unsigned slots, weir_error *error) {
    for (slots &= 2 * SLOT_BIT(SLOT_STAGED) - 2; slots; slots &= slots - 1) {
        entry_array *array = task->arrays[__builtin_ctz(slots)];
        if (!array_start_filling(array))
            continue;
        unsigned workers = (unsigned)clamp(array->count / FILLED_AT_ONCE, 1, task->plan.workers);
        TRY(team_run(task->arena.context, workers, fill_task, array, error));
        array->has_blanks = false;
    }
    return WEIR_OK;
}

void task_close_shuffle(weir_task *task) {
    array_shuffle_free(task->shuffle);
    task->shuffle = NULL;
    task->shuffled = NULL;
}

void task_give(weir_task *task, unsigned to) {
    vertex_set set = task->sets[to];
    entry_array *bits = task->arrays[set_slot(to)];
    task->sets[to] = task->sets[SET_GIVEN];
    task->arrays[set_slot(to)] = task->arrays[set_slot(SET_GIVEN)];
    task->sets[SET_GIVEN] = set;
    task->arrays[set_slot(SET_GIVEN)] = bits;
    task->counts[SET_GIVEN] = task->counts[to];
}

void task_blank(const weir_task *task, unsigned slot, uint32_t first, uint32_t count) {
    const uint64_t blank = task->arrays[slot]->blank;
    uint8_t *entries = task_entry(task, slot, first);
    if (task->arrays[slot]->entry_bits == 32)
        for (size_t i = 0; i < count; i++)
            memcpy(entries + 4 * i, &blank, 4);
    else if (blank != 0)
        for (size_t i = 0; i < count; i++)
            memcpy(entries + 8 * i, &blank, 8);
    else
        memset(entries, 0, count * (task->arrays[slot]->entry_bits / 8));
}

weir_status task_check_numbers(const weir_task *task, bool sets, const unsigned *numbers,
                               size_t count, weir_error *error) {
    for (const unsigned *number = numbers; number < numbers + count; number++)
        if (*number && (sets ? *number > task->job->sets
                             : *number > WEIR_MAX_ARRAYS || !task->arrays[*number]))
            return weir_fail(error, WEIR_BAD_ARGUMENT, "%s has no %s %u", task->job->name,
                             sets ? "set" : "array", *number);
    return WEIR_OK;
}

bool weir_is_empty(const weir_task *task, unsigned set) {
    if (set == WEIR_ALL)
        return task->graph->header.vertices == 0;
    if (set <= task->job->sets && task_is_away(task, (task_access){SLOT_BIT(set_slot(set)), 0}))
        return task->counts[set] == 0;
    return set > task->job->sets || !memchr(task->sets[set].spans, 1, task->sets[set].span_count);
}

static weir_status check_entry(const weir_task *task, bool set, unsigned number, uint32_t index,
                               weir_error *error) {
    TRY(task_check_numbers(task, set, (unsigned[]){number ? number : UINT_MAX}, 1, error));
    return index < task->graph->header.vertices
               ? WEIR_OK
               : weir_fail(error, WEIR_BAD_ARGUMENT, "%s: no vertex has index %u", task->job->name,
                           index);
}

static weir_status hold_entry(weir_task *task, unsigned slot, uint32_t index, bool writes,
                              weir_error *error) {
    entry_array *array = task->arrays[slot];
    TRY(task_to_host(task, (task_access){SLOT_BIT(slot), SLOT_BIT(writes ? slot : 0)}, error));
    array_touch(array, &index, 1);
    return array->pages
               ? pager_hold_range(task->pager, &(array_use){array, writes}, 1, index, 1, error)
               : WEIR_OK;
}

weir_status weir_add(weir_task *task, unsigned set, uint32_t index, weir_error *error) {
    TRY(check_entry(task, true, set, index, error));
    TRY(hold_entry(task, set_slot(set), index, true, error));
    task->counts[set] += !vertex_set_has(&task->sets[set], index);
    vertex_set_add(&task->sets[set], index, false);
    return WEIR_OK;
}

weir_status weir_get(weir_task *task, unsigned array, uint32_t index, void *entry,
                     weir_error *error) {
    TRY(check_entry(task, false, array, index, error));
    if (task_is_away(task, (task_access){SLOT_BIT(array), 0}))
        return task->devices->backend->get(task->placement.site, array, index, entry, error);
    TRY(hold_entry(task, array, index, false, error));
    memcpy(entry, task_entry(task, array, index), task->job->arrays[array].size);
    return WEIR_OK;
}

weir_status weir_put(weir_task *task, unsigned array, uint32_t index, const void *entry,
                     weir_error *error) {
    TRY(check_entry(task, false, array, index, error));
    TRY(hold_entry(task, array, index, true, error));
    memcpy(task_entry(task, array, index), entry, task->job->arrays[array].size);
    return WEIR_OK;
}
