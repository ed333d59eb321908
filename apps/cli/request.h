/* A command line, parsed and checked. Its strings are those of `argv`. */
#ifndef WEIR_CLI_REQUEST_H
#define WEIR_CLI_REQUEST_H

#include "commands.h"

struct request {
    const command_row *command; /* `narrowed`, or NULL until the command is known */
    command_row narrowed;
    const command_row *subject; /* the algorithm that `sim` names, or else the command again */
    const struct study *study;  /* that `study` names, or NULL */
    const char *const *operands;
    size_t operand_count;
    option_value options[OPTION_COUNT];
    option_value own[WEIR_MAX_PARAMETERS]; /* the algorithm's parameters */
    char line[2048];                       /* for people to read, cut to fit */
    weir_shape shape;
    bool reads_store;                    /* the operand is a store */
    bool writes_store;                   /* -o is a store */
    weir_meter_options meter;            /* from --energy and WEIR_SYSFS */
    const weir_arrow_files *arrow_files; /* the host's, or NULL; parsing leaves it as it is */
};

/* `argv` starts at the command's name, and is rearranged. Once --help is met, the rest of the line
 * is neither read nor checked. */
weir_status request_parse(int argc, char **argv, struct request *request, weir_error *error);

/* For a request that started zeroed, whether or not it was parsed. */
void request_free(struct request *request);

/* What a format option chose, or else what -o's extension stands for, or else 0. */
int request_format(const struct request *request, option_id option, const choice *extensions);
weir_format request_result_format(const struct request *request);

/* The simulated GPU that --gpu or --device names, or NULL. */
const char *request_gpu(const struct request *request);

/* Whether --weighted was given to an algorithm. */
bool request_weighted(const struct request *request);

/* Sets the parameters that were given, in a struct of the algorithm's options. */
void request_own_options(const struct request *request, void *options);

weir_paths request_paths(const struct request *request, option_id option);
weir_build_options request_build_options(const struct request *request);

#endif
