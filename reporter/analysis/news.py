"""What has moved since the last run: the outcome, the columns, and the scores on new rows."""

from dataclasses import dataclass, replace

import numpy as np

from reporter.analysis.plan import Plan
from reporter.data.arrays import Floats, Ints, Mask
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
        if listed and not listed.scoring.own_rows:
            drift += _among([each for each in listed.drift if each.broken], "the rows to score")
        if previous and change.data_unchanged:  # a rerun must not lose the news
            outcome = previous.change.outcome if previous.data.target == data.target else None
            drift += [each for each in previous.change.broken if each.among != "the rows to score"]
        elif previous:
            whole = find_drift(data, run.validation, previous, self._people)
            drift, outcome = drift + in_the_data(whole, data, previous.data), self._outcome(data)
        by_column: dict[str, Drift] = {}
        for each in sorted(drift, key=lambda each: not each.broken):
            by_column.setdefault(each.column, each)
        broken = [each for each in by_column.values() if each.broken]
        # New rows may always differ from old ones, as new customers do in tenure.
        usual = {each.column for each in previous.change.drift if each.among} if previous else ()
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
    def _places(self) -> Ints:
        return self.plan.table.frame.index.get_indexer(self.plan.dataset.frame.index)

    @property
    def _people(self) -> str | None:
        return next(iter(self.privacy.people), None)

    def _outcome(self, data: DataSummary) -> OutcomeChange | None:
        previous = self.history.previous
        if previous is None or previous.data.target != data.target:
            return None
        reread = previous.data.reading_rules != READING_RULES and self.plan.table.notes.get(
            data.target
        )
        if reread and not self.arrivals.traced:
            return None
        return outcome_change(
            self.plan.dataset, self._places, self.arrivals, previous, self._people
        )

    def _among_new_rows(self, listed: ScoredList | None) -> list[Drift]:
        """On a first run, the new rows are the latest that await their outcome."""
        table, dataset, labelled = self.plan.table, self.plan.dataset, self.arrivals.seen.labelled
        new, noun = self.arrivals.arrived, "new row"
        if not self.arrivals.traced:
            new, noun = table.frame.index.isin(dataset.pending), "pending row"
        if new.sum() < FEWEST_TO_BREAK:
            return []
        names = [name for name in dataset.features if name != dataset.time]
        names += [dataset.target.name] * (not dataset.target.classes)
        sides, sizes, groups = [], [], []
        for rows in (~new, new):
            frame = table.frame[rows].iloc[:: 1 + rows.sum() // MOST_COMPARED]
            part = replace(table, frame=frame[names], schema=table.schema.only(names), notes={})
            sides.append(summarise(part, self.privacy))
            sizes.append(len(frame))
            groups.append(frame[self._people].nunique() if self._people else len(frame))
        pairs = [
            ColumnPair(old, now, sizes[0], sizes[1], groups=(groups[0], groups[1]))
            for old, now in zip(*sides, strict=True)
        ]
        drift = drift_between(pairs, dataset.target.name)
        drift = [each for each in drift if each.broken or each.column != dataset.target.name]
        if (scores := self._pending_scores(~labelled, listed)) is not None:
            drift += self._score_drift(scores[new[~labelled]], groups[1])
        return _among(drift, f"the {count(int(new.sum()), noun)}")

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


def _among(drift: list[Drift], rows: str) -> list[Drift]:
    return [each.model_copy(update={"among": rows}) for each in drift]
