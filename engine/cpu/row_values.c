/* Giving rows their neighbours' values. Where those are paged, the rows are read three times: to
 * count the neighbours that are *far*, to ask a gather for their values, and to take its answers in
 * order. In a step from every vertex, the others are those in a row's own span, which is held. */
#include "fail.h"
#include "rows.h"

#include <math.h>

#define AHEAD 32
#define MOST_WAITING 256
#define SMALL_GATHER (256 * KIB) /* stays in memory */
#define PIECE_NEIGHBOURS ((uint64_t)PIECE_PAGES * LIST_PAGE_BYTES / NEAR_HEADER_BYTES * RUN_ARCS)

typedef struct valuing {
    const row_walk *walk; /* the caller's */
    entry_array *values, *gathered;
    size_t size;
    array_shuffle *questions;
    piece **pieces; /* of the batch at hand */
    uint32_t count;
} valuing;

TEMPLATE void copy_values(const weir_list *list, const uint8_t *values, size_t size) {
    const uint32_t *neighbours = list->neighbours;
    uint8_t *copies = list->values;
    size_t i = 0, count = list->count;
    for (; i + AHEAD < count; i++) {
        __builtin_prefetch(values + neighbours[i + AHEAD] * size);
        memcpy(copies + i * size, values + neighbours[i] * size, size);
    }
    for (; i < count; i++)
        memcpy(copies + i * size, values + neighbours[i] * size, size);
}

static weir_status fetch(const valuing *valuing, row *row, weir_error *error) {
    if (valuing->size == 4)
        copy_values(&row->list, valuing->values->bytes, 4);
    else if (valuing->size == 8)
        copy_values(&row->list, valuing->values->bytes, 8);
    else
        copy_values(&row->list, valuing->values->bytes, valuing->size);
    return valuing->walk->visit(valuing->walk, row, error);
}

static weir_status visit_waiting(const valuing *valuing, row *row, weir_error *error) {
    uint64_t values[AHEAD];
    const weir_list list = row->list;
    const uint32_t vertex = row->vertex, *next = row->buffer, *end = next + row->waiting;
    for (row->waiting = 0; next < end; next += 2 + next[1]) {
        row->vertex = next[0];
        row->list = (weir_list){next[1], next + 2, .values = values, .worker = list.worker};
        TRY(fetch(valuing, row, error));
    }
    row->list = list;
    row->vertex = vertex;
    return WEIR_OK;
}

/* Short rows wait in the buffer, each after its vertex and its length, so that the cache misses of
 * several overlap. */
static weir_status fetch_soon(const row_walk *walk, row *row, weir_error *error) {
    const valuing *valuing = walk->data;
    const weir_list *list = &row->list;
    if (list->count > AHEAD || list->weights || valuing->size > sizeof(uint64_t)) {
        TRY(visit_waiting(valuing, row, error));
        return fetch(valuing, row, error);
    }
    uint32_t *next = row->buffer + row->waiting;
    *next++ = row->vertex;
    *next++ = (uint32_t)list->count;
    for (size_t i = 0; i < list->count; i++)
        __builtin_prefetch(valuing->values->bytes +
                           (next[i] = list->neighbours[i]) * valuing->size);
    row->waiting += 2 + list->count;
    return row->waiting < MOST_WAITING ? WEIR_OK : visit_waiting(valuing, row, error);
}

static weir_status end_piece(const row_walk *walk, row *row, weir_error *error) {
    const row_walk *own = ((const valuing *)walk->data)->walk;
    TRY(visit_waiting(walk->data, row, error));
    return own->end_piece ? own->end_piece(own, row, error) : WEIR_OK;
}

static bool is_far(const row_walk *walk, const row *row, size_t i) {
    return walk->from || (row->list.neighbours[i] ^ row->vertex) >= SPAN_VERTICES;
}

static weir_status count_far(const row_walk *walk, row *row, weir_error *error) {
    (void)error;
    for (size_t i = 0; i < row->list.count; i++)
        row->place += is_far(walk, row, i);
    return WEIR_OK;
}

static weir_status keep_count(const row_walk *walk, row *row, weir_error *error) {
    (void)walk, (void)error;
    row->piece->places = row->place;
    return WEIR_OK;
}

static weir_status send_questions(const row_walk *walk, row *row, weir_error *error) {
    (void)error;
    array_shuffle_send(((const valuing *)walk->data)->questions, row->buffer, row->asked / 2);
    row->asked = 0;
    return WEIR_OK;
}

static weir_status ask(const row_walk *walk, row *row, weir_error *error) {
    for (size_t i = 0; i < row->list.count; i++) {
        if (!is_far(walk, row, i))
            continue;
        row->buffer[row->asked++] = row->list.neighbours[i];
        row->buffer[row->asked++] = (uint32_t)(row->piece->first_place + row->place++);
        if (row->asked == LENGTH(row->buffer))
            TRY(send_questions(walk, row, error));
    }
    return WEIR_OK;
}

static weir_status ask_batch(void *data, array_shuffle *questions, weir_error *error) {
    valuing *valuing = data;
    const row_walk *own = valuing->walk;
    valuing->questions = questions;
    return rows_walk(&(row_walk){own->task, own->rows, own->from, {0}, ask, send_questions, data},
                     valuing->pieces, valuing->count, error);
}

TEMPLATE weir_status copy_answers(const row_walk *walk, row *row, size_t size, weir_error *error) {
    const valuing *valuing = walk->data;
    const uint64_t room = sizeof row->buffer / size;
    for (size_t i = 0; i < row->list.count; i++) {
        const uint8_t *value = valuing->values->bytes + row->list.neighbours[i] * size;
        if (is_far(walk, row, i)) {
            uint64_t place = row->piece->first_place + row->place;
            if (row->place++ == 0 || place == row->read_end) {
                row->read_first = place;
                row->read_end =
                    MIN(round_up(place + 1, room), row->piece->first_place + row->piece->places);
                TRY(array_read(valuing->gathered, (uint32_t)place,
                               (uint32_t)(row->read_end - place), row->buffer, error));
            }
            value = (const uint8_t *)row->buffer + (place - row->read_first) * size;
        }
        memcpy((uint8_t *)row->list.values + i * size, value, size);
    }
    return valuing->walk->visit(valuing->walk, row, error);
}

static weir_status take_answers(const row_walk *walk, row *row, weir_error *error) {
    size_t size = ((const valuing *)walk->data)->size;
    return size == 4 ? copy_answers(walk, row, 4, error) : copy_answers(walk, row, size, error);
}

/* Enough for any piece, and to repay a pass over the values. */
static uint32_t batch_places(const weir_task *task) {
    const store_header *header = &task->graph->header;
    uint64_t places =
        MAX(4 * (uint64_t)header->vertices, MAX(PIECE_NEIGHBOURS, rows_longest(task)));
    return (uint32_t)MIN(MIN(places, LIST_SIDES * header->arcs), UINT32_MAX);
}

uint64_t row_values_bytes(const weir_task *task, const task_plan *plan) {
    const shuffle_plan least = {NULL, 0, plan->pager_bytes};
    uint64_t bits = 0;
    EACH_ROWS (rows, task)
        bits = MAX(bits, plan_paged_bits(plan, rows->values));
    return bits == 0 ? 0
                     : shuffle_bytes(least, task->graph->header.vertices, bits) +
                           shuffle_bytes(least, batch_places(task), bits) + SMALL_GATHER +
                           array_bytes((array_shape){batch_places(task), bits, true});
}

static weir_status visit_batch(valuing *valuing, row_walk walk, uint32_t places,
                               weir_error *error) {
    const weir_task *task = walk.task;
    array_shape shape = {places, 8 * valuing->size, false};
    shape.paged = array_bytes(shape) > SMALL_GATHER;
    TRY(array_create(task->arena.context, NULL, shape, &valuing->gathered, error));
    TRY(array_gather_asked(
        valuing->gathered, valuing->values,
        (shuffle_plan){NULL, task->plan.shuffle_bytes / 2, task->plan.pager_bytes}, task->pager,
        ask_batch, valuing, error));
    walk.visit = take_answers;
    walk.access.reads |= SLOT_BIT(walk.from ? 0 : walk.rows->values);
    return rows_walk(&walk, valuing->pieces, valuing->count, error);
}

static weir_status visit_paged(valuing *valuing, row_walk walk, piece **pieces, uint32_t count,
                               weir_error *error) {
    weir_task *task = walk.task;
    const uint32_t most = batch_places(task);
    task_close_shuffle(task);
    TRY(rows_walk(&(row_walk){task, walk.rows, walk.from, .visit = count_far, keep_count}, pieces,
                  count, error));
    for (; count > 0; pieces += valuing->count, count -= valuing->count) {
        uint64_t places = 0;
        valuing->pieces = pieces;
        for (valuing->count = 0; valuing->count < count; valuing->count++) {
            piece *piece = pieces[valuing->count];
            if (places + piece->places > most)
                break;
            piece->first_place = places;
            places += piece->places;
        }
        if (valuing->count == 0)
            return weir_fail(error, WEIR_BAD_INPUT,
                             "%s: a vertex has too many arcs for %s to keep its state on disk",
                             task->graph->info.name, task->job->name);
        weir_status status = visit_batch(valuing, walk, (uint32_t)places, error);
        if (valuing->gathered && valuing->gathered->pages)
            pager_discard(task->pager, valuing->gathered);
        array_free(valuing->gathered);
        valuing->gathered = NULL;
        TRY(status);
    }
    return WEIR_OK;
}

weir_status rows_visit(const row_walk *walk, weir_tally *tally, weir_error *error) {
    weir_task *task = walk->task;
    unsigned values = walk->rows->values;
    valuing valuing = {walk, task->arrays[values], .size = task->job->arrays[values].size};
    row_walk valued = {task, walk->rows, walk->from, walk->access, fetch_soon, end_piece, &valuing};
    task_access access = {walk->access.reads | SLOT_BIT(values) | SLOT_BIT(set_slot(walk->from)),
                          walk->access.writes & ~SLOT_BIT(set_slot(SET_GIVEN))};
    piece **pieces = NULL;
    uint32_t count = 0;
    TRY(task_to_host(task, access, error));
    TRY(task_fill(task, access.reads | access.writes, error));
    TRY(rows_list_pieces(walk, &pieces, &count, error));
    TRY(task_is_paged(task, values) ? visit_paged(&valuing, valued, pieces, count, error)
                                    : rows_walk(values ? &valued : walk, pieces, count, error));
    weir_tally total = {.least = INFINITY};
    for (uint32_t i = 0; i < count; i++)
        tally_add(&total, &pieces[i]->tally);
    if (tally)
        *tally = total;
    return WEIR_OK;
}
