/* Compiles edge_template.h for each message type, and makes a table of the results. */
#include "edge_phase.h"

#include <math.h>

#define STRIDE_STEPS 64    /* decoded at a time */
#define FIRST_ONLY_STEPS 8 /* likewise, when a slice may be settled early */
#define PULL_AHEAD 1024    /* bytes of a tile between fetching and decoding */
#define PUSH_AHEAD 96      /* arcs between fetching a target's inbox and using it */

/* With a sanitizer's checks, a copy for each rule would take most of a minute to compile. */
#ifdef SANITIZED
#undef TEMPLATE
#define TEMPLATE static
#endif

#define JOIN(a, b) a##_##b
#define JOINED(a, b) JOIN(a, b)
#define TYPED(name) JOINED(name, FIELD)

#define REDUCTIONS (WEIR_BYTEWISE_MAX + 1)

#define NO_WEIGHT(DO, reduce) DO(reduce, IGNORE)
#define ANY_WEIGHT(DO, reduce)                                                                     \
    DO(reduce, IGNORE) DO(reduce, ADD) DO(reduce, MULTIPLY) DO(reduce, MIN)

#define DEFINE_KERNELS(reduce, combine)                                                            \
    static void TYPED(pull_##reduce##_##combine)(const edge_job *job, const tile *tile,            \
                                                 uint32_t first_row) {                             \
        TYPED(pull)(WEIR_WEIGHT_##combine, WEIR_##reduce, job, tile, first_row);                   \
    }                                                                                              \
    static void TYPED(push_##reduce##_##combine)(const edge_job *job, const weir_arcs *arcs) {     \
        TYPED(push)(WEIR_WEIGHT_##combine, WEIR_##reduce, job, arcs);                              \
    }                                                                                              \
    static size_t TYPED(post_##reduce##_##combine)(const edge_job *job, const weir_arcs *arcs,     \
                                                   uint8_t *records) {                             \
        return TYPED(post)(WEIR_WEIGHT_##combine, WEIR_##reduce, job, arcs, records);              \
    }

#define DEFINE_REDUCTION(reduce, EACH_COMBINE)                                                     \
    static void TYPED(receive_##reduce)(const edge_job *job, const void *records, size_t count) {  \
        TYPED(receive)(WEIR_##reduce, job, records, count);                                        \
    }                                                                                              \
    EACH_COMBINE(DEFINE_KERNELS, reduce)

#define LIST_KERNELS(reduce, combine)                                                              \
    [WEIR_##reduce][WEIR_WEIGHT_##combine] = {.pull = TYPED(pull_##reduce##_##combine),            \
                                              .push = TYPED(push_##reduce##_##combine),            \
                                              .post = TYPED(post_##reduce##_##combine),            \
                                              .receive = TYPED(receive_##reduce)},

#define LIST_REDUCTION(reduce, EACH_COMBINE) EACH_COMBINE(LIST_KERNELS, reduce)

#define ARITHMETIC(DO) DO(SUM, ANY_WEIGHT) DO(MIN, ANY_WEIGHT) DO(MAX, ANY_WEIGHT)

typedef uint8_t sixteen_bytes __attribute__((vector_size(16)));
typedef uint64_t two_words __attribute__((vector_size(16)));

TEMPLATE two_words greater_bytes(two_words one, two_words other) {
    two_words keeps = (two_words)((sixteen_bytes)one >= (sixteen_bytes)other);
    return (one & keeps) | (other & ~keeps);
}

#define BITWISE_OR(a, b) ((a) | (b))

#define MESSAGE uint32_t
#define FIELD u32
#define LOWEST 0
#define HIGHEST UINT32_MAX
#define EACH_REDUCTION(DO) ARITHMETIC(DO) DO(OR, ANY_WEIGHT)
#include "edge_template.h"

#define MESSAGE uint64_t
#define FIELD u64
#define LOWEST 0
#define HIGHEST UINT64_MAX
#define EACH_REDUCTION(DO) ARITHMETIC(DO) DO(OR, ANY_WEIGHT) DO(BYTEWISE_MAX, NO_WEIGHT)
#include "edge_template.h"

/* Reals have no OR. */
#undef BITWISE_OR
#define BITWISE_OR(a, b) (a)

#define MESSAGE float
#define FIELD f32
#define LOWEST (-INFINITY)
#define HIGHEST INFINITY
#define EACH_REDUCTION ARITHMETIC
#include "edge_template.h"

#define MESSAGE double
#define FIELD f64
#define LOWEST (-INFINITY)
#define HIGHEST INFINITY
#define EACH_REDUCTION ARITHMETIC
#include "edge_template.h"

bool edge_kernels_for(weir_type type, weir_combine combine, weir_reduce reduce,
                      edge_kernels *kernels) {
    static bool (*const find[])(weir_combine, weir_reduce, edge_kernels *) = {
        [WEIR_U32] = find_u32, [WEIR_U64] = find_u64, [WEIR_F32] = find_f32, [WEIR_F64] = find_f64};
    return combine <= WEIR_WEIGHT_MIN && reduce < REDUCTIONS &&
           find[type](combine, reduce, kernels);
}
