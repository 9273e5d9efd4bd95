"""Runs the fuzzers that docs/fuzzing.md describes. ./dev fuzz builds what they need, and calls this."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from random import Random

from bombs import send_bombs
from damage import send_damaged
from differential.campaign import Campaign
from differential.program import STAGES, Program
from differential.trial import Trial, translate
from libfuzzer import run_target
from seeds import Pipeline, read_pipelines, wire_streams

BATCH = 200  # programs to a run of glslc and of lavapipe
DAMAGED_PER_PROGRAM = 10

# What --quick does. Its build has no coverage to choose seeds by, and no choice may depend on time.
UNGUIDED = ["-keep_seed=1", "-entropic=0", "-entropic_scale_per_exec_time=0", "-reload=0"]
QUICK_PROGRAMS, QUICK_SEEDS, QUICK_BOMB_STRIDE = 150, 150, 13
QUICK_RUNS = {"spirv": 6000, "wire": 20000, "import": 1500}


@cache
def seed_pipelines(build: Path, corpus: Path | None) -> list[Pipeline]:
    """The modules that the suites left in the build, some random ones, and those of a corpus."""
    with tempfile.TemporaryDirectory(prefix="shaderd-fuzz-") as folder:
        trials = [Trial(Program(seed, wide=seed % 5 == 4), Path(folder, str(seed))) for seed in range(30)]
        translate(trials)
        generated = [tuple(module.read_bytes() for module in trial.modules()) for trial in trials]
    return generated + read_pipelines([build / "spirv", build / "shaders"] + ([corpus] if corpus else []))


def compiler_seeds(name: str, options: argparse.Namespace) -> list[bytes]:
    pipelines = seed_pipelines(options.build, options.corpus)
    if options.quick:
        small = [pipeline for pipeline in pipelines if sum(map(len, pipeline)) < 12000]
        pipelines = Random(options.seed).sample(small, min(QUICK_SEEDS, len(small)))
    return wire_streams(pipelines, options.target) if name == "wire" else [b"".join(each) for each in pipelines]


def import_seeds(options: argparse.Namespace) -> list[bytes]:
    """What the tests of warm-up can write, and the small archives of a corpus."""
    tests = Path(__file__).parents[1]
    environment = {**os.environ, "BUILD_DIR": str(options.build), "PYTHONPATH": str(tests / "service")}
    with tempfile.TemporaryDirectory(prefix="shaderd-fuzz-") as folder:
        subprocess.run([sys.executable, "-B", tests / "warm" / "samples.py", folder], env=environment, check=True)
        paths = sorted([*Path(folder).iterdir(), *(options.corpus.rglob("*.foz") if options.corpus else [])])
        return [path.read_bytes() for path in paths if path.stat().st_size < 100_000]


def guided(name: str, options: argparse.Namespace) -> bool:
    flags = [f"-seed={options.seed % (1 << 31) + 1}"]
    flags += [f"-runs={QUICK_RUNS[name]}", *UNGUIDED] if options.quick else [f"-max_total_time={options.seconds}"]
    seeds = import_seeds(options) if name == "import" else compiler_seeds(name, options)
    return run_target(options.guided_build / f"fuzz-{name}", seeds, options.findings, flags)


def damage(options: argparse.Namespace) -> bool:
    seeds = range(options.seed, options.seed + options.count * DAMAGED_PER_PROGRAM)
    return send_damaged(options.build, options.findings, options.target, seed_pipelines(options.build, options.corpus),
                        seeds)


def bombs(options: argparse.Namespace) -> bool:
    return send_bombs(options.build, options.target, slice(None, None, QUICK_BOMB_STRIDE if options.quick else 1))


def differential(options: argparse.Namespace) -> bool:
    campaign = Campaign(options.build, options.findings, options.target, options.wide, not options.no_shrink,
                        options.check_generator)
    seeds, size = range(options.seed, options.seed + options.count), min(BATCH, -(-options.count // options.jobs))
    counts: Counter[str] = Counter()
    with ProcessPoolExecutor(options.jobs) as pool:
        for batch in pool.map(campaign.try_seeds, (seeds[at:at + size] for at in range(0, len(seeds), size))):
            counts += batch
            agreed = ", ".join(f"{counts[stage]} {stage}" for stage in STAGES)
            print(f"{agreed} programs agree ({counts['appealed']} only with Mesa 26), and {counts['failed']} fail.",
                  flush=True)
    return counts["failed"] == 0


FUZZERS = {
    "spirv": lambda options: guided("spirv", options),
    "wire": lambda options: guided("wire", options),
    "import": lambda options: guided("import", options),
    "damage": damage,
    "bombs": bombs,
    "differential": differential,
}


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description="Runs the fuzzers; see docs/fuzzing.md.",
                                     allow_abbrev=False)
    add = parser.add_argument
    add("fuzzers", nargs="*", metavar="FUZZER", help=f"any of {', '.join(FUZZERS)} (default: all)")
    add("--seconds", type=positive, default=60, help="for each of spirv, wire and import (default: 60)")
    add("--count", type=positive, help="random programs, and a tenth of the damaged modules (default: 1000)")
    add("--seed", type=int, help="the first seed (default: from the clock)")
    add("--quick", action="store_true", help="a short slice with a fixed seed, on the builds of ./dev test")
    add("--corpus", type=Path, help="a folder of more .spv and .foz files to start from")
    add("--target", default="gfx1030", help="the GPU (default: gfx1030)")
    add("--wide", action="store_true", help="random programs also use 8-, 16- and 64-bit types")
    add("--no-shrink", action="store_true", help="keep failing programs at their full size")
    add("--check-generator", action="store_true", help="judge random programs with spirv-val and lavapipe alone")
    add("--jobs", type=positive, default=1, help="batches of random programs at once")
    add("--build", type=Path, required=True, help=argparse.SUPPRESS)
    add("--guided-build", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()

    if unknown := [name for name in options.fuzzers if name not in FUZZERS]:
        parser.error(f"there is no fuzzer {unknown[0]!r}")
    if options.corpus and not options.corpus.is_dir():
        parser.error(f"{options.corpus} is not a folder")
    if options.seed is None:
        options.seed = 0 if options.quick else int(time.time()) * 1000
    options.count = options.count or (QUICK_PROGRAMS if options.quick else 1000)
    options.findings = options.build.resolve() / "findings"
    return options


def main() -> int:
    options = parse_options()
    options.findings.mkdir(exist_ok=True)
    failed = []
    for name in options.fuzzers or FUZZERS:
        print(f"\n== Fuzzing: {name}, from seed {options.seed}", flush=True)
        if not FUZZERS[name](options):
            failed.append(name)
    print(f"\nFindings from {', '.join(failed)}; see {options.findings}." if failed else "\nNo findings.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
