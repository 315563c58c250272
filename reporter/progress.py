"""How a run tells its caller where it is."""

from collections.abc import Callable


class Progress:
    """Says nothing. The command line overrides it with a bar or plain lines."""

    log: Callable[[str], None] | None = None  # a job's, which also keeps each detail

    def stage(self, text: str, steps: int | None = None) -> None:
        """A new stage begins, of so many steps where that is known."""

    def advance(self) -> None:
        """One step of the current stage is done."""

    def say(self, text: str) -> None:
        """Something the user should read, such as a damaged old run being skipped."""

    def detail(self, text: str) -> None:
        """The cause of a failure, which may quote the table and so stays out of the report."""
        self.say(text)
        if self.log:
            self.log(text)
