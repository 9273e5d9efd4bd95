"""Ranks the pipelines and the opcodes in which our code loses most to ACO's, or to that of a commit."""

import argparse
import collections
import hashlib
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import peer
import pipelines
from isa import count_opcodes, waves
from pipelines import Pipeline, Row
from service import Daemon, Refused
from table import print_table

ROOT = Path(__file__).resolve().parents[2]
SHOWN = 20
STAGE_HEADING = re.compile(r"^;.* wave(\d+): (\d+) VGPRs", re.M)


class Code(NamedTuple):
    opcodes: collections.Counter[str]
    waves: int


Codes = dict[str, Code]  # by the name of the pipeline


def aco_rows(args: argparse.Namespace, chosen: list[Pipeline]) -> dict[str, list[Row]]:
    """ACO's code repeats exactly, so it is kept for the next run, under the hashes of the driver and the modules."""
    _, environment = peer.launcher(args.mesa, args.target)
    driver = Path(environment["VK_ICD_FILENAMES"])
    folder: Path = args.cache / "aco" / args.target
    folder.mkdir(parents=True, exist_ok=True)

    def file_of(pipeline: Pipeline) -> Path:
        parts = [str(driver), str(driver.stat().st_mtime), *(stage["sha256"] + stage["entry"] for stage in pipeline)]
        return folder / hashlib.sha256(" ".join(parts).encode()).hexdigest()

    missing = [pipeline for pipeline in chosen if not file_of(pipeline).exists()]
    found = peer.measure(args, missing, args.mesa, "--repeat", "1")
    for pipeline in missing:
        unfinished = file_of(pipeline).with_suffix(".new")
        unfinished.write_text(json.dumps(found.get(pipelines.name(pipeline), [])))
        unfinished.rename(file_of(pipeline))
    return {pipelines.name(p): rows for p in chosen if (rows := json.loads(file_of(p).read_text()))}


def aco_code(target: str, rows: list[Row]) -> Code:
    return Code(count_opcodes("\n".join(row["listing"] for row in rows)),
                sum(waves(target, int(row["wave"]), int(row["vgprs"])) for row in rows))


def build_revision(args: argparse.Namespace) -> Path:
    """Only its output matters, so it is built quickly."""
    named = subprocess.run(["git", "-C", ROOT, "rev-parse", "--quiet", "--verify", "--end-of-options",
                            f"{args.diff}^{{commit}}"], capture_output=True, text=True)
    if named.returncode:
        sys.exit(f'--diff takes "aco" or a commit, not "{args.diff}"')
    commit = named.stdout.strip()
    folder: Path = args.cache / "commits" / commit
    if not (folder / "shaderd").exists():
        print(f"Building {commit:.12}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as temp:
            archive, build = Path(temp, "source.tar"), Path(temp, "build")
            for command in (["git", "-C", ROOT, "archive", "-o", archive, commit], ["tar", "-C", temp, "-xf", archive],
                            ["cmake", "-S", temp, "-B", build, "-DCMAKE_BUILD_TYPE=Debug"],
                            ["cmake", "--build", build, "-j", len(os.sched_getaffinity(0)), "--target", "shaderd"]):
                subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, check=True)
            folder.mkdir(parents=True, exist_ok=True)
            shutil.move(build / "shaderd", folder)
    return folder


def compile_all(args: argparse.Namespace, build: Path, chosen: list[Pipeline], aco: dict[str, list[Row]]) -> Codes:
    codes = {}
    with tempfile.TemporaryDirectory() as temp, Daemon(build, Path(temp)) as daemon:
        client = daemon.connect()
        for pipeline in chosen:
            name = pipelines.name(pipeline)
            try:
                listing = client.listing(pipelines.request(args.corpus, pipeline, args.target,
                                                           peer.waves_of(aco.get(name, []))))
            except Refused as error:
                print(f"FAIL {name}, with {build / 'shaderd'}: {error}")
                continue
            stages = STAGE_HEADING.findall(listing)
            codes[name] = Code(count_opcodes(listing), sum(waves(args.target, *map(int, stage)) for stage in stages))
    return codes


def print_pipelines(title: str, figures: dict[str, tuple[int, int]], sign: int) -> None:
    """`sign` is 1 where more is worse, and -1 where less is."""
    ratios = {name: ours / theirs for name, (ours, theirs) in figures.items()}
    losses = sorted((name for name in ratios if sign * (ratios[name] - 1) > 0), key=lambda name: -sign * ratios[name])
    print(f"{title}: {statistics.geometric_mean(ratios.values()):.3f} times theirs;"
          f" worse in {len(losses)} of {len(ratios)} pipelines.\n")
    if losses:
        print_table(["Pipeline", "Ours", "Theirs", "Ratio"],
                    [[name, *figures[name], f"{ratios[name]:.2f}"] for name in losses[:SHOWN]])


def print_opcodes(pairs: dict[str, tuple[Code, Code]]) -> None:
    """Each pipeline weighs the same, as in the geometric mean: an opcode's excess is a share of their code."""
    excess: dict[str, dict[str, float]] = collections.defaultdict(dict)
    for name, (ours, theirs) in pairs.items():
        for opcode in ours.opcodes | theirs.opcodes:
            excess[opcode][name] = (ours.opcodes[opcode] - theirs.opcodes[opcode]) / theirs.opcodes.total()
    means = {opcode: sum(shares.values()) / len(pairs) for opcode, shares in excess.items()}

    for title, sign in ("We have more of", 1), ("We have less of", -1):
        ranked = sorted((opcode for opcode in means if sign * means[opcode] > 0), key=lambda op: -sign * means[op])
        rows = [[opcode, f"{means[opcode]:+.2%}", max(excess[opcode], key=lambda name: sign * excess[opcode][name])]
                for opcode in ranked[:SHOWN]]
        if rows:
            print_table([title, "Of their code", "Most in"], rows)


def run(args: argparse.Namespace, chosen: list[Pipeline]) -> bool:
    if args.diff == "aco" and args.mesa == "none":
        sys.exit("--diff with --mesa none needs a commit")
    aco = aco_rows(args, chosen) if args.diff == "aco" else {}
    theirs = ({name: aco_code(args.target, rows) for name, rows in aco.items()} if args.diff == "aco"
              else compile_all(args, build_revision(args), chosen, aco))
    ours = compile_all(args, args.build, chosen, aco)
    pairs = {name: (code, theirs[name]) for name, code in ours.items() if name in theirs}
    if not pairs:
        sys.exit("no pipeline was compiled by both")

    print_pipelines("Instructions", {name: (a.opcodes.total(), b.opcodes.total()) for name, (a, b) in pairs.items()}, 1)
    print_pipelines("Waves on a SIMD", {name: (a.waves, b.waves) for name, (a, b) in pairs.items()}, -1)
    print_opcodes(pairs)
    return len(ours) == len(chosen)
