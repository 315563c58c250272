"""The bundled typeface, and the system's fonts for the scripts that it lacks."""

import unicodedata
from functools import cache
from io import BytesIO
from pathlib import Path

from fontTools.ttLib import TTFont

from reporter.records import RunResult
from reporter.report.style import data_uri

FAMILY = "Report Inter"  # not "Inter", so that an installed version never stands in for ours
_FOLDER = Path(__file__).with_name("typeface")
FILES = {400: _FOLDER / "Inter-Regular.otf", 600: _FOLDER / "Inter-SemiBold.otf"}
_EAST_ASIAN = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "IDEOGRAPHIC", "FULLWIDTH")


@cache
def font_faces() -> str:
    """CSS that embeds the typeface."""
    return "\n".join(
        f'@font-face {{ font-family: "{FAMILY}"; font-weight: {weight}; '
        f'src: url("{data_uri("font/woff", _compressed(path))}"); }}'
        for weight, path in FILES.items()
    )


def missing_font_advice(result: RunResult) -> str | None:
    """What to install, if the report has letters that no font on this machine can draw."""
    letters = {letter for letter in _not_bundled(result.model_dump_json()) if letter.isalpha()}
    missing = sorted(letters)
    for path in _system_fonts() if missing else ():
        missing = [letter for letter in missing if not _draws(path, letter)]
    if not missing:
        return None
    east_asian = any(unicodedata.name(letter, "").startswith(_EAST_ASIAN) for letter in missing)
    font, package = ("Noto Sans CJK", "cjk") if east_asian else ("Noto Sans", "core")
    return (
        f"No installed font has letters such as “{''.join(missing[:4])}”, so the PDF shows boxes "
        f"for them. Install {font} (Debian and Ubuntu: sudo apt install fonts-noto-{package}), "
        "then run `reporter render` on the run's folder."
    )


def font_for(text: str) -> Path:
    """One file for a label in a picture: ours, or else the system's that draws most of it."""
    if not _not_bundled(text):
        return FILES[400]
    candidates = [FILES[400], *_system_fonts()]
    return max(candidates, key=lambda path: sum(_draws(path, letter) for letter in text))


def _compressed(path: Path) -> bytes:
    with TTFont(path, recalcTimestamp=False) as font:
        font.flavor = "woff"
        font.save(content := BytesIO())
    return content.getvalue()


def _not_bundled(text: str) -> set[str]:
    return {letter for letter in set(text) if ord(letter) not in _characters(FILES[400])}


def _system_fonts() -> list[Path]:
    """Upright sans-serif faces first. Asked afresh: Matplotlib's own list misses new fonts."""
    from matplotlib.font_manager import findSystemFonts

    paths = map(Path, findSystemFonts())
    return sorted(paths, key=lambda path: ("Sans" not in path.name, "Reg" not in path.name, path))


def _draws(path: Path, letter: str) -> bool:
    return ord(letter) in _characters(path)


@cache
def _characters(path: Path) -> frozenset[int]:
    from matplotlib.ft2font import FT2Font

    try:
        return frozenset(FT2Font(str(path)).get_charmap())
    except (OSError, RuntimeError):  # a bitmap or damaged font, which draws nothing for us
        return frozenset()
