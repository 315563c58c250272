"""`run`: predictions by cross-validation, and what only fitted models can tell."""

import math
from typing import Any

from reporter.analysis.plan import Plan
from reporter.analysis.validation import evaluation_of
from reporter.checks.refitter import Refitter
from reporter.config.secrets import redact
from reporter.data.privacy import Privacy
from reporter.errors import InputError
from reporter.modeling.cross_validation import Fitter
from reporter.modeling.effects import with_effect
from reporter.modeling.importance import shuffle_columns
from reporter.modeling.model import Fits
from reporter.progress import Progress
from reporter.records import BASELINE, Drivers, Insides
from reporter.runtime import Workers
from reporter.wording import count, quote, quote_all

EFFECTS_DESCRIBED = 5


def fit_models(plan: Plan, workers: Workers, progress: Progress) -> Refitter:
    dataset, splits, models = plan.dataset, plan.splits, plan.models
    fitter = Fitter(workers, plan.split_plan.seed, plan.settings.evaluation.probability_threshold)
    fits = f"Fitting {len(models)} models in {count(len(splits), 'fold')}"
    progress.stage(fits, len(models) * len(splits))
    folds = fitter.cross_validate(dataset, splits, models, progress)
    failures = [f"The model {quote(n)} failed. {why.in_full}" for n, why in folds.failures.items()]
    if BASELINE not in folds.models or len(folds.models) < 2:
        raise InputError(
            f"No model could be fitted: {quote_all(list(folds.failures))} failed. Mend the "
            "cause, or choose other --models.",
            " ".join(failures),
        )
    for failure in failures:
        progress.detail(redact(failure))
    progress.stage("Checking the result")
    evaluation = evaluation_of(
        plan,
        {name: each.held_out for name, each in folds.models.items()},
        {name: each.model for name, each in folds.models.items()},
    )
    selection, importance = evaluation.selection, None
    if selection.has_signal:
        winner = folds.models[selection.winner]
        importance = shuffle_columns(dataset, splits, winner, fitter, selection)
    return Refitter(evaluation, folds, importance, fitter, plan.split_plan)


def drivers(refitter: Refitter, privacy: Privacy) -> Drivers:
    if (importance := refitter.importance) is None:
        return Drivers(note="No model is recommended, so what drives one was not measured.")
    dataset, predictor = refitter.dataset, refitter.winner.predictors[-1]
    features = dataset.take(refitter.cross_validation.splits[-1].test[:5000]).features_frame()
    columns = list(importance.columns)
    for place, entry in enumerate(columns[:EFFECTS_DESCRIBED]):
        if entry.value > entry.spread and entry.column not in privacy.hidden:
            columns[place] = with_effect(predictor, features, entry, dataset.target, privacy)
    return Drivers(
        importance_metric=importance.metric.name, importance=columns, note=importance.note
    )


def insides(refitter: Refitter, privacy: Privacy) -> Insides:
    """Each model's own explanation, side by side."""
    parts: dict[str, Any] = {}
    for name, each in refitter.cross_validation.models.items():
        if each.model.explain and not any(fold.trained.is_guess for fold in each.predictors):
            explanation = each.model.explain(Fits(name, each.predictors, refitter.dataset, privacy))
            for key in explanation.model_fields_set:
                part = getattr(explanation, key)
                parts[key] = parts.get(key, []) + part if isinstance(part, list) else part
    return Insides(**parts)


def training(refitter: Refitter, name: str) -> dict[str, Any]:
    """The fields of a `ModelResult` that tell how it was fitted."""
    model, splits = refitter.cross_validation.models[name], refitter.cross_validation.splits
    score, last = refitter.evaluation.selection.metric.value(model.training), model.predictors[-1]
    sampled = len(last.trained_on) < len(splits[-1].train) and name != BASELINE
    return {
        "training_score": None if math.isnan(score) else score,
        "settings": last.trained.settings.format(**last.trained.parameters),
        "parameters": last.trained.parameters,
        "sampled_rows": len(last.trained_on) if sampled else None,
        "frozen": model.model.frozen,
    }
