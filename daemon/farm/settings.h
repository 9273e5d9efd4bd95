/*
 * The farm's share of the daemon's settings.
 */
#ifndef DAEMON_FARM_SETTINGS_H
#define DAEMON_FARM_SETTINGS_H

#include "daemon/farm/names.h"
#include "protocol/error.h"

#include <limits.h>

enum { FARM_URL_SIZE = 512 };

typedef struct {
    char url[FARM_URL_SIZE];     /* empty without a farm */
    char address[FARM_URL_SIZE]; /* the same without a user or a password, to be shown */
    bool is_node, is_required;
    char name[FARM_NAME_SIZE];
    char ca[PATH_MAX], cert[PATH_MAX], key[PATH_MAX], credentials[PATH_MAX];
    uint64_t timeout, check_percent;
    uint64_t store_size; /* 0 leaves it as it is */
} FarmSettings;

bool farm_settings_set_url(FarmSettings *farm, const char *text, RpcError *error);
bool farm_settings_set_name(FarmSettings *farm, const char *text, RpcError *error);

/* Whether they go together, and their files can be read. */
bool farm_settings_check(const FarmSettings *farm, RpcError *error);

bool farm_settings_want_tls(const FarmSettings *farm);

#endif
