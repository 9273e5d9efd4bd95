"""Runs a libFuzzer target from its seeds."""

import re
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

# Inputs may be as long as the longest seed from the start, and quick ones are mutated more often.
FLAGS = ["-len_control=0", "-entropic_scale_per_exec_time=1", "-timeout=120", "-print_final_stats=1"]


def run_target(program: Path, seeds: Iterable[bytes], findings: Path, flags: list[str]) -> bool:
    with tempfile.TemporaryDirectory(prefix="shaderd-fuzz-") as folder:
        for index, seed in enumerate(seeds):
            Path(folder, str(index)).write_bytes(seed)
        done = subprocess.run([program, *FLAGS, *flags, f"-artifact_prefix={findings / program.name}-", folder],
                              stderr=subprocess.PIPE, text=True, errors="replace")
    progress = re.findall(r"^#(\d+)\s+\w+\s+cov: (\d+)", done.stderr, re.MULTILINE)
    counters = re.search(r"\((\d+) inline 8-bit counters\)", done.stderr)
    if done.returncode != 0:
        print(*(line for line in done.stderr.splitlines() if not re.match(r"#\d+\t|\tNEW_FUNC", line)), sep="\n")
    elif progress and counters:
        print(f"{progress[-1][0]} executions covered {progress[-1][1]} of {counters[1]} instrumented edges.")
    return done.returncode == 0
