"""Where the CPU time of a warm-up goes, with two workers on two cores."""

import argparse
import json
import os
import re
import resource
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import pipelines
from frames import GENERATOR_WORD
from pipelines import Pipeline
from service import Daemon, Map, cpu_seconds, pinned
from table import print_table

CORES, COUNT = 2, 6000


class Spent(NamedTuple):
    """In seconds."""

    wall: float
    compiler: float
    workers: float  # the compiler included
    loop: float
    store: list[float]  # each of the daemon's other threads
    client: float


def write_manifest(corpus: Path, chosen: list[Pipeline], folder: Path) -> Path:
    """Goes through the pipelines again and again, and gives each a key of its own."""
    entries = []
    for number in range(COUNT):
        stages: list[Map] = [{"module": str((corpus / stage["path"]).resolve()), "entry": stage["entry"]}
                             for stage in chosen[number % len(chosen)]]
        module = bytearray(Path(stages[0]["module"]).read_bytes())
        module[GENERATOR_WORD:GENERATOR_WORD + 4] = number.to_bytes(4, "little")
        stages[0]["module"] = f"{number}.spv"
        (folder / stages[0]["module"]).write_bytes(module)
        entries.append({"stages": stages})
    (folder / "manifest.json").write_text(json.dumps({"pipelines": entries}))
    os.sync()
    return folder / "manifest.json"


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def warm(args: argparse.Namespace, daemon: Daemon, manifest: Path) -> None:
    counts = subprocess.check_output([args.build / "shaderctl", "--server", daemon.address, "warm", "--json",
                                      "--target", args.target, manifest], stderr=subprocess.DEVNULL)
    if json.loads(counts)["compiled"] != COUNT:
        raise ValueError(f"not every pipeline was compiled: {counts.decode()}")


def measure(args: argparse.Namespace, chosen: list[Pipeline]) -> Spent:
    with tempfile.TemporaryDirectory() as temp, Daemon(args.build, Path(temp), "--workers", str(CORES)) as daemon:
        manifest = write_manifest(args.corpus, chosen, Path(temp))
        client = daemon.connect()
        before, start = children_seconds(), time.monotonic()
        warm(args, daemon, manifest)
        wall = time.monotonic() - start
        client.call("cache", {"action": "stats"})  # returns once all is written
        loop, *store = cpu_seconds(daemon.process.pid)
        workers = sum(sum(cpu_seconds(pid)) for pid in client.call("stats", {})["worker_pids"])
        compiler = re.findall(r"compile_cpu_seconds_sum (\S+)", client.call("metrics", {})["text"])[0]
        return Spent(wall, float(compiler), workers, loop, store, children_seconds() - before)


def describe(spent: Spent) -> dict[str, str]:
    daemon = spent.loop + sum(spent.store)
    whole = daemon + spent.workers + spent.client
    parts = {"the compiler": spent.compiler, "the rest of a worker": spent.workers - spent.compiler,
             "the event loop": spent.loop, "the disk's threads": sum(spent.store), "shaderctl": spent.client}
    return {"pipelines a second": f"{COUNT / spent.wall:,.0f}",
            **{f"µs each in {name}": f"{seconds / COUNT * 1e6:.0f}" for name, seconds in parts.items()},
            "both cores busy": f"{whole / spent.wall / CORES:.0%}",
            "the daemon's share of that": f"{daemon / whole:.0%}",
            "all CPU time over the workers'": f"{whole / spent.workers:.2f}",
            "all CPU time over the compiler's": f"{whole / spent.compiler:.2f}",
            "workers that the loop can feed": f"{spent.workers / spent.loop:.0f}",
            "workers that the disk's writer keeps up with": f"{spent.workers / max(spent.store):.0f}"}


def run(args: argparse.Namespace, chosen: list[Pipeline]) -> bool:
    by_size = sorted(chosen, key=pipelines.size)
    mixes = {"The corpus": chosen, "Its smaller half": by_size[:len(by_size) // 2 + 1]}
    with pinned(sorted(os.sched_getaffinity(0))[:CORES]):
        columns = [describe(measure(args, mix)) for mix in mixes.values()]
    print_table([f"A warm-up of {COUNT:,} pipelines", *mixes],
                [[name, *(column[name] for column in columns)] for name in columns[0]])
    return True
