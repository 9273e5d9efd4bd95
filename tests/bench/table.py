"""Prints figures as Markdown, in the form that docs/benchmarks.md has."""

from collections.abc import Iterable, Sequence


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """The first column is a name, and the others are numbers."""
    rule = ["---", *["--:"] * (len(header) - 1)]
    for row in header, rule, *rows:
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)
