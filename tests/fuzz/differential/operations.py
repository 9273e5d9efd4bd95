"""The templates of expressions.

$T is the result's type, $U and $S are its unsigned and signed forms, and $M is its number of bits less one.
"""

from functools import cache

from .tree import Type

# Every operand has the result's type.
INTEGER = 3 * ["(@ + @)", "(@ - @)", "(@ * @)", "(@ & @)", "(@ | @)", "(@ ^ @)"] + [
    "(@ << (@ & $T($M)))", "(@ << (@ & $T($M)))", "(@ >> (@ & $T($M)))", "$T($S(@) >> (@ & $T($M)))",
    "$T($U(@) >> (@ & $T($M)))", "(~@)", "(-@)", "(@ * @ + @)", "(@ & ~@)",
    "min(@, @)", "max(@, @)", "max(min(@, @), @)", "$T(min($S(@), $S(@)))", "$T(max($S(@), $S(@)))",
    "$T(abs($S(@)))", "$T(sign($S(@)))", "clamp(@, $T(3), $T(100))",
    "$T($U(@) / max($U(@), $U(1)))", "$T($U(@) % max($U(@), $U(1)))",
    "$T($S(@) / max($S(@), $S(1)))", "$T($S(@) / min($S(@), $S(-2)))",
    "$T($S($U(@) >> $U(1)) % max($S(@), $S(1)))",
]
INTEGER_32 = ["$T(bitCount(@))", "$T(findLSB(@))", "$T(findMSB(@))", "bitfieldReverse(@)"]
INTEGER_32_SCALAR = [
    "bitfieldExtract(@, int(@) & 15, int(uint(@) % 17u))", "bitfieldInsert(@, @, int(@) & 15, int(uint(@) % 17u))",
    "((@ & $T(0xffffff)) * (@ & $T(0xffff)))",
]
# These need the functions of HELPERS, or of WIDE_HELPERS.
UINT_CALLS = [
    "high_product(@, @)", "high_signed_product(@, @)", "carry(@, @)", "borrow(@, @)", "rounded_sum(@, @)",
    "rounded_product(@, @)", "floatBitsToUint(float(@))", "packUnorm4x8(unpackUnorm4x8(@).wxzy)",
]
WIDE_UINT_CALLS = [
    "unsigned_dot(@, @, 0)", "uint(signed_dot(@, @, 0))", "uint(mixed_dot(@, @, 0))", "saturated_dot(@, @, @, 0)",
    "pack32(unpack8(@).wxzy)", "pack32(unpack16(@).yx)", "unpack32(pack64(uvec2(@, @)) * 0x100000003ul).y",
]

# The rounded operations take numbers from 1 to 2, and are the only ones that rely on rounding to nearest even.
HELPERS = {
    "high_product": "uint high_product(uint a, uint b) { uint h, l; umulExtended(a, b, h, l); return h; }",
    "high_signed_product":
        "uint high_signed_product(uint a, uint b) { int h, l; imulExtended(int(a), int(b), h, l); return uint(h); }",
    "carry": "uint carry(uint a, uint b) { uint c; uaddCarry(a, b, c); return c; }",
    "borrow": "uint borrow(uint a, uint b) { uint c; usubBorrow(a, b, c); return c; }",
    **{f"rounded_{name}": f"uint rounded_{name}(uint a, uint b) {{ precise float r = uintBitsToFloat(a >> 9 | "
       f"0x3f800000u) {sign} uintBitsToFloat(b >> 9 | 0x3f800000u); return floatBitsToUint(r); }}"
       for name, sign in (("sum", "+"), ("product", "*"))},
    **{name: 'spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], capabilities = [6018, 6019], '
       f"id = {opcode}) {result} {name}(uint a, uint b, {more}spirv_literal int format);"
       for name, opcode, result, more in (("signed_dot", 4450, "int", ""), ("unsigned_dot", 4451, "uint", ""),
                                          ("mixed_dot", 4452, "int", ""), ("saturated_dot", 4454, "uint", "uint c, "))},
}

# By what they ask of their operands: the result's range, any fraction, any size, or half the size.
FLOAT_SAME = ["(-@)", "abs(@)", "(-abs(@))", "min(@, @)", "max(@, @)", "max(min(@, @), @)"]
FLOAT_ROUNDING = ["floor(@)", "ceil(@)", "trunc(@)", "roundEven(@)", "sign(@)", "step(@, @)"]
FLOAT_BOUNDED = ["fract(@)", "clamp(@, $T(0), $T(1))", "clamp(@, $T(-1), $T(1))", "max(min(@, $T(1)), $T(0))"]
FLOAT_SUM = ["(@ + @)", "(@ - @)"]

BOOLEAN = ["(@ && @)", "(@ || @)", "(@ != @)", "(@ == @)", "(!@)"]
COMPARISONS = {"<": "lessThan", "<=": "lessThanEqual", ">": "greaterThan", ">=": "greaterThanEqual", "==": "equal",
               "!=": "notEqual"}

EDGES = [0, 1, 2, 3, 4, 5, 7, 8, 15, 16, 24, 31, 32, 33, 63, 64, 65, 127, 128, 255, 256, 0x7fff, 0x8000, 0xff00, 0xffff,
         0x10000, 0x7fffff, 0x800000, 0xffffff, 0x1000000, 0x3f800000, 0x7fffffff, 0x80000000, 0xffff0000, -1, -2, -16,
         -17, -256]
EDGES_64 = [0xffffffff, 1 << 32, (1 << 32) + 1, (1 << 63) - 1, 1 << 63, -1 << 32]


@cache
def for_type(template: str, type: Type) -> str:
    return (template.replace("$T", type.name).replace("$U", type.of_kind("uint").name)
            .replace("$S", type.of_kind("int").name).replace("$M", str(type.bits - 1)))
