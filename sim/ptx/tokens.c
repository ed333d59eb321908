/* The words, numbers and names of PTX. */
#include "ptx/parser.h"

#include "arithmetic.h"
#include "fail.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

static bool in_word(char letter) {
    return isalnum((unsigned char)letter) || (letter && strchr("_$%.", letter));
}

void ptx_advance(ptx_parser *parser) {
    const char *at = parser->rest;
    while (at += strspn(at, " \t\r\n"), at[0] == '/' && at[1] == '/')
        at += strcspn(at, "\n");
    size_t length = *at != 0;
    while (in_word(*at) && in_word(at[length]) && length < sizeof parser->token - 1)
        length++;
    memcpy(parser->token, at, length);
    parser->token[length] = 0;
    parser->rest = at + length;
}

void ptx_skip_line(ptx_parser *parser) {
    parser->rest += strcspn(parser->rest, "\n");
    ptx_advance(parser);
}

bool ptx_accept(ptx_parser *parser, const char *text) {
    bool matches = !strcmp(parser->token, text);
    if (matches)
        ptx_advance(parser);
    return matches;
}

weir_status ptx_refuse(const ptx_parser *parser, const char *what, const char *name) {
    if (parser->kernel)
        weir_fail(parser->error, WEIR_BAD_INPUT,
                  "kernel %s, line %u: the simulator does not support %s \"%s\"",
                  parser->kernel->name, parser->source_line, what, name);
    else
        weir_fail(parser->error, WEIR_BAD_INPUT, "the simulator does not support %s \"%s\"", what,
                  name);
    return WEIR_BAD_INPUT;
}

weir_status ptx_expect(ptx_parser *parser, const char *text) {
    return ptx_accept(parser, text) ? WEIR_OK : ptx_refuse(parser, "PTX with", parser->token);
}

weir_status ptx_place(ptx_parser *parser, const char *name, uint64_t bytes, uint64_t alignment,
                      unsigned region, uint32_t *used) {
    uint64_t offset = round_up(*used, alignment);
    if (offset + bytes > LARGEST_SPACE)
        return ptx_refuse(parser, "the size of", name);
    *used = (uint32_t)(offset + bytes);
    return ptx_define(parser, parser->addresses, name, REGION_ADDRESS(region) + offset);
}

/* A local variable of the module takes room only in the kernels that use it. */
static weir_status place_on_first_use(ptx_parser *parser) {
    const json_t *shape = json_object_get(parser->unplaced, parser->token);
    if (!shape || !parser->kernel)
        return WEIR_OK;
    json_object_del(parser->unplaced, parser->token);
    return ptx_place(parser, parser->token, (uint64_t)json_integer_value(json_array_get(shape, 0)),
                     (uint64_t)json_integer_value(json_array_get(shape, 1)), REGION_LOCAL,
                     &parser->kernel->local_bytes);
}

weir_status ptx_value(ptx_parser *parser, uint64_t *value) {
    if (ptx_accept(parser, "generic")) {
        TRY(ptx_expect(parser, "("));
    }
    bool negative = ptx_accept(parser, "-");
    const char *token = parser->token;
    TRY(place_on_first_use(parser));
    const json_t *address = json_object_get(parser->addresses, token);
    if (address)
        *value = (uint64_t)json_integer_value(address);
    else if (token[0] == '0' && token[1] && strchr("fFdD", token[1]))
        *value = strtoull(token + 2, NULL, 16);
    else if (isdigit((unsigned char)token[0]) && !strchr(token, '.'))
        *value = strtoull(token, NULL, 0);
    else
        return ptx_refuse(parser, "the operand", token);
    *value = negative ? -*value : *value;
    ptx_advance(parser);
    ptx_accept(parser, ")");
    if (address && ptx_accept(parser, "+")) {
        bool backwards = ptx_accept(parser, "-");
        uint64_t offset = strtoull(parser->token, NULL, 0);
        *value += backwards ? -offset : offset;
        ptx_advance(parser);
    }
    return WEIR_OK;
}

number_type ptx_type(const char *name) {
    static const struct {
        const char *name;
        number_type type;
    } types[] = {{"pred", {AS_UNSIGNED, 1}}, {"f32", {AS_FLOAT, 32}},    {"f64", {AS_DOUBLE, 64}},
                 {"b8", {AS_UNSIGNED, 8}},   {"u8", {AS_UNSIGNED, 8}},   {"s8", {AS_SIGNED, 8}},
                 {"b16", {AS_UNSIGNED, 16}}, {"u16", {AS_UNSIGNED, 16}}, {"s16", {AS_SIGNED, 16}},
                 {"b32", {AS_UNSIGNED, 32}}, {"u32", {AS_UNSIGNED, 32}}, {"s32", {AS_SIGNED, 32}},
                 {"b64", {AS_UNSIGNED, 64}}, {"u64", {AS_UNSIGNED, 64}}, {"s64", {AS_SIGNED, 64}},
                 {"f16", {AS_HALF, 16}}};
    for (size_t i = 0; i < LENGTH(types); i++)
        if (!strcmp(name, types[i].name))
            return types[i].type;
    return (number_type){0};
}

weir_status ptx_define(ptx_parser *parser, json_t *table, const char *name, uint64_t value) {
    return json_object_set_new_nocheck(table, name, json_integer((json_int_t)value))
               ? fail_allocation(parser->error)
               : WEIR_OK;
}

weir_status ptx_grow(void *array, uint32_t count, size_t size, weir_error *error) {
    if (count & (count - 1))
        return WEIR_OK;
    void *elements = NULL;
    memcpy(&elements, array, sizeof elements);
    if (!(elements = realloc(elements, MAX(2 * (size_t)count, 1) * size)))
        return fail_allocation(error);
    memcpy(array, &elements, sizeof elements);
    return WEIR_OK;
}
