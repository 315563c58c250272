"""`RunResult` and its parts: all that `result.json` holds and reports, mail and history read.

Every string is plain text. Stored runs must keep opening, so a new field needs a default. An
`Outline` is the part of a record that `RunSummary` holds.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, model_validator

FORMAT = 1
READING_RULES = 2  # since 2, 45% is 0.45
BASELINE = "baseline"
FEWEST_OF_A_CLASS = 10  # tested rows, for a rate or an interval to mean something

Task = Literal["binary", "multiclass", "regression"]
ColumnKind = Literal["number", "category", "date", "text"]
OutputKind = Literal["probability", "score", "label", "value"]
Scheme = Literal["kfold", "holdout", "group", "time", "given", "test"]
Status = Literal["signal", "no_signal", "suspect"]
Severity = Literal["info", "warning", "critical"]
ChangeStatus = Literal["first_run", "steady", "better", "worse", "not_comparable"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)


class Estimate(Record):
    """A score with its 95% interval. None is undefined, or too few rows to say."""

    value: float | None
    low: float | None = None
    high: float | None = None


class Curve(Record):
    x: list[float]
    y: list[float]


class Histogram(Record):
    edges: list[float]
    counts: list[int]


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
    classes: list[str] | None  # negative first
    class_rows: list[int] | None = None
    positive: str | None
    target_histogram: Histogram | None = None  # regression only
    features: list[str]
    excluded: dict[str, str]  # column: reason code, mostly a finding's


class DataSummary(DataOutline):
    columns: list[ColumnSummary]  # all of them; identifiers and free text show no values
    row_sample: RowSample | None = None


class Validation(Record):
    scheme: Scheme
    folds: int
    holdout: float | None = None
    group: str | None = None
    time: str | None = None
    series: list[str] = []  # the columns that, with the time, name each row
    weight: str | None = None
    test_sha256: str | None = None  # of the --test file
    rows_tested: int
    text: str  # how rows were held out
    interval_text: str  # how intervals were made, or why some are missing
    too_few: str | None = None  # "groups" or "periods", where that is why there are no intervals


class MetricInfo(Record):
    label: str  # as in mid-sentence: "AUC", "balanced accuracy"
    meaning: str  # one line for a reader who does not know the term
    higher_is_better: bool
    caption: str = ""  # over page one's figure, where the label alone says too little
    in_target_units: bool = False
    highest: float | None = None
    uses_threshold: bool = False
    main: bool = True  # it has a column in the table of models
    parameters: dict[str, float] = {}


class ModelOutline(Record):
    label: str  # "Random forest", or the column's name under `evaluate`
    output: OutputKind
    metrics: dict[str, Estimate]
    threshold: float | None = None


class ModelResult(ModelOutline):
    training_score: float | None = None  # the verdict's metric on rows it was fitted to
    confusion: list[list[int]] | None = None  # rows are the truth
    roc: Curve | None = None  # two classes: false positive rate, recall
    precision_recall: Curve | None = None  # two classes: rising recall, precision up to it
    settings: str = ""
    parameters: dict[str, float] = {}  # the numbers in `settings`
    sampled_rows: int | None = None  # set where it trained on a sample of each fold
    frozen: bool = False  # fitted elsewhere, perhaps on the rows that tested it
    omitted: list[str] = []  # one sentence for each figure its output cannot support


class Verdict(Record):
    status: Status
    model: str  # the best scorer; under no_signal it is not recommended
    metric: str
    value: float | None  # corrected for having picked the winner
    low: float | None
    high: float | None
    baseline: float | None  # the score of the best blind guess
    rival: str | None = None  # that guess in mid-sentence, unless it is the usual one
    chosen_by: str | None = None  # the label of what picked the winner, if not the metric
    ties: list[str]
    simplest: str  # among the winner and its ties
    headline: str  # one short sentence
    text: str  # two or three more
    recommends: bool = False  # the headline is an action
    floor: float | None = None  # by --min-score; for an error it is a ceiling
    metric_reliable: bool = True  # False where a few extreme rows rule the metric

    @property
    def estimate(self) -> Estimate:
        return Estimate(value=self.value, low=self.low, high=self.high)


class NaiveForecast(Record):
    label: str  # in mid-sentence: "the same period a year earlier"
    score: Estimate  # in the verdict's metric


class Alternative(Record):
    """The winner's score, in the verdict's metric, when tested another way."""

    label: str  # "Without “boat”"
    score: Estimate
    # Where a quicker model was retested in the winner's place: its phrase and its usual score.
    stand_in: str | None = None
    usual: Estimate | None = None


class Doubt(Record):
    """Makes the verdict `suspect`. The finding must have an alternative."""

    reason: str  # ends "Do not rely on this score yet:"
    condition: str  # comes before "go by the second score"
    options: str  # that settle it


class Finding(Record):
    code: str
    severity: Severity
    columns: list[str] = []
    title: str  # a short sentence, set in bold before the text
    text: str  # what was seen, and what was done or what to do
    alternative: Alternative | None = None
    doubt: Doubt | None = None
    explains: str = ""  # the headline, should there be no signal
    subjects: list[str] = []  # columns that say whose a row is, and so show no values
    priority: int = 0  # among findings of its severity
    is_choice: bool = False  # whoever ran it may want to undo it, so the terminal says it


class CheckOutcome(Record):
    code: str
    question: str  # "Does a column give the answer away?"
    status: Literal["passed", "failed", "not_applicable"]
    detail: str = ""  # why it does not apply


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


class Step(Record):
    """Acting on the best `rows`."""

    rows: int
    cases: float
    net: float | None = None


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
    bands: list["Band"] = []  # by prediction, lowest first
    over_time: list["Stretch"] = []


class Band(Record):
    predicted: float  # the median
    low: float  # nine true values in ten lie between these
    high: float


class Stretch(Record):
    """The means of some tested rows that are neighbours in time."""

    start: str
    actual: float
    predicted: float


class EffectPoint(Record):
    """The mean prediction when all rows are given one band or level of a column."""

    at: float | str | None  # a band's median, a date or a level; None for blanks
    prediction: float


class Importance(Record):
    column: str
    value: float  # how much worse the metric gets when the column is shuffled
    spread: float  # its standard error
    effect: str = ""  # for the top few: "Higher values raise the prediction"
    effect_class: str | None = None  # whose chance the points give
    effect_points: list[EffectPoint] = []


class WeakSegment(Record):
    column: str
    condition: str  # follows the column's name: "is “North”", "is above 40"
    relation: Literal["is", "is at most", "is above", "is blank"] | None = None
    value: float | str | None = None  # the condition's level or cut
    rows: int
    error: float  # share of rows wrong, or mean absolute error
    error_elsewhere: float


class SegmentScores(Record):
    """One value or band of a `--segment` column."""

    column: str
    level: str
    rows: int
    cases: int | None = None
    scores: dict[str, Estimate]  # the verdict's metric, by model
    metrics: dict[str, dict[str, Estimate]] = {}  # by model and metric


class Level(Record):
    label: str
    rows: int
    outcome: float  # observed: the share of the class, or the mean


class Profile(Record):
    column: str
    levels: list[Level]
    label: str | None = None  # the class
    overall: float
    of_length: bool = False  # the bands are of a text's characters


class Drivers(Record):
    importance_metric: str = ""
    importance: list[Importance] = []  # largest first
    model: str | None = None  # that it was measured on
    note: str = ""  # what was measured on a sample, or why nothing was
    weak_segments: list[WeakSegment] = []
    segments: list[SegmentScores] = []
    profiles: list[Profile] = []


class Coefficients(Record):
    """The largest, averaged over folds. Numbers count per standard deviation."""

    model: str
    unit: str  # "log-odds of “Yes”"
    terms: list[str]
    values: list[float]
    total: int


class TreeNode(Record):
    rows: int
    prediction: str  # "“M” (82%)" or "5.6"
    strength: float  # 0 to 1, for shading
    question: str | None = None  # "alcohol ≤ 10.5"; None at a leaf
    yes: "TreeNode | None" = None  # both None where the drawing stops
    no: "TreeNode | None" = None
    leaves: int = 1  # at or below this node


class Tree(Record):
    """The first fold's tree, to a depth that fits on a page."""

    root: TreeNode
    depth: int
    pruning: Curve | None  # leaves, error on rows held out inside the training rows
    pruning_error: str  # what that error is called


class OutOfBag(Record):
    model: str
    error: str  # what the error is called
    curve: Curve | None  # trees, error; the last point is the out-of-bag score
    note: str = ""  # how copies were handled, or why there is no curve


class Network(Record):
    layers: list[int]  # inputs, hidden units, outputs
    solver: str
    iterations: list[int]  # by fold
    converged: list[bool]


class TellingWord(Record):
    word: str
    rows: int
    label: str | None  # the positive class, or the commonest among those rows
    outcome: float  # its share of those rows, or their mean


class TellingWords(Record):
    column: str
    words: list[TellingWord]


class Insides(Record):
    blend: dict[str, float] = {}  # each member's share, largest first
    words: list[TellingWords] = []
    coefficients: list[Coefficients] = []
    tree: Tree | None = None
    out_of_bag: list[OutOfBag] = []
    network: Network | None = None


class Comparison(Record):
    models: tuple[str, str]
    p_value: float | None
    difference: Estimate  # first less second
    method: str


class AddedRows(Record):
    """The winner on rows that the previous run did not have, and on those that it had."""

    rows: int
    score: Estimate
    old_score: Estimate
    others: dict[str, tuple[Estimate, Estimate]] = {}  # the same two, for other given columns


class Move(Record):
    measure: Literal["presence", "kind", "blanks", "mean", "share_above", "share_of_level", "scale"]
    at: float | str | None = None  # the cut or the level
    before: float | str
    now: float | str


class Drift(Record):
    column: str
    text: str  # "Mean rose from 3.1 to 4.2."
    moves: list[Move] = []
    among: str | None = None  # "the 300 new rows"; None for the whole table, since the last run
    broken: bool = False


class OutcomeChange(Record):
    """The share of a class, or the mean, among new rows and before them."""

    status: Literal["up", "down", "steady"]
    before: float
    now: float
    rows: int
    label: str | None = None
    whole_table: bool = False  # no rows could be told to be new, so two runs are compared


class FollowUp(Record):
    """How an earlier run's list turned out. The counts after `known` are among those rows."""

    run: str
    created: datetime
    listed: int
    known: int
    cases: int | None = None
    expected: Estimate | None = None
    by_chance: float | None = None  # cases among as many, picked at random from those scored
    held: int | None = None  # ranges that held the true value; of many classes, right answers


class Period(Record):
    period: str
    rows: int  # tested
    pending: int  # whose outcome is blank
    scores: dict[str, Estimate]  # the verdict's metric, by model
    complete: bool = True  # it is over, and most of its outcomes are known


class TrendPoint(Record):
    created: datetime
    score: Estimate


class ChangeOutline(Record):
    status: ChangeStatus = "first_run"
    drifted: list[str] = []  # leaves out those in which new rows differed last time too
    headline: str = ""  # one short sentence, which like the status is about the model
    text: str = ""
    data_unchanged: bool = False
    rows_fell: bool = False  # by so many that the export may be cut short
    outcome: OutcomeChange | None = None
    broken: list[Drift] = []

    @property
    def outcome_moved(self) -> bool:
        return self.outcome is not None and self.outcome.status != "steady"


class Change(ChangeOutline):
    drift: list[Drift] = []
    pending: int = 0  # new rows with too few outcomes yet to compare
    trend: list[TrendPoint] = []  # comparable runs, oldest first, ending with this one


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
    workbook_rows: int = 0


class OtherTable(Record):
    """The test file; or under `evaluate --model`, the table that the model learned from."""

    role: Literal["test", "training"]
    name: str
    rows: int
    columns: list[ColumnSummary]
    drift: list[Drift]  # from training to test


class Reproduction(Record):
    command: str
    seed: int
    versions: dict[str, str]


class RunSummary(Record):
    """A run without its bulk, so that hundreds of earlier ones load quickly."""

    format: int = FORMAT
    name: str
    title: str | None = None  # the job's, kept so that `render` alone gives the same report
    created: datetime  # local time, with its offset
    task: Task
    data: DataOutline
    validation: Validation
    verdict: Verdict
    metrics: dict[str, MetricInfo]
    models: Mapping[str, ModelOutline]  # the baseline, then simplest first
    findings: list[Finding]  # most important first
    classification: ClassificationOutline | None = None
    added_rows: AddedRows | None = None
    change: ChangeOutline = ChangeOutline()
    reproduction: Reproduction

    def has_data_of(self, other: "RunSummary") -> bool:
        same_test = self.validation.test_sha256 == other.validation.test_sha256
        return same_test and self.data.source.has_rows_of(other.data.source)

    def has_list_of(self, other: "RunSummary") -> bool:
        own, theirs = self.data.scored_source, other.data.scored_source
        return self.has_data_of(other) and (own.has_rows_of(theirs) if own and theirs else not own)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.verdict.metric not in self.metrics or self.verdict.model not in self.models:
            raise ValueError("the verdict names a metric or a model that is not there")
        return self


class RunResult(RunSummary):
    data: DataSummary
    models: dict[str, ModelResult]
    classification: Classification | None = None
    change: Change = Change()
    naive_forecasts: list[NaiveForecast] = []  # with --time
    failed_models: dict[str, str] = {}  # name: reason
    comparisons: list[Comparison] = []
    checks: list[CheckOutcome]
    regression: Regression | None = None
    drivers: Drivers = Drivers()
    insides: Insides = Insides()
    scoring: Scoring | None = None
    terms: Terms | None = None
    decision: Decision | None = None
    other_table: OtherTable | None = None
    periods: list[Period] = []
    follow_up: list[FollowUp] = []  # newest first
    noun: str | None = None
    unit: str | None = None
