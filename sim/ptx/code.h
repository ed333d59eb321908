/* A compiled program, decoded for the interpreter.
 *
 * Every value is a *row* of 32 lanes of 64 bits, zero-extended from its own width; a predicate is
 * 0 or 1. An address has its *region* in the high bits, so one look-up finds and bounds it, and
 * casts between address spaces change nothing. */
#ifndef WEIR_SIM_CODE_H
#define WEIR_SIM_CODE_H

#include "weir.h"

#define WARP_LANES 32
typedef uint64_t lane_row[WARP_LANES];

#define REGION_SHIFT 40
#define REGION_ADDRESS(region) ((uint64_t)(region) << REGION_SHIFT)
enum { REGION_NULL, REGION_LOCAL, REGION_PRIVATE, REGION_ARGUMENTS, REGION_DATA, REGION_BUFFERS };

/* A register from 0, or the kernel's constant ~operand. */
typedef int32_t operand;

typedef enum instruction_kind {
    DO_COMPUTE,
    DO_POSITION, /* reads a work-item's place in the launch */
    DO_LOAD,
    DO_STORE,
    DO_ATOMIC,
    DO_PRINT, /* its inputs are the two ends of its words, in private memory */
    DO_BRANCH,
    DO_BARRIER,
    DO_FENCE,
    DO_EXIT
} instruction_kind;

/* What an instruction occupies. UNIT_NONE takes only its issue slot. */
typedef enum execution_unit {
    UNIT_NONE,
    UNIT_INTEGER,
    UNIT_FLOAT,
    UNIT_DOUBLE,
    UNIT_SPECIAL,
    UNIT_LOCAL, /* local and private memory */
    UNIT_GLOBAL,
    UNITS
} execution_unit;

typedef enum position_kind {
    POSITION_LOCAL_ID,
    POSITION_LOCAL_SIZE,
    POSITION_GROUP_ID,
    POSITION_GROUPS,
    POSITION_OFFSET,
    POSITION_DIMENSIONS
} position_kind;

typedef enum number_class {
    AS_UNSIGNED = 1,
    AS_SIGNED = 2,
    AS_FLOAT = 4,
    AS_DOUBLE = 8,
    AS_HALF = 16 /* only in conversions */
} number_class;

typedef struct number_type {
    uint8_t class, bits;
} number_type;

typedef enum rounding { ROUND_NEAREST, ROUND_ZERO, ROUND_DOWN, ROUND_UP } rounding;

/* A comparison is the set of outcomes that make it true. */
enum { IS_LESS = 1, IS_EQUAL = 2, IS_GREATER = 4, IS_UNORDERED = 8 };

typedef struct instruction instruction;

/* Fills all lanes of `out` from the rows `in`, of which it may be one. */
typedef void lane_function(const instruction *instruction, uint64_t *out,
                           const uint64_t *const *in);

#define MOST_INPUTS 5
#define MOST_OUTPUTS 4

struct instruction {
    lane_function *compute; /* for an atomic: the new value from the old and the operands */
    uint8_t kind, unit;
    uint8_t passes; /* through its unit: more than 1 for what hardware does in several steps */
    uint8_t input_count, output_count;
    uint8_t words;            /* 32-bit registers that each lane reads and writes */
    number_type type, from;   /* `from` is what a conversion reads */
    uint8_t register_bits;    /* of its outputs, which may be wider than `type` */
    uint8_t variant;          /* a comparison, a rounding or a position_kind */
    bool integral, saturates; /* of a conversion */
    bool skips_l1;
    bool negated; /* a branch is taken where its input is false */
    /* An access has its address first, and then what it stores. */
    operand inputs[MOST_INPUTS], outputs[MOST_OUTPUTS];
    int64_t offset;           /* added to an address; or the dimension of a position */
    uint32_t target, rejoins; /* of a branch: where it goes, and its immediate post-dominator */
    uint32_t line;            /* in the source, or 0 */
};

typedef enum argument_kind { ARGUMENT_VALUE, ARGUMENT_BUFFER, ARGUMENT_LOCAL } argument_kind;

typedef struct kernel_parameter {
    argument_kind kind;
    uint32_t offset, bytes; /* in REGION_ARGUMENTS */
} kernel_parameter;

typedef struct kernel_code {
    char *name;
    instruction *instructions; /* the last is an exit */
    lane_row *constants;
    kernel_parameter *parameters;
    uint32_t instruction_count, constant_count, parameter_count;
    uint32_t rows;      /* registers that the interpreter needs */
    uint32_t registers; /* 32-bit ones that hardware would, by estimate */
    uint32_t argument_bytes, local_bytes, private_bytes;
    bool communicates; /* what a group does may depend on when others run */
} kernel_code;

typedef struct program_code {
    kernel_code *kernels;
    uint32_t kernel_count;
    uint8_t *data; /* REGION_DATA: the program's constant variables */
    uint32_t data_bytes;
} program_code;

/* Runs `clang`. The caller frees `*ptx` and `*log`, which may be set even on failure. Wrong options
 * are WEIR_BAD_ARGUMENT. */
weir_status ptx_compile(const char *clang, const char *source, const char *options, char **ptx,
                        char **log, weir_error *error);

/* `program` starts zeroed, and needs freeing even on failure. */
weir_status ptx_parse(const char *ptx, program_code *program, weir_error *error);
void ptx_free(program_code *program);

#endif
