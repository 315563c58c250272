"""What the report says about the data, and about how rows were tested."""

from collections.abc import Collection

import numpy as np

from reporter.config.settings import DataSettings
from reporter.data.dataset import Dataset
from reporter.data.privacy import Privacy
from reporter.data.profile import summarise
from reporter.data.table import Table
from reporter.evaluation.curves import histogram
from reporter.evaluation.resampling import DRAWS
from reporter.evaluation.scoreboard import FEWEST_BLOCKS, Scoreboard
from reporter.evaluation.textbook import TextbookBoard
from reporter.modeling.splits import SplitPlan
from reporter.records import (
    FEWEST_OF_A_CLASS,
    DataSummary,
    RowSample,
    Scheme,
    Validation,
)
from reporter.wording import count, percent, quote, quote_all

NO_LAGS = "Models see only the table's own columns: no earlier outcomes were added as lags."


def privacy_of(
    table: Table, dataset: Dataset, settings: DataSettings, predictions: Collection[str] = ()
) -> Privacy:
    privacy = Privacy.of(table.frame, table.kinds, [dataset.target.name, *predictions])
    return privacy.hiding(
        [], people=[table.column(settings.group, "--group")] if settings.group else []
    )


def describe_data(
    table: Table,
    dataset: Dataset,
    settings: DataSettings,
    privacy: Privacy,
    sample: RowSample,
) -> DataSummary:
    target = dataset.target
    ignored = [name for name, why in dataset.excluded.items() if why == "ignored"]
    return DataSummary(
        source=table.source,
        rows_read=len(table.frame),
        rows_used=len(dataset),
        dropped=dataset.dropped,
        target=target.name,
        target_assumed=settings.target is None and settings.truth is None,
        classes=list(target.classes) or None,
        class_rows=np.bincount(target.values).tolist() if target.classes else None,
        positive=target.positive,
        target_histogram=None if target.classes else histogram(target.values),
        features=list(dataset.features),
        excluded=dataset.excluded,
        columns=summarise(table, privacy.hiding(ignored)),
        row_sample=sample,
    )


def describe_splits(dataset: Dataset, plan: SplitPlan, folds: int, board: Scoreboard) -> Validation:
    scheme: Scheme
    stratified = ", stratified by class" if dataset.target.classes else ""
    if dataset.time:
        scheme = "time"
        stretches = count(folds, "later stretch was", "later stretches were")
        text = (
            f"Rows were put in order of {quote(dataset.time)}, and {stretches} tested by models "
            "trained only on what came before."
        )
        if dataset.series:
            text += f" Each {quote_all(dataset.series)} is a series of its own."
        text += f" {NO_LAGS}"
    elif plan.holdout:
        scheme = "holdout"
        text = f"One random split{stratified}, with {percent(plan.holdout)} of the rows tested."
    else:
        scheme = "kfold"
        text = (
            f"Shuffled {folds}-fold cross-validation{stratified}: every row was predicted by "
            "models fitted without it."
        )
    if dataset.group:
        scheme = "time" if dataset.time else "group"
        text += f" No value of {quote(dataset.group)} is in both training and test rows."
    elif dataset.groups is not None and not dataset.time:
        text += " Copies of a row were kept together."
    method = (
        f"Intervals are 95%, from {DRAWS:,} bootstrap draws of {_units(dataset)}: each draw picks "
        "a winner, and the rows it left out score every model. The headline is the best score "
        "less the luck of picking it."
    )
    return _validation(dataset, board, scheme, text, method, folds, plan.holdout)


def describe_given(dataset: Dataset, board: Scoreboard) -> Validation:
    text = (
        "The predictions were made elsewhere. The scores hold for new rows only if the models had "
        "not seen these."
    )
    bootstrap = f"{DRAWS:,} bootstrap draws of {_units(dataset)}"
    method = f"Intervals are 95%, from {bootstrap}."
    if isinstance(board, TextbookBoard) and dataset.target.classes:
        delong = "DeLong's method for AUC (Newcombe's where few rows are misranked), " * (
            dataset.target.task == "binary"
        )
        method = f"Intervals are 95%: {delong}exact binomial for rates, and otherwise {bootstrap}."
    return _validation(dataset, board, "given", text, method, 1, None)


def _units(dataset: Dataset) -> str:
    if dataset.time:
        return "stretches of time"
    return "whole groups" if dataset.group else "rows"


def _validation(
    dataset: Dataset,
    board: Scoreboard,
    scheme: Scheme,
    text: str,
    method: str,
    folds: int,
    holdout: float | None,
) -> Validation:
    too_few = None
    if board.too_few_blocks:
        too_few = "periods" if dataset.time else "groups" if dataset.group else None
        method = f"There are no intervals: they need at least {FEWEST_BLOCKS} {_units(dataset)}."
    elif board.smallest_class < FEWEST_OF_A_CLASS:
        method += (
            f" Scores that rest on fewer than {FEWEST_OF_A_CLASS} tested rows, overall or of one "
            "class, have no interval, since it would miss the truth too often."
        )
    return Validation(
        scheme=scheme,
        folds=folds,
        holdout=holdout,
        group=dataset.group,
        time=dataset.time,
        series=list(dataset.series),
        rows_tested=len(board.drawn.block),
        text=text,
        interval_text=method,
        too_few=too_few,
    )
