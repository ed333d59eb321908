/* Merging sorted runs with a heap. The file is a queue of runs, each a count and its records. While
 * there are too many to merge at once, the first ones are merged into a new last one. */
#include "merger.h"

#include "context.h"
#include "fail.h"

#define WAYS 63
#define BUFFER_WORDS 2048

typedef struct way {
    uint64_t offset, unread; /* where the rest of the run lies, and its words */
    const uint64_t *next, *end;
    uint64_t buffer[BUFFER_WORDS];
} way;

struct merger {
    arena arena;
    file file;
    unsigned width;
    uint64_t head;               /* of the queue, as an offset */
    _Atomic uint64_t tail, runs; /* likewise; and how many are in it */
    bool reading;
    unsigned open; /* ways in the heap */
    way *heap[WAYS];
    way ways[WAYS];
    uint64_t merged[BUFFER_WORDS];
};

_Static_assert(sizeof(merger) <= MERGER_BYTES, "MERGER_BYTES is too small");

weir_status merger_create(weir_context *context, const char *scratch_folder, unsigned width,
                          merger **created, weir_error *error) {
    TRY(arena_object(context, sizeof(merger), created, error));
    (*created)->width = width;
    weir_status status = file_scratch(&(*created)->file, context, scratch_folder, error);
    if (status != WEIR_OK) {
        merger_free(*created);
        *created = NULL;
    }
    return status;
}

void merger_free(merger *merger) {
    if (!merger)
        return;
    file_close(&merger->file);
    arena_release(&merger->arena);
}

/* Makes room for a run, and sets `offset` to where its records go. */
static weir_status enqueue(merger *merger, uint64_t words, uint64_t *offset, weir_error *error) {
    *offset = atomic_fetch_add(&merger->tail, 8 + 8 * words) + 8;
    merger->runs++;
    return file_write(&merger->file, *offset - 8, &words, 8, error);
}

weir_status merger_add(merger *merger, const uint64_t *records, size_t count, weir_error *error) {
    if (count == 0)
        return WEIR_OK;
    uint64_t offset = 0;
    TRY(enqueue(merger, count * merger->width, &offset, error));
    return file_write(&merger->file, offset, records, 8 * count * merger->width, error);
}

static weir_status refill(merger *merger, way *way, weir_error *error) {
    uint64_t words = MIN(way->unread, BUFFER_WORDS);
    TRY(weir_check_cancelled(merger->file.context, error));
    TRY(file_read(&merger->file, way->offset, way->buffer, 8 * words, error));
    way->offset += 8 * words;
    way->unread -= words;
    way->next = way->buffer;
    way->end = way->buffer + words;
    return WEIR_OK;
}

static bool precedes(const merger *merger, const way *a, const way *b) {
    unsigned word = a->next[0] == b->next[0] ? merger->width - 1 : 0;
    return a->next[word] < b->next[word];
}

static void sift_down(merger *merger, unsigned place) {
    way **heap = merger->heap;
    way *moving = heap[place];
    for (unsigned child = 2 * place + 1; child < merger->open; child = 2 * place + 1) {
        child += child + 1 < merger->open && precedes(merger, heap[child + 1], heap[child]);
        if (!precedes(merger, heap[child], moving))
            break;
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = moving;
}

/* Opens the first runs of the queue, and sets `words` to their total. */
static weir_status dequeue(merger *merger, uint64_t *words, weir_error *error) {
    *words = 0;
    if (merger->head > 0) /* the runs before it have been merged */
        file_punch(&merger->file, 0, merger->head);
    for (; merger->open < WAYS && merger->runs > 0; merger->runs--) {
        way *way = &merger->ways[merger->open];
        merger->heap[merger->open++] = way;
        TRY(file_read(&merger->file, merger->head, &way->unread, 8, error));
        way->offset = merger->head + 8;
        merger->head = way->offset + 8 * way->unread;
        *words += way->unread;
        TRY(refill(merger, way, error));
    }
    for (unsigned place = merger->open; place-- > 0;)
        sift_down(merger, place);
    return WEIR_OK;
}

static weir_status merge(merger *merger, uint64_t *records, size_t capacity, size_t *count,
                         weir_error *error) {
    for (*count = 0; *count < capacity && merger->open > 0; ++*count) {
        way *least = merger->heap[0];
        for (unsigned word = 0; word < merger->width; word++)
            *records++ = *least->next++;
        if (least->next == least->end && least->unread > 0)
            TRY(refill(merger, least, error));
        else if (least->next == least->end)
            merger->heap[0] = merger->heap[--merger->open];
        sift_down(merger, 0);
    }
    return WEIR_OK;
}

static weir_status start_reading(merger *merger, weir_error *error) {
    uint64_t words = 0;
    TRY(dequeue(merger, &words, error));
    while (merger->runs > 0) {
        uint64_t offset = 0;
        TRY(enqueue(merger, words, &offset, error));
        while (merger->open > 0) {
            size_t count = 0;
            TRY(merge(merger, merger->merged, BUFFER_WORDS / merger->width, &count, error));
            size_t bytes = 8 * count * merger->width;
            TRY(file_write(&merger->file, offset, merger->merged, bytes, error));
            offset += bytes;
        }
        TRY(dequeue(merger, &words, error));
    }
    merger->reading = true;
    return WEIR_OK;
}

weir_status merger_read(merger *merger, uint64_t *records, size_t capacity, size_t *count,
                        weir_error *error) {
    if (!merger->reading)
        TRY(start_reading(merger, error));
    return merge(merger, records, capacity, count, error);
}
