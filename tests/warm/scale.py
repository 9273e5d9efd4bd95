"""Measures a warm-up's peak memory and CPU time on captures of several sizes. docs/warm.md has the figures."""

import argparse
import csv
import json
import struct
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import foz


def read_pairs(options: argparse.Namespace) -> list[tuple[bytes, bytes]]:
    if not options.corpus:
        modules = options.build / "spirv"
        return [((modules / "service_vertex.spv").read_bytes(), (modules / "service_fragment.spv").read_bytes())]
    with (options.corpus / "pairs.tsv").open() as file:
        return [((options.corpus / row["vertex"]).read_bytes(), (options.corpus / row["fragment"]).read_bytes())
                for row in csv.DictReader(file, delimiter="\t")]


def capture(pairs: list[tuple[bytes, bytes]], count: int) -> Iterator[bytes]:
    """Each pipeline has a vertex module of its own, which differs from the pair's in the word for its generator."""
    game = foz.Archive()
    rests = [foz.varints(vertex[12:]) for vertex, _ in pairs]
    fragments = [game.module(fragment) for _, fragment in pairs]
    state = {**foz.fixed_state(), "dynamicState": foz.dynamic(1000352000), "pNext": [foz.rendering(foz.RGBA32_FLOAT)]}
    yield foz.HEADER
    for number in range(count):
        at = number * len(pairs) // count
        vertex = pairs[at][0]
        module = game.module(vertex, foz.varints(vertex[:8] + struct.pack("<I", number)) + rests[at])
        game.graphics(**state, stages=[foz.stage(foz.VERTEX_BIT, module), foz.stage(foz.FRAGMENT_BIT, fragments[at])])
        yield b"".join(entry.pack() for entry in game.entries.values())
        game.entries.clear()


def cpu_seconds(pid: int) -> float:
    return sum(int((task / "schedstat").read_text().split()[0]) for task in Path(f"/proc/{pid}/task").iterdir()) / 1e9


def workers_seconds(control: list[str]) -> float:
    return sum(map(cpu_seconds, json.loads(subprocess.check_output([*control, "stats", "--json"]))["worker_pids"]))


def peak_mib(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


def measure(build: Path, folder: Path, path: Path, name: str) -> None:
    """GNU time measures shaderctl, since a child of ours would start with our own peak."""
    address, usage, report = f"unix:{folder}/socket", folder / "usage", folder / "report.html"
    control = [str(build / "shaderctl"), "--server", address]
    with subprocess.Popen([build / "shaderd", "--listen", address, "--cache-dir", folder / "cache"],
                          stderr=subprocess.DEVNULL) as daemon:
        try:
            while subprocess.run([*control, "stats"], capture_output=True).returncode != 0 and daemon.poll() is None:
                time.sleep(0.05)
            counts = json.loads(subprocess.check_output(["time", "-o", usage, "-f", "%U %S %M %e", *control, "warm",
                                                         "--json", path]))
            server, workers, peak = cpu_seconds(daemon.pid), workers_seconds(control), peak_mib(daemon.pid)
            subprocess.run([*control, "warm", "--no-cache", "--report", report, path], capture_output=True, check=True)
            alone = workers_seconds(control) - workers
        finally:
            daemon.terminate()

    user, system, kib, wall = map(float, usage.read_text().split())
    records = (json.loads(line.rstrip(",\n")) for line in report.open() if line.startswith('["pipeline"'))
    compiler, whole = sum(record[3] for record in records) / 1e6, user + system + server + workers
    print(f"{name}: {counts['compiled']} compiled in {wall:.1f} s. "
          f"Peak MiB: shaderctl {kib / 1024:.1f}, daemon {peak:.1f}. "
          f"CPU s: shaderctl {user + system:.2f}, daemon {server:.2f}, workers {workers:.2f}. "
          f"All is {whole / alone:.2f} times the compiles alone ({alone:.2f}), "
          f"and {whole / compiler:.2f} times the compiler ({compiler:.2f}).", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("counts", type=int, nargs="*", default=[10_000, 100_000], help="pipelines in each capture")
    parser.add_argument("--corpus", type=Path, help="shaders with a pairs.tsv (default: one small pair of the tests')")
    options = parser.parse_args()

    if options.corpus:
        with tempfile.TemporaryDirectory(prefix="shaderd-") as folder:
            measure(options.build, Path(folder), options.corpus, "The corpus as a folder")
    for count in options.counts:
        with tempfile.TemporaryDirectory(prefix="shaderd-") as folder:
            path = Path(folder, "game.foz")
            with path.open("wb") as file:
                file.writelines(capture(read_pairs(options), count))
            measure(options.build, Path(folder), path, f"A capture of {path.stat().st_size >> 20} MiB")


if __name__ == "__main__":
    main()
