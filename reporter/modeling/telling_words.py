"""The words that move the prediction most, in columns whose words may be shown."""

import numpy as np

from reporter.data.dataset import Dataset
from reporter.data.privacy import Privacy
from reporter.data.splits import sample_rows
from reporter.modeling.fold import MOST_TEXTS
from reporter.modeling.words import learn_words
from reporter.records import TellingWord, TellingWords

FEWEST_ROWS = 20
MOST_WORDS = 10


def telling_words(dataset: Dataset, privacy: Privacy) -> list[TellingWords]:
    """Only for columns named by --text, since reports are promised to hold no free text."""
    columns = [name for name in dataset.features if name in dataset.texts]
    sample = dataset.take(sample_rows(dataset, MOST_TEXTS, 0)) if columns else dataset
    return [found for name in columns if (found := _of(sample, name, privacy)).words]


def _of(dataset: Dataset, name: str, privacy: Privacy) -> TellingWords:
    column, target = dataset.frame[name], dataset.target
    model = learn_words(column, target, [], dataset.weights)[0]
    holders: dict[str, list[int]] = {term: [] for term in model.terms if term.isalpha()}
    for row, text in enumerate(column):
        for term in (
            set(model.tokenizer.terms(text)) & holders.keys() if isinstance(text, str) else ()
        ):
            holders[term].append(row)
    people = [dataset.frame[person].to_numpy() for person in privacy.people]
    found = []
    for place in np.argsort(-np.abs(model.coefficients).max(axis=1, initial=0), kind="stable"):
        rows = holders.get(model.terms[place], [])
        if len(rows) >= FEWEST_ROWS and all(len(set(each[rows])) > 1 for each in people):
            found.append((model.terms[place], rows))
        if len(found) == MOST_WORDS:
            break
    words = []
    for word, rows in found:
        label, values = target.positive, target.values[rows]
        if target.task == "multiclass":
            label = target.classes[np.argmax(np.bincount(values, dataset.counted[rows]))]
        values = values if label is None else values == target.classes.index(label)
        outcome = np.average(values, weights=dataset.counted[rows])
        words.append(TellingWord(word=word, rows=len(rows), label=label, outcome=outcome))
    return TellingWords(column=name, words=words)
