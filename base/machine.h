/* What this machine offers the process: memory, addresses, CPUs, instruction sets and a clock. */
#ifndef WEIR_MACHINE_H
#define WEIR_MACHINE_H

#include "weir.h"

/* Bytes available, within what the process's control groups have left. `root` is where /proc and
 * /sys are found: "" except in tests. */
uint64_t machine_memory(const char *root);

/* Likewise the CPUs that it may run on, within its quota. */
unsigned machine_cpus(const char *root);

/* Bytes that it may still map under `ulimit -v` and `-d`, used or not; UINT64_MAX with neither. */
uint64_t machine_addresses(void);

bool machine_runs(weir_simd simd);
weir_simd machine_fastest_simd(void);

/* Seconds on a clock that never steps back. */
double machine_seconds(void);

#endif
