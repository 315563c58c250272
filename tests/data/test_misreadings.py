"""Exports that are easily read as something else."""

import io
import json
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from reporter.errors import InputError
from tests import tables
from tests.data.reading_support import column_file, read, read_column, values

AMOUNTS = np.random.default_rng(0).uniform(1, 99, 40).round(2).tolist()


@pytest.mark.parametrize("label", ["TV+Internet", "Phone+TV+Internet", "a+AGE-b", "~{abcd~}"])
def test_plain_ascii_is_read_as_it_stands(label):
    labels = [label, "TV", "Internet"] * 40
    assert values(read("plan,n\n" + "".join(f"{each},1\n" for each in labels)), "plan") == labels


@pytest.mark.parametrize("form", ["{sign}{amount}", "{amount} {sign}"])
@pytest.mark.parametrize("sign", "€£¥")
@pytest.mark.parametrize("guess", [None, "cp1250", "cp1251", "koi8-r", "latin-1"])
def test_an_amount_is_a_number_whatever_the_encoding_is_taken_for(form, sign, guess):
    cells = [form.format(sign=sign, amount=amount) for amount in AMOUNTS]
    assert values(read(column_file(cells).encode("cp1252"), encoding=guess), "x") == AMOUNTS


@pytest.mark.parametrize(
    ("first", "new", "expected"),
    [
        ("x;y\n2757,50;a\n6673,00;b\n", 'x,y\n"8,200",a\n950,b\n', None),
        ("x;y\n2757,50;a\n6673,00;b\n", 'x,y\n"8,200",a\n', None),
        ("x;y\n2757,50;a\n6673,00;b\n", "x;y\n8,200;a\n950;b\n", None),
        ("x,y\n2757.5,a\n6673.25,b\n", "x;y\n8.200;a\n950;b\n", None),
        ("x;y\n2757,50;a\n6673,00;b\n", "x;y\n8.200;a\n950;b\n", [8200, 950]),
        ("x;y\n2757,50;a\n6673,00;b\n", "x;y\n8,200;a\n", [8.2]),
        ("x;y\n2,75;a\n6,5;b\n", 'x,y\n"8,200",a\n', [8.2]),
    ],
)
def test_the_first_tables_decimal_mark_holds_only_where_it_makes_sense(first, new, expected):
    if expected:
        assert values(read(new, like=read(first)), "x") == expected
        return
    with pytest.raises(InputError, match="--decimal"):
        read(new, like=read(first))
    mark = "point" if "8,200" in new else "comma"
    assert values(read(new, like=read(first), decimal=mark), "x")[0] == 8200


@pytest.mark.parametrize("label", ["Total for {}", "Total {}", "{} Total", "Total"])
@pytest.mark.parametrize(
    "ending",
    ["", "\n\n01/06/2025 10:15 AM,,\n", '"Monday, January 6, 2025 10:15 AM GMT-08:00",,\n'],
)
def test_a_ledger_is_read_without_its_totals(label, ending):
    groups = {"Rent": AMOUNTS[:9], "Fuel": AMOUNTS[9:10], "Wages": AMOUNTS[10:]}
    lines = ["Ledger,,", "", "Account,Type,Amount"]
    for name, amounts in groups.items():
        lines += [f"{name},,"] if "{}" in label else []
        lines += [f",Bill,{amount}" for amount in amounts]
        lines += [f'{label.format(name)},,"${sum(amounts):,.2f}"']
    lines += [f"TOTAL,,{sum(AMOUNTS):.2f}", ending]
    assert values(read("\n".join(lines)), "Amount") == AMOUNTS


@pytest.mark.parametrize("stamp", ["2025-01-06 10:15", "Monday, Jan 06, 2025 10:15:02 AM GMT-8"])
def test_a_total_above_a_time_stamp(stamp):
    rows = "".join(f"2024-03-{1 + n % 28:02},Bill,{x}\n" for n, x in enumerate(AMOUNTS))
    table = read(f'day,type,x\n{rows}TOTAL,,{sum(AMOUNTS):.2f}\n,,\n"{stamp}",,\n')
    assert values(table, "x") == AMOUNTS
    assert len(read(f"day,type,x\n{rows}2024-04-01,,\n").frame) == 41


@pytest.mark.parametrize("are_sums", [True, False])
def test_rows_without_a_label_go_only_if_each_is_a_sum(are_sums):
    lines = ["region,x"]
    for name, amounts in (("North", AMOUNTS[:20]), ("South", AMOUNTS[20:])):
        lines += [f"{name},{amount}" for amount in amounts]
        lines += [f",{sum(amounts) if are_sums or name == 'North' else 5:.2f}"]
    assert len(read("\n".join([*lines, "West,7", ""])).frame) == (41 if are_sums else 43)


def test_a_title_goes_with_the_copy_of_the_header_below_it():
    part = "region,x,y\n" + "".join(f"North,{amount},1\n" for amount in AMOUNTS)
    assert values(read(f"2024\n{part}\n2025\n{part}"), "x") == AMOUNTS * 2


def test_a_firm_called_total_stays_where_its_figure_adds_up_by_chance():
    rows = ["Shell,1", "BP,2", "Total Energies,3", *["Shell,4", "BP,2", "Total Energies,5"] * 5]
    assert len(read("\n".join(["firm,n", *rows])).frame) == 18


@pytest.mark.parametrize("rule", [",-,", "-,-,-", "-----,---,--", "=====,,"])
@pytest.mark.parametrize("place", [0, 20, 40])
def test_a_row_of_dashes_is_not_data(rule, place):
    rows = [f"0{n},{amount},a" for n, amount in enumerate(AMOUNTS)]
    rows.insert(place, rule)
    assert values(read("\n".join(["zip,x,y", *rows, ""])), "x") == AMOUNTS


def test_minus_signs_may_fill_a_row():
    assert len(read("test,truth\n" + "+,+\n-,-\n+,-\n" * 10, header=True).frame) == 30


@pytest.mark.parametrize("between", ["\n# Start: 20250101\n", "\n", "\nRevenue by day\n", ""])
@pytest.mark.parametrize(
    ("header", "row"),
    [("Day,Revenue,Cost", "{0},{1},1"), ("Day,Revenue", "{0},{1}"), ("Day,a,b,c", "{0},{1},1,2")],
)
@pytest.mark.parametrize("length", [4, 40])
def test_a_second_table_is_refused_by_its_line(between, header, row, length):
    first = "Day,Visitors,Pages\n" + "".join(f"{n},{n * 7 % 31},4\n" for n in range(28)) + between
    second = "".join(row.format(*each) + "\n" for each in enumerate(AMOUNTS[:length]))
    with pytest.raises(InputError, match="second table") as refusal:
        read(f"{first}{header}\n{second}")
    above = first.count("\n")
    assert re.search(f"line {above + 1}|after the first {above} lines", refusal.value.message)


def test_a_word_for_a_number_after_an_empty_row_is_no_header():
    rows = "".join(f"n{n},{amount}\n" for n, amount in enumerate(AMOUNTS))
    assert len(read(f"name,x\n{rows}\nBob,pending\n{rows}").frame) == 81


def stata(version):
    buffer = io.BytesIO()
    pd.DataFrame({"x": AMOUNTS}).to_stata(buffer, version=version)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "program"),
    [
        (b"$FL2@(#) SPSS DATA FILE" + b" a,b\n" * 50, "SPSS"),
        (b"$FL3@(#) IBM SPSS STATISTICS" + b" a,b\n" * 50, "SPSS"),
        (stata(114), "Stata"),
        (stata(118), "Stata"),
        (b"HEADER RECORD*******LIBRARY HEADER RECORD!!!!!!!" + b"0" * 30, "SAS"),
    ],
    ids=range(5),
)
def test_a_statistics_programs_file_is_refused_by_name(content, program):
    with pytest.raises(InputError, match=f"{program} file.*Export"):
        read(content)


@pytest.mark.parametrize(
    "flags", [["", "", "e", "p"], ["", "", "", "d", "s"], ["bp", "e"], ["", "b"]]
)
def test_flagged_figures_are_numbers(flags):
    cells = [f"{amount} {flags[n % len(flags)]}" for n, amount in enumerate(AMOUNTS)]
    table = read(column_file([*cells, ": ", ": c", ":"] + [": "] * 50, "\t"))
    assert values(table, "x") == AMOUNTS + [None] * 53
    for flag in "ebd":
        assert values(read(column_file([f"2.5 {flag}"], "\t"), like=table), "x") == [2.5]


def test_days_and_seconds_are_units_where_no_number_is_bare():
    cells = [f"{n} d" for n in range(1, 20)] + ["43200 s"]
    assert read_column(cells)[1][-1] == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("start", "step", "rows"),
    [
        ("2025-01-03", "7D", 14),
        ("2023-11-01", "MS", 30),
        ("2024-12-16", "B", 18),
        ("1998-05-04", "7D", 9),
    ],
)
@pytest.mark.parametrize("form", ["%y-%m-%d", "%y/%m/%d", "%d-%m-%y", "%m/%d/%y"])
def test_a_short_year_stands_where_it_gives_even_steps(start, step, rows, form):
    days = pd.date_range(start, periods=rows, freq=step)
    options = {} if form[1] == "y" or step != "MS" else {"dayfirst": form[1] == "d"}
    table = read(column_file(days.strftime(form)), **options)
    assert values(table, "x") == list(days)
    assert values(read(column_file(days[-1:].strftime(form)), like=table), "x") == [days[-1]]


def test_years_are_not_taken_for_days():
    days = pd.date_range("2008-01-01", periods=15, freq="YS")
    assert read_column(days.strftime("%d/%m/%y"))[1] == list(days)


def test_scattered_dates_keep_their_year_last():
    random = np.random.default_rng(0)
    for rows in [4, 5, 6, 8, 12, 30] * 10:
        days = pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(0, 700, rows), "D")
        assert {day.year for day in read_column(days.strftime("%d/%m/%y"))[1]} <= {2023, 2024}


@pytest.mark.parametrize("name", ["Order Date", "created_at", "Lieferdatum", "day", "joined"])
def test_day_numbers_are_dates_in_a_column_named_like_one(name):
    content = f"{name},paid_to_date,salary\n45292,45292,45292\n45295.5,45295,45295\n"
    table = read(content)
    assert values(table, name) == [pd.Timestamp("2024-01-01"), pd.Timestamp("2024-01-04 12:00")]
    assert list(table.kinds.values()) == ["date", "number", "number"]
    assert values(read(content, like=table), name) == values(table, name)
    assert values(read(content, keep=[name]), name) == [45292, 45295.5]


@pytest.mark.parametrize(
    "labels", [["AA", "Aa", "aa"], ["RrYy", "rryy"], ["B/B", "B/b", "unknown"]]
)
def test_genotypes_stay_apart(labels):
    cells = labels + labels[:1] * 30
    assert read_column(cells)[1] == cells


def test_a_chart_sheet_does_not_hide_a_worksheet():
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet, chart = book.add_worksheet("Data"), book.add_chart({"type": "line"})
        sheet.write_column("A1", ["x", *AMOUNTS])
        sheet.write("ALL9000", "stray")
        chart.add_series({"values": "=Data!$A$2:$A$9"})
        book.add_chartsheet().set_chart(chart)
    assert "xl/chartsheets/sheet1.xml" in zipfile.ZipFile(buffer).namelist()
    with pytest.raises(InputError, match="reaches to ALL9000"):
        read(buffer.getvalue())


@pytest.mark.parametrize(("rules", "drifted"), [(2, 0), (None, 1)])
def test_a_column_that_an_older_release_read_otherwise_has_not_drifted(
    cli, tmp_path, rules, drifted
):
    command = ("run", "t.csv", "--target", "outcome", "--models", "logistic", "--no-pdf", "--json")
    table = tables.binary(300)
    # These spellings are merged, as genotypes once were.
    table.assign(gene=["AA", "AA", "aa"] * 100).to_csv("t.csv", index=False)
    cli(*command)
    [path] = tmp_path.glob("output/t/2*/result.json")
    stored = json.loads(path.read_text())
    stored["data"]["reading_rules"] = rules or stored["data"]["reading_rules"]
    path.write_text(json.dumps(stored))
    table.assign(gene=["AA", "Aa", "aa"] * 100).to_csv("t.csv", index=False)
    assert len(json.loads(cli(*command).stdout)["change"]["drifted"]) == drifted
