/* Vertex programs: the algorithms that are one loop over the steps, and need no more than three
 * functions.
 *
 * A program runs in rounds. In the edge phase, the engine carries each active vertex's message
 * along its out-arcs and reduces the messages that meet at a vertex. In the vertex phase, the
 * program applies the reduced value to the vertex's state and says whether the vertex is active
 * in the next round. The run ends when none is, or when `done` says so.
 *
 * A message equal to the reduction's identity (0 for SUM and OR; the type's largest or smallest
 * value, infinite for reals, for MIN and MAX) is no message. Results do not depend on the threads,
 * the budget or the instruction set. */
#ifndef WEIR_PROGRAMS_H
#define WEIR_PROGRAMS_H

#ifndef WEIR_H
#error "include weir.h, which includes this"
#endif

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Which vertices a round applies. The last two let the engine do less, and are not for SUM. */
typedef enum weir_trigger {
    WEIR_ON_EVERY_ROUND, /* all; one that got no message is given the identity */
    WEIR_ON_MESSAGE,     /* those whose messages do not reduce to the identity */
    /* Those for which the reduction of every message so far, in any round, has changed; they are
     * given that. A vertex's later messages must be at least as good as its earlier ones. */
    WEIR_ON_IMPROVEMENT,
    /* Likewise, and the program promises that no message ever improves on a vertex's first. */
    WEIR_ON_FIRST_MESSAGE
} weir_trigger;

/* What a program's functions know of a vertex. */
typedef struct weir_vertex {
    uint32_t index;
    uint32_t round;    /* 0 at the start */
    double out_weight; /* with `needs_out_weight`: the total weight of its out-arcs, or their
                        * number if the program ignores weights */
    double input;      /* the total of the program's `inputs` for this vertex */
    const void *parameters;
    double totals[WEIR_SUMS]; /* the previous vertex phase's sums over all vertices */
    double sums[WEIR_SUMS];   /* add to these */
    uint64_t reserved[8];
} weir_vertex;

/* Vertices on their way through WEIR_VERTEX_PHASE. Programs have no need to look inside. */
typedef struct weir_batch {
    weir_vertex vertex;
    uint32_t count;
    uint32_t *indexes; /* on return, those that are active */
    void *states, *messages;
    const void *inbox;
    const uint32_t *out_degrees;
    const double *out_weights, *inputs;
} weir_batch;

/* What WEIR_VERTEX_PHASE defines. Nor need they look inside this. */
typedef struct weir_phase {
    void (*host)(weir_batch *batch);
    const char *source;
    const char *parameters_type, *state_type, *start, *apply, *send;
    size_t parameters_size, state_size, message_size;
    bool real_messages, signed_messages;
    uint64_t reserved[8];
} weir_phase;

/* Defines the weir_phase `name` from three types and three functions, which it inlines:
 *
 *     bool start(weir_vertex *, State *);            is the vertex active in the first round?
 *     bool apply(weir_vertex *, State *, Message);   is it active in the next?
 *     Message send(weir_vertex *, const State *);    called when it is
 *
 * Message is uint32_t, uint64_t, float or double. State, of up to WEIR_MAX_ENTRY bytes, starts
 * zeroed. Neither it nor Parameters may hold a pointer or a bool. `source` names the WEIR_SHARED
 * code that declares all these. With NULL, or with over 2 KiB in State and Parameters together,
 * devices do only the edge phase. A checkpoint knows a program by its source and its names. */
#define WEIR_VERTEX_PHASE(name, source, Parameters, State, Message, start, apply, send)            \
    static void name##_on_host(weir_batch *weir_given) {                                           \
        weir_batch weir_own = *weir_given;                                                         \
        weir_vertex *weir_it = &weir_own.vertex;                                                   \
        double weir_totals[WEIR_SUMS] = {0};                                                       \
        uint32_t weir_active = 0;                                                                  \
        for (uint32_t weir_i = 0; weir_i < weir_own.count; weir_i++) {                             \
            uint32_t weir_at = weir_it->index = weir_own.indexes[weir_i];                          \
            weir_it->out_weight = weir_own.out_degrees   ? weir_own.out_degrees[weir_at]           \
                                  : weir_own.out_weights ? weir_own.out_weights[weir_at]           \
                                                         : 0;                                      \
            weir_it->input = weir_own.inputs ? weir_own.inputs[weir_at] : 0;                       \
            WEIR_SUMMING(                                                                          \
                weir_totals, weir_it->sums,                                                        \
                if (weir_it->round == 0 ? start(weir_it, (State *)weir_own.states + weir_at)       \
                                        : apply(weir_it, (State *)weir_own.states + weir_at,       \
                                                ((const Message *)weir_own.inbox)[weir_at])) {     \
                    ((Message *)weir_own.messages)[weir_at] =                                      \
                        (Message)send(weir_it, (State *)weir_own.states + weir_at);                \
                    weir_own.indexes[weir_active++] = weir_at;                                     \
                });                                                                                \
        }                                                                                          \
        for (int weir_k = 0; weir_k < WEIR_SUMS; weir_k++)                                         \
            weir_given->vertex.sums[weir_k] += weir_totals[weir_k];                                \
        weir_given->count = weir_active;                                                           \
    }                                                                                              \
    static const weir_phase name = {name##_on_host,                                                \
                                    source,                                                        \
                                    #Parameters,                                                   \
                                    #State,                                                        \
                                    #start,                                                        \
                                    #apply,                                                        \
                                    #send,                                                         \
                                    sizeof(Parameters),                                            \
                                    sizeof(State),                                                 \
                                    sizeof(Message),                                               \
                                    (Message)0.5 > 0,                                              \
                                    (Message)-1 < 1,                                               \
                                    {0}};

/* The run after a vertex phase. */
typedef struct weir_round {
    uint32_t number;          /* 0 after the start */
    uint64_t active;          /* vertices that will send in the next round */
    double totals[WEIR_SUMS]; /* as the next vertex phase will see them */
    double floor;             /* with `bucket_width`: no message still to be sent is below this */
    const void *watched;      /* the state of the program's `watched` vertex */
    double expected_rounds;   /* `done` may set this, to improve progress reports */
} weir_round;

typedef struct weir_program {
    const char *name; /* the stage in progress reports */
    const weir_phase *vertex_phase;
    weir_combine combine;
    weir_reduce reduce;
    weir_trigger trigger;
    weir_kind kind;         /* of the result; a state begins with a value of this kind */
    const void *parameters; /* copied when the run starts; NULL for zeros */
    bool needs_out_weight;
    const weir_input *inputs; /* an id that is not in the graph is WEIR_NOT_FOUND */
    size_t input_count;
    /* With MIN and ON_IMPROVEMENT: hold messages back and send them in rising order, in buckets
     * (delta-stepping) that start this wide and adapt to the work they hold. 0 sends all at once.
     */
    double bucket_width;
    /* Called on the caller's thread after each vertex phase; true ends the run. May be NULL. */
    bool (*done)(void *data, weir_round *round);
    void *data;
    const uint32_t *watched; /* the index of a vertex whose state `done` is shown, or NULL */
    uint64_t reserved[8];
} weir_program;

/* As weir_pagerank_needs. */
weir_status weir_program_needs(weir_graph *graph, const weir_program *program,
                               weir_memory_needs *needs, weir_error *error);

/* Runs a program as the built-in algorithms are run. Whatever the budget has no room for is paged:
 * states, messages, degrees and frontiers. A round costs in proportion to its active vertices'
 * arcs, and at most a pass over the tiles; sums of reals always take the pass. Weights that integer
 * messages cannot take are WEIR_BAD_INPUT. */
weir_status weir_run(weir_graph *graph, const weir_program *program, weir_result **result,
                     weir_error *error);

/* Copies the whole states of `count` vertices, from index `first`, out of a result of weir_run. For
 * one of weir_job_run they are the entries of the job's `result`. */
weir_status weir_result_read_states(weir_result *result, uint32_t first, uint32_t count,
                                    void *states, weir_error *error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
