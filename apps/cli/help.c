/* Lays out --help. The words about each command and option are in their tables. */
#include "help.h"

#include <stdio.h>

#define HELP_COLUMN 30

const char help_purpose[] = "runs graph algorithms from disk, within a memory budget";
const char help_usage[] = "  weir COMMAND [ARGUMENT...] [OPTION...]\n"
                          "  weir help [COMMAND]\n"
                          "  weir --version | --manual\n";
const char help_graph[] =
    "GRAPH is a store, or whatever `weir import` reads: files, a folder of parts, or - for\n"
    "standard input. Those are imported first, and take the import options.\n";
const char help_conventions[] =
    "Results go to standard output or to -o, and notes and progress to standard error. An\n"
    "algorithm writes `id<TAB>value` for every vertex, or on a terminal the top ten. Options\n"
    "go anywhere after the command, and are spelled in full. An option's default is in\n"
    "parentheses. A SIZE is in bytes, or in K, M, G or T, which are powers of 1024.\n";
const char help_statuses[] =
    "The exit status is 0 when done, 1 on failure and 2 for wrong usage.\n";

void help_overview(void) {
    printf("weir %s.\n\nUsage:\n%s\nCommands:\n", help_purpose, help_usage);
    for (const command_row *command = command_table(); command->name; command++)
        printf("  %-13s%s\n", command->name, command->summary);
    printf("\nExamples:\n"
           "  weir pagerank links.txt --top 20\n"
           "  weir import links.txt -o links.weir --memory 1G\n"
           "  weir sssp links.weir --source 1 --target 13\n\n"
           "%s%s`weir COMMAND --help` lists a command's options, with examples.\n",
           help_conventions, help_statuses);
}

static void print_option(const option_row *option) {
    int width = printf("  ");
    if (option->letter)
        width += printf("-%c, ", option->letter);
    width += printf("--%s", option->name);
    if (option->kind != TAKES_NOTHING)
        width += printf(" %s", option_value_form(option).text);
    if (width + 2 > HELP_COLUMN) {
        putchar('\n');
        width = 0;
    }
    printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
}

static void print_options(const command_row *command, unsigned groups, const char *heading) {
    if (!(groups & (command->groups | GROUP_COMMON)))
        return;
    printf("\n%s:\n", heading);
    FOR_OPTIONS (option, command) {
        if (option->group & groups)
            print_option(option);
    }
}

void help_command(const command_row *command) {
    printf("Usage: weir %s %s [OPTION...]\n\n%s", command->name, command->usage,
           command->description);
    if (command->operand == OPERAND_GRAPH || command->operand == OPERAND_RUN)
        printf("\n%s", help_graph);
    print_options(command, ~(unsigned)(GROUPS_IMPORT | GROUP_COMMON), "Options");
    print_options(command, GROUPS_IMPORT, "Import options");
    print_options(command, GROUP_COMMON, "Common options");
    printf("\nExamples:\n%s", command->examples);
}
