/* The commands: what each takes, and what --help says of it. */
#include "commands.h"

#include <string.h>

#define GROUPS_ALGORITHM (GROUP_RESULT | GROUPS_IMPORT)

/* The algorithms follow the first of these. */
static const command_row own_commands[] = {
    {"import", OPERAND_INPUTS, GROUP_READ | GROUP_BUILD, OPTION_OUTPUT, "INPUT... -o STORE",
     "turn graph files into a store",
     "Builds one store from files, folders of parts, or - for standard input. Edge lists,\n"
     "CSV, Matrix Market, KONECT, DIMACS, PACE, METIS and Graphalytics are recognised, also\n"
     "in gzip, bzip2, xz, zstd, tar and zip; so is WebGraph's NAME.graph, by the\n"
     "NAME.properties beside it. With --format it reads adjacency, binary32 and\n"
     "binary64 too. Edges are directed unless the file or --undirected says otherwise.\n"
     "A store is an input too: alone to upgrade it, or beside files to add their edges.\n",
     "  weir import links.txt -o links.weir\n"
     "  weir import roads.csv.gz --undirected --columns from,to,km -o roads.weir\n"
     "  weir import edges/ --vertices hosts/ -o web.weir\n",
     .run = command_import},
    {"subgraph", OPERAND_GRAPH, GROUP_SUBGRAPH | GROUP_READ | GROUP_BUILD, OPTION_OUTPUT,
     "GRAPH (--keep FILE | --largest wcc|scc) -o STORE", "keep some vertices and their edges",
     "Builds the store of some vertices and of all the edges among them. FILE has an id on\n"
     "each line, or is a result that weir wrote. --order and --shard-size arrange\n"
     "the new store.\n",
     "  weir subgraph links.weir --largest scc -o core.weir\n"
     "  weir pagerank links.weir --top 100 | weir subgraph links.weir --keep - -o best.weir\n",
     .run = command_subgraph},
    {"sim", OPERAND_RUN, GROUP_SIM | GROUP_PAGERANK | GROUP_SEARCH | GROUPS_ALGORITHM, OPTION_COUNT,
     "ALGORITHM GRAPH", "run an algorithm on a simulated GPU",
     "Runs an algorithm's own kernels on a simulated GPU, and shows where the cycles and\n"
     "the energy would go. It takes the algorithm's options, and writes the result only\n"
     "for -o, --top or --target. Only the dense rounds of pagerank, bfs and sssp run on a\n"
     "GPU. It needs clang. The GPU is an a100 unless --gpu names another.\n",
     "  weir sim pagerank links.weir --iterations 2 --gpu h100 --report links.html\n"
     "  weir sim bfs links.weir --source 1 --set sms=54 --set l2_ways=8\n"
     "  weir sim pagerank links.weir --iterations 1 --sweep l1_bytes=32768,65536,131072\n"
     "  weir sim pagerank large.weir --iterations 1 --sample 0.05 --stats stats.json\n",
     .run = command_sim},
    {"study", OPERAND_STUDY, GROUP_STUDY | GROUP_INFO | GROUPS_IMPORT, OPTION_COUNT,
     "[NAME [INPUT...]]", "measure a technique for irregular work on a GPU",
     "Runs a technique and its baseline on the same work, checks both on the CPU, and shows\n"
     "their figures side by side. Without NAME it lists the studies and what each takes. A\n"
     "GRAPH or MATRIX is a store, or whatever `weir import` reads; without one there is a\n"
     "default. The GPU is a simulated c2050 unless --gpu names another. The studies that\n"
     "need no new hardware also run on a real device, with --device opencl[:N].\n",
     "  weir study taskpool links.txt --report taskpool.html\n"
     "  weir study spmv matrix.mtx --gpu a100 --only csr --only expanded --json\n"
     "  weir study match book.txt --patterns words.txt --device opencl\n",
     .run = command_study},
    {"bench", OPERAND_GRAPH, GROUP_BENCH | GROUP_INFO | GROUPS_IMPORT, OPTION_COUNT, "GRAPH",
     "compare time, memory and energy with other engines",
     "Runs the algorithms on each device and budget, and on each peer, with the same graph,\n"
     "sources and passes, and checks the answers. The peers are gap=FOLDER, gridgraph=FOLDER,\n"
     "igraph, networkit and scipy (each also as NAME=PYTHON), or a description's file.\n",
     "  weir bench links.txt --drop-loops --peer igraph --peer scipy --report links.html\n"
     "  weir bench links.weir --memory 512M --memory 4G --peer gap=gapbs --keep inputs\n"
     "  weir bench links.weir --device cpu --device opencl --algorithm pagerank --json\n",
     .run = command_bench},
    {"info", OPERAND_GRAPH, GROUP_INFO | GROUPS_IMPORT, OPTION_COUNT, "GRAPH", "describe a graph",
     "Says what a graph holds, how it was imported, how large its store is, and how much\n"
     "memory each algorithm needs.\n",
     "  weir info links.txt\n"
     "  weir info links.weir --json\n",
     .run = command_info},
    {"verify", OPERAND_STORE, 0, OPTION_COUNT, "STORE", "check a store for damage",
     "Reads a whole store and checks every checksum and structure.\n", "  weir verify links.weir\n",
     .run = command_verify},
    {"export", OPERAND_STORE, GROUP_EXPORT, OPTION_COUNT, "STORE", "write a store as text",
     "Writes an edge list, CSV, Matrix Market or METIS file that imports as the same graph.\n"
     "The first two cannot hold a vertex with no edge, and the last two number the vertices\n"
     "from 1: --save-vertices keeps what would be lost.\n",
     "  weir export links.weir | head\n"
     "  weir export links.weir -o edges.txt --save-vertices ids.txt\n"
     "  weir export links.weir -o links.mtx --save-vertices ids.txt\n",
     .run = command_export},
    {"generate", OPERAND_SHAPE, GROUP_GENERATE | GROUP_BUILD, OPTION_SCALE,
     "kronecker|uniform|grid --scale N", "make a synthetic graph",
     "Writes an edge list: Kronecker with the Graph500 parameters, uniformly random, or a\n"
     "grid. With -o FILE.weir it builds an undirected store instead, and only then takes\n"
     "the import options below.\n",
     "  weir generate kronecker --scale 16 -o kronecker.weir\n"
     "  weir generate grid --scale 10 --weighted | weir sssp - --undirected --source 0\n",
     .run = command_generate},
    {"devices", OPERAND_NONE, GROUP_DEVICES | GROUP_INFO, OPTION_COUNT, "[--check] [--json]",
     "list the CPU, OpenCL devices and simulated GPUs",
     "Lists what --device can name. `auto` uses accelerators that have passed a check, when a\n"
     "job repays starting them, and `hybrid` uses the CPU and every device. --check tests each\n"
     "OpenCL device against known answers and times it, or only that of --device opencl:N. It\n"
     "exits with 1 if one is wrong or fails, and `auto` remembers the outcome.\n",
     "  weir devices\n"
     "  weir pagerank links.weir --device opencl:0 --device-memory 4G\n",
     .run = command_devices},
    {0}};

static command_row algorithm_command(const weir_algorithm *algorithm) {
    return (command_row){algorithm->name,
                         OPERAND_GRAPH,
                         GROUPS_ALGORITHM | (algorithm->takes_pagerank ? GROUP_PAGERANK : 0U) |
                             (algorithm->takes_search ? GROUP_SEARCH : 0U),
                         OPTION_COUNT,
                         algorithm->takes_search ? "GRAPH --source ID" : "GRAPH",
                         algorithm->summary,
                         algorithm->description,
                         algorithm->examples,
                         command_analyze,
                         .algorithm = algorithm};
}

static void add_parameters(command_row *command) {
    static const option_kind kinds[] = {[WEIR_TAKES_NOTHING] = TAKES_NOTHING,
                                        [WEIR_TAKES_INTEGER] = TAKES_INTEGER,
                                        [WEIR_TAKES_POSITIVE] = TAKES_POSITIVE,
                                        [WEIR_TAKES_CHOICE] = TAKES_CHOICE};
    for (size_t i = 0; i < WEIR_MAX_PARAMETERS; i++) {
        const weir_parameter *own = &command->algorithm->parameters[i];
        command->own[i] =
            (option_row){own->name, GROUP_OWN,  kinds[own->takes], own->placeholder,
                         own->help, own->least, own->most,         .choices = own->choices};
    }
}

const command_row *command_table(void) {
    static command_row table[LENGTH(own_commands) + WEIR_MAX_ALGORITHMS];
    if (table->name)
        return table;
    command_row *next = table;
    *next++ = *own_commands;
    for (size_t number = 0; weir_algorithm_at(number); number++) {
        *next = algorithm_command(weir_algorithm_at(number));
        add_parameters(next++);
    }
    memcpy(next, own_commands + 1, sizeof own_commands - sizeof *own_commands);
    return table;
}

const choice query_choices[] = {{"help", QUERY_HELP},
                                {"--help", QUERY_HELP},
                                {"-h", QUERY_HELP},
                                {"--version", QUERY_VERSION},
                                {"--manual", QUERY_MANUAL},
                                {"--complete", QUERY_COMPLETE},
                                {0}};

weir_status command_find(const char *name, const command_row **command, weir_error *error) {
    for (const command_row *row = command_table(); row->name; row++) {
        if (strcmp(row->name, name) == 0) {
            *command = row;
            return WEIR_OK;
        }
    }
    if (name[0] == '-')
        return WRONG_USAGE(error, "a command must come before %s", name);
    return WRONG_USAGE(error, "there is no command \"%s\"", name);
}

/* A command's own option takes the place of a common one with its name. */
static bool takes(const command_row *command, const option_row *option) {
    if (option->group != GROUP_COMMON)
        return option->group & command->groups;
    for (const option_row *own = option_table; own < option_table + OPTION_COUNT; own++)
        if ((own->group & command->groups) && strcmp(own->name, option->name) == 0)
            return false;
    return true;
}

const option_row *command_next(const command_row *command, const option_row *option) {
    const option_row *next = option ? option + 1 : command->own;
    if (!option || option->group == GROUP_OWN) {
        if (next->name)
            return next;
        next = option_table;
    }
    while (next < option_table + OPTION_COUNT && !takes(command, next))
        next++;
    return next < option_table + OPTION_COUNT ? next : NULL;
}

/* Abbreviations do not count: a script that used one would break when an option is added. */
bool option_spelled(const option_row *option, const char *word) {
    if (word[1] != '-')
        return word[1] == option->letter;
    size_t length = strcspn(word + 2, "=");
    return length == strlen(option->name) && memcmp(word + 2, option->name, length) == 0;
}

bool option_waits(const option_row *option, const char *word) {
    bool whole = word[1] == '-' ? strchr(word, '=') != NULL : word[2] != '\0';
    return option && option->kind != TAKES_NOTHING && !whole;
}

const option_row *command_option(const command_row *command, const char *word) {
    FOR_OPTIONS (option, command) {
        if (option_spelled(option, word))
            return option;
    }
    return NULL;
}

/* The first operand of `sim`, which may follow the options of any algorithm. */
static const char *first_operand(const command_row *sim, int count, char *const *words) {
    for (int i = 0; i < count; i++) {
        if (words[i][0] != '-' || !words[i][1])
            return words[i];
        const option_row *option = command_option(sim, words[i]);
        for (const command_row *other = command_table(); !option && other->name; other++)
            option = other->algorithm ? command_option(other, words[i]) : NULL;
        i += option_waits(option, words[i]);
    }
    return "";
}

command_row command_narrowed(const command_row *command, int count, char *const *words) {
    command_row narrowed = *command;
    const command_row *subject = command;
    if (command->operand == OPERAND_RUN)
        (void)command_find(first_operand(command, count, words), &subject, NULL);
    if (subject != command && subject->algorithm) {
        narrowed.algorithm = subject->algorithm;
        narrowed.groups = GROUP_SIM | subject->groups;
        memcpy(narrowed.own, subject->own, sizeof narrowed.own);
    }
    return narrowed;
}
