"""Limits, files that are no table, and arbitrary bytes."""

import gzip
import io
import sys
import tracemalloc
import zipfile

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reporter.data import limits
from reporter.data.privacy import Privacy
from reporter.data.profile import summarise
from reporter.data.table import as_labels
from reporter.errors import InputError
from tests.data.reading_support import column_file, read, shop
from tests.data.test_forms import FORMS


def archive(**files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, content in files.items():
            writer.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"%PDF-1.7\n1 0 obj\n", "a PDF"),
        (b"\n<!DOCTYPE html>\n<html><title>404</title>", "an HTML page"),
        (gzip.compress(b"<html><body>Sign in</body></html>"), "an HTML page"),
        (b"\x89PNG\r\n\x1a\n", "an image"),
        (bytes(range(256)) * 4, "not text"),
        (gzip.compress(b"a,b\n1,2\n" * 100)[:-12], "damaged or incomplete"),
        (archive(one="a,b", two="c,d"), "2 files .“one” and “two”"),
        (archive(**{"word/document.xml": "<w/>"}), "Word document"),
        (archive(**{"xl/workbook.xml": "nonsense"}), "damaged"),
        (b"PAR1\x15\x04", "Parquet"),
    ],
    ids=range(10),
)
def test_what_is_no_table_is_refused_by_name(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"encoding": "klingon"}, "--encoding “klingon”"),
        ({"encoding": "ascii"}, "not valid ascii"),
        ({"delimiter": "::"}, "--delimiter “::”"),
    ],
)
def test_an_unusable_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        read("é,b\n1,2\n", **options)


def test_without_pyarrow_parquet_names_the_extra(monkeypatch):
    content = FORMS["Parquet"](shop())
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match=r"\.\[parquet\]"):
        read(content)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"a,b\n" + b"1,2\n" * (limits.MAX_ROWS + 1), "5,000,000 rows"),
        (lambda: b'{"a":1}\n' * (limits.MAX_ROWS + 1), "5,000,000 rows"),
        (lambda: (b"1," * limits.MAX_COLUMNS + b"1\n") * 3, "10,000 columns"),
        (lambda: b"1," * 2**21, "10,000 columns"),
        (lambda: pd.DataFrame([range(limits.MAX_COLUMNS + 1)]), "10,000 columns"),
        (lambda: (b"1," * 4999 + b"1\n") * 300 + b"1\n" * 200_000, "500,000,000 cells"),
    ],
)
def test_a_table_past_a_limit_is_refused(make, message):
    with pytest.raises(InputError, match=f"limit of {message}"):
        read(make())


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: archive(table=content)])
def test_an_archive_past_the_limit_is_refused_without_being_held(pack, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 40 * 2**20)
    content = pack(bytes(limits.MAX_BYTES + 1))
    tracemalloc.start()
    with pytest.raises(InputError, match="GB unpacked"):
        read(content)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < limits.MAX_BYTES / 2


def assert_table_or_refusal(content, **options):
    try:
        table = read(content, **options)
    except InputError as error:
        assert "table.csv" in str(error)
        return
    assert len(table.frame) > 0
    privacy = Privacy.of(table.frame, table.kinds)
    assert [column.name for column in summarise(table, privacy)] == list(table.frame.columns)
    for name in table.kinds:
        assert as_labels(table.frame[name]).isna().equals(table.frame[name].isna())


FRAGMENTS = st.sampled_from(
    [
        *',,,;;\t|  \n\n\n\r""\'#.-+/:%$()eE019a\0é٣²',
        *(
            "NA",
            "inf",
            "1e999",
            "1e308",
            "-999",
            "007",
            "1,234",
            "1.234",
            "9" * 20,
            "Total",
            "True",
        ),
        *(
            "2024-02-30",
            "2024-01-31",
            "01/02/03",
            "13.1.2024",
            "Jan",
            " 25:61",
            "T10:00+99",
            "0000",
        ),
        *("sep=", '{"a":', "}", "[", "null", "20240131", "---"),
    ]
)
CELLS = st.lists(FRAGMENTS, max_size=4).map("".join)
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "header": st.booleans(),
        "dayfirst": st.booleans(),
        "decimal": st.sampled_from(["point", "comma"]),
        "delimiter": st.sampled_from(",; .0"),
        "missing": st.tuples(CELLS),
    },
)
FUZZ = settings(max_examples=80)


@FUZZ
@given(st.binary(max_size=200) | st.lists(FRAGMENTS, max_size=60).map("".join), OPTIONS)
def test_any_bytes_give_a_table_or_a_refusal(content, options):
    assert_table_or_refusal(content, **options)


@FUZZ
@given(st.lists(CELLS, min_size=1, max_size=12), st.lists(CELLS, min_size=1, max_size=3), OPTIONS)
def test_any_cells_give_a_table_or_a_refusal(cells, new_cells, options):
    content = column_file([cell.replace('"', '""') for cell in cells])
    assert_table_or_refusal(content, **options)
    like = read("x;y\n" + {0: "1,5;a\n", 1: "31/01/2024;a\n", 2: "a;1\n"}[len(cells) % 3])
    assert_table_or_refusal(column_file(new_cells), like=like)


@pytest.mark.parametrize("form", ["tabs", "gzip", "zip", "xlsx", "ods", "JSON Lines", "Parquet"])
def test_a_damaged_file_gives_a_table_or_a_refusal(form):
    content = FORMS[form](shop(rows=12))
    content = content.encode() if isinstance(content, str) else content

    @settings(max_examples=15)
    @given(st.integers(0, len(content)), st.integers(0, 9), st.binary(max_size=9))
    def check(position, removed, added):
        assert_table_or_refusal(content[:position] + added + content[position + removed :])

    check()
