/* Parts that are read side by side, a worker to each, to the same effect as one after another. They
 * begin in order, each once the one before lets it, and they end in order. Only what lies between
 * overlaps. */
#ifndef WEIR_LINEUP_H
#define WEIR_LINEUP_H

#include "weir.h"

typedef struct lineup_place {
    struct lineup *lineup;
    uint64_t number, count; /* of the part, and of them all */
    unsigned worker;
    bool followed, alone; /* the next has been let begin; the earlier ones have ended */
} lineup_place;

typedef weir_status lineup_reader(void *data, lineup_place *place, weir_error *error);

/* Returns the failure of the earliest part that fails. The caller has the context's turn. */
weir_status lineup_run(weir_context *context, unsigned workers, uint64_t count,
                       lineup_reader *reader, void *data, weir_error *error);

/* Every part that succeeds calls this once, before the rest. */
weir_status lineup_begin(lineup_place *place, weir_error *error);

/* Fails if the run is cancelled, or an earlier part has failed. */
weir_status lineup_check(const lineup_place *place, weir_error *error);

/* These two do nothing for NULL. After the second, the first does nothing either. */
void lineup_let_next_begin(lineup_place *place);
void lineup_await_earlier(lineup_place *place);

#endif
