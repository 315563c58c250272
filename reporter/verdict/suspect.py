"""The words for a score that may not hold in use."""

from reporter.checks.check import Scored
from reporter.records import Finding
from reporter.verdict.phrases import Wording
from reporter.wording import capitalised, option, quote_all, score

# By finding: the doubt, when the second score applies, and the option that then settles it.
DOUBTS = {
    "suspected_leak": (
        "{column} may give the answer away",
        "Ask whether {column} can be known before the outcome. If not,",
        "--ignore",
    ),
    "grouped_rows": (
        "it may not hold for a new {column}",
        "If it will be used on new ones,",
        "--group",
    ),
    "time_order": ("it may not hold for the future", "If it will be used to forecast,", "--time"),
}


def word_suspect(scored: Scored, finding: Finding) -> Wording:
    contest, column, other = scored.contest, quote_all(finding.columns, 3), finding.alternative
    assert other is not None
    doubt, condition, flag = (text.format(column=column) for text in DOUBTS[finding.code])
    options = " ".join(option(flag, name) for name in finding.columns)
    return f"Do not rely on this score yet: {doubt}.", [
        f"The best {contest.metric.label} here is {score(contest.headline)}. "
        f"{capitalised(other.label)}, that becomes {score(other.score)}.",
        f"{condition} go by the second score, and run again with {options}.",
    ]
