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

from peer import HINTS, measure
from pipelines import Pipeline, Row, name
from service import Client, Daemon, Map, Refused

REPEATS = 5
MOST_WAVES = 16
VGPR_FILE = {"gfx1030": (1024, 16), "gfx1033": (1024, 16), "gfx1100": (1536, 24)}  # size, granule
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


def waves(target: str, wave: int, vgprs: int) -> int:
    """How many waves of one stage fit a SIMD's vector registers."""
    size, granule = (n * 32 // wave for n in VGPR_FILE[target])
    return min(MOST_WAVES, size // (-(-max(vgprs, 1) // granule) * granule))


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


def score(args: argparse.Namespace, client: Client, pipeline: Pipeline, peer: list[Row], work: Path) -> Score:
    stages: list[Map] = [{"spirv": (args.corpus / s["path"]).read_bytes(), "entry": s["entry"]} for s in pipeline]
    peer_wave = {row["stage"]: int(row["wave"]) for row in peer}
    for stage, module in zip(stages, pipeline):
        if module["stage"] in peer_wave:
            stage["wave"] = peer_wave[module["stage"]]
    replies, round_trips = [], []
    for _ in range(REPEATS):
        replies.append(client.call("compile", {"target": args.target, "stages": stages, "cache": False}))
        round_trips.append(client.last_round_trip_us)
    if any(r["source"] != "compiled" or r["compile_us"] <= 0 or r["binary"] != replies[0]["binary"] for r in replies):
        raise ValueError("a reply was not freshly compiled, or two replies differ")
    elf = work / "object.elf"
    elf.write_bytes(zstandard.ZstdDecompressor().decompressobj().decompress(replies[0]["binary"]))
    instructions, occupancy = inspect(elf, args.target)
    return Score(name(pipeline), min(r["compile_us"] for r in replies), min(round_trips),
                 float(peer[0]["cpu_us"]) if peer else 0,
                 instructions, sum(int(row["instructions"]) for row in peer),
                 occupancy, sum(waves(args.target, int(row["wave"]), int(row["vgprs"])) for row in peer))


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


def run(args: argparse.Namespace, pipelines: list[Pipeline], all_scores: list[Score]) -> bool:
    """Scores pipelines of one kind, and adds them to `all_scores`."""
    scores: list[Score] = []
    failures: collections.Counter[str] = collections.Counter()
    with tempfile.TemporaryDirectory() as temp, Daemon(args.build, Path(temp)) as daemon:
        peer = measure(args.build, args.corpus, pipelines, args.mesa, args.target, Path(temp))
        client = daemon.connect()
        for pipeline in pipelines:
            try:
                scores.append(score(args, client, pipeline, peer.get(name(pipeline), []), Path(temp)))
            except (Refused, ValueError, zstandard.ZstdError, subprocess.CalledProcessError) as error:
                failures[error.code if isinstance(error, Refused) else "bad_object"] += 1
                print(f"FAIL {name(pipeline)}: {error}")

    all_scores += scores
    for source in sorted({s.pipeline.split("/")[0] for s in scores}):
        if figures := ratios([s for s in scores if s.pipeline.startswith(source + "/")]):
            print(f"{source:18}", "  ".join(f"{key} {value:<7}" for key, value in figures.items()))
    print(json.dumps({"pipelines": len(pipelines), "compiled": len(scores), "failures": failures, **ratios(scores)}))
    return not failures
