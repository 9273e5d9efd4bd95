"""Draws a scatter plot with two logarithmic axes, as SVG."""

import math
from collections.abc import Iterable
from typing import NamedTuple
from xml.sax.saxutils import escape

WIDTH, HEIGHT = 720, 440
LEFT, RIGHT, TOP, BOTTOM = 76, WIDTH - 28, 44, HEIGHT - 48
COLOURS = ("#0072b2", "#d55e00", "#999999", "#009e73")  # told apart with any colour vision

Point = tuple[float, float]


class Axis(NamedTuple):
    decades: range
    start: int
    end: int

    def place(self, value: float) -> int:
        share = (math.log10(value) - self.decades[0]) / (len(self.decades) - 1)
        return round(self.start + share * (self.end - self.start))


def fit_axis(values: Iterable[float], start: int, end: int) -> Axis:
    powers = [math.floor(math.log10(value)) for value in values]
    return Axis(range(min(powers), max(powers) + 2), start, end)


def text(x: int, y: int, words: str, anchor: str, extra: str = "") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}"{extra}>{escape(words)}</text>'


def dots(places: Iterable[tuple[int, int]], colour: str, size: int, opacity: float) -> str:
    """A round line of no length is the shortest way to write a dot."""
    path = "".join(f"M{x} {y}h0" for x, y in sorted(set(places)))
    return f'<path stroke="{colour}" stroke-width="{size}" stroke-linecap="round" opacity="{opacity}" d="{path}"/>'


def scatter(series: dict[str, list[Point]], x_title: str, y_title: str) -> str:
    across = fit_axis((x for points in series.values() for x, _ in points), LEFT, RIGHT)
    up = fit_axis((y for points in series.values() for _, y in points), BOTTOM, TOP)
    lines = [f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}"'
             ' font-family="sans-serif" font-size="13">', f"<title>{escape(y_title)} against {escape(x_title)}</title>",
             f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>',
             text((LEFT + RIGHT) // 2, HEIGHT - 10, x_title, "middle"),
             text(-(TOP + BOTTOM) // 2, 18, y_title, "middle", ' transform="rotate(-90)"')]
    for value in (10 ** decade for decade in across.decades):
        x = across.place(value)
        lines += [f'<path stroke="#ddd" d="M{x} {TOP}V{BOTTOM}"/>', text(x, BOTTOM + 18, f"{value:,}", "middle")]
    for value in (10 ** decade for decade in up.decades):
        y = up.place(value)
        lines += [f'<path stroke="#ddd" d="M{LEFT} {y}H{RIGHT}"/>', text(LEFT - 6, y + 4, f"{value:,}", "end")]
    for number, ((name, points), colour) in enumerate(zip(series.items(), COLOURS)):
        key = LEFT + number * (RIGHT - LEFT) // len(series)
        lines += [dots([(key, TOP - 22)], colour, 9, 1), text(key + 10, TOP - 18, name, "start"),
                  dots(((across.place(x), up.place(y)) for x, y in points), colour, 4, 0.75)]
    return "\n".join([*lines, "</svg>\n"])
