"""What goes with the outcome, what the model leans on, and where it does worse."""

from dataclasses import replace

import numpy as np

from reporter.analysis.plan import Plan
from reporter.analysis.profiles import profiles
from reporter.checks.refitter import Refitter
from reporter.data.dataset import Dataset
from reporter.data.privacy import Privacy
from reporter.evaluation.evaluation import Evaluation
from reporter.evaluation.groups import segment_scores
from reporter.evaluation.segments import weak_segments
from reporter.modeling.effects import with_effect
from reporter.modeling.importance import (
    FoldModels,
    PermutationImportance,
    related_columns,
    shuffle_columns,
)
from reporter.modeling.predictor import Scorer
from reporter.records import Drivers
from reporter.runtime import Workers
from reporter.wording import score

EFFECTS_DESCRIBED = 5
MOST_EFFECT_ROWS = 5000
_UNMEASURED = Drivers(note="No model is recommended, so what drives one was not measured.")


def drivers(
    plan: Plan,
    evaluation: Evaluation,
    refitter: Refitter | None,
    privacy: Privacy,
    workers: Workers,
) -> Drivers:
    has_signal, measured = evaluation.selection.has_signal, Drivers()
    if refitter or plan.given:
        measured = _UNMEASURED
    if refitter and refitter.importance:
        measured = _of_winner(refitter, refitter.importance, privacy)
    elif (given := plan.given) and has_signal:
        examinee = FoldModels([given.scorer], [np.arange(len(given.dataset))], slow=True)
        found = shuffle_columns(
            given.dataset, examinee, evaluation.selection, workers, evaluation.seed
        )
        measured = _described(found, given.scorer, given.dataset, given.name, privacy)
    columns = [entry.column for entry in measured.importance]
    leading = [entry.column for entry in measured.importance if entry.value > entry.spread]
    if plan.external and not plan.given:
        others = [name for name in plan.dataset.features if name not in plan.external.sources]
        columns = [name for name in others if name not in privacy.hidden]
        leading = related_columns(plan.dataset, columns, evaluation.seed)
    tested = replace(privacy, frame=plan.tested.table.frame)
    return Drivers(
        **dict(measured)
        | {
            "weak_segments": weak_segments(evaluation, columns, tested) if has_signal else [],
            "segments": segment_scores(evaluation),
            "profiles": profiles(plan.dataset, leading, privacy, plan.table.orders)
            if has_signal
            else [],
        }
    )


def _of_winner(refitter: Refitter, importance: PermutationImportance, privacy: Privacy) -> Drivers:
    examined, unseen = refitter.examined, refitter.cross_validation.splits[-1].test
    rows = refitter.dataset.take(unseen)
    found = _described(importance, examined.predictors[-1], rows, examined.model.name, privacy)
    if examined is refitter.winner:
        return found
    own = refitter.evaluation.score(examined.model.name)
    note = (
        f"{found.note} These figures are from {examined.model.phrase}, in place of "
        f"{refitter.winner.model.phrase}. Its {refitter.evaluation.selection.metric.label} is "
        f"{score(own)}."
    )
    return found.model_copy(update={"note": note.strip()})


def _described(
    importance: PermutationImportance, scorer: Scorer, rows: Dataset, name: str, privacy: Privacy
) -> Drivers:
    features = rows.take(
        np.arange(0, len(rows), 1 + len(rows) // MOST_EFFECT_ROWS)
    ).features_frame()
    columns = list(importance.columns)
    for place, entry in enumerate(columns[:EFFECTS_DESCRIBED]):
        if entry.value > entry.spread and entry.column not in privacy.hidden:
            columns[place] = with_effect(scorer, features, entry, rows.target, privacy)
    metric = importance.metric.name
    return Drivers(importance_metric=metric, importance=columns, model=name, note=importance.note)
