/* What the engine tells the energy meters of a context, and asks of their sources. */
#ifndef WEIR_METER_H
#define WEIR_METER_H

#include "weir.h"

/* The context is about to use a real GPU, so from now on they read those too. */
weir_status meters_include_gpus(weir_context *context, weir_error *error);

/* The bytes that are free on NVIDIA's GPU at a PCI address, or UINT64_MAX if NVML does not tell. */
uint64_t nvml_free_memory(const char *bus);

#endif
