"""Runs our code and ACO's on the simulator, and compares the instructions executed and the modelled cycles."""

import argparse
import functools
import os
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import msgpack
import zstandard

import pipelines
from service import Map
from table import print_table

WAVES = (32, 64)
WORST_SHOWN = 5


class Counts(NamedTuple):
    executed: float
    cycles: float


def read_cases(args: argparse.Namespace) -> dict[str, Map]:
    """The jobs by name. A pack is a zstd frame of {"cases": [{"name": "PACK/SOURCE/SHADER", "job": map}]}."""
    if not args.cases.is_file():
        sys.exit(f"{args.cases} is missing; name a pack of jobs with --cases")
    cases = msgpack.unpackb(zstandard.ZstdDecompressor().decompressobj().decompress(args.cases.read_bytes()))["cases"]
    jobs = [(case["name"].partition("/")[2], case["job"]) for case in cases]
    return dict([(name, job) for name, job in jobs if args.only.search(name)][::args.every])


def simulate(args: argparse.Namespace, flags: list[str], job: Map) -> Counts | str:
    """The counts, or why there are none."""
    with tempfile.TemporaryDirectory() as temp:
        job_file, result_file = Path(temp, "job"), Path(temp, "result")
        job_file.write_bytes(msgpack.packb(job))
        done = subprocess.run([args.build / "shaderd-sim", "--target", args.target, *flags, job_file, result_file],
                              capture_output=True, text=True)
        if done.returncode:
            return done.stderr.strip()
        result = msgpack.unpackb(result_file.read_bytes())
    return Counts(result["executed"], result["cycles"])


def compare(args: argparse.Namespace, jobs: dict[str, Map], wave: int) -> tuple[dict[str, Counts], bool]:
    """Ours over ACO's for each job that both run, and whether ours ran them all."""
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        ours, theirs = [list(pool.map(functools.partial(simulate, args, flags), jobs.values()))
                        for flags in (["--compiler", name, "--wave", str(wave)] for name in ("shaderd", "aco"))]
    ratios = {}
    for name, our, their in zip(jobs, ours, theirs):
        if isinstance(our, str):
            print(f"FAIL {name}, wave{wave}: {our}")
        elif not isinstance(their, str):
            ratios[name] = Counts(our.executed / their.executed, our.cycles / their.cycles)
    if not ratios:
        sys.exit(f"no job ran with both compilers: {theirs[0] if jobs else 'none matches'}")
    return ratios, not any(isinstance(our, str) for our in ours)


def means(ratios: dict[str, Counts], source: str | None) -> list[str]:
    chosen = [counts for name, counts in ratios.items() if source in (None, pipelines.source(name))]
    if not chosen:
        return ["0", "", ""]
    return [str(len(chosen)), *(f"{statistics.geometric_mean(column):.3f}" for column in zip(*chosen))]


def run(args: argparse.Namespace) -> bool:
    jobs = read_cases(args)
    by_wave, passed = zip(*(compare(args, jobs, wave) for wave in WAVES))
    groups: dict[str, str | None] = {source: source for source in sorted(set(map(pipelines.source, jobs)))}
    print_table(["Source", *(title for wave in WAVES for title in (f"Jobs in wave{wave}", "Executed", "Cycles"))],
                [[name, *(cell for ratios in by_wave for cell in means(ratios, source))]
                 for name, source in (groups | {"**all**": None}).items()])
    for wave, ratios in zip(WAVES, by_wave):
        worst = sorted(((counts.cycles, name) for name, counts in ratios.items()), reverse=True)[:WORST_SHOWN]
        print(f"Most cycles in wave{wave}:", ", ".join(f"{name} {cycles:.2f}" for cycles, name in worst))
    return all(passed)
