"""Reads columns of predictions made elsewhere: labels, probabilities, scores or values."""

import re
from dataclasses import replace
from os.path import commonprefix

import numpy as np

from reporter.config.settings import DataSettings, Settings
from reporter.data.arrays import Floats, Ints
from reporter.data.dataset import Dataset, usual_outcome
from reporter.data.table import Table, as_labels
from reporter.data.target import find_class
from reporter.errors import InputError
from reporter.evaluation.evaluation import Candidate
from reporter.evaluation.metrics import BALANCED_ACCURACY, Metric
from reporter.evaluation.predictions import Predictions
from reporter.modeling.models.linear import MEAN
from reporter.questions.given_model import GivenModel
from reporter.records import BASELINE, OutputKind
from reporter.wording import count, listing, number, quote, quote_all

SUM_TOLERANCE = 0.005  # for each class, as probabilities are often rounded to two places
STRAY_SHARE = 0.1
_TAKEN_NAMES = (BASELINE, "row", "fold", "truth")


def predicts_values(table: Table, data: DataSettings, truth: str) -> bool:
    """Predictions that fall between the truth's few numbers treat it as an amount."""
    columns = (table.frame[table.column(name, "--prediction")] for name in data.prediction)
    return not all(each.dropna().isin(table.frame[truth].unique()).all() for each in columns)


def with_absent_classes(table: Table, dataset: Dataset, data: DataSettings) -> Dataset:
    """A model may give probabilities for a class that none of these rows has."""
    names, classes = (
        [table.column(n, "--probability") for n in data.probability],
        dataset.target.classes,
    )
    named = {name: _class_named(name, classes) for name in names}
    if len(names) <= len(classes) or not set(classes) <= set(named.values()):
        return dataset
    prefix = re.match(r".*[\W_]|", commonprefix(names))  # noqa: RUF071 - these are no paths
    absent = [name[prefix.end() if prefix else 0 :] for name, label in named.items() if not label]
    return replace(dataset, target=replace(dataset.target, classes=(*classes, *absent)))


def _class_named(name: str, classes: tuple[str, ...]) -> str | None:
    """A column is named after its class, perhaps with more: "forest:Yes", "p1", "P(Yes)"."""
    edges = [m.start() for m in re.finditer(r"\b|(?<=_)|(?=_)|(?<=[a-z])(?=[A-Z\d])", name)]
    parts = (name[start:end] for end in [len(name), *edges[::-1]] for start in [0, *edges])
    return next(filter(None, (find_class(part, classes) for part in parts if part)), None)


class ExternalColumns:
    def __init__(
        self, table: Table, dataset: Dataset, settings: Settings, given: GivenModel | None
    ) -> None:
        self.table, self.dataset, self.settings, self.given = table, dataset, settings, given
        data, truth = settings.data, dataset.target.name
        columns = list(dict.fromkeys(table.column(n, "--prediction") for n in data.prediction))
        probabilities = [table.column(name, "--probability") for name in data.probability]
        self.sources = [*columns, *probabilities]
        if truth in self.sources:
            raise InputError(f"{quote(truth)} is the truth, so it cannot be a prediction too.")
        if probabilities and len(columns) > 1:
            raise InputError("--probability columns belong to one model. Give one --prediction.")
        if probabilities:
            column = columns[0] if columns else None
            models = {column or "model": self.read_probabilities(probabilities, column)}
        else:
            models = {name: self.read(name) for name in columns}
        self.models = {f"{n} (column)" if n in _TAKEN_NAMES else n: m for n, m in models.items()}
        if given:
            models = self.models = {given.name: self._of_model(given)} | {
                f"{name} (column)" if name == given.name else name: each
                for name, each in self.models.items()
            }
        cut, kinds = settings.cut_option, {each.kind for each in models.values()}
        uncut = all(each.threshold is None for each in models.values())
        if settings.decision.capacity and "label" in kinds:
            raise InputError("--capacity needs scores to rank rows by, not labels. Leave it out.")
        if cut and (kinds != {"probability"} if cut == "--value" else uncut):
            needs = "scores" if cut == "--threshold" else "probabilities"
            raise InputError(
                f"{cut} needs {needs} to cut, and {quote_all(list(models))} must hold them. "
                "Name such "
                "a column with --prediction, or leave the option out."
            )

    def suitable(self, metric: Metric) -> Metric:
        """A default gives way where some model has only labels, and all can be ranked by those."""
        models = self.models.values()
        if self.settings.evaluation.metric is None:
            by_labels = all(map(BALANCED_ACCURACY.supports, models))
            return (
                BALANCED_ACCURACY if by_labels and not all(map(metric.supports, models)) else metric
            )
        if not any(map(metric.supports, models)):
            remedy = "Give --threshold, or choose" if metric.needs == "labels" else "Choose"
            raise InputError(
                f"--metric {metric.name} needs {metric.needs}, which these predictions are not. "
                f"{remedy} another metric."
            )
        return metric

    def predictions(self, metric: Metric) -> tuple[dict[str, Predictions], dict[str, Candidate]]:
        candidates = {n: Candidate(n, quote(n), custom=True, frozen=True) for n in self.models}
        if given := self.given:
            phrase = "the kept model" if given.kept else quote(given.label)
            candidates[given.name] = Candidate(given.label, phrase, custom=True, frozen=True)
        baseline = self.baseline(median=metric.median_guesses_best)
        return {BASELINE: baseline} | self.models, {BASELINE: MEAN} | candidates

    def _of_model(self, given: GivenModel) -> Predictions:
        rows = self.dataset.target.values, np.zeros(len(self.dataset), dtype=np.int64)
        own = given.scorer.predictions(given.output, *rows, self.dataset.weights)
        return self._from(given.output, own.kind) if self.settings.cut_option else own

    def baseline(self, *, median: bool) -> Predictions:
        """A kept model competes with a guess that knows no more than it did."""
        target, kept = self.dataset.target, self.given.kept if self.given else None
        usual = (kept.training.outcome if kept else None) or usual_outcome(self.dataset)
        if not target.classes:
            return self._from(np.full(len(self.dataset), usual[median]), "value")
        output = np.tile(usual, (len(self.dataset), 1))
        return self._from(output[:, 1] if target.positive else output, "probability")

    def read(self, name: str) -> Predictions:
        self._refuse_blanks(name)
        target = self.dataset.target
        if not target.classes:
            return self._from(self._numbers(name), "value")
        if self._holds_labels(name):
            return self._from(self._labels(name).astype(float), "label")
        scores = self._numbers(name)
        if scores.min() >= 0 and scores.max() <= 1:
            kind: OutputKind = "label" if np.isin(scores, (0, 1)).all() else "probability"
            return self._from(scores, kind)
        return self._from(scores, "score")

    def read_probabilities(self, names: list[str], prediction: str | None) -> Predictions:
        classes = self.dataset.target.classes
        if not classes:
            raise InputError("--probability needs a --truth of classes. Leave it out.")
        by_class = {self._class_of(name): name for name in names}
        lacking = [label for label in classes if label not in by_class]
        if len(by_class) < len(names) or (lacking and len(classes) > 2):
            raise InputError(
                "--probability needs one column for each class, named after it.",
                f"They are {quote_all(classes)}."
                + (f" There is none for {quote_all(lacking)}." if lacking else ""),
            )
        for name in names:
            self._refuse_blanks(name)
        columns = {label: self._numbers(name) for label, name in by_class.items()}
        columns |= {label: 1 - columns[next(iter(by_class))] for label in lacking}
        matrix = np.column_stack([columns[label] for label in classes])
        totals = matrix.sum(axis=1)
        wrong = (np.abs(totals - 1) > SUM_TOLERANCE * len(classes)) | (matrix < 0).any(axis=1)
        if wrong.any():
            raise InputError(
                f"The probabilities in {quote_all(names)} must lie between 0 and 1 and sum to one, "
                f"but do not in {self._rows(np.flatnonzero(wrong))}. Give every class's column, "
                "as shares of 1.",
                f"The first sum is {number(totals[wrong][0])}.",
            )
        output = matrix[:, 1] if len(classes) == 2 else matrix / totals[:, None]
        predictions = self._from(output, "probability")
        if (
            prediction is None
            or self.settings.cut_option
            or (labels := self.read(prediction)).kind != "label"
        ):
            return predictions
        agree = np.array_equal(np.asarray(labels.labels), np.asarray(predictions.labels))
        return predictions if agree else replace(predictions, labels=labels.labels, threshold=None)

    def _from(self, output: Floats, kind: OutputKind) -> Predictions:
        target, threshold = self.dataset.target, self.settings.evaluation.threshold
        if kind == "probability" or (kind == "score" and self._estimates_share(output)):
            threshold = self.settings.threshold
        return Predictions.from_output(
            output,
            kind,
            truth=target.values,
            fold=np.zeros(len(output), dtype=np.int64),
            classes=len(target.classes),
            threshold=threshold,
            weights=self.dataset.weights,
        )

    def _estimates_share(self, scores: Floats) -> bool:
        """Least squares fitted to 0 and 1 strays past them, but averages the share of positives."""
        gaps = scores - self.dataset.target.values
        allowed = max(0.05, 2 * min(gaps.std(), 0.5) / np.sqrt(len(gaps)))
        return bool(abs(gaps.mean()) <= allowed and abs(np.median(scores) - 0.5) <= 0.6)

    def _holds_labels(self, name: str) -> bool:
        """Whole numbers are labels where nearly all are the truth's own; a 1 to 5 grade is not."""
        if self.table.kinds[name] != "number" or self.dataset.target.task == "multiclass":
            return True
        values = self.dataset.frame[name]
        if np.any(values % 1):
            return False
        shares = values.value_counts(normalize=True)
        strays = [value for value in shares.index if self._class(f"{value:.15g}") is None]
        return len(strays) <= 2 and shares[strays].sum() < STRAY_SHARE

    def _class(self, text: str) -> str | None:
        return find_class(text, self.dataset.target.classes)

    def _labels(self, name: str) -> Ints:
        target = self.dataset.target
        texts = (
            as_labels(self.table.frame[name])
            .loc[self.dataset.frame.index]
            .cat.remove_unused_categories()
        )
        found = [self._class(text) for text in texts.cat.categories]
        unknown = [
            text for text, label in zip(texts.cat.categories, found, strict=True) if not label
        ]
        if unknown:
            numeric = self.table.kinds[name] == "number" and target.task == "multiclass"
            raise InputError(
                f"{quote(name)} predicts a label that {quote(target.name)} never holds "
                f"({self._rows(np.flatnonzero(texts.isin(unknown)))}). "
                + (
                    "Give probabilities with --probability, once for each class."
                    if numeric
                    else "Spell the predictions as the truth does."
                ),
                f"It predicts {quote_all(unknown)}, and the classes are "
                f"{quote_all(target.classes, 10)}.",
            )
        return np.array([target.classes.index(label) for label in found])[texts.cat.codes]

    def _class_of(self, name: str) -> str:
        if label := _class_named(name, self.dataset.target.classes):
            return label
        raise InputError(
            f"--probability {quote(name)} is not named after a class of "
            f"{quote(self.dataset.target.name)}. Name each column after its class.",
            f"They are {quote_all(self.dataset.target.classes, 10)}.",
        )

    def _numbers(self, name: str) -> Floats:
        if self.table.kinds[name] != "number":
            raise InputError(
                f"{quote(name)} must hold numbers to predict {quote(self.dataset.target.name)}. "
                "If both are classes, add --task classification and name the labels with "
                "--prediction."
            )
        return self.dataset.frame[name].to_numpy(dtype=float)

    def _refuse_blanks(self, name: str) -> None:
        if len(blank := np.flatnonzero(self.dataset.frame[name].isna())):
            raise InputError(
                f"{quote(name)} has a blank prediction in {self._rows(blank)}. Leaving such rows "
                "out could flatter the model: fill them in, or remove them yourself.",
                " ".join(note.in_full or note.public for note in self.table.notes.get(name, [])),
            )

    def _rows(self, positions: Ints) -> str:
        numbers = [str(row + 1) for row in self.dataset.frame.index[positions[:3]]]
        if len(positions) > 3:
            return f"{count(len(positions), 'row')}, first in data row {numbers[0]}"
        return f"data {'rows' if numbers[1:] else 'row'} {listing(numbers)}"
