"""The table that a model learned from, beside another that tests it."""

import math

import numpy as np

from reporter.analysis.plan import Plan
from reporter.artifact.kept import TrainingProfile
from reporter.checks.doubtful_reading import doubts
from reporter.data.arrays import Mask
from reporter.data.privacy import Privacy
from reporter.records import Finding, OtherTable
from reporter.scoring.differences import as_findings, compare, in_words
from reporter.wording import count


def shared_rows(plan: Plan, learned: TrainingProfile | None) -> Mask | None:
    """Which tested rows the model had seen; with --group, itself or another of its group."""
    if learned is None or not (plan.given or plan.has_test_file):
        return None
    dataset = plan.given.dataset if plan.given else plan.tested.dataset
    shared = np.isin(dataset.row_hashes(dataset.features), learned.hashes)
    by_chance = learned.look_alikes * len(shared)
    shared &= shared.sum() > by_chance + 4 * math.sqrt(by_chance * (1 - learned.look_alikes))
    if plan.has_test_file and (group := dataset.group):
        shared |= dataset.frame[group].isin(plan.dataset.frame[group].dropna()).to_numpy()
    return shared


def compare_tables(
    plan: Plan, learned: TrainingProfile | None, privacy: Privacy
) -> tuple[OtherTable | None, list[Finding]]:
    if learned is None or not (plan.given or plan.has_test_file):
        return None, []
    table, dataset = plan.tested.table, plan.tested.dataset
    names = [
        column.name for column in learned.columns if table.kinds.get(column.name) == column.kind
    ]
    people = tuple(name for name in privacy.people if name in table.kinds)
    summaries, drift = compare(learned, table, names, people, dataset.target.name)
    title = "The tested rows differ from the training rows."
    findings = as_findings(in_words(drift), title, table, "which may lower the score")
    if plan.given:
        other = {
            "role": "training",
            "name": learned.name,
            "rows": learned.rows,
            "columns": learned.columns,
        }
        return OtherTable.model_validate(other | {"drift": drift}), findings
    name, rows = table.source.name, len(table.frame)
    findings += doubts({n: table.notes[n] for n in names}, rows, dataset.target.name, name)
    if left_out := rows - len(dataset):
        text = f"They were left out for a {' or a '.join(dataset.dropped)}."
        title = f"{count(left_out, 'row')} of {name} could not be tested."
        findings.append(Finding(code="missing_target", severity="warning", title=title, text=text))
    return OtherTable(role="test", name=name, rows=rows, columns=summaries, drift=drift), findings
