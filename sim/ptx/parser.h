/* What the parts of the PTX parser share: tokens.c reads words and names, parse.c declarations,
 * decode.c instructions, and flow.c analyses a finished kernel. */
#ifndef WEIR_SIM_PARSER_H
#define WEIR_SIM_PARSER_H

#include "ptx/code.h"

#include <jansson.h>

#define LARGEST_SPACE (256 * MIB)

typedef struct ptx_parser {
    const char *whole, *rest;
    char token[256]; /* a word with its dots, or one other character; empty at the end */
    uint32_t source_line;
    weir_error *error;
    program_code *program;
    json_t *addresses;     /* of variables and parameters, by name */
    json_t *module_locals; /* the bytes and alignment of local variables outside kernels, by name */

    /* These are of the kernel being read. */
    kernel_code *kernel;
    json_t *unplaced;       /* those of `module_locals` that it has not yet used */
    json_t *declared;       /* the bits of a register, or of a numbered family, by name */
    json_t *registers;      /* the numbers of those in use */
    uint8_t *register_bits; /* by number */
    json_t *labels;         /* their instructions, by name */
    json_t *branches;       /* the label of each branch, in order */
} ptx_parser;

/* ---- tokens.c ---- */

void ptx_advance(ptx_parser *parser);
void ptx_skip_line(ptx_parser *parser);

/* Both pass the token if it is `text`. */
bool ptx_accept(ptx_parser *parser, const char *text);
weir_status ptx_expect(ptx_parser *parser, const char *text);

/* Says that `what` is not supported, and where. */
weir_status ptx_refuse(const ptx_parser *parser, const char *what, const char *name);

/* Gives the variable `name` the end of a region that has `*used` bytes. */
weir_status ptx_place(ptx_parser *parser, const char *name, uint64_t bytes, uint64_t alignment,
                      unsigned region, uint32_t *used);

/* Reads a number's bits, or a variable's address with any offset. */
weir_status ptx_value(ptx_parser *parser, uint64_t *value);

/* The type of a name such as "u32", or one of no bits. */
number_type ptx_type(const char *name);

weir_status ptx_define(ptx_parser *parser, json_t *table, const char *name, uint64_t value);

/* Makes room for element `count` of the array whose pointer is at `array`. */
weir_status ptx_grow(void *array, uint32_t count, size_t size, weir_error *error);

/* ---- decode.c ---- */

/* Reads an instruction after its `whole` mnemonic and any guard, and appends it. */
weir_status ptx_decode(ptx_parser *parser, const char *whole, instruction guard);
weir_status ptx_operand(ptx_parser *parser, unsigned bits, operand *read);
weir_status ptx_append(ptx_parser *parser, instruction next);

/* ---- flow.c ---- */

/* Finds where branches rejoin, estimates the hardware's registers, and packs the rows. */
weir_status ptx_analyse(kernel_code *kernel, const uint8_t *register_bits, weir_error *error);

#endif
