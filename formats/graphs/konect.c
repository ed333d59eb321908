/* KONECT's out.* files: `% STRUCTURE WEIGHTS`, perhaps `% edges rows columns`, and an edge a line,
 * which may have a weight and then a time. */
#include "entries.h"
#include "fail.h"

#include <stdio.h>

static bool is_banner(const preamble *walk) {
    word_list words = words_of_comment(walk->line.span);
    return words.count <= 2 && field_is_among(words.of[0], "asym sym bip");
}

static bool recognize(const text_file *text) {
    return preamble_has(text, is_banner);
}

static weir_status read_network(reader_job *job, weir_error *error) {
    const weir_import_options *options = job->options;
    reading *reading = &job->reading;
    preamble walk = {.text = job->text};
    TRY(preamble_find(&walk, is_banner, error));
    if (walk.ended)
        return preamble_fail(&walk, "`% sym`, `% asym` or `% bip` first", error);
    word_list banner = words_of_comment(walk.line.span);
    if (field_is_among(banner.of[1], "dynamic") &&
        (!options->unweighted || options->ignores_weights))
        return text_fail(job->text, walk.line.number, error,
                         "the lines of a dynamic network add and remove edges (--unweighted takes "
                         "every edge that ever existed)");
    bool bipartite = field_is_among(banner.of[0], "bip") || options->bipartite;
    bool directed = field_is_among(banner.of[0], "asym") && !bipartite;
    reading->direction = directed ? WEIR_DIRECTED : WEIR_UNDIRECTED;
    do {
        TRY(preamble_next(&walk, error));
        word_list comment = words_of_comment(walk.line.span);
        uint64_t counts[MOST_WORDS];
        unsigned count = words_integers(&comment, 0, counts);
        if (!reading->declared_edges && count == comment.count && (count == 1 || count == 3))
            reading->declared_edges = counts[0];
    } while (!walk.ended && walk.words.count == 0);
    preamble_stop(&walk, true);
    entry_layout layout = {"source target [weight [time]]", .most_values = 2,
                           .sizes.bipartite = bipartite};
    TRY(entries_read(job, &layout, error));
    snprintf(reading->layout, sizeof reading->layout, "%s, weight: %s",
             bipartite ? "column 1 as r1, r2, ..., column 2 as c1, c2, ..."
                       : "source: column 1, target: column 2",
             reading->weighted ? "column 3" : "none");
    return WEIR_OK;
}

const input_format konect_format = {"KONECT", read_network, .recognize = recognize};
