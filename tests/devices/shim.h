/* Makes the machine's first OpenCL device behave as drivers do that are not at hand. A suite links
 * it, or any program loads it with LD_PRELOAD. The variable WEIR_SHIM lists the habits to imitate:
 *
 *   discrete     it is a GPU with memory of its own
 *   integrated   it is a GPU that shares the host's
 *   old          it has OpenCL 1.1, as Clover does, and a call of 1.2 crashes
 *   no-doubles   as many of Intel's GPUs: a program that names the type does not build
 *   flushes      it takes denormal floats for 0
 *   conceals     and does not say so
 *   copies       a mapping is a copy, as on rusticl
 *   secret       and the kernel cannot read a file into it directly, as on Intel's GPUs
 *   taken=BYTES  only so much memory is free, which shows when a buffer is first used
 *   amd          it answers AMD's questions: where it is on the bus, and what is free
 *   nvidia       it answers NVIDIA's, of where it is
 *   twice        rusticl offers the same card, and comes first
 *   wrong        what is read back has some zeros in place of its values
 *   crashes      a launch kills the process
 *
 * With WEIR_SHIM_ROOT, glob() looks for the nodes of /dev under that folder. */
#ifndef WEIR_TEST_SHIM_H
#define WEIR_TEST_SHIM_H

#include <stdatomic.h>
#include <stdint.h>

/* What it has seen. */
typedef struct shim_counts {
    _Atomic uint64_t listings, launches;
    _Atomic uint64_t bytes, peak_bytes; /* in buffers; those for mapping count only if integrated */
    _Atomic uint64_t refusals;          /* for lack of memory */
} shim_counts;

extern shim_counts shim;

#endif
