"""The models, simplest first, and the choice among them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from reporter.data.dataset import Dataset
from reporter.errors import InputError, suggestion
from reporter.modeling.cart import fit_tree
from reporter.modeling.ensembles import fit_bagging, fit_boosting, fit_forest
from reporter.modeling.linear import fit_baseline, fit_least_squares, fit_logistic
from reporter.modeling.model import Model
from reporter.modeling.network import fit_network
from reporter.modeling.own import import_estimator, own_model
from reporter.records import BASELINE

BASELINE_MODEL = Model(BASELINE, "Baseline", fit_baseline, "compact")

MODELS = (
    Model("linear", "Least squares", fit_least_squares, "wide", ("binary", "regression")),
    Model("logistic", "Logistic regression", fit_logistic, "wide", ("binary", "multiclass")),
    Model("tree", "Decision tree", fit_tree, "wide", most_rows=50_000),
    Model("bagging", "Bagging", fit_bagging, "compact", by_default=False, memorises=True),
    Model("forest", "Random forest", fit_forest, "compact", memorises=True),
    Model("boosting", "Boosting", fit_boosting, "compact"),
    Model("mlp", "Neural network", fit_network, "wide"),
)


def choose_models(
    names: Sequence[str], estimators: Mapping[str, Any], dataset: Dataset, folder: Path
) -> list[Model]:
    """The baseline, the named models in the catalogue's order, then the user's own."""
    task = dataset.target.task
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
        chosen.append(own_model(name, estimator, dataset))
    if not chosen:
        raise InputError("--models names only the baseline. Add a model to compare with it.")
    return [BASELINE_MODEL, *chosen]
