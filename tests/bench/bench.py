"""Measures shaderd beside Mesa's RADV, checks its listings against LLVM, and measures how it scales."""

import argparse
import os
import sys
from pathlib import Path

import corpus
import listing
import peer
import pipelines
import scaling
import scoreboard

PARTS = ("scoreboard", "listing", "scaling")


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--corpus", type=Path, metavar="DIR",
                        default=os.environ.get("SHADERD_CORPUS") or cache / "shaderd-bench" / "corpus",
                        help="built if missing; by default $SHADERD_CORPUS, or a folder in the user's cache")
    parser.add_argument("--target", default="gfx1030", choices=peer.FAMILIES)
    parser.add_argument("--mesa", default="26", choices=["26", "system"], help="26 is unpacked on first use")
    parser.add_argument("--only", default="", metavar="REGEX", help="only shaders whose path matches")
    parser.add_argument("--every", type=positive, default=1, metavar="N", help="only every Nth shader")
    parser.add_argument("--tsv", type=Path, metavar="FILE", help="write the scoreboard's row for each shader")
    parser.add_argument("--units", type=positive, default=500, metavar="N", help="size of the shorter scaled shader")
    args = parser.parse_args()
    args.parts = args.parts or PARTS
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"unknown part: {', '.join(sorted(unknown))}")
    return args


def choose_pipelines(args: argparse.Namespace) -> list[pipelines.Pipeline]:
    if not (args.corpus / "manifest.tsv").exists():
        if args.corpus.exists() and any(args.corpus.iterdir()):
            sys.exit(f"{args.corpus} is neither a corpus nor empty")
        print(f"Building the corpus in {args.corpus}", file=sys.stderr)
        corpus.build(args.corpus)
    return pipelines.choose(args.corpus, "core", args.only)[::args.every] or sys.exit("no shader matches")


def main() -> int:
    args = parse_arguments()
    passed = True
    for part in args.parts:
        print(f"\n== {part}", flush=True)
        if part == "scaling":
            passed &= scaling.run(args)
        else:
            passed &= (listing.run if part == "listing" else scoreboard.run)(args, choose_pipelines(args))
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
