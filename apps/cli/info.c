/* The facts of a graph in three forms: a summary after import, the table of `info`, and its JSON.
 */
#include "info.h"

#include "json.h"
#include "stores.h"

#include <inttypes.h>
#include <math.h>

static const char *direction(const weir_graph_info *info) {
    return info->directed ? "directed" : "undirected";
}

static const char *weighting(const weir_graph_info *info) {
    return info->weighted ? "weighted" : "unweighted";
}

static const char *id_kind(const weir_graph_info *info) {
    return info->named ? "text" : "integers";
}

static const char *duplicates_name(const weir_graph_info *info) {
    bool chosen = info->duplicates != WEIR_DUPLICATES_DEFAULT;
    return choice_name(duplicates_choices, chosen ? (int)info->duplicates : WEIR_DUPLICATES_MIN);
}

static const char *repeats_fate(const weir_graph_info *info) {
    return info->duplicates == WEIR_DUPLICATES_KEEP ? "kept" : "merged";
}

/* One of the two counts is 0. */
static uint64_t loops_met(const weir_graph_info *info) {
    return info->loops + info->loops_dropped;
}

static const char *loops_fate(const weir_graph_info *info) {
    return info->loops_dropped > 0 ? " dropped" : info->loops > 0 ? " kept" : "";
}

static double ratio(uint64_t part, uint64_t whole) {
    return whole > 0 ? (double)part / (double)whole : 0;
}

/* The arcs of the largest shard over those of the mean one. */
static double shard_balance(const weir_graph_info *info) {
    return info->arcs > 0 ? ratio(info->largest_shard_arcs, info->arcs) * (double)info->shards : 1;
}

void note_graph(struct job *job, const char *verb) {
    const weir_graph_info *info = weir_graph_describe(job->graph);
    if (info->only_components) {
        weir_tell(job->context, WEIR_SUMMARY, "%s %" PRIu64 " %s, and kept only their components",
                  verb, COUNTED(info->vertices, "vertex", "vertices"));
        return;
    }
    weir_tell(job->context, WEIR_SUMMARY,
              "%s %" PRIu64 " %s and %" PRIu64 " %s, %s, %s; %" PRIu64
              " %s %s (--duplicates %s); %" PRIu64 " %s%s",
              verb, COUNTED(info->vertices, "vertex", "vertices"),
              COUNTED(info->edges, "edge", "edges"), direction(info), weighting(info),
              COUNTED(info->repeats, "repeat", "repeats"), repeats_fate(info),
              duplicates_name(info), COUNTED(loops_met(info), "loop", "loops"), loops_fate(info));
    weir_tell(job->context, WEIR_DETAIL,
              "largest out-degree %" PRIu32 ", largest in-degree %" PRIu32 "; ids are %s",
              info->largest_out_degree, info->largest_in_degree, id_kind(info));
}

static weir_status print_size(struct job *job, const char *label, uint64_t bytes, uint64_t arcs,
                              weir_error *error) {
    TRY(job_print(job, error, "%-20s%" PRIu64 " bytes", label, bytes));
    if (arcs > 0)
        TRY(job_print(job, error, ", %.2f an arc", ratio(bytes, arcs)));
    return job_print(job, error, "\n");
}

static bool knows_heaviest(const weir_graph_info *info) {
    return info->arcs > 0 && isfinite(info->heaviest);
}

static weir_status print_table(struct job *job, const weir_graph_info *info, weir_error *error) {
    TRY(job_print(job, error,
                  "vertices            %" PRIu32 "\n"
                  "edges               %" PRIu64 ", %s, %s\n"
                  "arcs                %" PRIu64 "\n"
                  "repeats             %" PRIu64 " %s (--duplicates %s)\n"
                  "loops               %" PRIu64 "%s\n"
                  "largest out-degree  %" PRIu32 "\n"
                  "largest in-degree   %" PRIu32 "\n"
                  "ids                 %s\n",
                  info->vertices, info->edges, direction(info), weighting(info), info->arcs,
                  info->repeats, repeats_fate(info), duplicates_name(info), loops_met(info),
                  loops_fate(info), info->largest_out_degree, info->largest_in_degree,
                  id_kind(info)));
    if (info->weighted && info->arcs > 0)
        TRY(job_print(job, error, "least weight        %g\n", info->lightest.weight));
    if (info->weighted && knows_heaviest(info))
        TRY(job_print(job, error, "greatest weight     %g\n", info->heaviest));
    TRY(job_print(job, error,
                  "order               %s\n"
                  "shards              %" PRIu64 "\n"
                  "edge cut            %" PRIu64 " between shards, %.1f%% of the edges\n"
                  "shard balance       %.2f, the largest shard's arcs over the mean\n"
                  "largest shard       %" PRIu64 " bytes\n"
                  "format version      %" PRIu32 "\n",
                  choice_name(order_choices, (int)info->order), info->shards, info->cut_edges,
                  100 * ratio(info->cut_edges, info->edges), shard_balance(info),
                  info->largest_shard_bytes, info->format_version));
    TRY(print_size(job, "tiles", info->tile_bytes, info->arcs, error));
    TRY(print_size(job, "out-lists", info->list_bytes, info->arcs, error));
    if (info->in_list_bytes > 0)
        TRY(print_size(job, "in-lists", info->in_list_bytes, info->arcs, error));
    return print_size(job, "store", info->bytes, info->arcs, error);
}

static weir_status print_needs(struct job *job, const weir_memory_needs *needs, weir_error *error) {
    TRY(job_print(job, error, "\n%-20s%-12s%-24s%s\n", "--memory for", "at least",
                  "vertex state in memory", "full speed"));
    for (size_t i = 0; weir_algorithm_at(i); i++)
        TRY(job_print(job, error, "%-20s%-12s%-24s%s\n", weir_algorithm_at(i)->name,
                      size_spell(needs[i].least).text, size_spell(needs[i].streaming).text,
                      size_spell(needs[i].cached).text));
    return WEIR_OK;
}

static json_t *needs_to_json(const weir_memory_needs *needs) {
    json_t *object = json_object();
    for (size_t i = 0; weir_algorithm_at(i); i++) {
        const member budgets[] = {{"least", count_to_json(needs[i].least)},
                                  {"streaming", count_to_json(needs[i].streaming)},
                                  {"full_speed", count_to_json(needs[i].cached)},
                                  {0}};
        object = members_add(
            object, (const member[]){
                        {weir_algorithm_at(i)->name, members_add(json_object(), budgets)}, {0}});
    }
    return object;
}

static json_t *info_to_json(const weir_graph_info *info, const weir_memory_needs *needs) {
    const member members[] = {
        {"vertices", count_to_json(info->vertices)},
        {"edges", count_to_json(info->edges)},
        {"arcs", count_to_json(info->arcs)},
        {"directed", json_boolean(info->directed)},
        {"weighted", json_boolean(info->weighted)},
        {"repeats", count_to_json(info->repeats)},
        {"duplicates", json_string(duplicates_name(info))},
        {"loops", count_to_json(info->loops)},
        {"loops_dropped", count_to_json(info->loops_dropped)},
        {"largest_out_degree", count_to_json(info->largest_out_degree)},
        {"largest_in_degree", count_to_json(info->largest_in_degree)},
        {"text_ids", json_boolean(info->named)},
        {"least_weight", info->arcs > 0 ? real_to_json(info->lightest.weight) : json_null()},
        {"greatest_weight", knows_heaviest(info) ? real_to_json(info->heaviest) : json_null()},
        {"order", json_string(choice_name(order_choices, (int)info->order))},
        {"shards", count_to_json(info->shards)},
        {"edge_cut", count_to_json(info->cut_edges)},
        {"shard_balance", real_to_json(shard_balance(info))},
        {"largest_shard_bytes", count_to_json(info->largest_shard_bytes)},
        {"bytes_per_arc",
         info->arcs > 0 ? real_to_json(ratio(info->bytes, info->arcs)) : json_null()},
        {"format_version", count_to_json(info->format_version)},
        {"tile_bytes", count_to_json(info->tile_bytes)},
        {"list_bytes", count_to_json(info->list_bytes)},
        {"in_list_bytes", count_to_json(info->in_list_bytes)},
        {"bytes", count_to_json(info->bytes)},
        {"memory", needs_to_json(needs)},
        {0}};
    return members_add(json_object(), members);
}

weir_status command_info(struct job *job, weir_error *error) {
    TRY(obtain_graph(job, WEIGHTS_KEPT, error));
    const weir_graph_info *info = weir_graph_describe(job->graph);
    weir_memory_needs needs[WEIR_MAX_ALGORITHMS] = {0};
    for (size_t i = 0; weir_algorithm_at(i); i++)
        TRY(weir_algorithm_at(i)->needs(job->graph, &needs[i], error));
    job_start_writing(job);
    if (job->options[OPTION_JSON].given)
        return output_json(job->output, info_to_json(info, needs), error);
    TRY(print_table(job, info, error));
    return print_needs(job, needs, error);
}
