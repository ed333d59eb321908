/* One queue of transfers over two ways to carry them out. Either makes a single attempt; whatever
 * that left undone, for whatever reason, is done plainly when it is claimed. */
#include "prefetcher.h"

#include "context.h"
#include "fail.h"
#include "team.h"

#include <liburing.h>
#include <stdlib.h>
#include <unistd.h>

#define PREAD_THREADS 3
#define LEAST_OFFLOADED (256 * KIB) /* a smaller transfer would not repay waking a thread */

typedef struct request {
    const file *file;
    uint64_t offset;
    uint8_t *buffer;
    size_t bytes, moved;
    bool writes, finished;
} request;

struct prefetcher {
    weir_context *context;
    /* Requests are numbered as they are added. claimed <= started <= added. */
    uint64_t claimed, started, added;
    request requests[PREFETCH_DEPTH];

    bool has_ring, offloads;
    struct io_uring ring;

    unsigned thread_count;
    bool refused_thread;
    pthread_t threads[PREAD_THREADS];
    pthread_mutex_t lock; /* guards `started`, `taken`, `ending` and the requests' outcomes */
    pthread_cond_t work, outcome;
    uint64_t taken; /* by a thread */
    bool ending;
};

static request *request_at(prefetcher *prefetcher, uint64_t number) {
    return &prefetcher->requests[number % PREFETCH_DEPTH];
}

static weir_status ring_start(prefetcher *prefetcher, weir_error *error) {
    while (prefetcher->started < prefetcher->added) {
        int submitted = io_uring_submit(&prefetcher->ring);
        if (submitted < 0 && submitted != -EINTR)
            return fail_system(error, -submitted, "io_uring", "start a transfer");
        prefetcher->started += (uint64_t)MAX(submitted, 0);
    }
    return WEIR_OK;
}

static weir_status ring_await(prefetcher *prefetcher, const request *wanted, weir_error *error) {
    while (!wanted->finished) {
        struct io_uring_cqe *completion = NULL;
        int result = io_uring_wait_cqe(&prefetcher->ring, &completion);
        if (result == -EINTR || result == -EAGAIN)
            continue;
        if (result < 0)
            return fail_system(error, -result, wanted->file->name, "wait for a transfer");
        request *done = io_uring_cqe_get_data(completion);
        done->moved = (size_t)MAX(completion->res, 0);
        done->finished = true;
        io_uring_cqe_seen(&prefetcher->ring, completion);
    }
    return WEIR_OK;
}

static void *serve(void *argument) {
    prefetcher *prefetcher = argument;
    pthread_mutex_lock(&prefetcher->lock);
    while (!prefetcher->ending) {
        if (prefetcher->taken == prefetcher->started) {
            pthread_cond_wait(&prefetcher->work, &prefetcher->lock);
            continue;
        }
        request *next = request_at(prefetcher, prefetcher->taken++);
        pthread_mutex_unlock(&prefetcher->lock);
        int descriptor = next->file->descriptor;
        ssize_t moved = next->writes
                            ? pwrite(descriptor, next->buffer, next->bytes, (off_t)next->offset)
                            : pread(descriptor, next->buffer, next->bytes, (off_t)next->offset);
        pthread_mutex_lock(&prefetcher->lock);
        next->moved = (size_t)MAX(moved, 0);
        next->finished = true;
        pthread_cond_signal(&prefetcher->outcome);
    }
    pthread_mutex_unlock(&prefetcher->lock);
    return NULL;
}

/* If the system starts no thread, the attempts count as made, having moved nothing. */
static void threads_start(prefetcher *prefetcher) {
    uint64_t wanted = MIN(prefetcher->added - prefetcher->claimed, PREAD_THREADS);
    while (!prefetcher->refused_thread && prefetcher->thread_count < wanted) {
        pthread_t *next = &prefetcher->threads[prefetcher->thread_count];
        prefetcher->refused_thread = team_start_thread(next, serve, prefetcher, NULL) != WEIR_OK;
        prefetcher->thread_count += !prefetcher->refused_thread;
    }
    pthread_mutex_lock(&prefetcher->lock);
    prefetcher->started = prefetcher->added;
    while (prefetcher->thread_count == 0 && prefetcher->taken < prefetcher->started)
        request_at(prefetcher, prefetcher->taken++)->finished = true;
    pthread_cond_broadcast(&prefetcher->work);
    pthread_mutex_unlock(&prefetcher->lock);
}

static void threads_await(prefetcher *prefetcher, const request *wanted) {
    pthread_mutex_lock(&prefetcher->lock);
    while (!wanted->finished)
        pthread_cond_wait(&prefetcher->outcome, &prefetcher->lock);
    pthread_mutex_unlock(&prefetcher->lock);
}

static weir_status open_ring(prefetcher *prefetcher, weir_error *error) {
    weir_context *context = prefetcher->context;
    if (context->options.io == WEIR_IO_PREAD || context->uring_denied)
        return WEIR_OK;
    int result = io_uring_queue_init(PREFETCH_DEPTH, &prefetcher->ring, 0);
    prefetcher->has_ring = result == 0;
    if (prefetcher->has_ring)
        return WEIR_OK;
    char buffer[128];
    const char *reason = strerror_r(-result, buffer, sizeof buffer);
    if (context->options.io == WEIR_IO_URING)
        return weir_fail(error, WEIR_SYSTEM,
                         "io_uring is not available: %s (--io auto falls back to pread)", reason);
    context->uring_denied = true;
    weir_tell(context, WEIR_DETAIL, "io_uring is not available (%s): reading with pread", reason);
    return WEIR_OK;
}

weir_status prefetcher_create(weir_context *context, prefetcher **created, weir_error *error) {
    prefetcher *prefetcher = *created = calloc(1, sizeof *prefetcher);
    if (!prefetcher)
        return fail_allocation(error);
    prefetcher->context = context;
    pthread_mutex_init(&prefetcher->lock, NULL);
    pthread_cond_init(&prefetcher->work, NULL);
    pthread_cond_init(&prefetcher->outcome, NULL);
    weir_status status = open_ring(prefetcher, error);
    if (status != WEIR_OK) {
        prefetcher_free(prefetcher);
        *created = NULL;
    }
    return status;
}

void prefetcher_offload(prefetcher *prefetcher) {
    prefetcher->offloads = true;
}

void prefetcher_free(prefetcher *prefetcher) {
    if (!prefetcher)
        return;
    if (prefetcher->has_ring) {
        for (uint64_t number = prefetcher->claimed; number < prefetcher->started; number++)
            (void)ring_await(prefetcher, request_at(prefetcher, number), NULL);
        io_uring_queue_exit(&prefetcher->ring);
    }
    pthread_mutex_lock(&prefetcher->lock);
    prefetcher->ending = true;
    pthread_cond_broadcast(&prefetcher->work);
    pthread_mutex_unlock(&prefetcher->lock);
    for (unsigned i = 0; i < prefetcher->thread_count; i++)
        pthread_join(prefetcher->threads[i], NULL);
    pthread_mutex_destroy(&prefetcher->lock);
    pthread_cond_destroy(&prefetcher->work);
    pthread_cond_destroy(&prefetcher->outcome);
    free(prefetcher);
}

static void add(prefetcher *prefetcher, request new) {
    request *added = request_at(prefetcher, prefetcher->added++);
    *added = new;
    if (prefetcher->has_ring) {
        struct io_uring_sqe *entry = io_uring_get_sqe(&prefetcher->ring);
        io_uring_prep_rw(new.writes ? IORING_OP_WRITE : IORING_OP_READ, entry, new.file->descriptor,
                         new.buffer, (unsigned)MIN(new.bytes, 1024 * MIB), new.offset);
        io_uring_sqe_set_data(entry, added);
        if (prefetcher->offloads && new.bytes >= LEAST_OFFLOADED)
            io_uring_sqe_set_flags(entry, IOSQE_ASYNC);
    }
}

void prefetcher_read(prefetcher *prefetcher, const file *file, uint64_t offset, void *buffer,
                     size_t bytes) {
    prefetcher->context->bytes_read += bytes;
    add(prefetcher, (request){file, offset, buffer, bytes, .writes = false});
}

void prefetcher_write(prefetcher *prefetcher, const file *file, uint64_t offset, void *buffer,
                      size_t bytes) {
    prefetcher->context->bytes_written += bytes;
    add(prefetcher, (request){file, offset, buffer, bytes, .writes = true});
}

weir_status prefetcher_start(prefetcher *prefetcher, weir_error *error) {
    if (prefetcher->started == prefetcher->added)
        return WEIR_OK;
    if (prefetcher->has_ring)
        return ring_start(prefetcher, error);
    threads_start(prefetcher);
    return WEIR_OK;
}

weir_status prefetcher_claim(prefetcher *prefetcher, weir_error *error) {
    const request *oldest = request_at(prefetcher, prefetcher->claimed);
    if (prefetcher->claimed == prefetcher->started)
        TRY(prefetcher_start(prefetcher, error));
    if (prefetcher->has_ring)
        TRY(ring_await(prefetcher, oldest, error));
    else
        threads_await(prefetcher, oldest);
    prefetcher->claimed++;
    size_t moved = oldest->moved / BUDGET_ALIGNMENT * BUDGET_ALIGNMENT;
    prefetcher->context->file_bytes[oldest->writes] += moved;
    uint64_t offset = oldest->offset + moved;
    uint8_t *rest = oldest->buffer + moved;
    return oldest->writes ? file_write(oldest->file, offset, rest, oldest->bytes - moved, error)
                          : file_read(oldest->file, offset, rest, oldest->bytes - moved, error);
}
