/* Writes to standard error. Progress needs only a carriage return, so any terminal can show it. */
#include "console.h"

#include "clock.h"
#include "weir.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

struct console console_open(bool quiet) {
    return (struct console){.quiet = quiet, .shows_progress = !quiet && isatty(STDERR_FILENO)};
}

static void print_line(const char *label, const char *message) {
    fprintf(stderr, "weir: %s", label);
    const char *end = message + strlen(message);
    for (const char *text = message; text < end;) {
        size_t length = weir_printable_character(text, (size_t)(end - text));
        if (length > 0)
            fwrite(text, 1, length, stderr);
        else
            fprintf(stderr, "\\x%02x", (unsigned char)*text++);
        text += length;
    }
    fputc('\n', stderr);
}

/* Any thread may call. The oldest lines make room. */
static void remember(struct console *console, const char *label, const char *text) {
    char line[1024];
    snprintf(line, sizeof line, "%s%.1000s\n", label, text);
    flockfile(stderr);
    const char *kept = console->said;
    while (strlen(kept) + strlen(line) >= sizeof console->said)
        kept = strchr(kept, '\n') + 1;
    size_t length = strlen(kept);
    memmove(console->said, kept, length);
    memcpy(console->said + length, line, strlen(line) + 1);
    funlockfile(stderr);
}

void console_note(void *console, const char *text) {
    remember(console, "", text);
    if (((struct console *)console)->quiet)
        return;
    console_clear(console);
    print_line("", text);
}

void console_warning(void *console, const char *text) {
    remember(console, "warning: ", text);
    console_clear(console);
    print_line("warning: ", text);
}

void console_error(const char *message) {
    print_line("", message);
}

/* One short of the width, because a line that wrapped could not be drawn over. */
static int usable_columns(void) {
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col - 1 : 79;
}

typedef struct duration {
    char text[24];
} duration;

static duration describe_duration(double seconds) {
    duration described;
    if (seconds < 100)
        snprintf(described.text, sizeof described.text, "%.0f s", seconds);
    else if (seconds < 100 * 60)
        snprintf(described.text, sizeof described.text, "%.0f min", seconds / 60);
    else
        snprintf(described.text, sizeof described.text, "%.1f h", seconds / 3600);
    return described;
}

void console_progress(struct console *console, const char *stage, double fraction) {
    if (!console->shows_progress)
        return;
    double now = clock_seconds();
    if (strncmp(stage, console->stage, sizeof console->stage - 1) != 0 ||
        fraction < console->stage_start_fraction ||
        (fraction >= 0 && console->stage_start_fraction < 0)) {
        snprintf(console->stage, sizeof console->stage, "%s", stage);
        console->stage_start = now;
        console->stage_start_fraction = fraction;
    }
    double elapsed = now - console->stage_start, gained = fraction - console->stage_start_fraction;
    char line[128];
    if (fraction < 0)
        snprintf(line, sizeof line, "%s: %s so far", console->stage,
                 describe_duration(elapsed).text);
    else if (gained > 0)
        snprintf(line, sizeof line, "%s: %.0f%%, %s left", console->stage, 100 * fraction,
                 describe_duration(elapsed * (1 - fraction) / gained).text);
    else
        snprintf(line, sizeof line, "%s: %.0f%%", console->stage, 100 * fraction);

    int columns = usable_columns();
    int covered = console->drawn < columns ? console->drawn : columns;
    console->drawn = fprintf(stderr, "\r%-*.*s", covered, columns, line) - 1;
    fflush(stderr);
}

void console_clear(struct console *console) {
    if (console->drawn <= 0)
        return;
    fprintf(stderr, "\r%*s\r", console->drawn, "");
    fflush(stderr);
    console->drawn = 0;
}
