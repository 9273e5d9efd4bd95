"""Starts a broker and two nodes on loopback, and warms two daemons through them, one after the other."""

import argparse
import json
import shlex
import subprocess
import sys
from pathlib import Path

from farming import Daemon, Site
from harness import shader_path, wait_until

VARIANTS = 1000


def show(daemon: Daemon, *words: str) -> int:
    print("$ shaderctl", shlex.join(words), flush=True)
    return subprocess.run(daemon.command(*words), check=False).returncode


def heading(text: str) -> None:
    print(f"\n== {text}", flush=True)


def write_example(path: Path) -> str:
    stages = [{"module": str(shader_path("specs").resolve()), "spec": {"0": number}} for number in range(VARIANTS)]
    path.write_text(json.dumps({"pipelines": [{"stages": [stage]} for stage in stages]}))
    return str(path)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev farm", description=__doc__)
    parser.add_argument("paths", nargs="*", metavar="PATH", help="what to warm (default: variants of a small shader)")
    paths = parser.parse_args().paths

    with Site("--workers", "2") as site:
        paths = paths or [write_example(site.folder / "pipelines.json")]
        url = site.broker().url
        nodes = [site.node(url, name) for name in ("one", "two")]
        first, second = (site.submitter(url, "--require-farm") for _ in range(2))

        heading(f"A daemon warms through two nodes at {url}")
        status = show(first, "warm", "--", *paths)
        heading("A second daemon, with an empty cache, finds the results in the farm's store")
        status |= show(second, "warm", "--", *paths)
        heading("The farm, as of the nodes' next heartbeats")
        compiles = sum(node.stats()["compiles"] for node in nodes)
        wait_until(lambda: sum(node["compiled"] for node in second.status()["nodes"]) >= compiles)
        status |= show(second, "farm", "status")
    return status


if __name__ == "__main__":
    sys.exit(main())
