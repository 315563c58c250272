"""Categories and free text: which spellings are one label, and which of the two a column is."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import pandas as pd

from reporter.data.arrays import Mask
from reporter.data.cells import Texts
from reporter.data.privacy import Note
from reporter.data.table import categorical
from reporter.data.values.answers import answer, are_answers
from reporter.data.values.context import AS_LABELS
from reporter.wording import count, quote_all

_PLAIN_NUMBER = re.compile(r"0*(-?[0-9]+)(\.[0-9]*)?")
_GENOTYPE = re.compile(r"(?:([a-z])[/|]?\1 ?)+")
_FEW_LABELS = 20
_FEW_ROWS = 10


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


def meaning(label: str) -> str:
    """Equal for labels that a spreadsheet turns into one another: TRUE and 1; 3.0, 003 and 3."""
    if (said := answer(label)) is not None:
        return str(int(said))
    plain = _PLAIN_NUMBER.fullmatch(label)
    return plain[1] + (plain[2] or "").rstrip("0").rstrip(".") if plain else label_key(label)


def as_typed(texts: Texts, blank: Mask) -> pd.Categorical:
    return categorical(Texts(_filled(texts, blank), texts.codes), sort=True)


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
    key = meaning if are_answers({*known, *spellings} - {""}) else label_key
    chosen = {key(label): label for label in known}
    alike = _known_by_meaning(known)
    apart = frozenset(known) or _told_apart_by_case(spellings, texts.counts.tolist())
    ranked = sorted(zip((-texts.counts).tolist(), spellings, strict=True))
    labels = {
        text: text and chosen.setdefault(key(text), alike.get(meaning(text), text))
        for _, text in ranked
    }
    merged = [text if text in apart else labels[text] for text in spellings]
    return categorical(Texts(merged, texts.codes), sort=True), _merge_notes(texts, merged)


def _told_apart_by_case(spellings: list[str], rows: list[int]) -> frozenset[str]:
    """Codes such as "hid" and "hId". Nobody types the second for the first, and not by turns.

    In genotypes, such as AA, Aa and aa, case is all that there is.
    """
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
    return frozenset(text for pair in twins if deliberate or _are_genotypes(pair) for text in pair)


def _are_genotypes(spellings: Counter[str]) -> bool:
    mixed = any(not (text.isupper() or text.islower()) for text in spellings)
    return mixed and all(_GENOTYPE.fullmatch(text.lower()) for text in spellings)


def _filled(texts: Texts, blank: Mask) -> list[str]:
    return ["" if gone else text for text, gone in zip(texts.trimmed, blank.tolist(), strict=True)]


def _known_by_meaning(known: Sequence[str]) -> dict[str, str]:
    """Only where no other label could be meant. A single letter may be a code of its own."""
    meanings = {label: meaning(label) for label in known if len(label) > 1 or label.isdecimal()}
    claims = Counter(meanings.values())
    return {meant: label for label, meant in meanings.items() if claims[meant] == 1}


def _merge_notes(texts: Texts, merged: list[str]) -> list[Note]:
    spellings: dict[str, Counter[str]] = {}
    for label, text, times in zip(merged, texts.trimmed, texts.counts.tolist(), strict=True):
        spellings.setdefault(label, Counter())[text] += times
    varying = {label: rows.values() for label, rows in spellings.items() if label and len(rows) > 1}
    if not varying:
        return []
    changed = sum(sum(rows) - max(rows) for rows in varying.values())

    def sentence(labels: list[str]) -> str:
        which = f" of {quote_all(sorted(labels), 3)}" if labels else ""
        return f"Different spellings{which} were merged ({count(changed, 'row')})."

    note = Note.quoting({label: sum(rows) for label, rows in varying.items()}, sentence)
    return [note.choice(changed, AS_LABELS, respells=True)]
