"""What the daemon costs before it has work: its memory when idle, and a first compile that has to start it."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import peer
import pipelines
import throughput
from pipelines import Pipeline
from service import Daemon, memory_kib
from table import print_table

ROUNDS = 15
SETTLING_SECONDS = 1.5


def idle_mib(daemon: Daemon) -> list[str]:
    """The daemon's resident size, and its workers' and its own with each shared page counted once."""
    client = daemon.connect()
    pids = [daemon.process.pid, *client.call("stats", {})["worker_pids"]]
    client.socket.close()
    time.sleep(SETTLING_SECONDS)
    kibs = memory_kib(pids[0], "status", "VmRSS"), sum(memory_kib(pid, "smaps_rollup", "Pss") for pid in pids)
    return [f"{kib / 1024:.1f}" for kib in kibs]


def measure_memory(args: argparse.Namespace, chosen: list[Pipeline]) -> None:
    with tempfile.TemporaryDirectory() as temp, Daemon(args.build, Path(temp), "--workers", "2") as daemon:
        rows = [["once started", *idle_mib(daemon)]]
        throughput.warm(args, daemon, throughput.write_manifest(args.corpus, chosen, Path(temp)))
        rows.append([f"after a warm-up of {throughput.COUNT:,} pipelines", *idle_mib(daemon)])
    print_table(["An idle daemon", "Resident MiB", "With its workers, proportional MiB"], rows)


def wall_ms(command: Sequence[str | Path], environment: dict[str, str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, env=environment, stderr=subprocess.DEVNULL, check=True)
    return (time.perf_counter() - start) * 1000


def our_first_compile(args: argparse.Namespace, pipeline: Pipeline) -> float:
    with tempfile.TemporaryDirectory(prefix="shaderd-") as temp:
        environment = os.environ | dict.fromkeys(["XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"], temp)
        shaderctl, files = args.build / "shaderctl", [args.corpus / stage["path"] for stage in pipeline]
        try:
            return wall_ms([shaderctl, "compile", "--target", args.target, *files, "-o", Path(temp, "out")],
                           environment)
        finally:
            subprocess.run([shaderctl, "stop"], env=environment, check=False)


def radv_first_compile(args: argparse.Namespace, pipeline: Pipeline) -> float:
    prefix, environment = peer.launcher(args.mesa, args.target)
    with tempfile.TemporaryDirectory() as temp:
        subset = peer.copy_corpus(args.corpus, [pipeline], Path(temp, "corpus"))
        return wall_ms([*prefix, args.build / "radv-peer", "--once", subset], environment)


def measure_start(args: argparse.Namespace, chosen: list[Pipeline]) -> None:
    by_size = sorted(chosen, key=pipelines.size)
    runners = {"`shaderctl compile`, ms": our_first_compile}
    if args.mesa != "none" and all(map(pipelines.is_whole, chosen)):
        runners["One RADV pipeline, ms"] = radv_first_compile
    rows = []
    for name, pipeline in ("the smallest pipeline", by_size[0]), ("the median one", by_size[len(by_size) // 2]):
        rounds = [[runner(args, pipeline) for runner in runners.values()] for _ in range(ROUNDS)]
        rows.append([name, *(f"{statistics.median(times):.1f}" for times in zip(*rounds))])
    print_table(["From cold", *runners], rows)


def run(args: argparse.Namespace, chosen: list[Pipeline]) -> bool:
    measure_memory(args, chosen)
    measure_start(args, chosen)
    return True
