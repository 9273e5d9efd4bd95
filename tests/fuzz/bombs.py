"""Small valid modules that stand for huge programs. Each must get a binary or `limit`."""

import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from damage import is_plain
from private_daemon import private_daemon

MODELS = {"compute": "GLCompute", "vertex": "Vertex", "fragment": "Fragment"}
MODES = {"compute": "LocalSize 64 1 1", "vertex": "", "fragment": "OriginUpperLeft"}


class Bomb(NamedTuple):
    """Assembly for FRAME. The body may use %n, which is loaded from %cell."""

    globals: str = ""
    body: str = ""
    decorations: str = ""
    interface: str = ""


FRAME = """
OpCapability Shader
OpCapability ClipDistance
OpMemoryModel Logical GLSL450
OpEntryPoint {model} %main "main" {interface}
{mode}
OpDecorate %Buffer Block
OpMemberDecorate %Buffer 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
{decorations}
%void = OpTypeVoid
%procedure = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%zero = OpConstant %uint 0
%one = OpConstant %uint 1
%two = OpConstant %uint 2
%Buffer = OpTypeStruct %uint
%BufferPointer = OpTypePointer StorageBuffer %Buffer
%CellPointer = OpTypePointer StorageBuffer %uint
%buffer = OpVariable %BufferPointer StorageBuffer
{globals}
%main = OpFunction %void None %procedure
%start = OpLabel
%cell = OpAccessChain %CellPointer %buffer %zero
%n = OpAtomicIAdd %uint %cell %one %zero %one
{body}
OpReturn
OpFunctionEnd
"""


def lines(count: int, line: Callable[[int], str]) -> str:
    return "".join(line(index) + "\n" for index in range(count))


def atomic(name: str) -> str:
    return (f"%p{name} = OpAccessChain %CellPointer %buffer %zero\n"
            f"%{name} = OpAtomicIAdd %uint %p{name} %one %zero %one\n")


LEAVES = {
    "nothing": "",
    "an atomic": atomic("a"),
    "a division": atomic("a") + "%q = OpSDiv %uint %two %a\nOpStore %pa %q\n",
    "a branch": atomic("a") + ("%c = OpULessThan %bool %a %two\nOpSelectionMerge %m None\n"
                               "OpBranchConditional %c %t %m\n%t = OpLabel\nOpStore %pa %a\n"
                               "OpBranch %m\n%m = OpLabel\n"),
}


def inlining(leaf: str, levels: int) -> Bomb:
    """Each function calls the one before it twice."""
    def function(index: int) -> str:
        calls = lines(2, lambda call: f"%r{index}_{call} = OpFunctionCall %void %f{index - 1}") if index else leaf
        return f"%f{index} = OpFunction %void None %procedure\n%l{index} = OpLabel\n{calls}OpReturn\nOpFunctionEnd"
    return Bomb(lines(levels + 1, function), f"%r = OpFunctionCall %void %f{levels}")


def loops(depth: int, trips: int | None, control: str, leaf: str) -> Bomb:
    """Without `trips`, each loop runs %n times."""
    def opening(i: int) -> str:
        return (f"OpBranch %before{i}\n%before{i} = OpLabel\nOpBranch %head{i}\n%head{i} = OpLabel\n"
                f"%i{i} = OpPhi %uint %zero %before{i} %next{i} %latch{i}\n"
                f"%more{i} = OpULessThan %bool %i{i} {'%trips' if trips else '%n'}\n"
                f"OpLoopMerge %end{i} %latch{i} {control}\n"
                f"OpBranchConditional %more{i} %body{i} %end{i}\n%body{i} = OpLabel")

    def closing(i: int) -> str:
        return (f"OpBranch %latch{i}\n%latch{i} = OpLabel\n%next{i} = OpIAdd %uint %i{i} %one\nOpBranch %head{i}\n"
                f"%end{i} = OpLabel")
    return Bomb(f"%trips = OpConstant %uint {trips or 0}",
                lines(depth, opening) + leaf + lines(depth, lambda i: closing(depth - 1 - i)))


def selections(depth: int, branch: str) -> Bomb:
    def opening(i: int) -> str:
        return (atomic(f"v{i}") + f"%c{i} = OpULessThan %bool %v{i} %n\nOpSelectionMerge %m{i} None\n" +
                branch.replace("#", str(i)) + f"\n%t{i} = OpLabel")

    def closing(i: int) -> str:
        return f"OpStore %cell %v{i}\nOpBranch %m{i}\n%m{i} = OpLabel"
    return Bomb(body=lines(depth, opening) + lines(depth, lambda i: closing(depth - 1 - i)))


def long_array(length: int) -> str:
    return f"%length = OpConstant %uint {length}\n%T = OpTypeArray %float %length\n"


def doubling(levels: int, declaration: str, first: str = "OpTypeStruct %float") -> str:
    """Each type holds the one before it, for which # stands in the declaration."""
    return f"%t0 = {first}\n" + lines(
        levels, lambda i: f"{'%T' if i == levels - 1 else f'%t{i + 1}'} = {declaration.replace('#', f'%t{i}')}")


TYPES = {
    **{f"an array of {length}": long_array(length) for length in (4096, 60000, 1 << 20, 1 << 30, (1 << 32) - 1)},
    **{f"{levels} doubled structs": doubling(levels, "OpTypeStruct # #") for levels in (12, 16, 20, 64)},
    "64 doubled arrays": doubling(64, "OpTypeArray # %two"),
    "64 doubled empty structs": doubling(64, "OpTypeStruct # #", "OpTypeStruct"),
    "10000 nested arrays": doubling(10000, "OpTypeArray # %one"),
}


def copied(type: str, source: str, target: str) -> Bomb:
    """A whole value of the type goes from one variable to another."""
    variables = {"from": source, "to": target}
    interface = [name for name, storage in variables.items() if storage in ("Input", "Output")]
    return Bomb(type + "".join(f"%P{name} = OpTypePointer {storage} %T\n%{name} = OpVariable %P{name} {storage}\n"
                               for name, storage in variables.items()),
                "%all = OpLoad %T %from\nOpStore %to %all",
                "".join(f"OpDecorate %{name} Location 0\n" for name in interface),
                " ".join(f"%{name}" for name in interface))


def clip_distances(length: int) -> Bomb:
    variable = "%P = OpTypePointer Output %T\n%to = OpVariable %P Output\n%null = OpConstantNull %T"
    return Bomb(long_array(length) + variable, "OpStore %to %null", "OpDecorate %to BuiltIn ClipDistance", "%to")


def code_bombs() -> Iterator[tuple[str, Bomb]]:
    for name, leaf in LEAVES.items():
        for levels in (12, 15, 17, 19, 60):
            yield f"2^{levels} calls of {name}", inlining(leaf, levels)
        for depth, trips in ((1, 1 << 30), (2, 1000), (4, 30), (8, 4), (40, 2), (1000, 2)):
            yield f"{depth} unrolled loops of {trips} around {name}", loops(depth, trips, "Unroll", leaf)
    for depth in (1000, 5000):
        yield f"{depth} nested loops", loops(depth, None, "None", atomic("a"))
        yield f"{depth} nested branches", selections(depth, "OpBranchConditional %c# %t# %m#")
        yield f"{depth} nested switches", selections(depth, "OpSwitch %v# %m# 1 %t# 5 %t#")


def all_bombs() -> Iterator[tuple[str, dict[str, Bomb]]]:
    """Each with its stages."""
    for name, bomb in code_bombs():
        yield name, {"compute": bomb}
        yield name, {"vertex": bomb, "fragment": bomb}
    for name, type in TYPES.items():
        yield f"{name}, private", {"compute": copied(type, "Private", "Private")}
        yield f"{name}, shared", {"compute": copied(type, "Workgroup", "Workgroup")}
        writer, reader = copied(type, "Private", "Output"), copied(type, "Input", "Private")
        for stage in ("vertex", "fragment"):
            yield f"{name}, as input", {stage: reader}
            yield f"{name}, as output", {stage: writer}
        yield f"{name}, as a varying", {"vertex": writer, "fragment": reader}
    yield "2^30 clip distances", {"vertex": clip_distances(1 << 30)}


def assemble(stage: str, bomb: Bomb) -> bytes:
    mode = MODES[stage] and f"OpExecutionMode %main {MODES[stage]}"
    text = FRAME.format(model=MODELS[stage], mode=mode, **bomb._asdict())
    return subprocess.run(["spirv-as", "--target-env", "vulkan1.1", "-", "-o", "-"], input=text.encode(),
                          stdout=subprocess.PIPE, check=True).stdout


def send_bombs(build: Path, target: str, share: slice) -> bool:
    """Times are reported, and never judged."""
    results = []
    with private_daemon(build) as daemon:
        for name, stages in list(all_bombs())[share]:
            answer = daemon.compile(tuple(assemble(stage, bomb) for stage, bomb in stages.items()), target)
            results.append((answer, f"{name} ({' and '.join(stages)})"))
        replaced = daemon.stats()["workers_replaced"]

    faults = [(answer, name) for answer, name in results
              if answer.code not in ("binary", "limit") or not is_plain(answer)]
    for answer, name in faults:
        print(f"{name}: {answer.code}: {answer.message}")
    binaries = sum(answer.code == "binary" for answer, _ in results)
    slow = sum(answer.seconds > 1 for answer, _ in results)
    print(f"{len(results)} bombs: {binaries} binaries, {len(results) - binaries - len(faults)} limits, "
          f"{len(faults)} faults; {slow} took over a second of CPU. The slowest:")
    for answer, name in sorted(results, key=lambda each: -each[0].seconds)[:max(slow, 5)]:
        print(f"{answer.seconds:7.3f} s  {answer.code:6}  {name}")
    return not faults and replaced == 0
