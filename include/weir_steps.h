/* Writing algorithms with steps.
 *
 * An algorithm is a *job*: some arrays with an entry for each vertex, some sets of vertices, some
 * *flows*, which say how values travel along arcs, and a function that calls steps on those. The
 * engine keeps each array in memory or on disk, as the budget allows, and an algorithm cannot tell
 * which: it never holds the address of an array. So one that is right on a small graph is right on
 * a large one.
 *
 * Arrays, sets, flows and rows are each numbered from 1, most clearly by an enum, and 0 is none. */
#ifndef WEIR_STEPS_H
#define WEIR_STEPS_H

#ifndef WEIR_H
#error "include weir.h, which includes this"
#endif

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define WEIR_MAX_ARRAYS 8
#define WEIR_MAX_SETS 6
#define WEIR_MAX_FLOWS 8
#define WEIR_MAX_ROWS 4
#define WEIR_MAX_ENTRY 65536 /* bytes */
#define WEIR_SUMS 4

#define WEIR_ALL 0 /* in place of a set to start from: every vertex */

typedef enum weir_type { WEIR_U32, WEIR_U64, WEIR_F32, WEIR_F64 } weir_type;

/* How a message meets an arc's weight, which is 1 in an unweighted graph. Integer messages need
 * weights that are integers from 0 to 2^32 - 1, and wrap around. */
typedef enum weir_combine {
    WEIR_WEIGHT_IGNORE,
    WEIR_WEIGHT_ADD,
    WEIR_WEIGHT_MULTIPLY,
    WEIR_WEIGHT_MIN
} weir_combine;

typedef enum weir_reduce {
    WEIR_SUM,
    WEIR_MIN,
    WEIR_MAX,
    WEIR_OR,          /* integers only */
    WEIR_JOIN,        /* this and the next are only for a weir_flow */
    WEIR_BYTEWISE_MAX /* of each byte on its own, in messages of WEIR_U64 that ignore weights */
} weir_reduce;

/* Which arcs count, by the entries of their ends in a *guard* array of uint32_t or double. */
typedef enum weir_rule {
    WEIR_SAME,        /* the two are equal */
    WEIR_WEIGHT_MORE, /* the receiver's is the sender's plus the arc's weight, and greater */
    WEIR_WEIGHT_FLAT, /* it is the sender's plus the arc's weight, and that is no greater */
    WEIR_ONE_MORE     /* it is the sender's plus 1 */
} weir_rule;

/* What a vertex sends along each of its arcs, and what becomes of it at the other end. */
typedef struct weir_flow {
    weir_along along;
    weir_type type;
    /* The array of messages, or none, when a vertex sends the step's constant, or with
     * `sends_index` its own index. For WEIR_MIN, WEIR_MAX and WEIR_OR it may be the inbox itself. A
     * value may then go several hops in one step, as timing has it, so repeat such a step until its
     * set is empty: only that outcome is always the same. */
    unsigned messages;
    bool sends_index;
    weir_combine combine;
    /* With WEIR_JOIN nothing is sent. The inbox, of uint32_t, is a partition of the vertices, in
     * which each arc joins the parts of its ends. After a step, each entry is the least index in
     * its part. */
    weir_reduce reduce;
    unsigned inbox; /* its entries start as the reduction's identity */

    /* A vertex that has had a message in an earlier step needs no more. Unless they are indexes,
     * the algorithm promises that none would improve on it. */
    bool once;
    /* The messages of vertices outside a step's set are the identity, as they start, or can
     * improve nothing. The engine may then send those too. */
    bool complete;
    bool skips_loops;
    bool samples;   /* with WEIR_JOIN: the engine follows at most one arc of each vertex */
    unsigned guard; /* for messages of WEIR_U32 that ignore weights */
    weir_rule rule;
    /* A set, or 0 for all. The algorithm promises to ignore whatever reaches any other vertex, so
     * the engine may drop it. */
    unsigned receivers;
    /* For a flow that only weir_dense_step carries: a second array of messages, and perhaps an
     * array of changes. */
    unsigned alternate, changes;
    uint64_t reserved[4];
} weir_flow;

/* What a row step shows of each vertex's arcs. Both ways, that is its out-list and then its
 * in-list, each in rising order. */
typedef struct weir_rows {
    bool used;
    weir_along along;
    unsigned values; /* an array whose entries are a multiple of 4 bytes, up to 64; or none */
    bool weights;
    /* Each other vertex comes once, in rising order. Its weight is then the number of lists that
     * have it: 2 if it has arcs both ways in a directed graph, and otherwise 1. */
    bool distinct;
    unsigned triangles; /* for weir_triangle_step: an array of uint64_t */
    uint64_t reserved[4];
} weir_rows;

/* What an array holds at first. The messages of a complete flow must leave this 0, and so must an
 * inbox, unless it is of a sum of integers. */
typedef enum weir_start {
    WEIR_ZEROS,
    WEIR_OUT_DEGREES, /* as uint32_t */
    WEIR_OUT_WEIGHTS, /* the total of a vertex's, as a double, in a graph with weights */
    WEIR_INPUTS,      /* the total of the job's `inputs` for a vertex, as a double */
    WEIR_POSITIONS    /* as uint32_t: these, unlike indexes, do not depend on the store's order */
} weir_start;

typedef struct weir_array_plan {
    size_t size; /* of an entry, up to WEIR_MAX_ENTRY; 0 for an array that is not needed */
    weir_start start;
    bool unsaved; /* a checkpoint leaves it out, and a resumed job finds it as at first */
} weir_array_plan;

/* A job while it runs. */
typedef struct weir_task weir_task;

typedef struct weir_job {
    const char *name;
    /* Calls the steps, on the caller's thread. If a device fails, it is called again on the job as
     * it began or was last saved. It may make the calls below, and those of weir.h that take no
     * turn, such as weir_graph_find for the index of an id. WEIR_TRY passes on a failure. */
    weir_status (*run)(weir_task *task, void *state, weir_error *error);
    /* The job's parameters and variables, with no pointers. `run` is given a copy, and this gets
     * what that held at the end. NULL starts it zeroed. */
    void *state;
    size_t state_size;
    size_t unsaved_size; /* so many of its last bytes may differ in a job that resumes this one */

    /* Those that are used most at random should come first, since they keep their memory longest.
     * An array costs nothing until it is touched. */
    weir_array_plan arrays[1 + WEIR_MAX_ARRAYS];
    unsigned sets;                       /* how many; they start empty */
    weir_flow flows[1 + WEIR_MAX_FLOWS]; /* one with no inbox is not used */
    weir_rows rows[1 + WEIR_MAX_ROWS];   /* a job that uses any stays on the host */
    const weir_input *inputs;            /* an id that is not in the graph is WEIR_NOT_FOUND */
    size_t input_count;

    /* The array whose entries begin with the result's values. Counts and distances may also be
     * entries of uint32_t, with WEIR_NONE for infinity. A group is named by any index that is the
     * same for all its members. */
    unsigned result;
    weir_kind kind;
    const char *column; /* a short word that names the values; by default one for their kind */
    bool named_groups;  /* a group is instead the position that is to name it */
    unsigned parents;   /* an array of each vertex's parent's index, or WEIR_NONE */

    /* The job sees the graph as undirected, with no weights or repeats. If it is not, the engine
     * first derives such a store, as it does when one lacks the arcs that a flow needs. */
    bool simple;
    bool checkpoints; /* weir_end_round may save the job, and `run` may begin with what was saved */
    bool ends_early;  /* it may see little of the graph, so WEIR_DEVICE_AUTO sends that nowhere */
    bool nearest;     /* `parents` has the positions of sources instead */
    double expected_rounds; /* if each is a whole pass: for progress, and for WEIR_DEVICE_AUTO */
    double within;          /* as in weir_search_options, for distances and hops */
    uint64_t reserved[6];
} weir_job;

/* Runs a job, which the caller's thread and the context's turn are given to. `result` may be NULL
 * if the job has none. Results do not depend on the threads, the budget or the instruction set. */
weir_status weir_job_run(weir_graph *graph, const weir_job *job, weir_result **result,
                         weir_error *error);

/* As weir_pagerank_needs. */
weir_status weir_job_needs(weir_graph *graph, const weir_job *job, weir_memory_needs *needs,
                           weir_error *error);

/* ---- Steps ----
 *
 * A step starts `from` a set, and makes `to` the vertices that it gives, in place of what that
 * held. The two may be the same set. After a failure, `run` must return it. */

/* Carries messages from the set along the flow of that number, and gives the vertices whose inbox
 * has changed. It costs in proportion to the set's arcs, and at most a pass over the graph; sums of
 * reals always take the pass. The engine chooses whether to push or to pull, and on what device. A
 * negative `constant` wraps around in an integer, so that a sum can subtract. */
weir_status weir_edge_step(weir_task *task, unsigned number, unsigned from, unsigned to,
                           double constant, weir_error *error);

#define WEIR_STEP_ARRAYS 6

/* What a kernel knows of a vertex. */
typedef struct weir_visit {
    uint32_t index;
    void *entries[WEIR_STEP_ARRAYS]; /* its own, in those arrays that the step names */
    const void *state;               /* the job's */
    double sums[WEIR_SUMS];          /* add to these */
    double least;                    /* or lower this */
} weir_visit;

/* Vertices on their way through WEIR_KERNEL. Algorithms have no need to look inside. */
typedef struct weir_visits {
    weir_visit visit;
    const struct weir_kernel *kernel;
    char *arrays[WEIR_STEP_ARRAYS];
    size_t sizes[WEIR_STEP_ARRAYS];
    uint32_t *indexes, count;
} weir_visits;

/* What WEIR_KERNEL defines. Nor need they look inside this. */
typedef struct weir_kernel {
    void (*host)(weir_visits *visits);
    const char *source, *function;
} weir_kernel;

/* Compiles the code for the host, and keeps its text in the string `name` for devices. The code
 * must be both C and OpenCL C, and stand alone: it can use weir_visit, weir_vertex, WEIR_NONE, the
 * integer types of exact width and their limits, and those functions of math.h on doubles that
 * OpenCL C has too, but no macro or declaration from outside. */
#define WEIR_SHARED(name, ...) __VA_ARGS__ static const char name[] = #__VA_ARGS__;

/* What a vertex adds to a sum is added up first, as on a device. Adding -0.0 costs nothing. */
#define WEIR_SUMMING(totals, sums, ...)                                                            \
    _Pragma("GCC unroll 4") for (int weir_s = 0; weir_s < WEIR_SUMS; weir_s++)(sums)[weir_s] =     \
        -0.0;                                                                                      \
    __VA_ARGS__                                                                                    \
    _Pragma("GCC unroll 4") for (int weir_s = 0; weir_s < WEIR_SUMS; weir_s++)(totals)[weir_s] +=  \
        (sums)[weir_s]

/* Defines the kernel `name`, into which it inlines `bool function(weir_visit *)`. `source` names
 * the WEIR_SHARED code that declares the function, and as much of the job's state as that reads. It
 * can then run on a device too, if the state and a vertex's entries take at most 4 KiB together. */
#define WEIR_SHARED_KERNEL(name, source, function)                                                 \
    static void name##_on_host(weir_visits *weir_given) {                                          \
        weir_visits weir_own = *weir_given;                                                        \
        double weir_totals[WEIR_SUMS] = {0};                                                       \
        uint32_t weir_kept = 0;                                                                    \
        for (uint32_t weir_i = 0; weir_i < weir_own.count; weir_i++) {                             \
            uint32_t weir_at = weir_own.visit.index = weir_own.indexes[weir_i];                    \
            _Pragma("GCC unroll 6") for (int weir_k = 0; weir_k < WEIR_STEP_ARRAYS; weir_k++)      \
                weir_own.visit.entries[weir_k] =                                                   \
                weir_own.arrays[weir_k] + weir_at * weir_own.sizes[weir_k];                        \
            weir_own.indexes[weir_kept] = weir_at;                                                 \
            WEIR_SUMMING(weir_totals, weir_own.visit.sums,                                         \
                         weir_kept += function(&weir_own.visit););                                 \
        }                                                                                          \
        for (int weir_k = 0; weir_k < WEIR_SUMS; weir_k++)                                         \
            weir_given->visit.sums[weir_k] += weir_totals[weir_k];                                 \
        weir_given->visit.least = weir_own.visit.least;                                            \
        weir_given->count = weir_kept;                                                             \
    }                                                                                              \
    static const weir_kernel name[1] = {{name##_on_host, source, #function}};

/* One that runs only on the host. */
#define WEIR_KERNEL(name, function) WEIR_SHARED_KERNEL(name, NULL, function)

typedef struct weir_vertex_work {
    const weir_kernel *kernel; /* NULL gives every vertex */
    unsigned arrays[WEIR_STEP_ARRAYS];
    unsigned from, to;
    bool adds;      /* `to` keeps what it held, too */
    bool any_order; /* the order of adding up its sums may depend on the device, which is faster */
    unsigned read_only; /* so many of the arrays, from the first, are left as they are */
} weir_vertex_work;

typedef struct weir_tally {
    uint64_t count; /* of the vertices given */
    double sums[WEIR_SUMS];
    double least; /* infinite unless a kernel lowered it */
} weir_tally;

/* Calls the kernel for each vertex of the set, on all threads or on the device that has its arrays,
 * and gives those for which it is true. `tally` may be NULL. */
weir_status weir_vertex_step(weir_task *task, const weir_vertex_work *work, weir_tally *tally,
                             weir_error *error);

/* Makes the set's entries in an array the zeros, or the identity, that they started as. */
weir_status weir_blank(weir_task *task, unsigned array, unsigned set, weir_error *error);

typedef struct weir_dense_work {
    unsigned flow;  /* a complete sum of reals along out-arcs, with an `alternate` */
    bool alternate; /* the messages are in that array, and the *other* one is `messages` */
    bool blanks;    /* the other array is zeroed first, which saves reading it */
    /* With no `from` or `to`. The messages must be among the arrays that are read only. */
    weir_vertex_work first, again;
} weir_dense_work;

/* A step of an iteration in which every vertex sends: an edge step, and then the vertex step
 * `first`, which writes the next messages to the other array. The two go together, part by part, so
 * the inbox takes next to no memory. It lasts for this call alone, and so do the flow's `changes`.
 *
 * If `again` has a kernel, `first` writes to `changes` by how much each message is about to change.
 * Those are carried along the arcs that stay within a shard, while that is still in memory, and
 * added to the inboxes; and then `again` follows. Where most arcs are that short, this does nearly
 * the work of two steps.
 *
 * There is a tally for each kernel. Its sums are added in an order that depends on the device. */
weir_status weir_dense_step(weir_task *task, const weir_dense_work *work, weir_tally tallies[2],
                            weir_error *error);

/* A vertex's row. Weights and values are NULL unless they were asked for. */
typedef struct weir_list {
    size_t count;
    const uint32_t *neighbours; /* indexes */
    const double *weights;
    void *values;    /* copies of the neighbours' entries, which the kernel may change */
    unsigned worker; /* below the context's threads; no two calls at once have the same */
} weir_list;

typedef bool weir_row_kernel(weir_visit *vertex, const weir_list *list);

typedef struct weir_row_work {
    unsigned rows;
    weir_row_kernel *kernel;
    unsigned arrays[WEIR_STEP_ARRAYS];
    unsigned from, to;
    unsigned read_only; /* as for a vertex step; the values may be only among these */
} weir_row_work;

/* A vertex step on the host, in which the kernel also sees the vertex's whole row. It costs in
 * proportion to the set's arcs. The longest row of the graph has to fit the budget. */
weir_status weir_row_step(weir_task *task, const weir_row_work *work, weir_tally *tally,
                          weir_error *error);

/* Adds to each vertex's entry in `triangles` the number of pairs of its neighbours that are
 * neighbours of each other, or with `weights` the total weight of those pairs. The rows must be
 * distinct and go both ways, and their values, of uint32_t, must be their own lengths. It writes 4
 * or 5 bytes an edge to a scratch file, and reads that once for each part of it that fits. */
weir_status weir_triangle_step(weir_task *task, unsigned number, weir_error *error);

/* A queue of vertices by their entries in an array, in buckets that adapt to the work they hold.
 * It belongs in the job's state. Set the first five, and zero the rest.
 *
 * Once weir_is_scattered, the queue goes through one stretch of the vertices at a time, and comes
 * back to it if need be. So it is for work that can be corrected, as a minimum can. */
typedef struct weir_buckets {
    unsigned priorities;
    weir_type type;
    unsigned waiting, sent; /* two sets for its use; the second has all that it ever gave */
    double first_width;     /* or 0, for buckets of just one priority */

    double floor;   /* after a step: no priority in the set, or waiting, is below this */
    double ceiling; /* and none in the set is above this */
    uint64_t count; /* of the set */
    double limit;   /* the job may set this: unless it is 0, greater priorities may be dropped */
    struct {
        double width, end, least_waiting;
        uint64_t waiting, work, resent, resent_seen;
        uint32_t started, first_span, spans, falls;
    } own;
} weir_buckets;

/* Holds back the members of `set` that lie past the current bucket. If that leaves none, it gives
 * the next bucket instead. So the set is left empty only when nothing waits. */
weir_status weir_bucket_step(weir_task *task, weir_buckets *buckets, unsigned set,
                             weir_error *error);

/* ---- Between steps ---- */

bool weir_is_empty(const weir_task *task, unsigned set);

/* Whether the rounds have been reading far more than they use, in a store where it would help to
 * finish one stretch of the vertices before the next. A wave across a mesh in rows does that. */
bool weir_is_scattered(const weir_task *task);

/* About how many arcs an edge step from the set would follow, if it pushed. */
weir_status weir_weigh(weir_task *task, unsigned flow, unsigned set, double *arcs,
                       weir_error *error);

/* Makes the set the vertices of the job's `inputs`. Unless it is 0, `positions` is an array of
 * uint32_t, in which each of them gets its own. */
weir_status weir_take_inputs(weir_task *task, unsigned set, unsigned positions, weir_error *error);

/* These three are for a few vertices: each may cost a read of the disk or of a device. */
weir_status weir_add(weir_task *task, unsigned set, uint32_t index, weir_error *error);
weir_status weir_get(weir_task *task, unsigned array, uint32_t index, void *entry,
                     weir_error *error);
weir_status weir_put(weir_task *task, unsigned array, uint32_t index, const void *entry,
                     weir_error *error);

/* Copies a set's members, in rising order, to the entries from `first` of an array of uint32_t. The
 * second call makes a set of `count` such entries. Both cost in proportion to the members, so a job
 * can keep any number of sets that share no vertex. */
weir_status weir_list_set(weir_task *task, unsigned set, unsigned array, uint32_t first,
                          weir_error *error);
weir_status weir_take_set(weir_task *task, unsigned set, unsigned array, uint32_t first,
                          uint32_t count, weir_error *error);

/* Counts a round, reports progress and saves a checkpoint if one is due. `fraction` is the share of
 * the job that is done, or negative for the engine's estimate. */
weir_status weir_end_round(weir_task *task, double fraction, weir_error *error);

/* ---- Many questions at once ---- */

typedef struct weir_pair {
    uint32_t ends[2]; /* indexes: the source and the target */
    uint32_t shared;  /* the end that it has in common with the pairs beside it, */
    uint32_t sharers; /* and how many they are, itself included */
    double distance;  /* NaN until it is answered */
} weir_pair;

typedef struct weir_pair_batch {
    weir_pair *pairs;
    size_t count;
    uint64_t before, total; /* the pairs of earlier batches, and of all */
} weir_pair_batch;

typedef weir_status weir_pair_solver(void *data, weir_pair_batch batch, weir_error *error);

/* Makes a result of WEIR_HOPS or WEIR_DISTANCES for the pairs, which must be of this graph. The
 * solver answers a batch at a time, on the caller's thread, and may run jobs. A batch takes a small
 * part of the budget that `reserved` bytes leave. An id that is absent is WEIR_NOT_FOUND. */
weir_status weir_pairs_solve(weir_graph *graph, const weir_pairs *pairs, weir_kind kind,
                             uint64_t reserved, weir_pair_solver *solver, void *data,
                             weir_result **result, weir_error *error);

/* It may call weir_check_cancelled and weir_report_progress. */
typedef weir_status weir_item_worker(void *data, unsigned worker, uint64_t item, weir_error *error);

/* Calls `work` for each item below `count`, on up to `workers` of the context's threads. */
weir_status weir_share(weir_context *context, unsigned workers, uint64_t count,
                       weir_item_worker *work, void *data, weir_error *error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
