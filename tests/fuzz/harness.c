/* The file, the watch and the failure of the libFuzzer targets. */
#include "harness.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

weir_error last_error;

static weir_context *watched;

void report_fault(const char *fault) {
    fprintf(stderr, "%s (last message: %s)\n", fault, last_error.message);
    abort();
}

const char *put_file(const void *bytes, size_t size) {
    static int descriptor;
    static char path[64];
    if (!*path) {
        descriptor = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    }
    require(ftruncate(descriptor, (off_t)size) == 0 &&
                pwrite(descriptor, bytes, size, 0) == (ssize_t)size,
            "cannot write the file");
    return path;
}

static void give_up(int number) {
    (void)number;
    weir_cancel(watched);
}

void start_watch(weir_context *context, int seconds) {
    struct sigaction action = {.sa_handler = give_up, .sa_flags = SA_RESTART | SA_ONSTACK};
    watched = context;
    require(sigaction(SIGVTALRM, &action, NULL) == 0, "cannot set a timer");
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = {seconds, 0}}, NULL);
    weir_resume(context);
    last_error = (weir_error){0};
}
