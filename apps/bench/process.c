/* Forks a child, gathers its output, ends it at the timeout and says how it went.
 *
 * It is fork and not posix_spawn because Linux counts the peak of the memory that exec replaces.
 * After fork that is what the parent holds now, and after posix_spawn the most it ever held. */
#include "process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_START = 127, QUOTED = 300 };

void verdict_set(verdict *verdict, outcome outcome, const char *format, ...) {
    if (verdict->outcome != DONE)
        return;
    verdict->outcome = outcome;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(verdict->reason, sizeof verdict->reason, format, arguments);
    va_end(arguments);
}

/* The parent has threads, so nothing here may allocate. */
static _Noreturn void become(const launch *launch, char **words, char **environment, int output) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGPIPE, SIG_DFL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (launch->memory)
        setrlimit(RLIMIT_DATA, &(struct rlimit){launch->memory, launch->memory});
    execvpe(words[0], words, environment);
    const char *reason = errno == ENOENT ? "there is no such program" : "it cannot be started";
    _exit(write(STDERR_FILENO, reason, strlen(reason)) < 0 ? 1 : CANNOT_START);
}

/* Adds NAME=VALUE unless the name is there already. The list has NULLs to spare. */
static void add_variable(char **environment, char *variable) {
    size_t length = strcspn(variable, "=") + 1;
    while (*environment && strncmp(*environment, variable, length) != 0)
        environment++;
    if (!*environment)
        *environment = variable;
}

/* Returns the child, or -1. */
static pid_t start(const launch *launch, int output) {
    size_t word_count = json_array_size(launch->words), variable_count = 0;
    while (environ[variable_count])
        variable_count++;
    char **words = word_count ? calloc(word_count + variable_count + 5, sizeof *words) : NULL;
    char openmp[32], parlay[32], huge_pages[] = "GLIBC_TUNABLES=glibc.malloc.hugetlb=1";
    if (!words)
        return -1;
    for (size_t i = 0; i < word_count; i++)
        words[i] = (char *)json_string_value(json_array_get(launch->words, i));
    char **environment = words + word_count + 1;
    snprintf(openmp, sizeof openmp, "OMP_NUM_THREADS=%u", launch->threads);
    snprintf(parlay, sizeof parlay, "PARLAY_NUM_THREADS=%u", launch->threads);
    add_variable(environment, openmp);
    add_variable(environment, parlay);
    for (char **variable = environ; *variable; variable++)
        add_variable(environment, *variable);
    if (launch->huge_pages)
        add_variable(environment, huge_pages);
    pid_t child = fork();
    if (child == 0)
        become(launch, words, environment, output);
    if (child > 0)
        setpgid(child, child);
    free(words);
    return child;
}

/* Returns how many bytes came. A full buffer loses its third quarter. */
static ssize_t gather(process *process, int input) {
    const size_t quarter = PROCESS_OUTPUT / 4;
    if (process->length == PROCESS_OUTPUT) {
        memcpy(process->output + 2 * quarter, process->output + 3 * quarter, quarter);
        process->length -= quarter;
    }
    char *fresh = process->output + process->length;
    ssize_t count = read(input, fresh, PROCESS_OUTPUT - process->length);
    for (ssize_t i = 0; i < count; i++, process->length++)
        if (fresh[i] == '\0' || fresh[i] == '\r')
            fresh[i] = '\n';
    return count;
}

/* It is not reaped yet, so that the number of its group stays its own. */
static bool has_ended(pid_t child) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

/* Returns whether the child ended by itself. */
static bool watch(const launch *launch, pid_t child, int input, process *process) {
    double deadline = clock_seconds() + launch->timeout;
    struct pollfd stream = {input, POLLIN, 0};
    while (!has_ended(child)) {
        if (clock_seconds() > deadline || launch->interrupted())
            return false;
        if (stream.fd < 0)
            usleep(200);
        else if (poll(&stream, 1, 50) > 0 && gather(process, input) == 0)
            stream.fd = -1;
    }
    return true;
}

static const char *last_line(process *process) {
    while (process->length > 0 && strchr(" \t\n", process->output[process->length - 1]))
        process->output[--process->length] = '\0';
    const char *line_end = strrchr(process->output, '\n');
    return line_end ? line_end + 1 : process->output;
}

static void explain(const char *program, int status, process *process, verdict *verdict) {
    static const char *const shortages[] = {"bad_alloc", "MemoryError", "cannot allocate",
                                            "out of memory", "memory exhausted"};
    const char *line = last_line(process);
    outcome outcome = FAILED;
    for (size_t i = 0; i < LENGTH(shortages); i++)
        if (strcasestr(process->output, shortages[i]))
            outcome = OUT_OF_MEMORY;
    if (WIFEXITED(status))
        verdict_set(verdict, outcome, "%s ended with status %d%s%.*s", program, WEXITSTATUS(status),
                    *line ? ": " : "", QUOTED, line);
    else if (WTERMSIG(status) == SIGKILL)
        verdict_set(verdict, OUT_OF_MEMORY,
                    "%s was killed, as the kernel does when memory runs out", program);
    else
        verdict_set(verdict, outcome, "%s ended with signal %d (%s)%s%.*s", program,
                    WTERMSIG(status), strsignal(WTERMSIG(status)), *line ? ": " : "", QUOTED, line);
}

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

weir_status process_run(const launch *launch, process *process, verdict *verdict,
                        weir_error *error) {
    const char *program = json_string_value(json_array_get(launch->words, 0));
    int ends[2], status = 0;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_on(program, "start", error);
    double began = clock_seconds();
    pid_t child = start(launch, ends[1]);
    close(ends[1]);
    if (child < 0) {
        close(ends[0]);
        return fail_on(program, "start", error);
    }
    process->length = 0;
    bool ended = watch(launch, child, ends[0], process);
    process->seconds = clock_seconds() - began;
    kill(-child, SIGKILL);
    struct rusage usage = {0};
    while (wait4(child, &status, 0, &usage) < 0 && errno == EINTR) {
    }
    if (fcntl(ends[0], F_SETFL, O_NONBLOCK) == 0)
        for (int turn = 0; turn < 8 && gather(process, ends[0]) > 0; turn++) {
        }
    close(ends[0]);
    process->output[process->length] = '\0';
    process->cpu_seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
    process->peak_memory = 1024 * (uint64_t)usage.ru_maxrss;
    process->bytes_read = 512 * (uint64_t)usage.ru_inblock;

    if (launch->interrupted())
        return weir_fail(error, WEIR_CANCELLED, "the benchmark was interrupted");
    if (!ended)
        verdict_set(verdict, TIMED_OUT, "%s was stopped after %g s (--timeout)", program,
                    launch->timeout);
    else if (status != 0)
        explain(program, status, process, verdict);
    return WEIR_OK;
}
