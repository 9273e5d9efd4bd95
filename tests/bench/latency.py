"""How long an urgent compile takes on an idle daemon, and under a flood of background compiles.

Every request has a key of its own, so each misses both tiers, compiles and is written to disk. Idle and flooded spells
alternate, so that whatever else the machine does falls on both alike.
"""

import argparse
import itertools
import multiprocessing
import statistics
import struct
import tempfile
import time
from collections.abc import Iterator
from multiprocessing.synchronize import Event
from pathlib import Path

import msgpack

import frames
import pipelines
from service import Client, Daemon, Map

FLOOD_DEPTH = 256
PAUSE = 0.002  # between urgent requests, in which a core goes back to sleep or to the flood
REQUESTS_A_SPELL, SPELLS = 200, 10


def fresh_requests(modules: list[bytes], target: str, priority: str, first_number: int) -> Iterator[Map]:
    for number, module in enumerate(itertools.cycle(modules), first_number):
        at = frames.GENERATOR_WORD
        spirv = module[:at] + struct.pack("<I", number) + module[at + 4:]
        yield {"target": target, "stages": [{"spirv": spirv}], "priority": priority}


def flood(daemon: Daemon, requests: Iterator[Map], is_over: Event) -> None:
    client = daemon.connect()
    for sent, params in enumerate(requests):
        client.socket.sendall(msgpack.packb([0, 1, "compile", [params]]))
        if sent >= FLOOD_DEPTH:
            client.receive()
        if is_over.is_set():
            return


def sample(client: Client, requests: Iterator[Map]) -> list[float]:
    times = []
    for params in itertools.islice(requests, REQUESTS_A_SPELL):
        time.sleep(PAUSE)
        if client.call("compile", params)["source"] != "compiled":
            raise RuntimeError("a request with a new key was a hit")
        times.append(client.last_round_trip_us)
    return times


def settle(client: Client) -> None:
    while client.call("stats", {})["jobs"]:
        time.sleep(0.01)
    client.call("cache", {"action": "stats"})


def measure(args: argparse.Namespace, urgent_modules: list[bytes], modules: list[bytes]) -> str:
    idle, flooded, flood_compiles, flood_seconds = list[float](), list[float](), 0, 0.0
    urgent = fresh_requests(urgent_modules, args.target, "urgent", 0)

    with tempfile.TemporaryDirectory(prefix="shaderd-") as folder, Daemon(args.build, Path(folder)) as daemon:
        client = daemon.connect()
        sample(client, urgent)
        for spell in range(1, SPELLS + 1):
            settle(client)
            idle += sample(client, urgent)

            is_over = multiprocessing.Event()
            background = fresh_requests(modules, args.target, "background", spell << 24)
            flooder = multiprocessing.Process(target=flood, args=(daemon, background, is_over))
            flooder.start()
            while flooder.is_alive() and client.call("stats", {})["queued"] < FLOOD_DEPTH // 2:
                time.sleep(0.01)
            before, start = client.call("stats", {})["compiles"], time.monotonic()
            flooded += sample(client, urgent)
            flood_compiles += client.call("stats", {})["compiles"] - before - REQUESTS_A_SPELL
            flood_seconds += time.monotonic() - start
            is_over.set()
            flooder.join()

    p50, p99 = ([statistics.quantiles(times, n=100)[at] for times in (idle, flooded)] for at in (49, 98))
    return (f"{p50[0]:10.0f}{p99[0]:10.0f}{p50[1]:11.0f}{p99[1]:11.0f}{p99[1] / p99[0]:11.2f}"
            f"{flood_compiles / flood_seconds:9.0f}")


def run(args: argparse.Namespace, chosen: list[pipelines.Pipeline]) -> bool:
    modules = [(args.corpus / pipeline[0]["path"]).read_bytes() for pipeline in chosen]
    by_size = sorted(modules, key=len)
    print(f"Round trips in us, of {REQUESTS_A_SPELL * SPELLS} urgent compiles in each state. The flood has"
          f" {len(modules)} shaders, and {FLOOD_DEPTH} requests in flight.")
    print(f"{'urgent shader':14}{'idle p50':>10}{'idle p99':>10}{'flood p50':>11}{'flood p99':>11}{'p99 ratio':>11}"
          f"{'flood/s':>9}")
    for name, urgent in ("smallest", by_size[:1]), ("median", [by_size[len(by_size) // 2]]), ("each in turn", modules):
        print(f"{name:14}{measure(args, urgent, modules)}", flush=True)

    print()
    frames.run(args.build.resolve(), modules, shaders=2000, runs=5)
    return True
