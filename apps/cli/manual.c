/* Lays out the manual page in roff, with the same words as --help. */
#include "help.h"

#include <stdio.h>

/* These are listed once, under OPTIONS, and the others under their commands. */
static const choice shared_groups[] = {{"Algorithm options", GROUP_RESULT},
                                       {"Import options: reading a file", GROUP_READ},
                                       {"Import options: building a store", GROUP_BUILD},
                                       {"Import options: keeping the store", GROUP_SAVE},
                                       {"Common options", GROUP_COMMON}};

static const char closing_sections[] =
    ".SH ENVIRONMENT\n"
    ".TP\n.B TMPDIR\n"
    "Where scratch files go when no store is being written, unless it is in RAM.\n"
    ".TP\n.B XDG_CACHE_HOME\n"
    "Compiled OpenCL kernels, and the outcomes of checks, are kept in its folder\n.IR weir ,\n"
    "or else in\n.IR \\(ti/.cache/weir .\n"
    ".TP\n.B WEIR_SIM_CLANG\n"
    "The clang that compiles kernels for the simulator.\n"
    ".TP\n.B WEIR_SYSFS\n"
    "The folder in which to look for energy counters, instead of\n.IR /sys .\n"
    ".SH SEE ALSO\n"
    ".I weir.h\n"
    "describes the C library. The pages in\n.I share/doc/weir/docs\n"
    "describe the file formats, the JSON keys, the devices and the simulator.\n";

/* As roff must have it to be copied into a shell. Words in `backquotes` are bold. */
static void put_text(const char *text) {
    bool bold = false;
    for (const char *next = text; *next; next++) {
        bool opens_line = next == text || next[-1] == '\n';
        if (*next == '`')
            fputs((bold = !bold) ? "\\fB" : "\\fP", stdout);
        else if (*next == '.' && opens_line)
            fputs("\\&.", stdout);
        else if (*next == '-')
            fputs("\\-", stdout);
        else if (*next == '\\')
            fputs("\\e", stdout);
        else if (*next == '\'')
            fputs("\\(aq", stdout);
        else if (*next == '^')
            fputs("\\(ha", stdout);
        else
            putchar(*next);
    }
}

static void put_between(const char *before, const char *text, const char *after) {
    fputs(before, stdout);
    put_text(text);
    fputs(after, stdout);
}

static void put_options(const command_row *command, unsigned groups) {
    FOR_OPTIONS (option, command) {
        if (!(option->group & groups))
            continue;
        fputs(".TP\n\\fB", stdout);
        if (option->letter)
            printf("\\-%c, ", option->letter);
        put_between("\\-\\-", option->name, "\\fP");
        if (option->kind != TAKES_NOTHING)
            put_between(" \\fI", option_value_form(option).text, "\\fP");
        put_between("\n", option->help, "\n");
    }
}

static void put_command(const command_row *command) {
    unsigned own = command->operand == OPERAND_RUN ? GROUP_SIM : command->groups;
    for (size_t i = 0; i < LENGTH(shared_groups); i++)
        own &= ~(unsigned)shared_groups[i].value;
    printf(".SS weir %s", command->name);
    put_between(" ", command->usage, "\n");
    put_text(command->description);
    put_options(command, own | GROUP_OWN);
    put_between(".PP\n.EX\n", command->examples, ".EE\n");
}

static void put_shared_group(const char *heading, unsigned group) {
    const char *before = "For ";
    printf(".SS %s\n", heading);
    for (const command_row *command = command_table(); command->name; command++)
        if (command->groups & group) {
            printf("%s\\fB%s\\fP", before, command->name);
            before = ", ";
        }
    puts(group == GROUP_COMMON ? "For every command." : ".");
    put_options(&(command_row){.groups = group & ~(unsigned)GROUP_COMMON}, group);
}

void help_manual(void) {
    puts(".TH WEIR 1 \"\" \"weir " WEIR_VERSION "\" \"User Commands\"\n.nr HY 0\n.nh\n.ad l");
    put_between(".SH NAME\nweir \\- ", help_purpose, "\n");
    put_between(".SH SYNOPSIS\n.nf\n", help_usage, ".fi\n");
    puts(".SH DESCRIPTION\nThe commands are:\n.PP\n.PD 0");
    for (const command_row *command = command_table(); command->name; command++) {
        printf(".TP 13\n.B %s\n", command->name);
        put_between("", command->summary, "\n");
    }
    put_between(".PD\n.PP\n", help_graph, "");
    put_between(".PP\n", help_conventions, "");
    puts(".SH COMMANDS");
    for (const command_row *command = command_table(); command->name; command++)
        put_command(command);
    puts(".SH OPTIONS");
    for (size_t i = 0; i < LENGTH(shared_groups); i++)
        put_shared_group(shared_groups[i].name, (unsigned)shared_groups[i].value);
    put_between(".SH EXIT STATUS\n", help_statuses, closing_sections);
}
