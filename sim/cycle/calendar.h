/* What will happen, by cycle: a wheel of lists. Events of one cycle keep their order. */
#ifndef WEIR_SIM_CALENDAR_H
#define WEIR_SIM_CALENDAR_H

#include "arithmetic.h"

#include <stddef.h>

#define CALENDAR_CYCLES 4096
#define EVENT_OWNER_LINES 3 /* of the host's cache, which a handler is likely to read */

struct machine;
typedef struct event event;
typedef void event_handler(struct machine *machine, event *event);

/* It is the first member of what it concerns, and is in the calendar at most once. */
struct event {
    event *next;
    uint64_t time;
    event_handler *happen;
};

typedef struct calendar {
    uint64_t now;
    struct {
        event *first, *last;
    } days[CALENDAR_CYCLES];
} calendar;

static inline void calendar_add(calendar *calendar, event *added, uint64_t time,
                                event_handler *happen) {
    *added = (event){NULL, MAX(time, calendar->now), happen};
    size_t day = added->time % CALENDAR_CYCLES;
    *(calendar->days[day].first ? &calendar->days[day].last->next : &calendar->days[day].first) =
        added;
    calendar->days[day].last = added;
}

/* Runs this cycle's events, with those that they add to it. Those of a later turn go round. */
static inline void calendar_run(calendar *calendar, struct machine *machine) {
    event **today = &calendar->days[calendar->now % CALENDAR_CYCLES].first;
    for (event *next = *today; next;) {
        event *due = next;
        uint64_t happened = 0;
        for (*today = NULL; due; due = next) {
            next = due->next;
            for (size_t line = 0; next && line < EVENT_OWNER_LINES; line++)
                __builtin_prefetch((const char *)next + 64 * line);
            happened += due->time == calendar->now;
            if (due->time == calendar->now)
                due->happen(machine, due);
            else
                calendar_add(calendar, due, due->time, due->happen);
        }
        next = happened ? *today : NULL;
    }
}

/* Takes a resource that is free from `*free_at`, and returns the cycle in which its turn comes. */
static inline uint64_t take_turn(double *free_at, uint64_t now, double cycles) {
    double start = MAX(*free_at, (double)now);
    *free_at = start + cycles;
    return (uint64_t)start;
}

#endif
