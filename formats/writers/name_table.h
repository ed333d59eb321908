/* The names of a graph in memory: all, some, or a window of consecutive positions at a time.
 *
 * If they do not fit, questions about them are dealt to a bin for each window, and each window is
 * then loaded once to answer its own. */
#ifndef WEIR_NAME_TABLE_H
#define WEIR_NAME_TABLE_H

#include "dealers.h"
#include "names.h"

/* Start from {{.context = context}, graph} and the options, and end with name_table_close. */
typedef struct name_table {
    arena arena;
    weir_graph *graph;
    bool findable; /* it serves name_table_find */
    bool *asked;   /* unless NULL, for each CURSOR_NAMES positions: whether to load them */

    uint32_t first, end; /* the positions that it covers */
    uint8_t *room;
    uint64_t room_bytes;
    _Atomic uint64_t used;
    uint64_t *places; /* by position: where its name lies in the room << 16 | its length */
    uint32_t *slots;  /* a hash table of positions, counted from 1 at `first` */
    bool sparse;      /* only names whose places are not 0 are loaded */

    dealers questions;
    uint32_t *bounds; /* the first position of each bin, and the end of the last */
} name_table;

/* It is then as it started. */
void name_table_close(name_table *table);

/* The mean bytes of a name, or for numbers the most. */
uint64_t name_table_mean_length(const weir_graph *graph);

/* Loads every name if that leaves `reserved` bytes of the budget. If not, `room` stays NULL. */
weir_status name_table_load_all(name_table *table, uint64_t reserved, weir_error *error);

/* Likewise takes room for a sparse table, in which any thread may then mark the names to load. */
weir_status name_table_take_sparse(name_table *table, uint64_t reserved, weir_error *error);

/* Says whether the mark is new, which two threads may both be told. */
static inline bool name_table_mark(const name_table *table, uint32_t position) {
    bool fresh = !__atomic_load_n(&table->places[position], __ATOMIC_RELAXED);
    if (fresh)
        __atomic_store_n(&table->places[position], 1, __ATOMIC_RELAXED);
    return fresh;
}

/* Loads the `count` names that were marked, or gives the room back if they do not fit. */
weir_status name_table_load_marked(name_table *table, uint64_t count, weir_error *error);

static inline text_span name_table_get(const name_table *table, uint32_t position) {
    uint64_t place = table->places[position - table->first];
    const char *start = (const char *)table->room + (place >> 16);
    return (text_span){start, start + (uint16_t)place};
}

/* The position, or WEIR_NONE. */
uint32_t name_table_find(const name_table *table, text_span name);

/* Makes the bins for questions. */
weir_status name_table_open_questions(name_table *table, weir_error *error);

static inline uint64_t name_table_bin(const name_table *table, uint32_t position) {
    uint64_t low = 0;
    for (uint64_t count = table->questions.bins; count > 1; count -= count / 2)
        low += table->bounds[low + count / 2] <= position ? count / 2 : 0;
    return low;
}

/* Loads each window, and shows `answer` its bin on the team. Where the budget is too small for a
 * bin to each window, it is shown the questions of nearby ones too. */
weir_status name_table_answer(name_table *table, block_visitor *answer, void *data,
                              weir_error *error);

#endif
