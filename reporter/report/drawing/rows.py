"""Charts with one labelled row for each thing. Templates draw them, so that long names wrap."""

from dataclasses import dataclass, field

from reporter import wording
from reporter.records import Estimate
from reporter.report.drawing.scale import Scale


@dataclass(frozen=True)
class Row:
    label: str
    value: float | None
    text: str  # the value, as printed beside the row
    colour: str
    span: tuple[float, float] | None = None  # a whisker
    ring: float | None = None  # a second value, drawn hollow
    note: str = ""
    strong: bool = False


@dataclass(frozen=True)
class Dots:
    heading: str
    caption: str
    rows: list[Row]
    x: Scale
    baseline: float | None = None
    baseline_label: str = ""
    name: str = field(default="", kw_only=True)
    kind: str = field(default="dots", init=False)


@dataclass(frozen=True)
class Bars:
    heading: str
    caption: str
    rows: list[Row]
    name: str = field(default="", kw_only=True)
    kind: str = field(default="bars", init=False)

    @property
    def x(self) -> Scale:
        ends = [0, *(end for row in self.rows for end in (row.value or 0, *(row.span or ())))]
        return Scale(min(ends), max(ends) if any(ends) else 1, {})


@dataclass(frozen=True)
class Panel:
    title: str
    rows: list[Row]
    mark: float  # the figure for all rows
    x: Scale


@dataclass(frozen=True)
class Panels:
    """A few small bar charts, side by side."""

    heading: str
    caption: str
    panels: list[Panel]
    name: str = field(default="", kw_only=True)
    kind: str = field(default="panels", init=False)


def left_over(shown: int, total: int, nouns: str) -> str:
    """A sentence to end a caption with, where not everything fits."""
    rest = total - shown
    verb = "is" if rest == 1 else "are"
    return f" {rest:,} of the {total:,} {nouns} {verb} not shown." if rest > 0 else ""


def places_of_largest(values: list[float]) -> int:
    """Enough for two or three digits of the largest."""
    largest = max(map(abs, values))
    return wording.places_for(Estimate(value=largest, low=0, high=largest / 12))
