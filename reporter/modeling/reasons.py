"""Why a row got its score: how far each of its values moves it, beside the column's usual ones.

On the log-odds scale for classes. The other columns are held as they are.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from reporter.data.arrays import Floats, Ints
from reporter.data.table import Table
from reporter.modeling.predictor import Predictor
from reporter.wording import printable, shorten

REASONS = 3
USUAL_VALUES = 4
ROWS_FOR_ALL_FITS = 300  # on more, fewer of the folds' models are asked
NEGLIGIBLE = 0.05  # of the row's largest push


@dataclass(frozen=True)
class Background:
    """A few values that stand for a column, and the share of rows that each stands for."""

    column: str
    values: Any  # numbers or moments; or labels, where "" is a blank
    shares: Floats

    @classmethod
    def of(cls, values: pd.Series, *, is_text: bool) -> "Background":
        name = str(values.name)
        if is_text:
            return cls(name, [""], np.ones(1))
        if values.dtype == "category":
            rows = values.value_counts(dropna=False).head(USUAL_VALUES)
            rows = rows[rows > 0]
            labels = [label if isinstance(label, str) else "" for label in rows.index]
            return cls(name, labels, rows.to_numpy() / rows.sum())
        ordered = np.sort(values.to_numpy())
        middles = ((np.arange(USUAL_VALUES) + 0.5) / USUAL_VALUES * len(ordered)).astype(int)
        distinct, times = np.unique(ordered[middles], return_counts=True)
        return cls(name, distinct, times / USUAL_VALUES)

    def filled(self, features: pd.DataFrame, model: Predictor) -> Iterator[pd.DataFrame]:
        """The rows with each value in turn. `features` has the words' scores in place of texts."""
        for value in self.values:
            frame = features.copy(deep=False)
            if self.column not in features:
                words = next(each for each in model.words.models if each.column == self.column)
                frame[words.outputs] = 0.0
            elif isinstance(value, str):
                codes = np.full(len(frame), 0 if value else -1)
                frame[self.column] = pd.Categorical.from_codes(codes, pd.Index([value]))
            else:
                frame[self.column] = np.full(len(frame), value)
            yield frame


@dataclass(frozen=True)
class Explainer:
    fits: list[Predictor]
    backgrounds: list[Background]  # of the leading columns
    middle: float  # the mean prediction
    most: int = REASONS
    negligible: float = NEGLIGIBLE
    rows_for_all_fits: int = ROWS_FOR_ALL_FITS

    def reasons(
        self, table: Table, rows: Ints, sides: Ints, each: Callable[..., Iterable[Floats]] = map
    ) -> list[Any]:
        """A column for each rank. `sides` is the class to explain, or for a number 1 for high."""
        features = table.frame[list(self.fits[0].schema.columns)].take(rows)
        fits = self.fits[: max(1, len(self.fits) * self.rows_for_all_fits // (len(rows) or 1))]
        pushes = np.zeros((len(rows), len(self.backgrounds)))
        for fit in fits if len(rows) else ():
            scored = fit.words.attach(features)
            own = _leaning(fit, scored, sides)
            without = each(partial(_without, fit, scored, sides), self.backgrounds)
            pushes += own[:, None] - np.column_stack(list(without))
        order = np.argsort(-pushes, axis=1, kind="stable")[:, : self.most]
        sizes = np.take_along_axis(pushes, order, axis=1)
        order[sizes <= np.maximum(self.negligible * sizes[:, :1], 1e-9)] = -1
        texts = np.full((len(table.frame), self.most), None, dtype=object)
        for place, usual in enumerate(self.backgrounds):
            found, ranks = np.nonzero(order == place)
            cells: Any = table.as_typed(usual.column)[rows[found]] if len(found) else []
            texts[rows[found], ranks] = [_sentence(usual.column, cell) for cell in cells]
        return [pd.Categorical(column) for column in texts.T]


def _leaning(fit: Predictor, features: pd.DataFrame, sides: Ints) -> Floats:
    output = fit.uncalibrated(features)
    if output.ndim == 2:
        output, sides = output[np.arange(len(output)), sides], np.ones_like(sides)
    if fit.trained.kind == "probability":
        output = special.logit(0.001 + 0.998 * output)
    return np.asarray(output * (2 * sides - 1))


def _without(fit: Predictor, features: pd.DataFrame, sides: Ints, usual: Background) -> Floats:
    leanings = [_leaning(fit, f, sides) for f in usual.filled(features, fit)]
    return np.asarray(usual.shares @ np.array(leanings))


def _sentence(column: str, cell: object) -> str:
    return f"{printable(column)} is {shorten(cell, 60) if isinstance(cell, str) else 'blank'}"
