/* Says what the word at a shell's cursor may become. The shells' own scripts know no command or
 * option, so they suit whichever weir is being typed. */
#include "help.h"

#include "bench.h"
#include "study.h"

#include <stdio.h>
#include <string.h>

typedef struct line {
    const command_row *command;
    const study *study;        /* that `study` names, or NULL */
    const option_row *waiting; /* for its value, or NULL */
    size_t operands;
    bool options_ended;
    const char *word; /* at the cursor */
    int kept;         /* how much of that is `--option=` */
} line;

/* `description` may be NULL. */
static void offer(const line *line, const char *prefix, const char *name, const char *description) {
    char word[128];
    snprintf(word, sizeof word, "%.*s%s%s", line->kept, line->word, prefix, name);
    if (strncmp(word, line->word, strlen(line->word)) == 0)
        printf("%s%s%s\n", word, description ? "\t" : "", description ? description : "");
}

static void offer_choices(const line *line, const choice *choices) {
    for (; choices && choices->name; choices++)
        offer(line, "", choices->name, NULL);
}

static void offer_names(const line *line, const char *prefix, const char *(*name)(size_t number)) {
    for (size_t number = 0; name(number); number++)
        offer(line, prefix, name(number), NULL);
}

static void offer_commands(const line *line, bool only_algorithms) {
    for (const command_row *command = command_table(); command->name; command++)
        if (!only_algorithms || command->algorithm)
            offer(line, "", command->name, command->summary);
}

static void offer_trials(const line *line, const study *study) {
    for (size_t i = 0; i < MOST_VARIANTS && study->variants[i].name; i++)
        offer(line, "", study->variants[i].name, "a variant");
    for (size_t i = 0; i < MOST_WORKLOADS && study->workloads[i].name; i++)
        offer(line, "", study->workloads[i].name, "a workload");
}

static void offer_values(const line *line, const option_row *option) {
    option_id id = option->group == GROUP_OWN ? OPTION_COUNT : (option_id)(option - option_table);
    puts(option_names_files(option) || option->kind == TAKES_PATH ? "files" : "words");
    offer_choices(line, option->choices);
    if (option->kind == TAKES_DEVICE) {
        offer_choices(line, device_choices);
        if (strchr(line->word, ':'))
            offer_names(line, "sim:", weir_sim_gpu_name);
    }
    if (id == OPTION_GPU)
        offer_names(line, "", weir_sim_gpu_name);
    if (id == OPTION_INPUT_FORMAT)
        offer_names(line, "", weir_import_format_name);
    if (id == OPTION_PEER)
        offer_names(line, "", bench_peer_name);
    if (id == OPTION_ALGORITHM)
        offer_names(line, "", bench_algorithm_name);
    if (id == OPTION_ONLY && line->study)
        offer_trials(line, line->study);
}

static void offer_options(const line *line) {
    puts("words");
    FOR_OPTIONS (option, line->command) {
        offer(line, "--", option->name, option->help);
    }
}

static void offer_operands(const line *line) {
    operand_kind kind = line->command->operand;
    bool named = line->operands == 0 && (kind == OPERAND_RUN || kind == OPERAND_STUDY);
    puts(named || kind == OPERAND_SHAPE || kind == OPERAND_NONE ? "words" : "files");
    if (line->operands > 0)
        return;
    if (kind == OPERAND_RUN)
        offer_commands(line, true);
    if (kind == OPERAND_SHAPE)
        offer_choices(line, shape_choices);
    for (const study *const *row = study_table; kind == OPERAND_STUDY && *row; row++)
        offer(line, "", (*row)->name, (*row)->summary);
}

static bool is_option(const line *line, const char *word) {
    return !line->options_ended && !line->waiting && *word == '-';
}

/* As request.c would read it, but nothing is wrong with a line that is not finished. */
static void pass_word(line *line, const char *word) {
    if (is_option(line, word) && word[1]) {
        const option_row *option = command_option(line->command, word);
        line->options_ended = strcmp(word, "--") == 0;
        line->waiting = option_waits(option, word) ? option : NULL;
    } else if (line->waiting) {
        line->waiting = NULL;
    } else if (line->operands++ == 0) {
        line->study = study_find(word);
    }
}

void help_complete(int count, char *const *words) {
    line line = {.word = count > 0 ? words[count - 1] : ""};
    if (count < 2 || command_find(*words, &line.command, NULL) != WEIR_OK) {
        puts("words");
        if (count < 2 || (count == 2 && strcmp(*words, "help") == 0))
            offer_commands(&line, false);
        for (const choice *query = query_choices; count < 2 && query->name; query++)
            if (*line.word && query->value != QUERY_COMPLETE)
                offer(&line, "", query->name, NULL);
        return;
    }
    const command_row narrowed = command_narrowed(line.command, count - 2, words + 1);
    line.command = &narrowed;
    for (int i = 1; i < count - 1; i++)
        pass_word(&line, words[i]);
    const char *equals = strchr(line.word, '=');
    if (is_option(&line, line.word) && equals) {
        line.waiting = command_option(line.command, line.word);
        line.kept = (int)(equals + 1 - line.word);
    }
    if (line.waiting)
        offer_values(&line, line.waiting);
    else if (is_option(&line, line.word))
        offer_options(&line);
    else
        offer_operands(&line);
}
