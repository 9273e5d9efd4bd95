"""What each optimisation buys: the code with it switched off, over the code with all of them."""

import argparse
import os
import re
import statistics
import subprocess
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import executed
import pipelines
from service import Map
from table import print_table

INSTRUCTION = re.compile(r"^\t(?!s_clause|s_delay_alu|s_code_end)[a-z]", re.M)
VGPR = re.compile(r"\bv(?:\[\d+:)?(\d+)")
END_OF_STAGE = ".endr\n"

Figures = dict[str, tuple[float, float]]


class Measured(NamedTuple):
    listed: Figures  # instructions and VGPRs, by pipeline
    run: Figures  # executed instructions and cycles, by job


def switch_names(args: argparse.Namespace) -> list[str]:
    refusal = subprocess.run([args.build / "shaderd-dump", "--disable", "?"], capture_output=True, text=True)
    return refusal.stderr.partition("are:")[2].split()


def list_code(args: argparse.Namespace, chosen: list[pipelines.Pipeline], flags: list[str]) -> Figures:
    """Leaves out a pipeline that passes a limit without the optimisation."""
    done = subprocess.run([args.build.resolve() / "shaderd-dump", "--target", args.target, *flags,
                           *map(pipelines.name, chosen)], cwd=args.corpus, capture_output=True, text=True)
    refused = {line.partition(": ")[0] for line in done.stderr.splitlines()}
    listings = iter(done.stdout.split(END_OF_STAGE))
    figures: Figures = {}
    for pipeline in chosen:
        if pipelines.name(pipeline) not in refused:
            stages = [next(listings) for _ in pipeline]
            figures[pipelines.name(pipeline)] = (
                sum(len(INSTRUCTION.findall(stage)) for stage in stages),
                sum(1 + max(map(int, set(VGPR.findall(stage))), default=0) for stage in stages))
    return figures


def run_jobs(args: argparse.Namespace, jobs: dict[str, Map], flags: list[str]) -> Figures:
    counts = {name: executed.simulate(args, flags, job) for name, job in jobs.items()}
    return {name: value for name, value in counts.items() if not isinstance(value, str)}


def ratios(without: Figures, usual: Figures) -> Iterable[str]:
    pairs = [(without[name], usual[name]) for name in without.keys() & usual.keys()]
    return (f"{statistics.geometric_mean(off[i] / on[i] for off, on in pairs):.3f}" for i in range(2))


def run(args: argparse.Namespace, chosen: list[pipelines.Pipeline]) -> bool:
    jobs, names = executed.read_cases(args), switch_names(args)

    def measure(flags: list[str]) -> Measured:
        return Measured(list_code(args, chosen, flags), run_jobs(args, jobs, flags))

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        usual, *others = pool.map(measure, [[], *(["--disable", name] for name in names)])
    print(f"{len(usual.listed)} pipelines and {len(usual.run)} jobs, in wave32\n")
    print_table(["Switched off", "Instructions", "VGPRs", "Executed", "Cycles"],
                [[f"`{name}`", *ratios(other.listed, usual.listed), *ratios(other.run, usual.run)]
                 for name, other in zip(names, others)])
    return len(usual.listed) == len(chosen) and len(usual.run) == len(jobs)
