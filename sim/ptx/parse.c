/* The declarations of a PTX module, as clang writes them: variables, kernels and their labels.
 * Other functions have been inlined, so their bodies are skipped. */
#include "ptx/parser.h"

#include "arithmetic.h"
#include "fail.h"

#include <stdio.h>
#include <stdlib.h>

/* clang 21 leaves a kernel's entry empty, and puts its body in another, named with this prefix. */
#define BODY_PREFIX "__clang_ocl_kern_imp_"

typedef struct variable {
    char name[sizeof((ptx_parser *)0)->token];
    argument_kind kind;
    uint64_t element_bytes, bytes, alignment;
} variable;

static weir_status read_variable(ptx_parser *parser, variable *read) {
    *read = (variable){.alignment = 1};
    while (parser->token[0] == '.') {
        if (ptx_accept(parser, ".align")) {
            TRY(ptx_value(parser, &read->alignment));
        } else if (ptx_accept(parser, ".ptr")) {
            read->kind = strcmp(parser->token, ".shared") ? ARGUMENT_BUFFER : ARGUMENT_LOCAL;
            ptx_advance(parser);
        } else if ((read->element_bytes = ptx_type(parser->token + 1).bits / 8)) {
            ptx_advance(parser);
        } else {
            return ptx_refuse(parser, "a variable of type", parser->token);
        }
    }
    memcpy(read->name, parser->token, sizeof read->name);
    ptx_advance(parser);
    uint64_t count = 1;
    if (ptx_accept(parser, "[")) {
        TRY(ptx_value(parser, &count));
        TRY(ptx_expect(parser, "]"));
    }
    if (!read->element_bytes || count > LARGEST_SPACE || read->alignment > LARGEST_SPACE)
        return ptx_refuse(parser, "the size of", read->name);
    read->bytes = count * read->element_bytes;
    read->alignment = MAX(read->alignment, read->element_bytes);
    return WEIR_OK;
}

static weir_status place_variable(ptx_parser *parser, unsigned region, uint32_t *used,
                                  variable *read) {
    TRY(read_variable(parser, read));
    return ptx_place(parser, read->name, read->bytes, read->alignment, region, used);
}

static weir_status read_module_local(ptx_parser *parser) {
    variable read;
    TRY(read_variable(parser, &read));
    json_t *shape = json_pack("[II]", (json_int_t)read.bytes, (json_int_t)read.alignment);
    return json_object_set_new_nocheck(parser->module_locals, read.name, shape)
               ? fail_allocation(parser->error)
               : ptx_expect(parser, ";");
}

static weir_status read_data(ptx_parser *parser) {
    program_code *program = parser->program;
    uint32_t before = program->data_bytes;
    variable read;
    TRY(place_variable(parser, REGION_DATA, &program->data_bytes, &read));
    uint8_t *data = realloc(program->data, program->data_bytes + 1);
    if (!data)
        return fail_allocation(parser->error);
    program->data = data;
    memset(data + before, 0, program->data_bytes - before);
    if (ptx_accept(parser, "=")) {
        ptx_accept(parser, "{");
        for (uint64_t left = read.bytes, value = 0; left > 0; left -= read.element_bytes) {
            TRY(ptx_value(parser, &value));
            memcpy(data + program->data_bytes - left, &value, read.element_bytes);
            if (!ptx_accept(parser, ","))
                break;
        }
        ptx_accept(parser, "}");
    }
    return ptx_expect(parser, ";");
}

static weir_status read_parameters(ptx_parser *parser) {
    kernel_code *kernel = parser->kernel;
    TRY(ptx_expect(parser, "("));
    while (ptx_accept(parser, ".param")) {
        variable read;
        TRY(place_variable(parser, REGION_ARGUMENTS, &kernel->argument_bytes, &read));
        TRY(ptx_grow(&kernel->parameters, kernel->parameter_count, sizeof *kernel->parameters,
                     parser->error));
        kernel->parameters[kernel->parameter_count++] = (kernel_parameter){
            read.kind, kernel->argument_bytes - (uint32_t)read.bytes, (uint32_t)read.bytes};
        ptx_accept(parser, ",");
    }
    return ptx_expect(parser, ")");
}

/* A name that is declared again, in another block, is a new register. */
static weir_status read_registers(ptx_parser *parser) {
    number_type type = ptx_type(parser->token + (parser->token[0] == '.'));
    if (!type.bits)
        return ptx_refuse(parser, "a register of type", parser->token);
    ptx_advance(parser);
    do {
        json_object_del(parser->registers, parser->token);
        TRY(ptx_define(parser, parser->declared, parser->token, type.bits));
        ptx_advance(parser);
        if (ptx_accept(parser, "<")) {
            ptx_advance(parser);
            TRY(ptx_expect(parser, ">"));
        }
    } while (ptx_accept(parser, ","));
    return ptx_expect(parser, ";");
}

/* clang writes "@p bra A; bra B; A:" where hardware has one branch, "@!p bra B". */
static weir_status place_label(ptx_parser *parser, const char *name, uint32_t *last_label) {
    kernel_code *kernel = parser->kernel;
    uint32_t count = kernel->instruction_count;
    size_t branches = json_array_size(parser->branches);
    if (count >= *last_label + 2 && branches >= 2) {
        instruction *first = &kernel->instructions[count - 2];
        if (first[0].kind == DO_BRANCH && first[0].input_count && first[1].kind == DO_BRANCH &&
            !first[1].input_count &&
            !strcmp(json_string_value(json_array_get(parser->branches, branches - 2)), name)) {
            first->negated = !first->negated;
            json_array_remove(parser->branches, branches - 2);
            kernel->instruction_count--;
        }
    }
    *last_label = kernel->instruction_count;
    return ptx_define(parser, parser->labels, name, *last_label);
}

/* The parameters of a call come first, so its name is looked for ahead. */
static weir_status refuse_call(ptx_parser *parser) {
    while (parser->token[0] && strncmp(parser->token, "call", 4) != 0)
        ptx_advance(parser);
    char name[sizeof parser->token];
    do {
        memcpy(name, parser->token, sizeof name);
        ptx_advance(parser);
    } while (parser->token[0] && (parser->token[0] != ',' || name[0] == ')'));
    return ptx_refuse(parser, "a call that cannot be inlined, to", name);
}

static weir_status read_statement(ptx_parser *parser, uint32_t *last_label) {
    kernel_code *kernel = parser->kernel;
    variable read;
    if (ptx_accept(parser, ".reg"))
        return read_registers(parser);
    if (ptx_accept(parser, ".shared"))
        return place_variable(parser, REGION_LOCAL, &kernel->local_bytes, &read);
    if (ptx_accept(parser, ".local"))
        return place_variable(parser, REGION_PRIVATE, &kernel->private_bytes, &read);
    if (!strcmp(parser->token, ".param") || !strncmp(parser->token, "call", 4))
        return refuse_call(parser);
    if (ptx_accept(parser, ".loc")) {
        uint32_t line = (uint32_t)strtoul(parser->rest, NULL, 10);
        if (!strcmp(parser->token, "1") && line > 0) /* not in a built-in */
            parser->source_line = line;
        ptx_skip_line(parser);
        return WEIR_OK;
    }
    if (!strcmp(parser->token, ".pragma")) {
        ptx_skip_line(parser);
        return WEIR_OK;
    }
    instruction guard = {0};
    if (ptx_accept(parser, "@")) {
        guard.negated = ptx_accept(parser, "!");
        TRY(ptx_operand(parser, 1, &guard.inputs[guard.input_count++]));
    }
    char word[sizeof parser->token];
    memcpy(word, parser->token, sizeof word);
    ptx_advance(parser);
    if (!ptx_accept(parser, ":"))
        return ptx_decode(parser, word, guard);
    /* Other labels are only for debuggers. */
    return strstr(word, "tmp") ? WEIR_OK : place_label(parser, word, last_label);
}

static weir_status resolve_branches(ptx_parser *parser) {
    kernel_code *kernel = parser->kernel;
    for (uint32_t at = 0, branch = 0; at < kernel->instruction_count; at++) {
        if (kernel->instructions[at].kind != DO_BRANCH)
            continue;
        const char *name = json_string_value(json_array_get(parser->branches, branch++));
        const json_t *target = json_object_get(parser->labels, name);
        if (!target)
            return ptx_refuse(parser, "a branch to", name);
        kernel->instructions[at].target = (uint32_t)json_integer_value(target);
    }
    return WEIR_OK;
}

static weir_status read_kernel(ptx_parser *parser) {
    program_code *program = parser->program;
    TRY(ptx_grow(&program->kernels, program->kernel_count, sizeof(kernel_code), parser->error));
    kernel_code *kernel = &program->kernels[program->kernel_count++];
    size_t prefix = strlen(BODY_PREFIX);
    const char *name = parser->token + (strncmp(parser->token, BODY_PREFIX, prefix) ? 0 : prefix);
    *kernel = (kernel_code){.name = strdup(name)};
    if (!kernel->name || json_object_update(parser->unplaced, parser->module_locals))
        return fail_allocation(parser->error);
    parser->kernel = kernel;
    json_object_clear(parser->registers);
    json_object_clear(parser->labels);
    json_array_clear(parser->branches);
    ptx_advance(parser);
    TRY(read_parameters(parser));
    while (parser->token[0] == '.') /* hints on the size of a group */
        ptx_skip_line(parser);
    TRY(ptx_expect(parser, "{"));
    for (uint32_t depth = 1, last_label = 0; depth > 0;) {
        if (ptx_accept(parser, "{"))
            depth++;
        else if (ptx_accept(parser, "}"))
            depth--;
        else if (!ptx_accept(parser, ";"))
            TRY(read_statement(parser, &last_label));
    }
    TRY(ptx_append(parser, (instruction){.kind = DO_EXIT, .passes = 1}));
    TRY(resolve_branches(parser));
    parser->kernel = NULL;
    return ptx_analyse(kernel, parser->register_bits, parser->error);
}

/* Passes a declaration, or a definition with its braces. */
static void skip_definition(ptx_parser *parser) {
    for (unsigned depth = 0; parser->token[0];) {
        char mark = parser->token[0];
        depth += (unsigned)((mark == '{') - (mark == '}'));
        ptx_advance(parser);
        if (depth == 0 && (mark == '}' || mark == ';'))
            return;
    }
}

static weir_status read_entry(ptx_parser *parser) {
    char body[sizeof parser->token + sizeof ".entry " BODY_PREFIX "("];
    snprintf(body, sizeof body, ".entry " BODY_PREFIX "%s(", parser->token);
    if (!strstr(parser->whole, body))
        return read_kernel(parser);
    skip_definition(parser);
    return WEIR_OK;
}

static weir_status read_module(ptx_parser *parser) {
    ptx_advance(parser);
    if (strcmp(parser->token, ".version") != 0)
        return ptx_refuse(parser, "a binary that begins with", parser->token);
    for (const char *token = parser->token; *token;) {
        if (ptx_accept(parser, ".entry"))
            TRY(read_entry(parser));
        else if (ptx_accept(parser, ".shared"))
            TRY(read_module_local(parser));
        else if (ptx_accept(parser, ".const") || ptx_accept(parser, ".global"))
            TRY(read_data(parser));
        else if (!strcmp(token, ".func") || !strcmp(token, ".section"))
            skip_definition(parser);
        else if (!strcmp(token, ".version") || !strcmp(token, ".target") ||
                 !strcmp(token, ".address_size") || !strcmp(token, ".file"))
            ptx_skip_line(parser);
        else if (!ptx_accept(parser, ".visible") && !ptx_accept(parser, ".extern") &&
                 !ptx_accept(parser, ".weak"))
            return ptx_refuse(parser, "the PTX directive", token);
    }
    return WEIR_OK;
}

weir_status ptx_parse(const char *ptx, program_code *program, weir_error *error) {
    ptx_parser parser = {
        .whole = ptx, .rest = ptx, .error = error, .program = program, .branches = json_array()};
    json_t **tables[] = {&parser.addresses, &parser.module_locals, &parser.unplaced,
                         &parser.declared,  &parser.registers,     &parser.labels};
    bool made = parser.branches;
    for (size_t i = 0; i < LENGTH(tables); i++)
        made &= (*tables[i] = json_object()) != NULL;
    weir_status status = made ? read_module(&parser) : fail_allocation(error);
    for (size_t i = 0; i < LENGTH(tables); i++)
        json_decref(*tables[i]);
    json_decref(parser.branches);
    free(parser.register_bits);
    return status;
}

void ptx_free(program_code *program) {
    for (uint32_t i = 0; i < program->kernel_count; i++) {
        free(program->kernels[i].name);
        free(program->kernels[i].instructions);
        free(program->kernels[i].constants);
        free(program->kernels[i].parameters);
    }
    free(program->kernels);
    free(program->data);
    *program = (program_code){0};
}
