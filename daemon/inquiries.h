/*
 * The methods that look into what the store keeps: "recipes", "module" and "probe". None counts as a use of an entry.
 */
#ifndef DAEMON_INQUIRIES_H
#define DAEMON_INQUIRIES_H

#include "daemon/caller.h"
#include "daemon/request.h"
#include "daemon/store.h"

/* Each replies once, later. */
void inquiries_list_recipes(Store *store, Ticket ticket, uint64_t cursor);
void inquiries_read_module(Store *store, Ticket ticket, const CacheKey *digest);
void inquiries_probe(Store *store, Ticket ticket, const Request *request, const CacheKey *key);

#endif
