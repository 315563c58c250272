"""Renders in a second process, whose slow imports and warm-up overlap with the fitting."""

import gc
import os
import pickle
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO, Any

from reporter.config.settings import ReportSettings
from reporter.errors import ReporterError
from reporter.progress import Progress
from reporter.records import RunResult

Writers = dict[str, Callable[[Path], object]]


class Press:
    """Makes no report: the stand-in under --no-pdf."""

    def require_ready(self) -> None:
        """Raises what would stop the report, so that no fitting is wasted."""

    def files(self, result: RunResult, progress: Progress) -> Writers:
        return {}


class _ProcessPress(Press):
    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self._requests, self._replies = requests, replies

    def require_ready(self) -> None:
        self._reply()

    def files(self, result: RunResult, progress: Progress) -> Writers:
        """Rendering starts now, and the writers wait for it."""
        progress.stage("Writing the report")
        self.ask(result.model_dump_json())

        @cache
        def rendered() -> tuple[str, bytes]:
            html, pdf, advice = self._reply()
            if advice:
                progress.say(f"Warning: {advice}")
            return html, pdf

        return {
            "report.html": lambda path: path.write_text(rendered()[0], encoding="utf-8"),
            "report.pdf": lambda path: path.write_bytes(rendered()[1]),
        }

    def ask(self, request: object) -> None:
        with suppress(BrokenPipeError):  # the missing reply says so
            _send(request, self._requests)

    def _reply(self) -> Any:
        try:
            reply = pickle.load(self._replies)
        except EOFError:
            raise ReporterError(
                "The process that draws the report was stopped, perhaps for lack of memory. "
                "Try again, or pass --no-pdf."
            ) from None
        if isinstance(reply, Exception):
            raise reply
        return reply


@contextmanager
def open_press(style: ReportSettings) -> Iterator[Press]:
    if not style.pdf:
        yield Press()
        return
    # In a session of its own, so Ctrl-C stops only the caller. It ends when its input closes.
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
        start_new_session=True,
    )
    assert process.stdin and process.stdout
    with suppress(BrokenPipeError), process:
        try:
            press = _ProcessPress(process.stdin, process.stdout)
            press.ask(style.model_dump_json())
            yield press
        finally:
            process.terminate()


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    try:
        from reporter.report.fonts import missing_font_advice
        from reporter.report.pdf import render_pdf, require_pango, warm_up
        from reporter.report.style import check_style

        style = ReportSettings.model_validate_json(pickle.load(requests))
        check_style(style)
        require_pango()
        _send(None, replies)
        warm_up()
        from reporter.report.html import render_html

        result = RunResult.model_validate_json(pickle.load(requests))
        html = render_html(result, style)
        _send((html, render_pdf(html), missing_font_advice(result)), replies)
    except ReporterError as error:
        _send(error, replies)
    except Exception:  # noqa: BLE001 - raised again in the caller, which has the terminal
        _send(RuntimeError(f"Rendering failed.\n{traceback.format_exc()}"), replies)


if __name__ == "__main__":
    gc.disable()  # this process makes one report and ends
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    _serve(sys.stdin.buffer, replies)
