"""Columns whose values differ from the previous run's, by more than chance and enough to matter."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray
from scipy.special import kolmogorov
from scipy.stats import false_discovery_control

from reporter.data import names
from reporter.data.privacy import rounded
from reporter.data.profile import MOST_LEVELS
from reporter.data.table import find_column
from reporter.records import ColumnSummary, DataSummary, Drift, Move, RunResult, Validation
from reporter.wording import number, percent, quote

FALSE_DISCOVERY_RATE = 0.01
SMALLEST_EFFECT = 0.2
SMALLEST_TARGET_EFFECT = 0.1
SMALLEST_GAP = 0.02
FEWEST_TO_BREAK = 20
TENFOLD = 0.87  # as a logarithm, less what chance may take off it

_HOLDS = {"number": "numbers", "date": "dates", "category": "text", "text": "text"}
# Summaries without `cdf_gap` hold every 2.5th percentile, unrounded.
_QUANTILE_STEP = 0.025


@dataclass(frozen=True)
class Shares:
    """How much of the rows something covered before, and covers now."""

    before: float
    after: float
    rows_before: float
    rows_after: float

    @property
    def effect(self) -> float:
        """Cohen's h, on which 2% to 6% is as large a move as 50% to 60%."""
        return 2 * abs(math.asin(math.sqrt(self.after)) - math.asin(math.sqrt(self.before)))

    @property
    def gap(self) -> float:
        return abs(self.after - self.before)

    @property
    def effective_rows(self) -> float:
        return self.rows_before * self.rows_after / (self.rows_before + self.rows_after)

    def p_value(self) -> float:
        """For a share that was named in advance."""
        total = self.rows_before + self.rows_after
        pooled = (self.before * self.rows_before + self.after * self.rows_after) / total
        if not 0 < pooled < 1:
            return 1.0
        # With few rows each of these overstates, but in opposite cases, so the smaller is safe.
        distance = min(self.effect, self.gap / math.sqrt(pooled * (1 - pooled)))
        return math.erfc(distance * math.sqrt(self.effective_rows / 2))

    def p_value_of_widest(self) -> float:
        """Kolmogorov and Smirnov's, for the widest gap between two distribution functions."""
        return float(kolmogorov(self.gap * math.sqrt(self.effective_rows)))


@dataclass(frozen=True)
class _Test:
    column: str
    move: Move
    p_value: float = 0.0
    size: float = math.inf  # in smallest effects that matter


@dataclass(frozen=True)
class ColumnPair:
    """One column in two tables."""

    before: ColumnSummary
    after: ColumnSummary
    rows_before: int
    rows_after: int
    smallest_effect: float = SMALLEST_EFFECT
    groups: tuple[int, int] | None = None  # in each table, where its rows come in groups

    def shares(self, before: float, after: float, rows: tuple[int, int]) -> Shares:
        """A group's rows are alike, so together they count as one."""
        return Shares(before, after, *map(min, rows, self.groups or rows))

    @property
    def filled(self) -> tuple[int, int]:
        return self.rows_before - self.before.missing, self.rows_after - self.after.missing

    def test(self, shares: Shares, p_value: float, move: Move) -> _Test:
        enough = shares.gap >= SMALLEST_GAP * self.smallest_effect / SMALLEST_EFFECT
        return _Test(self.after.name, move, p_value, enough * shares.effect / self.smallest_effect)


def find_drift(
    now: DataSummary, validation: Validation, previous: RunResult, people: str | None = None
) -> list[Drift]:
    """The target first, then the largest moves. `people` says whose a row is."""
    then = previous.data
    new, old = ({column.name: column for column in data.columns} for data in (now, then))
    tests = [
        _Test(name, Move(measure="presence", before=name in old, now=name in new))
        for name in old | new
        if (name in old) != (name in new)
    ]
    # Columns that say which row, whose or when are expected to hold new values.
    labels = {name for v in (validation, previous.validation) for name in (v.group, v.time)}
    labels |= {n for data in (now, then) for n, why in data.excluded.items() if why == "identifier"}
    people = people or validation.group or ""
    groups = (old[people].distinct, new[people].distinct) if people in old.keys() & new else None
    pairs = []
    for name, column in new.items():
        if name not in old or (name in now.excluded and name in then.excluded):
            continue
        smallest = SMALLEST_TARGET_EFFECT if name == now.target else SMALLEST_EFFECT
        pair = ColumnPair(old[name], column, then.rows_read, now.rows_read, smallest, groups)
        pairs += [pair] * (name not in labels)
        tests += [_of_blanks(pair)] * (name != now.target)  # whose blanks are outcomes to come
        if name == now.target == then.target and now.class_rows and then.class_rows:
            rows = sum(then.class_rows), sum(now.class_rows)
            tests += _of_levels(pair, _classes(then), _classes(now), rows)
        elif name not in labels:
            tests += _of_contents(pair)
    drift = _discoveries(tests)
    breaks = _breaks(pairs, drift, now.target) | {
        name: Move(measure="presence", before=True, now=False)
        for name in then.features
        if not find_column(name, list(new))
    }
    return sorted(_with_breaks(drift, breaks), key=lambda d: d.column != now.target)


def drift_between(pairs: Sequence[ColumnPair], target: str = "") -> list[Drift]:
    """The target's blanks are only outcomes that are still to come."""
    tests = (test for pair in pairs for test in (_of_blanks(pair), *_of_contents(pair)))
    drift = _discoveries([t for t in tests if (t.column, t.move.measure) != (target, "blanks")])
    return _with_breaks(drift, _breaks(pairs, drift, target))


def _breaks(pairs: Sequence[ColumnPair], drift: list[Drift], target: str) -> dict[str, Move | None]:
    moved = {each.column for each in drift} - {target}
    return {p.after.name: _breakage(p, target, alone=moved <= {p.after.name}) for p in pairs}


def _with_breaks(drift: list[Drift], breaks: Mapping[str, Move | None]) -> list[Drift]:
    broken = [
        Drift(column=name, text=_sentence(move), moves=[move], broken=True)
        for name, move in breaks.items()
        if move
    ]
    return broken + [each for each in drift if not breaks.get(each.column)]


def _breakage(pair: ColumnPair, target: str, *, alone: bool) -> Move | None:
    """What no change in the world explains: a tenfold scale, another kind, or mostly blanks.

    `alone` is whether every other column is as it was.
    """
    before, after = pair.before, pair.after
    if min(pair.rows_before, pair.rows_after) < FEWEST_TO_BREAK:
        return None
    blanks = _of_blanks(pair).move
    old, new = float(blanks.before), float(blanks.now)
    if after.name != target and old < 0.5 < new and new - old >= 0.3:
        return blanks
    if min(pair.filled) < FEWEST_TO_BREAK:
        return None
    if (held := _HOLDS[before.kind]) != (holds := _HOLDS[after.kind]):
        return Move(measure="kind", before=held, now=holds)
    sizes = [np.abs([x for x in each.cdf.x if x]) for each in (before, after) if each.cdf]
    if len(sizes) < 2 or min(map(len, sizes)) < 4 or _moves_on(pair):
        return None
    then, now = (np.quantile(each, [0.25, 0.5, 0.75]) for each in sizes)
    steps = np.log10(now / then)
    unheard_of = not sizes[0].min() <= now[1] <= sizes[0].max()
    # New customers have small totals too, but they also differ in other columns.
    rescaled = np.ptp(steps) < 0.3 and (alone or now[1] > then[1])
    if abs(np.median(steps)) >= TENFOLD and (unheard_of or rescaled):
        return Move(measure="scale", before=rounded(then[1]).item(), now=rounded(now[1]).item())
    return None


def _discoveries(tests: list[_Test]) -> list[Drift]:
    discovered = false_discovery_control([test.p_value for test in tests]) <= FALSE_DISCOVERY_RATE
    moves: dict[str, list[Move]] = {}
    for test in sorted(compress(tests, discovered), key=lambda test: -test.size):
        if test.size >= 1:
            moves.setdefault(test.column, []).append(test.move)
    return [
        Drift(column=column, text=" ".join(map(_sentence, found)), moves=found)
        for column, found in moves.items()
    ]


def _sentence(move: Move) -> str:
    if isinstance(move.before, str) or isinstance(move.now, str):
        return f"Held {move.before}, and now holds {move.now}."
    went = "rose" if move.now > move.before else "fell"
    if move.measure == "presence":
        return "New in the data." if move.now else "No longer in the data."
    if move.measure == "scale":
        return f"Its typical size {went} from {number(move.before)} to {number(move.now)}."
    if move.measure == "mean":
        return f"Mean {went} from {number(move.before)} to {number(move.now)}."
    what = "Blanks"
    if move.at is not None:
        what = quote(move.at) if isinstance(move.at, str) else f"Values above {number(move.at)}"
    return f"{what} {went} from {percent(move.before)} to {percent(move.now)} of rows."


def _classes(data: DataSummary) -> dict[str, int]:
    return dict(zip(data.classes or [], data.class_rows or [], strict=True))


def _of_blanks(pair: ColumnPair) -> _Test:
    before, after = pair.before.missing / pair.rows_before, pair.after.missing / pair.rows_after
    shares = pair.shares(before, after, (pair.rows_before, pair.rows_after))
    return pair.test(shares, shares.p_value(), Move(measure="blanks", before=before, now=after))


def _of_contents(pair: ColumnPair) -> Iterator[_Test]:
    before, after = pair.before, pair.after
    if not all(pair.filled):
        return
    if (held := _HOLDS[before.kind]) != (holds := _HOLDS[after.kind]):
        yield _Test(after.name, Move(measure="kind", before=held, now=holds))
    elif after.kind == "number" and not _moves_on(pair):
        yield from _of_numbers(pair)
    elif before.levels and after.levels and not _moves_on(pair):
        yield from _of_levels(pair, before.levels, after.levels, pair.filled)


def _moves_on(pair: ColumnPair) -> bool:
    """A row counter, or a calendar column that was not read as dates, such as `year`."""
    before, after = pair.before, pair.after
    calendar = names.like_calendar(after.name)
    if after.kind != "number":
        return calendar and bool(after.levels.keys() - before.levels.keys())
    if before.mean is None or after.mean is None:
        return False
    # By the mean and spread, since the ends may be rounded.
    rows = pair.filled[1]
    counts_rows = after.distinct == rows and math.isclose(
        (after.sd or 0) ** 2, rows * (rows + 1) / 12
    )
    ends = (before.min, before.max, after.min, after.max)
    whole = all(isinstance(end, float) and end.is_integer() for end in ends)
    return counts_rows or (calendar and whole and after.mean > before.mean)


def _of_numbers(pair: ColumnPair) -> Iterator[_Test]:
    before, after = pair.before, pair.after
    if (widest := widest_gap(before, after)) is None:
        return
    value, share_before, share_after = widest
    above = pair.shares(1 - share_before, 1 - share_after, pair.filled)
    move = Move(measure="share_above", at=value, before=above.before, now=above.after)
    old, new = before.mean or 0, after.mean or 0
    if number(old) != number(new) and abs(new - old) >= 0.2 * (before.sd or 0):
        move = Move(measure="mean", before=old, now=new)
    yield pair.test(above, above.p_value_of_widest(), move)


def _of_levels(
    pair: ColumnPair, before: Mapping[str, int], after: Mapping[str, int], rows: tuple[int, int]
) -> Iterator[_Test]:
    """The level that moved most surely, allowing for having looked at all of them."""
    spellings = {level.casefold(): level for level in (*before, *after)}
    old, new = ({level.casefold(): n for level, n in side.items()} for side in (before, after))
    looks = len(spellings) if len(spellings) > 2 else 1
    tests = []
    for key, level in spellings.items():
        # A level that one summary does not list is taken as close to the other as it can be.
        old_share = old[key] / rows[0] if key in old else _most_unlisted(before, rows[0])
        new_share = new[key] / rows[1] if key in new else _most_unlisted(after, rows[1])
        shares = pair.shares(
            old_share if key in old else min(old_share, new_share),
            new_share if key in new else min(old_share, new_share),
            rows,
        )
        move = Move(measure="share_of_level", at=level, before=shares.before, now=shares.after)
        tests.append(pair.test(shares, min(1.0, looks * shares.p_value()), move))
    # Of two classes, the one of interest is listed last.
    yield min(reversed(tests), key=lambda test: (test.size < 1, float(f"{test.p_value:.6g}")))


def _most_unlisted(levels: Mapping[str, int], rows: int) -> float:
    """A short list lacks only private levels, and those can be of any size."""
    rest = max(0, rows - sum(levels.values()))
    return (min(rest, *levels.values()) if len(levels) >= MOST_LEVELS else rest) / rows


def widest_gap(before: ColumnSummary, after: ColumnSummary) -> tuple[float, float, float] | None:
    """The value where two distributions are furthest apart, and each one's share up to it.

    Only some points of each are stored, so this is the gap that is certain, never a wider one.
    """
    if not (before.cdf and before.cdf.x and after.cdf and after.cdf.x):
        return None
    old_points = before.cdf.x if before.cdf_gap is not None else rounded(before.cdf.x)
    points = np.union1d(old_points, after.cdf.x)
    old_least, old_most = _bounds(before, points)
    new_least, new_most = _bounds(after, points)
    fell, rose = old_least - new_most, new_least - old_most
    at = int(np.argmax(np.maximum(fell, rose)))
    if max(fell[at], rose[at]) <= 0:
        return float(points[at]), 0.0, 0.0
    if fell[at] > rose[at]:
        return float(points[at]), float(old_least[at]), float(new_most[at])
    return float(points[at]), float(old_most[at]), float(new_least[at])


def _bounds(
    column: ColumnSummary, points: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The least and the most that the share of values up to each point can be."""
    cdf, gap = column.cdf, column.cdf_gap
    assert cdf is not None
    if gap is None:
        gap = 0 if len(set(cdf.x)) >= column.distinct else _QUANTILE_STEP
    shares = np.clip([0.0, *cdf.y, 1.0], 0, 1)
    least = shares[np.searchsorted(cdf.x, points, side="right")]
    known = np.isin(points, cdf.x) | (points < cdf.x[0])
    following = shares[np.searchsorted(cdf.x, points, side="right") + 1]
    return least, np.where(known, least, np.minimum(following, least + gap))
