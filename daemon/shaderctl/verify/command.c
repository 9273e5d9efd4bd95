/*
 * shaderctl verify. It needs no daemon, and goes on to the next file whatever is wrong with one.
 */
#include "daemon/shaderctl/command.h"

#include "daemon/log.h"
#include "daemon/shaderctl/files.h"
#include "daemon/shaderctl/verify/verify.h"
#include "protocol/frame.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

static bool check_contents(const Buffer *file, VerifyReport *report, RpcError *error)
{
    if (!frame_is_compressed(file->data, file->size))
        return verify_object(file->data, file->size, report, error);
    Buffer elf = {0};
    bool done =
        frame_decompress(file->data, file->size, &elf, error) && verify_object(elf.data, elf.size, report, error);
    buffer_free(&elf);
    return done;
}

static void print_report(const char *path, const VerifyReport *report)
{
    char name[PATH_MAX];
    rpc_escape(name, sizeof name, path, strlen(path));

    for (const VerifyFinding *finding = report->findings; finding < report->findings + report->count; finding++) {
        printf("%s: %s", name, verify_kind_names[finding->stage]);
        if (finding->instruction)
            printf("+0x%x: %s", finding->offset, finding->instruction);
        printf(": %s [%s]\n", finding->detail, finding->rule);
    }
    if (report->has_more)
        printf("%s: only the first %d findings are shown\n", name, VERIFY_MOST_FINDINGS);
    fflush(stdout);
}

static bool passes(const char *path)
{
    VerifyReport report = {0};
    Buffer file = {0};
    RpcError error;

    bool is_read = files_read(path, &file, &error), is_checked = is_read && check_contents(&file, &report, &error);
    buffer_free(&file);
    print_report(path, &report);
    if (!is_read)
        log_line("%s", error.message);
    else if (!is_checked)
        log_line("%s: %s", path, error.message);
    return is_checked && report.count == 0;
}

bool command_verify(CommandLine *line, RpcError *error)
{
    size_t failed = 0;
    for (size_t i = 0; i < line->file_count; i++)
        failed += !passes(line->files[i]);
    return failed == 0 || RPC_FAIL(error, RPC_INTERNAL, "%zu of %zu did not pass", failed, line->file_count);
}
