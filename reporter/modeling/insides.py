"""What each fitted model looks like inside, as plain data."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from reporter.data.arrays import Floats
from reporter.data.dataset import Dataset
from reporter.data.privacy import Privacy, rounded
from reporter.data.target import Target
from reporter.modeling.fitting import CrossValidation, Validated
from reporter.modeling.fold import FoldModel
from reporter.modeling.out_of_bag import out_of_bag
from reporter.modeling.preparation import Term
from reporter.records import Coefficients, Insides, Network, Tree, TreeNode
from reporter.wording import exactly, number, percent, quote, shorten

MOST_COEFFICIENTS = 12
RARE_LEVEL = 0.01  # its coefficient is mostly noise, and would crowd out the rest
DRAWN_DEPTH = 3


def look_inside(dataset: Dataset, fitted: CrossValidation, privacy: Privacy) -> Insides:
    def having(attribute: str) -> list[Validated]:
        return [
            validated
            for validated in fitted.models.values()
            if not validated.model.own
            and all(hasattr(fold.fitted.estimator, attribute) for fold in validated.folds)
        ]

    target = dataset.target
    return Insides(
        coefficients=[_coefficients(model, target, privacy) for model in having("coef_")],
        tree=next((_tree(model.folds[0], target, privacy) for model in having("tree_")), None),
        out_of_bag=[out_of_bag(model, dataset) for model in having("estimators_")],
        network=next((_network(model) for model in having("coefs_")), None),
    )


def _name(term: Term, privacy: Privacy) -> str:
    name = f"{shorten(term.column)} {term.part}".strip()
    if term.blank:
        return f"{name} is blank"
    if term.level is None:
        return name
    return f"{name} is {'one of its values' if _is_private(term, privacy) else quote(term.level)}"


def _is_private(term: Term, privacy: Privacy) -> bool:
    if term.level is None or term.column in privacy.hidden:
        return term.level is not None
    return not term.part and term.level not in privacy.levels(term.column)


def _centred(terms: list[Term], values: Floats) -> Floats:
    """A category's levels share an arbitrary offset; without it, each is against the average."""
    table = pd.DataFrame({"rows": [term.rows for term in terms]})
    table["sum"] = table["rows"] * values
    totals = table.groupby([f"{term.part} {term.column}" for term in terms]).transform("sum")
    return np.asarray(values - (totals["sum"] / totals["rows"]).fillna(0))


def _coefficients(validated: Validated, target: Target, privacy: Privacy) -> Coefficients:
    means: defaultdict[tuple[str, str], float] = defaultdict(float)
    for fold in validated.folds:
        estimator, terms = fold.fitted.estimator, fold.preparation.terms()
        fewest = RARE_LEVEL * len(fold.trained_on)
        for place, row in enumerate(np.atleast_2d(estimator.coef_)):
            suffix = ""
            if target.task == "multiclass":
                # Counted from the end: a fold that saw only two classes has a row for the second.
                label = target.classes[estimator.classes_[place - len(estimator.coef_)]]
                suffix = f" → {quote(shorten(label, 18))}"
            for term, value in zip(terms, _centred(terms, row), strict=True):
                if not (_is_private(term, privacy) or 0 < term.rows < fewest):
                    means[_name(term, privacy), suffix] += float(value) / len(validated.folds)
    largest = sorted(means, key=lambda name: -abs(means[name]))[:MOST_COEFFICIENTS]
    if validated.held_out.kind == "probability":
        unit = f"log-odds of {quote(target.positive) if target.positive else 'the class'}"
    else:
        unit = f"score for {quote(target.positive)}" if target.positive else quote(target.name)
    return Coefficients(
        model=validated.model.name,
        unit=unit,
        terms=[shorten(name, 28) + suffix if suffix else name for name, suffix in largest],
        values=[means[name] for name in largest],
        total=len(means),
    )


def _tree(fold: FoldModel, target: Target, privacy: Privacy) -> Tree:
    estimator, terms = fold.fitted.estimator, fold.preparation.terms()
    tree = estimator.tree_
    values = tree.value[:, 0, :]

    def leaves(node: int) -> int:
        left, right = tree.children_left[node], tree.children_right[node]
        return 1 if left < 0 else leaves(left) + leaves(right)

    def describe(node: int, depth: int) -> TreeNode:
        if target.classes:
            label = target.classes[estimator.classes_[values[node].argmax()]]
            strength = float(values[node].max())
            prediction = f"{quote(label)} ({percent(strength)})"
        else:
            strength = float((values[node, 0] - values.min()) / (np.ptp(values) or 1))
            prediction = number(
                rounded(values[node, 0] * fold.fitted.scale + fold.fitted.centre).item()
            )
            if fold.levels and fold.levels.averages is not None:
                prediction = f"{prediction} from its average"
        branches: dict[str, Any] = {}
        if tree.children_left[node] >= 0:
            term = terms[tree.feature[node]]
            branches["question"] = _question(term, tree.threshold[node], privacy)
            if depth < DRAWN_DEPTH:
                low, high = tree.children_left[node], tree.children_right[node]
                yes, no = (high, low) if term.is_indicator else (low, high)
                branches |= {"yes": describe(yes, depth + 1), "no": describe(no, depth + 1)}
        return TreeNode(
            rows=tree.n_node_samples[node],
            prediction=prediction,
            strength=strength,
            leaves=leaves(node),
            **branches,
        )

    return Tree(
        root=describe(0, 0),
        depth=tree.max_depth,
        pruning=fold.fitted.pruning,
        pruning_error="balanced error" if target.classes else "RMSE",
    )


def _question(term: Term, threshold: float, privacy: Privacy) -> str:
    name = _name(term, privacy)
    if term.is_indicator:
        return name
    cut, unnamed = threshold * term.scale + term.centre, f"{name} ≤ a cut-off"
    if term.column in privacy.hidden or term.column not in privacy.frame:
        return unnamed
    if term.is_date:
        return f"{name} ≤ {privacy.date(term.column, np.datetime64(int(np.floor(cut)), 'D'))}"
    # The value just below the cut parts the rows in the same way.
    values = privacy.frame[term.column]
    below = values[values <= cut].max()
    shown = below if privacy.shows(term.column, below) else rounded(cut).item()
    close = shown == below or abs(shown - cut) <= term.scale / 10
    return f"{name} ≤ {exactly(shown)}" if close else unnamed


def _network(validated: Validated) -> Network:
    """The last fold's, like its settings. Earlier folds in time can be small enough for another."""
    estimator = validated.folds[-1].fitted.estimator
    alike = [f.fitted for f in validated.folds if f.fitted.estimator.solver == estimator.solver]
    return Network(
        layers=[len(estimator.coefs_[0]), *(layer.shape[1] for layer in estimator.coefs_)],
        solver={"lbfgs": "L-BFGS", "adam": "Adam"}[estimator.solver],
        iterations=[fitted.iterations for fitted in alike],
        converged=[fitted.converged for fitted in alike],
    )
