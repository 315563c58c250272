"""What fitted models say of themselves, for the report."""

import math
from typing import Any

from reporter.data.privacy import Privacy
from reporter.evaluation.metrics import Metric
from reporter.modeling.final import FittedModels
from reporter.modeling.model import Fits
from reporter.modeling.models import BLEND
from reporter.modeling.telling_words import telling_words
from reporter.records import BASELINE, Insides
from reporter.wording import listing, percent


def insides(fitted: FittedModels, privacy: Privacy) -> Insides:
    """Each model's own explanation, side by side."""
    parts: dict[str, Any] = {}
    for name, each in fitted.cross_validation.models.items():
        if each.model.explain and not any(fold.trained.is_guess for fold in each.predictors):
            explanation = each.model.explain(Fits(name, each.predictors, fitted.dataset, privacy))
            for key in explanation.model_fields_set:
                part = getattr(explanation, key)
                parts[key] = parts.get(key, []) + part if isinstance(part, list) else part
    if blend := fitted.cross_validation.models.get(BLEND.name):
        parts["blend"] = dict(sorted(blend.shares.items(), key=lambda share: -share[1]))
    parts["words"] = telling_words(fitted.dataset, privacy)
    return Insides(**parts)


def how_fitted(fitted: FittedModels, name: str, metric: Metric) -> dict[str, Any]:
    """The fields of a `ModelResult` that tell how it was fitted."""
    model, splits = fitted.cross_validation.models[name], fitted.cross_validation.splits
    calibration = "; probabilities calibrated on held-out rows" if model.calibrator else ""
    if model.shares:
        shares = sorted(model.shares.items(), key=lambda share: -share[1])
        members = fitted.cross_validation.models
        parts = [f"{members[member].model.phrase} ({percent(share)})" for member, share in shares]
        return {
            "settings": f"A mean of {listing(parts, 10)}{calibration}",
            "parameters": model.shares,
        }
    seen, last = metric.value(model.training), model.predictors[-1]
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
