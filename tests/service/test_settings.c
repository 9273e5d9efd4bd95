/*
 * The config file, and pools that are sized from the machine. test_arguments.c has the flags.
 */
#include "cache/folder.h"
#include "daemon/settings.h"

#include <criterion/criterion.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>

#define GIB (UINT64_C(1) << 30)

static char folder[] = "/tmp/shaderd-settings-XXXXXX";

static void make_folder(void)
{
    cr_assert(mkdtemp(folder));
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

TestSuite(config, .init = make_folder, .fini = remove_folder);
TestSuite(machine, .init = make_folder, .fini = remove_folder);

/* Returns its path, until the next call. */
static char *write_file(const char *name, const char *text)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    cr_assert(cache_folder_create(dirname(path)));
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "w");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
    return path;
}

static bool configure(Settings *settings, const char *text, char *flag, RpcError *error)
{
    char *arguments[] = {"--config", write_file("shaderd.conf", text), flag, NULL};
    return settings_parse(settings, arguments, error) && settings_read_config(settings, error);
}

Test(config, untidy_files_read_like_a_clean_one)
{
    static const char *const texts[] = {
        "cache-size = 2G\nlog-level = debug\nlisten = unix:/a b#c\n",
        "\xef\xbb\xbf"
        "cache-size = 2 GiB\r\nlog-level = debug\r\nlisten = unix:/a b#c\r\n",
        "Cache-Size=2gb\rLOG_LEVEL=Debug\rLISTEN=UNIX:/a b#c",
        "\n  # note\n\tcache  size\t=\t2048 M  # more\n ; note\n  --log-level = 'debug' ;\n listen = \"unix:/a b#c\"  "
        "\n",
        "cache-size\xc2\xa0=\xc2\xa0"
        "2\xc2\xa0GB\xc2\xa0\nlog-level = debug\nlisten = unix:/a b#c \n",
    };

    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        Settings got;
        RpcError error;
        cr_assert(configure(&got, texts[i], NULL, &error), "text %zu: %s", i, error.message);
        cr_assert(got.cache_size == 2 * GIB && got.log_level == LOG_LEVEL_DEBUG && got.listen_count == 1, "text %zu",
                  i);
        cr_assert_str_eq(got.listen[0].local.sun_path, "/a b#c");
    }
}

Test(config, a_fault_is_named_with_its_line)
{
    static const char *const cases[][2] = {
        {"\r\n# note\r\ncache-sise = 1G\r\n", "line 3: unknown key \"cache-sise\""},
        {"workers = 2\rcache-size = lots", "line 2: cache-size needs a size such as 64M, not \"lots\""},
        {"cache-size = 1,5G", "line 1: cache-size needs a size"},
        {"workers = 0", "line 1: workers must be from 1 to 1024"},
        {"workers = # two", "line 1: workers needs a value"},
        {"workers 2", "line 1: a line must be \"key = value\", not \"workers 2\""},
        {"workers = 2\nWorkers = 3", "line 2: workers is set a second time"},
        {"cache-dir = \"/a", "line 1: the value of cache-dir must end with its closing quote"},
        {"listen = tcp:0.0.0.0:1", "line 1: plain TCP is for loopback only"},
        {"log-level = \x1b[2J", "line 1: log-level needs error, warning, info or debug, not \"\\x1b[2J\""},
        {"socket-group = no such group", "line 1: socket-group needs a group that exists"},
        {"worker = yes", "line 1: unknown key \"worker\""},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        Settings got;
        RpcError error;
        cr_assert(!configure(&got, cases[i][0], "--workers=1", &error), "%s", cases[i][0]);
        cr_assert(strstr(error.message, cases[i][1]) && strstr(error.message, "shaderd.conf"), "%s", error.message);
    }
}

Test(config, a_flag_beats_the_file_and_paths_start_beside_it)
{
    static const char text[] = "listen = unix:one\nlisten = tcp:localhost:1\ncache-dir = cache\ntls-key = ~/key\n";
    Settings got;
    RpcError error;
    char path[PATH_MAX];
    setenv("HOME", "/home/someone", true);

    cr_assert(configure(&got, text, "--cache-dir=mine", &error), "%s", error.message);
    snprintf(path, sizeof path, "%s/one", folder);
    cr_assert(got.listen_count == 2 && strcmp(got.listen[0].local.sun_path, path) == 0);
    cr_assert(strcmp(got.cache_dir, "mine") == 0 && strcmp(got.tls_key, "/home/someone/key") == 0);

    cr_assert(configure(&got, text, "--listen=unix:two", &error), "%s", error.message);
    snprintf(path, sizeof path, "%s/cache", folder);
    cr_assert(got.listen_count == 1 && strcmp(got.listen[0].local.sun_path, "two") == 0);
    cr_assert_str_eq(got.cache_dir, path);
}

Test(machine, the_tightest_group_above_us_counts_in_either_version)
{
    Machine machine = {64, 256 * GIB};
    write_file("cpu.max", "max 100000\n");
    write_file("games/cpu.max", "250000 100000\n");
    write_file("games/memory.max", "8589934592\n");
    write_file("games/ours/memory.max", "max\n");
    write_file("games/theirs/cpu.max", "1000 100000\n");
    machine_apply_groups(&machine, write_file("membership", "0::/games/ours\n"), folder);
    cr_assert(machine.cores == 3 && machine.memory == 8 * GIB);

    write_file("cpu,cpuacct/cpu.cfs_quota_us", "200000\n");
    write_file("cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    write_file("cpu,cpuacct/a/cpu.cfs_quota_us", "-1\n");
    write_file("cpu,cpuacct/a/cpu.cfs_period_us", "100000\n");
    write_file("memory/b/memory.limit_in_bytes", "1073741824\n");
    machine_apply_groups(&machine, write_file("membership", "junk\n4:memory:/b\n2:cpu,cpuacct:/a\n"), folder);
    cr_assert(machine.cores == 2 && machine.memory == GIB);
}

Test(machine, pools_fit_its_cores_and_its_memory)
{
    static const struct {
        Machine machine;
        char *flag;
        uint64_t workers;
    } cases[] = {
        {{8, 16 * GIB}, NULL, 8},     {{8, 3 * GIB}, NULL, 3},
        {{8, GIB / 4}, NULL, 1},      {{8, GIB}, "--max-compile-memory=128M", 4},
        {{128, 512 * GIB}, NULL, 32}, {{1, GIB}, "--workers=5", 5},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        Settings got;
        RpcError error;
        cr_assert(settings_parse(&got, (char *[]){cases[i].flag, NULL}, &error));
        settings_fit(&got, cases[i].machine);
        cr_assert(got.workers == cases[i].workers && got.background_workers == got.workers, "case %zu", i);
    }
}
