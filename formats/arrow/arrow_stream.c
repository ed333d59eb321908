/* A consumer may move a child out of its parent and release it later, so each schema and array has
 * a block of memory of its own. None is in the budget, whose context may be gone. */
#include "arrow_stream.h"

#include "arrow_cells.h"
#include "fail.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define BATCH_ROWS 65536
#define READ_BYTES (4 * MIB) /* the most of the file in one batch */
#define ALIGNMENT 64

_Static_assert(READ_BYTES > STREAM_COLUMNS * (3 + WEIR_MAX_NAME), "a row must fit");

typedef struct row_stream {
    stream_layout layout;
    int descriptor;
    uint64_t offset, bytes;
    char failure[128];
    uint8_t rows[];
} row_stream;

typedef struct schema_block {
    struct ArrowSchema children[STREAM_COLUMNS], *pointers[STREAM_COLUMNS];
    struct stream_column column;
    char metadata[64];
} schema_block;

static void release_schema(struct ArrowSchema *schema) {
    for (int64_t i = 0; i < schema->n_children; i++)
        if (schema->children[i]->release)
            schema->children[i]->release(schema->children[i]);
    free(schema->private_data);
    schema->release = NULL;
}

static char *put_counted(char *next, const char *text) {
    int32_t length = (int32_t)strlen(text);
    return mempcpy(mempcpy(next, &length, sizeof length), text, (size_t)length);
}

/* The metadata is one pair, or with a NULL `value` none. */
static schema_block *start_schema(struct ArrowSchema *schema, const char *key, const char *value) {
    schema_block *block = calloc(1, sizeof *block);
    if (!block)
        return NULL;
    *schema = (struct ArrowSchema){"+s", block->column.name, .children = block->pointers,
                                   .release = release_schema, .private_data = block};
    if (value) {
        char *next = mempcpy(block->metadata, &(int32_t){1}, sizeof(int32_t));
        put_counted(put_counted(next, key), value);
        schema->metadata = block->metadata;
    }
    return block;
}

static int fail_stream(row_stream *source, int number) {
    char reason[100];
    snprintf(source->failure, sizeof source->failure, "weir: %.100s",
             strerror_r(number, reason, sizeof reason));
    return number;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema) {
    row_stream *source = stream->private_data;
    schema_block *table = start_schema(schema, DIRECTION_KEY, source->layout.direction);
    for (unsigned i = 0; table && i < source->layout.count; i++) {
        const struct stream_column *column = &source->layout.columns[i];
        bool uuid = strcmp(column->type.name, UUID_EXTENSION) == 0;
        struct ArrowSchema *field = table->pointers[i] = &table->children[i];
        schema_block *block = start_schema(field, EXTENSION_KEY, uuid ? UUID_EXTENSION : NULL);
        if (!block) {
            release_schema(schema);
            return fail_stream(source, ENOMEM);
        }
        block->column = *column;
        field->format = uuid ? "w:16" : block->column.type.name;
        field->flags = ARROW_FLAG_NULLABLE;
        schema->n_children++;
    }
    return table ? 0 : fail_stream(source, ENOMEM);
}

typedef struct array_block {
    struct ArrowArray children[STREAM_COLUMNS], *pointers[STREAM_COLUMNS];
    const void *buffers[4];
    uint8_t *validity, *values;
    char *text;
    int64_t text_bytes; /* so far; at the end, the size that a column of views must give */
} array_block;

static void release_array(struct ArrowArray *array) {
    for (int64_t i = 0; i < array->n_children; i++)
        if (array->children[i]->release)
            array->children[i]->release(array->children[i]);
    free(array->private_data);
    array->release = NULL;
}

static size_t padded(size_t bytes) {
    return divide_up(bytes, ALIGNMENT) * ALIGNMENT;
}

/* With no type, it is the batch itself. */
static array_block *start_array(struct ArrowArray *array, const arrow_type *type, size_t rows,
                                size_t text_bytes) {
    size_t head = padded(sizeof(array_block)), validity = type ? padded(rows / 8 + 1) : 0;
    size_t values = type ? padded((rows + 1) * type->width) : 0;
    array_block *block = aligned_alloc(ALIGNMENT, head + validity + values + padded(text_bytes));
    if (!block)
        return NULL;
    memset(block, 0, head + validity + values);
    block->validity = (uint8_t *)block + head;
    block->buffers[1] = block->values = block->validity + validity;
    block->buffers[2] = block->text = (char *)block->values + values;
    block->buffers[3] = &block->text_bytes;
    *array = (struct ArrowArray){(int64_t)rows,
                                 .n_buffers = !type                      ? 1
                                              : type->kind == ARROW_VIEW ? 4
                                              : type->kind == ARROW_TEXT ? 3
                                                                         : 2,
                                 .buffers = block->buffers,
                                 .children = block->pointers,
                                 .release = release_array,
                                 .private_data = block};
    return block;
}

/* Counts the whole rows in some bytes, and no less than the text of each column in them. */
static size_t measure(const row_stream *source, size_t bytes, size_t text_bytes[STREAM_COLUMNS]) {
    size_t rows = 0;
    for (size_t used = 0; rows < BATCH_ROWS; rows++)
        for (unsigned i = 0; i < source->layout.count; i++) {
            const arrow_type *type = &source->layout.columns[i].type;
            if (used < bytes && source->rows[used++] == 0)
                continue;
            size_t length = arrow_is_text(type) && used + 2 <= bytes
                                ? ARROW_LOAD(uint16_t, source->rows + used)
                                : 0;
            used += arrow_is_text(type) ? 2 + length : type->width;
            if (used > bytes)
                return rows;
            text_bytes[i] += length;
        }
    return rows;
}

static void add_text(array_block *block, const arrow_type *type, size_t row, const uint8_t *text,
                     size_t length) {
    uint8_t *slot = block->values + row * type->width;
    bool inside = type->kind == ARROW_VIEW && length <= VIEW_INLINE;
    if (type->kind == ARROW_VIEW) {
        memcpy(slot, &length, 4);
        memcpy(slot + 4, text, inside ? length : 4);
        memcpy(slot + 12, &block->text_bytes, inside ? 0 : 4);
    }
    if (!inside) {
        memcpy(block->text + block->text_bytes, text, length);
        block->text_bytes += (int64_t)length;
    }
    if (type->kind == ARROW_TEXT)
        memcpy(slot + type->width, &block->text_bytes, type->width);
}

/* Returns what follows the field. */
static const uint8_t *add_field(struct ArrowArray *array, const arrow_type *type, size_t row,
                                const uint8_t *field) {
    array_block *block = array->private_data;
    bool present = *field++;
    block->validity[row / 8] |= (uint8_t)(present << row % 8);
    if (!present) {
        array->null_count++;
        block->buffers[0] = block->validity;
    }
    if (arrow_is_text(type)) {
        size_t length = present ? ARROW_LOAD(uint16_t, field) : 0;
        field += present ? 2 : 0;
        add_text(block, type, row, field, length);
        return field + length;
    }
    if (present && type->width == 8) /* the usual width, with no call */
        memcpy(block->values + row * 8, field, 8);
    else if (present)
        memcpy(block->values + row * type->width, field, type->width);
    return field + (present ? type->width : 0);
}

/* Returns an errno value, or 0. Rows without text are short, so less is read for them. */
static int load(row_stream *source, size_t *bytes) {
    size_t row_bytes = 0;
    for (unsigned i = 0; i < source->layout.count; i++) {
        const arrow_type *type = &source->layout.columns[i].type;
        row_bytes += 1 + (arrow_is_text(type) ? WEIR_MAX_NAME : type->width);
    }
    *bytes = MIN(source->bytes - source->offset, MIN(READ_BYTES, row_bytes * BATCH_ROWS));
    for (size_t done = 0; done < *bytes;) {
        ssize_t got = pread(source->descriptor, source->rows + done, *bytes - done,
                            (off_t)(source->offset + done));
        if (got == 0 || (got < 0 && errno != EINTR))
            return got == 0 ? EIO : errno;
        done += (size_t)MAX(got, 0);
    }
    return 0;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *batch) {
    row_stream *source = stream->private_data;
    const stream_layout *layout = &source->layout;
    size_t bytes = 0, text_bytes[STREAM_COLUMNS] = {0};
    *batch = (struct ArrowArray){0};
    int number = load(source, &bytes);
    if (number != 0 || bytes == 0)
        return number ? fail_stream(source, number) : 0;
    size_t rows = measure(source, bytes, text_bytes);
    array_block *table = start_array(batch, NULL, rows, 0);
    if (!table)
        return fail_stream(source, ENOMEM);
    for (unsigned i = 0; i < layout->count; i++, batch->n_children++) {
        table->pointers[i] = &table->children[i];
        if (!start_array(&table->children[i], &layout->columns[i].type, rows, text_bytes[i])) {
            release_array(batch);
            return fail_stream(source, ENOMEM);
        }
    }
    const uint8_t *next = source->rows;
    for (size_t row = 0; row < rows; row++)
        for (unsigned i = 0; i < layout->count; i++)
            next = add_field(&table->children[i], &layout->columns[i].type, row, next);
    source->offset += (uint64_t)(next - source->rows);
    return 0;
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    const row_stream *source = stream->private_data;
    return *source->failure ? source->failure : NULL;
}

static void release_stream(struct ArrowArrayStream *stream) {
    row_stream *source = stream->private_data;
    close(source->descriptor);
    free(source);
    stream->release = NULL;
}

weir_status arrow_stream_open(const stream_layout *layout, int descriptor, uint64_t bytes,
                              struct ArrowArrayStream *stream, weir_error *error) {
    row_stream *source = malloc(sizeof *source + MIN(bytes, READ_BYTES));
    if (!source)
        return fail_allocation(error);
    *source = (row_stream){*layout, fcntl(descriptor, F_DUPFD_CLOEXEC, 0), .bytes = bytes};
    if (source->descriptor < 0) {
        int number = errno;
        free(source);
        return fail_system(error, number, "the stream's scratch file", "open");
    }
    *stream =
        (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream, source};
    return WEIR_OK;
}
