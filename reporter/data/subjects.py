"""Columns that say whose a row is, found without fitting anything."""

import re

import numpy as np
import pandas as pd

from reporter.data import names
from reporter.data.dataset import Dataset
from reporter.data.identifiers import whole_numbers

FEWEST_PEOPLE, FEWEST_NAMES = 8, 3  # with fewer values, a "member" or a "patient" is a kind of one
_SAMPLE = 200
_CODE = re.compile(r"[A-Za-z]{1,8}[-_ #]?\d+")
_FULL_NAME = re.compile(r"(?![a-z])[^\W\d_][\w'’.-]*,?( [^\W\d_][\w'’.-]*){1,3}")


def people_in(dataset: Dataset) -> list[str]:
    """Repeating columns of people: by their name, or for series and the like, by their values."""
    return [
        name
        for name, kind in dataset.kinds.items()
        if name != dataset.target.name and kind != "date"
        if _holds_people(name, dataset.frame[name], dataset)
    ]


def _holds_people(name: str, values: pd.Series, dataset: Dataset) -> bool:
    named = name in dataset.ids or names.like_subject(name) or names.like_name(name)
    stands_out = name in (*dataset.series, *dataset.kept, dataset.group) and not names.like_thing(
        name
    )
    if not (named or stands_out) or not FEWEST_NAMES <= values.nunique() <= values.count() / 1.5:
        return False
    if values.dtype != "category":
        return named and whole_numbers(values) and values.nunique() >= FEWEST_PEOPLE
    return _spelt_as(_FULL_NAME, values) or (named and values.nunique() >= FEWEST_PEOPLE)


def names_or_codes(values: pd.Series) -> bool:
    """Labels such as "Ann Lee" or "P017", as against words such as "chess"."""
    return values.dtype == "category" and any(_spelt_as(p, values) for p in (_FULL_NAME, _CODE))


def _spelt_as(pattern: re.Pattern[str], values: pd.Series) -> bool:
    labels = values.cat.categories[:_SAMPLE]
    return bool(np.mean([bool(pattern.fullmatch(label)) for label in labels]) > 0.8)
