/* Short ways to a context, a graph beside its plain twin, and the answers of the algorithms. */
#ifndef WEIR_TEST_FIXTURE_H
#define WEIR_TEST_FIXTURE_H

#include "plain.h"
#include "result.h"

/* What `options` leaves at zero is the same on every machine: three threads, a small budget, and
 * the test's folder for scratch files. */
weir_context *test_context(weir_context_options options);

/* Whether this machine runs an instruction set. */
bool has_simd(weir_simd simd);

typedef struct fixture {
    weir_context *context;
    weir_graph *graph;
    plain_graph plain;
} fixture;

fixture fixture_open(sample sample);
void fixture_close(fixture *fixture);

/* Leave only so much of the budget, or the least that results need, so that large arrays are paged.
 */
void fixture_leave(const fixture *fixture, uint64_t bytes);
void fixture_starve(const fixture *fixture);

/* Builds a sample's store in the test's folder, and returns its path. */
const char *store_sample(const sample *sample);

/* A store in a context of its own, as test_context makes it; close_alone frees both. */
weir_graph *open_alone(const char *path, weir_context_options options);
void close_alone(weir_graph *graph);

/* Skips the suite on a machine with no OpenCL device. Drivers do not survive the fork that starts a
 * test, so this looks from another process. */
void require_device(void);

/* What the device of WEIR_DEVICE_OPENCL can do. Work that it cannot stays on the CPU, or is
 * refused.
 */
typedef struct abilities {
    bool doubles, denormals, long_atomics;
} abilities;

abilities device_abilities(void);

/* Every row of a result, which must have `count` and is then freed. */
weir_row *take_rows(weir_result *result, uint64_t count);

/* The position of each index. */
uint32_t *read_positions(weir_graph *graph);

/* A result of zeros for a test to fill, which is paged if the budget is short. */
weir_status result_blank(weir_graph *graph, weir_kind kind, bool parents, weir_result **result,
                         weir_error *error);

/* The built-in algorithms, with each option that takes the engine down another path. */
typedef enum test_job {
    JOB_PAGERANK,
    JOB_WEIGHTED_PAGERANK,
    JOB_SINGLE_PAGERANK,
    JOB_BFS,
    JOB_SSSP,
    JOB_WCC,
    JOB_COUNT
} test_job;

/* Runs a job from the id `source` on a weighted graph. For any thread. */
weir_status job_run(weir_graph *graph, test_job job, uint64_t source, weir_result **result,
                    weir_error *error);

/* Likewise, and hashes every bit of its rows. */
weir_status job_digest(weir_graph *graph, test_job job, uint64_t source, uint64_t *digest,
                       weir_error *error);

/* Compares a job, from the first id, with the textbook. Returns its digest. */
uint64_t check_job(weir_graph *graph, const plain_graph *plain, test_job job);

/* A hash of a file's bytes, or 0 if there is no such file. */
uint64_t hash_file(const char *path);

#endif
