/* The clock by which the command and its benchmark time things. */
#ifndef WEIR_CLOCK_H
#define WEIR_CLOCK_H

#include <time.h>

/* It never goes back. */
static inline double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

#endif
