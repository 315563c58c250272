"""predictions.csv and scored.csv."""

import math
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from reporter.data.arrays import Ints, Numbers
from reporter.evaluation.evaluation import Evaluation
from reporter.evaluation.predictions import Predictions


def labels(codes: Ints, classes: Sequence[str]) -> "pd.Categorical[str]":
    return pd.Categorical.from_codes(codes, pd.Index(classes, dtype=str))


def class_columns(
    prefix: str, predictions: Predictions, classes: Sequence[str]
) -> dict[str, Numbers]:
    if predictions.task != "multiclass" or predictions.scores is None:
        return {}
    return {f"{prefix}:{label}": predictions.scores[:, n] for n, label in enumerate(classes)}


def predictions_table(evaluation: Evaluation) -> pd.DataFrame:
    classes, truth = evaluation.dataset.target.classes, evaluation.winner.truth
    columns: dict[str, object] = {
        "row": evaluation.dataset.frame.index[evaluation.rows] + 1,
        "fold": evaluation.winner.fold + 1,
        "truth": labels(truth, classes) if classes else truth,
    }
    for name in evaluation.candidates:
        model = evaluation.intervals.models[name]
        if model.labels is not None and (model.scores is None or model.task == "multiclass"):
            columns[name] = labels(model.labels, classes)
        else:
            columns[name] = model.scores
        columns |= class_columns(name, model, classes)
    return pd.DataFrame(columns, copy=False)


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    table = table.copy(deep=False)
    for name in table.select_dtypes("category"):
        inert = pd.Index([_inert(text) for text in table[name].cat.categories], dtype=object)
        table[name] = inert.take(
            table[name].cat.codes.to_numpy(), allow_fill=True, fill_value=math.nan
        )
    header = [_inert(str(name)) for name in table.columns]
    table.to_csv(path, index=False, header=header, lineterminator="\n")


def _inert(text: str) -> str:
    if not text.lstrip().startswith(("=", "+", "-", "@")):
        return text
    try:
        return text if math.isfinite(float(text)) else f"'{text}"
    except ValueError:
        return f"'{text}"
