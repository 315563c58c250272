"""What the verdicts' sentences share."""

from reporter.checks.check import Scored
from reporter.evaluation.contest import NAIVE
from reporter.evaluation.metrics import MAE
from reporter.records import BASELINE
from reporter.wording import number, places_for, quote

Wording = tuple[str, list[str]]  # a headline, and the sentences under it


def model_name(scored: Scored, model: str) -> str:
    """As it stands in mid-sentence."""
    label = scored.labels[model]
    if model in scored.users_models:
        return quote(label)
    article = "the " if label.endswith(("tree", "forest", "network")) else ""
    return article + label.lower()


def rival_name(scored: Scored) -> str | None:
    """The best blind guess, unless it is the usual one."""
    if scored.contest.rival != BASELINE:
        return scored.contest.rival.removeprefix(NAIVE)
    return "guessing the median" if scored.contest.metric is MAE else None


def rival_score(scored: Scored) -> str:
    contest = scored.contest
    return number(scored.board.value(contest.rival, contest.metric), places_for(contest.headline))


def units(scored: Scored) -> str:
    """What counts as one piece of evidence."""
    dataset = scored.dataset
    return "periods" if dataset.time else "groups" if dataset.group else "rows"


def limits_of_test(scored: Scored) -> list[str]:
    sentences = []
    if scored.contest.has_signal and scored.board.too_few_blocks:
        sentences.append(
            f"The score holds for these {units(scored)} only: they are too few to speak for others."
        )
    if scored.dataset.time and scored.fitted_here:
        sentences.append("This tests models on later rows, and builds no lagged forecast.")
    return sentences
