/* Runs shell lines in the test's folder, where `weir` is the command that was built and $SAMPLE is
 * the sample graph. What they print is collected outside that folder. */
#ifndef WEIR_TEST_COMMAND_H
#define WEIR_TEST_COMMAND_H

#include "support.h"

#include <sys/types.h>

typedef struct shell {
    const char *line;
    pid_t process;
    int input;          /* a pipe to its standard input */
    const char *output; /* its standard output, once it has finished */
    char *messages;     /* its standard error so far, or all that its terminal was sent */
    int status;         /* the exit status, or minus the signal that ended it */
    int output_file, message_stream;
} shell;

/* With `terminal`, standard output and standard error are one terminal. A line that is to get a
 * signal begins with `exec`. */
shell shell_start(const char *line, bool terminal);

/* Reads messages until they contain `words`. */
void shell_await(shell *running, const char *words);

/* Waits for the end, with standard input still open. */
void shell_finish(shell *running);

/* These run a line to its end, with nothing on standard input. */
shell shell_run(const char *line);
shell shell_run_on_terminal(const char *line);

/* The standard output of a line that must succeed. */
const char *shell_output(const char *line);

/* The line must exit with `status`, print nothing on standard output, and say `words`. */
void shell_expect(const char *line, int status, const char *words);

/* Interrupts the line, on a terminal, once it has said `words`. It must end by that signal. */
void shell_interrupt(const char *line, const char *words);

#define ASSERT_CONTAINS(text, words)                                                               \
    do {                                                                                           \
        const char *whole = (text), *part = (words);                                               \
        REQUIRE(strstr(whole, part), "\"%s\" is not in \"%.1500s\"", part, whole);                 \
    } while (0)

#endif
