"""A column of labels or free text: its blanks, and whether it was meant to be something else."""

import re

import numpy as np

from reporter.data import names
from reporter.data.arrays import Mask
from reporter.data.cells import Texts, as_texts
from reporter.data.identifiers import holds_words
from reporter.data.limits import MAX_CLASSES
from reporter.data.privacy import Note
from reporter.data.schema import ColumnSchema, Conventions
from reporter.data.values import labels
from reporter.data.values.answers import are_answers
from reporter.data.values.blanks import ALWAYS_BLANK, FEW_VALUES
from reporter.data.values.context import AS_LABELS, Column, Context, counted_as_blank
from reporter.data.values.infer_kinds import Inferred
from reporter.wording import count, percent, quote_all

_ABBREVIATION = re.compile(r"[A-Z]{2,5}")
_PREFIXED_NUMBER = re.compile(r"[^\W\d].*\d{3}|[0-9]+-?[A-Z]+")


def label_column(
    name: str, inferred: Inferred, context: Context, earlier: ColumnSchema | None
) -> Column:
    texts = as_texts(inferred.cells)
    as_typed = earlier.conventions.as_typed if earlier else name in context.labelled
    blanks = ALWAYS_BLANK | context.missing
    if earlier:
        blanks |= earlier.conventions.blanks
    elif not as_typed:
        answers = are_answers(texts.pick(~texts.among(blanks | {"NA"})))
        blanks |= context.number_blanks | ({"NA"} if answers else set())
    blank = texts.among(blanks)
    notes = _blank_note(texts, blank, context) + _kind_note(name, inferred)
    conventions = Conventions(blanks=blanks - ALWAYS_BLANK, as_typed=as_typed)
    if earlier:
        is_text = earlier.kind == "text"
    else:
        written = texts.pick(~blank)
        is_text = name in context.texts or labels.is_free_text(written, texts.counts[~blank].sum())
        is_text |= not as_typed and len(written) > MAX_CLASSES and holds_words(name, written)
    if is_text:
        return Column("text", labels.free_text(texts, blank), notes, conventions)
    if as_typed and not earlier:
        return Column("category", labels.as_typed(texts, blank), notes, conventions)
    values, merges = labels.merge_labels(texts, blank, earlier.levels if earlier else ())
    return Column("category", values, notes + merges, conventions)


def _blank_note(texts: Texts, blank: Mask, context: Context) -> list[Note]:
    if not blank.any() or not (spelled := blank & ~texts.among([""])).any():
        return []
    words, rows = set(texts.pick(spelled)), int(texts.counts[spelled].sum())
    note = Note(counted_as_blank(quote_all(sorted(words)), rows))
    others = texts.pick(~blank)
    # Beside EU and APAC, NA may be North America.
    if "NA" in words - context.missing and all(map(_ABBREVIATION.fullmatch, others)):
        return [note if are_answers(others) else note.choice(rows, AS_LABELS)]
    return [note]


def is_spoiled(inferred: Inferred) -> bool:
    """Whether a column of many numbers or dates is labels only because of the words among them."""
    if (other := inferred.runner_up) is None or inferred.coded_as:
        return False
    read, words = ~np.isnan(other.values), other.strays
    if len(np.unique(other.values[read])) <= min(2 * FEW_VALUES, len(other.cells) / 4):
        return False
    codes = sum(rows for word, rows in words.items() if _PREFIXED_NUMBER.fullmatch(word))
    are_codes = other.kind == "number" and not np.any(other.values[read] % 1)
    are_codes &= codes * 2 > sum(words.values())
    most = as_texts(other.cells).counts[read].sum() > sum(words.values())
    return not are_codes and bool(most or read.sum() > 2 * max(FEW_VALUES, len(words)))


def _kind_note(name: str, inferred: Inferred) -> list[Note]:
    if (other := inferred.runner_up) is None:
        return []
    rows = int(as_texts(other.cells).counts[~np.isnan(other.values)].sum())
    if inferred.coded_as:
        mark = "comma" if other.decimal == "," else "point"
        note = Note(f"The values look like {inferred.coded_as}, so they were read as labels.")
        return [note.choice(rows, f"If they are decimals, add --decimal {mark}.", respells=True)]
    if names.like_id(name) or not is_spoiled(inferred):
        return []
    unread = sum(other.strays.values())

    def sentence(words: list[str]) -> str:
        example = f", such as {quote_all(words[:2])}" if words else ""
        return (
            f"{percent(rows / (rows + unread))} of its cells are {other.kind}s, but it was read as "
            f"text because of the other {count(unread, 'cell')}{example}."
        )

    remedy = f"To read the {other.kind}s and count the rest as blank, add --keep {{column}}."
    return [Note.quoting(other.strays, sentence).choice(rows + unread, remedy)]
