/* What the Python package calls beside the public API. */
#ifndef WEIR_BRIDGE_H
#define WEIR_BRIDGE_H

#include "weir.h"

/* The command. `argv[0]` is a path that starts it again, as `weir bench` must. */
__attribute__((visibility("default"))) int weir_python_command(int argc, char **argv,
                                                               const weir_arrow_files *files);

#endif
