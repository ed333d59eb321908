/* A checkpoint is one file, replaced in one step: a header, and then the arrays that outlast a
 * round. Its bytes do not depend on the budget, the threads or the devices, so a run may resume
 * under others. Only the version of weir that wrote it reads it. */
#include "checkpoint.h"

#include "context.h"
#include "fail.h"
#include "machine.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define MAGIC "weir checkpoint"

/* By default, saving waits this long, and so takes a twentieth of the time at most. */
#define LEAST_SECONDS 1.0
#define SAVE_SHARE 20

typedef struct checkpoint_header {
    char magic[16];
    uint64_t graph_hash, program_hash;
    run_mark mark;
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

static uint64_t hash_program(const run *run) {
    const weir_program *program = run->program;
    const weir_phase *phase = program->vertex_phase;
    const char *texts[] = {WEIR_VERSION, program->name, phase->source ? phase->source : "",
                           phase->start, phase->apply,  phase->send};
    const uint64_t numbers[] = {run->message,
                                program->combine,
                                program->reduce,
                                program->trigger,
                                program->needs_out_weight,
                                phase->state_size,
                                program->watched ? *program->watched : WEIR_NONE,
                                sizeof(run_mark)};
    uint64_t hash = store_checksum(numbers, sizeof numbers, 0);
    for (size_t i = 0; i < LENGTH(texts); i++)
        hash = store_checksum(texts[i], strlen(texts[i]), hash);
    hash = store_checksum(&program->bucket_width, sizeof program->bucket_width, hash);
    hash = store_checksum(run->parameters, phase->parameters_size, hash);
    return store_checksum(program->inputs, program->input_count * sizeof(weir_input), hash);
}

typedef struct transfer {
    run *run;
    file file;
    bool saves;
    uint64_t offset, checksum;
} transfer;

/* From its lowest layer. Returns the number of members. */
static uint16_t rebuild_set(const vertex_set *set, uint32_t first, uint32_t count) {
    int members = 0;
    for (uint64_t word = first / 64; word < divide_up((uint64_t)first + count, 64); word++) {
        members += __builtin_popcountll(set->vertices[word]);
        if (set->vertices[word])
            vertex_set_add(
                set, (uint32_t)(64 * word) + (uint32_t)__builtin_ctzll(set->vertices[word]), false);
    }
    return (uint16_t)members;
}

static weir_status move_span(transfer *transfer, run_array array, uint32_t span,
                             weir_error *error) {
    const run *run = transfer->run;
    uint64_t bits = run->arrays[array]->entry_bits;
    uint32_t first = span * SPAN_VERTICES;
    uint32_t count = MIN(run->graph->header.vertices - first, SPAN_VERTICES);
    uint8_t *bytes = run->arrays[array]->bytes + first * bits / 8;
    uint64_t size = divide_up(count * bits, 8);
    TRY(weir_check_cancelled(run->arena.context, error));
    TRY(transfer->saves ? file_write(&transfer->file, transfer->offset, bytes, size, error)
                        : file_read(&transfer->file, transfer->offset, bytes, size, error));
    transfer->offset += size;
    transfer->checksum = store_checksum(bytes, size, transfer->checksum);
    if (!transfer->saves && array < RUN_SETS) {
        uint16_t members = rebuild_set(&run->sets[array], first, count);
        if (array == RUN_FRONTIER)
            run->senders[span] = members;
    }
    return WEIR_OK;
}

/* Under the first two triggers, inboxes are empty between rounds. */
static bool is_saved(const run *run, run_array array) {
    return run->arrays[array] && array >= RUN_FRONTIER && array <= RUN_STATES &&
           (array != RUN_INBOX || run->program->trigger >= WEIR_ON_IMPROVEMENT);
}

static weir_status move_arrays(transfer *transfer, checkpoint_header *header, weir_error *error) {
    run *run = transfer->run;
    uint32_t spans = run_list_spans(run, NULL);
    transfer->offset = sizeof *header;
    for (run_array array = 0; array < RUN_ARRAYS; array++) {
        run_access access = {ARRAY_BIT(array), transfer->saves ? 0 : ARRAY_BIT(array)};
        for (uint32_t span = 0, end = 0; span < spans && is_saved(run, array); span++) {
            if (span == end)
                TRY(run_hold_spans(run, NULL, access, span, spans, &end, error));
            TRY(move_span(transfer, array, span, error));
        }
    }
    transfer->checksum =
        store_checksum(header, offsetof(checkpoint_header, checksum), transfer->checksum);
    return WEIR_OK;
}

static weir_status refuse(const checkpoint *checkpoint, weir_status status, const char *fault,
                          weir_error *error) {
    return weir_fail(error, status, "%s: %s (remove it, or give --checkpoint another folder)",
                     checkpoint->path, fault);
}

static weir_status load(const checkpoint *checkpoint, transfer *transfer, weir_error *error) {
    run *run = transfer->run;
    checkpoint_header header = {0};
    TRY(file_open(&transfer->file, run->arena.context, checkpoint->path, O_RDONLY, error));
    weir_status status = file_read(&transfer->file, 0, &header, sizeof header, error);
    if (status == WEIR_SYSTEM)
        return status;
    if (status != WEIR_OK || memcmp(header.magic, MAGIC, sizeof MAGIC) != 0)
        return refuse(checkpoint, WEIR_BAD_INPUT, "this is not a checkpoint", error);
    if (header.graph_hash != checkpoint->graph_hash)
        return refuse(checkpoint, WEIR_BAD_INPUT, "this checkpoint is of another graph", error);
    if (header.program_hash != checkpoint->program_hash)
        return refuse(checkpoint, WEIR_BAD_INPUT,
                      "this checkpoint is of another algorithm, other parameters or another "
                      "version of weir",
                      error);
    status = move_arrays(transfer, &header, error);
    if (status != WEIR_OK && status != WEIR_DAMAGED)
        return status;
    if (status == WEIR_DAMAGED || transfer->checksum != header.checksum)
        return refuse(checkpoint, WEIR_DAMAGED, "this checkpoint is damaged", error);
    if (!is_saved(run, RUN_INBOX) && !run_is_paged(run, RUN_INBOX))
        run_clear(run, RUN_INBOX, 0, run->graph->header.vertices);
    run->mark = header.mark;
    weir_tell(run->arena.context, WEIR_SUMMARY, "%s resumes after round %u, from %s",
              run->program->name, run->mark.round.number, checkpoint->path);
    return WEIR_OK;
}

static void set_due(checkpoint *checkpoint, const weir_context *context, double saving_seconds) {
    double asked = context->options.checkpoint_seconds;
    checkpoint->due =
        machine_seconds() + (asked > 0 ? asked : MAX(LEAST_SECONDS, SAVE_SHARE * saving_seconds));
}

/* A folder that cannot be written shows now, not at the first save. */
static weir_status prepare_folder(checkpoint *checkpoint, weir_context *context,
                                  weir_error *error) {
    const char *folder = context->options.checkpoint;
    file trial = {0};
    TRY(name_file(context, checkpoint->path, error));
    TRY(weir_make_folder(context, folder, error));
    weir_status status = file_draft(&trial, context, checkpoint->path, error);
    file_close(&trial);
    return status;
}

weir_status checkpoint_resume(checkpoint *checkpoint, run *run, bool *resumed, weir_error *error) {
    weir_context *context = run->arena.context;
    *checkpoint->path = '\0';
    *resumed = false;
    if (!context->options.checkpoint)
        return WEIR_OK;
    TRY(prepare_folder(checkpoint, context, error));
    TRY(hash_graph(run->graph, &checkpoint->graph_hash, error));
    checkpoint->program_hash = hash_program(run);
    mode_t type = 0;
    TRY(file_look_up(checkpoint->path, &type, error));
    *resumed = type != 0;
    transfer transfer = {.run = run};
    double start = machine_seconds();
    weir_status status = *resumed ? load(checkpoint, &transfer, error) : WEIR_OK;
    file_close(&transfer.file);
    set_due(checkpoint, context, machine_seconds() - start);
    return status;
}

static weir_status save(const checkpoint *checkpoint, transfer *transfer, weir_error *error) {
    run *run = transfer->run;
    checkpoint_header header;
    memset(&header, 0, sizeof header);
    memcpy(header.magic, MAGIC, sizeof MAGIC);
    header.graph_hash = checkpoint->graph_hash;
    header.program_hash = checkpoint->program_hash;
    header.mark = run->mark;
    TRY(run_reclaim_state(run, error));
    TRY(file_draft(&transfer->file, run->arena.context, checkpoint->path, error));
    TRY(move_arrays(transfer, &header, error));
    header.checksum = transfer->checksum;
    TRY(file_write(&transfer->file, 0, &header, sizeof header, error));
    return file_publish(&transfer->file, error);
}

weir_status checkpoint_save_if_due(checkpoint *checkpoint, run *run, weir_error *error) {
    if (!*checkpoint->path || machine_seconds() < checkpoint->due)
        return WEIR_OK;
    transfer transfer = {.run = run, .saves = true};
    double start = machine_seconds();
    weir_status status = save(checkpoint, &transfer, error);
    file_close(&transfer.file);
    set_due(checkpoint, run->arena.context, machine_seconds() - start);
    return status;
}
