/* Stores whose checksums hold and whose contents this weir did not write: those of a later format,
 * and those that lie. */
#include "command.h"
#include "fixture.h"
#include "forgery.h"

#include "out_list.h"
#include "tile.h"

#include <math.h>

#define STORE "graph.weir"

typedef struct forgery {
    uint8_t *bytes;
    size_t size;
    store_header *header;
} forgery;

static forgery forge_file(void) {
    forgery store = {0};
    store.bytes = (uint8_t *)read_file(STORE, &store.size);
    store.header = (store_header *)store.bytes;
    return store;
}

static forgery forge_text(const char *edges) {
    write_file("edges.txt", edges);
    shell_output("weir import edges.txt --order input --no-header -o " STORE);
    return forge_file();
}

/* The first shard has two tiles, and the first of those has several rows' full pieces and short
 * ones. */
static forgery forge_wide(void) {
    sample sample = sample_make((sample_recipe){.shape = SHAPE_SKEWED,
                                                .size = 1000,
                                                .isolated = HOT_VERTICES,
                                                .weights = WEIGHTS_16_BITS,
                                                .options.order = WEIR_ORDER_INPUT});
    sample.sources[0] = sample.vertices[sample.listed - 1];
    sample.targets[0] = 0;
    store_sample(&sample);
    return forge_file();
}

static void *at(forgery store, section section, uint64_t offset) {
    return store.bytes + forgery_place(store.header, section, offset);
}

static const char *publish(forgery store) {
    forgery_seal(store.bytes, store.size);
    return write_bytes(STORE, store.bytes, store.size);
}

static void check_not_opened(forgery store, weir_status status, const char *words) {
    weir_context *context = test_context((weir_context_options){0});
    weir_graph *graph = NULL;
    ASSERT_FAILS(weir_graph_open(context, publish(store), &graph, &error), status, words);
    weir_context_free(context);
}

static void check_not_verified(forgery store, const char *words) {
    weir_graph *graph = open_alone(publish(store), (weir_context_options){0});
    ASSERT_FAILS(weir_graph_verify(graph, &error), WEIR_DAMAGED, words);
    close_alone(graph);
}

START_TEST(sealing_a_sound_store_changes_nothing) {
    forgery store = forge_wide();
    forgery_seal(store.bytes, store.size);
    ck_assert_int_eq(memcmp(store.bytes, forge_file().bytes, store.size), 0);
}
END_TEST

START_TEST(a_newer_format_is_refused_by_name) {
    static const char refusal[] =
        STORE ": the store has format version 7, and this weir reads only "
              "up to version 2 (use a newer weir, or import the graph again)";
    static const char *const commands[] = {
        "info", "verify",       "export",          "pagerank",   "bfs --source 1",
        "wcc",  "sim pagerank", "sssp --source 1", "study eabp", "bench"};
    forgery store = forge_text("1 2\n");
    /* Nothing else of the header need mean what it does now. */
    memset(&store.header->vertices, 0x5a, 1000);
    store.header->version = 7;
    check_not_opened(store, WEIR_BAD_INPUT, refusal);
    for (size_t i = 0; i < LENGTH(commands); i++)
        shell_expect(test_format("weir %s " STORE, commands[i]), 1, refusal);
}
END_TEST

#define FIELD(name, value)                                                                         \
    { offsetof(store_header, name), sizeof((store_header *)NULL)->name, value }

static const struct {
    size_t offset, size;
    uint64_t value;
} unfit_fields[] = {
    FIELD(version, 0),
    FIELD(directed, 2),
    FIELD(integer_weights, 0),
    FIELD(integer_weights, 3),
    FIELD(duplicates, WEIR_DUPLICATES_MAX + 1),
    FIELD(order, WEIR_ORDER_AUTO),
    FIELD(range_shift, 32),
    FIELD(lightest.weight, 0),
    FIELD(heaviest, 0),
    FIELD(directed, 0),              /* with in-lists */
    FIELD(order, WEIR_ORDER_DEGREE), /* with no positions */
    FIELD(sections[SECTION_FIRST_NEIGHBOURS].bytes, 4),
    FIELD(sections[SECTION_IN_LIST_TABLE].bytes, 16),
    {sizeof(store_header), 1, 1},
    {PAGE_PAYLOAD - 1, 1, 1},
    /* These would size memory. */
    FIELD(arcs, UINT64_C(1) << 40),
    FIELD(tile_bytes, UINT64_C(1) << 40),
    FIELD(largest_shard, UINT32_MAX),
    FIELD(largest_shard_weights, UINT32_MAX),
    FIELD(largest_shard_arcs, UINT64_C(1) << 40),
};

START_TEST(a_header_value_that_the_format_does_not_allow_is_refused) {
    forgery store = forge_text("1 2\n");
    memcpy(store.bytes + unfit_fields[_i].offset, &unfit_fields[_i].value, unfit_fields[_i].size);
    check_not_opened(store, WEIR_DAMAGED, "damaged");
}
END_TEST

enum { FIGURES = 22 };

/* Returns what verify should say. */
static const char *falsify(forgery store, int figure) {
    store_header *header = store.header;
    tile_entry *entries = at(store, SECTION_TILE_TABLE, 0);
    tile first;
    ck_assert(tile_parse(&first, at(store, SECTION_TILES, 0), entries->arcs.bytes));
    uint16_t *rows = (uint16_t *)first.rows;
    switch (figure) {
    case 0:
    case 1:
        *(uint8_t *)at(store, figure ? SECTION_OUT_DEGREES : SECTION_OUT_WEIGHTS, 40) ^= 1;
        return "malformed";
    case 2:
        header->tile_bytes -= 8;
        header->largest_shard = (uint32_t)header->tile_bytes;
        return "malformed";
    case 3:
        entries[1].range = entries[0].range;
        return "malformed";
    case 4:
        entries->arc_count++;
        return "out of place";
    case 5:
        rows[0] = 999;
        return "out of place";
    case 6:
        rows[first.header.pieces - 1] = rows[first.header.pieces - 2];
        return "out of place";
    case 7:
        *(uint8_t *)at(store, SECTION_TILE_TABLE, header->sections[SECTION_TILE_TABLE].bytes) = 1;
        return "padding";
    case 17:
        *(uint8_t *)at(store, SECTION_FIRST_NEIGHBOURS, 40) ^= 1;
        return "malformed";
    case 18:
        ((list_entry *)at(store, SECTION_IN_LIST_TABLE, 0))->last = header->vertices;
        return "malformed";
    case 19: {
        list_reader list; /* the last byte of a list is part of a weight */
        ck_assert(list_start(&list, at(store, SECTION_IN_LISTS, 0),
                             *(list_entry *)at(store, SECTION_IN_LIST_TABLE, 0), 0));
        *(uint8_t *)(list.end - 1) ^= 1;
        return "different arcs";
    }
    default:
        header->heaviest += figure == 20 ? 1 : figure == 21 ? -1 : 0;
        header->lightest.weight += figure == 8 ? 1 : figure == 9 ? -1 : 0;
        header->lightest.target += figure == 10;
        header->integer_weights ^= figure == 11;
        header->largest_out_degree -= figure == 12;
        header->largest_in_degree += figure == 13;
        header->loops += figure == 14;
        header->cut_arcs += figure == 15;
        header->largest_shard_arcs -= figure == 16;
        return "wrong";
    }
}

START_TEST(verify_catches_a_wrong_figure) {
    forgery store = forge_wide();
    check_not_verified(store, falsify(store, _i));
}
END_TEST

/* The in-lists are cut out, and the first neighbours become those of the out-lists. */
START_TEST(verify_catches_directed_arcs_marked_as_undirected) {
    forgery store = forge_text("1 2\n3 2\n");
    section_entry *sections = store.header->sections;
    sections[SECTION_IN_LISTS].bytes = sections[SECTION_IN_LIST_TABLE].bytes = 0;
    for (section section = SECTION_IN_LIST_TABLE; section < SECTIONS; section++)
        sections[section].first_page =
            sections[SECTION_IN_LISTS].first_page + (section == SECTION_POSITIONS);
    store.size -= 2 * (size_t)PAGE_BYTES;
    memcpy(memset(at(store, SECTION_FIRST_NEIGHBOURS, 0), 0, PAGE_BYTES),
           (uint32_t[]){1, WEIR_NONE, 1}, 12);
    store.header->directed = false;
    store.header->edges = 1;
    check_not_verified(store, "undirected");
}
END_TEST

START_TEST(positions_that_do_not_undo_the_indexes_are_caught) {
    write_file("edges.txt", "1 2\n3 2\n");
    shell_output("weir import edges.txt --order degree -o " STORE);
    forgery store = forge_file();
    uint32_t *positions = at(store, SECTION_POSITIONS, 0);
    ck_assert_uint_eq(positions[0], 1);
    positions[0] = positions[1];
    positions[1] = 1;
    check_not_verified(store, "malformed");

    positions[0] = 3;
    weir_graph *graph = open_alone(publish(store), (weir_context_options){0});
    ASSERT_FAILS(weir_graph_read_positions(graph, (uint32_t[3]){0}, &error), WEIR_DAMAGED,
                 "malformed");
    close_alone(graph);
}
END_TEST

START_TEST(verify_catches_names_that_the_format_does_not_allow) {
    forgery store = forge_text("ab cd\n");
    if (_i == 0)
        *(char *)at(store, SECTION_NAMES, 1) = 0;
    else
        store.header->sections[SECTION_NAMES].bytes++;
    check_not_verified(store, "malformed");
}
END_TEST

START_TEST(verify_catches_an_infinite_weight) {
    const double heavy = 1e300, infinite = INFINITY;
    forgery store = forge_text("1 2 0.1\n2 3 1e300\n");
    for (void *place; (place = memmem(store.bytes, store.size, &heavy, sizeof heavy));)
        memcpy(place, &infinite, sizeof infinite);
    store.header->heaviest = heavy;
    check_not_verified(store, "a weight is wrong");
}
END_TEST

/* The second would take 10^12 rounds to reach a negative distance. */
START_TEST(a_negative_cycle_that_the_header_denies_ends_the_search) {
    forgery store = forge_text(_i ? "1 2 1e6\n2 3 -1e-6\n3 2 0\n" : "1 2 1\n2 1 -2\n");
    store.header->lightest.weight = 0;
    weir_graph *graph = open_alone(publish(store), (weir_context_options){0});
    weir_result *result = NULL;
    ASSERT_FAILS(job_run(graph, JOB_SSSP, 1, &result, &error), WEIR_DAMAGED, "negative weight");
    ck_assert_ptr_null(result);
    close_alone(graph);
}
END_TEST

START_TEST(a_zero_weight_that_the_header_denies_does_not_crash_the_parents) {
    forgery store = forge_text("1 2 0\n");
    store.header->lightest.weight = store.header->heaviest = 1;
    weir_graph *graph = open_alone(publish(store), (weir_context_options){0});
    weir_result *result = NULL;
    ASSERT_OK(job_run(graph, JOB_SSSP, 1, &result, &error));
    ck_assert_double_eq(take_rows(result, 2)[1].real, 0);
    close_alone(graph);
}
END_TEST

START_TEST(a_wrong_degree_does_not_size_a_lookup) {
    forgery store = forge_text("1 2\n");
    store.header->sections[SECTION_OUT_DEGREES].bytes *= 4;
    *(uint32_t *)at(store, SECTION_OUT_DEGREES, 0) = UINT32_MAX;
    weir_graph *graph = open_alone(publish(store), (weir_context_options){0});
    weir_lookup *lookup = NULL;
    const weir_neighbour *neighbours = NULL;
    ASSERT_OK(weir_lookup_create(graph, &lookup, &error));
    ASSERT_FAILS(weir_lookup_neighbours(lookup, 1, &neighbours, &(size_t){0}, &error), WEIR_DAMAGED,
                 "malformed");
    weir_lookup_free(lookup);
    close_alone(graph);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("forgery");
    tcase_add_test(tests, sealing_a_sound_store_changes_nothing);
    tcase_add_test(tests, a_newer_format_is_refused_by_name);
    tcase_add_loop_test(tests, a_header_value_that_the_format_does_not_allow_is_refused, 0,
                        LENGTH(unfit_fields));
    tcase_add_loop_test(tests, verify_catches_a_wrong_figure, 0, FIGURES);
    tcase_add_test(tests, verify_catches_directed_arcs_marked_as_undirected);
    tcase_add_loop_test(tests, verify_catches_names_that_the_format_does_not_allow, 0, 2);
    tcase_add_test(tests, positions_that_do_not_undo_the_indexes_are_caught);
    tcase_add_test(tests, verify_catches_an_infinite_weight);
    tcase_add_loop_test(tests, a_negative_cycle_that_the_header_denies_ends_the_search, 0, 2);
    tcase_add_test(tests, a_zero_weight_that_the_header_denies_does_not_crash_the_parents);
    tcase_add_test(tests, a_wrong_degree_does_not_size_a_lookup);
    Suite *suite = suite_create("forgery");
    suite_add_tcase(suite, tests);
    return suite;
}
