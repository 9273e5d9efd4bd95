"""The pipelines of a corpus, as rows of its manifest."""

import csv
import re
from pathlib import Path

KINDS = ("compute", "pair", "single")

Row = dict[str, str]
Pipeline = list[Row]  # one row for each stage


def read_table(path: Path) -> list[Row]:
    with path.open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def write_table(path: Path, columns: list[str], rows: list[list[str]]) -> None:
    path.write_text("".join("\t".join(row) + "\n" for row in [columns, *rows]))


def name(pipeline: Pipeline) -> str:
    return "+".join(stage["path"] for stage in pipeline)


def choose(corpus: Path, kind: str, tier: str, pattern: str) -> list[Pipeline]:
    modules = {row["path"]: row for row in read_table(corpus / "manifest.tsv")}
    if kind == "pair":
        found = [[modules[row["vertex"]], modules[row["fragment"]]] for row in read_table(corpus / "pairs.tsv")]
    else:
        found = [[row] for row in modules.values() if (row["stage"] == "comp") == (kind == "compute")]
    return [p for p in found if all(stage["tier"] == tier for stage in p) and re.search(pattern, name(p))]
