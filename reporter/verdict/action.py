"""With prices, a capacity or a list, a sound verdict leads with what to do."""

from collections.abc import Sequence
from dataclasses import dataclass

from reporter.config.settings import ReportSettings
from reporter.evaluation.evaluation import Evaluation
from reporter.records import (
    Classification,
    Decision,
    Finding,
    Scoring,
    Terms,
    Verdict,
    misses_floor,
)
from reporter.verdict.phrases import Wording, limits_of_test
from reporter.wording import (
    money,
    nouns,
    number,
    per_hundred,
    percent,
    quote,
    quote_all,
    with_noun,
    with_unit,
)

ONE_ROW_RULES = 0.5


@dataclass(frozen=True)
class Outlook:
    terms: Terms | None
    decision: Decision | None
    scoring: Scoring | None
    classification: Classification | None
    style: ReportSettings

    def rows(self, amount: int) -> str:
        return nouns(amount, self.style.noun)

    def money(self, amount: float | None) -> str:
        return money(abs(amount or 0), self.style.unit)


def check_first(columns: Sequence[str]) -> str:
    return f"Check {quote_all(columns, 3)} in the rows to score before anyone acts on the list."


def with_action(
    verdict: Verdict, outlook: Outlook, evaluation: Evaluation, findings: Sequence[Finding]
) -> Verdict:
    headline, text, leads = verdict.headline, verdict.text, False
    failing = misses_floor(findings)
    if verdict.status == "signal" and failing:
        headline, text = failing.title, f"{failing.text} {headline} {text}"
    elif verdict.status == "signal" and (action := _action(outlook, evaluation)):
        if outlook.scoring and (columns := outlook.scoring.unreliable):
            headline, text = check_first(columns), f"{headline} {text}"
        else:
            sentences = [verdict.headline, *action[1], *limits_of_test(evaluation)]
            headline, text, leads = action[0], " ".join(filter(None, sentences)), True
    noun = outlook.style.noun
    update = {"headline": with_noun(headline, noun), "text": with_noun(text, noun)}
    return verdict.model_copy(update=update | {"recommends": leads})


def _action(outlook: Outlook, evaluation: Evaluation) -> Wording | None:
    scoring, terms, target = outlook.scoring, outlook.terms, evaluation.dataset.target
    case = "" if target.positive is None else quote(target.positive)
    if scoring and scoring.act is not None and (terms or not scoring.own_rows):
        return _of_list(outlook, scoring, scoring.act, case)
    if terms and outlook.decision:
        return _of_tested(outlook, terms, outlook.decision, len(evaluation.rows), case)
    if terms and terms.capacity and outlook.classification and outlook.classification.steps:
        *_, last = steps = outlook.classification.steps
        step = next((each for each in steps if each.rows == terms.capacity), last)
        if step is last:
            return None  # a capacity for every row leaves nothing to choose
        return f"Act on the {outlook.rows(step.rows)} with the highest scores.", [
            f"Of the {outlook.rows(last.rows)} tested, the top {step.rows:,} held "
            f"{step.cases:,.0f} that were {case}; as many picked at random would hold "
            f"{last.cases * step.rows / last.rows:,.0f}."
        ]
    return None


def _of_list(outlook: Outlook, scoring: Scoring, act: int, case: str) -> Wording:
    open_rows, terms = scoring.rows - scoring.already_cases, outlook.terms
    priced = terms and scoring.net and _assumptions(outlook, terms, pays=act > 0)
    if not act:
        if priced:
            return f"None of the {outlook.rows(open_rows)} is worth acting on at these prices.", [
                priced
            ]
        return f"None of the {outlook.rows(open_rows)} scored is above the cut-off.", [
            "The list still puts the likeliest first."
        ]
    top = f"the top {outlook.rows(act)}" if act > 1 else "the top row"
    top = f"all {outlook.rows(act)}" if act == open_rows > 1 else top
    sentences = [] if case else ["The list starts with the highest predictions."]
    if scoring.cases and act > 1:
        sentences.append(
            f"Of the {act:,}, about {number(scoring.cases.value, 0)} should be {case}."
        )
    if not (priced and scoring.net):
        if scoring.steps and act < open_rows:
            by_chance = scoring.steps[-1].cases * act / open_rows
            sentences.append(f"As many picked at random would hold {by_chance:,.0f}.")
        return f"Act on {top}{f' of the {open_rows:,} scored' * (act < open_rows)}.", sentences
    everyone = _everyone(outlook, scoring.everyone or 0, open_rows, "would") * (act < open_rows)
    headline = f"Act on {top}, for a gain of about {outlook.money(scoring.net.value)}."
    if (least := scoring.net.low or 0) < 0:
        sentences.append(f"It could also lose {outlook.money(least)}.")
    if act > 1 and (share := scoring.largest_share or 0) >= ONE_ROW_RULES:
        sentences.append(f"One row alone accounts for {percent(share)} of the gain.")
    return headline, [*sentences, priced, everyone]


def _of_tested(outlook: Outlook, terms: Terms, decision: Decision, rows: int, case: str) -> Wording:
    net = decision.net.value or 0
    assumptions = _assumptions(outlook, terms, pays=net > 0)
    if not decision.rows:
        return "No row is worth acting on at these prices.", [assumptions]
    record = (
        f"Of the {outlook.rows(rows)} tested, it picked {decision.rows:,}, and "
        f"{decision.cases:,.0f} of those were {case}."
    )
    everyone = _everyone(outlook, decision.everyone, rows, "would have") * (decision.rows < rows)
    if net <= 0:
        headline = f"At these prices, acting on its picks would have lost {outlook.money(net)}."
    else:
        which = f"the top {per_hundred(decision.rows / rows)} in 100 rows"
        if decision.rows in (terms.capacity, rows):
            which = (
                "every row" if decision.rows == rows else f"the top {outlook.rows(decision.rows)}"
            )
        headline = f"Act on {which}: here that would have gained about {outlook.money(net)}."
    return headline, [record, assumptions, everyone]


def _assumptions(outlook: Outlook, terms: Terms, *, pays: bool) -> str:
    unit, rate = outlook.style.unit, terms.success_rate
    if isinstance(terms.value, float):
        worth = with_unit(_price(terms.value), unit)
    else:
        worth = f"that row's {quote(str(terms.value))}"
    cost = f"costs {with_unit(_price(terms.action_cost), unit)}" if terms.action_cost else "is free"
    tenths = round(rate * 10, 9)
    works = f"{tenths:g} times in 10" if tenths % 1 == 0 else f"{rate * 100:.4g} times in 100"
    works = {1.0: "once in 10", 10.0: "every time"}.get(tenths, works)
    lead = f"{'The gain' if pays else 'This'} assumes that"
    lead = "The prices are only an example:" if terms.example else lead
    return f"{lead} acting {cost}, works {works}, and is worth {worth} when it does."


def _price(amount: float) -> str:
    return f"{amount:,.2f}" if amount % 1 and round(amount, 2) == amount else f"{amount:,.10g}"


def _everyone(outlook: Outlook, net: float, rows: int, would: str) -> str:
    verbs = ("gained", "lost") if would.endswith("have") else ("gain", "lose")
    return f"Acting on all {rows:,} {would} {verbs[net < 0]} {outlook.money(net)}."
