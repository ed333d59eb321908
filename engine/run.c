/* Vertex programs, as a job whose rounds are an edge step, a vertex step and perhaps buckets. */
#include "backend.h"
#include "devices.h"
#include "fail.h"
#include "ids.h"
#include "machine.h"
#include "sort.h"

#include <math.h>

enum { INBOX = 1, MESSAGES, STATES, OUT_WEIGHTS, INPUTS };
enum { FRONTIER = 1, WAITING, SENT };
enum { FLOW = 1 };

/* The job's state. The program's parameters follow it. */
typedef struct run_state {
    uint64_t program_hash; /* so that a checkpoint knows it */
    bool started;
    weir_round round;
    uint64_t sent;
    weir_buckets buckets;
} run_state;

typedef struct run {
    program_view view;
    arena arena;
    uint64_t asked; /* outlasts an attempt: `done` has seen the rounds before this one */
    void *watched;
    const uint8_t *flags;   /* of the vertices that a device has applied, */
    uint32_t first_flagged; /* from this span */
} run;

static const void *entries_if(const weir_task *task, unsigned slot, uint64_t entry_bits) {
    return task->plan.shapes[slot].entry_bits == entry_bits ? task->arrays[slot]->bytes : NULL;
}

static uint32_t apply(const pass *pass, uint32_t span, uint32_t *vertices, uint32_t count,
                      span_outcome *outcome) {
    const weir_task *task = pass->task;
    const program_view *view = task->view;
    bool clears = pass->from && view->program->trigger == WEIR_ON_MESSAGE;
    uint32_t *received = vertices + SPAN_VERTICES, kept = 0;
    /* A sum may have come back to nothing, and whether a push saw it pass must not matter. */
    for (uint32_t i = 0; i < count && clears; i++)
        if (!task_is_blank(task, INBOX, vertices[i])) {
            received[kept] = vertices[i];
            vertices[kept++] = vertices[i];
        }
    if (!pass->from)
        task_blank(task, MESSAGES, span * SPAN_VERTICES, count);
    weir_batch batch = {.vertex = {.round = view->round->number, .parameters = view->parameters},
                        .count = clears ? kept : count,
                        .indexes = vertices,
                        .states = task->arrays[STATES]->bytes,
                        .messages = task->arrays[MESSAGES]->bytes,
                        .inbox = task->arrays[INBOX]->bytes,
                        .out_degrees = entries_if(task, OUT_WEIGHTS, 32),
                        .out_weights = entries_if(task, OUT_WEIGHTS, 64),
                        .inputs = entries_if(task, INPUTS, 64)};
    memcpy(batch.vertex.totals, view->round->totals, sizeof batch.vertex.totals);
    view->program->vertex_phase->host(&batch);
    memcpy(outcome->tally.sums, batch.vertex.sums, sizeof batch.vertex.sums);
    if (!pass->from && !task_is_paged(task, INBOX))
        task_blank(task, INBOX, span * SPAN_VERTICES, count);
    for (uint32_t i = 0; i < kept; i++)
        task_blank(task, INBOX, received[i], 1);
    return batch.count;
}

/* Paged arrays that a pass over every vertex rewrites or empties are blanked, which is free. */
static weir_status apply_on_cpu(weir_task *task, unsigned frontier, span_outcome *total,
                                weir_error *error) {
    double start = machine_seconds();
    weir_trigger trigger = task->view->program->trigger;
    bool all = task->view->round->number == 0 || trigger == WEIR_ON_EVERY_ROUND;
    task_access access = {SLOT_BIT(INBOX) | SLOT_BIT(OUT_WEIGHTS) | SLOT_BIT(INPUTS),
                          SLOT_BIT(MESSAGES) | SLOT_BIT(STATES) |
                              SLOT_BIT(!all && trigger == WEIR_ON_MESSAGE ? INBOX : 0)};
    if (all && task_is_paged(task, MESSAGES))
        pager_discard(task->pager, task->arrays[MESSAGES]);
    TRY(task_pass((pass){task, apply, NULL, all ? WEIR_ALL : frontier, frontier, .access = access},
                  total, error));
    if (all && task_is_paged(task, INBOX))
        pager_discard(task->pager, task->arrays[INBOX]);
    task->view->vertex_seconds = machine_seconds() - start;
    return WEIR_OK;
}

static weir_status read_flags(const pass *pass, uint32_t first, uint32_t *end, weir_error *error) {
    run *run = (struct run *)pass->task->view;
    run->first_flagged = first;
    return pass->task->devices->backend->read_flags(pass->task->holder, first, end, &run->flags,
                                                    error);
}

static uint32_t keep_flagged(const pass *pass, uint32_t span, uint32_t *vertices, uint32_t count,
                             span_outcome *outcome) {
    (void)outcome;
    const run *run = (const struct run *)pass->task->view;
    const uint8_t *flags = run->flags + (size_t)(span - run->first_flagged) * SPAN_VERTICES;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        vertices[kept] = vertices[i];
        kept += flags[i] & FLAG_ACTIVE;
    }
    return kept;
}

static weir_status vertex_phase(weir_task *task, run_state *state, weir_error *error) {
    unsigned frontier = task->job->sets ? FRONTIER : 0;
    span_outcome total = {0};
    TRY(task->holder ? task->devices->backend->apply(task->holder, &total.tally, error)
                     : apply_on_cpu(task, frontier, &total, error));
    if (task->holder && frontier)
        TRY(task_pass((pass){task, keep_flagged, .to = frontier, .ready = read_flags}, NULL,
                      error));
    memcpy(state->round.totals, total.tally.sums, sizeof total.tally.sums);
    state->round.active = total.tally.count;
    if (task->job->sets < SENT)
        return WEIR_OK;
    TRY(weir_bucket_step(task, &state->buckets, frontier, error));
    state->round.active = state->buckets.count;
    state->round.floor = state->buckets.floor;
    return WEIR_OK;
}

static uint32_t clear_sent(const pass *pass, uint32_t span, uint32_t *vertices, uint32_t count,
                           span_outcome *outcome) {
    (void)span, (void)outcome;
    for (uint32_t i = 0; i < count; i++)
        task_blank(pass->task, MESSAGES, vertices[i], 1);
    return 0;
}

/* A pull reads every vertex's message, so under WEIR_ON_MESSAGE one that has been sent is cleared.
 * Under the later triggers it is harmless, since it can improve nothing. */
static weir_status edge_phase(weir_task *task, weir_trigger trigger, weir_error *error) {
    unsigned from = task->job->sets ? FRONTIER : WEIR_ALL;
    if (trigger != WEIR_ON_MESSAGE)
        return weir_edge_step(task, FLOW, from, trigger == WEIR_ON_EVERY_ROUND ? 0 : from, 0,
                              error);
    TRY(weir_edge_step(task, FLOW, from, WAITING, 0, error));
    TRY(task_pass((pass){task, clear_sent, .from = from, .access.writes = SLOT_BIT(MESSAGES)}, NULL,
                  error));
    return task_pass((pass){task, .from = WAITING, .to = from, .drains = true}, NULL, error);
}

/* In order of id the store is read once, and in order of index the array is written once. */
static weir_status load_inputs(weir_task *task, const weir_program *program, weir_error *error) {
    size_t count = program->input_count;
    weir_context *context = task->arena.context;
    uint64_t *sorted = arena_take(&task->arena, count, sizeof(weir_input));
    uint64_t *spare = arena_take(&task->arena, count, sizeof(weir_input));
    TRY(arena_check(&task->arena, error));
    memcpy(sorted, program->inputs, count * sizeof(weir_input));
    TRY(sort_records(context, &sorted, &spare, count, 2, error));
    id_finder finder = {.graph = task->graph};
    for (size_t i = 0; i < count; i++) {
        uint32_t index = 0;
        TRY(ids_find(&finder, sorted[2 * i], &index, error));
        sorted[2 * i] = index;
    }
    TRY(sort_records(context, &sorted, &spare, count, 2, error));
    for (size_t i = 0; i < count; i++) {
        weir_input input;
        double held = 0;
        memcpy(&input, sorted + 2 * i, sizeof input);
        TRY(context_check_at(context, i, error));
        TRY(weir_get(task, INPUTS, (uint32_t)input.id, &held, error));
        TRY(weir_put(task, INPUTS, (uint32_t)input.id, &(double){held + input.value}, error));
    }
    return WEIR_OK;
}

static weir_status ask_program(weir_task *task, run_state *state, bool *done, weir_error *error) {
    run *run = (struct run *)task->view;
    const weir_program *program = run->view.program;
    weir_round round = state->round;
    if (round.number < run->asked)
        return WEIR_OK;
    run->asked = (uint64_t)round.number + 1;
    if (program->watched) {
        TRY(task->holder ? task->devices->backend->read_state(task->holder, *program->watched,
                                                              run->watched, error)
                         : weir_get(task, STATES, *program->watched, run->watched, error));
        round.watched = run->watched;
    }
    *done = program->done && program->done(program->data, &round);
    state->round.expected_rounds = round.expected_rounds;
    task->round_share = round.expected_rounds > 0 ? 1 / round.expected_rounds : 0;
    task->progress = task->round_share > 0 ? round.number * task->round_share
                     : program->trigger >= WEIR_ON_IMPROVEMENT
                         ? (double)state->sent / ((double)task->graph->header.vertices + 1)
                         : -1;
    return WEIR_OK;
}

static weir_status run_rounds(weir_task *task, void *data, weir_error *error) {
    run_state *state = data;
    const weir_program *program = task->view->program;
    task->view->round = &state->round;
    task->view->parameters = state + 1;
    if (program->input_count > 0)
        TRY(load_inputs(task, program, error));
    if (!state->started)
        TRY(vertex_phase(task, state, error));
    state->started = true;
    for (bool done = false;;) {
        TRY(ask_program(task, state, &done, error));
        if (done || state->round.active == 0)
            return WEIR_OK;
        TRY(edge_phase(task, program->trigger, error));
        state->sent += state->round.active;
        state->round.number++;
        TRY(vertex_phase(task, state, error));
        TRY(weir_end_round(task, -1, error));
    }
}

static const char *fault_of(const weir_graph *graph, const weir_program *program) {
    const weir_phase *phase = program->vertex_phase;
    if (phase->signed_messages && !phase->real_messages)
        return "integer messages must be unsigned";
    if (program->reduce > WEIR_OR || (phase->message_size != 4 && phase->message_size != 8))
        return "its message type, weight rule and reduction do not go together";
    if (program->watched && *program->watched >= graph->header.vertices)
        return "no vertex has the index that it watches";
    if (program->trigger > WEIR_ON_FIRST_MESSAGE ||
        (program->reduce == WEIR_SUM && program->trigger >= WEIR_ON_IMPROVEMENT))
        return "its trigger does not go with its reduction";
    if (phase->state_size > WEIR_MAX_ENTRY ||
        phase->state_size < (program->kind < WEIR_HOPS ? 8 : 4))
        return "its state must begin with a value of its kind, and take at most 64 KiB";
    bool buckets = program->bucket_width > 0 && program->reduce == WEIR_MIN &&
                   program->trigger == WEIR_ON_IMPROVEMENT;
    return program->bucket_width != 0 && !buckets
               ? "buckets need a positive width, WEIR_MIN and WEIR_ON_IMPROVEMENT"
               : NULL;
}

static weir_status describe(const weir_graph *graph, const weir_program *program, run *run,
                            weir_job *job, weir_error *error) {
    const weir_phase *phase = program->vertex_phase;
    const char *name = program->name ? program->name : "the program";
    *run = (struct run){{program, STATES, OUT_WEIGHTS, INPUTS,
                         .unsaved = SLOT_BIT(INPUTS) |
                                    SLOT_BIT(program->trigger < WEIR_ON_IMPROVEMENT ? INBOX : 0)},
                        .arena.context = graph->context};
    if (!phase)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "%s has no vertex phase", name);
    TRY(weir_check_reserved(program->reserved, sizeof program->reserved, "weir_program", error));
    TRY(weir_check_reserved(phase->reserved, sizeof phase->reserved, "weir_phase", error));
    if (fault_of(graph, program))
        return weir_fail(error, WEIR_BAD_ARGUMENT, "%s cannot run: %s", name,
                         fault_of(graph, program));
    weir_type type = (phase->real_messages ? WEIR_F32 : WEIR_U32) + (phase->message_size == 8);
    weir_start out = !program->needs_out_weight                   ? WEIR_ZEROS
                     : program->combine && graph->header.weighted ? WEIR_OUT_WEIGHTS
                                                                  : WEIR_OUT_DEGREES;
    bool always_pulls = program->trigger == WEIR_ON_EVERY_ROUND && phase->real_messages &&
                        program->reduce == WEIR_SUM;
    *job = (weir_job){name,
                      run_rounds,
                      .state_size = sizeof(run_state) + phase->parameters_size,
                      .arrays = {[INBOX].size = phase->message_size,
                                 [MESSAGES].size = phase->message_size,
                                 [STATES].size = phase->state_size,
                                 [OUT_WEIGHTS] = {4 * (size_t)out, out},
                                 [INPUTS].size = program->input_count > 0 ? sizeof(double) : 0},
                      .sets = program->bucket_width > 0             ? SENT
                              : program->trigger == WEIR_ON_MESSAGE ? WAITING
                                                                    : !always_pulls,
                      .flows[FLOW] = {.type = type,
                                      .messages = MESSAGES,
                                      .combine = program->combine,
                                      .reduce = program->reduce,
                                      .inbox = INBOX,
                                      .once = program->trigger == WEIR_ON_FIRST_MESSAGE,
                                      .complete = true},
                      .result = STATES,
                      .kind = program->kind,
                      .checkpoints = true};
    return WEIR_OK;
}

static uint64_t hash_program(const weir_program *program) {
    const weir_phase *phase = program->vertex_phase;
    const char *texts[] = {phase->source ? phase->source : "", phase->start, phase->apply,
                           phase->send};
    uint64_t hash =
        (uint64_t)program->trigger << 32 | (program->watched ? *program->watched : WEIR_NONE);
    for (size_t i = 0; i < LENGTH(texts); i++)
        hash = store_checksum(texts[i], strlen(texts[i]), hash);
    return store_checksum(program->inputs, program->input_count * sizeof(weir_input), hash);
}

static weir_status start(weir_graph *graph, run *run, weir_job *job, weir_result **result,
                         weir_error *error) {
    const weir_program *program = run->view.program;
    run_state *state = job->state = arena_take(&run->arena, 1, job->state_size);
    run->watched = arena_take(&run->arena, 1, program->vertex_phase->state_size);
    TRY(arena_check(&run->arena, error));
    state->program_hash = hash_program(program);
    state->round.floor = INFINITY;
    state->buckets.priorities = MESSAGES;
    state->buckets.type = job->flows[FLOW].type;
    state->buckets.waiting = WAITING;
    state->buckets.sent = SENT;
    state->buckets.first_width = program->bucket_width;
    if (program->parameters)
        memcpy(state + 1, program->parameters, program->vertex_phase->parameters_size);
    return task_run(graph, job, &run->view, result, error);
}

weir_status weir_run(weir_graph *graph, const weir_program *program, weir_result **result,
                     weir_error *error) {
    run run;
    weir_job job = {0};
    *result = NULL;
    TRY(describe(graph, program, &run, &job, error));
    TRY(context_enter(graph->context, error));
    weir_status status = start(graph, &run, &job, result, error);
    arena_release(&run.arena);
    return context_leave(graph->context, status);
}

weir_status weir_program_needs(weir_graph *graph, const weir_program *program,
                               weir_memory_needs *needs, weir_error *error) {
    run run;
    weir_job job = {0};
    TRY(describe(graph, program, &run, &job, error));
    return task_job_needs(graph, &job, &run.view, needs, error);
}
