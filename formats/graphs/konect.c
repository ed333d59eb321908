/* KONECT's out.* files: `% STRUCTURE WEIGHTS`, perhaps `% edges rows columns`, and an edge a line,
 * which may have a weight and then a time. */
#include "entries.h"
#include "fail.h"
#include "preamble.h"

#include <stdio.h>

static const struct structure {
    const char *name;
    weir_direction direction;
    bool bipartite;
} structures[] = {
    {"asym", WEIR_DIRECTED, false},
    {"sym", WEIR_UNDIRECTED, false},
    {"bip", WEIR_UNDIRECTED, true},
};

static const struct structure *structure_of(const word_list *banner) {
    for (size_t i = 0; i < LENGTH(structures); i++)
        if (banner->count <= 2 && word_is(banner->of[0], structures[i].name))
            return &structures[i];
    return NULL;
}

static bool is_banner(const preamble *walk) {
    word_list words = words_of_comment(walk->line.span);
    return structure_of(&words);
}

static bool recognize(text_chunk opening, bool whole, const char *name) {
    (void)whole, (void)name;
    return preamble_has(opening, is_banner);
}

static weir_status read_counts(preamble *walk, reading *reading, weir_error *error) {
    do {
        TRY(preamble_next(walk, error));
        word_list comment = words_of_comment(walk->line.span);
        uint64_t counts[3];
        if (!reading->declared_edges &&
            (words_integers(&comment, 3, counts) || words_integers(&comment, 1, counts)))
            reading->declared_edges = counts[0];
    } while (!walk->ended && walk->words.count == 0);
    preamble_stop_before(walk);
    return WEIR_OK;
}

static weir_status read_network(reader_job *job, weir_error *error) {
    preamble walk = {.text = job->text};
    TRY(preamble_find(&walk, is_banner, error));
    word_list banner = words_of_comment(walk.line.span);
    const struct structure *structure = structure_of(&banner);
    if (!structure)
        return text_fail(job->text, walk.line.number, error,
                         "expected `%% sym`, `%% asym` or `%% bip` first, but the line is %s",
                         field_quote(walk.line.span).text);
    if (word_is(banner.of[1], "dynamic") &&
        (!job->options->unweighted || job->options->ignores_weights))
        return text_fail(job->text, walk.line.number, error,
                         "the lines of a dynamic network add and remove edges (--unweighted takes "
                         "every edge that ever existed)");
    bool multiplicities = word_is(banner.of[1], "positive");

    reading *reading = &job->reading;
    TRY(read_counts(&walk, reading, error));
    entry_layout layout = {.shape = "source target [weight [time]]",
                           .most_values = 2,
                           .bipartite = structure->bipartite || job->options->bipartite};
    TRY(entries_read(job, &layout, error));
    reading->direction = layout.bipartite ? WEIR_UNDIRECTED : structure->direction;
    reading->title_lines = walk.titles;
    snprintf(reading->layout, sizeof reading->layout, "%s, %s, weight: %s", structure->name,
             layout.bipartite ? "column 1 as r1, r2, ..., column 2 as c1, c2, ..."
                              : "source: column 1, target: column 2",
             reading->weighted ? "column 3" : "none");
    if (multiplicities && job->options->build.duplicates == WEIR_DUPLICATES_DEFAULT)
        reading_remark(
            reading, "an edge may occur many times here (--duplicates sum makes that its weight)");
    return WEIR_OK;
}

const input_format konect_format = {
    .title = "KONECT", .recognize = recognize, .read = read_network};
