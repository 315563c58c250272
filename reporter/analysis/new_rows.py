"""The list of a run: the rows of --predict, or else the table's own whose outcome is blank."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from reporter.analysis.plan import Plan
from reporter.artifact.kept import KeptModel
from reporter.errors import InputError
from reporter.modeling.fold import failure_note
from reporter.progress import Progress
from reporter.records import Finding
from reporter.scoring.listing import make_list
from reporter.scoring.output import ScoredList


@dataclass(frozen=True)
class NewRows:
    listed: ScoredList | None = None
    findings: list[Finding] = field(default_factory=list)


def score_new_rows(
    plan: Plan, model: Callable[[], KeptModel] | None, progress: Progress
) -> NewRows:
    """`model` is None where none is recommended."""
    own = plan.new_rows is None
    blank = plan.table.frame[plan.dataset.target.name].isna().to_numpy()
    if own and not (blank.any() and model):
        return NewRows()
    table = plan.new_rows or plan.table.take(blank)
    source = "the rows whose outcome is blank" if own else table.source.name
    if model is None:
        return _not_scored(f"No model is recommended, so scores for {source} could mislead.", own)
    progress.stage(f"Scoring {source}")
    data = plan.settings.data.model_copy(update={"id": plan.dataset.ids})
    try:
        listed = make_list(model(), table, plan.settings.model_copy(update={"data": data}))
    except InputError as error:
        progress.detail(str(error))
        return _not_scored(error.message, own)
    except Exception as error:  # noqa: BLE001 - the user's estimator can raise anything
        why = failure_note(error)
        progress.detail(f"The winner failed on {source}. {why.in_full}")
        return _not_scored(f"The winner failed on {source}. {why.public}", own)
    listed = replace(listed, scoring=listed.scoring.model_copy(update={"own_rows": own}))
    quiet = own and not plan.settings.decision.asked
    return NewRows(
        listed, [_as_info(each) for each in listed.findings] if quiet else listed.findings
    )


def _as_info(finding: Finding) -> Finding:
    """Nobody asked for this list, so it takes no room on page one."""
    return finding.model_copy(update={"severity": "info"})


def _not_scored(text: str, own: bool) -> NewRows:
    title = "The new rows were not scored."
    finding = Finding(
        code="not_scored", severity="warning" if own else "critical", title=title, text=text
    )
    return NewRows(findings=[finding])
