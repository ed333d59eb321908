/* What PageRank does at each vertex, for pagerank.c alone. A vertex's new rank is what teleports
 * bring plus the damped sum of its messages, and its message is that rank in equal parts. */
#ifndef WEIR_PAGERANK_KERNELS_H
#define WEIR_PAGERANK_KERNELS_H

#include "algorithms.h"

#include <math.h>

// clang-format off
WEIR_SHARED(source,
enum { OUT_WEIGHT, TELEPORT, OWN, RECEIVED, NEXT, CHANGE };  /* a kernel's entries */
enum { RESIDUAL, GAIN, DANGLING, FINE_DANGLING };            /* and its sums */
/* What a kernel does, as flags. */
enum { WEIGHTED = 1, PERSONAL = 2, SINGLE = 4,
       MEASURES = 8,  /* it sums the residual */
       MOMENTUM = 16,
       FORESEES = 32, /* it only says how the message would change */
       CORRECTS = 64, /* it follows that */
       WHOLE = 128,   /* it leaves the rank in place of its message */
       STARTS = 256, SPLITS = 512, MERGES = 1024, WIDENS = 2048 };

typedef struct terms {
    uint32_t how, unused;
    double total, scale;       /* of the last ranks, which faster steps move from 1; 1 over that */
    double following;          /* the damping, times that scale */
    double uniform, per_input; /* what teleports bring */
    double momentum, grain;
} terms;

static inline double load(const weir_visit *vertex, int entry, uint32_t how) {
    return how & SINGLE ? *(const float *)vertex->entries[entry]
                        : *(const double *)vertex->entries[entry];
}

static inline void store(weir_visit *vertex, int entry, uint32_t how, double value) {
    if (how & SINGLE)
        *(float *)vertex->entries[entry] = (float)value;
    else
        *(double *)vertex->entries[entry] = value;
}

static inline double rounded(double value, uint32_t how) {
    return how & SINGLE ? (double)(float)value : value;
}

static inline bool dangles(const weir_visit *vertex, uint32_t how) {
    return how & WEIGHTED ? !(*(const double *)vertex->entries[OUT_WEIGHT] > 0)
                          : *(const uint32_t *)vertex->entries[OUT_WEIGHT] == 0;
}

/* How many parts a rank is split into. A vertex with no out-arcs keeps it in one. */
static inline double parts_of(const weir_visit *vertex, uint32_t how) {
    if (how & WEIGHTED)
        return dangles(vertex, how) ? 1 : *(const double *)vertex->entries[OUT_WEIGHT];
    return *(const uint32_t *)vertex->entries[OUT_WEIGHT] + dangles(vertex, how);
}

/* The sums that steer later steps have their terms rounded to a grain, by adding and subtracting a
 * large number. That makes them exact, and so the same in any order. */
static inline bool update(weir_visit *vertex, uint32_t how) {
    const terms *given = vertex->state;
    double parts = parts_of(vertex, how);
    double rank = given->uniform, last = 0;
    if (how & PERSONAL)
        rank += given->per_input * *(const double *)vertex->entries[TELEPORT];
    if (!(how & STARTS)) {
        rank += given->following * load(vertex, RECEIVED, how);
        last = given->scale * load(vertex, OWN, how);
    }
    double message = rounded(rounded(rank, how) / parts, how);
    if (how & MEASURES)
        vertex->sums[RESIDUAL] += fabs(message - last) * parts;
    if (how & FORESEES) {
        store(vertex, CHANGE, how, (message - last) * given->total);
        return false;
    }
    if (how & MOMENTUM)
        message = rounded(message + given->momentum * (message - load(vertex, NEXT, how)), how);
    if (how & (MOMENTUM | CORRECTS) && message < 0) {
        vertex->sums[GAIN] += how & MOMENTUM ? given->grain - message * parts - given->grain : 0;
        message = 0;
    }
    if (how & CORRECTS)
        vertex->sums[GAIN] += given->grain + (message - last) * parts - given->grain;
    store(vertex, NEXT, how, how & WHOLE ? rank : message);
    if (dangles(vertex, how)) {
        vertex->sums[DANGLING] += message + 2 - 2;
        vertex->sums[FINE_DANGLING] += message - (message + 2 - 2) + 0x1.8p-18 - 0x1.8p-18;
    }
    return false;
}

static inline bool do_anything(weir_visit *vertex) {
    uint32_t how = ((const terms *)vertex->state)->how;
    if (!(how & (SPLITS | MERGES | WIDENS)))
        return update(vertex, how);
    double parts = parts_of(vertex, how);
    double value = load(vertex, how & WIDENS ? OWN : NEXT, how);
    store(vertex, NEXT, how & WIDENS ? 0 : how,
          how & SPLITS ? value / parts : how & MERGES ? value * parts : value);
    return false;
}

static inline bool foresee_anything(weir_visit *vertex) {
    return update(vertex, ((const terms *)vertex->state)->how | FORESEES | MEASURES);
}

static inline bool add_rank(weir_visit *vertex) {
    vertex->sums[0] += *(const double *)vertex->entries[0];
    return false;
}

/* The usual cases, with no test for each vertex. */
static inline bool step_blindly(weir_visit *vertex) { return update(vertex, 0); }
static inline bool step_plainly(weir_visit *vertex) { return update(vertex, MEASURES); }
static inline bool step_further(weir_visit *vertex) { return update(vertex, MEASURES | MOMENTUM); }
static inline bool foresee(weir_visit *vertex) { return update(vertex, MEASURES | FORESEES); }
static inline bool correct(weir_visit *vertex) { return update(vertex, CORRECTS); })
// clang-format on

WEIR_SHARED_KERNEL(anything, source, do_anything)
WEIR_SHARED_KERNEL(any_foresight, source, foresee_anything)
WEIR_SHARED_KERNEL(adding, source, add_rank)
WEIR_SHARED_KERNEL(blind_step, source, step_blindly)
WEIR_SHARED_KERNEL(plain_step, source, step_plainly)
WEIR_SHARED_KERNEL(further_step, source, step_further)
WEIR_SHARED_KERNEL(foresight, source, foresee)
WEIR_SHARED_KERNEL(correction, source, correct)

static inline const weir_kernel *kernel_for(uint32_t how) {
    return how == 0                       ? blind_step
           : how == MEASURES              ? plain_step
           : how == (MEASURES | MOMENTUM) ? further_step
           : how == CORRECTS              ? correction
                                          : anything;
}

#endif
