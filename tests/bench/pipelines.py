"""The pipelines of a corpus, as rows of its manifest."""

import csv
import re
from pathlib import Path

Row = dict[str, str]
Pipeline = list[Row]  # one row for each stage


def read_table(path: Path) -> list[Row]:
    with path.open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def write_table(path: Path, columns: list[str], rows: list[list[str]]) -> None:
    path.write_text("".join("\t".join(row) + "\n" for row in [columns, *rows]))


def name(pipeline: Pipeline) -> str:
    return "+".join(stage["path"] for stage in pipeline)


def choose(corpus: Path, tier: str, pattern: str) -> list[Pipeline]:
    return [[row] for row in read_table(corpus / "manifest.tsv")
            if row["stage"] == "comp" and row["tier"] == tier and re.search(pattern, row["path"])]
