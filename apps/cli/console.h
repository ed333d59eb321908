/* Standard error: notes, warnings, errors, and on a terminal a line of progress that is drawn over
 * itself. Everything that may quote a file or a name goes through here, and is made safe to show.
 */
#ifndef WEIR_CLI_CONSOLE_H
#define WEIR_CLI_CONSOLE_H

#include <stdbool.h>

struct console {
    bool quiet;
    bool shows_progress;
    int drawn;       /* columns of progress that are on the screen */
    char said[4096]; /* the latest notes and warnings, as whole lines, for a report */
    char stage[64];
    double stage_start, stage_start_fraction;
};

struct console console_open(bool quiet);

/* The context's callbacks, which the command too reaches through weir_tell. Quiet hides only notes.
 */
void console_note(void *console, const char *text);
void console_warning(void *console, const char *text);

/* Clear the progress first. */
void console_error(const char *message);

/* `fraction` is negative when it is unknown. */
void console_progress(struct console *console, const char *stage, double fraction);
void console_clear(struct console *console);

#endif
