/* The rows of a whole result are the positions. Those of a list meet their labels in a shuffle by
 * position. */
#include "labels.h"

#include "context.h"

#include <inttypes.h>

#define ROW_FIELD 1 /* in that shuffle: no text, and the row for a tag */

weir_status labels_open(weir_result *result, weir_error *error) {
    if (result->labels.count > 0)
        return WEIR_OK;
    if (result->info.pairs)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "a result for pairs has no column for labels");
    result->labels = (dealers){{.context = result->arena.context}, .bins = 1};
    return dealers_open(&result->labels, &result->arena,
                        budget_spare(result->arena.context, 0) / 32, error);
}

weir_status labels_add(weir_result *result, unsigned worker, uint32_t position, uint64_t order,
                       text_span label, weir_error *error) {
    size_t length = (size_t)(label.end - label.start);
    if (length > WEIR_MAX_NAME)
        return weir_fail(error, WEIR_BAD_INPUT,
                         "the label \"%.40s...\" has %zu bytes, and the limit is %d", label.start,
                         length, WEIR_MAX_NAME);
    dealer *dealer = &result->labels.each[worker % result->labels.count];
    text_record record = {position, LABEL_FIELD, (uint16_t)length, result->labels_came + order};
    pthread_mutex_lock(&dealer->lock);
    weir_status status = text_deal(dealer, 0, record, label.start, error);
    pthread_mutex_unlock(&dealer->lock);
    return status;
}

weir_status weir_result_set_label(weir_result *result, uint32_t position, const char *label,
                                  size_t length, weir_error *error) {
    const weir_graph_info *info = &result->graph->info;
    if (position >= info->vertices)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "%s: no vertex has position %" PRIu32,
                         info->name, position);
    TRY(context_enter(result->arena.context, error));
    weir_status status = labels_open(result, error);
    if (status == WEIR_OK) /* over the dealers, so that threads can read them back */
        status = labels_add(result, (unsigned)(result->labels_came / 1024), position, 0,
                            (text_span){label, label + length}, error);
    result->labels_came++;
    return context_leave(result->arena.context, status);
}

typedef struct meeting {
    const uint32_t *positions; /* by row */
    text_shuffle by_position, *rows;
} meeting;

static weir_status put_rows(void *data, uint32_t first, uint32_t end, weir_error *error) {
    meeting *meeting = data;
    dealer *dealer = dealers_lock(&meeting->by_position.dealers);
    weir_status status = WEIR_OK;
    for (uint32_t row = first; row < end && status == WEIR_OK; row++)
        status =
            text_shuffle_put(&meeting->by_position, dealer,
                             (text_record){meeting->positions[row], ROW_FIELD, 0, row}, "", error);
    pthread_mutex_unlock(&dealer->lock);
    return status;
}

static weir_status pass_on(void *data, const text_window *window, weir_error *error) {
    text_shuffle *rows = data;
    for (uint32_t position = window->first; window->room && position < window->end; position++) {
        const text_record *row = text_window_get(window, position, ROW_FIELD);
        const text_record *label = row ? text_window_get(window, position, LABEL_FIELD) : NULL;
        if (label)
            TRY(text_shuffle_put(rows, &rows->dealers.each[position % rows->dealers.count],
                                 (text_record){(uint32_t)row->tag, LABEL_FIELD, label->length, 0},
                                 text_of(label).start, error));
    }
    return WEIR_OK;
}

static weir_status meet(weir_result *list, meeting *meeting, weir_error *error) {
    TRY(text_shuffle_open(&meeting->by_position,
                          dealers_bytes(&list->labels, 0) + list->info.rows * sizeof(text_record),
                          error));
    TRY(text_shuffle_copy(&meeting->by_position, &list->labels, 0, error));
    TRY(array_walk_parallel(&(array_use){list->positions.entries, false}, 1, put_rows, meeting,
                            error));
    return text_shuffle_visit(&meeting->by_position, pass_on, meeting->rows, error);
}

weir_status labels_put(weir_result *result, text_shuffle *rows, weir_error *error) {
    if (!result->positions.entries)
        return text_shuffle_copy(rows, &result->labels, 0, error);
    meeting meeting = {
        array_entries(result->positions.entries),
        {{.context = result->arena.context}, .end = result->graph->header.vertices, 2},
        rows};
    weir_status status = meet(result, &meeting, error);
    text_shuffle_close(&meeting.by_position);
    return status;
}
