"""Takes out what is not data (empty rows, comments, totals and footnotes)."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reporter.data.arrays import Floats, Mask
from reporter.data.cells import Cells, Grid, Texts, empty_cells, number_text, text_at, trim
from reporter.data.formats.layout import is_comment, is_value
from reporter.data.stacked import refuse_second_table
from reporter.data.values.blanks import FEW_VALUES
from reporter.data.values.dates import looks_like_date
from reporter.data.values.labels import label_key
from reporter.data.values.numbers import is_number, parse_numbers, shown_mark
from reporter.errors import InputError
from reporter.wording import count, quote

_STATISTICS: dict[str, Callable[[Floats], Any]] = {
    "totals?|totale|totaal|totalt|sum|summe|summa|suma|soma|somme|gesamt\\w*|insgesamt|razem|celkem"
    "|всего|итого|合计|总计|合計|総計|합계": np.sum,
    "average|avg|mean|mittelwert|durchschnitt|moyenne|promedio|m[eé]dia|gemiddelde|平均": np.mean,
    "mediane?": np.median,
    "min(?:imum)?": np.min,
    "max(?:imum)?": np.max,
    "count|n|anzahl": len,
    "sd|std|st(?:d|andard)?\\.? ?dev(?:iation)?": lambda values: values.std(ddof=1),
}
_SUMMARIES = {
    re.compile(rf"(?:grand |overall )?(?:{words}):?(?P<more>[ (,-].{{0,30}})?", re.I): statistic
    for words, statistic in _STATISTICS.items()
}
_SUBTOTAL = re.compile(r"(?i)(?<!grand) total$|^sub-?total|^zwischensumme| ergebnis$")
# One such row alone is the table's own total.
_TOTAL_OF = re.compile(r"(?i)(?:totals?|totale|totaal|summe|gesamt)\b:?(?: for| -)? ?")
_RULES = frozenset(mark * length for mark in "-–—=_" for length in range(1, 200))
_CUT = re.compile(
    r"(?i)\btruncated\b|\btimed out\b|^\W*(fatal )?error\b|^<(!doctype|html)|\bexceed\w* the "
    r"(allowed|max|row|limit)|\b(row )?limit (reached|exceeded)|\b(showing|only) (the )?first \d"
)
_LONGEST_FOOTER = 20
_MOST_SEARCHED = 2000  # labels of a column in which most differ


def tidy_rows(grid: Grid, *, keep_empty: bool = False) -> Grid:
    """The rows of data alone. `locate` still finds them in the file."""
    empty = _all_empty(grid.columns)
    keep = ~empty
    notes = list(grid.notes)
    for find, noun, detail in (
        (_comments, "comment", ""),
        (_rules, "row", " of dashes"),
        (_repeated_headers, "row", " repeating the header"),
        (_subtotals, "row", " of subtotals"),
        (_unlabelled_subtotals, "row", " of subtotals"),
        (_footer, "line", " of totals or notes below the table"),
        (_leading_totals, "row", " of totals below the header"),
    ):
        if rows := list(find(grid, keep)) if keep.any() else []:
            _refuse_signs_of_a_cut(grid, rows[-_LONGEST_FOOTER:])
            keep[rows] = False
            notes.append(f"Skipped {count(len(rows), noun)}{detail}.")
    if not keep.any():
        raise InputError("it has no rows of data. Check that the export finished.")
    refuse_second_table(grid, keep)
    if grid.cut_short and keep[-1]:
        raise InputError(
            f"it stops in the middle of {grid.locate(len(keep) - 1)}, so it seems cut short. "
            "Export it again or, if it is whole, end it with a line break."
        )
    keep |= empty & keep_empty
    if keep.all():
        return grid
    return replace(
        grid,
        columns=[cells[keep] for cells in grid.columns],
        notes=notes,
        places=np.flatnonzero(keep),
        locate=lambda row: grid.locate(int(np.flatnonzero(keep)[row])),
    )


def _refuse_signs_of_a_cut(grid: Grid, skipped: list[int]) -> None:
    for row in skipped:
        if _CUT.search(text := " ".join(text_at(cells, row) for cells in grid.columns[:10])):
            raise InputError(
                f"{grid.locate(row)} says that the export is not complete. Export it again or, "
                "if it is whole, delete that line.",
                f"It says {quote(text.strip())}.",
            )


def _all_empty(columns: list[Cells]) -> Mask:
    empty = np.ones(len(columns[0]) if columns else 0, bool)
    for cells in sorted(columns, key=lambda cells: isinstance(cells, Texts)):
        if empty.any():
            empty &= empty_cells(cells)
    return empty


def _comments(grid: Grid, keep: Mask) -> list[int]:
    first, *others = grid.columns
    if not (grid.delimiter and others and isinstance(first, Texts)):
        return []
    if not (lone := keep & _all_empty(others[-1:])).any():
        return []
    comments = [is_comment([text]) and not _is_known(grid, 0, text) for text in first.trimmed]
    marked = np.array(comments)[first.codes]
    rows = np.flatnonzero(marked).tolist()
    # Where full rows, rows with values or most rows start with #, it belongs to the data.
    if (marked & ~lone).any() or len(rows) * 2 > keep.sum():
        return []
    with_values = sum(any(is_value(text_at(c, row)) for c in others) for row in rows[:100])
    return [] if with_values * 2 > len(rows[:100]) else rows


def _rules(grid: Grid, keep: Mask) -> list[int]:
    """Rows of nothing but dashes. In a table of a few labels alone, a short one may be a sign."""
    signs = all(isinstance(c, Texts) and len(c.spellings) <= FEW_VALUES for c in grid.columns)
    marks = {rule for rule in _RULES if len(rule) > 2 or not signs} | {""}
    ruled = keep & (not grid.typed)
    for cells in sorted(
        grid.columns, key=lambda c: len(c.spellings) if isinstance(c, Texts) else 0
    ):
        if ruled.any():
            ruled &= (
                cells.among(marks)[cells.codes] if isinstance(cells, Texts) else np.isnan(cells)
            )
    return np.flatnonzero(ruled).tolist()


def _repeated_headers(grid: Grid, keep: Mask) -> list[int]:
    if grid.names is None or len(grid.names) < 2 or not grid.encoding:
        return []
    same = keep.copy()
    for name, cells in zip(grid.names, grid.columns, strict=True):
        if not same.any() or (trim(name) and not isinstance(cells, Texts)):
            return []
        if isinstance(cells, Texts):
            same &= cells.among([trim(name)])[cells.codes]
    rows = np.flatnonzero(same).tolist()
    above = [row - 1 for row in rows if row and keep[row - 1] and len(grid.columns) > 2]
    return sorted([*rows, *(row for row in above if _is_lone(grid, row))])  # with its title


def _subtotals(grid: Grid, keep: Mask) -> list[int]:
    """Rows such as "North Total" that add up the rows since the last one, and their headings."""
    labels: dict[int, str] = {}
    for position, cells in enumerate(grid.columns):
        if isinstance(cells, Texts) and len(cells.spellings) <= max(len(cells) / 2, _MOST_SEARCHED):
            recurs = cells.counts[cells.among(filter(_TOTAL_OF.match, cells.trimmed))].sum() > 1
            named = [
                text
                for text in cells.trimmed
                if _SUBTOTAL.search(text) or (recurs and _TOTAL_OF.match(text))
                if not _is_known(grid, position, text)
            ]
            if named:
                marked = np.flatnonzero(cells.among(named)[cells.codes] & keep).tolist()
                labels |= {row: text_at(cells, row) for row in marked}
    rows = sorted(labels)
    figures = [as_numbers(cells) for cells in grid.columns] if rows else []
    sums = {
        row
        for before, row in pairwise([-1, *rows])
        if any(v.dtype.kind == "f" and _gives(np.sum, v[before + 1 : row], v[row]) for v in figures)
    }
    if not sums:
        return []
    # The total of one row, or of several groups, is known by its shape.
    shapes = {tuple(_gaps(grid, row)) for row in sums} - {()}
    sums |= {row for row in rows if tuple(_gaps(grid, row)) in shapes}
    if len(sums) * 2 < len(rows):  # a firm called Total, and chance
        return []
    groups = {_TOTAL_OF.sub("", _SUBTOTAL.sub("", labels[row])).strip() for row in sums} - {""}
    headings = keep & (sum(~empty_cells(cells) for cells in grid.columns) == 1)
    return sorted(
        sums.union(
            row
            for row in np.flatnonzero(headings).tolist()
            if _is_lone(grid, row) and any(text_at(cells, row) in groups for cells in grid.columns)
        )
    )


def _unlabelled_subtotals(grid: Grid, keep: Mask) -> list[int]:
    """The rows that lack a first label, if one column adds up the rows above in every one."""
    if not isinstance(first := grid.columns[0], Texts):
        return []
    rows = np.flatnonzero(empty_cells(first) & keep).tolist()
    spans = list(pairwise([-1, *rows]))
    if len(rows) < 2 or any(row - before <= 3 for before, row in spans):
        return []
    figures = (v for v in map(as_numbers, grid.columns[1:]) if v.dtype.kind == "f")
    adds_up = any(
        all(_gives(np.sum, v[before + 1 : row], v[row]) for before, row in spans) for v in figures
    )
    return rows if adds_up else []


def _footer(grid: Grid, keep: Mask) -> list[int]:
    """The last rows, from a note or a summary on, if all of them are notes or summaries."""
    rows = np.flatnonzero(keep)
    odd, earliest = len(rows), max(len(rows) - _LONGEST_FOOTER, 2)
    while odd > earliest and _stands_out(grid, rows[odd - 1]):
        odd -= 1
    # A row of totals may have no label, and so come just before those that stand out.
    for start in range(max(odd - 1, earliest), len(rows)):
        footer, data = rows[start:].tolist(), rows[:start]
        notes = [row for row in footer if _is_note(grid, row)]
        after_gap = footer[0] > data[-1] + 1 and len(data) * 2 > data[-1]
        plainly = after_gap or any(_is_sentence(grid, row) for row in footer[:1] if row in notes)
        # Below a row of totals may come a time stamp, and others of its shape with any label.
        like_first = [
            r
            for r in footer[1:]
            if _is_lone(grid, r) or (_gaps(grid, r) and _gaps(grid, r) == _gaps(grid, footer[0]))
            if not _is_known(grid, 0, text_at(grid.columns[0], r))
        ]
        summaries = [row for row in footer if row not in notes + like_first]
        if (plainly or footer[0] in summaries) and all(
            _is_summary(grid, r, data) for r in summaries
        ):
            return list(footer)
    return []


def _leading_totals(grid: Grid, keep: Mask) -> list[int]:
    rows = np.flatnonzero(keep)
    first = int(rows[0])
    named = (word := _statistic(grid, first)) and word[2] in (np.sum, np.mean)
    return [first] if named and len(rows) > 2 and _is_summary(grid, first, rows[1:]) else []


def _own_words(grid: Grid, row: int, columns: int | None = None) -> dict[int, str]:
    """By position, the words of a row that no other row has in that column."""
    return {
        position: text
        for position, cells in enumerate(grid.columns[:columns])
        if isinstance(cells, Texts) and cells.counts[cells.codes[row]] == 1
        if (text := text_at(cells, row)) and not is_value(text)
        if not _is_known(grid, position, text)
    }


def _is_known(grid: Grid, position: int, text: str) -> bool:
    return grid.known is not None and label_key(text) in grid.known.get(position, ())


def _is_lone(grid: Grid, row: int) -> bool:
    return not grid.typed and len(_gaps(grid, row)) == len(grid.columns) - 1 > 0


def _gaps(grid: Grid, row: int) -> list[int]:
    return [position for position, cells in enumerate(grid.columns) if not text_at(cells, row)]


def _stands_out(grid: Grid, row: int) -> bool:
    labelled = not grid.typed and _own_words(grid, row, 1) and _gaps(grid, row)
    return bool(labelled or _statistic(grid, row) or _is_lone(grid, row))


def _is_note(grid: Grid, row: int) -> bool:
    """A time stamp, or words of its own in the first cell, in a wide table perhaps with a value."""
    first = grid.columns[0]
    if looks_like_date(text_at(first, row)) and _is_lone(grid, row):
        return not any(looks_like_date(text_at(first, above)) for above in range(row)[-200:])
    if grid.typed or len(grid.columns) < 2 or 0 not in _own_words(grid, row, 1):
        return False
    others = grid.columns[2 if len(grid.columns) > 4 and _is_label(grid, row) else 1 :]
    return not any(text_at(cells, row) for cells in others)


def _is_label(grid: Grid, row: int) -> bool:
    """ "Exported:" or "Exported by", at the head of a column of values or of repeated labels."""
    first = grid.columns[0]
    repeats = isinstance(first, Texts) and len(first.spellings) * 2 < len(first)
    return text_at(first, row).endswith(":") or repeats or is_value(text_at(first, 0))


def _is_sentence(grid: Grid, row: int) -> bool:
    """A single word may be the ID of a row that has nothing else."""
    first = text_at(grid.columns[0], row)
    return " " in first or not any(map(str.isalnum, first)) or _is_label(grid, row)


def _statistic(grid: Grid, row: int) -> tuple[int, re.Match[str], Callable[[Floats], Any]] | None:
    """Where a row has a word such as "Total", the word, and what it would have computed."""
    for position, text in _own_words(grid, row).items():
        for pattern, statistic in _SUMMARIES.items():
            if word := pattern.fullmatch(text):
                return position, word, statistic
    return None


def _is_summary(grid: Grid, row: int, others: NDArray[np.intp]) -> bool:
    texts = [text_at(cells, row) for cells in grid.columns]
    filled, words = sum(map(bool, texts)), _own_words(grid, row)
    numeric = [cells for cells, text in zip(grid.columns, texts, strict=True) if is_number(text)]
    figures = ((values[others], values[row]) for values in map(as_numbers, numeric))
    if named := _statistic(grid, row):
        # A firm may be called Total, and a person Max, so the word alone is not enough.
        position, word, statistic = named
        among_values = is_value(text_at(grid.columns[position], others[-1]))
        if statistic not in (np.sum, np.mean):
            fits = bool(numeric) and all(_gives(statistic, *f) for f in figures)
            return among_values or (fits and (grid.known is None or filled == len(numeric) + 1))
        bare = len(numeric) + 1 == filled < len(texts) and not word["more"] and not grid.typed
        fitting = [_gives(statistic, *f) for f in figures]
        # One figure may match by chance: an average often, and a sum among a few new rows.
        chancy = statistic is np.mean or grid.known is not None
        labelled = filled > len(numeric) + len(words)
        needed = len(fitting) if labelled else len(fitting) / 2 if filled == len(texts) else 1
        adds_up = sum(fitting) >= max(needed if chancy else 1, 1)
        return among_values or adds_up or (bare and grid.known is None)
    enough = len(others) >= 10 and len(numeric) > (0 if filled < len(texts) else 1)
    return (
        enough and len(numeric) + len(words) == filled and all(_gives(np.sum, *f) for f in figures)
    )


def as_numbers(cells: Cells) -> Floats:
    if not isinstance(cells, Texts):
        return cells
    return parse_numbers(cells.trimmed, shown_mark(cells.trimmed) or ".").take(cells.codes)


def _gives(statistic: Callable[[Floats], Any], values: Floats, figure: float) -> bool:
    """But for rounding."""
    values = values[np.isfinite(values)]
    if np.count_nonzero(values) < 2 or not np.isfinite(figure):
        return False
    places = len(number_text(figure).partition(".")[2])
    rounding = 0.51 / 10**places if places and statistic not in (np.sum, np.min, np.max) else 0
    with np.errstate(all="ignore"):
        return bool(abs(statistic(values) - figure) <= max(0.002 * abs(figure), rounding))
