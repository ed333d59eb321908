/* Reads a command line with getopt_long, then checks it as a whole, so that wrong usage is found
 * before any work starts. */
#include "request.h"

#include "extensions.h"
#include "paths.h"
#include "study.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What getopt_long returns for an operand. For a long option it returns 0. */
#define OPERAND 1

static const option_id conflicts[][2] = {{OPTION_DIRECTED, OPTION_UNDIRECTED},
                                         {OPTION_HEADER, OPTION_NO_HEADER},
                                         {OPTION_ITERATIONS, OPTION_TOLERANCE},
                                         {OPTION_ITERATIONS, OPTION_MAX_ITERATIONS},
                                         {OPTION_SOURCE_COUNT, OPTION_SOURCES_GIVEN},
                                         {OPTION_TARGET, OPTION_TOP},
                                         {OPTION_SOURCE, OPTION_SOURCES},
                                         {OPTION_NEAREST, OPTION_PARENTS},
                                         {OPTION_NEAREST, OPTION_TARGET},
                                         {OPTION_WITHIN, OPTION_TARGET},
                                         {OPTION_PAIRS, OPTION_SOURCE},
                                         {OPTION_PAIRS, OPTION_SOURCES},
                                         {OPTION_PAIRS, OPTION_WITHIN},
                                         {OPTION_PAIRS, OPTION_NEAREST},
                                         {OPTION_PAIRS, OPTION_PARENTS},
                                         {OPTION_PAIRS, OPTION_TARGET},
                                         {OPTION_PAIRS, OPTION_TOP},
                                         {OPTION_PAIRS, OPTION_LABELS},
                                         {OPTION_PAIRS, OPTION_CHECKPOINT},
                                         {OPTION_KEPT_VERTICES, OPTION_LARGEST},
                                         {OPTION_QUIET, OPTION_VERBOSE}};

static weir_status refuse_option(const command_row *command, const char *word, int length,
                                 weir_error *error) {
    char others[256] = "";
    for (const command_row *other = command_table(); other->name; other++) {
        size_t used = strlen(others);
        if (command_option(other, word))
            snprintf(others + used, sizeof others - used, "%s%s", used ? ", " : " (it is for ",
                     other->name);
    }
    return WRONG_USAGE(error, "%s has no option %.*s%s%s",
                       command->algorithm ? command->algorithm->name : command->name, length, word,
                       others, *others ? ")" : "");
}

/* `code` is what getopt_long made of `word`. */
static weir_status take_option(struct request *request, const char *word, int code,
                               weir_error *error) {
    int length = (int)strcspn(word, "=");
    const option_row *option = command_option(request->command, word);
    if (!option)
        return refuse_option(request->command, word, length, error);
    if (code == ':')
        return WRONG_USAGE(error, "%s needs a value", word);
    if (code == '?')
        return WRONG_USAGE(error, "%.*s takes no value", length, word);
    /* Under `sim`, one --seed serves both the algorithm and the sample. */
    FOR_OPTIONS (each, request->command) {
        option_value *value = each->group == GROUP_OWN ? &request->own[each - request->command->own]
                                                       : &request->options[each - option_table];
        if (option_spelled(each, word))
            TRY(option_parse(each, optarg, value, error));
    }
    return WEIR_OK;
}

/* Gathers the operands at the front of `argv`, over words that were read already. */
static weir_status read_words(int argc, char **argv, struct request *request, weir_error *error) {
    struct option known[OPTION_COUNT + WEIR_MAX_PARAMETERS + 1] = {0}, *next = known;
    FOR_OPTIONS (option, request->command) {
        *next++ = (struct option){option->name, option->kind != TAKES_NOTHING, NULL, 0};
    }

    char **operands = argv + 1;
    request->operands = (const char *const *)operands;
    while (!request->options[OPTION_HELP].given) {
        char *word = argv[optind];
        int code = getopt_long(argc, argv, "-:ho:", known, NULL);
        if (code == -1)
            break;
        if (code == OPERAND)
            operands[request->operand_count++] = word;
        else
            TRY(take_option(request, word, code, error));
    }
    while (optind < argc)
        operands[request->operand_count++] = argv[optind++];
    return WEIR_OK;
}

/* Takes the algorithm off the operands of `sim`. */
static weir_status settle_subject(struct request *request, weir_error *error) {
    const command_row *command = request->subject = request->command;
    option_value *options = request->options, *device = &options[OPTION_DEVICE];
    if (command->operand != OPERAND_RUN || request->operand_count == 0)
        return WEIR_OK;
    const char *name = *request->operands++;
    request->operand_count--;
    if (command_find(name, &request->subject, NULL) != WEIR_OK || !request->subject->algorithm)
        return WRONG_USAGE(error, "sim needs %s, and \"%s\" is no such algorithm", command->usage,
                           name);
    if (device->given && device->chosen != WEIR_DEVICE_SIM)
        return WRONG_USAGE(error, "sim runs on a simulated GPU, not on --device %s", device->text);
    if (options[OPTION_SAMPLE].given && options[OPTION_SAMPLE].real == 0)
        return WRONG_USAGE(error, "--sample must be above 0");
    if (options[OPTION_GPU].given && value_device_model(device->text))
        return WRONG_USAGE(error, "--gpu and --device %s both name a GPU", device->text);
    device->given = true;
    device->chosen = WEIR_DEVICE_SIM;
    return WEIR_OK;
}

static weir_status check_form(const struct request *request, weir_error *error) {
    const command_row *command = request->subject;
    const option_value *options = request->options;
    if (command->operand == OPERAND_NONE && request->operand_count > 0)
        return WRONG_USAGE(error, "%s takes no argument, and \"%s\" is one", command->name,
                           request->operands[0]);
    if (command->operand != OPERAND_NONE && command->operand != OPERAND_STUDY &&
        request->operand_count == 0)
        return WRONG_USAGE(error, "%s needs %s", command->name, command->usage);
    if (request->operand_count > 1 && command->operand != OPERAND_INPUTS &&
        command->operand != OPERAND_GRAPH && command->operand != OPERAND_STUDY)
        return WRONG_USAGE(error, "\"%s\" is one argument too many for %s %s", request->operands[1],
                           command->name, command->usage);
    if (command->required != OPTION_COUNT && !options[command->required].given)
        return WRONG_USAGE(error, "--%s is missing from %s %s",
                           option_table[command->required].name, command->name, command->usage);
    if ((command->groups & GROUP_SEARCH) && !options[OPTION_SOURCE].given &&
        !options[OPTION_SOURCES].given && !options[OPTION_PAIRS].given)
        return WRONG_USAGE(error, "--source is missing from %s %s (or give --sources or --pairs)",
                           command->name, command->usage);
    if (options[OPTION_WITHIN].real < 0)
        return WRONG_USAGE(error, "--within takes a number from 0 up, not \"%s\"",
                           options[OPTION_WITHIN].text);
    for (size_t i = 0; i < LENGTH(conflicts); i++)
        if (options[conflicts[i][0]].given && options[conflicts[i][1]].given)
            return WRONG_USAGE(error, "--%s and --%s cannot be used together",
                               option_table[conflicts[i][0]].name,
                               option_table[conflicts[i][1]].name);
    if ((command->groups & GROUP_SUBGRAPH) && !options[OPTION_KEPT_VERTICES].given &&
        !options[OPTION_LARGEST].given)
        return WRONG_USAGE(error, "subgraph needs --keep FILE or --largest wcc|scc");
    if (options[OPTION_CHECKPOINT_EVERY].given && !options[OPTION_CHECKPOINT].given)
        return WRONG_USAGE(error, "--checkpoint-every needs --checkpoint FOLDER");
    if ((command->groups & GROUP_RESULT) && options[OPTION_DEVICE_MEMORY].given &&
        options[OPTION_DEVICE].given && options[OPTION_DEVICE].chosen == WEIR_DEVICE_CPU)
        return WRONG_USAGE(error, "--device-memory is not for --device cpu (--memory limits that)");
    if (options[OPTION_LABELS].given && request_result_format(request) == WEIR_GRAPHALYTICS)
        return WRONG_USAGE(error, "graphalytics output has no column for --labels");
    return WEIR_OK;
}

/* The name of an option that was given and is only for an import, or NULL. */
static const char *import_option(const struct request *request) {
    const option_value *options = request->options;
    bool reads_lists = options[OPTION_LABELS].given || options[OPTION_PERSONALIZE].given ||
                       options[OPTION_SOURCES].given || options[OPTION_PAIRS].given ||
                       options[OPTION_KEPT_VERTICES].given;
    bool builds = request->command->groups & GROUP_SUBGRAPH;
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (options[id].given && (option_table[id].group & GROUPS_IMPORT) &&
            !(builds && (id == OPTION_ORDER || id == OPTION_SHARD_SIZE)) &&
            !(id == OPTION_ENCODING && reads_lists))
            return option_table[id].name;
    return NULL;
}

static bool named_as_store(const char *path) {
    return path && strcmp(path_extension(path), "weir") == 0;
}

static weir_status refuse_stores(const struct request *request, weir_error *error) {
    for (size_t i = 0; i < request->operand_count; i++)
        if (weir_is_store(request->operands[i]))
            return WRONG_USAGE(error, "%s is a store already (weir import adds edges to one)",
                               request->operands[i]);
    return WEIR_OK;
}

/* The name counts too, or a store that was cut to nothing would import as an empty graph. */
static weir_status settle_graph(struct request *request, weir_error *error) {
    const char *path = request->operands[0], *option = import_option(request);
    if (request->operand_count > 1)
        return refuse_stores(request, error);
    request->reads_store = weir_is_store(path) || named_as_store(path);
    if (request->reads_store && option)
        return WRONG_USAGE(error, "--%s is for importing a file, and %s is a store", option, path);
    return WEIR_OK;
}

static weir_status settle_shape(struct request *request, weir_error *error) {
    const char *option = import_option(request);
    int shape;
    if (!choice_find(shape_choices, request->operands[0], &shape))
        return WRONG_USAGE(error, "generate makes %s, not \"%s\"", choice_join(shape_choices).text,
                           request->operands[0]);
    request->shape = (weir_shape)shape;
    request->writes_store = named_as_store(request->options[OPTION_OUTPUT].text);
    if (!request->writes_store && option)
        return WRONG_USAGE(error, "--%s is for building a store, with -o FILE.weir", option);
    return WEIR_OK;
}

static weir_status settle_study_device(struct request *request, weir_error *error) {
    option_value *options = request->options, *device = &options[OPTION_DEVICE];
    if (!device->given)
        *device = (option_value){.given = true, .chosen = WEIR_DEVICE_SIM};
    if (options[OPTION_GPU].given && value_device_model(device->text))
        return WRONG_USAGE(error, "--gpu and --device %s both name a GPU", device->text);
    if (device->chosen == WEIR_DEVICE_SIM)
        return WEIR_OK;
    if (!request->study->portable)
        return WRONG_USAGE(error, "%s runs on a simulated GPU, not on --device %s",
                           request->study->name, device->text);
    if (device->chosen != WEIR_DEVICE_OPENCL && device->chosen != WEIR_DEVICE_NUMBERED)
        return WRONG_USAGE(error, "a study runs on --device sim or opencl[:N], not on %s",
                           device->text);
    if (options[OPTION_GPU].given || options[OPTION_SET].given)
        return WRONG_USAGE(error, "--gpu and --set are for a simulated GPU, not for --device %s",
                           device->text);
    return WEIR_OK;
}

/* Takes the study off the operands, which leaves its input. */
static weir_status settle_study(struct request *request, weir_error *error) {
    option_value *options = request->options;
    TRY(study_check_built(error));
    for (option_id id = 0; request->operand_count == 0 && id < OPTION_COUNT; id++)
        if (options[id].given && (option_table[id].group & GROUP_STUDY))
            return WRONG_USAGE(error, "--%s needs a study's NAME", option_table[id].name);
    if (request->operand_count == 0)
        return WEIR_OK;
    const char *name = *request->operands++, *option = import_option(request);
    size_t count = --request->operand_count;
    if (!(request->study = study_find(name)))
        return WRONG_USAGE(error, "there is no study \"%s\" (weir study lists them)", name);
    TRY(settle_study_device(request, error));
    study_input input = request->study->input;
    if (input == INPUT_TEXT && count > 1)
        return WRONG_USAGE(error, "\"%s\" is one argument too many for study %s",
                           request->operands[1], name);
    if (options[OPTION_PATTERNS].given != (input == INPUT_TEXT && count > 0))
        return WRONG_USAGE(error, "a TEXT and --patterns go together, in study match");
    if (count == 0 || input == INPUT_TEXT)
        return option ? WRONG_USAGE(error, "--%s is for importing a graph or a matrix", option)
                      : WEIR_OK;
    if (options[OPTION_SIZE].given)
        return WRONG_USAGE(error, "--size is for default inputs, not for %s", *request->operands);
    if (input != INPUT_GRAPH && !options[OPTION_DUPLICATES].given)
        options[OPTION_DUPLICATES].chosen = WEIR_DUPLICATES_SUM;
    return settle_graph(request, error);
}

static weir_status settle_operands(struct request *request, weir_error *error) {
    switch (request->command->operand) {
    case OPERAND_INPUTS:
        request->writes_store = true;
        return WEIR_OK;
    case OPERAND_NONE:
        return WEIR_OK;
    case OPERAND_SHAPE:
        return settle_shape(request, error);
    case OPERAND_STUDY:
        return settle_study(request, error);
    case OPERAND_STORE:
        request->reads_store = true;
        if (path_is_standard(request->operands[0]))
            return WRONG_USAGE(error, "a store must be read from a file, not from standard input");
        return WEIR_OK;
    default:
        request->writes_store = request->command->groups & GROUP_SUBGRAPH;
        return settle_graph(request, error);
    }
}

static weir_status check_files(const struct request *request, weir_error *error) {
    const option_value *options = request->options;
    if (path_is_standard(options[request->writes_store ? OPTION_OUTPUT : OPTION_SAVE].text))
        return WRONG_USAGE(error, "a store must be written to a file, not to standard output");
    size_t standard_inputs = 0;
    for (size_t i = 0; i < request->operand_count; i++)
        standard_inputs += path_is_standard(request->operands[i]);
    for (option_id id = 0; id < OPTION_COUNT; id++)
        for (size_t i = 0; option_table[id].kind == TAKES_INPUT && i < options[id].path_count; i++)
            standard_inputs += path_is_standard(options[id].paths[i]);
    if (standard_inputs > 1)
        return WRONG_USAGE(error, "standard input (-) can be read only once");
    return WEIR_OK;
}

static weir_status set_coefficient(weir_meter_options *meter, const char *setting,
                                   weir_error *error) {
    const struct {
        const char *start;
        double *value;
    } keys[] = {{"cpu_watts=", &meter->cpu_watts},
                {"gpu_watts=", &meter->gpu_watts},
                {"read_joules_per_gb=", &meter->read_joules_per_gb}};
    for (size_t i = 0; i < LENGTH(keys); i++) {
        size_t length = strlen(keys[i].start);
        if (strncmp(setting, keys[i].start, length) == 0 &&
            value_real(setting + length, keys[i].value)) {
            *keys[i].value = literally(*keys[i].value);
            return WEIR_OK;
        }
    }
    return WRONG_USAGE(error,
                       "--energy takes cpu_watts=N, gpu_watts=N or read_joules_per_gb=N, with a "
                       "number from 0 up, not \"%s\"",
                       setting);
}

static weir_status settle_meter(struct request *request, weir_error *error) {
    weir_paths settings = request_paths(request, OPTION_ENERGY);
    request->meter = (weir_meter_options){.cpu_watts = WEIR_DEFAULT_CPU_WATTS,
                                          .gpu_watts = WEIR_DEFAULT_GPU_WATTS,
                                          .read_joules_per_gb = WEIR_DEFAULT_READ_JOULES_PER_GB,
                                          .sysfs = getenv("WEIR_SYSFS")};
    for (size_t i = 0; i < settings.count; i++)
        TRY(set_coefficient(&request->meter, settings.paths[i], error));
    return WEIR_OK;
}

static void spell_line(int argc, char **argv, struct request *request) {
    char *line = request->line;
    size_t length = (size_t)snprintf(line, sizeof request->line, "weir");
    for (int i = 0; i < argc && length < sizeof request->line; i++) {
        bool plain = *argv[i] && !strpbrk(argv[i], " \t\n'\"\\$`&|;<>()*?[]{}#~!");
        const char *quote = plain ? "" : strchr(argv[i], '\'') ? "\"" : "'";
        length += (size_t)snprintf(line + length, sizeof request->line - length, " %s%s%s", quote,
                                   argv[i], quote);
    }
    if (length >= sizeof request->line)
        memcpy(line + sizeof request->line - sizeof "...", "...", sizeof "...");
}

weir_status request_parse(int argc, char **argv, struct request *request, weir_error *error) {
    spell_line(argc, argv, request);
    TRY(command_find(argv[0], &request->command, error));
    request->narrowed = command_narrowed(request->command, argc - 1, argv + 1);
    request->command = &request->narrowed;
    TRY(read_words(argc, argv, request, error));
    if (request->options[OPTION_HELP].given)
        return WEIR_OK;
    TRY(settle_subject(request, error));
    TRY(check_form(request, error));
    TRY(settle_meter(request, error));
    TRY(settle_operands(request, error));
    TRY(check_files(request, error));
    return extensions_check(request, error);
}

void request_free(struct request *request) {
    for (option_id id = 0; id < OPTION_COUNT; id++)
        free(request->options[id].paths);
}

int request_format(const struct request *request, option_id option, const choice *extensions) {
    const char *path = request->options[OPTION_OUTPUT].text;
    int chosen = request->options[option].chosen;
    if (!request->options[option].given && path)
        choice_find(extensions, path_extension(path), &chosen);
    return chosen;
}

weir_format request_result_format(const struct request *request) {
    int named = request->options[OPTION_OUTPUT_FORMAT].given
                    ? WEIR_EXPORT_EDGES
                    : request_format(request, OPTION_EXPORT_FORMAT, export_extensions);
    return named == WEIR_EXPORT_PARQUET ? WEIR_PARQUET
           : named == WEIR_EXPORT_ARROW
               ? WEIR_ARROW
               : (weir_format)request_format(request, OPTION_OUTPUT_FORMAT, format_choices);
}

const char *request_gpu(const struct request *request) {
    const option_value *gpu = &request->options[OPTION_GPU];
    return gpu->given ? gpu->text : value_device_model(request->options[OPTION_DEVICE].text);
}

bool request_weighted(const struct request *request) {
    const option_row *own = request->subject->own;
    for (size_t i = 0; own[i].name; i++)
        if (strcmp(own[i].name, "weighted") == 0)
            return request->own[i].given;
    return request->options[OPTION_WEIGHTED_RANK].given;
}

void request_own_options(const struct request *request, void *options) {
    for (size_t i = 0; i < WEIR_MAX_PARAMETERS; i++) {
        const weir_parameter *parameter = &request->subject->algorithm->parameters[i];
        const option_value *value = &request->own[i];
        uint32_t narrow = (uint32_t)value->integer;
        const void *sources[] = {[WEIR_TAKES_NOTHING] = &value->given,
                                 [WEIR_TAKES_INTEGER] = parameter->size == sizeof narrow
                                                            ? (const void *)&narrow
                                                            : &value->integer,
                                 [WEIR_TAKES_POSITIVE] = &value->real,
                                 [WEIR_TAKES_CHOICE] = &value->chosen};
        if (value->given)
            memcpy((char *)options + parameter->offset, sources[parameter->takes], parameter->size);
    }
}

weir_paths request_paths(const struct request *request, option_id option) {
    return (weir_paths){request->options[option].paths, request->options[option].path_count};
}

weir_build_options request_build_options(const struct request *request) {
    const option_value *options = request->options;
    return (weir_build_options){
        .direction = options[OPTION_DIRECTED].given     ? WEIR_DIRECTED
                     : options[OPTION_UNDIRECTED].given ? WEIR_UNDIRECTED
                                                        : WEIR_DIRECTION_AUTO,
        .reverse = options[OPTION_REVERSE].given,
        .drop_loops = options[OPTION_DROP_LOOPS].given,
        .min_weight = options[OPTION_MIN_WEIGHT].real,
        .has_min_weight = options[OPTION_MIN_WEIGHT].given,
        .duplicates = (weir_duplicates)options[OPTION_DUPLICATES].chosen,
        .order = options[OPTION_ORDER].given ? (weir_order)options[OPTION_ORDER].chosen
                                             : WEIR_ORDER_AUTO,
        .shard_size = options[OPTION_SHARD_SIZE].integer,
    };
}
