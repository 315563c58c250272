"""Free text becomes a score, from TF-IDF of its words and pairs of words and a linear model.

The models get that score as a column. A training row's comes from a fit that lacked the row, its
copies and its group, or they would trust it too far.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from reporter.data.arrays import Floats, Ints
from reporter.data.identifiers import WORD

if TYPE_CHECKING:
    from reporter.data.splits import Split
    from reporter.data.target import Target

MOST_TERMS = 40_000
MOST_CLASSES = 20
LONGEST_TEXT = 5000  # characters
PENALTY = 1.0
STEM = 4
_PICTURE = r"[\u2190-\u2bff\U0001f000-\U0001faff][\ufe0f\U0001f3fb-\U0001f3ff]*"
# A flag is two letters. Other emoji may have a skin tone, or be joined from several.
EMOJI = rf"[\U0001f1e6-\U0001f1ff]{{2}}|{_PICTURE}(?:\u200d{_PICTURE})*"
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True)
class Tokenizer:
    token: str = rf"{WORD.pattern}|{EMOJI}|[^\w\s]"
    longest: int = LONGEST_TEXT
    stem: int = STEM

    def terms(self, text: str) -> list[str]:
        """Words and pairs; and after a space, stems, the shapes of numbers and the length."""
        words = re.findall(self.token, text[: self.longest].casefold())
        return [
            *words,
            *map(" ".join, pairwise(words)),
            *(f" {word[: self.stem]}" for word in words if len(word) > self.stem),
            *(" " + _DIGIT.sub("0", w) for w in words if not w.isalpha() and w.isalnum()),
            f" {len(text).bit_length()} bits",
        ]

    def vectorizer(self, **options: Any) -> Any:
        from sklearn.feature_extraction.text import TfidfVectorizer

        return TfidfVectorizer(analyzer=self.terms, binary=True, **options)


def _texts(column: pd.Series) -> tuple[list[str], Ints]:
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    return [text if isinstance(text, str) else "" for text in distinct], codes


@dataclass(frozen=True)
class WordModel:
    column: str
    outputs: list[str]  # the names of its scores
    terms: list[str]
    rarity: Floats  # inverse document frequencies
    coefficients: Floats  # terms by outputs
    tokenizer: Tokenizer = Tokenizer()

    @cached_property
    def _tf_idf(self) -> Any:
        vectorizer = self.tokenizer.vectorizer(vocabulary=self.terms)
        vectorizer.idf_ = self.rarity
        return vectorizer

    def scores(self, column: pd.Series) -> Floats:
        texts, codes = _texts(column)
        if not (self.terms and texts):
            return np.zeros((len(column), len(self.outputs)))
        return np.asarray(self._tf_idf.transform(texts) @ self.coefficients)[codes]


@dataclass(frozen=True)
class WordScores:
    models: tuple[WordModel, ...] = ()

    def attach(self, features: pd.DataFrame) -> pd.DataFrame:
        """Scores in place of the texts, unless they are there already."""
        for model in self.models:
            if model.column in features:
                features = with_scores(features, model, model.scores(features[model.column]))
        return features


NO_WORDS = WordScores()


def with_scores(features: pd.DataFrame, model: WordModel, scores: Floats) -> pd.DataFrame:
    columns = pd.DataFrame(scores, features.index, model.outputs)
    return pd.concat([features.drop(columns=model.column), columns], axis="columns")


def learn_words(
    column: pd.Series, target: "Target", splits: "list[Split]", weights: Floats | None = None
) -> tuple[WordModel, Floats]:
    """The model of all rows, and each row's score from the split that tests it."""
    from sklearn.linear_model import Ridge

    name, (outcomes, suffixes) = str(column.name), _outcomes(target)
    outputs = [f"the wording of {name}{suffix}" for suffix in suffixes]
    texts, codes = _texts(column)
    held_out = np.zeros(outcomes.shape)
    vectorizer = Tokenizer().vectorizer(min_df=2, max_features=MOST_TERMS)
    try:
        matrix = vectorizer.fit_transform(texts)[codes]
    except ValueError:  # no term is in two texts
        return WordModel(name, outputs, [], np.empty(0), np.empty((0, len(outputs)))), held_out

    def fit(rows: Ints | slice) -> Floats:
        """Without the intercept, which would tell a row's outcome from the mean of the others."""
        counted = None if weights is None else weights[rows]
        centred = outcomes[rows] - np.average(outcomes[rows], axis=0, weights=counted)
        ridge = Ridge(PENALTY, fit_intercept=False, solver="lsqr", tol=1e-3)
        return (
            np.asarray(ridge.fit(matrix[rows], centred, counted).coef_).reshape(len(outputs), -1).T
        )

    for split in splits:
        held_out[split.test] = matrix[split.test] @ fit(split.train)
    vocabulary = vectorizer.get_feature_names_out().tolist()
    return WordModel(name, outputs, vocabulary, vectorizer.idf_, fit(slice(None))), held_out


def _outcomes(target: "Target") -> tuple[Floats, list[str]]:
    if target.task == "regression":
        ends = np.quantile(target.values, [0.01, 0.99])
        return np.clip(target.values, *ends if np.ptp(ends) else (None, None))[:, None], [""]
    if target.task == "binary":
        return target.values.astype(float)[:, None], [""]
    common = np.sort(np.argsort(-target.class_rows, kind="stable")[:MOST_CLASSES])
    suffixes = [f", for {target.classes[number]}" for number in common]
    return (target.values[:, None] == common).astype(float), suffixes
