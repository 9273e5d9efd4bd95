"""The buffers and the texture of a program: their declarations, their contents, and the statements that use them."""

import struct
from random import Random
from typing import Any

from .expressions import Place, Scope, Spread, random_value
from .statements import Maker, Statements
from .tree import UINT, Node, Type

SLOTS = 4  # of each invocation, in each buffer that it owns a part of
TEXTURE_SIZE, TEXTURE_LEVELS = 16, 5

# The order in which invocations apply one of these does not matter. The first four may also be repeated.
COMMUTATIVE = ["Or", "And", "Min", "Max", "Add", "Xor"]


def random_data(random: Random, type: Type, count: int) -> bytes:
    letters = {16: "e", 32: "f", 64: "d"} if type.kind == "float" else {8: "B", 16: "H", 32: "I", 64: "Q"}
    pool = [random_value(random, type) for _ in range(24)]
    return struct.pack(f"<{count * type.width}{letters[type.bits]}", *random.choices(pool, k=count * type.width))


class Resources:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.listed: list[dict[str, Any]] = []
        self.types: list[Type] = []  # of each one's elements
        self.push = random_data(random, UINT, 8)

    def add(self, kind: str, type: Type, data: bytes, **more: Any) -> str:
        """Returns the layout qualifiers."""
        where = {"set": self.random.choice([0, 0, 0, 1]), "binding": len(self.listed)}
        self.listed.append({**where, "index": 0, "type": kind, "data": data, **more})
        self.types.append(type)
        return ", ".join(f"{key} = {value}" for key, value in where.items())

    def storage(self, name: str, type: Type, count: int, qualifier: str = "") -> str:
        layout = self.add("storage_buffer", type, random_data(self.random, type, count))
        return f"layout(std430, {layout}) {qualifier}buffer Block_{name} {{ {type.name} {name}[]; }};\n"

    def uniforms(self, name: str, type: Type, count: int) -> str:
        layout = self.add("uniform_buffer", type, random_data(self.random, type, count))
        return f"layout({layout}) uniform Block_{name} {{ {type.name} {name}[{count}]; }};\n"

    def texture(self, name: str) -> str:
        texels = sum((TEXTURE_SIZE >> level) ** 2 for level in range(TEXTURE_LEVELS))
        layout = self.add("combined_image_sampler", UINT, self.random.randbytes(4 * texels), format="r32ui",
                          image={"dim": "2d", "width": TEXTURE_SIZE, "height": TEXTURE_SIZE, "depth": 1, "layers": 1,
                                 "levels": TEXTURE_LEVELS},
                          sampler={"filter": "nearest", "mipmap": "nearest", "address": "repeat"})
        return f"layout({layout}) uniform usampler2D {name};\n"


def owned(name: str, type: Type, owner: str) -> Place:
    return Place(f"{name}[{owner} * {SLOTS}u + @]", type, Spread.VARYING, (SLOTS,))


def tally(statements: Statements, name: str, type: Type, operations: list[str]) -> Maker:
    """Atomics on counters that all invocations share. Each counter has one operation, and no result is used."""
    def make(scope: Scope) -> Node:
        index = statements.random.randrange(len(operations))
        return Node(f"atomic{operations[index]}({name}[{index}], @);\n", [statements.value(scope, type)])
    return make


def exchange(statements: Statements, place: Place) -> Maker:
    """Atomics on a slot that only this invocation touches, so that the result is defined."""
    def make(scope: Scope) -> Node:
        name = statements.random.choice(COMMUTATIVE + ["Exchange", "CompSwap"])
        operands = [statements.value(scope, place.type) for _ in range(2 if name == "CompSwap" else 1)]
        slot = statements.expressions.access(scope, place, Spread.VARYING)
        target = statements.target(scope, UINT).template
        return Node(f"{target} = uint(atomic{name}(@{', @' * len(operands)}));\n", [slot, *operands])
    return make


def fetch(statements: Statements, name: str) -> Maker:
    """Reads of the texture that need no derivative, well inside a texel."""
    def make(scope: Scope) -> Node:
        template = statements.random.choice([
            f"texelFetch({name}, ivec2(uvec2(@, @) & 3u), int(@ % 3u)).x",
            f"textureLod({name}, (vec2(uvec2(@, @) & 31u) + 0.5) / {TEXTURE_SIZE}.0, float(@ % 4u)).x"])
        return statements.blend(scope, template, *(statements.value(scope, UINT) for _ in range(3)))
    return make
