"""What a shader of any stage has: uniforms, buffers, functions, and a body whose results are summed up."""

import re
import struct
from dataclasses import replace
from typing import Any

from . import resources
from .expressions import Expressions, Place, Scope, Spread, random_value
from .operations import HELPERS
from .resources import Resources
from .statements import Statements
from .tree import UINT, Block, Edits, Node, Type, render

EXTENSIONS = ["GL_EXT_control_flow_attributes", "GL_EXT_demote_to_helper_invocation",
              "GL_KHR_shader_subgroup_arithmetic"]
WIDE_EXTENSIONS = ["GL_EXT_shader_explicit_arithmetic_types", "GL_EXT_shader_8bit_storage",
                   "GL_EXT_shader_16bit_storage", "GL_EXT_shader_atomic_int64", "GL_EXT_spirv_intrinsics"]


class Shader:
    """A stage adds its declarations, places and prologue, and calls finish(). The prologue sets the global `id`."""

    def __init__(self, stage: str, expressions: Expressions, memory: Resources, budget: int, wide: bool) -> None:
        self.stage, self.expressions, self.memory, self.wide = stage, expressions, memory, wide
        self.random, self.chance = expressions.random, expressions.chance
        self.statements = Statements(expressions, budget)
        self.declarations = [Node("layout(push_constant) uniform Push { uint pushed[8]; };\n"), Node("uint id;\n")]
        self.scope = Scope((Place("pushed[@]", UINT, Spread.FIXED, (8,)), Place("id", UINT, Spread.VARYING)))
        self.specs: list[dict[str, Any]] = []
        self.tree = Node("")
        self.add_constants()

    def declare(self, text: str, *readable: Place) -> None:
        self.declarations.append(Node(text))
        self.scope = replace(self.scope, readable=self.scope.readable + readable)

    def storable_type(self) -> Type:
        type = self.random.choice(self.expressions.types)
        return type.of_width(4) if type.width == 3 else type

    def add_constants(self) -> None:
        if self.chance(0.6):
            type = self.storable_type()
            type = type.of_width(128 // type.bits) if type.bits >= 32 else UINT.of_width(4)  # std140's stride
            self.declare(self.memory.uniforms("uniforms", type, 8), Place("uniforms[@]", type, Spread.FIXED, (8,)))
        if self.chance(0.15):
            type = self.storable_type().of_width(1)
            values = ", ".join(type.literal(random_value(self.random, type)) for _ in range(6))
            self.declare(f"const {type.name} table[6] = {{{values}}};\n", Place("table[@]", type, Spread.FIXED, (6,)))
        if self.chance(0.15) and not self.wide:
            self.specs.append({"id": 3, "data": struct.pack("<I", random_value(self.random, UINT))})
            # The call keeps it out of constant expressions, for some of which glslang 12 writes invalid SPIR-V.
            self.declare("layout(constant_id = 3) const uint special = 9u;\n",
                         Place("max(special * 3u, 1u)", UINT, Spread.FIXED))
        if self.chance(0.3):
            self.declarations.append(Node("uint global = 1u;\n"))
            self.scope = self.scope.adding(Place("global", UINT, Spread.VARYING))

    def add_storage(self, invocations: int, loads: bool, runs_once: bool) -> None:
        """An invocation that may run twice neither reads what it writes nor adds to a counter."""
        atomic_types = [type for type in self.expressions.integers if type.bits >= 32 and type.width == 1]
        if loads and self.chance(0.5):
            type = self.storable_type()
            self.declare(self.memory.storage("given", type, 64 + invocations, self.random.choice(["", "readonly "])),
                         Place("given[@]", type, Spread.FIXED, (64,)),
                         Place("given[id + @]", type, Spread.VARYING, (8,)))
        for index in range(self.random.choice([0, 1, 1, 2])):
            name, type = f"own{index}", self.storable_type()
            place = resources.owned(name, type, "id")
            qualifier = self.random.choice(["", "", "coherent ", "restrict "])
            self.declare(self.memory.storage(name, type, invocations * resources.SLOTS, qualifier))
            self.scope = replace(self.scope, writable=self.scope.writable + (place,))
            if loads and runs_once:
                self.declare("", place)
                if type in atomic_types:
                    self.statements.anywhere.append(resources.exchange(self.statements, place))
        if self.chance(0.3):
            type, operations = self.random.choice(atomic_types), resources.COMMUTATIVE[:None if runs_once else 4]
            self.declare(self.memory.storage("counters", type, len(operations)))
            self.statements.anywhere.append(resources.tally(self.statements, "counters", type, operations))

    def add_texture(self) -> None:
        self.declare(self.memory.texture("picture"))
        self.statements.anywhere.append(resources.fetch(self.statements, "picture"))

    def body(self, converges: bool, last_exits: tuple[str, ...]) -> Node:
        """Ends with the variables mixed into `sum`. Barriers and derivatives come first, and then `last_exits`."""
        statements, outer = self.statements, self.scope
        count = self.random.choice([0, 0, 1, 1, 2]) if statements.budget > 6 else 0
        self.declarations += [statements.function(outer, self.random.randint(1, 4)) for _ in range(count)]
        variables, scope = statements.declare(outer, self.random.choice([1, 2, 3, 3, 4, 9]))
        first = statements.spend(replace(scope, converged=True), statements.budget * 3 // 4 if converges else 0)
        rest = statements.spend(replace(scope, exits=last_exits), statements.budget)

        share = self.random.choice([1, 1, 1, 0.6])
        digests = [statements.digest(place) for place in dict.fromkeys(scope.writable)
                   if place in scope.readable and "own" not in place.template and self.chance(share)]
        self.scope = replace(scope, readable=scope.readable + (Place("sum", UINT, Spread.VARYING),))
        return Node("@@@uint sum = 0u;\n@", [Block(variables), first, rest, Block(digests)])

    def finish(self, prologue: str, body: Node, epilogue: list[Node]) -> None:
        self.tree = Node(f"@void main() {{\n{prologue}@{'@' * len(epilogue)}}}\n",
                         [Block(self.declarations), body, *epilogue])

    def source(self, edits: Edits) -> str:
        text = render(self.tree, edits)
        extensions = "".join(f"#extension {name} : enable\n" for name in EXTENSIONS + WIDE_EXTENSIONS * self.wide)
        called = set(re.findall(r"(\w+)\(", text))
        helpers = "".join(HELPERS[name] + "\n" for name in HELPERS if name in called)
        return "#version 450\n" + extensions + helpers + text
