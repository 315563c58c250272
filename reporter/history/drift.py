"""Columns whose values differ from the previous run's, by more than chance and enough to matter."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import compress

from scipy.stats import false_discovery_control

from reporter.data import names
from reporter.data.profile import MOST_LEVELS
from reporter.history.distributions import Shares, widest_gap
from reporter.records import ColumnSummary, DataSummary, Drift, RunResult
from reporter.wording import number, percent, quote

FALSE_DISCOVERY_RATE = 0.05
SMALLEST_EFFECT = 0.2
SMALLEST_TARGET_EFFECT = 0.1
SMALLEST_GAP = 0.02

_HOLDS = {"number": "numbers", "date": "dates", "category": "text", "text": "text"}


@dataclass(frozen=True)
class _Move:
    column: str
    text: str
    p_value: float = 0.0
    size: float = float("inf")  # in smallest effects that matter


@dataclass(frozen=True)
class _Pair:
    """One column in two runs."""

    before: ColumnSummary
    after: ColumnSummary
    rows_before: int
    rows_after: int
    smallest_effect: float

    @property
    def filled(self) -> tuple[int, int]:
        return self.rows_before - self.before.missing, self.rows_after - self.after.missing

    def move(self, shares: Shares, p_value: float, text: str) -> _Move:
        enough = shares.gap >= SMALLEST_GAP * self.smallest_effect / SMALLEST_EFFECT
        return _Move(self.after.name, text, p_value, enough * shares.effect / self.smallest_effect)


def find_drift(current: RunResult, previous: RunResult) -> list[Drift]:
    """The target first, then the largest moves."""
    moves = [*_of_layout(current.data, previous.data), *_of_values(current, previous)]
    discovered = false_discovery_control([move.p_value for move in moves]) <= FALSE_DISCOVERY_RATE
    found = [move for move in compress(moves, discovered) if move.size >= 1]
    found.sort(key=lambda move: (move.column != current.data.target, -move.size))
    texts: dict[str, list[str]] = {}
    for move in found:
        texts.setdefault(move.column, []).append(move.text)
    return [Drift(column=column, text=" ".join(parts)) for column, parts in texts.items()]


def _of_layout(now: DataSummary, then: DataSummary) -> Iterator[_Move]:
    new, old = (dict.fromkeys(c.name for c in data.columns) for data in (now, then))
    yield from (_Move(name, "No longer in the data.") for name in old if name not in new)
    yield from (_Move(name, "New in the data.") for name in new if name not in old)


def _of_values(current: RunResult, previous: RunResult) -> Iterator[_Move]:
    now, then = current.data, previous.data
    old_columns = {column.name: column for column in then.columns}
    for column in now.columns:
        name, is_target = column.name, column.name == now.target
        if name not in old_columns or (name in now.excluded and name in then.excluded):
            continue
        smallest = SMALLEST_TARGET_EFFECT if is_target else SMALLEST_EFFECT
        pair = _Pair(old_columns[name], column, then.rows_read, now.rows_read, smallest)
        yield _of_blanks(pair)
        if not all(pair.filled) or _labels_rows(name, current) or _labels_rows(name, previous):
            continue
        if name == now.target == then.target and now.class_rows and then.class_rows:
            rows = sum(then.class_rows), sum(now.class_rows)
            yield from _of_levels(pair, _classes(then), _classes(now), rows)
        else:
            yield from _of_contents(pair)


def _labels_rows(name: str, run: RunResult) -> bool:
    """Columns that say which row, whose or when are expected to hold new values."""
    split_by = (run.validation.group, run.validation.time)
    return name in split_by or run.data.excluded.get(name) == "identifier"


def _classes(data: DataSummary) -> dict[str, int]:
    return dict(zip(data.classes or [], data.class_rows or [], strict=True))


def _of_blanks(pair: _Pair) -> _Move:
    before, after = pair.before.missing / pair.rows_before, pair.after.missing / pair.rows_after
    shares = Shares(before, after, pair.rows_before, pair.rows_after)
    return pair.move(shares, shares.p_value(), f"Blanks {_went(shares)} of rows.")


def _of_contents(pair: _Pair) -> Iterator[_Move]:
    before, after = pair.before, pair.after
    if _HOLDS[before.kind] != _HOLDS[after.kind]:
        yield _Move(after.name, f"Held {_HOLDS[before.kind]}, and now holds {_HOLDS[after.kind]}.")
    elif after.kind == "number" and not _moves_on(pair):
        yield from _of_numbers(pair)
    elif before.levels and after.levels and not _moves_on(pair):
        yield from _of_levels(pair, before.levels, after.levels, pair.filled)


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


def _of_numbers(pair: _Pair) -> Iterator[_Move]:
    before, after = pair.before, pair.after
    if (widest := widest_gap(before, after)) is None:
        return
    value, share_before, share_after = widest
    above = Shares(1 - share_before, 1 - share_after, *pair.filled)
    text = f"Values above {number(value)} {_went(above)} of rows."
    if before.mean is not None and after.mean is not None:
        old_mean, new_mean = number(before.mean), number(after.mean)
        if old_mean != new_mean and abs(after.mean - before.mean) >= 0.2 * (before.sd or 0):
            direction = "rose" if after.mean > before.mean else "fell"
            text = f"Mean {direction} from {old_mean} to {new_mean}."
    yield pair.move(above, above.p_value_of_widest(), text)


def _of_levels(
    pair: _Pair, before: Mapping[str, int], after: Mapping[str, int], rows: tuple[int, int]
) -> Iterator[_Move]:
    """The level that moved most surely, allowing for having looked at all of them."""
    spellings = {level.casefold(): level for level in (*before, *after)}
    old, new = ({level.casefold(): n for level, n in side.items()} for side in (before, after))
    looks = len(spellings) if len(spellings) > 2 else 1
    moves = []
    for key, level in spellings.items():
        # A level that one summary does not list is taken as close to the other as it can be.
        old_share = old[key] / rows[0] if key in old else _most_unlisted(before, rows[0])
        new_share = new[key] / rows[1] if key in new else _most_unlisted(after, rows[1])
        shares = Shares(
            old_share if key in old else min(old_share, new_share),
            new_share if key in new else min(old_share, new_share),
            *rows,
        )
        text = f"{quote(level)} {_went(shares)} of rows."
        moves.append(pair.move(shares, min(1.0, looks * shares.p_value()), text))
    # Of two classes, the one of interest is listed last.
    yield min(reversed(moves), key=lambda move: (move.size < 1, float(f"{move.p_value:.6g}")))


def _most_unlisted(levels: Mapping[str, int], rows: int) -> float:
    """A short list lacks only private levels, and those can be of any size."""
    rest = max(0, rows - sum(levels.values()))
    return (min(rest, *levels.values()) if len(levels) >= MOST_LEVELS else rest) / rows


def _went(shares: Shares) -> str:
    direction = "rose" if shares.after > shares.before else "fell"
    return f"{direction} from {percent(shares.before)} to {percent(shares.after)}"
