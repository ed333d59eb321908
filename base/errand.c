/* An errand that was left behind stays in the context's list until a later one finds it done. */
#include "errand.h"

#include "context.h"
#include "team.h"

#include <errno.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define LARGE_BYTES ((off_t)(8 * MIB))

typedef struct errand {
    struct errand *next;
    pthread_t thread;
    sem_t done;
    int descriptor, outcome;
    bool syncs;
} errand;

static int close_now(int descriptor, bool syncs) {
    int outcome = syncs && TEMP_FAILURE_RETRY(fsync(descriptor)) != 0 ? errno : 0;
    close(descriptor);
    return outcome;
}

static void *run(void *data) {
    errand *errand = data;
    errand->outcome = close_now(errand->descriptor, errand->syncs);
    sem_post(&errand->done);
    return NULL;
}

static int finish(errand *errand) {
    pthread_join(errand->thread, NULL);
    int outcome = errand->outcome;
    sem_destroy(&errand->done);
    free(errand);
    return outcome;
}

static void leave_behind(weir_context *context, errand *left) {
    pthread_mutex_lock(&context->errand_lock);
    for (errand **link = &context->errands, *old; (old = *link);)
        if (sem_trywait(&old->done) == 0) {
            *link = old->next;
            finish(old);
        } else {
            link = &old->next;
        }
    left->next = context->errands;
    context->errands = left;
    pthread_mutex_unlock(&context->errand_lock);
}

static int await(weir_context *context, errand *errand) {
    while (weir_check_cancelled(context, NULL) == WEIR_OK) {
        struct timespec until = context_next_check();
        if (sem_timedwait(&errand->done, &until) == 0)
            return finish(errand);
    }
    leave_behind(context, errand);
    return ECANCELED;
}

int errand_close(weir_context *context, int descriptor, bool syncs) {
    struct stat status;
    bool slow = fstat(descriptor, &status) == 0 && status.st_size >= LARGE_BYTES &&
                (syncs || status.st_nlink == 0);
    errand *errand = slow ? malloc(sizeof *errand) : NULL;
    if (!errand)
        return close_now(descriptor, syncs);
    *errand = (struct errand){.descriptor = descriptor, .syncs = syncs};
    sem_init(&errand->done, 0, 0);
    if (team_start_thread(&errand->thread, run, errand, NULL) == WEIR_OK)
        return await(context, errand);
    sem_destroy(&errand->done);
    free(errand);
    return close_now(descriptor, syncs);
}

void errands_finish(weir_context *context) {
    for (errand *first; (first = context->errands); finish(first))
        context->errands = first->next;
}
