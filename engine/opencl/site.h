/* The OpenCL backend: what one task has on one device. site.c divides the device's memory, shelf.c
 * keeps a graph's edges there between tasks, and staging.c moves bytes over the link. The steps are
 * in site_vertices.c and site_lists.c, and pulls in the files of executor.h. */
#ifndef WEIR_SITE_H
#define WEIR_SITE_H

#include "backend.h"
#include "device.h"

#define MOST_SLABS 256
#define LONG_PIECE 16  /* arcs of a tile; a slice that has such a piece is long */
#define QUEUED_ARCS 64 /* in a piece of a list */
#define DEVICE_SLACK 8 /* a kernel may read this far past a tile */
#define MOST_PRIVATE                                                                               \
    4096 /* bytes of a job's state and of entries that a work item has copies of                   \
          */

/* ---- shelf.c ---- */

enum { LONG_SLICES, FULL_PIECES, SHORT_PIECES, PIECE_KINDS };

/* A tile on the device: where in its buffer, and the slices that have each kind of piece. */
typedef struct placed_tile {
    uint32_t arcs, weights;
    uint32_t warps[PIECE_KINDS];
} placed_tile;

/* Shards stay, as they first come, in slabs that are made when needed. */
typedef struct kept_tiles {
    bool weights;
    cl_mem slabs[MOST_SLABS];
    uint32_t slab_count;
    uint64_t slab_used, slab_bytes; /* of the last slab */
    bool *kept;
    uint8_t *slab_of;    /* both for each shard */
    placed_tile *placed; /* NULL until a task wants these tiles */
} kept_tiles;

/* As in push.cl. */
enum { LIST_STARTS, LIST_OTHERS, LIST_WEIGHTS, LIST_BUFFERS };

/* The edges that a device has of one open graph. */
typedef struct shelf {
    idle_memory idle;
    uint64_t bytes;      /* on the device */
    kept_tiles tiles[2]; /* of the graph, and of the one with its arcs reversed */
    cl_mem lists[LIST_SIDES][LIST_BUFFERS];
} shelf;

/* The edges that a task would have there. */
typedef struct shelf_wants {
    const weir_graph *graphs[2]; /* as `tiles`; NULL for none */
    bool weights[2];
    uint64_t list_bytes[LIST_SIDES][LIST_BUFFERS];
} shelf_wants;

/* What a shelf takes from the budget. */
uint64_t shelf_bytes(const weir_task *task, const shelf_wants *wants);

/* The graph's own shelf, if that is still there and `room` takes what it has and all that it lacks;
 * or else an empty one. The caller gives it back even after a failure. */
weir_status shelf_take(device *device, const weir_task *task, const shelf_wants *wants,
                       uint64_t room, shelf **taken, weir_error *error);

/* It stays until the graph or the device is closed, another graph comes, or the budget is short. */
void shelf_give_back(device *device, shelf *shelf, bool stays);

/* The bytes of the lists that are wanted and are not there. */
uint64_t shelf_lacks_lists(const shelf *shelf, const shelf_wants *wants);

/* ---- site.c ---- */

typedef enum site_buffer {
    /* For pulls. Copies of the arrays take the place of the first two. */
    BUFFER_MESSAGES, /* all, or those of one band */
    BUFFER_INBOX,    /* a window's rows, and then a partial inbox for every shard */
    BUFFER_SLOTS,
    BUFFER_TASKS,
    BUFFER_STREAM, /* one of two takes tiles while kernels read the other */
    BUFFER_OTHER_STREAM,
    /* For pushes. */
    BUFFER_MARKS,
    BUFFER_QUEUE,
    /* For the task's placement. */
    BUFFER_SETS,
    BUFFER_OUTCOMES,
    BUFFER_STATE,
    BUFFER_COPIES, /* by slot */
    SITE_BUFFERS = BUFFER_COPIES + SLOT_STAGED + 1
} site_buffer;

/* A tile to launch on, as weir_task in pull.cl. */
typedef struct device_task {
    uint32_t arcs, weights;
    uint32_t weight_type, first_row;
    uint32_t range, long_slices;
    uint32_t first_sender, senders;
    uint32_t first_warp[PIECE_KINDS];
} device_task;

/* What a group found, as weir_outcome in prelude.cl. The first in the buffer is no group's: it has
 * the counters of push.cl. */
enum { KEY_LEAST, KEY_LEAST_HELD, KEY_NOT_MOST, KEYS };
enum { COUNT_GIVEN, COUNT_MEMBERS, COUNT_HELD, COUNT_RESENT, COUNT_ARCS, COUNTS };
typedef struct site_outcome {
    uint32_t highs[KEYS], lows[KEYS], counts[COUNTS], padding;
    double sums[WEIR_SUMS];
} site_outcome;

/* Gathers writes that follow each other into one transfer. One half of its memory fills while the
 * other is sent. The first stager is on the compute queue, and the rest are on the copy queue. */
enum { STAGE_IN_TURN, STAGE_EDGES, STAGE_WEIGHTS, STAGERS };
typedef struct stager {
    uint8_t *memory;
    uint64_t start, used; /* of the half that is filling */
    device_bytes gathered;
} stager;

struct site {
    arena arena;
    device *device;
    weir_task *task;
    shelf_wants wants;
    shelf *shelf;

    uint64_t bytes[SITE_BUFFERS];
    cl_mem buffers[SITE_BUFFERS];
    uint32_t message_room, row_room; /* entries */
    uint64_t room;                   /* for more slabs */

    /* The driver's page-locked memory: the stagers', and then the tasks. */
    cl_mem pinned;
    void *mapping;
    uint64_t half_bytes;
    stager stagers[STAGERS];
    device_task *tasks;
    uint32_t tasks_used; /* by launches that may not have run yet */

    bool seeks;                   /* it has the lists for that */
    cl_mem starts;                /* of the lists that it last pushed along, or NULL */
    uint32_t turn, followed;      /* as the counters of push.cl stand */
    uint64_t set_arcs[TASK_SETS]; /* of each set's members, or 0 if that is not known */
    uint64_t sent_arcs[1 + WEIR_MAX_FLOWS];
};

uint64_t site_bytes(const weir_task *task, const device *device);
weir_status site_open(weir_task *task, device *device, site **opened, weir_error *error);
void site_close(site *site, bool succeeded);

/* Whether a device keeps weights with the tiles that a flow pulls through. */
bool site_keeps_weights(const flow *flow);

/* The lists that a flow follows on a device, as a bit for each list_side, and their weights' type.
 */
unsigned site_sides(const flow *flow, bool seeks);
weight_type site_weight_type(const weir_graph *graph);

/* A kernel of the program that has these definitions, the prelude, and two more sources. */
weir_status site_kernel(const site *site, const char *definitions, const char *first,
                        const char *second, const char *name, cl_kernel *kernel, weir_error *error);

/* Likewise of flow.cl and a source that follows it. */
weir_status site_flow_kernel(const site *site, const flow *flow, const char *definitions,
                             const char *source, const char *name, cl_kernel *kernel,
                             weir_error *error);

/* The groups for `items` work items, but no more than fill the device: kernels go round again. */
uint32_t site_groups(const site *site, uint64_t items);

/* ---- staging.c ---- */

weir_status site_open_stagers(site *site, weir_error *error);
uint64_t site_half_bytes(const weir_graph *graph);

/* The bytes are copied at once, and are sent by the next site_flush at the latest. */
weir_status site_write(site *site, unsigned stage, device_bytes to, const void *from,
                       weir_error *error);
weir_status site_flush(site *site, unsigned stage, weir_error *error);

/* Both, in turn with the kernels. Entries of `size` bytes that are all the same are only a fill. */
weir_status site_put(site *site, device_bytes to, const void *from, size_t size, weir_error *error);

/* Waits for the kernels, and reads as many whole `unit`s from the start of `*from` as it can at
 * once. Takes those off `*from`, and gives them until the next write or read. */
weir_status site_read_some(site *site, device_bytes *from, size_t unit, const uint8_t **bytes,
                           uint64_t *count, weir_error *error);
weir_status site_read(site *site, device_bytes from, void *to, weir_error *error);

/* As clFinish. */
weir_status site_wait(const site *site, cl_command_queue queue, weir_error *error);

/* ---- site_vertices.c: as the backend's ---- */

weir_status site_send(site *site, unsigned slot, weir_error *error);
weir_status site_fetch(site *site, unsigned slot, weir_error *error);
weir_status site_get(site *site, unsigned array, uint32_t index, void *entry, weir_error *error);
bool site_can_run(const site *site, const weir_vertex_work *work);
weir_status site_vertex_step(site *site, const weir_vertex_work *work, weir_tally *tally,
                             weir_error *error);
weir_status site_blank(site *site, unsigned array, unsigned set, weir_error *error);
weir_status site_sort_out(site *site, const weir_buckets *buckets, unsigned set,
                          span_outcome *total, weir_error *error);

/* Ends an edge step: a join by flattening, and another by making `to` the vertices that it marked.
 */
weir_status site_end_step(site *site, const flow *flow, unsigned to, weir_error *error);

static inline uint32_t set_bit(unsigned set) {
    return 1U << set >> 1;
}

/* NULL for slot 0. */
static inline cl_mem *site_copy(site *site, unsigned slot) {
    return &site->buffers[BUFFER_COPIES + slot];
}

/* ---- site_lists.c: as the backend's ---- */

weir_status site_carry(site *site, const flow *flow, unsigned from, unsigned to, weir_error *error);

#endif
