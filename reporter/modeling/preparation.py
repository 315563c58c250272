"""Imputing, scaling and encoding, learned from one fold's training rows.

scikit-learn's ColumnTransformer does the same, but costs more per call than a small table's fit.
"""

import calendar
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from reporter.data.arrays import Floats, Ints, Mask

# "wide" has a column for each level; "compact", for ensembles of trees, one code for each category.
Layout = Literal["wide", "compact", "raw"]

MOST_CODES = 250  # boosting takes at most 255 levels
MOST_INDICATORS = 50
INDICATOR_BUDGET = 400
# Keeps float32 arithmetic finite, whatever a later row holds.
MOST_DEVIATIONS = 1e6
# Over less time, a month cannot be told from the trend, and spoils a forecast.
SEASONS = pd.Timedelta(days=540)


@dataclass(frozen=True)
class Term:
    """What one column of the wide layout stands for."""

    column: str
    part: str = ""  # of a date
    level: str | None = None
    blank: bool = False
    centre: float = 0
    scale: float = 1
    rows: int = 0  # of a level
    is_date: bool = False  # in days since 1970

    @property
    def is_indicator(self) -> bool:
        return self.blank or self.level is not None


@dataclass(frozen=True)
class _Category:
    column: str
    part: str
    levels: "pd.Index[str]"  # most common first
    rows: Ints  # for each code

    def codes(self, values: "pd.Categorical[str]") -> Ints:
        """0 for a rare or unseen level, 1 for a blank, then the levels."""
        position = self.levels.get_indexer(values.categories)
        return np.asarray(np.append(np.where(position < 0, 0, position + 2), 1)[values.codes])


class Preparation:
    def __init__(self, frame: pd.DataFrame) -> None:
        kinds = frame.dtypes
        self._categorical = [
            n for n, kind in kinds.items() if isinstance(kind, pd.CategoricalDtype)
        ]
        self._dates = [name for name, kind in kinds.items() if kind.kind == "M"]
        self._numeric = [name for name, kind in kinds.items() if kind.kind == "f"]
        self._seasonal = {
            name for name in self._dates if frame[name].max() - frame[name].min() > SEASONS
        }
        self._learn_numbers(self._numbers(frame))
        self._categories = [_learn_category(*field) for field in self._category_fields(frame)]
        self._indicators = int(
            np.clip(INDICATOR_BUDGET // max(1, len(self._categories)), 8, MOST_INDICATORS)
        )

    def _learn_numbers(self, numbers: Floats) -> None:
        blank = np.isnan(numbers)
        self._with_blanks = blank.any(axis=0)
        self._centre = np.nan_to_num(np.nanmedian(numbers, axis=0))
        filled = np.where(blank, self._centre, numbers) - self._centre
        deviation = filled.std(axis=0)
        self._scale = np.where((deviation > 0) & np.isfinite(deviation), deviation, np.inf)
        # One wild value would squeeze the rest below the resolution at which trees split.
        typical = np.median(np.abs(filled), axis=0)
        self._typical = np.where(typical > 0, typical, self._scale)

    def _numbers(self, frame: pd.DataFrame) -> Floats:
        days = [(frame[name] - pd.Timestamp(0)) / pd.Timedelta(days=1) for name in self._dates]
        return np.column_stack([frame[self._numeric].to_numpy(dtype=float), *days])

    def _category_fields(
        self, frame: pd.DataFrame
    ) -> Iterator[tuple[str, str, "pd.Categorical[str]"]]:
        for name in self._categorical:
            yield str(name), "", pd.Categorical(frame[name])
        for name in self._dates:
            dates = frame[name].dt
            for part, number, labels in [
                ("month", dates.month - 1, calendar.month_name[1:]),
                ("weekday", dates.day_of_week, calendar.day_name[:]),
                ("hour", dates.hour, [f"{hour}:00" for hour in range(24)]),
            ]:
                if part == "month" and name not in self._seasonal:
                    continue
                codes = number.fillna(-1).to_numpy(dtype=int)
                yield str(name), part, pd.Categorical.from_codes(codes, pd.Index(labels))

    def transform(self, frame: pd.DataFrame, layout: Layout) -> Floats:
        numbers = self._numbers(frame)
        blank = np.isnan(numbers)
        numbers -= self._centre
        numbers[blank] = 0
        numbers /= self._scale if layout == "wide" else self._typical
        limit = MOST_DEVIATIONS if layout == "wide" else MOST_DEVIATIONS**3
        parts = [np.clip(numbers, -limit, limit, out=numbers), blank[:, self._with_blanks]]
        for category, (_, _, values) in zip(
            self._categories, self._category_fields(frame), strict=True
        ):
            codes = category.codes(values)[:, None]
            parts.append(codes == self._indicated(category) if layout == "wide" else codes)
        return np.concatenate(parts, axis=1, dtype=np.float32, casting="unsafe")

    def _indicated(self, category: _Category) -> Ints:
        if np.count_nonzero(category.rows) < 2 and category.part:  # dates that have no time of day
            return np.arange(0)
        return np.arange(
            1 if category.rows[1] else 2, 2 + min(len(category.levels), self._indicators)
        )

    def unordered(self) -> Mask:
        """The columns of the compact layout whose codes have no order."""
        numbers = np.zeros(len(self._centre) + self._with_blanks.sum(), dtype=bool)
        return np.append(numbers, [len(c.levels) > 2 for c in self._categories]).astype(bool)

    def terms(self) -> list[Term]:
        names = [*self._numeric, *self._dates]
        terms = [
            Term(str(name), centre=centre, scale=scale, is_date=name in self._dates)
            for name, centre, scale in zip(names, self._centre, self._scale, strict=True)
        ]
        terms += [
            Term(str(names[place]), blank=True) for place in np.flatnonzero(self._with_blanks)
        ]
        for category in self._categories:
            for code in self._indicated(category):
                level = None if code == 1 else category.levels[code - 2]
                terms.append(
                    Term(category.column, category.part, level, code == 1, rows=category.rows[code])
                )
        return terms


def _learn_category(column: str, part: str, values: "pd.Categorical[str]") -> _Category:
    counts = np.bincount(values.codes.astype(int) + 1, minlength=1)
    blanks, rows = counts[0], counts[1:]
    # By name among equals, so that the order in which a reader met the levels does not matter.
    repeated = np.flatnonzero(rows > 1)
    names = np.asarray(values.categories[repeated], dtype=str)
    order = np.lexsort((names, -rows[repeated]))[:MOST_CODES]
    return _Category(
        column,
        part,
        pd.Index(names[order].tolist(), dtype=object),
        np.append([0, blanks], rows[repeated][order]),
    )
