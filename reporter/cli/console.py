"""All terminal output. Users' text is printed as text, never as markup or control codes."""

import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from rich.cells import cell_len

from reporter.progress import Progress
from reporter.wording import printable


def say(text: str) -> None:
    print(_clean(text), file=sys.stderr, flush=True)


def show(text: str) -> None:
    print(_clean(text), flush=True)


def _clean(text: str) -> str:
    return "\n".join(printable(line) for line in text.split("\n"))


def print_table(
    headers: Sequence[str],
    rows: Sequence[Sequence[str]],
    *,
    right: Collection[int] = (),
    stderr: bool = False,
) -> None:
    """Aligned columns that are never cut to the terminal's width, so that logs stay whole."""
    lines = [[printable(cell) for cell in line] for line in [headers, *rows]]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = []
        for position, (cell, width) in enumerate(zip(line, widths, strict=True)):
            padding = " " * (width - cell_len(cell))
            cells.append(padding + cell if position in right else cell + padding)
        (say if stderr else show)("  ".join(cells).rstrip())


class _Lines(Progress):
    def stage(self, text: str, steps: int | None = None) -> None:
        say(text)

    def say(self, text: str) -> None:
        say(text)


class _Bar(_Lines):
    def __init__(self) -> None:
        from rich import progress
        from rich.console import Console

        self.display = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TimeElapsedColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )

    def stage(self, text: str, steps: int | None = None) -> None:
        for task in self.display.task_ids:
            self.display.remove_task(task)
        self.display.add_task(printable(text), total=steps)

    def advance(self) -> None:
        for task in self.display.task_ids:
            self.display.advance(task)


@contextmanager
def open_progress() -> Iterator[Progress]:
    """A bar on a terminal, plain lines elsewhere."""
    if not sys.stderr.isatty():
        yield _Lines()
        return
    bar = _Bar()
    with bar.display:
        yield bar
