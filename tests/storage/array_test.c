/* Paged arrays, shuffles and gathers against plain arrays. */
#include "fixture.h"

#include "array_shuffle.h"

#define ENTRIES 700001

static weir_context *small_context(int variant) {
    return test_context((weir_context_options){
        .memory = 8 * MIB, .threads = 4, .io = variant % 2 ? WEIR_IO_PREAD : WEIR_IO_AUTO});
}

typedef struct twin {
    entry_array *array;
    uint8_t *plain;
    size_t size;
} twin;

static weir_status copy_in(void *data, uint32_t first, uint32_t end, weir_error *error) {
    (void)error;
    const twin *twin = data;
    memcpy(twin->array->bytes + first * twin->size, twin->plain + first * twin->size,
           (end - first) * twin->size);
    return WEIR_OK;
}

/* Its words are random numbers a little past the last entry. */
static twin random_twin(weir_context *context, size_t size, bool paged, uint64_t seed) {
    twin twin = {.plain = test_allocate(ENTRIES, size), .size = size};
    for (size_t i = 0; i < ENTRIES * size / 4; i++)
        ((uint32_t *)twin.plain)[i] = (uint32_t)random_below(&seed, ENTRIES + 1000);
    ASSERT_OK(
        array_create(context, NULL, (array_shape){ENTRIES, 8 * size, paged}, &twin.array, &error));
    ASSERT_OK(array_walk(&(array_use){twin.array, true}, 1, copy_in, &twin, &error));
    return twin;
}

static void check_and_free(twin twin) {
    uint8_t *copy = test_allocate(ENTRIES, twin.size);
    ASSERT_OK(array_read(twin.array, 0, 77, copy, &error));
    ASSERT_OK(array_read(twin.array, 77, ENTRIES - 77, copy + 77 * twin.size, &error));
    ck_assert_mem_eq(copy, twin.plain, ENTRIES * twin.size);
    array_free(twin.array);
}

START_TEST(a_gather_is_the_same_whichever_arrays_are_paged) {
    weir_context *context = small_context(_i);
    twin output = random_twin(context, _i == 0 ? 4 : 8, _i != 0, 1);
    twin keys = random_twin(context, 4, _i != 1, 2);
    twin values = random_twin(context, _i == 2 ? 8 : 12, _i != 2, 3);
    ASSERT_OK(array_gather(output.array, keys.array, values.array, &error));
    for (size_t i = 0; i < ENTRIES; i++) {
        uint32_t key = ((const uint32_t *)keys.plain)[i];
        if (key < ENTRIES)
            memcpy(output.plain + i * output.size, values.plain + key * values.size, output.size);
    }
    check_and_free(output);
    check_and_free(keys);
    check_and_free(values);
    ck_assert_uint_le(weir_context_stats(context).peak_memory, 8 * MIB);
    weir_context_free(context);
}
END_TEST

typedef struct hop {
    uint32_t entry, left;
} hop;

typedef struct hopping {
    array_shuffle *shuffle;
    uint32_t *counts;
} hopping;

static hop next_hop(hop from) {
    return (hop){(uint32_t)((from.entry * UINT64_C(48271) + 11) % ENTRIES), from.left - 1};
}

static weir_status count_hops(void *data, const shuffle_delivery *delivery, weir_error *error) {
    (void)error;
    const hopping *hopping = data;
    for (const hop *at = delivery->records, *end = at + delivery->count; at < end; at++) {
        REQUIRE(at->entry >= delivery->first && at->entry < delivery->end, "not in its window");
        __atomic_fetch_add(&hopping->counts[at->entry], 1, __ATOMIC_RELAXED);
        hop next = next_hop(*at);
        array_shuffle_send(hopping->shuffle, &next, at->left > 0);
    }
    return WEIR_OK;
}

START_TEST(a_flush_delivers_each_record_once_those_sent_meanwhile_too) {
    weir_context *context = small_context(_i);
    twin counts = random_twin(context, 4, _i < 3, 4);
    hopping hopping = {.counts = array_entries(counts.array)};
    shuffle_options options = {sizeof(hop), {{counts.array, true}}, count_hops,
                               &hopping,    .whole_windows = true,  .parallel = _i > 0};
    pager *pager = NULL;
    ASSERT_OK(array_shuffle_create_planned(
        &options, (shuffle_plan){.buffer_bytes = _i == 2 ? MIB : 0}, &hopping.shuffle, &error));
    ASSERT_OK(pager_create(context, 0, &pager, &error));
    uint64_t seed = 5;
    for (size_t sent = 1; sent <= 100000; sent *= 10) {
        for (size_t i = 0; i < sent; i++) {
            hop at = {(uint32_t)random_below(&seed, ENTRIES), 2};
            array_shuffle_send(hopping.shuffle, &at, 1);
            for (; at.left != UINT32_MAX; at = next_hop(at))
                ((uint32_t *)counts.plain)[at.entry]++;
        }
        ASSERT_OK(array_shuffle_flush_on(hopping.shuffle, pager, &error));
    }
    ASSERT_OK(pager_close(pager, WEIR_OK, &error));
    array_shuffle_free(hopping.shuffle);
    check_and_free(counts);
    weir_context_free(context);
}
END_TEST

static weir_status walk_again(void *data, uint32_t first, uint32_t end, weir_error *error) {
    (void)first, (void)end;
    twin *twin = data;
    return array_walk(&(array_use){twin->array, true}, 1, copy_in, twin, error);
}

START_TEST(misuse_is_refused) {
    weir_context *context = small_context(0);
    twin twin = random_twin(context, 4, true, 6);
    ASSERT_FAILS(array_walk(&(array_use){twin.array, false}, 1, walk_again, &twin, &error),
                 WEIR_BAD_ARGUMENT, "two walks");
    ASSERT_FAILS(array_read(twin.array, ENTRIES, 1, twin.plain, &error), WEIR_BAD_ARGUMENT,
                 "only 700001");
    array_shuffle *shuffle = NULL;
    shuffle_options options = {sizeof(hop), {{twin.array, true}}, .receive = count_hops};
    ASSERT_OK(array_shuffle_create(&options, &shuffle, &error));
    array_shuffle_send(shuffle, &(hop){ENTRIES, 0}, 1);
    ASSERT_FAILS(array_shuffle_flush(shuffle, &error), WEIR_BAD_ARGUMENT, "no entry 700001");
    array_shuffle_free(shuffle);
    check_and_free(twin);
    weir_context_free(context);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("array");
    tcase_add_loop_test(tests, a_gather_is_the_same_whichever_arrays_are_paged, 0, 4);
    tcase_add_loop_test(tests, a_flush_delivers_each_record_once_those_sent_meanwhile_too, 0, 4);
    tcase_add_test(tests, misuse_is_refused);
    Suite *suite = suite_create("array");
    suite_add_tcase(suite, tests);
    return suite;
}
