/* The interpreter: groups, the reconvergence stack and barriers.
 *
 * A branch that parts a warp's lanes pushes a path for each side, and they rejoin at its immediate
 * post-dominator. Lanes leave the stack when they exit or reach a barrier. So they may come to a
 * barrier by different ways, and go on from it together. */
#include "warp/access.h"
#include "warp/print.h"

#include "arithmetic.h"
#include "fail.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define NOWHERE UINT32_MAX
#define TURN_STEPS 64
#define CACHE_LINE 64

static size_t header_bytes(const grid *grid) {
    return round_up(sizeof(work_group) + grid->group_warps * sizeof(warp), CACHE_LINE);
}

/* A warp has its rows, and then its lanes' private memory. */
static size_t warp_bytes(const kernel_code *kernel) {
    return kernel->rows * sizeof(lane_row) +
           round_up((size_t)kernel->private_bytes * WARP_LANES, CACHE_LINE);
}

static size_t group_bytes(const grid *grid) {
    return header_bytes(grid) + grid->group_warps * warp_bytes(grid->kernel) +
           round_up(grid->local_bytes, CACHE_LINE);
}

work_group *group_allocate(const grid *grid) {
    work_group *group = aligned_alloc(CACHE_LINE, group_bytes(grid));
    if (group)
        group->grid = grid;
    return group;
}

/* Everything starts as zero, so even a kernel that reads what it never wrote is repeatable. */
void group_start(work_group *group, uint64_t number) {
    const grid *grid = group->grid;
    memset(group, 0, group_bytes(grid));
    group->grid = grid;
    group->number = number;
    group->running = grid->group_warps;
    for (unsigned axis = 0; axis < 3; number /= grid->groups[axis++])
        group->id[axis] = number % grid->groups[axis];
    uint8_t *free_bytes = (uint8_t *)group + header_bytes(grid);
    for (uint32_t i = 0; i < grid->group_warps; i++, free_bytes += warp_bytes(grid->kernel)) {
        warp *warp = &group->warps[i];
        warp->group = group;
        warp->kernel = grid->kernel;
        warp->steps_left = grid->step_limit;
        warp->rows = (lane_row *)free_bytes;
        warp->private_memory = (uint8_t *)(warp->rows + grid->kernel->rows);
        warp->first_item = i * WARP_LANES;
        warp->lanes =
            UINT32_MAX >> (WARP_LANES - MIN(grid->group_items - warp->first_item, WARP_LANES));
        warp->paths[warp->depth++] = (warp_path){0, NOWHERE, warp->lanes};
    }
    group->local_memory = free_bytes;
}

static uint32_t local_id(const grid *grid, uint32_t item, size_t axis) {
    for (size_t lower = 0; lower < axis; lower++)
        item /= (uint32_t)grid->local_size[lower];
    return item < grid->local_size[axis] ? item : item % (uint32_t)grid->local_size[axis];
}

weir_status warp_fail(const warp *warp, const instruction *at, unsigned lane, weir_error *error,
                      const char *format, ...) {
    const grid *grid = warp->group->grid;
    char clause[256], item[80] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(clause, sizeof clause, format, arguments);
    va_end(arguments);
    for (unsigned axis = 0; axis < grid->dimensions; axis++)
        snprintf(item + strlen(item), sizeof item - strlen(item), "%s%" PRIu64, axis ? "," : "",
                 grid->offset[axis] + warp->group->id[axis] * grid->local_size[axis] +
                     local_id(grid, warp->first_item + lane, axis));
    return weir_fail(error, WEIR_DEVICE_FAILED, "kernel %s, line %u, work-item %s: %s",
                     grid->kernel->name, at->line, item, clause);
}

static void read_position(const warp *warp, const instruction *read, uint64_t *out) {
    const grid *grid = warp->group->grid;
    size_t axis = (size_t)read->offset;
    const uint64_t shared[] = {[POSITION_LOCAL_SIZE] = grid->local_size[axis],
                               [POSITION_GROUP_ID] = warp->group->id[axis],
                               [POSITION_GROUPS] = grid->groups[axis],
                               [POSITION_OFFSET] = grid->offset[axis],
                               [POSITION_DIMENSIONS] = grid->dimensions};
    for (uint32_t lane = 0; lane < WARP_LANES; lane++)
        out[lane] = read->variant == POSITION_LOCAL_ID
                        ? local_id(grid, warp->first_item + lane, axis)
                        : shared[read->variant];
}

static void compute(warp *warp, const instruction *next, uint32_t lanes) {
    lane_row partial;
    uint64_t *row = warp->rows[next->outputs[0]], *out = lanes == warp->lanes ? row : partial;
    const uint64_t *in[MOST_INPUTS];
    for (unsigned i = 0; i < next->input_count; i++)
        in[i] = warp_row(warp, next->inputs[i]);
    if (next->kind == DO_POSITION)
        read_position(warp, next, out);
    else
        next->compute(next, out, in);
    FOR_LANES(lane, out == row ? 0 : lanes) {
        row[lane] = partial[lane];
    }
}

static void branch(warp *warp, const instruction *next) {
    warp_path *path = &warp->paths[warp->depth - 1];
    uint32_t taken = path->lanes;
    if (next->input_count) {
        const uint64_t *condition = warp_row(warp, next->inputs[0]);
        uint32_t holds = 0;
        for (unsigned lane = 0; lane < WARP_LANES; lane++)
            holds |= (uint32_t)(condition[lane] & 1) << lane;
        taken &= next->negated ? ~holds : holds;
    }
    if (taken == path->lanes) {
        path->next = next->target;
    } else if (taken) {
        warp_path rest = {path->next, next->rejoins, path->lanes & ~taken};
        path->next = next->rejoins;
        warp->depth -= path->next == path->rejoins;
        warp->paths[warp->depth++] = (warp_path){next->target, next->rejoins, taken};
        warp->paths[warp->depth++] = rest;
    }
}

static weir_status fail_barrier(const warp *warp, uint32_t lanes, weir_error *error) {
    return warp_fail(warp, warp->group->barrier, (unsigned)__builtin_ctz(lanes), error,
                     "divergent barrier: the work-items of a group do not all reach it");
}

/* Once any work-item of a group has exited, none may wait at a barrier, and the other way round. */
static weir_status leave_stack(warp *warp, const instruction *next, uint32_t lanes,
                               weir_error *error) {
    work_group *group = warp->group;
    for (uint32_t level = 0; level < warp->depth; level++)
        warp->paths[level].lanes &= ~lanes;
    if (next->kind == DO_BARRIER) {
        warp->parked |= lanes;
        group->barrier = group->barrier ? group->barrier : next;
    } else {
        group->has_exits = true;
    }
    return group->barrier && (group->has_exits || group->barrier != next)
               ? fail_barrier(warp, lanes, error)
               : WEIR_OK;
}

/* Returns whether that released the barrier. */
static bool stop_warp(warp *stopped) {
    work_group *group = stopped->group;
    stopped->state = stopped->parked ? WARP_AT_BARRIER : WARP_DONE;
    group->running -= !stopped->parked;
    if (!stopped->parked || ++group->waiting < group->running)
        return false;
    uint32_t after = (uint32_t)(group->barrier - group->grid->kernel->instructions) + 1;
    for (warp *warp = group->warps; warp < group->warps + group->running; warp++) {
        warp->state = WARP_RUNNING;
        warp->parked = 0;
        warp->paths[warp->depth++] = (warp_path){after, NOWHERE, warp->lanes};
    }
    group->waiting = 0;
    group->barrier = NULL;
    return true;
}

weir_status warp_execute(warp *warp, unsigned line_shift, warp_step *step, work_counts *counts,
                         weir_error *error) {
    const instruction *next = step->instruction = warp_next(warp);
    warp_path *path = &warp->paths[warp->depth - 1];
    uint32_t lanes = step->lanes = path->lanes;
    step->passes = next->passes;
    step->line_count = 0;
    if (warp->steps_left-- == 0)
        return grid_fail_limit(warp->group->grid, error);
    path->next++;
    if (next->kind <= DO_POSITION)
        compute(warp, next, lanes);
    else if (next->kind <= DO_ATOMIC)
        TRY(warp_access(warp, line_shift, step, counts, error));
    else if (next->kind == DO_BRANCH)
        branch(warp, next);
    else if (next->kind == DO_PRINT)
        TRY(warp_print(warp, next, lanes, error));
    else if (next->kind != DO_FENCE)
        TRY(leave_stack(warp, next, lanes, error));
    for (; warp->depth > 0; warp->depth--) {
        path = &warp->paths[warp->depth - 1];
        if (path->lanes && path->next != path->rejoins)
            break;
    }
    step->released = warp->depth == 0 && stop_warp(warp);

    uint64_t active = lanes == UINT32_MAX ? WARP_LANES : (uint64_t)__builtin_popcount(lanes);
    counts->instructions++;
    counts->lanes += active;
    counts->register_words += active * next->words;
    counts->operations[next->unit] += active * next->passes;
    return WEIR_OK;
}

weir_status grid_fail_limit(const grid *grid, weir_error *error) {
    return weir_fail(error, WEIR_DEVICE_FAILED,
                     "kernel %s is past its limit of %" PRIu64
                     " cycles (if it is no endless loop, raise cycle_limit)",
                     grid->kernel->name, grid->step_limit);
}

weir_status group_run(work_group *group, unsigned line_shift, access_visitor *visit, void *data,
                      work_counts *counts, weir_error *error) {
    warp_step step;
    for (uint32_t turn = 0; group->running > 0; turn = (turn + 1) % group->grid->group_warps) {
        warp *warp = &group->warps[turn];
        for (unsigned i = 0; i < TURN_STEPS && warp->state == WARP_RUNNING; i++) {
            TRY(warp_execute(warp, line_shift, &step, counts, error));
            if (step.line_count > 0)
                visit(data, warp, &step);
        }
    }
    return WEIR_OK;
}
