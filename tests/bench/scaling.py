"""Measures how compile time and memory grow when a shader gets ten times as long."""

import argparse
import contextlib
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from service import Client, Daemon, Map, Refused, memory_kib
from table import print_table

FACTOR, REPEATS = 10, 25
CROWD = 300  # of values, which is more than there are registers

FRAME = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data {{ uint data[]; }};
uint blend(uint a, uint b) {{ if (a > b) return a * b; return a + data[b & 63u]; }}
{functions}
void main()
{{
    uint id = gl_GlobalInvocationID.x, x = data[id], y = data[id + 64u], count = x & 7u, i, t = 0u;
    {opening}
{body}
{tail}
    {closing}
    data[id] = x + y + t;
}}
"""


class Shape(NamedTuple):
    """In the parts that repeat, @ is the unit's number, and # that number modulo CROWD."""

    body: str
    tail: str = ""  # repeats too, after all the bodies
    functions: str = ""  # repeats too
    opening: str = "{"
    closing: str = "}"


# Every unit feeds the next, so none can be removed. A unit with fresh variables declares its own, which makes the
# number of variables grow along with the number of blocks.
SHAPES = {
    "straight code": Shape("x = x * y + @u; y ^= x >> 3; x += y * 5u; y = min(y + @u, x ^ y);"),
    "branches, shared variables": Shape("if (x > y) { t = x * @u; data[id] = t; } else t += y; x ^= t; y += @u;"),
    "branches, fresh variables": Shape("uint t@ = y; if (x > y) { t@ = x * @u; data[id] = t@; } x ^= t@; y += @u;"),
    "dynamic loops, shared variables": Shape("for (i = 0u; i < count; i++) t = t * x + @u; x ^= t;"),
    "dynamic loops, fresh variables":
        Shape("uint t@ = y; for (uint i = 0u; i < count; i++) t@ = t@ * x + @u; x ^= t@;"),
    "constant loops, shared variables": Shape("for (i = 0u; i < 4u; i++) t = t * x + @u; x ^= t;"),
    "constant loops, fresh variables": Shape("uint t@ = y; for (uint i = 0u; i < 4u; i++) t@ = t@ * x + @u; x ^= t@;"),
    "returns": Shape("if (x == @u) { data[id] = y; return; } x = x * y + @u; y ^= x;"),
    "breaks": Shape("uint t@ = x * @u + y; if (t@ == y) break; x ^= t@;", opening="for (i = 0u; i < count; i++) {"),
    "cases": Shape("case @u: { uint t@ = x * @u; y += t@; data[id] = y; break; }", opening="switch (x) {"),
    "calls of one function": Shape("x = blend(x, y + @u); y ^= x;"),
    "calls of fresh functions":
        Shape("x = f@(x, y);", functions="uint f@(uint a, inout uint b) { b ^= a; return blend(a, b + @u); }"),
    "steady pressure": Shape("x = x * v# + @u; v# ^= x;",
                             opening="{" + "".join(f"uint v{n} = x = x * y + {n}u;" for n in range(CROWD)),
                             closing="".join(f"y = y * x + v{n};" for n in range(CROWD)) + "}"),
    "growing pressure": Shape("uint v@ = x = x * y + @u;", tail="y = y * x + v@;"),
    "growing pressure, with branches":
        Shape("uint v@ = x = x * y + @u; if (x > y) data[id] = x;", tail="y = y * x + v@;"),
}


class Cost(NamedTuple):
    compile_us: float
    kib: int


def generate(shape: Shape, count: int, work: Path) -> bytes:
    def repeat(unit: str) -> str:
        return "\n".join(unit.replace("@", str(n + 3)).replace("#", str(n % CROWD)) for n in range(count))

    source, module = work / "scaled.comp", work / "scaled.spv"
    source.write_text(FRAME.format(functions=repeat(shape.functions), opening=shape.opening, body=repeat(shape.body),
                                   tail=repeat(shape.tail), closing=shape.closing))
    subprocess.run(["glslangValidator", "--quiet", "--target-env", "vulkan1.1", source, "-o", module], check=True)
    return module.read_bytes()


def compile_us(client: Client, target: str, module: bytes) -> float:
    request: Map = {"target": target, "stages": [{"spirv": module}], "cache": False}
    return float(client.call("compile", request)["compile_us"])


def peak_kib(client: Client) -> int:
    return sum(memory_kib(pid, "status", "VmHWM") for pid in client.call("stats", {})["worker_pids"])


def first_compile_kib(client: Client, target: str, smallest: bytes, module: bytes) -> int:
    """How far one compile lifts a new worker's peak memory above that of a one-unit shader."""
    compile_us(client, target, smallest)
    before = peak_kib(client)
    compile_us(client, target, module)
    return max(peak_kib(client) - before, 1)


def measure(args: argparse.Namespace, shape: Shape) -> list[Cost]:
    """The short and the long shader take turns, so that a busy spell of the machine slows both."""
    with tempfile.TemporaryDirectory() as temp, contextlib.ExitStack() as stack:
        smallest = generate(SHAPES["straight code"], 1, Path(temp))
        runs = []
        for count in (args.units, args.units * FACTOR):
            daemon = stack.enter_context(Daemon(args.build, Path(temp, str(count)), "--workers", "1"))
            runs.append((daemon.connect(), generate(shape, count, Path(temp))))
        kibs = [first_compile_kib(client, args.target, smallest, module) for client, module in runs]
        rounds = [[compile_us(client, args.target, module) for client, module in runs] for _ in range(REPEATS)]
    return [Cost(statistics.median(times), kib) for times, kib in zip(zip(*rounds), kibs)]


def run(args: argparse.Namespace) -> bool:
    rows = []
    shapes = {name: shape for name, shape in SHAPES.items() if args.only.search(name)}
    for name, shape in shapes.items():
        try:
            short, long = measure(args, shape)
        except Refused as error:
            print(f"FAIL {name}: {error}")
            continue
        rows.append([name, f"{long.compile_us / 1000:.1f}", f"{long.compile_us / short.compile_us:.1f}",
                     f"{long.kib / 1024:.1f}", f"{long.kib / short.kib:.1f}"])
    size = f"at {args.units * FACTOR:,} units"
    print_table(["Shape", f"ms {size}", "Time ratio", f"MiB {size}", "Memory ratio"], rows)
    return len(rows) == len(shapes)
