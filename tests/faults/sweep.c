/* The faults, and what must hold after each. One context serves a whole sweep, so each attempt
 * shows that the one before left it usable, and the last meets no fault. */
#include "sweep.h"

#include "context.h"
#include "format.h"
#include "injector.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

#define OLD_TEXT STORE_MAGIC "what was here before, which even a store may replace\n"

typedef enum outcome {
    EITHER,  /* the right answer, or an error */
    FAILS,   /* only an error: to go on would be to claim what is not so */
    SURVIVES /* only the right answer */
} outcome;

typedef enum pattern {
    EACH,   /* every call alone, and from every call on */
    ONWARD, /* from every call on */
    ALL     /* from the first call on */
} pattern;

#define TAKES_DISK (CALL_WRITE | CALL_CREATE | CALL_RESERVE | CALL_LINK | CALL_SYNC | CALL_RENAME)
#define ON_FILES (TAKES_DISK | CALL_READ | CALL_OPEN | CALL_LOOK_UP)
#define MAY_BLOCK                                                                                  \
    (CALL_READ | CALL_WRITE | CALL_OPEN | CALL_SYNC | CALL_RESERVE | CALL_WAIT | CALL_RING_SUBMIT)

/* If none of these strikes, the job's calls are getting past the injector. */
#define IN_EVERY_JOB (CALL_ALLOCATE | CALL_OPEN | CALL_READ)

/* A context starts its threads, and learns that io_uring is denied, only once. */
#define ONCE_A_CONTEXT (CALL_THREAD | CALL_RING_SETUP)

static const struct fault_kind {
    const char *name;
    unsigned calls;
    int error;
    pattern pattern;
    outcome outcome;
} kinds[] = {
    {"allocation", CALL_ALLOCATE, ENOMEM, EACH, EITHER},
    {"thread start", CALL_THREAD, EAGAIN, EACH, SURVIVES},
    {"read", CALL_READ, EIO, EACH, EITHER},
    {"write", CALL_WRITE, EIO, EACH, EITHER},
    {"fsync", CALL_SYNC, EIO, EACH, FAILS},
    {"link or rename", CALL_LINK | CALL_RENAME, EIO, EACH, FAILS},
    {"open", CALL_OPEN, EMFILE, EACH, EITHER},
    {"stat or access", CALL_LOOK_UP, EIO, EACH, EITHER},
    {"io_uring submit", CALL_RING_SUBMIT, EAGAIN, EACH, EITHER},
    {"full disk", TAKES_DISK, ENOSPC, ONWARD, EITHER},
    {"io_uring denied", CALL_RING_SETUP, EPERM, ONWARD, SURVIVES},
    {"io_uring absent", CALL_RING_SETUP, ENOSYS, ALL, SURVIVES},
    {"short transfers", CALL_READ | CALL_WRITE, 0, ALL, SURVIVES},
    {"EINTR", MAY_BLOCK, EINTR, ALL, SURVIVES},
    {"close", CALL_CLOSE, EIO, ALL, SURVIVES},
    {"no O_DIRECT", CALL_ASK_DIRECT, EINVAL, ALL, SURVIVES},
    {"no direct reads", CALL_DIRECT_READ, EINVAL, ALL, SURVIVES},
    {"no direct writes", CALL_DIRECT_WRITE, EINVAL, ALL, SURVIVES},
    {"no O_TMPFILE", CALL_NAMELESS, EOPNOTSUPP, ALL, SURVIVES},
    {"no fallocate", CALL_RESERVE | CALL_PUNCH, EOPNOTSUPP, ALL, SURVIVES},
    {"no locks", CALL_LOCK, ENOLCK, ALL, SURVIVES},
};

/* Attempts in which a fault struck, shared by the processes of all tests. */
static struct tally { uint64_t answers, errors; } * tallies;

typedef struct sweeper {
    const swept_job *job;
    weir_context *context;
    uint64_t room;
    bool told_of_pread;
    uint64_t answer, outputs[2]; /* the right ones */
    size_t files;                /* in the folder, without the job's own */
    char label[256];             /* of this attempt */
} sweeper;

#define EXPECT(condition, format, ...)                                                             \
    REQUIRE(condition, "%s: " format, sweeper->label, ##__VA_ARGS__)

static void hear(void *data, const char *text) {
    if (strstr(text, "reading with pread"))
        ((sweeper *)data)->told_of_pread = true;
}

static void renew_context(sweeper *sweeper) {
    weir_context_free(sweeper->context);
    EXPECT(injector_threads() == 0, "a thread outlived its context");
    weir_context_options options = sweeper->job->options;
    options.note = hear;
    options.data = sweeper;
    sweeper->context = test_context(options);
    sweeper->told_of_pread = false;
    void *taken = NULL;
    uint64_t memory = weir_context_stats(sweeper->context).memory;
    if (sweeper->room)
        ASSERT_OK(weir_allocate(sweeper->context, memory - sweeper->room, &taken, &error));
}

static size_t count_descriptors(void) {
    DIR *folder = opendir("/proc/self/fd");
    REQUIRE(folder, "cannot list the descriptors");
    size_t count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static void reset_outputs(const swept_job *job) {
    for (size_t i = 0; i < LENGTH(job->outputs) && job->outputs[i]; i++) {
        unlink(job->outputs[i]);
        if (!job->fresh)
            write_file(job->outputs[i], OLD_TEXT);
    }
}

static void check_error(const sweeper *sweeper, fault fault, weir_status status,
                        const weir_error *error) {
    EXPECT(status == WEIR_SYSTEM && error->status == status && error->system_error == fault.error &&
               strstr(error->message, strerror(fault.error)),
           "status %d and \"%s\" do not name the fault", status, error->message);
    EXPECT(!(fault.calls & ON_FILES) || strstr(error->message, test_folder()),
           "\"%s\" names no file", error->message);
    EXPECT(fault.error != ENOSPC || strstr(error->message, "the disk is full"),
           "\"%s\" does not say that the disk is full", error->message);
}

/* Each output is whole. After a failure the last is what was there, unless the message says not. */
static void check_files(const sweeper *sweeper, weir_status status, const weir_error *error) {
    const swept_job *job = sweeper->job;
    bool unsynced = strstr(error->message, "may not outlast a power cut");
    uint64_t old = job->fresh ? 0 : XXH3_64bits(OLD_TEXT, strlen(OLD_TEXT));
    size_t files = sweeper->files;
    for (size_t i = 0; i < LENGTH(job->outputs) && job->outputs[i]; i++) {
        uint64_t hash = hash_file(job->outputs[i]);
        bool last = i + 1 == LENGTH(job->outputs) || !job->outputs[i + 1];
        EXPECT(hash == sweeper->outputs[i] ? status == WEIR_OK || unsynced || !last
                                           : status != WEIR_OK && hash == old,
               "%s is wrong", job->outputs[i]);
        files += hash != 0;
    }
    if (job->options.checkpoint)
        files += access(test_path(WEIR_CHECKPOINT_FILE), F_OK) == 0;
    EXPECT(count_files() == files, "a stray file is left");
}

static weir_status attempt(sweeper *sweeper, fault fault, injection *seen) {
    const swept_job *job = sweeper->job;
    reset_outputs(job);
    size_t descriptors = count_descriptors();
    uint64_t used = sweeper->context->used;
    uint64_t answer = 0;
    weir_error error = {0};
    fault.spared = job->spared;
    fault.lacks = job->lacks;
    injector_start(fault);
    weir_status status = job->run(job, sweeper->context, &answer, &error);
    *seen = injector_stop();

    EXPECT(status == WEIR_OK || seen->struck, "with no fault, \"%s\"", error.message);
    EXPECT(status != WEIR_OK || answer == sweeper->answer, "the answer is wrong");
    if (status != WEIR_OK)
        check_error(sweeper, fault, status, &error);
    EXPECT(seen->blocks == 0, "%jd blocks leaked", (intmax_t)seen->blocks);
    EXPECT(seen->mapped_bytes == 0, "%jd mapped bytes leaked", (intmax_t)seen->mapped_bytes);
    EXPECT(sweeper->context->used == used, "some of the budget leaked");
    EXPECT(count_descriptors() == descriptors, "a descriptor leaked");
    EXPECT(injector_threads() < (int)sweeper->context->options.threads, "a thread leaked");
    check_files(sweeper, status, &error);
    return status;
}

static injection inject(sweeper *sweeper, const struct fault_kind *kind, uint64_t first,
                        bool onward) {
    snprintf(sweeper->label, sizeof sweeper->label, "%s, %s %s call %ju", sweeper->job->name,
             kind->name, onward ? "from" : "at", (uintmax_t)first);
    _mark_point(sweeper->label, 0); /* for Check to show after a crash or a hang */
    if (kind->calls & ONCE_A_CONTEXT)
        renew_context(sweeper);
    injection seen;
    weir_status status = attempt(
        sweeper,
        (fault){.calls = kind->calls, .first = first, .onward = onward, .error = kind->error},
        &seen);
    if (!seen.struck)
        return seen;
    EXPECT(kind->outcome != (status == WEIR_OK ? FAILS : SURVIVES), "the status is %d", status);
    ++*(status == WEIR_OK ? &tallies[kind - kinds].answers : &tallies[kind - kinds].errors);
    if (kind->calls == CALL_RING_SETUP)
        EXPECT(sweeper->told_of_pread && weir_context_stats(sweeper->context).io == WEIR_IO_PREAD,
               "nothing says that pread took over");
    /* Neither a context that is about to go nor a checkpoint would be tried by the next attempt. */
    if (kind->calls & ONCE_A_CONTEXT || sweeper->job->options.checkpoint)
        attempt(sweeper, (fault){0}, &(injection){0});
    return seen;
}

static void sweep_kind(sweeper *sweeper, const struct fault_kind *kind) {
    renew_context(sweeper);
    unsigned stride = getenv("WEIR_EVERY_FAULT") ? 1 : MAX(sweeper->job->stride, 1);
    if (stride > 1 && kind->pattern == ALL)
        return;
    for (uint64_t first = 1 + stride / 2;; first += stride) {
        injection seen = inject(sweeper, kind, first, kind->pattern != EACH);
        EXPECT(seen.calls > 0 || !(kind->calls & IN_EVERY_JOB), "no call was seen");
        if (!seen.struck || kind->pattern == ALL)
            return;
        /* With no later call of the kind, failing those too would be the same attempt. */
        if (kind->pattern == EACH && seen.calls > first)
            inject(sweeper, kind, first, true);
    }
}

static void run_first(sweeper *sweeper) {
    for (;;) {
        renew_context(sweeper);
        weir_error error;
        weir_status status =
            sweeper->job->run(sweeper->job, sweeper->context, &sweeper->answer, &error);
        if (status == WEIR_OK)
            return;
        REQUIRE(status == WEIR_OVER_BUDGET && sweeper->room, "%s", error.message);
        sweeper->room += error.least_memory - sweeper->context->options.memory;
    }
}

void sweep(const swept_job *job) {
    sweeper *sweeper = &(struct sweeper){.job = job, .room = job->room};
    sweeper->files = count_files();
    run_first(sweeper);
    job->check(job, sweeper->context, sweeper->answer);
    for (size_t i = 0; i < LENGTH(job->outputs) && job->outputs[i]; i++)
        sweeper->outputs[i] = hash_file(job->outputs[i]);
    for (const struct fault_kind *kind = kinds; kind < kinds + LENGTH(kinds); kind++)
        if (!job->only || job->only & kind->calls)
            sweep_kind(sweeper, kind);
    weir_context_free(sweeper->context);
}

static void print_tallies(void) {
    struct tally total = {0};
    printf("%-20s %8s %8s %8s\n", "fault", "injected", "answers", "errors");
    for (size_t i = 0; i <= LENGTH(kinds); i++) {
        struct tally row = i < LENGTH(kinds) ? tallies[i] : total;
        printf("%-20s %8ju %8ju %8ju\n", i < LENGTH(kinds) ? kinds[i].name : "all",
               (uintmax_t)(row.answers + row.errors), (uintmax_t)row.answers,
               (uintmax_t)row.errors);
        total = (struct tally){total.answers + row.answers, total.errors + row.errors};
    }
}

static pid_t first_process;

static void print_at_exit(void) {
    if (getpid() == first_process)
        print_tallies();
}

Suite *sweep_suite(const char *name) {
    tallies = mmap(NULL, LENGTH(kinds) * sizeof *tallies, PROT_READ | PROT_WRITE,
                   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    first_process = getpid();
    if (tallies == MAP_FAILED || atexit(print_at_exit) != 0)
        abort();
    return suite_create(name);
}
