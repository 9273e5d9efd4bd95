"""Cuts a failing program down, from its root to its leaves, for as long as it still fails."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice

from .program import Program
from .tree import Block, Edits, Node, edited, render

BATCH = 24
NOTHING = Node("")

Edit = tuple[Node, Node]
Judge = Callable[[list[Edits]], list[bool]]  # says which still fail; one that does not compile does not


def replacements(node: Node, is_statement: bool, edits: Edits) -> Iterator[Node]:
    children = [edited(child, edits) for child in node.children]
    if is_statement and node.template:
        yield NOTHING
        # Out of a loop or a switch, a break would leave something else.
        yield from (child for child in children if isinstance(child, Block) and
                    (node.template.startswith("if") or not re.search("break|continue", render(child, edits))))
    elif node.type and children:
        yield from (Node(node.type.literal(value), (), node.type) for value in (0, 1))
        yield from (child for child in children if child.type and node.type.holds(child.type))


def candidates(program: Program, edits: Edits) -> Iterator[Edit]:
    """Breadth first, and under the edits as they are when each node is reached."""
    queue = deque((shader.tree, False) for shader in program.shaders)
    while queue:
        node, is_statement = queue.popleft()
        node = edited(node, edits)
        yield from ((node, other) for other in replacements(node, is_statement, edits))
        queue += ((child, isinstance(node, Block)) for child in reversed(node.children))


def shrink(program: Program, judge: Judge) -> Edits:
    edits: dict[Node, Node] = {}
    while True:
        before, tried = len(edits), set()
        while batch := list(islice(((node, other) for node, other in candidates(program, edits)
                                    if (node, other.template, *other.children) not in tried), BATCH)):
            tried |= {(node, other.template, *other.children) for node, other in batch}
            verdicts = judge([{**edits, node: other} for node, other in batch])
            good = dict(reversed([edit for edit, fails in zip(batch, verdicts) if fails]))

            # Edits that work alone mostly work together.
            steps = [dict(list(good.items())[-count:]) for count in range(1, len(good) + 1)]
            verdicts = [True] + judge([edits | step for step in steps[1:]])
            edits |= next((step for step, fails in reversed(list(zip(steps, verdicts))) if fails), {})
        if len(edits) == before:
            return edits
