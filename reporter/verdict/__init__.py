"""Scores and findings become a status, and the sentences that a manager reads."""

import math
from collections.abc import Sequence

from reporter.checks.check import Scored
from reporter.evaluation.metrics import MAE
from reporter.records import Classification, Finding, Status, Verdict
from reporter.verdict.no_signal import word_no_signal
from reporter.verdict.phrases import limits_of_test, rival_name
from reporter.verdict.signal import word_signal
from reporter.verdict.suspect import DOUBTS, word_suspect
from reporter.wording import quote_all


def reach_verdict(
    scored: Scored, findings: Sequence[Finding], classification: Classification | None
) -> Verdict:
    contest = scored.contest
    doubts = [f for f in findings if f.code in DOUBTS and f.severity == "critical"]
    status: Status = "no_signal" if not contest.has_signal else "suspect" if doubts else "signal"
    leaders = [name for name in scored.labels if name == contest.winner or name in contest.ties]
    if status == "no_signal":
        headline, sentences = word_no_signal(scored, findings)
    elif status == "suspect":
        headline, sentences = word_suspect(scored, doubts[0])
    else:
        headline, sentences = word_signal(scored, classification, leaders[0])
    sentences += limits_of_test(scored)
    if leaks := [name for f in findings if f.code == "target_leak" for name in f.columns]:
        names = quote_all(leaks, 3)
        sentences.append(f"This is without {names}, which gave the answer away.")
        if status == "no_signal":
            headline = f"Without {names}, {headline[0].lower()}{headline[1:]}"
    baseline = scored.board.value(contest.rival, contest.metric)
    return Verdict(
        status=status,
        model=contest.winner,
        metric=contest.metric.name,
        value=contest.headline.value,
        low=contest.headline.low,
        high=contest.headline.high,
        baseline=None if math.isnan(baseline) else baseline,
        rival=rival_name(scored),
        chosen_by=None if contest.chosen_by is contest.metric else contest.chosen_by.label,
        ties=contest.ties,
        simplest=leaders[0],
        headline=headline,
        text=" ".join(filter(None, sentences)),
        metric_reliable=not contest.heavy_tail or contest.metric is MAE,
    )
