"""Compares a farm's bytes with a lone daemon's over a corpus, and measures the CPU time of each part of the farm.

docs/farm.md has the command and the figures.
"""

import argparse
import csv
import resource
import statistics
import sys
import time
from pathlib import Path

from farming import Daemon, Site
from harness import Map
from scale import capture, read_pairs

TARGETS = "gfx1030", "gfx1100"
WINDOW = 32  # a daemon stops reading while many replies are unread
FLAGS = "--workers", "1", "--farm-check", "0"


def corpus_requests(corpus: Path) -> list[Map]:
    """Every module alone, and every pair linked."""
    with (corpus / "pairs.tsv").open() as file:
        pairs = [[corpus / row["vertex"], corpus / row["fragment"]] for row in csv.DictReader(file, delimiter="\t")]
    pipelines = [[path] for path in sorted(corpus.rglob("*.spv"))] + pairs
    return [{"target": target, "stages": [{"spirv": path.read_bytes()} for path in paths]}
            for paths in pipelines for target in TARGETS]


def compare(corpus: Path) -> bool:
    requests = corpus_requests(corpus)
    with Site(*FLAGS) as site:
        url = site.broker().url
        for name in ("one", "two"):
            site.node(url, name)
        daemons = [site.daemon(), *(site.submitter(url, "--require-farm") for _ in range(2))]
        local, first, second = ([reply.get("binary") or reply for at in range(0, len(requests), WINDOW)
                                 for reply in daemon.run(requests[at:at + WINDOW])] for daemon in daemons)
        figures = [daemon.stats() for daemon in daemons]

    differences = sum(not a == b == c for a, b, c in zip(local, first, second, strict=True))
    print(f"{len(requests)} requests, {sum(isinstance(each, bytes) for each in local)} binaries: {differences} differ "
          "between a lone daemon, the nodes and the farm's store.")
    for name, each in zip(("lone", "first", "second"), figures):
        print(f"  The {name} daemon compiled {each['compiles']}, and nodes {each['farm_compiles']} for it.")
    return differences == 0


def cpu_seconds(*pids: int) -> float:
    """The clock of clock_getcpuclockid(3), which counts threads that have ended too."""
    return sum(time.clock_gettime(~pid << 3 | 2) for pid in pids)


def warm(daemon: Daemon, words: list[str], parts: dict[str, list[int]]) -> dict[str, float]:
    """Microseconds of CPU for each pipeline, by part."""
    def read() -> dict[str, float]:
        return {"shaderctl": sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]),
                "daemon": cpu_seconds(daemon.process.pid), **{name: cpu_seconds(*pids) for name, pids in parts.items()}}

    before, counts = read(), daemon.warm(*words)
    daemon.control.call("cache", {"action": "stats"})  # waits for the disk
    return {name: (after - before[name]) * 1e6 / counts["total"] for name, after in read().items()}


def measure_once(words: list[str]) -> list[dict[str, float]]:
    with Site(*FLAGS) as site:
        broker = site.broker()
        nodes = [site.node(broker.url, name) for name in ("one", "two")]
        parts = {"broker": [broker.process.pid], "node daemon": [node.process.pid for node in nodes],
                 "node workers": [pid for node in nodes for pid in node.stats()["worker_pids"]]}
        costs = [warm(site.submitter(broker.url, "--require-farm"), words, parts) for _ in range(2)]
    return costs


def measure(name: str, words: list[str], runs: int) -> None:
    cold, stored = ({part: statistics.median(run[part] for run in each) for part in each[0]}
                    for each in zip(*(measure_once(words) for _ in range(runs))))
    print(f"{name}. CPU microseconds a pipeline, the median of {runs} runs:")
    for label, costs in (("compiled by nodes", cold), ("found in the store", stored)):
        print(f"  {label}: " + ", ".join(f"{part} {cost:.0f}" for part, cost in costs.items()))
    node = cold["node daemon"] + cold["node workers"]
    print(f"  Projection: a core of the broker feeds {node / cold['broker']:.1f} cores of nodes, and a core of the "
          f"submitter {node / (cold['shaderctl'] + cold['daemon']):.1f}.", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="shaders with a pairs.tsv")
    parser.add_argument("--pipelines", type=int, default=10_000, help="in the capture")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()

    is_same = compare(options.corpus)
    measure("The corpus, for two targets", [*(f"--target={target}" for target in TARGETS), str(options.corpus)],
            options.runs)
    with Site() as site:
        path = site.folder / "game.foz"
        with path.open("wb") as file:
            file.writelines(capture(read_pairs(options), options.pipelines))
        measure(f"A capture of {options.pipelines} pipelines, each with a module of its own", [str(path)], options.runs)
    return 0 if is_same else 1


if __name__ == "__main__":
    sys.exit(main())
