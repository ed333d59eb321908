/* One seeded graph in random dialects gives that graph or a refusal, and never another. */
#include "tables.h"

#include <stdio.h>

#define EDGES 24
#define VERTICES 12
#define TABLES 250 /* for each seed */

#define PICK(seed, choices) (choices)[random_below(seed, LENGTH(choices))]

typedef enum column { SOURCE, TARGET, WEIGHT, DAY, FLAG, NOTE, SERIAL, COLUMNS } column;
typedef enum index_style { NO_INDEX, PANDAS, SAVED_TWICE, ROW_NAMES, INDEX_STYLES } index_style;

typedef struct style {
    uint64_t seed;
    const char *separator, *line_end, *names[COLUMNS];
    const char *spellings[2]; /* of each end, if they are numbers */
    bool text, weighted, header, commented, quoted;
    index_style index;
    column order[COLUMNS];
    unsigned width;
} style;

static const char *const people[VERTICES] = {"ann", "bo",  "cy",  "di",  "eve", "fay",
                                             "gus", "hal", "ida", "jon", "kim", "lou"};

/* The last ones say nothing of direction, so their places must. */
static const char *const end_names[][2] = {
    {"source", "target"},     {"From", "To"},           {"src_id", "dst_id"}, {"node1", "node2"},
    {"geneA", "geneB"},       {"id_l", "id_r"},         {"u", "v"},           {"citing", "cited"},
    {"StartDock", "EndDock"}, {"page from", "page to"}, {"mentor", "pupil"},  {"p", "q"}};
#define UNORDERED_NAMES 2

static style make_style(uint64_t *seed) {
    const char *separators[] = {",", ";", "\t", " ", "|"}, *line_ends[] = {"\n", "\r\n"};
    const char *spellings[] = {"%.0f", "%.0f", "%.1f", "%.18e"};
    const char *weights[] = {"weight", "Cost", "minutes"};
    size_t pair = random_below(seed, LENGTH(end_names));
    style made = {random_next(seed),
                  PICK(seed, separators),
                  PICK(seed, line_ends),
                  {end_names[pair][0], end_names[pair][1], PICK(seed, weights), "day", "checked",
                   "note", "id"},
                  {PICK(seed, spellings), PICK(seed, spellings)},
                  .text = random_below(seed, 2),
                  .weighted = random_below(seed, 2),
                  .header = random_below(seed, 4),
                  .quoted = random_below(seed, 3) == 0};
    made.commented = made.header && !made.quoted && pair + UNORDERED_NAMES < LENGTH(end_names) &&
                     random_below(seed, 6) == 0;
    made.quoted |= *made.separator == ' ' && strchr(made.names[SOURCE], ' ');
    made.index = made.commented ? NO_INDEX : (index_style)random_below(seed, INDEX_STYLES);
    if (*made.separator == ' ' && made.index)
        made.index = ROW_NAMES;
    /* Without a header, the ends and the weight are in their usual places. */
    bool placed = !made.header || pair + UNORDERED_NAMES >= LENGTH(end_names);
    for (column next = 0; next < COLUMNS; next++) {
        bool present =
            next <= TARGET || (next == WEIGHT ? made.weighted : random_below(seed, 4) == 0);
        if (!present || (next == SERIAL && !made.header))
            continue;
        bool stays = !made.header || (placed && next <= TARGET);
        unsigned place = stays ? made.width : (unsigned)random_below(seed, made.width + 1);
        memmove(made.order + place + 1, made.order + place,
                (made.width++ - place) * sizeof(column));
        made.order[place] = next;
    }
    return made;
}

static void write_word(FILE *file, const style *style, const char *word) {
    fprintf(file, style->quoted ? "\"%s\"" : "%s", word);
}

static void write_header(FILE *file, const style *style) {
    fputs(style->commented ? "#" : "", file);
    if (style->index == PANDAS || style->index == SAVED_TWICE)
        fputs(style->separator, file);
    if (style->index == SAVED_TWICE)
        fprintf(file, "Unnamed: 0%s", style->separator);
    for (unsigned i = 0; i < style->width; i++) {
        write_word(file, style, style->names[style->order[i]]);
        fputs(i + 1 < style->width ? style->separator : style->line_end, file);
    }
}

typedef struct edge {
    unsigned ends[2];
    double weight;
} edge;

static void write_row(FILE *file, style *style, unsigned number, edge edge) {
    const char *notes[] = {"old", "new"}, *flags[] = {"TRUE", "FALSE"};
    for (int i = style->index == SAVED_TWICE ? 2 : style->index != NO_INDEX; i > 0; i--)
        fprintf(file, style->index == ROW_NAMES && style->quoted ? "\"%u\"%s" : "%u%s",
                number + (style->index == ROW_NAMES), style->separator);
    for (unsigned i = 0; i < style->width; i++) {
        column own = style->order[i];
        if (own <= TARGET && style->text)
            write_word(file, style, people[edge.ends[own]]);
        else if (own <= TARGET)
            fprintf(file, style->spellings[own], (double)edge.ends[own]);
        else if (own == WEIGHT)
            fprintf(file, random_below(&style->seed, 4) ? "%g" : "%.3e", edge.weight);
        else if (own == DAY)
            fprintf(file, "2024-03-%02u", 1 + (unsigned)random_below(&style->seed, 28));
        else if (own == SERIAL)
            fprintf(file, "%u", 500 + number);
        else
            write_word(file, style,
                       own == FLAG ? PICK(&style->seed, flags) : PICK(&style->seed, notes));
        fputs(i + 1 < style->width ? style->separator : style->line_end, file);
    }
}

/* What a builder makes of the edges, which no reader has seen. */
static const char *built(const edge *edges, bool text, bool weighted) {
    weir_builder *builder;
    weir_graph *graph;
    ASSERT_OK(weir_builder_create(tables_context, NULL, NULL, &builder, &error));
    for (const edge *next = edges; next < edges + EDGES; next++) {
        const char *ids[2];
        for (unsigned end = 0; end < 2; end++)
            ids[end] = text ? people[next->ends[end]] : test_format("%u", next->ends[end]);
        ASSERT_OK(weir_builder_add_named(builder, ids, ids + 1, weighted ? &next->weight : NULL, 1,
                                         &error));
    }
    ASSERT_OK(weir_builder_finish(builder, &graph, &error));
    weir_builder_free(builder);
    return tables_list_edges(graph);
}

START_TEST(a_graph_in_any_dialect_is_that_graph_or_is_refused) {
    uint64_t seed = (uint64_t)_i;
    edge edges[EDGES];
    for (edge *next = edges; next < edges + EDGES; next++)
        *next = (edge){
            {(unsigned)random_below(&seed, VERTICES), (unsigned)random_below(&seed, VERTICES)},
            (double)(1 + random_below(&seed, 99)) / (_i % 2 ? 4 : 1)};
    const char *expected[2][2];
    for (unsigned i = 0; i < 4; i++)
        expected[i / 2][i % 2] = built(edges, i / 2, i % 2);
    unsigned read = 0;
    for (unsigned table = 0; table < TABLES; table++) {
        style style = make_style(&seed);
        FILE *file = fopen(test_path("edges"), "w");
        if (style.header)
            write_header(file, &style);
        for (unsigned i = 0; i < EDGES; i++)
            write_row(file, &style, i, edges[i]);
        ck_assert_int_eq(fclose(file), 0);
        weir_graph *graph;
        weir_status status = tables_import(
            test_path("edges"), &(weir_import_options){.needs_weights = true}, &graph, NULL);
        REQUIRE(status == WEIR_OK || status == WEIR_BAD_INPUT, "status %d", status);
        read += status == WEIR_OK;
        REQUIRE(status != WEIR_OK ||
                    !strcmp(tables_list_edges(graph), expected[style.text][style.weighted]),
                "this was misread: %.200s", read_file("edges", NULL));
    }
    ck_assert_uint_gt(read, TABLES / 2); /* refusing everything would be no answer */
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("dialects");
    tcase_add_checked_fixture(tests, tables_set_up, tables_tear_down);
    tcase_add_loop_test(tests, a_graph_in_any_dialect_is_that_graph_or_is_refused, 0, 8);
    Suite *suite = suite_create("dialects");
    suite_add_tcase(suite, tests);
    return suite;
}
