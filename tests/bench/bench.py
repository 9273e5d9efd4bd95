"""Measures shaderd beside Mesa's RADV and Redis. docs/benchmarks.md has the method of each part."""

import argparse
import os
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import backends
import corpus
import diff
import executed
import hits
import latency
import listing
import peer
import pipelines
import scaling
import scoreboard
import start
import switches
import throughput

WHOLE = ("compute", "pair")


class Part(NamedTuple):
    run: Callable[..., bool]  # returns whether nothing failed
    kinds: tuple[str, ...] = ()  # of the pipelines that it takes, by default
    is_default: bool = True


def soak(args: argparse.Namespace) -> bool:
    """The tests of faults and load, at their full size."""
    return subprocess.run([sys.executable, "-B", "-m", "unittest", "-v", "test_faults"], check=False,
                          cwd=Path(__file__).parent.parent / "service",
                          env={**os.environ, "BUILD_DIR": str(args.build.resolve()), "FULL_SIZE": "1"}).returncode == 0


PARTS = {
    "scoreboard": Part(scoreboard.run, WHOLE),
    "backends": Part(backends.run, WHOLE, is_default=False),
    "executed": Part(executed.run, is_default=False),
    "switches": Part(switches.run, WHOLE, is_default=False),
    "listing": Part(listing.run, pipelines.KINDS),
    "scaling": Part(scaling.run),
    "hits": Part(hits.run, WHOLE),
    "throughput": Part(throughput.run, WHOLE),
    "start": Part(start.run, WHOLE),
    "latency": Part(latency.run, ("compute",)),
    "soak": Part(soak, is_default=False),
}


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def parse_arguments() -> argparse.Namespace:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "shaderd-bench"
    defaults = [name for name, part in PARTS.items() if part.is_default]
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.set_defaults(cache=cache)
    parser.add_argument("parts", nargs="*", metavar="PART",
                        help=f"by default {', '.join(defaults)}; also {', '.join(sorted(PARTS.keys() - defaults))}")
    parser.add_argument("--diff", nargs="?", const="aco", metavar="COMMIT",
                        help="rank the pipelines and opcodes where we lose most to ACO, or to a commit such as HEAD")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--corpus", type=Path, metavar="DIR",
                        default=os.environ.get("SHADERD_CORPUS") or cache / "corpus",
                        help="built if missing; by default $SHADERD_CORPUS, or a folder in the user's cache")
    parser.add_argument("--target", default="gfx1030", choices=peer.FAMILIES)
    parser.add_argument("--mesa", default="26", choices=["26", "system", "none"], help="26 is unpacked on first use")
    parser.add_argument("--kind", action="append", choices=pipelines.KINDS,
                        help="may repeat; single is each vertex and fragment shader alone")
    parser.add_argument("--tier", choices=["core", "wide"], help="only the pipelines of this tier")
    parser.add_argument("--only", type=pattern, default="", metavar="REGEX", help="only these pipelines or shapes")
    parser.add_argument("--every", type=positive, default=1, metavar="N", help="only every Nth pipeline")
    parser.add_argument("--tsv", type=Path, metavar="FILE", help="scoreboard: write a row for each pipeline")
    parser.add_argument("--plot", type=Path, metavar="FILE.svg", help="backends: plot compile time against size")
    parser.add_argument("--cases", type=Path, metavar="FILE.pack", help="jobs to simulate; by default the referee's",
                        default=diff.ROOT.parent / "shared/referee/cases/corpus.pack")
    parser.add_argument("--units", type=positive, default=500, metavar="N", help="scaling: the shorter shader's size")
    args = parser.parse_args()
    args.parts = args.parts or ([] if args.diff else defaults)
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"unknown part: {', '.join(sorted(unknown))}")
    return args


def choose_pipelines(args: argparse.Namespace, kinds: tuple[str, ...]) -> list[pipelines.Pipeline]:
    if not (args.corpus / "manifest.tsv").exists():
        if args.corpus.exists() and any(args.corpus.iterdir()):
            sys.exit(f"{args.corpus} is neither a corpus nor empty")
        print(f"Building the corpus in {args.corpus}", file=sys.stderr)
        corpus.build(args.corpus)
    chosen = [pipeline for kind in dict.fromkeys(args.kind or kinds)
              for pipeline in pipelines.choose(args.corpus, kind, args.tier, args.only)]
    return chosen[::args.every] or sys.exit("no pipeline matches")


def main() -> int:
    args = parse_arguments()
    parts = {name: PARTS[name] for name in args.parts} | ({"diff": Part(diff.run, WHOLE)} if args.diff else {})
    passed = True
    for name, part in parts.items():
        print(f"\n== {name}: {args.target}\n", flush=True)
        passed &= part.run(args, choose_pipelines(args, part.kinds)) if part.kinds else part.run(args)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
