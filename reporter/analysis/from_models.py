"""`run`: predictions by cross-validation, and what only fitted models can tell."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd

from reporter.analysis.plan import Plan, Tested
from reporter.analysis.validation import evaluation_of
from reporter.checks.refitter import Refitter
from reporter.config.secrets import redact
from reporter.data.arrays import Floats, Ints
from reporter.data.privacy import Note, Privacy
from reporter.errors import InputError
from reporter.evaluation.evaluation import Evaluation
from reporter.evaluation.metrics import Metric
from reporter.evaluation.predictions import Predictions
from reporter.evaluation.selection import Selection
from reporter.modeling.cross_validation import CrossValidated, CrossValidation, Fitter, pooled
from reporter.modeling.final import final_models
from reporter.modeling.fold import FitOptions, failure_note
from reporter.modeling.importance import FoldModels, shuffle_columns
from reporter.modeling.model import Fits
from reporter.modeling.models import BLEND
from reporter.modeling.predictor import Ensemble
from reporter.modeling.stacking import blend_members, blended, calibrated, can_calibrate
from reporter.modeling.telling_words import telling_words
from reporter.progress import Progress
from reporter.records import BASELINE, Insides
from reporter.runtime import Workers
from reporter.wording import count, listing, percent, quote, quote_all

# A stand-in has this share of the winner's skill, and at most so many times its shortfall.
KEEPS_UP, SHORTFALL_KEPT = 0.85, 2.5


@dataclass(frozen=True)
class Fitted:
    evaluation: Evaluation  # on the test file, if there is one
    refitter: Refitter  # always on the table's own folds


def fit_models(plan: Plan, workers: Workers, progress: Progress) -> Fitted:
    options = FitOptions(
        plan.split_plan.seed, plan.settings.threshold, plan.metric.median_guesses_best
    )
    fitter = Fitter(workers, options)
    folds = _cross_validate(plan, fitter, progress)
    progress.stage("Checking the result")
    if BLEND in plan.models and len(blend_members(folds)) > 1:
        blend = blended(folds, BLEND, median=options.median)
        own = {name: each for name, each in folds.models.items() if each.model.custom}
        built_in = {name: each for name, each in folds.models.items() if name not in own}
        folds = replace(folds, models=built_in | {BLEND.name: blend} | own)
    candidates = {name: each.model for name, each in folds.models.items()}
    test = _TestFile(plan, folds, fitter) if plan.has_test_file else None
    predictions_of = test.predictions if test else attrgetter("held_out")
    folds = _with_probabilities(folds, predictions_of, plan.metric, options.threshold)
    predictions = {name: predictions_of(each) for name, each in folds.models.items()}
    evaluation = inner = evaluation_of(plan, predictions, candidates)
    selection, importance, final = evaluation.selection, None, None
    if test:
        final = test.model(folds.models[selection.winner])
        held_out = {name: each.held_out for name, each in folds.models.items()}
        inner = evaluation_of(
            replace(plan, tested=Tested(plan.table, plan.dataset)), held_out, candidates
        )
        inner = replace(inner, selection=replace(inner.selection, winner=selection.winner))
    examined = _examined(folds, selection)
    if selection.has_signal:
        model = FoldModels(examined.predictors, [s.test for s in plan.splits], examined.model.slow)
        importance = shuffle_columns(plan.dataset, model, selection, workers, options.seed)
    tested = plan.tested.dataset if test else None
    refitter = Refitter(inner, folds, examined, importance, fitter, plan.split_plan, tested, final)
    return Fitted(evaluation, refitter)


class _TestFile:
    """Every model is scored as it would be kept."""

    def __init__(self, plan: Plan, folds: CrossValidation, fitter: Fitter) -> None:
        self._dataset, self._models = plan.tested.dataset, {}
        for name, model in final_models(plan.dataset, folds, list(folds.models), fitter).items():
            if isinstance(model, Note):
                raise InputError(f"A model failed on all the rows. {model.public}", model.in_full)
            self._models[name] = model
        features = self._dataset.features_frame()
        tasks = (partial(_output_or_why, model, features) for model in self._models.values())
        self._outputs = dict(zip(self._models, fitter.workers(tasks), strict=True))
        for name, why in self._outputs.items():
            if isinstance(why, Note):
                raise InputError(
                    f"The model {quote(name)} failed on the --test file. {why.public}", why.in_full
                )

    def model(self, validated: CrossValidated) -> Ensemble:
        return replace(self._models[validated.model.name], calibrator=validated.calibrator)

    def predictions(self, validated: CrossValidated) -> Predictions:
        model, rows = self.model(validated), list[Ints]([np.arange(len(self._dataset))])
        return pooled(
            [model], self._dataset, rows, model.finished(self._outputs[validated.model.name])
        )


def _output_or_why(model: Ensemble, features: pd.DataFrame) -> Floats | Note:
    try:
        return model.uncalibrated(features)
    except Exception as error:  # noqa: BLE001 - the user's estimator can raise anything
        return failure_note(error)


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


def _with_probabilities(
    folds: CrossValidation,
    predictions_of: Callable[[CrossValidated], Predictions],
    metric: Metric,
    cut: float,
) -> CrossValidation:
    """Calibrates margins, and the winner. That can change the winner, under some metrics."""

    def merit(validated: CrossValidated) -> float:
        value = round(metric.value(predictions_of(validated)), 12) * metric.direction
        return -math.inf if math.isnan(value) else value

    for each in list(folds.models.values()):
        if can_calibrate(each) and any(fold.trained.margins for fold in each.predictors):
            folds = folds.with_model(calibrated(folds, each, cut))
    merits = {name: merit(each) for name, each in folds.models.items() if name != BASELINE}
    while can_calibrate(best := folds.models[max(merits, key=merits.__getitem__)]):
        folds = folds.with_model(best := calibrated(folds, best, cut))
        merits[best.model.name] = merit(best)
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
    if model.model.screens and last.is_screened:
        used = len(last.encoder.columns)
        calibration += f"; on the {used:,} columns most related to the target in its training rows"
    return {
        "training_score": None if math.isnan(seen) else seen,
        "settings": last.trained.settings.format(**last.trained.parameters) + calibration,
        "parameters": last.trained.parameters,
        "sampled_rows": len(last.trained_on) if sampled else None,
        "frozen": model.model.frozen,
    }
