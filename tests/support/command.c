/* Starts /bin/sh with a pipe for input, a memory file for output and a pipe or a pseudo-terminal
 * for messages. */
#include "command.h"

#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_MESSAGE_BYTES = 1 << 16 };

/* As a pipe: ends[0] reads what is written to ends[1]. */
static void open_terminal(int ends[2]) {
    ends[0] = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    REQUIRE(ends[0] >= 0 && grantpt(ends[0]) == 0 && unlockpt(ends[0]) == 0, "no pseudo-terminal");
    ends[1] = open(ptsname(ends[0]), O_RDWR | O_NOCTTY | O_CLOEXEC);
    REQUIRE(ends[1] >= 0, "cannot open the pseudo-terminal");
}

/* Whatever runs the tests may have left these ignored. */
static void restore_signals(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ};
    for (size_t i = 0; i < LENGTH(numbers); i++)
        signal(numbers[i], SIG_DFL);
}

shell shell_start(const char *line, bool terminal) {
    const char *folder = test_folder();
    const char *path =
        test_format("%s:%s", dirname(test_format("%s", WEIR_COMMAND)), getenv("PATH"));
    int input[2], messages[2], output = memfd_create("output", MFD_CLOEXEC);
    REQUIRE(output >= 0 && pipe2(input, O_CLOEXEC) == 0, "out of descriptors");
    if (terminal)
        open_terminal(messages);
    else
        REQUIRE(pipe2(messages, O_CLOEXEC) == 0, "out of descriptors");

    pid_t process = fork();
    REQUIRE(process >= 0, "cannot fork");
    if (process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* an endless command must not outlive a failed test */
        restore_signals();
        dup2(input[0], STDIN_FILENO);
        dup2(terminal ? messages[1] : output, STDOUT_FILENO);
        dup2(messages[1], STDERR_FILENO);
        setenv("PATH", path, 1);
        setenv("SAMPLE", WEIR_SOURCE_DIR "/graphs/sample.txt", 1);
        if (chdir(folder) == 0)
            execl("/bin/sh", "sh", "-c", line, (char *)NULL);
        _exit(127);
    }
    close(input[0]);
    close(messages[1]);
    return (shell){.line = line,
                   .process = process,
                   .input = input[1],
                   .messages = test_allocate(MOST_MESSAGE_BYTES + 1, 1),
                   .output_file = output,
                   .message_stream = messages[0]};
}

/* False at the end, which a terminal reports as an error. */
static bool read_messages(shell *running) {
    size_t used = strlen(running->messages);
    REQUIRE(used < MOST_MESSAGE_BYTES, "`%s` says too much", running->line);
    return read(running->message_stream, running->messages + used, MOST_MESSAGE_BYTES - used) > 0;
}

void shell_await(shell *running, const char *words) {
    while (!strstr(running->messages, words))
        REQUIRE(read_messages(running), "`%s` ended without saying \"%s\": %.1500s", running->line,
                words, running->messages);
}

void shell_finish(shell *running) {
    while (read_messages(running))
        continue;
    int status;
    REQUIRE(waitpid(running->process, &status, 0) == running->process, "cannot wait");
    running->status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
    running->output = read_file(test_format("/proc/self/fd/%d", running->output_file), NULL);
    close(running->output_file);
    close(running->message_stream);
    close(running->input);
}

static shell run_to_end(const char *line, bool terminal) {
    shell running = shell_start(test_format("exec </dev/null; %s", line), terminal);
    shell_finish(&running);
    return running;
}

shell shell_run(const char *line) {
    return run_to_end(line, false);
}

shell shell_run_on_terminal(const char *line) {
    return run_to_end(line, true);
}

const char *shell_output(const char *line) {
    shell ended = shell_run(line);
    REQUIRE(ended.status == 0, "`%s` gave %d: %.1500s", line, ended.status, ended.messages);
    return ended.output;
}

void shell_expect(const char *line, int status, const char *words) {
    shell ended = shell_run(line);
    REQUIRE(ended.status == status && strstr(ended.messages, words),
            "`%s` gave %d and \"%.1500s\", not %d and \"%s\"", line, ended.status, ended.messages,
            status, words);
    REQUIRE(!*ended.output, "`%s` printed \"%.1500s\"", line, ended.output);
}

void shell_interrupt(const char *line, const char *words) {
    shell running = shell_start(test_format("exec %s", line), true);
    shell_await(&running, words);
    kill(running.process, SIGINT);
    shell_finish(&running);
    REQUIRE(running.status == -SIGINT, "`%s` gave %d when interrupted", line, running.status);
}
