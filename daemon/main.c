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

    if (!settings_parse(&settings, argv + (argc > 0), &error)) {
        log_line("%s; see --help", error.message);
        return EXIT_USAGE;
    }
    switch (settings.mode) {
    case MODE_HELP: settings_print_help(); return EXIT_SUCCESS;
    case MODE_VERSION: identity_print_version("shaderd"); return EXIT_SUCCESS;
    case MODE_WORK: return worker_run(&settings);
    case MODE_SERVE: break;
    }

    log_reserve_streams();
    if (settings_choose_paths(&settings, &error) && server_run(&settings, &error))
        return EXIT_SUCCESS;
    log_line("%s", error.message);
    return EXIT_FAILURE;
}
