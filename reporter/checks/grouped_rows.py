"""Many rows of the same patient or store, whom a model can recognise instead of learning."""

import numpy as np
import pandas as pd

from reporter.checks.check import PASSED, Answer, Reply, declare
from reporter.checks.refitter import LEADING_COLUMNS, Refitter, Retest, alternative, silenced
from reporter.data import names
from reporter.data.arrays import Floats, Ints
from reporter.data.dataset import Dataset, group_numbers
from reporter.data.identifiers import MANY_VALUES, whole_numbers
from reporter.data.subjects import names_or_codes
from reporter.records import Doubt, Finding, Severity
from reporter.wording import option, quote

SHARE_LOST, SHORTFALL_DOUBLES = 1 / 3, 2
FEWEST_VALUES = 8  # of a column that is plainly one of subjects
FEWEST_ROWS_PER_VALUE = 1.5
LARGEST_SHARE = 0.2  # a number that more rows have is an amount's zero or ceiling
MOST_KINDS = 100  # more labels than this name things, whatever the order of the rows
TRAIT_ROWS, TRAIT_COLUMNS = 5000, 200
MOST_TRIED = 3
# Where the column explains less than this of what the winner does, no retest is needed.
WORTH_TRYING = 0.15
# Where it explains this much, too few groups to prove the loss is no reason to trust the score.
ENTITY_DECIDES = 0.2
_TITLES = {
    "critical": "The model may only recognise each {column}.",
    "warning": "It does worse for a new {column}.",
    "info": "The score was also measured for a new {column}.",
}


@declare(
    "grouped_rows",
    "Does the score rest on recognising the same people or things?",
    needs_signal=True,
)
def check(refitter: Refitter) -> Reply:
    dataset = refitter.dataset
    if dataset.group:
        return Answer(not_applicable=f"Whole groups of {quote(dataset.group)} were held out.")
    if dataset.time:
        return Answer(not_applicable="The score is for later rows, of old and new cases alike.")
    entities = _entities(dataset, refitter.clocks)
    if (test := refitter.test) is not None:  # which may hold new ones already
        known = {
            n: test.frame[n].isin(dataset.frame[n]).mean() for n in entities if n in test.frame
        }
        entities = {name: entities[name] for name, share in known.items() if share > 0.1}
    if not entities:
        return Answer(not_applicable="No repeating column looks like a person, place or thing.")
    outcome = _outcome_columns(dataset.target.values, bool(dataset.target.classes))
    needed = WORTH_TRYING * refitter.evaluation.selection.skill_value**2
    explained = {name: _explained(groups, outcome) for name, groups in entities.items()}
    plain = {name for name, groups in entities.items() if _plainly_subjects(name, groups)}
    plain |= {name for name, groups in entities.items() if _in_runs(groups)}
    likely = {*filter(names.like_id, entities), *refitter.open_columns()[:LEADING_COLUMNS], *plain}
    worth_trying = [name for name in entities if name in likely or explained[name] >= needed]
    findings: list[Finding] = []
    for name in sorted(worth_trying, key=lambda n: (n not in plain, -explained[n]))[:MOST_TRIED]:
        changed = refitter.sample_of(dataset.grouped(entities[name]))
        usual = dataset.take(dataset.frame.index.get_indexer(changed.frame.index))
        if dataset.kinds[name] == "number" and names.plainly_subject(name):
            changed = silenced(changed, name)  # as under --group: near numbers give each other away
        if retest := refitter.retest(usual, changed):
            # New houses stand in the old neighbourhoods, unless the table is a panel of places.
            recurs = names.like_place(name) and np.ptp(np.bincount(entities[name])) > 0
            severity = _severity(retest, explained[name], recurs=bool(recurs))
            findings.append(_finding(refitter, name, retest, severity))
            if findings[-1].severity == "critical":
                break
    return (
        Answer(findings, harmless=all(f.severity == "info" for f in findings))
        if findings
        else PASSED
    )


def _severity(retest: Retest, explained: float, *, recurs: bool) -> Severity:
    if not retest.lower:
        return "info"
    if retest.share_lost >= SHARE_LOST and (retest.clearly_lower or explained >= ENTITY_DECIDES):
        return "critical"
    if retest.clearly_lower and retest.errors_multiply and not recurs:
        return "critical"
    notable = retest.notable or retest.shortfall_growth >= SHORTFALL_DOUBLES
    return "warning" if retest.clearly_lower and notable else "info"


def _finding(refitter: Refitter, name: str, retest: Retest, severity: Severity) -> Finding:
    column = quote(name)
    scores = refitter.both_scores(retest, "for those it has seen", "for new ones")
    advice = f"To judge it on new ones, add {option('--group', name)}."
    if severity != "info":
        advice += f" If it will only be used on these, add {option('--keep', name)}."
    reason, condition = f"it may not hold for a new {column}", "If it will be used on new ones,"
    doubt = Doubt(reason=reason, condition=condition, options=option("--group", name))
    values = refitter.dataset.frame[name]
    evident = (
        names.like_subject(name)
        or np.ptp(values.value_counts()) == 0
        or _in_runs(group_numbers(values))
    )
    return Finding(
        code="grouped_rows",
        severity=severity,
        columns=[name],
        title=_TITLES[severity].format(column=column),
        text=f"The same {column} values were in both training and test rows: {scores}.",
        remedy=advice,
        alternative=alternative(f"For a new {column}", retest),
        doubt=doubt if severity == "critical" else None,
        subjects=[name] if evident or (severity != "info" and not names.like_place(name)) else [],
    )


def _entities(dataset: Dataset, clocks: list[str]) -> dict[str, Ints]:
    """Ignored columns count too: other columns can still give an entity away."""
    candidates = {}
    for name, kind in dataset.kinds.items():
        values = dataset.frame[name]
        if name in (dataset.target.name, *clocks) or kind == "date":
            continue
        if name in dataset.leaks or names.like_kind(name):
            continue
        if kind == "number" and not whole_numbers(values):
            continue
        distinct, known = values.nunique(), values.count()
        if (
            not FEWEST_VALUES <= distinct <= known / FEWEST_ROWS_PER_VALUE
            or known < len(values) / 2
        ):
            continue
        groups = group_numbers(values)
        if kind == "number" and np.bincount(groups).max() > LARGEST_SHARE * len(values):
            continue
        if distinct >= MANY_VALUES or _plainly_subjects(name, groups):
            candidates[name] = groups
    vouched = [groups for name, groups in candidates.items() if name in dataset.kept]
    sample = dataset.frame.iloc[:TRAIT_ROWS, : TRAIT_COLUMNS if candidates else 0]
    traits: dict[str, Ints] = {n: pd.factorize(sample[n], sort=True)[0] for n in sample.columns}
    return {
        name: groups
        for name, groups in candidates.items()
        if not any(_constant_within(kept, groups) for kept in vouched)
        and (
            _numbers_entities(name, groups, dataset, traits)
            if dataset.kinds[name] == "number"
            else names_or_codes(dataset.frame[name]) or _labels_entities(name, groups, traits)
        )
    }


def _plainly_subjects(name: str, groups: Ints) -> bool:
    """Named like a person, or in even runs."""
    return names.like_subject(name) or (_in_runs(groups) and np.ptp(np.bincount(groups)) == 0)


def _in_runs(groups: Ints) -> bool:
    """Whether each group's rows mostly stand together."""
    runs, fewest = np.count_nonzero(np.diff(groups)), groups.max()
    return bool(runs < min(2 * fewest, (fewest + len(groups)) / 2))


def _labels_entities(name: str, groups: Ints, traits: dict[str, Ints]) -> bool:
    """A hobby repeats too. An entity is named so, is one of many, or has rows that go together."""
    if names.like_entity(name) or groups.max() >= MOST_KINDS:
        return True
    if _in_runs(groups) or np.ptp(np.bincount(groups)) == 0:
        return True
    groups = groups[:TRAIT_ROWS]
    return any(
        # A trait that only one of them has may be a matter of chance.
        len(np.unique(groups[codes != np.bincount(codes + 1).argmax() - 1])) > 1
        for other, codes in traits.items()
        if other != name and _constant_within(groups, codes)
    )


def _numbers_entities(name: str, groups: Ints, dataset: Dataset, traits: dict[str, Ints]) -> bool:
    """An age repeats too. An entity's number is named so, or its rows belong together."""
    if names.like_id(name) or names.like_subject(name):
        return True
    if names.like_amount(name):
        return False
    if _in_runs(groups):
        # A table that is merely sorted by an amount has it in runs too, but in short, uneven ones.
        return bool(np.median(np.bincount(groups)) > 1)
    if np.ptp(np.bincount(groups)) == 0 and not dataset.frame[name].diff().eq(1).mean() > 0.5:
        return True
    # Or it has a trait of its own, which unlike its square or logarithm is in no order.
    in_order = np.argsort(dataset.frame[name].to_numpy()[:TRAIT_ROWS])
    return any(
        _constant_within(groups[:TRAIT_ROWS], codes)
        and np.ptp(np.sign(np.diff(codes[in_order]))) == 2
        for other, codes in traits.items()
        if other != name and other in dataset.features and codes.max() >= 10
    )


def _constant_within(groups: Ints, values: Ints) -> bool:
    one_value = np.zeros(groups.max() + 1, dtype=values.dtype)
    one_value[groups] = values
    return bool(np.all(one_value[groups] == values))


def _outcome_columns(target: Floats, classes: bool) -> Floats:
    if classes:
        common = np.argsort(np.bincount(target.astype(int)))[-10:]
        return np.asarray(target == common[:, None], dtype=float)
    return pd.Series(target).rank().to_numpy()[None]


def _explained(groups: Ints, outcomes: Floats) -> float:
    """The largest share of an outcome's variance that lies between groups, beyond chance."""
    size = np.bincount(groups)
    shares = []
    for outcome in outcomes:
        within = outcome - (np.bincount(groups, outcome) / size)[groups]
        shares.append(1 - within @ within / (len(groups) - len(size)) / (outcome.var() or np.inf))
    return float(max(shares))
