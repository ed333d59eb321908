/* Every array gets an offset, with rubbish before it. */
#include "producer.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

__extension__ typedef __int128 wide;

int produced_alive;

typedef struct producer {
    produced_table table;
    size_t columns, done;
} producer;

static size_t width_of(const char *format) {
    return format[1]                  ? 16
           : strchr("cC", *format)    ? 1
           : strchr("sS", *format)    ? 2
           : strchr("iIfuz", *format) ? 4
                                      : 8;
}

static bool is_uuid(const char *format) {
    return strcmp(format, "uuid") == 0 || strcmp(format, "w:16") == 0;
}

static bool has_offsets(const char *format) {
    return !format[1] && strchr("uUzZ", *format);
}

/* A decimal's point is passed over, so its cells must have all their digits. */
static void encode(const char *format, const char *cell, uint8_t *value) {
    wide number = 0;
    if (is_uuid(format)) {
        for (size_t i = 0; i < 16; i++, cell += 2) {
            cell += *cell == '-';
            value[i] = (uint8_t)strtoul((char[]){cell[0], cell[1], 0}, NULL, 16);
        }
    } else if (*format == 'g') {
        memcpy(value, &(double){strtod(cell, NULL)}, 8);
    } else if (*format == 'f') {
        memcpy(value, &(float){strtof(cell, NULL)}, 4);
    } else {
        for (const char *digit = cell; *digit; digit++)
            number = *digit >= '0' ? 10 * number + (*digit - '0') : number;
        number = *cell == '-' ? -number : number;
        memcpy(value, &number, width_of(format));
    }
}

static void release_array(struct ArrowArray *array) {
    produced_alive--;
    array->release = NULL;
}

/* The parent's offset, `skipped`, adds to the array's own. */
static struct ArrowArray *make_array(const char *format, const char *const *cells, size_t count,
                                     size_t skipped, uint64_t *seed) {
    size_t offset = random_below(seed, 11), first = offset + skipped, width = width_of(format);
    size_t room = 3, nulls = skipped;
    for (size_t i = 0; i < count; i++)
        room += cells[i] ? strlen(cells[i]) : 0;
    uint8_t *validity = test_allocate((first + count) / 8 + 1, 1);
    uint8_t *values = memset(test_allocate(first + count + 1, width), 0xee, first * width);
    char *texts[2] = {test_allocate(room, 1), test_allocate(room, 1)};
    int64_t *used = test_allocate(2, sizeof *used);
    used[0] = 3;
    for (size_t i = 0; i < count; i++) {
        uint8_t *value = values + (first + i) * width;
        size_t length = cells[i] ? strlen(cells[i]) : 0, buffer = *format == 'v' ? i % 2 : 0;
        validity[(first + i) / 8] |= (uint8_t)((cells[i] != NULL) << (first + i) % 8);
        nulls += !cells[i];
        if (*format == 'v' && length <= 12) {
            memcpy(mempcpy(value, &length, 4), cells[i] ? cells[i] : "", length);
        } else if (*format == 'v' || has_offsets(format)) {
            if (*format == 'v')
                memcpy(mempcpy(mempcpy(mempcpy(value, &length, 4), cells[i], 4), &buffer, 4),
                       &used[buffer], 4);
            else
                memcpy(mempcpy(value, used, width), &(size_t){(size_t)*used + length}, width);
            memcpy(texts[buffer] + used[buffer], cells[i] ? cells[i] : "", length);
            used[buffer] += (int64_t)length;
        } else if (cells[i]) {
            encode(format, cells[i], value);
        }
    }
    bool bitmap = nulls > skipped || random_below(seed, 4) == 0;
    const void *buffers[] = {bitmap ? validity : NULL, values, texts[0], texts[1], used};
    struct ArrowArray *array = test_allocate(1, sizeof *array);
    *array = (struct ArrowArray){
        (int64_t)(skipped + count),
        !bitmap                 ? 0
        : random_below(seed, 2) ? (int64_t)nulls
                                : -1,
        (int64_t)offset,
        *format == 'v' ? 5 : 2 + has_offsets(format),
        .buffers = memcpy(test_allocate(1, sizeof buffers), buffers, sizeof buffers),
        .release = release_array};
    return array;
}

/* A dictionary has the cells in reverse. A null is one there, or else among the indexes. */
static struct ArrowArray *make_column(produced_column column, size_t first, size_t count,
                                      size_t skipped, uint64_t *seed) {
    const char *const *cells = column.cells + first;
    if (!column.keys)
        return make_array(column.format, cells, count, skipped, seed);
    const char **keys = test_allocate(count + 1, sizeof *keys);
    const char **values = test_allocate(count + 1, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        values[count - 1 - i] = cells[i];
        keys[i] = cells[i] || i % 2 ? test_format("%zu", count - 1 - i) : NULL;
    }
    struct ArrowArray *array = make_array(column.keys, keys, count, skipped, seed);
    array->dictionary = make_array(column.format, values, count, 0, seed);
    return array;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *batch) {
    producer *state = stream->private_data;
    produced_table *table = &state->table;
    size_t left = (table->fails_after ? table->fails_after : table->rows) - state->done;
    if (left == 0) {
        batch->release = NULL;
        return table->fails_after ? EIO : 0;
    }
    size_t count = table->most_rows ? random_below(&table->seed, table->most_rows + 1) : left;
    size_t skipped = random_below(&table->seed, 4);
    count = MIN(count, left);
    *batch = (struct ArrowArray){(int64_t)count,
                                 0,
                                 (int64_t)skipped,
                                 1,
                                 (int64_t)state->columns,
                                 test_allocate(1, sizeof(void *)),
                                 test_allocate(PRODUCED_COLUMNS, sizeof(void *)),
                                 .release = release_array};
    for (size_t i = 0; i < state->columns; i++)
        batch->children[i] =
            make_column(table->columns[i], state->done, count, skipped, &table->seed);
    state->done += count;
    produced_alive++;
    return 0;
}

static void release_schema(struct ArrowSchema *schema) {
    produced_alive--;
    schema->release = NULL;
}

static struct ArrowSchema *make_field(const char *name, const char *format) {
    struct ArrowSchema *field = test_allocate(1, sizeof *field);
    bool uuid = strcmp(format, "uuid") == 0;
    *field = (struct ArrowSchema){uuid ? "w:16" : format, name, .release = release_schema};
    if (uuid)
        field->metadata =
            "\2\0\0\0\1\0\0\0k\0\0\0\0\24\0\0\0ARROW:extension:name\12\0\0\0arrow.uuid";
    return field;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema) {
    const producer *state = stream->private_data;
    *schema = *make_field("", "+s");
    schema->n_children = (int64_t)state->columns;
    schema->children = test_allocate(PRODUCED_COLUMNS, sizeof(void *));
    for (size_t i = 0; i < state->columns; i++) {
        produced_column column = state->table.columns[i];
        schema->children[i] = make_field(column.name, column.keys ? column.keys : column.format);
        schema->children[i]->dictionary = column.keys ? make_field("", column.format) : NULL;
    }
    produced_alive++;
    return 0;
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    (void)stream;
    return "the connection was lost\nTraceback";
}

static void release_stream(struct ArrowArrayStream *stream) {
    produced_alive--;
    stream->release = NULL;
}

struct ArrowArrayStream *produce(produced_table table) {
    producer *state = test_allocate(1, sizeof *state);
    struct ArrowArrayStream *stream = test_allocate(1, sizeof *stream);
    state->table = table;
    while (state->columns < PRODUCED_COLUMNS && table.columns[state->columns].name)
        state->columns++;
    *stream =
        (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream, state};
    produced_alive++;
    return stream;
}

static void print_number(FILE *line, const char *format, const uint8_t *value) {
    size_t width = width_of(format);
    double real = 0;
    bool negative = !strchr("CSIL", *format) && value[width - 1] >> 7;
    wide number = negative ? -1 : 0;
    memcpy(&number, value, width);
    memcpy(&real, value, *format == 'g' ? 8 : 0);
    if (*format == 'g')
        fprintf(line, "%g", real);
    else
        fprintf(line, "%s%llu", negative ? "-" : "",
                (unsigned long long)(negative ? -number : number));
}

static void print_cell(FILE *line, const char *format, const struct ArrowArray *array, size_t row) {
    const uint8_t *validity = array->buffers[0];
    size_t width = width_of(format), start = 0, end = 0;
    const uint8_t *value = (const uint8_t *)array->buffers[1] + row * width;
    if (validity && !(validity[row / 8] >> row % 8 & 1)) {
        REQUIRE(array->null_count > 0, "a null is not counted");
        fputs("null", line);
    } else if (is_uuid(format)) {
        for (size_t i = 0; i < 16; i++)
            fprintf(line, i >= 4 && i <= 10 && i % 2 == 0 ? "-%02x" : "%02x", value[i]);
    } else if (*format == 'v') {
        memcpy(&end, value, 4);
        memcpy(&start, value + 12, 4);
        const char *text = end > 12 ? (const char *)array->buffers[2] + start : (char *)value + 4;
        REQUIRE(end <= 12 || (memcmp(text, value + 4, 4) == 0 &&
                              (int64_t)(start + end) <= *(const int64_t *)array->buffers[3]),
                "a view is wrong");
        fwrite(text, 1, end, line);
    } else if (has_offsets(format)) {
        memcpy(&start, value, width);
        memcpy(&end, value + width, width);
        fwrite((const char *)array->buffers[2] + start, 1, end - start, line);
    } else {
        print_number(line, format, value);
    }
}

/* The value of the one pair that weir writes. */
static char *metadata_value(const char *metadata) {
    int32_t key = 0, length = 0;
    memcpy(&key, metadata + 4, 4);
    memcpy(&length, metadata + 8 + key, 4);
    return test_format("%.*s", length, metadata + 12 + key);
}

consumed consume(struct ArrowArrayStream *stream) {
    struct ArrowSchema schema;
    consumed table = {.schema = ""};
    ck_assert_int_eq(stream->get_schema(stream, &schema), 0);
    for (int64_t i = 0; i < schema.n_children; i++) {
        const struct ArrowSchema *field = schema.children[i];
        bool uuid = field->metadata && strcmp(metadata_value(field->metadata), "arrow.uuid") == 0;
        table.schema = test_format("%s%s%s:%s", table.schema, i ? "," : "", field->name,
                                   uuid ? "uuid" : field->format);
    }
    if (schema.metadata)
        table.schema = test_format("%s %s", table.schema, metadata_value(schema.metadata));
    char *text = NULL;
    size_t bytes = 0;
    FILE *lines = open_memstream(&text, &bytes);
    for (struct ArrowArray batch;; batch.release(&batch), table.batches++) {
        ck_assert_int_eq(stream->get_next(stream, &batch), 0);
        if (!batch.release)
            break;
        for (size_t row = 0; row < (size_t)batch.length; row++, table.count++)
            for (int64_t i = 0; i < batch.n_children; i++) {
                print_cell(lines, schema.children[i]->format, batch.children[i], row);
                fputc(i + 1 < batch.n_children ? ',' : '\0', lines);
            }
    }
    fclose(lines);
    char *next = memcpy(test_allocate(bytes + 1, 1), text, bytes);
    free(text);
    table.rows = test_allocate(table.count + 1, sizeof *table.rows);
    for (size_t row = 0; row < table.count; row++, next += strlen(next) + 1)
        table.rows[row] = next;
    schema.release(&schema);
    stream->release(stream);
    return table;
}

static int compare_rows(const void *one, const void *other) {
    return strcmp(*(char *const *)one, *(char *const *)other);
}

char *consumed_text(consumed table) {
    size_t bytes = strlen(table.schema) + 1;
    for (size_t row = 0; row < table.count; row++)
        bytes += strlen(table.rows[row]) + 1;
    qsort(table.rows, table.count, sizeof *table.rows, compare_rows);
    char *text = test_allocate(bytes, 1), *next = stpcpy(text, table.schema);
    for (size_t row = 0; row < table.count; row++)
        next = stpcpy(stpcpy(next, " "), table.rows[row]);
    return text;
}
