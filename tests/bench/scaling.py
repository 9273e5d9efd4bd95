"""Measures how compile time and memory grow when a shader gets ten times as long."""

import argparse
import contextlib
import re
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from service import Client, Daemon, Map, Refused

FACTOR, REPEATS = 10, 25

FRAME = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data {{ uint data[]; }};
void main()
{{
    uint id = gl_GlobalInvocationID.x, x = data[id], y = data[id + 64u], count = x & 7u, i, t = 0u;
    {opening}
{body}
    }}
    data[id] = x + y + t;
}}
"""

# One unit of each shape; @ is the unit's number. Every unit feeds the next, so none can be removed. A unit with fresh
# variables declares its own, which makes the number of variables grow along with the number of blocks.
SHAPES = {
    "straight code": "x = x * y + @u; y ^= x >> 3; x += y * 5u; y = min(y + @u, x ^ y);",
    "branches, shared variables": "if (x > y) { t = x * @u; data[id] = t; } else t += y; x ^= t; y += @u;",
    "branches, fresh variables": "uint t@ = y; if (x > y) { t@ = x * @u; data[id] = t@; } x ^= t@; y += @u;",
    "dynamic loops, shared variables": "for (i = 0u; i < count; i++) t = t * x + @u; x ^= t;",
    "dynamic loops, fresh variables": "uint t@ = y; for (uint i = 0u; i < count; i++) t@ = t@ * x + @u; x ^= t@;",
    "constant loops, shared variables": "for (i = 0u; i < 4u; i++) t = t * x + @u; x ^= t;",
    "constant loops, fresh variables": "uint t@ = y; for (uint i = 0u; i < 4u; i++) t@ = t@ * x + @u; x ^= t@;",
    "returns": "if (x == @u) { data[id] = y; return; } x = x * y + @u; y ^= x;",
    "breaks, fresh variables": "uint t@ = x * @u + y; if (t@ == y) break; x ^= t@;",
    "cases, fresh variables": "case @u: { uint t@ = x * @u; y += t@; data[id] = y; break; }",
}

# The construct that holds all the units, where a unit needs one.
OPENINGS = {") break;": "for (i = 0u; i < count; i++) {", "case @u:": "switch (x) {"}


class Cost(NamedTuple):
    compile_us: float
    kib: int


def generate(unit: str, count: int, work: Path) -> bytes:
    source, module = work / "scaled.comp", work / "scaled.spv"
    opening = next((text for sign, text in OPENINGS.items() if sign in unit), "{")
    body = "\n".join(unit.replace("@", str(n + 3)) for n in range(count))
    source.write_text(FRAME.format(opening=opening, body=body))
    subprocess.run(["glslangValidator", "--quiet", "--target-env", "vulkan1.1", source, "-o", module], check=True)
    return module.read_bytes()


def compile_us(client: Client, target: str, module: bytes) -> float:
    request: Map = {"target": target, "stages": [{"spirv": module}], "cache": False}
    return float(client.call("compile", request)["compile_us"])


def peak_kib(client: Client) -> int:
    statuses = "".join(Path(f"/proc/{pid}/status").read_text() for pid in client.call("stats", {})["worker_pids"])
    return sum(map(int, re.findall(r"VmHWM:\s+(\d+)", statuses)))


def first_compile_kib(client: Client, target: str, smallest: bytes, module: bytes) -> int:
    """How far one compile lifts a new worker's peak memory above that of a one-unit shader."""
    compile_us(client, target, smallest)
    before = peak_kib(client)
    compile_us(client, target, module)
    return max(peak_kib(client) - before, 1)


def measure(args: argparse.Namespace, unit: str) -> list[Cost]:
    """The short and the long shader take turns, so that a busy spell of the machine slows both."""
    with tempfile.TemporaryDirectory() as temp, contextlib.ExitStack() as stack:
        smallest = generate(unit, 1, Path(temp))
        runs = []
        for count in (args.units, args.units * FACTOR):
            daemon = stack.enter_context(Daemon(args.build, Path(temp, str(count)), "--workers", "1"))
            runs.append((daemon.connect(), generate(unit, count, Path(temp))))
        kibs = [first_compile_kib(client, args.target, smallest, module) for client, module in runs]
        rounds = [[compile_us(client, args.target, module) for client, module in runs] for _ in range(REPEATS)]
    return [Cost(statistics.median(times), kib) for times, kib in zip(zip(*rounds), kibs)]


def run(args: argparse.Namespace) -> bool:
    print(f"{args.units} units against {args.units * FACTOR}")
    print(f"{'':34}{'µs':>9}{'µs':>10}{'ratio':>7}{'KiB':>10}{'KiB':>9}{'ratio':>7}")
    compiled = True
    for shape, unit in SHAPES.items():
        try:
            short, long = measure(args, unit)
        except Refused as error:
            print(f"FAIL {shape}: {error}")
            compiled = False
            continue
        print(f"{shape:34}{short.compile_us:9.0f}{long.compile_us:10.0f}{long.compile_us / short.compile_us:7.1f}"
              f"{short.kib:10}{long.kib:9}{long.kib / short.kib:7.1f}")
    return compiled
