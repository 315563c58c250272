"""The options that commands share. None means "not given", so a job file's value stands."""

from collections.abc import Callable, Mapping
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any, get_args

from typer import Option

Group = Mapping[str, Any]  # a setting's name: its annotated type
Command = Callable[..., None]

Output = Annotated[Path | None, Option(metavar="DIR", help="Where runs go. Default: output.")]
NoPdf = Annotated[bool, Option("--no-pdf", help="Write only result.json and predictions.csv.")]
Json = Annotated[bool, Option("--json", help="Print JSON, and nothing else, on standard output.")]

FITTING: Group = {
    "target": Annotated[
        str | None,
        Option(metavar="COL", help="Column to predict, by name or position. Default: the last."),
    ],
    "models": Annotated[
        str | None,
        Option(
            metavar="A,B",
            help="linear, logistic, tree, bagging, forest, boosting, mlp, all, or "
            "package.module:factory. Default: all but bagging.",
        ),
    ],
    "folds": Annotated[int | None, Option(metavar="N", help="Cross-validation folds. Default: 5.")],
    "holdout": Annotated[
        float | None, Option(metavar="SHARE", help="Test on one share of the rows, such as 0.3.")
    ],
    "predict": Annotated[
        str | None,
        Option(metavar="NEW", help="Score another table with the winner, into scored.csv."),
    ],
    "scheduler": Annotated[str | None, Option(metavar="ADDRESS", help="Fit on this Dask cluster.")],
}
PREDICTIONS: Group = {
    "truth": Annotated[str | None, Option(metavar="COL", help="Column of true outcomes.")],
    "prediction": Annotated[
        list[str] | None,
        Option(metavar="COL", help="Column of labels, scores or values. Repeat to compare models."),
    ],
    "probability": Annotated[
        list[str] | None,
        Option(metavar="COL", help="One class's probabilities, named after it. Repeat for each."),
    ],
    "segment": Annotated[
        list[str] | None, Option(metavar="COL", help="Break the scores down by this. Repeatable.")
    ],
}
SCORING: Group = {
    "task": Annotated[
        str | None,
        Option(metavar="KIND", help="classification or regression. Default: from the target."),
    ],
    "positive": Annotated[
        str | None,
        Option(metavar="LABEL", help="Class of interest. Default: true, yes and the like."),
    ],
    "ignore": Annotated[
        list[str] | None, Option(metavar="COL", help="Leave a column out. Repeatable.")
    ],
    "keep": Annotated[
        list[str] | None,
        Option(metavar="COL", help="Vouch for a column that a check doubts. Repeatable."),
    ],
    "group": Annotated[
        str | None, Option(metavar="COL", help="Keep each group of rows (patient, store) together.")
    ],
    "time": Annotated[
        str | None, Option(metavar="COL", help="The column that puts rows in time order.")
    ],
    "series": Annotated[
        list[str] | None,
        Option(metavar="COL", help="With --time: one series for each value. Default: worked out."),
    ],
    "metric": Annotated[
        str | None,
        Option(
            metavar="NAME", help="Ranks the models. Default: roc_auc, balanced_accuracy or rmse."
        ),
    ],
    "threshold": Annotated[
        float | None, Option(metavar="X", help="A score above this is positive. Default: 0.5.")
    ],
    "cost_ratio": Annotated[
        float | None, Option(metavar="R", help="Cost of a miss relative to a false alarm.")
    ],
    "seed": Annotated[int | None, Option(metavar="N", help="Random seed. Default: 0.")],
    "jobs": Annotated[int | None, Option(metavar="N", help="Cores to use. Default: all.")],
}
RESULTS: Group = {
    "name": Annotated[
        str | None,
        Option("--name", metavar="NAME", help="Name of the job. Default: the file's stem."),
    ],
    "output": Output,
    "no_pdf": NoPdf,
    "strict": Annotated[
        bool | None,
        Option("--strict", help="Exit 3 unless the verdict is signal and nothing got worse."),
    ],
}
THIS_RUN: Group = {
    "as_json": Json,
    "no_email": Annotated[bool, Option("--no-email", help="Send no mail for this run of a job.")],
}
DATABASE: Group = {
    "query": Annotated[
        str | None, Option(metavar="SQL", help="What to select, from a database URL.")
    ],
}
READING: Group = {
    "encoding": Annotated[
        str | None, Option(metavar="NAME", help="Text encoding. Default: worked out from the file.")
    ],
    "delimiter": Annotated[
        str | None, Option(metavar="CHAR", help="What separates the cells, such as ';' or tab.")
    ],
    "header": Annotated[
        bool | None, Option("--header/--no-header", help="Whether a row names the columns.")
    ],
    "sheet": Annotated[str | None, Option(metavar="NAME", help="Sheet of a workbook.")],
    "missing": Annotated[
        list[str] | None, Option(metavar="TEXT", help="Another spelling of a blank. Repeatable.")
    ],
    "dayfirst": Annotated[
        bool | None, Option("--dayfirst/--monthfirst", help="How to read a date like 01/02/2025.")
    ],
    "decimal": Annotated[
        str | None, Option(metavar="MARK", help="point or comma: how to read a number like 1.234.")
    ],
}


def takes(*groups: Group) -> Callable[[Command], Command]:
    """Shows Typer these options in place of a command's `**options`."""

    def add_options(command: Command) -> Command:
        *own, _ = signature(command).parameters.values()
        shared = [
            Parameter(
                name,
                Parameter.KEYWORD_ONLY,
                default=False if get_args(annotation)[0] is bool else None,
                annotation=annotation,
            )
            for group in groups
            for name, annotation in group.items()
        ]
        parameters = [*own, *shared]
        vars(command)["__signature__"] = signature(command).replace(parameters=parameters)
        command.__annotations__ = {entry.name: entry.annotation for entry in parameters}
        return command

    return add_options
