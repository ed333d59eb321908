/* Starting and ending a task, and starting it again without a device that has failed. */
#include "dense.h"
#include "derive.h"
#include "devices.h"
#include "fail.h"
#include "flow.h"
#include "graph_cache.h"
#include "pull.h"
#include "result.h"
#include "rows.h"

/* A sum of reals always pulls, and a complete flow may. Others do only for the sake of devices. */
static void find_tiles(weir_task *task, weir_graph *reversed) {
    /* Under `auto`, a search whose lists do not fit is quicker on the CPU alone. */
    bool for_devices = task->devices && task->arena.context->options.device != WEIR_DEVICE_AUTO;
    size_t staged = 0; /* the size of a message in SLOT_STAGED */
    EACH_FLOW (flow, task)
        staged = !flow->pushes && !flow->given.complete ? flow->kernels.size : staged;
    EACH_FLOW (flow, task) {
        const weir_flow *given = &flow->given;
        bool plain = !given->guard && !given->sends_index && !given->skips_loops &&
                     given->reduce != WEIR_JOIN;
        bool forward = plain && flow_sides(flow) == 1U << OUT_LISTS;
        bool stages = for_devices && (!staged || staged == flow->kernels.size);
        flow->graph = plain && !flow->pushes                   ? (forward ? task->graph : reversed)
                      : forward && (given->complete || stages) ? task->graph
                                                               : NULL;
        staged = flow->graph && !given->complete ? flow->kernels.size : staged;
    }
}

static job_outline outline(const weir_task *task) {
    const double usual_passes = 20;
    const weir_program *program = task->program;
    job_outline job = {task->job->name, task->graph, WEIR_WHOLE_WCC,
                       .passes = !task->job->ends_early};
    EACH_FLOW (flow, task) {
        const weir_flow *given = &flow->given;
        bool dense = !flow->pushes || (program && program->trigger == WEIR_ON_EVERY_ROUND);
        if (dense || job.measure == WEIR_WHOLE_WCC)
            job.measure = dense                        ? WEIR_RESIDENT_PASS
                          : given->reduce == WEIR_JOIN ? WEIR_WHOLE_WCC
                          : given->once                ? WEIR_WHOLE_BFS
                                                       : WEIR_WHOLE_SSSP;
        job.doubles |= given->type == WEIR_F64;
    }
    if (job.measure == WEIR_RESIDENT_PASS)
        job.passes = task->job->expected_rounds > 0 ? task->job->expected_rounds : usual_passes;
    return job;
}

/* A device with no memory of its own gets what the arrays leave, or a little if those are paged. */
static uint64_t spare_for_devices(const weir_task *task) {
    weir_memory_needs needs = task_needs(task);
    weir_context *context = task->arena.context;
    return MAX(budget_spare(context, needs.streaming),
               MIN(budget_spare(context, needs.least) / 4, 64 * MIB));
}

/* Devices that nobody asked for must not make a budget too small. */
static weir_status choose_devices(weir_task *task, device_list *devices, weir_graph *reversed,
                                  weir_error *error) {
    weir_context *context = task->arena.context;
    job_outline job = outline(task);
    bool usable = false;
    *devices = (device_list){0};
    task->devices = devices;
    find_tiles(task, reversed);
    EACH_FLOW (flow, task)
        usable |= flow->graph || context->options.device != WEIR_DEVICE_HYBRID;
    EACH_ROWS (rows, task) /* or its sets would cross the link in every round */
        usable = false;
    if (usable)
        TRY(devices_choose(context, &job, devices, error));
    if (devices->count > 0 && context->options.device == WEIR_DEVICE_AUTO &&
        task_needs(task).least > budget_spare(context, 0) / 4 * 3) {
        weir_tell(context, WEIR_DETAIL, "auto finds the budget too small for a device's buffers");
        devices->count = 0;
    }
    if (usable)
        devices_settle(context, devices, devices->count > 0 ? spare_for_devices(task) : 0);
    task->devices = devices->count > 0 ? devices : NULL;
    find_tiles(task, reversed);
    return WEIR_OK;
}

static weir_status work(weir_task *task, weir_error *error) {
    const weir_job *job = task->job;
    const task_plan *plan = &task->plan;
    unsigned sections = task_sections(task, true);
    TRY(task_divide_budget(task, error));
    TRY(task_open_sites(task, error));
    if (sections) {
        TRY(graph_cache_take(task->graph, sections, task_sections(task, false),
                             plan->page_cache_bytes, &task->cache, error));
        TRY(walkers_create(task->graph, graph_cache_pages(task->cache), plan->workers,
                           plan->read_depth, &task->walkers, error));
    }
    task_take_buffers(task, &task->arena, plan);
    TRY(arena_check(&task->arena, error));
    TRY(task_open_arrays(task, error));
    if (job->state && job->state_size > 0)
        memcpy(task->state, job->state, job->state_size);
    TRY(task_load_inputs(task, error));
    if (job->expected_rounds > 0) {
        task->progress = 0;
        task->round_share = 1 / MAX(job->expected_rounds, 1);
    }
    TRY(checkpoint_resume(task, error));
    task_watch_traffic(task);
    weir_fail(error, WEIR_OK, "%s failed", job->name); /* it may not say why */
    TRY(error->status = job->run(task, task->state, error));
    TRY(task_to_host(task, (task_access){SLOT_BIT(job->result) | SLOT_BIT(job->parents), 0},
                     error));
    if (job->state && job->state_size > 0)
        memcpy(job->state, task->state, job->state_size);
    return weir_check_cancelled(task->arena.context, error);
}

/* The result's arrays, which `kept` gets, are saved, and the rest are forgotten. */
static weir_status close_task(weir_task *task, weir_status status, entry_array *kept[2],
                              weir_error *error) {
    EACH_FLOW (flow, task) {
        puller_free(flow->puller);
        dense_free(flow->dense);
    }
    task_close_sites(task, status == WEIR_OK);
    array_shuffle_free(task->shuffle);
    walkers_free(task->walkers);
    graph_cache_give_back(task->cache);
    const unsigned slots[] = {task->job->result, task->job->parents};
    for (size_t i = 0; i < LENGTH(slots) && status == WEIR_OK; i++) {
        kept[i] = task->arrays[slots[i]];
        task->arrays[slots[i]] = NULL;
    }
    for (unsigned slot = 1; slot < TASK_SLOTS && status == WEIR_OK; slot++)
        if (task->arrays[slot] && task->arrays[slot]->pages)
            pager_discard(task->pager, task->arrays[slot]);
    status = pager_close(task->pager, status, error);
    for (unsigned slot = 1; slot < TASK_SLOTS; slot++)
        array_free(task->arrays[slot]);
    arena_release(&task->arena);
    return status;
}

static weir_status describe(weir_graph *graph, const weir_job *job, const weir_program *program,
                            weir_task *task, weir_error *error) {
    *task = (weir_task){.arena.context = graph->context,
                        .graph = graph,
                        .job = job,
                        .program = program,
                        .progress = -1,
                        .traffic.first_bytes = UINT64_MAX};
    return flows_describe(task, error);
}

static weir_status refuse_bare_graph(const weir_task *task, weir_error *error) {
    return weir_fail(error, WEIR_BAD_ARGUMENT,
                     "%s: the graph was built with `only_components`, and has no edges for %s",
                     task->graph->info.name, task->job->name);
}

/* The store to run on, and the one whose tiles lead against its arcs, if a flow needs that. */
static weir_status find_stores(const weir_task *task, weir_graph **own, weir_graph **reversed,
                               weir_error *error) {
    const weir_graph_info *info = &task->graph->info;
    bool in_lists = false, against = false, weights = false;
    EACH_FLOW (flow, task) {
        if (info->only_components && (flow->given.reduce != WEIR_JOIN || task->job->simple))
            return refuse_bare_graph(task, error);
        if (flow_sides(flow) >> IN_LISTS)
            *(flow->pushes ? &in_lists : &against) = true;
        weights |= flow->weights;
    }
    EACH_ROWS (rows, task) {
        TRY(info->only_components ? refuse_bare_graph(task, error) : WEIR_OK);
        in_lists |= list_sides(task->graph, rows->along) >> IN_LISTS;
        weights |= rows->weights;
    }
    for (unsigned array = 1; array <= WEIR_MAX_ARRAYS; array++)
        weights |= task->job->arrays[array].start == WEIR_OUT_WEIGHTS;
    *own = *reversed = task->graph;
    if (task->job->simple)
        return info->directed || (info->weighted && weights) ||
                       (info->repeats > 0 && info->duplicates == WEIR_DUPLICATES_KEEP)
                   ? graph_derive(task->graph, DERIVED_SIMPLE, own, error)
                   : WEIR_OK;
    if (in_lists && !graph_has_in_lists(task->graph))
        TRY(graph_derive(task->graph, DERIVED_COPY, own, error));
    return against ? graph_derive(task->graph, DERIVED_REVERSED, reversed, error) : WEIR_OK;
}

static weir_status run_to_end(weir_graph *graph, const weir_job *job, const weir_program *program,
                              entry_array *kept[2], weir_error *error) {
    weir_context *context = graph->context;
    weir_task task;
    weir_graph *origin = graph, *reversed = NULL;
    uint64_t counted = 0;
    TRY(describe(graph, job, program, &task, error));
    TRY(find_stores(&task, &graph, &reversed, error));
    devices_forgive(context);
    for (;;) {
        device_list devices;
        weir_error failure;
        TRY(describe(graph, job, program, &task, error));
        task.counted = &counted;
        task.origin = origin;
        TRY(choose_devices(&task, &devices, reversed, error));
        weir_status status = close_task(&task, work(&task, &failure), kept, &failure);
        if (status == WEIR_OK)
            return WEIR_OK;
        failure.status = status;
        if (!devices_recover(context, &devices, &failure))
            return fail_with(error, &failure);
    }
}

static bool joins_result(const weir_job *job) {
    bool joins = false;
    for (const weir_flow *flow = job->flows; flow <= job->flows + WEIR_MAX_FLOWS; flow++)
        joins |= flow->inbox == job->result && flow->reduce == WEIR_JOIN;
    return joins;
}

weir_status task_run(weir_graph *graph, const weir_job *job, const weir_program *program,
                     weir_result **result, weir_error *error) {
    weir_result *made = NULL;
    entry_array *kept[2] = {NULL, NULL};
    TRY(context_enter(graph->context, error));
    weir_status status = run_to_end(graph, job, program, kept, error);
    if (status == WEIR_OK && job->result && result)
        status = result_adopt(graph, job, kept, &made, error);
    /* Where indexes are positions, a join's groups have their names already. */
    if (status == WEIR_OK && made && job->kind == WEIR_GROUPS && !program && !job->named_groups &&
        !(graph->header.order == WEIR_ORDER_INPUT && joins_result(job)))
        status = result_name_groups(made, error);
    if (status == WEIR_OK && made && job->within != 0)
        status = result_keep_within(&made, job->within == WEIR_ZERO ? 0 : job->within, error);
    array_free(kept[0]);
    array_free(kept[1]);
    status = result_leave(graph->context, &made, status);
    if (result)
        *result = made;
    return status;
}

weir_status task_job_needs(weir_graph *graph, const weir_job *job, const weir_program *program,
                           weir_memory_needs *needs, weir_error *error) {
    weir_task task;
    TRY(describe(graph, job, program, &task, error));
    find_tiles(&task, graph);
    weir_memory_needs found = task_needs(&task);
    *needs = (weir_memory_needs){MAX(found.least, BUDGET_FLOOR), MAX(found.streaming, BUDGET_FLOOR),
                                 MAX(found.cached, BUDGET_FLOOR)};
    return WEIR_OK;
}

weir_status weir_job_run(weir_graph *graph, const weir_job *job, weir_result **result,
                         weir_error *error) {
    weir_job named = *job;
    named.name = job->name ? job->name : "the job";
    if (result)
        *result = NULL;
    return task_run(graph, &named, NULL, result, error);
}

weir_status weir_job_needs(weir_graph *graph, const weir_job *job, weir_memory_needs *needs,
                           weir_error *error) {
    weir_job named = *job;
    named.name = job->name ? job->name : "the job";
    return task_job_needs(graph, &named, NULL, needs, error);
}

weir_status weir_end_round(weir_task *task, double fraction, weir_error *error) {
    weir_context *context = task->arena.context;
    if (task->round == UINT32_MAX)
        return weir_fail(error, WEIR_NOT_CONVERGED, "%s has not ended after %u rounds",
                         task->job->name, UINT32_MAX);
    if (++task->round > *task->counted) {
        context->rounds += task->round - *task->counted;
        *task->counted = task->round;
    }
    task_watch_traffic(task);
    task->round_share =
        fraction < 0 ? task->round_share : MIN(fraction / task->round, 1 - fraction);
    task->progress = fraction < 0 ? task->progress : fraction;
    TRY(weir_check_cancelled(context, error));
    TRY(checkpoint_save_if_due(task, error));
    return weir_report_progress(context, task->job->name, task->progress, error);
}
