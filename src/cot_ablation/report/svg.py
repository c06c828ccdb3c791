"""Panels of a figure, as SVG. Importing a plotting library would take as long as scoring 3,000 replies."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, SubElement, tostring

Span = tuple[float, float]
Point = tuple[float, float]

LETTER_WIDTH = 7.2
_LINE_HEIGHT, _TICK = 16, 5
_ABOVE, _BELOW = 48, 56
_COLUMNS = 2


@dataclass
class Panel:
    """Its marks are placed in the units of the data. Its size, and any shift, are in pixels."""

    width: float
    height: float
    across: Span
    down: Span
    """The values at its top and at its bottom."""
    group: Element = field(default_factory=lambda: Element("g"))

    def line(self, points: Iterable[Point], colour: str = "black", weight: float = 1) -> None:
        self._line([self._at(point) for point in points], colour, weight)

    def dot(self, point: Point, colour: str, *, square: bool = False) -> None:
        x, y = self._at(point)
        _add(self.group, "rect", x=x - 3.5, y=y - 3.5, width=7, height=7, rx=0 if square else 3.5, fill=colour)

    def box(self, top_left: Point, bottom_right: Point, colour: str, opacity: float = 1) -> None:
        (left, top), (right, bottom) = self._at(top_left), self._at(bottom_right)
        size = {"width": right - left, "height": bottom - top}
        _add(self.group, "rect", x=left, y=top, **size, fill=colour, fill_opacity=opacity, stroke="white")

    def text(
        self, point: Point, text: str, anchor: str = "middle", shift: Point = (0, 0), colour: str = "black"
    ) -> Element:
        x, y = self._at(point)
        element = _add(self.group, "text", x=x + shift[0], y=y + shift[1], dy=".35em", text_anchor=anchor, fill=colour)
        element.text = text
        return element

    def title(self, *lines: str) -> None:
        for above, line in enumerate(reversed(lines), 1):
            self.text((sum(self.across) / 2, self.down[0]), line, shift=(0, 4 - above * _LINE_HEIGHT))

    def bottom_axis(self, ticks: dict[float, str], caption: str) -> None:
        bottom = self.down[1]
        self.line([(end, bottom) for end in self.across])
        for value, text in ticks.items():
            x, y = self._at((value, bottom))
            self._line([(x, y), (x, y + _TICK)])
            self.text((value, bottom), text, shift=(0, _LINE_HEIGHT))
        self.text((sum(self.across) / 2, bottom), caption, shift=(0, 2.2 * _LINE_HEIGHT))

    def left_axis(self, ticks: dict[float, str], caption: str = "") -> None:
        left = self.across[0]
        self.line([(left, end) for end in self.down])
        for value, text in ticks.items():
            x, y = self._at((left, value))
            self._line([(x - _TICK, y), (x, y)])
            self.text((left, value), text, "end", shift=(-2 * _TICK, 0))
        if caption:
            upright = self.text((left, self.down[0]), caption, shift=(-self.height / 2, -3 * _LINE_HEIGHT))
            upright.set("transform", "rotate(-90)")

    def _line(self, pixels: list[Point], colour: str = "black", weight: float = 1) -> None:
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in pixels)
        _add(self.group, "polyline", points=points, fill="none", stroke=colour, stroke_width=weight)

    def _at(self, point: Point) -> Point:
        return self.width * _share(point[0], self.across), self.height * _share(point[1], self.down)


def figure(panels: Sequence[Panel], left: float, right: float) -> bytes:
    """A grid on its own white ground, which reads the same on light and dark pages. Labels go in the margins."""
    across = left + max(panel.width for panel in panels) + right
    down = _ABOVE + max(panel.height for panel in panels) + _BELOW
    size = {"width": across * min(len(panels), _COLUMNS), "height": down * math.ceil(len(panels) / _COLUMNS)}
    root = Element("svg", _attributes(size), xmlns="http://www.w3.org/2000/svg")
    root.set("viewBox", f"0 0 {root.get('width')} {root.get('height')}")
    root.set("style", "font: 12px 'DejaVu Sans', Verdana, Arial, sans-serif")
    _add(root, "rect", **size, fill="white")
    for index, panel in enumerate(panels):
        row, column = divmod(index, _COLUMNS)
        panel.group.set("transform", f"translate({column * across + left:.1f} {row * down + _ABOVE:.1f})")
        root.append(panel.group)
    return tostring(root, encoding="unicode").encode() + b"\n"


def _share(value: float, span: Span) -> float:
    return (value - span[0]) / (span[1] - span[0])


def _add(parent: Element, tag: str, **attributes: float | str) -> Element:
    element = SubElement(parent, tag, _attributes(attributes))
    element.tail = "\n"
    return element


def _attributes(values: dict[str, float] | dict[str, float | str]) -> dict[str, str]:
    return {
        name.replace("_", "-"): value if isinstance(value, str) else f"{round(value, 2):g}"
        for name, value in values.items()
    }
