"""Categories and free text: which spellings are one label, and which of the two a column is."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence

import pandas as pd

from reporter.data.arrays import Mask
from reporter.data.cells import Texts
from reporter.data.privacy import Note
from reporter.data.table import categorical
from reporter.wording import count, quote_all

_FEW_LABELS = 20
_FEW_ROWS = 10
_ANSWERS = frozenset(["yes", "no", "y", "n", "true", "false", "t", "f"])


def label_key(label: str) -> str:
    """Equal for labels that differ only in case, spacing, Unicode form or a final full stop."""
    key = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
    return key.removesuffix(".") or key


def is_free_text(labels: Sequence[str], rows: int) -> bool:
    """Whether most rows have a value of their own."""
    if len(labels) * 2 <= rows:
        return False
    distinct = len({label.casefold() for label in labels})
    return distinct * 2 > rows and (distinct > _FEW_LABELS or distinct == rows >= _FEW_ROWS)


def are_answers(labels: Collection[str]) -> bool:
    return all(label.casefold() in _ANSWERS for label in labels)


def free_text(texts: Texts, blank: Mask) -> pd.Categorical:
    """Case is kept, since it can tell one identifier from another."""
    # In order of appearance, so that every format numbers the values alike without a slow sort.
    codes, order = pd.factorize(texts.codes)
    spellings = _filled(texts, blank)
    return categorical(Texts([spellings[code] for code in order.tolist()], codes))


def merge_labels(
    texts: Texts, blank: Mask, known: Sequence[str] = ()
) -> tuple[pd.Categorical, list[Note]]:
    """Each label in its `known` or else its commonest spelling, and a note of what changed."""
    spellings = [unicodedata.normalize("NFC", text) for text in _filled(texts, blank)]
    chosen = _known_by_key(known)
    apart = frozenset(known) or _told_apart_by_case(spellings, texts.counts.tolist())
    ranked = sorted(zip((-texts.counts).tolist(), spellings, strict=True))
    labels = {text: text and chosen.setdefault(label_key(text), text) for _, text in ranked}
    merged = [text if text in apart else labels[text] for text in spellings]
    return categorical(Texts(merged, texts.codes), sort=True), _merge_notes(texts, merged)


def _told_apart_by_case(spellings: list[str], rows: list[int]) -> frozenset[str]:
    """Codes such as "hid" and "hId". Nobody types the second for the first, and not by turns."""
    variants: dict[str, Counter[str]] = {}
    for text, times in zip(spellings, rows, strict=True):
        variants.setdefault(label_key(text), Counter())[text] += times
    twins = [counts for counts in variants.values() if len(counts) > 1]
    deliberate = len(twins) > 1 and all(
        sum(text in (text.lower(), text.upper(), text.title(), text.capitalize()) for text in pair)
        < 2
        and len(set(map(str.casefold, pair))) == 1
        and min(pair.values()) >= max(_FEW_ROWS, max(pair.values()) / 3)
        for pair in twins
    )
    return frozenset(text for pair in twins for text in pair if deliberate)


def _filled(texts: Texts, blank: Mask) -> list[str]:
    return ["" if gone else text for text, gone in zip(texts.trimmed, blank.tolist(), strict=True)]


def _known_by_key(known: Sequence[str]) -> dict[str, str]:
    # A spreadsheet drops the zeros of "007", which is still that code if no other could be.
    codes = [(label.lstrip("0") or "0", label) for label in known if label.isdecimal()]
    claims = Counter(bare for bare, _ in codes)
    unpadded = {bare: label for bare, label in codes if claims[bare] == 1}
    return unpadded | {label_key(label): label for label in known}


def _merge_notes(texts: Texts, merged: list[str]) -> list[Note]:
    spellings: dict[str, list[int]] = {}
    for label, rows in zip(merged, texts.counts.tolist(), strict=True):
        spellings.setdefault(label, []).append(rows)
    varying = {label: rows for label, rows in spellings.items() if label and len(rows) > 1}
    if not varying:
        return []
    changed = sum(sum(rows) - max(rows) for rows in varying.values())

    def sentence(labels: list[str]) -> str:
        which = f" of {quote_all(sorted(labels), 3)}" if labels else ""
        return (
            f"Spellings{which} that differ only in case, padding or a full stop were merged "
            f"({count(changed, 'row')})."
        )

    return [Note.quoting({label: sum(rows) for label, rows in varying.items()}, sentence)]
