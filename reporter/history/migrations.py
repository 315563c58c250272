"""What a run of an earlier release left to its sentences, or to its reader, worked out at load."""

import shlex
from typing import Any, TypeVar

from reporter.records import (
    PAYOFF_KEYS,
    REVISION,
    DataSummary,
    Drift,
    Estimate,
    Payoff,
    RunResult,
    RunSummary,
    StatusReason,
    Symptom,
)
from reporter.wording import remedy_in

Run = TypeVar("Run", bound=RunSummary)


def migrated(run: Run) -> Run:
    if run.revision >= REVISION:
        return run
    words = shlex.split(run.reproduction.command)
    stated = [key for key in ("task", "positive") if f"--{key}" in words]
    update: dict[str, Any] = {
        "revision": REVISION,
        "job": next((word for word in words[2:3] if word.casefold().endswith(".toml")), ""),
        "job_as_typed": True,
        "data": run.data.model_copy(update={"stated": stated}),
        "verdict": run.verdict.model_copy(
            update={"remedy": remedy_in(run.verdict.text), "doubts": _doubts(run)}
        ),
        "findings": [f.model_copy(update={"remedy": remedy_in(f.text)}) for f in run.findings],
    }
    scoped = {"broken": list(map(_scoped, run.change.broken))}
    if isinstance(run, RunResult):
        scoped["broken"] = [_with_symptom(each, run.data) for each in scoped["broken"]]
        scoped["drift"] = list(map(_scoped, run.change.drift))
        update |= {"tested_payoff": _tested_payoff(run), "list_payoff": _list_payoff(run)}
    return run.model_copy(update=update | {"change": run.change.model_copy(update=scoped)})


def _doubts(run: RunSummary) -> list[StatusReason]:
    """By the rule that marked its mailed list."""
    scoring = run.scoring if isinstance(run, RunResult) else None
    found = {
        run.verdict.status: run.verdict.status != "signal",
        "below_floor": any(
            (f.code, f.severity) == ("below_floor", "critical") for f in run.findings
        ),
        "broken": run.change.broken,
        "unreliable_rows": scoring and scoring.unreliable,
    }
    reasons = ({"code": code, "headline": run.verdict.headline} for code in found if found[code])
    return list(map(StatusReason.model_validate, reasons))


def _scoped(drift: Drift) -> Drift:
    scope = {None: "table", "the rows to score": "list"}.get(drift.among, "new")
    return drift.model_copy(update={"scope": scope})


def _with_symptom(drift: Drift, data: DataSummary) -> Drift:
    """Going by the column's summary, as if no sound row looked like the faulty ones."""
    move = drift.moves[0]
    if not (column := next((each for each in data.columns if each.name == drift.column), None)):
        return drift
    usual, faulty = 0.0, float(data.rows_read)
    if move.measure == "blanks":
        usual, faulty = float(move.before), column.missing
    elif move.measure == "scale" and column.cdf:
        faulty = move.share_beyond(column.cdf) * (data.rows_read - column.missing)
    symptom = Symptom(usual=usual, excess=faulty - usual * data.rows_read)
    return drift.model_copy(update={"symptom": symptom})


def _tested_payoff(run: RunResult) -> Payoff | None:
    if not (run.terms and run.classification and (steps := run.classification.steps)):
        return None
    acted = run.decision.rows if run.decision else min(run.terms.capacity or 0, steps[-1].rows)
    cases = next((step.cases for step in steps if step.rows == acted), None)
    figures = run.decision.model_dump(exclude={"rows", "cases"}) if run.decision else {}
    return Payoff(
        rows=steps[-1].rows,
        acted=acted,
        capped=acted == run.terms.capacity,
        cases=Estimate(value=cases),
        steps=steps,
        **figures,
    )


def _list_payoff(run: RunResult) -> Payoff | None:
    if (scoring := run.scoring) is None or scoring.act is None:
        return None
    rows, figures = scoring.rows - scoring.already_cases, scoring.model_dump(include=PAYOFF_KEYS)
    capped = bool(run.terms and run.terms.capacity == scoring.act)
    return Payoff(rows=rows, acted=scoring.act, capped=capped, expected=True, **figures)
