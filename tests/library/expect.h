/*
 * Assertions on results.
 */
#ifndef TESTS_LIBRARY_EXPECT_H
#define TESTS_LIBRARY_EXPECT_H

#include "tests/library/fixture.h"

#include <criterion/criterion.h>
#include <string.h>

static inline ShaderdResult *expect_success(ShaderdResult *result)
{
    cr_assert(result && result->status == SHADERD_OK, "%s", result ? result->message : "no result");
    return result;
}

/* Frees the result, and returns its id. */
static inline uint64_t expect_status(ShaderdResult *result, ShaderdStatus status, const char *text)
{
    cr_assert(result->status == status && strstr(result->message, text), "wanted %d, \"%s\"; got %d, \"%s\"", status,
              text, result->status, result->message);
    cr_assert(status == SHADERD_OK || (!result->program && !result->data));
    uint64_t id = result->id;
    shaderd_free(result);
    return id;
}

#endif
