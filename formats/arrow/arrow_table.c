/* Calls the producer, and puts what it says of a failure into one line. */
#include "arrow_table.h"

#include "arrow_files.h"
#include "context.h"
#include "fail.h"
#include "fields.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

weir_status arrow_fail(const arrow_table *table, int64_t child, uint64_t row, weir_error *error,
                       const char *format, ...) {
    char cause[sizeof error->message], place[40] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (row > 0)
        snprintf(place, sizeof place, "row %" PRIu64 " of ", row);
    return weir_fail(error, WEIR_BAD_INPUT, "%s: %scolumn %s %s", table->name, place,
                     field_quote(field_of_string(arrow_field_name(&table->schema, child))).text,
                     cause);
}

static weir_status fail_producer(arrow_table *table, int number, weir_error *error) {
    const char *said = table->stream.get_last_error(&table->stream);
    char reason[128];
    table->failed = true;
    TRY(weir_check_cancelled(table->context, error));
    weir_error failure;
    weir_fail(&failure, WEIR_BAD_INPUT, "reading failed after %" PRIu64 " row%s: %s", table->rows,
              plural(table->rows),
              said && *said ? said : strerror_r(number, reason, sizeof reason));
    return arrow_relay_failure(table->name, WEIR_BAD_INPUT, &failure, error);
}

void batch_group_release(batch_group *group) {
    for (struct ArrowArray *batch = group->batches; batch < group->batches + group->count; batch++)
        batch->release(batch);
    group->count = 0;
    group->rows = 0;
}

void arrow_table_close(arrow_table *table) {
    batch_group_release(&table->groups[0]);
    batch_group_release(&table->groups[1]);
    if (table->schema.release)
        table->schema.release(&table->schema);
    if (table->stream.release)
        table->stream.release(&table->stream);
    table->schema = (struct ArrowSchema){0};
    table->stream = (struct ArrowArrayStream){0};
    table->ended = false;
    table->rows = 0;
}

static weir_status open_file(arrow_table *table, const weir_file_request *request,
                             weir_error *error) {
    const weir_arrow_files *files = table->context->options.arrow_files;
    TRY(weir_check_arrow_files(table->context, table->name, error));
    arrow_table_close(table);
    weir_error failure = {0};
    weir_status status = files->read(files->data, request, &table->stream, &failure);
    table->failed = status != WEIR_OK;
    return status == WEIR_OK ? WEIR_OK : arrow_relay_failure(table->name, status, &failure, error);
}

weir_status arrow_table_open(arrow_table *table, const char *const *columns, size_t count,
                             size_t batch_rows, weir_error *error) {
    weir_file_request request = {table->name, table->format, columns, count, batch_rows};
    TRY(table->is_file ? open_file(table, &request, error) : WEIR_OK);
    if (table->schema.release)
        return WEIR_OK;
    if (!table->stream.release)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "%s: the stream was released already",
                         table->name);
    struct ArrowSchema schema = {0};
    int number = table->stream.get_schema(&table->stream, &schema);
    if (number != 0)
        return fail_producer(table, number, error);
    table->schema = schema;
    if (!schema.release || strcmp(schema.format, "+s") != 0 || schema.n_children < 1)
        return weir_fail(error, WEIR_BAD_INPUT, "%s: this is not a table with columns",
                         table->name);
    return WEIR_OK;
}

weir_status arrow_table_fetch(arrow_table *table, batch_group *group, uint64_t rows,
                              weir_error *error) {
    group->first = table->rows - group->rows;
    while (!table->ended && group->rows < rows && group->count < GROUP_BATCHES) {
        TRY(weir_check_cancelled(table->context, error));
        struct ArrowArray *batch = &group->batches[group->count];
        *batch = (struct ArrowArray){0};
        int number = table->stream.get_next(&table->stream, batch);
        table->ended = number != 0 || !batch->release;
        if (number != 0)
            return fail_producer(table, number, error);
        if (batch->release && batch->length == 0)
            batch->release(batch);
        if (!batch->release)
            continue;
        group->count++;
        table->failed = batch->length < 0 || batch->offset < 0 || batch->n_buffers != 1 ||
                        batch->n_children != table->schema.n_children;
        if (table->failed)
            return weir_fail(error, WEIR_BAD_INPUT,
                             "%s: the batch after row %" PRIu64 " does not match the schema",
                             table->name, table->rows);
        group->rows += (uint64_t)batch->length;
        table->rows += (uint64_t)batch->length;
    }
    return WEIR_OK;
}

weir_status arrow_check_group(const arrow_table *table, const batch_group *group,
                              const arrow_column *column, weir_error *error) {
    for (unsigned i = 0; i < group->count && column->child >= 0; i++)
        if (!arrow_column_is_sound(column, &group->batches[i]))
            return arrow_fail(table, column->child, 0, error,
                              "has a batch that does not match the schema");
    return WEIR_OK;
}

int64_t arrow_find_field(const struct ArrowSchema *schema, const char *name) {
    for (int64_t child = 0; child < schema->n_children; child++)
        if (strcmp(arrow_field_name(schema, child), name) == 0)
            return child;
    return -1;
}
