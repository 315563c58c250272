"""Searches for arithmetic on a few columns that gives a numeric target."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reporter.data.arrays import Floats
from reporter.wording import quote

MOST_TERMS = 6
MOST_STEPS = 25
SEARCH_ROWS = 3000
SPARE_ROWS = 8  # rows beyond the number of terms, without which any numbers fit
UNEXPLAINED = 1e-4  # the most variance that rounding may leave
CLOSE, PAIR_GAINS, PAIR_ROWS = 0.01, 3, 50  # what a pair leaves; how many times less than one does


@dataclass(frozen=True)
class Formula:
    columns: list[str]
    text: str
    gap: float  # the most by which a row misses it, as it is written
    derived: str | None = None  # the term that was worked out from the target, if one was


def find_formula(numbers: pd.DataFrame, target: Floats) -> Formula | None:
    """A weighted sum, or a product of powers, which holds on every row up to rounding."""
    with np.errstate(all="ignore"):  # a candidate that overflows simply does not hold
        return _sum(numbers, target) or _product(numbers, target)


def close_pair(numbers: pd.DataFrame, target: Floats) -> list[str]:
    """Two columns that leave 1% of the target's variance, plainly or in logarithms."""
    rows = np.arange(0, len(target), 1 + len(target) // SEARCH_ROWS)
    plain = pd.DataFrame(np.column_stack([numbers.to_numpy(dtype=float)[rows], target[rows]]))
    if numbers.shape[1] < 2:
        return []
    for values in (plain, pd.DataFrame(np.log(plain.where(plain > 0)))):
        fewest = max(PAIR_ROWS, len(rows) // 2)
        matrix = values.corr(min_periods=fewest).to_numpy()
        alone, between = matrix[-1, :-1], matrix[:-1, :-1]
        with np.errstate(all="ignore"):
            added = (alone[:, None] - between * alone) ** 2 / (1 - between**2)
        together = np.where(np.abs(between) < 1 - 1e-9, alone**2 + added, np.nan)
        # Blanks make those figures rough, so the best few are fitted on their own rows.
        for place in np.argsort(-np.triu(np.nan_to_num(together), 1), axis=None)[:MOST_TERMS]:
            pair = list(divmod(int(place), len(alone)))
            known = values[[*pair, len(alone)]].dropna().to_numpy()
            if pair[0] < pair[1] and len(known) >= fewest and _leaves_little(known):
                return [str(numbers.columns[column]) for column in pair]
    return []


def _leaves_little(values: Floats) -> bool:
    """Of the last column, which neither of the two before it does alone."""
    values = _unit(values - values.mean(axis=0))
    terms, wanted = values[:, :2], values[:, 2]
    left = float(np.sum((wanted - terms @ np.linalg.lstsq(terms, wanted)[0]) ** 2))
    alone = float(1 - np.max((wanted @ terms) ** 2))
    return bool(wanted.any() and left <= CLOSE and alone >= max(PAIR_GAINS * left, CLOSE))


def _sum(numbers: pd.DataFrame, target: Floats) -> Formula | None:
    # A spreadsheet adds a blank as zero, or leaves the total blank.
    for values in [numbers] + [numbers.fillna(0)] * bool(numbers.isna().any(axis=None)):
        if not (columns := _explaining(values, target)):
            continue
        design = np.column_stack([values[columns], np.ones(len(target))])
        known = np.isfinite(design).all(axis=1)
        weights = _solve(design[known], target[known])
        rounding = np.abs(weights[:-1]) @ [_last_digit(column) for column in design.T[:-1]]
        if _holds(design @ weights, target, rounding):
            weights[-1] *= abs(weights[-1]) > 1e-3 * target.std()
            weights = np.array([float(f"{weight:.4g}") for weight in weights])
            terms = zip(weights, [*map(quote, columns), ""], strict=True)
            text = _written([term for term in terms if term[0]])
            return Formula(columns, text, _widest_gap(design @ weights, target))
    return None


def _product(numbers: pd.DataFrame, target: Floats) -> Formula | None:
    positive = target > 0
    values = numbers.to_numpy()[positive]
    logs = pd.DataFrame(np.log(np.where(values > 0, values, np.nan)), columns=numbers.columns)
    if positive.mean() < 0.5 or not (columns := _explaining(logs, np.log(target[positive]))):
        return None
    known = logs[columns].notna().all(axis=1).to_numpy()
    design = np.column_stack([logs[columns], np.ones(len(logs))])
    powers = np.round(2 * _solve(design[known], np.log(target[positive])[known])[:-1]) / 2
    product = np.prod(numbers[columns].to_numpy() ** powers, axis=1)
    usable = np.isfinite(product)
    factor = product[usable] @ target[usable] / (product[usable] @ product[usable])
    terms = numbers[columns].to_numpy()
    steps = np.abs(powers * [_last_digit(column) for column in terms.T] / terms)
    if not _holds(factor * product, target, np.nansum(steps, axis=1) * np.abs(factor * product)):
        return None
    text = f"{factor:.4g}"
    for power, name in sorted(zip(powers, columns, strict=True), key=lambda term: term[0] < 0):
        exponent = "" if abs(power) == 1 else f"^{abs(power):g}"
        text += f" {'×' if power > 0 else '÷'} {quote(name)}{exponent}"
    gap = _widest_gap(float(f"{factor:.4g}") * product, target)
    steps = np.column_stack([_last_digit(target) / np.abs(target), steps])
    derived = [None, *columns][_rounded_last(np.abs(factor * product / target - 1), steps)]
    return Formula(columns, text.removeprefix("1 × "), gap, derived)


def _rounded_last(gaps: Floats, steps: Floats) -> int:
    """Which column was worked out: the most finely written whose rounding explains the gaps.

    Gaps and last digits are shares of their values. The first column wins if none does better.
    """
    known = np.isfinite(gaps) & np.isfinite(steps).all(axis=1)
    explains = np.mean(gaps[known, None] <= steps[known] + 1e-6, axis=0) >= 0.95
    return int(np.where(explains, np.median(steps[known], axis=0), np.inf).argmin())


def _widest_gap(computed: Floats, target: Floats) -> float:
    """Rounded up to one digit."""
    gap = np.abs(computed - target)[np.isfinite(computed)].max()
    if gap <= 1e-9 * np.abs(target).max():
        return 0
    digit = 10 ** np.floor(np.log10(gap))
    return float(np.ceil(gap / digit - 1e-6) * digit)


def _explaining(numbers: pd.DataFrame, target: Floats) -> list[str]:
    """The few columns that leave nothing of the target, if there are such."""
    rows = np.arange(0, len(target), 1 + len(target) // SEARCH_ROWS)
    values = numbers.to_numpy()[rows]
    blank = np.isnan(values)
    # The fullest columns, for as long as enough rows are complete in all of them.
    fullest = np.argsort(blank.sum(axis=0), kind="stable")
    complete = ~np.logical_or.accumulate(blank[:, fullest], axis=1)
    usable = fullest[complete.sum(axis=0) >= min(len(rows), max(30, len(rows) // 20))]
    if not len(usable):
        return []
    known = complete[:, len(usable) - 1]
    values, wanted = values[known][:, usable], target[rows][known]
    chosen = _select(_unit(values - values.mean(axis=0)), _unit(wanted - wanted.mean()))
    if len(chosen) > MOST_TERMS:
        return []
    return [str(numbers.columns[place]) for place in sorted(usable[chosen])]


def _select(values: Floats, wanted: Floats) -> list[int]:
    """Adds the column that explains most of what is left, then drops those not needed."""
    chosen: list[int] = []
    rest, residual = values.copy(), wanted
    for _ in range(min(MOST_STEPS, (len(wanted) - SPARE_ROWS) // 2)):
        lengths = np.einsum("ij,ij->j", rest, rest)
        gains = np.where(lengths > 1e-12, (residual @ rest) ** 2 / np.maximum(lengths, 1e-12), 0)
        if gains.max() < 1e-14:
            break
        chosen.append(int(gains.argmax()))
        direction = _unit(rest[:, chosen[-1]])
        rest -= np.outer(direction, direction @ rest)
        residual = residual - direction * (direction @ residual)
    least = float(residual @ residual)
    if least > UNEXPLAINED:
        return []
    for column in chosen[::-1]:
        others = [other for other in chosen if other != column]
        fitted = values[:, others] @ _solve(values[:, others], wanted) if others else 0
        if np.sum((wanted - fitted) ** 2) <= 3 * least + 1e-12:
            chosen = others
    return chosen


def _unit(values: Floats) -> Floats:
    length = np.linalg.norm(values, axis=0)
    return np.asarray(values / np.where((length > 0) & np.isfinite(length), length, np.inf))


def _solve(design: Floats, target: Floats) -> Floats:
    scale = np.abs(design).max(axis=0)
    return np.asarray(np.linalg.lstsq(design / scale, target)[0] / scale)


def _last_digit(values: Floats) -> float:
    """The size of the last decimal place that the values are written to."""
    known = values[np.isfinite(values)]
    steps = (10.0**-places for places in range(9))
    return next((s for s in steps if np.allclose(known / s, np.round(known / s), 0, 1e-4)), 0.0)


def _holds(computed: Floats, target: Floats, rounding: Floats | float) -> bool:
    """On every row that has the terms, within what the rounding of terms and target explains."""
    known, gaps = np.isfinite(computed), np.abs(computed - target)
    allowed = rounding + 2 * _last_digit(target) + 1e-6 * (target.std() + np.abs(target))
    small = np.mean(gaps[known] ** 2) < UNEXPLAINED * target.var()
    return bool(known.mean() >= 0.5 and (gaps <= allowed)[known].all() and small)


def _written(terms: list[tuple[float, str]]) -> str:
    text = ""
    for weight, name in sorted(terms, key=lambda term: (not term[1], term[0] < 0)):
        size = f"{abs(weight):.4g}"
        term = size if not name else name if size == "1" else f"{size} × {name}"
        text += f" {'+' if weight > 0 else '−'} {term}"
    return text.removeprefix(" + ").strip()
