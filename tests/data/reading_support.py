"""Shorthands for the reading tests."""

import numpy as np
import pandas as pd

from reporter.config.settings import DataSettings
from reporter.data.reading import read_table
from reporter.data.table import Payload


def read(content, like=None, **options):
    content = content.encode() if isinstance(content, str) else content
    return read_table(
        Payload(content, "table.csv", "table.csv"), DataSettings(**options), like and like.schema
    )


def column_file(cells, delimiter=";"):
    rows = (f'"{cell}"{delimiter}{"ab"[row % 2]}\n' for row, cell in enumerate(cells))
    return f"x{delimiter}y\n" + "".join(rows)


def read_column(cells, delimiter=";", **options):
    """The kind, values and notes of a column that has these cells."""
    table = read(column_file(cells, delimiter), **options)
    notes = " ".join(note.in_full or note.public for note in table.notes["x"])
    return table.kinds["x"], values(table, "x"), notes


def values(table, name):
    return [None if pd.isna(value) else value for value in table.frame[name]]


def assert_same(table, expected):
    assert table.kinds == expected.kinds
    pd.testing.assert_frame_equal(
        table.frame.reset_index(drop=True), expected.frame, check_exact=True
    )


def shop(seed=0, rows=40):
    random = np.random.default_rng(seed)
    amount = random.normal(2000, 3000, rows).round(2)
    return pd.DataFrame(
        {
            "day": pd.date_range("2024-01-05", periods=rows, freq="3D"),
            "amount": amount,
            "visits": random.integers(0, 50_000, rows),
            "share": np.where(np.arange(rows) % 7 == 3, np.nan, random.random(rows).round(3)),
            "member": random.random(rows) < 0.5,
            "city": random.choice(["Köln", "New York", "Besançon"], rows),
            "spent": (amount / 100 + random.normal(0, 5, rows)).round(1),
        }
    )
