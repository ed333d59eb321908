/* The weir command. It uses the library through weir.h alone.
 *
 * request.c turns the arguments into a request, by the tables in commands.c and options.c. job.c
 * sets up what every command needs, runs the command and cleans up. This file reports the end. */
#include "run.h"

#include "help.h"
#include "job.h"
#include "signals.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_DONE, EXIT_FAILED, EXIT_WRONG_USAGE };

/* The number of a closed standard stream would go to the next file opened, and results or notes
 * would then land in that file. /dev/null opened the wrong way round fails as a closed one does. */
static void plug_closed_streams(void) {
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

static weir_status flush_help(weir_error *error) {
    if (fflush(stdout) == 0 && !ferror(stdout))
        return WEIR_OK;
    int number = errno;
    weir_fail(error, WEIR_SYSTEM, "standard output: cannot write: %s", strerror(number));
    error->system_error = number; /* so that `| head` ends it silently */
    return WEIR_SYSTEM;
}

/* `words` follow the query. */
static weir_status answer(int query, int count, char **words, weir_error *error) {
    const command_row *command;
    if (query == QUERY_COMPLETE) {
        help_complete(count, words);
    } else if (count > (query == QUERY_HELP)) {
        return WRONG_USAGE(error, "\"%s\" is one argument too many", words[count - 1]);
    } else if (query == QUERY_VERSION) {
        puts("weir " WEIR_VERSION);
    } else if (query == QUERY_MANUAL) {
        help_manual();
    } else if (count == 0) {
        help_overview();
    } else {
        TRY(command_find(*words, &command, error));
        help_command(command);
    }
    return flush_help(error);
}

static weir_status dispatch(int argc, char **argv, struct request *request, weir_error *error) {
    int query;
    if (argc < 2)
        return WRONG_USAGE(error, "a command is needed, as in `weir pagerank FILE`");
    if (choice_find(query_choices, argv[1], &query))
        return answer(query, argc - 2, argv + 2, error);
    TRY(request_parse(argc - 1, argv + 1, request, error));
    if (!request->options[OPTION_HELP].given)
        return job_run(request, error);
    help_command(request->command);
    return flush_help(error);
}

int weir_command(int argc, char **argv, const weir_arrow_files *arrow_files) {
    plug_closed_streams();
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ); /* whole lines, when commands share a terminal */
    signals_ignore_failed_writes();

    struct request request = {.arrow_files = arrow_files};
    weir_error error;
    weir_status status = dispatch(argc, argv, &request, &error);
    request_free(&request);
    signals_raise(status == WEIR_OK ? NULL : &error);
    if (status == WEIR_OK)
        return EXIT_DONE;
    console_error(error.message);
    if (status != WEIR_BAD_ARGUMENT)
        return EXIT_FAILED;
    if (request.command)
        fprintf(stderr, "Usage and examples: weir %s --help\n", request.command->name);
    else
        fputs("Usage and examples: weir --help\n", stderr);
    return EXIT_WRONG_USAGE;
}
