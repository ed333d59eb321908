/* Stacks of sources, and the file at the bottom. A large read goes straight from the producer to
 * the caller's buffer, so a plain file is not copied. */
#include "source.h"

#include "context.h"
#include "fail.h"
#include "file.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define READER_BYTES (4 * MIB) /* what a window leaves free for the reader above it */

typedef struct file_source {
    source source;
    file file;
} file_source;

static weir_status produce_file(source *source, char *buffer, size_t capacity, size_t *bytes,
                                weir_error *error) {
    TRY(file_read_next(&((file_source *)source)->file, buffer, capacity, bytes, error));
    source->ended = *bytes < capacity; /* a terminal signals its end only once */
    return WEIR_OK;
}

static void release_file(source *source) {
    file_close(&((file_source *)source)->file);
}

static const source_type file_type = {sizeof(file_source), produce_file, release_file};

/* With no path, a copy of the descriptor. */
static weir_status start_file(source **top, weir_context *context, const char *path, int descriptor,
                              const char *name, weir_error *error) {
    TRY(arena_object(context, file_type.size, top, error));
    (*top)->type = &file_type;
    file *file = &((file_source *)*top)->file;
    TRY(path ? file_open(file, context, path, O_RDONLY, error)
             : file_attach(file, context, descriptor, name, error));
    struct stat facts;
    if (fstat(file->descriptor, &facts) != 0)
        return fail_system(error, errno, name, "read");
    (*top)->size = S_ISREG(facts.st_mode) ? (uint64_t)facts.st_size : 0;
    return WEIR_OK;
}

weir_status source_open(source **top, weir_context *context, const char *path, const char *name,
                        weir_error *error) {
    return start_file(top, context, strcmp(path, "-") == 0 ? NULL : path, STDIN_FILENO, name,
                      error);
}

weir_status source_attach(source **top, weir_context *context, int descriptor, const char *name,
                          weir_error *error) {
    return start_file(top, context, NULL, descriptor, name, error);
}

weir_status source_push(source **top, const source_type *type, const char *title,
                        weir_error *error) {
    source *layer = NULL;
    TRY(arena_object((*top)->arena.context, type->size, &layer, error));
    layer->type = type;
    layer->below = *top;
    layer->title = title;
    snprintf(layer->titles, sizeof layer->titles, "%.40s%s%.20s", (*top)->titles,
             (*top)->below ? ", " : "", title);
    *top = layer;
    return WEIR_OK;
}

void source_close(source *top, const source *kept) {
    while (top != kept) {
        source *below = top->below;
        top->type->release(top);
        arena_release(&top->arena);
        top = below;
    }
}

static size_t produce(source *source, char *buffer, size_t capacity) {
    size_t bytes = 0;
    if (weir_check_cancelled(source->arena.context, &source->failure) != WEIR_OK ||
        source->type->produce(source, buffer, capacity, &bytes, &source->failure) != WEIR_OK ||
        bytes == 0)
        source->ended = true;
    source->produced += bytes;
    return bytes;
}

text_span source_head(source *source) {
    while (!source->ended && source->held_to < SOURCE_HEAD)
        source->held_to +=
            produce(source, source->held + source->held_to, sizeof source->held - source->held_to);
    return (text_span){source->held + source->held_from,
                       source->held + MIN(source->held_to, SOURCE_HEAD)};
}

weir_status source_read(source *source, void *buffer, size_t capacity, size_t *bytes,
                        weir_error *error) {
    for (*bytes = 0; *bytes < capacity;) {
        char *next = (char *)buffer + *bytes;
        size_t room = capacity - *bytes;
        if (source->held_from < source->held_to) {
            size_t taken = MIN(room, source->held_to - source->held_from);
            memcpy(next, source->held + source->held_from, taken);
            source->held_from += taken;
            *bytes += taken;
        } else if (source->ended) {
            return source->failure.status ? fail_with(error, &source->failure) : WEIR_OK;
        } else if (room >= SOURCE_HEAD) {
            *bytes += produce(source, next, room);
        } else {
            source->held_from = 0;
            source->held_to = produce(source, source->held, sizeof source->held);
        }
    }
    return WEIR_OK;
}

weir_status source_skip(source *source, uint64_t most) {
    char unused[4 * SOURCE_HEAD];
    for (size_t bytes = sizeof unused; bytes == sizeof unused && most >= bytes; most -= bytes)
        TRY(source_read(source, unused, sizeof unused, &bytes, NULL));
    return WEIR_OK;
}

weir_status source_hold_window(source *layer, uint64_t window, uint64_t filled, weir_error *error) {
    weir_context *context = layer->arena.context;
    uint64_t held = layer->arena.charged, roomy = held + budget_spare(context, READER_BYTES);
    arena_charge(&layer->arena, MAX(MIN(window, MAX(filled, roomy)), held) - held);
    layer->unpaid = window - MIN(window, layer->arena.charged);
    if (arena_check(&layer->arena, NULL) == WEIR_OK)
        return WEIR_OK;
    /* A later stream comes after the reader's threads, which take more of a larger budget. */
    uint64_t threads = layer->produced > filled ? MIN(context->options.threads, 32) : 0;
    uint64_t more = READER_BYTES + threads * 2 * MIB;
    for (const source *each = layer; each; each = each->below)
        more += each->unpaid;
    char job[64];
    snprintf(job, sizeof job, "unpacking this %s data", layer->title);
    return budget_require(context, more, job, error);
}

weir_status fail_damaged(const source *layer, const char *detail, weir_error *error) {
    if (!detail)
        return weir_fail(error, WEIR_BAD_INPUT, "the %s data is cut short (fetch the file again)",
                         layer->title);
    return weir_fail(error, WEIR_BAD_INPUT,
                     "cannot unpack the %s data: %.*s (if the file is cut short or damaged, fetch "
                     "it again)",
                     layer->title, (int)strcspn(detail, "\n"), detail);
}

weir_status fail_trailing(const source *layer, weir_error *error) {
    return weir_fail(error, WEIR_BAD_INPUT,
                     "other bytes follow the end of the %s data (the file is damaged, or several "
                     "were joined)",
                     layer->title);
}

weir_status source_fail(const source *source, const char *name, weir_error *error) {
    return source->failure.status == WEIR_BAD_INPUT
               ? weir_fail(error, WEIR_BAD_INPUT, "%s: %s", name, source->failure.message)
               : fail_with(error, &source->failure);
}

double source_fraction(const source *source) {
    while (source->below)
        source = source->below;
    return source->size ? MIN((double)source->produced / (double)source->size, 1) : -1;
}
