/* The device's global memory: a region of addresses for each buffer.
 *
 * A launch can be *replayed*: run once for its results, and again from the same contents with its
 * writes thrown away. Only buffers that are written get copied. */
#ifndef WEIR_SIM_REGIONS_H
#define WEIR_SIM_REGIONS_H

#include "weir.h"

typedef struct region {
    uint8_t *bytes; /* NULL if the region is free */
    uint64_t size;
    uint8_t *other; /* while recording, the contents before; while replaying, the real ones */
} region;

typedef enum region_mode { REGIONS_PLAIN, REGIONS_RECORDING, REGIONS_REPLAYING } region_mode;

typedef struct region_table {
    region *regions; /* from REGION_BUFFERS on */
    size_t count;
    region_mode mode;
} region_table;

/* Returns the address given to the caller's bytes, or 0 for lack of memory. */
uint64_t regions_add(region_table *table, uint8_t *bytes, uint64_t size);
void regions_remove(region_table *table, uint64_t address);

/* The modes follow each other in their order, and any may go back to the first. Recording may be
 * left out, and a replay then starts from the present contents. */
void regions_set_mode(region_table *table, region_mode mode);

/* Comes before a write. False for lack of memory. */
bool regions_prepare_write(const region_table *table, region *region);

#endif
