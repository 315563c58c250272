"""What page one says besides the verdict. Mail and notebooks show the same."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from reporter import wording
from reporter.config.settings import ReportSettings
from reporter.records import (
    BASELINE,
    FEWEST_OF_A_CLASS,
    Estimate,
    Finding,
    Level,
    Profile,
    RunResult,
)

MOST_FINDINGS = 2
_ALWAYS_SHOWN = ("below_floor", "unequal_errors")
LEADING_COLUMNS = 3
LONGEST_TITLE = 160
TOO_FEW = "Too few rows"


@dataclass(frozen=True)
class KeyFigure:
    label: str
    value: str
    unit: str
    note: str


@dataclass(frozen=True)
class Question:
    title: str
    text: str


def title_of(result: RunResult, style: ReportSettings) -> str:
    title = style.title or result.title or f"Predicting {wording.quote(result.data.target)}"
    return wording.shorten(title, LONGEST_TITLE)


def page_one_findings(result: RunResult) -> list[Finding]:
    """Those that could change a decision, without the options to type."""
    idle = {"missing_target"} if result.scoring and result.scoring.own_rows else set()
    if result.task == "binary" and result.classification and result.classification.gains:
        idle.add("imbalance")  # page one speaks of ranking, and not of accuracy
    idle |= {each.code for each in result.findings if each.title == result.change.headline}
    if result.verdict.status == "signal":
        idle.add("heavy_tail")  # page one gives MAE instead
    serious = [
        each for each in result.findings if each.severity != "info" and each.code not in idle
    ]
    firsts = [each for each in serious if each.severity == "critical" or each.code in _ALWAYS_SHOWN]
    shown = firsts[: 2 * MOST_FINDINGS]
    shown += [each for each in serious if each not in firsts][: max(MOST_FINDINGS - len(shown), 0)]
    return [
        each.model_copy(update={"text": wording.without_options(each.text)})
        for each in serious
        if each in shown
    ]


def shown_profiles(result: RunResult) -> list[Profile]:
    """A text's length is shown only where it says something."""
    profiles = [_in_words(result, each) for each in result.drivers.profiles]
    return [
        each
        for each in profiles
        if not each.of_length
        or any(abs(level.outcome - each.overall) > abs(each.overall) / 2 for level in each.levels)
    ]


def _in_words(result: RunResult, profile: Profile) -> Profile:
    """A text's telling words say more than its length, where they may be shown."""
    told = [each.words for each in result.insides.words if each.column == profile.column]
    words = [word for words in told for word in words if word.label == profile.label]
    if len(words) < 2:
        return profile
    words.sort(key=lambda each: -each.outcome)
    levels = [
        Level(label=f"Has {wording.quote(each.word)}", rows=each.rows, outcome=each.outcome)
        for each in (words if len(words) <= 5 else [*words[:3], *words[-2:]])
    ]
    return profile.model_copy(update={"levels": levels, "of_length": False})


def list_leads(result: RunResult) -> bool:
    scoring = result.scoring
    return bool(
        result.verdict.recommends
        and scoring
        and scoring.act is not None
        and (result.terms or not scoring.own_rows)
    )


def assumption(result: RunResult) -> Question | None:
    """What the gain rests on that no table can show."""
    payoff = result.scoring if list_leads(result) else result.decision
    if not (result.verdict.recommends and payoff and payoff.net and payoff.break_even):
        return None
    if payoff.break_even > 1:
        return Question(
            "At these prices it cannot pay.", "It would lose money even if acting always worked."
        )
    which = "this list" if list_leads(result) else "acting on them"
    return Question(
        "The data cannot say how often acting works.",
        f"Below {wording.per_hundred(payoff.break_even)} times in 100, {which} loses money.",
    )


def question(result: RunResult) -> Question | None:
    """What no check can see: whether what the score rests on is known in time."""
    if result.verdict.status == "no_signal":
        return None
    if result.validation.scheme == "given" and not result.other_table:
        return Question(
            "Were the predictions made before the outcome was known?",
            "If a model had seen these rows, or used anything recorded afterwards, its score is "
            "too high.",
        )
    # Those that page one shows, and any that outranks them but could not be shown.
    leading = [each.column for each in result.drivers.importance[:LEADING_COLUMNS]]
    leading = list(dict.fromkeys([*leading, *(each.column for each in result.drivers.profiles)]))
    if not leading:
        return None
    names = wording.quote_all(wording.told_apart(leading, 48))
    verb, them, one = ("Are", "They rank", "one") if leading[1:] else ("Is", "It ranks", "it")
    text = f"{them} highest in the model. If {one} is recorded afterwards, the score is too high."
    label = result.metrics[result.verdict.metric].label
    for found in result.findings:
        if found.code == "dominant_column" and (other := found.alternative):
            change = f"{label} is"
            if other.usual:
                change = (
                    f"the {label} of {other.stand_in} goes from {wording.score(other.usual)} to"
                )
            text += f" {other.label}, {change} {wording.score(other.score)}."
    return Question(f"{verb} {names} known before the outcome?", text)


def key_figures(result: RunResult) -> list[KeyFigure]:
    """The headline, then two or three figures that say what it means in practice."""
    if result.verdict.status == "no_signal":
        nothing = KeyFigure("Model recommended", "None", "", "No model has been shown to help.")
        others = [_baseline(result), nothing]
    elif result.verdict.status == "suspect":
        others = [*_alternatives(result)[:2], _baseline(result)]
    else:
        others = _in_practice(result)
    figures = [_headline(result), *others]
    if lead := _outcome_of_acting(result):
        figures = [lead, *(_top_fifth(result) or others)[:1], figures[0]]
    return [
        replace(
            each,
            note=wording.with_noun(each.note, result.noun),
            label=wording.with_noun(each.label, result.noun),
        )
        for each in figures
    ]


def _outcome_of_acting(result: RunResult) -> KeyFigure | None:
    scoring = result.scoring if list_leads(result) else None
    net = scoring.net if scoring else result.decision and result.decision.net
    if result.verdict.recommends and isinstance(net, Estimate) and net.value is not None:
        ends = [wording.money(end, result.unit) for end in (net.low, net.high) if end is not None]
        likely = f"Likely {ends[0]} to {ends[1]}." if len(set(ends)) == 2 else ""
        where = "" if scoring else f"On the {result.validation.rows_tested:,} rows tested."
        return KeyFigure(
            "Net gain", wording.money(net.value, result.unit), "", f"{likely} {where}".strip()
        )
    if scoring and scoring.cases and scoring.act:
        limits = wording.interval(scoring.cases, 0)
        cases = wording.number(scoring.cases.value, 0)
        return KeyFigure(
            "Cases to expect", cases, f"of {scoring.act:,}", limits and f"Likely {limits}."
        )
    if result.verdict.recommends and result.terms and result.classification and not scoring:
        for step in result.classification.steps:
            if step.rows == result.terms.capacity:
                note = "Observed on the rows tested."
                return KeyFigure("Cases found", f"{step.cases:,.0f}", f"in {step.rows:,}", note)
    return None


def _top_fifth(result: RunResult) -> list[KeyFigure]:
    if not (result.classification and result.classification.gains):
        return []
    found = wording.per_hundred(result.classification.gains[1].found.value or 0)
    return [
        KeyFigure(
            "The top fifth holds", found, "of 100 cases", "A fifth picked at random holds 20."
        )
    ]


def baseline_name(result: RunResult) -> str:
    """The best blind guess, as the subject of a sentence."""
    if result.verdict.rival:
        return wording.capitalised(result.verdict.rival)
    return "Guessing the average" if result.task == "regression" else "Guessing"


def in_mid_sentence(name: str) -> str:
    return name[:1].lower() + name[1:]


def too_few(result: RunResult) -> str:
    """Why there is no interval."""
    return f"Too few {result.validation.too_few or 'rows'}"


def _headline(result: RunResult) -> KeyFigure:
    verdict, metric = result.verdict, result.metrics[result.verdict.metric]
    label = metric.caption or wording.capitalised(metric.label)
    if verdict.status == "suspect":
        label += ", in doubt"
    if verdict.value is None:
        return KeyFigure(label, wording.UNDEFINED, "", f"{TOO_FEW} to give a score.")
    estimate, compared = verdict.estimate, verdict.status == "signal"
    if not verdict.metric_reliable and compared and "mae" in result.metrics:
        # A few extreme rows rule the headline, and not this.
        metric, estimate, compared = (
            result.metrics["mae"],
            result.models[verdict.model].metrics["mae"],
            False,
        )
        label = metric.caption or metric.label
    unit = result.unit if metric.in_target_units else None
    notes = [_likely(result, estimate, unit)]
    if verdict.baseline is not None and compared:
        notes.append(f"{baseline_name(result)} scores {_baseline_score(result)}.")
    if metric.in_target_units and not result.unit:
        notes.append(f"In units of {short_quote(result.data.target)}.")
    return KeyFigure(label, wording.with_unit(wording.score(estimate), unit), "", " ".join(notes))


def _unit(result: RunResult) -> str | None:
    return result.unit if result.metrics[result.verdict.metric].in_target_units else None


def _likely(result: RunResult, estimate: Estimate, unit: str | None) -> str:
    if not (limits := wording.interval(estimate)):
        return f"{too_few(result)} for an interval."
    low, high = limits.split(" to ")
    return f"Likely {wording.span(low, high, unit)}."


def _baseline_score(result: RunResult) -> str:
    places = wording.places_for(result.verdict.estimate)
    return wording.with_unit(wording.number(result.verdict.baseline, places), _unit(result))


def _baseline(result: RunResult) -> KeyFigure:
    return KeyFigure(baseline_name(result), _baseline_score(result), "", "The score to beat.")


def _alternatives(result: RunResult) -> list[KeyFigure]:
    doubts = sorted(page_one_findings(result), key=lambda found: found.severity != "critical")
    return [
        KeyFigure(
            other.label,
            wording.with_unit(wording.score(other.score), _unit(result)),
            "",
            _likely(result, other.score, _unit(result)),
        )
        for found in doubts
        if (other := found.alternative) and other.score.value is not None
    ]


def _in_practice(result: RunResult) -> list[KeyFigure]:
    if result.task == "regression":
        return _error_sizes(result)
    if result.task == "multiclass":
        return _right_answers(result)
    ranking, flagging = _top_tenth(result), _found_and_flagged(result)
    if result.classification and result.classification.speaks_of_ranking:
        return [*(ranking or flagging), *_cost(result)]
    return [*(flagging or ranking), *_cost(result)]


def _error_sizes(result: RunResult) -> list[KeyFigure]:
    if (detail := result.regression) is None:
        return []
    labels = ("Half the rows are within", "Nine in ten are within")
    errors, shares = (detail.median_error, detail.error_of_nine_in_ten), detail.relative_errors
    notes = (
        [f" In per cent: within {wording.percent(share)}." for share in shares]
        if shares
        else ["", ""]
    )
    return [
        KeyFigure(
            label,
            wording.with_unit(f"±{rounded(error)}", result.unit),
            "",
            f"of the true {short_quote(result.data.target)}.{note}",
        )
        for label, error, note in zip(labels, errors, notes, strict=True)
    ]


def _right_answers(result: RunResult) -> list[KeyFigure]:
    if not (confusion := result.models[result.verdict.model].confusion):
        return []
    tested = [sum(row) for row in confusion]
    right = [row[index] for index, row in enumerate(confusion)]
    figures = [_rate("Right answers", sum(right), sum(tested), "rows tested")]
    if measurable := [index for index, rows in enumerate(tested) if rows >= FEWEST_OF_A_CLASS]:
        worst = min(measurable, key=lambda index: right[index] / tested[index])
        classes = result.data.classes or []
        rows = f"{short_quote(classes[worst], classes)} rows were found"
        figures.append(_rate("Hardest class", right[worst], tested[worst], rows))
    return figures


def _found_and_flagged(result: RunResult) -> list[KeyFigure]:
    if not (confusion := result.models[result.verdict.model].confusion):
        return []
    (passed, false_alarms), (missed, found) = confusion
    negative, positive = (_rows_of(result, label) for label in result.data.classes or [])
    return [
        _rate("Cases found", found, found + missed, positive),
        _rate("False alarms", false_alarms, false_alarms + passed, negative),
    ]


def _top_tenth(result: RunResult) -> list[KeyFigure]:
    detail = result.classification
    if not detail or detail.top_tenth is None:
        return []
    label, cases = "Found in the top tenth", _rows_of(result, result.data.positive or "")
    positives, rows = tested_positives(result)
    if positives < FEWEST_OF_A_CLASS:
        return [_rate(label, 0, positives, cases)]
    found = wording.per_hundred(detail.top_tenth)
    hit_rate = wording.per_hundred(min(1.0, detail.top_tenth * positives / (rows / 10)))
    share = wording.per_hundred(positives / rows)
    overall = f"The tenth of rows scored highest. Among all rows: {share} of 100."
    return [
        KeyFigure(label, found, "of 100", f"Of {cases}. A random tenth would hold 10."),
        KeyFigure("Hit rate in the top tenth", hit_rate, "of 100", overall),
    ]


def _rows_of(result: RunResult, label: str) -> str:
    return f"rows where {short_quote(result.data.target)} is {short_quote(label)}"


def _cost(result: RunResult) -> list[KeyFigure]:
    if not (cost := result.classification and result.classification.cost):
        return []
    note = (
        f"Counting a miss as {wording.number(cost.ratio)} false alarms. "
        f"Without a model: {wording.number(min(cost.flag_none, cost.flag_all))}."
    )
    return [KeyFigure("Cost per 100 rows", wording.number(cost.model), "", note)]


def tested_positives(result: RunResult) -> tuple[int, int]:
    """Rows of the positive class, and all rows, among those tested. Two classes only."""
    for name in (result.verdict.model, BASELINE):
        if name in result.models and (confusion := result.models[name].confusion):
            return sum(confusion[1]), sum(map(sum, confusion))
    rows = result.data.class_rows or [0, 0]
    return rows[1], sum(rows)


def rounded(error: float) -> str:
    """To two significant digits, which is as well as the size of an error is known."""
    return wording.number(float(f"{error:.2g}"))


def _rate(label: str, hits: int, rows: int, what: str) -> KeyFigure:
    if rows < FEWEST_OF_A_CLASS:
        return KeyFigure(label, wording.UNDEFINED, "", f"{TOO_FEW} to say: only {rows} {what}.")
    return KeyFigure(
        label, wording.per_hundred(hits / rows), "of 100", f"{hits:,} of the {rows:,} {what}."
    )


def short_quote(text: str, among: Sequence[str] = ()) -> str:
    return wording.quote(wording.told_apart([text, *among], 32)[0])
