"""The options that commands share. None means "not given", so a job file's value stands."""

from pathlib import Path
from typing import Annotated

from typer import Option

Encoding = Annotated[
    str | None, Option(metavar="NAME", help="Text encoding. Default: worked out from the file.")
]
Delimiter = Annotated[
    str | None, Option(metavar="CHAR", help="What separates the cells, such as ';' or tab.")
]
Header = Annotated[
    bool | None, Option("--header/--no-header", help="Whether a row names the columns.")
]
Sheet = Annotated[str | None, Option(metavar="NAME", help="Sheet of a workbook.")]
Missing = Annotated[
    list[str] | None, Option(metavar="TEXT", help="Another spelling of a blank. Repeatable.")
]
DayFirst = Annotated[
    bool | None, Option("--dayfirst/--monthfirst", help="How to read a date like 01/02/2025.")
]
Decimal = Annotated[
    str | None, Option(metavar="MARK", help="point or comma: how to read a number like 1.234.")
]

Target = Annotated[
    str | None,
    Option(metavar="COL", help="Column to predict, by name or position. Default: the last."),
]
Task = Annotated[
    str | None,
    Option(metavar="KIND", help="classification or regression. Default: from the target."),
]
Positive = Annotated[
    str | None,
    Option(metavar="LABEL", help="Class of interest. Default: 1, true or yes, else the rarer."),
]
Ignore = Annotated[list[str] | None, Option(metavar="COL", help="Leave a column out. Repeatable.")]
Keep = Annotated[
    list[str] | None,
    Option(metavar="COL", help="Vouch for a column that a check doubts. Repeatable."),
]
Group = Annotated[
    str | None, Option(metavar="COL", help="Keep each group of rows (patient, store) together.")
]
Time = Annotated[str | None, Option(metavar="COL", help="The column that puts rows in time order.")]
Predict = Annotated[
    str | None, Option(metavar="NEW", help="Score another table with the winner, into scored.csv.")
]

Models = Annotated[
    str | None,
    Option(
        metavar="A,B",
        help="linear, logistic, tree, bagging, forest, boosting, mlp, all, or "
        "package.module:factory. Default: all but bagging.",
    ),
]
Metric = Annotated[
    str | None,
    Option(metavar="NAME", help="Ranks the models. Default: roc_auc, balanced_accuracy or rmse."),
]
Folds = Annotated[int | None, Option(metavar="N", help="Cross-validation folds. Default: 5.")]
Holdout = Annotated[
    float | None, Option(metavar="SHARE", help="Test on one share of the rows, such as 0.3.")
]
Threshold = Annotated[
    float | None, Option(metavar="X", help="A score above this is positive. Default: 0.5.")
]
CostRatio = Annotated[
    float | None, Option(metavar="R", help="Cost of a miss relative to a false alarm.")
]
Seed = Annotated[int | None, Option(metavar="N", help="Random seed. Default: 0.")]
Jobs = Annotated[int | None, Option(metavar="N", help="Cores to use. Default: all.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Fit on this Dask cluster.")]

Truth = Annotated[str | None, Option(metavar="COL", help="Column of true outcomes.")]
Prediction = Annotated[
    list[str] | None,
    Option(metavar="COL", help="Column of labels, scores or values. Repeat to compare models."),
]
Probability = Annotated[
    list[str] | None,
    Option(metavar="COL", help="One class's probabilities, named after it. Repeat for each."),
]
Segment = Annotated[
    list[str] | None, Option(metavar="COL", help="Break the scores down by this. Repeatable.")
]

Name = Annotated[
    str | None, Option("--name", metavar="NAME", help="Name of the job. Default: the file's stem.")
]
Output = Annotated[Path | None, Option(metavar="DIR", help="Where runs go. Default: output.")]
Json = Annotated[bool, Option("--json", help="Print JSON, and nothing else, on standard output.")]
NoPdf = Annotated[bool, Option("--no-pdf", help="Write only result.json and predictions.csv.")]
NoEmail = Annotated[bool, Option("--no-email", help="Send no mail for this run of a job.")]
Strict = Annotated[
    bool, Option("--strict", help="Exit 3 unless the verdict is signal and nothing got worse.")
]
Query = Annotated[str | None, Option(metavar="SQL", help="What to select, from a database URL.")]
