/* A checkpoint is one file, replaced in one step: a header, the job's state, and then the arrays
 * and sets that outlast a round. It says nothing of the budget, the threads or the devices, so a
 * job may resume under others. Only the version of weir that wrote it reads it. */
#include "fail.h"
#include "flow.h"
#include "machine.h"
#include "task.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define MAGIC "weir checkpoint"

/* By default, saving waits this long, and so takes a twentieth of the time at most. */
#define LEAST_SECONDS 1.0
#define SAVE_SHARE 20

typedef struct checkpoint_header {
    char magic[16];
    uint64_t graph_hash, job_hash, round;
    uint64_t counts[TASK_SETS];
    uint64_t checksum; /* of the arrays, and then of the above */
} checkpoint_header;

static weir_status name_file(const weir_context *context, char path[PATH_MAX], weir_error *error) {
    const char *folder = context->options.checkpoint;
    if (snprintf(path, PATH_MAX, "%s/" WEIR_CHECKPOINT_FILE, folder) >= PATH_MAX)
        return fail_system(error, ENAMETOOLONG, folder, "hold a checkpoint");
    return WEIR_OK;
}

weir_status weir_remove_checkpoint(weir_context *context, weir_error *error) {
    char path[PATH_MAX];
    if (!context->options.checkpoint)
        return WEIR_OK;
    TRY(name_file(context, path, error));
    return unlink(path) == 0 || errno == ENOENT ? WEIR_OK
                                                : fail_system(error, errno, path, "remove");
}

/* The tile table has the checksum of every tile. */
static weir_status hash_graph(const weir_graph *graph, uint64_t *hash, weir_error *error) {
    static const section sections[] = {SECTION_SHARD_TABLE, SECTION_TILE_TABLE, SECTION_IDS,
                                       SECTION_NAMES, SECTION_INDEXES};
    *hash = store_checksum(&graph->header, sizeof graph->header, 0);
    for (const section *at = sections; at < sections + LENGTH(sections); at++) {
        uint8_t bytes[15 * PAGE_PAYLOAD];
        for (uint64_t offset = 0; offset < store_bytes(graph, *at); offset += sizeof bytes) {
            uint64_t count = MIN(store_bytes(graph, *at) - offset, sizeof bytes);
            TRY(weir_check_cancelled(graph->context, error));
            TRY(store_read(graph, *at, offset, bytes, count, error));
            *hash = store_checksum(bytes, count, *hash);
        }
    }
    return WEIR_OK;
}

static uint64_t hash_job(const weir_job *job) {
    uint64_t hash = store_checksum(WEIR_VERSION, strlen(WEIR_VERSION), job->sets);
    hash = store_checksum(job->name, strlen(job->name), hash);
    for (const weir_array_plan *plan = job->arrays; plan <= job->arrays + WEIR_MAX_ARRAYS; plan++)
        hash = mix_bits(hash + 4 * plan->size + plan->start);
    for (const weir_flow *flow = job->flows; flow <= job->flows + WEIR_MAX_FLOWS; flow++) {
        const uint64_t numbers[] = {
            flow->along,    flow->type,        flow->combine, flow->reduce,   flow->inbox,
            flow->messages, flow->sends_index, flow->once,    flow->complete, flow->skips_loops,
            flow->samples,  flow->guard,       flow->rule,    flow->receivers};
        hash = store_checksum(numbers, sizeof numbers, hash);
    }
    hash = store_checksum(job->inputs, job->input_count * sizeof(weir_input), hash);
    return job->state ? store_checksum(job->state, job->state_size - job->unsaved_size, hash)
                      : hash;
}

typedef struct transfer {
    weir_task *task;
    file file;
    bool saves;
    uint64_t offset, checksum;
} transfer;

static weir_status move_bytes(transfer *transfer, void *bytes, uint64_t size, weir_error *error) {
    TRY(weir_check_cancelled(transfer->task->arena.context, error));
    TRY(transfer->saves ? file_write(&transfer->file, transfer->offset, bytes, size, error)
                        : file_read(&transfer->file, transfer->offset, bytes, size, error));
    transfer->offset += size;
    transfer->checksum = store_checksum(bytes, size, transfer->checksum);
    return WEIR_OK;
}

static weir_status move_span(transfer *transfer, unsigned slot, uint32_t span, weir_error *error) {
    const weir_task *task = transfer->task;
    uint64_t bits = task->arrays[slot]->entry_bits;
    uint32_t first = span * SPAN_VERTICES;
    uint32_t count = MIN(task->graph->header.vertices - first, SPAN_VERTICES);
    TRY(move_bytes(transfer, task->arrays[slot]->bytes + first * bits / 8,
                   divide_up(count * bits, 8), error));
    /* A set's upper layers follow from its lowest. */
    for (uint32_t word = first / 64;
         !transfer->saves && bits == 1 && word <= (first + count - 1) / 64; word++) {
        const vertex_set *set = &task->sets[slot - SLOT_STAGED];
        if (set->vertices[word])
            vertex_set_add(set, 64 * word + (uint32_t)__builtin_ctzll(set->vertices[word]), false);
    }
    return WEIR_OK;
}

static bool is_saved(const weir_task *task, unsigned slot) {
    EACH_FLOW (flow, task)
        if (flow->given.alternate && (slot == flow->given.inbox || slot == flow->given.changes))
            return false;
    return task->arrays[slot] && slot != SLOT_STAGED && slot < set_slot(SET_GIVEN) &&
           (slot > SLOT_STAGED || !task->job->arrays[slot].unsaved);
}

static weir_status move_all(transfer *transfer, checkpoint_header *header, weir_error *error) {
    weir_task *task = transfer->task;
    uint32_t spans = task_list_spans(task, NULL);
    transfer->offset = sizeof *header;
    TRY(move_bytes(transfer, task->state, task->job->state_size - task->job->unsaved_size, error));
    for (unsigned slot = 1; slot < TASK_SLOTS; slot++) {
        task_access access = {SLOT_BIT(slot), transfer->saves ? 0 : SLOT_BIT(slot)};
        TRY(is_saved(task, slot) ? task_to_host(task, access, error) : WEIR_OK);
        TRY(task_fill(task, access.reads, error));
        for (uint32_t span = 0, end = 0; span < spans && is_saved(task, slot); span++) {
            if (span == end)
                TRY(task_hold_spans(task, NULL, access, span, spans, &end, error));
            TRY(move_span(transfer, slot, span, error));
        }
    }
    transfer->checksum =
        store_checksum(header, offsetof(checkpoint_header, checksum), transfer->checksum);
    return WEIR_OK;
}

static weir_status refuse(const weir_task *task, weir_status status, const char *fault,
                          weir_error *error) {
    return weir_fail(error, status, "%s: %s (remove it, or give --checkpoint another folder)",
                     task->checkpoint.path, fault);
}

static weir_status load(transfer *transfer, weir_error *error) {
    weir_task *task = transfer->task;
    checkpoint_header header = {0};
    TRY(file_open(&transfer->file, task->arena.context, task->checkpoint.path, O_RDONLY, error));
    weir_status status = file_read(&transfer->file, 0, &header, sizeof header, error);
    if (status == WEIR_SYSTEM)
        return status;
    if (status != WEIR_OK || memcmp(header.magic, MAGIC, sizeof MAGIC) != 0)
        return refuse(task, WEIR_BAD_INPUT, "this is not a checkpoint", error);
    if (header.graph_hash != task->checkpoint.graph_hash)
        return refuse(task, WEIR_BAD_INPUT, "this checkpoint is of another graph", error);
    if (header.job_hash != task->checkpoint.job_hash)
        return refuse(task, WEIR_BAD_INPUT,
                      "this checkpoint is of another algorithm, other parameters or another "
                      "version of weir",
                      error);
    status = move_all(transfer, &header, error);
    if (status != WEIR_OK && status != WEIR_DAMAGED)
        return status;
    if (status == WEIR_DAMAGED || transfer->checksum != header.checksum)
        return refuse(task, WEIR_DAMAGED, "this checkpoint is damaged", error);
    task->round = (uint32_t)header.round;
    memcpy(task->counts, header.counts, sizeof task->counts);
    weir_tell(task->arena.context, WEIR_SUMMARY, "%s resumes after round %u, from %s",
              task->job->name, task->round, task->checkpoint.path);
    return WEIR_OK;
}

static void set_due(weir_task *task, double saving_seconds) {
    double asked = task->arena.context->options.checkpoint_seconds;
    task->checkpoint.due =
        machine_seconds() + (asked > 0 ? asked : MAX(LEAST_SECONDS, SAVE_SHARE * saving_seconds));
}

/* A folder that cannot be written shows now, not at the first save. */
static weir_status prepare_folder(weir_task *task, weir_context *context, weir_error *error) {
    const char *folder = context->options.checkpoint;
    file trial = {0};
    TRY(name_file(context, task->checkpoint.path, error));
    TRY(weir_make_folder(context, folder, error));
    weir_status status = file_draft(&trial, context, task->checkpoint.path, error);
    file_close(&trial);
    return status;
}

weir_status checkpoint_resume(weir_task *task, weir_error *error) {
    weir_context *context = task->arena.context;
    if (!context->options.checkpoint || !task->job->checkpoints)
        return WEIR_OK;
    TRY(prepare_folder(task, context, error));
    TRY(hash_graph(task->graph, &task->checkpoint.graph_hash, error));
    task->checkpoint.job_hash = hash_job(task->job);
    mode_t type = 0;
    TRY(file_look_up(task->checkpoint.path, &type, error));
    transfer transfer = {.task = task};
    double start = machine_seconds();
    weir_status status = type ? load(&transfer, error) : WEIR_OK;
    file_close(&transfer.file);
    set_due(task, machine_seconds() - start);
    return status;
}

static weir_status save(transfer *transfer, weir_error *error) {
    weir_task *task = transfer->task;
    checkpoint_header header;
    memset(&header, 0, sizeof header);
    memcpy(header.magic, MAGIC, sizeof MAGIC);
    header.graph_hash = task->checkpoint.graph_hash;
    header.job_hash = task->checkpoint.job_hash;
    header.round = task->round;
    memcpy(header.counts, task->counts, sizeof header.counts);
    TRY(file_draft(&transfer->file, task->arena.context, task->checkpoint.path, error));
    TRY(move_all(transfer, &header, error));
    header.checksum = transfer->checksum;
    TRY(file_write(&transfer->file, 0, &header, sizeof header, error));
    return file_publish(&transfer->file, error);
}

weir_status checkpoint_save_if_due(weir_task *task, weir_error *error) {
    if (!*task->checkpoint.path || machine_seconds() < task->checkpoint.due)
        return WEIR_OK;
    transfer transfer = {.task = task, .saves = true};
    double start = machine_seconds();
    weir_status status = save(&transfer, error);
    file_close(&transfer.file);
    set_due(task, machine_seconds() - start);
    return status;
}
