/* Keeping a graph's edges on a device from one task to the next. A shelf is idle memory of the
 * budget between tasks, whose owner is a byte of the graph, so that closing the graph frees it. */
#include "site.h"

#include "fail.h"

static uint64_t take_tables(kept_tiles *tiles, const weir_graph *graph, arena *arena) {
    uint64_t count = store_bytes(graph, SECTION_TILE_TABLE) / sizeof(tile_entry);
    const arena_part parts[] = {{&tiles->kept, graph->info.shards * sizeof *tiles->kept},
                                {&tiles->slab_of, graph->info.shards * sizeof *tiles->slab_of},
                                {&tiles->placed, (count + 1) * sizeof *tiles->placed}};
    return arena_take_parts(arena, parts, LENGTH(parts));
}

/* It may have the graph's own tiles from an earlier task. */
uint64_t shelf_bytes(const weir_task *task, const shelf_wants *wants) {
    kept_tiles tiles;
    return sizeof(shelf) + take_tables(&tiles, task->graph, NULL) +
           (wants->graphs[1] ? take_tables(&tiles, wants->graphs[1], NULL) : 0);
}

static void release(idle_memory *memory) {
    const shelf *shelf = (struct shelf *)memory;
    for (const kept_tiles *tiles = shelf->tiles; tiles < shelf->tiles + LENGTH(shelf->tiles);
         tiles++)
        for (uint32_t slab = 0; slab < tiles->slab_count; slab++)
            clReleaseMemObject(tiles->slabs[slab]);
    for (list_side side = 0; side < LIST_SIDES; side++)
        for (size_t i = 0; i < LIST_BUFFERS; i++)
            if (shelf->lists[side][i])
                clReleaseMemObject(shelf->lists[side][i]);
}

uint64_t shelf_lacks_lists(const shelf *shelf, const shelf_wants *wants) {
    uint64_t bytes = 0;
    for (list_side side = 0; side < LIST_SIDES; side++)
        for (size_t i = 0; i < LIST_BUFFERS; i++)
            bytes += shelf && shelf->lists[side][i] ? 0 : wants->list_bytes[side][i];
    return bytes;
}

static bool suits(const shelf *shelf, const shelf_wants *wants, uint64_t room) {
    uint64_t bytes = shelf->bytes + shelf_lacks_lists(shelf, wants);
    for (size_t i = 0; i < LENGTH(shelf->tiles); i++) {
        const kept_tiles *tiles = &shelf->tiles[i];
        if (tiles->placed && (wants->graphs[i] ? tiles->weights != wants->weights[i] : i > 0))
            return false;
        for (uint32_t shard = 0; wants->graphs[i] && shard < wants->graphs[i]->info.shards; shard++)
            if (!tiles->placed || !tiles->kept[shard]) {
                bytes += shard_stream_cache_bytes(wants->graphs[i], wants->weights[i]);
                break;
            }
    }
    return bytes <= room;
}

weir_status shelf_take(device *device, const weir_task *task, const shelf_wants *wants,
                       uint64_t room, shelf **taken, weir_error *error) {
    const char *owner = (const char *)task->graph + 1 + device->number;
    shelf *shelf = *taken = (struct shelf *)budget_wake(device->context, owner);
    budget_forget(device->context, device->shelf_owner, 1);
    device->shelf_owner = owner;
    if (!shelf || !suits(shelf, wants, room)) {
        shelf_give_back(device, shelf, false);
        TRY(arena_object(device->context, sizeof *shelf, taken, error));
        shelf = *taken;
        shelf->idle.release = release;
    }
    for (size_t i = 0; i < LENGTH(shelf->tiles); i++)
        if (wants->graphs[i] && !shelf->tiles[i].placed) {
            shelf->tiles[i].weights = wants->weights[i];
            take_tables(&shelf->tiles[i], wants->graphs[i], &shelf->idle.arena);
        }
    return arena_check(&shelf->idle.arena, error);
}

void shelf_give_back(device *device, shelf *shelf, bool stays) {
    if (shelf && stays) {
        budget_idle(&shelf->idle, device->shelf_owner);
    } else if (shelf) {
        release(&shelf->idle);
        arena_release(&shelf->idle.arena);
    }
}
