/* Sharing a pull among the executors. */
#include "device_group.h"

#include "devices.h"
#include "fail.h"
#include "machine.h"
#include "team.h"

typedef struct member {
    const backend *backend;
    executor *executor;
    interval shards, bands;
    pull_times times;
    pthread_t thread;
    bool started;
    weir_error failure;
} member;

struct device_group {
    arena arena;
    tiling *tiling;
    unsigned devices; /* the CPU follows them */
    member members[WEIR_MAX_DEVICES + 1];
    pace paces[WEIR_MAX_DEVICES + 1];
    uint64_t *bytes; /* for each shard, in this part */
};

static unsigned count_devices(const flow *flow) {
    return flow->task->devices ? flow->task->devices->count : 0;
}

uint64_t group_bytes(const flow *flow, unsigned workers) {
    unsigned devices = count_devices(flow);
    return sizeof(device_group) + flow->graph->info.shards * sizeof(uint64_t) +
           cpu_backend.bytes(flow, workers) +
           (devices ? devices * flow->task->devices->backend->bytes(flow, 1) : 0);
}

weir_status group_create(const flow *flow, uint64_t *band_vertices, device_group **created,
                         weir_error *error) {
    TRY(arena_object(flow->task->arena.context, sizeof **created, created, error));
    device_group *group = *created;
    const device_list *list = flow->task->devices;
    group->devices = count_devices(flow);
    group->bytes = arena_take(&group->arena, flow->graph->info.shards, sizeof *group->bytes);
    TRY(arena_check(&group->arena, error));
    for (unsigned i = 0; i <= group->devices; i++) {
        member *member = &group->members[i];
        member->backend = i < group->devices ? list->backend : &cpu_backend;
        TRY(member->backend->create(flow, i < group->devices ? flow->task->sites[i] : NULL,
                                    band_vertices, &member->executor, error));
    }
    return WEIR_OK;
}

weir_status group_open(device_group *group, tiling *tiling, uint64_t cache_bytes,
                       weir_error *error) {
    unsigned sharers = group->devices + !context_names_device(group->arena.context);
    group->tiling = tiling;
    for (unsigned i = 0; i <= group->devices; i++) {
        const member *member = &group->members[i];
        uint64_t share = cache_bytes / (i < sharers ? sharers - i : 1);
        TRY(member->backend->open(member->executor, tiling, &share, &group->paces[i], error));
        cache_bytes -= share;
    }
    return WEIR_OK;
}

void group_free(device_group *group) {
    if (!group)
        return;
    for (const member *member = group->members; member <= group->members + group->devices; member++)
        if (member->executor)
            member->backend->free(member->executor);
    arena_release(&group->arena);
}

static void *drive(void *argument) {
    member *member = argument;
    member->failure.status = member->backend->pull(member->executor, member->shards, member->bands,
                                                   &member->times, &member->failure);
    return NULL;
}

static uint64_t bytes_of(const device_group *group, interval shards) {
    uint64_t bytes = 0;
    for (uint32_t shard = shards.first; shard < shards.end; shard++)
        bytes += group->bytes[shard];
    return bytes;
}

static void split(device_group *group, interval shards, interval bands) {
    const flow *flow = group->tiling->flow;
    group->paces->holds_state = flow->task->placement.site && flow_pulls_in_place(flow);
    uint32_t ends[WEIR_MAX_DEVICES + 1] = {shards.end, shards.end};
    for (uint32_t shard = shards.first; shard < shards.end; shard++)
        group->bytes[shard] =
            tiling_request_bytes(group->tiling, tiling_request(group->tiling, shard, bands));
    if (group->devices > 0 && !context_names_device(group->arena.context))
        schedule_split(group->paces, group->devices + 1,
                       (workload){group->bytes, shards.first, shards.end,
                                  flow->task->placement.vertex_seconds},
                       ends);
    ends[group->devices] = shards.end;
    for (unsigned i = 0; i <= group->devices; i++) {
        member *old = &group->members[i];
        *old = (member){old->backend, old->executor, {shards.first, ends[i]}, .bands = bands};
        shards.first = ends[i];
    }
}

/* A device whose thread cannot start takes its turn on this one. */
static void pull_together(device_group *group) {
    member *cpu = group->members + group->devices;
    for (member *member = group->members; member <= cpu; member++)
        if (bytes_of(group, member->shards) > 0) {
            member->started =
                member < cpu && team_start_thread(&member->thread, drive, member, NULL) == WEIR_OK;
            if (!member->started)
                drive(member);
        }
}

weir_status group_pull(device_group *group, interval shards, interval bands, weir_error *error) {
    split(group, shards, bands);
    member *alone = group->members, *cpu = group->members + group->devices;
    while (alone <= cpu && bytes_of(group, alone->shards) < bytes_of(group, shards))
        alone++;
    const flow *flow = group->tiling->flow;
    bool in_place = alone == group->members && group->paces->holds_state;
    TRY((in_place ? task_to_site : task_to_host)(flow->task, flow_access(flow), error));
    weir_status status = WEIR_OK;
    if (alone <= cpu)
        drive(alone);
    else
        pull_together(group);
    cpu->times.streamed.bytes = bytes_of(group, cpu->shards);
    for (unsigned i = 0; i <= group->devices; i++) {
        member *member = &group->members[i];
        if (member->started)
            pthread_join(member->thread, NULL);
        if (status == WEIR_OK && member->failure.status != WEIR_OK)
            status = fail_with(error, &member->failure);
        schedule_learn(&group->paces[i], &member->times);
    }
    return status;
}
