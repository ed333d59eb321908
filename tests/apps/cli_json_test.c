/* The keys of the command's JSON, which scripts rely on. A release may add keys, but these stay. */
#include "benching.h"
#include "json_path.h"

#define STATS                                                                                      \
    "seconds:r iterations:i pull_rounds:i edges_processed:i bytes_read:i bytes_written:i "         \
    "peak_memory_bytes:i io:s direct_io:b simd:s threads:i devices.0.name:s devices.0.kind:s "     \
    "devices.0.device:s devices.0.accelerator:b devices.0.shards:i devices.0.edges:i "             \
    "devices.0.seconds:r devices.0.bytes_sent:i energy.joules:r energy.source:s "                  \
    "energy.window_seconds:r energy.parts.0.name:s energy.parts.0.joules:r "                       \
    "energy.parts.0.source:s import.seconds:r import.joules:r import.bytes_read:i "                \
    "import.bytes_written:i converged:b residual:r"

/* Each key is PATH:TYPE, where the type is object, array, string, integer, real or boolean.
 * A real may be whole. */
static const struct {
    const char *line, *keys;
} promised[] = {
    {"weir info $SAMPLE --json",
     "vertices:i edges:i arcs:i directed:b weighted:b shards:i bytes:i order:s format_version:i "
     "text_ids:b repeats:i duplicates:s loops:i loops_dropped:i largest_out_degree:i "
     "largest_in_degree:i least_weight:r edge_cut:i shard_balance:r largest_shard_bytes:i "
     "bytes_per_arc:r tile_bytes:i list_bytes:i memory.pagerank.least:i memory.bfs.streaming:i "
     "memory.sssp.full_speed:i memory.wcc:o greatest_weight:r in_list_bytes:i"},
    {"weir pagerank $SAMPLE -o ranks --stats -", STATS},
    {"weir sim pagerank $SAMPLE --iterations 1 --stats -",
     STATS " sim.gpu:s sim.model:s sim.cycles:i sim.seconds:r sim.sms:i sim.schedulers:i "
           "sim.warp_instructions:i sim.memory_cycles:i sim.l1_miss_rate:r sim.l2_miss_rate:r "
           "sim.joules:r sim.share_simulated:r sim.kernels:a sim.config.parameters:o "
           "sim.states.fully_active:i sim.states.partial_active:i sim.states.idle:i "
           "sim.states.memory_stall:i sim.states.core_stall:i"},
    {"weir devices --json", "0.device:s 0.kind:s 0.name:s 0.threads:i 0.simd:s 0.memory_bytes:i "
                            "1.device:s 1.kind:s 1.name:s 1.compute_units:i 1.memory_bytes:i"},
    {"weir study --json", "0.study:s 0.summary:s 0.input:s 0.real_devices:b"},
    {"weir study spmv $SAMPLE --only csr --json",
     "study:s device:s simulated:b rows.0.variant:s rows.0.workload:s rows.0.input:s "
     "rows.0.cycles:i rows.0.joules:r rows.0.correct:b rows.0.speedup:r"},
    {BENCH "$SAMPLE --algorithm wcc --device cpu --json",
     "machine.processor:s machine.cpus:i machine.memory_bytes:i machine.weir:s graph.vertices:i "
     "iterations:i runs:i sources:a rows.0.platform:s rows.0.algorithm:s rows.0.status:s "
     "rows.0.seconds:r rows.0.edges_per_second:r rows.0.peak_memory_bytes:i rows.0.joules:r "
     "rows.0.total_joules:r rows.0.energy_source:s rows.0.correct:n rows.0.spread:o"},
};

START_TEST(every_promised_key_is_there_with_its_type) {
    static const char types[] = {
        [JSON_OBJECT] = 'o', [JSON_ARRAY] = 'a', [JSON_STRING] = 's', [JSON_INTEGER] = 'i',
        [JSON_REAL] = 'r',   [JSON_TRUE] = 'b',  [JSON_FALSE] = 'b',  [JSON_NULL] = 'n'};
    json_t *whole = json_loads(shell_output(promised[_i].line), JSON_REJECT_DUPLICATES, NULL);
    ck_assert_ptr_nonnull(whole);
    char *keys = test_format("%s", promised[_i].keys);
    for (char *type; (type = strsep(&keys, " "));) {
        const char *path = strsep(&type, ":");
        char found = types[json_typeof(json_at(whole, path))];
        REQUIRE(found == *type || (found == 'i' && *type == 'r'), "%s is of type %c, not %s", path,
                found, type);
    }
    json_decref(whole);
}
END_TEST

Suite *test_suite(void) {
    require_program("clang");
    Suite *suite = suite_create("cli_json");
    TCase *tests = tcase_create("cli_json");
    suite_add_tcase(suite, tests);
    tcase_add_loop_test(tests, every_promised_key_is_there_with_its_type, 0, LENGTH(promised));
    return suite;
}
