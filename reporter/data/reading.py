"""From bytes or a DataFrame to a `Table`."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pandas as pd

from reporter.config.settings import DataSettings
from reporter.data.cells import Grid
from reporter.data.formats import workbook
from reporter.data.formats.delimited import read_delimited
from reporter.data.formats.dialect import to_utf8
from reporter.data.formats.frames import content_hash, orders, read_frame
from reporter.data.formats.json_lines import is_json, read_json
from reporter.data.formats.parquet import is_parquet, read_parquet
from reporter.data.formats.unpacking import refuse_other_files, unpack
from reporter.data.limits import check_shape
from reporter.data.naming import known_labels, tidy_columns
from reporter.data.schema import Schema
from reporter.data.table import Payload, Table
from reporter.data.tidying import tidy_rows
from reporter.data.values.columns import read_columns
from reporter.errors import InputError
from reporter.records import Source
from reporter.wording import printable

# Copying columns into one block takes time, which pandas repays only when there are many.
_FEW_COLUMNS = 50


def read_table(
    payload: Payload, options: DataSettings, schema: Schema | None = None, *, to_score: bool = False
) -> Table:
    """With `schema`, columns of the same name get its kinds and conventions.

    Of rows `to_score`, any that could be data is kept, and so is every row of a DataFrame.
    """
    try:
        return _read(payload, options, schema, to_score)
    except InputError as error:
        raise InputError(f"Cannot read {payload.name}: {error.message}", error.detail) from None
    except MemoryError:
        raise InputError(
            f"Cannot read {payload.name}: it does not fit in memory. Use a sample of the rows."
        ) from None


def _read(payload: Payload, options: DataSettings, schema: Schema | None, to_score: bool) -> Table:
    if isinstance(payload.content, pd.DataFrame):
        grid = read_frame(payload.content)
        sha256 = content_hash(grid)
    else:
        with ThreadPoolExecutor(1) as background:
            digest = background.submit(hashlib.sha256, payload.content)
            content, notes = unpack(payload.content)
            grid = _read_file(content, options, schema)
        grid, sha256 = replace(grid, notes=notes + grid.notes), digest.result().hexdigest()
    payload.check_rows(len(grid.columns[0]) if grid.columns else 0)
    # Results are joined back to a DataFrame by position, so its rows keep their places.
    is_frame = isinstance(payload.content, pd.DataFrame)
    if not (is_frame and to_score and grid.columns and len(grid.columns[0])):
        known = known_labels(grid, schema) if schema and to_score else None
        grid = tidy_rows(replace(grid, known=known), keep_empty=is_frame)
    grid, names = tidy_columns(grid, schema)
    check_shape(len(grid.columns[0]), len(names))
    columns = read_columns(grid, names, options, schema)
    values = {name: column.values for name, column in columns.items()}
    header = grid.names is not None
    return Table(
        frame=pd.DataFrame(values, grid.places, copy=len(values) > _FEW_COLUMNS),
        schema=Schema({name: column.schema for name, column in columns.items()}, header),
        source=Source(
            name=printable(payload.name),
            location=printable(payload.location),
            sha256=sha256,
            modified=payload.modified,
            format=grid.format,
            encoding=grid.encoding,
            header=header,
            notes=grid.notes,
        ),
        notes={name: column.notes for name, column in columns.items()},
        cells=dict(zip(names, grid.columns, strict=True)),
        orders=orders(payload.content) if isinstance(payload.content, pd.DataFrame) else {},
    )


def _read_file(content: bytes, options: DataSettings, schema: Schema | None) -> Grid:
    refuse_other_files(content)
    if content.startswith(workbook.SIGNATURES):
        return workbook.read_workbook(content, options, schema)
    if is_parquet(content):
        return read_parquet(content)
    text, encoding = to_utf8(content, options.encoding)
    if is_json(text):
        return read_json(text, encoding)
    return read_delimited(text, encoding, options, schema)
