/* WebGraph input: random graphs through a plain encoder, codewords worked by hand, damage, and the
 * ways to name the two files. */
#include "command.h"
#include "importing.h"

#include <stdio.h>

#define CLASS "graphclass=it.unimi.dsi.webgraph.BVGraph\n"

/* ---- An encoder, a bit at a time ---- */

enum { DEGREE, REFERENCE, BLOCK_COUNT, BLOCK, INTERVAL, RESIDUAL, FIELDS };

typedef struct encoder {
    bool little;
    unsigned zeta_k, window, shortest;
    const char *codes[FIELDS];
    uint8_t *bytes;
    size_t bits;
} encoder;

static void put_bits(encoder *out, uint64_t value, unsigned count) {
    for (unsigned i = 0; i < count; i++, out->bits++) {
        unsigned bit = value >> (out->little ? i : count - 1 - i) & 1;
        out->bytes[out->bits / 8] |=
            (uint8_t)(bit << (out->little ? out->bits % 8 : 7 - out->bits % 8));
    }
}

static void put_unary(encoder *out, uint64_t number) {
    out->bits += number;
    put_bits(out, 1, 1);
}

static void put_gamma(encoder *out, uint64_t number) {
    put_unary(out, bit_width(number + 1) - 1);
    put_bits(out, number + 1, bit_width(number + 1) - 1);
}

static void put_minimal_binary(encoder *out, uint64_t number, uint64_t bound) {
    unsigned width = bit_width(bound >> 1);
    uint64_t shorter = (UINT64_C(2) << width) - bound;
    put_bits(out, number < shorter ? number : (number + shorter) / 2, width);
    put_bits(out, number + shorter, number >= shorter);
}

static void put_omega(encoder *out, uint64_t number) {
    uint64_t chain[8];
    size_t count = 0;
    for (uint64_t next = number + 1; next > 1; next = bit_width(next) - 1)
        chain[count++] = next;
    while (count--) {
        put_bits(out, 1, 1);
        put_bits(out, chain[count], bit_width(chain[count]) - 1);
    }
    put_bits(out, 0, 1);
}

static void put(encoder *out, int field, uint64_t number) {
    const char *code = out->codes[field], *digits = code + strcspn(code, "0123456789");
    unsigned k = *digits ? (unsigned)(*digits - '0') : out->zeta_k;
    unsigned magnitude = bit_width(number + 1) - 1;
    if (*code == 'U') {
        put_unary(out, number);
    } else if (*code == 'G') {
        put_gamma(out, number);
    } else if (*code == 'O') {
        put_omega(out, number);
    } else if (*code == 'Z') {
        uint64_t least = UINT64_C(1) << (magnitude / k * k);
        put_unary(out, magnitude / k);
        put_minimal_binary(out, number + 1 - least, (least << k) - least);
    } else if (*code == 'D') {
        put_gamma(out, magnitude);
        put_bits(out, number + 1, magnitude);
    } else {
        put_unary(out, magnitude >> k);
        put_bits(out, magnitude, k);
        put_bits(out, number + 1, magnitude);
    }
}

static uint64_t signed_step(uint64_t from, uint64_t to) {
    return to >= from ? 2 * (to - from) : 2 * (from - to) - 1;
}

#define MOST_VERTICES 150

typedef struct matrix {
    unsigned vertices;
    bool has[MOST_VERTICES][MOST_VERTICES + 1];
} matrix;

/* These two take what they have written out of `rest`. */
static void put_copies(encoder *out, const bool *model, bool *rest) {
    uint64_t blocks[MOST_VERTICES + 2] = {0};
    size_t last = 0;
    for (unsigned i = 0; i < MOST_VERTICES; i++)
        if (model[i]) {
            last += rest[i] != (last % 2 == 0);
            blocks[last]++;
            rest[i] = false;
        }
    put(out, BLOCK_COUNT, last);
    for (size_t i = 0; i < last; i++)
        put(out, BLOCK, blocks[i] - (i > 0));
}

static void put_intervals(encoder *out, unsigned vertex, bool *rest) {
    unsigned starts[MOST_VERTICES], ends[MOST_VERTICES], count = 0;
    for (unsigned start = 0, end; start < MOST_VERTICES; start = end + 1) {
        for (end = start; rest[end];)
            end++;
        if (end - start >= out->shortest) {
            memset(rest + start, 0, end - start);
            starts[count] = start;
            ends[count++] = end;
        }
    }
    put(out, INTERVAL, count);
    for (unsigned i = 0; i < count; i++) {
        put(out, INTERVAL, i ? starts[i] - ends[i - 1] - 1 : signed_step(vertex, starts[0]));
        put(out, INTERVAL, ends[i] - starts[i] - out->shortest);
    }
}

static unsigned count_targets(const bool *row) {
    unsigned count = 0;
    for (unsigned i = 0; i < MOST_VERTICES; i++)
        count += row[i];
    return count;
}

static void put_list(encoder *out, const matrix *graph, unsigned vertex, uint64_t *seed) {
    bool rest[MOST_VERTICES + 1];
    memcpy(rest, graph->has[vertex], sizeof rest);
    put(out, DEGREE, count_targets(rest));
    if (count_targets(rest) && out->window) {
        uint64_t back = random_below(seed, MIN(out->window, vertex) + 1);
        put(out, REFERENCE, back);
        if (back)
            put_copies(out, graph->has[vertex - back], rest);
    }
    if (count_targets(rest) && out->shortest)
        put_intervals(out, vertex, rest);
    for (unsigned i = 0, after = 0; i < MOST_VERTICES; i++)
        if (rest[i]) {
            put(out, RESIDUAL, after ? i - after : signed_step(vertex, i));
            after = i + 1;
        }
}

/* ---- Random graphs ---- */

/* Rows are empty, like the one before, or made of runs. */
static matrix *random_matrix(uint64_t *seed) {
    matrix *graph = test_allocate(1, sizeof *graph);
    graph->vertices = (unsigned)random_below(seed, MOST_VERTICES + 1);
    for (unsigned row = 0; row < graph->vertices; row++) {
        uint64_t kind = random_below(seed, 4), rarity = 2 + random_below(seed, 40);
        bool *has = graph->has[row];
        for (unsigned i = 0; kind > 0 && i < graph->vertices; i++) {
            bool flips = random_below(seed, rarity) == 0;
            has[i] =
                flips != (kind == 1 ? i && has[i - 1] : kind == 2 && row && graph->has[row - 1][i]);
        }
    }
    return graph;
}

/* Chooses codes, and returns the lines that say so, as Java writes them or else as Rust does. */
static char *choose_codes(encoder *out, bool java, uint64_t *seed) {
    static const char *const fields[] = {"OUTDEGREES", "REFERENCES", "BLOCK_COUNT",
                                         "BLOCKS",     "INTERVALS",  "RESIDUALS"};
    static const char *const usual[] = {"GAMMA", "UNARY", "GAMMA", "GAMMA", "GAMMA", "ZETA"};
    static const char *const codes[] = {"UNARY", "GAMMA", "DELTA", "ZETA", "ZETA1", "ZETA2",
                                        "ZETA7", "OMEGA", "PI1",   "PI2",  "PI4"};
    const char *flags = "";
    for (int field = 0; field < FIELDS; field++) {
        bool chosen = random_below(seed, 2) && (java || field != BLOCK_COUNT);
        out->codes[field] = chosen ? codes[random_below(seed, LENGTH(codes))] : usual[field];
        if (chosen)
            flags = test_format("%s%s%s_%s", flags,
                                !*flags ? ""
                                : java  ? " | "
                                        : "|",
                                fields[field], out->codes[field]);
    }
    if (java)
        return test_format("version=0\ncompressionflags=%s\n", flags);
    out->codes[BLOCK_COUNT] = out->codes[BLOCK];
    return test_format("version=1\nendianness=%s\ncompressionflags=%s\n",
                       out->little ? "little" : "big", flags);
}

static void save(const encoder *out, uint64_t vertices, uint64_t arcs, const char *more) {
    write_bytes("g.graph", out->bytes, divide_up(out->bits, 8));
    write_file("g.properties",
               test_format(CLASS "nodes=%ju\narcs=%ju\nwindowsize=%u\nminintervallength=%u\n"
                                 "zetak=%u\n%s",
                           (uintmax_t)vertices, (uintmax_t)arcs, out->window, out->shortest,
                           out->zeta_k, more));
}

/* Returns the graph as adjacency lists. */
static char *save_random(uint64_t seed, encoder *out) {
    const matrix *graph = random_matrix(&seed);
    uint64_t writer = random_below(&seed, 3), arcs = 0;
    *out = (encoder){.little = writer == 2, .bytes = test_allocate(MIB, 1)};
    out->zeta_k = 1 + (unsigned)random_below(&seed, 7);
    out->window = (const unsigned[]){0, 1, 2, 6, 7, 1000}[random_below(&seed, 6)];
    out->shortest = (unsigned)random_below(&seed, 6);
    const char *choices = choose_codes(out, writer == 0, &seed);
    char *text = test_allocate(MOST_VERTICES + 1, (size_t)5 * MOST_VERTICES), *end = text;
    for (unsigned vertex = 0; vertex < graph->vertices; vertex++) {
        put_list(out, graph, vertex, &seed);
        arcs += count_targets(graph->has[vertex]);
        end += sprintf(end, "%u", vertex);
        for (unsigned i = 0; i < graph->vertices; i++)
            end += graph->has[vertex][i] ? sprintf(end, " %u", i) : 0;
        *end++ = '\n';
    }
    save(out, graph->vertices, arcs, choices);
    return text;
}

static char *store_of(const char *name, const char *format, size_t *size) {
    const char *path = test_path(name);
    ASSERT_OK(weir_import(tables_context, &path, 1, test_path("store"),
                          &(weir_import_options){.format = format}, NULL, &error));
    return read_file("store", size);
}

static void expect_store_of(const char *lists) {
    size_t size = 0, expected_size = 0;
    write_file("lists", lists);
    const char *expected = store_of("lists", "adjacency", &expected_size);
    const char *store = store_of("g.graph", NULL, &size);
    REQUIRE(size == expected_size && memcmp(store, expected, size) == 0, "another graph from:\n%s",
            read_file("g.properties", NULL));
}

START_TEST(any_codes_window_and_order_of_bits_give_the_graph_that_was_written) {
    tables_use_context(1, 0);
    for (uint64_t seed = 0; seed < 50; seed++)
        expect_store_of(save_random(50 * (uint64_t)_i + seed, &(encoder){0}));
}
END_TEST

START_TEST(every_cut_is_noticed) {
    encoder out;
    save_random((uint64_t)_i, &out);
    size_t bytes = divide_up(out.bits, 8);
    for (size_t kept = 0; kept < bytes; kept += kept + 20 < bytes ? 1 + bytes / 20 : 1) {
        write_bytes("g.graph", out.bytes, kept);
        ASSERT_FAILS(try_import(test_path("g.graph"), (weir_import_options){0}, &error),
                     WEIR_BAD_INPUT, "g.graph: the file ends after");
    }
}
END_TEST

/* Three hubs have every third vertex each, and six more copy them. */
START_TEST(long_lists_cross_chunks_and_a_refusal_names_a_budget_that_does) {
    const uint64_t vertices = 900000, hubs = 9, degree = vertices / 3;
    encoder out = {.little = _i,
                   3,
                   7,
                   0,
                   {"GAMMA", "UNARY", "GAMMA", "GAMMA", "GAMMA", "ZETA"},
                   test_allocate(2 * MIB, 1)};
    for (uint64_t vertex = 0; vertex < vertices; vertex++) {
        put(&out, DEGREE, vertex < hubs ? degree : 0);
        if (vertex < hubs)
            put(&out, REFERENCE, vertex < 3 ? 0 : 3);
        if (vertex >= 3 && vertex < hubs)
            put(&out, BLOCK_COUNT, 0);
        for (uint64_t i = 0; vertex < 3 && i < degree; i++)
            put(&out, RESIDUAL, i ? 2 : 0);
    }
    save(&out, vertices, hubs * degree, _i ? "endianness=little" : "");
    tables_use_context(1, 8 * MIB);
    weir_error refusal = {0};
    ck_assert_int_eq(try_import(test_path("g"), (weir_import_options){0}, &refusal),
                     WEIR_OVER_BUDGET);
    ck_assert_uint_lt(refusal.least_memory, 8 * degree * sizeof(uint32_t) + 4 * MIB);
    ck_assert_str_eq(shell_output(test_format("weir wcc g --memory %ju --top 5 | cut -f 2",
                                              (uintmax_t)refusal.least_memory)),
                     "300000\n300000\n300000\n");
}
END_TEST

/* ---- Files made by hand ---- */

/* `bits` are in the order that they are read, with any spaces. */
static void save_bits(const char *bits, const char *properties) {
    encoder out = {.little = strstr(properties, "little"), .bytes = test_allocate(strlen(bits), 1)};
    for (; *bits; bits++)
        put_bits(&out, *bits == '1', *bits != ' ');
    write_bytes("g.graph", out.bytes, divide_up(out.bits, 8));
    write_file("g.properties", properties);
}

#define SIZES(nodes, arcs, window, shortest)                                                       \
    "#BVGraph properties\n" CLASS "nodes=" #nodes "\narcs=" #arcs "\nwindowsize=" #window          \
    "\nminintervallength=" #shortest "\n"

/* 0 has the interval 1, 2 and the residual 3; 1 skips one of those and copies the rest; 2 has the
 * residual 0; 3 and 4 have nothing. */
#define SMALL "00100 1 010 011 1 1111  011 01 011 1 1  010 1 1 1100  1 1"
#define SMALL_SIZES SIZES(5, 6, 7, 2)
#define SMALL_EDGES "0>1,0>2,0>3,1>2,1>3,2>0"

/* Each is the number 10, which as vertex 0's first residual is vertex 5. */
static const struct {
    const char *code, *big, *little;
} codewords[] = {
    {"UNARY", "00000000001", "00000000001"}, {"GAMMA", "0001 011", "0001 110"},
    {"DELTA", "001 00 011", "001 00 110"},   {"ZETA2", "01 101 1", "01 101 1"},
    {"ZETA3", "01 00011", "01 11000"},       {"ZETA4", "1 101 1", "1 101 1"},
    {"OMEGA", "11 1011 0", "11 1110 0"},     {"PI1", "01 1 011", "01 1 110"},
    {"PI2", "1 11 011", "1 11 110"},
};

START_TEST(codewords_are_read_as_they_are_defined) {
    for (int little = 0; little < 2; little++) {
        save_bits(test_format("010 %s 11111", little ? codewords[_i].little : codewords[_i].big),
                  test_format(SIZES(6, 1, 0, 0) "endianness=%s\ncompressionflags=RESIDUALS_%s",
                              little ? "little" : "big", codewords[_i].code));
        ck_assert_str_eq(tables_edges_of(test_path("g.graph"), NULL), "0>5");
    }
}
END_TEST

static const struct {
    const char *bits, *properties, *words;
} faults[] = {
    {SMALL, SIZES(5, 7, 7, 2), "g.graph: the properties declare 7 arcs, but there are 6"},
    {SMALL, SIZES(5, 5, 7, 2), "vertex 2 goes past the number of arcs"},
    {SMALL, SIZES(4, 6, 7, 2), "goes on after the 4 vertices"},
    {SMALL, SIZES(6, 6, 7, 2), "ends after 5 of the 6 vertices"},
    {SMALL, SIZES(3, 6, 7, 2), "vertex 0 has a target that is no vertex"},
    {SMALL, SIZES(2, 6, 7, 2), "more targets than there are vertices"},
    {SMALL, SIZES(5, 6, 7, 4), "more targets than its degree"},
    {SMALL, SIZES(5, 6, 7, 5), "a target that is no vertex"},
    {"010 1 1 1010 1", SIZES(2, 1, 7, 2), "a target that is no vertex"},
    {"010 01 1 1", SIZES(2, 1, 7, 2), "outside the window"},
    {"1 1 010 001 1", SIZES(3, 1, 1, 2), "vertex 2 copies from a list outside the window"},
    {"010 1 100  010 01 010 011", SIZES(2, 2, 7, 0), "copies past the end"},
    {"011 1 100 100  010 01 1", SIZES(2, 3, 7, 0), "vertex 1 has more targets than its degree"},
    {"010 1 100  011 01 1 1010", SIZES(2, 3, 7, 0), "vertex 1 has a target twice"},
    {"010 1 1 1011  00100 01 1 010 010 1 1", SIZES(3, 4, 7, 2), "vertex 1 has a target twice"},
    {SMALL, SMALL_SIZES "compressionflags=RESIDUALS_NIBBLE",
     "g.properties:7: compressionflags \"RESIDUALS_NIBBLE\" is not supported"},
    {SMALL, SMALL_SIZES "compressionflags=OFFSETS_DELTA | RESIDUALS_GOLOMB",
     "\"RESIDUALS_GOLOMB\""},
    {SMALL, SMALL_SIZES "compressionflags=LABELS_GAMMA", "\"LABELS_GAMMA\""},
    {SMALL, SMALL_SIZES "compressionflags=BLOCKS_PI", "\"BLOCKS_PI\""},
    {SMALL, SMALL_SIZES "compressionflags=BLOCKS_GAMMA2", "\"BLOCKS_GAMMA2\""},
    {SMALL, "graphclass=it.unimi.dsi.webgraph.EFGraph", "graphclass \"EFGraph\" is not supported"},
    {SMALL, SMALL_SIZES "endianness=middle", "endianness \"middle\""},
    {SMALL, SMALL_SIZES "version=2", "version \"2\""},
    {SMALL, SMALL_SIZES "zetak=0", "zetak \"0\""},
    {SMALL, SIZES(4294967295, 6, 7, 2), "nodes \"4294967295\""},
    {SMALL, "#BVGraph properties\nnodes=5\n", "graphclass is missing"},
    {SMALL, CLASS "nodes=5\narcs=6\nwindowsize=7\n", "minintervallength is missing"},
};

START_TEST(a_fault_is_named_and_leaves_no_store) {
    save_bits(faults[_i].bits, faults[_i].properties);
    shell_expect("weir import g.graph -o g.weir", 1, faults[_i].words);
    ck_assert_uint_eq(count_files(), 2);
}
END_TEST

START_TEST(properties_may_be_written_as_java_allows) {
    save_bits(SMALL " 00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000",
              "\xef\xbb\xbf! nodes=9\r\n  nodes : 5 \r\n\r\narcs=1\r\narcs 6\r\n#arcs=2\r\n"
              "windowsize\t=\t7\r\ngraphclass=class it.unimi.dsi.big.webgraph.BVGraph\r\n"
              "compressionflags\r\nminintervallength=2");
    ck_assert_str_eq(tables_edges_of(test_path("g.graph"), NULL), SMALL_EDGES);
}
END_TEST

START_TEST(a_cut_file_gives_its_whole_lists_if_that_is_allowed) {
    save_bits("00100 1 010 011 1 1111  011 01 011", SMALL_SIZES);
    weir_import_options options = {.allow_partial = true};
    const char *path = test_path("g.graph");
    ck_assert_str_eq(shape_of_all(&path, 1, options), "5 > 3");
    ASSERT_NOTE("only 3 of its 6 arcs");
}
END_TEST

START_TEST(bits_that_begin_as_gzip_does_are_still_a_graph) {
    char empty_lists[800] = "";
    memset(empty_lists, '1', sizeof empty_lists - 1);
    save_bits(test_format("0001111 1 1 0001 011 0000 1000 1  "
                          "100 100 100 100 100 100 100 100 100 100 100 100 100 %s",
                          empty_lists),
              SIZES(800, 14, 7, 2));
    ck_assert_str_eq(shape_of(test_path("g.graph")), "800 > 14");
    ck_assert_mem_eq(read_file("g.graph", NULL), "\x1f\x8b\x08", 3);
}
END_TEST

/* ---- Naming the files ---- */

static const struct {
    const char *before, *inputs;
} namings[] = {
    {"true", "d/g.1.graph"},
    {"true", "d/g.1.properties"},
    {"true", "d/g.1"},
    {"true", "d/g.1 --format webgraph"},
    {"true", "d/g.1.graph d/g.1.properties"},
    {"true", "d/g.1.properties d/g.1.graph"},
    {"printf '\\0' >d/g.1.offsets", "d"},
    {"gzip d/*", "d/g.1"},
    {"gzip d/g.1.graph; echo >d/g.1.graph", "d/g.1.graph.gz"},
};

START_TEST(either_file_or_their_stem_or_folder_names_the_graph) {
    save_bits(SMALL, SMALL_SIZES);
    ck_assert_str_eq(shell_output(test_format(
                         "mkdir d; mv g.graph d/g.1.graph; mv g.properties d/g.1.properties;"
                         "%s; weir import %s --duplicates keep -o s && weir export s | "
                         "grep -v '^#' | tr '\\t\\n' '>,'; weir wcc s | tail -n 1",
                         namings[_i].before, namings[_i].inputs)),
                     SMALL_EDGES ",4\t4\n");
}
END_TEST

START_TEST(a_graph_file_with_no_webgraph_properties_is_metis) {
    write_file("g.graph", "3 1\n2\n1\n\n");
    ck_assert_str_eq(shape_of(test_path("g.graph")), "3 - 1");
    write_file("g.properties", "graph.g.directed = true\n");
    ck_assert_str_eq(shape_of(test_path("g.graph")), "3 - 1");
    write_file("g.properties", SMALL_SIZES);
    shell_output("weir wcc g.graph --format metis");
}
END_TEST

START_TEST(a_file_without_its_companion_is_refused_as_such) {
    save_bits(SMALL, SMALL_SIZES);
    shell_output("tar cf g.tar g.*; cp g.graph h.graph; cp g.properties i.properties");
    shell_expect("weir wcc h.graph", 1,
                 "h.graph: this looks like WebGraph that lacks its properties");
    shell_expect("weir wcc h.graph --format webgraph", 1, "the properties are missing");
    shell_expect("weir wcc - --format webgraph <g.graph", 1, "not from standard input");
    shell_expect("weir wcc g.tar --member g.graph", 1, "unpack");
    shell_expect("weir wcc i.properties", 1, "there is no i.graph");
    shell_expect("weir wcc .", 1, "cannot tell which to read, of g.graph, h.graph");
}
END_TEST

START_TEST(no_output_replaces_either_file) {
    save_bits(SMALL, SMALL_SIZES);
    shell_output("cat g.graph g.properties >copy");
    shell_expect("weir import g.graph -o g.properties", 2, "read along with");
    shell_expect("weir import g.properties -o g.graph", 2, "read along with");
    shell_expect("weir import g -o g.graph", 2, "read along with");
    shell_expect("weir wcc g -o g.properties", 2, "read along with");
    shell_output("cat g.graph g.properties | cmp - copy");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("webgraph");
    tcase_add_checked_fixture(tests, importing_set_up, tables_tear_down);
    tcase_add_loop_test(tests, any_codes_window_and_order_of_bits_give_the_graph_that_was_written,
                        0, 3);
    tcase_add_loop_test(tests, every_cut_is_noticed, 0, 6);
    tcase_add_loop_test(tests, long_lists_cross_chunks_and_a_refusal_names_a_budget_that_does, 0,
                        2);
    tcase_add_loop_test(tests, codewords_are_read_as_they_are_defined, 0, LENGTH(codewords));
    tcase_add_loop_test(tests, a_fault_is_named_and_leaves_no_store, 0, LENGTH(faults));
    tcase_add_test(tests, properties_may_be_written_as_java_allows);
    tcase_add_test(tests, a_cut_file_gives_its_whole_lists_if_that_is_allowed);
    tcase_add_test(tests, bits_that_begin_as_gzip_does_are_still_a_graph);
    tcase_add_loop_test(tests, either_file_or_their_stem_or_folder_names_the_graph, 0,
                        LENGTH(namings));
    tcase_add_test(tests, a_graph_file_with_no_webgraph_properties_is_metis);
    tcase_add_test(tests, a_file_without_its_companion_is_refused_as_such);
    tcase_add_test(tests, no_output_replaces_either_file);
    Suite *suite = suite_create("webgraph");
    suite_add_tcase(suite, tests);
    return suite;
}
