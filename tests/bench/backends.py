"""Compile times beside both of RADV's back ends, and their plot against the size of the shader."""

import argparse
import statistics
import tempfile
from pathlib import Path
from typing import NamedTuple

import peer
import pipelines
import plot
import scoreboard
from isa import count_opcodes
from pipelines import Pipeline, Row
from service import Daemon
from table import print_table


class Cost(NamedTuple):
    ms: float
    instructions: int


Costs = dict[str, Cost]  # by the name of the pipeline


def peer_costs(rows: dict[str, list[Row]]) -> Costs:
    return {name: Cost(float(stages[0]["cpu_us"]) / 1000, sum(count_opcodes(s["listing"]).total() for s in stages))
            for name, stages in rows.items()}


def our_costs(args: argparse.Namespace, chosen: list[Pipeline], aco: dict[str, list[Row]]) -> Costs:
    costs = {}
    with tempfile.TemporaryDirectory() as temp, Daemon(args.build, Path(temp)) as daemon:
        client = daemon.connect()
        for pipeline in chosen:
            name = pipelines.name(pipeline)
            request = pipelines.request(args.corpus, pipeline, args.target, peer.waves_of(aco.get(name, [])))
            _, compile_us, _ = scoreboard.time_compile(client, request)
            costs[name] = Cost(compile_us / 1000, count_opcodes(client.listing(request)).total())
    return costs


def summarise(costs: Costs, ours: Costs, shared: set[str]) -> list[str]:
    times = sorted(costs[name].ms for name in shared)
    return [*(f"{ms:.2f}" for ms in (statistics.median(times), times[len(times) * 99 // 100])),
            f"{statistics.geometric_mean(costs[name].ms / ours[name].ms for name in shared):.1f}",
            f"{statistics.geometric_mean(costs[name].instructions / ours[name].instructions for name in shared):.2f}"]


def run(args: argparse.Namespace, chosen: list[Pipeline]) -> bool:
    aco = peer.measure(args, chosen, args.mesa)
    ours = our_costs(args, chosen, aco)
    # Mesa 26 has no LLVM back end.
    llvm = peer.measure(args, chosen, "system", "--backend", "llvm", "--repeat", "1")
    compilers = {"shaderd": ours, "RADV with ACO": peer_costs(aco), "RADV with LLVM": peer_costs(llvm)}
    compilers = {name: costs for name, costs in compilers.items() if costs}

    shared = set(ours).intersection(*compilers.values())
    print_table([f"Compiler, on {len(shared)} pipelines", "Median ms", "99th percentile ms", "Time over ours",
                 "Instructions over ours"],
                [[name, *summarise(costs, ours, shared)] for name, costs in compilers.items()])
    if args.plot:
        sizes = {pipelines.name(p): pipelines.size(p) for p in chosen}
        series = {compiler: [(float(sizes[name]), cost.ms) for name, cost in costs.items()]
                  for compiler, costs in compilers.items()}
        args.plot.write_text(plot.scatter(series, "SPIR-V instructions in the pipeline", "CPU time in ms"))
    return True
