"""What has moved since the last run: the outcome, the columns, and the scores on new rows."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reporter.analysis.plan import Plan
from reporter.data.arrays import Floats, Ints, Mask
from reporter.data.dataset import BLANK_TARGET
from reporter.data.privacy import Privacy
from reporter.data.profile import summarise
from reporter.evaluation.evaluation import Evaluation
from reporter.history.arrivals import FEWEST_ROWS, Arrivals, Seen
from reporter.history.change import describe_change
from reporter.history.drift import FEWEST_TO_BREAK, ColumnPair, drift_between, find_drift
from reporter.history.outcome import outcome_change
from reporter.history.store import History
from reporter.history.upgrades import in_shares, in_the_data
from reporter.records import (
    BASELINE,
    READING_RULES,
    AddedRows,
    Change,
    DataSummary,
    Drift,
    Estimate,
    Move,
    OutcomeChange,
    RunResult,
    RunSummary,
)
from reporter.scoring.output import ScoredList
from reporter.wording import count, number

MOST_COMPARED = 50_000
SCORE = "the model's score"
# The mean score has moved from so many standard errors, and standard deviations.
SCORE_NOISE, SCORE_GAP = 4, 0.3


@dataclass(frozen=True)
class News:
    plan: Plan
    evaluation: Evaluation
    history: History
    arrivals: Arrivals
    privacy: Privacy

    def added_rows(self) -> AddedRows | None:
        """Scores on the new rows alone, whose collapse the headline would hide."""
        if self.plan.has_test_file:
            return None
        evaluation, tested = self.evaluation, self._places[self.evaluation.rows]
        new, old = self.arrivals.due[tested], self.arrivals.settled[tested]
        if min(new.sum(), old.sum()) < FEWEST_ROWS:
            return None
        winner = evaluation.selection.winner
        names = [n for n in evaluation.candidates if n != BASELINE and evaluation.external]
        # A week is too few periods to draw from, and days matter little to a ranking.
        by_time = not evaluation.winner.classes
        after, before = (
            evaluation.subset(r, names or [winner], by_time=by_time) for r in (new, old)
        )
        scores: dict[str, tuple[Estimate, Estimate]] = {
            name: (after.score(name), before.score(name)) for name in names or [winner]
        }
        score, old_score = scores.pop(winner)
        return AddedRows(rows=new.sum(), score=score, old_score=old_score, others=scores)

    def change(
        self, run: RunSummary, data: DataSummary, listed: ScoredList | None
    ) -> tuple[Change, Seen]:
        """With what the next run must know of these rows."""
        history, previous = self.history, self.history.previous
        if self.plan.table.schema.columns[data.target].conventions.percent:
            history = in_shares(history)
        change, outcome = describe_change(run, history.runs), None
        drift = self._among_new_rows(listed)
        if listed and (not listed.scoring.own_rows or self._wants_list):
            drift += _among([each for each in listed.drift if each.broken], "the rows to score")
        if previous and change.data_unchanged:  # a rerun must not lose the news
            outcome = previous.change.outcome if previous.data.target == data.target else None
            drift += [each for each in previous.change.broken if each.among != "the rows to score"]
        elif previous:
            whole = find_drift(data, run.validation, previous, self._people)
            mended = {each.column for each in previous.change.broken if each.among}
            whole = [each for each in whole if each.broken or each.column not in mended]
            drift += map(self._mended, in_the_data(whole, data, previous.data))
            outcome = self._outcome(data)
        by_column: dict[str, Drift] = {}
        for each in sorted(drift, key=lambda each: not each.broken):
            by_column.setdefault(each.column, each)
        broken = [each for each in by_column.values() if each.broken]
        # New rows may always differ from old ones, as new customers do in tenure.
        usual = _differed(previous) if previous else ()
        news = {
            "drift": list(by_column.values()),
            "drifted": [
                n for n, d in by_column.items() if d.broken or not (d.among and n in usual)
            ],
            "broken": broken,
            "outcome": None if data.target in (each.column for each in broken) else outcome,
            "pending": self.arrivals.pending,
        }
        change = Change(**dict(change) | news)
        return change, self.arrivals.remembered(reported=change.outcome_moved)

    @property
    def _wants_list(self) -> bool:
        settings = self.plan.settings
        return bool(settings.decision.asked or (settings.email and settings.email.list_to))

    @property
    def _places(self) -> Ints:
        return self.plan.table.frame.index.get_indexer(self.plan.dataset.frame.index)

    @property
    def _people(self) -> str | None:
        return next(iter(self.privacy.people), None)

    def _outcome(self, data: DataSummary) -> OutcomeChange | None:
        previous, arrivals = self.history.previous, self.arrivals
        if previous is None or previous.data.target != data.target:
            return None
        compare = partial(outcome_change, self.plan.dataset, self._places)
        among_new = compare(arrivals, previous, self._people) if arrivals.traced else None
        # Older rows' outcomes may have changed too. Early ones would pass for that.
        awaited = any(BLANK_TARGET in each.dropped for each in (data, previous.data))
        reread = previous.data.reading_rules != READING_RULES and self.plan.table.notes.get(
            data.target
        )
        if reread or (
            arrivals.traced and (awaited or (among_new and among_new.status != "steady"))
        ):
            return among_new
        whole = compare(replace(arrivals, traced=False), previous, self._people)
        # A whole table that grew can be steady while its new rows are not.
        can_tell = not arrivals.traced and data.rows_used <= 1.02 * previous.data.rows_used
        return whole if whole and (whole.status != "steady" or can_tell) else among_new

    def _mended(self, drift: Drift) -> Drift:
        """A column that goes back to what it was before it broke is not broken again."""
        runs = self.history.runs[::-1]
        earlier = (d for run in runs for d in run.change.broken if d.column == drift.column)
        if not (drift.broken and (last := next(earlier, None))):
            return drift
        then, now = last.moves[0], drift.moves[0]
        if isinstance(then.now, str) or isinstance(now.now, str):
            undone = now.now == then.before
        else:
            undone = (now.now > float(now.before)) != (then.now > float(then.before))
        return drift.model_copy(update={"broken": not (undone and now.measure == then.measure)})

    def _among_new_rows(self, listed: ScoredList | None) -> list[Drift]:
        """On a first run, the new rows are the latest that await their outcome."""
        dataset, arrivals, labelled = self.plan.dataset, self.arrivals, self.arrivals.seen.labelled
        new, noun = arrivals.arrived, "new row"
        if not arrivals.traced:
            new, noun = self.plan.table.frame.index.isin(dataset.pending), "pending row"
        drift = self._compare(
            [name for name in dataset.features if name != dataset.time], new, noun
        )
        if not dataset.target.classes:
            of_target = self._compare([dataset.target.name], arrivals.due & labelled, "new outcome")
            drift += [each for each in of_target if each.broken]
        if (scores := self._pending_scores(~labelled, listed)) is not None:
            moved = self._score_drift(scores[new[~labelled]], self._groups(new))
            drift += _among(moved, f"the {count(int(new.sum()), noun)}")
        return drift

    def _compare(self, names: list[str], new: Mask, noun: str) -> list[Drift]:
        if new.sum() < FEWEST_TO_BREAK:
            return []
        table, sides, sizes = self.plan.table, [], []
        for rows in (~new, new):
            frame = table.frame[names].take(
                np.flatnonzero(rows)[:: 1 + rows.sum() // MOST_COMPARED]
            )
            part = replace(table, frame=frame, schema=table.schema.only(names), notes={})
            sides.append(summarise(part, self.privacy))
            sizes.append(len(frame))
        groups = self._groups(~new), self._groups(new)
        pairs = [
            ColumnPair(old, now, sizes[0], sizes[1], groups=groups)
            for old, now in zip(*sides, strict=True)
        ]
        drift = drift_between(pairs, self.plan.dataset.target.name)
        return _among(drift, f"the {count(int(new.sum()), noun)}")

    def _groups(self, rows: Mask) -> int:
        people = self._people
        return self.plan.table.frame[people][rows].nunique() if people else int(rows.sum())

    def _pending_scores(self, blank: Mask, listed: ScoredList | None) -> Floats | None:
        if listed and listed.scoring.own_rows:
            return listed.predictions.scores
        if (given := self.plan.given) and given.kept and blank.any():
            return given.scorer.output(given.kept.features_of(self.plan.table)[blank])
        return None

    def _score_drift(self, scores: Floats, groups: int) -> list[Drift]:
        usual = self.evaluation.winner.scores
        if usual is None or scores.ndim > 1 or len(scores) < FEWEST_ROWS:
            return []
        before, now = float(usual.mean()), float(scores.mean())
        least = max(SCORE_GAP, SCORE_NOISE * np.sqrt(1 / min(len(scores), groups) + 1 / len(usual)))
        if abs(now - before) <= least * usual.std():
            return []
        text = f"Mean {'rose' if now > before else 'fell'} from {number(before)} to {number(now)}."
        return [
            Drift(column=SCORE, text=text, moves=[Move(measure="mean", before=before, now=now)])
        ]


def _differed(run: RunResult) -> set[str]:
    """The columns in which its new rows, or those of its list, were unlike the rest."""
    listed = (found.columns for found in run.findings if found.code == "new_rows_differ")
    return {each.column for each in run.change.drift if each.among}.union(*listed)


def _among(drift: list[Drift], rows: str) -> list[Drift]:
    return [each.model_copy(update={"among": rows}) for each in drift]
