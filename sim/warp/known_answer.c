/* PTX is no stable interface: a new clang can write a program that parses and yet means something
 * else, as when a kernel's body moved out of its entry. So one kernel, whose answer plain C knows,
 * uses what has changed before: a body, a call, a dense switch, a comparison of bytes, and local
 * and constant memory. */
#include "warp/known_answer.h"

#include "fail.h"
#include "warp/warp.h"

#include <stdlib.h>

enum { ITEMS = 2 * WARP_LANES, STEP_LIMIT = 10000, LINE_SHIFT = 7 };

static const char source[] = "constant uint primes[] = {3, 5, 7, 11, 13};\n"
                             "uint scramble(uint id, uint word) {\n"
                             "    switch (id % 7) {\n"
                             "    case 0: return word + 1;\n"
                             "    case 1: return word * word;\n"
                             "    case 2: return word >> 3;\n"
                             "    case 3: return word / primes[id % 5];\n"
                             "    case 4: return (uint)(word * 0.25f);\n"
                             "    case 5: return (char)word < (char)(word * id);\n"
                             "    default: return word ^ id;\n"
                             "    }\n"
                             "}\n"
                             "kernel void known(global uint *words) {\n"
                             "    local uint shared[64];\n"
                             "    uint id = get_local_id(0);\n"
                             "    uint word = scramble(id, words[id]);\n"
                             "    for (uint step = 0; step < 4 * id; step++)\n"
                             "        word = 3 * word ^ step;\n"
                             "    shared[id] = word;\n"
                             "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                             "    words[id] = shared[63 - id];\n"
                             "}\n";

static uint32_t input(uint32_t id) {
    return 1000 + 37 * id;
}

static uint32_t scrambled(uint32_t id) {
    const uint32_t primes[] = {3, 5, 7, 11, 13}, word = input(id);
    const uint32_t cases[] = {word + 1,  word * word,
                              word >> 3, word / primes[id % 5],
                              word / 4,  (int8_t)word < (int8_t)(word * id),
                              word ^ id};
    uint32_t result = cases[id % 7];
    for (uint32_t step = 0; step < 4 * id; step++) /* the first warp must wait for the second */
        result = 3 * result ^ step;
    return result;
}

typedef struct trial {
    char *ptx, *log;
    program_code code;
    region_table memory;
    work_group *group;
} trial;

static void ignore_access(void *data, const warp *warp, const warp_step *step) {
    (void)data, (void)warp, (void)step;
}

static weir_status run(trial *trial, const char *clang, weir_error *error) {
    TRY(ptx_compile(clang, source, "", &trial->ptx, &trial->log, error));
    TRY(ptx_parse(trial->ptx, &trial->code, error));
    const kernel_code *kernel = trial->code.kernels;
    if (trial->code.kernel_count != 1 || strcmp(kernel->name, "known") != 0 ||
        kernel->argument_bytes != sizeof(uint64_t))
        return weir_fail(error, WEIR_BAD_INPUT, "its PTX has other entries or parameters");
    uint32_t words[ITEMS];
    for (uint32_t id = 0; id < ITEMS; id++)
        words[id] = input(id);
    uint64_t address = regions_add(&trial->memory, (uint8_t *)words, sizeof words);
    const grid grid = {.program = &trial->code,
                       .kernel = kernel,
                       .memory = &trial->memory,
                       .arguments = (uint8_t *)&address,
                       .local_bytes = kernel->local_bytes,
                       .dimensions = 1,
                       .local_size = {ITEMS, 1, 1},
                       .groups = {1, 1, 1},
                       .group_count = 1,
                       .group_items = ITEMS,
                       .group_warps = ITEMS / WARP_LANES,
                       .step_limit = STEP_LIMIT};
    if (!address || !(trial->group = group_allocate(&grid)))
        return fail_allocation(error);
    group_start(trial->group, 0);
    TRY(group_run(trial->group, LINE_SHIFT, ignore_access, NULL, &(work_counts){0}, error));
    for (uint32_t id = 0; id < ITEMS; id++)
        if (words[id] != scrambled(ITEMS - 1 - id))
            return weir_fail(error, WEIR_BAD_INPUT, "work-item %u gave %u, not %u", id, words[id],
                             scrambled(ITEMS - 1 - id));
    return WEIR_OK;
}

weir_status known_answer_check(const char *clang, weir_error *error) {
    trial trial = {0};
    weir_error failure;
    weir_status status = run(&trial, clang, &failure);
    free(trial.ptx);
    free(trial.log);
    ptx_free(&trial.code);
    free(trial.memory.regions);
    free(trial.group);
    if (status == WEIR_OK)
        return WEIR_OK;
    if (status == WEIR_SYSTEM)
        return fail_with(error, &failure);
    return weir_fail(
        error, WEIR_SYSTEM,
        "the simulator will not use %s, which fails a kernel with a known answer (name "
        "a clang from 14 to 23 in WEIR_SIM_CLANG): %s",
        clang, failure.message);
}
