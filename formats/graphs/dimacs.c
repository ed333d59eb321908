/* The files of the DIMACS and PACE challenges: `c` comments, `p PROBLEM vertices edges`, and an
 * edge a line. Road maps also circulate as `a` lines alone. */
#include "entries.h"
#include "fail.h"
#include "file_names.h"

#include <stdio.h>

enum { WORD_P, WORD_PROBLEM, WORD_VERTICES, WORD_EDGES, PROBLEM_WORDS };

/* Lines of `n`, `d`, `v` and `x` describe vertices, or how a graph was made. */
static const struct problem {
    const char *names;
    weir_direction direction;
    entry_layout layout;
} problems[] = {
    {"sp max", WEIR_DIRECTED, {"a source target weight", 'a', "cn", 1, .most_values = 1}},
    {"edge edges col clq",
     WEIR_UNDIRECTED,
     {"e vertex vertex [weight]", 'e', "cndvx", .most_values = 1, .counts_twice = true}},
    {"tw td tdp tww cep vc ds", WEIR_UNDIRECTED, {"vertex vertex", .skipped = "c"}},
};

static bool is_problem_line(const word_list *words) {
    return field_is_among(words->of[WORD_P], "p") && words->count >= PROBLEM_WORDS;
}

/* Of a `p` line, or of a first edge that has none above it. */
static const struct problem *problem_of(const word_list *words) {
    for (size_t i = 0; i < LENGTH(problems); i++)
        if (is_problem_line(words)
                ? field_is_among(words->of[WORD_PROBLEM], problems[i].names)
                : field_is_among(words->of[0], (char[]){problems[i].layout.letter, 0}))
            return &problems[i];
    return NULL;
}

static bool is_comment(const word_list *words) {
    return words->count == 0 || entry_opens_with(words->of[0], "c");
}

static bool is_landmark(const preamble *walk) {
    const word_list *words = &walk->words;
    return is_comment(words) || is_problem_line(words) ||
           (problem_of(words) && words_integers(words, 1, NULL) >= 2);
}

/* Steps to the `p` line or the first edge. */
static weir_status find_start(preamble *walk, weir_error *error) {
    do
        TRY(preamble_find(walk, is_landmark, error));
    while (!walk->ended && is_comment(&walk->words));
    return WEIR_OK;
}

/* A table whose ids are text can look much the same, but its lines open with other words too. */
static bool mostly_arcs(preamble *walk) {
    uint64_t arcs = 0, others = 0;
    for (; !walk->ended; preamble_next(walk, NULL)) {
        const word_list *words = &walk->words;
        if (is_comment(words))
            continue;
        bool shaped = words->count == 4 && words_integers(words, 1, NULL) >= 2;
        if (shaped && !field_is_among(words->of[0], "a"))
            return false;
        arcs += shaped;
        others += !shaped;
    }
    return arcs > 0 && arcs >= others && walk->titles <= arcs;
}

static bool recognize(const text_file *text) {
    preamble walk = {.rest = text_opening(text)};
    find_start(&walk, NULL);
    if (walk.ended) /* only comments so far, or the edges of a vertex named c */
        return !text->ended && walk.rest.next == walk.rest.end &&
               name_ends_with(text->own_name, ".gr");
    if (!is_problem_line(&walk.words))
        return mostly_arcs(&walk);
    if (problem_of(&walk.words))
        return true;
    /* A problem that is not read is still named, if numbered lines follow. */
    bool sized = words_integers(&walk.words, WORD_VERTICES, NULL) >= 2;
    do
        preamble_next(&walk, NULL);
    while (!walk.ended && is_comment(&walk.words));
    return sized && !walk.ended &&
           (!is_letter(*walk.line.span.start) || (entry_opens_with(walk.words.of[0], "aen") &&
                                                  words_integers(&walk.words, 1, NULL) > 0));
}

static weir_status read_problem(reader_job *job, weir_error *error) {
    preamble walk = {.text = job->text};
    TRY(find_start(&walk, error));
    const struct problem *problem = walk.ended ? NULL : problem_of(&walk.words);
    if (!problem)
        return preamble_fail(&walk,
                             "`p PROBLEM vertices edges` for a problem on a plain graph, such "
                             "as sp, max, edge or tw",
                             error);
    entry_layout layout = problem->layout;
    const text_span *word = walk.words.of;
    if (is_problem_line(&walk.words))
        TRY(sizes_read(&layout.sizes, &walk, word[WORD_VERTICES], word[WORD_VERTICES],
                       word[WORD_EDGES], error));
    preamble_stop(&walk, !layout.sizes.line);
    job->reading.direction = problem->direction;
    snprintf(job->reading.layout, sizeof job->reading.layout, "lines of `%s`", layout.shape);
    return entries_read(job, &layout, error);
}

const input_format dimacs_format = {"DIMACS or PACE", read_problem, .recognize = recognize};
