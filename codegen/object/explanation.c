/* A finished stage as text, with the reasons for each instruction. docs/optimiser.md describes the columns. */
#include "codegen/machine/notes.h"
#include "codegen/object/object.h"

enum { CODE_WIDTH = 60 };

static const char *const mode_names[] = {
    [MODE_EXACT] = "Exact", [MODE_WQM] = "WQM", [MODE_STRICT_WQM] = "StrictWQM", [MODE_STRICT_WWM] = "StrictWWM"};

/* What lasts from one instruction to the next. */
typedef struct {
    const char *line;
    Mode mode;
    uint16_t vgprs, sgprs;
} Running;

/* The passes after selection add these. */
static const char *purpose_of(const Inst *inst)
{
    switch (inst->op) {
    case S_WAITCNT:
    case S_WAITCNT_VSCNT: return "wait for memory";
    case S_WAITCNT_DEPCTR: return "cure for a hazard";
    case S_DELAY_ALU:
    case S_CLAUSE: return "hint to the hardware";
    default: return inst->mode ? "change of lanes" : "spill, or other bookkeeping";
    }
}

static void print_reasons(Program *p, const Inst *inst, const Inst *end, Running *running, Text *out)
{
    Note first = *note_of(p, inst), last = *note_of(p, end - 1);
    running->mode = inst->mode ? inst->mode : running->mode;
    if (last.has_pressure) {
        running->vgprs = last.vgprs;
        running->sgprs = last.sgprs;
    }
    text_print(out, " ; %3uv %3us | %s", running->vgprs, running->sgprs, mode_names[running->mode]);
    if (first.mode_reason)
        text_print(out, ": %s", first.mode_reason);
    for (const Inst *half = inst; half < end; half++) {
        const Note *note = note_of(p, half);
        text_print(out, "%s%s", half == inst ? " | " : " :: ", note->origin ? note->origin : purpose_of(half));
        if (note->facts)
            text_print(out, " | %s", note->facts);
    }
    text_print(out, "\n");
}

static void print_occupancy(const Program *p, Text *out)
{
    const Interface *interface = p->interface;
    const char *target = p->target->chip.name;
    bool is_compute = !interface_is_graphics(interface);
    CodegenFootprint by_vgprs = {.wave = interface->wave, .vgprs = object_vgpr_count(p)}, by_group = by_vgprs, all;
    by_group.workgroup_size = is_compute ? interface_invocations(interface) : 0;
    all = by_group;
    all.lds_bytes = is_compute ? interface->shared_size : 0;

    uint32_t waves = codegen_occupancy(target, all), vgpr_waves = codegen_occupancy(target, by_vgprs);
    text_print(out, "; Occupancy is %u of %u waves a SIMD", waves, p->features->simd_waves);
    if (waves == p->features->simd_waves)
        text_print(out, ": nothing limits it.\n");
    else if (waves < codegen_occupancy(target, by_group))
        text_print(out, ", limited by %u bytes of LDS for each workgroup.\n", all.lds_bytes);
    else if (vgpr_waves == p->features->simd_waves)
        text_print(out, ", limited by workgroups of %u, which start whole.\n", all.workgroup_size);
    else
        text_print(out, ", limited by %u VGPRs. With %u, the registers would hold more than %u.\n", all.vgprs,
                   target_vgprs_for(p->features, interface->wave, vgpr_waves + 1), vgpr_waves);
}

void object_write_explanation(Program *p, Text *out)
{
    Running running = {.mode = MODE_EXACT};
    object_write_summary(p, out);
    if (!p->has_lane_modes)
        text_print(out, "; All is Exact, since nothing needs helper lanes or inactive ones.\n");
    text_print(out, "%s:\n", object_entry_name(p));

    for (const Inst *inst = p->code.items, *next; inst < p->code.items + p->code.count; inst = next) {
        const char *line = note_of(p, inst)->line;
        bool is_label = isa_format(inst->op) == FORMAT_PSEUDO;
        if (line && !is_label && (!running.line || strcmp(line, running.line) != 0))
            text_print(out, "; %s\n", running.line = line);
        uint32_t start = out->bytes.count;
        next = mir_print_line(p, inst, out);
        if (is_label)
            continue;
        out->bytes.count--; /* the line goes on */
        text_print(out, "%*s", (int)(CODE_WIDTH - min_u32(out->bytes.count - start, CODE_WIDTH)), "");
        print_reasons(p, inst, next, &running, out);
    }
    print_occupancy(p, out);
}
