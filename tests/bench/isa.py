"""What the benchmarks need to know of machine code."""

import collections
import re

HINTS = ("s_clause", "s_delay_alu")  # optional, so leaving them out must not pay
MOST_WAVES = 16
VGPR_FILE = {"gfx1030": (1024, 16), "gfx1033": (1024, 16), "gfx1100": (1536, 24)}  # size, granule
OPCODE = re.compile(r"^\t([a-z]\w*?)(?:_e32|_e64)?\b", re.M)


def waves(target: str, wave: int, vgprs: int) -> int:
    """How many waves of one stage fit a SIMD's vector registers."""
    size, granule = (n * 32 // wave for n in VGPR_FILE[target])
    return min(MOST_WAVES, size // (-(-max(vgprs, 1) // granule) * granule))


def count_opcodes(listing: str) -> collections.Counter[str]:
    """In a listing of ours, ACO's or LLVM's. A dual instruction counts once, under its first half."""
    return collections.Counter(op for op in OPCODE.findall(listing) if op not in ("s_code_end", *HINTS))
