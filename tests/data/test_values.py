"""What the cells of a column mean."""

import numpy as np
import pandas as pd
import pytest

from reporter.data.table import as_labels
from reporter.errors import InputError
from tests.data.reading_support import column_file, read, read_column, values

MEASUREMENTS = [round(10 + n * 0.37, 2) for n in range(60)]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("1,234,567.5", 1234567.5),
        ("1.234.567,5", 1234567.5),
        ("1\u202f234,5", 1234.5),
        ("1'234.50", 1234.5),
        ("12,34,567", 1234567),
        ("0,123", 0.123),
        ("-$1,200.50", -1200.5),
        ("$-3", -3),
        ("($4.50)", -4.5),
        ("12,5 €", 12.5),
        ("EUR 7", 7),
        ("7.1 %", 0.071),
        ("−2.5", -2.5),
        ("3.5-", -3.5),
        ("1,5E-3", 0.0015),
        ("１２", 12),
        ('=""12""', 12),
    ],
)
def test_numbers_as_people_write_them(cell, value):
    assert read_column([cell, cell])[:2] == ("number", [value, value])


@pytest.mark.parametrize(
    "cell", ["1,23,4", "10-20", "192.168.0.1", "(5", "1_000", "12:30", "1.2.3"]
)
def test_what_only_resembles_a_number_is_a_label(cell):
    assert read_column([cell] * 3)[:2] == ("category", [cell] * 3)


@pytest.mark.parametrize(
    ("delimiter", "cell", "options", "value"),
    [
        (",", "1.234", {}, 1.234),
        ("\t", "1.234", {}, 1.234),
        (",", "1,234", {}, 1234),
        (";", "1,234", {}, 1.234),
        (";", "1.234", {"decimal": "point"}, 1.234),
        (";", "1.234", {"decimal": "comma"}, 1234),
        (",", "1.234", {"decimal": "comma"}, 1234),
        ("\t", "1,234", {"decimal": "point"}, 1234),
    ],
)
def test_the_delimiter_or_an_option_settles_a_mark(delimiter, cell, options, value):
    assert read_column([cell] * 2, delimiter, **options)[1] == [value] * 2


@pytest.mark.parametrize(("other", "value"), [("0,5", 1234), ("0.5", 1.234)])
def test_another_column_settles_a_mark(other, value):
    assert values(read(f"x;y\n1.234;{other}\n"), "x") == [value]


@pytest.mark.parametrize(("delimiter", "cell"), [(";", "1.234"), ("\t", "1,234")])
def test_a_mark_that_nothing_settles_is_refused(delimiter, cell):
    with pytest.raises(InputError, match=rf"column “x”, line 4.*“{cell}”.*--decimal point"):
        read("\n" + column_file(["7", cell], delimiter))


@pytest.mark.parametrize(
    "codes",
    [
        ["007", "07", "7", "12"],
        ["02134", "10001", "94110", "60601"],
        ["9007199254740993", "9007199254740992", "12"],
        ["123456789012345678901234567890", "123456789012345678901234567891"],
    ],
)
def test_codes_keep_their_digits(codes):
    assert read_column([*codes, ""], ",")[:2] == ("category", [*codes, None])


def test_one_huge_or_padded_value_leaves_a_column_of_numbers_as_it_is():
    assert read_column([*range(100, 160), 10**30])[1][-1] == 1e30
    assert read_column([*range(100, 160), "05"])[1][-1] == 5


@pytest.mark.parametrize(
    ("early", "late", "kind", "last"),
    [
        ("7", "007", "category", "007"),
        ("7", "9007199254740993", "number", 2**53),
        ("7", "1.234,5", "number", 1234.5),
        ("7.5", "NA", "number", None),
        ("7.5", "oops", "number", None),
        ("7", "True", "number", None),
    ],
)
def test_a_surprise_far_down_a_file_is_read_as_it_would_be_at_the_top(early, late, kind, last):
    found_kind, found, _ = read_column([early] * 1500 + [late])
    assert (found_kind, found[-1]) == (kind, last)


def test_a_file_of_several_pieces_keeps_its_rows_in_order():
    rows = np.arange(60_000)
    frame = pd.DataFrame({"n": rows, "late": np.where(rows < 59_000, "a" * 90, "1"), "b": "TRUE"})
    table = read(frame.to_csv(index=False))
    assert {name: values(table, name) for name in frame} == frame.to_dict("list")


def test_blanks_do_not_eat_labels():
    kind, found, note = read_column(["None", "NA", "?", " ", "N/A", "Nan", "-"])
    assert (kind, found) == ("category", ["None", "NA", None, None, None, "Nan", "-"])
    assert "“?” and “N/A” counted as blank (2 rows)" in note


def test_na_is_blank_where_numbers_use_it_or_the_rest_are_answers():
    assert values(read("x,y\n1.5,NA\nNA,EU\n2.5,None\n"), "y") == [None, "EU", "None"]
    assert read_column(["yes", "no", "NA"])[1] == ["yes", "no", None]


def test_missing_declares_words_and_numbers():
    table = read("x,y\n0.0,unknown\n2.5,a\nunknown,a\n", missing=("0", "unknown"))
    assert (values(table, "x"), values(table, "y")) == ([None, 2.5, None], [None, "a", "a"])


def test_stray_words_and_infinities_are_blanks_and_are_counted():
    kind, found, note = read_column([*MEASUREMENTS, "pending", "lost", "inf", "-Infinity"])
    assert (kind, found) == ("number", MEASUREMENTS + [None] * 4)
    assert "“pending”) counted as blank (2 rows)" in note
    assert "Infinities counted as blank (2 rows)" in note


def test_measurements_stay_numbers_beside_a_frequent_word():
    assert read_column(MEASUREMENTS + ["refused"] * 20)[:2] == (
        "number",
        MEASUREMENTS + [None] * 20,
    )


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "2"] * 50 + ["3+"],
        ["1", "2", "3"] * 50 + ["none"] * 3,
        [str(grade) for grade in range(1, 21)] * 4 + ["absent"] * 10,
        [str(n) for n in range(5000, 5100)] + ["C5001", "C5002", "C5003"],
    ],
    ids=["open-ended class", "named class", "grades", "invoice numbers"],
)
def test_words_that_are_labels_are_kept(cells):
    assert read_column(cells)[1] == cells


@pytest.mark.parametrize(
    ("real", "codes"),
    [
        (MEASUREMENTS, [-99] * 3),
        (MEASUREMENTS, [9999] * 6),
        (MEASUREMENTS, [-999.9] * 500),
        (MEASUREMENTS, [-9999, -9999, -999, -999]),
        ([0, 1] * 20, [-999] * 2),
        (list(range(0, 90_000, 1000)), [-999] * 2),
    ],
)
def test_a_repeated_whole_number_far_below_the_rest_is_blank(real, codes):
    _, found, note = read_column(real + codes)
    assert found == real + [None] * len(codes)
    assert f"far from all other values, counted as blank ({len(codes)} rows)" in note


@pytest.mark.parametrize(
    "cells",
    [
        [-1, 1] * 20,
        [0, -100] * 20,
        [-100, 0, 100] * 20,
        [-1, -1, *MEASUREMENTS],
        [0, 0, *range(1000, 1050)],
        [-200, *MEASUREMENTS],
        [-80] * 20 + [2, 3, 4, 5, 6, 7, 8] * 9,
        [-200.5, -200.5, *MEASUREMENTS],
        [-100, -100, *range(-60, 60)],
        [0] * 200 + [-50, -50, 20, 50, 100, 200, 500],
    ],
)
def test_real_values_are_not_sentinels(cells):
    assert read_column(cells)[1] == cells


def test_a_sentinel_of_one_column_is_recognised_in_another():
    frame = pd.DataFrame({"x": [-200, -200, *MEASUREMENTS], "y": [-200, *range(0, 1220, 20)]})
    assert values(read(frame.to_csv(index=False)), "y")[:2] == [None, 0]


def test_labels_that_differ_in_case_or_padding_are_one():
    _, found, note = read_column(["Yes"] * 3 + ["yes", " YES ", "No", "Cafe\u0301", "Café"])
    assert found == ["Yes"] * 5 + ["No", "Café", "Café"]
    assert "“Yes”" in note
    assert "“Café” and “Yes”" in note
    assert "(3 rows)" in note


def test_mostly_distinct_text_keeps_its_case_and_is_never_quoted():
    cells = [f"id-{n}x" for n in range(30)] + ["id-1X"]
    assert read_column(cells) == ("text", cells, "")


def test_labels_give_any_column_as_text():
    table = read("n,flag,day\n1.0,True,2024-01-31\n,False,\n2.50,True,2024-02-01\n")
    labels = {name: as_labels(table.frame[name]).dropna().tolist() for name in table.kinds}
    assert labels == {
        "n": ["1", "2.5"],
        "flag": ["True", "False", "True"],
        "day": ["2024-01-31", "2024-02-01"],
    }


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        ("2025-01-02", "2025-01-02"),
        ("2025/1/2", "2025-01-02"),
        ("31/01/2025 14:05", "2025-01-31 14:05"),
        ("1/31/25 12:05:09 AM", "2025-01-31 00:05:09"),
        ("02.01.2025", "2025-01-02"),
        ("2-Jan-99", "1999-01-02"),
        ("Thursday, January 2nd, 2025", "2025-01-02"),
        ("Sept 2025", "2025-09-01"),
        ("2025-03", "2025-03-01"),
        ("2025-01-02T03:00:00+02:00", "2025-01-02 01:00"),
        ("2025-01-02 03:00:00.123456789 UTC", "2025-01-02 03:00:00.123456"),
        ("2025/01/03 3:00:11 PM GMT+1", "2025-01-03 14:00:11"),
        ("2025/01/03 3:00:11 p.m. EST", "2025-01-03 20:00:11"),
        ("January 3, 2025 at 3:00\u202fPM", "2025-01-03 15:00"),
        ("Fri Jan  3 14:00:11 +0530 2025", "2025-01-03 08:30:11"),
        ("Fri Jan 03 2025 14:00:11 GMT+0100 (Central European Time)", "2025-01-03 13:00:11"),
        ("20250103T140011Z", "2025-01-03 14:00:11"),
        ("03JAN2025:14:00:11", "2025-01-03 14:00:11"),
        ("3. März 2025", "2025-03-03"),
        ("3 de enero de 2025", "2025-01-03"),
        ("1er juil. 2025", "2025-07-01"),
        ("2025. 1. 3.", "2025-01-03"),
        ("1960 Jan", "1960-01-01"),
        ("Mar-25", "2025-03-01"),
        ("2025M03", "2025-03-01"),
        ("2025 Q2", "2025-04-01"),
        ("2025-W02", "2025-01-06"),
        ("2025年1月2日", "2025-01-02"),
    ],
)
def test_dates_as_people_write_them(cell, moment):
    assert read_column([cell, ""])[:2] == ("date", [pd.Timestamp(moment), None])


def test_the_order_of_day_and_month_is_not_guessed():
    content = column_file(["01/02/2025", "03/04/2025"])
    table = read(content)
    assert table.schema.ambiguous_dates == {"x"}
    assert "--dayfirst or --monthfirst" in table.notes["x"][0].public
    for dayfirst, month in ((True, 2), (False, 1)):
        settled = read(content, dayfirst=dayfirst)
        assert (values(settled, "x")[0].month, settled.schema.ambiguous_dates) == (month, set())


def test_one_date_or_another_column_settles_the_order_but_never_for_iso_dates():
    table = read("a,b,c\n01/02/2025,01/02/2025,2025-01-02\n13/02/2025,03/04/2025,2025-03-04\n")
    assert [values(table, name)[0].month for name in "abc"] == [2, 2, 1]
    assert not table.schema.ambiguous_dates


def test_a_column_in_both_orders_is_ambiguous():
    assert read(column_file(["13/01/2025", "01/13/2025", "02/03/2025"])).schema.ambiguous_dates == {
        "x"
    }


def test_an_accounting_dash_is_zero():
    assert read_column([" $1,200.50 ", " $-   ", " $(3.25)"], ",")[1] == [1200.5, 0, -3.25]
