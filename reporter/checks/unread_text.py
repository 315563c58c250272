"""Free text, whose words no model here reads."""

from reporter.checks.check import PASSED, Reply, declare
from reporter.data.dataset import Dataset
from reporter.data.identifiers import holds_words
from reporter.records import Finding
from reporter.wording import quote_all


@declare("unread_text", "Is there free text that the models cannot read?")
def check(dataset: Dataset) -> Reply:
    columns = [
        name
        for name, kind in dataset.kinds.items()
        if kind == "text" and dataset.excluded.get(name) != "ignored"
        if name != dataset.target.name
        if name in dataset.kept or holds_words(dataset.frame[name])
    ]
    if not columns:
        return PASSED
    vouched = bool(dataset.kept & set(columns))
    return Finding(
        code="unread_text",
        is_choice=True,
        severity="warning" if vouched else "info",
        columns=columns,
        title=f"The words in {quote_all(columns, 3)} were not read.",
        text="The built-in models cannot learn from free text, so the scores say nothing of what "
        "it holds." + " With --keep, they see only texts that repeat exactly." * vouched,
        explains="No model beats guessing, but free text was not tested.",
    )
