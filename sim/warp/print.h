/* A kernel's printf. */
#ifndef WEIR_SIM_PRINT_H
#define WEIR_SIM_PRINT_H

#include "warp/warp.h"

/* Prints for each of `lanes` in turn. A format that does not fit its arguments fails the kernel. */
weir_status warp_print(const warp *warp, const instruction *call, uint32_t lanes,
                       weir_error *error);

#endif
