"""DataFrames, and second tables that are read like a first."""

from dataclasses import replace
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from reporter.errors import InputError
from tests.data.reading_support import assert_same, read, shop, values

MOMENTS = pd.to_datetime(["2024-03-01 10:00", None, "2024-07-01 23:30"])
COLUMNS = {
    "nullable integers": pd.array([1, None, 3], "Int64"),
    "nullable floats": pd.array([1.5, None, np.inf], "Float64"),
    "nullable booleans": pd.array([True, None, False], "boolean"),
    "booleans": [True, False, True],
    "32-bit floats": np.array([0.1, 1234.567, 3e-12], "float32"),
    "large integers": pd.array([2**53 + 1, None, 2**53], "Int64"),
    "unsigned": np.array([2**64 - 1, 1, 2], "uint64"),
    "categories": pd.Categorical(["b", None, "a"], ["unused", "b", "a"]),
    "categories of numbers": pd.Categorical([3, None, 1]),
    "categories of large integers": pd.Categorical([2**60, 2**60 + 1, 2**60]),
    "intervals": pd.cut([1, 5, 9], 2),
    "strings": pd.array(["007", None, "7"], "string"),
    "numbers as strings": ["1,234", "5", "?"],
    "objects": np.array([1.234, "2", None], object),
    "decimals": [Decimal("1.234"), None, Decimal("12.500")],
    "dates": [date(2024, 1, 2), None, date(1500, 1, 2)],
    "moments": MOMENTS,
    "moments in a zone": MOMENTS.tz_localize("Europe/Berlin"),
    "periods": pd.period_range("2024-01", periods=3, freq="M"),
    "lists": [[1], [2, 3], [1]],
    "sparse": pd.arrays.SparseArray([0.0, 1.5, 0.0]),
    "nothing": [None] * 3,
    "Arrow integers": pd.array([1, None, 3], "int64[pyarrow]"),
    "Arrow booleans": pd.array([True, None, False], "bool[pyarrow]"),
    "Arrow strings": pd.array(["a", None, "b"], "large_string[pyarrow]"),
    "Arrow dates": pd.array([date(2024, 1, 2), None, date(2024, 1, 3)], "date32[pyarrow]"),
    "Arrow moments": pd.Series(MOMENTS.tz_localize("Asia/Tokyo"))
    .convert_dtypes(dtype_backend="pyarrow")
    .array,
}


@pytest.mark.parametrize("name", COLUMNS)
def test_a_frame_reads_as_its_csv_does_and_is_left_alone(name):
    frame = pd.DataFrame({"x": COLUMNS[name], "y": [0.5, 1.5, 2.5]}, index=[7, 7, -1])
    before = frame.copy()
    table = read(frame)
    assert_same(table, read(frame.to_csv(index=False)))
    table.frame.loc[0, "y"] = 9
    pd.testing.assert_frame_equal(frame, before)


def test_any_labels_become_distinct_names_and_a_named_index_a_column():
    cells = [[0.5, 1.5, 2.5]]
    assert list(read(pd.DataFrame(cells, columns=[0, 0, None])).kinds) == ["0", "0_2", "column_3"]
    levels = pd.MultiIndex.from_tuples([("a", "min"), ("a", "max"), ("b", "")])
    frame = pd.DataFrame(cells, columns=levels, index=pd.Index(["x"], name="shop"))
    assert list(read(frame).kinds) == ["shop", "a min", "a max", "b"]


def test_the_hash_follows_the_content():
    frames = [shop(), shop().set_axis(range(40, 80)), shop().replace("Köln", "Bonn"), shop(1)]
    hashes = [read(frame).source.sha256 for frame in frames]
    assert hashes[0] == hashes[1]
    assert len(set(hashes)) == 3


@pytest.mark.parametrize("frame", [pd.DataFrame(), shop().head(0), pd.DataFrame(index=[1, 2])])
def test_an_empty_frame_is_refused(frame):
    with pytest.raises(InputError, match="no rows"):
        read(frame)


@pytest.fixture(scope="module")
def first():
    rows = (
        f"{n % 28 + 1}/03/2024;{n}.000,5;{n % 3:03};{('North', 'NA')[n % 2]};"
        f"{-999 if n < 3 else 'later' if n == 3 else n};id{n}\n"
        for n in range(1, 41)
    )
    return read("day;price;code;region;age;id\n" + "".join(rows))


@pytest.mark.parametrize(
    "content",
    [
        "day;price;code;region;age;id\n01/02/2024;1.234;001;north ;-999;5\n",
        "ID;Age ;Region;Code;Price;Day\n5;later;NORTH;1;1.234;01/02/2024\n",
        "day,price,code,region,age,id\n2024-02-01,1234.0,001,North,,5\n",
        pd.DataFrame(
            {"day": ["1/2/24"], "price": 1234, "code": 1, "region": "North", "age": -999, "id": 5}
        ),
    ],
    ids=["same form", "other order and case", "other form", "frame"],
)
def test_one_new_row_is_read_like_the_first_table(first, content):
    table = read(content, like=first)
    assert table.kinds == first.kinds
    row = [values(table, name)[0] for name in first.kinds]
    assert row == [pd.Timestamp("2024-02-01"), 1234, "001", "North", None, "5"]


def test_new_rows_keep_what_the_first_table_kept(first):
    table = read("region;age;day\nNA;NA;\nWest;-200;\n", like=first)
    assert values(table, "region") == ["NA", "West"]
    assert values(table, "age") == [None, -200]
    assert table.kinds["day"] == "date"


def test_new_rows_without_a_header_follow_a_first_table_without_one():
    first = read("".join(f"{'ab'[n % 2]},{'cd'[n % 2]},{n}.5\n" for n in range(20)))
    assert values(read("a,d\n", like=first), "column_2") == ["d"]


@pytest.mark.parametrize(
    ("name", "cell"), [("price", "dear"), ("day", "12.5"), ("age", "2024-01-01")]
)
def test_a_column_of_another_kind_is_refused_by_name(first, name, cell):
    with pytest.raises(InputError, match=f"column “{name}” should hold"):
        read(f"{name};id\n{cell};a\n", like=first)


def test_the_target_and_ignored_columns_of_new_rows_may_hold_anything(first):
    first = replace(first, schema=first.schema.using(["code"]))
    table = read("age;price;code\nto do;?!;001\n", like=first)
    assert values(table, "code") == ["001"]


def test_new_dates_follow_the_first_table_or_are_refused():
    assert values(read("d,x\n20240301,1\n", like=read("d,x\n20240131,1\n")), "d")[0].month == 3
    with pytest.raises(InputError, match="“d” could have the day or the month first"):
        read("d,x\n01/03/2024,1\n", like=read("d,x\n2024-01-31,1\n"))
