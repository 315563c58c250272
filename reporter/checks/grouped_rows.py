"""Many rows of the same patient or store, whom a model can recognise instead of learning."""

import numpy as np
import pandas as pd

from reporter.checks.check import PASSED, Answer, Check, found
from reporter.checks.identifier import MANY_VALUES, named_like_id, whole_numbers, words_of
from reporter.checks.trial import NO_SIGNAL, Trial, alternative
from reporter.data.arrays import Floats, Ints
from reporter.data.dataset import Dataset, group_numbers
from reporter.records import Finding
from reporter.wording import option, quote

SHARE_LOST = 1 / 3
FEWEST_ROWS_PER_VALUE = 1.5
MOST_TRIED = 3
# New rows will bring the same kinds and hours again, so a model may learn each of them.
_NOT_ENTITIES = {"type", "category", "kind", "class", "grade", "level", "age", "hour", "week"}
# Where the column explains less than this of what the winner does, no retest is needed.
WORTH_TRYING = 0.15
# Where it explains this much, too few groups to prove the loss is no reason to trust the score.
ENTITY_DECIDES = 0.2


def _ask(trial: Trial) -> Answer:
    dataset = trial.dataset
    if not trial.scored.contest.has_signal:
        return Answer(not_applicable=NO_SIGNAL)
    if dataset.group:
        return Answer(not_applicable=f"Whole groups of {quote(dataset.group)} were held out.")
    entities = _entities(dataset)
    if not entities:
        return Answer(not_applicable="No repeating column looks like a person, place or thing.")
    outcome = _outcome_columns(dataset.target.values, bool(dataset.target.classes))
    needed = WORTH_TRYING * trial.scored.contest.skill_value**2
    explained = {name: _explained(groups, outcome) for name, groups in entities.items()}
    for name in sorted(explained, key=lambda name: -explained[name])[:MOST_TRIED]:
        if explained[name] < needed:
            break
        changed = trial.sample_of(dataset.grouped(entities[name]))
        usual = dataset.take(dataset.frame.index.get_indexer(changed.frame.index))
        retest = trial.retest(usual, changed)
        if retest is None or retest.share_lost < SHARE_LOST:
            continue
        if retest.clearly_lower or explained[name] >= ENTITY_DECIDES:
            column = quote(name)
            scores = trial.both_scores(retest, "for those it has seen", "for new ones")
            finding = Finding(
                code="grouped_rows",
                severity="critical",
                columns=[name],
                title=f"The model may only recognise each {column}.",
                text=f"The same {column} values were in both training and test rows: {scores}. "
                f"To judge it on new ones, add {option('--group', name)}. "
                f"If it will only be used on these, add {option('--keep', name)}.",
                alternative=alternative(f"For a new {column}", retest),
            )
            return found(finding)
    return PASSED


def _entities(dataset: Dataset) -> dict[str, Ints]:
    """Ignored columns count too: other columns can still give an entity away."""
    candidates = {}
    for name, kind in dataset.kinds.items():
        values = dataset.frame[name]
        if name in (dataset.target.name, dataset.time) or kind == "date":
            continue
        if dataset.excluded.get(name) == "target_leak" or words_of(name)[-1] in _NOT_ENTITIES:
            continue
        if kind == "number" and not whole_numbers(values):
            continue
        distinct, known = values.nunique(), values.count()
        repeats = MANY_VALUES <= distinct <= known / FEWEST_ROWS_PER_VALUE
        if repeats and known >= len(values) / 2:
            candidates[name] = group_numbers(values)
    vouched = [groups for name, groups in candidates.items() if name in dataset.kept]
    return {
        name: groups
        for name, groups in candidates.items()
        if not any(_constant_within(kept, groups) for kept in vouched)
        and (dataset.kinds[name] != "number" or _numbers_entities(name, groups, dataset))
    }


def _numbers_entities(name: str, groups: Ints, dataset: Dataset) -> bool:
    """An age repeats too. An entity's number is named so, or its rows belong together."""
    if named_like_id(name) or np.count_nonzero(np.diff(groups)) < 2 * groups.max():
        return True
    if np.ptp(np.bincount(groups)) == 0 and not dataset.frame[name].diff().eq(1).mean() > 0.5:
        return True
    rows = slice(5000)
    return any(
        _constant_within(groups[rows], codes)
        for other in dataset.features[:200]
        if other != name and (codes := pd.factorize(dataset.frame[other].iloc[rows])[0]).max() >= 10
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


CHECK = Check("grouped_rows", "Does the score rest on recognising the same people or things?", _ask)
