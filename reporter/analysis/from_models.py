"""`run`: predictions by cross-validation, and what only fitted models can tell."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from reporter.analysis.plan import Plan
from reporter.analysis.validation import evaluation_of
from reporter.checks.refitter import Refitter
from reporter.config.secrets import redact
from reporter.data.privacy import Privacy
from reporter.errors import InputError
from reporter.evaluation.metrics import Metric
from reporter.evaluation.selection import Selection
from reporter.modeling.cross_validation import CrossValidated, CrossValidation, Fitter
from reporter.modeling.effects import with_effect
from reporter.modeling.fold import FitOptions
from reporter.modeling.importance import shuffle_columns
from reporter.modeling.model import Fits
from reporter.modeling.models import BLEND
from reporter.modeling.stacking import blend_members, blended, calibrated, can_calibrate
from reporter.modeling.telling_words import telling_words
from reporter.progress import Progress
from reporter.records import BASELINE, Drivers, Insides
from reporter.runtime import Workers
from reporter.wording import count, listing, percent, quote, quote_all, score

EFFECTS_DESCRIBED = 5
# A stand-in has this share of the winner's skill, and at most so many times its shortfall.
KEEPS_UP, SHORTFALL_KEPT = 0.85, 2.5


def fit_models(plan: Plan, workers: Workers, progress: Progress) -> Refitter:
    threshold = plan.settings.evaluation.probability_threshold
    options = FitOptions(plan.split_plan.seed, threshold, plan.metric.median_guesses_best)
    fitter = Fitter(workers, options)
    folds = _cross_validate(plan, fitter, progress)
    progress.stage("Checking the result")
    if BLEND in plan.models and len(blend_members(folds)) > 1:
        blend = blended(folds, BLEND, median=options.median)
        own = {name: each for name, each in folds.models.items() if each.model.custom}
        built_in = {name: each for name, each in folds.models.items() if name not in own}
        folds = replace(folds, models=built_in | {BLEND.name: blend} | own)
    folds = _with_probabilities(folds, plan.metric, threshold)
    evaluation = evaluation_of(
        plan,
        {name: each.held_out for name, each in folds.models.items()},
        {name: each.model for name, each in folds.models.items()},
    )
    selection, importance = evaluation.selection, None
    examined = _examined(folds, selection)
    if selection.has_signal:
        importance = shuffle_columns(plan.dataset, plan.splits, examined, fitter, selection)
    return Refitter(evaluation, folds, examined, importance, fitter, plan.split_plan)


def _cross_validate(plan: Plan, fitter: Fitter, progress: Progress) -> CrossValidation:
    dataset, splits = plan.dataset, plan.splits
    models = [model for model in plan.models if model is not BLEND]
    fits = f"Fitting {len(models)} models in {count(len(splits), 'fold')}"
    progress.stage(fits, len(models) * len(splits))
    learns = bool(dataset.target.classes) or BLEND in plan.models
    folds = fitter.cross_validate(dataset, splits, models, progress, preliminary=learns)
    failures = [f"The model {quote(n)} failed. {why.in_full}" for n, why in folds.failures.items()]
    if BASELINE not in folds.models or len(folds.models) < 2:
        raise InputError(
            f"No model could be fitted: {quote_all(list(folds.failures))} failed. Mend the "
            "cause, or choose other --models.",
            " ".join(failures),
        )
    for failure in failures:
        progress.detail(redact(failure))
    return folds


def _merit(validated: CrossValidated, metric: Metric) -> float:
    value = round(metric.value(validated.held_out), 12) * metric.direction
    return -math.inf if math.isnan(value) else value


def _with_probabilities(folds: CrossValidation, metric: Metric, cut: float) -> CrossValidation:
    """Calibrates margins, and the winner. That can change the winner, under some metrics."""
    for each in list(folds.models.values()):
        if can_calibrate(each) and any(fold.trained.margins for fold in each.predictors):
            folds = folds.with_model(calibrated(folds, each, cut))
    merits = {n: _merit(each, metric) for n, each in folds.models.items() if n != BASELINE}
    while can_calibrate(best := folds.models[max(merits, key=merits.__getitem__)]):
        folds = folds.with_model(best := calibrated(folds, best, cut))
        merits[best.model.name] = _merit(best, metric)
    return folds


def _examined(folds: CrossValidation, selection: Selection) -> CrossValidated:
    """The winner; or for a slow one, a quick model that keeps up; or a blend's best member."""
    winner = folds.models[selection.winner]
    if not winner.model.slow:
        return winner
    members = [each for each in blend_members(folds) if each.predictors]
    skills = {each.model.name: np.nan_to_num(selection.skill.of(each.held_out)) for each in members}
    best = selection.skill.of(winner.held_out)
    least = max(KEEPS_UP * best, 1 - SHORTFALL_KEPT * (1 - best))
    quick = [each for each in members if not each.model.slow and skills[each.model.name] >= least]
    choices = quick or ([winner] if winner.predictors else members)
    return max(choices, key=lambda each: skills[each.model.name])


def drivers(refitter: Refitter, privacy: Privacy) -> Drivers:
    if (importance := refitter.importance) is None:
        return Drivers(note="No model is recommended, so what drives one was not measured.")
    dataset, predictor = refitter.dataset, refitter.examined.predictors[-1]
    features = dataset.take(refitter.cross_validation.splits[-1].test[:5000]).features_frame()
    columns = list(importance.columns)
    for place, entry in enumerate(columns[:EFFECTS_DESCRIBED]):
        if entry.value > entry.spread and entry.column not in privacy.hidden:
            columns[place] = with_effect(predictor, features, entry, dataset.target, privacy)
    note, selection = importance.note, refitter.evaluation.selection
    if stand_in := refitter.stand_in:
        note += (
            f" This is measured on {stand_in.phrase}, in place of {refitter.winner.model.phrase}. "
            f"Its {selection.metric.label} is {score(refitter.evaluation.score(stand_in.name))}."
        )
    return Drivers(
        importance_metric=importance.metric.name,
        importance=columns,
        model=refitter.examined.model.name,
        note=note.strip(),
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
    if blend := refitter.cross_validation.models.get(BLEND.name):
        parts["blend"] = dict(sorted(blend.shares.items(), key=lambda share: -share[1]))
    parts["words"] = telling_words(refitter.dataset, privacy)
    return Insides(**parts)


def training(refitter: Refitter, name: str) -> dict[str, Any]:
    """The fields of a `ModelResult` that tell how it was fitted."""
    model, splits = refitter.cross_validation.models[name], refitter.cross_validation.splits
    calibration = "; probabilities calibrated on held-out rows" if model.calibrator else ""
    if model.shares:
        shares = sorted(model.shares.items(), key=lambda share: -share[1])
        members = refitter.cross_validation.models
        parts = [f"{members[member].model.phrase} ({percent(share)})" for member, share in shares]
        return {
            "settings": f"A mean of {listing(parts, 10)}{calibration}",
            "parameters": model.shares,
        }
    seen, last = refitter.evaluation.selection.metric.value(model.training), model.predictors[-1]
    sampled = len(last.trained_on) < len(splits[-1].train) and name != BASELINE
    return {
        "training_score": None if math.isnan(seen) else seen,
        "settings": last.trained.settings.format(**last.trained.parameters) + calibration,
        "parameters": last.trained.parameters,
        "sampled_rows": len(last.trained_on) if sampled else None,
        "frozen": model.model.frozen,
    }
