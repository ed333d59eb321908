/* Vertex programs, as a job whose rounds are an edge step, a vertex step and perhaps buckets. */
#include "device_sources.h"
#include "fail.h"
#include "task.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { INBOX = 1, MESSAGES, STATES, OUT_WEIGHTS, INPUTS };
enum { FRONTIER = 1, RECEIVED, WAITING = RECEIVED, SENT };
enum { FLOW = 1 };

#define DEFINITION_BYTES 4096

/* The job's state. The program's parameters follow it. */
typedef struct run_state {
    uint64_t program_hash; /* so that a checkpoint knows it */
    bool started;
    weir_round round;
    uint64_t sent;
    weir_buckets buckets;
} run_state;

typedef struct run {
    weir_job job;
    weir_kernel kernel;
    const weir_task *task;
    arena arena;
    uint64_t asked; /* outlasts an attempt: `done` has seen the rounds before this one */
    void *watched;
} run;

static const void *entries_if(const weir_task *task, unsigned slot, uint64_t entry_bits) {
    return task->plan.shapes[slot].entry_bits == entry_bits ? task->arrays[slot]->bytes : NULL;
}

static bool applies_all(const weir_task *task, const run_state *state) {
    return state->round.number == 0 || task->program->trigger == WEIR_ON_EVERY_ROUND;
}

/* The kernel, on the host. vertex_program.cl is the same for devices. */
static void apply(weir_visits *visits) {
    const weir_task *task =
        ((const run *)((const char *)visits->kernel - offsetof(run, kernel)))->task;
    const run_state *state = task->state;
    bool all = applies_all(task, state), clears = !all && task->program->trigger == WEIR_ON_MESSAGE;
    uint32_t *vertices = visits->indexes, *received = vertices + SPAN_VERTICES;
    uint32_t first = *vertices, count = visits->count, kept = 0;
    /* A sum may have come back to nothing, and whether a push saw it pass must not matter. */
    for (uint32_t i = 0; i < count && clears; i++)
        if (!task_is_blank(task, INBOX, vertices[i])) {
            received[kept] = vertices[i];
            vertices[kept++] = vertices[i];
        }
    if (all)
        task_blank(task, MESSAGES, first, count);
    weir_batch batch = {.vertex = {.round = state->round.number, .parameters = state + 1},
                        .count = clears ? kept : count,
                        .indexes = vertices,
                        .states = task->arrays[STATES]->bytes,
                        .messages = task->arrays[MESSAGES]->bytes,
                        .inbox = task->arrays[INBOX]->bytes,
                        .out_degrees = entries_if(task, OUT_WEIGHTS, 32),
                        .out_weights = entries_if(task, OUT_WEIGHTS, 64),
                        .inputs = entries_if(task, INPUTS, 64)};
    memcpy(batch.vertex.totals, state->round.totals, sizeof batch.vertex.totals);
    task->program->vertex_phase->host(&batch);
    memcpy(visits->visit.sums, batch.vertex.sums, sizeof batch.vertex.sums);
    visits->count = batch.count;
    if (all && !task_is_paged(task, INBOX))
        task_blank(task, INBOX, first, count);
    for (uint32_t i = 0; i < kept; i++)
        task_blank(task, INBOX, received[i], 1);
}

/* Paged arrays that a pass over every vertex rewrites or empties are blanked, which is free. */
static weir_status vertex_phase(weir_task *task, run_state *state, weir_error *error) {
    weir_trigger trigger = task->program->trigger;
    bool all = applies_all(task, state), drops_inbox = all && task_is_paged(task, INBOX);
    weir_vertex_work work = {&((const run *)task->job)->kernel,
                             {task->arrays[OUT_WEIGHTS] ? OUT_WEIGHTS : 0,
                              task->arrays[INPUTS] ? INPUTS : 0, INBOX, MESSAGES, STATES},
                             .from = all                          ? WEIR_ALL
                                     : trigger == WEIR_ON_MESSAGE ? RECEIVED
                                                                  : FRONTIER,
                             .to = task->job->sets ? FRONTIER : 0,
                             .read_only = 2U + (drops_inbox || trigger >= WEIR_ON_IMPROVEMENT)};
    weir_tally total;
    TRY(all && task_is_paged(task, MESSAGES) ? weir_blank(task, MESSAGES, WEIR_ALL, error)
                                             : WEIR_OK);
    TRY(weir_vertex_step(task, &work, &total, error));
    TRY(drops_inbox ? weir_blank(task, INBOX, WEIR_ALL, error) : WEIR_OK);
    memcpy(state->round.totals, total.sums, sizeof total.sums);
    state->round.active = total.count;
    if (task->job->sets < SENT)
        return WEIR_OK;
    TRY(weir_bucket_step(task, &state->buckets, FRONTIER, error));
    state->round.active = state->buckets.count;
    state->round.floor = state->buckets.floor;
    return WEIR_OK;
}

/* A pull reads every vertex's message, so under WEIR_ON_MESSAGE one that has been sent is cleared.
 * Under the later triggers it is harmless, since it can improve nothing. */
static weir_status edge_phase(weir_task *task, weir_trigger trigger, weir_error *error) {
    unsigned from = task->job->sets ? FRONTIER : WEIR_ALL;
    if (trigger != WEIR_ON_MESSAGE)
        return weir_edge_step(task, FLOW, from, trigger == WEIR_ON_EVERY_ROUND ? 0 : from, 0,
                              error);
    TRY(weir_edge_step(task, FLOW, from, RECEIVED, 0, error));
    return weir_blank(task, MESSAGES, from, error);
}

static weir_status ask_program(weir_task *task, run_state *state, bool *done, weir_error *error) {
    run *run = (struct run *)task->job;
    const weir_program *program = task->program;
    weir_round round = state->round;
    if (round.number < run->asked)
        return WEIR_OK;
    run->asked = (uint64_t)round.number + 1;
    if (program->watched) {
        TRY(weir_get(task, STATES, *program->watched, run->watched, error));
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
    const weir_program *program = task->program;
    ((run *)task->job)->task = task;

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
                            weir_error *error) {
    const weir_phase *phase = program->vertex_phase;
    const char *name = program->name ? program->name : "the program";
    *run = (struct run){.kernel = {apply, NULL, "weir_apply"}, .arena.context = graph->context};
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
    run->job = (weir_job){
        name,
        run_rounds,
        .state_size = sizeof(run_state) + phase->parameters_size,
        .arrays = {[INBOX] = {phase->message_size,
                              .unsaved = program->trigger < WEIR_ON_IMPROVEMENT},
                   [MESSAGES].size = phase->message_size,
                   [STATES].size = phase->state_size,
                   [OUT_WEIGHTS] = {4 * (size_t)out, out, .unsaved = true},
                   [INPUTS] = {program->input_count > 0 ? sizeof(double) : 0,
                               program->input_count > 0 ? WEIR_INPUTS : WEIR_ZEROS, true}},
        .inputs = program->inputs,
        .input_count = program->input_count,
        .sets = program->bucket_width > 0             ? SENT
                : program->trigger == WEIR_ON_MESSAGE ? RECEIVED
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
    return hash;
}

/* The program's shared code, then what vertex_program.cl is to know of it, and then that. */
static char *write_source(run *run, const weir_program *program) {
    static const char *const types[] = {"uint", "ulong", "float", "double"};
    const weir_phase *phase = program->vertex_phase;
    weir_type type = run->job.flows[FLOW].type;
    edge_kernels kernels = {0};
    (void)edge_kernels_for(type, program->combine, program->reduce, &kernels);
    size_t size = strlen(phase->source) + DEFINITION_BYTES + strlen(vertex_program_source);
    char *source = arena_take(&run->arena, size, 1);
    (void)snprintf(
        source, source ? size : 0,
        "%s\n#define WEIR_MESSAGE %s\n#define WEIR_IDENTITY as_%s((%s)%" PRIu64 "UL)\n"
        "#define WEIR_TRIGGER %u\n#define WEIR_OUT_WEIGHT %u\n#define WEIR_HAS_INPUTS %d\n"
        "#define WEIR_ROUND_AT %zu\n#define WEIR_TOTALS_AT %zu\n#define WEIR_PARAMETERS_AT %zu\n"
        "#define WEIR_SIZES_AGREE (sizeof(%s) == %zu && sizeof(%s) == %zu)\n"
        "#define WEIR_STATE %s\n#define WEIR_APPLY %s\n#define WEIR_SEND %s\n"
        "#line 1 \"vertex_program.cl\"\n%s",
        phase->source, types[type], types[type], types[type % 2],
        type % 2 ? kernels.identity.u64 : kernels.identity.u32, program->trigger,
        run->job.arrays[OUT_WEIGHTS].start, program->input_count > 0,
        offsetof(run_state, round.number), offsetof(run_state, round.totals), sizeof(run_state),
        phase->parameters_type, phase->parameters_size, phase->state_type, phase->state_size,
        phase->state_type, phase->apply, phase->send, vertex_program_source);
    return source;
}

static weir_status start(weir_graph *graph, const weir_program *program, run *run,
                         weir_result **result, weir_error *error) {
    weir_job *job = &run->job;
    run_state *state = job->state = arena_take(&run->arena, 1, job->state_size);
    run->watched = arena_take(&run->arena, 1, program->vertex_phase->state_size);
    if (program->vertex_phase->source)
        run->kernel.source = write_source(run, program);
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
    return task_run(graph, job, program, result, error);
}

weir_status weir_run(weir_graph *graph, const weir_program *program, weir_result **result,
                     weir_error *error) {
    run run;
    *result = NULL;
    TRY(describe(graph, program, &run, error));
    TRY(context_enter(graph->context, error));
    weir_status status = start(graph, program, &run, result, error);
    arena_release(&run.arena);
    return context_leave(graph->context, status);
}

weir_status weir_program_needs(weir_graph *graph, const weir_program *program,
                               weir_memory_needs *needs, weir_error *error) {
    run run;
    TRY(describe(graph, program, &run, error));
    return task_job_needs(graph, &run.job, program, needs, error);
}
