"""Compiles pipelines with Mesa's RADV, which needs no GPU for that."""

import argparse
import collections
import os
import subprocess
import tempfile
from pathlib import Path

from pipelines import Pipeline, Row, is_whole, read_table, write_table

FAMILIES = {"gfx1030": "navi21", "gfx1033": "vangogh", "gfx1100": "navi31"}


def launcher(mesa: str, target: str) -> tuple[list[str], dict[str, str]]:
    """The command prefix and the environment that give a program this RADV, posing as this chip."""
    family = target if (mesa, target) == ("system", "gfx1100") else FAMILIES[target]  # Mesa 22 has no other name
    environment = {key: value for key, value in os.environ.items()
                   if key not in ("VK_DRIVER_FILES", "RADV_FORCE_FAMILY")} | {"RADV_PEER_FAMILY": family}
    if mesa == "system":
        return [], environment | {"RADV_FORCE_FAMILY": family,
                                  "VK_ICD_FILENAMES": "/usr/share/vulkan/icd.d/radeon_icd.x86_64.json"}

    # An unpacked driver runs on the loader that came with it. Its DRM shim stands in for the kernel driver.
    root = subprocess.check_output([Path(__file__).with_name("unpack-mesa")], text=True).strip()
    libraries = f"{root}/usr/lib/x86_64-linux-gnu"
    return ([f"{libraries}/ld-linux-x86-64.so.2", "--library-path", libraries,
             "--preload", f"{libraries}/libamdgpu_noop_drm_shim.so"],
            environment | {"AMDGPU_GPU_ID": family,
                           "VK_ICD_FILENAMES": f"{root}/usr/share/vulkan/icd.d/radeon_icd.json"})


def copy_corpus(corpus: Path, pipelines: list[Pipeline], folder: Path) -> Path:
    """Makes a corpus of just these pipelines."""
    folder.mkdir()
    modules = {stage["path"]: stage for p in pipelines for stage in p}
    for source in {path.split("/")[0] for path in modules}:
        (folder / source).symlink_to((corpus / source).resolve())
    write_table(folder / "manifest.tsv", list(pipelines[0][0]), [list(m.values()) for m in modules.values()])
    write_table(folder / "pairs.tsv", ["vertex", "fragment"],
                [[stage["path"] for stage in p] for p in pipelines if len(p) == 2])
    return folder


def measure(args: argparse.Namespace, pipelines: list[Pipeline], mesa: str, *flags: str) -> dict[str, list[Row]]:
    """RADV's rows for each pipeline that it compiled, each with its "listing"."""
    pipelines = list(filter(is_whole, pipelines))
    if mesa == "none" or not pipelines:
        return {}
    prefix, environment = launcher(mesa, args.target)
    rows = collections.defaultdict(list)
    with tempfile.TemporaryDirectory() as temp:
        table, listings = Path(temp, "peer.tsv"), Path(temp, "asm")
        subset = copy_corpus(args.corpus, pipelines, Path(temp, "corpus"))
        with table.open("w") as out:
            subprocess.run([*prefix, args.build / "radv-peer", *flags, "--asm", listings, subset],
                           stdout=out, env=environment, check=True)
        for row in read_table(table):
            if row["status"] == "ok":
                row["listing"] = (listings / f"{row['pipeline'].replace('/', '_')}.{row['stage']}.s").read_text()
                rows[row["pipeline"]].append(row)
    return rows


def waves_of(rows: list[Row]) -> dict[str, int]:
    """The wave size that RADV chose for each stage."""
    return {row["stage"]: int(row["wave"]) for row in rows}
