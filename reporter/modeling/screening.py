"""In a very wide table, the columns that are worth a slow model's time.

They are chosen from a fold's training rows alone, so its score stays honest.
"""

import numpy as np
import pandas as pd
from scipy import special
from sklearn.feature_selection import f_classif, f_regression

from reporter.data.target import Target
from reporter.modeling.encoders import Encoder

WIDE_TABLE = 800  # inputs
FEWEST_INPUTS = 300
CLEARLY_RELATED = 0.01  # such a column is kept, however many there are
MOST_ROWS = 5000


def screened(encoder: Encoder, features: pd.DataFrame, target: Target) -> list[str]:
    """In the table's order."""
    related = relation(encoder, features, target)
    room = related["inputs"].cumsum() <= FEWEST_INPUTS
    chosen = set(related.index[room | (related["chance"] < CLEARLY_RELATED)])
    return [name for name in features.columns if name in chosen]


def relation(encoder: Encoder, features: pd.DataFrame, target: Target) -> pd.DataFrame:
    """By column, most related first: its inputs, and the chance of so strong a relation by luck.

    F-tests of each input, and of each number's distance from its middle, by Fisher's method.
    """
    rows = slice(None, None, 1 + len(features) // MOST_ROWS)
    inputs = encoder.transform(features.iloc[rows], "wide")
    inputs = np.hstack([inputs, np.abs(inputs[:, : encoder.numbers])])
    columns = [term.column for term in encoder.terms()]
    with np.errstate(all="ignore"):
        p_values = (f_classif if target.classes else f_regression)(inputs, target.values[rows])[1]
    evidence = pd.Series(
        -2 * np.log(np.clip(np.nan_to_num(p_values.astype(float), nan=1), 1e-300, 1))
    )
    tests = evidence.groupby([*columns, *columns[: encoder.numbers]], sort=False)
    table = pd.DataFrame({"evidence": tests.sum(), "inputs": pd.Series(columns).value_counts()})
    table["chance"] = special.chdtrc(2 * tests.size()[table.index], table["evidence"])
    return table.sort_values(["chance", "evidence"], ascending=[True, False], kind="stable")
