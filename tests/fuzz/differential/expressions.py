"""Random expressions of a given type. None has an effect."""

from dataclasses import dataclass, replace
from enum import IntEnum
from random import Random
from typing import NamedTuple

from . import operations
from .tree import BOOL, INT, UINT, Node, Type


class Spread(IntEnum):
    """How far a value differs among invocations."""

    FIXED = 0  # provably not at all, so barriers and derivatives may depend on it
    UNIFORM = 1  # mostly not: a variable may still be set in a divergent branch
    VARYING = 2


class Place(NamedTuple):
    """Something to read or write. Each @ takes an index below its length."""

    template: str
    type: Type
    spread: Spread
    lengths: tuple[int, ...] = ()


FIRST_PUSHED = Place("pushed[0]", UINT, Spread.FIXED)


@dataclass(frozen=True)
class Scope:
    readable: tuple[Place, ...]
    writable: tuple[Place, ...] = ()
    exits: tuple[str, ...] = ()  # the statements that may leave from here
    converged: bool = False  # whether every invocation is known to be here

    def adding(self, *places: Place) -> "Scope":
        return replace(self, readable=self.readable + places, writable=self.writable + places)


def random_value(random: Random, type: Type) -> float:
    """For one component."""
    if type.kind == "float":
        most = 1 << type.whole + type.fraction
        return random.choice([0, 1, -1] + 2 * [random.randint(-most, most) / (1 << type.fraction)]) + 0.0
    edges = operations.EDGES + 3 * operations.EDGES_64 if type.bits == 64 else operations.EDGES
    value = random.choice([random.choice(edges), random.randrange(type.bits), random.getrandbits(type.bits)])
    return value % (2 if type.kind == "bool" else 1 << type.bits)


class Expressions:
    def __init__(self, random: Random, types: list[Type], wide: bool) -> None:
        self.random, self.types = random, types
        self.integers = [type for type in types if type.is_integer]
        self.floats = [type for type in types if type.kind == "float"]
        self.uint_calls = operations.UINT_CALLS + operations.WIDE_UINT_CALLS * wide

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def constant(self, type: Type) -> Node:
        if type.width > 1 and self.chance(0.6):
            return Node(f"{type.name}({', '.join('@' * type.width)})",
                        [self.constant(type.of_width(1)) for _ in range(type.width)], type)
        return Node(type.literal(random_value(self.random, type)), (), type)

    def index(self, scope: Scope, length: int, spread: Spread) -> Node:
        """It has no type, so only what is inside the guard can be replaced."""
        if self.chance(0.45):
            return Node(f"{self.random.randrange(length)}u")
        if self.chance(0.8):  # or else indices nest without end
            scope = Scope(tuple(place for place in scope.readable if not place.lengths) + (FIRST_PUSHED,))
        inner = self.make(scope, UINT, self.random.randrange(2), min(spread, self.random.choice(list(Spread))))
        span = self.random.choice([length, length, (length + 1) // 2])
        start = self.random.randrange(length - span + 1)
        return Node(f"@ % {span}u + {start}u" if start else f"@ % {span}u", [inner])

    def access(self, scope: Scope, place: Place, spread: Spread, type: Type | None = None) -> Node:
        return Node(place.template, [self.index(scope, length, spread) for length in place.lengths], type)

    def leaf(self, scope: Scope, type: Type, spread: Spread) -> Node:
        if self.chance(0.15):
            return self.constant(type)
        places = [place for place in scope.readable if place.type.kind == type.kind and place.spread <= spread and
                  place.type.bits == type.bits and place.type.width >= type.width and
                  place.type.whole <= type.whole and place.type.fraction <= type.fraction]
        if not places:
            return self.convert(scope, type, 0, spread)
        place = max(self.random.choice(places), self.random.choice(places), key=lambda each: each.spread)
        if place.type.width == type.width and (type.width == 1 or self.chance(0.7)):
            return self.access(scope, place, spread, type)
        swizzle = "".join(self.random.choices("xyzw"[:place.type.width], k=type.width))
        return Node(f"@.{swizzle}", [self.access(scope, place, spread, place.type)], type)

    def make(self, scope: Scope, type: Type, depth: int, spread: Spread) -> Node:
        if depth <= 0:
            return self.leaf(scope, type, spread)
        choice = self.random.random()
        if choice < 0.16:
            return self.convert(scope, type, depth - 1, spread)
        if choice < 0.26:
            template, operands = self.selection(type)
        elif choice < 0.32:
            template, operands = self.reshaping(type)
        elif type.kind == "bool":
            template, operands = self.boolean(type)
        else:
            template, operands = self.integer(type) if type.is_integer else self.real(type)

        children = [self.constant(operand) if index and self.chance(0.25) else
                    self.make(scope, operand, depth - 1 - self.chance(0.3),
                              min(spread, Spread.UNIFORM) if self.chance(0.2) else spread)
                    for index, operand in enumerate(operands)]
        return Node(operations.for_type(template, type), children, type)

    def convert(self, scope: Scope, type: Type, depth: int, spread: Spread) -> Node:
        """At depth 0 it goes through uint, of which there is always a place."""
        if type.width > 1 and (depth == 0 or self.chance(0.4)):
            parts = [self.make(scope, type.of_width(1), depth, spread) for _ in range(type.width)]
            return Node(f"{type.name}({', '.join('@' * type.width)})", parts, type)
        source = self.random.choice(self.types + [BOOL]).of_width(type.width) if depth or type == UINT else UINT
        if type.kind == "bool":
            source = UINT.of_width(type.width)
            mask = source.literal(1 << self.random.randrange(4) | self.random.randrange(2))
            template = f"$T(@ & {mask})" if type.width > 1 or self.chance(0.5) else f"((@ & {mask}) == 0u)"
        elif source.kind == "float":
            template, source = self.from_float(source, type)
        elif type.kind == "float" and source.is_integer:
            narrowed = source.of_kind("int" if self.chance(0.6) else "uint")
            kept = max(1, min(type.whole + type.fraction + (narrowed.kind == "int"), source.bits))
            bits = f"{narrowed.name}(@) >> {narrowed.literal(source.bits - kept)}"
            template = f"($T({bits}) * {type.literal(2 ** -type.fraction)})"
        else:
            template = "$T(@)"
        return Node(operations.for_type(template, type), [self.make(scope, source, depth, spread)], type)

    def from_float(self, source: Type, type: Type) -> tuple[str, Type]:
        if type.kind == "float":
            whole = min(type.whole, source.precision)
            return "$T(@)", source.of_range(whole, min(type.fraction, source.precision - whole))
        digits = min(source.precision, type.bits - 2)
        fraction = self.random.randrange(digits // 2)
        scaled = f"@ * {source.literal(1 << self.random.choice([0, fraction, fraction]))}"
        template = self.random.choice([f"$T($S({scaled}))", f"$T($U(abs({scaled})))"])
        return template, source.of_range(digits - fraction, fraction)

    def selection(self, type: Type) -> tuple[str, list[Type]]:
        if self.chance(0.5):
            return "(@ ? @ : @)", [BOOL, type, type]
        return "mix(@, @, @)", [type, type, type.of_kind("bool")]

    def reshaping(self, type: Type) -> tuple[str, list[Type]]:
        width = self.random.randint(2, 4)
        if type.width == 1 and type.kind == "bool":
            return self.random.choice(["any(@)", "all(@)"]), [type.of_width(width)]
        if type.width == 1 and self.chance(0.5):
            return f"@[@ % {width}u]", [type.of_width(width), UINT]
        return "@." + "".join(self.random.choices("xyzw"[:width], k=type.width)), [type.of_width(width)]

    def boolean(self, type: Type) -> tuple[str, list[Type]]:
        if type.width == 1 and self.chance(0.35):
            template = self.random.choice(operations.BOOLEAN)
            return template, [BOOL] * template.count("@")
        sign, function = self.random.choice(list(operations.COMPARISONS.items()))
        operand = self.random.choice(self.types).of_width(type.width)
        return f"(@ {sign} @)" if type.width == 1 else f"{function}(@, @)", [operand, operand]

    def integer(self, type: Type) -> tuple[str, list[Type]]:
        templates, choice = operations.INTEGER, self.random.random()
        if type.bits == 32 and choice < 0.05:
            templates = operations.INTEGER_32
        elif type in (UINT, INT) and choice < 0.1:
            templates = operations.INTEGER_32_SCALAR
        elif type.bits == 32 and choice < 0.16:
            offset = self.random.choice([0, 8, 16, self.random.randrange(32)])
            count = self.random.choice([32 - offset, self.random.randint(0, 32 - offset)])
            templates = [f"bitfieldExtract(@, {offset}, {count})", f"bitfieldInsert(@, @, {offset}, {count})"]
        elif type == UINT and choice < 0.24:
            templates = self.uint_calls
        template = self.random.choice(templates)
        return template, [type] * template.count("@")

    def real(self, type: Type) -> tuple[str, list[Type]]:
        whole, fraction, spare = type.whole, type.fraction, type.precision - type.whole - type.fraction
        choice = self.random.random()
        if choice < 0.4 and whole >= 2:
            return self.product(type)
        if choice < 0.62 and whole >= 1:
            templates, operand = operations.FLOAT_SUM, type.of_range(whole - 1, fraction)
        elif choice < 0.72:
            templates, operand = operations.FLOAT_ROUNDING, type.of_range(whole, fraction + min(spare, 4))
        elif choice < 0.82:
            templates, operand = operations.FLOAT_BOUNDED, type.of_range(whole + min(spare, 2), fraction)
        else:
            templates, operand = operations.FLOAT_SAME, type
            if type[1:3] == (32, 2) and whole + fraction <= 10:
                templates = ["unpackHalf2x16(packHalf2x16(@))"]
        template = self.random.choice(templates)
        return template, [operand] * template.count("@")

    def product(self, type: Type) -> tuple[str, list[Type]]:
        """Each leaves room for a sum of four products, so that no order or fusion of the operations rounds."""
        whole, fraction = self.random.randint(0, type.whole - 2), self.random.randint(0, type.fraction)
        left, right = type.of_range(whole, fraction), type.of_range(type.whole - 2 - whole, type.fraction - fraction)
        addend, width = type.of_range(type.whole - 1, type.fraction), self.random.randint(2, 4)
        choices = [("(@ * @)", [left, right]), ("fma(@, @, @)", [left, right, addend]),
                   ("(@ - @ * @)", [addend, left, right]), ("(@ * @ + @)", [left, right, addend]),
                   ("mix(@, @, @)", [left, left, right])]
        if type.width == 1:
            choices.append(("dot(@, @)", [left.of_width(width), right.of_width(width)]))
        elif type[1:3] == (32, 2):
            choices += [("(mat2(@, @) * @)", [left, left, right]), ("(@ * mat2(@, @))", [right, left, left])]
        return self.random.choice(choices)
