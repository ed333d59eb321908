/* The table of commands, and the functions that carry them out. */
#ifndef WEIR_CLI_COMMANDS_H
#define WEIR_CLI_COMMANDS_H

#include "options.h"

struct job;

/* What a command's operands are. */
typedef enum operand_kind {
    OPERAND_INPUTS, /* one or more files; -o is then a store */
    OPERAND_GRAPH,  /* a store, or files to import first */
    OPERAND_RUN,    /* an algorithm, and then its graph */
    OPERAND_STUDY,  /* perhaps a study, and then perhaps its input */
    OPERAND_STORE,
    OPERAND_SHAPE,
    OPERAND_NONE
} operand_kind;

typedef struct command_row {
    const char *name;
    operand_kind operand;
    unsigned groups;         /* of options, besides GROUP_COMMON */
    option_id required;      /* OPTION_COUNT if none is */
    const char *usage;       /* what follows the name */
    const char *summary;     /* one line */
    const char *description; /* whole lines, as are the examples */
    const char *examples;
    weir_status (*run)(struct job *job, weir_error *error);
    const weir_algorithm *algorithm;         /* if it is one, or `sim` narrowed to one */
    option_row own[WEIR_MAX_PARAMETERS + 1]; /* its parameters, up to a NULL name */
} command_row;

/* It ends with a NULL name. */
const command_row *command_table(void);

/* What may stand in a command's place, to ask about weir itself. */
enum { QUERY_HELP, QUERY_VERSION, QUERY_MANUAL, QUERY_COMPLETE };
extern const choice query_choices[];

weir_status command_find(const char *name, const command_row **command, weir_error *error);

/* The command's option after `option`, or its first after NULL; NULL follows the last. */
const option_row *command_next(const command_row *command, const option_row *option);

#define FOR_OPTIONS(option, command)                                                               \
    for (const option_row *(option) = NULL; ((option) = command_next(command, option));)

/* Whether a word such as -o, --top or --top=3 spells the option. */
bool option_spelled(const option_row *option, const char *word);

/* Whether the word after one that spells the option, which may be NULL, is its value. */
bool option_waits(const option_row *option, const char *word);

/* The first of the command's options that the word spells, or NULL. */
const option_row *command_option(const command_row *command, const char *word);

/* The command, given the `count` words that follow its name. If it is `sim` and they name an
 * algorithm, it has that one's options. */
command_row command_narrowed(const command_row *command, int count, char *const *words);

weir_status command_import(struct job *job, weir_error *error);
weir_status command_analyze(struct job *job, weir_error *error);
weir_status command_subgraph(struct job *job, weir_error *error);
weir_status command_sim(struct job *job, weir_error *error);
weir_status command_study(struct job *job, weir_error *error);
weir_status command_bench(struct job *job, weir_error *error);
weir_status command_info(struct job *job, weir_error *error);
weir_status command_verify(struct job *job, weir_error *error);
weir_status command_export(struct job *job, weir_error *error);
weir_status command_generate(struct job *job, weir_error *error);
weir_status command_devices(struct job *job, weir_error *error);

#endif
