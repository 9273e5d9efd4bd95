"""Runs the static checker at the scale of a corpus.

ours    it must find nothing in shaderd's code, for every pipeline and lone stage that compiles, in both wave sizes
aco     it must find nothing in the code of Mesa's ACO
waits   it must notice a wait that is taken out of shaderd's code
"""

import argparse
import collections
import random
import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import zstandard

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "bench"))
import peer  # noqa: E402
from pipelines import Pipeline, Row, name, read_table  # noqa: E402
from service import Daemon, Refused  # noqa: E402

PARTS = ("ours", "aco", "waits")
STAGES = {"comp": "compute", "vert": "vertex", "frag": "fragment"}
S_NOP = struct.pack("<I", 0xBF800000)
LOADS = {"vmcnt": r"(t?buffer|global|scratch)_load|image_(load|sample|gather|get)",
         "lgkmcnt": r"s_(buffer_)?load|ds_(read|load|swizzle|b?permute)"}


class Compiled(NamedTuple):
    name: str
    path: Path


class Instruction(NamedTuple):
    text: str
    offset: int  # in the file
    is_target: bool


def all_pipelines(args: argparse.Namespace) -> list[Pipeline]:
    modules = {row["path"]: row for row in read_table(args.corpus / "manifest.tsv")}
    pairs = [[modules[row["vertex"]], modules[row["fragment"]]] for row in read_table(args.corpus / "pairs.tsv")]
    return [p for p in [[row] for row in modules.values()] + pairs if re.search(args.only, name(p))]


def compile_all(args: argparse.Namespace, work: Path) -> list[Compiled]:
    objects: list[Compiled] = []
    refusals: collections.Counter[str] = collections.Counter()
    with Daemon(args.build, work / "daemon") as daemon:
        client = daemon.connect()
        for pipeline, wave in [(pipeline, wave) for pipeline in all_pipelines(args) for wave in (32, 64)]:
            stages = [{"spirv": (args.corpus / row["path"]).read_bytes(), "entry": row["entry"], "wave": wave}
                      for row in pipeline]
            try:
                result = client.call("compile", {"target": args.target, "stages": stages, "cache": False})
            except Refused as error:
                refusals[f"{error.code} {'+'.join(row['stage'] for row in pipeline)}"] += 1
                continue
            objects.append(Compiled(f"{name(pipeline)}, wave{wave}", work / f"{len(objects)}.elf"))
            objects[-1].path.write_bytes(zstandard.ZstdDecompressor().decompress(result["binary"]))
    print(f"{len(objects)} code objects compiled; refused: {dict(refusals)}")
    return objects


def verify(args: argparse.Namespace, path: Path) -> str:
    """The findings, or why there can be none. Empty if the file passes."""
    done = subprocess.run([args.build / "shaderctl", "verify", path], capture_output=True, text=True)
    return (done.stdout or done.stderr or f"status {done.returncode}\n") if done.returncode else ""


def check_ours(args: argparse.Namespace, objects: list[Compiled]) -> bool:
    failures = 0
    for compiled in objects:
        if findings := verify(args, compiled.path):
            failures += 1
            print(findings.replace(str(compiled.path), compiled.name), end="")
    print(f"{len(objects) - failures} of {len(objects)} code objects pass")
    return bool(objects) and not failures


def listing_code(listing: str) -> bytes:
    """The words in an ACO listing's comments. A run of equal instructions is given once, with a count."""
    code, last = bytearray(), b""
    for line in listing.split("/* constant data")[0].splitlines():
        if words := re.search(r"; ([0-9a-f ]+)$", line):
            last = b"".join(struct.pack("<I", int(word, 16)) for word in words[1].split())
            code += last
        elif repeats := re.search(r"then repeated (\d+)", line):
            code += last * int(repeats[1])
    return bytes(code)


def aco_stages(args: argparse.Namespace) -> Iterator[tuple[Row, str]]:
    """Each with its listing."""
    if not args.aco:
        for rows in peer.measure(args, all_pipelines(args), "26").values():
            yield from ((row, row["listing"]) for row in rows)
    for table, folder in args.aco or []:
        for row in read_table(table):
            if row["status"] == "ok" and re.search(args.only, row["pipeline"]):
                yield row, (folder / f"{row['pipeline'].replace('/', '_')}.{row['stage']}.s").read_text()


def check_aco(args: argparse.Namespace) -> bool:
    stages, failures = list(aco_stages(args)), 0
    for row, listing in stages:
        done = subprocess.run([args.build / "verify-words", args.target, STAGES[row["stage"]], row["wave"],
                               row["vgprs"]], input=listing_code(listing), capture_output=True)
        if done.returncode:
            failures += 1
            print(f"{row['pipeline']}, {row['stage']}:\n{(done.stdout + done.stderr).decode()}", end="")
    print(f"{len(stages) - failures} of {len(stages)} stages from ACO pass")
    return bool(stages) and not failures


def disassemble(path: Path, wave: str) -> list[Instruction]:
    """As LLVM reads the file."""
    sections = subprocess.check_output(["llvm-readelf-22", "-SW", path], text=True)
    address, offset = (int(n, 16) for n in re.findall(r"\.text +PROGBITS +(\w+) (\w+)", sections)[0])
    listing = subprocess.check_output(["llvm-objdump-22", "-d", f"--mattr=+wavefrontsize{wave}", path], text=True)
    lines = [(text, int(at, 16), int(word, 16)) for text, at, word in re.findall(r"\t(.*?) *// (\w+): (\w+)", listing)]
    targets = {at + 4 + 4 * ((word & 0xFFFF ^ 0x8000) - 0x8000) for text, at, word in lines if "branch" in text}
    return [Instruction(text, at - address + offset, at in targets) for text, at, _ in lines]


def registers(text: str) -> set[str]:
    return {f"{bank}{number}" for bank, one, first, last in re.findall(r"\b([sv])(?:(\d+)|\[(\d+):(\d+)\])", text)
            for number in range(int(one or first), int(one or last) + 1)}


def is_plainly_needed(code: list[Instruction], wait: int) -> bool:
    """Whether the next instruction reads what a load has asked for since the last wait, in the same straight run."""
    read = registers(code[wait + 1].text.partition(",")[2])
    for counter, loads in LOADS.items():
        for at in range(wait - 1, -1, -1) if counter in code[wait].text else ():
            if code[at + 1].is_target or re.search(f"{counter}|branch|exec|cmpx|_pc", code[at].text):
                break
            if re.match(loads, code[at].text) and registers(code[at].text.partition(",")[0]) & read:
                return True
    return False


def check_waits(args: argparse.Namespace, objects: list[Compiled], work: Path) -> bool:
    """Each shader loses a wait that its listing shows to be needed, and then, in a second copy, any wait at all."""
    chance, mutant = random.Random(args.seed), work / "mutant.elf"
    tried: collections.Counter[str] = collections.Counter()
    caught: collections.Counter[str] = collections.Counter()
    for compiled in chance.sample(objects, len(objects)):
        if tried["needed"] == args.shaders:
            break
        code, elf = disassemble(compiled.path, compiled.name[-2:]), compiled.path.read_bytes()
        waits = [at for at, inst in enumerate(code) if re.match(r"s_waitcnt(_\w+cnt)? ", inst.text)]
        needed = [at for at in waits if is_plainly_needed(code, at)]
        if not needed or verify(args, compiled.path):
            continue
        for kind, at in ("needed", chance.choice(needed)), ("arbitrary", chance.choice(waits)):
            mutant.write_bytes(elf[:code[at].offset] + S_NOP + elf[code[at].offset + 4:])
            tried[kind] += 1
            if re.search(r"cnt\]$", verify(args, mutant), re.M):
                caught[kind] += 1
            else:
                print(f"missed, {kind}: {compiled.name}: {'; '.join(inst.text for inst in code[at - 1:at + 3])}")
    for kind in tried:
        print(f"{caught[kind]} of {tried[kind]} {kind} waits were noticed")
    return bool(caught["needed"] == args.shaders)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("build", type=Path, help="has shaderd, shaderctl, verify-words and, without --aco, radv-peer")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("parts", nargs="*", metavar="part", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--target", default="gfx1030")
    parser.add_argument("--only", default="", metavar="REGEX", help="only pipelines whose name matches")
    parser.add_argument("--aco", type=Path, nargs=2, action="append", metavar=("TABLE", "LISTINGS"),
                        help="radv-peer's output and its --asm folder, in place of running it; may repeat")
    parser.add_argument("--shaders", type=int, default=200, metavar="N", help="how many lose a wait")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    args.parts = args.parts or PARTS
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"unknown part: {', '.join(sorted(unknown))}")
    if "aco" in args.parts and not args.aco and args.target not in peer.FAMILIES:
        parser.error(f"{args.target} needs --aco")
    return args


def main() -> int:
    args = parse_arguments()
    passed = True
    with tempfile.TemporaryDirectory() as temp:
        work = Path(temp)
        objects = compile_all(args, work) if set(args.parts) - {"aco"} else []
        for part in args.parts:
            print(f"\n== {part}", flush=True)
            if part == "aco":
                passed &= check_aco(args)
            else:
                passed &= check_ours(args, objects) if part == "ours" else check_waits(args, objects, work)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
