/* Whole kernels from llc, for both generations and wave sizes. LLVM's code runs on real chips, so the simulator must
 * accept it. */
#include "tests/sim/suite/harness.h"

#include <math.h>
#include <stdlib.h>

Test(llvm, divisions_match_the_host)
{
    uint32_t pairs[ROW_LANES][2], state = 1;
    for (unsigned run = 0; run < 4; run++) {
        unsigned wave = 32 << run % 2;
        for (unsigned i = 0; i < 2 * ROW_LANES; i++) {
            state = state * 1664525 + 1013904223;
            pairs[i / 2][i % 2] = (state >> (i % 5 == 0 ? state >> 8 & 31 : 0)) | 2;
        }
        SimResource input = {.type = SIM_UNIFORM_BUFFER, .data = pairs, .size = sizeof pairs};
        Outcome outcome = run_llvm((Setup){.rdna3 = run >= 2, .wave = wave, .resource = &input}, "divide");

        for (unsigned lane = 0; lane < ROW_LANES; lane++) {
            uint32_t a = pairs[lane][0], b = pairs[lane][1];
            float ratio = as_float(a) / as_float(b), got = as_float(outcome.rows[3][lane]);
            cr_expect_eq(outcome.rows[0][lane], a / b, "%#x, %#x", a, b);
            cr_expect_eq((int32_t)outcome.rows[1][lane], (int32_t)a % (int32_t)b, "%#x, %#x", a, b);
            cr_expect_eq(outcome.rows[2][lane], (uint32_t)(((uint64_t)b << 32 | a) / a), "%#x, %#x", a, b);
            cr_expect(isnan(ratio) ? isnan(got) : got == ratio, "%#x, %#x: %a, not %a", a, b, got, ratio);
        }
    }
}

Test(llvm, loops_scratch_barriers_and_scans_match_the_host)
{
    uint32_t steps[ROW_LANES] = {0}, twos[ROW_LANES] = {0}, total = 0;
    for (unsigned lane = 0; lane < ROW_LANES; total += steps[lane++])
        for (uint32_t n = lane + 2; n != 1; n = n % 2 ? 3 * n + 1 : n / 2) {
            steps[lane]++;
            twos[lane] += n % 100 == 2;
        }

    for (unsigned run = 0; run < 4; run++) {
        unsigned wave = 32 << run % 2;
        uint32_t sum = 0;
        SimResource counter = {.type = SIM_STORAGE_BUFFER, .data = &sum, .size = sizeof sum};
        Outcome outcome =
            run_llvm((Setup){.rdna3 = run >= 2, .wave = wave, .groups = 2, .resource = &counter}, "cooperate");

        cr_expect_eq(sum, 2 * total);
        for (unsigned lane = 0; lane < ROW_LANES; lane++) {
            cr_expect_eq(outcome.rows[0][lane], twos[lane], "lane %u", lane);
            cr_expect_eq(outcome.rows[1][lane], steps[lane ^ 127], "lane %u", lane);
            if (lane % wave != 0)
                cr_expect_eq(outcome.rows[2][lane] - outcome.rows[2][lane - 1], steps[lane - 1], "lane %u", lane);
        }
    }
}

static double slope(double x, double y, double z)
{
    return x + 3 * y + 9 * z;
}

/* The texels hold a linear function of their place on the cube, so filtering gives it back, even along each edge. */
Test(llvm, a_cube_is_continuous_across_every_edge)
{
    enum { SIZE = 16 };
    float texels[6][SIZE][SIZE];
    for (unsigned i = 0; i < SIZE * SIZE; i++) {
        unsigned column = i % SIZE, row = i / SIZE;
        double s = (2.0 * column + 1) / SIZE - 1, t = (2.0 * row + 1) / SIZE - 1;
        double faces[] = {slope(1, -t, -s), slope(-1, -t, s), slope(s, 1, t),
                          slope(s, -1, -t), slope(s, -t, 1),  slope(-s, -t, -1)};
        for (unsigned face = 0; face < 6; face++)
            texels[face][row][column] = (float)faces[face];
    }
    SimResource cube = {.type = SIM_COMBINED_IMAGE_SAMPLER,
                        .data = texels,
                        .size = sizeof texels,
                        .image = {SIM_CUBE, SIZE, SIZE, .layers = 6},
                        .sampler.linear = true};
    Outcome outcome = run_llvm((Setup){.resource = &cube}, "cube");

    for (int lane = 0; lane < 125; lane++) {
        int direction[] = {lane % 5 - 2, lane / 5 % 5 - 2, lane / 25 - 2}, faces = 0;
        for (unsigned axis = 0; axis < 3; axis++)
            faces += abs(direction[axis]) == 2;
        if (faces == 0)
            continue;

        /* Where faces meet, the texels that are blended lie a little inside the edge. */
        double at[3];
        for (unsigned axis = 0; axis < 3; axis++)
            at[axis] = direction[axis] / 2.0 * (abs(direction[axis]) == 2 ? 1 - (faces - 1.0) / faces / SIZE : 1);
        cr_expect_float_eq(as_float(outcome.rows[0][lane]), slope(at[0], at[1], at[2]), 1e-4, "lane %d", lane);
    }
}
