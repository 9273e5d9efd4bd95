"""What the tests of shaderctl warm share: a capture of the service tests' shaders, and a way to run the command."""

import json
import re
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import foz
from harness import BUILD, CAMERA, COLOUR, DAEMON, PATIENCE, PICTURE, POSITION, Client, Map, ServiceTest, layout
from harness import pipeline, request, shader, spec, vertex_input

# What an engine would send for Game.draw() and Game.dispatch().
DRAW_STATE: Map = {**layout(CAMERA, PICTURE), **vertex_input(POSITION, COLOUR), "topology": "triangle_list",
                   "targets": [{"format": "r8g8b8a8_unorm"}], "samples": 1}
DISPATCH_STATE: Map = layout({"binding": 0, "type": "storage_buffer"})


def own_shader(name: str) -> bytes:
    return (BUILD / "spirv" / f"warm_{name}.spv").read_bytes()


def vertex_stage(number: int) -> Map:
    return {"spirv": shader("vertex"), "spec": [spec(0, number)]}


def draw_request(number: int, **state: Any) -> Map:
    """A key of the state that is None is left out."""
    whole = {key: value for key, value in {**DRAW_STATE, **state}.items() if value is not None}
    return pipeline(vertex_stage(number), "fragment", state=whole)


def dispatch_request(number: int, **stage: Any) -> Map:
    return request("specs", {"spec": [spec(0, number)], **stage}, state=DISPATCH_STATE)


class Game(foz.Archive):
    """Each pipeline takes a number as a specialization constant, which gives it a key of its own."""

    def __init__(self) -> None:
        super().__init__()
        self.vertex, self.fragment, self.kernel = map(self.module, map(shader, ("vertex", "fragment", "specs")))
        self.draw_layout = self.picture_layout()
        self.dispatch_layout = self.layout([foz.binding(0, foz.STORAGE_BUFFER)])

    def picture_layout(self, **picture: Any) -> str:
        return self.layout([foz.binding(1, foz.COMBINED_IMAGE_SAMPLER, **picture), foz.binding(0, foz.UNIFORM_BUFFER)])

    def stages(self, number: int) -> list[Map]:
        return [foz.stage(foz.VERTEX_BIT, self.vertex, (0, struct.pack("<I", number))),
                foz.stage(foz.FRAGMENT_BIT, self.fragment)]

    def draw(self, number: int, **fields: Any) -> str:
        return self.graphics(**{"layout": self.draw_layout, **foz.fixed_state(), "stages": self.stages(number),
                                **fields})

    def dispatch(self, number: int, **stage: Any) -> str:
        shader = foz.stage(foz.COMPUTE_BIT, self.kernel, (0, struct.pack("<I", number)))
        return self.compute(self.dispatch_layout, {**shader, **stage})

    def four_libraries(self, number: int) -> list[str]:
        state, (vertex, fragment) = foz.fixed_state(), self.stages(number)
        return [
            self.library(foz.VERTEX_INPUT_PART, vertexInputState=state["vertexInputState"],
                         inputAssemblyState=state["inputAssemblyState"]),
            self.library(foz.PRE_RASTER_PART, foz.rendering(), layout=self.draw_layout, stages=[vertex],
                         rasterizationState=foz.rasterization()),
            self.library(foz.FRAGMENT_PART, foz.rendering(), layout=self.draw_layout, stages=[fragment],
                         multisampleState=foz.multisample()),
            self.library(foz.OUTPUT_PART, foz.rendering(foz.RGBA8), colorBlendState=foz.blend(),
                         multisampleState=foz.multisample())]


@dataclass
class Run:
    status: int
    counts: Map
    errors: str

    def cause_of(self, name: str) -> str:
        """The heading under which the summary names it, and its own line."""
        heading = ""
        for line in self.errors.splitlines():
            if not line.startswith(" "):
                heading = line
            elif re.search(re.escape(name) + r"(?!\d)", line):
                return f"{heading}\n{line}"
        return f"{name} is not in: {self.errors}"


class WarmTest(ServiceTest):
    client: Client

    def setUp(self) -> None:
        super().setUp()
        self.client = self.start()

    def upgrade(self, *flags: str) -> None:
        """Restarts with a copy of the daemon that has another identity, and the same compiler."""
        program = self.folder / "next-shaderd"
        if not program.exists():
            (source_hash,) = re.findall(r"compiler (\w+)", self.run_program([DAEMON, "--version"], 0)[0])
            program.write_bytes(Path(DAEMON).read_bytes().replace(source_hash.encode(), source_hash[::-1].encode()))
            program.chmod(0o700)
        self.client = self.start(*flags, wrapper=["sh", "-c", 'shift; exec "$0" "$@"', str(program)])

    def write(self, name: str, contents: bytes | str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def warm_command(self, *words: str | Path) -> list[str]:
        return [str(BUILD / "shaderctl"), "--server", f"unix:{self.socket}", "warm", *map(str, words)]

    def warm(self, *words: str | Path) -> Run:
        done = subprocess.run(self.warm_command("--json", *words), capture_output=True, text=True, timeout=PATIENCE)
        self.assertNotRegex(done.stderr, "Sanitizer|runtime error")
        return Run(done.returncode, json.loads(done.stdout or "{}"), done.stderr)

    def assert_counts(self, run: Run, **counts: int) -> Run:
        wanted = {"total": sum(counts.values()), "compiled": 0, "cached": 0, "skipped": 0, "failed": 0, **counts}
        self.assertEqual((run.counts, run.status), (wanted, int(wanted["failed"] > 0)), run.errors)
        return run

    def assert_causes(self, run: Run, verdict: str, causes: dict[str, str]) -> None:
        for name, cause in causes.items():
            self.assertRegex(run.cause_of(name), f"(?s)^[0-9]+ {verdict}: .*{cause}")

    def assert_hit(self, params: Map) -> None:
        self.assertNotEqual(self.client.compile(params)["source"], "compiled")

    def assert_miss(self, params: Map) -> None:
        self.assertEqual(self.client.compile(params)["source"], "compiled")
