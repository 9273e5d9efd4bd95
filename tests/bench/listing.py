"""Checks shaderctl's listings and metadata against LLVM's assembler and ELF reader."""

import argparse
import re
import subprocess
import tempfile
from pathlib import Path

from pipelines import Pipeline, name
from service import Daemon


class Mismatch(Exception):
    pass


def call(*command: str | Path) -> str:
    """Runs a tool. A warning counts as a failure, since llvm-readelf only warns of metadata that it rejects."""
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode or done.stderr:
        raise Mismatch(f"{Path(command[0]).name}: {done.stderr.strip()[:400]}")
    return done.stdout


def code(elf: Path) -> bytes:
    call("llvm-objcopy-22", "--dump-section", f".text={elf}.text", elf, f"{elf}.copy")
    return Path(f"{elf}.text").read_bytes()


def check(shaderctl: list[str | Path], corpus: Path, pipeline: Pipeline, target: str, wave: int, work: Path) -> None:
    ours, listing, theirs = work / "ours.elf", work / "listing.s", work / "theirs.o"
    request: list[str | Path] = [*shaderctl, "compile", "--target", target, "--wave", str(wave),
                                 "--entry", pipeline[0]["entry"], *(corpus / stage["path"] for stage in pipeline)]
    if len(pipeline) == 2:
        request += ["--fragment-entry", pipeline[1]["entry"]]
    for flags in (["-o", str(ours)], ["--emit", "asm", "-o", str(listing)]):
        if (done := subprocess.run([*request, *flags], capture_output=True, text=True)).returncode:
            raise Mismatch(done.stderr.strip())
    system = "amdhsa" if pipeline[0]["stage"] == "comp" else "amdpal"
    call("llvm-mc-22", f"-triple=amdgcn-amd-{system}", f"-mcpu={target}", f"-mattr=+wavefrontsize{wave}",
         "-filetype=obj", listing, "-o", theirs)
    got, want = code(ours), code(theirs)
    if not got or got != want:
        first = next((at for at, pair in enumerate(zip(got, want)) if pair[0] != pair[1]), min(len(got), len(want)))
        raise Mismatch(f"our {len(got)} bytes and llvm-mc's {len(want)} differ at {first:#x}")
    notes = call("llvm-readelf-22", "--notes", ours)
    waves = [int(size, 0) for size in re.findall(r"\.wavefront_size:\s+(\w+)", notes)]
    if "Invalid" in notes or f"{system}.version" not in notes or waves != [wave] * len(pipeline):
        raise Mismatch("llvm-readelf does not accept the metadata")


def run(args: argparse.Namespace, pipelines: list[Pipeline]) -> bool:
    checks = [(pipeline, wave) for pipeline in pipelines for wave in (32, 64)]
    failures = 0
    with tempfile.TemporaryDirectory() as temp, Daemon(args.build, Path(temp)) as daemon:
        daemon.connect()
        shaderctl = [args.build / "shaderctl", "--server", daemon.address]
        for pipeline, wave in checks:
            try:
                check(shaderctl, args.corpus, pipeline, args.target, wave, Path(temp))
            except Mismatch as error:
                failures += 1
                print(f"FAIL {name(pipeline)}, wave{wave}: {error}")
    print(f"{len(checks) - failures} of {len(checks)} objects match their listings and have valid metadata")
    return not failures
