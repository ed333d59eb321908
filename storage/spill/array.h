/* Arrays that need not fit in memory. One that does is plain memory. A *paged* one lives in a
 * scratch file and has only an empty range of addresses, into which a pager (pager.h) reads the
 * pages that a step will use. So the code that computes is the same for both. */
#ifndef WEIR_ARRAY_H
#define WEIR_ARRAY_H

#include "store.h"

/* A whole number of the system's own pages. */
#ifdef __x86_64__
#define ARRAY_PAGE (16 * KIB)
#else
#define ARRAY_PAGE (64 * KIB)
#endif

/* What is known of a page. */
enum {
    PAGE_STORED = 1,  /* the file has it; otherwise it is blank */
    PAGE_PRESENT = 2, /* memory has it */
    PAGE_DIRTY = 4,
    PAGE_WANTED = 8, /* by the pager's next step */
    PAGE_TO_WRITE = 16,
    PAGE_COMING = 32 /* it is being read ahead, and is not yet there */
};

typedef struct entry_array entry_array;

struct entry_array {
    arena arena;
    uint8_t *bytes;
    uint32_t count;
    uint64_t entry_bits;

    /* One in memory may be blank until it is touched, a chunk of entries at a time. */
    bool has_blanks;
    bool *filled;
    uint32_t filled_count;

    uint8_t *pages; /* NULL unless it is paged */
    file file;
    uint64_t blank;              /* the bytes that fill a page that was never written */
    uint64_t held;               /* pages that are present or wanted, */
    struct pager *pager;         /* and whose they are */
    uint64_t run_first, run_end; /* the first run of pages in the last step that had any */
};

typedef struct array_shape {
    uint32_t count;
    uint64_t entry_bits; /* 1, or whole bytes */
    bool paged;
} array_shape;

/* The entries' size, in whole 64-bit words. */
static inline uint64_t array_entry_bytes(uint64_t count, uint64_t entry_bits) {
    return 8 * divide_up(count * entry_bits, 64);
}

/* What an array takes from the budget. */
uint64_t array_bytes(array_shape shape);

/* Enough for a step on paged arrays: a gather, or a few shuffles and buffers. */
#define ARRAY_WORKSPACE (4 * MIB)

/* Likewise for arrays over a graph's vertices, whose shuffles need a buffer for each window. */
uint64_t array_least_workspace(uint32_t vertices);

/* For a caller with no plan of its own: paged, unless it leaves ARRAY_WORKSPACE and a quarter
 * of the budget free. */
array_shape array_shape_to_fit(weir_context *context, uint32_t count, uint64_t entry_bits);

/* A zeroed array. A NULL `scratch_folder` is the usual one. The caller frees `*created`, with
 * array_free, even after a failure. */
weir_status array_create(weir_context *context, const char *scratch_folder, array_shape shape,
                         entry_array **created, weir_error *error);

static inline weir_status array_create_to_fit(weir_context *context, uint32_t count,
                                              uint64_t entry_bits, entry_array **created,
                                              weir_error *error) {
    return array_create(context, NULL, array_shape_to_fit(context, count, entry_bits), created,
                        error);
}

/* Likewise, a copy of a section that has an entry for each vertex. */
weir_status array_load(const weir_graph *graph, section section, array_shape shape,
                       entry_array **loaded, weir_error *error);

void array_free(entry_array *array);
bool array_is_paged(const entry_array *array);

/* The address of entry 0, which never changes. */
void *array_entries(entry_array *array);

/* Copies `count` entries from `first`, held or not. Several threads may do so at once. */
weir_status array_read(const entry_array *array, uint32_t first, uint32_t count, void *entries,
                       weir_error *error);

typedef struct array_use {
    entry_array *array;
    bool writes;
} array_use;

#define MOST_USES 8

/* Called with the entries from `first` up to `end` held. It may call the library. */
typedef weir_status range_visitor(void *data, uint32_t first, uint32_t end, weir_error *error);

/* Visits all entries of the arrays in rising ranges, on the caller's thread. */
weir_status array_walk(const array_use *uses, size_t use_count, range_visitor *visitor, void *data,
                       weir_error *error);

/* How many workers may share `pieces` of work, each with a good part of its stack in use. */
unsigned array_workers(weir_context *context, uint64_t pieces);

/* As array_walk on the team, in no order. The visitor may not use the team itself. */
weir_status array_walk_parallel(const array_use *uses, size_t use_count, range_visitor *visitor,
                                void *data, weir_error *error);

/* Sets output[i] to the first bytes, at most 256, of values[keys[i]]. A key is a uint32_t, and one
 * that is past the last entry leaves its output alone. `keys` may be either of the others. */
weir_status array_gather(entry_array *output, entry_array *keys, entry_array *values,
                         weir_error *error);

/* As array_read, by bytes. */
weir_status array_read_bytes(const entry_array *array, uint64_t offset, uint64_t bytes, void *copy,
                             weir_error *error);

/* Makes every 8 bytes `word`. No pager may have the array's pages: see pager_discard. */
weir_status array_fill(entry_array *array, uint64_t word, weir_error *error);

/* The same at no cost, for an array that is paged or new. A new one's entries must then be touched
 * or filled before they are used. */
void array_blank(entry_array *array, uint64_t word);

#define ARRAY_CHUNK 1024

/* Threads may fill different chunks at once. */
void array_fill_blanks(entry_array *array, uint32_t first, uint32_t count);

/* `array` may be NULL. */
static inline void array_touch(entry_array *array, const uint32_t *entries, size_t count) {
    for (size_t i = 0; array && array->has_blanks && i < count; i++)
        if (!array->filled[entries[i] / ARRAY_CHUNK])
            array_fill_blanks(array, entries[i], 1);
}

static inline bool array_is_much_touched(const entry_array *array) {
    return array->filled_count > array->count / ARRAY_CHUNK / 16;
}

/* Says whether `array`, which may be NULL, has blanks, and readies it for all to be filled. */
bool array_start_filling(entry_array *array);

/* Fills them all. */
void array_complete(entry_array *array);

/* Likewise for some of its bytes that are in memory, from a multiple of 8. */
void array_fill_bytes(uint8_t *bytes, uint64_t size, uint64_t word);

#endif
