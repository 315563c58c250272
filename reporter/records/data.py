"""The table, and how it was read."""

from datetime import datetime

from reporter.records.base import ColumnKind, Curve, Histogram, Record


class Source(Record):
    """Where a table came from and how it was read."""

    name: str  # the file's name, or a short stand-in for it
    location: str  # path or URL, without credentials
    sha256: str
    rows_digest: str | None = None  # the same for the same rows in any order or file format
    modified: datetime | None = None
    format: str  # for people: "comma-separated text", "Excel workbook"
    encoding: str | None = None
    header: bool = True
    notes: list[str] = []  # one sentence for each thing skipped or decided

    def has_rows_of(self, other: "Source") -> bool:
        same_rows = self.rows_digest is not None and self.rows_digest == other.rows_digest
        return same_rows or self.sha256 == other.sha256


class ColumnSummary(Record):
    name: str
    kind: ColumnKind
    missing: int
    distinct: int
    min: float | str | None = None  # ISO 8601 for dates; rounded unless five rows share it
    max: float | str | None = None
    mean: float | None = None
    sd: float | None = None
    cdf: Curve | None = None  # numbers: the share y of non-blank values that are at most x
    cdf_gap: float | None = None  # the largest share that lies between two of its points
    levels: dict[str, int] = {}  # categories: rows of the most common values
    notes: list[str] = []  # one sentence for each thing merged or counted as blank


class TableSummary(Record):
    """Some rows, as far as others are compared with them."""

    columns: list[ColumnSummary]
    rows: int
    units: float | None = None  # the independent rows that they are worth, if fewer


class RowSample(Record):
    """Short hashes of rows, which runs of release 0.1.0 hold in place of rows.npz."""

    cutoff: int  # only hashes up to this are kept, which bounds the size
    hashes: str  # base64 of little-endian 32-bit integers


class DataOutline(Record):
    source: Source
    scored_source: Source | None = None  # of --predict
    rows_read: int
    rows_used: int
    dropped: dict[str, int] = {}  # reason in words: rows
    reading_rules: int = 1  # rises when a release reads the same cells otherwise
    target: str
    target_assumed: bool = False  # nobody named it, so it is the last column
    stated: list[str] = []  # "task" and "positive", where an option chose them
    classes: list[str] | None  # negative first
    class_rows: list[int] | None = None
    positive: str | None
    target_histogram: Histogram | None = None  # regression only
    features: list[str]
    vouched: list[str] = []  # by --keep
    excluded: dict[str, str]  # column: reason code, mostly a finding's


class DataSummary(DataOutline):
    columns: list[ColumnSummary]  # all of them; identifiers and free text show no values
    weighted: TableSummary | None = None  # the same under --weight, which drift goes by
    class_weights: list[float] | None = None  # likewise: the classes' shares
    row_sample: RowSample | None = None
