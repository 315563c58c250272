"""How much worse the winner does on held-out rows when one source column is shuffled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats.contingency import chi2_contingency, crosstab

from reporter.data.arrays import Floats, Ints
from reporter.data.dataset import Dataset
from reporter.data.splits import sample_rows
from reporter.evaluation.bootstrap import Weights
from reporter.evaluation.evaluation import Evaluation
from reporter.evaluation.formulas import WeightedCounts
from reporter.evaluation.metrics import MAE, RMSE, Metric
from reporter.evaluation.predictions import Predictions
from reporter.modeling.cross_validation import pooled
from reporter.modeling.encoders import Encoder
from reporter.modeling.predictor import CELLS_PER_CHUNK, Scorer
from reporter.modeling.screening import relation
from reporter.records import Importance
from reporter.runtime import Workers

MOST_COLUMNS = 60
MOST_SHUFFLES = 5
# Shuffled rows for each column. A small table is shuffled several times.
FEWEST_ROWS, MOST_ROWS, SHUFFLED_CELLS = 400, 5000, 24_000
RARE_ROWS = 30  # of the smallest class, where the table has them
CLEARLY = 5  # standard deviations of chi-squared
DRAWS = 60


@dataclass(frozen=True)
class PermutationImportance:
    metric: Metric
    columns: list[Importance]  # largest first
    skill_lost: float  # the share of the winner's skill that goes with the first
    damage: dict[str, float]  # for a number: what each adds to RMSE, in standard deviations
    note: str


@dataclass(frozen=True)
class FoldModels:
    """A model, and for each of its fits the rows that the fit has not seen."""

    scorers: Sequence[Scorer]
    unseen: Sequence[Ints]
    slow: bool = False


def shuffle_columns(
    dataset: Dataset, model: FoldModels, evaluation: Evaluation, workers: Workers
) -> PermutationImportance:
    selection, seed = evaluation.selection, evaluation.seed
    skill, metric = selection.skill, selection.metric
    # Shuffled rows are flagged at a cut-off, which a capacity or a column of values has not.
    uncut = evaluation.terms.asked and evaluation.winner.threshold is None
    if metric.one_sided or (metric.needs == "labels" and uncut):
        metric = skill.metric
    elif selection.heavy_tail:
        metric = MAE
    columns = _candidates(dataset, seed)
    enough = 0 if model.slow else SHUFFLED_CELLS // len(columns)
    if dataset.target.classes:
        enough = max(enough, RARE_ROWS * len(dataset) // max(dataset.target.class_rows.min(), 1))
    most = int(np.clip(enough, 2 * FEWEST_ROWS, MOST_ROWS)) // len(model.unseen) + 1
    tested = [rows[sample_rows(dataset.take(rows), most, seed)] for rows in model.unseen]
    distinct = sum(map(len, tested))
    shuffles = int(np.clip(-(-FEWEST_ROWS // distinct), 1, MOST_SHUFFLES))
    by_fold = [np.tile(rows, shuffles) for rows in tested]
    features = dataset.features_frame()
    tasks = [
        partial(_predict_shuffled, scorer, features.take(rows), columns, seed)
        for scorer, rows in zip(model.scorers, by_fold, strict=True)
    ]
    outputs = np.concatenate(list(workers(tasks)), axis=1)
    rows = np.concatenate(by_fold)
    intact, *shuffled = (pooled(model.scorers, dataset, by_fold, output) for output in outputs)

    by_column = dict(zip(columns, shuffled, strict=True))
    importance = _importance(metric, intact, by_column, Weights.bootstrap(rows, seed, DRAWS))
    skill_left = skill.of(by_column[importance[0].column]) / max(skill.of(intact), 1e-9)
    note = _note(distinct, sum(map(len, model.unseen)), len(columns), len(dataset.features))
    usual, spread = RMSE.value(intact), float(intact.truth.std()) or 1
    damage = {name: (RMSE.value(each) - usual) / spread for name, each in by_column.items()}
    return PermutationImportance(metric, importance, 1 - skill_left, damage, note)


def _importance(
    metric: Metric, intact: Predictions, shuffled: dict[str, Predictions], weights: Weights
) -> list[Importance]:
    """The first draw holds every row once, so one pass gives each score and its error."""
    weights = replace(weights, draws=np.vstack([np.ones(weights.blocks), weights.draws]))
    usual = metric.scores(WeightedCounts(intact, weights))
    importance = []
    for column, predictions in shuffled.items():
        loss, *draws = (
            usual - metric.scores(WeightedCounts(predictions, weights))
        ) * metric.direction
        value, spread = np.nan_to_num([loss, np.nanstd(draws)])
        importance.append(Importance(column=column, value=value, spread=spread))
    return sorted(importance, key=lambda entry: -entry.value)


def _predict_shuffled(
    model: Scorer, features: pd.DataFrame, columns: Sequence[str], seed: int
) -> Floats:
    """Predictions for the intact rows, then with each column shuffled, in as few calls as fit."""
    rng = np.random.default_rng(seed)
    rows = len(features)
    together = max(1, 4 * CELLS_PER_CHUNK // features.size)
    outputs = [model.output(features)]
    for start in range(0, len(columns), together):
        batch = columns[start : start + together]
        in_order = np.tile(np.arange(rows), len(batch))
        stacked = features.take(in_order)
        for place, column in enumerate(batch):
            order = in_order.copy()
            order[place * rows : (place + 1) * rows] = rng.permutation(rows)
            stacked[column] = features[column].array.take(order)
        outputs += np.split(model.output(stacked), len(batch))
    return np.stack(outputs)


def related_columns(dataset: Dataset, columns: Sequence[str], seed: int) -> list[str]:
    """Those that are clearly related to the target on their own, the most first."""
    sample = dataset.take(sample_rows(dataset, MOST_ROWS, seed))
    target = sample.target.values
    if not sample.target.classes:
        target = _bins(pd.Series(target))
    strength = {name: _association(_bins(sample.frame[name]), target) for name in columns}
    return sorted((n for n in columns if strength[n] > CLEARLY), key=lambda name: -strength[name])


def _candidates(dataset: Dataset, seed: int) -> list[str]:
    """All features, or in a wide table those most related to the target on their own."""
    if len(dataset.features) <= MOST_COLUMNS:
        return list(dataset.features)
    sample = dataset.take(sample_rows(dataset, MOST_ROWS, seed))
    texts = [
        name for name, kind in dataset.schema.only(dataset.features).kinds.items() if kind == "text"
    ]
    features = sample.features_frame().drop(columns=texts)
    ranked = relation(Encoder.learn(features, None), features, sample.target).index
    return [*texts, *ranked][:MOST_COLUMNS]


def _bins(values: "pd.Series[float]") -> Ints:
    if isinstance(values.dtype, pd.CategoricalDtype):
        return np.asarray(pd.factorize(values)[0] + 1)
    numbers = values.to_numpy().astype(float)
    known = np.sort(numbers[~np.isnan(numbers)])
    return np.searchsorted(known[len(known) // 8 :: len(known) // 4 + 1], numbers, side="right")


def _association(first: Ints, second: Ints) -> float:
    """Chi-squared in standard deviations above chance."""
    test = chi2_contingency(crosstab(first, second).count, correction=False)
    return float((test.statistic - max(1, test.dof)) / np.sqrt(2 * max(1, test.dof)))


def _note(rows: int, all_rows: int, columns: int, all_columns: int) -> str:
    sentences = []
    if rows < all_rows:
        sentences.append(f"Measured on {rows:,} of the held-out rows.")
    if columns < all_columns:
        sentences.append(
            f"Of {all_columns:,} columns, the {columns} most related to the target were shuffled."
        )
    return " ".join(sentences)
