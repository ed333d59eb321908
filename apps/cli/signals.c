/* The signal handler, and the only mutable globals in the command. */
#include "signals.h"

#include "common.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>

static weir_context *_Atomic running;
static atomic_int caught;

static void on_signal(int number) {
    int none = 0;
    atomic_compare_exchange_strong(&caught, &none, number);
    weir_context *context = running;
    if (context)
        weir_cancel(context);
}

void signals_ignore_failed_writes(void) {
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

void signals_catch(weir_context *context) {
    static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};
    /* Without SA_RESTART, so that a wait on a pipe ends too. */
    struct sigaction action = {.sa_handler = on_signal}, before;
    running = context;
    /* One that is ignored already, as under nohup, stays so. */
    for (size_t i = 0; i < LENGTH(interrupts); i++)
        if (sigaction(interrupts[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(interrupts[i], &action, NULL);
}

bool signals_caught(void) {
    return caught != 0;
}

void signals_forget_context(void) {
    running = NULL;
}

void signals_raise(const weir_error *failure) {
    int number = caught;
    if (!number && failure && failure->system_error == EPIPE)
        number = SIGPIPE;
    if (number) {
        signal(number, SIG_DFL);
        raise(number);
    }
}
