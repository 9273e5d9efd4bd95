/*
 * The page is page.html around a block of JSON, a record on each line, which page.js shows. Records go to a temporary
 * file as results arrive. Users' text is only ever inside a JSON string, where no character has a meaning to HTML.
 */
#include "daemon/shaderctl/warm/report/report.h"

#include "daemon/shaderctl/files.h"
#include "daemon/shaderctl/warm/report/measure.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#define DATA_MARK "[\"records\"]"

static const unsigned char page[] = {
#include "report_page.inc"
    0};

static const char *data_mark(void)
{
    return strstr((const char *)page, DATA_MARK);
}

bool report_open(Report *report, const char *path, const Targets *targets, RpcError *error)
{
    if (!files_check_writable(path, error))
        return false;
    *report = (Report){.path = path, .targets = targets, .draft = tmpfile()};
    if (!report->draft)
        return RPC_FAIL(error, RPC_INTERNAL, "cannot make a temporary file for the report: %s", strerror(errno));
    fprintf(report->draft, "%.*s[\n", (int)(data_mark() - (const char *)page), page);
    return true;
}

void report_close(Report *report)
{
    if (report->draft)
        fclose(report->draft);
}

/* With a comma before it. NULL gives an empty string. */
static void put_text(FILE *out, const char *text)
{
    char printable[PATH_MAX];
    rpc_escape(printable, sizeof printable, text, text ? strlen(text) : 0);
    fputs(",\"", out);
    for (const char *letter = printable; *letter; letter++)
        if (strchr("\"\\<>&'", *letter))
            fprintf(out, "\\u%04x", *letter);
        else
            putc(*letter, out);
    putc('"', out);
}

static const char *module_name(const Pipeline *pipeline, RpcStageKind kind)
{
    for (size_t i = 0; i < pipeline->stage_count; i++)
        if (pipeline->stages[i].kind == kind || pipeline->stage_count == 1)
            return strcmp(pipeline->module_names[i], pipeline->name) == 0 ? NULL : pipeline->module_names[i];
    return NULL;
}

/* In the order of SHADER_FIELDS in page.js. */
static void put_shader(FILE *out, const Pipeline *pipeline, const Measures *m)
{
    const uint32_t numbers[] = {
        m->wave,        m->instructions, m->vector_alu,     m->scalar_alu,           m->memory,
        m->vgprs,       m->sgprs,        m->lds_bytes,      m->scratch_bytes,        m->scratch_accesses,
        m->lane_writes, m->occupancy,    m->vgprs_for_more, m->occupancy_without_lds};

    fprintf(out, ",[\"%s\"", rpc_stage_names[m->kind - RPC_COMPUTE]);
    put_text(out, module_name(pipeline, m->kind));
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        fprintf(out, ",%" PRIu32, numbers[i]);
    putc(']', out);
}

void report_add(Report *report, const Outcome *outcome)
{
    const RpcResult *result = outcome->result;
    Measures shaders[RPC_MAX_STAGES];
    RpcError error;
    size_t count = measure_binary(result->binary, result->binary_size, shaders, &error);
    if (count == 0) {
        if (!report->has_fault)
            rpc_set_error(&report->fault, error.code, "the report lacks %s: %s", outcome->pipeline->name,
                          error.message);
        report->has_fault = true;
        return;
    }

    FILE *out = report->draft;
    fputs("[\"pipeline\"", out);
    put_text(out, outcome->pipeline->name);
    put_text(out, report->targets->names[outcome->target]);
    if (rpc_was_compiled(result) && isfinite(result->compile_us))
        fprintf(out, ",%.0f", result->compile_us);
    else
        fputs(",null", out);
    for (size_t i = 0; i < count; i++)
        put_shader(out, outcome->pipeline, &shaders[i]);
    fputs("],\n", out);
}

static void put_cause(void *out, const Cause *cause)
{
    fprintf(out, "[\"cause\",\"%s\",%" PRIu64, verdict_names[cause->verdict], cause->count);
    put_text(out, cause->text);
    fputs("],\n", out);
}

static void put_loss(void *out, const Loss *loss)
{
    fputs("[\"loss\"", out);
    put_text(out, loss->name);
    put_text(out, loss->targets);
    put_text(out, loss->message);
    fputs("],\n", out);
}

bool report_finish(Report *report, const Tally *tally, uint64_t total, RpcError *error)
{
    FILE *out = report->draft;
    if (!tally_visit(tally, (TallyVisitor){put_cause, put_loss, out}, error))
        return false;
    fprintf(out, "[\"counts\",%" PRIu64, total);
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        fprintf(out, ",%" PRIu64, tally->counts[verdict]);
    fprintf(out, "]\n]%s", data_mark() + strlen(DATA_MARK));

    if (fflush(out) != 0 || ferror(out))
        return RPC_FAIL(error, RPC_INTERNAL, "cannot write the report's temporary file: %s", strerror(errno));
    return files_copy(report->path, fileno(out), error) &&
           (!report->has_fault || RPC_FAIL(error, report->fault.code, "%s", report->fault.message));
}
