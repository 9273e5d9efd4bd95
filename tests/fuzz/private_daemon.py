"""A daemon of our own, with one worker and the default limits, and what it says to a pipeline."""

import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgpack

from seeds import Pipeline, compile_params

PATIENCE = 600  # seconds; it only turns a hang into a failure


class Answer(NamedTuple):
    code: str  # "binary", or the error's
    message: str
    seconds: float  # of the worker's CPU time


class Daemon:
    def __init__(self, connection: socket.socket) -> None:
        self.connection, self.unpacker = connection, msgpack.Unpacker()

    def call(self, method: str, params: dict[str, Any]) -> tuple[Any, Any]:
        self.connection.sendall(msgpack.packb([0, 1, method, [params]]))
        while (reply := next(self.unpacker, None)) is None:
            if not (data := self.connection.recv(1 << 16)):
                raise ConnectionError("the daemon hung up")
            self.unpacker.feed(data)
        return reply[2], reply[3]

    def stats(self) -> Any:
        return self.call("stats", {})[1]

    def worker_seconds(self) -> float:
        """A refusal carries no time, so this asks the kernel."""
        return sum(int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9
                   for pid in self.stats()["worker_pids"])

    def compile(self, pipeline: Pipeline, target: str) -> Answer:
        before = self.worker_seconds()
        error, _ = self.call("compile", compile_params(pipeline, target) | {"cache": False})
        code, message = (error["code"], error["message"]) if error else ("binary", "")
        return Answer(code, message, self.worker_seconds() - before)


@contextmanager
def private_daemon(build: Path) -> Iterator[Daemon]:
    """Its time limit is of wall time, so it is raised: a busy machine must not fail a run."""
    with tempfile.TemporaryDirectory(prefix="shaderd-fuzz-") as folder, socket.socket(socket.AF_UNIX) as connection:
        process = subprocess.Popen([build / "shaderd", "--listen", f"unix:{folder}/socket", "--cache-dir",
                                    f"{folder}/cache", "--workers", "1", "--max-compile-time", f"{PATIENCE // 2}s"],
                                   stderr=subprocess.DEVNULL)
        try:
            while connection.connect_ex(f"{folder}/socket") != 0:
                if process.poll() is not None:
                    raise ConnectionError("the daemon did not start")
                time.sleep(0.01)
            connection.settimeout(PATIENCE)
            yield Daemon(connection)
        finally:
            process.terminate()
            process.wait()
