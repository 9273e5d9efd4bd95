"""Runs the example frame loop, and reports its worst submit and poll times in each of several situations."""

import argparse
import os
import re
import signal
import socket
import statistics
import struct
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgpack

from service import Daemon

GENERATOR_WORD = 8  # in a module's header: it changes the key, and not the code


def write_variants(modules: list[bytes], count: int, salt: int, folder: Path) -> list[Path]:
    paths = [folder / f"{i}.spv" for i in range(count)]
    for i, path in enumerate(paths):
        module = bytearray(modules[i % len(modules)])
        struct.pack_into("<I", module, GENERATOR_WORD, salt * count + i)
        path.write_bytes(module)
    return paths


@contextmanager
def flood(daemon: Daemon, modules: list[bytes]) -> Iterator[None]:
    """Another client keeps every worker busy, the background ones too."""
    client = daemon.connect()
    calls = [msgpack.packb([0, 1, "compile", [{"target": "gfx1030", "stages": [{"spirv": module}], "cache": False,
                                               "priority": priority}]])
             for module in modules for priority in ("normal", "background")]
    done = threading.Event()

    def keep_sending() -> None:
        sent = 0
        while not done.is_set():
            client.socket.sendall(calls[sent % len(calls)])
            sent += 1
            if sent > 256:
                client.receive()

    thread = threading.Thread(target=keep_sending)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        client.socket.shutdown(socket.SHUT_RDWR)
        client.socket.close()


@contextmanager
def situation(name: str, build: Path, folder: Path, modules: list[bytes]) -> Iterator[list[str]]:
    """Gives the frame loop's flags."""
    if name == "starting the daemon":
        try:
            yield []
        finally:
            subprocess.run([build / "shaderctl", "stop"], check=True)
        return

    with Daemon(build, folder) as daemon:
        daemon.connect().socket.close()
        if name == "under a flood":
            with flood(daemon, modules):
                yield ["-s", daemon.address]
            return
        if name == "connecting for 0.5 s":
            daemon.process.send_signal(signal.SIGSTOP)
            threading.Timer(0.5, daemon.process.send_signal, [signal.SIGCONT]).start()
        yield ["-s", daemon.address]


def run(build: Path, modules: list[bytes], shaders: int, runs: int, realtime: bool = False) -> None:
    command: list[str | Path] = [*(["chrt", "--fifo", "1"] if realtime else []), build / "frame-loop", "-t", "gfx1030"]
    print(f"{shaders} new shaders a run. The worst call of a run in us, as the median and the most of {runs} runs:")
    print(f"{'':22}{'submit':>18}{'poll':>18}")
    for name in "idle daemon", "starting the daemon", "connecting for 0.5 s", "under a flood":
        worst = []
        for number in range(runs):
            with tempfile.TemporaryDirectory(prefix="shaderd-") as path:
                os.environ.update(dict.fromkeys(["XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"], path))
                files = write_variants(modules, shaders, number, Path(path))
                with situation(name, build, Path(path), modules) as flags:
                    report = subprocess.check_output([*command, *flags, *files], text=True)
            worst.append([float(time) for time in re.findall(r"([\d.]+) us", report)])
        print(f"{name:22}" + "".join(f"{statistics.median(times):9.0f}{max(times):9.0f}" for times in zip(*worst)),
              flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="has shaderd, shaderctl and frame-loop")
    parser.add_argument("--shaders", type=int, default=2000)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--realtime", action="store_true",
                        help="no other process preempts a frame, so the times are the library's own; needs root")
    parser.add_argument("modules", type=Path, nargs="+", metavar="SHADER.spv")
    args = parser.parse_args()
    run(args.build.resolve(), [path.read_bytes() for path in args.modules], args.shaders, args.runs, args.realtime)


if __name__ == "__main__":
    main()
