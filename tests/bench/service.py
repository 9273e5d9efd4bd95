"""A private shaderd on a Unix socket, and a plain MessagePack-RPC client for it."""

import contextlib
import os
import socket
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgpack
import zstandard

Map = dict[str, Any]


class Refused(Exception):
    """The daemon answered with an error."""

    def __init__(self, error: Map) -> None:
        super().__init__(f"{error['code']}: {error['message']}")
        self.code: str = error["code"]


def cpu_seconds(pid: int) -> list[float]:
    """Of each thread of a process, the main one first."""
    tasks = sorted(Path(f"/proc/{pid}/task").iterdir(), key=lambda task: task.name != str(pid))
    return [int((task / "schedstat").read_text().split()[0]) / 1e9 for task in tasks]


def memory_kib(pid: int, file: str, field: str) -> int:
    return int(Path(f"/proc/{pid}/{file}").read_text().partition(f"\n{field}:")[2].split()[0])


@contextlib.contextmanager
def pinned(cores: list[int]) -> Iterator[None]:
    """Keeps this process, and those that it starts, on these cores."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


class Client:
    def __init__(self, path: Path, timeout: float | None = 30) -> None:
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(timeout)
        try:
            self.socket.connect(str(path))
        except OSError:
            self.socket.close()
            raise
        self.unpacker = msgpack.Unpacker()
        self.last_round_trip_us = 0.0

    def receive(self) -> list[Any]:
        while (reply := next(self.unpacker, None)) is None:
            if not (data := self.socket.recv(1 << 16)):
                raise ConnectionError("the daemon closed the connection")
            self.unpacker.feed(data)
        return list(reply)

    def call(self, method: str, params: Map) -> Map:
        request = msgpack.packb([0, 1, method, [params]])
        start = time.perf_counter()
        self.socket.sendall(request)
        _, _, error, result = self.receive()
        self.last_round_trip_us = (time.perf_counter() - start) * 1e6
        if error is not None:
            raise Refused(error)
        return dict(result)

    def listing(self, request: Map) -> str:
        return str(zstandard.decompress(self.call("compile", {**request, "emit": "asm"})["binary"]), "utf-8")


def connect_when_up(path: Path, server: subprocess.Popen[bytes]) -> Client:
    deadline = time.monotonic() + 10
    while True:
        try:
            return Client(path)
        except OSError as error:
            if server.poll() is not None or time.monotonic() > deadline:
                raise ConnectionError(f"nothing answers at {path}: {error}") from error
            time.sleep(0.01)


class Daemon:
    """Runs BUILD/shaderd with its socket and cache in `folder`, for the length of a `with`."""

    def __init__(self, build: Path, folder: Path, *flags: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.socket = folder / "socket"
        self.address = f"unix:{self.socket}"
        with open(folder / "log", "ab") as log:
            self.process = subprocess.Popen(
                [build / "shaderd", "--listen", self.address, "--cache-dir", folder / "cache",
                 "--config", os.devnull, *flags],
                stdout=log, stderr=log)

    def connect(self) -> Client:
        return connect_when_up(self.socket, self.process)

    def __enter__(self) -> "Daemon":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        try:
            self.process.wait(10)
        except subprocess.TimeoutExpired:
            self.process.kill()
            raise
