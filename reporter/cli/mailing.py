"""The `send` and `schedule` commands."""

import os
import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from reporter.cli.console import open_progress, print_table, say, show

JobFile = Annotated[Path, Argument(metavar="JOB.toml", help="The job file.")]

schedule = Typer(help="Run jobs from your crontab.", no_args_is_help=True)


def send(
    job: JobFile,
    again: Annotated[
        bool, Option("--again", help="Send to everyone, even those who have had it.")
    ] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Write the message to an .eml file instead.")
    ] = False,
) -> None:
    """Email a job's latest run to those who have not had it."""
    from reporter.config.options import settings_from_options
    from reporter.delivery.mailing import preview_latest, send_latest

    settings = settings_from_options({}, job)
    with open_progress() as progress:
        if dry_run:
            show(str(preview_latest(settings, progress, again=again)))
        else:
            send_latest(settings, progress, again=again)


@schedule.command("add")
def add_job(
    job: JobFile,
    when: Annotated[
        str, Argument(metavar="SCHEDULE", help='In quotes: "0 7 * * 1" is Mondays at 07:00.')
    ],
    print_only: Annotated[
        bool, Option("--print", help="Only print the line, and leave the crontab alone.")
    ] = False,
) -> None:
    """Schedule a job, or change its schedule."""
    from reporter.config.options import settings_from_options
    from reporter.delivery.schedule import add, line_for

    settings = settings_from_options({}, job)
    line = line_for(job, settings, when)
    if print_only:
        sys.stdout.buffer.write(os.fsencode(line.text()) + b"\n")  # a tab stays a tab
        return
    with open_progress() as progress:
        add(line, settings, progress)
    say(f"Scheduled “{line.name}”. Its next run is {_next_run(line.schedule)}.")


@schedule.command("list")
def list_jobs() -> None:
    """Show the scheduled jobs, with the next run and the last outcome of each."""
    from reporter.delivery.schedule import last_outcome, scheduled_jobs

    now = datetime.now()
    rows = [
        [job.name, job.schedule, _next_run(job.schedule), last_outcome(job, now), str(job.job)]
        for job in scheduled_jobs()
    ]
    if rows:
        print_table(["Name", "Schedule", "Next run", "Last outcome", "Job file"], rows)
    else:
        say('No jobs are scheduled. Add one with: reporter schedule add JOB.toml "0 7 * * 1"')


@schedule.command("remove")
def remove_job(
    name: Annotated[str, Argument(metavar="NAME", help="The job's name, or its file.")],
) -> None:
    """Stop running a job. Its reports and log are kept."""
    from reporter.delivery.schedule import remove

    remove(name)
    say(f"Removed “{name}” from the crontab.")


def _next_run(schedule: str) -> str:
    from reporter.delivery.crontab import next_run

    time = next_run(schedule, datetime.now())
    return f"{time:%a %Y-%m-%d %H:%M}" if time else "never"
