/* The options, and the check of a value against its option's row. */
#include "options.h"

#include "bench.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEVICE_CHOICES "auto|cpu|opencl[:N]|hybrid|sim[:MODEL]"

const option_row option_table[OPTION_COUNT] = {
    [OPTION_GPU] = {"gpu", GROUP_SIM | GROUP_STUDY, TAKES_PATH, "MODEL",
                    .help = "one that `weir devices` lists, or a file"},
    [OPTION_MODEL] = {"model", GROUP_SIM, TAKES_CHOICE,
                      .help = "simulate every cycle, or estimate sooner (cycle)",
                      .choices = model_choices},
    [OPTION_SET] = {"set", GROUP_SIM | GROUP_STUDY, TAKES_SETTING, "KEY=VALUE",
                    "change a parameter of the GPU; repeatable", .repeats = true},
    [OPTION_SWEEP] = {"sweep", GROUP_SIM, TAKES_SETTING, "KEY=V1,V2,...",
                      "compare cache designs, by sdam; repeatable", .repeats = true},
    [OPTION_SAMPLE] = {"sample", GROUP_SIM, TAKES_FRACTION, "FRACTION",
                       .help = "time this share of the work-groups (1)"},
    [OPTION_SAMPLE_SEED] = {"seed", GROUP_SIM, TAKES_INTEGER, "N", "chooses that sample (0)",
                            .most = UINT64_MAX},

    [OPTION_CHART] = {"chart", GROUP_BENCH, TAKES_OUTPUT, "FILE.svg",
                      .help = "also draw the throughput as a picture"},
    [OPTION_PEER] = {"peer", GROUP_BENCH, TAKES_PATH, "NAME|FILE[=HOME]",
                     "another engine to run; repeatable", .repeats = true},
    [OPTION_ALGORITHM] = {"algorithm", GROUP_BENCH, TAKES_TEXT, "NAME",
                          "run this one; repeatable (pagerank, bfs, sssp, wcc)", .repeats = true},
    [OPTION_DEVICES] = {"device", GROUP_BENCH, TAKES_DEVICE, DEVICE_CHOICES,
                        "for weir's rows; repeatable (auto)", .repeats = true},
    [OPTION_BUDGETS] = {"memory", GROUP_BENCH, TAKES_SIZE, "SIZE",
                        "a budget; repeatable (half of what is free)", .least = 1,
                        .most = INT64_MAX, .repeats = true},
    [OPTION_THREAD_COUNTS] = {"threads", GROUP_BENCH, TAKES_INTEGER, "N",
                              "repeatable; peers get the most (one for each CPU)", .least = 1,
                              .most = WEIR_MAX_THREADS, .repeats = true},
    [OPTION_PASSES] = {"iterations", GROUP_BENCH, TAKES_INTEGER, "N", "PageRank's passes (10)",
                       .least = 1, .most = INT32_MAX},
    [OPTION_SOURCE_COUNT] = {"sources", GROUP_BENCH, TAKES_INTEGER, "N",
                             "draw N from the largest component (8)", .least = 1,
                             .most = BENCH_MAX_SOURCES},
    [OPTION_SOURCES_GIVEN] = {"source", GROUP_BENCH, TAKES_TEXT, "ID",
                              "start from this vertex instead; repeatable", .repeats = true},
    [OPTION_RUNS] = {"runs", GROUP_BENCH, TAKES_INTEGER, "N", "how often to time everything (3)",
                     .least = 1, .most = BENCH_MAX_RUNS},
    [OPTION_TIMEOUT] = {"timeout", GROUP_BENCH, TAKES_POSITIVE, "SECONDS",
                        .help = "for each process (3600)"},
    [OPTION_PEER_MEMORY] = {"peer-memory", GROUP_BENCH, TAKES_SIZE, "SIZE",
                            "the most that a peer may allocate", .least = 1, .most = UINT64_MAX},
    [OPTION_KEEP] = {"keep", GROUP_BENCH, TAKES_PATH, "FOLDER",
                     .help = "keep peers' converted inputs there, and reuse them"},

    [OPTION_PATTERNS] = {"patterns", GROUP_STUDY, TAKES_INPUT, "FILE",
                         .help = "what `match` looks for: a pattern on each line"},
    [OPTION_SIZE] = {"size", GROUP_STUDY, TAKES_POSITIVE, "FACTOR",
                     .help = "make the default inputs larger or smaller (1)"},
    [OPTION_ONLY] = {"only", GROUP_STUDY, TAKES_TEXT, "NAME",
                     "run just this variant or workload; repeatable", .repeats = true},

    [OPTION_ITERATIONS] = {"iterations", GROUP_PAGERANK, TAKES_INTEGER, "N", "take exactly N steps",
                           .most = UINT32_MAX},
    [OPTION_TOLERANCE] = {"tolerance", GROUP_PAGERANK, TAKES_POSITIVE, "T",
                          .help = "stop when a step's L1 change is under T (1e-6)"},
    [OPTION_MAX_ITERATIONS] = {"max-iterations", GROUP_PAGERANK, TAKES_INTEGER, "N",
                               "fail if that takes more than N steps (1000)", .least = 1,
                               .most = UINT32_MAX},
    [OPTION_DAMPING] = {"damping", GROUP_PAGERANK, TAKES_FRACTION, "D",
                        .help = "the chance of following an edge (0.85)"},
    [OPTION_WEIGHTED_RANK] = {"weighted", GROUP_PAGERANK,
                              .help = "follow edges in proportion to their weights"},
    [OPTION_PERSONALIZE] = {"personalize", GROUP_PAGERANK, TAKES_INPUT, "FILE",
                            "jump only to these: `id [weight]` lines; repeatable", .repeats = true},
    [OPTION_PRECISION] = {"precision", GROUP_PAGERANK, TAKES_CHOICE,
                          .help = "f32 is faster and less exact (f64)",
                          .choices = precision_choices},

    [OPTION_SOURCE] = {"source", GROUP_SEARCH, TAKES_TEXT, "ID",
                       "a vertex to start from; repeatable", .repeats = true},
    [OPTION_SOURCES] = {"sources", GROUP_SEARCH, TAKES_INPUT, "FILE",
                        "or start from all those listed here; repeatable", .repeats = true},
    [OPTION_PAIRS] = {"pairs", GROUP_SEARCH, TAKES_INPUT, "FILE",
                      "or write a row for each `source target` line; repeatable", .repeats = true},
    [OPTION_WITHIN] = {"within", GROUP_SEARCH, TAKES_REAL, "D",
                       .help = "write only the vertices that are at most D away"},
    [OPTION_NEAREST] = {"nearest", GROUP_SEARCH, .help = "add a column: the nearest source"},
    [OPTION_PARENTS] = {"parents", GROUP_SEARCH,
                        .help = "add a column: the vertex before on a shortest path"},
    [OPTION_TARGET] = {"target", GROUP_SEARCH, TAKES_TEXT, "ID",
                       .help = "stop at this vertex and write the path to it"},
    [OPTION_DIRECTION] = {"direction", GROUP_SEARCH, TAKES_CHOICE,
                          .help = "which way to follow the edges (out)",
                          .choices = direction_choices},

    [OPTION_CHECKPOINT] = {"checkpoint", GROUP_RESULT, TAKES_PATH, "FOLDER",
                           .help = "save the run there, and resume it after a kill"},
    [OPTION_CHECKPOINT_EVERY] = {"checkpoint-every", GROUP_RESULT, TAKES_POSITIVE, "SECONDS",
                                 .help = "by default, saving takes 5% of the time at most"},

    [OPTION_CHECK] = {"check", GROUP_DEVICES, .help = "test and time each OpenCL device"},
    [OPTION_JSON] = {"json", GROUP_INFO, .help = "write JSON"},
    [OPTION_EXPORT_FORMAT] = {"format", GROUP_EXPORT, TAKES_CHOICE,
                              .help = "by default from -o's extension, or else edges",
                              .choices = export_choices},
    [OPTION_SAVE_VERTICES] = {"save-vertices", GROUP_EXPORT, TAKES_OUTPUT, "FILE",
                              .help = "also list every id in order, as for import's --vertices"},

    [OPTION_KEPT_VERTICES] = {"keep", GROUP_SUBGRAPH, TAKES_INPUT, "FILE",
                              "the vertices of a list or a result; repeatable", .repeats = true},
    [OPTION_LARGEST] = {"largest", GROUP_SUBGRAPH, TAKES_CHOICE,
                        .help = "those of the largest weak or strong component",
                        .choices = largest_choices},

    [OPTION_SCALE] = {"scale", GROUP_GENERATE, TAKES_INTEGER, "N", "use the ids below 2^N",
                      .most = WEIR_MAX_SCALE},
    [OPTION_DEGREE] = {"degree", GROUP_GENERATE, TAKES_INTEGER, "N",
                       "edges for each id (16); a grid ignores it", .least = 1, .most = UINT32_MAX},
    [OPTION_SEED] = {"seed", GROUP_GENERATE, TAKES_INTEGER, "N",
                     "the same seed gives the same graph (1)", .most = UINT64_MAX},
    [OPTION_WEIGHTED_EDGES] = {"weighted", GROUP_GENERATE,
                               .help = "add integer weights from 1 to 255"},

    [OPTION_TOP] = {"top", GROUP_RESULT, TAKES_INTEGER, "N", "write only the best N rows",
                    .least = 1, .most = UINT64_MAX},
    [OPTION_LABELS] = {"labels", GROUP_RESULT, TAKES_INPUT, "PATH",
                       "add a column from lines of `id<TAB>label`; repeatable", .repeats = true},
    [OPTION_OUTPUT_FORMAT] = {"output-format", GROUP_RESULT, TAKES_CHOICE,
                              .help = "by default from -o's extension, or else tsv",
                              .choices = format_choices},
    [OPTION_REPORT] = {"report", GROUP_RESULT | GROUP_STUDY | GROUP_BENCH, TAKES_OUTPUT,
                       "FILE.html", .help = "also write a page with charts"},

    [OPTION_INPUT_FORMAT] = {"format", GROUP_READ, TAKES_TEXT, "NAME",
                             .help = "overrule what the content suggests"},
    [OPTION_MEMBER] = {"member", GROUP_READ, TAKES_TEXT, "NAME",
                       .help = "the file to read in an archive"},
    [OPTION_ENCODING] = {"encoding", GROUP_READ, TAKES_TEXT, "NAME",
                         .help = "of every text file read, as iconv names it (UTF-8)"},
    [OPTION_DIRECTED] = {"directed", GROUP_READ,
                         .help = "edges go one way, whatever the file says"},
    [OPTION_UNDIRECTED] = {"undirected", GROUP_READ, .help = "edges go both ways"},
    [OPTION_REVERSE] = {"reverse", GROUP_READ, .help = "swap the ends of every edge"},
    [OPTION_VERTICES] = {"vertices", GROUP_READ, TAKES_INPUT, "PATH",
                         "its first column adds vertices; repeatable", .repeats = true},
    [OPTION_COLUMNS] = {"columns", GROUP_READ, TAKES_TEXT, "SOURCE,TARGET[,WEIGHT]",
                        .help = "numbers from 1, or names in the header"},
    [OPTION_UNWEIGHTED] = {"unweighted", GROUP_READ, .help = "ignore any weights"},
    [OPTION_HEADER] = {"header", GROUP_READ, .help = "the first row names the columns"},
    [OPTION_NO_HEADER] = {"no-header", GROUP_READ, .help = "the first row is an edge"},
    [OPTION_DELIMITER] = {"delimiter", GROUP_READ, TAKES_DELIMITER, "C",
                          .help = "between fields: a character, `tab` or `space`"},
    [OPTION_SKIP_MISSING] = {"skip-missing", GROUP_READ,
                             .help = "skip rows with an end that is empty, NULL or the like"},
    [OPTION_SKIP_LINES] = {"skip-lines", GROUP_READ, TAKES_INTEGER, "N",
                           "ignore the first N lines of each file", .most = UINT32_MAX},
    [OPTION_BIPARTITE] = {"bipartite", GROUP_READ,
                          .help = "the ends are two kinds, with ids r... and c..."},
    [OPTION_TEXT_IDS] = {"text-ids", GROUP_READ,
                         .help = "take ids as written: 2.0 is not 2, NULL is an id"},
    [OPTION_ALLOW_PARTIAL] = {"allow-partial", GROUP_READ,
                              .help = "accept fewer edges than a file declares"},
    [OPTION_MIN_WEIGHT] = {"min-weight", GROUP_BUILD, TAKES_REAL, "W",
                           .help = "leave out lighter edges, but keep their ends"},
    [OPTION_DUPLICATES] = {"duplicates", GROUP_BUILD, TAKES_CHOICE,
                           .help = "what becomes of repeated edges' weights (min)",
                           .choices = duplicates_choices},
    [OPTION_DROP_LOOPS] = {"drop-loops", GROUP_BUILD,
                           .help = "leave out edges from a vertex to itself"},
    [OPTION_ORDER] = {"order", GROUP_BUILD, TAKES_CHOICE,
                      .help = "how the store arranges vertices (auto)", .choices = order_choices},
    [OPTION_SHARD_SIZE] = {"shard-size", GROUP_BUILD, TAKES_SIZE, "SIZE",
                           "roughly the most bytes in a shard", .least = WEIR_MIN_SHARD_SIZE,
                           .most = WEIR_MAX_SHARD_SIZE},
    [OPTION_SAVE] = {"save", GROUP_SAVE, TAKES_OUTPUT, "STORE", .help = "keep the imported store"},

    [OPTION_OUTPUT] = {"output", GROUP_COMMON, TAKES_OUTPUT, "FILE",
                       "the file to write; it appears only when complete", .letter = 'o'},
    [OPTION_MEMORY] = {"memory", GROUP_COMMON, TAKES_SIZE, "SIZE",
                       "the budget, as 512M or 1.5G (half of what is free)", .least = 1,
                       .most = UINT64_MAX},
    [OPTION_THREADS] = {"threads", GROUP_COMMON, TAKES_INTEGER, "N", "by default one for each CPU",
                        .least = 1, .most = WEIR_MAX_THREADS},
    [OPTION_SCRATCH] = {"scratch", GROUP_COMMON, TAKES_PATH, "FOLDER",
                        .help = "where scratch files go"},
    [OPTION_STATS] = {"stats", GROUP_COMMON, TAKES_OUTPUT, "FILE",
                      .help = "write times and totals as JSON"},
    [OPTION_ENERGY] = {"energy", GROUP_COMMON, TAKES_SETTING, "KEY=VALUE",
                       "to estimate: cpu_watts, gpu_watts, read_joules_per_gb", .repeats = true},
    [OPTION_QUIET] = {"quiet", GROUP_COMMON, .help = "only warnings and errors"},
    [OPTION_VERBOSE] = {"verbose", GROUP_COMMON, .help = "every note, not only a line or two"},
    [OPTION_DEVICE] = {"device", GROUP_COMMON, TAKES_DEVICE, DEVICE_CHOICES,
                       .help = "where dense rounds run (auto)"},
    [OPTION_DEVICE_MEMORY] = {"device-memory", GROUP_COMMON, TAKES_SIZE, "SIZE",
                              "the most to use on each device", .least = 1, .most = UINT64_MAX},
    [OPTION_IO] = {"io", GROUP_COMMON, TAKES_CHOICE, .help = "how to read the store (auto)",
                   .choices = io_choices},
    [OPTION_SIMD] = {"simd", GROUP_COMMON, TAKES_CHOICE, .help = "the instruction set (auto)",
                     .choices = simd_choices},
    [OPTION_HELP] = {"help", GROUP_COMMON, .help = "show the command's options and examples",
                     .letter = 'h'},
};

static bool in_range(const option_row *row, uint64_t integer) {
    return row->least <= integer && integer <= row->most;
}

static weir_status refuse(const option_row *row, const char *text, const char *wanted,
                          weir_error *error) {
    return WRONG_USAGE(error, "--%s takes %s, not \"%s\"", row->name, wanted, text);
}

static weir_status refuse_range(const option_row *row, const char *text, const char *wanted,
                                weir_error *error) {
    if (row->most == UINT64_MAX)
        return WRONG_USAGE(error, "--%s takes %s from %" PRIu64 " to 2^64 - 1, not \"%s\"",
                           row->name, wanted, row->least, text);
    return WRONG_USAGE(error, "--%s takes %s from %" PRIu64 " to %" PRIu64 ", not \"%s\"",
                       row->name, wanted, row->least, row->most, text);
}

static weir_status add_path(const option_row *row, const char *path, option_value *value,
                            weir_error *error) {
    const char **paths = realloc(value->paths, (value->path_count + 1) * sizeof *paths);
    if (!paths)
        return weir_fail(error, WEIR_SYSTEM, "cannot get memory for --%s", row->name);
    paths[value->path_count++] = path;
    value->paths = paths;
    return WEIR_OK;
}

bool option_names_files(const option_row *row) {
    return row->kind == TAKES_INPUT || row->kind == TAKES_OUTPUT;
}

choice_list option_value_form(const option_row *row) {
    choice_list form;
    if (row->choices)
        return choice_join(row->choices);
    snprintf(form.text, sizeof form.text, "%s", row->placeholder);
    return form;
}

/* The earlier value that `text` would take the place of, or NULL. */
static const char *displaced(const option_row *row, const char *text, const option_value *value) {
    if (!row->repeats)
        return value->text;
    for (size_t i = 0; row->kind == TAKES_SETTING && i < value->path_count; i++)
        if (strncmp(value->paths[i], text, strcspn(text, "=") + 1) == 0)
            return value->paths[i];
    return NULL;
}

weir_status option_parse(const option_row *row, const char *text, option_value *value,
                         weir_error *error) {
    const char *earlier = displaced(row, text, value);
    if (earlier && strcmp(earlier, text) != 0)
        return WRONG_USAGE(error, "--%s is given twice, as \"%s\" and as \"%s\" (keep one)",
                           row->name, earlier, text);
    if (earlier)
        return WEIR_OK;
    value->given = true;
    value->text = text;
    switch (row->kind) {
    case TAKES_NOTHING:
        break;
    case TAKES_TEXT:
    case TAKES_SETTING:
    case TAKES_PATH:
    case TAKES_INPUT:
    case TAKES_OUTPUT:
        if (!*text)
            return refuse(row, text, row->placeholder, error);
        break;
    case TAKES_DELIMITER:
        if (!value_delimiter(text, &value->chosen))
            return refuse(row, text,
                          "`tab`, `space` or one ASCII character that is not a quote or a line end",
                          error);
        break;
    case TAKES_DEVICE:
        if (!value_device(text, &value->chosen, &value->integer))
            return refuse(row, text, row->placeholder, error);
        break;
    case TAKES_INTEGER:
        if (!value_integer(text, &value->integer) || !in_range(row, value->integer))
            return refuse_range(row, text, "an integer", error);
        break;
    case TAKES_SIZE:
        if (!value_size(text, &value->integer))
            return refuse(row, text, "a size such as 64K, 512M or 1.5G", error);
        if (!in_range(row, value->integer))
            return refuse_range(row, text, "a number of bytes", error);
        break;
    case TAKES_FRACTION:
        if (!value_real(text, &value->real) || value->real > 1)
            return refuse(row, text, "a number from 0 to 1", error);
        break;
    case TAKES_POSITIVE:
        if (!value_real(text, &value->real) || value->real == 0)
            return refuse(row, text, "a number above 0", error);
        break;
    case TAKES_REAL:
        if (!value_real(text + (*text == '-'), &value->real))
            return refuse(row, text, "a number", error);
        value->real *= *text == '-' ? -1 : 1;
        break;
    case TAKES_CHOICE:
        if (!choice_find(row->choices, text, &value->chosen))
            return refuse(row, text, choice_join(row->choices).text, error);
        break;
    }
    return row->repeats || option_names_files(row) ? add_path(row, text, value, error) : WEIR_OK;
}
