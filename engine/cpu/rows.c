/* Cutting the vertices into pieces, bringing a piece's pages to a worker, and decoding its rows.
 * A worker that has to wait for the disk starts the reads of its next piece first. */
#include "rows.h"

#include "fail.h"
#include "graph_cache.h"
#include "team.h"

#include <math.h>

#define OWN_ROOM 32768 /* neighbours; longer rows take turns in arrays that the workers share */
#define WORKER_ROWS 64 /* the fewest that repay another worker */

typedef struct row_arrays {
    uint32_t *neighbours, *merged;
    double *weights;
    void *values;
} row_arrays;

/* The pages of one piece. Each side has its share of the places. */
typedef struct tray {
    piece *piece;
    uint32_t first_pages[LIST_SIDES];
    const uint8_t *pages[PIECE_PAGES];
    uint8_t *copies; /* of those that were not cached */
    bool reads;
} tray;

typedef struct row_worker {
    _Alignas(64) row_arrays arrays;
    tray trays[2];
    row row;
} row_worker;

struct row_reader {
    piece *pieces, **listed;
    uint32_t *span_pieces; /* the first of each span, and then their number */
    const list_index *indexes[LIST_SIDES];
    bool is_cut;
    uint32_t side_pages; /* in a tray */
    uint64_t room, longest;
    row_worker *workers;
    row_arrays shared;
    pthread_mutex_t lock; /* on those */
};

static unsigned all_sides(const weir_task *task) {
    unsigned sides = 0;
    EACH_ROWS (rows, task)
        sides |= list_sides(task->graph, rows->along);
    return sides;
}

uint64_t rows_longest(const weir_task *task) {
    const weir_graph_info *info = &task->graph->info;
    uint64_t longest = 0;
    EACH_ROWS (rows, task) {
        unsigned sides = list_sides(task->graph, rows->along);
        longest = MAX(longest, (uint64_t)(sides >> OUT_LISTS & 1) * info->largest_out_degree +
                                   (uint64_t)(sides >> IN_LISTS & 1) * info->largest_in_degree);
    }
    return longest;
}

/* Any two cuts that one side causes pass its share of a tray. */
uint64_t rows_most_pieces(const weir_task *task) {
    uint64_t pages =
        (uint64_t)list_pages(task->graph, OUT_LISTS) + list_pages(task->graph, IN_LISTS);
    return divide_up(task->graph->header.vertices, SPAN_VERTICES) +
           2 * (pages / (PIECE_PAGES / LIST_SIDES) + LIST_SIDES);
}

static uint64_t take_arrays(const weir_task *task, arena *arena, row_arrays *arrays,
                            uint64_t room) {
    uint64_t merges = 0, weights = 0, value_size = 0;
    EACH_ROWS (rows, task) {
        merges |= rows->distinct && list_sides(task->graph, rows->along) == BOTH_SIDES;
        weights |= rows->weights;
        value_size = MAX(value_size, task->job->arrays[rows->values].size);
    }
    room += RUN_ROOM;
    const arena_part parts[] = {{&arrays->neighbours, room * sizeof(uint32_t)},
                                {&arrays->merged, merges * room * sizeof(uint32_t)},
                                {&arrays->weights, weights * room * sizeof(double)},
                                {&arrays->values, room * value_size}};
    return arena_take_parts(arena, parts, LENGTH(parts));
}

uint64_t rows_take(weir_task *task, arena *arena, unsigned workers) {
    struct row_reader made = {.room = MIN(rows_longest(task), OWN_ROOM),
                              .longest = rows_longest(task),
                              .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!all_sides(task))
        return 0;
    made.side_pages = PIECE_PAGES / (all_sides(task) == BOTH_SIDES ? LIST_SIDES : 1);
    const uint64_t tray_bytes = (uint64_t)PIECE_PAGES * PAGE_BYTES;
    const arena_part parts[] = {
        {&task->rows, sizeof made},
        {&made.pieces, rows_most_pieces(task) * sizeof(piece)},
        {&made.listed, rows_most_pieces(task) * sizeof(piece *)},
        {&made.span_pieces, (task->sets->span_count + UINT64_C(1)) * sizeof(uint32_t)},
        {&made.workers, workers * sizeof(row_worker)}};
    uint64_t bytes = arena_take_parts(arena, parts, LENGTH(parts));
    if (made.longest > made.room)
        bytes += take_arrays(task, arena, &made.shared, made.longest);
    for (unsigned i = 0; i < workers; i++) {
        row_worker unused, *worker = made.workers ? &made.workers[i] : &unused;
        const arena_part trays[] = {{&worker->trays[0].copies, tray_bytes},
                                    {&worker->trays[1].copies, tray_bytes}};
        bytes += take_arrays(task, arena, &worker->arrays, made.room) +
                 arena_take_parts(arena, trays, LENGTH(trays));
    }
    if (arena && task->rows)
        *task->rows = made;
    return bytes;
}

static weir_status cut(const weir_task *task, struct row_reader *reader, weir_error *error) {
    uint32_t vertices = task->graph->header.vertices, count = 0;
    for (list_side side = 0; side < LIST_SIDES; side++)
        if (all_sides(task) >> side & 1)
            TRY(graph_cache_index(task->cache, side, &reader->indexes[side], error));
    for (uint32_t first = 0, end; first < vertices; first = end) {
        end = MIN(first | (SPAN_VERTICES - 1), vertices - 1) + 1;
        for (list_side side = 0; side < LIST_SIDES; side++) {
            const list_index *index = reader->indexes[side];
            uint64_t past =
                index ? (uint64_t)list_first_page(index, first) + reader->side_pages : 0;
            if (index && past < index->pages)
                end = MIN(end, MAX(index->entries[past].first, first + 1));
        }
        reader->pieces[count++] = (piece){first, .end = end};
        reader->span_pieces[first / SPAN_VERTICES + 1] = count;
    }
    reader->is_cut = true;
    return WEIR_OK;
}

static const vertex_set *set_of(const row_walk *walk) {
    return walk->from ? &walk->task->sets[walk->from] : NULL;
}

weir_status rows_list_pieces(const row_walk *walk, piece ***pieces, uint32_t *count,
                             weir_error *error) {
    const weir_task *task = walk->task;
    const vertex_set *set = set_of(walk);
    struct row_reader *reader = task->rows;
    TRY(reader->is_cut ? WEIR_OK : cut(task, reader, error));
    *pieces = reader->listed;
    *count = 0;
    for (uint32_t i = 0, spans = task_list_spans(task, set); i < spans; i++)
        for (piece *piece = reader->pieces + reader->span_pieces[task->spans[i]];
             piece < reader->pieces + reader->span_pieces[task->spans[i] + 1]; piece++)
            if (!set || vertex_set_next_word(set, piece->first, piece->end) < piece->end)
                reader->listed[(*count)++] = piece;
    return WEIR_OK;
}

/* A worker's part in a walk. Its walker counts every page from the start of the out-lists. */
typedef struct reading {
    const row_walk *walk;
    struct row_reader *reader;
    row_worker *own;
    walker *walker;
    unsigned sides;
    row *row;
    bool is_long; /* the row is in the shared arrays */
} reading;

static size_t place_in_tray(const reading *reading, const tray *tray, list_side side,
                            uint32_t page) {
    return side * (PIECE_PAGES - reading->reader->side_pages) + (page - tray->first_pages[side]);
}

static weir_status copy_to_tray(walker *walker, const uint8_t *bytes, page_stop stop,
                                weir_error *error) {
    (void)error;
    const tray *tray = (const struct tray *)walker->data + stop.token / PIECE_PAGES;
    memcpy(tray->copies + (size_t)(stop.token % PIECE_PAGES) * PAGE_BYTES, bytes, PAGE_BYTES);
    return WEIR_OK;
}

/* Asks for as many of a side's pages from `first` as the tray takes, if they have members. */
static weir_status want_pages(const reading *reading, tray *tray, list_side side, uint32_t first,
                              weir_error *error) {
    const list_index *index = reading->reader->indexes[side];
    const vertex_set *set = set_of(reading->walk);
    const piece *piece = tray->piece;
    walker *walker = reading->walker;
    const store_header *header = &walker->graph->header;
    uint64_t start = header->sections[lists_section(side)].first_page;
    tray->first_pages[side] = first;
    for (uint32_t page = first;
         page - first < reading->reader->side_pages && index->entries[page].first < piece->end;
         page++) {
        uint32_t end = MIN(index->entries[page].last + 1, piece->end);
        if (set && vertex_set_next(set, MAX(index->entries[page].first, piece->first), end) >= end)
            continue;
        size_t place = place_in_tray(reading, tray, side, page);
        if ((tray->pages[place] = page_cache_find(walker->cache, start + page)))
            continue;
        tray->pages[place] = tray->copies + place * PAGE_BYTES;
        tray->reads = true;
        page_stop stop = {(uint32_t)(start + page - header->sections[SECTION_LISTS].first_page),
                          (uint32_t)((size_t)(tray - reading->own->trays) * PIECE_PAGES + place),
                          list_page_worth(index, page, walker->cache->roomy)};
        TRY(walker_want(walker, stop, error));
    }
    return WEIR_OK;
}

static weir_status refuse_page(const reading *reading, list_side side, uint32_t page,
                               weir_error *error) {
    reading->walker->section = lists_section(side);
    return walker_fail_list(reading->walker, page, error);
}

static row_arrays arrays_of(const reading *reading) {
    return reading->is_long ? reading->reader->shared : reading->own->arrays;
}

static void move_to_shared(reading *reading, bool weights) {
    const row_arrays *own = &reading->own->arrays, *shared = &reading->reader->shared;
    pthread_mutex_lock(&reading->reader->lock);
    reading->is_long = true;
    memcpy(shared->neighbours, own->neighbours, reading->row->list.count * sizeof(uint32_t));
    if (weights)
        memcpy(shared->weights, own->weights, reading->row->list.count * sizeof(double));
}

/* Adds a side's list, which begins at `page` if there is one, to the row. */
TEMPLATE weir_status decode_side(reading *reading, tray *tray, list_side side, uint32_t page,
                                 bool weights, weir_error *error) {
    const struct row_reader *reader = reading->reader;
    const list_index *index = reader->indexes[side];
    row *row = reading->row;
    for (; list_page_has(index, page, row->vertex); page++) {
        if (page - tray->first_pages[side] == reader->side_pages) {
            TRY(want_pages(reading, tray, side, page, error));
            TRY(walker_finish(reading->walker, error));
        }
        list_reader list;
        if (!list_start(&list, tray->pages[place_in_tray(reading, tray, side, page)],
                        index->entries[page], row->vertex))
            return refuse_page(reading, side, page, error);
        for (size_t run = 0; list.next < list.end;) {
            row_arrays arrays = arrays_of(reading);
            if (!list_read_run(&list, reading->walker->decode,
                               reading->walker->graph->header.vertices,
                               arrays.neighbours + row->list.count,
                               weights ? arrays.weights + row->list.count : NULL, &run) ||
                (row->list.count += run) > reader->longest)
                return refuse_page(reading, side, page, error);
            if (row->list.count > reader->room && !reading->is_long)
                move_to_shared(reading, weights);
        }
    }
    return WEIR_OK;
}

/* Merges the rising lists before and after `middle`. With only one, it works in place. */
static void keep_distinct(row *row, row_arrays arrays, size_t middle, bool weights) {
    const uint32_t *out = arrays.neighbours, *out_end = out + middle;
    const uint32_t *in = out_end, *in_end = out + row->list.count;
    uint32_t *merged = out < out_end && in < in_end ? arrays.merged : arrays.neighbours;
    size_t count = 0;
    for (uint32_t last = WEIR_NONE; out < out_end || in < in_end;) {
        uint32_t one = out < out_end ? *out : WEIR_NONE, other = in < in_end ? *in : WEIR_NONE;
        uint32_t next = merged[count] = MIN(one, other);
        if (weights)
            arrays.weights[count] = one == other ? 2 : 1;
        out += one == next;
        in += other == next;
        count += next != last && next != row->vertex;
        last = next;
    }
    row->list.count = count;
    row->list.neighbours = merged;
}

static weir_status visit_row(reading *reading, tray *tray, uint32_t pages[LIST_SIDES],
                             weir_error *error) {
    const row_walk *walk = reading->walk;
    const weir_rows *rows = walk->rows;
    row *row = reading->row;
    size_t middle = row->list.count = 0;
    for (list_side side = 0; side < LIST_SIDES; side++) {
        middle = row->list.count;
        if (!(reading->sides >> side & 1))
            continue;
        while (reading->reader->indexes[side]->entries[pages[side]].last < row->vertex)
            pages[side]++;
        TRY(rows->weights && !rows->distinct
                ? decode_side(reading, tray, side, pages[side], true, error)
                : decode_side(reading, tray, side, pages[side], false, error));
    }
    row_arrays arrays = arrays_of(reading);
    reading->walker->arcs += row->list.count;
    row->list.neighbours = arrays.neighbours;
    row->list.weights = rows->weights ? arrays.weights : NULL;
    row->list.values = rows->values ? arrays.values : NULL;
    if (rows->distinct)
        keep_distinct(row, arrays, middle, rows->weights);
    return walk->visit ? walk->visit(walk, row, error) : WEIR_OK;
}

static weir_status visit_piece(reading *reading, tray *tray, weir_error *error) {
    const row_walk *walk = reading->walk;
    row *row = reading->row;
    piece *piece = row->piece = tray->piece;
    uint32_t *members = walk->task->members + row->list.worker * WORKER_MEMBERS;
    uint32_t count = vertex_set_list(set_of(walk), piece->first, piece->end, members);
    uint32_t pages[LIST_SIDES] = {tray->first_pages[OUT_LISTS], tray->first_pages[IN_LISTS]};
    row->visit = (weir_visit){.state = walk->task->state, .least = INFINITY};
    row->place = row->given = 0;
    for (uint32_t i = 0; i < count; i++) {
        row->vertex = members[i];
        weir_status status = visit_row(reading, tray, pages, error);
        if (reading->is_long)
            pthread_mutex_unlock(&reading->reader->lock);
        reading->is_long = false;
        TRY(status);
    }
    TRY(walk->end_piece ? walk->end_piece(walk, row, error) : WEIR_OK);
    piece->tally = (weir_tally){row->given, .least = row->visit.least};
    memcpy(piece->tally.sums, row->visit.sums, sizeof piece->tally.sums);
    return WEIR_OK;
}

typedef struct walking {
    const row_walk *walk;
    piece **pieces;
    uint32_t count;
} walking;

/* Leaves the tray with no piece if none is left. */
static weir_status fill_tray(team *team, const walking *walking, const reading *reading, tray *tray,
                             weir_error *error) {
    uint64_t ticket = team_claim(team);
    tray->piece = ticket < walking->count ? walking->pieces[ticket] : NULL;
    tray->reads = false;
    for (list_side side = 0; side < LIST_SIDES && tray->piece; side++)
        if (reading->sides >> side & 1)
            TRY(want_pages(reading, tray, side,
                           list_first_page(reading->reader->indexes[side], tray->piece->first),
                           error));
    return tray->reads ? walker_start(reading->walker, error) : WEIR_OK;
}

static weir_status walk_task(team *team, unsigned worker, void *data, weir_error *error) {
    const walking *walking = data;
    const weir_task *task = walking->walk->task;
    weir_context *context = task->arena.context;
    row_worker *own = &task->rows->workers[worker];
    reading reading = {walking->walk,
                       task->rows,
                       own,
                       &task->walkers[worker],
                       list_sides(task->graph, walking->walk->rows->along),
                       .row = &own->row};
    own->row.list.worker = worker;
    reading.walker->section = SECTION_LISTS;
    reading.walker->visit = copy_to_tray;
    reading.walker->data = reading.own->trays;
    tray *now = &reading.own->trays[0], *next = &reading.own->trays[1];
    TRY(fill_tray(team, walking, &reading, now, error));
    while (now->piece) {
        bool reads_ahead = now->reads;
        TRY(team_check(team, error));
        TRY(worker ? WEIR_OK
                   : weir_report_progress(context, task->job->name,
                                          task->progress + task->round_share * now->piece->first /
                                                               task->graph->header.vertices,
                                          error));
        TRY(walker_finish(reading.walker, error));
        TRY(reads_ahead ? fill_tray(team, walking, &reading, next, error) : WEIR_OK);
        TRY(visit_piece(&reading, now, error));
        TRY(reads_ahead ? WEIR_OK : fill_tray(team, walking, &reading, next, error));
        tray *done = now;
        now = next;
        next = done;
    }
    context->arcs += reading.walker->arcs;
    reading.walker->arcs = 0;
    return WEIR_OK;
}

weir_status rows_walk(const row_walk *walk, piece **pieces, uint32_t count, weir_error *error) {
    weir_task *task = walk->task;
    const vertex_set *set = set_of(walk);
    task_access access = {walk->access.reads | SLOT_BIT(set_slot(walk->from)), walk->access.writes};
    uint64_t rows = walk->from ? task->counts[walk->from] : task->graph->header.vertices;
    /* A few rows in as many pieces are those of hubs. */
    unsigned workers = (unsigned)clamp(MAX(rows / WORKER_ROWS, count / 4), 1, task->plan.workers);
    TRY(graph_cache_start_step(task->cache, task->walkers, task->plan.workers, error));
    uint32_t spans = task->pager ? task_list_spans(task, set) : 0, span = 0, end = 0;
    for (walking part = {walk, pieces, count}; count > 0; part.pieces += part.count) {
        if (task->pager) {
            while (task->spans[span] < part.pieces[0]->first / SPAN_VERTICES)
                span++;
            TRY(task_hold_spans(task, set, access, span, spans, &end, error));
            for (part.count = 1; part.count < count; part.count++)
                if (part.pieces[part.count]->first / SPAN_VERTICES > task->spans[end - 1])
                    break;
        }
        TRY(team_offer(task->arena.context, MIN(workers, part.count), walk_task, &part, error));
        count -= part.count;
    }
    return WEIR_OK;
}
