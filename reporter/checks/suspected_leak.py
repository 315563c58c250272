"""A column that all but gives the answer, and without which the model is far worse."""

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from reporter.checks.check import PASSED, Answer, Reply, declare
from reporter.checks.refitter import CANNOT_RETEST, LEADING_COLUMNS, Refitter, doubt_as_leak
from reporter.checks.restating import often_restates
from reporter.data.arrays import Numbers
from reporter.data.clocks import find_clocks
from reporter.data.identifiers import MANY_VALUES
from reporter.evaluation.predictions import Predictions
from reporter.modeling.predictor import TrainedEstimator
from reporter.modeling.splits import Split, possible_splits
from reporter.modeling.words import learn_words
from reporter.records import OutputKind

SKILL_ALONE = 0.9
# A second column this good would hide the first, so they are taken away together.
SKILL_OF_A_TWIN = 0.95
SKILL_OF_A_NEAR_COPY = 0.97
SHORTFALL_GROWS = 3
ONE_SIDED = 0.25  # the share of its class that has such an amount
# Any shortfall is triple a perfect score's, so it must also be large enough to matter.
SMALLEST_LOSS, SMALLEST_LOSS_OF_A_NEAR_COPY = 0.1, 0.03


@declare("suspected_leak", "Does one column all but give the answer?", needs_signal=True)
def check(refitter: Refitter) -> Reply:
    if len(refitter.dataset.features) < 2:
        return Answer(not_applicable="There is only one column to predict from.")
    texts = [name for name in refitter.open_columns() if refitter.dataset.kinds[name] == "text"]
    sample = refitter.sample
    telling = [name for name in texts if often_restates(sample.frame[name], sample.target)]
    if telling and (retest := refitter.without(*telling)):
        return doubt_as_leak(refitter, telling, retest, "Its text often names the outcome")
    if refitter.evaluation.selection.skill_value < SKILL_ALONE - 0.1:
        return _one_sided(refitter)
    splits = possible_splits(refitter.sample, refitter.plan)
    # Series and years are known beforehand, and a date that gives an amount away is a trend.
    dataset = refitter.dataset
    dates_count = bool(dataset.target.classes)
    clocks = [n for n in find_clocks(dataset) if not (dates_count and dataset.kinds[n] == "date")]
    known = {dataset.time, *dataset.series, *clocks}
    columns = [name for name in refitter.open_columns() if name not in known]
    leading = {name: _skill_alone(refitter, splits, name) for name in columns[:LEADING_COLUMNS]}
    if not (strong := [name for name, skill in leading.items() if skill >= SKILL_ALONE]):
        return _one_sided(refitter)
    doubted = [max(strong, key=leading.__getitem__)]
    near_copy = leading[doubted[0]] >= SKILL_OF_A_NEAR_COPY
    if leading[doubted[0]] >= SKILL_OF_A_TWIN:
        others = (name for name in columns if name not in doubted)
        twins = [name for name in others if _skill_alone(refitter, splits, name) >= SKILL_OF_A_TWIN]
        # Where most columns are that good, the task is simply easy.
        doubted += twins if len(twins) + 1 < len(columns) / 2 else []
    if (retest := refitter.without(*doubted)) is None:
        return Answer(not_applicable=CANNOT_RETEST)
    far_worse = retest.shortfall_growth >= SHORTFALL_GROWS
    smallest = SMALLEST_LOSS_OF_A_NEAR_COPY if near_copy else SMALLEST_LOSS
    if not far_worse or retest.usual_skill - retest.skill < smallest:
        return PASSED
    seen = f"{'Each' if doubted[1:] else 'It'} predicts the outcome almost perfectly on its own"
    return doubt_as_leak(refitter, doubted, retest, seen)


def _one_sided(refitter: Refitter) -> Reply:
    """Amounts that only one class ever has, such as what was recovered after a default."""
    dataset, truth = refitter.dataset, refitter.dataset.target.values

    def is_one_sided(values: "pd.Series[float]") -> bool:
        if values.dtype != float or values.nunique() < MANY_VALUES:
            return False
        classes = truth[values.fillna(0) != 0]
        share = len(classes) / np.count_nonzero(truth == classes[0])
        return bool(np.ptp(classes) == 0 and share >= ONE_SIDED)

    candidates = refitter.open_columns() if dataset.target.task == "binary" else []
    columns = [name for name in candidates if is_one_sided(dataset.frame[name])]
    if not (columns and (retest := refitter.without(*columns)) and retest.errors_multiply):
        return PASSED
    seen = f"Only one class ever has a value in {'each' if columns[1:] else 'it'}"
    return doubt_as_leak(refitter, columns, retest, seen)


def _skill_alone(refitter: Refitter, splits: list[Split], name: str) -> float:
    """The held-out skill of a small tree on this column, blanks included."""
    dataset = refitter.sample
    truth, classes = dataset.target.values, len(dataset.target.classes)
    inputs: Numbers = pd.factorize(dataset.frame[name], sort=True)[0][:, None]
    if dataset.kinds[name] == "text":
        inputs = learn_words(dataset.frame[name], dataset.target, splits)[1]
    tree_class = DecisionTreeClassifier if classes else DecisionTreeRegressor
    kind: OutputKind = "probability" if classes else "value"
    outputs = []
    for split in splits:
        tree = tree_class(min_samples_leaf=max(3, len(split.train) // 200), max_leaf_nodes=64)
        tree.fit(inputs[split.train], truth[split.train])
        outputs.append(TrainedEstimator(tree, "", kind).output(inputs[split.test], classes))
    rows = np.concatenate([split.test for split in splits])
    fold = np.repeat(np.arange(len(splits)), [len(split.test) for split in splits])
    predictions = Predictions.from_output(
        np.concatenate(outputs), kind, truth=truth[rows], fold=fold, classes=classes, threshold=0.5
    )
    return refitter.evaluation.selection.skill.of(predictions)
