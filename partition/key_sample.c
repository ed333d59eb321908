/* The sample is the keys whose hashes lie under a bound, which falls to their median whenever the
 * table that holds them is full. */
#include "key_sample.h"

#include "fail.h"
#include "sort.h"

#define MOST_KEYS 8192 /* half as many give a standard error of 1.6% */
#define MOST_WORDS (MIB / 8)
#define MARGIN 1.1

typedef struct sampler {
    bool text;
    _Atomic uint64_t bound;
    pthread_mutex_t lock; /* guards the rest, and changes of the bound */
    key_table *table, *other;
    uint64_t *records, *spare;
} sampler;

/* Leaves out the hash's leading bits, which choose a slot. */
static uint64_t lot_of(text_span key) {
    return key_hash(key) << 16;
}

static bool add(key_table *table, text_span key) {
    uint64_t slot = 0;
    return key_table_add(table, &key, 1, &slot);
}

static text_span listed_key(const key_table *table, const uint64_t *records, size_t i) {
    return key_in_heap(table->heap + records[2 * i + 1]);
}

static void halve(sampler *sampler) {
    key_table *full = sampler->table;
    key_table *fresh = sampler->other;
    uint64_t *records = sampler->records;
    size_t count = full->keys;
    (void)key_table_list(NULL, full, records, NULL);
    for (size_t i = 0; i < count; i++)
        records[2 * i] = lot_of(listed_key(full, records, i));
    (void)sort_by_key(NULL, records, sampler->spare, count, NULL);
    sampler->bound = records[count / 2 * 2];
    for (size_t i = 0; i < count / 2; i++)
        add(fresh, listed_key(full, records, i));
    memset((void *)full->slots, 0, sizeof(uint64_t) * key_slots(full->room));
    memset(full->heap, 0, sizeof(uint64_t) * MIN(full->words, MOST_WORDS));
    full->keys = full->words = 0;
    sampler->table = fresh;
    sampler->other = full;
}

static weir_status sample_batch(void *data, unsigned worker, edge_batch *batch, weir_error *error) {
    (void)worker;
    (void)error;
    sampler *sampler = data;
    for (some_keys some = {0}; keys_next(&some, batch, sampler->text);) {
        uint64_t bound = atomic_load_explicit(&sampler->bound, memory_order_relaxed);
        uint64_t lots[KEYS_AT_ONCE];
        size_t drawn = 0;
        for (size_t i = 0; i < some.count; i++) {
            lots[drawn] = lot_of(some.keys[drawn] = some.keys[i]);
            drawn += lots[drawn] < bound;
        }
        if (drawn == 0)
            continue;
        pthread_mutex_lock(&sampler->lock);
        for (size_t i = 0; i < drawn; i++)
            while (lots[i] < sampler->bound && !add(sampler->table, some.keys[i]))
                halve(sampler);
        pthread_mutex_unlock(&sampler->lock);
    }
    return WEIR_OK;
}

weir_status key_sample_take(key_sample *sample, spool *spool, bool text, arena *arena,
                            weir_error *error) {
    key_table tables[2];
    sampler sampler = {.text = text,
                       .bound = UINT64_MAX,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .table = &tables[0],
                       .other = &tables[1]};
    size_t most = MIN(spool->ids, MOST_KEYS);
    for (size_t i = 0; i < LENGTH(tables); i++)
        key_table_take(&tables[i], (key_room){most, MOST_WORDS}, arena);
    sampler.records = arena_take(arena, most, 16);
    sampler.spare = arena_take(arena, most, 16);
    sample->keys = arena_take(arena, most, sizeof *sample->keys);
    TRY(arena_check(arena, error));
    TRY(spool_replay(spool, spool_workers(spool, 0), "sampling the ids", sample_batch, &sampler,
                     error));

    const key_table *table = sampler.table;
    double scale = MARGIN * (double)UINT64_MAX / (double)sampler.bound;
    sample->estimate = (key_room){(uint64_t)(scale * (double)table->keys) + WEIR_MAX_THREADS,
                                  (uint64_t)(scale * (double)table->words) + WEIR_MAX_THREADS};
    sample->count = table->keys;
    (void)key_table_list(NULL, table, sampler.records, NULL);
    (void)key_table_sort(NULL, table->heap, sampler.records, sampler.spare, sample->count, NULL);
    for (size_t i = 0; i < sample->count; i++)
        sample->keys[i] = listed_key(table, sampler.records, i);
    arena_drop(arena, sampler.other->heap);
    return WEIR_OK;
}
