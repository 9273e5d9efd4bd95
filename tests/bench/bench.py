"""Measures shaderd beside Mesa's RADV, checks its listings against LLVM, and measures scaling and the service."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import corpus
import latency
import listing
import peer
import pipelines
import scaling
import scoreboard

PARTS = ("scoreboard", "listing", "scaling", "latency", "soak")


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART",
                        help=f"any of {', '.join(PARTS)}; all but soak by default")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--corpus", type=Path, metavar="DIR",
                        default=os.environ.get("SHADERD_CORPUS") or cache / "shaderd-bench" / "corpus",
                        help="built if missing; by default $SHADERD_CORPUS, or a folder in the user's cache")
    parser.add_argument("--target", default="gfx1030", choices=peer.FAMILIES)
    parser.add_argument("--mesa", default="26", choices=["26", "system", "none"], help="26 is unpacked on first use")
    parser.add_argument("--kind", action="append", choices=pipelines.KINDS,
                        help="may repeat; single is each vertex and fragment shader alone; all by default")
    parser.add_argument("--only", default="", metavar="REGEX", help="only pipelines whose name matches")
    parser.add_argument("--every", type=positive, default=1, metavar="N", help="only every Nth pipeline of a kind")
    parser.add_argument("--tsv", type=Path, metavar="FILE", help="write the scoreboard's row for each pipeline")
    parser.add_argument("--units", type=positive, default=500, metavar="N", help="size of the shorter scaled shader")
    args = parser.parse_args()
    args.parts = args.parts or PARTS[:-1]
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"unknown part: {', '.join(sorted(unknown))}")
    return args


def choose_pipelines(args: argparse.Namespace) -> dict[str, list[pipelines.Pipeline]]:
    """Those of each kind that has any."""
    if not (args.corpus / "manifest.tsv").exists():
        if args.corpus.exists() and any(args.corpus.iterdir()):
            sys.exit(f"{args.corpus} is neither a corpus nor empty")
        print(f"Building the corpus in {args.corpus}", file=sys.stderr)
        corpus.build(args.corpus)
    chosen = {kind: found[::args.every] for kind in args.kind or pipelines.KINDS
              if (found := pipelines.choose(args.corpus, kind, "core", args.only))}
    return chosen or sys.exit("no pipeline matches")


def soak(args: argparse.Namespace) -> bool:
    """The tests of faults and load, at their full size."""
    return subprocess.run([sys.executable, "-B", "-m", "unittest", "-v", "test_faults"], check=False,
                          cwd=Path(__file__).parent.parent / "service",
                          env={**os.environ, "BUILD_DIR": str(args.build.resolve()), "FULL_SIZE": "1"}).returncode == 0


def main() -> int:
    args = parse_arguments()
    passed = True
    scores: list[scoreboard.Score] = []
    for part in args.parts:
        if part in ("scaling", "latency", "soak"):
            print(f"\n== {part}", flush=True)
            if part == "latency":
                latency.run(args, next(iter(choose_pipelines(args).values())))
            else:
                passed &= scaling.run(args) if part == "scaling" else soak(args)
            continue
        for kind, chosen in choose_pipelines(args).items():
            print(f"\n== {part}: {kind}", flush=True)
            if part == "listing":
                passed &= listing.run(args, chosen)
            else:
                passed &= scoreboard.run(args, chosen, scores)
    if args.tsv and "scoreboard" in args.parts:
        pipelines.write_table(args.tsv, list(scoreboard.Score._fields), [list(map(str, s)) for s in scores])
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
