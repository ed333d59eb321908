/* Where a task's arrays and sets are. Its first device keeps copies of them if it has room. A slot
 * crosses the link only when a step needs it on the side where it is out of date, and a vertex step
 * runs where its slots are. So once an edge step has gone to the device, the rest of a job follows.
 * The job's sets move together. */
#include "backend.h"
#include "devices.h"
#include "fail.h"

#define ARRAY_SLOTS (SLOT_BIT(SLOT_STAGED) - SLOT_BIT(1))
#define SET_SLOTS (SLOT_BIT(SLOT_STAGED + SET_GIVEN) - SLOT_BIT(SLOT_STAGED + 1))

weir_status task_open_sites(weir_task *task, weir_error *error) {
    const device_list *list = task->devices;
    for (unsigned i = 0; list && i < list->count; i++)
        TRY(list->backend->open_site(task, list->devices[i], &task->sites[i], error));
    return WEIR_OK;
}

void task_close_sites(weir_task *task, bool succeeded) {
    for (unsigned i = 0; i < WEIR_MAX_DEVICES && task->sites[i]; i++)
        task->devices->backend->close_site(task->sites[i], succeeded);
}

/* The first set stands for them all. */
static unsigned movable(unsigned slots) {
    return (slots & ARRAY_SLOTS) | (slots & SET_SLOTS ? SLOT_BIT(set_slot(1)) : 0);
}

bool task_is_away(const weir_task *task, task_access access) {
    return task->placement.away & movable(access.reads | access.writes);
}

weir_status task_to_host(weir_task *task, task_access access, weir_error *error) {
    struct placement *placement = &task->placement;
    unsigned slots = movable(access.reads | access.writes) & placement->away;
    placement->away &= ~slots;
    placement->returned |= slots || placement->copied & movable(access.writes);
    placement->copied &= ~movable(access.writes);
    for (; slots; slots &= slots - 1)
        TRY(task->devices->backend->fetch(placement->site, (unsigned)__builtin_ctz(slots), error));
    return WEIR_OK;
}

weir_status task_to_site(weir_task *task, task_access access, weir_error *error) {
    struct placement *placement = &task->placement;
    unsigned slots = movable(access.reads | access.writes) & ~placement->copied;
    placement->copied |= slots;
    placement->returned = false;
    placement->away |= movable(access.writes);
    for (; slots; slots &= slots - 1)
        TRY(task->devices->backend->send(placement->site, (unsigned)__builtin_ctz(slots), error));
    return WEIR_OK;
}
