/* Reads text in chunks of whole lines. What follows a chunk's last line end opens the next one. */
#include "text.h"

#include "context.h"
#include "disk_watch.h"
#include "fail.h"
#include "source.h"
#include "team.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* With room for a missing last line end, and for loads past it. */
#define BUFFER_BYTES (TEXT_CHUNK + 16)

/* Reading takes turns, so more workers than this would only wait. */
#define MOST_WORKERS 32

typedef struct text_worker {
    char *buffer;
    uint64_t ticket; /* of its last chunk */
    weir_error failure;
} text_worker;

typedef struct text_job {
    text_file *text;
    text_worker *workers;
    text_visitor *visitor;
    void *data;
} text_job;

weir_status text_fail(const text_file *text, uint64_t line, weir_error *error, const char *format,
                      ...) {
    char cause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (text->binary)
        return weir_fail(error, WEIR_BAD_INPUT, "%s: %s", text->name, cause);
    return weir_fail(error, WEIR_BAD_INPUT, "%s:%" PRIu64 ": %s", text->name, line, cause);
}

static uint64_t count_lines(text_chunk chunk) {
    uint64_t lines = 0;
    for (const char *block = chunk.next; block < chunk.end;) {
        /* A count that fits in a byte lets the compiler test a vector of bytes at once. */
        size_t bytes = MIN((size_t)(chunk.end - block), 224);
        uint8_t ends = 0;
        for (size_t i = 0; i < bytes; i++)
            ends += (uint8_t)((block[i] == '\n') | ((block[i] == '\r') & (block[i + 1] != '\n')));
        lines += ends;
        block += bytes;
    }
    return lines;
}

static void keep_from(text_file *text, const char *start, const char *end, uint64_t line) {
    text->pending_bytes = (size_t)(end - start);
    memmove(text->pending, start, text->pending_bytes);
    text->line = line;
}

/* Adds to the `*bytes` in a buffer until it is full or the file ends. */
static weir_status fill(text_file *text, char *buffer, size_t *bytes, weir_error *error) {
    if (text->ended || *bytes == TEXT_CHUNK)
        return WEIR_OK;
    source *source = text->source;
    size_t added = 0;
    weir_status status = source_read(source, buffer + *bytes, TEXT_CHUNK - *bytes, &added, error);
    *bytes += added;
    if (status != WEIR_OK && text->binary)
        return source_fail(source, text->name, error);
    if (status == WEIR_BAD_INPUT) {
        uint64_t lines = count_lines((text_chunk){.next = buffer, .end = buffer + *bytes});
        return text_fail(text, text->line + lines, error, "%s", source->failure.message);
    }
    TRY(status);
    text->ended = *bytes < TEXT_CHUNK;
    if (text->ended && !text->binary && (*bytes > 0 ? buffer[*bytes - 1] != '\n' : text->resumes))
        buffer[(*bytes)++] = '\n';
    return WEIR_OK;
}

static text_chunk whole_lines(const text_file *text, const char *buffer, size_t bytes) {
    const char *end = buffer + bytes;
    if (bytes > 0 && end[-1] == '\r') /* its LF may be still to come */
        end--;
    while (end > buffer && !is_line_end(end[-1]))
        end--;
    return (text_chunk){.next = buffer, .end = end, .line = text->line};
}

static weir_status cut_chunk(const text_file *text, const char *buffer, size_t bytes,
                             text_chunk *chunk, weir_error *error) {
    *chunk = whole_lines(text, buffer, bytes);
    if (text->ended)
        return WEIR_OK;
    if (chunk->end > buffer && text->end_of_rows) {
        chunk->end = text->end_of_rows(*chunk, text->separator);
        if (chunk->end == buffer)
            return text_fail(text, text->line, error,
                             "a quote that opens in this row is not closed within %" PRIu64 " KiB",
                             TEXT_CHUNK / KIB);
    } else if (chunk->end == buffer && text->long_lines) {
        chunk->continues = true;
        for (chunk->end = buffer + bytes; chunk->end > buffer && !is_blank(chunk->end[-1]);)
            chunk->end--;
    }
    if (chunk->end == buffer)
        return text_fail(text, text->line, error,
                         "the line is past the limit of %" PRIu64
                         " KiB (write one edge or id a line)",
                         TEXT_CHUNK / KIB);
    return WEIR_OK;
}

weir_status text_open(text_file *text, source *source, const char *name, weir_error *error) {
    weir_context *context = source->arena.context;
    *text = (text_file){{.context = context}, source, name, .locale = context->c_locale, .line = 1};
    text->pending = arena_take(&text->arena, BUFFER_BYTES, 1);
    return arena_check(&text->arena, error);
}

static weir_status report_progress(const text_file *text, double fraction, weir_error *error) {
    const lineup_place *place = text->place;
    if (place && place->worker > 0)
        return WEIR_OK;
    fraction = place ? ((double)place->number + MAX(fraction, 0)) / (double)place->count : fraction;
    disk_watch_progress(text->watch, fraction);
    return weir_report_progress(text->arena.context, "reading", fraction, error);
}

weir_status text_load(text_file *text, weir_error *error) {
    return fill(text, text->pending, &text->pending_bytes, error);
}

text_chunk text_opening(const text_file *text) {
    return whole_lines(text, text->pending, text->pending_bytes);
}

weir_status text_peek(text_file *text, text_chunk *chunk, weir_error *error) {
    TRY(weir_check_cancelled(text->arena.context, error));
    TRY(text_load(text, error));
    return cut_chunk(text, text->pending, text->pending_bytes, chunk, error);
}

void text_skip_to(text_file *text, text_chunk rest) {
    keep_from(text, rest.next, text->pending + text->pending_bytes, rest.line);
}

weir_status text_skip_lines(text_file *text, uint64_t count, weir_error *error) {
    for (text_chunk chunk; text->line <= count; text_skip_to(text, chunk)) {
        TRY(text_peek(text, &chunk, error));
        if (chunk.next == chunk.end)
            return text_fail(text, text->line, error,
                             "the file ends within the %" PRIu64 " lines of --skip-lines", count);
        while (chunk.line <= count && text_next_line(&chunk, NULL))
            continue;
    }
    return WEIR_OK;
}

bool text_next_line(text_chunk *chunk, text_line *line) {
    if (chunk->next == chunk->end)
        return false;
    const char *end = chunk->continues ? chunk->end : chunk->next;
    while (!chunk->continues && !is_line_end(*end))
        end++;
    if (line)
        *line = (text_line){{chunk->next, end}, chunk->line};
    chunk->line += !chunk->continues;
    chunk->next = chunk->continues ? end : past_line_end(end);
    return true;
}

text_line first_line(text_chunk at) {
    text_line line = {{at.next, at.next}, at.line};
    text_next_line(&at, &line);
    return line;
}

unsigned text_workers(const text_file *text, uint64_t each) {
    weir_context *context = text->arena.context;
    uint64_t size = text->source->size, chunks = text->ended || text->place ? 1
                                                 : size ? divide_up(size, TEXT_CHUNK)
                                                        : MOST_WORKERS;
    return team_size(context, budget_spare(context, MIB), each + BUFFER_BYTES + BUDGET_ALIGNMENT,
                     MIN(chunks, MOST_WORKERS));
}

static weir_status take_chunk(text_file *text, char *buffer, text_chunk *chunk, weir_error *error) {
    size_t bytes = text->pending_bytes;
    memcpy(buffer, text->pending, bytes);
    TRY(fill(text, buffer, &bytes, error));
    *chunk = (text_chunk){.next = buffer, .end = buffer + bytes};
    text->pending_bytes = 0;
    if (text->binary)
        return WEIR_OK;
    TRY(cut_chunk(text, buffer, bytes, chunk, error));
    text->resumes = chunk->continues;
    keep_from(text, chunk->end, buffer + bytes, text->line + count_lines(*chunk));
    return WEIR_OK;
}

/* A worker never gives up a chunk that it has read, so when one fails, any failure earlier in the
 * file is found too. */
static weir_status visit_chunks(team *team, unsigned worker, void *data, weir_error *error) {
    const text_job *job = data;
    text_file *text = job->text;
    text_worker *own = &job->workers[worker];
    for (;;) {
        TRY(team_check(team, error));
        own->ticket = team_claim(team);
        TRY(team_await_turn(team, own->ticket, error));
        text_chunk chunk;
        if (take_chunk(text, own->buffer, &chunk, &own->failure) != WEIR_OK)
            return fail_with(error, &own->failure);
        double fraction = source_fraction(text->source);
        team_pass_turn(team);
        if (chunk.next == chunk.end)
            return WEIR_OK;
        if (job->visitor(job->data, worker, chunk, &own->failure) != WEIR_OK)
            return fail_with(error, &own->failure);
        if (worker == 0)
            TRY(report_progress(text, fraction, error));
    }
}

static weir_status visit_in_lineup(const text_job *job, weir_error *error) {
    text_file *text = job->text;
    lineup_let_next_begin(text->place);
    for (text_chunk chunk;;) {
        TRY(lineup_check(text->place, error));
        TRY(take_chunk(text, job->workers->buffer, &chunk, error));
        if (chunk.next == chunk.end)
            break;
        TRY(job->visitor(job->data, 0, chunk, error));
        TRY(report_progress(text, source_fraction(text->source), error));
    }
    lineup_await_earlier(text->place);
    return WEIR_OK;
}

weir_status text_visit(text_file *text, unsigned workers, text_visitor *visitor, void *data,
                       weir_error *error) {
    text_job job = {text, arena_take(&text->arena, workers, sizeof(text_worker)), visitor, data};
    char *buffers = arena_take(&text->arena, workers, BUFFER_BYTES);
    TRY(arena_check(&text->arena, error));
    for (unsigned i = 0; i < workers; i++)
        job.workers[i].buffer = buffers + i * BUFFER_BYTES;

    text->skipped = text->line - 1;
    if (text->place)
        return visit_in_lineup(&job, error);
    weir_status status = team_run(text->arena.context, workers, visit_chunks, &job, error);
    const text_worker *earliest = NULL;
    for (const text_worker *worker = job.workers; worker < job.workers + workers; worker++)
        if (worker->failure.status != WEIR_OK && (!earliest || worker->ticket < earliest->ticket))
            earliest = worker;
    return earliest ? fail_with(error, &earliest->failure) : status;
}
