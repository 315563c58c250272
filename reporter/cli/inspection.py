"""`reporter inspect`: how a table is read, without fitting anything."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from reporter.cli import options

if TYPE_CHECKING:
    from reporter.records import ColumnSummary, Source

_LONGEST_CELL = 40


@options.takes(options.READING)
def inspect(
    data: Annotated[
        str, Argument(metavar="DATA", help="A file, a URL, a job file, or - for standard input.")
    ],
    as_json: options.Json = False,
    **reading: Any,
) -> None:
    """Show how a table is read: its format, and each column's kind, blanks and range."""
    import json
    from pathlib import Path

    from reporter.config.options import settings_from_options
    from reporter.data.profile import summarise
    from reporter.data.reading import read_table
    from reporter.data.sources import fetch

    job = Path(data) if data.lower().endswith(".toml") else None
    settings = settings_from_options({"source": None if job else data, **reading}, job)
    table = read_table(fetch(settings.data, settings.folder), settings.data)
    rows, columns = len(table.frame), summarise(table, None)
    if as_json:
        description = {
            "rows": rows,
            **table.source.model_dump(include={"format", "encoding", "header", "notes"}),
            "columns": [column.model_dump(exclude={"cdf", "cdf_gap"}) for column in columns],
        }
        print(json.dumps(description, indent=2))
    else:
        _print_description(table.source, rows, columns)


def _print_description(source: "Source", rows: int, columns: "list[ColumnSummary]") -> None:
    from reporter.cli.console import print_table, show
    from reporter.wording import count, quote, told_apart

    show(f"{source.name}: {count(rows, 'row')} and {count(len(columns), 'column')}")
    header = "with a header" if source.header else "without a header"
    show(f"Read as {', '.join(filter(None, [source.format, source.encoding, header]))}.")
    for note in source.notes:
        show(note)
    show("")
    names = told_apart([column.name for column in columns], _LONGEST_CELL)
    lines = [
        [
            str(position),
            names[position - 1],
            column.kind,
            f"{column.missing:,}",
            f"{column.distinct:,}",
            _values(column),
        ]
        for position, column in enumerate(columns, 1)
    ]
    print_table(["#", "Column", "Kind", "Blanks", "Distinct", "Values"], lines, right=(0, 3, 4))
    if notes := [f"{quote(column.name)}: {note}" for column in columns for note in column.notes]:
        show("\n".join(["", *notes]))


def _values(column: "ColumnSummary") -> str:
    from reporter.wording import number, told_apart

    if isinstance(column.min, float) and isinstance(column.max, float):
        return f"{column.min:,.10g} to {column.max:,.10g}, mean {number(column.mean)}"
    if column.min is not None:
        return f"{column.min} to {column.max}"
    shown = told_apart(list(column.levels)[:4], _LONGEST_CELL // 2)
    return ", ".join([*shown, "…"] if 0 < len(shown) < column.distinct else shown)
