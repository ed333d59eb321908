/* The round loop, and starting it again without a device that has failed. */
#include "run.h"

#include "checkpoint.h"
#include "devices.h"
#include "fail.h"
#include "pull.h"
#include "result.h"
#include "schedule.h"

#include <math.h>

static weir_status check_program(run *run, weir_error *error) {
    const weir_program *program = run->program;
    const weir_phase *phase = program->vertex_phase;
    if (!phase)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "%s has no vertex phase", program->name);
    TRY(weir_check_reserved(program->reserved, sizeof program->reserved, "weir_program", error));
    TRY(weir_check_reserved(phase->reserved, sizeof phase->reserved, "weir_phase", error));
    run->message = (phase->real_messages ? MESSAGE_F32 : MESSAGE_U32) + (phase->message_size == 8);
    const char *fault = NULL;
    if (!edge_kernels_for(run->message, program->combine, program->reduce, &run->kernels) ||
        run->kernels.size != phase->message_size)
        fault = "its message type, weight rule and reduction do not go together";
    else if (phase->signed_messages && !phase->real_messages)
        fault = "integer messages must be unsigned";
    else if (program->watched && *program->watched >= run->graph->header.vertices)
        fault = "no vertex has the index that it watches";
    else if (program->trigger > WEIR_ON_FIRST_MESSAGE ||
             (program->reduce == WEIR_SUM && program->trigger >= WEIR_ON_IMPROVEMENT))
        fault = "its trigger does not go with its reduction";
    else if (program->kind > WEIR_GROUPS || phase->state_size > WEIR_MAX_ENTRY ||
             phase->state_size < result_value_bytes(program->kind))
        fault = "its state must begin with a value of its kind, and take at most 64 KiB";
    else if (program->bucket_width != 0 &&
             !(program->bucket_width > 0 && program->reduce == WEIR_MIN &&
               program->trigger == WEIR_ON_IMPROVEMENT))
        fault = "buckets need a positive width, WEIR_MIN and WEIR_ON_IMPROVEMENT";
    if (fault)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "%s cannot run: %s", program->name, fault);

    bool integers = !phase->real_messages;
    run->weights = program->combine != WEIR_WEIGHT_IGNORE;
    run->pushes = integers || program->reduce != WEIR_SUM;
    if (integers && run->weights && !run->graph->header.integer_weights)
        return weir_fail(error, WEIR_BAD_INPUT,
                         "%s: %s sends integers, so every weight must be an integer from 0 to %u",
                         run->graph->info.name, program->name, UINT32_MAX);
    return WEIR_OK;
}

/* `*asked` outlasts an attempt: `done` has seen the rounds before that one. */
static weir_status ask_program(run *run, uint64_t *asked, bool *done, weir_error *error) {
    const weir_program *program = run->program;
    weir_round round = run->mark.round;
    if (round.number < *asked)
        return WEIR_OK;
    run->arena.context->rounds += round.number + (*asked > 0) - *asked;
    *asked = (uint64_t)round.number + 1;
    if (program->watched) {
        uint32_t vertex = *program->watched;
        TRY(run->holder ? lane_read_state(run->holder, vertex, run->watched, error)
                        : weir_array_read(run->arrays[RUN_STATES], vertex, 1, run->watched, error));
        round.watched = run->watched;
    }
    *done = program->done && program->done(program->data, &round);
    run->mark.round.expected_rounds = round.expected_rounds;
    return WEIR_OK;
}

/* Devices that nobody asked for must not make a budget too small. */
static weir_status choose_devices(run *run, device_list *devices, weir_error *error) {
    weir_context *context = run->arena.context;
    bool worth = schedule_repays_devices(run->graph->header.arcs,
                                         run->program->trigger == WEIR_ON_EVERY_ROUND,
                                         context->options.threads);
    TRY(devices_choose(context, worth, devices, error));
    run->devices = devices->count > 0 ? devices : NULL;
    if (context->options.device == WEIR_DEVICE_AUTO &&
        run_needs(run).least > budget_spare(context, 0) / 4 * 3)
        run->devices = NULL;
    return WEIR_OK;
}

static weir_status run_rounds(run *run, uint64_t *asked, weir_result **result, weir_error *error) {
    const weir_program *program = run->program;
    weir_context *context = run->arena.context;
    weir_round *round = &run->mark.round;
    checkpoint checkpoint;
    bool resumed = false;
    TRY(run_divide_budget(run, error));
    TRY(run_open_arrays(run, result, error));
    TRY(checkpoint_resume(&checkpoint, run, &resumed, error));
    TRY(run_prepare_edges(run, error));
    if (!resumed)
        TRY(run_vertex_phase(run, error));
    for (;;) {
        bool done = false;
        TRY(ask_program(run, asked, &done, error));
        if (done || round->active == 0)
            break;
        if (round->number == UINT32_MAX)
            return weir_fail(error, WEIR_NOT_CONVERGED, "%s has not ended after %u rounds",
                             program->name, UINT32_MAX);
        TRY(checkpoint_save_if_due(&checkpoint, run, error));
        TRY(weir_report_progress(context, program->name, run_progress(run), error));
        TRY(run_edge_phase(run, error));
        run->mark.sent += round->active;
        round->number++;
        TRY(run_vertex_phase(run, error));
    }
    TRY(run_reclaim_state(run, error));
    return weir_check_cancelled(context, error);
}

static weir_status attempt(run run, uint64_t *asked, weir_result **result, weir_error *error) {
    device_list devices;
    TRY(choose_devices(&run, &devices, error));
    weir_status status = run_rounds(&run, asked, result, error);
    puller_free(run.puller);
    scan_free(run.scan);
    weir_relay_free(run.relay);
    status = run_close_arrays(&run, status, error);
    arena_release(&run.arena);
    return status;
}

static weir_status run_to_end(const run *fresh, weir_result **result, weir_error *error) {
    weir_context *context = fresh->arena.context;
    uint64_t asked = 0;
    devices_forgive(context);
    for (;;) {
        weir_error failure;
        weir_status status = attempt(*fresh, &asked, result, &failure);
        bool dropped = devices_drop_failed(context);
        if (status != WEIR_DEVICE_FAILED || !dropped || context_names_device(context))
            return status == WEIR_OK ? WEIR_OK : fail_with(error, &failure);
        weir_tell(context, WEIR_WARNING, "going on without %s", failure.message);
        weir_result_free(*result);
        *result = NULL;
    }
}

static weir_status describe_run(weir_graph *graph, weir_program *program, run *run,
                                weir_error *error) {
    if (!program->name)
        program->name = "the program";
    *run =
        (struct run){.arena.context = graph->context,
                     .graph = graph,
                     .program = program,
                     .mark.bucket = {program->bucket_width, -INFINITY, .least_waiting = INFINITY}};
    return check_program(run, error);
}

weir_status weir_run(weir_graph *graph, const weir_program *program, weir_result **result,
                     weir_error *error) {
    weir_program named = *program;
    run run;
    *result = NULL;
    TRY(describe_run(graph, &named, &run, error));
    if (named.combine != WEIR_WEIGHT_IGNORE && graph->info.weight_doubt)
        return weir_fail(error, WEIR_BAD_INPUT,
                         "%s: %s needs weights, so import the graph again; it has none, since %s",
                         graph->info.name, named.name, graph->info.weight_doubt);
    TRY(context_enter(graph->context, error));
    return result_leave(graph->context, result, run_to_end(&run, result, error));
}

weir_status weir_program_needs(weir_graph *graph, const weir_program *program,
                               weir_memory_needs *needs, weir_error *error) {
    weir_program named = *program;
    run run;
    TRY(describe_run(graph, &named, &run, error));
    weir_memory_needs found = run_needs(&run);
    *needs = (weir_memory_needs){MAX(found.least, BUDGET_FLOOR), MAX(found.streaming, BUDGET_FLOOR),
                                 MAX(found.cached, BUDGET_FLOOR)};
    return WEIR_OK;
}
