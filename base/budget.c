/* Charging memory to the budget. Large blocks are mapped directly, so that freeing them gives the
 * memory back at once and random reads of them get huge pages. */
#include "budget.h"

#include "context.h"
#include "fail.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAPPED_FROM (128 * KIB)
#define HUGE_PAGE (2 * MIB)

typedef struct block {
    struct block *next;
    void *memory;
    size_t bytes; /* from MAPPED_FROM up it is a mapping, and otherwise on the heap */
} block;

static uint64_t limit(const weir_context *context) {
    return MAX(context->options.memory, BUDGET_FLOOR);
}

static weir_status refuse(const weir_context *context, uint64_t least, const char *job,
                          weir_error *error) {
    weir_fail(error, WEIR_OVER_BUDGET,
              "the memory budget of %" PRIu64 " bytes is too small: %s needs at least %" PRIu64
              "M (raise --memory)",
              context->options.memory, job, least / MIB + (least % MIB != 0));
    if (error)
        error->least_memory = least;
    return WEIR_OVER_BUDGET;
}

static uint64_t add_saturating(uint64_t a, uint64_t b) {
    return a + b < a ? UINT64_MAX : a + b;
}

weir_status budget_require(weir_context *context, uint64_t bytes, const char *job,
                           weir_error *error) {
    uint64_t least = clamp(add_saturating(context->used, bytes), BUDGET_FLOOR, UINT64_MAX);
    return least <= context->options.memory ? WEIR_OK : refuse(context, least, job, error);
}

weir_status budget_refuse(weir_context *context, uint64_t bytes, weir_error *error) {
    return refuse(context, add_saturating(context->used, bytes), "the next step alone", error);
}

uint64_t budget_spare(weir_context *context, uint64_t reserved) {
    uint64_t taken = add_saturating(context->used, reserved);
    return taken < limit(context) ? limit(context) - taken : 0;
}

static void unmap(block *block) {
    if (block->bytes >= MAPPED_FROM)
        munmap(block->memory, block->bytes);
    else
        free(block->memory);
    free(block);
}

static void drop_idle(weir_context *context, idle_memory **link) {
    if ((*link)->release)
        (*link)->release(*link);
    idle_memory gone = **link;
    *link = gone.next;
    for (block *next = gone.arena.blocks, *current; (current = next);) {
        next = current->next;
        unmap(current);
    }
    context->idle_bytes -= gone.bytes;
}

static void make_room(weir_context *context) {
    pthread_mutex_lock(&context->lent_lock);
    while (context->idle && context->used + context->idle_bytes > limit(context))
        drop_idle(context, &context->idle);
    pthread_mutex_unlock(&context->lent_lock);
}

void budget_forget(weir_context *context, const void *owners, size_t bytes) {
    pthread_mutex_lock(&context->lent_lock);
    for (idle_memory **link = &context->idle; *link;)
        if ((uintptr_t)(*link)->owner - (uintptr_t)owners < bytes)
            drop_idle(context, link);
        else
            link = &(*link)->next;
    pthread_mutex_unlock(&context->lent_lock);
}

void budget_idle(idle_memory *memory, const void *owner) {
    weir_context *context = memory->arena.context;
    memory->owner = owner;
    memory->bytes = memory->arena.charged;
    for (const block *block = memory->arena.blocks; block; block = block->next)
        memory->bytes += block->bytes;
    pthread_mutex_lock(&context->lent_lock);
    memory->next = context->idle;
    context->idle = memory;
    context->idle_bytes += memory->bytes;
    context->used -= memory->bytes;
    pthread_mutex_unlock(&context->lent_lock);
}

idle_memory *budget_wake(weir_context *context, const void *owner) {
    pthread_mutex_lock(&context->lent_lock);
    idle_memory **link = &context->idle;
    while (*link && (*link)->owner != owner)
        link = &(*link)->next;
    idle_memory *found = *link;
    if (found) {
        *link = found->next;
        context->idle_bytes -= found->bytes;
        context->used += found->bytes;
    }
    pthread_mutex_unlock(&context->lent_lock);
    return found;
}

static bool charge(weir_context *context, uint64_t bytes) {
    uint64_t used = context->used;
    do {
        if (used > limit(context) || bytes > limit(context) - used)
            return false;
    } while (!atomic_compare_exchange_weak(&context->used, &used, used + bytes));
    uint64_t peak = context->peak;
    while (peak < used + bytes &&
           !atomic_compare_exchange_weak(&context->peak, &peak, used + bytes))
        ;
    if (context->idle_bytes > limit(context) - used - bytes)
        make_room(context);
    return true;
}

static bool allocate(block *block) {
    if (block->bytes < MAPPED_FROM) {
        size_t alignment = block->bytes < BUDGET_ALIGNMENT ? 64 : BUDGET_ALIGNMENT;
        if (posix_memalign(&block->memory, alignment, MAX(block->bytes, 1)))
            return false;
        memset(block->memory, 0, block->bytes);
        return true;
    }
    size_t slack = block->bytes < HUGE_PAGE ? 0 : HUGE_PAGE;
    char *mapping = mmap(NULL, add_saturating(block->bytes, slack), PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return false;
    size_t before = slack ? -(uintptr_t)mapping % HUGE_PAGE : 0;
    block->memory = mapping + before;
    if (slack) {
        /* What aligning left over would count against `ulimit -v`. */
        size_t end = before + round_up(block->bytes, (uint64_t)sysconf(_SC_PAGESIZE));
        if (before)
            munmap(mapping, before);
        munmap(mapping + end, slack - before);
        (void)madvise(block->memory, block->bytes, MADV_HUGEPAGE);
    }
    return true;
}

void *arena_take(arena *arena, uint64_t count, size_t size) {
    uint64_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes))
        bytes = UINT64_MAX;
    if (!charge(arena->context, bytes)) {
        arena->refused = add_saturating(arena->refused, bytes);
        return NULL;
    }
    block *taken = malloc(sizeof *taken);
    if (taken)
        *taken = (block){.next = arena->blocks, .bytes = bytes};
    if (!taken || !allocate(taken)) {
        free(taken);
        arena->context->used -= bytes;
        arena->exhausted = true;
        return NULL;
    }
    arena->blocks = taken;
    return taken->memory;
}

void arena_charge(arena *arena, uint64_t bytes) {
    if (charge(arena->context, bytes))
        arena->charged += bytes;
    else
        arena->refused = add_saturating(arena->refused, bytes);
}

uint64_t arena_take_parts(arena *arena, const arena_part *parts, size_t count) {
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total = add_saturating(total, parts[i].bytes);
        if (arena) {
            void *memory = arena_take(arena, parts[i].bytes, 1);
            memcpy(parts[i].pointer, &memory, sizeof memory);
        }
    }
    return total;
}

weir_status arena_check(arena *arena, weir_error *error) {
    struct arena before = *arena;
    arena->refused = 0;
    arena->exhausted = false;
    if (before.exhausted)
        return fail_system(
            error, ENOMEM, "weir",
            "get the memory that the budget allows (lower --memory, or raise ulimit -v and -d)");
    return before.refused ? budget_refuse(arena->context, before.refused, error) : WEIR_OK;
}

static void free_block(weir_context *context, block *block) {
    uint64_t bytes = block->bytes;
    unmap(block);
    context->used -= bytes;
}

void arena_drop(arena *arena, void *memory) {
    block **link = &arena->blocks;
    while (*link && (*link)->memory != memory)
        link = &(*link)->next;
    block *found = *link;
    if (found) {
        *link = found->next;
        free_block(arena->context, found);
    }
}

void arena_release(arena *arena) {
    weir_context *context = arena->context;
    block *next = arena->blocks;
    if (arena->charged)
        context->used -= arena->charged;
    *arena = (struct arena){.context = context};
    while (next) {
        block *current = next;
        next = current->next;
        free_block(context, current);
    }
}

weir_status arena_object(weir_context *context, size_t size, void *object, weir_error *error) {
    arena holder = {.context = context};
    arena *first = arena_take(&holder, 1, size);
    if (first)
        *first = holder;
    void *address = first;
    memcpy(object, &address, sizeof address);
    return arena_check(&holder, error); // NOLINT(clang-analyzer-unix.Malloc): the object owns it
}

static int compare_blocks(const void *first, const void *second) {
    uintptr_t a = (uintptr_t)((const block *)first)->memory;
    uintptr_t b = (uintptr_t)((const block *)second)->memory;
    return (a > b) - (a < b);
}

static weir_status lend(arena *arena, uint64_t bytes, void **memory, weir_error *error) {
    weir_context *context = arena->context;
    void *taken = arena_take(arena, bytes, 1);
    TRY(arena_check(arena, error));
    pthread_mutex_lock(&context->lent_lock);
    bool entered = tsearch(arena->blocks, &context->lent, compare_blocks);
    pthread_mutex_unlock(&context->lent_lock);
    if (!entered)
        return fail_allocation(error);
    arena->blocks = NULL;
    *memory = taken;
    return WEIR_OK;
}

weir_status weir_allocate(weir_context *context, uint64_t bytes, void **memory, weir_error *error) {
    *memory = NULL;
    TRY(context_enter(context, error));
    arena arena = {.context = context};
    weir_status status = lend(&arena, bytes, memory, error);
    arena_release(&arena);
    return context_leave(context, status);
}

void weir_free(weir_context *context, void *memory) {
    if (!memory)
        return;
    pthread_mutex_lock(&context->lent_lock);
    block *const *node = tfind(&(block){.memory = memory}, &context->lent, compare_blocks);
    if (node) {
        block *found = *node;
        tdelete(found, &context->lent, compare_blocks);
        free_block(context, found);
    }
    pthread_mutex_unlock(&context->lent_lock);
}

void budget_free_lent(weir_context *context) {
    while (context->lent) /* the root is a node, and so begins with its key */
        weir_free(context, (*(block **)context->lent)->memory);
}
