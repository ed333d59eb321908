/* The state of the cycle model, on which the sampled one builds. */
#ifndef WEIR_SIM_MODEL_H
#define WEIR_SIM_MODEL_H

#include "cycle/machine.h"

typedef struct whole_gpu {
    tag_cache l2[MOST_L2_PARTS];
    machine *machine;
} whole_gpu;

#endif
