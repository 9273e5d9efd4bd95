"""A vertex shader, a fragment shader and their draw.

Each instance is a row of square cells, and each cell is two triangles. So no pixel is shaded twice, quads on a diagonal
have helper lanes, and the barycentrics of a pixel are eighths.
"""

import struct
from typing import Any

from .expressions import Place, Scope, Spread
from .resources import TEXTURE_SIZE, random_data
from .shader import Shader
from .tree import BOOL, FLOAT, INT, UINT, Block, Node, Type

SIZE, CELL, ROWS = 16, 4, 3
CORNERS = [(0, 0), (1, 0), (0, 1), (1, 1), (1, 0), (0, 1)]  # one triangle of each winding
VERTICES = SIZE // CELL * len(CORNERS)
FORMATS = {"float": "f32", "uint": "u32", "int": "i32"}


def add_attributes(vertex: Shader) -> list[dict[str, Any]]:
    corners = [each for cell in range(0, SIZE, CELL) for x, y in CORNERS for each in (cell + x * CELL, y * CELL)]
    attributes = [{"location": 0, "components": 2, "type": "f32", "per_instance": False,
                   "data": struct.pack(f"<{len(corners)}f", *corners)}]
    vertex.declarations.append(Node("layout(location = 0) in vec2 corner;\n"))
    for location in sorted(vertex.random.sample(range(1, 12), vertex.random.randrange(4))):
        type = vertex.random.choice([FLOAT, UINT, INT]).of_width(vertex.random.randint(1, 4))
        given, per_instance = type.of_width(vertex.random.randint(1, 4)), vertex.chance(0.3)
        attributes.append({"location": location, "components": given.width, "type": FORMATS[type.kind],
                           "per_instance": per_instance,
                           "data": random_data(vertex.random, given, ROWS if per_instance else VERTICES)})
        vertex.declare(f"layout(location = {location}) in {type.name} attribute{location};\n",
                       Place(f"attribute{location}", type, Spread.VARYING))
    return attributes


def add_varyings(vertex: Shader, fragment: Shader) -> list[Place]:
    """Returns the outputs. The first carries the vertex shader's sum."""
    random, outputs, location = vertex.random, [], 0
    types = [type for type in vertex.expressions.types if type.bits >= 32]  # lavapipe garbles 16-bit varyings
    for type in [UINT] + random.choices(types + [FLOAT, FLOAT.of_width(random.randint(2, 4))], k=random.randrange(5)):
        name, mode, place = f"varying{location}", "flat ", Place(f"varying{location}", type, Spread.VARYING)
        if type.kind == "float" and type.bits == 32 and vertex.chance(0.8):
            # A helper lane extrapolates, to at most four times the size. Rounding removes the interpolator's error.
            mode, type = random.choice(["", "noperspective "]), type.of_range(FLOAT.whole - 2, FLOAT.fraction - 3)
            scale = 1 << FLOAT.fraction
            place = Place(f"(roundEven({name} * {scale}.0) * {1 / scale})", FLOAT.of_width(type.width), Spread.VARYING)
        component = f", component = {random.randint(0, 4 - type.width)}" if type.bits == 32 else ""
        layout = f"layout(location = {location}{component}) {mode}"
        vertex.declare(f"{layout}out {type.name} {name};\n")
        outputs.append(Place(name, type, Spread.VARYING))
        if location == 0 or vertex.chance(0.85):
            fragment.declare(f"{layout}in {type.name} {name};\n", place, place)
        location += random.randint(1, 2) + (type.bits * type.width > 128)
    return outputs


def build_vertex(vertex: Shader, outputs: list[Place]) -> None:
    vertex.declare("", Place("gl_VertexIndex", INT, Spread.VARYING), Place("gl_InstanceIndex", INT, Spread.VARYING))
    if vertex.chance(0.4):
        vertex.add_storage(VERTICES * ROWS, loads=True, runs_once=False)
    if vertex.chance(0.05):
        vertex.add_texture()
    body = vertex.body(False, ())
    writes = [Node(f"{each.template} = @;\n", [vertex.statements.value(vertex.scope, each.type)])
              for each in outputs[1:]]
    vertex.finish(f"id = uint(gl_InstanceIndex * {VERTICES} + gl_VertexIndex);\n"
                  f"gl_Position = vec4((corner + vec2(0, gl_InstanceIndex * {CELL})) * {2 / SIZE} - 1.0, 0.5, 1.0) * "
                  f"{vertex.random.choice([1.0, 2.0])};\n", body, [Node("varying0 = sum;\n"), *writes])


def add_derivatives(fragment: Shader) -> None:
    """Only fine derivatives are defined for any value. The sample's coordinates are linear, for a whole level."""
    statements = fragment.statements

    def differentiate(scope: Scope) -> Node:
        name = fragment.random.choice(["dFdxFine", "dFdyFine", "fwidthFine"])
        return statements.blend(scope, f"uint(int({name}(@) * {1 << FLOAT.fraction}.0))",
                                statements.value(scope, FLOAT, Spread.VARYING))

    def sample(scope: Scope) -> Node:
        coordinates = f"(gl_FragCoord.xy * float(1u << @ % 3u) + vec2(uvec2(@, @) & 15u) + 0.25) / {TEXTURE_SIZE}.0"
        bias = fragment.random.choice(["", ", 1.0", ", -1.0"])
        return statements.blend(scope, f"texture(picture, {coordinates}{bias}).x",
                                *(statements.value(scope, UINT, Spread.FIXED) for _ in range(3)))

    statements.when_converged.append(differentiate)
    if fragment.chance(0.35):
        fragment.add_texture()
        statements.when_converged.append(sample)


def build_fragment(fragment: Shader, is_subject: bool) -> list[Type]:
    """Returns the types of the targets."""
    fragment.declare("", Place("gl_FragCoord.xy", FLOAT.of_width(2).of_range(5, 1), Spread.VARYING),
                     Place("gl_FrontFacing", BOOL, Spread.VARYING))
    inputs = [place for place in dict.fromkeys(fragment.scope.readable) if "varying" in place.template]
    differentiates = is_subject and fragment.chance(0.55)
    if differentiates:
        add_derivatives(fragment)
    if is_subject:
        # A helper lane's atomics return nothing defined, and lavapipe 22.3 gives it zero for a load from storage.
        fragment.add_storage(SIZE * SIZE, loads=not differentiates, runs_once=True)
        fragment.statements.endings = ["demote"] * fragment.chance(0.4)
    body = fragment.body(differentiates, ("discard",) * (is_subject and fragment.chance(0.4)))

    targets = [UINT.of_width(4)] + [fragment.random.choice([FLOAT, UINT, INT]).of_width(4)] * fragment.chance(0.3)
    for location, type in enumerate(targets):
        fragment.declare(f"layout(location = {location}) out {type.name} colour{location};\n")
    digests = [fragment.statements.digest(place) for place in inputs if not is_subject or fragment.chance(0.3)]
    extra = fragment.expressions.leaf(fragment.scope, UINT, Spread.VARYING)
    writes = [Node("colour0 = uvec4(sum, @, 1, varying0);\n", [extra])]
    writes += [Node("colour1 = @;\n", [fragment.statements.value(fragment.scope, type)]) for type in targets[1:]]
    fragment.finish(f"id = uint(gl_FragCoord.y) * {SIZE}u + uint(gl_FragCoord.x);\n", body, [Block(digests), *writes])
    return targets


def build_draw(vertex: Shader, fragment: Shader, subject: str) -> tuple[dict[str, Any], list[Type]]:
    attributes = add_attributes(vertex)
    build_vertex(vertex, add_varyings(vertex, fragment))
    targets = build_fragment(fragment, subject == "fragment")
    return {"draw": {"width": SIZE, "height": SIZE, "vertex_count": VERTICES, "instance_count": ROWS,
                     "attributes": attributes,
                     "targets": [{"format": f"rgba32{dict(float='f', uint='ui', int='i')[type.kind]}",
                                  "clear": bytes(range(16, 32))} for type in targets]}}, targets
