/*
 * Passes letters from any threads to one that takes them. It has no lock, so a frame never waits for a thread that the
 * system has put aside.
 */
#ifndef PROTOCOL_LIBRARY_MAILBOX_H
#define PROTOCOL_LIBRARY_MAILBOX_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* The first member of what is sent. */
typedef struct Letter {
    struct Letter *next;
} Letter;

typedef struct {
    _Atomic(Letter *) newest;
    Letter *oldest; /* of those that the taker has already put in order */
} Mailbox;

/* Returns whether the taker may have seen the box empty, and so needs waking. */
static inline bool mailbox_post(Mailbox *box, Letter *letter)
{
    Letter *newest = atomic_load(&box->newest);
    do
        letter->next = newest;
    while (!atomic_compare_exchange_weak(&box->newest, &newest, letter));
    return newest == NULL;
}

/* The oldest letter, or NULL. */
static inline Letter *mailbox_take(Mailbox *box)
{
    for (Letter *rest = box->oldest ? NULL : atomic_exchange(&box->newest, NULL); rest;) {
        Letter *letter = rest;
        rest = letter->next;
        letter->next = box->oldest;
        box->oldest = letter;
    }

    Letter *oldest = box->oldest;
    if (oldest)
        box->oldest = oldest->next;
    return oldest;
}

#endif
