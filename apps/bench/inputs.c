/* Gets the graph ready for each platform: writes the list that a peer reads, times its converter
 * and weir's import, and finds again what was kept.
 *
 * A kept folder is named by a hash of the graph's numbered edges and of how they were converted,
 * so it serves any store or file of that graph and no other. */
#include "contest.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define READY "ready"          /* a file in a kept folder that was finished */
#define SETTLED_ARCS (1 << 20) /* a smaller graph leaves too little unwritten to slow a run */

static bool is_to_keep(const bench *bench, const platform *platform) {
    return bench->options->keep && !platform->own && platform->peer->prepare;
}

static weir_status name_folder(const bench *bench, preparation *preparation, weir_error *error) {
    const census *census = &bench->census;
    const platform *platform = preparation->platform;
    const uint64_t graph[] = {
        census->fingerprints[preparation->weighted], census->spans[ORDER_FILE],
        weir_graph_describe(census->graph)->directed, preparation->weighted, platform->peer->input};
    char name[64];
    if (!is_to_keep(bench, platform)) {
        snprintf(name, sizeof name, "prepared-%td", preparation - bench->preparations);
        preparation->folder = path_in(bench->folder.text, name);
        return WEIR_OK;
    }
    json_t *recipe = json_pack("[s, O]", platform->peer->name, platform->peer->prepare);
    char *text = json_dumps(recipe, JSON_COMPACT);
    json_decref(recipe);
    if (!text)
        return NO_MEMORY(error);
    snprintf(name, sizeof name, "%016" PRIx64 "%s",
             XXH3_64bits_withSeed(text, strlen(text), XXH3_64bits(graph, sizeof graph)),
             preparation->order == ORDER_DEGREE ? "-degree" : "");
    free(text);
    preparation->folder = path_in(bench->options->keep, name);
    preparation->kept = access(path_in(preparation->folder.text, READY).text, F_OK) == 0;
    return WEIR_OK;
}

/* Peers that need the same input share it. The endings are those that GAP goes by. */
static weir_status write_input(const bench *bench, preparation *preparation, weir_error *error) {
    const weir_graph_info *info = weir_graph_describe(bench->census.graph);
    const peer *peer = preparation->platform->peer;
    const char *file = bench->options->file;
    bool merges = peer->simplifies && !(peer->keeps_any_repeat && preparation->weighted);
    bool tidy = merges || info->repeats + info->loops_dropped == 0;
    bool as_listed = peer->input == INPUT_EDGES || (peer->input == INPUT_ARCS && info->directed);
    preparation->from_file =
        preparation->order == ORDER_FILE && tidy && as_listed &&
        census_is_plain(&bench->census, preparation->weighted, !peer->integer_weights, file);
    char name[64], whole[PATH_MAX];
    snprintf(name, sizeof name, "%s-%s-%d.%s%s", preparation->from_file ? "file" : "list",
             order_names[preparation->order], peer->input, preparation->weighted ? "w" : "",
             peer->input >= INPUT_BINARY_EDGES ? "bin" : "el");
    preparation->input = path_in(bench->folder.text, name);
    if (access(preparation->input.text, F_OK) == 0)
        return WEIR_OK;
    if (!preparation->from_file) {
        bench_note(bench, "writing the edges for %s in %s order", peer->name,
                   order_names[preparation->order]);
        return census_write(&bench->census, preparation->order, peer->input, preparation->weighted,
                            preparation->input.text, error);
    }
    if (!realpath(file, whole) || symlink(whole, preparation->input.text) != 0)
        return fail_on(file, "link", error);
    return WEIR_OK;
}

weir_status inputs_write(bench *bench, weir_error *error) {
    for (size_t i = 0; i < bench->preparation_count; i++) {
        preparation *preparation = &bench->preparations[i];
        const platform *platform = preparation->platform;
        TRY(name_folder(bench, preparation, error));
        if (is_to_keep(bench, platform))
            bench_note(bench, "%s's %sinput in %s order %s kept in %s", platform->peer->name,
                       preparation->weighted ? "weighted " : "", order_names[preparation->order],
                       preparation->kept ? "was" : "will be", preparation->folder.text);
        if (!platform->peer->prepare && mkdir(preparation->folder.text, 0777) != 0)
            return fail_on(preparation->folder.text, "create", error);
        if (platform->own)
            preparation->from_file = bench->options->import_words;
        else if (!preparation->kept || peer_uses(platform->peer, "input"))
            TRY(write_input(bench, preparation, error));
    }
    return WEIR_OK;
}

/* Waits for the disk, so that no later run competes with this one's writes. */
static void settle(const char *folder) {
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0) {
        syncfs(descriptor);
        close(descriptor);
    }
}

static weir_status prepare(bench *bench, preparation *preparation, weir_error *error) {
    const char *folder = preparation->folder.text;
    bool keeps = is_to_keep(bench, preparation->platform);
    bench_note(bench, "preparing the %sgraph for %s%s", preparation->weighted ? "weighted " : "",
               preparation->platform->name,
               preparation->order == ORDER_DEGREE ? " in degree order" : "");
    weir_status status = trial_prepare(bench, preparation, error);
    if (status != WEIR_OK || preparation->verdict.outcome != DONE || preparation->platform->own) {
        remove_tree(folder);
        return status;
    }
    if (keeps || weir_graph_describe(bench->census.graph)->arcs >= SETTLED_ARCS)
        settle(folder);
    if (keeps && mknod(path_in(folder, READY).text, S_IFREG | 0666, 0) != 0)
        return fail_on(folder, "write", error);
    return WEIR_OK;
}

/* What is to be kept is prepared only once, and may be a twin of something prepared just now. */
static bool is_due(const bench *bench, preparation *preparation, uint32_t run) {
    const platform *platform = preparation->platform;
    if (platform->own ? !preparation->from_file : !platform->peer->prepare)
        return false;
    if (run == 0 && access(path_in(preparation->folder.text, READY).text, F_OK) == 0)
        preparation->kept = true;
    return !preparation->kept && preparation->verdict.outcome == DONE &&
           (run == 0 || !bench->options->keep);
}

weir_status inputs_prepare(bench *bench, weir_error *error) {
    for (uint32_t run = 0; run < bench->options->runs; run++)
        for (size_t i = 0; i < bench->preparation_count; i++)
            if (is_due(bench, &bench->preparations[i], run))
                TRY(prepare(bench, &bench->preparations[i], error));
    return WEIR_OK;
}
