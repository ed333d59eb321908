/* A sample sort that hands each key's rank back to all the places where it stood.
 *
 * Split: a worker numbers keys in its table, and logs the batches with those numbers. When the
 * table is full, it deals the distinct keys to *parts*, by ranges that a sample gave.
 * Rank: a worker sorts a whole part, writes its ids in their turn, and puts each key's position in
 * a file, at the place that the key was dealt with. A part that is too large is split in its turn.
 * Weave: each log is read back, and its numbers are replaced by those positions. */
#include "id_writer.h"

#include "context.h"
#include "fail.h"
#include "key_table.h"

#define STAGE "numbering the ids"
#define AHEAD 16 /* keys between fetching a cache line and using it */

#define LEAST_WORKER (3 * MIB + 256 * KIB)
#define LARGEST_TABLE (256 * MIB)
#define BATCH_ROOM ((key_room){2 * BATCH_EDGES, 8 * BATCH_EDGES}) /* holds any batch's keys */
#define DEALING_BYTES 12 /* of a table's spare, for each key */
#define RANKING_BYTES (KEY_SORT_BYTES + 4)

#define MOST_PARTS 1024
#define SMALLEST_PART (256 * KIB)
#define USUAL_PART (8 * MIB)  /* so that it is sorted in the processor's cache */
#define LEAST_DEALT (4 * KIB) /* to a part at once, on average */
#define SAMPLES_A_PART 32

/* The `first` of an entry in a log that ends a table: its place in the file, and its keys. */
#define TABLE_END UINT64_MAX

_Static_assert(LARGEST_TABLE / 8 < 1 << KEY_PLACE_BITS, "a place in a heap must fit in a slot");

typedef struct split {
    arena arena;
    const char *scratch_folder;
    id_writer *ids;
    bool text;
    spool *keys;
    spool *edges;        /* where the woven batches go at the top; */
    const file *answers; /* and where below it */

    key_table sample;
    pthread_mutex_t lock; /* guards that */
    uint64_t stride;      /* of the sample, in words */
    text_span *bounds;    /* each part's least key, but for the first part */
    uint64_t *leads;      /* of those, after the `shared` bytes that all begin with */
    size_t shared;

    shuffle shuffle; /* of these two */
    spool *parts, *logs;
    size_t part_count, log_count;
    key_room room; /* of a table that deals */

    /* For each table: its keys' positions as they were dealt, and then their numbers. */
    file positions;
    _Atomic uint64_t places;
} split;

/* A step's workers, each with a batch and memory for a table. */
typedef struct step {
    split *split;
    spool *spools;
    size_t count;
    shuffle_link next;
    edge_batch *batches;
    uint64_t *memory, words; /* for each */
} step;

static uint64_t worker_bytes(weir_context *context, uint64_t pieces, unsigned *workers) {
    uint64_t spare = budget_spare(context, 256 * KIB);
    *workers = team_size(context, spare, LEAST_WORKER, pieces);
    return clamp(spare / *workers, LEAST_WORKER, LARGEST_TABLE) - sizeof(edge_batch);
}

static weir_status run_step(step step, unsigned workers, uint64_t bytes, team_task *task,
                            weir_error *error) {
    arena arena = {.context = step.split->arena.context};
    step.words = divide_up(bytes, 8);
    step.batches = arena_take(&arena, workers, sizeof(edge_batch));
    step.memory = arena_take(&arena, workers, 8 * step.words);
    weir_status status = arena_check(&arena, error);
    if (status == WEIR_OK)
        status = team_run(arena.context, workers, task, &step, error);
    arena_release(&arena);
    return status;
}

/* Enough for a spool of names, were they all distinct; for numbers, about that. */
static key_room room_for(const spool *keys) {
    return (key_room){keys->ids, keys->bytes / 8 + 2 * keys->ids};
}

static uint64_t ranking_bytes(const spool *part) {
    return key_table_bytes(room_for(part), RANKING_BYTES) + 12 * part->blocks;
}

/* Replaces a batch's ids with their numbers in a table. */
static void number_batch(key_table *table, edge_batch *batch, bool text) {
    for (some_keys some = {0}; keys_next(&some, batch, text);)
        key_table_add(table, some.keys, some.count,
                      some.first < batch->count ? batch->sources + some.first
                                                : batch->targets + (some.first - batch->count));
    batch->named = false;
}

/* ---- Splitting ---- */

static weir_status sample_batch(void *data, unsigned worker, edge_batch *batch, weir_error *error) {
    (void)worker, (void)error;
    split *split = data;
    uint64_t words = mix_bits(split->places++) % split->stride;
    for (some_keys some = {0}; keys_next(&some, batch, split->text);)
        for (const text_span *key = some.keys; key < some.keys + some.count; key++) {
            if ((words += key_words(*key)) < split->stride)
                continue;
            words %= split->stride;
            pthread_mutex_lock(&split->lock);
            if (key_table_fits(&split->sample, (key_room){1, key_words(*key)}))
                key_table_add(&split->sample, key, 1, &(uint64_t){0});
            pthread_mutex_unlock(&split->lock);
        }
    return WEIR_OK;
}

/* Eight bytes of a key as a number, which settle most comparisons. */
static uint64_t lead_of(const split *split, text_span key) {
    uint64_t lead = 0;
    size_t length = (size_t)(key.end - key.start) - split->shared;
    if (length >= sizeof lead)
        memcpy(&lead, key.start + split->shared, sizeof lead);
    else
        memcpy(&lead, key.start + split->shared, length);
    return __builtin_bswap64(lead);
}

/* Makes up to `wanted` parts, each with a key of the sample, so that each is less than the whole.
 */
static weir_status choose_bounds(split *split, uint64_t wanted, uint64_t *memory, key_room room,
                                 weir_error *error) {
    key_room all = room_for(split->keys);
    key_table_start(&split->sample, room, memory);
    /* Two blocks for each part place the bounds well enough, even in sorted input. */
    uint64_t skips = split->keys->blocks / (2 * wanted + SAMPLES_A_PART);
    uint64_t words = all.words / (1 + skips);
    split->stride = 1 + MAX(words / room.keys, 2 * words / room.words * (all.words / all.keys));
    split->keys->last_use = false;
    TRY(spool_replay(
        split->keys,
        (replay){"sampling the ids", sample_batch, split, .skips = skips, .vertices = true},
        error));
    TRY(key_table_sort(split->arena.context, &split->sample, error));
    uint64_t sampled = split->sample.used.keys;
    size_t count = split->part_count = clamp(sampled, 1, wanted);
    for (size_t i = 1; i < count; i++)
        split->bounds[i] = key_in_heap(key_table_sorted(&split->sample, i * sampled / count));
    text_span least = split->bounds[count > 1], greatest = split->bounds[count - 1];
    while ((ptrdiff_t)split->shared < MIN(least.end - least.start, greatest.end - greatest.start) &&
           least.start[split->shared] == greatest.start[split->shared])
        split->shared++;
    for (size_t i = 1; i < count; i++)
        split->leads[i] = lead_of(split, split->bounds[i]);
    return WEIR_OK;
}

static size_t part_of(const split *split, text_span key) {
    size_t length = (size_t)(key.end - key.start);
    int outside =
        split->shared ? memcmp(key.start, split->bounds[1].start, MIN(length, split->shared)) : 0;
    if (outside || length < split->shared)
        return outside > 0 ? split->part_count - 1 : 0;
    uint64_t lead = lead_of(split, key);
    size_t low = 0;
    for (size_t left = split->part_count; left > 1; left -= left / 2) {
        size_t middle = low + left / 2;
        bool reached = split->leads[middle] <= lead;
        if (split->leads[middle] == lead)
            reached = names_compare(split->bounds[middle], key) <= 0;
        low += reached * (left / 2);
    }
    return low;
}

static weir_status deal(split *split, const key_table *table, edge_batch *batch, spool *log,
                        weir_error *error) {
    size_t count = table->used.keys;
    uint32_t *parts = table->spare, *places = parts + count, *numbers = places + count;
    uint32_t next[MOST_PARTS + 1] = {0};
    for (uint64_t i = 0, place = 0; i < count; i++) {
        text_span key = key_in_heap(table->heap + place);
        TRY(context_check_at(split->arena.context, i, error));
        next[1 + (parts[i] = (uint32_t)part_of(split, key))]++;
        place += key_words(key);
    }
    for (size_t part = 1; part < split->part_count; part++)
        next[part] += next[part - 1];
    for (uint32_t i = 0, place = 0; i < count;
         place += (uint32_t)key_words(key_in_heap(table->heap + place))) {
        places[next[parts[i]]] = place;
        numbers[next[parts[i]]++] = i;
        i++;
    }
    uint64_t first = batch->first = atomic_fetch_add(&split->places, 2 * count);
    batch->vertices_only = true;
    for (size_t part = 0, i = 0; part < split->part_count; part++) {
        for (; i < next[part]; i++) {
            const uint64_t *coming = table->heap + places[MIN(i + AHEAD, count - 1)];
            __builtin_prefetch(coming);
            __builtin_prefetch(coming + 5);
            text_span key = key_in_heap(table->heap + places[i]);
            TRY(spool_put_named(&split->parts[part], batch, key, key, 1, error));
        }
        TRY(spool_add(&split->parts[part], batch, error));
    }
    TRY(file_write(&split->positions, 4 * (first + count), numbers, 4 * count, error));
    batch->named = false;
    batch->first = TABLE_END;
    batch->sources[batch->count++] = first;
    batch->sources[batch->count++] = count;
    return spool_add(log, batch, error);
}

static weir_status split_task(team *team, unsigned worker, void *data, weir_error *error) {
    step *step = data;
    split *split = step->split;
    edge_batch *batch = &step->batches[worker];
    key_table table = {0};
    for (uint64_t block; (block = team_claim(team)) < split->keys->blocks;) {
        TRY(team_check(team, error));
        TRY(spool_read(split->keys, &step->next, batch, error));
        if (table.used.keys == 0)
            key_table_start(&table, split->room, step->memory + worker * step->words);
        number_batch(&table, batch, split->text);
        TRY(spool_add(&split->logs[worker], batch, error));
        if (!key_table_fits(&table, BATCH_ROOM)) {
            TRY(deal(split, &table, batch, &split->logs[worker], error));
            table.used.keys = 0;
        }
        if (worker == 0)
            TRY(weir_report_progress(split->arena.context, STAGE,
                                     (double)block / (double)split->keys->blocks, error));
    }
    return table.used.keys > 0 ? deal(split, &table, batch, &split->logs[worker], error) : WEIR_OK;
}

static weir_status split_keys(split *split, weir_error *error) {
    arena *arena = &split->arena;
    weir_context *context = arena->context;
    unsigned workers = 0;
    uint64_t bytes = worker_bytes(context, UINT64_MAX, &workers),
             total = ranking_bytes(split->keys);
    uint64_t each = clamp(total / workers / 4, SMALLEST_PART, MIN(bytes / 2, USUAL_PART));
    uint64_t wanted = MIN(divide_up(total, each), MIN(bytes / 4 / LEAST_DEALT, MOST_PARTS));
    key_room all = room_for(split->keys);
    key_room sample = {SAMPLES_A_PART * wanted, 0};
    sample.words = MIN(2 * sample.keys * (all.words / all.keys), budget_spare(context, 0) / 128) +
                   WEIR_MAX_NAME / 4;
    uint64_t *memory = arena_take(arena, key_table_bytes(sample, KEY_SORT_BYTES), 1);
    split->bounds = arena_take(arena, wanted, sizeof *split->bounds);
    split->leads = arena_take(arena, wanted, sizeof *split->leads);
    split->parts = arena_take(arena, wanted + workers, sizeof(spool));
    TRY(arena_check(arena, error));
    TRY(file_scratch(&split->positions, context, split->scratch_folder, error));
    split->shuffle = (shuffle){context, .scratch_folder = split->scratch_folder};
    for (size_t i = 0; i < wanted + workers; i++)
        split->parts[i] = spool_within(&split->shuffle);
    split->logs = split->parts + wanted;
    split->part_count = 1;
    TRY(wanted > 1 ? choose_bounds(split, wanted, memory, sample, error) : WEIR_OK);

    /* A worker takes several blocks, so that even a part with copies of one key shrinks. */
    bytes = worker_bytes(context,
                         MIN(MIN(split->keys->blocks / 4, workers), spool_workers(split->keys, 0)),
                         &workers);
    double share = (double)(bytes - key_table_bytes(BATCH_ROOM, DEALING_BYTES)) /
                   (double)key_table_bytes(all, DEALING_BYTES);
    split->room = (key_room){BATCH_ROOM.keys + (uint64_t)(MIN(share, 1) * (double)all.keys), 0};
    split->room.words = MIN(BATCH_ROOM.words + all.words,
                            (bytes - key_table_bytes(split->room, DEALING_BYTES)) / 8);
    split->log_count = workers;
    split->places = 0;
    split->keys->last_use = true;
    TRY(run_step((step){split, .next = split->keys->bin}, workers,
                 key_table_bytes(split->room, DEALING_BYTES), split_task, error));
    arena_drop(arena, memory);
    return WEIR_OK;
}

/* ---- Ranking ---- */

/* In its turn. A key's number gives way to its position in `positions`. */
static weir_status write_ids(const split *split, const key_table *table, uint32_t *positions,
                             weir_error *error) {
    for (size_t i = 0, count = table->used.keys; i < count; i++) {
        __builtin_prefetch(key_table_sorted(table, MIN(i + AHEAD, count - 1)));
        const uint64_t *entry = key_table_sorted(table, i);
        positions[*entry >> 16] = split->ids->store->header.vertices;
        TRY(split->text ? id_writer_add_name(split->ids, key_in_heap(entry), error)
                        : id_writer_add(split->ids, __builtin_bswap64(entry[1]), error));
    }
    return WEIR_OK;
}

static weir_status rank_task(team *team, unsigned worker, void *data, weir_error *error) {
    const step *step = data;
    const split *split = step->split;
    edge_batch *batch = &step->batches[worker];
    for (uint64_t ticket; (ticket = team_claim(team)) < step->count;) {
        spool *part = &step->spools[ticket];
        key_table table;
        key_table_start(&table, room_for(part), step->memory + worker * step->words);
        /* For each block: its `first` in two entries, its count, and its keys' numbers. */
        uint32_t *asked = (uint32_t *)table.spare + KEY_SORT_BYTES / 4 * part->ids, *end = asked;
        while (part->bin.bytes > 0) {
            TRY(spool_read(part, &part->bin, batch, error));
            number_batch(&table, batch, split->text);
            end = mempcpy(end, &batch->first, sizeof batch->first);
            *end++ = batch->count;
            for (size_t i = 0; i < batch->count; i++)
                *end++ = (uint32_t)batch->sources[i];
        }
        TRY(key_table_sort(split->arena.context, &table, error));
        TRY(team_await_turn(team, ticket, error));
        TRY(write_ids(split, &table, table.slots, error));
        team_pass_turn(team);
        for (uint64_t first; asked < end; asked += 3 + asked[2]) {
            memcpy(&first, asked, sizeof first);
            for (size_t i = 0; i < asked[2]; i++)
                asked[3 + i] = table.slots[asked[3 + i]];
            TRY(file_write(&split->positions, 4 * first, asked + 3, 4 * (size_t)asked[2], error));
        }
        if (worker == 0)
            TRY(weir_report_progress(split->arena.context, "sorting the ids",
                                     (double)(part - split->parts) / (double)split->part_count,
                                     error));
    }
    return WEIR_OK;
}

static weir_status answer(split split, weir_error *error);

// NOLINTNEXTLINE(misc-no-recursion): each part is a fraction of the whole
static weir_status rank_parts(split *split, weir_error *error) {
    weir_context *context = split->arena.context;
    for (spool *part = split->parts, *end = part; part < split->parts + split->part_count;
         part = end) {
        unsigned workers = 0;
        uint64_t limit = worker_bytes(context, UINT64_MAX, &workers), most = 0;
        for (; end < split->parts + split->part_count && ranking_bytes(end) <= limit; end++)
            most = MAX(most, ranking_bytes(end));
        size_t count = (size_t)(end - part);
        TRY(count > 0 ? run_step((step){split, part, .count = count}, (unsigned)MIN(workers, count),
                                 most, rank_task, error)
                      : answer((struct split){{.context = context},
                                              split->scratch_folder,
                                              split->ids,
                                              split->text,
                                              end++,
                                              .answers = &split->positions},
                               error));
    }
    return WEIR_OK;
}

/* ---- Weaving ---- */

static weir_status weave_batch(const split *split, edge_batch *batch, uint32_t *positions,
                               weir_error *error) {
    size_t count = batch->count;
    if (batch->first == TABLE_END) {
        size_t keys = batch->sources[1];
        uint32_t *dealt = positions + keys;
        TRY(file_read(&split->positions, 4 * batch->sources[0], dealt, 8 * keys, error));
        for (size_t i = 0; i < keys; i++)
            positions[dealt[keys + i]] = dealt[i];
        return WEIR_OK;
    }
    if (split->answers) {
        uint32_t *answers = (uint32_t *)batch->packed;
        for (size_t i = 0; i < count; i++)
            answers[i] = positions[batch->sources[i]];
        return file_write(split->answers, 4 * batch->first, answers, 4 * count, error);
    }
    if (batch->vertices_only)
        return WEIR_OK;
    batch_relabel(batch, positions);
    return spool_add(split->edges, batch, error);
}

static weir_status weave_task(team *team, unsigned worker, void *data, weir_error *error) {
    const step *step = data;
    edge_batch *batch = &step->batches[worker];
    for (uint64_t ticket; (ticket = team_claim(team)) < step->count;)
        for (spool *log = &step->spools[ticket]; log->bin.bytes > 0;) {
            TRY(team_check(team, error));
            TRY(spool_read(log, &log->bin, batch, error));
            TRY(weave_batch(step->split, batch, (uint32_t *)(step->memory + worker * step->words),
                            error));
            if (worker == 0)
                TRY(weir_report_progress(step->split->arena.context, STAGE, -1, error));
        }
    return WEIR_OK;
}

// NOLINTNEXTLINE(misc-no-recursion)
static weir_status answer(split split, weir_error *error) {
    weir_status status = split_keys(&split, error);
    if (status == WEIR_OK)
        status = rank_parts(&split, error);
    if (status == WEIR_OK)
        status =
            run_step((step){&split, split.logs, .count = split.log_count},
                     (unsigned)split.log_count, DEALING_BYTES * split.room.keys, weave_task, error);
    file_close(&split.shuffle.file);
    file_close(&split.positions);
    arena_release(&split.arena);
    return status;
}

weir_status key_map_apply(spool *spool, const char *scratch_folder, id_writer *ids,
                          weir_error *error) {
    struct spool edges;
    TRY(spool_open(&edges, spool->shuffle.context, scratch_folder, error));
    edges.weighted = spool->weighted;
    weir_status status = answer((split){{.context = spool->shuffle.context},
                                        scratch_folder,
                                        ids,
                                        spool->named,
                                        spool,
                                        .edges = &edges},
                                error);
    spool_replace(spool, &edges);
    TRY(status);
    return id_writer_finish(ids, error);
}
