"""Random statements and functions.

Barriers and derivatives stand only in converged scopes. A scope stays converged under a FIXED condition, and a branch
on any other gives up the exits of the converged scope, so all invocations meet again after it.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from .expressions import Expressions, Place, Scope, Spread
from .tree import BOOL, UINT, Block, Node, Type

Maker = Callable[[Scope], Node]


class Function(NamedTuple):
    name: str
    result: Type
    inputs: list[Place]
    changed: Type  # of its inout parameter


class Statements:
    """A stage adds to `anywhere`, `when_converged` and `endings` what it alone can do."""

    def __init__(self, expressions: Expressions, budget: int) -> None:
        self.expressions, self.random, self.chance = expressions, expressions.random, expressions.chance
        self.budget, self.names = budget, 0
        self.functions: list[Function] = []
        self.anywhere: list[Maker] = []
        self.when_converged: list[Maker] = []
        self.endings: list[str] = []

        # Shaders that differ in style find more than shaders that all have a little of everything.
        self.depth = self.random.choice([1, 1, 2, 2, 3])
        self.uniformity = self.random.choice([0.2, 0.5, 0.8])
        self.branching = self.random.choice([0.1, 0.35, 0.5, 0.6])
        self.leaving = self.random.choice([0.1, 0.4, 0.7])

    def name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def spread(self) -> Spread:
        return Spread.UNIFORM if self.chance(self.uniformity) else Spread.VARYING

    def value(self, scope: Scope, type: Type, spread: Spread | None = None) -> Node:
        depth = self.random.randint(0, self.depth)
        return self.expressions.make(scope, type, depth, self.spread() if spread is None else spread)

    def target(self, scope: Scope, type: Type) -> Node:
        """Every function has a variable of type uint."""
        place = self.random.choice([each for each in scope.writable if each.type == type and not each.lengths])
        return Node(place.template)

    def blend(self, scope: Scope, template: str, *children: Node) -> Node:
        """Mixes a uint into a variable."""
        target = self.target(scope, UINT).template
        return Node(f"{target} = {target} * 3u + {template};\n", children)

    def declare(self, scope: Scope, count: int) -> tuple[list[Node], Scope]:
        """A declaration and its first value are one statement, so nothing is ever read unset."""
        statements, places = [], []
        for type in [UINT] + self.random.choices(self.expressions.types + [BOOL], k=count):
            name, spread = self.name("v"), self.spread()
            statements.append(Node(f"{type.name} {name} = @;\n", [self.expressions.leaf(scope, type, spread)]))
            places.append(Place(name, type, spread))
            if type.width > 1 and self.chance(0.4):
                places.append(Place(f"{name}[@]", type.of_width(1), spread, (type.width,)))
        if self.chance(0.25):
            statement, elements = self.aggregate(scope)
            statements.append(statement)
            places += elements
        return statements, scope.adding(*places)

    def aggregate(self, scope: Scope) -> tuple[Node, list[Place]]:
        name, type, spread = self.name("a"), self.random.choice(self.expressions.types), self.spread()
        first, second = (self.expressions.leaf(scope, type, spread) for _ in range(2))
        if self.chance(0.3):
            return (Node(f"struct S{name} {{ bool b; {type.name} x[2]; }} {name}[2]; {name}[0] = S{name}(true, "
                         f"{type.name}[](@, @)); {name}[1] = {name}[0];\n", [first, second]),
                    [Place(f"{name}[@].b", BOOL, spread, (2,)), Place(f"{name}[@].x[@]", type, spread, (2, 2))])
        length = self.random.choice([2, 3, 4, 4, 6] + [40] * (type.width == 1))
        filling = f"for (int k = 0; k < {length}; k++) {name}[k] = k % 3 == 1 ? @ : @;"
        return (Node(f"{type.name} {name}[{length}]; {filling}\n", [first, second]),
                2 * [Place(f"{name}[@]", type, spread, (length,))])

    def assignment(self, scope: Scope) -> Node:
        place = self.random.choice(scope.writable)
        accumulates = place.type.is_integer and place in scope.readable and self.chance(0.5)
        sign = self.random.choice(["+=", "^=", "-="]) if accumulates else "="
        return Node(f"@ {sign} @;\n", [self.expressions.access(scope, place, place.spread),
                                       self.value(scope, place.type, max(place.spread, Spread.UNIFORM))])

    def swap(self, scope: Scope) -> Node:
        type = self.random.choice([place.type for place in scope.writable if not place.lengths])
        first, second = (self.target(scope, type).template for _ in range(2))
        return Node(f"{{ {type.name} t = {first}; {first} = {second}; {second} = t; }}\n")

    def call(self, scope: Scope) -> Node:
        function = self.random.choice(self.functions)
        arguments = [self.value(scope, each.type, each.spread) for each in function.inputs]
        text = f"{function.name}({'@, ' * len(arguments)}{self.target(scope, function.changed).template})"
        result = self.target(scope, function.result).template
        if self.chance(0.2):
            return Node(f"if (@ && {text} % 2u == 0u) {result}++;\n", [self.value(scope, BOOL), *arguments])
        return Node(f"{result} = {text};\n", arguments)

    def simple(self, scope: Scope) -> Node:
        choice = self.random.random()
        if choice < 0.3 and scope.converged and self.when_converged:
            return self.random.choice(self.when_converged)(scope)
        if 0.3 <= choice < 0.45 and self.anywhere:
            return self.random.choice(self.anywhere)(scope)
        if 0.45 <= choice < 0.55 and self.functions and self.budget > 0:
            self.budget -= 3
            return self.call(scope)
        return self.swap(scope) if choice > 0.96 else self.assignment(scope)

    def block(self, scope: Scope, depth: int, least: int = 0, leaving: float = 0) -> Block:
        statements = [self.statement(scope, depth) for _ in range(self.random.randint(least, 2))]
        exits = scope.exits + tuple(self.endings) * self.chance(0.3)
        if exits and self.chance(leaving):
            text = self.random.choice(exits)
            statements.append(Node(text + ";\n", [self.value(scope, UINT) for _ in range(text.count("@"))]))
        return Block(statements or [self.simple(scope)])

    def branch_on(self, scope: Scope, type: Type) -> tuple[Node, Scope]:
        """A condition, and the scope that it governs."""
        if not scope.converged:
            return self.value(scope, type), scope
        if self.chance(0.5):
            return self.value(scope, type, Spread.FIXED), scope
        return self.value(scope, type), replace(scope, converged=False, exits=())

    def conditional(self, scope: Scope, depth: int) -> Node:
        condition, inner = self.branch_on(scope, BOOL)
        taken = self.block(inner, depth, 0, self.leaving)
        if self.chance(0.6):
            return Node("if (@) {\n@}\n", [condition, taken])
        return Node("if (@) {\n@} else {\n@}\n", [condition, taken, self.block(inner, depth, 0, self.leaving / 2)])

    def switch(self, scope: Scope, depth: int) -> Node:
        selector, inner = self.branch_on(scope, UINT)
        inner = replace(inner, exits=inner.exits + ("break",))
        labels = [f"case {label}u" for label in self.random.sample(range(5), self.random.randint(1, 3))]
        if self.chance(0.7):
            labels.insert(self.random.randint(0, len(labels)), "default")
        # Invocations that fall through need not meet those that start there, but only a FIXED selector has both.
        arms = "".join(f"{label}: {{\n@}}{' break;' * self.chance(0.65)}\n" for label in labels)
        return Node(f"switch (@ % 5u) {{\n{arms}}}\n", [selector, *(self.block(inner, depth, 0, 0.2) for _ in labels)])

    def loop(self, scope: Scope, depth: int) -> Node:
        bound, inner = self.branch_on(scope, UINT)
        if self.chance(0.35):
            bound = Node(f"{self.random.randrange(4)}u", (), UINT)
        i, hint = self.name("i"), self.random.choice(["", "", "[[unroll]] ", "[[dont_unroll]] "])
        counter = Place(i, UINT, Spread.FIXED if inner.converged else Spread.UNIFORM)
        inner = replace(inner, readable=inner.readable + 3 * (counter,), exits=inner.exits + 2 * ("break", "continue"))
        body, test = self.block(inner, depth, 1, 0.1), f"{i} < (@ & 3u)"
        choice = self.random.random()
        if choice < 0.15:
            return Node(f"{{ uint {i} = 0u; {hint}do {{ {i}++;\n@}} while ({test}); }}\n", [body, bound])
        if choice < 0.3:
            return Node(f"{{ uint {i} = 0u; {hint}while (true) {{ if (!({test})) break; {i}++;\n@}} }}\n",
                        [bound, body])
        if choice < 0.45 and not inner.converged:
            return Node(f"{hint}for (uint {i} = 0u; {test} && @; {i}++) {{\n@}}\n",
                        [bound, self.value(inner, BOOL), body])
        return Node(f"{hint}for (uint {i} = 0u; {test}; {i}++) {{\n@}}\n", [bound, body])

    def statement(self, scope: Scope, depth: int) -> Node:
        self.budget -= 1
        if depth == 0 or self.budget < 0 or not self.chance(self.branching):
            return self.simple(scope)
        make = self.random.choices([self.conditional, self.loop, self.switch], [5, 3.5, 1])[0]
        return make(scope, depth - 1)

    def spend(self, scope: Scope, budget: int) -> Block:
        """Statements to about that count, nested ones included."""
        saved, self.budget = self.budget - budget, budget
        statements = []
        while self.budget > 0:
            statements.append(self.statement(scope, 4))
        self.budget = saved
        return Block(statements)

    def function(self, outer: Scope, budget: int) -> Node:
        name, changed = self.name("f"), Place(self.name("p"), UINT, Spread.VARYING)
        inputs = [Place(self.name("p"), self.random.choice(self.expressions.types + [BOOL]), self.spread())
                  for _ in range(self.random.randrange(3))]
        declarations, scope = self.declare(outer.adding(changed, *inputs), 1)
        scope = replace(scope, exits=("return @",), converged=False)
        body = [Block(declarations), self.spend(scope, budget), self.value(scope, UINT)]
        self.functions.append(Function(name, UINT, inputs, UINT))
        parameters = "".join(f"{each.type.name} {each.template}, " for each in inputs)
        return Node(f"uint {name}({parameters}inout uint {changed.template}) {{\n@@return @;\n}}\n", body)

    def digest(self, place: Place) -> Node:
        """A uint that depends on all of a place's value, or of its last element, but for the sign of a zero."""
        type, text = place.type, place.template
        for length in place.lengths:
            text = text.replace("@", str(length - 1), 1)
        parts = [f"{text}.{letter}" for letter in "xyzw"[:type.width]] if type.width > 1 else [text]
        if type.kind == "float":
            scale = type.of_width(1).literal(1 << type.fraction)
            parts = [f"{'int64_t' if type.bits == 64 else 'int'}({part} * {scale})" for part in parts]
        if type.bits == 64:
            parts = [half for part in parts for half in (part, f"{part} >> 32")]
        return Node("".join(f"sum = sum * 31u + uint({part}); " for part in parts).rstrip() + "\n")
