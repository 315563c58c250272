"""Whether a run's data was older than the job allows."""

from datetime import datetime, timedelta
from itertools import takewhile

from reporter.config.settings import Settings
from reporter.errors import ReporterError
from reporter.history.store import SavedRun, job_folder, past_runs
from reporter.progress import Progress
from reporter.records import RunSummary
from reporter.wording import number, quote


def require_fresh(run: SavedRun, settings: Settings) -> None:
    """Judged at the time of the run, so that `send` agrees with it later."""
    limit = settings.data.max_age_days
    if limit is None:
        return
    source = run.result.data.source
    changed = (source.modified or _first_seen(run.result, settings)).astimezone()
    age = (run.result.created - changed) / timedelta(days=1)
    if age > limit:
        raise ReporterError(
            f"The data is stale: {quote(source.name)} has not changed since "
            f"{changed:%Y-%m-%d %H:%M}, which is {number(age)} days, and max_age_days is "
            f"{limit:g}. The report is in {run.folder} but is not mailed to its readers. "
            "Refresh the data and run the job again, or raise max_age_days."
        )


def _first_seen(result: RunSummary, settings: Settings) -> datetime:
    """For a source with no date: when the present streak of identical data began."""
    newest_first = (run.result for run in reversed(past_runs(job_folder(settings), Progress())))
    digest = result.data.source.sha256
    streak = takewhile(lambda past: past.data.source.sha256 == digest, newest_first)
    return min((past.created for past in streak), default=result.created)
