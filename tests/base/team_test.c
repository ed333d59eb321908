/* Sharing tickets among workers. */
#include "fixture.h"
#include "team.h"

#include <limits.h>
#include <stdatomic.h>

#define MOST_TICKETS 200

typedef struct draw {
    uint64_t count;
    unsigned only; /* the one worker that claims, or UINT_MAX for all */
    atomic_uint claims, times_claimed[MOST_TICKETS];
    uint64_t order[MOST_TICKETS];
} draw;

static weir_status claim_all(team *team, unsigned worker, void *data, weir_error *error) {
    (void)error;
    draw *draw = data;
    for (uint64_t ticket; (draw->only == UINT_MAX || draw->only == worker) &&
                          team_claim_near(team, worker, draw->count, &ticket);) {
        draw->times_claimed[ticket]++;
        draw->order[draw->claims++] = ticket;
    }
    return WEIR_OK;
}

START_TEST(every_ticket_is_claimed_once) {
    weir_context *context = test_context((weir_context_options){.threads = 64});
    uint64_t seed = 1;
    for (unsigned workers = 1; workers <= 64; workers++) {
        draw draw = {.count = random_below(&seed, MOST_TICKETS), .only = UINT_MAX};
        ASSERT_OK(team_run(context, workers, claim_all, &draw, &error));
        for (size_t ticket = 0; ticket < MOST_TICKETS; ticket++)
            REQUIRE(draw.times_claimed[ticket] == (ticket < draw.count), "ticket %zu", ticket);
    }
    weir_context_free(context);
}
END_TEST

START_TEST(a_worker_takes_its_own_part_and_then_the_others) {
    weir_context *context = test_context((weir_context_options){.threads = 3});
    draw draw = {.count = 7, .only = 1};
    ASSERT_OK(team_run(context, 3, claim_all, &draw, &error));
    const uint64_t expected[] = {2, 3, 4, 5, 6, 0, 1};
    ck_assert_mem_eq(draw.order, expected, sizeof expected);
    weir_context_free(context);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("team");
    tcase_add_test(tests, every_ticket_is_claimed_once);
    tcase_add_test(tests, a_worker_takes_its_own_part_and_then_the_others);
    Suite *suite = suite_create("team");
    suite_add_tcase(suite, tests);
    return suite;
}
