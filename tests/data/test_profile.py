"""Column summaries, `reporter inspect`, and the public tables."""

import json

import numpy as np
import pandas as pd
import pytest

from reporter.data.privacy import Privacy
from reporter.data.profile import summarise
from tests.data.reading_support import assert_same, read, shop


def summary(cells, private=False):
    table = read(pd.DataFrame({"x": cells, "y": 0.5}))
    return summarise(table, Privacy(table.frame) if private else None)[0]


def test_numbers_are_summarised_as_pandas_would():
    values = pd.Series(np.random.default_rng(0).poisson(20, 1000).astype(float))
    values[:10] = np.nan
    found, present = summary(values), values.dropna()
    assert (found.missing, found.distinct) == (10, present.nunique())
    assert (found.min, found.max) == (present.min(), present.max())
    assert (found.mean, found.sd) == pytest.approx((present.mean(), present.std()))
    assert found.cdf.y == [(present <= x).mean() for x in found.cdf.x]
    assert (found.cdf.x[0], found.cdf.x[-1]) == (found.min, found.max)
    assert len(summary(np.arange(1000.0)).cdf.x) == 41


def test_extreme_and_absent_numbers_have_finite_summaries():
    assert summary([1.7e308, 1.7e308]).mean == 1.7e308
    assert summary([3.0]).sd is None
    empty = summary([np.nan])
    assert (empty.missing, empty.distinct, empty.min, empty.cdf) == (1, 0, None, None)


def test_only_the_common_values_of_categories_are_shown():
    assert summary(["a"] * 5 + ["b"] * 9 + ["c"] * 4, private=True).levels == {"b": 9, "a": 5}
    assert len(summary([f"v{n}" for n in range(40)] * 5).levels) == 30
    text = summary([f"v{n}" for n in range(40)] + ["common"] * 6)
    assert (text.kind, text.levels, text.distinct) == ("text", {}, 41)


def test_inspect_describes_the_file_and_its_columns(cli, tmp_path):
    frame = shop()
    (tmp_path / "shop.csv").write_text("Sales\n" + frame.to_csv(sep=";", decimal=",", index=False))
    shown = cli("inspect", "shop.csv").stdout
    for expected in ("40 rows and 7 columns", "semicolon", "with a header", "Skipped 1 line"):
        assert expected in shown
    assert "2024-01-05 to 2024-05-01" in shown
    described = json.loads(cli("inspect", "shop.csv", "--json").stdout)
    share = described["columns"][3]
    assert (described["rows"], share["name"], share["kind"]) == (40, "share", "number")
    assert (share["missing"], share["mean"]) == (6, pytest.approx(frame.share.mean()))


def test_inspect_reads_standard_input_and_takes_the_reading_options(cli):
    options = ["--no-header", "--decimal", "comma", "--missing", "x", "--dayfirst", "--json"]
    result = cli("inspect", "-", *options, input="1.234;01/02/2025\nx;03/04/2025\n")
    number, day = json.loads(result.stdout)["columns"]
    assert (number["max"], number["missing"], day["min"]) == (1234, 1, "2025-02-01")


def test_inspect_refuses_with_status_2(cli):
    result = cli("inspect", "-", input="%PDF-1.7")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "a PDF" in result.stderr


# A letter for each column: number, category, date or text.
PUBLIC_TABLES = {
    "data/adult.data": (32_561, "ncncncccccnnncc"),
    "data/asah.csv": (113, "nccnnnn"),
    "data/bank-additional.csv": (4_119, "ncccccccccnnnncnnnnnc"),
    "data/bike-day.csv": (731, "nd" + "n" * 14),
    "data/bike-hour.csv": (17_379, "nd" + "n" * 15),
    "data/mammography.csv": (11_183, "nnnnnnc"),
    "data/penguins.csv": (344, "ccnnnncn"),
    "data/solubility_test.csv": (316, "nn"),
    "data/sonar.all-data": (208, "n" * 60 + "c"),
    "data/titanic.csv": (891, "nnntcnnntntc"),
    "data/titanic3.csv": (1_309, "nntcnnntntccnc"),
    "data/two_class_example.csv": (500, "cnnc"),
    "data/winequality-red.csv": (1_599, "n" * 12),
    "data/winequality-white.csv": (4_898, "n" * 12),
    "awkward/chinese.csv": (80, "nncc"),
    "awkward/none_label.csv": (120, "nncc"),
    "awkward/spreadsheet_export.csv": (80, "dncn"),
}


@pytest.mark.parametrize("name", PUBLIC_TABLES)
def test_public_tables_have_their_rows_and_kinds(shared, name):
    table = read((shared / name).read_bytes())
    kinds = "".join(kind[0] for kind in table.kinds.values())
    assert (len(table.frame), kinds) == PUBLIC_TABLES[name]
    assert not any(column.conventions.sentinels for column in table.schema.columns.values())


def test_a_workbook_and_its_export_agree(shared):
    assert_same(*(read((shared / f"data/titanic3.{end}").read_bytes()) for end in ("xls", "csv")))
