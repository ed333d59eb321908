/* Timing the device and the CPU on the same runs. Their results must agree, since some faults show
 * only when a device is busy. The graph grows until a pass is long beside the delay of a launch, so
 * a slow device gets a small one, and a check takes about as long on any. */
#include "checker.h"

#include "arithmetic.h"
#include "machine.h"

#include <math.h>

#define FIRST_SCALE 14
#define LAST_SCALE 20
#define VERTEX_BYTES 1024 /* of the budget, for the graph to be cached on both sides */
#define LONG_PASS 1e-3    /* seconds */
#define FEW_PASSES 2
#define MOST_PASSES 512
#define TRIES 3
#define BATCH 1024

static const char *const names[WEIR_MEASURES] = {"a resident PageRank pass",
                                                 "a streamed PageRank pass",
                                                 "a whole BFS",
                                                 "a whole SSSP",
                                                 "a whole WCC",
                                                 "sending the lists"};

typedef struct timing {
    double seconds;  /* the least of the tries */
    double starting; /* that the first took besides */
    double digest;   /* of the result */
    unsigned passes; /* in all the runs */
} timing;

/* A sum in which each vertex has a weight of its own, so that it differs if any value does. */
static weir_status digest(weir_result *result, double *sum, weir_error *error) {
    const weir_result_info *info = weir_result_describe(result);
    weir_row rows[BATCH];
    *sum = 0;
    for (uint64_t first = 0; first < info->rows; first += BATCH) {
        TRY(weir_result_read(result, first, BATCH, rows, error));
        for (const weir_row *row = rows; row < rows + BATCH; row++) {
            double value = info->kind == WEIR_GROUPS ? (double)row->integer : row->real;
            *sum += (double)(1 + row->id % 251) * (isinf(value) ? -1 : value);
        }
    }
    return WEIR_OK;
}

static weir_status time_runs(const specimen *specimen, weir_graph *graph, algorithm algorithm,
                             timing *timed, weir_error *error) {
    double first = 0;
    *timed = (timing){INFINITY, .passes = TRIES * algorithm.passes};
    for (unsigned run = 1; run <= TRIES; run++) {
        weir_result *result = NULL;
        double start = machine_seconds();
        TRY(specimen_run(specimen, graph, algorithm, &result, error));
        timed->seconds = fmin(timed->seconds, machine_seconds() - start);
        first = run == 1 ? timed->seconds : first;
        weir_status status = run == TRIES ? digest(result, &timed->digest, error) : WEIR_OK;
        weir_result_free(result);
        TRY(status);
    }
    timed->starting = first - timed->seconds;
    return WEIR_OK;
}

/* A pass is the difference that more of them make, once that stands clear of the noise. */
static weir_status time_measure(const checker *checker, const specimen *specimen, weir_graph *graph,
                                weir_measure measure, timing *timed, weir_error *error) {
    algorithm algorithm = {measure, FEW_PASSES, .single_precision = !checker->info.doubles};
    TRY(time_runs(specimen, graph, algorithm, timed, error));
    if (measure > WEIR_STREAMED_PASS)
        return WEIR_OK;
    timing longer = *timed;
    while (longer.seconds < 2 * timed->seconds && algorithm.passes < MOST_PASSES) {
        algorithm.passes *= 4;
        TRY(time_runs(specimen, graph, algorithm, &longer, error));
        timed->passes += longer.passes;
    }
    timed->seconds =
        fmax(longer.seconds - timed->seconds, longer.seconds / 2) / (algorithm.passes - FEW_PASSES);
    return WEIR_OK;
}

typedef struct bench {
    specimen specimen;
    weir_graph *store, *graph; /* on the CPU, and on the device */
    timing device, cpu;
} bench;

static weir_status reopen(checker *checker, bench *bench, uint64_t device_memory,
                          weir_error *error) {
    checker_close(bench->graph);
    return checker_open(checker, bench->store, device_memory, &bench->graph, error);
}

static weir_status rebuild(checker *checker, bench *bench, uint32_t scale, weir_error *error) {
    checker_close(bench->graph);
    checker_close(bench->store);
    *bench = (struct bench){
        .specimen = {{WEIR_KRONECKER, scale, .seed = 2}, WEIR_UNDIRECTED, .divisor = 1}};
    TRY(checker_build(checker, &bench->specimen, &bench->store, error));
    return reopen(checker, bench, 0, error);
}

/* Records a measure that the device has ended with `status`, beside the CPU's. */
static weir_status compare(checker *checker, bench *bench, weir_measure measure, weir_status status,
                           bool on_device, weir_error *error) {
    weir_device_report *report = checker->report;
    if (status != WEIR_OK)
        return checker_judge(checker, names[measure], status, on_device, error);
    if (measure != WEIR_STREAMED_PASS)
        TRY(time_measure(checker, &bench->specimen, bench->store, measure, &bench->cpu, error));
    report->rates[measure] = on_device ? (double)report->arcs / bench->device.seconds : 0;
    report->cpu_rates[measure] = (double)report->arcs / bench->cpu.seconds;
    if (bench->device.digest != bench->cpu.digest)
        status =
            weir_fail(error, WEIR_BAD_INPUT, "its result sums to %.17g, and the CPU's to %.17g",
                      bench->device.digest, bench->cpu.digest);
    return checker_judge(checker, names[measure], status, on_device, error);
}

static weir_status measure_resident(checker *checker, bench *bench, weir_error *error) {
    weir_status status = WEIR_OK;
    for (uint32_t scale = FIRST_SCALE;; scale += 2) {
        TRY(rebuild(checker, bench, scale, error));
        status = time_measure(checker, &bench->specimen, bench->graph, WEIR_RESIDENT_PASS,
                              &bench->device, error);
        if (status != WEIR_OK || bench->device.seconds >= LONG_PASS || scale == LAST_SCALE ||
            (uint64_t)VERTEX_BYTES << (scale + 2) > MIN(checker->memory, checker->info.memory))
            break;
    }
    checker->report->arcs = weir_graph_describe(bench->store)->arcs;
    checker->report->threads = weir_context_stats(weir_graph_context(bench->store)).threads;
    checker->report->start_seconds = bench->device.starting;
    return compare(checker, bench, WEIR_RESIDENT_PASS, status, true, error);
}

/* The device gets room for the vertices and for a part of the tiles, or else the least that it
 * accepts. */
static weir_status measure_streamed(checker *checker, bench *bench, weir_error *error) {
    const weir_graph_info *info = weir_graph_describe(bench->store);
    weir_status status = WEIR_DEVICE_FAILED;
    for (uint64_t memory = 32 * (uint64_t)info->vertices + info->tile_bytes / 4;
         status == WEIR_DEVICE_FAILED && memory < 4 * info->bytes; memory += memory / 4) {
        TRY(reopen(checker, bench, memory, error));
        status = time_measure(checker, &bench->specimen, bench->graph, WEIR_STREAMED_PASS,
                              &bench->device, error);
    }
    bool streamed = checker_totals(checker, bench->graph).bytes_sent >
                    bench->device.passes * info->tile_bytes / 4;
    return compare(checker, bench, WEIR_STREAMED_PASS, status, streamed, error);
}

/* The device has the programs by now, and knows nothing of a graph that is opened again. */
static weir_status measure_sending(checker *checker, bench *bench, weir_error *error) {
    weir_graph *again = NULL;
    timing *timed = &bench->device;
    TRY(checker_open_in(weir_graph_context(bench->graph), bench->store, &again, error));
    weir_status status =
        time_measure(checker, &bench->specimen, again, WEIR_WHOLE_BFS, timed, error);
    weir_graph_close(again);
    if (status == WEIR_OK)
        checker->report->rates[WEIR_SENDING_LISTS] =
            (double)checker->report->arcs / (timed->starting + timed->seconds);
    return checker_judge(checker, names[WEIR_SENDING_LISTS], status, true, error);
}

static weir_status measure_all(checker *checker, bench *bench, weir_error *error) {
    TRY(measure_resident(checker, bench, error));
    if (checker->report->outcome.verdict > WEIR_PASSED)
        return WEIR_OK;
    TRY(measure_streamed(checker, bench, error));
    TRY(reopen(checker, bench, 0, error));
    for (weir_measure measure = WEIR_WHOLE_BFS; measure <= WEIR_WHOLE_WCC; measure++) {
        uint64_t before = checker_totals(checker, bench->graph).arcs;
        weir_status status =
            time_measure(checker, &bench->specimen, bench->graph, measure, &bench->device, error);
        TRY(compare(checker, bench, measure, status,
                    checker_totals(checker, bench->graph).arcs > before, error));
    }
    return measure_sending(checker, bench, error);
}

weir_status check_rates(checker *checker, weir_error *error) {
    bench bench = {0};
    weir_status status = measure_all(checker, &bench, error);
    checker_close(bench.graph);
    checker_close(bench.store);
    return status;
}
