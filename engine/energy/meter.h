/* What the engine tells the energy meters of a context. */
#ifndef WEIR_METER_H
#define WEIR_METER_H

#include "weir.h"

/* The context is about to use a real GPU, so from now on they read those too. */
weir_status meters_include_gpus(weir_context *context, weir_error *error);

#endif
