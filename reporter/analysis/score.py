"""`--predict`: the winner, refitted on all rows, scores a second table."""

from dataclasses import dataclass, field, replace

import pandas as pd

from reporter.analysis.tables import class_columns, labels
from reporter.checks.doubtful_reading import doubts
from reporter.checks.refitter import Refitter
from reporter.data.dataset import Dataset
from reporter.data.identifiers import identifies
from reporter.data.names import like_id
from reporter.data.privacy import Note, Privacy
from reporter.data.profile import summarise
from reporter.data.table import Table
from reporter.evaluation.predictions import Predictions
from reporter.history.drift import ColumnPair, drift_between
from reporter.modeling.fold import failure_note
from reporter.progress import Progress
from reporter.records import DataSummary, Finding, Scoring
from reporter.wording import count, listing, quote

UNFAMILIAR_SHARE = 0.25


@dataclass(frozen=True)
class ScoredRows:
    table: pd.DataFrame | None = None
    scoring: Scoring | None = None
    findings: list[Finding] = field(default_factory=list)


def score_new_rows(
    new: Table, refitter: Refitter, data: DataSummary, privacy: Privacy, progress: Progress
) -> ScoredRows:
    dataset, source = refitter.dataset, new.source.name
    if not refitter.evaluation.selection.has_signal:
        return _not_scored(f"No model is recommended, so scores for {source} could mislead.")
    progress.stage(f"Scoring {source}")
    predictor = refitter.final_model
    try:
        predictions = predictor if isinstance(predictor, Note) else predictor.predict(new)
    except Exception as error:  # noqa: BLE001 - the user's estimator can raise anything
        predictions = failure_note(error)
    if isinstance(predictions, Note):
        progress.detail(f"The winner failed on {source}. {predictions.in_full}")
        return _not_scored(f"The winner failed on {source}. {predictions.public}")
    flags = predictions.labels if predictions.task == "binary" else None
    return ScoredRows(
        _scored_table(new, dataset, predictions),
        Scoring(source=source, rows=len(new.frame), flagged=None if flags is None else flags.sum()),
        doubts({name: new.notes[name] for name in dataset.features}, len(new.frame), source=source)
        + _differences(new, dataset, data, privacy),
    )


def _not_scored(text: str) -> ScoredRows:
    title = "The new rows were not scored."
    return ScoredRows(
        findings=[Finding(code="not_scored", severity="critical", title=title, text=text)]
    )


def _scored_table(new: Table, dataset: Dataset, predictions: Predictions) -> pd.DataFrame:
    classes = dataset.target.classes
    outputs: dict[str, object] = {}
    if predictions.labels is None:
        outputs["prediction"] = predictions.scores
    else:
        outputs["prediction"] = labels(predictions.labels, classes)
    if predictions.task == "binary" and predictions.scores is not None:
        ranks = pd.Series(predictions.scores).rank(method="first", ascending=False)
        outputs |= {"score": predictions.scores, "rank": ranks.to_numpy(dtype=int)}
    outputs |= class_columns("score", predictions, classes)

    columns: dict[str, object] = {"row": new.frame.index.to_numpy() + 1}
    for name in new.kinds:
        if _names_rows(name, new, dataset):
            heading = f"{name} (column)" if name in ("row", *outputs) else name
            columns[heading] = new.as_typed(name)
    return pd.DataFrame(columns | outputs)


def _names_rows(name: str, new: Table, dataset: Dataset) -> bool:
    if name not in dataset.kinds:
        return like_id(name) or bool(identifies(name, new.frame[name], new.kinds[name]))
    left_out = dataset.excluded.get(name) in ("identifier", "group", "ignored")
    return name != dataset.target.name and (left_out or name == dataset.time or like_id(name))


def _differences(
    new: Table, dataset: Dataset, data: DataSummary, privacy: Privacy
) -> list[Finding]:
    """Drift needs many rows to show. Values that were never seen show in a few."""
    features = replace(
        new, frame=new.frame[list(dataset.features)], schema=dataset.schema.only(dataset.features)
    )
    known, rows = {column.name: column for column in data.columns}, len(new.frame)
    summaries = summarise(features, Privacy(features.frame, privacy.hidden))
    drift = drift_between(ColumnPair(known[s.name], s, data.rows_read, rows) for s in summaries)
    differences = {entry.column: entry.text[0].lower() + entry.text[1:-1] for entry in drift}
    for name, kind in features.kinds.items():
        old, values = dataset.frame[name], new.frame[name].dropna()
        if kind == "number":
            unfamiliar = (values - old.median()).abs() > old.max() - old.min()
        else:
            unfamiliar = ~values.isin(old.unique()) & (kind == "category")
        if (strangers := int(unfamiliar.sum())) >= UNFAMILIAR_SHARE * rows:
            differences.setdefault(name, f"{count(strangers, 'row')} with values unlike any before")
    columns = listing([f"{quote(name)} ({how})" for name, how in differences.items()], 3)
    finding = Finding(
        code="new_rows_differ",
        severity="warning",
        columns=list(differences),
        title="The new rows differ from the old.",
        text=f"In {new.source.name}, {columns} "
        f"{'are' if len(differences) > 1 else 'is'} unlike the table that the model learned from, "
        "so the scores in this report may not hold there.",
    )
    return [finding] if differences else []
