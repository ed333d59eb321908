/* Reading, checking and describing a GPU's parameters. A model file is a JSON object with every
 * parameter, or with "like" naming the built-in model that gives the rest. */
#include "timing/gpu.h"

#include "arithmetic.h"
#include "fail.h"
#include "timing/policies.h"
#include "weir_sim.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* The name and the text of each file in models/, and then NULLs. */
extern const char *const builtin_gpus[][2];

typedef struct parameter {
    const char *key;
    size_t offset;
    bool real;
    double least, most;
    const void *policies; /* rows that begin with their names */
    size_t policy_bytes;
} parameter;

#define WHOLE(key, least, most) {#key, offsetof(gpu, key), false, least, most, NULL, 0},
#define REAL(key, least, most) {#key, offsetof(gpu, key), true, least, most, NULL, 0},
#define POLICY(key, table) {#key, offsetof(gpu, key), false, 0, 0, table, sizeof *(table)},
static const parameter parameters[] = {GPU_PARAMETERS(WHOLE, REAL, POLICY)};

const char *weir_sim_gpu_name(size_t number) {
    size_t row = 0;
    while (row < number && builtin_gpus[row][0])
        row++;
    return builtin_gpus[row][0];
}

static const char *builtin_text(const char *name) {
    size_t row = 0;
    while (builtin_gpus[row][0] && strcmp(builtin_gpus[row][0], name) != 0)
        row++;
    return builtin_gpus[row][1];
}

static const char *policy_name(const parameter *parameter, uint64_t row) {
    return *(const char *const *)((const char *)parameter->policies +
                                  row * parameter->policy_bytes);
}

static void list_name(char *list, size_t size, const char *name) {
    size_t length = strlen(list);
    snprintf(list + length, size - length, "%s%s", length ? ", " : "", name);
}

static weir_status set_policy(const parameter *parameter, const char *name, uint64_t *row,
                              weir_error *error) {
    char names[256] = "";
    for (*row = 0; policy_name(parameter, *row); ++*row) {
        if (name && !strcmp(name, policy_name(parameter, *row)))
            return WEIR_OK;
        list_name(names, sizeof names, policy_name(parameter, *row));
    }
    return weir_fail(error, WEIR_BAD_ARGUMENT, "%s must be one of %s", parameter->key, names);
}

/* A number in text may end with K, M or G, for powers of 1024. Anything else is NaN. */
static double number_of(const json_t *value) {
    const char *text = json_string_value(value), *units = "KMG";
    if (!text)
        return json_is_number(value) ? json_number_value(value) : NAN;
    size_t length = strlen(text);
    const char *unit = length ? strchr(units, text[length - 1]) : NULL;
    json_t *read = json_loadb(text, length - (unit != NULL), JSON_DECODE_ANY, NULL);
    double number = json_is_number(read) ? json_number_value(read) : NAN;
    json_decref(read);
    return unit ? ldexp(number, 10 * (int)(unit - units + 1)) : number;
}

static weir_status set_value(gpu *gpu, const char *key, const json_t *value, weir_error *error) {
    const parameter *found = parameters;
    while (found < parameters + LENGTH(parameters) && strcmp(found->key, key) != 0)
        found++;
    if (found == parameters + LENGTH(parameters))
        return weir_fail(error, WEIR_BAD_ARGUMENT,
                         "a GPU has no parameter \"%s\" (docs/simulator.md lists them)", key);
    void *place = (char *)gpu + found->offset;
    if (found->policies)
        return set_policy(found, json_string_value(value), place, error);
    double number = number_of(value);
    if (!(number >= found->least && number <= found->most &&
          (found->real || number == floor(number))))
        return weir_fail(error, WEIR_BAD_ARGUMENT, "%s must be a %snumber from %.16g to %.16g", key,
                         found->real ? "" : "whole ", found->least, found->most);
    if (found->real)
        *(double *)place = number;
    else
        *(uint64_t *)place = (uint64_t)number;
    return WEIR_OK;
}

weir_status gpu_set(gpu *gpu, const char *setting, weir_error *error) {
    char key[128];
    size_t length = strcspn(setting, "=");
    if (!setting[length])
        return weir_fail(error, WEIR_BAD_ARGUMENT, "the setting \"%s\" is not KEY=VALUE", setting);
    snprintf(key, sizeof key, "%.*s", (int)length, setting);
    json_t *value = json_string_nocheck(setting + length + 1);
    weir_status status = set_value(gpu, key, value, error);
    json_decref(value);
    return status;
}

static weir_status apply_model(gpu *gpu, json_t *model, weir_error *error) {
    const char *key = NULL, *name = json_string_value(json_object_get(model, "name"));
    json_t *value = NULL;
    if (!name || strlen(name) >= sizeof gpu->name)
        return weir_fail(error, WEIR_BAD_INPUT, "a model needs a \"name\" of under %zu bytes",
                         sizeof gpu->name);
    snprintf(gpu->name, sizeof gpu->name, "%s", name);
    json_object_foreach(model, key, value) {
        if (strcmp(key, "name") != 0 && strcmp(key, "sources") != 0)
            TRY(set_value(gpu, key, value, error));
    }
    for (size_t i = 0; i < LENGTH(parameters); i++)
        if (!json_object_get(model, parameters[i].key))
            return weir_fail(error, WEIR_BAD_INPUT,
                             "%s is missing (\"like\": \"a100\" takes the rest from that model)",
                             parameters[i].key);
    return gpu_check(gpu, error);
}

static weir_status inherit(json_t *model, weir_error *error) {
    const json_t *like = json_object_get(model, "like");
    if (!like)
        return WEIR_OK;
    const char *text = json_is_string(like) ? builtin_text(json_string_value(like)) : NULL;
    if (!text)
        return weir_fail(error, WEIR_BAD_INPUT, "\"like\" must name a built-in model");
    json_t *base = json_loads(text, 0, NULL);
    int failed = json_object_del(model, "like") || json_object_update_missing(model, base);
    json_decref(base);
    return failed ? fail_allocation(error) : WEIR_OK;
}

weir_status gpu_load(gpu *gpu, const char *name, weir_error *error) {
    json_error_t syntax;
    const char *text = builtin_text(name);
    json_t *model =
        text ? json_loads(text, 0, &syntax) : json_load_file(name, JSON_REJECT_DUPLICATES, &syntax);
    struct stat facts; /* a folder opens, and reads as an empty file */
    if (!model && (json_error_code(&syntax) == json_error_cannot_open_file ||
                   (stat(name, &facts) == 0 && S_ISDIR(facts.st_mode)))) {
        char names[256] = "";
        for (size_t row = 0; builtin_gpus[row][0]; row++)
            list_name(names, sizeof names, builtin_gpus[row][0]);
        return weir_fail(error, WEIR_BAD_ARGUMENT,
                         "the GPU \"%s\" is neither a readable model file nor one of %s", name,
                         names);
    }
    if (!model)
        return weir_fail(error, WEIR_BAD_INPUT, "%s:%d: %s", name, syntax.line, syntax.text);
    weir_error cause;
    bool failed = inherit(model, &cause) || apply_model(gpu, model, &cause);
    json_decref(model);
    return failed ? weir_fail(error, WEIR_BAD_INPUT, "%s: %s", name, cause.message) : WEIR_OK;
}

weir_status gpu_check(const gpu *gpu, weir_error *error) {
    const struct {
        bool holds;
        const char *rule;
    } rules[] = {
        {!(gpu->line_bytes & (gpu->line_bytes - 1)), "line_bytes must be a power of two"},
        {!(gpu->l1_tag_banks & (gpu->l1_tag_banks - 1)), "l1_tag_banks must be a power of two"},
        {gpu->l1_bytes >= gpu->l1_ways * gpu->line_bytes,
         "l1_bytes must be at least l1_ways lines"},
        {gpu->l2_bytes >= gpu->l2_parts * gpu->l2_ways * gpu->line_bytes,
         "l2_bytes must be at least l2_ways lines for each of l2_parts"},
        {gpu->l1_latency < gpu->l2_latency, "l2_latency must be more than l1_latency"},
        {gpu->l2_latency < gpu->dram_latency, "dram_latency must be more than l2_latency"},
        {gpu->buddy_sms == 1 || gpu->sm_sharing == SHARING_MIXED,
         "buddy_sms above 1 needs sm_sharing=mixed"},
        {gpu->thread_registers * 32 <= gpu->sm_registers,
         "sm_registers must be at least 32 times thread_registers"}};
    for (size_t i = 0; i < LENGTH(rules); i++)
        if (!rules[i].holds)
            return weir_fail(error, WEIR_BAD_ARGUMENT, "%s", rules[i].rule);
    return WEIR_OK;
}

json_t *gpu_describe(const gpu *gpu) {
    json_t *model = json_pack("{ss}", "name", gpu->name);
    for (const parameter *at = parameters; at < parameters + LENGTH(parameters); at++) {
        const void *place = (const char *)gpu + at->offset;
        json_t *value = at->real       ? json_real(*(const double *)place)
                        : at->policies ? json_string(policy_name(at, *(const uint64_t *)place))
                                       : json_integer((json_int_t) * (const uint64_t *)place);
        if (json_object_set_new(model, at->key, value)) {
            json_decref(model);
            return NULL;
        }
    }
    return model;
}
