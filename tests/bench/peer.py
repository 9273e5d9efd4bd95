"""Compiles pipelines with Mesa's RADV, which needs no GPU for that."""

import collections
import os
import subprocess
from pathlib import Path

from pipelines import Pipeline, Row, read_table, write_table

FAMILIES = {"gfx1030": "navi21", "gfx1033": "vangogh", "gfx1100": "navi31"}
HINTS = ("s_clause", "s_delay_alu")  # optional, so leaving them out must not pay


def launcher(mesa: str, target: str) -> tuple[list[str], dict[str, str]]:
    """The command prefix and the environment that give a program this RADV, posing as this chip."""
    family = FAMILIES[target]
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


def measure(build: Path, corpus: Path, pipelines: list[Pipeline], mesa: str, target: str,
            work: Path) -> dict[str, list[Row]]:
    """RADV's rows for each pipeline that it compiled. It is not asked for a graphics stage alone."""
    pipelines = [p for p in pipelines if len(p) == 2 or p[0]["stage"] == "comp"]
    if mesa == "none" or not pipelines:
        return {}
    subset = work / "corpus"
    subset.mkdir()
    modules = {stage["path"]: stage for p in pipelines for stage in p}
    for source in {path.split("/")[0] for path in modules}:
        (subset / source).symlink_to((corpus / source).resolve())
    write_table(subset / "manifest.tsv", list(pipelines[0][0]), [list(m.values()) for m in modules.values()])
    write_table(subset / "pairs.tsv", ["vertex", "fragment"],
                [[stage["path"] for stage in p] for p in pipelines if len(p) == 2])
    prefix, environment = launcher(mesa, target)
    with open(work / "peer.tsv", "w") as out:
        subprocess.run([*prefix, build / "radv-peer", "--asm", work / "asm", subset],
                       stdout=out, env=environment, check=True)
    rows = collections.defaultdict(list)
    for row in read_table(work / "peer.tsv"):
        if row["status"] == "ok":
            words = (work / "asm" / f"{row['pipeline'].replace('/', '_')}.{row['stage']}.s").read_text().split()
            row["instructions"] = str(int(row["instructions"]) - sum(word in HINTS for word in words))
            rows[row["pipeline"]].append(row)
    return rows
