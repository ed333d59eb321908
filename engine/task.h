/* A job while it runs: its arrays and sets, the plan that divides the budget among them, and what
 * its steps share. task.c starts and ends it.
 *
 * Any array may be paged, so every step first has the pager hold what it will touch. With no pager
 * that costs nothing. Or it may be on a device, so a step first asks for it to be where it runs. */
#ifndef WEIR_TASK_H
#define WEIR_TASK_H

#include "array_shuffle.h"
#include "context.h"
#include "edge_phase.h"
#include "walker.h"

#include <limits.h>

/* The engine's own sets follow the job's: where an edge step collects what it gives, and the
 * vertices that a pull has still to find a sender for. */
enum { SET_GIVEN = WEIR_MAX_SETS + 1, SET_SOUGHT, TASK_SETS };

/* A *slot* numbers the job's arrays, then messages that are laid out for a pass over the tiles, and
 * then the sets' bits. */
enum { SLOT_STAGED = WEIR_MAX_ARRAYS + 1, TASK_SLOTS = SLOT_STAGED + TASK_SETS };

static inline unsigned set_slot(unsigned set) {
    return set ? SLOT_STAGED + set : 0;
}

/* Slots, as a bit for each. That of slot 0 means nothing. */
typedef struct task_access {
    unsigned reads, writes;
} task_access;

#define SLOT_BIT(slot) (1U << (slot))

typedef struct task_plan {
    array_shape shapes[TASK_SLOTS]; /* with no bits for a slot that is not needed */
    unsigned workers, read_depth;
    uint64_t window_rows; /* of the inboxes that a banded dense step holds; or 0 */
    uint64_t pager_bytes, shuffle_bytes, page_cache_bytes, shard_cache_bytes;
    uint64_t block_bytes; /* for a triangle step, beyond its least */
} task_plan;

/* Of a pager's room, for the part-used pages at the ends of what is held. */
#define TASK_RAGGED_BYTES (18 * ARRAY_PAGE)

static inline uint64_t plan_paged_bits(const task_plan *plan, unsigned slot) {
    return plan->shapes[slot].paged ? plan->shapes[slot].entry_bits : 0;
}

/* One of the job's flows, with what follows from it. */
typedef struct flow {
    weir_task *task;
    weir_flow given;
    edge_kernels kernels;
    bool weights;          /* it uses them */
    bool pushes;           /* sums of reals never do, since the order of additions would vary */
    weir_graph *graph;     /* whose tiles it may pull through; or NULL */
    unsigned messages;     /* the slot that such a pull reads */
    struct puller *puller; /* once it has been needed */
    struct dense *dense;   /* likewise, in place of that */
    uint64_t sent_bytes;   /* of lists, by estimate */

    /* The step at hand. */
    const vertex_set *from; /* NULL for all */
    unsigned from_slot, to_slot;
    bool gives;
    bool local; /* only the arcs within a shard count */
    any_message constant;
} flow;

/* What a pass found in one span. Spans are added up in order, so that sums do not depend on the
 * threads. */
typedef struct span_outcome {
    weir_tally tally;
    double most, least_held; /* for buckets */
} span_outcome;

/* What buckets count in its sums. The last is how many times those given would fill a device. */
enum { SUM_HELD, SUM_RESENT, SUM_LOAD };

struct weir_task {
    arena arena;
    weir_graph *graph;  /* the caller's, or one derived from it, */
    weir_graph *origin; /* which has the ids */
    const weir_job *job;
    const weir_program *program;       /* NULL unless the job is one */
    const struct device_list *devices; /* NULL for none */
    task_plan plan;
    void *state;
    uint32_t round;
    uint64_t *counted; /* rounds, over all attempts */
    double progress, round_share;
    struct {
        uint64_t first_bytes, bytes,
            arcs; /* the context's counts: at the start, and some rounds ago */
        bool scattered;
    } traffic;

    entry_array *arrays[TASK_SLOTS];
    vertex_set sets[TASK_SETS];
    uint64_t counts[TASK_SETS]; /* of their members; by estimate after an edge step */
    flow flows[1 + WEIR_MAX_FLOWS];

    pager *pager; /* NULL unless some array is paged */
    array_shuffle *shuffle;
    const flow *shuffled; /* whose records the shuffle takes */
    struct graph_cache *cache;
    walker *walkers;
    struct row_reader *rows; /* NULL unless the job has any */

    struct site *sites[WEIR_MAX_DEVICES]; /* one for each device */
    struct placement {
        struct site *site;     /* the one that has room for the arrays and sets, or NULL */
        bool pushes;           /* it has room for the lists too */
        unsigned copied, away; /* the slots that are up to date there; and only there */
        bool returned; /* the job is on the host, and a sparse edge step is to leave it there */
        double vertex_seconds; /* that the CPU took for the last step that the site could have */
    } placement;

    uint32_t *spans;        /* those that a step will take */
    span_outcome *outcomes; /* in the same order */
    uint32_t *members;      /* room for two spans for each worker */
    uint32_t *strips;       /* of pages, likewise */

    struct {
        char path[PATH_MAX]; /* empty if the job is not saved */
        uint64_t graph_hash, job_hash;
        double due;
    } checkpoint;
};

#define WORKER_MEMBERS (2 * (size_t)SPAN_VERTICES)

/* ---- plan.c ---- */

weir_memory_needs task_needs(const weir_task *task);

/* Fills the plan, or refuses the budget. */
weir_status task_divide_budget(weir_task *task, weir_error *error);

/* Returns the size of the task's small buffers, and takes them unless `arena` is NULL. */
uint64_t task_take_buffers(weir_task *task, arena *arena, const task_plan *plan);

/* The sections of the store that the flows read through the page cache, as a bit for each: all, or
 * only those that every step reads. */
unsigned task_sections(const weir_task *task, bool all);

/* ---- placement.c ---- */

/* Gives each of the task's devices a site, once the plan is made; and ends them. */
weir_status task_open_sites(weir_task *task, weir_error *error);
void task_close_sites(weir_task *task, bool succeeded);

/* A step first brings the slots that it will touch to where it runs. */
weir_status task_to_host(weir_task *task, task_access access, weir_error *error);
weir_status task_to_site(weir_task *task, task_access access, weir_error *error);

/* Whether the host's copy of any of them is out of date. */
bool task_is_away(const weir_task *task, task_access access);

/* ---- holding.c ---- */

weir_status task_open_arrays(weir_task *task, weir_error *error);

/* As pager_want. */
bool task_want(const weir_task *task, task_access access, uint32_t first, uint32_t count);

/* Fills `spans` with those of a set, or with all if it is NULL, and returns how many. */
uint32_t task_list_spans(const weir_task *task, const vertex_set *set);

/* Holds as many of `spans` from `first` to `count` as fit, at least one, and sets `*end`. Only the
 * members of `set` are held, unless it is NULL. */
weir_status task_hold_spans(const weir_task *task, const vertex_set *set, task_access access,
                            uint32_t first, uint32_t count, uint32_t *end, weir_error *error);

/* Fills the blanks of these arrays, so that any thread may touch any entry. */
weir_status task_fill(const weir_task *task, unsigned slots, weir_error *error);

void task_close_shuffle(weir_task *task);

/* Exchanges SET_GIVEN with a set, whose count the caller then sets. */
void task_give(weir_task *task, unsigned to);

/* Makes held entries blank. */
void task_blank(const weir_task *task, unsigned slot, uint32_t first, uint32_t count);

static inline void *task_entry(const weir_task *task, unsigned slot, size_t vertex) {
    return task->arrays[slot]->bytes + vertex * (task->arrays[slot]->entry_bits / 8);
}

static inline bool task_is_paged(const weir_task *task, unsigned slot) {
    return task->plan.shapes[slot].paged;
}

/* Whether a held entry of 4 or 8 bytes is blank. */
static inline bool task_is_blank(const weir_task *task, unsigned slot, uint32_t vertex) {
    const entry_array *array = task->arrays[slot];
    return array->entry_bits == 32
               ? memcmp(array->bytes + 4 * (size_t)vertex, &array->blank, 4) == 0
               : memcmp(array->bytes + 8 * (size_t)vertex, &array->blank, 8) == 0;
}

/* WEIR_BAD_ARGUMENT unless each of the job's arrays, or sets, in the list is there or is 0. */
weir_status task_check_numbers(const weir_task *task, bool sets, const unsigned *numbers,
                               size_t count, weir_error *error);

/* ---- vertex_step.c ---- */

typedef struct pass pass;

/* Keeps some of a span's vertices, which have room for as many again, and returns how many. */
typedef uint32_t span_function(const pass *pass, uint32_t span, uint32_t *vertices, uint32_t count,
                               span_outcome *outcome);

/* A vertex step, as the engine sees it. */
struct pass {
    weir_task *task;
    span_function *function; /* NULL keeps them all */
    const void *data;
    unsigned from, to;
    bool adds, drains; /* `to` keeps its members; `from` loses its own */
    task_access access;
    uint32_t first_span, spans; /* unless there are none, the only ones that it takes */
    uint32_t first, end;        /* the places in `spans` that are at hand */
};

/* What a kernel is called with, and the slots that it names. */
weir_visits task_visits(const weir_task *task, const weir_vertex_work *work, uint32_t *indexes);
task_access task_work_access(const weir_vertex_work *work);

void tally_add(weir_tally *total, const weir_tally *more);

/* `total` may be NULL. */
weir_status task_pass(pass pass, span_outcome *total, weir_error *error);
weir_status task_empty(weir_task *task, unsigned set, weir_error *error);

/* ---- inputs.c ---- */

/* Fills the array that starts as the job's inputs, if there is one. */
weir_status task_load_inputs(weir_task *task, weir_error *error);

/* ---- bucket_step.c ---- */

/* Comes at the start, and after each round. */
void task_watch_traffic(weir_task *task);

/* ---- checkpoint.c ---- */

/* Loads the saved round, if there is one, into a task whose arrays have just been opened. */
weir_status checkpoint_resume(weir_task *task, weir_error *error);
weir_status checkpoint_save_if_due(weir_task *task, weir_error *error);

/* ---- task.c ---- */

/* As the public calls. A vertex program's groups are positions already. */
weir_status task_run(weir_graph *graph, const weir_job *job, const weir_program *program,
                     weir_result **result, weir_error *error);
weir_status task_job_needs(weir_graph *graph, const weir_job *job, const weir_program *program,
                           weir_memory_needs *needs, weir_error *error);

#endif
