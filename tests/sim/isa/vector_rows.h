/* The macros that turn a list of vector operations into functions and into rows. */
#ifndef TESTS_SIM_ISA_VECTOR_ROWS_H
#define TESTS_SIM_ISA_VECTOR_ROWS_H

#include "tests/sim/isa/integers.h"
#include "tests/sim/isa/opcodes.h"

/* clang-format off */
#define INTEGER_FUNCTION(code, name, types, flags, expression) DEFINE_COMPUTE(name, expression)
#define FLOAT_FUNCTION(code, name, types, flags, expression) DEFINE_COMPUTE(name, as_bits((float)(expression)))
#define DOUBLE_FUNCTION(code, name, types, flags, expression) DEFINE_COMPUTE(name, as_wide_bits((double)(expression)))
#define ROW(code, name, types, flags, expression) {code, #name, types, DO_COMPUTE, flags, name, 0},

/* Each comparison has a twin, 16 further on, that writes EXEC. */
#define COMPARE(X, code, name, types, expression) \
    X(code, v_cmp_##name, types, 0, expression) \
    X((code) + 16, v_cmpx_##name, types, WRITES_EXEC, expression)

#define COMPARE_ORDER(X, code, suffix, types, member) \
    COMPARE(X, (code) + 1, lt_##suffix, types, a.member < b.member) \
    COMPARE(X, (code) + 2, eq_##suffix, types, a.member == b.member) \
    COMPARE(X, (code) + 3, le_##suffix, types, a.member <= b.member) \
    COMPARE(X, (code) + 4, gt_##suffix, types, a.member > b.member) \
    COMPARE(X, (code) + 5, ne_##suffix, types, a.member != b.member) \
    COMPARE(X, (code) + 6, ge_##suffix, types, a.member >= b.member)

#define COMPARE_INTEGERS(X, code, suffix, types, member) \
    COMPARE(X, (code) + 0, f_##suffix,  types, false) \
    COMPARE_ORDER(X, code, suffix, types, member) \
    COMPARE(X, (code) + 7, t_##suffix,  types, true)

#define COMPARE_FLOATS(X, ordered, unordered, suffix, types, member) \
    COMPARE(X, (ordered) + 0,   f_##suffix,   types, false) \
    COMPARE(X, (ordered) + 1,   lt_##suffix,  types, a.member < b.member) \
    COMPARE(X, (ordered) + 2,   eq_##suffix,  types, a.member == b.member) \
    COMPARE(X, (ordered) + 3,   le_##suffix,  types, a.member <= b.member) \
    COMPARE(X, (ordered) + 4,   gt_##suffix,  types, a.member > b.member) \
    COMPARE(X, (ordered) + 5,   lg_##suffix,  types, islessgreater(a.member, b.member)) \
    COMPARE(X, (ordered) + 6,   ge_##suffix,  types, a.member >= b.member) \
    COMPARE(X, (ordered) + 7,   o_##suffix,   types, !isunordered(a.member, b.member)) \
    COMPARE(X, (unordered) + 0, u_##suffix,   types, isunordered(a.member, b.member)) \
    COMPARE(X, (unordered) + 1, nge_##suffix, types, !(a.member >= b.member)) \
    COMPARE(X, (unordered) + 2, nlg_##suffix, types, !islessgreater(a.member, b.member)) \
    COMPARE(X, (unordered) + 3, ngt_##suffix, types, !(a.member > b.member)) \
    COMPARE(X, (unordered) + 4, nle_##suffix, types, !(a.member <= b.member)) \
    COMPARE(X, (unordered) + 5, neq_##suffix, types, a.member != b.member) \
    COMPARE(X, (unordered) + 6, nlt_##suffix, types, !(a.member < b.member)) \
    COMPARE(X, (unordered) + 7, tru_##suffix, types, true)
/* clang-format on */

#endif
