/* Prints what weir says of itself on standard output, from the tables of commands and options. */
#ifndef WEIR_CLI_HELP_H
#define WEIR_CLI_HELP_H

#include "commands.h"

/* What both --help and the manual page say. All but the first are whole lines. */
extern const char help_purpose[], help_usage[], help_graph[], help_conventions[], help_statuses[];

void help_overview(void);
void help_command(const command_row *command);
void help_manual(void);

/* For the scripts in completion/. `words` follow `weir` on a command line, and the last is being
 * typed. The first line is "files" if that may be a file's name, and else "words". Each other line
 * is a word that it may become, perhaps with a tab and a description. */
void help_complete(int count, char *const *words);

#endif
