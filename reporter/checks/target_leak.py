"""Columns from which the target follows exactly: a copy, a recoding, a cut or some arithmetic."""

import numpy as np
import pandas as pd
from scipy.special import gammaln

from reporter.checks.arithmetic import find_formula
from reporter.checks.check import Answer, Reply, declare
from reporter.checks.text_leak import restates
from reporter.data.arrays import Ints, Numbers
from reporter.data.dataset import LEAK, Dataset
from reporter.data.identifiers import MANY_VALUES
from reporter.records import Finding
from reporter.wording import number, quote, quote_all

# A match must be this unlikely by chance, after allowing for the number of columns.
CHANCE = 1e-3
FIRST_LOOK_ROWS = 2000
# A cut runs through a column's values. Classes that lie further apart, in standard deviations,
# may be different things.
WIDEST_GAP = 0.25


@declare("target_leak", "Does the target follow exactly from other columns?")
def check(dataset: Dataset) -> Reply:
    target = dataset.target
    answer = pd.factorize(target.values)[0]
    name = quote(target.name)
    columns = [column for column in dataset.doubtable if column != dataset.time]
    numbers = dataset.frame[list(dataset.features)].select_dtypes(float)
    findings = []
    while not target.classes and (formula := find_formula(numbers, target.values)):
        # Vouching for one term leaves the others giving the answer away.
        doubted = [column for column in formula.columns if column in columns]
        if formula.derived in doubted:  # a price per square foot goes, and the area stays
            doubted = [formula.derived]
        if doubted:
            within = f", to within {number(formula.gap)}" if formula.gap else ""
            text = f"{name} = {formula.text} in every row that has them{within}."
            findings.append(_finding(doubted, text))
        numbers = numbers.drop(columns=doubted or formula.columns)
    known = {column for finding in findings for column in finding.columns}
    copies = [
        column
        for column in columns
        if column not in known
        and (
            _recodes(dataset.frame[column], answer, bool(target.classes), len(columns))
            or (column in numbers and _rescales(numbers[column].to_numpy(), target.values))
        )
    ]
    if copies:
        subject = "each of " * (len(copies) > 1) + quote_all(copies)
        findings.append(_finding(copies, f"{name} is a copy or a recoding of {subject}."))
    others = [column for column in columns if column not in copies and target.classes]
    cuts = {column: _cut(dataset.frame[column], answer, len(columns)) for column in others}
    for how in dict.fromkeys(filter(None, cuts.values())):
        cut = [column for column in cuts if cuts[column] == how]
        findings.append(_finding(cut, f"{name} follows exactly from {how} {quote_all(cut)}."))
    for column in columns:
        if dataset.kinds[column] == "text" and restates(dataset.frame[column], target):
            findings.append(_finding([column], f"The text in {quote(column)} states {name}."))
    return Answer(findings, leave_out=True)


def _recodes(values: "pd.Series[float]", answer: Ints, classes: bool, columns: int) -> bool:
    """Each of the column's few values goes with one answer. Many values would be an entity."""
    most = max(MANY_VALUES - 1, answer.max() + 1 if classes else 0)
    if values.iloc[:FIRST_LOOK_ROWS].nunique() > most:
        return False
    codes, levels = pd.factorize(values)
    if len(levels) > most:
        return False
    known = codes >= 0
    return _determines(codes + 1, answer, columns) or (
        known.mean() >= 0.5 and _determines(codes[known], answer[known], columns)
    )


def _determines(codes: Ints, answer: Ints, columns: int) -> bool:
    one_answer = np.zeros(codes.max() + 1, dtype=answer.dtype)
    one_answer[codes] = answer
    if np.any(one_answer[codes] != answer):
        return False
    # The first row of each value sets its answer; each other row agrees with it by chance.
    log_share = np.log(np.bincount(answer)[answer] / len(answer))
    firsts = np.unique(codes, return_index=True)[1]
    log_chance = log_share.sum() - log_share[firsts].sum() + len(firsts) * np.log(2)
    return bool(log_chance < np.log(CHANCE / columns))


def _cut(values: "pd.Series[float]", answer: Ints, columns: int) -> str | None:
    """How the classes follow from a column of many values, if they do."""
    blank = values.isna().to_numpy()
    if blank.any() and _determines(blank.astype(int), answer, columns):
        return "the blanks in"
    if values.dtype != float or blank.mean() > 0.5:
        return None
    numbers, answer = values.to_numpy()[~blank], answer[~blank]
    rows = np.bincount(answer)
    low, high = np.full(len(rows), np.inf), np.full(len(rows), -np.inf)
    np.minimum.at(low, answer, numbers)
    np.maximum.at(high, answer, numbers)
    order = np.argsort(low)[: np.count_nonzero(rows)]
    gaps = low[order[1:]] - high[order[:-1]]
    if not len(gaps) or gaps.min() <= 0:
        return None
    log_chance = gammaln(rows + 1).sum() + gammaln(len(order) + 1) - gammaln(len(answer) + 1)
    is_tight = np.median(gaps) <= WIDEST_GAP * numbers.std() or np.any(low == high)
    return "cutting" if is_tight and log_chance < np.log(CHANCE / columns) else None


def _rescales(values: Numbers, target: Numbers) -> bool:
    """The column puts rows in exactly the target's order, as its logarithm or its rank would."""
    if len(np.unique(target[:FIRST_LOOK_ROWS])) < MANY_VALUES:
        return False
    for rows in (slice(FIRST_LOOK_ROWS), slice(None)):
        known = ~np.isnan(values[rows])
        column, answer = values[rows][known], target[rows][known]
        in_order = np.diff(column[np.lexsort((column, answer))])
        reversed_order = np.diff(column[np.lexsort((-column, answer))])
        if known.mean() < 0.5 or not (np.all(in_order >= 0) or np.all(reversed_order <= 0)):
            return False
    # Two running totals rise together without being copies.
    steps = np.diff(answer)
    distinct = sorted([len(np.unique(column)), len(np.unique(answer))])
    return bool(distinct[0] >= 0.8 * distinct[1] and steps.min() < 0 < steps.max())


def _finding(columns: list[str], formula: str) -> Finding:
    several = len(columns) > 1
    return Finding(
        code=LEAK,
        severity="critical",
        columns=columns,
        title=f"{quote_all(columns, 3)} {'give' if several else 'gives'} the answer away.",
        text=f"{formula} {'They were' if several else 'It was'} left out, and the scores here are "
        f"without {'them' if several else 'it'}.",
        remedy="If a column really is known beforehand, add --keep with its name.",
    )
