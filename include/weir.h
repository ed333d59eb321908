/* weir: graph algorithms streamed from disk within a memory budget. For C99 and C++11 or later.
 *
 * Make a context, get a graph (open a store, import a file or build one from arrays), run an
 * algorithm, and read or write its result. The sections come in that order. This header includes
 * four more: weir_steps.h and weir_programs.h, for algorithms of your own, weir_arrow.h, for Arrow
 * and Parquet, and weir_energy.h.
 *
 * Errors. A call that can fail returns a weir_status and, unless `error` is NULL, describes the
 * failure there; after a success it means nothing. Any may give WEIR_BAD_ARGUMENT, WEIR_SYSTEM,
 * WEIR_OVER_BUDGET or WEIR_CANCELLED, and any that reads a store WEIR_DAMAGED. Each call names its
 * other failures. A failed call leaves its output handles NULL, and its context and graph fit for
 * use. It leaves no new file, unless only the last step, the sync of the file's folder, has failed.
 * The library never exits, prints or installs a signal handler, but see weir_order,
 * weir_device_choice and weir_import.
 *
 * Ownership. Each handle has one call that frees it, which accepts NULL. Free what was made from a
 * graph before the graph, and everything before its context. Strings and arrays are only borrowed
 * for the call, unless it says otherwise. No pointer may be NULL, unless it says so.
 *
 * Threads. Any number of threads may use a context, a graph or a result at once. Their calls take
 * *turns*, each with all the context's threads and all its free budget. For runs that overlap, open
 * the store in a context for each. A call that says "no turn", or that cannot fail, does not wait
 * for one. A builder, a lookup, a scan or an output belongs to one thread at a time, and nothing
 * may be freed while in use. A callback must return, with no exception or longjmp, and may call
 * nothing here but weir_cancel and weir_output_text, unless it says otherwise. After fork(), the
 * child needs a context of its own. A calling thread needs WEIR_MIN_STACK bytes of stack, and the
 * default rounding of reals.
 *
 * Options. A NULL pointer, or zero in a field that has a default, asks for that. So start from a
 * zeroed struct: `{.threads = 4}` in C, or `{}` in C++.
 *
 * Later releases. A program built with this header runs unchanged on every later 2.x library. New
 * fields take the place of `reserved`, where zero keeps today's meaning, or follow the last in a
 * struct that weir lends by pointer. No other struct changes, nor does any WEIR_MAX_ array length.
 * An enum may gain values, so treat an unknown status as a failure.
 *
 * Vertices have three numbers. The *id* is the user's own. The *position* is the id's place among
 * all ids in rising order, from 0. The *index* is the store's private numbering, from 0, which only
 * algorithms of your own and scans see.
 *
 * A graph's ids may be text. Those are *names*, in byte order, and wherever this header has a
 * numeric id such a graph has the position. weir_graph_parse_id and weir_graph_name translate. */
#ifndef WEIR_H
#define WEIR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define WEIR_VERSION "2.0.0"

/* The WEIR_VERSION of the library that is loaded, which may be later than this header's. */
const char *weir_version(void);

/* Zero itself, for an option that says so, since 0 asks for its default. */
#define WEIR_ZERO (-1)

/* ---- Errors ---- */

typedef enum weir_status {
    WEIR_OK,
    WEIR_BAD_ARGUMENT,  /* the call itself is wrong, or asks for what this machine lacks */
    WEIR_BAD_INPUT,     /* a file or a graph is not what the job needs, or is past a limit */
    WEIR_NOT_FOUND,     /* no vertex has that id */
    WEIR_DAMAGED,       /* a store fails its checks */
    WEIR_OVER_BUDGET,   /* see weir_error.least_memory */
    WEIR_SYSTEM,        /* the operating system refused: no such file, a full disk, ... */
    WEIR_NOT_CONVERGED, /* PageRank reached max_iterations */
    WEIR_CANCELLED,
    WEIR_DEVICE_FAILED, /* a device asked for by name is absent or unfit, or has failed */
    WEIR_NOT_BUILT      /* it needs OpenCL, METIS, the simulator or PyArrow, which is absent */
} weir_status;

typedef struct weir_error {
    weir_status status;
    uint64_t least_memory; /* with WEIR_OVER_BUDGET, the least budget that would do, in bytes */
    int system_error;      /* with WEIR_SYSTEM, the errno value if there is one */
    char message[1024];    /* one line: where, what happened and what to do */
    uint64_t reserved[8];
} weir_error;

/* Fills `error`, which may be NULL, and returns `status`: for algorithms built on this header. */
weir_status weir_fail(weir_error *error, weir_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* WEIR_BAD_ARGUMENT unless the `reserved` of a struct, whose type is named, is zero. */
weir_status weir_check_reserved(const uint64_t *reserved, size_t bytes, const char *type,
                                weir_error *error);

/* Returns from a function of your own if the call fails. */
#define WEIR_TRY(call)                                                                             \
    do {                                                                                           \
        weir_status weir_tried = (call);                                                           \
        if (weir_tried != WEIR_OK)                                                                 \
            return weir_tried;                                                                     \
    } while (0)

/* ---- Contexts ---- */

typedef struct weir_context weir_context;

typedef enum weir_io { WEIR_IO_AUTO, WEIR_IO_URING, WEIR_IO_PREAD } weir_io;

typedef enum weir_simd {
    WEIR_SIMD_AUTO,
    WEIR_SIMD_SCALAR,
    WEIR_SIMD_AVX2,
    WEIR_SIMD_AVX512
} weir_simd;

/* Where dense rounds run. Sparse rounds, scans and imports are always on the CPU. With any choice
 * but the first, weir may load the machine's OpenCL drivers, whose memory is outside the budget and
 * which may start threads, print or, as PoCL does unless POCL_SIGFPE_HANDLER is 0, handle signals.
 */
typedef enum weir_device_choice {
    WEIR_DEVICE_CPU,
    /* These two share each round by measured speed. A device that fails is dropped with a warning,
     * and the run starts again from its checkpoint, or its first round. */
    WEIR_DEVICE_AUTO,   /* the CPU, and sound accelerators that repay starting: the CPU's results */
    WEIR_DEVICE_HYBRID, /* the CPU and every device */
    /* These three use one device, or fail. */
    WEIR_DEVICE_OPENCL,   /* the first accelerator, or else the first device */
    WEIR_DEVICE_NUMBERED, /* `device_number`, in weir_list_devices */
    WEIR_DEVICE_SIM       /* a simulated GPU: the default one, or that of weir_context_simulate */
} weir_device_choice;

#define WEIR_MAX_THREADS 1024
#define WEIR_MIN_STACK 1048576

typedef struct weir_context_options {
    uint64_t memory;     /* the budget in bytes; by default half of what is available */
    uint32_t threads;    /* by default, the CPUs this process may run on; fewer if ulimits demand */
    const char *scratch; /* folder for scratch files; by default beside the store being written,
                          * or else a temporary folder that is not in RAM */
    weir_io io;          /* one asked for by name is never replaced: the run fails instead */
    weir_simd simd;      /* likewise */
    weir_device_choice device;
    uint32_t device_number;
    /* The most to use on each device. By default seven eighths of what is free there. Where that
     * memory is the host's, it comes out of the budget. */
    uint64_t device_memory;
    /* A folder that keeps compiled programs, and the outcomes of checks, for other processes. */
    const char *kernel_cache;
    /* A folder where a run is saved between rounds. A run that finds one saved
     * there resumes it, or is WEIR_BAD_INPUT if the graph, the program or its parameters differ. */
    const char *checkpoint;
    double checkpoint_seconds; /* between saves; by default 1, or 20 times what a save takes */
    /* Told what was assumed or worked around, a line at a time, on any thread. */
    void (*note)(void *data, const char *text);
    /* Called about ten times a second while a long call has the turn, on the caller's thread.
     * `fraction` is the estimated share of `stage` that is done, or negative when that is unknown.
     * Returning true cancels that call alone. */
    bool (*progress)(void *data, const char *stage, double fraction);
    void *data; /* passed to the three callbacks */
    /* Told, as `note` is, of what may make an answer other than the user expects. If this is NULL,
     * `note` gets those lines, after "warning: ". */
    void (*warning)(void *data, const char *text);
    bool brief; /* `note` is not told details, only a line or two for each job */
    /* Of the text files that are read, as iconv names it. By default their bytes are kept, but
     * for UTF-16 with a byte-order mark. An unknown name is WEIR_BAD_ARGUMENT. */
    const char *encoding;
    const struct weir_arrow_files *arrow_files; /* see weir_arrow.h; it must outlast the context */
    uint64_t reserved[4];
} weir_context_options;

/* Cheap: threads and devices start when they are first needed. The strings are copied. */
weir_status weir_context_create(const weir_context_options *options, weir_context **context,
                                weir_error *error);
void weir_context_free(weir_context *context);

/* Makes the calls on a context, running or future, fail with WEIR_CANCELLED until weir_resume.
 * They return within 200 ms, unless METIS, a driver or a stalled disk holds them up. Resume only
 * when they have, or some may go on. Both are safe on any thread and in a signal handler. A large
 * file may still be syncing or going away after that, and weir_context_free waits for it. */
void weir_cancel(weir_context *context);
void weir_resume(weir_context *context);

/* Fails as those calls would, so that long work of the caller's own can stop too. No turn. */
weir_status weir_check_cancelled(const weir_context *context, weir_error *error);

#define WEIR_CHECKPOINT_FILE "checkpoint" /* in its folder */

/* A checkpoint outlasts its run. Call this once the result is safe. No turn. */
weir_status weir_remove_checkpoint(weir_context *context, weir_error *error);

/* Zeroed memory that counts against the budget, until weir_free or the end of the context. */
weir_status weir_allocate(weir_context *context, uint64_t bytes, void **memory, weir_error *error);
void weir_free(weir_context *context, void *memory);

/* ---- Graphs ---- */

typedef struct weir_graph weir_graph;

typedef enum weir_duplicates {
    WEIR_DUPLICATES_DEFAULT, /* as MIN, and the store remembers that nobody chose */
    WEIR_DUPLICATES_MIN,     /* merge repeated edges, keeping the smallest weight */
    WEIR_DUPLICATES_SUM,     /* add their weights, or count them when there are none */
    WEIR_DUPLICATES_KEEP,
    WEIR_DUPLICATES_MAX /* merge them, keeping the largest weight */
} weir_duplicates;

/* METIS runs only for WEIR_ORDER_METIS, in many calls of some milliseconds, one at a time in the
 * whole process. During each it has the handlers of SIGTERM and SIGABRT, and rand(); all are then
 * put back as they were. The calling thread holds SIGTERM back meanwhile. A host with other threads
 * must block SIGTERM on those, and keep them from rand() and random(), whose use would change the
 * order. If the system refuses METIS memory, it says so on standard error. */
typedef enum weir_order {
    WEIR_ORDER_DEFAULT, /* DEGREE, INPUT or BLOCKED, to suit the graph; a note says why */
    WEIR_ORDER_DEGREE,  /* indexes follow falling degree */
    WEIR_ORDER_INPUT,   /* indexes follow rising id */
    WEIR_ORDER_METIS,   /* as BLOCKED, with METIS making the largest cuts */
    WEIR_ORDER_AUTO,    /* the same as DEFAULT */
    WEIR_ORDER_BLOCKED  /* any run of indexes is a compact patch of the graph */
} weir_order;

typedef struct weir_arc {
    uint64_t source, target; /* ids */
    double weight;
} weir_arc;

#define WEIR_MAX_DOUBT 512 /* bytes, with the terminator */

typedef struct weir_graph_info {
    const char *name; /* of the store or the imported file, for messages; the graph owns it */
    uint32_t format_version;
    uint32_t vertices;
    uint64_t edges;
    uint64_t arcs; /* an undirected edge is two arcs, a loop one */
    uint64_t loops;
    uint64_t loops_dropped;
    uint64_t repeats; /* edges that repeated another: merged, unless `duplicates` is KEEP */
    uint32_t largest_out_degree, largest_in_degree;
    bool named; /* its ids are text */
    bool directed;
    bool weighted;
    weir_duplicates duplicates;
    weir_order order;      /* never DEFAULT or AUTO */
    weir_arc lightest;     /* an arc of the least weight; its weight is 1 in an unweighted graph */
    double typical_weight; /* near the geometric mean of the positive weights, or 1 */
    uint64_t shards;
    uint64_t cut_edges; /* whose ends are rows of different shards */
    uint64_t largest_shard_arcs;
    uint64_t largest_shard_bytes; /* the most in a shard's tiles, plus the most in its weights */
    uint64_t bytes;               /* of the whole store */
    uint64_t tile_bytes;          /* what a dense round reads, weights aside */
    uint64_t list_bytes;          /* the out-lists */
    /* Why the import took no weights, though its input may have some; or NULL. A program that uses
     * weights is then WEIR_BAD_INPUT. The graph owns the text. */
    const char *weight_doubt;
    uint64_t in_list_bytes; /* 0 if the graph is undirected, or the store has format version 1 */
    double heaviest;      /* the greatest weight, or 1; INFINITY in a weighted store of version 1 */
    bool integer_weights; /* every weight is an integer from 0 to 2^32 - 1 */
    bool only_components; /* it has kept no edges, as weir_build_options allows; other jobs refuse
                             it */
} weir_graph_info;

/* Whether `path` is a regular file that begins as a store does. Never reads from a pipe. */
bool weir_is_store(const char *path);

/* Opens a store, reading only its header, and keeps one descriptor. No turn. A file that is no
 * store, or one of a newer format, is WEIR_BAD_INPUT. A store that is replaced meanwhile stays as
 * it was opened. */
weir_status weir_graph_open(weir_context *context, const char *path, weir_graph **graph,
                            weir_error *error);
void weir_graph_close(weir_graph *graph);
weir_context *weir_graph_context(const weir_graph *graph);

/* The graph owns it. */
const weir_graph_info *weir_graph_describe(const weir_graph *graph);

/* Reads the whole store, checking every checksum, every structure, that the tiles and the out-lists
 * hold the same arcs, and that the degrees and the header agree with those. It costs about as much
 * as two passes over the arcs, and needs no memory for each vertex. */
weir_status weir_graph_verify(weir_graph *graph, weir_error *error);

/* The index of the vertex with an id, in O(log vertices) small reads, or WEIR_NOT_FOUND. This and
 * the next three take no turn. */
weir_status weir_graph_find(weir_graph *graph, uint64_t id, uint32_t *index, weir_error *error);

/* The id of the vertex that a file would write as `text`, likewise. The message of a miss says
 * if it met ids that are not UTF-8. */
weir_status weir_graph_parse_id(weir_graph *graph, const char *text, uint64_t *id,
                                weir_error *error);

#define WEIR_MAX_NAME 65535 /* bytes */

/* The reverse: a vertex's name, or WEIR_NOT_FOUND; in a graph without names, any id in decimal. It
 * cuts the text to fit `size` bytes with their terminator. WEIR_MAX_NAME + 1 are always enough. */
weir_status weir_graph_name(weir_graph *graph, uint64_t id, char *text, size_t size,
                            weir_error *error);

/* The ids at `count` positions from `first`, in one read. */
weir_status weir_graph_ids(weir_graph *graph, uint32_t first, uint32_t count, uint64_t *ids,
                           weir_error *error);

/* ---- Making a store ---- */

#define WEIR_MAX_VERTICES (UINT32_MAX - 1) /* more are WEIR_BAD_INPUT; edges have no such limit */
#define WEIR_MIN_SHARD_SIZE 64
#define WEIR_MAX_SHARD_SIZE (UINT64_C(1) << 28)

typedef enum weir_direction {
    WEIR_DIRECTION_AUTO, /* directed, unless an imported file says otherwise */
    WEIR_DIRECTED,
    WEIR_UNDIRECTED
} weir_direction;

/* A store's bytes depend on its edges and these options alone. */
typedef struct weir_build_options {
    weir_direction direction;
    bool reverse; /* swap the ends of every edge */
    bool drop_loops;
    weir_duplicates duplicates;
    weir_order order;
    uint64_t shard_size; /* roughly the most bytes in a shard; by default from the graph's size */
    bool for_run;        /* a refusal names a budget that the built-in algorithms run in too */
    double min_weight;   /* lighter edges are left out before repeats merge; their ends stay */
    bool has_min_weight;
    /* For a scratch store that only weir_wcc will use. If 4 bytes a vertex fit the budget, it keeps
     * the components and no edges, which is much quicker. Its order is the input's. A context that
     * asks for devices ignores this. */
    bool only_components;
    uint64_t reserved[6];
} weir_build_options;

typedef struct weir_builder weir_builder;

/* Starts a store that will replace `path` in one step when it is finished. What is there must be a
 * store or an empty file; see also weir_guard. A NULL `path` makes a scratch store, which lasts
 * until its graph is closed. Edges wait on disk, not in memory. Only this call and
 * weir_builder_finish take a turn. */
weir_status weir_builder_create(weir_context *context, const char *path,
                                const weir_build_options *options, weir_builder **builder,
                                weir_error *error);

/* A builder warns once if the disk looks too small for the graph.
 * Say about how many edges and vertices are still to come, and it can do so before the work. */
void weir_builder_expect(weir_builder *builder, uint64_t edges, uint64_t vertices);

/* O(count). A weight that is not finite is WEIR_BAD_INPUT. Edges given with NULL weigh 1 if any
 * others have weights. */
weir_status weir_builder_add_edges(weir_builder *builder, const uint64_t *sources,
                                   const uint64_t *targets, const double *weights, size_t count,
                                   weir_error *error);

/* Adds vertices that may have no edge. An id may be given any number of times. */
weir_status weir_builder_add_vertices(weir_builder *builder, const uint64_t *ids, size_t count,
                                      weir_error *error);

/* The same with text ids, of 1 to WEIR_MAX_NAME bytes. Once there is one, every id of the graph is
 * text, and numeric ones become their decimal spellings. NULL `targets` adds vertices. */
weir_status weir_builder_add_named(weir_builder *builder, const char *const *sources,
                                   const char *const *targets, const double *weights, size_t count,
                                   weir_error *error);

/* Writes and publishes the store, and opens it unless `graph` is NULL. That takes a few passes over
 * the edges, in scratch files that weir_builder_expect warns of. Only weir_builder_free may follow
 * this call, or any failed one. Freeing an unfinished builder leaves `path` as it was. */
weir_status weir_builder_finish(weir_builder *builder, weir_graph **graph, weir_error *error);
void weir_builder_free(weir_builder *builder);

/* All that in one call, for edges that are in arrays already. */
weir_status weir_build(weir_context *context, const uint64_t *sources, const uint64_t *targets,
                       const double *weights, size_t count, const char *path,
                       const weir_build_options *options, weir_graph **graph, weir_error *error);

/* Files, folders of part files, or "-" for standard input. Each may be compressed or archived. */
typedef struct weir_paths {
    const char *const *paths;
    size_t count;
} weir_paths;

typedef enum weir_header { WEIR_HEADER_AUTO, WEIR_HEADER_YES, WEIR_HEADER_NO } weir_header;

typedef struct weir_import_options {
    weir_build_options build;
    const char *format;   /* as for --format; by default it is recognised by content */
    const char *member;   /* of an archive; by default the one that is plainly the graph */
    weir_paths vertices;  /* whose first column lists vertices, with or without edges */
    const char *columns;  /* "SOURCE,TARGET[,WEIGHT]": numbers from 1, or names in the header */
    weir_header header;   /* whether the first row of a table names its columns */
    char delimiter;       /* between its fields; by default, found from the file */
    bool skip_missing;    /* skip a row that lacks an end, which is otherwise an error */
    bool unweighted;      /* ignore any weights */
    bool refuse_negative; /* a negative weight is an error, which can then name its line */
    uint64_t skip_lines;  /* at the top of each part of the graph */
    /* Sources and targets are different kinds, whose ids get an r or a c before them. The graph is
     * then undirected, unless something says otherwise. */
    bool bipartite;
    bool text_ids;      /* take each id as it is written: 2.0 is not 2, and NULL is no gap */
    bool allow_partial; /* accept a file with fewer edges than it declares */
    /* What the graph is for, if that is known. The first refuses a table whose weight is in doubt,
     * which otherwise sets `weight_doubt`. The second neither reads weights nor checks them. */
    bool needs_weights, ignores_weights;
    const struct weir_stream *streams; /* Arrow tables, as further inputs: see weir_arrow.h */
    size_t stream_count;
    uint64_t reserved[4];
} weir_import_options;

/* The names that `format` may be, from 0, and then NULL. They are static. */
const char *weir_import_format_name(size_t number);

/* Builds one graph from all of `inputs`, which are as in weir_paths. `path` and `graph` are as for
 * a builder, but `path` may be an input only if that is a store. How they were understood goes to
 * the context's `note`. A wrong file is WEIR_BAD_INPUT, with its name and line. A decompressor's
 * window counts against the budget. Tar and zip go through libarchive, which ends the process if
 * the system refuses it a few bytes of memory. */
weir_status weir_import(weir_context *context, const char *const *inputs, size_t input_count,
                        const char *path, const weir_import_options *options, weir_graph **graph,
                        weir_error *error);

/* A number attached to a vertex. */
typedef struct weir_input {
    uint64_t id;
    double value;
} weir_input;

/* Reads lines of `id` or `id value`, where the id is a vertex of `graph` and the value is 1 by
 * default and never negative. A wrong line, or a file with none, is WEIR_BAD_INPUT, and an unknown
 * id WEIR_NOT_FOUND. Release `*inputs` with weir_free. */
weir_status weir_read_inputs(weir_graph *graph, const char *path, weir_input **inputs,
                             size_t *count, weir_error *error);

/* Likewise reads a list of vertices, an id to a line, and gives each the value 1. What follows a
 * tab is ignored, and so are other columns below a header, so a result can be such a list. */
weir_status weir_read_vertices(weir_graph *graph, weir_paths files, weir_input **inputs,
                               size_t *count, weir_error *error);

/* Fewer than 2^32 pairs of ids, in order. They wait on disk, so they take next to no budget. */
typedef struct weir_pairs weir_pairs;

weir_status weir_pairs_create(weir_graph *graph, const uint64_t *sources, const uint64_t *targets,
                              size_t count, weir_pairs **pairs, weir_error *error);

/* Reads them from tables, as an import would read edges. It fails as weir_read_inputs does. */
weir_status weir_read_pairs(weir_graph *graph, weir_paths files, weir_pairs **pairs,
                            weir_error *error);
void weir_pairs_free(weir_pairs *pairs);

/* Told a vertex's label, which has no terminator. A failure ends the reading. */
typedef weir_status weir_label_visitor(void *data, uint32_t position, const char *label,
                                       size_t length, weir_error *error);

/* Reads lines of `id<TAB>label` in order, on the caller's thread, skipping ids that are not in the
 * graph. This visitor may call weir_result_set_label. */
weir_status weir_read_labels(weir_graph *graph, weir_paths files, weir_label_visitor *visitor,
                             void *data, weir_error *error);

/* ---- Neighbours ---- */

typedef struct weir_lookup weir_lookup;

typedef struct weir_neighbour {
    uint64_t id;
    double weight; /* of the arc to it; 1 in an unweighted graph */
} weir_neighbour;

/* Prepares to look up neighbours, in O(vertices) time. Until it is freed, a lookup keeps about 3 MB
 * of the budget and 4 to 12 bytes a vertex, which go to disk if the budget is short. */
weir_status weir_lookup_create(weir_graph *graph, weir_lookup **lookup, weir_error *error);
void weir_lookup_free(weir_lookup *lookup);

/* The targets of a vertex's out-arcs, in rising id order, or WEIR_NOT_FOUND. The lookup owns the
 * array until its next call. It costs two small reads, one for each 4 KiB of the vertex's list, and
 * 32 bytes of the budget for each neighbour. A lookup that went to disk adds O(log vertices) reads,
 * and up to two for each neighbour. For in-arcs, build a store with `reverse`. */
weir_status weir_lookup_neighbours(weir_lookup *lookup, uint64_t id,
                                   const weir_neighbour **neighbours, size_t *count,
                                   weir_error *error);

/* ---- Results ---- */

typedef struct weir_result weir_result;

/* What a result's values mean, and the C type that holds one. */
typedef enum weir_kind {
    WEIR_SCORES,    /* double; the top ones are the highest */
    WEIR_COUNTS,    /* uint64_t; likewise */
    WEIR_DISTANCES, /* double, infinite if unreached; the top ones are the nearest */
    WEIR_HOPS,      /* uint32_t, WEIR_NONE if unreached; likewise */
    WEIR_GROUPS     /* uint32_t, the position of the vertex that names the group */
} weir_kind;

#define WEIR_NONE UINT32_MAX

typedef struct weir_row {
    uint64_t id;
    double real;      /* a score, count, distance or number of hops; infinite if unreached */
    uint64_t integer; /* a count, a number of hops or the id that names a group, exactly */
    uint64_t parent;  /* an id, if the result has parents; its own for a root or if unreached */
} weir_row;

typedef struct weir_result_info {
    weir_kind kind;
    uint64_t rows;
    bool parents;
    const char *column; /* the values' name in a header, such as "rank" */
    /* With either of these `parents` is true, and a row's `parent` is another vertex: its nearest
     * source, or the target of the pair whose source is `id`. */
    bool nearest, pairs;
} weir_result_info;

/* The result owns it. */
const weir_result_info *weir_result_describe(const weir_result *result);

/* Copies `count` rows from row `first`. An algorithm's result has a row for each vertex, in rising
 * id order. Each call reads the store, so ask for thousands of rows at a time. If the result is
 * paged, the first call puts it in order on disk. */
weir_status weir_result_read(weir_result *result, uint64_t first, size_t count, weir_row *rows,
                             weir_error *error);

/* The row of one vertex in an algorithm's result, or WEIR_NOT_FOUND. It costs a turn, and the reads
 * of weir_graph_find. */
weir_status weir_result_find(weir_result *result, uint64_t id, weir_row *row, weir_error *error);

/* A new result of the best `count` rows, best first, with ties in id order. Unreached vertices are
 * left out. Groups become WEIR_COUNTS: the largest groups and their sizes. Unless NULL, `among`
 * gets the number of candidates: the vertices, those reached, or the groups. It takes a pass or two
 * over the vertices, or after a search over those near what it reached. `top` is freed on its own,
 * before or after `result`. */
weir_status weir_result_top(weir_result *result, uint64_t count, weir_result **top, uint64_t *among,
                            weir_error *error);

/* A new result of the rows along the parents from the root to `id`, or of its row alone if it has
 * no parent. `parents` says whether it keeps that column. */
weir_status weir_result_path(weir_result *result, uint64_t id, bool parents, weir_result **path,
                             weir_error *error);

/* Gives the vertex at `position` a label of up to WEIR_MAX_NAME bytes, in place of any it had. From
 * the first call on, weir_output_result writes a last column of labels, empty where there is none.
 * Labels wait on disk until then. */
weir_status weir_result_set_label(weir_result *result, uint32_t position, const char *label,
                                  size_t length, weir_error *error);

/* As weir_read_labels with a visitor that sets each label, but on all threads. The column is there
 * even if no line matches. */
weir_status weir_result_read_labels(weir_result *result, weir_paths files, weir_error *error);

void weir_result_free(weir_result *result);

/* ---- Algorithms ----
 *
 * Each makes a result, which the caller frees and which holds its values in the budget, or on disk,
 * until then. A device that was asked for by name and fails is WEIR_DEVICE_FAILED. */

#define WEIR_DEFAULT_DAMPING 0.85
#define WEIR_DEFAULT_TOLERANCE 1e-6
#define WEIR_DEFAULT_MAX_ITERATIONS 1000

typedef struct weir_pagerank_options {
    double damping;          /* up to 1, or WEIR_ZERO */
    double tolerance;        /* stop when a plain step's L1 change is under this */
    uint32_t max_iterations; /* reaching these first is WEIR_NOT_CONVERGED */
    int64_t iterations;      /* in place of those two: exactly so many, under 2^32, or WEIR_ZERO */
    bool weighted;
    bool single_precision;       /* send floats along the arcs, which is faster */
    const weir_input *teleports; /* personalises: where to jump, in proportion to the values */
    size_t teleport_count;
    uint64_t reserved[8];
} weir_pagerank_options;

/* WEIR_SCORES that sum to 1, as LDBC Graphalytics defines them. `iterations` are its plain steps,
 * from even ranks. A run to a tolerance starts from the teleports, so a vertex that they cannot
 * reach gets exactly 0. It takes faster steps where plain ones are slow, and ends on a plain one:
 * another would change the ranks by less than the tolerance. Each step is one pass over the tiles.
 * Unless NULL, `residual` gets the last one's L1 change. Weights that are absent or negative, and
 * teleports with no positive sum, are WEIR_BAD_INPUT; a teleport to no vertex is WEIR_NOT_FOUND. */
weir_status weir_pagerank(weir_graph *graph, const weir_pagerank_options *options,
                          weir_result **ranks, double *residual, weir_error *error);

/* Which way to follow the arcs of a directed graph. */
typedef enum weir_along { WEIR_OUT_ARCS, WEIR_IN_ARCS, WEIR_BOTH_WAYS } weir_along;

typedef struct weir_search_options {
    uint64_t source;
    /* Give each reached vertex a parent: a vertex before it on a shortest path, which is always the
     * same one for the same store. The source is its own parent. */
    bool parents;
    /* Stop at `target`. The result's rows are then the path from the source to it, or one row for
     * an unreached target. */
    bool has_target;
    uint64_t target;
    weir_along along;
    /* In place of parents, and with no target, give each reached vertex its nearest source. Of
     * several that are as near, that is the one with the least id. */
    bool nearest;
    /* With no target: the result has only the rows within this distance, or WEIR_ZERO, in rising id
     * order. It can be ranked, but weir_result_find and weir_result_path refuse it. */
    double within;
    /* Unless there are none, these take the place of `source`, and a vertex's distance is from the
     * nearest. Their values are ignored. */
    const weir_input *sources;
    size_t source_count;
    /* In place of all the above but `along`: the result has a row for each pair, in order, with the
     * very value that a search from its source gives its target. It takes no labels, cannot be
     * ranked, and no checkpoint is saved. */
    const weir_pairs *pairs;
    uint64_t reserved[3];
} weir_search_options;

/* WEIR_HOPS, in a round for each hop. It costs in proportion to what it reaches, and the graph
 * keeps the pages that it has read for the next search. An absent source or target is
 * WEIR_NOT_FOUND. To go against the arcs of a store of format version 1, it first makes a copy of
 * that. */
weir_status weir_bfs(weir_graph *graph, const weir_search_options *options, weir_result **hops,
                     weir_error *error);

/* WEIR_DISTANCES likewise, by delta-stepping. A negative weight anywhere is WEIR_BAD_INPUT. A
 * distance too great for a double is infinite, or WEIR_BAD_INPUT if it is the target's. */
weir_status weir_sssp(weir_graph *graph, const weir_search_options *options,
                      weir_result **distances, weir_error *error);

typedef struct weir_degree_options {
    weir_along along; /* which edges count, if they have direction */
    bool weighted;    /* add up their weights, which may be negative */
    uint64_t reserved[8];
} weir_degree_options;

/* WEIR_COUNTS, or WEIR_SCORES if weighted: the ends of edges at each vertex. So a loop counts
 * twice, but once among out-arcs or in-arcs alone. Weights that are absent are WEIR_BAD_INPUT.
 * Out-degrees come from the store without a pass over the edges. */
weir_status weir_degree(weir_graph *graph, const weir_degree_options *options,
                        weir_result **degrees, weir_error *error);

/* WEIR_GROUPS: weakly connected components, each named by its least id. It reads the lists at most
 * once. */
weir_status weir_wcc(weir_graph *graph, weir_result **components, weir_error *error);

/* WEIR_GROUPS likewise: strongly connected components. */
weir_status weir_scc(weir_graph *graph, weir_result **components, weir_error *error);

/* WEIR_COUNTS: each vertex's core number, the greatest k for which it lies in a subgraph where all
 * have k neighbours or more. Direction, loops and repeats are ignored. A graph that has direction
 * or kept repeats is first copied without them, which costs as much as an import. */
weir_status weir_kcore(weir_graph *graph, weir_result **cores, weir_error *error);

/* WEIR_COUNTS: the triangles at each vertex. Direction, loops and repeats are ignored. */
weir_status weir_triangles(weir_graph *graph, weir_result **counts, weir_error *error);

/* WEIR_SCORES: the local clustering coefficient of LDBC Graphalytics. That is the share of the
 * possible arcs among a vertex's neighbours, in and out, that are there; or 0 with fewer than two.
 */
weir_status weir_lcc(weir_graph *graph, weir_result **coefficients, weir_error *error);

#define WEIR_DEFAULT_CDLP_ITERATIONS 10

typedef struct weir_cdlp_options {
    uint32_t iterations;
    uint64_t reserved[8];
} weir_cdlp_options;

/* WEIR_GROUPS: communities by label propagation, as LDBC Graphalytics defines it. A label is the id
 * that it started from, and that vertex may end with another. */
weir_status weir_cdlp(weir_graph *graph, const weir_cdlp_options *options,
                      weir_result **communities, weir_error *error);

typedef struct weir_leiden_options {
    double resolution; /* 1 by default; a greater one makes communities smaller */
    uint64_t seed;
    bool weighted;
    uint64_t reserved[8];
} weir_leiden_options;

/* WEIR_GROUPS: communities of high modularity, each connected and named by its least id. Each arc
 * of a directed graph counts as an undirected edge. Unless NULL, `modularity` gets theirs. Weights
 * that are absent or negative are WEIR_BAD_INPUT. It keeps 32 bytes a vertex in memory, and is
 * WEIR_OVER_BUDGET at once if they do not fit. It takes many turns, and holds those bytes between
 * them. */
weir_status weir_leiden(weir_graph *graph, const weir_leiden_options *options,
                        weir_result **communities, double *modularity, weir_error *error);

#define WEIR_DEFAULT_REGISTERS 64
#define WEIR_MAX_REGISTERS 4096

typedef struct weir_harmonic_options {
    uint32_t registers; /* rounded up to a multiple of 8 */
    uint64_t seed;
    uint64_t reserved[8];
} weir_harmonic_options;

/* WEIR_SCORES: for each vertex, an estimate of the sum of 1 / hops from every other vertex to it.
 * Its standard error, which a note gives, is at most 1.16 / sqrt(registers) of that sum. The time
 * grows with the registers, and the memory does not. */
weir_status weir_harmonic(weir_graph *graph, const weir_harmonic_options *options,
                          weir_result **centralities, weir_error *error);

typedef struct weir_betweenness_options {
    uint32_t samples; /* how many sources to draw; by default, and at most, every vertex is one */
    uint64_t seed;
    /* Unless NULL, it gets the ids of the samples, if they are fewer than the vertices. A run that
     * resumes a checkpoint leaves the entries of those that were done. */
    uint64_t *drawn;
    uint64_t reserved[7];
} weir_betweenness_options;

/* WEIR_SCORES: for each vertex, the sum over all pairs of other vertices of the share of their
 * paths of fewest hops that pass through it. An undirected graph has each pair once. Kept repeats
 * make distinct paths. Each source costs about two passes over the arcs that it reaches, and a
 * warning soon tells if all will take over an hour. With `samples` the sums are scaled up to
 * estimates, and a note gives their expected error. */
weir_status weir_betweenness(weir_graph *graph, const weir_betweenness_options *options,
                             weir_result **centralities, weir_error *error);

/* Budgets in bytes, for a context that holds nothing else, has these threads and uses no device. */
typedef struct weir_memory_needs {
    uint64_t least;     /* with vertex state on disk */
    uint64_t streaming; /* with that in memory, and the edges read in every round */
    uint64_t cached;    /* with the edges read only once: full speed */
} weir_memory_needs;

/* Those of the algorithms with their default options. They read nothing, and take no turn. */
weir_status weir_pagerank_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error);
weir_status weir_bfs_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error);
weir_status weir_sssp_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error);
weir_status weir_degree_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error);
weir_status weir_wcc_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error);
weir_status weir_scc_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error);
weir_status weir_kcore_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error);
weir_status weir_leiden_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error);
weir_status weir_triangles_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error);
weir_status weir_lcc_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error);
weir_status weir_cdlp_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error);
weir_status weir_betweenness_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error);
weir_status weir_harmonic_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error);

/* The options of whichever algorithm is run. Any of the pointers may be NULL. */
typedef struct weir_arguments {
    const weir_pagerank_options *pagerank;
    double *residual;
    const weir_search_options *search;
    const void *options; /* of any other algorithm: its own struct, as its `parameters` describe */
    uint64_t reserved[7];
} weir_arguments;

typedef enum weir_takes {
    WEIR_TAKES_NOTHING,  /* a bool. One named "weighted" makes the algorithm add up weights */
    WEIR_TAKES_INTEGER,  /* a uint32_t or a uint64_t, from `least` to `most` */
    WEIR_TAKES_POSITIVE, /* a finite double above 0 */
    WEIR_TAKES_CHOICE    /* an enum, with the value of one of `choices` */
} weir_takes;

/* A list of them ends with a NULL name. */
typedef struct weir_choice {
    const char *name;
    int value;
} weir_choice;

/* A field of an algorithm's options, which is left zero unless the user gives it. */
typedef struct weir_parameter {
    const char *name;    /* as an option of the command, without the dashes */
    size_t offset, size; /* in the struct */
    weir_takes takes;
    const char *placeholder; /* for a number, such as "N" */
    const char *help;        /* a few words, and the default in parentheses */
    uint64_t least, most;
    const weir_choice *choices;
    uint64_t reserved[4];
} weir_parameter;

#define WEIR_MAX_PARAMETERS 8

/* One of the algorithms above, for a program that offers them all. */
typedef struct weir_algorithm {
    const char *name, *title;           /* as "kcore" and "k-core" */
    const char *summary;                /* a few words */
    const char *description, *examples; /* whole lines, about the command */
    const char *best;                   /* a heading for what weir_result_top gives */
    weir_kind kind;
    weir_status (*run)(weir_graph *graph, const weir_arguments *arguments, weir_result **result,
                       weir_error *error);
    weir_status (*needs)(weir_graph *graph, weir_memory_needs *needs, weir_error *error);
    bool takes_pagerank, takes_search; /* which of the arguments it reads */
    bool needs_weights;                /* whatever those say */
    bool checkpoints;
    bool only_components;       /* it needs no more of a graph */
    bool signed_weights;        /* it accepts negative ones */
    bool only_cpu;              /* it has no step that runs on a device */
    const char *group, *groups; /* with WEIR_GROUPS, what one and several are called */
    size_t options_size;        /* of the struct at weir_arguments.options, or 0 */
    weir_parameter parameters[WEIR_MAX_PARAMETERS]; /* those that are not used have a NULL name */
} weir_algorithm;

#define WEIR_MAX_ALGORITHMS 32

/* They count from 0, and NULL follows the last. The library owns them. */
const weir_algorithm *weir_algorithm_at(size_t number);

/* ---- Subgraphs ---- */

/* A vertex is kept if any of the first four chooses it. */
typedef struct weir_subgraph_options {
    weir_paths lists;    /* files, as for weir_read_vertices, but of any length */
    const uint64_t *ids; /* in any order, though rising ones are found soonest */
    size_t id_count;
    weir_result *rows; /* of this graph, such as a top list: the vertex of each row */
    /* An algorithm that gives WEIR_GROUPS, as weir_wcc and weir_scc do: the members of its largest
     * group, or of the first by name among equals. */
    weir_status (*largest)(weir_graph *graph, weir_result **groups, weir_error *error);
    weir_order order; /* these two as in weir_build_options */
    uint64_t shard_size;
    uint64_t reserved[8];
} weir_subgraph_options;

/* Builds the store of the kept vertices and all the edges among them, with the same ids, direction,
 * weights and rule for repeats. `path` and `subgraph` are as for a builder, but `path` may not be
 * the graph's own store. An id that is not in the graph is WEIR_NOT_FOUND. It costs a few passes
 * over the vertices, one over the out-lists of those kept, and an import of the subgraph. */
weir_status weir_subgraph(weir_graph *graph, const weir_subgraph_options *options, const char *path,
                          weir_graph **subgraph, weir_error *error);

/* ---- Keeping outputs from harming inputs ----
 *
 * A context knows what it is reading and writing: open graphs, the files of a call that reads some,
 * builders, outputs and checkpoints. Opening one that clashes with another is WEIR_BAD_ARGUMENT,
 * and no file has then changed. An output may not be an input under any name, a part that the next
 * reading of an input folder would find, the .v or .properties file of an input NAME.e, or another
 * output. Only a store may replace a store that is open. None of these calls takes a turn. */

typedef struct weir_guard weir_guard;

/* Counts `inputs` as being read until the guard is freed, and borrows them for that long. It is for
 * files that were read earlier, or will be only after long work. */
weir_status weir_guard_create(weir_context *context, weir_paths inputs, weir_guard **guard,
                              weir_error *error);
void weir_guard_free(weir_guard *guard);

/* Makes a folder for outputs, unless it exists. It is held to the same rules. */
weir_status weir_make_folder(weir_context *context, const char *path, weir_error *error);

/* ---- Writing text ----
 *
 * An output gives its first failure again in every later call. Each call writes at once, so pass
 * text in large pieces. Only results and exports take a turn. */

typedef struct weir_output weir_output;

typedef enum weir_format {
    /* Tabs, no header, `inf`, and `-` for the parent of a vertex that is unreached. In text, tab,
     * LF and CR are \t, \n and \r, and a backslash is doubled only before one of those, another
     * backslash, or t, n or r. */
    WEIR_TSV,
    /* Commas, a header, quotes where needed, and an apostrophe before text that a spreadsheet would
     * run as a formula, of which a warning tells. */
    WEIR_CSV,
    /* Spaces, 9223372036854775807 and `Infinity`. It takes no labels, and no name with a blank. */
    WEIR_GRAPHALYTICS,
    /* As WEIR_CSV, with no apostrophes. */
    WEIR_CSV_EXACT,
    /* The columns of weir_result_stream, through the context's `arrow_files`. */
    WEIR_PARQUET,
    WEIR_ARROW
} weir_format;

/* The position of the first name that a spreadsheet would run as a formula, or WEIR_NONE: then safe
 * and exact CSV have the same ids. No turn. */
weir_status weir_graph_find_formula(weir_graph *graph, uint32_t *position, weir_error *error);

/* The bytes of the UTF-8 character that `text` begins with, or 0 if that is malformed or a control
 * character. An output that is a terminal shows such bytes of names and labels as \xNN. */
size_t weir_printable_character(const char *text, size_t length);

/* Starts a file that appears only on commit, at `path` or at the end of its links. It keeps the
 * permissions of a file that it replaces, and the owner and group where that is allowed. A path
 * that cannot be replaced fails now, and so does one named like a binary format, such as *.gz or
 * *.xlsx. A device or a pipe is written in place, and /dev/stdout or /dev/fd/N is attached. */
weir_status weir_output_create(weir_context *context, const char *path, weir_output **output,
                               weir_error *error);

/* Writes to a descriptor, which stays open. `name` is for messages. */
weir_status weir_output_attach(weir_context *context, int descriptor, const char *name,
                               weir_output **output, weir_error *error);

weir_status weir_output_text(weir_output *output, const char *text, size_t length,
                             weir_error *error);

/* A line of tab-separated fields for each edge. `weights` may be NULL. */
weir_status weir_output_edges(weir_output *output, const uint64_t *sources, const uint64_t *targets,
                              const double *weights, size_t count, weir_error *error);

/* A line for each row, formatted on all threads. Reals read back to the same bits. */
weir_status weir_output_result(weir_output *output, weir_result *result, weir_format format,
                               weir_error *error);

typedef enum weir_export_format {
    WEIR_EXPORT_EDGES,         /* tabs; these two cannot hold a vertex with no edge */
    WEIR_EXPORT_CSV,           /* Gephi's columns, with apostrophes as in WEIR_CSV */
    WEIR_EXPORT_MATRIX_MARKET, /* these two number the vertices from 1, by position */
    WEIR_EXPORT_METIS, /* only undirected, with no loops or repeats, and positive integer weights */
    WEIR_EXPORT_CSV_EXACT, /* as WEIR_EXPORT_CSV, with no apostrophes */
    WEIR_EXPORT_PARQUET,   /* these two as weir_edges_stream, through the context's `arrow_files` */
    WEIR_EXPORT_ARROW
} weir_export_format;

/* Writes a file that imports as the same graph; a warning tells of any difference. Unless NULL,
 * `vertices` gets every id in order, which makes up for lost vertices and ids. Repeats that were
 * kept with WEIR_DUPLICATES_KEEP need that rule again on import. */
weir_status weir_export(weir_graph *graph, weir_export_format format, weir_output *output,
                        weir_output *vertices, weir_error *error);

/* Fails if any call on the output has. Nothing can be written afterwards. */
weir_status weir_output_commit(weir_output *output, weir_error *error);

/* Discards a file that was not committed. */
void weir_output_free(weir_output *output);

/* ---- Scans: reading the arcs themselves ---- */

/* Gives `positions` that of each index: an entry for every vertex. */
weir_status weir_graph_read_positions(weir_graph *graph, uint32_t *positions, weir_error *error);

typedef struct weir_scan weir_scan;

typedef struct weir_scan_options {
    bool weights;  /* deliver weights too */
    bool in_order; /* visit on the caller's thread, in the order of the vertices given */
    uint64_t reserved[8];
} weir_scan_options;

typedef struct weir_arcs {
    size_t count;
    const uint32_t *sources, *targets; /* indexes */
    const double *weights;             /* NULL unless asked for */
} weir_arcs;

typedef void weir_visitor(void *data, const weir_arcs *arcs);

/* The opening thread has the context's turn until it closes the scan. It takes a few megabytes, or
 * up to a quarter of the free budget, so open it before taking the rest. */
weir_status weir_scan_open(weir_graph *graph, const weir_scan_options *options, weir_scan **scan,
                           weir_error *error);

/* Gives `visitor` the out-arcs of `count` vertices, a batch at a time, on several threads at once.
 * It costs in proportion to those arcs, and is fastest when the indexes rise. */
weir_status weir_scan_visit(weir_scan *scan, const uint32_t *indexes, size_t count,
                            weir_visitor *visitor, void *data, weir_error *error);

/* On the thread that opened it. It is all that may follow a failed visit. */
void weir_scan_close(weir_scan *scan);

/* ---- Notes and progress of your own ---- */

typedef enum weir_severity { WEIR_DETAIL, WEIR_SUMMARY, WEIR_WARNING } weir_severity;

/* Passes a line to the context's `note` or `warning`, as its options say. No turn. */
void weir_tell(const weir_context *context, weir_severity severity, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Passes a progress report to the context's callback, if one is due and no other thread has the
 * turn. It is WEIR_CANCELLED if the callback says so. */
weir_status weir_report_progress(weir_context *context, const char *stage, double fraction,
                                 weir_error *error);

/* ---- Devices and totals ---- */

#define WEIR_MAX_DEVICES 16

typedef struct weir_device_info {
    char name[128], platform[128], driver[128];
    uint64_t memory, largest_buffer; /* bytes */
    uint32_t compute_units;
    bool accelerator;     /* it is not the CPU itself */
    bool shares_memory;   /* with the host */
    const char *unusable; /* why weir cannot use it, or NULL; the library owns the text */
    bool doubles;         /* without them it runs only what needs none */
    bool denormals;       /* without them it takes a float below 2^-126 for 0 */
    uint32_t card;        /* the first number that this hardware has, under any driver */
    uint64_t reserved[7];
} weir_device_info;

/* The OpenCL devices. It is no failure that there are none, but a build without OpenCL gives
 * WEIR_NOT_BUILT. It loads their drivers, which can take a second. */
weir_status weir_list_devices(weir_device_info devices[WEIR_MAX_DEVICES], uint32_t *count,
                              weir_error *error);

struct weir_sim;
struct weir_sim_options;

/* Gives a context with WEIR_DEVICE_SIM a new simulated GPU, in place of any it had. weir_sim.h has
 * the options, whose callbacks are not used, and the report. The context owns `*sim`; `sim` may be
 * NULL. After a kernel that failed or was cancelled, only a new simulator can run another.
 *
 * The same runs under the same budget give the same report. To that end a run takes one thread, and
 * the context may have no `checkpoint`. */
weir_status weir_context_simulate(weir_context *context, const struct weir_sim_options *options,
                                  struct weir_sim **sim, weir_error *error);

struct _cl_device_id; // NOLINT(bugprone-reserved-identifier)

/* The cl_device_id of the one device that the options name, or else NULL. If that device is absent
 * this is WEIR_DEVICE_FAILED now, as a vertex program would be later. The context owns it. */
weir_status weir_context_device(weir_context *context, struct _cl_device_id **device,
                                weir_error *error);

/* A device's part in the totals below. */
typedef struct weir_device_stats {
    char name[128];
    bool used, simulated, accelerator, shares_memory;
    uint64_t shards, arcs;
    uint64_t vertex_phases;
    uint64_t bytes_sent; /* to it */
    double seconds;      /* of wall time, in edge phases */
    uint64_t reserved[8];
} weir_device_stats;

/* Totals since the context was made. */
typedef struct weir_stats {
    uint64_t rounds;        /* of algorithms, and one for each scan */
    uint64_t pull_rounds;   /* those in which receivers looked for their senders */
    uint64_t arcs;          /* in the tiles and out-lists that were processed */
    uint64_t shards;        /* visits to shards; a round may take one in several parts */
    uint64_t bytes_read;    /* from stores and paged arrays */
    uint64_t bytes_written; /* to paged arrays */
    uint64_t memory;        /* the budget */
    uint64_t peak_memory;   /* the most of it that was ever set aside */
    uint32_t threads;
    weir_io io;     /* what was really used */
    weir_simd simd; /* likewise */
    bool direct_io; /* the store opened last bypasses the page cache; false after any refusal */
    weir_device_stats devices[WEIR_MAX_DEVICES];  /* by number */
    uint64_t file_bytes_read, file_bytes_written; /* all: inputs, scratch files and outputs too */
    uint64_t reserved[6];
} weir_stats;

/* Any thread may ask, during a run too. */
weir_stats weir_context_stats(weir_context *context);

/* ---- Generators ---- */

typedef enum weir_shape { WEIR_KRONECKER, WEIR_UNIFORM, WEIR_GRID } weir_shape;

#define WEIR_MAX_SCALE 32
#define WEIR_DEFAULT_DEGREE 16

typedef struct weir_generator {
    weir_shape shape;
    uint32_t scale;  /* ids are below 2^scale */
    uint32_t degree; /* edges for each id, by default 16; a grid ignores it */
    uint64_t seed;
    uint64_t reserved[8];
} weir_generator;

/* How many edges a generator makes: 0 if it is wrong, as with a scale past WEIR_MAX_SCALE. */
uint64_t weir_generator_edges(const weir_generator *generator);

/* Makes `count` of those edges from number `first`, or as many as are left, and returns how many.
 * Each depends only on the generator and its number. `weights`, unless NULL, gets integers from 1
 * to 255. */
size_t weir_generate(const weir_generator *generator, uint64_t first, size_t count,
                     uint64_t *sources, uint64_t *targets, double *weights);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#include "weir_arrow.h"
#include "weir_energy.h"
#include "weir_steps.h"

#include "weir_programs.h"

#endif
