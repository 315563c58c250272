"""What acting on the scores brings."""

from reporter.records.base import Estimate, Record


class Step(Record):
    """Acting on the best `rows`."""

    rows: int
    cases: float
    net: float | None = None


class Terms(Record):
    """The decision options."""

    value: float | str | None = None  # an amount, or a column
    action_cost: float = 0
    success_rate: float = 1
    capacity: int | None = None
    example: bool = False  # a demo's made-up prices


class Decision(Record):
    """What acting by the prices would have earned on the tested rows."""

    rows: int
    cases: float
    net: Estimate
    everyone: float  # the net gain of acting on every row
    break_even: float | None = None  # the success rate


class Scoring(Record):
    """The list. Its cases and gains are those to expect."""

    source: str
    rows: int
    flagged: int | None = None
    own_rows: bool = False  # they are the table's own, whose outcome is blank
    act: int | None = None
    already_cases: int = 0
    cases: Estimate | None = None
    net: Estimate | None = None
    everyone: float | None = None
    break_even: float | None = None
    steps: list[Step] = []
    largest_share: float | None = None  # of the net gain, from one row
    explained: int = 0  # rows that have reasons
    unusual: int = 0
    unreliable: list[str] = []  # columns that are broken in these rows, or mostly far out of range
    workbook_rows: int = 0
