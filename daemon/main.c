/*
 * shaderd: the daemon, and with --worker one of its compiler processes.
 */
#include "daemon/arguments.h"
#include "daemon/identity.h"
#include "daemon/log.h"
#include "daemon/server.h"
#include "daemon/worker.h"

#include <stdlib.h>

int main(int argc, char **argv)
{
    Settings settings;
    RpcError error;

    if (!settings_parse(&settings, argv + (argc > 0), &error) ||
        (settings.mode == MODE_SERVE &&
         !(settings_read_config(&settings, &error) && farm_settings_check(&settings.farm, &error)))) {
        log_at(LOG_LEVEL_ERROR, "%s; see --help", error.message);
        return EXIT_USAGE;
    }
    log_configure(settings.log_level);
    switch (settings.mode) {
    case MODE_HELP: settings_print_help(); return EXIT_SUCCESS;
    case MODE_VERSION: identity_print_version("shaderd"); return EXIT_SUCCESS;
    case MODE_WORK: worker_run(&settings);
    case MODE_SERVE: break;
    }

    log_reserve_streams();
    settings_fit(&settings, machine_measure());
    if (settings_settle(&settings, &error) && server_run(&settings, &error))
        return EXIT_SUCCESS;
    log_at(LOG_LEVEL_ERROR, "%s", error.message);
    return EXIT_FAILURE;
}
