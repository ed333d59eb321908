/* Marking, asking and writing are each a pass of the team over the pages of rows. */
#include "rows.h"

#include "labels.h"

#define AHEAD 8         /* rows between fetching a cache line and using it */
#define NUMBER_BYTES 12 /* in a usual field */

/* Reading rows takes about this much of a worker's stack. */
#define STACK_BYTES (3 * STORE_READ_BYTES)

typedef struct page {
    uint32_t first, count;
    void *values;
    uint32_t *positions;
    name_cursor *cursor;
    pen pen;
} page;

typedef struct question {
    uint32_t position, row, field;
} question;

typedef weir_status page_visitor(rows *rows, page *page, weir_error *error);

struct rows {
    arena arena;
    rows_job job;
    unsigned names; /* in each row: none if the ids are numbers */
    uint32_t page_rows, count;
    unsigned workers;
    page *pages; /* one for each of those */

    name_table table;
    bool holds_all;
    _Atomic uint64_t marked;
    uint32_t common; /* a position that most rows name, such as a giant component's; or WEIR_NONE */
    text_span common_name;
    char *common_room;
    text_shuffle answers; /* field 0 is the label, and the names follow */

    /* The pass at hand. */
    page_visitor *visit;
    const text_window *window;
};

weir_status rows_create(const rows_job *job, rows **created, weir_error *error) {
    weir_graph *graph = job->graph;
    TRY(arena_object(graph->context, sizeof **created, created, error));
    rows *rows = *created;
    rows->job = *job;
    rows->names = graph->header.named ? job->names : 0;
    rows->common = WEIR_NONE;
    rows->table = (name_table){{.context = graph->context}, .graph = graph};
    /* A page's text should fit its pen, or its worker would wait for its turn half way. */
    uint64_t row_bytes = 4 * (uint64_t)NUMBER_BYTES + rows->names * name_table_mean_length(graph);
    if (job->labelled)
        row_bytes += dealers_bytes(&job->labelled->labels, 0) / MAX(graph->header.vertices, 1);
    uint64_t fit = PEN_BYTES / 8 * 7 / row_bytes;
    rows->page_rows = fit >= COLUMN_ROWS - COLUMN_ROWS / 8 ? COLUMN_ROWS : (uint32_t)MAX(fit, 16);
    size_t cursor_bytes = rows->names ? sizeof(name_cursor) : 0;
    uint64_t each = sizeof(page) + cursor_bytes + job->value_bytes +
                    rows->page_rows * sizeof(uint32_t) * rows->names;
    rows->workers =
        team_size(graph->context, budget_spare(graph->context, 0) / (job->by_position ? 2 : 4),
                  each + STACK_BYTES, job->serial ? 1 : job->most_rows / rows->page_rows);
    rows->pages = arena_take(&rows->arena, rows->workers, sizeof(page));
    rows->common_room = arena_take(&rows->arena, rows->names > 0, WEIR_MAX_NAME);
    for (page *page = rows->pages; page && page < rows->pages + rows->workers; page++) {
        page->values = arena_take(&rows->arena, 1, job->value_bytes);
        page->positions = arena_take(&rows->arena, rows->page_rows, rows->names * sizeof(uint32_t));
        page->cursor = arena_take(&rows->arena, 1, cursor_bytes);
        if (page->cursor && rows->names)
            name_cursor_start(page->cursor, graph);
    }
    return arena_check(&rows->arena, error);
}

void rows_free(rows *rows) {
    if (!rows)
        return;
    name_table_close(&rows->table);
    arena_release(&rows->arena);
}

pen *rows_pen(rows *rows, weir_error *error) {
    pen_start(&rows->pages->pen, rows->job.output, rows->job.spell, NULL, error);
    return &rows->pages->pen;
}

bool rows_met_formula(const rows *rows) {
    bool met = false;
    for (const page *page = rows->pages; page < rows->pages + rows->workers; page++)
        met |= page->pen.met_formula;
    return met;
}

/* What a table of names leaves of the budget, for labels or a batch of arcs. */
static uint64_t reserve(const rows *rows) {
    return MAX(rows->arena.context->options.memory / 8, ARRAY_WORKSPACE / 2);
}

weir_status rows_hold_names(rows *rows, bool *costly, weir_error *error) {
    TRY(rows->names ? name_table_load_all(&rows->table, 2 * reserve(rows), error) : WEIR_OK);
    rows->holds_all = rows->table.room != NULL;
    *costly = rows->names && !rows->holds_all;
    return WEIR_OK;
}

static weir_status read_page(rows *rows, page *page, uint64_t first, uint32_t end,
                             weir_error *error) {
    page->first = (uint32_t)first;
    page->count = (uint32_t)MIN(end - first, rows->page_rows);
    return rows->job.read(rows->job.data, page->first, page->count, page->values,
                          rows->names ? page->positions : NULL, error);
}

static weir_status pass_task(team *team, unsigned worker, void *data, weir_error *error) {
    rows *rows = data;
    page *page = &rows->pages[worker];
    pen *pen = &page->pen;
    pen_start(pen, rows->job.output, rows->job.spell, team, error);
    for (uint64_t first; (first = rows->window->first + (pen->ticket = team_claim(team)) *
                                                            rows->page_rows) < rows->window->end;) {
        TRY(team_check(team, error));
        TRY(read_page(rows, page, first, rows->window->end, error));
        TRY(rows->visit(rows, page, error));
    }
    return WEIR_OK;
}

static weir_status pass(rows *rows, page_visitor *visit, const text_window *window,
                        weir_error *error) {
    rows->visit = visit;
    rows->window = window;
    uint64_t pages = divide_up(window->end - window->first, rows->page_rows);
    return team_run(rows->arena.context, (unsigned)clamp(pages, 1, rows->workers), pass_task, rows,
                    error);
}

/* Whether the name at a position must be fetched for a row. */
static bool is_distant(const rows *rows, uint32_t row, uint32_t position) {
    return position != WEIR_NONE && position != rows->common &&
           !(rows->job.by_position && position == row);
}

static weir_status mark_page(rows *rows, page *page, weir_error *error) {
    (void)error;
    const uint32_t *position = page->positions;
    uint64_t marked = 0;
    for (uint32_t i = 0; i < page->count; i++)
        for (unsigned field = 0; field < rows->names; field++, position++) {
            uint32_t later = position[i + 2 * AHEAD < page->count ? 2 * AHEAD * rows->names : 0];
            __builtin_prefetch(&rows->table.places[later == WEIR_NONE ? 0 : later], 1);
            if (is_distant(rows, page->first + i, *position))
                marked += name_table_mark(&rows->table, *position);
        }
    rows->marked += marked;
    return WEIR_OK;
}

static weir_status put_answer(rows *rows, dealer *dealer, question asked, text_span name,
                              weir_error *error) {
    text_record record = {asked.row, (uint16_t)(1 + asked.field), (uint16_t)(name.end - name.start),
                          0};
    return text_shuffle_put(&rows->answers, dealer, record, name.start, error);
}

/* With no bins for questions they are few, and each is answered from the store. */
static weir_status ask(rows *rows, page *page, dealer *dealer, question asked, weir_error *error) {
    text_span name = {0};
    void *room = NULL;
    if (!rows->table.bounds) {
        TRY(names_read(page->cursor, asked.position, asked.position + 1, &name, error));
        return put_answer(rows, dealer, asked, name, error);
    }
    bool *piece = &rows->table.asked[asked.position / CURSOR_NAMES];
    if (!__atomic_load_n(piece, __ATOMIC_RELAXED))
        __atomic_store_n(piece, true, __ATOMIC_RELAXED);
    TRY(dealer_add(dealer, name_table_bin(&rows->table, asked.position), sizeof asked, &room,
                   error));
    memcpy(room, &asked, sizeof asked);
    return WEIR_OK;
}

static weir_status ask_page(rows *rows, page *page, weir_error *error) {
    dealer *dealer =
        dealers_lock(rows->table.bounds ? &rows->table.questions : &rows->answers.dealers);
    const uint32_t *position = page->positions;
    weir_status status = WEIR_OK;
    for (uint32_t row = page->first; row < page->first + page->count; row++)
        for (uint32_t field = 0; field < rows->names && status == WEIR_OK; field++, position++)
            if (is_distant(rows, row, *position))
                status = ask(rows, page, dealer, (question){*position, row, field}, error);
    pthread_mutex_unlock(&dealer->lock);
    return status;
}

static bool is_covered(const name_table *table, uint32_t position) {
    return position >= table->first && position < table->end;
}

static weir_status answer_block(void *data, const uint8_t *records, uint64_t offset, size_t bytes,
                                weir_error *error) {
    (void)offset;
    rows *rows = data;
    const name_table *table = &rows->table;
    const question *questions = (const question *)(const void *)records;
    dealer *dealer = dealers_lock(&rows->answers.dealers);
    weir_status status = WEIR_OK;
    for (size_t i = 0, count = bytes / sizeof *questions; i < count && status == WEIR_OK; i++) {
        uint32_t later = questions[MIN(i + AHEAD, count - 1)].position;
        if (is_covered(table, later))
            __builtin_prefetch(name_table_get(table, later).start);
        if (is_covered(table, questions[i].position))
            status = put_answer(rows, dealer, questions[i],
                                name_table_get(table, questions[i].position), error);
    }
    pthread_mutex_unlock(&dealer->lock);
    return status;
}

static const char nothing[] = "";

static text_span answer_for(const rows *rows, uint32_t row, unsigned field) {
    const text_record *record = text_window_get(rows->window, row, field);
    return record ? text_of(record) : (text_span){nothing, nothing};
}

static void prefetch_names(const rows *rows, const page *page, uint32_t i) {
    for (unsigned field = 0; field < rows->names && i + 2 * AHEAD < page->count; field++) {
        uint32_t near = page->positions[(i + AHEAD) * rows->names + field];
        uint32_t far = page->positions[(i + 2 * AHEAD) * rows->names + field];
        if (!rows->table.room) {
            if (is_distant(rows, page->first + i + AHEAD, near))
                __builtin_prefetch(
                    text_window_get(rows->window, page->first + i + AHEAD, 1 + field));
            continue;
        }
        __builtin_prefetch(&rows->table.places[far == WEIR_NONE ? 0 : far]);
        if (is_distant(rows, page->first + i + AHEAD, near)) {
            text_span name = name_table_get(&rows->table, near);
            __builtin_prefetch(name.start);
            __builtin_prefetch(name.end);
        }
    }
}

static weir_status write_page(rows *rows, page *page, weir_error *error) {
    const uint32_t *position = page->positions;
    row row = {.values = page->values};
    text_span own = {0};
    for (; row.number < page->count && page->pen.status == WEIR_OK; row.number++) {
        uint32_t number = page->first + row.number;
        prefetch_names(rows, page, row.number);
        if (rows->names && rows->job.by_position)
            TRY(names_read(page->cursor, number, page->first + page->count, &own, error));
        for (unsigned field = 0; field < rows->names; field++, position++)
            row.names[field] = !is_distant(rows, number, *position)
                                   ? (*position == rows->common ? rows->common_name : own)
                               : rows->table.room ? name_table_get(&rows->table, *position)
                                                  : answer_for(rows, number, 1 + field);
        if (rows->job.labelled)
            row.label = answer_for(rows, number, LABEL_FIELD);
        rows->job.write(rows->job.data, &row, &page->pen);
    }
    TRY(rows->job.output ? pen_end_turn(&page->pen) : page->pen.status);
    return page == rows->pages && rows->job.stage
               ? weir_report_progress(rows->arena.context, rows->job.stage,
                                      page->first / (double)rows->count, error)
               : WEIR_OK;
}

static weir_status write_window(void *rows, const text_window *window, weir_error *error) {
    return pass(rows, write_page, window, error);
}

/* A majority vote among the last names of the rows in a page from the middle. */
static weir_status find_common(rows *rows, weir_error *error) {
    page *page = rows->pages;
    uint32_t leader = WEIR_NONE, lead = 0;
    rows->common = WEIR_NONE;
    TRY(read_page(rows, page, rows->count / 2, rows->count, error));
    for (uint32_t i = 1; i <= page->count; i++) {
        uint32_t position = page->positions[i * rows->names - 1];
        if (is_distant(rows, page->first + i - 1, position)) {
            leader = lead > 0 ? leader : position;
            lead += position == leader ? 1 : UINT32_MAX;
        }
    }
    text_span name = {nothing, nothing};
    TRY(lead > 0 ? names_read(page->cursor, leader, leader + 1, &name, error) : WEIR_OK);
    rows->common = lead > 0 ? leader : WEIR_NONE;
    rows->common_name = (text_span){
        rows->common_room, mempcpy(rows->common_room, name.start, (size_t)(name.end - name.start))};
    return WEIR_OK;
}

static weir_status write_rows(rows *rows, weir_error *error) {
    const weir_graph *graph = rows->job.graph;
    name_table *table = &rows->table;
    const text_window all = {.end = rows->count};
    uint64_t asked =
        rows->names ? (uint64_t)rows->count * (rows->names - rows->job.by_position) : 0;
    bool few = asked * RANDOM_READ_BYTES < store_bytes(graph, SECTION_NAMES);
    if (asked > 0 && !few && !table->room) {
        TRY(find_common(rows, error));
        TRY(name_table_take_sparse(table, reserve(rows), error));
        TRY(table->room ? pass(rows, mark_page, &all, error) : WEIR_OK);
        TRY(table->room ? name_table_load_marked(table, atomic_exchange(&rows->marked, 0), error)
                        : WEIR_OK);
    }
    asked = table->room ? 0 : asked;
    if (asked == 0 && !rows->job.labelled)
        return write_window(rows, &all, error);

    uint64_t bytes = asked * (sizeof(text_record) + name_table_mean_length(graph));
    if (rows->job.labelled)
        bytes += dealers_bytes(&rows->job.labelled->labels, 0);
    rows->answers.end = rows->count;
    rows->answers.fields = asked > 0 ? 1 + rows->names : 1;
    TRY(text_shuffle_open(&rows->answers, bytes, error));
    TRY(rows->job.labelled ? labels_put(rows->job.labelled, &rows->answers, error) : WEIR_OK);
    if (asked > 0 && !few) {
        table->asked = arena_take(&table->arena, graph->header.vertices / CURSOR_NAMES + 1, 1);
        TRY(name_table_open_questions(table, error));
    }
    TRY(asked > 0 ? pass(rows, ask_page, &all, error) : WEIR_OK);
    if (asked > 0 && !few) {
        TRY(name_table_answer(table, answer_block, rows, error));
        name_table_close(table);
    }
    return text_shuffle_visit(&rows->answers, write_window, rows, error);
}

weir_status rows_write(rows *rows, uint32_t count, weir_error *error) {
    rows->count = count;
    rows->answers = (text_shuffle){.arena.context = rows->arena.context};
    weir_status status = count > 0 ? write_rows(rows, error) : WEIR_OK;
    text_shuffle_close(&rows->answers);
    if (!rows->holds_all)
        name_table_close(&rows->table);
    return status;
}
