"""The words that move the prediction most, in columns whose words may be shown."""

import re
from collections import Counter

import numpy as np

from reporter.data.dataset import Dataset
from reporter.data.identifiers import UNSPACED, is_word
from reporter.data.privacy import Privacy
from reporter.data.splits import sample_rows
from reporter.modeling.fold import MOST_TEXTS
from reporter.modeling.words import EMOJI, learn_words
from reporter.records import TellingWord, TellingWords

FEWEST_ROWS = 20
MOST_WORDS = 10
LONGEST_RUN = 12
NEARLY_ALWAYS = 0.9
STANDARD_ERRORS = 2
_UNSPACED = re.compile(f"[{UNSPACED}]")


def telling_words(dataset: Dataset, privacy: Privacy) -> list[TellingWords]:
    """Only for columns named by --text, since reports are promised to hold no free text."""
    columns = [name for name in dataset.features if name in dataset.texts]
    sample = dataset.take(sample_rows(dataset, MOST_TEXTS, 0)) if columns else dataset
    return [found for name in columns if (found := _of(sample, name, privacy)).words]


def _of(dataset: Dataset, name: str, privacy: Privacy) -> TellingWords:
    column, target = dataset.frame[name], dataset.target
    model = learn_words(column, target, [], dataset.weights)[0]
    texts = [text if isinstance(text, str) else "" for text in column]
    holders: dict[str, list[int]] = {term: [] for term in model.terms if _can_be_shown(term)}
    for row, text in enumerate(texts):
        for term in set(model.tokenizer.terms(text)) & holders.keys():
            holders[term].append(row)
    people = [dataset.frame[person].to_numpy() for person in privacy.people]
    weight = dict(zip(model.terms, np.abs(model.coefficients).max(axis=1, initial=0), strict=True))
    terms = [term for term, rows in holders.items() if len(rows) >= FEWEST_ROWS]
    # The pairs of one run share its weight, so they go by their own evidence instead.
    weight |= {t: _outcome(holders[t], dataset)[2] for t in terms if _UNSPACED.match(t)}
    words: list[TellingWord] = []
    runs: list[set[int]] = []
    for word in sorted(terms, key=lambda term: -weight[term]):
        rows, unspaced = holders[word], _UNSPACED.match(word)
        if _outcome(rows, dataset)[2] < STANDARD_ERRORS:
            continue
        if unspaced:
            if any(len(run.intersection(rows)) >= NEARLY_ALWAYS * len(rows) for run in runs):
                continue
            word, rows = _whole_run(word.replace(" ", ""), rows, texts)
            runs.append(set(rows))
        new = all(word != each.word for each in words)
        if new and len(rows) >= FEWEST_ROWS and all(len(set(each[rows])) > 1 for each in people):
            label, outcome, _ = _outcome(rows, dataset)
            words.append(TellingWord(word=word, rows=len(rows), label=label, outcome=outcome))
        if len(words) == MOST_WORDS:
            break
    return TellingWords(column=name, words=words)


def _can_be_shown(term: str) -> bool:
    """Where words have no spaces, a character is only part of one, so runs start from pairs."""
    if _UNSPACED.match(term):
        return " " in term and all(_UNSPACED.match(c) and is_word(c) for c in term.split(" "))
    return is_word(term) or re.fullmatch(EMOJI, term) is not None


def _whole_run(run: str, rows: list[int], texts: list[str]) -> tuple[str, list[int]]:
    """Lengthened by each character that nearly always stands beside it."""
    rows = [row for row in rows if run in texts[row]]
    for pattern in ("{run}[{letters}]", "[{letters}]{run}"):
        while len(run) < LONGEST_RUN:
            beside = re.compile(pattern.format(run=re.escape(run), letters=UNSPACED))
            longer = Counter(found[0] for row in rows if (found := beside.search(texts[row])))
            if max(longer.values(), default=0) < max(NEARLY_ALWAYS * len(rows), FEWEST_ROWS):
                break
            run = longer.most_common(1)[0][0]
            rows = [row for row in rows if run in texts[row]]
    return run, rows


def _outcome(rows: list[int], dataset: Dataset) -> tuple[str | None, float, float]:
    """A class, its share (or the mean), and how many standard errors that is from all rows'."""
    target, weights = dataset.target, dataset.counted
    label = target.positive
    if target.task == "multiclass":
        label = target.classes[np.argmax(np.bincount(target.values[rows], weights[rows]))]
    values = target.values if label is None else target.values == target.classes.index(label)
    outcome, mean = (np.average(values[r], weights=weights[r]) for r in (rows, slice(None)))
    noise = values.std() * np.sqrt(1 / len(rows) - 1 / len(values))
    return label, outcome, abs(outcome - mean) / noise if noise else 0
