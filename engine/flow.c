/* Checking a job, and working out what each of its flows needs. */
#include "flow.h"

#include "fail.h"
#include "rows.h"

static size_t size_of(const weir_job *job, unsigned array) {
    return array <= WEIR_MAX_ARRAYS ? job->arrays[array].size : 0;
}

static const char *fault_of_dense(const weir_job *job, const flow *flow) {
    const weir_flow *given = &flow->given;
    const unsigned arrays[] = {given->inbox, given->messages, given->alternate, given->changes};
    unsigned slots = 0, count = given->changes ? 4 : 3;
    for (unsigned i = 0; i < count; i++)
        if (size_of(job, arrays[i]) == flow->kernels.size && !job->arrays[arrays[i]].start)
            slots |= SLOT_BIT(arrays[i]);
    unsigned flows = 0;
    for (const weir_flow *other = job->flows + 1; other <= job->flows + WEIR_MAX_FLOWS; other++)
        flows += other->inbox != 0;
    for (const weir_rows *rows = job->rows + 1; rows <= job->rows + WEIR_MAX_ROWS; rows++)
        flows += rows->used;
    return (unsigned)__builtin_popcount(slots) != count || flow->pushes || !given->complete ||
                   given->along != WEIR_OUT_ARCS || flows > 1 || job->result == given->inbox ||
                   (job->result && job->result == given->changes)
               ? "a dense step needs a job with no rows and one flow: a complete sum of reals "
                 "along out-arcs, "
                 "with arrays of its own type for each purpose"
               : NULL;
}

static const char *fault_of(const weir_job *job, flow *flow) {
    const weir_flow *given = &flow->given;
    bool joins = given->reduce == WEIR_JOIN;
    if (given->type > WEIR_F64 || given->along > WEIR_BOTH_WAYS ||
        (joins && given->type != WEIR_U32) ||
        !edge_kernels_for(given->type, given->combine, joins ? WEIR_MIN : given->reduce,
                          &flow->kernels))
        return "its message type, weight rule and reduction do not go together";
    if (size_of(job, given->inbox) != flow->kernels.size ||
        (given->messages && size_of(job, given->messages) != flow->kernels.size))
        return "the entries of a flow's arrays must be of its type";
    if ((given->sends_index && (given->messages || given->type != WEIR_U32)) ||
        (given->complete && (!given->messages || given->messages == given->inbox)) ||
        (given->once && given->reduce == WEIR_SUM) || (given->samples && !joins) ||
        (given->reduce == WEIR_SUM && given->messages == given->inbox))
        return "a flow's messages do not go with its other settings";
    if (given->receivers > job->sets)
        return "a flow's receivers must be one of its sets";
    size_t guard = size_of(job, given->guard);
    if (given->guard && ((guard != 4 && guard != 8) || given->type != WEIR_U32 || given->combine ||
                         joins || given->rule > WEIR_ONE_MORE || given->guard == given->inbox))
        return "a guard must be another array of uint32_t or double, for plain messages of "
               "WEIR_U32";
    if (!flow->pushes && (given->skips_loops ||
                          (given->along == WEIR_BOTH_WAYS && flow->task->graph->info.directed)))
        return "a sum of reals takes every arc, in one direction";
    return given->alternate || given->changes ? fault_of_dense(job, flow) : NULL;
}

/* Of a flow that is sound in itself, beside the arrays and the flows up to it. */
static const char *fault_among_others(const weir_task *task, const flow *own) {
    const weir_array_plan *arrays = task->job->arrays;
    bool counts = own->given.reduce == WEIR_SUM && own->pushes;
    if ((arrays[own->given.inbox].start && !counts) ||
        (own->given.complete && arrays[own->given.messages].start))
        return "the messages of a complete flow, or an inbox that is no sum of integers, can have "
               "no other start";
    EACH_FLOW (other, task) {
        if ((flow_blanks(own) & flow_blanks(other)) && flow_blank(own) != flow_blank(other))
            return "an array cannot start as the identities of two reductions";
        if (!own->pushes && !other->pushes && !own->given.complete && !other->given.complete &&
            own->given.type != other->given.type)
            return "sums of reals that are not complete must all be of one type";
    }
    return NULL;
}

static const char *fault_of_arrays(const weir_job *job, bool of_program) {
    for (unsigned array = 0; array <= WEIR_MAX_ARRAYS; array++) {
        const weir_array_plan *plan = &job->arrays[array];
        if (plan->size > (array ? WEIR_MAX_ENTRY : 0) || plan->start > WEIR_POSITIONS ||
            (plan->start &&
             plan->size !=
                 (plan->start == WEIR_OUT_DEGREES || plan->start == WEIR_POSITIONS ? 4 : 8)))
            return "arrays count from 1, and an entry must suit its start and take at most 64 KiB";
    }
    size_t size = size_of(job, job->result);
    bool narrow = size == 4 && job->kind != WEIR_SCORES;
    if (job->kind > WEIR_GROUPS ||
        (job->result && !narrow && size < (job->kind < WEIR_HOPS ? 8 : 4)))
        return "its state must begin with a value of its kind";
    if (job->column && job->column[strspn(job->column, "abcdefghijklmnopqrstuvwxyz_0123456789")])
        return "a column's name has only small letters, digits and underscores";
    if (job->result && job->kind == WEIR_GROUPS && size != 4 && !of_program)
        return "groups must be an array of uint32_t";
    if (job->parents &&
        (!job->result || job->parents == job->result || size_of(job, job->parents) != 4))
        return "parents must be another array, of uint32_t";
    if (job->within != 0 && ((job->kind != WEIR_DISTANCES && job->kind != WEIR_HOPS) ||
                             !(job->within > 0 || job->within == WEIR_ZERO)))
        return "`within` must be a distance that is not negative";
    return !job->run                             ? "it has no `run`"
           : job->sets > WEIR_MAX_SETS           ? "it has too many sets"
           : job->unsaved_size > job->state_size ? "more of its state is unsaved than there is"
                                                 : NULL;
}

static const char *fault_of_rows(const weir_job *job, const weir_rows *rows) {
    size_t size = size_of(job, rows->values);
    if (rows->along > WEIR_BOTH_WAYS || (rows->values && (size == 0 || size % 4 || size > 64)))
        return "rows need a direction, and values of a multiple of 4 bytes, up to 64";
    return rows->triangles && (size_of(job, rows->triangles) != 8 || size != 4 || !rows->distinct ||
                               rows->along != WEIR_BOTH_WAYS)
               ? "triangles need distinct rows both ways, values of uint32_t and counts of uint64_t"
               : NULL;
}

static weir_status refuse_doubt(const weir_task *task, weir_error *error) {
    const weir_graph_info *info = &task->graph->info;
    if (!info->weight_doubt || task->job->simple)
        return WEIR_OK;
    return weir_fail(error, WEIR_BAD_INPUT,
                     "%s: %s needs weights, so import the graph again; it has none, since %s",
                     info->name, task->job->name, info->weight_doubt);
}

static weir_status check_weights(const flow *flow, weir_error *error) {
    const weir_graph_info *info = &flow->task->graph->info;
    const weir_job *job = flow->task->job;
    TRY(flow->weights ? refuse_doubt(flow->task, error) : WEIR_OK);
    if (flow->given.type <= WEIR_U64 && flow->given.combine && !info->integer_weights &&
        !job->simple)
        return weir_fail(error, WEIR_BAD_INPUT,
                         "%s: %s sends integers, so every weight must be an integer from 0 to %u",
                         info->name, job->name, UINT32_MAX);
    return WEIR_OK;
}

weir_status flows_describe(weir_task *task, weir_error *error) {
    const weir_job *job = task->job;
    TRY(weir_check_reserved(job->reserved, sizeof job->reserved, "weir_job", error));
    const char *fault = fault_of_arrays(job, task->program);
    for (unsigned number = 1; number <= WEIR_MAX_FLOWS && !fault; number++) {
        weir_flow given = job->flows[number];
        TRY(weir_check_reserved(given.reserved, sizeof given.reserved, "weir_flow", error));
        if (!given.inbox)
            continue;
        flow *flow = &task->flows[number];
        *flow = (struct flow){task, given,
                              .weights = given.combine ||
                                         (given.guard && given.rule && given.rule != WEIR_ONE_MORE),
                              .pushes = given.type <= WEIR_U64 || given.reduce != WEIR_SUM,
                              .messages = given.complete ? given.messages : SLOT_STAGED};
        fault = fault_of(job, flow);
        fault = fault ? fault : fault_among_others(task, flow);
        TRY(fault ? WEIR_OK : check_weights(flow, error));
    }
    EACH_ROWS (rows, task) {
        TRY(weir_check_reserved(rows->reserved, sizeof rows->reserved, "weir_rows", error));
        TRY(rows->weights && !rows->distinct ? refuse_doubt(task, error) : WEIR_OK);
        fault = fault ? fault : fault_of_rows(job, rows);
    }
    return fault ? weir_fail(error, WEIR_BAD_ARGUMENT, "%s cannot run: %s", job->name, fault)
                 : WEIR_OK;
}

unsigned flow_sides(const flow *flow) {
    return list_sides(flow->task->graph, flow->given.along);
}

bool flow_may_seek(const flow *flow) {
    const weir_flow *given = &flow->given;
    const weir_graph *graph = flow->task->graph;
    return given->once && !given->messages && !given->combine && !given->skips_loops &&
           (!given->sends_index || given->reduce == WEIR_MIN) &&
           (!graph->header.directed ||
            (given->along != WEIR_BOTH_WAYS && graph_has_in_lists(graph)));
}

edge_job flow_edge_job(const flow *flow, bool tiles, unsigned workers) {
    const weir_task *task = flow->task;
    unsigned messages = tiles ? flow->messages : flow->given.messages;
    return (edge_job){.decode = decoder_for(task->arena.context->options.simd),
                      .vertices = task->graph->header.vertices,
                      .messages =
                          messages ? task->arrays[messages]->bytes : (const void *)&flow->constant,
                      .source_mask = messages ? UINT32_MAX : 0,
                      .sends_index = flow->given.sends_index,
                      .inbox = task->arrays[flow->given.inbox]->bytes,
                      .changed = flow->gives ? &task->sets[SET_GIVEN] : NULL,
                      .shared = workers > 1,
                      .first_only = flow->given.once};
}
