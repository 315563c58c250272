"""Tables with a row for each class."""

from reporter import wording
from reporter.records import FEWEST_OF_A_CLASS, Estimate, RunResult
from reporter.report.drawing.palette import DOUBT, Palette, tint
from reporter.report.drawing.rows import left_over
from reporter.report.drawing.table import Cell, Column, Table, score_cell, words
from reporter.report.key_figures import TOO_FEW
from reporter.report.summary import flagging_rule, short_quote

MOST_IN_MATRIX = 10
MOST_CLASSES = 12
_ROOM_FOR_NAMES = 70  # characters across the top of the matrix
_OUTCOMES = (("rightly passed", "false alarms"), ("missed", "found"))
_CLASS_METRICS = ("recall", "precision", "f1", "roc_auc", "average_precision")


def confusion(result: RunResult, palette: Palette) -> Table | None:
    matrix, names = result.models[result.verdict.model].confusion, result.data.classes
    if not matrix or not names:
        return None
    if result.task == "binary":
        heading, caption = _found_and_missed(result, matrix)
    else:
        heading, caption = _right_answers(matrix), _mix_up(names, matrix)
    if len(names) > MOST_IN_MATRIX:
        caption += (
            f" The {len(names) - MOST_IN_MATRIX + 1} smallest classes are pooled as Others, "
            "which hides mistakes among them."
        )
        names, matrix = _pooled(names, matrix)
    titles = [f"Predicted {short_quote(name, names)}" for name in names]
    labels = [f"Really {short_quote(name, names)}" for name in names]
    if result.task == "multiclass":
        titles = labels = wording.told_apart(names, 28)
        if max(map(len, titles)) * len(names) > _ROOM_FOR_NAMES:
            titles = [str(number) for number in range(1, len(names) + 1)]
            labels = [f"{title}. {label}" for title, label in zip(titles, labels, strict=True)]
    rows = [
        [Cell(label), *(_count(result, palette, row, truth, said) for said in range(len(row)))]
        for truth, (label, row) in enumerate(zip(labels, matrix, strict=True))
    ]
    corner = "Really ↓ · Predicted →" if result.task == "multiclass" else ""
    return Table(heading, caption, [words(corner, 31), *map(Column, titles)], rows)


def per_class(result: RunResult, _: Palette) -> Table | None:
    if not result.classification or not (classes := result.classification.per_class):
        return None
    shown = sorted(classes, key=lambda each: -each.rows)[:MOST_CLASSES]
    nothing = Estimate(value=None)
    names = [
        name
        for name in _CLASS_METRICS
        if any(each.metrics.get(name, nothing).value is not None for each in shown)
    ]
    rows = [
        [
            Cell(
                label,
                TOO_FEW.lower() if each.rows < FEWEST_OF_A_CLASS else "",
            ),
            Cell(f"{each.rows:,}"),
            *(
                score_cell(
                    each.metrics.get(name, nothing) if each.rows >= FEWEST_OF_A_CLASS else nothing,
                    2,
                )
                for name in names
            ),
        ]
        for each, label in zip(shown, wording.told_apart([c.label for c in shown], 44), strict=True)
    ]
    caption = "The largest classes first, each against all the rest, with 95% intervals."
    return Table(
        "Class by class",
        caption + left_over(len(shown), len(classes), "classes"),
        [
            words("Class", 26),
            Column("Rows", 9),
            *(Column(wording.capitalised(result.metrics[name].label)) for name in names),
        ],
        rows,
    )


def _count(result: RunResult, palette: Palette, row: list[int], truth: int, said: int) -> Cell:
    share = row[said] / max(sum(row), 1)
    colour = palette.lead if truth == said else DOUBT
    return Cell(
        f"{row[said]:,}",
        _OUTCOMES[truth][said] if result.task == "binary" else "",
        tint(colour, 0.04 + 0.26 * share) if share else "",
    )


def _right_answers(matrix: list[list[int]]) -> str:
    right, total = sum(row[at] for at, row in enumerate(matrix)), sum(map(sum, matrix))
    return f"{right:,} of {wording.count(total, 'answer')} were right"


def _found_and_missed(result: RunResult, matrix: list[list[int]]) -> tuple[str, str]:
    """A heading and a caption. Accuracy is no heading, since guessing may match it."""
    (_, false_alarms), (missed, found) = matrix
    positive = short_quote(result.data.positive or "")
    heading = (
        f"It found {found:,} of the {found + missed:,} {positive} rows, with "
        f"{wording.count(false_alarms, 'false alarm')}"
    )
    caption = (
        f"{_right_answers(matrix)}; always giving the commoner answer would get "
        f"{max(map(sum, matrix)):,}."
    )
    if (cut := result.models[result.verdict.model].threshold) is not None:
        above = wording.number(cut) if abs(cut) < 1 else wording.exactly(cut)
        caption += f" A row is flagged as {positive} when its score is above {above}."
    elif result.tested_payoff:
        caption += f" {flagging_rule(result)}"
    return heading, caption


def _mix_up(names: list[str], matrix: list[list[int]]) -> str:
    rows, truth, said = max(
        (rows, truth, said)
        for truth, row in enumerate(matrix)
        for said, rows in enumerate(row)
        if truth != said
    )
    if not rows:
        return "No class was taken for another."
    return (
        f"The commonest mistake was to take {short_quote(names[truth], names)} for "
        f"{short_quote(names[said], names)} ({wording.count(rows, 'row')})."
    )


def _pooled(names: list[str], matrix: list[list[int]]) -> tuple[list[str], list[list[int]]]:
    by_size = sorted(range(len(names)), key=lambda index: -sum(matrix[index]))
    kept = sorted(by_size[: MOST_IN_MATRIX - 1])
    groups = [*([index] for index in kept), by_size[len(kept) :]]
    pooled = [
        [sum(matrix[truth][said] for truth in down for said in across) for across in groups]
        for down in groups
    ]
    return [*(names[index] for index in kept), "Others"], pooled
