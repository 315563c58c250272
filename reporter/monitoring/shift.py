"""Columns in which some rows differ from others, by more than chance and enough to matter."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reporter.data import names
from reporter.data.privacy import rounded
from reporter.data.profile import MOST_LEVELS
from reporter.monitoring.significance import Gap, Shares, real
from reporter.records import (
    ColumnSummary,
    Drift,
    Finding,
    Move,
    TableSummary,
)
from reporter.wording import exactly, listing, numbers_apart, percent, quote

FALSE_DISCOVERY_RATE = 0.01
SMALLEST_EFFECT = 0.2
SMALLEST_GAP = 0.02
TARGET_SCALE = 0.5  # of those two
FEWEST_TO_BREAK = 20
MOST_PAIRS = 400  # of an old and a new name, that are tried for a column that also moved
TENFOLD = 0.87  # as a logarithm, less what chance may take off it

HOLDS = {"number": "numbers", "date": "dates", "category": "text", "text": "text"}
# Summaries without `cdf_gap` hold every 2.5th percentile, unrounded.
_QUANTILE_STEP = 0.025


@dataclass(frozen=True)
class _Pair:
    """One column in two tables."""

    before: ColumnSummary
    after: ColumnSummary
    tables: tuple[TableSummary, TableSummary]
    is_target: bool

    @property
    def rows(self) -> tuple[int, int]:
        return self.tables[0].rows, self.tables[1].rows

    @property
    def filled(self) -> tuple[int, int]:
        return self.rows[0] - self.before.missing, self.rows[1] - self.after.missing

    @property
    def other_kind(self) -> Move | None:
        held, holds = HOLDS[self.before.kind], HOLDS[self.after.kind]
        return Move(measure="kind", before=held, now=holds) if held != holds else None

    def shares(self, before: float, after: float, rows: tuple[int, int]) -> Shares:
        units = (min(n, table.units or n) for n, table in zip(rows, self.tables, strict=True))
        return Shares(before, after, *units)

    def gap_among_filled(self, shares: Shares, p_value: float, move: Move) -> Gap:
        """A share that moved only because other values turned blank, or were filled in, is none."""
        before, after = (filled / rows for filled, rows in zip(self.filled, self.rows, strict=True))
        in_all_rows = abs(shares.after * after - shares.before * before)
        if not self.is_target and in_all_rows < shares.gap * min(before, after) / 2:
            return Gap(1, 0, (self.after.name, move))
        blanks = move.measure != "mean" and min(before, after) < 1
        return self.gap(shares, p_value, move.model_copy(update={"of_filled": blanks}))

    def gap(self, shares: Shares, p_value: float, move: Move) -> Gap:
        scale = TARGET_SCALE if self.is_target else 1
        size = (shares.gap >= SMALLEST_GAP * scale) * shares.effect / (SMALLEST_EFFECT * scale)
        return Gap(p_value, size, (self.after.name, move))


def compare(
    reference: TableSummary, rows: TableSummary, target: str = "", labels: Collection[str] = ()
) -> list[Drift]:
    """The columns of both that have shifted: broken ones first, then the largest moves.

    `labels` say which row, whose or when, so new values are to be expected in them.
    """
    old = {column.name: column for column in reference.columns}
    pairs = [
        _Pair(old[column.name], column, (reference, rows), column.name == target)
        for column in rows.columns
        if column.name in old
    ]
    # The target's blanks are only outcomes that are still to come.
    gaps = [_of_blanks(pair) for pair in pairs if not pair.is_target]
    pairs = [pair for pair in pairs if pair.after.name not in labels]
    gaps += [gap for pair in pairs for gap in _of_contents(pair)]
    moves: dict[str, list[Move]] = {}
    for gap in sorted(real(*gaps, level=FALSE_DISCOVERY_RATE), key=lambda gap: -gap.size):
        moves.setdefault(gap.subject[0], []).append(gap.subject[1])
    broken = {
        pair.after.name: drift_of(pair.after.name, [move], broken=True)
        for pair in pairs
        if (move := _breakage(pair, alone=moves.keys() <= {pair.after.name, target}))
    }
    return [*broken.values(), *(drift_of(n, each) for n, each in moves.items() if n not in broken)]


def renamed(reference: TableSummary, rows: TableSummary) -> dict[str, str]:
    """New names by old. A column that came holds what one that went did, and no other does."""
    old, new = ({c.name: c for c in table.columns} for table in (reference, rows))
    gone, come = ([n for n in own if n not in other] for own, other in ((old, new), (new, old)))

    def alike(before: ColumnSummary, after: ColumnSummary) -> bool:
        pair = _Pair(before, after, (reference, rows), is_target=False)
        gaps = [_of_blanks(pair), *_of_contents(pair)]
        return before.kind == after.kind and not real(*gaps, level=FALSE_DISCOVERY_RATE)

    # Of as many that went as came, each may have taken the place of one.
    places = dict(zip(gone, come, strict=True)) if len(gone) == len(come) else {}
    found = {}
    for name in gone:
        in_place = name in places and list(old).index(name) == list(new).index(places[name])
        if in_place and alike(old[name], new[places[name]]):
            found[name] = places[name]
        elif (old[name].cdf or old[name].levels) and len(gone) * len(come) <= MOST_PAIRS:
            matches = [
                n for n in come if (new[n].cdf or new[n].levels) and alike(old[name], new[n])
            ]
            found |= {name: matches[0]} if len(matches) == 1 else {}
    claims = Counter(found.values())
    return {name: now for name, now in found.items() if claims[now] == 1}


def drift_of(column: str, moves: list[Move], *, broken: bool = False) -> Drift:
    return Drift(column=column, text=" ".join(map(_sentence, moves)), moves=moves, broken=broken)


def rows_differ(drift: list[Drift], title: str, source: str, consequence: str) -> list[Finding]:
    """For rows that are held against those that a model learned from."""
    columns = listing([f"{quote(d.column)} ({d.text[0].lower()}{d.text[1:-1]})" for d in drift], 3)
    finding = Finding(
        code="new_rows_differ",
        severity="warning",
        columns=[each.column for each in drift],
        title=title,
        text=f"In {source}, {columns} {'are' if drift[1:] else 'is'} unlike the table that the "
        f"model learned from, {consequence}.",
    )
    return [finding] if drift else []


def _breakage(pair: _Pair, *, alone: bool) -> Move | None:
    """What no change in the world explains: a tenfold scale, another kind, or mostly blanks.

    `alone` is whether every other column is as it was.
    """
    before, after = pair.before, pair.after
    if min(pair.rows) < FEWEST_TO_BREAK:
        return None
    blanks: Move = _of_blanks(pair).subject[1]
    old, new = float(blanks.before), float(blanks.now)
    if not pair.is_target and old < 0.5 < new and new - old >= 0.3:
        return blanks
    if min(pair.filled) < FEWEST_TO_BREAK:
        return None
    if pair.other_kind:
        return pair.other_kind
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


def _sentence(move: Move) -> str:
    if move.measure == "name":
        return f"Renamed from {quote(str(move.before))}."
    if isinstance(move.before, str) or isinstance(move.now, str):
        return f"Held {move.before}, and now holds {move.now}."
    went = "rose" if move.now > move.before else "fell"
    if move.measure == "presence":
        return "New in the data." if move.now else "No longer in the data."
    if move.measure in ("scale", "mean"):
        before, now = numbers_apart(move.before, move.now)
        what = "Mean" if move.measure == "mean" else "Its typical size"
        return f"{what} {went} from {before} to {now}."
    what = "Blanks" if move.at is None else quote(str(move.at))
    if isinstance(move.at, float):
        what = f"Values above {exactly(move.at)}"
    rows = "the rows that have a value" if move.of_filled else "rows"
    return f"{what} {went} from {percent(move.before)} to {percent(move.now)} of {rows}."


def _of_blanks(pair: _Pair) -> Gap:
    before, after = pair.before.missing / pair.rows[0], pair.after.missing / pair.rows[1]
    shares = pair.shares(before, after, pair.rows)
    return pair.gap(shares, shares.p_value(), Move(measure="blanks", before=before, now=after))


def _of_contents(pair: _Pair) -> Iterator[Gap]:
    before, after = pair.before, pair.after
    if not all(pair.filled):
        return
    if pair.other_kind:
        yield Gap(0, subject=(after.name, pair.other_kind))
    elif after.kind == "number" and not _moves_on(pair):
        yield from _of_numbers(pair)
    elif before.levels and after.levels and not _moves_on(pair):
        yield from _of_levels(pair)


def _moves_on(pair: _Pair) -> bool:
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


def _of_numbers(pair: _Pair) -> Iterator[Gap]:
    before, after = pair.before, pair.after
    if (widest := widest_gap(before, after)) is None:
        return
    value, share_before, share_after = widest
    above = pair.shares(1 - share_before, 1 - share_after, pair.filled)
    move = Move(measure="share_above", at=value, before=above.before, now=above.after)
    old, new = before.mean or 0, after.mean or 0
    if old != new and abs(new - old) >= 0.2 * (before.sd or 0):
        move = Move(measure="mean", before=old, now=new)
    yield pair.gap_among_filled(above, above.p_value_of_widest(), move)


def _of_levels(pair: _Pair) -> Iterator[Gap]:
    """The level that moved most surely, allowing for having looked at all of them."""
    before, after, rows = pair.before.levels, pair.after.levels, pair.filled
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
        tests.append(pair.gap_among_filled(shares, min(1.0, looks * shares.p_value()), move))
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
