"""The pipelines of a corpus, as rows of its manifest."""

import csv
import re
from pathlib import Path
from typing import Any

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


def size(pipeline: Pipeline) -> int:
    """In SPIR-V instructions."""
    return sum(int(stage["instructions"]) for stage in pipeline)


def source(pipeline_name: str) -> str:
    return pipeline_name.split("/")[0]


def is_whole(pipeline: Pipeline) -> bool:
    """A graphics stage alone is not, and RADV is not asked for one."""
    return len(pipeline) == 2 or pipeline[0]["stage"] == "comp"


def request(corpus: Path, pipeline: Pipeline, target: str, waves: dict[str, int]) -> dict[str, Any]:
    """An uncached compile. `waves` has the wave sizes by stage, where they are not the default."""
    stages: list[dict[str, Any]] = []
    for module in pipeline:
        stages.append({"spirv": (corpus / module["path"]).read_bytes(), "entry": module["entry"]})
        if module["stage"] in waves:
            stages[-1]["wave"] = waves[module["stage"]]
    return {"target": target, "stages": stages, "cache": False}


def choose(corpus: Path, kind: str, tier: str | None, pattern: re.Pattern[str]) -> list[Pipeline]:
    modules = {row["path"]: row for row in read_table(corpus / "manifest.tsv")}
    if kind == "pair":
        found = [[modules[row["vertex"]], modules[row["fragment"]]] for row in read_table(corpus / "pairs.tsv")]
    else:
        found = [[row] for row in modules.values() if (row["stage"] == "comp") == (kind == "compute")]
    return [p for p in found if pattern.search(name(p))
            and tier in (None, "wide" if any(stage["tier"] == "wide" for stage in p) else "core")]
