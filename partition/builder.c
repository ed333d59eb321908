/* Building a store from batches of edges. */
#include "builder.h"

#include "bisect.h"
#include "context.h"
#include "fail.h"
#include "job.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static weir_status check_options(const weir_build_options *options, weir_error *error) {
    TRY(weir_check_reserved(options->reserved, sizeof options->reserved, "weir_build_options",
                            error));
    if (options->direction > WEIR_UNDIRECTED || options->duplicates > WEIR_DUPLICATES_MAX ||
        options->order > WEIR_ORDER_BLOCKED)
        return weir_fail(error, WEIR_BAD_ARGUMENT,
                         "unknown `direction`, `duplicates` or `order` option");
    if (options->shard_size &&
        (options->shard_size < WEIR_MIN_SHARD_SIZE || options->shard_size > WEIR_MAX_SHARD_SIZE))
        return weir_fail(error, WEIR_BAD_ARGUMENT,
                         "the shard size must be from %d bytes to %" PRIu64 "M",
                         WEIR_MIN_SHARD_SIZE, WEIR_MAX_SHARD_SIZE / MIB);
    return options->order == WEIR_ORDER_METIS ? metis_check_built(error) : WEIR_OK;
}

static weir_status start(weir_builder **started, weir_context *context, const char *path,
                         const weir_build_options *options, weir_error *error) {
    TRY(arena_object(context, sizeof **started, started, error));
    weir_builder *builder = *started;
    builder->name = "the built graph";
    if (options)
        builder->options = *options;
    TRY(check_options(&builder->options, error));
    if (builder->options.only_components && path)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "`only_components` is for scratch stores");
    builder->options.only_components &= context->options.device < WEIR_DEVICE_HYBRID;
    if (builder->options.only_components)
        builder->options.order = WEIR_ORDER_INPUT;
    TRY(file_scratch_folder(context, path, &builder->scratch_folder, error));
    TRY(store_writer_open(&builder->writer, context, path, builder->scratch_folder, error));
    builder->watch = (disk_watch){&builder->spool, &builder->writer, .options = &builder->options};
    return spool_open(&builder->spool, context, builder->scratch_folder, error);
}

weir_status weir_builder_create(weir_context *context, const char *path,
                                const weir_build_options *options, weir_builder **builder,
                                weir_error *error) {
    *builder = NULL;
    TRY(context_enter(context, error));
    weir_status status = start(builder, context, path, options, error);
    if (status != WEIR_OK) {
        weir_builder_free(*builder);
        *builder = NULL;
    }
    return context_leave(context, status);
}

void weir_builder_free(weir_builder *builder) {
    if (!builder)
        return;
    spool_close(&builder->spool);
    store_writer_close(&builder->writer);
    free(builder->scratch_folder);
    arena_release(&builder->arena);
}

void weir_builder_expect(weir_builder *builder, uint64_t edges, uint64_t vertices) {
    if (!builder->spent)
        disk_watch_expect(&builder->watch, edges, vertices);
}

/* Marks the builder spent, until the caller succeeds and says otherwise. */
static weir_status use(weir_builder *builder, weir_error *error) {
    if (builder->spent)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "the builder has finished or failed");
    builder->spent = true;
    return weir_check_cancelled(builder->arena.context, error);
}

static weir_status measure_name(const char *name, size_t number, text_span *span,
                                weir_error *error) {
    size_t length = name ? strnlen(name, WEIR_MAX_NAME + 1) : 0;
    if (length == 0 || length > WEIR_MAX_NAME)
        return weir_fail(
            error, WEIR_BAD_INPUT,
            "a name at place %zu of this batch is empty, or past the limit of %d bytes", number,
            WEIR_MAX_NAME);
    *span = (text_span){name, name + length};
    return WEIR_OK;
}

/* The ends are ids, or else `named`. With NULL `targets`, adds vertices. */
static weir_status add(weir_builder *builder, const void *sources, const void *targets, bool named,
                       const double *weights, size_t count, weir_error *error) {
    edge_batch *batch = &builder->batch;
    TRY(use(builder, error));
    if (batch->vertices_only != !targets || batch->weighted != (weights != NULL))
        TRY(spool_add(&builder->spool, batch, error));
    disk_watch_progress(&builder->watch, -1);
    batch->vertices_only = !targets;
    batch->weighted = weights != NULL;
    const void *ends[] = {sources, targets ? targets : sources};
    for (size_t i = 0; i < count; i++) {
        double weight = weights ? weights[i] : 1;
        if (!isfinite(weight))
            return weir_fail(error, WEIR_BAD_INPUT,
                             "the weight of edge %zu of this batch is not finite", i);
        text_span names[2] = {0};
        for (size_t end = 0; named && end < 2; end++)
            TRY(measure_name(((const char *const *)ends[end])[i], i, &names[end], error));
        TRY(named ? spool_put_named(&builder->spool, batch, names[0], names[1], weight, error)
                  : spool_put(&builder->spool, batch,
                              (weir_arc){((const uint64_t *)ends[0])[i],
                                         ((const uint64_t *)ends[1])[i], weight},
                              error));
    }
    builder->spent = false;
    return WEIR_OK;
}

weir_status weir_builder_add_named(weir_builder *builder, const char *const *sources,
                                   const char *const *targets, const double *weights, size_t count,
                                   weir_error *error) {
    return add(builder, sources, targets, true, weights, count, error);
}

weir_status weir_builder_add_edges(weir_builder *builder, const uint64_t *sources,
                                   const uint64_t *targets, const double *weights, size_t count,
                                   weir_error *error) {
    if (count > 0 && (!sources || !targets))
        return weir_fail(error, WEIR_BAD_ARGUMENT, "edges need both sources and targets");
    return add(builder, sources, targets, false, weights, count, error);
}

weir_status weir_builder_add_vertices(weir_builder *builder, const uint64_t *ids, size_t count,
                                      weir_error *error) {
    return add(builder, ids, NULL, false, NULL, count, error);
}

static weir_status finish(weir_builder *builder, weir_graph **graph, weir_error *error) {
    TRY(use(builder, error));
    TRY(spool_add(&builder->spool, &builder->batch, error));
    disk_watch_expect(&builder->watch, 0, 0);
    job job = {{.context = builder->arena.context},
               &builder->options,
               builder->scratch_folder,
               &builder->spool,
               .writer = &builder->writer};
    TRY(job_build(&job, error));
    TRY(store_writer_finish(&builder->writer, builder->name, graph, error));
    if (graph)
        (*graph)->info.only_components =
            builder->options.only_components && builder->writer.header.arcs == 0;
    return WEIR_OK;
}

weir_status weir_builder_finish(weir_builder *builder, weir_graph **graph, weir_error *error) {
    if (graph)
        *graph = NULL;
    TRY(context_enter(builder->arena.context, error));
    return context_leave(builder->arena.context, finish(builder, graph, error));
}

weir_status weir_build(weir_context *context, const uint64_t *sources, const uint64_t *targets,
                       const double *weights, size_t count, const char *path,
                       const weir_build_options *options, weir_graph **graph, weir_error *error) {
    weir_builder *builder = NULL;
    if (graph)
        *graph = NULL;
    TRY(weir_builder_create(context, path, options, &builder, error));
    weir_builder_expect(builder, count, 0);
    weir_status status = weir_builder_add_edges(builder, sources, targets, weights, count, error);
    if (status == WEIR_OK)
        status = weir_builder_finish(builder, graph, error);
    weir_builder_free(builder);
    return status;
}
