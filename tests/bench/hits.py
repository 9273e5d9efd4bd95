"""The cost of a hit by key, beside that of a Redis GET of the same value.

One client drives both servers. It sends prepared bytes and compares what comes back, so it favours neither protocol.
"""

import argparse
import contextlib
import os
import shutil
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgpack

import pipelines
from service import Client, Daemon, Map, connect_when_up, cpu_seconds, pinned
from table import print_table

ROUNDS = 15


class Load(NamedTuple):
    clients: int
    depth: int  # requests that a client sends at once
    bursts: int  # in a round


LOADS = {"one at a time": Load(1, 1, 5000), "8 clients, 64 deep": Load(8, 64, 200)}


class Server(NamedTuple):
    pid: int
    path: Path
    request: bytes
    reply: bytes


class Cost(NamedTuple):
    cpu_us: float
    per_second: float


def exchange(connections: list[socket.socket], requests: bytes, replies: bytes, space: bytearray) -> None:
    for connection in connections:
        connection.sendall(requests)
    for connection in connections:
        if connection.recv_into(space, 0, socket.MSG_WAITALL) != len(replies) or space != replies:
            raise ValueError("a reply is not the expected one")


def measure(server: Server, load: Load) -> Cost:
    with contextlib.ExitStack() as stack:
        connections = [stack.enter_context(Client(server.path, timeout=None).socket) for _ in range(load.clients)]
        requests, replies = server.request * load.depth, server.reply * load.depth
        space = bytearray(len(replies))
        exchange(connections, requests, replies, space)
        cpu, start = sum(cpu_seconds(server.pid)), time.perf_counter()
        for _ in range(load.bursts):
            exchange(connections, requests, replies, space)
        wall, cpu = time.perf_counter() - start, sum(cpu_seconds(server.pid)) - cpu
    count = load.clients * load.depth * load.bursts
    return Cost(cpu / count * 1e6, count / wall)


def redis_string(data: bytes) -> bytes:
    return b"$%d\r\n%b\r\n" % (len(data), data)


def redis_command(*words: bytes) -> bytes:
    return b"*%d\r\n" % len(words) + b"".join(map(redis_string, words))


@contextlib.contextmanager
def redis(folder: Path, result: Map) -> Iterator[Server]:
    """Debian's redis-server is a link to this program of redis-tools, which starts no service when installed."""
    path, program = folder / "redis", shutil.which("redis-server") or "redis-check-rdb"
    with subprocess.Popen(["redis-server", "--port", "0", "--unixsocket", path, "--save", "", "--dir", folder],
                          executable=program, stdout=subprocess.DEVNULL) as process:
        try:
            with connect_when_up(path, process).socket as connection:
                connection.sendall(redis_command(b"SET", result["key"], result["binary"]))
                connection.recv(len("+OK\r\n"))
            yield Server(process.pid, path, redis_command(b"GET", result["key"]), redis_string(result["binary"]))
        finally:
            process.terminate()


def compare(ours: Server, theirs: Server, load: Load) -> list[str]:
    """The two take turns, so that a busy spell of the machine slows both. Waking a client on another core costs
    more than the hit, so both servers are placed alike."""
    cores = sorted(os.sched_getaffinity(0))
    for server in ours, theirs:
        os.sched_setaffinity(server.pid, cores[:1])
    with pinned(cores[-1:]):
        rounds = [(measure(ours, load), measure(theirs, load)) for _ in range(ROUNDS)]
    cpu, rate = ([statistics.median(values) for values in zip(*((a[at], b[at], a[at] / b[at]) for a, b in rounds))]
                 for at in range(len(Cost._fields)))
    return [*(f"{value:.2f}" for value in cpu), f"{rate[0]:,.0f}", f"{rate[1]:,.0f}", f"{rate[2]:.2f}"]


def run(args: argparse.Namespace, chosen: list[pipelines.Pipeline]) -> bool:
    with tempfile.TemporaryDirectory() as temp, Daemon(args.build, Path(temp)) as daemon:
        client = daemon.connect()
        results = [client.call("compile", {**pipelines.request(args.corpus, pipeline, args.target, {}), "cache": True})
                   for pipeline in chosen]
        median = sorted(results, key=lambda result: len(result["binary"]))[len(results) // 2]
        client.call("cache", {"action": "stats"})  # returns once all is written
        get = {"key": median["key"]}
        ours = Server(daemon.process.pid, daemon.socket, msgpack.packb([0, 1, "get", [get]]),
                      msgpack.packb([1, 1, None, client.call("get", get)]))
        with redis(Path(temp), median) as theirs:
            print_table([f"Hits of {len(median['binary']):,} bytes", "CPU µs", "Redis's", "Ratio", "A second",
                         "Redis's", "Ratio"], [[name, *compare(ours, theirs, load)] for name, load in LOADS.items()])
    return True
