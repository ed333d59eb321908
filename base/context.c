/* Making a context, taking turns on it, and passing news to its callbacks. */
#include "context.h"

#include "errand.h"
#include "fail.h"
#include "machine.h"
#include "team.h"

#include <iconv.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define PROGRESS_INTERVAL 0.1 /* seconds */

const char *weir_version(void) {
    return WEIR_VERSION;
}

static weir_status check_encoding(const char *encoding, weir_error *error) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return errno == EINVAL
                   ? weir_fail(error, WEIR_BAD_ARGUMENT,
                               "unknown encoding \"%s\" (iconv --list names them)", encoding)
                   : fail_system(error, errno, encoding, "convert text");
    (void)iconv_close(converter);
    return WEIR_OK;
}

/* Where addresses are limited, threads may reserve a quarter of them, however many were asked for.
 * The budget leaves half of the rest for arrays on disk, which reserve addresses too. */
static void fit_to_machine(weir_context_options *options) {
    uint64_t addresses = machine_addresses();
    uint64_t wanted = options->threads ? options->threads : machine_cpus("");
    options->threads = (uint32_t)clamp(1 + addresses / 4 / TEAM_WORKER_ADDRESSES, 1,
                                       MIN(wanted, WEIR_MAX_THREADS));
    if (!options->memory) {
        uint64_t unreserved = addresses - (options->threads - 1) * TEAM_WORKER_ADDRESSES;
        uint64_t available = machine_memory("");
        options->memory = MAX(MIN(available, unreserved) / 2, BUDGET_FLOOR);
    }
}

static weir_status resolve(weir_context_options *options, weir_error *error) {
    TRY(weir_check_reserved(options->reserved, sizeof options->reserved, "weir_context_options",
                            error));
    if (options->threads > WEIR_MAX_THREADS)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "%u threads are more than the limit of %d",
                         options->threads, WEIR_MAX_THREADS);
    if (options->io > WEIR_IO_PREAD || options->simd > WEIR_SIMD_AVX512 ||
        options->device > WEIR_DEVICE_SIM)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "unknown `io`, `simd` or `device` option");
    if (options->encoding)
        TRY(check_encoding(options->encoding, error));
    if (options->simd == WEIR_SIMD_AUTO)
        options->simd = machine_fastest_simd();
    if (!machine_runs(options->simd))
        return weir_fail(error, WEIR_BAD_ARGUMENT,
                         "this CPU has no %s (--simd auto takes the best it has)",
                         options->simd == WEIR_SIMD_AVX2 ? "AVX2" : "AVX-512");
    fit_to_machine(options);
    return WEIR_OK;
}

weir_status context_create(const weir_context_options *options, weir_context **context,
                           weir_error *error) {
    *context = NULL;
    weir_context_options resolved = options ? *options : (weir_context_options){0};
    TRY(resolve(&resolved, error));
    const char **strings[] = {&resolved.scratch, &resolved.kernel_cache, &resolved.checkpoint,
                              &resolved.encoding};
    size_t bytes = sizeof **context;
    for (size_t i = 0; i < LENGTH(strings); i++) {
        if (*strings[i] && !**strings[i])
            return weir_fail(
                error, WEIR_BAD_ARGUMENT,
                "`scratch`, `kernel_cache`, `checkpoint` or `encoding` is empty (NULL is none)");
        bytes += *strings[i] ? strlen(*strings[i]) + 1 : 0;
    }
    weir_context *made = calloc(1, bytes);
    if (!made)
        return fail_allocation(error);
    char *copy = (char *)(made + 1);
    for (size_t i = 0; i < LENGTH(strings); i++)
        if (*strings[i]) {
            bytes = strlen(*strings[i]) + 1;
            *strings[i] = memcpy(copy, *strings[i], bytes);
            copy += bytes;
        }
    made->options = resolved;
    if (options && options->threads > resolved.threads)
        weir_tell(made, WEIR_WARNING,
                  "using %u of %u threads: ulimit -v or -d leaves no room for more",
                  resolved.threads, options->threads);

    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&made->turn, &recursive);
    pthread_mutexattr_destroy(&recursive);
    pthread_mutex_init(&made->device_lock, NULL);
    pthread_mutex_init(&made->lent_lock, NULL);
    pthread_mutex_init(&made->errand_lock, NULL);
    pthread_mutex_init(&made->guard_lock, NULL);

    made->c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    weir_status status =
        made->c_locale ? team_create(made, &made->team, error) : fail_allocation(error);
    if (status == WEIR_OK)
        *context = made;
    else
        weir_context_free(made);
    return status;
}

void weir_context_free(weir_context *context) {
    if (!context)
        return;
    if (context->device_pool)
        context->free_device_pool(context->device_pool);
    free(context->advisor);
    team_free(context->team);
    errands_finish(context);
    budget_free_lent(context);
    if (context->c_locale)
        freelocale(context->c_locale);
    pthread_mutex_destroy(&context->turn);
    pthread_mutex_destroy(&context->device_lock);
    pthread_mutex_destroy(&context->lent_lock);
    pthread_mutex_destroy(&context->errand_lock);
    pthread_mutex_destroy(&context->guard_lock);
    free(context);
}

void weir_cancel(weir_context *context) {
    context->cancelled = true;
}

void weir_resume(weir_context *context) {
    context->cancelled = false;
}

weir_stats weir_context_stats(weir_context *context) {
    bool pread = context->options.io == WEIR_IO_PREAD || context->uring_denied;
    weir_stats stats = {.rounds = context->rounds,
                        .pull_rounds = context->pull_rounds,
                        .arcs = context->arcs,
                        .shards = context->shards,
                        .bytes_read = context->bytes_read,
                        .bytes_written = context->bytes_written,
                        .file_bytes_read = context->file_bytes[0],
                        .file_bytes_written = context->file_bytes[1],
                        .memory = context->options.memory,
                        .peak_memory = context->peak,
                        .threads = team_threads(context),
                        .io = pread ? WEIR_IO_PREAD : WEIR_IO_URING,
                        .simd = context->options.simd,
                        .direct_io = context->direct_io};
    pthread_mutex_lock(&context->device_lock);
    memcpy(stats.devices, context->device_stats, sizeof stats.devices);
    pthread_mutex_unlock(&context->device_lock);
    return stats;
}

void context_count_device(weir_context *context, unsigned number, const weir_device_stats *more) {
    weir_device_stats *stats = &context->device_stats[number];
    context->shards += more->shards;
    context->arcs += more->arcs;
    pthread_mutex_lock(&context->device_lock);
    stats->used = true;
    stats->shards += more->shards;
    stats->arcs += more->arcs;
    stats->vertex_phases += more->vertex_phases;
    stats->bytes_sent += more->bytes_sent;
    stats->seconds += more->seconds;
    pthread_mutex_unlock(&context->device_lock);
}

weir_status weir_check_cancelled(const weir_context *context, weir_error *error) {
    return context->cancelled ? fail_cancelled(error) : WEIR_OK;
}

struct timespec context_next_check(void) {
    const long pause = 20000000;
    const long second = 1000000000;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (struct timespec){now.tv_sec + (now.tv_nsec + pause) / second,
                             (now.tv_nsec + pause) % second};
}

weir_status context_enter(weir_context *context, weir_error *error) {
    struct timespec until;
    do {
        TRY(weir_check_cancelled(context, error));
        until = context_next_check();
    } while (pthread_mutex_timedlock(&context->turn, &until) != 0);
    return WEIR_OK;
}

void weir_tell(const weir_context *context, weir_severity severity, const char *format, ...) {
    const weir_context_options *options = &context->options;
    bool apart = severity == WEIR_WARNING && options->warning;
    if (!apart && (!options->note || (severity == WEIR_DETAIL && options->brief)))
        return;
    char text[1024] = "warning: ";
    size_t used = severity == WEIR_WARNING && !apart ? strlen(text) : 0;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text + used, sizeof text - used, format, arguments);
    va_end(arguments);
    (apart ? options->warning : options->note)(options->data, text);
}

weir_status weir_report_progress(weir_context *context, const char *stage, double fraction,
                                 weir_error *error) {
    if (!context->options.progress || pthread_mutex_trylock(&context->turn) != 0)
        return WEIR_OK;
    double now = machine_seconds();
    bool stop = false;
    if (now - context->progress_time >= PROGRESS_INTERVAL) {
        context->progress_time = now;
        stop = context->options.progress(context->options.data, stage, MIN(fraction, 1));
    }
    return context_leave(context, stop ? fail_cancelled(error) : WEIR_OK);
}
