"""Running a job file with nobody watching: every failure is logged and mailed."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

from reporter.config.options import settings_from_options
from reporter.config.partial_settings import partial_settings
from reporter.config.secrets import redact
from reporter.config.settings import Options, Settings
from reporter.delivery.journal import BusyError, Journal, Kind
from reporter.delivery.notice import for_maintainers, require_fresh, send_notice
from reporter.delivery.smtp import mail_secret
from reporter.errors import OUT_OF_MEMORY, InputError, ReporterError
from reporter.history.store import SavedRun, ensure_writable, job_folder
from reporter.progress import Progress
from reporter.runtime import Terminated, termination_raised


def run_job(
    path: Path,
    options: Options,
    progress: Progress,
    *,
    email: bool,
    on_saved: Callable[[SavedRun], None],
) -> SavedRun:
    """With `email` false nothing is mailed, not even a failure notice."""
    try:
        settings = settings_from_options(options, path)
    except InputError as error:
        _Job(partial_settings(path, options), progress, email).refuse(error)
        raise
    return _Job(settings, progress, email).run(on_saved)


class _Job:
    def __init__(self, settings: Settings, progress: Progress, email: bool) -> None:
        self.settings = settings
        self.progress = progress
        self.email = settings.email if email else None
        self.journal = Journal(job_folder(settings))

    def run(self, on_saved: Callable[[SavedRun], None]) -> SavedRun:
        with ExitStack() as held, self._failures_reported(), termination_raised():
            ensure_writable(self.journal.folder)
            held.enter_context(self.journal.locked())  # until any failure is in the log too
            self._start()
            return self._produce_and_mail(on_saved)

    def refuse(self, error: InputError) -> None:
        self._log("started", str(self.settings.job_file))
        self._report("failed", error.message, error.detail)

    def _start(self) -> None:
        if killed := self.journal.unfinished_run():
            cause = (
                f"The run that started at {killed.time:%Y-%m-%d %H:%M} never finished. It was "
                "killed, perhaps for lack of memory, or the machine stopped. A new run has begun."
            )
            self.progress.say(f"Warning: {cause}")
            self._report("failed", cause)
        self.journal.write("started", str(self.settings.job_file))
        if self.email:
            try:
                mail_secret(self.email, self.settings.folder)
            except InputError as error:
                self.progress.say(f"Warning: {error} The report will still be written.")

    def _produce_and_mail(self, on_saved: Callable[[SavedRun], None]) -> SavedRun:
        # Imported here so that a broken numerical library is reported like any other crash.
        from reporter.pipeline import produce

        self.progress.log = partial(self.journal.write, "note")
        run = produce(self.settings, self.progress)
        self.journal.write("saved", str(run.folder))
        on_saved(run)
        require_fresh(run, self.settings)
        if concerns := for_maintainers(run.result, self.settings):
            self._report("note", "\n".join(concerns), failed=False)
        if self.email:
            from reporter.delivery.mailing import Mailing

            Mailing(run, self.settings, self.email, self.progress).send_when_due()
        if run.unkept:
            raise run.unkept
        self.journal.write("done", f"{run.result.verdict.status}, {run.result.change.status}")
        return run

    @contextmanager
    def _failures_reported(self) -> Iterator[None]:
        try:
            yield
        except MemoryError:
            self._report("failed", OUT_OF_MEMORY)
            raise
        except ReporterError as error:
            kind: Kind = "skipped" if isinstance(error, BusyError) else "failed"
            self._report(kind, error.message, error.detail)
            raise
        except KeyboardInterrupt:
            self._log("failed", "Interrupted from the keyboard.")  # so someone knows already
            raise
        except Terminated as stop:
            cause = f"The run was stopped by {stop} before it finished."
            self._report("failed", cause)
            raise ReporterError(cause) from None
        except (Exception, SystemExit) as error:  # noqa: BLE001 - someone must hear of any crash
            cause, detail = f"The run crashed with {type(error).__name__}.", redact(str(error))
            self._log("note", traceback.format_exc())
            self._report("failed", cause, detail)
            raise ReporterError(
                cause, f"{detail}\nThe traceback is in {self.journal.log}."
            ) from None

    def _report(self, kind: Kind, cause: str, detail: str = "", *, failed: bool = True) -> None:
        """The detail may quote the table, so it stays on this machine."""
        self._log(kind, f"{cause} {detail}".strip())
        if self.email:
            cause += " The log has the details." * bool(detail)
            outcome = send_notice(cause, self.settings, self.email, failed=failed)
            self._log("note", outcome)
            self.progress.say(outcome)

    def _log(self, kind: Kind, text: str) -> None:
        # A full disk must not stop the notice, and a mistyped job leaves no folder behind.
        with suppress(OSError):
            self.journal.write(kind, text)
