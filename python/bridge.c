#include "bridge.h"

#include "run.h"

#include <errno.h>

int weir_python_command(int argc, char **argv, const weir_arrow_files *files) {
    char *interpreter = program_invocation_name;
    program_invocation_name = argv[0];
    int status = weir_command(argc, argv, files);
    program_invocation_name = interpreter;
    return status;
}
