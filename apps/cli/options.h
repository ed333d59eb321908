/* The table of options: what each is called, what it takes, which commands take it and its help.
 * The parser, --help, the manual page and completion are all driven by it. */
#ifndef WEIR_CLI_OPTIONS_H
#define WEIR_CLI_OPTIONS_H

#include "values.h"

/* A command takes whole groups. */
enum {
    GROUP_PAGERANK = 1 << 0,
    GROUP_SEARCH = 1 << 1,
    GROUP_INFO = 1 << 2,
    GROUP_EXPORT = 1 << 3,
    GROUP_GENERATE = 1 << 4,
    GROUP_RESULT = 1 << 5,
    GROUP_READ = 1 << 6,  /* how a file is understood */
    GROUP_BUILD = 1 << 7, /* how edges become a store */
    GROUP_SAVE = 1 << 8,
    GROUP_COMMON = 1 << 9,
    GROUP_SIM = 1 << 10,
    GROUP_STUDY = 1 << 11,
    GROUP_BENCH = 1 << 12,
    GROUP_DEVICES = 1 << 13,
    GROUP_SUBGRAPH = 1 << 19,
    GROUP_OWN = 1 << 20, /* from the library's table of algorithms, and not in option_table */
    GROUPS_IMPORT = GROUP_READ | GROUP_BUILD | GROUP_SAVE
};

/* In the order of --help. */
typedef enum option_id {
    OPTION_GPU,
    OPTION_MODEL,
    OPTION_SET,
    OPTION_SWEEP,
    OPTION_SAMPLE,
    OPTION_SAMPLE_SEED,
    OPTION_PATTERNS,
    OPTION_SIZE,
    OPTION_ONLY,
    OPTION_CHART,
    OPTION_PEER,
    OPTION_ALGORITHM,
    OPTION_DEVICES,
    OPTION_BUDGETS,
    OPTION_THREAD_COUNTS,
    OPTION_PASSES,
    OPTION_SOURCE_COUNT,
    OPTION_SOURCES_GIVEN,
    OPTION_RUNS,
    OPTION_TIMEOUT,
    OPTION_PEER_MEMORY,
    OPTION_KEEP,
    OPTION_ITERATIONS,
    OPTION_TOLERANCE,
    OPTION_MAX_ITERATIONS,
    OPTION_DAMPING,
    OPTION_WEIGHTED_RANK,
    OPTION_PERSONALIZE,
    OPTION_PRECISION,
    OPTION_SOURCE,
    OPTION_SOURCES,
    OPTION_PAIRS,
    OPTION_WITHIN,
    OPTION_NEAREST,
    OPTION_PARENTS,
    OPTION_TARGET,
    OPTION_DIRECTION,
    OPTION_CHECKPOINT,
    OPTION_CHECKPOINT_EVERY,
    OPTION_CHECK,
    OPTION_JSON,
    OPTION_EXPORT_FORMAT,
    OPTION_SAVE_VERTICES,
    OPTION_KEPT_VERTICES,
    OPTION_LARGEST,
    OPTION_SCALE,
    OPTION_DEGREE,
    OPTION_SEED,
    OPTION_WEIGHTED_EDGES,
    OPTION_TOP,
    OPTION_LABELS,
    OPTION_OUTPUT_FORMAT,
    OPTION_REPORT,
    OPTION_INPUT_FORMAT,
    OPTION_MEMBER,
    OPTION_ENCODING,
    OPTION_DIRECTED,
    OPTION_UNDIRECTED,
    OPTION_REVERSE,
    OPTION_VERTICES,
    OPTION_COLUMNS,
    OPTION_UNWEIGHTED,
    OPTION_HEADER,
    OPTION_NO_HEADER,
    OPTION_DELIMITER,
    OPTION_SKIP_MISSING,
    OPTION_SKIP_LINES,
    OPTION_BIPARTITE,
    OPTION_TEXT_IDS,
    OPTION_ALLOW_PARTIAL,
    OPTION_MIN_WEIGHT,
    OPTION_DUPLICATES,
    OPTION_DROP_LOOPS,
    OPTION_ORDER,
    OPTION_SHARD_SIZE,
    OPTION_SAVE,
    OPTION_OUTPUT,
    OPTION_MEMORY,
    OPTION_THREADS,
    OPTION_SCRATCH,
    OPTION_STATS,
    OPTION_ENERGY,
    OPTION_QUIET,
    OPTION_VERBOSE,
    OPTION_DEVICE,
    OPTION_DEVICE_MEMORY,
    OPTION_IO,
    OPTION_SIMD,
    OPTION_HELP,
    OPTION_COUNT
} option_id;

typedef enum option_kind {
    TAKES_NOTHING,
    TAKES_TEXT,
    TAKES_SETTING, /* KEY=VALUE, where each key may have one value */
    TAKES_PATH,    /* of a folder, or of a file in place of a built-in name */
    TAKES_INPUT,   /* the path of a file that is read */
    TAKES_OUTPUT,  /* or written */
    TAKES_DELIMITER,
    TAKES_DEVICE,
    TAKES_INTEGER,  /* from `least` to `most` */
    TAKES_SIZE,     /* likewise */
    TAKES_FRACTION, /* from 0 to 1 */
    TAKES_POSITIVE,
    TAKES_REAL,
    TAKES_CHOICE
} option_kind;

typedef struct option_row {
    const char *name;
    unsigned group;
    option_kind kind;
    const char *placeholder; /* for the value in --help, where choices are listed instead */
    const char *help;
    uint64_t least, most;
    const choice *choices;
    bool repeats; /* each use adds to `paths`, where another option refuses a second value */
    char letter;  /* of the short form, if there is one */
} option_row;

extern const option_row option_table[OPTION_COUNT];

/* What the command line says of an option. It is all zero if the option was not given. */
typedef struct option_value {
    bool given;
    const char *text; /* the last, if it repeats */
    uint64_t integer; /* or a size */
    double real;
    int chosen;         /* or a delimiter */
    const char **paths; /* of the files it names, or its repeated texts; for the holder to free */
    size_t path_count;
} option_value;

bool option_names_files(const option_row *row);

/* How the value of an option that takes one is shown: its choices, or its placeholder. */
choice_list option_value_form(const option_row *row);

/* `text` is NULL for an option that takes nothing. */
weir_status option_parse(const option_row *row, const char *text, option_value *value,
                         weir_error *error);

#endif
