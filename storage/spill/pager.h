/* Bringing the pages of paged arrays into a fixed amount of memory. Work goes in steps: say what
 * the step wants, hold it, and compute on any number of threads. Holding writes back the oldest
 * pages and reads the missing ones, many at once. One thread drives a pager, so it has no locks.
 *
 * Where steps go through an array in order and take at most a third of the room, the disk works
 * while they compute: it writes what the last step left, and reads what the next will want. */
#ifndef WEIR_PAGER_H
#define WEIR_PAGER_H

#include "array.h"

#define PAGER_LEAST_BYTES MIB

typedef struct pager pager;

/* Takes `bytes` from the budget, and at least PAGER_LEAST_BYTES. */
weir_status pager_create(weir_context *context, uint64_t bytes, pager **created, weir_error *error);

/* How many bytes of pages a pager of `bytes` holds. */
uint64_t pager_room(uint64_t bytes);

/* How many bytes a step should want, of those that go through arrays in order. */
uint64_t pager_step_room(uint64_t bytes);

/* The reverse of pager_room: the least pager with this much room. */
uint64_t pager_bytes_for(uint64_t room);

/* Adds `count` entries from `first` of each array to the next step, or nothing if they do not all
 * fit. Arrays that are NULL or not paged are always there, and need no pager. */
bool pager_want(pager *pager, const array_use *uses, size_t use_count, uint32_t first,
                uint32_t count);

/* For a caller that goes through arrays in order: whether its next step wants enough. */
bool pager_has_enough(const pager *pager);

/* Begins that step. Its entries may be touched until the next call. */
weir_status pager_hold(pager *pager, weir_error *error);

/* A step of just these entries, which fails if they do not fit. */
weir_status pager_hold_range(pager *pager, const array_use *uses, size_t use_count, uint32_t first,
                             uint32_t count, weir_error *error);

/* Forgets a paged array's contents, so that it is blank again. */
void pager_discard(pager *pager, entry_array *array);

/* Frees the pager, before any array that it has served. Unless `status` is a failure, it first
 * writes every page back. Returns the outcome. */
weir_status pager_close(pager *pager, weir_status status, weir_error *error);

/* As array_walk, on this pager. */
weir_status pager_walk(pager *pager, const array_use *uses, size_t use_count,
                       range_visitor *visitor, void *data, weir_error *error);

/* The bits in an entry of all the paged ones together: 0 if none is. */
uint64_t uses_paged_bits(const array_use *uses, size_t use_count);

#endif
