/* The files of the DIMACS and PACE challenges: `c` comments, `p PROBLEM vertices edges`, and an
 * edge a line. Road maps also circulate as `a` lines alone. */
#include "entries.h"
#include "fail.h"
#include "file_names.h"
#include "preamble.h"

#include <stdio.h>

enum { WORD_P, WORD_PROBLEM, WORD_VERTICES, WORD_EDGES, PROBLEM_WORDS };

/* Lines of `n`, `d`, `v` and `x` describe vertices, or how a graph was made. */
static const struct problem {
    const char *names[10];
    weir_direction direction;
    entry_layout layout;
} problems[] = {
    {{"sp", "max"}, WEIR_DIRECTED, {"a source target weight", 'a', "cn", 1, .most_values = 1}},
    {{"edge", "edges", "col", "clq"},
     WEIR_UNDIRECTED,
     {"e vertex vertex [weight]", 'e', "cndvx", .most_values = 1, .counts_twice = true}},
    {{"tw", "td", "tdp", "tww", "cep", "vc", "ds"},
     WEIR_UNDIRECTED,
     {"vertex vertex", .skipped = "c"}},
};

static bool is_problem_line(const word_list *words) {
    return word_is(words->of[WORD_P], "p") && words->count >= PROBLEM_WORDS;
}

/* Of a `p` line, or of a first edge that has none above it. */
static const struct problem *problem_of(const word_list *words) {
    for (const struct problem *problem = problems; problem < problems + LENGTH(problems);
         problem++) {
        if (problem->layout.letter && word_is(words->of[0], (char[]){problem->layout.letter, 0}))
            return problem;
        for (const char *const *name = problem->names; is_problem_line(words) && *name; name++)
            if (word_is(words->of[WORD_PROBLEM], *name))
                return problem;
    }
    return NULL;
}

static bool has_two_ids(const word_list *words, unsigned first) {
    uint64_t id;
    return word_integer(words->of[first], &id) && word_integer(words->of[first + 1], &id);
}

static bool is_comment(const word_list *words) {
    return words->count == 0 || entry_opens_with(words->of[0], "c");
}

static bool is_landmark(const preamble *walk) {
    const word_list *words = &walk->words;
    return is_comment(words) || is_problem_line(words) ||
           (problem_of(words) && has_two_ids(words, 1));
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
        bool shaped = words->count == 4 && has_two_ids(words, 1);
        if (shaped && !word_is(words->of[0], "a"))
            return false;
        arcs += shaped;
        others += !shaped;
    }
    return arcs > 0 && arcs >= others && walk->titles <= arcs;
}

static bool recognize(text_chunk opening, bool whole, const char *name) {
    preamble walk = {.rest = opening};
    find_start(&walk, NULL);
    if (walk.ended) {
        /* Only comments so far, or the edges of a vertex named c. */
        return !whole && walk.rest.next == walk.rest.end && name_ends_with(name, ".gr");
    }
    if (!is_problem_line(&walk.words))
        return mostly_arcs(&walk);
    if (problem_of(&walk.words))
        return true;
    /* A problem that is not read is still named, if numbered lines follow. */
    bool sized = has_two_ids(&walk.words, WORD_VERTICES);
    do
        preamble_next(&walk, NULL);
    while (!walk.ended && is_comment(&walk.words));
    uint64_t id;
    return sized && is_letter(*walk.line.span.start)
               ? entry_opens_with(walk.words.of[0], "aen") && word_integer(walk.words.of[1], &id)
               : sized && !walk.ended;
}

static weir_status read_sizes(preamble *walk, entry_layout *layout, weir_error *error) {
    const text_span *word = walk->words.of;
    TRY(preamble_size(walk, word[WORD_VERTICES], "vertices", WEIR_MAX_VERTICES, &layout->rows,
                      error));
    TRY(preamble_size(walk, word[WORD_EDGES], "edges", MOST_DECLARED_EDGES, &layout->entries,
                      error));
    layout->columns = layout->rows;
    layout->size_line = walk->line.number;
    preamble_stop_after(walk);
    return preamble_admit(walk, layout->rows, layout->entries, error);
}

static weir_status read_problem(reader_job *job, weir_error *error) {
    preamble walk = {.text = job->text};
    TRY(find_start(&walk, error));
    const struct problem *problem = walk.ended ? NULL : problem_of(&walk.words);
    if (!problem)
        return text_fail(job->text, walk.line.number, error,
                         "expected `p PROBLEM vertices edges` for a problem on a plain graph, such "
                         "as sp, max, edge or tw, but the line is %s",
                         field_quote(walk.line.span).text);
    reading *reading = &job->reading;
    entry_layout layout = problem->layout;
    if (is_problem_line(&walk.words)) {
        TRY(read_sizes(&walk, &layout, error));
    } else {
        preamble_stop_before(&walk);
        reading_remark(
            reading,
            "there is no `p` line, so the vertices are the ids that appear, and a file cut "
            "short cannot be noticed");
    }
    reading->direction = problem->direction;
    reading->title_lines = walk.titles;
    snprintf(reading->layout, sizeof reading->layout, "lines of `%s`", layout.shape);
    return entries_read(job, &layout, error);
}

const input_format dimacs_format = {
    .title = "DIMACS or PACE", .recognize = recognize, .read = read_problem};
