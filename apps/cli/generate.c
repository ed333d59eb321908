/* The generate command: makes edges a batch at a time, and writes them or builds a store. */
#include "info.h"

#define DEFAULT_SEED 1
#define EDGE_BATCH 32768

struct edge_batch {
    uint64_t sources[EDGE_BATCH], targets[EDGE_BATCH];
    double weights[EDGE_BATCH];
};

static uint64_t integer_or(const option_value *option, uint64_t otherwise) {
    return option->given ? option->integer : otherwise;
}

/* An import refuses a first row that may count the rows below it, unless the columns are named. */
static weir_status name_columns(struct job *job, const struct edge_batch *batch, bool weighted,
                                uint64_t edges, weir_error *error) {
    bool counts = *batch->sources == edges - 1 || *batch->targets == edges - 1 ||
                  (weighted && *batch->weights == (double)(edges - 1));
    return counts && edges > 2
               ? job_print(job, error, "# source\ttarget%s\n", weighted ? "\tweight" : "")
               : WEIR_OK;
}

/* They go to the job's builder if it has one, or else to its output. */
static weir_status make_edges(struct job *job, weir_error *error) {
    const option_value *options = job->options;
    weir_generator generator = {
        .shape = job->request->shape,
        .scale = (uint32_t)options[OPTION_SCALE].integer,
        .degree = (uint32_t)integer_or(&options[OPTION_DEGREE], WEIR_DEFAULT_DEGREE),
        .seed = integer_or(&options[OPTION_SEED], DEFAULT_SEED),
    };
    struct edge_batch *batch = job->memory;
    double *weights = options[OPTION_WEIGHTED_EDGES].given ? batch->weights : NULL;
    uint64_t edges = weir_generator_edges(&generator);
    if (job->builder)
        weir_builder_expect(job->builder, edges, UINT64_C(1) << generator.scale);
    for (uint64_t first = 0; first < edges; first += EDGE_BATCH) {
        size_t count =
            weir_generate(&generator, first, EDGE_BATCH, batch->sources, batch->targets, weights);
        if (first == 0 && !job->builder)
            TRY(name_columns(job, batch, weights != NULL, edges, error));
        if (job->builder)
            TRY(weir_builder_add_edges(job->builder, batch->sources, batch->targets, weights, count,
                                       error));
        else
            TRY(weir_output_edges(job->output, batch->sources, batch->targets, weights, count,
                                  error));
        TRY(weir_report_progress(job->context, "generating",
                                 (double)(first + count) / (double)edges, error));
    }
    return WEIR_OK;
}

weir_status command_generate(struct job *job, weir_error *error) {
    TRY(weir_allocate(job->context, sizeof(struct edge_batch), &job->memory, error));
    if (!job->request->writes_store) {
        job_start_writing(job);
        return make_edges(job, error);
    }
    weir_build_options options = request_build_options(job->request);
    options.direction = WEIR_UNDIRECTED;
    TRY(weir_builder_create(job->context, job->options[OPTION_OUTPUT].text, &options, &job->builder,
                            error));
    TRY(make_edges(job, error));
    TRY(weir_builder_finish(job->builder, &job->graph, error));
    note_graph(job, "generated");
    return WEIR_OK;
}
