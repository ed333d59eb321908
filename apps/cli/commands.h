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
    const weir_algorithm *algorithm; /* if it is one */
} command_row;

/* It ends with a NULL name. */
const command_row *command_table(void);

/* What may stand in a command's place, to ask about weir itself. */
enum { QUERY_HELP, QUERY_VERSION, QUERY_MANUAL, QUERY_COMPLETE };
extern const choice query_choices[];

weir_status command_find(const char *name, const command_row **command, weir_error *error);
bool command_takes(const command_row *command, const option_row *option);

/* The command's option that a word such as -o, --top or --top=3 spells, or NULL. */
const option_row *command_option(const command_row *command, const char *word);

/* Of the options of `sim`, whether this one goes with the algorithm. */
bool sim_takes(const command_row *algorithm, const option_row *option);

weir_status command_import(struct job *job, weir_error *error);
weir_status command_analyze(struct job *job, weir_error *error);
weir_status command_sim(struct job *job, weir_error *error);
weir_status command_study(struct job *job, weir_error *error);
weir_status command_bench(struct job *job, weir_error *error);
weir_status command_info(struct job *job, weir_error *error);
weir_status command_verify(struct job *job, weir_error *error);
weir_status command_export(struct job *job, weir_error *error);
weir_status command_generate(struct job *job, weir_error *error);
weir_status command_devices(struct job *job, weir_error *error);

#endif
