/* The memory budget, and the arenas through which every sizeable allocation is charged to it.
 *
 * A job first works out the least it needs and calls budget_require, so that a refusal names a
 * budget that would do. It then sizes its buffers and caches from budget_spare. */
#ifndef WEIR_BUDGET_H
#define WEIR_BUDGET_H

#include "arithmetic.h"
#include "weir.h"

/* No job runs in less. A smaller budget still lends this much, so that a job can get far enough to
 * learn what it really needs. */
#define BUDGET_FLOOR (8 * MIB)

/* Blocks of this size or more start at a multiple of it, as direct I/O needs. */
#define BUDGET_ALIGNMENT 4096

/* Fails unless `bytes` more would fit. `job` is the subject of the message: "PageRank". */
weir_status budget_require(weir_context *context, uint64_t bytes, const char *job,
                           weir_error *error);

/* Fails for a step, in the middle of a job, that needs `bytes` more than there are. */
weir_status budget_refuse(weir_context *context, uint64_t bytes, weir_error *error);

/* What is free beyond `reserved`, or 0. */
uint64_t budget_spare(weir_context *context, uint64_t reserved);

/* Frees what weir_allocate handed out and was not given back. */
void budget_free_lent(weir_context *context);

/* Blocks that are freed together; for one thread at a time. Start from {.context = context}. */
typedef struct arena {
    weir_context *context;
    struct block *blocks;
    uint64_t charged; /* besides those */
    uint64_t refused; /* bytes asked for and not given */
    bool exhausted;   /* it was the system that refused, not the budget */
} arena;

/* Zeroed memory, or NULL. Take all that a step needs, then call arena_check, which reports and
 * forgets what was refused. */
void *arena_take(arena *arena, uint64_t count, size_t size);
weir_status arena_check(arena *arena, weir_error *error);

/* Counts memory that comes from elsewhere, until the arena is released. Check it likewise. */
void arena_charge(arena *arena, uint64_t bytes);

/* A table of buffers, so that what a job plans for and what it takes cannot differ. */
typedef struct arena_part {
    void *pointer; /* the address of the pointer to set */
    uint64_t bytes;
} arena_part;

/* Returns the parts' total size, and takes them unless `arena` is NULL. */
uint64_t arena_take_parts(arena *arena, const arena_part *parts, size_t count);

/* Frees one block early. */
void arena_drop(arena *arena, void *memory);

/* Frees every block. The arena may itself lie in one of them. */
void arena_release(arena *arena);

/* An arena's memory that is kept in case it is wanted again. While it is idle it does not count as
 * used, and it is freed as soon as the budget needs the room. */
typedef struct idle_memory {
    arena arena;                                 /* which holds this struct */
    void (*release)(struct idle_memory *memory); /* unless NULL, frees what goes with it */
    const void *owner;
    uint64_t bytes;
    struct idle_memory *next;
} idle_memory;

void budget_idle(idle_memory *memory, const void *owner);

/* Puts an owner's idle memory back into use, or returns NULL if it is gone. */
idle_memory *budget_wake(weir_context *context, const void *owner);

/* Frees the idle memory of every owner that lies in these bytes. */
void budget_forget(weir_context *context, const void *owners, size_t bytes);

/* A zeroed object of `size` bytes whose first member is the arena that holds it. */
weir_status arena_object(weir_context *context, size_t size, void *object, weir_error *error);

#endif
