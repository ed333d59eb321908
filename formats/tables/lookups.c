/* A question is a text with its line and its number among that line's. It goes to the window of
 * names that would hold it. What a line's first successful question found is kept in an array by
 * line, and the second visit counts its way to the same question. */
#include "lookups.h"

#include "array_shuffle.h"
#include "context.h"
#include "fields.h"
#include "name_table.h"
#include "numbers.h"
#include "spelling.h"
#include "team.h"
#include "text_shuffle.h"

#define LINES_AT_ONCE (ARRAY_PAGE / sizeof(uint64_t))
#define SPLITTER_BYTES 256                   /* for each, on average */
#define SEARCH_BYTES (8 * RANDOM_READ_BYTES) /* what seeking a line in the store is worth */

/* A chunk on disk. The setting and the text follow. */
typedef struct kept_chunk {
    uint64_t lines_before, line, bytes;
} kept_chunk;

typedef struct worker {
    asker asker;
    uint64_t lines_before; /* in the files before its chunk's */
    uint32_t questions;    /* of the line so far */
    text_span last;        /* the last of those, if it lies in the chunk */
    text_chunk chunk;
    dealer *dealer;
    uint64_t first_match, *matches; /* some lines of the array, in the second visit */
    uint8_t *kept;
    weir_error failure;
} worker;

struct lookups {
    arena arena;
    lookups_job job;
    worker alone;
    name_table table;
    uint64_t lines;

    /* While a file is visited. */
    worker *workers;
    const void *setting;

    /* If the text is visited twice. */
    text_span *splitters; /* for each bin: a text after the names before it, up to its own */
    uint64_t *split_bins, splitter_count;
    file file;
    _Atomic uint64_t end;
    uint64_t next;        /* to read */
    entry_array *matches; /* by line: the complement of the question << 32 | the position */
    array_shuffle *shuffle;
    pthread_mutex_t lock; /* guards the rest */
    uint64_t faulty_line;
    weir_error fault;
};

weir_status lookups_create(const lookups_job *job, lookups **created, weir_error *error) {
    TRY(arena_object(job->graph->context, sizeof **created, created, error));
    lookups *lookups = *created;
    lookups->job = *job;
    lookups->table = (name_table){{.context = job->graph->context}, job->graph, .findable = true};
    lookups->alone.asker =
        (asker){lookups, .buffers = arena_take(&lookups->arena, job->buffer_bytes, 1)};
    lookups->faulty_line = UINT64_MAX;
    return arena_check(&lookups->arena, error);
}

void lookups_free(lookups *lookups) {
    if (!lookups)
        return;
    array_shuffle_free(lookups->shuffle);
    array_free(lookups->matches);
    file_close(&lookups->file);
    name_table_close(&lookups->table);
    arena_release(&lookups->arena);
}

asker *lookups_asker(lookups *lookups) {
    return &lookups->alone.asker;
}

uint64_t lookups_lines(const lookups *lookups) {
    return lookups->lines;
}

static bool are_consecutive(const store_header *header) {
    return !header->named && header->id_bytes == 0;
}

weir_status asker_start_line(asker *asker, uint64_t line, unsigned end, weir_error *error) {
    worker *own = (worker *)asker;
    const entry_array *matches = asker->lookups->matches;
    bool pairs = asker->lookups->job.pairs;
    asker->order = ((own->lines_before + line) << pairs) + end;
    own->questions = 0;
    own->last.start = NULL;
    if (asker->collecting && asker->order >= UINT32_MAX)
        return weir_fail(error, WEIR_BAD_INPUT,
                         "a list may have at most %u lines, unless the graph's ids fit in memory",
                         (UINT32_MAX >> pairs) - 1);
    if (!own->matches || asker->order - own->first_match < LINES_AT_ONCE)
        return WEIR_OK;
    own->first_match = asker->order / LINES_AT_ONCE * LINES_AT_ONCE;
    return array_read(matches, (uint32_t)own->first_match,
                      (uint32_t)MIN(matches->count - own->first_match, LINES_AT_ONCE), own->matches,
                      error);
}

static weir_status ask(worker *own, text_span text, uint32_t question, weir_error *error) {
    const lookups *lookups = own->asker.lookups;
    if (field_length(text) > WEIR_MAX_NAME || (own->last.start && field_same(own->last, text)))
        return WEIR_OK;
    bool lasts = (uintptr_t)text.start - (uintptr_t)own->chunk.next <
                 (uintptr_t)(own->chunk.end - own->chunk.next);
    own->last = lasts ? text : (text_span){0};
    uint64_t low = 0;
    for (uint64_t count = lookups->splitter_count; count > 1; count -= count / 2)
        low += names_order(lookups->job.graph, lookups->splitters[low + count / 2], text) <= 0
                   ? count / 2
                   : 0;
    text_record record = {(uint32_t)own->asker.order, (uint16_t)question,
                          (uint16_t)field_length(text), 0};
    for (uint64_t bin = lookups->split_bins[low]; bin < lookups->split_bins[low + 1]; bin++)
        TRY(text_deal(own->dealer, bin, record, text.start, error));
    return WEIR_OK;
}

__attribute__((noinline)) static uint32_t search(worker *own, text_span text) {
    name_cursor cursor;
    uint32_t position = 0;
    bool found = false;
    own->failure.status = names_search(name_cursor_start(&cursor, own->asker.lookups->job.graph),
                                       text, &position, &found, &own->failure);
    return found ? position : WEIR_NONE;
}

static uint32_t find_consecutive(const store_header *header, text_span text) {
    char digits[32] = {0}; /* scan_id looks past the end */
    uint64_t id = 0;
    memcpy(digits, text.start, MIN(field_length(text), 21));
    return field_length(text) < 21 && scan_id(digits, &id) == digits + field_length(text) &&
                   id - header->least_id < header->vertices
               ? (uint32_t)(id - header->least_id)
               : WEIR_NONE;
}

uint32_t asker_find(asker *asker, text_span text) {
    worker *own = (worker *)asker;
    const lookups *lookups = asker->lookups;
    uint32_t question = own->questions++;
    if (own->failure.status != WEIR_OK || field_length(text) == 0)
        return WEIR_NONE;
    if (asker->collecting) {
        own->failure.status = ask(own, text, question, &own->failure);
        return WEIR_NONE;
    }
    if (own->matches) {
        uint64_t match = ~own->matches[asker->order - own->first_match];
        return match >> 32 == question ? (uint32_t)match : WEIR_NONE;
    }
    return are_consecutive(&lookups->job.graph->header)
               ? find_consecutive(&lookups->job.graph->header, text)
           : lookups->table.room ? name_table_find(&lookups->table, text)
                                 : search(own, text);
}

/* What a name was before weir wrote it, with safe CSV's apostrophe or with TSV's escapes. */
static text_span undo_spelling(text_span id, char *buffer) {
    if (field_length(id) > 1 && *id.start == '\'' &&
        spelling_is_formula((text_span){id.start + 1, id.end}))
        return (text_span){id.start + 1, id.end};
    if (!field_has(id, '\\'))
        return id;
    static const char letters[] = "tnr\\", meanings[] = "\t\n\r\\";
    size_t length = 0;
    for (const char *next = id.start; next < id.end && length <= WEIR_MAX_NAME; next++) {
        const char *escape =
            *next == '\\' && next + 1 < id.end && next[1] ? strchr(letters, next[1]) : NULL;
        buffer[length++] = *(escape ? &meanings[escape - letters] : next);
        next += escape != NULL;
    }
    return (text_span){buffer, buffer + length};
}

uint32_t asker_find_spelled(asker *asker, text_span text, char *buffer) {
    uint32_t position = asker_find(asker, text);
    if (position != WEIR_NONE || !asker->lookups->job.graph->info.named)
        return position;
    text_span name = undo_spelling(text, buffer);
    return field_length(name) < field_length(text) ? asker_find(asker, name) : WEIR_NONE;
}

weir_status asker_check(const asker *asker, weir_error *error) {
    const worker *own = (const worker *)asker;
    return own->failure.status == WEIR_OK ? WEIR_OK : fail_with(error, &own->failure);
}

/* A splitter is the shortest start of a bin's first name that is after the name before. A bin whose
 * splitter would be too long shares the questions of the one before it. */
static weir_status choose_splitters(lookups *lookups, weir_error *error) {
    const name_table *table = &lookups->table;
    uint64_t bins = table->questions.bins;
    lookups->splitters = arena_take(&lookups->arena, bins, sizeof(text_span));
    lookups->split_bins = arena_take(&lookups->arena, bins + 1, sizeof(uint64_t));
    char *room = arena_take(&lookups->arena, bins * SPLITTER_BYTES + WEIR_MAX_NAME, 1),
         *next = room;
    TRY(arena_check(&lookups->arena, error));
    name_cursor cursor;
    name_cursor_start(&cursor, table->graph);
    lookups->splitter_count = 1;
    for (uint64_t bin = 1; bin < bins; bin++) {
        uint32_t first = table->bounds[bin];
        text_span name = {0};
        if (first == 0 || next > room + bin * SPLITTER_BYTES)
            continue;
        TRY(names_read(&cursor, first - 1, first + 1, &name, error));
        size_t before = field_length(name), same = 0;
        memcpy(next, name.start, before);
        TRY(names_read(&cursor, first, first + 1, &name, error));
        while (same + 1 < field_length(name) &&
               (!table->graph->header.named || (same < before && next[same] == name.start[same])))
            same++;
        lookups->splitters[lookups->splitter_count] =
            (text_span){next, mempcpy(next, name.start, same + 1)};
        lookups->split_bins[lookups->splitter_count++] = bin;
        next += same + 1;
    }
    lookups->split_bins[lookups->splitter_count] = bins;
    return WEIR_OK;
}

/* Whether seeking each line so far costs less than reading the names. */
static bool is_brief(const lookups *lookups, const text_file *text) {
    const weir_graph *graph = lookups->job.graph;
    uint64_t bytes = store_bytes(graph, SECTION_NAMES) + store_bytes(graph, SECTION_IDS);
    text_chunk rest = text_opening(text);
    while (text->ended && text_next_line(&rest, NULL))
        continue;
    return text->ended && (lookups->lines + rest.line) * SEARCH_BYTES < bytes;
}

static weir_status choose_way(lookups *lookups, const text_file *text, weir_error *error) {
    weir_context *context = lookups->arena.context;
    if (are_consecutive(&lookups->job.graph->header) || lookups->table.room || lookups->splitters ||
        is_brief(lookups, text))
        return WEIR_OK;
    TRY(name_table_load_all(&lookups->table, MAX(context->options.memory / 4, ARRAY_WORKSPACE),
                            error));
    if (lookups->table.room)
        return WEIR_OK;
    TRY(file_scratch(&lookups->file, context, NULL, error));
    TRY(name_table_open_questions(&lookups->table, error));
    return choose_splitters(lookups, error);
}

static weir_status keep_chunk(lookups *lookups, text_chunk chunk, weir_error *error) {
    kept_chunk kept = {lookups->lines, chunk.line, (uint64_t)(chunk.end - chunk.next)};
    uint64_t head = sizeof kept + lookups->job.setting_bytes;
    uint64_t offset = atomic_fetch_add(&lookups->end, head + kept.bytes);
    TRY(file_write(&lookups->file, offset, &kept, sizeof kept, error));
    TRY(file_write(&lookups->file, offset + sizeof kept, lookups->setting,
                   lookups->job.setting_bytes, error));
    return file_write(&lookups->file, offset + head, chunk.next, kept.bytes, error);
}

static weir_status take_chunk(void *data, unsigned number, text_chunk chunk, weir_error *error) {
    lookups *lookups = data;
    worker *own = &lookups->workers[number];
    own->asker.setting = lookups->setting;
    own->lines_before = lookups->lines;
    own->chunk = chunk;
    if (!lookups->splitters)
        return lookups->job.visit(lookups->job.data, &own->asker, chunk, error);
    TRY(keep_chunk(lookups, chunk, error));
    own->asker.collecting = true;
    own->dealer = dealers_lock(&lookups->table.questions);
    weir_status status = lookups->job.visit(lookups->job.data, &own->asker, chunk, error);
    pthread_mutex_unlock(&own->dealer->lock);
    return status;
}

static weir_status take_workers(lookups *lookups, arena *arena, unsigned count, weir_error *error) {
    lookups->workers = arena_take(arena, count, sizeof(worker));
    for (unsigned i = 0; lookups->workers && i < count; i++)
        lookups->workers[i].asker =
            (asker){lookups, i,
                    .buffers = i ? arena_take(arena, lookups->job.buffer_bytes, 1)
                                 : lookups->alone.asker.buffers};
    return arena_check(arena, error);
}

weir_status lookups_visit(lookups *lookups, text_file *text, const void *setting,
                          weir_error *error) {
    TRY(choose_way(lookups, text, error));
    unsigned workers =
        lookups->job.parallel && !text->ended
            ? text_workers(text, sizeof(worker) + lookups->job.buffer_bytes + 4 * KIB)
            : 1;
    workers = MIN(workers, LOOKUPS_WORKERS);
    lookups->setting = setting;
    TRY(take_workers(lookups, &text->arena, workers, error));
    weir_status status = text_visit(text, workers, take_chunk, lookups, error);
    lookups->lines += text->line;
    return status;
}

typedef struct match {
    uint32_t line, position, question;
} match;

static weir_status answer_block(void *data, const uint8_t *records, uint64_t offset, size_t bytes,
                                weir_error *error) {
    (void)offset, (void)error;
    const lookups *lookups = data;
    match matches[SHUFFLE_LARGEST_BLOCK / sizeof(text_record)];
    size_t count = 0;
    EACH_TEXT (record, records, bytes) {
        matches[count] =
            (match){record->key, name_table_find(&lookups->table, text_of(record)), record->field};
        count += matches[count].position != WEIR_NONE;
    }
    array_shuffle_send(lookups->shuffle, matches, count);
    return WEIR_OK;
}

static weir_status keep_first(void *data, const shuffle_delivery *delivery, weir_error *error) {
    (void)error;
    _Atomic uint64_t *lines = data;
    const match *matches = delivery->records;
    for (const match *next = matches; next < matches + delivery->count; next++) {
        uint64_t found = ~((uint64_t)next->question << 32 | next->position), held = 0;
        while (held < found && !atomic_compare_exchange_weak(&lines[next->line], &held, found))
            ;
    }
    return WEIR_OK;
}

static weir_status find_matches(lookups *lookups, weir_error *error) {
    weir_context *context = lookups->arena.context;
    array_shape shape = {(uint32_t)MIN(lookups->lines << lookups->job.pairs, UINT32_MAX), 64,
                         false};
    shape.paged = array_bytes(shape) > budget_spare(context, lookups->table.room_bytes) / 2;
    TRY(array_create(context, NULL, shape, &lookups->matches, error));
    shuffle_options options = {sizeof(match),
                               {{lookups->matches, true}},
                               keep_first,
                               lookups->matches->bytes,
                               .parallel = true};
    TRY(array_shuffle_create(&options, &lookups->shuffle, error));
    TRY(name_table_answer(&lookups->table, answer_block, lookups, error));
    name_table_close(&lookups->table);
    return array_shuffle_flush(lookups->shuffle, error);
}

/* Chunks were kept in no order, so a fault does not end the visit: an earlier one may follow. */
static weir_status visit_kept(lookups *lookups, worker *own, kept_chunk kept, weir_error *error) {
    char *text = (char *)own->kept + lookups->job.setting_bytes;
    memset(text + kept.bytes, 0, sizeof(uint64_t));
    own->asker.setting = own->kept;
    own->lines_before = kept.lines_before;
    uint64_t line = kept.lines_before + kept.line;
    if (line > __atomic_load_n(&lookups->faulty_line, __ATOMIC_RELAXED))
        return WEIR_OK;
    weir_status status =
        lookups->job.visit(lookups->job.data, &own->asker,
                           (text_chunk){text, text + kept.bytes, .line = kept.line}, error);
    if (status != WEIR_BAD_INPUT || !lookups->job.parallel)
        return status;
    pthread_mutex_lock(&lookups->lock);
    if (line < lookups->faulty_line) {
        __atomic_store_n(&lookups->faulty_line, line, __ATOMIC_RELAXED);
        lookups->fault = *error;
    }
    pthread_mutex_unlock(&lookups->lock);
    return WEIR_OK;
}

static weir_status revisit_task(team *team, unsigned number, void *data, weir_error *error) {
    lookups *lookups = data;
    worker *own = &lookups->workers[number];
    for (;;) {
        kept_chunk kept = {0};
        TRY(team_await_turn(team, team_claim(team), error));
        uint64_t offset = lookups->next;
        TRY(offset < lookups->end ? file_read(&lookups->file, offset, &kept, sizeof kept, error)
                                  : WEIR_OK);
        uint64_t bytes = lookups->job.setting_bytes + kept.bytes;
        lookups->next += sizeof kept + bytes;
        team_pass_turn(team);
        if (offset >= lookups->end)
            return WEIR_OK;
        TRY(file_read(&lookups->file, offset + sizeof kept, own->kept, bytes, error));
        TRY(visit_kept(lookups, own, kept, error));
    }
}

weir_status lookups_finish(lookups *lookups, weir_error *error) {
    weir_context *context = lookups->arena.context;
    if (lookups->end == 0)
        return WEIR_OK;
    TRY(find_matches(lookups, error));
    uint64_t kept_bytes = lookups->job.setting_bytes + TEXT_CHUNK + 16;
    unsigned workers =
        team_size(context, budget_spare(context, MIB),
                  sizeof(worker) + lookups->job.buffer_bytes + kept_bytes + ARRAY_PAGE,
                  lookups->job.parallel ? MIN(lookups->end / TEXT_CHUNK, LOOKUPS_WORKERS) : 1);
    TRY(take_workers(lookups, &lookups->arena, workers, error));
    for (worker *own = lookups->workers; own < lookups->workers + workers; own++) {
        own->kept = arena_take(&lookups->arena, kept_bytes, 1);
        own->matches = arena_take(&lookups->arena, LINES_AT_ONCE, sizeof *own->matches);
        own->first_match = UINT64_MAX / 2;
    }
    TRY(arena_check(&lookups->arena, error));
    TRY(team_run(context, workers, revisit_task, lookups, error));
    return lookups->fault.status == WEIR_OK ? WEIR_OK : fail_with(error, &lookups->fault);
}
