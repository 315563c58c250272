"""The words for yes and no."""

from collections.abc import Collection

_YES = (
    "1 true t yes y on checked ja oui si sí sì sim tak ano da igen kyllä evet да так 是 はい 예 "
    "wahr vrai verdadero vero verdadeiro waar sant sand sann tosi prawda pravda igaz doğru истина"
)
_NO = (
    "0 false f no n off unchecked nein non nee nej nei não nao nie ne nem ei hayır нет ні 否 "
    "いいえ "
    "아니오 아니요 falsch faux falso onwaar falskt falsk usann epätosi fałsz nepravda hamis "
    "yanlış ложь"
)
_MEANINGS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)


def answer(label: str) -> bool | None:
    """None for a word that is neither."""
    return _MEANINGS.get(label.casefold().removesuffix(".0").removesuffix("."))


def are_answers(labels: Collection[str]) -> bool:
    """A few spellings of yes and no. Three different letters are codes, such as f, n and y."""
    if len(labels) > len(_MEANINGS) or any(answer(label) is None for label in labels):
        return False
    letters = {label.casefold() for label in labels if len(label) == 1 and label.isalpha()}
    return len(letters) == len(set(map(answer, letters)))
