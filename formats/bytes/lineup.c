/* The team's turns order the beginnings, and a counter orders the ends. */
#include "lineup.h"

#include "fail.h"
#include "team.h"

typedef struct lineup {
    uint64_t count;
    lineup_reader *reader;
    void *data;
    _Atomic(team *) team;
    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t moved;
    uint64_t ended;
    weir_error failure;
} lineup;

weir_status lineup_begin(lineup_place *place, weir_error *error) {
    return team_await_turn(place->lineup->team, place->number, error);
}

weir_status lineup_check(const lineup_place *place, weir_error *error) {
    return team_check(place->lineup->team, error);
}

void lineup_let_next_begin(lineup_place *place) {
    if (place && !place->alone) {
        place->followed = true;
        team_pass_turn(place->lineup->team);
    }
}

void lineup_await_earlier(lineup_place *place) {
    if (!place)
        return;
    lineup *lineup = place->lineup;
    pthread_mutex_lock(&lineup->lock);
    while (lineup->ended < place->number)
        pthread_cond_wait(&lineup->moved, &lineup->lock);
    pthread_mutex_unlock(&lineup->lock);
    place->alone = true;
}

static weir_status read_parts(team *team, unsigned worker, void *data, weir_error *error) {
    lineup *lineup = data;
    lineup->team = team;
    for (uint64_t number; (number = team_claim(team)) < lineup->count;) {
        lineup_place place = {lineup, number, lineup->count, .worker = worker};
        weir_status status = lineup->reader(lineup->data, &place, error);
        lineup_await_earlier(&place);
        pthread_mutex_lock(&lineup->lock);
        if (status != WEIR_OK && lineup->failure.status == WEIR_OK)
            lineup->failure = *error;
        lineup->ended++;
        pthread_cond_broadcast(&lineup->moved);
        pthread_mutex_unlock(&lineup->lock);
        TRY(status);
        if (!place.followed)
            team_pass_turn(team);
    }
    return WEIR_OK;
}

weir_status lineup_run(weir_context *context, unsigned workers, uint64_t count,
                       lineup_reader *reader, void *data, weir_error *error) {
    lineup lineup = {count, reader, data, .lock = PTHREAD_MUTEX_INITIALIZER,
                     .moved = PTHREAD_COND_INITIALIZER};
    return team_run(context, workers, read_parts, &lineup, NULL) == WEIR_OK
               ? WEIR_OK
               : fail_with(error, &lineup.failure);
}
