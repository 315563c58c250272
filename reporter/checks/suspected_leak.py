"""A column that all but gives the answer, and without which the model is far worse."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from reporter.checks.check import Answer
from reporter.checks.refitter import LEADING_COLUMNS, Refitter
from reporter.checks.text_leak import often_restates
from reporter.checks.traps import Nomination, trap
from reporter.data.arrays import Numbers
from reporter.data.identifiers import MANY_VALUES
from reporter.evaluation.predictions import Predictions
from reporter.modeling.predictor import TrainedEstimator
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


@trap("suspected_leak", "Does one column all but give the answer?")
def check(refitter: Refitter) -> Iterator[Nomination] | Answer:
    if len(refitter.dataset.features) < 2:
        return Answer(not_applicable="There is only one column to predict from.")
    nominators = (_telling_texts, lambda each: _strong_alone(each) or _one_sided(each))
    return (nominate(refitter) for nominate in nominators)


def _telling_texts(refitter: Refitter) -> Nomination:
    sample = refitter.sample
    texts = [name for name in refitter.open_columns() if sample.kinds[name] == "text"]
    telling = [name for name in texts if often_restates(sample.frame[name], sample.target)]
    return Nomination(telling, "Its text often names the outcome")


def _strong_alone(refitter: Refitter) -> Nomination | None:
    if refitter.evaluation.selection.skill_value < SKILL_ALONE - 0.1:
        return None
    # Series and years are known beforehand, and a date that gives an amount away is a trend.
    dataset = refitter.dataset
    dates_count = bool(dataset.target.classes)
    clocks = [n for n in refitter.clocks if not (dates_count and dataset.kinds[n] == "date")]
    known = {dataset.time, *dataset.series, *clocks}
    columns = [name for name in refitter.open_columns() if name not in known]
    leading = {name: skill_alone(refitter, name) for name in columns[:LEADING_COLUMNS]}
    if not (strong := [name for name, skill in leading.items() if skill >= SKILL_ALONE]):
        return None
    doubted = [max(strong, key=leading.__getitem__)]
    near_copy = leading[doubted[0]] >= SKILL_OF_A_NEAR_COPY
    if leading[doubted[0]] >= SKILL_OF_A_TWIN:
        others = (name for name in columns if name not in doubted)
        twins = [name for name in others if skill_alone(refitter, name) >= SKILL_OF_A_TWIN]
        # Where most columns are that good, the task is simply easy.
        doubted += twins if len(twins) + 1 < len(columns) / 2 else []
    smallest = SMALLEST_LOSS_OF_A_NEAR_COPY if near_copy else SMALLEST_LOSS
    return Nomination(
        doubted,
        f"{'Each' if doubted[1:] else 'It'} predicts the outcome almost perfectly on its own",
        lambda r: r.shortfall_growth >= SHORTFALL_GROWS and r.usual_skill - r.skill >= smallest,
    )


def _one_sided(refitter: Refitter) -> Nomination:
    """Values that only one class ever has, such as a sum recovered or a survey of leavers."""
    dataset, truth = refitter.dataset, refitter.dataset.target.values

    def is_one_sided(values: "pd.Series[float]") -> bool:
        is_amount = values.dtype == float and values.nunique() >= MANY_VALUES
        if len(classes := truth[values.fillna(0) != 0 if is_amount else values.notna()]) < 10:
            return False
        share = len(classes) / np.count_nonzero(truth == classes[0])
        return bool(np.ptp(classes) == 0 and share >= ONE_SIDED)

    candidates = refitter.open_columns() if dataset.target.task == "binary" else []
    columns = [name for name in candidates if is_one_sided(dataset.frame[name])]
    seen = f"Only one class ever has a value in {'each' if columns[1:] else 'it'}"
    return Nomination(columns, seen, lambda retest: retest.errors_multiply)


def skill_alone(refitter: Refitter, name: str) -> float:
    """The held-out skill of a small tree on this column, blanks included."""
    dataset, splits = refitter.sample, refitter.splits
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
