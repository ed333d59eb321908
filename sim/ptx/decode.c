/* One PTX instruction: its mnemonic is taken apart at the dots, and its operands become rows. A
 * part that is not understood stays in the operation's name, so the instruction is refused. */
#include "ptx/operations.h"
#include "ptx/parser.h"

#include "arithmetic.h"
#include "fail.h"

#include <ctype.h>
#include <stdio.h>

typedef struct mnemonic {
    const char *whole;
    char name[sizeof((ptx_parser *)0)->token + 1]; /* its parts that are not in the table below */
    unsigned elements;
    execution_unit space;
    bool approximate;
} mnemonic;

typedef enum part_kind {
    PART_IGNORED,
    PART_SPACE,
    PART_VECTOR,
    PART_COMPARISON,
    PART_INTEGRAL,
    PART_DIRECTED,
    PART_COHERENT,
    PART_APPROXIMATE,
    PART_SATURATED
} part_kind;

enum { ORDERED = IS_LESS | IS_EQUAL | IS_GREATER };

static const struct {
    const char *name;
    part_kind kind;
    uint8_t value;
} parts[] = {{"rn", PART_IGNORED, 0},
             {"ftz", PART_IGNORED, 0},
             {"full", PART_IGNORED, 0},
             {"uni", PART_IGNORED, 0},
             {"to", PART_IGNORED, 0},
             {"nc", PART_IGNORED, 0},
             {"sync", PART_IGNORED, 0},
             {"gl", PART_IGNORED, 0},
             {"cta", PART_IGNORED, 0},
             {"gpu", PART_IGNORED, 0},
             {"sys", PART_IGNORED, 0},
             {"sc", PART_IGNORED, 0},
             {"acq_rel", PART_IGNORED, 0},
             {"release", PART_IGNORED, 0},
             {"volatile", PART_COHERENT, 0},
             {"relaxed", PART_COHERENT, 0},
             {"acquire", PART_COHERENT, 0},
             {"approx", PART_APPROXIMATE, 0},
             {"sat", PART_SATURATED, 0},
             {"global", PART_SPACE, UNIT_GLOBAL},
             {"const", PART_SPACE, UNIT_GLOBAL},
             {"shared", PART_SPACE, UNIT_LOCAL},
             {"local", PART_SPACE, UNIT_LOCAL},
             {"param", PART_SPACE, UNIT_NONE},
             {"v2", PART_VECTOR, 2},
             {"v4", PART_VECTOR, 4},
             {"rz", PART_DIRECTED, ROUND_ZERO},
             {"rm", PART_DIRECTED, ROUND_DOWN},
             {"rp", PART_DIRECTED, ROUND_UP},
             {"rni", PART_INTEGRAL, ROUND_NEAREST},
             {"rzi", PART_INTEGRAL, ROUND_ZERO},
             {"rmi", PART_INTEGRAL, ROUND_DOWN},
             {"rpi", PART_INTEGRAL, ROUND_UP},
             {"eq", PART_COMPARISON, IS_EQUAL},
             {"equ", PART_COMPARISON, IS_EQUAL | IS_UNORDERED},
             {"ne", PART_COMPARISON, ORDERED - IS_EQUAL},
             {"neu", PART_COMPARISON, ORDERED - IS_EQUAL + IS_UNORDERED},
             {"lt", PART_COMPARISON, IS_LESS},
             {"ltu", PART_COMPARISON, IS_LESS | IS_UNORDERED},
             {"le", PART_COMPARISON, ORDERED - IS_GREATER},
             {"leu", PART_COMPARISON, ORDERED - IS_GREATER + IS_UNORDERED},
             {"gt", PART_COMPARISON, IS_GREATER},
             {"gtu", PART_COMPARISON, IS_GREATER | IS_UNORDERED},
             {"ge", PART_COMPARISON, ORDERED - IS_LESS},
             {"geu", PART_COMPARISON, ORDERED - IS_LESS + IS_UNORDERED},
             {"num", PART_COMPARISON, ORDERED},
             {"nan", PART_COMPARISON, IS_UNORDERED}};

/* Unsigned comparisons have second names, two of which mean something else in a product. */
static const char *usual_comparison(const char *part) {
    static const char *const names[][2] = {{"lo", "lt"}, {"ls", "le"}, {"hi", "gt"}, {"hs", "ge"}};
    for (size_t i = 0; i < LENGTH(names); i++)
        if (!strcmp(part, names[i][0]))
            return names[i][1];
    return part;
}

static void take_part(const char *part, mnemonic *read, instruction *next) {
    part = strcmp(read->name, "setp") ? part : usual_comparison(part);
    number_type type = ptx_type(part);
    size_t row = 0, length = strlen(read->name);
    while (row < LENGTH(parts) && strcmp(part, parts[row].name) != 0)
        row++;
    if (type.bits)
        *(next->type.bits ? &next->from : &next->type) = type;
    else if (row == LENGTH(parts) ||
             ((parts[row].kind == PART_SATURATED || parts[row].kind == PART_DIRECTED) &&
              strcmp(read->name, "cvt") != 0))
        snprintf(read->name + length, sizeof read->name - length, "%s%s", length ? "." : "", part);
    else if (parts[row].kind == PART_SPACE)
        read->space = parts[row].value;
    else if (parts[row].kind == PART_VECTOR)
        read->elements = parts[row].value;
    else {
        next->variant |= parts[row].value;
        next->integral |= parts[row].kind == PART_INTEGRAL;
        next->skips_l1 |= parts[row].kind == PART_COHERENT;
        next->saturates |= parts[row].kind == PART_SATURATED;
        read->approximate |= parts[row].kind == PART_APPROXIMATE;
    }
}

static weir_status constant_operand(ptx_parser *parser, uint64_t value, operand *read) {
    kernel_code *kernel = parser->kernel;
    uint32_t number = 0;
    while (number < kernel->constant_count && kernel->constants[number][0] != value)
        number++;
    if (number == kernel->constant_count) {
        TRY(ptx_grow(&kernel->constants, number, sizeof(lane_row), parser->error));
        for (unsigned lane = 0; lane < WARP_LANES; lane++)
            kernel->constants[number][lane] = value;
        kernel->constant_count++;
    }
    *read = ~(operand)number;
    return WEIR_OK;
}

/* The bits of the register that the token names, or 0. "_" takes results that are not wanted. */
static json_int_t declared_bits(const ptx_parser *parser) {
    if (!strcmp(parser->token, "_"))
        return 1;
    size_t length = strlen(parser->token);
    const json_t *bits = json_object_get(parser->declared, parser->token);
    while (length > 0 && isdigit((unsigned char)parser->token[length - 1]))
        length--;
    return json_integer_value(bits ? bits
                                   : json_object_getn(parser->declared, parser->token, length));
}

weir_status ptx_operand(ptx_parser *parser, unsigned bits, operand *read) {
    uint32_t *rows = &parser->kernel->rows;
    if (!declared_bits(parser)) {
        uint64_t value = 0;
        TRY(ptx_value(parser, &value));
        return constant_operand(parser, value & low_bits(bits), read);
    }
    if (!json_object_get(parser->registers, parser->token)) {
        TRY(ptx_grow(&parser->register_bits, *rows, 1, parser->error));
        parser->register_bits[*rows] = (uint8_t)declared_bits(parser);
        TRY(ptx_define(parser, parser->registers, parser->token, (*rows)++));
    }
    *read = (operand)json_integer_value(json_object_get(parser->registers, parser->token));
    ptx_advance(parser);
    return WEIR_OK;
}

/* Reads an operand, or several in braces, and any comma after. */
static weir_status read_operands(ptx_parser *parser, unsigned bits, operand *list, uint8_t *count,
                                 unsigned most) {
    bool several = ptx_accept(parser, "{");
    do {
        if (*count == most)
            return ptx_refuse(parser, "the extra operand", parser->token);
        TRY(ptx_operand(parser, bits, &list[(*count)++]));
    } while (several && ptx_accept(parser, ","));
    if (several)
        TRY(ptx_expect(parser, "}"));
    ptx_accept(parser, ",");
    return WEIR_OK;
}

static weir_status read_outputs(ptx_parser *parser, instruction *next) {
    TRY(read_operands(parser, 64, next->outputs, &next->output_count, MOST_OUTPUTS));
    for (unsigned i = 0; i < next->output_count; i++) {
        if (next->outputs[i] < 0)
            return ptx_refuse(parser, "a result that is no register, before", parser->token);
        next->register_bits = MAX(next->register_bits, parser->register_bits[next->outputs[i]]);
    }
    return WEIR_OK;
}

static weir_status read_inputs(ptx_parser *parser, const mnemonic *read, instruction *next) {
    while (strcmp(parser->token, ";") != 0) {
        bool wide = next->from.bits || (next->input_count == 2 && !strcmp(read->name, "mad.wide"));
        TRY(read_operands(parser, wide ? 64 : next->type.bits, next->inputs, &next->input_count,
                          MOST_INPUTS));
    }
    return WEIR_OK;
}

weir_status ptx_append(ptx_parser *parser, instruction next) {
    kernel_code *kernel = parser->kernel;
    next.line = parser->source_line;
    for (unsigned i = 0; i < next.input_count + next.output_count; i++) {
        operand used = i < next.input_count ? next.inputs[i] : next.outputs[i - next.input_count];
        next.words =
            (uint8_t)(next.words + (used < 0 ? 0 : (parser->register_bits[used] + 24) / 32));
    }
    TRY(ptx_grow(&kernel->instructions, kernel->instruction_count, sizeof next, parser->error));
    kernel->instructions[kernel->instruction_count++] = next;
    return WEIR_OK;
}

static weir_status refuse(const ptx_parser *parser, const mnemonic *read) {
    return ptx_refuse(parser, "the instruction", read->whole);
}

static weir_status decode_access(ptx_parser *parser, const mnemonic *read, instruction next) {
    unsigned inputs = next.kind == DO_STORE ? 1 + read->elements : 1;
    if (next.kind == DO_ATOMIC && !(inputs = operation_find(read->name + strlen("atom."), &next)))
        return refuse(parser, read);
    if (next.kind != DO_STORE)
        TRY(read_outputs(parser, &next));
    TRY(ptx_expect(parser, "["));
    TRY(ptx_operand(parser, 64, &next.inputs[next.input_count++]));
    if (ptx_accept(parser, "+"))
        TRY(ptx_value(parser, (uint64_t *)&next.offset));
    TRY(ptx_expect(parser, "]"));
    ptx_accept(parser, ",");
    TRY(read_inputs(parser, read, &next));
    unsigned outputs = next.kind == DO_STORE ? 0 : next.kind == DO_LOAD ? read->elements : 1;
    if (next.input_count != inputs || next.output_count != outputs || next.type.bits < 8)
        return refuse(parser, read);
    next.unit = (uint8_t)read->space;
    next.passes = 1;
    return ptx_append(parser, next);
}

static bool read_position(ptx_parser *parser, instruction *next) {
    static const char *const names[] = {"%tid.",    "%ntid.",   "%ctaid.",
                                        "%nctaid.", "%offset.", "%dimensions."};
    for (size_t kind = 0; kind < LENGTH(names); kind++) {
        size_t length = strlen(names[kind]);
        if (strncmp(parser->token, names[kind], length) != 0 || parser->token[length] < 'x' ||
            parser->token[length] > 'z')
            continue;
        next->kind = DO_POSITION;
        next->variant = (uint8_t)kind;
        next->offset = parser->token[length] - 'x';
        ptx_advance(parser);
        return true;
    }
    return false;
}

/* "mov {a, b}, c" becomes a bit field for each result. */
static weir_status unpack(ptx_parser *parser, const instruction *whole) {
    unsigned bits = whole->type.bits / whole->output_count;
    for (unsigned i = 0; i < whole->output_count; i++) {
        instruction piece = *whole;
        operation_find("bfe", &piece);
        piece.input_count = 3;
        piece.output_count = 1;
        piece.outputs[0] = whole->outputs[i];
        TRY(constant_operand(parser, i * bits, &piece.inputs[1]));
        TRY(constant_operand(parser, bits, &piece.inputs[2]));
        TRY(ptx_append(parser, piece));
    }
    return WEIR_OK;
}

/* LLVM 14 rotates 64 bits by shifts through these registers, and forgets that the count wraps. */
static bool starts_rotation(const ptx_parser *parser) {
    return !strcmp(parser->token, "%lhs") || !strcmp(parser->token, "%amt2");
}

static weir_status wrap_count(ptx_parser *parser, instruction *user) {
    instruction wrap = {.type = {AS_UNSIGNED, 32},
                        .register_bits = 32,
                        .input_count = 2,
                        .output_count = 1,
                        .inputs = {user->inputs[1]},
                        .outputs = {user->outputs[0]}};
    operation_find("and", &wrap);
    user->inputs[1] = user->outputs[0];
    TRY(constant_operand(parser, 63, &wrap.inputs[1]));
    return ptx_append(parser, wrap);
}

static weir_status decode_computation(ptx_parser *parser, const mnemonic *read, instruction next) {
    bool moves = !strcmp(read->name, "mov"), rotates = starts_rotation(parser);
    unsigned inputs = next.type.bits ? operation_find(read->name, &next) : 0;
    if (!inputs)
        return refuse(parser, read);
    TRY(read_outputs(parser, &next));
    if (moves && read_position(parser, &next))
        return ptx_append(parser, next);
    TRY(read_inputs(parser, read, &next));
    if (moves && next.input_count == 1 && next.output_count > 1)
        return unpack(parser, &next);
    if (moves && next.input_count > 1)
        inputs = operation_find(next.input_count == 2 ? "pack2" : "pack4", &next);
    if (!inputs || next.input_count < inputs || next.output_count != 1)
        return refuse(parser, read);
    next.input_count = (uint8_t)inputs; /* builtins.cl gives every function two */
    if (rotates && inputs == 2 && next.inputs[1] >= 0)
        TRY(wrap_count(parser, &next));
    if (read->approximate) {
        next.unit = UNIT_SPECIAL;
        next.passes = 1;
    }
    return ptx_append(parser, next);
}

static weir_status decode_print(ptx_parser *parser, const mnemonic *read, instruction next) {
    TRY(read_inputs(parser, read, &next));
    return next.input_count == 2 ? ptx_append(parser, next) : refuse(parser, read);
}

static weir_status decode_control(ptx_parser *parser, const mnemonic *read, instruction next) {
    if (next.kind == DO_BRANCH &&
        json_array_append_new(parser->branches, json_string_nocheck(parser->token)))
        return fail_allocation(parser->error);
    if (next.kind == DO_BRANCH || next.kind == DO_BARRIER)
        ptx_advance(parser);
    return strcmp(parser->token, ";") ? refuse(parser, read) : ptx_append(parser, next);
}

weir_status ptx_decode(ptx_parser *parser, const char *whole, instruction guard) {
    static const struct {
        const char *name;
        instruction_kind kind;
    } kinds[] = {{"ld", DO_LOAD},     {"ldu", DO_LOAD},     {"st", DO_STORE},    {"bra", DO_BRANCH},
                 {"bar", DO_BARRIER}, {"membar", DO_FENCE}, {"fence", DO_FENCE}, {"ret", DO_EXIT},
                 {"exit", DO_EXIT},   {"printf", DO_PRINT}};
    /* A pointer with no space is to private memory. */
    mnemonic read = {.whole = whole, .elements = 1, .space = UNIT_LOCAL};
    instruction next = guard;
    next.passes = 1;
    char copy[sizeof parser->token];
    snprintf(copy, sizeof copy, "%s", whole);
    for (char *rest = copy; rest;)
        take_part(strsep(&rest, "."), &read, &next);
    next.kind = strncmp(read.name, "atom.", strlen("atom.")) ? DO_COMPUTE : DO_ATOMIC;
    for (size_t i = 0; i < LENGTH(kinds); i++)
        if (!strcmp(read.name, kinds[i].name))
            next.kind = (uint8_t)kinds[i].kind;
    if (guard.input_count && next.kind != DO_BRANCH)
        return ptx_refuse(parser, "a guard on", whole);
    if (next.kind == DO_COMPUTE)
        return decode_computation(parser, &read, next);
    if (next.kind >= DO_BRANCH)
        return decode_control(parser, &read, next);
    if (!next.type.bits)
        return refuse(parser, &read);
    return (next.kind == DO_PRINT ? decode_print : decode_access)(parser, &read, next);
}
