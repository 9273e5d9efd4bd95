/* Captures that are built by hand, so that the command processor is tested without Mesa; and the model of time. */
#include "tests/sim/radv/replay.h"
#include "tests/sim/suite/harness.h"

#define PACKET(opcode, dwords) (UINT32_C(3) << 30 | ((dwords)-1) << 16 | (opcode) << 8)
#define DRIVER_ADDRESS UINT64_C(0xffff800000010000)
#define RESOURCE_ADDRESS UINT64_C(0xffff800100000000)

typedef struct {
    uint32_t code[64], first_list[8], second_list[32];
} Memory;

/* A wave64 puts its lane numbers in a shared VGPR from its upper half, and stores them from its lower half. */
static const Memory memory = {
    .code =
        {
            0xbefe0380,             /* s_mov_b32 exec_lo, 0 */
            0x7e080300,             /* v_mov_b32 v4, v0 */
            0xbefe087e,             /* s_not_b64 exec, exec */
            0x34000082,             /* v_lshlrev_b32 v0, 2, v0 */
            0xdc708000, 0x00000400, /* global_store_dword v0, v4, s[0:1] */
            0xbf810000,             /* s_endpgm */
        },
    .first_list = {0xffff1000, PACKET(0x3f, 3), 0x10000 + offsetof(Memory, second_list), 0x8000, 27},
    .second_list =
        {
            PACKET(0x76, 4), 0x207, 64,    1,          1, /* the workgroup */
            PACKET(0x76, 3), 0x20c, 0x100, 0x80,          /* the code */
            PACKET(0x76, 3), 0x212, 0,     2 << 1,        /* rsrc1 and rsrc2 */
            PACKET(0x76, 3), 0x240, 0,     0xffff8001,    /* the user data */
            PACKET(0x76, 2), 0x228, 1,                    /* rsrc3 */
            PACKET(0x10, 1), 0,                           /* a packet that means nothing here */
            PACKET(0x15, 4), 1,     1,     1,          1,
        },
};

static void pack_text(msgpack_packer *packer, const char *text)
{
    msgpack_pack_str_with_body(packer, text, strlen(text));
}

static bool replay(const Memory *driver, uint32_t lanes[32], SimResult *result)
{
    msgpack_sbuffer bytes = {0};
    msgpack_packer packer;
    msgpack_packer_init(&packer, &bytes, msgpack_sbuffer_write);
    msgpack_pack_map(&packer, 4);
    pack_text(&packer, "version");
    msgpack_pack_int(&packer, CAPTURE_VERSION);
    pack_text(&packer, "buffers");
    msgpack_pack_array(&packer, 1);
    msgpack_pack_array(&packer, 3);
    msgpack_pack_uint64(&packer, DRIVER_ADDRESS);
    msgpack_pack_int(&packer, 4096);
    msgpack_pack_bin_with_body(&packer, driver, sizeof *driver);
    pack_text(&packer, "lists");
    msgpack_pack_array(&packer, 1);
    msgpack_pack_array(&packer, 2);
    msgpack_pack_uint64(&packer, DRIVER_ADDRESS + offsetof(Memory, first_list));
    msgpack_pack_int(&packer, 5);
    pack_text(&packer, "resources");
    msgpack_pack_array(&packer, 1);
    msgpack_pack_uint64(&packer, RESOURCE_ADDRESS);

    Machine machine = {0};
    SimResource resource = {.data = lanes, .size = 32 * sizeof *lanes};
    bool finished = sim_replay(sim_unpack(&machine, bytes.data, bytes.size, "the capture"), "gfx1030", NULL,
                               &(SimJob){.resources = &resource, .resource_count = 1}, result);
    sim_release(&machine);
    msgpack_sbuffer_destroy(&bytes);
    return finished;
}

Test(replay, a_dispatch_runs_from_the_registers_that_its_lists_set)
{
    uint32_t lanes[32] = {0};
    SimResult result;
    cr_assert(replay(&memory, lanes, &result), "%s", result.message);
    for (unsigned lane = 0; lane < 32; lane++)
        cr_expect_eq(lanes[lane], 32 + lane);
    cr_expect_eq(result.executed, 6);
}

Test(replay, a_bad_list_is_refused_with_its_cause)
{
    static const struct {
        unsigned index;
        uint32_t value;
        const char *cause;
    } changes[] = {
        {0, 0, "no whole packet"},
        {4, 22, "0 dispatches and draws"},
        {4, 26, "no whole packet"},
        {3, 0, "is unmapped"},
    };
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        Memory changed = memory;
        changed.first_list[changes[i].index] = changes[i].value;
        uint32_t lanes[32];
        SimResult result;
        cr_expect(!replay(&changed, lanes, &result) && strstr(result.message, changes[i].cause), "%s", result.message);
    }
}

#define LOAD(register) "buffer_load_dword " #register ", off, s[12:15], 0\n"

Test(timing, a_wave_pays_for_issue_and_for_the_latency_that_it_does_not_hide)
{
    static const struct {
        unsigned wave;
        const char *code;
        uint64_t cycles;
    } rows[] = {
        {32, "v_mov_b32 v1, 0\n v_mov_b32 v2, 0", 2},
        {32, "v_mov_b32 v1, 0\n v_mov_b32 v2, v1", 6},
        {64, "v_mov_b32 v1, 0\n v_rcp_f32 v2, 1.0", 10},
        {32, LOAD(v1) "s_waitcnt vmcnt(0)", 320},
        {32, LOAD(v1) LOAD(v2) "s_waitcnt vmcnt(0)", 321},
        {32, LOAD(v1) "s_waitcnt vmcnt(0)\n" LOAD(v2) "s_waitcnt vmcnt(0)", 640},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Setup setup = {.wave = rows[i].wave};
        uint64_t cycles = run_assembly(setup, rows[i].code).result.cycles - run_assembly(setup, "").result.cycles;
        cr_expect_eq(cycles, rows[i].cycles, "%s\ntook %u", rows[i].code, (unsigned)cycles);
    }
}
