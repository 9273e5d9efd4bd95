"""Compiles pipelines with shaderd and with RADV in one run, and prints the ratios."""

import argparse
import collections
import json
import re
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import zstandard

import peer
import pipelines
from isa import HINTS, waves
from pipelines import Pipeline, Row
from service import Client, Daemon, Map, Refused
from table import print_table

REPEATS = 5
INSTRUCTION = re.compile(r"^\s+(\S+).*// [0-9A-F]+: ", re.M)
TRIVIAL_US = 500  # a peer time below this is all fixed cost
UNDECODED = re.compile(r"\.long|\.byte|<unknown>|[Ii]nvalid|Warning")


class Score(NamedTuple):
    pipeline: str
    compile_us: float
    round_trip_us: float
    peer_us: float
    instructions: int
    peer_instructions: int
    waves: int
    peer_waves: int


def llvm(tool: str, flag: str, elf: Path) -> str:
    return subprocess.run([f"llvm-{tool}-22", flag, elf], capture_output=True, text=True, check=True).stdout


def inspect(elf: Path, target: str) -> tuple[int, int]:
    """The instruction count and the stages' summed occupancy, as LLVM's tools read them."""
    listing, notes = llvm("objdump", "-d", elf), llvm("readelf", "--notes", elf)
    if bad := UNDECODED.search(listing.partition("Disassembly")[2] + notes):
        raise ValueError(f"LLVM cannot read the object: {bad[0]}")
    count = sum(op not in ("s_code_end", *HINTS) for op in INSTRUCTION.findall(listing))
    vgprs, sizes = (re.findall(rf"\.{key}:\s+(\w+)", notes) for key in ("vgpr_count", "wavefront_size"))
    if not count or not vgprs or len(vgprs) != len(sizes):
        raise ValueError("the object lacks code, .vgpr_count or .wavefront_size")
    return count, sum(waves(target, int(size, 0), int(n, 0)) for size, n in zip(sizes, vgprs))


def time_compile(client: Client, request: Map) -> tuple[bytes, float, float]:
    """The frame, and the least `compile_us` and round trip."""
    replies, round_trips = [], []
    for _ in range(REPEATS):
        replies.append(client.call("compile", request))
        round_trips.append(client.last_round_trip_us)
    if any(r["source"] != "compiled" or r["compile_us"] <= 0 or r["binary"] != replies[0]["binary"] for r in replies):
        raise ValueError("a reply was not freshly compiled, or two replies differ")
    return replies[0]["binary"], min(r["compile_us"] for r in replies), min(round_trips)


def score(args: argparse.Namespace, client: Client, pipeline: Pipeline, rows: list[Row], work: Path) -> Score:
    request = pipelines.request(args.corpus, pipeline, args.target, peer.waves_of(rows))
    frame, compile_us, round_trip_us = time_compile(client, request)
    elf = work / "object.elf"
    elf.write_bytes(zstandard.decompress(frame))
    instructions, occupancy = inspect(elf, args.target)
    hints = sum(word in HINTS for row in rows for word in row["listing"].split())
    return Score(pipelines.name(pipeline), compile_us, round_trip_us, float(rows[0]["cpu_us"]) if rows else 0,
                 instructions, sum(int(row["instructions"]) for row in rows) - hints,
                 occupancy, sum(waves(args.target, int(row["wave"]), int(row["vgprs"])) for row in rows))


def ratios(scores: list[Score]) -> dict[str, float]:
    both = [s for s in scores if s.peer_us]
    if not both:
        return {}
    mean = statistics.geometric_mean
    figures = {
        "compared": len(both),
        "speedup": mean(s.peer_us / s.compile_us for s in both),
        "least_speedup": min(max(s.peer_us, TRIVIAL_US) / s.compile_us for s in both),
        "round_trip_speedup": mean(s.peer_us / s.round_trip_us for s in both),
        "instructions": mean(s.instructions / s.peer_instructions for s in both),
        "occupancy": mean(s.waves / s.peer_waves for s in both),
    }
    return {key: round(value, 3) for key, value in figures.items()}


def print_ratios(scores: list[Score]) -> None:
    groups = {source: [s for s in scores if pipelines.source(s.pipeline) == source]
              for source in sorted({pipelines.source(s.pipeline) for s in scores})}
    groups |= {"**compute**": [s for s in scores if "+" not in s.pipeline],
               "**pairs**": [s for s in scores if "+" in s.pipeline], "**all**": scores}
    columns = {"speedup": ".1f", "least_speedup": ".1f", "round_trip_speedup": ".1f", "instructions": ".2f",
               "occupancy": ".2f"}
    print_table(["Source", "Pipelines", *(f"`{key}`" for key in columns)],
                [[name, figures["compared"], *(format(figures[key], form) for key, form in columns.items())]
                 for name, group in groups.items() if (figures := ratios(group))])


def run(args: argparse.Namespace, chosen: list[Pipeline]) -> bool:
    scores: list[Score] = []
    failures: collections.Counter[str] = collections.Counter()
    peer_rows = peer.measure(args, chosen, args.mesa)
    with tempfile.TemporaryDirectory() as temp, Daemon(args.build, Path(temp)) as daemon:
        client = daemon.connect()
        for pipeline in chosen:
            name = pipelines.name(pipeline)
            try:
                scores.append(score(args, client, pipeline, peer_rows.get(name, []), Path(temp)))
            except (Refused, ValueError, zstandard.ZstdError, subprocess.CalledProcessError) as error:
                failures[error.code if isinstance(error, Refused) else "bad_object"] += 1
                print(f"FAIL {name}: {error}")

    if args.tsv:
        pipelines.write_table(args.tsv, list(Score._fields), [list(map(str, s)) for s in scores])
    if ratios(scores):
        print_ratios(scores)
    print(json.dumps({"pipelines": len(chosen), "compiled": len(scores), "failures": failures, **ratios(scores)}))
    return not failures
