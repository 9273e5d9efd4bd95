"""A compute shader and its dispatch."""

from typing import Any

from . import resources
from .expressions import Place, Scope, Spread
from .shader import Shader
from .tree import UINT, Node

GROUPS = 2


def add_shared_memory(shader: Shader, size: int) -> str:
    """An invocation writes only its own slots, and reads the others between two barriers. Returns the prologue."""
    statements, type = shader.statements, shader.storable_type()
    counter = shader.random.choice([each for each in shader.expressions.integers if each.bits >= 32]).of_width(1)
    place, counters = resources.owned("slots", type, "local"), len(resources.COMMUTATIVE)
    shader.declare(f"shared {type.name} slots[{size * resources.SLOTS}];\n")
    shader.declare(f"shared {counter.name} tallies[{counters}];\n")
    shader.scope = shader.scope.adding(place)
    statements.anywhere.append(resources.tally(statements, "tallies", counter, resources.COMMUTATIVE))
    if type.is_integer and type.bits >= 32 and type.width == 1:
        statements.anywhere.append(resources.exchange(statements, place))

    def look_across(scope: Scope) -> Node:
        seen = Place("seen", type if shader.chance(0.7) else counter, Spread.VARYING)
        array, length = ("slots", size * resources.SLOTS) if seen.type is type else ("tallies", counters)
        return Node(f"{{ barrier(); {seen.type.name} seen = {array}[@ % {length}u]; barrier(); uint sum = 0u;\n@@}}\n",
                    [statements.value(scope, UINT), statements.digest(seen), statements.blend(scope, "sum")])

    statements.when_converged.append(look_across)
    first = f"{type.name}(local & 7u)"
    return ("".join(f"slots[local * {resources.SLOTS}u + {slot}u] = {first}; " for slot in range(resources.SLOTS)) +
            f"\nif (local < {counters}u) tallies[local] = {counter.name}(0x5a5a5a5a);\nbarrier();\n")


def add_subgroup_sums(shader: Shader) -> None:
    """The total is the same for subgroups of any size."""
    def make(scope: Scope) -> Node:
        index = shader.random.randrange(len(resources.COMMUTATIVE))
        name = resources.COMMUTATIVE[index]
        return Node(f"{{ uint part = subgroup{name}(@); if (subgroupElect()) atomic{name}(totals[{index}], part); }}\n",
                    [shader.statements.value(scope, UINT)])

    shader.declare(shader.memory.storage("totals", UINT, len(resources.COMMUTATIVE)))
    shader.statements.when_converged.append(make)


def build_dispatch(shader: Shader) -> dict[str, Any]:
    x, y = shader.random.choice([(70, 1), (35, 1), (64, 1), (32, 1), (8, 1), (11, 6), (4, 9)])
    shader.declare(f"layout(local_size_x = {x}, local_size_y = {y}) in; uint local;\n",
                   Place("gl_WorkGroupID.x", UINT, Spread.FIXED),
                   Place("gl_LocalInvocationID.xy", UINT.of_width(2), Spread.VARYING),
                   Place("local", UINT, Spread.VARYING))
    shader.declare(shader.memory.storage("sums", UINT, GROUPS * x * y))
    shader.add_storage(GROUPS * x * y, loads=True, runs_once=True)
    prologue = f"local = gl_LocalInvocationIndex; id = gl_WorkGroupID.x * {x * y}u + local;\n"
    if shader.chance(0.1):
        shader.add_texture()
    if shader.chance(0.3):
        prologue += add_shared_memory(shader, x * y)
    if shader.chance(0.1):
        add_subgroup_sums(shader)
    body = shader.body(bool(shader.statements.when_converged), ("return",) * shader.chance(0.3))
    shader.finish(prologue, body, [Node("sums[id] = sum;\n")])
    return {"dispatch": [GROUPS, 1, 1]}
