"""The winner's right and wrong answers, or its errors."""

from reporter.records.base import Curve, Estimate, Histogram, Record
from reporter.records.decision import Step


class ClassScores(Record):
    """One class against the rest."""

    label: str
    rows: int
    metrics: dict[str, Estimate]  # recall, precision, f1, roc_auc, average_precision
    roc: Curve | None = None
    precision_recall: Curve | None = None


class ThresholdCurve(Record):
    threshold: list[float]
    recall: list[float]
    precision: list[float | None]
    false_positive_rate: list[float]


class Cost(Record):
    """Cost per 100 rows, where a false alarm costs 1 and a miss `ratio`."""

    ratio: float
    model: float
    flag_none: float
    flag_all: float
    by_threshold: Curve


class Gain(Record):
    share: float  # of the rows, from the top
    found: Estimate  # the share of all cases among them


class Tenth(Record):
    """Rows of about the same score. Of many classes: the chosen one's, and whether it was right."""

    rows: int
    score: float
    observed: float
    cases: int


class ClassificationOutline(Record):
    cost: Cost | None = None


class Classification(ClassificationOutline):
    """The winner in detail."""

    per_class: list[ClassScores] = []  # multiclass only
    calibration: Curve | None = None  # predicted, observed; of the chosen class if multiclass
    observed_to_expected: Estimate | None = None  # positives; of many classes, right answers
    calibration_slope: Estimate | None = None
    thresholds: ThresholdCurve | None = None
    top_tenth: float | None = None  # share of all positives among the top-scored tenth of rows
    gains: list[Gain] = []
    tenths: list[Tenth] = []  # highest first
    steps: list[Step] = []  # on the tested rows, with --capacity or prices
    speaks_of_ranking: bool = False  # page one gives top_tenth rather than the confusion matrix
    speaks_of_negatives: bool = False  # they are clearly the rarer, so page one speaks of them
    negative_gains: list[Gain] = []  # if so: their share among the lowest-scored rows

    @property
    def spoken_gains(self) -> list[Gain]:
        return self.negative_gains if self.speaks_of_negatives else self.gains

    @property
    def spoken_end(self) -> str:
        """Of the ranking."""
        return "bottom" if self.speaks_of_negatives else "top"


class Band(Record):
    predicted: float  # the median
    low: float  # at that prediction, nine true values in ten lie between these
    high: float
    level: str | None = None  # of the column that sets the size of the errors


class Stretch(Record):
    """The means of some tested rows that are neighbours in time."""

    start: str
    actual: float
    predicted: float


class Regression(Record):
    """The winner in detail."""

    points: Curve  # a sample: predicted, actual
    residuals: Histogram  # actual less predicted
    too_low: float | None = None  # shares of the predictions; the rest were exact
    too_high: float | None = None
    within: Curve  # error, share of rows within it
    baseline_within: Curve
    median_error: float
    error_of_nine_in_ten: float  # nine rows in ten are closer than this
    relative_errors: tuple[float, float] | None = None  # those two, as shares of a positive truth
    bands: list[Band] = []  # by prediction, lowest first; or by the levels of `banded_by`
    banded_by: str | None = None
    over_time: list[Stretch] = []
