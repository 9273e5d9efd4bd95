"""A shader as a tree of GLSL templates.

Whatever keeps an operation defined, such as the mask on a shift, stands in a template and never in a child. So a shader
stays defined when a statement is dropped, or an expression is replaced with any other that its type holds.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Type(NamedTuple):
    """A float is at most 2**whole in size and a multiple of 2**-fraction. These fit its format, so it never rounds."""

    kind: str  # bool, uint, int or float
    bits: int = 32
    width: int = 1
    whole: int = 0
    fraction: int = 0

    @property
    def name(self) -> str:
        if self.width > 1:
            letter = self.kind[0] if self.bits != 32 or self.kind != "float" else ""
            return f"{letter}{self.bits if self.bits != 32 else ''}vec{self.width}"
        return self.kind if self.bits == 32 else f"{self.kind}{self.bits}_t"

    @property
    def is_integer(self) -> bool:
        return self.kind in ("uint", "int")

    @property
    def precision(self) -> int:
        """The most that `whole` and `fraction` may add up to."""
        return {16: 10, 32: 23, 64: 52}[self.bits]

    def of_width(self, width: int) -> "Type":
        return Type(self.kind, self.bits, width, self.whole, self.fraction)

    def of_kind(self, kind: str) -> "Type":
        return Type(kind, 32 if kind == "bool" else self.bits, self.width)

    def of_range(self, whole: int, fraction: int) -> "Type":
        return Type(self.kind, self.bits, self.width, whole, fraction)

    def holds(self, other: "Type") -> bool:
        return self[:3] == other[:3] and other.whole <= self.whole and other.fraction <= self.fraction

    def literal(self, value: float) -> str:
        """An integer wraps. A vector gets the value in every component."""
        if self.kind == "bool":
            text = "true" if value else "false"
        elif self.kind == "float":
            text = f"({float(value)!r}{'lf' if self.bits == 64 else ''})"
        else:
            text = f"{int(value) % (1 << self.bits):#x}{'ul' if self.bits == 64 else 'u'}"
        return text if self[1:3] == (32, 1) and self.kind != "int" else f"{self.name}({text})"


BOOL, UINT, INT = Type("bool"), Type("uint"), Type("int")
FLOAT = Type("float", 32, 1, 7, 4)


class Node:
    """Each @ of the template takes the next child. Only an expression has a type."""

    __slots__ = ("template", "children", "type")

    def __init__(self, template: str, children: Sequence["Node"] = (), type: Type | None = None) -> None:
        self.template, self.children, self.type = template, children, type


class Block(Node):
    """Statements, any of which may be dropped."""

    def __init__(self, statements: Sequence[Node]) -> None:
        super().__init__("@" * len(statements), statements)


Edits = Mapping[Node, Node]


def edited(node: Node, edits: Edits) -> Node:
    while node in edits:
        node = edits[node]
    return node


def render(node: Node, edits: Edits) -> str:
    node = edited(node, edits)
    if not node.children:
        return node.template
    return node.template.replace("%", "%%").replace("@", "%s") % tuple(render(each, edits) for each in node.children)


def indent(source: str) -> str:
    lines, depth = [], 0
    for line in source.splitlines():
        lines.append("    " * (depth - line.startswith("}")) + line + "\n")
        depth += line.count("{") - line.count("}")
    return "".join(lines)
