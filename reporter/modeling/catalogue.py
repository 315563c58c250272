"""The models, simplest first, and the choice among them."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from reporter.config.settings import EvaluationSettings
from reporter.data.dataset import Dataset
from reporter.errors import InputError, suggestion
from reporter.evaluation.metrics import MAE, Metric
from reporter.modeling.cart import fit_tree
from reporter.modeling.ensembles import fit_bagging, fit_boosting, fit_forest
from reporter.modeling.linear import fit_baseline, fit_least_squares, fit_logistic, fit_median
from reporter.modeling.model import Model
from reporter.modeling.network import fit_network
from reporter.modeling.own import import_estimator, own_model
from reporter.records import BASELINE

BASELINE_MODEL = Model(BASELINE, "Baseline", fit_baseline, "compact")

MODELS = (
    Model("linear", "Least squares", fit_least_squares, "wide", ("binary", "regression")),
    Model("logistic", "Logistic regression", fit_logistic, "wide", ("binary", "multiclass")),
    Model("tree", "Decision tree", fit_tree, "wide", most_rows=50_000, stepwise=True),
    Model(
        "bagging",
        "Bagging",
        fit_bagging,
        "compact",
        by_default=False,
        memorises=True,
        stepwise=True,
    ),
    Model("forest", "Random forest", fit_forest, "compact", memorises=True, stepwise=True),
    Model("boosting", "Boosting", fit_boosting, "compact", stepwise=True),
    Model("mlp", "Neural network", fit_network, "wide"),
)


def choose_models(
    options: EvaluationSettings,
    estimators: Mapping[str, Any],
    dataset: Dataset,
    folder: Path,
    metric: Metric,
) -> list[Model]:
    """The baseline, the named models in the catalogue's order, then the user's own."""
    task, names = dataset.target.task, options.models
    known = {model.name: model for model in (BASELINE_MODEL, *MODELS)}
    suitable = [model for model in MODELS if task in model.tasks]
    wanted = {name.casefold() for name in names if ":" not in name}
    for name in sorted(wanted - {"all"}):
        if name not in known:
            raise InputError(f"--models has no “{name}”. {suggestion(name, [*known, 'all'])}")
        if task not in known[name].tasks:
            raise InputError(
                f"The model “{name}” does not suit a {task} target. Choose --models from: "
                f"{', '.join(model.name for model in suitable)}."
            )
    if not names and not estimators:
        wanted = {model.name for model in suitable if model.by_default}
    chosen = [model for model in suitable if wanted & {model.name, "all"}]

    own = {name: import_estimator(name, folder) for name in names if ":" in name} | dict(estimators)
    for name, estimator in own.items():
        if name in (BASELINE, "row", "fold", "truth", *(model.name for model in chosen)):
            raise InputError(f"The name “{name}” is taken. Give your model another.")
        chosen.append(own_model(name, estimator, dataset, options.cut_option))
    if not chosen:
        raise InputError("--models names only the baseline. Add a model to compare with it.")
    return [replace(BASELINE_MODEL, fit=fit_median) if metric is MAE else BASELINE_MODEL, *chosen]
