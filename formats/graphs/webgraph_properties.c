/* Java's properties: lines of `key=value`, `key:value` or `key value`, of which the last for a key
 * counts. Most are statistics, and comments pass as unknown keys do. */
#include "webgraph_properties.h"

#include "fail.h"
#include "fields.h"
#include "numbers.h"
#include "webgraph_files.h"

#include <inttypes.h>

typedef enum property {
    KEY_CLASS,
    KEY_NODES,
    KEY_ARCS,
    KEY_WINDOW,
    KEY_INTERVAL,
    KEY_VERSION, /* from here on they may be absent */
    KEY_ZETA_K,
    KEY_ENDIANNESS,
    KEY_FLAGS,
    KEY_COUNT
} property;

static const char *const keys[KEY_COUNT] = {"graphclass",        "nodes",   "arcs",  "windowsize",
                                            "minintervallength", "version", "zetak", "endianness",
                                            "compressionflags"};

/* A flag is one of these, and then a code's name. */
static const char *const flag_fields[LIST_FIELDS] = {"OUTDEGREES_", "REFERENCES_", "BLOCK_COUNT_",
                                                     "BLOCKS_",     "INTERVALS_",  "RESIDUALS_"};

#define GAMMA ((number_code){CODE_ZETA, 1})

typedef struct listing {
    const text_file *text;
    text_line values[KEY_COUNT]; /* on line 0 if absent */
} listing;

static void take_line(listing *listed, text_line line) {
    const char *start = skip_blanks(line.span.start);
    text_span key = {start, start + strcspn(start, "=: \t\r\n")};
    text_span value = field_trim((text_span){key.end, line.span.end});
    if (value.start < value.end && (*value.start == '=' || *value.start == ':'))
        value = field_trim((text_span){value.start + 1, value.end});
    for (property i = 0; i < KEY_COUNT; i++)
        if (field_equals(key, field_of_string(keys[i])))
            listed->values[i] = (text_line){value, line.number};
}

static weir_status refuse(const listing *listed, property key, text_span value, const char *read,
                          weir_error *error) {
    return text_fail(listed->text, listed->values[key].number, error,
                     "%s %s is not supported (weir reads %s)", keys[key], field_quote(value).text,
                     read);
}

/* Leaves `*number` as it is if the key is absent. */
static weir_status read_number(const listing *listed, property key, uint64_t least, uint64_t most,
                               uint64_t *number, weir_error *error) {
    text_line value = listed->values[key];
    if (!value.number || (field_integer(value.span, number) && *number >= least && *number <= most))
        return WEIR_OK;
    return text_fail(listed->text, value.number, error,
                     "%s %s is not supported (weir reads a whole number from %" PRIu64
                     " to %" PRIu64 ")",
                     keys[key], field_quote(value.span).text, least, most);
}

static bool take_prefix(text_span *text, const char *prefix) {
    bool found = field_begins(*text, field_of_string(prefix));
    if (found)
        text->start += strlen(prefix);
    return found;
}

static bool find_code(text_span name, unsigned zeta_k, number_code *code) {
    const struct {
        const char *name;
        number_code code;
        unsigned most_k; /* that may follow the name */
    } codes[] = {{"UNARY", {CODE_UNARY, 0}, 0}, {"GAMMA", GAMMA, 0},
                 {"DELTA", {CODE_DELTA, 0}, 0}, {"ZETA", {CODE_ZETA, zeta_k}, MOST_ZETA_K},
                 {"OMEGA", {CODE_OMEGA, 0}, 0}, {"PI", {CODE_PI, 0}, 4}};
    for (size_t i = 0; i < LENGTH(codes); i++) {
        if (!take_prefix(&name, codes[i].name))
            continue;
        uint64_t k = 0;
        *code = codes[i].code;
        if (name.start == name.end)
            return code->family != CODE_PI;
        if (!field_integer(name, &k) || k == 0 || k > codes[i].most_k)
            return false;
        code->k = (unsigned)k;
        return true;
    }
    return false;
}

static weir_status read_codes(const listing *listed, unsigned zeta_k, number_code *codes,
                              weir_error *error) {
    for (list_field field = 0; field < LIST_FIELDS; field++)
        codes[field] = GAMMA;
    codes[LIST_REFERENCE] = (number_code){CODE_UNARY, 0};
    codes[LIST_RESIDUAL] = (number_code){CODE_ZETA, zeta_k};
    /* webgraph-rs, which alone writes the endianness, counts blocks in the blocks' own code. */
    bool counts_as_blocks = listed->values[KEY_ENDIANNESS].number > 0;
    for (text_span rest = listed->values[KEY_FLAGS].span; rest.start != rest.end;) {
        const char *bar = memchr(rest.start, '|', field_length(rest));
        text_span flag = field_trim((text_span){rest.start, bar ? bar : rest.end}), name = flag;
        rest.start = bar ? bar + 1 : rest.end;
        if (take_prefix(&name, "OFFSETS_")) /* of a file that is not read */
            continue;
        list_field field = 0;
        while (field < LIST_FIELDS && !take_prefix(&name, flag_fields[field]))
            field++;
        if (field == LIST_FIELDS || !find_code(name, zeta_k, &codes[field]))
            return refuse(listed, KEY_FLAGS, flag,
                          "the codes UNARY, GAMMA, DELTA, ZETA, OMEGA and PI: compress the graph "
                          "again with WebGraph's defaults",
                          error);
        counts_as_blocks &= field != LIST_BLOCK_COUNT;
    }
    if (counts_as_blocks)
        codes[LIST_BLOCK_COUNT] = codes[LIST_BLOCK];
    return WEIR_OK;
}

static weir_status read_text(void *data, text_file *text, weir_error *error) {
    webgraph_properties *properties = data;
    listing listed = {.text = text};
    TRY(text_load(text, error));
    if (!text->ended)
        return weir_fail(error, WEIR_BAD_INPUT, "%s: this is too long to be WebGraph's properties",
                         text->name);
    text_chunk chunk = text_opening(text);
    for (text_line line; text_next_line(&chunk, &line);)
        take_line(&listed, line);

    text_span class = listed.values[KEY_CLASS].span, order = listed.values[KEY_ENDIANNESS].span;
    take_prefix(&class, "class "); /* which WebGraph passes over too */
    if (!take_prefix(&class, "it.unimi.dsi.webgraph."))
        take_prefix(&class, "it.unimi.dsi.big.webgraph.");
    if (class.start && !field_is_among(class, "BVGraph"))
        return refuse(&listed, KEY_CLASS, class, "BVGraph: convert the graph with WebGraph", error);
    for (property key = 0; key < KEY_VERSION; key++)
        if (!listed.values[key].number)
            return weir_fail(error, WEIR_BAD_INPUT,
                             "%s: WebGraph's property %s is missing (if the file is cut short or "
                             "damaged, fetch it again)",
                             text->name, keys[key]);
    if (order.start && !field_is_among(order, "big little"))
        return refuse(&listed, KEY_ENDIANNESS, order, "big and little", error);
    properties->little = order.start && field_is_among(order, "little");
    uint64_t version = 0, zeta_k = 3;
    TRY(read_number(&listed, KEY_VERSION, 0, 1, &version, error));
    TRY(read_number(&listed, KEY_NODES, 0, WEIR_MAX_VERTICES, &properties->vertices, error));
    TRY(read_number(&listed, KEY_ARCS, 0, UINT64_C(1) << 48, &properties->arcs, error));
    TRY(read_number(&listed, KEY_WINDOW, 0, INT32_MAX, &properties->window, error));
    TRY(read_number(&listed, KEY_INTERVAL, 0, INT32_MAX, &properties->shortest_interval, error));
    TRY(read_number(&listed, KEY_ZETA_K, 1, MOST_ZETA_K, &zeta_k, error));
    return read_codes(&listed, (unsigned)zeta_k, properties->codes, error);
}

weir_status webgraph_read_properties(weir_context *context, const char *lists,
                                     webgraph_properties *properties, weir_error *error) {
    return webgraph_visit_properties(context, lists, read_text, properties, error);
}
