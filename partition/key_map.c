/* Each id in a spool is a question, and its position is the answer, kept at the same place in a
 * file of answers. If the distinct keys fit in memory, a hash table numbers them and a sort ranks
 * them. Otherwise the spool is split by ranges of keys, each part is answered in the same way,
 * lowest first, and the parts' answers are woven together again. */
#include "key_map.h"

#include "context.h"
#include "fail.h"
#include "key_sample.h"

#define STAGE "numbering the ids"
#define MOST_PARTS 256
#define MOST_KEYS (UINT64_C(1) << 31) /* in a table, so that slots have 32 bits */
#define ANSWERS_AT_ONCE 16384
#define ANSWERS_AHEAD 4096 /* read from each part */
#define AHEAD 16           /* keys between fetching a cache line and using it */

typedef struct questions {
    spool *spool;
    const file *answers;
    uint64_t first; /* the place of the first answer */
} questions;

typedef struct mapper {
    weir_context *context;
    const char *scratch_folder;
    bool text;
    id_writer *ids;
} mapper;

static weir_status write_answers(questions asked, uint64_t first, const uint32_t *answers,
                                 size_t count, weir_error *error) {
    return file_write(asked.answers, 4 * (asked.first + first), answers, 4 * count, error);
}

static weir_status read_answers(questions asked, uint64_t first, uint32_t *answers, size_t count,
                                weir_error *error) {
    return file_read(asked.answers, 4 * (asked.first + first), answers, 4 * count, error);
}

typedef weir_status reviser(void *data, uint32_t *answers, size_t count, weir_error *error);

/* Changes the answers in their order. */
static weir_status revise_answers(questions asked, reviser *revise, void *data, weir_error *error) {
    uint32_t answers[ANSWERS_AT_ONCE];
    for (uint64_t first = 0; first < asked.spool->ids; first += LENGTH(answers)) {
        size_t count = MIN(asked.spool->ids - first, LENGTH(answers));
        TRY(weir_check_cancelled(asked.answers->context, error));
        TRY(read_answers(asked, first, answers, count, error));
        TRY(revise(data, answers, count, error));
        TRY(write_answers(asked, first, answers, count, error));
    }
    return WEIR_OK;
}

/* ---- Keys that fit ---- */

/* Sorting takes the most: two records for each key. */
static uint64_t table_bytes(key_room room) {
    return 8 * room.words + 32 * room.keys;
}

static uint64_t table_room(const mapper *mapper) {
    return budget_spare(mapper->context, sizeof(edge_batch) + 16 * KIB);
}

typedef struct numberer {
    const mapper *mapper;
    questions asked;
    key_table table;
    atomic_bool full;
} numberer;

static weir_status number_batch(void *data, unsigned worker, edge_batch *batch, weir_error *error) {
    (void)worker;
    numberer *numberer = data;
    uint32_t *answers = (uint32_t *)batch->weights;
    some_keys some = {0};
    while (keys_next(&some, batch, numberer->mapper->text)) {
        uint64_t slots[KEYS_AT_ONCE];
        if (!key_table_add(&numberer->table, some.keys, some.count, slots)) {
            numberer->full = true;
            return weir_fail(error, WEIR_OVER_BUDGET, "the table of ids is full");
        }
        for (size_t i = 0; i < some.count; i++)
            answers[some.first + i] = (uint32_t)slots[i];
    }
    return write_answers(numberer->asked, batch->ids_before, answers, some.first, error);
}

static weir_status slots_to_positions(void *data, uint32_t *answers, size_t count,
                                      weir_error *error) {
    (void)error;
    const uint32_t *positions = data;
    for (size_t i = 0; i < count; i++)
        answers[i] = positions[answers[i]];
    return WEIR_OK;
}

static weir_status rank_keys(const mapper *mapper, numberer *numberer, arena *arena,
                             weir_error *error) {
    key_table *table = &numberer->table;
    size_t count = table->keys;
    uint64_t *records = arena_take(arena, count, 16);
    TRY(arena_check(arena, error));
    TRY(key_table_list(arena->context, table, records, error));
    arena_drop(arena, (void *)table->slots);
    uint64_t *spare = arena_take(arena, count, 16);
    TRY(arena_check(arena, error));
    TRY(weir_report_progress(arena->context, "sorting the ids", -1, error));
    TRY(key_table_sort(arena->context, table->heap, records, spare, count, error));
    arena_drop(arena, spare);

    uint32_t *positions = arena_take(arena, key_slots(table->room), sizeof *positions);
    TRY(arena_check(arena, error));
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(table->heap + records[2 * MIN(i + AHEAD, count - 1) + 1]);
        const uint64_t *entry = table->heap + records[2 * i + 1];
        positions[*entry >> 16] = mapper->ids->store->header.vertices;
        TRY(mapper->text ? id_writer_add_name(mapper->ids, key_in_heap(entry), error)
                         : id_writer_add(mapper->ids, __builtin_bswap64(entry[1]), error));
    }
    return revise_answers(numberer->asked, slots_to_positions, positions, error);
}

/* Leaves `*answered` false if there was too little room. */
static weir_status answer_by_table(const mapper *mapper, questions asked, key_room room,
                                   arena *arena, bool *answered, weir_error *error) {
    numberer numberer = {.mapper = mapper, .asked = asked};
    key_table_take(&numberer.table, room, arena);
    TRY(arena_check(arena, error));
    weir_status status = spool_replay(asked.spool, spool_workers(asked.spool, 0), STAGE,
                                      number_batch, &numberer, error);
    *answered = !numberer.full;
    if (numberer.full)
        return WEIR_OK;
    TRY(status);
    return rank_keys(mapper, &numberer, arena, error);
}

/* ---- Keys that do not ---- */

typedef struct part {
    spool_part keys;
    text_span least; /* key; only while splitting */
    questions asked;
    uint32_t *answers; /* a window on them, while weaving */
    uint64_t woven;
} part;

typedef struct splitter {
    arena arena;
    const mapper *mapper;
    questions asked;
    shuffle keys;
    file answers;
    part *parts;
    size_t count;
    uint64_t leads[MOST_PARTS]; /* of the parts' least keys */
} splitter;

/* Its first 8 bytes as a number, which settle most comparisons. */
static uint64_t lead_of(text_span key) {
    uint64_t lead = 0;
    if (key.end - key.start >= 8)
        memcpy(&lead, key.start, 8);
    else
        memcpy(&lead, key.start, (size_t)(key.end - key.start));
    return __builtin_bswap64(lead);
}

static uint32_t part_of(const splitter *splitter, text_span key) {
    uint64_t lead = lead_of(key);
    size_t low = 0;
    for (size_t left = splitter->count; left > 1; left -= left / 2) {
        size_t middle = low + left / 2;
        bool reached = splitter->leads[middle] <= lead;
        if (splitter->leads[middle] == lead)
            reached = names_compare(splitter->parts[middle].least, key) <= 0;
        low += reached * (left / 2);
    }
    return (uint32_t)low;
}

/* For now, a key's answer is its part. */
static weir_status split_batch(void *data, unsigned worker, edge_batch *batch, weir_error *error) {
    (void)worker;
    splitter *splitter = data;
    uint32_t *answers = (uint32_t *)batch->weights;
    some_keys some = {0};
    while (keys_next(&some, batch, splitter->mapper->text)) {
        uint32_t *numbers = answers + some.first;
        for (size_t i = 0; i < some.count; i++)
            numbers[i] = part_of(splitter, some.keys[i]);
        for (size_t i = 0; i < some.count; i++)
            TRY(spool_part_put(&splitter->keys, &splitter->parts[numbers[i]].keys, some.keys[i],
                               error));
    }
    return write_answers(splitter->asked, batch->ids_before, answers, some.first, error);
}

static uint64_t cost_of(text_span key) {
    return table_bytes((key_room){1, key_words(key)});
}

/* Makes from 2 to `wanted` parts of about equal cost, each with a key of the sample. */
static void choose_parts(splitter *splitter, const key_sample *sample, uint64_t wanted) {
    uint64_t total = 0;
    for (size_t i = 0; i < sample->count; i++)
        total += cost_of(sample->keys[i]);
    for (uint64_t i = 0, before = 0; i < sample->count; before += cost_of(sample->keys[i++]))
        if (before * wanted >= total * splitter->count ||
            (i == sample->count - 1 && splitter->count == 1)) {
            splitter->leads[splitter->count] = lead_of(sample->keys[i]);
            splitter->parts[splitter->count++].least = sample->keys[i];
        }
}

/* `brief` holds the sample, and takes the parts' blocks too. */
static weir_status split(splitter *splitter, const key_sample *sample, uint64_t wanted,
                         arena *brief, weir_error *error) {
    const mapper *mapper = splitter->mapper;
    uint64_t most = table_room(mapper) / (SPOOL_PART_BLOCK + sizeof(part));
    wanted = clamp(MIN(wanted, most), 2, MOST_PARTS);
    splitter->parts = arena_take(&splitter->arena, wanted, sizeof(part));
    uint8_t *blocks = arena_take(brief, wanted, SPOOL_PART_BLOCK);
    TRY(arena_check(&splitter->arena, error));
    TRY(arena_check(brief, error));
    splitter->keys = (shuffle){mapper->context, .scratch_folder = mapper->scratch_folder};
    TRY(file_scratch(&splitter->answers, mapper->context, mapper->scratch_folder, error));
    choose_parts(splitter, sample, wanted);
    for (size_t i = 0; i < splitter->count; i++)
        splitter->parts[i].keys.block = blocks + i * SPOOL_PART_BLOCK;
    /* One worker, so that each part has its keys in the order of the answers. */
    TRY(spool_replay(splitter->asked.spool, 1, "splitting the ids", split_batch, splitter, error));
    uint64_t first = 0;
    for (part *part = splitter->parts; part < splitter->parts + splitter->count; part++) {
        TRY(spool_part_flush(&splitter->keys, &part->keys, error));
        part->asked = (questions){&part->keys.spool, &splitter->answers, first};
        first += part->keys.spool.ids;
    }
    return WEIR_OK;
}

static weir_status parts_to_positions(void *data, uint32_t *answers, size_t count,
                                      weir_error *error) {
    const splitter *splitter = data;
    for (size_t i = 0; i < count; i++) {
        part *part = &splitter->parts[answers[i]];
        uint64_t at = part->keys.spool.ids - ++part->woven; /* it was replayed backwards */
        size_t slot = at % ANSWERS_AHEAD;
        if (part->woven == 1 || slot == ANSWERS_AHEAD - 1)
            TRY(read_answers(part->asked, at - slot, part->answers, slot + 1, error));
        answers[i] = part->answers[slot];
    }
    return WEIR_OK;
}

static weir_status weave(splitter *splitter, weir_error *error) {
    file_close(&splitter->keys.file);
    for (part *part = splitter->parts; part < splitter->parts + splitter->count; part++)
        part->answers = arena_take(&splitter->arena, ANSWERS_AHEAD, sizeof(uint32_t));
    TRY(arena_check(&splitter->arena, error));
    return revise_answers(splitter->asked, parts_to_positions, splitter, error);
}

/* Answers the questions, or else splits them. */
static weir_status answer_or_split(const mapper *mapper, splitter *splitter, arena *arena,
                                   weir_error *error) {
    questions asked = splitter->asked;
    uint64_t available = table_room(mapper);
    bool answered = false;
    for (uint64_t factor = 1; !answered; factor *= 2) { /* again if the estimate was low */
        key_sample sample = {0};
        arena_release(arena);
        TRY(key_sample_take(&sample, asked.spool, mapper->text, arena, error));
        key_room room = {factor * sample.estimate.keys, factor * sample.estimate.words};
        /* Parts aim at half the room, since the sample places their ends only roughly. */
        uint64_t shares =
            MAX(divide_up(table_bytes(room), MAX(available, 1)), divide_up(room.keys, MOST_KEYS));
        if (shares > 1 && sample.count > 1)
            return split(splitter, &sample, 2 * shares, arena, error);
        arena_release(arena);
        TRY(answer_by_table(mapper, asked, room, arena, &answered, error));
    }
    return WEIR_OK;
}

// NOLINTNEXTLINE(misc-no-recursion)
static weir_status answer(const mapper *mapper, questions asked, weir_error *error) {
    splitter splitter = {.arena.context = mapper->context, .mapper = mapper, .asked = asked};
    arena arena = {.context = mapper->context};
    weir_status status = answer_or_split(mapper, &splitter, &arena, error);
    arena_release(&arena);
    for (size_t i = 0; i < splitter.count && status == WEIR_OK; i++)
        status = answer(mapper, splitter.parts[i].asked, error);
    if (splitter.count > 0 && status == WEIR_OK)
        status = weave(&splitter, error);
    file_close(&splitter.keys.file);
    file_close(&splitter.answers);
    arena_release(&splitter.arena);
    return status;
}

static weir_status take_answers(void *data, unsigned worker, edge_batch *batch, weir_error *error) {
    (void)worker;
    uint32_t *answers = (uint32_t *)batch->packed;
    size_t count = batch->count;
    TRY(read_answers(*(const questions *)data, batch->ids_before, answers, 2 * count, error));
    for (size_t i = 0; i < count; i++) {
        batch->sources[i] = answers[i];
        batch->targets[i] = answers[count + i];
    }
    batch->named = false;
    return WEIR_OK;
}

weir_status key_map_apply(spool *spool, const char *scratch_folder, id_writer *ids,
                          weir_error *error) {
    mapper mapper = {spool->shuffle.context, scratch_folder, spool->named, ids};
    file answers;
    TRY(file_scratch(&answers, mapper.context, scratch_folder, error));
    questions asked = {spool, &answers, 0};
    weir_status status = answer(&mapper, asked, error);
    if (status == WEIR_OK)
        status = id_writer_finish(ids, error);
    if (status == WEIR_OK)
        status = spool_rewrite(spool, scratch_folder, STAGE, take_answers, &asked, error);
    file_close(&answers);
    return status;
}
