/*
 * Creates what the farm needs on the broker, if it is not there. Only nodes do, so submitters need no such permission.
 */
#ifndef DAEMON_FARM_STREAMS_H
#define DAEMON_FARM_STREAMS_H

#include "daemon/farm/broker.h"

/* Each asks for a round that has not begun. The second needs the first to be done. */
void streams_create(Round *round, Broker *broker, RoundDone *done);

/* Makes the queue of that compiler, and gives the store the size that the settings name. */
void streams_configure(Round *round, Broker *broker, const char *identity, RoundDone *done);

#endif
