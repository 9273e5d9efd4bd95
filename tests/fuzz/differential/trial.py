"""Runs programs in batches, since starting glslang or lavapipe costs more than a shader does."""

import os
import struct
import subprocess
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgpack

from .program import Program
from .tree import Edits, Type, indent

SUFFIXES = {"compute": "comp", "vertex": "vert", "fragment": "frag"}
PATIENCE = 600  # seconds; it only turns a hang into a failure
LAVAPIPE_PATIENCE = 60  # for one program, since the odd one keeps Mesa busy for good

# Nearly all of lavapipe's time goes to LLVM, which is quickest without optimisations and on short vectors.
QUICK_LAVAPIPE = {"GALLIVM_PERF": "nopt,no_quad_lod,no_aos_sampling,no_rho_approx", "LP_NATIVE_VECTOR_WIDTH": "128"}

Result = dict[str, Any]  # as in a result file, so {"error": cause} for a failure


@dataclass(eq=False)
class Trial:
    """A program, or a smaller form of it, with its files at `stem`.*"""

    program: Program
    stem: Path
    edits: Edits = field(default_factory=dict)
    reference: Result = field(default_factory=dict)

    def file(self, suffix: str) -> Path:
        return self.stem.with_name(f"{self.stem.name}.{suffix}")

    def sources(self) -> list[Path]:
        return [self.file(SUFFIXES[shader.stage]) for shader in self.program.shaders]

    def modules(self) -> list[Path]:
        return [Path(f"{source}.spv") for source in self.sources()]


def run(command: list[str | Path], **options: Any) -> tuple[bool, str]:
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=PATIENCE, **options)
    except subprocess.TimeoutExpired:
        return False, "it hangs"
    return done.returncode == 0, done.stderr.strip() or f"exit status {done.returncode}"


def read_result(path: Path) -> Result:
    result: Result = msgpack.unpackb(path.read_bytes())
    path.unlink()
    return result


def run_glslc(trials: list[Trial], environment: str, optimise: bool) -> None:
    """spirv-opt crashes on the odd shader. Those go without it."""
    pending = [source for trial in trials for source in trial.sources()]
    while pending:
        _, errors = run(["glslc", "-c", "-w", f"--target-env={environment}", "-O" if optimise else "-O0",
                         *(source.name for source in pending)], cwd=pending[0].parent)
        pending = [source for source in pending if not Path(f"{source}.spv").exists()]
        for trial in trials:
            if causes := [line for line in errors.splitlines() if line.startswith(f"{trial.stem.name}.")]:
                trial.reference = {"error": f"glslc: {causes[0]}"}
                pending = [source for source in pending if source not in trial.sources()]
        if pending:
            source = pending.pop(0)
            run(["glslc", "-c", "-w", f"--target-env={environment}", source.name], cwd=source.parent)


def translate(trials: list[Trial], optimised: bool | None = None) -> None:
    """Writes each one's job, or else an error as its reference."""
    groups = defaultdict(list)
    for trial in trials:
        trial.reference = {}
        trial.file("job").unlink(missing_ok=True)
        for shader, source, module in zip(trial.program.shaders, trial.sources(), trial.modules()):
            source.write_text(indent(shader.source(trial.edits)))
            module.unlink(missing_ok=True)
        groups[trial.program.environment, trial.program.optimised if optimised is None else optimised].append(trial)

    for (environment, optimise), group in groups.items():
        run_glslc(group, environment, optimise)
    for trial in trials:
        if all(module.exists() for module in trial.modules()):
            job = trial.program.job([module.read_bytes() for module in trial.modules()])
            trial.file("job").write_bytes(msgpack.packb(job))
        else:
            trial.reference.setdefault("error", "glslc wrote no module")


def newer_mesa() -> Path | None:
    """Where tests/bench/unpack-mesa has put Mesa 26, if it has."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    root = Path(os.environ.get("RADV_PEER_CACHE") or cache / "radv-peer") / "mesa-26"
    return root if root.is_dir() else None


def run_while_writing(command: list[str | Path], outputs: list[Path], environment: dict[str, str]) -> str:
    """Returns why it ended."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, errors="replace",
                          env=environment) as process:
        written, before = 0, -1
        while written > before:
            with suppress(subprocess.TimeoutExpired):
                return process.communicate(timeout=LAVAPIPE_PATIENCE)[1].strip() or f"exit status {process.returncode}"
            written, before = sum(output.exists() for output in outputs), written
        process.kill()
    return "it hangs"


def run_on_lavapipe(build: Path, trials: list[Trial], mesa: Path | None) -> None:
    """Sets each one's reference, from that Mesa or else the system's. It goes on after a crash or a hang."""
    environment = QUICK_LAVAPIPE | dict(os.environ)
    command: list[str | Path] = [build / "shaderd-lavapipe"]
    if mesa:
        libraries = mesa / "usr/lib/x86_64-linux-gnu"
        command = [libraries / "ld-linux-x86-64.so.2", "--library-path", libraries, *command]
        environment["VK_ICD_FILENAMES"] = str(next(mesa.glob("usr/share/vulkan/icd.d/lvp_icd*.json")))
    pending = [trial for trial in trials if trial.file("job").exists()]
    while pending:
        files = [each.file(kind) for each in pending for kind in ("job", "out")]
        cause = run_while_writing([*command, *files], files[1::2], environment)
        while pending and pending[0].file("out").exists():
            pending[0].reference = read_result(pending[0].file("out"))
            del pending[0]
        if pending:
            pending.pop(0).reference = {"error": f"lavapipe: {cause}"}


def run_on_simulator(build: Path, trial: Trial, flags: list[str]) -> Result:
    done, cause = run([build / "shaderd-sim", *flags, trial.file("job"), trial.file("out")])
    return read_result(trial.file("out")) if done else {"error": cause}


def values(data: bytes, type: Type) -> list[float]:
    letters = {16: "e", 32: "f", 64: "d"} if type.kind == "float" else {8: "B", 16: "H", 32: "I", 64: "Q"}
    return list(struct.unpack(f"<{len(data) * 8 // type.bits}{letters[type.bits]}", data))


def difference(trial: Trial, result: Result) -> str | None:
    """How a result departs from the reference. Floats compare by value, as a zero's sign is not defined."""
    if "error" in result:
        return str(result["error"])
    for key, types in (("resources", trial.program.memory.types), ("targets", trial.program.target_types)):
        for index, (got, wanted, type) in enumerate(zip(result[key], trial.reference[key], types, strict=True)):
            if got == wanted:
                continue
            for at, (ours, theirs) in enumerate(zip(values(got, type), values(wanted, type), strict=True)):
                if ours != theirs:
                    return f"wrong value: {key}[{index}][{at}] is {ours}, and {theirs} on lavapipe"
    return None
