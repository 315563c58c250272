"""`--predict`: the winner, refitted on all rows, scores a second table."""

from dataclasses import replace

import numpy as np
import pandas as pd

from reporter.analysis.study import Study
from reporter.analysis.tables import class_columns, labels
from reporter.checks.catalogue import by_importance
from reporter.checks.trial import Trial
from reporter.config.settings import DataSettings
from reporter.data.dataset import Dataset
from reporter.data.identifiers import identifies
from reporter.data.names import like_id
from reporter.data.payload import Payload
from reporter.data.privacy import Note, Privacy
from reporter.data.profile import summarise
from reporter.data.reading import read_table
from reporter.data.table import Table, name_key
from reporter.errors import InputError
from reporter.evaluation.predictions import Predictions
from reporter.history.drift import find_drift
from reporter.progress import Progress
from reporter.records import ColumnSummary, Finding, RunResult, Scoring, Severity
from reporter.wording import count, listing, quote, quote_all

NOT_SCORED = "not_scored"
UNFAMILIAR_SHARE = 0.25


def read_new_rows(payload: Payload, table: Table, dataset: Dataset, options: DataSettings) -> Table:
    """Read before any fitting, so that a missing column costs no time."""
    for_new_rows = {"sheet": None, "target": dataset.target.name}
    new = read_table(payload, options.model_copy(update=for_new_rows), like=table)
    present = {name_key(name) for name in new.kinds}
    if absent := [name for name in dataset.features if name_key(name) not in present]:
        raise InputError(
            f"--predict: {payload.name} lacks {quote_all(absent)}, which the models use. Add "
            f"{'them' if absent[1:] else 'it'} there, or leave {'them' if absent[1:] else 'it'} "
            "out of the models with --ignore."
        )
    return new


def score_new_rows(
    study: Study, new: Table, trial: Trial, privacy: Privacy, progress: Progress
) -> Study:
    result, dataset, source = study.result, trial.dataset, new.source.name
    if result.verdict.status == "no_signal":
        text = f"No model is recommended, so scores for {source} could mislead."
        return _noting(
            study, _finding(NOT_SCORED, "critical", "The new rows were not scored.", text)
        )
    own_names = [new.column(name, "--predict") for name in dataset.features]
    features = new.frame[own_names].set_axis(list(dataset.features), axis="columns")
    predictions = trial.fitter.refit(dataset, trial.winner.model, features)
    if isinstance(predictions, Note):
        progress.detail(f"The winner failed on {source}. {predictions.in_full}")
        text = f"The winner failed on {source}. {predictions.public}"
        return _noting(
            study, _finding(NOT_SCORED, "critical", "The new rows were not scored.", text)
        )

    flags = predictions.labels if predictions.task == "binary" else None
    scoring = Scoring(
        source=source,
        rows=len(features),
        flagged=None if flags is None else flags.sum(),
    )
    study = Study(
        result.model_copy(update={"scoring": scoring}),
        study.predictions,
        _scored_table(new, dataset, predictions),
    )
    features_only = replace(
        new, frame=features, kinds={n: dataset.kinds[n] for n in dataset.features}
    )
    if not (differences := _differences(result, dataset, features_only, privacy)):
        return study
    text = (
        f"In {source}, {listing([f'{quote(n)} ({how})' for n, how in differences.items()], 3)} "
        f"{'are' if len(differences) > 1 else 'is'} unlike the table that the model learned from, "
        "so the scores in this report may not hold there."
    )
    finding = _finding("new_rows_differ", "warning", "The new rows differ from the old.", text)
    return _noting(study, finding.model_copy(update={"columns": list(differences)}))


def _finding(code: str, severity: Severity, title: str, text: str) -> Finding:
    return Finding(code=code, severity=severity, title=title, text=text)


def _noting(study: Study, finding: Finding) -> Study:
    findings = by_importance([finding, *study.result.findings])
    return replace(study, result=study.result.model_copy(update={"findings": findings}))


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

    columns: dict[str, object] = {"row": np.arange(1, len(new.frame) + 1)}
    for name in new.kinds:
        if _names_rows(name, new, dataset):
            columns[f"{name} (column)" if name in ("row", *outputs) else name] = new.labels(name)
    return pd.DataFrame(columns | outputs)


def _names_rows(name: str, new: Table, dataset: Dataset) -> bool:
    old = next((old for old in dataset.kinds if name_key(old) == name_key(name)), None)
    if old is None:
        return like_id(name) or bool(identifies(name, new.frame[name], new.kinds[name]))
    if old == dataset.target.name:
        return False
    left_out = dataset.excluded.get(old) in ("identifier", "group", "ignored")
    return left_out or old == dataset.time or like_id(old)


def _differences(
    result: RunResult, dataset: Dataset, new: Table, privacy: Privacy
) -> dict[str, str]:
    """Drift needs many rows to show. Values that were never seen show in a few."""

    def holding(columns: list[ColumnSummary], rows: int) -> RunResult:
        data = result.data.model_copy(update={"columns": columns, "rows_read": rows})
        return result.model_copy(update={"data": data})

    old_columns = [column for column in result.data.columns if column.name in new.kinds]
    drift = find_drift(
        holding(summarise(new, Privacy(new.frame, privacy.hidden)), len(new.frame)),
        holding(old_columns, result.data.rows_read),
    )
    differences = {entry.column: entry.text[0].lower() + entry.text[1:-1] for entry in drift}
    for name, kind in new.kinds.items():
        old, values = dataset.frame[name], new.frame[name].dropna()
        if kind == "number":
            unfamiliar = (values - old.median()).abs() > old.max() - old.min()
        else:
            unfamiliar = ~values.isin(old.unique()) & (kind == "category")
        if unfamiliar.sum() >= UNFAMILIAR_SHARE * len(new.frame):
            rows = count(int(unfamiliar.sum()), "row")
            differences.setdefault(name, f"{rows} with values unlike any before")
    return differences
