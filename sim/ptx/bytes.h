/* A way round the versions of LLVM whose PTX compares bytes wrongly. */
#ifndef WEIR_SIM_BYTES_H
#define WEIR_SIM_BYTES_H

#include <stdio.h>

/* Copies LLVM's text form, with each comparison of two bytes made on 32 bits. It cuts `module` up.
 */
void widen_byte_comparisons(char *module, FILE *widened);

#endif
