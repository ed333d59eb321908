/* Sharing a step among the lanes. */
#include "crew.h"

#include "fail.h"
#include "lane.h"
#include "machine.h"
#include "team.h"

typedef struct share {
    lane *lane;
    stretch shards, bands;
    lane_times times;
    pthread_t thread;
    bool started;
    weir_error failure;
} share;

struct crew {
    arena arena;
    run *run;
    tiling *tiling;
    unsigned count; /* of devices; the CPU's pace follows theirs */
    share shares[WEIR_MAX_DEVICES];
    pace paces[WEIR_MAX_DEVICES + 1];
    uint64_t *bytes; /* for each shard, in this step */
};

uint64_t crew_bytes(const run *run) {
    unsigned devices = run->devices ? run->devices->count : 0;
    return devices == 0 ? 0
                        : sizeof(crew) + run->graph->info.shards * sizeof(uint64_t) +
                              devices * lane_bytes(run);
}

weir_status crew_create(run *run, uint64_t *band_vertices, crew **created, weir_error *error) {
    TRY(arena_object(run->arena.context, sizeof **created, created, error));
    crew *crew = *created;
    crew->run = run;
    crew->count = run->devices->count;
    crew->bytes = arena_take(&crew->arena, run->graph->info.shards, sizeof *crew->bytes);
    TRY(arena_check(&crew->arena, error));
    for (unsigned i = 0; i < crew->count; i++) {
        TRY(lane_create(run, run->devices->devices[i], &crew->shares[i].lane, error));
        *band_vertices = MIN(*band_vertices, crew->shares[i].lane->message_room);
    }
    return WEIR_OK;
}

weir_status crew_open(crew *crew, tiling *tiling, uint64_t *cache_bytes, weir_error *error) {
    weir_context *context = crew->arena.context;
    crew->tiling = tiling;
    for (unsigned i = 0; i < crew->count; i++) {
        lane *lane = crew->shares[i].lane;
        unsigned sharers = crew->count - i + !context_names_device(context);
        TRY(lane_open(lane, tiling, *cache_bytes / sharers, error));
        *cache_bytes -= lane->cache_bytes;
        crew->paces[i].kept = lane->kept;
        crew->paces[i].holds_state = lane->can_hold_state;
    }
    return WEIR_OK;
}

void crew_free(crew *crew) {
    if (!crew)
        return;
    for (unsigned i = 0; i < crew->count; i++)
        lane_free(crew->shares[i].lane);
    arena_release(&crew->arena);
}

weir_status run_reclaim_state(run *run, weir_error *error) {
    lane *holder = run->holder;
    run->holder = NULL;
    return holder ? lane_return_state(holder, error) : WEIR_OK;
}

static void *drive(void *argument) {
    share *share = argument;
    const device *device = share->lane->device;
    double start = machine_seconds();
    share->failure.status =
        lane_pull(share->lane, share->shards, share->bands, &share->times, &share->failure);
    context_count_device(device->context, device->number,
                         &(weir_device_stats){.seconds = machine_seconds() - start});
    return NULL;
}

static uint64_t bytes_of(const crew *crew, stretch shards) {
    uint64_t bytes = 0;
    for (uint32_t shard = shards.first; shard < shards.end; shard++)
        bytes += crew->bytes[shard];
    return bytes;
}

/* Fills the devices' shares, and returns the CPU's. */
static stretch split(crew *crew, stretch shards, stretch bands) {
    uint32_t ends[WEIR_MAX_DEVICES + 1] = {shards.end};
    for (uint32_t shard = shards.first; shard < shards.end; shard++)
        crew->bytes[shard] =
            tiling_request_bytes(crew->tiling, tiling_request(crew->tiling, shard, bands));
    for (unsigned i = 0; i < crew->count; i++) {
        const lane *lane = crew->shares[i].lane;
        crew->paces[i].room = lane->room + lane->slab_bytes - lane->slab_used;
    }
    if (!context_names_device(crew->arena.context))
        schedule_split(crew->paces, crew->count + 1,
                       (workload){crew->bytes, shards.first, shards.end, crew->run->vertex_seconds},
                       ends);
    for (unsigned i = 0; i < crew->count; i++) {
        crew->shares[i] = (share){crew->shares[i].lane, {shards.first, ends[i]}, .bands = bands};
        shards.first = ends[i];
    }
    return shards;
}

static weir_status pull_alone(crew *crew, share *share, weir_error *error) {
    run *run = crew->run;
    if (run->holder != share->lane) {
        TRY(run_reclaim_state(run, error));
        if (share->lane->can_hold_state) {
            TRY(lane_take_state(share->lane, error));
            run->holder = share->lane;
        }
    }
    drive(share);
    return WEIR_OK;
}

static weir_status pull_together(crew *crew, stretch cpu_shards, stretch bands, cpu_pull *on_cpu,
                                 void *data, weir_error *error) {
    TRY(run_reclaim_state(crew->run, error));
    for (share *share = crew->shares; share < crew->shares + crew->count; share++)
        if (bytes_of(crew, share->shards) > 0) {
            TRY(team_start_thread(&share->thread, drive, share, error));
            share->started = true;
        }
    lane_times times = {.streamed.bytes = bytes_of(crew, cpu_shards)};
    double start = machine_seconds();
    if (times.streamed.bytes > 0)
        TRY(on_cpu(data, cpu_shards, bands, error));
    times.streamed.seconds = machine_seconds() - start;
    schedule_learn(&crew->paces[crew->count], &times);
    return WEIR_OK;
}

weir_status crew_pull(crew *crew, stretch shards, stretch bands, cpu_pull *on_cpu, void *data,
                      weir_error *error) {
    stretch cpu_shards = split(crew, shards, bands);
    share *alone = crew->shares;
    while (alone < crew->shares + crew->count &&
           bytes_of(crew, alone->shards) < bytes_of(crew, shards))
        alone++;
    weir_status status = alone < crew->shares + crew->count
                             ? pull_alone(crew, alone, error)
                             : pull_together(crew, cpu_shards, bands, on_cpu, data, error);
    for (unsigned i = 0; i < crew->count; i++) {
        share *share = &crew->shares[i];
        if (share->started)
            pthread_join(share->thread, NULL);
        if (status == WEIR_OK && share->failure.status != WEIR_OK)
            status = fail_with(error, &share->failure);
        schedule_learn(&crew->paces[i], &share->times);
    }
    return status;
}
