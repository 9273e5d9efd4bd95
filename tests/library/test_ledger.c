/*
 * The order of deadlines, against a plain search.
 */
#include "protocol/library/ledger.h"

#include <criterion/criterion.h>
#include <stdlib.h>

Test(ledger, the_first_timed_request_is_the_earliest_after_any_adds_and_removes)
{
    enum { COUNT = 100, STEPS = 20000 };
    static Request requests[COUNT];
    static Ledger ledger;
    unsigned seed = 1;

    ledger_init(&ledger);
    for (unsigned step = 0; step < STEPS; step++) {
        uint64_t id = (unsigned)rand_r(&seed) % COUNT, earliest = UINT64_MAX;
        if (ledger_find(&ledger, id)) {
            ledger_remove(&ledger, &requests[id]);
            requests[id].deadline = 0;
        } else {
            requests[id] = (Request){.order.id = id, .deadline = 1 + (unsigned)rand_r(&seed) % 200};
            ledger_add(&ledger, &requests[id]);
        }

        for (size_t i = 0; i < COUNT; i++)
            if (requests[i].deadline && requests[i].deadline < earliest)
                earliest = requests[i].deadline;
        const Request *first = ledger_first_timed(&ledger);
        if ((first ? first->deadline : UINT64_MAX) != earliest)
            cr_assert_fail("step %u gives the wrong request", step);
    }
    ledger_free(&ledger);
}
