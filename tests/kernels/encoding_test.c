/* Tiles and out-lists give back the arcs they were made from, within their stated bounds, and
 * their readers stay inside bytes that have been changed. */
#include "decode.h"
#include "out_list.h"
#include "sort.h"
#include "support.h"

#define ROWS 3000
#define RANGE_SHIFT 21

/* Rows of very different lengths, with sources up to `vertices`: anywhere, or close to their row.
 */
static sorted_arcs random_arcs(uint64_t *state, uint32_t vertices) {
    size_t count = 1 + random_below(state, UINT64_C(2) << random_below(state, 14));
    uint64_t *records = test_allocate(count, 16);
    uint64_t *spare = test_allocate(count, 16);
    const double scales[] = {0, 1, 300, 70000, 0.5, 0.1};
    double scale = scales[random_below(state, LENGTH(scales))];
    uint64_t reach = UINT64_C(1) << random_below(state, 8);
    for (size_t i = 0; i < count; i++) {
        uint64_t row =
            random_below(state, 1 + random_below(state, ROWS)) >> random_below(state, 12);
        double weight = 1 + scale * (double)random_below(state, 200);
        uint64_t column = random_below(state, vertices) >> random_below(state, 20);
        if (row % 3 == 0)
            column = (row + vertices + random_below(state, 2 * reach) - reach) % vertices;
        records[2 * i] = row << 32 | column;
        memcpy(&records[2 * i + 1], &weight, sizeof weight);
    }
    (void)sort_records(NULL, &records, &spare, count, 2, NULL);
    return (sorted_arcs){records, count, 2};
}

static void append(sorted_arcs *arcs, uint32_t row, uint32_t column, double weight) {
    arcs->records[2 * arcs->count] = (uint64_t)row << 32 | column;
    memcpy(&arcs->records[2 * arcs->count++ + 1], &weight, sizeof weight);
}

static void require_same(sorted_arcs decoded, sorted_arcs arcs) {
    uint64_t *spare = test_allocate(decoded.count, 16);
    (void)sort_records(NULL, &decoded.records, &spare, decoded.count, 2, NULL);
    ck_assert_uint_eq(decoded.count, arcs.count);
    ck_assert(memcmp(decoded.records, arcs.records, 16 * arcs.count) == 0);
}

static void decode_tile(const tile *tile, uint32_t vertices, sorted_arcs *decoded) {
    for (uint32_t slice = 0; slice < tile->slice_count; slice++) {
        slice_reader reader;
        slice_start(&reader, tile, slice, 0);
        uint32_t sources[1][LANES];
        for (size_t step = reader.first_step; reader.step < reader.steps; step++) {
            double weights[LANES];
            slice_read(&reader, tile, decode_scalar, 1, vertices, sources);
            weights_unpack(tile->weight_type,
                           tile->weights + step * LANES * weight_bytes(tile->weight_type), LANES,
                           weights);
            for (size_t lane = 0; lane < LANES; lane++)
                if (sources[0][lane] < vertices)
                    append(decoded, tile->rows[slice * LANES + lane], sources[0][lane],
                           weights[lane]);
        }
    }
}

static size_t sorted_pieces(sorted_arcs arcs, uint64_t **pieces) {
    uint64_t *spare = test_allocate(arcs.count, 8);
    *pieces = test_allocate(arcs.count, 8);
    size_t count = tile_list_pieces(arcs, RANGE_SHIFT, *pieces);
    (void)sort_records(NULL, pieces, &spare, count, 1, NULL);
    return count;
}

START_TEST(tiles_give_back_their_arcs) {
    uint64_t state = 5;
    for (unsigned trial = 0; trial < 60; trial++) {
        uint32_t vertices = WEIR_MAX_VERTICES >> trial % 24;
        sorted_arcs arcs = random_arcs(&state, vertices);
        sorted_arcs decoded = {test_allocate(arcs.count, 16), 0, 2};
        uint64_t bound = tile_bound(arcs.count, range_count(vertices, RANGE_SHIFT), 8);
        uint8_t *bytes = test_allocate(bound, 1);
        uint64_t *pieces = NULL;
        size_t count = sorted_pieces(arcs, &pieces);
        size_t used = 0;
        for (size_t start = 0, end = 0; start < count; start = end) {
            while (end < count && piece_range(pieces[end]) == piece_range(pieces[start]))
                end++;
            tile tile = {.weight_type = arcs_weight_type(arcs, 0, arcs.count)};
            size_t size = tile_encode(arcs, 0, pieces + start, end - start, bytes + used);
            REQUIRE(tile_parse(&tile, bytes + used, size) && tile_is_sound(&tile, ROWS), "unsound");
            used += size;
            tile.weights = bytes + used;
            used += tile_encode_weights(arcs, pieces + start, end - start, tile.weight_type,
                                        bytes + used);
            decode_tile(&tile, vertices, &decoded);
        }
        ck_assert_uint_le(used + 8, bound);
        require_same(decoded, arcs);
    }
}
END_TEST

START_TEST(a_changed_tile_is_refused_or_stays_in_bounds) {
    uint64_t state = 6;
    unsigned refused = 0;
    for (unsigned trial = 0; trial < 20; trial++) {
        sorted_arcs arcs = random_arcs(&state, HOT_VERTICES);
        uint64_t *pieces = NULL;
        size_t count = sorted_pieces(arcs, &pieces);
        uint8_t *encoded = test_allocate(tile_bound(arcs.count, 1, 0), 1);
        size_t size = tile_encode(arcs, 0, pieces, count, encoded);
        uint8_t *bytes = test_allocate(size + TILE_SLACK, 1);
        uint64_t *records = test_allocate(arcs.count + LANES * PIECE_ARCS, 16);
        for (unsigned change = 0; change < 100; change++) {
            memcpy(bytes, encoded, size);
            bytes[random_below(&state, 1 + random_below(&state, size))] =
                (uint8_t)random_next(&state);
            tile tile = {.weights = bytes};
            sorted_arcs decoded = {records, 0, 2};
            if (tile_parse(&tile, bytes, size) && tile_is_sound(&tile, ROWS))
                decode_tile(&tile, HOT_VERTICES, &decoded);
            else
                refused++;
            for (size_t i = 0; i < decoded.count; i++)
                REQUIRE(arc_row(decoded, i) < ROWS, "a row is out of bounds");
        }
    }
    ck_assert_uint_gt(refused, 200);
}
END_TEST

/* False if the page is malformed. */
static bool decode_page(const uint8_t *page, list_entry entry, uint32_t vertices,
                        sorted_arcs *decoded) {
    for (uint32_t vertex = entry.first; vertex <= entry.last; vertex++) {
        list_reader reader;
        if (!list_start(&reader, page, entry, vertex))
            return false;
        while (reader.next < reader.end) {
            uint32_t targets[RUN_ROOM];
            double weights[RUN_ARCS];
            size_t count = 0;
            if (!list_read_run(&reader, decode_run_scalar, vertices, targets, weights, &count))
                return false;
            for (size_t i = 0; i < count; i++)
                append(decoded, vertex, targets[i], weights[i]);
        }
    }
    return true;
}

START_TEST(out_lists_give_back_their_arcs_and_changed_ones_stay_in_bounds) {
    uint64_t state = 7;
    uint64_t *records = test_allocate(LIST_PAGE_BYTES * RUN_ARCS, 16);
    for (unsigned trial = 0; trial < 60; trial++) {
        uint32_t vertices = WEIR_MAX_VERTICES >> trial % 24;
        sorted_arcs arcs = random_arcs(&state, vertices);
        sorted_arcs decoded = {test_allocate(arcs.count, 16), 0, 2};
        uint64_t bound = list_bound(arcs.count, ROWS, 8);
        uint8_t *pages = test_allocate(bound * LIST_PAGE_BYTES + 8, 1);
        list_entry *entries = test_allocate(bound, sizeof *entries);
        size_t count = list_encode(arcs, pages, entries);
        ck_assert_uint_le(count, bound);
        for (size_t page = 0; page < count; page++)
            ck_assert(
                decode_page(pages + page * LIST_PAGE_BYTES, entries[page], vertices, &decoded));
        require_same(decoded, arcs);

        uint8_t *page = test_allocate(LIST_PAGE_BYTES + 8, 1);
        for (unsigned change = 0; change < 50; change++) {
            memcpy(page, pages, LIST_PAGE_BYTES);
            page[random_below(&state, LIST_PAGE_BYTES) >> change % 8] =
                (uint8_t)random_next(&state);
            decoded = (sorted_arcs){records, 0, 2};
            decode_page(page, entries[0], vertices, &decoded);
            for (size_t i = 0; i < decoded.count; i++)
                REQUIRE(arc_column(decoded, i) < vertices, "a target is out of bounds");
        }
    }
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("encoding");
    tcase_add_test(tests, tiles_give_back_their_arcs);
    tcase_add_test(tests, a_changed_tile_is_refused_or_stays_in_bounds);
    tcase_add_test(tests, out_lists_give_back_their_arcs_and_changed_ones_stay_in_bounds);
    Suite *suite = suite_create("encoding");
    suite_add_tcase(suite, tests);
    return suite;
}
