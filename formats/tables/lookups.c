/* A batch is a table of questions, which grows from one end of a block, and their texts and the
 * chunks that wait, which grow from the other. It is sorted, answered in that order, and searched.
 */
#include "lookups.h"

#include "fail.h"

#include <stdalign.h>
#include <stdlib.h>

#define LEAST_BLOCK (768 * KIB)
#define LARGEST_BLOCK (1024 * MIB)

typedef struct question {
    uint32_t start, length; /* of its text in the block */
    uint32_t position;
} question;

typedef struct kept_chunk {
    struct kept_chunk *later;
    text_chunk chunk;
} kept_chunk;

struct lookups {
    arena arena;
    name_finder finder;
    weir_error failure;
    bool collecting;
    char *block;
    uint32_t block_bytes, text_start, count;
    kept_chunk *first, *last;
    lookups_visitor *visitor;
    void *data;
};

weir_status lookups_create(const weir_graph *graph, uint64_t bytes, lookups **created,
                           weir_error *error) {
    TRY(arena_object(graph->context, sizeof **created, created, error));
    lookups *lookups = *created;
    TRY(name_finder_open(&lookups->finder, graph, &lookups->arena, bytes, error));
    if (lookups->finder.complete)
        return WEIR_OK;
    lookups->block_bytes = (uint32_t)clamp(bytes / 3 * 2, LEAST_BLOCK, LARGEST_BLOCK);
    lookups->block = arena_take(&lookups->arena, lookups->block_bytes, 1);
    arena_charge(&lookups->arena, lookups->block_bytes / 2); /* what qsort_r may take */
    lookups->text_start = lookups->block_bytes;
    return arena_check(&lookups->arena, error);
}

void lookups_free(lookups *lookups) {
    if (lookups)
        arena_release(&lookups->arena);
}

static question *questions(const lookups *lookups) {
    return (question *)lookups->block;
}

static text_span text_of(const lookups *lookups, const question *question) {
    const char *start = lookups->block + question->start;
    return (text_span){start, start + question->length};
}

static size_t free_bytes(const lookups *lookups) {
    return lookups->text_start - lookups->count * sizeof(question);
}

static void ask(lookups *lookups, text_span text) {
    size_t length = (size_t)(text.end - text.start);
    if (sizeof(question) + length > free_bytes(lookups))
        return;
    question *next = &questions(lookups)[lookups->count];
    if (lookups->count > 0 && names_compare(text_of(lookups, next - 1), text) == 0)
        return;
    lookups->text_start -= (uint32_t)length;
    memcpy(lookups->block + lookups->text_start, text.start, length);
    *next = (question){lookups->text_start, (uint32_t)length, WEIR_NONE};
    lookups->count++;
}

static uint32_t find_alone(lookups *lookups, text_span text) {
    uint32_t position = WEIR_NONE;
    if (lookups->failure.status == WEIR_OK)
        (void)name_finder_find(&lookups->finder, text, &position, &lookups->failure);
    return position;
}

uint32_t lookups_find(lookups *lookups, text_span text) {
    if (lookups->collecting) {
        ask(lookups, text);
        return WEIR_NONE;
    }
    for (uint32_t low = 0, high = lookups->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const question *asked = &questions(lookups)[middle];
        int order = name_finder_compare(&lookups->finder, text_of(lookups, asked), text);
        if (order == 0)
            return asked->position;
        *(order < 0 ? &low : &high) = middle + (order < 0);
    }
    return find_alone(lookups, text);
}

weir_status lookups_check(const lookups *lookups, weir_error *error) {
    return lookups->failure.status == WEIR_OK ? WEIR_OK : fail_with(error, &lookups->failure);
}

static int compare_questions(const void *first, const void *second, void *data) {
    const lookups *lookups = data;
    return name_finder_compare(&lookups->finder, text_of(lookups, first), text_of(lookups, second));
}

static weir_status answer_batch(lookups *lookups, weir_error *error) {
    if (lookups->count > 0)
        qsort_r(lookups->block, lookups->count, sizeof(question), compare_questions, lookups);
    for (question *asked = questions(lookups); asked < questions(lookups) + lookups->count; asked++)
        asked->position = find_alone(lookups, text_of(lookups, asked));
    weir_status status = WEIR_OK;
    for (; lookups->first && status == WEIR_OK; lookups->first = lookups->first->later)
        status = lookups->visitor(lookups->data, lookups->first->chunk, false, error);
    lookups->first = NULL;
    lookups->text_start = lookups->block_bytes;
    lookups->count = 0;
    return status;
}

static weir_status take_chunk(void *data, unsigned worker, text_chunk chunk, weir_error *error) {
    (void)worker;
    lookups *lookups = data;
    if (!lookups->block)
        return lookups->visitor(lookups->data, chunk, false, error);
    size_t length = (size_t)(chunk.end - chunk.next), loaded = length + sizeof(uint64_t);
    lookups->text_start -= (uint32_t)(sizeof(kept_chunk) + loaded);
    lookups->text_start -= lookups->text_start % (uint32_t)alignof(kept_chunk);
    kept_chunk *kept = (kept_chunk *)(lookups->block + lookups->text_start);
    const char *copy = memcpy(kept + 1, chunk.next, loaded);
    *kept = (kept_chunk){.chunk = {copy, copy + length, .line = chunk.line}};
    *(lookups->first ? &lookups->last->later : &lookups->first) = kept;
    lookups->last = kept;
    lookups->collecting = true;
    weir_status status = lookups->visitor(lookups->data, kept->chunk, true, error);
    lookups->collecting = false;
    bool full = free_bytes(lookups) < MAX(lookups->block_bytes / 8, 2 * MIB);
    return status == WEIR_OK && full ? answer_batch(lookups, error) : status;
}

weir_status lookups_visit(lookups *lookups, text_file *text, lookups_visitor *visitor, void *data,
                          weir_error *error) {
    lookups->visitor = visitor;
    lookups->data = data;
    weir_status status = text_visit(text, 1, take_chunk, lookups, error);
    /* A fault among the lines that still wait comes first. */
    TRY(lookups->block ? answer_batch(lookups, error) : WEIR_OK);
    return status;
}
