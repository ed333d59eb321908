/* Executing a launch, one warp instruction at a time and with no notion of time. A timing model
 * starts groups, chooses which warp steps next, and learns what each step did. */
#ifndef WEIR_SIM_WARP_H
#define WEIR_SIM_WARP_H

#include "ptx/code.h"
#include "warp/regions.h"

/* A kernel with its arguments and its range. */
typedef struct grid {
    const program_code *program;
    const kernel_code *kernel;
    region_table *memory;
    uint8_t *arguments;
    uint32_t local_bytes; /* the kernel's own and its arguments' */
    uint32_t dimensions;
    uint64_t local_size[3], groups[3], offset[3];
    uint64_t group_count;
    uint32_t group_items, group_warps;
    uint64_t step_limit;                                         /* of one warp */
    void (*on_print)(void *data, const char *text, size_t size); /* or NULL */
    void *print_data;
} grid;

/* What executing counts. It does not depend on timing. */
typedef struct work_counts {
    uint64_t instructions, lanes; /* warp instructions, and the lanes active in them */
    uint64_t register_words;
    uint64_t operations[UNITS];     /* active lanes times passes */
    uint64_t local_passes;          /* through the banks of local memory */
    uint64_t sectors, useful_bytes; /* of global accesses: touched, and asked for */
} work_counts;

/* Lanes that are at one instruction, until they reach `rejoins`. */
typedef struct warp_path {
    uint32_t next, rejoins, lanes;
} warp_path;

typedef enum warp_state { WARP_RUNNING, WARP_AT_BARRIER, WARP_DONE } warp_state;

typedef struct warp {
    struct work_group *group;
    const kernel_code *kernel;
    lane_row *rows;
    uint8_t *private_memory;
    warp_state state;
    uint32_t first_item, lanes;
    uint32_t parked; /* lanes that have reached the group's barrier */
    uint32_t depth;
    uint64_t steps_left;
    warp_path paths[2 * WARP_LANES]; /* the reconvergence stack */
} warp;

typedef struct work_group {
    const grid *grid;
    uint64_t number, id[3];
    uint8_t *local_memory;
    uint32_t running, waiting;  /* warps that are not done, and those of them at the barrier */
    const instruction *barrier; /* at which some work-item waits, or NULL */
    bool has_exits;
    warp warps[];
} work_group;

/* One cache line of a coalesced access. */
typedef struct line_access {
    uint64_t line;     /* the address divided by the line size */
    uint32_t sectors;  /* a bit for each 32 bytes that is touched */
    uint8_t lanes;     /* that touch it */
    uint8_t addresses; /* different ones among them */
} line_access;

typedef struct warp_step {
    const instruction *instruction;
    uint32_t lanes;  /* a bit for each active one */
    uint32_t passes; /* the instruction's; for an access, with bank conflicts */
    bool released;   /* it completed a barrier, so all the group's warps are running again */
    /* For an access to global memory, in order of first lane. Otherwise there are no lines. */
    uint32_t line_count;
    line_access lines[WARP_LANES];
} warp_step;

/* Says that the kernel has run for too long. */
weir_status grid_fail_limit(const grid *grid, weir_error *error);

/* Room for any one group of the grid, or NULL. free() frees it. */
work_group *group_allocate(const grid *grid);
void group_start(work_group *group, uint64_t number);

/* These two are for a running warp. `line_shift` is the logarithm of the line size. */
static inline const instruction *warp_next(const warp *warp) {
    return &warp->kernel->instructions[warp->paths[warp->depth - 1].next];
}
weir_status warp_execute(warp *warp, unsigned line_shift, warp_step *step, work_counts *counts,
                         weir_error *error);

/* Runs a started group to its end, its warps taking turns, and shows `visit` each global access. */
typedef void access_visitor(void *data, const warp *warp, const warp_step *step);
weir_status group_run(work_group *group, unsigned line_shift, access_visitor *visit, void *data,
                      work_counts *counts, weir_error *error);

#endif
