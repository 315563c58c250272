"""Delimiters, headers, names, and the rows that are not data."""

import io

import pandas as pd
import pytest

from reporter.errors import InputError
from tests.data.reading_support import read, shop, values


def rows_of(pattern, rows=30):
    return "".join(
        pattern.format(n=n, x=(n * 37 % 101) / 4, w=("red", "green", "blue")[n % 3]) + "\n"
        for n in range(2, rows + 2)
    )


@pytest.mark.parametrize(
    ("header", "pattern"),
    [
        ("size,colour", "{x},{w}"),
        ("first,second", "{w},{w}"),
        ("name,note", "n{n},t{x}"),
        ("country,2019,2020", "c{n},{x},{n}"),
        ("0,1,2", "{x},{n},{x}"),
        ("0,1,label", "{x},{x},{w}"),
        ("400,402,404,406,class", "{x},{x},{x},{x},{w}"),
        ("#,size,colour", "{n},{x},{w}"),
        ("# of rooms,size", "{n},{x}"),
        ("red,colour,size", "{x},{w},{x}"),
        ("size,tags", "{x},a|b;c"),
        ("when,size", "2024-01-02 10:{n:02},{x}"),
        ("colour,size", "#ff00{n:02},{x}"),
        ("id,size,outcome", "#{n},{x},"),
        ("size", "{x}"),
    ],
)
def test_a_header_is_found(header, pattern):
    table = read(header + "\n" + rows_of(pattern))
    assert list(table.kinds) == header.split(",")
    assert len(table.frame) == 30


@pytest.mark.parametrize(
    ("first", "pattern", "columns"),
    [
        ("", "{x},{n},{w}", 3),
        ("", "{w},{w},{w}", 3),
        ("", "n{n},{x}", 2),
        ("", "{n},5;{n},25", 2),
        ("", "  {x}   {n}\t{w}", 3),
        ("", "{n},5 {n},25 {w}", 3),
        ("?,?,red\n", "{x},{n},{w}", 3),
        ("1.5,2,mauve\n", "{x},{n},{w}", 3),
        ("1,2,3\n", "{x},{n},{n}", 3),
        ("1.5,,,\n", "{x},{n},{n},{w}", 4),
        ("2001,2005,red\n", "20{n:02},1999,{w}", 3),
    ],
)
def test_a_first_row_of_data_is_not_taken_for_a_header(first, pattern, columns):
    table = read(first + rows_of(pattern))
    assert list(table.kinds) == [f"column_{n + 1}" for n in range(columns)]
    assert len(table.frame) == 30 + bool(first)


@pytest.mark.parametrize(
    "above",
    ["Report,Sales\nRows,30\n\n", "Sales\n", "Sales by colour in 2024\n\n", "Year,2024\n\n"],
)
def test_details_above_a_narrow_table_are_skipped(above):
    table = read(above + "size,colour\n" + rows_of("{x},{w}"))
    assert (list(table.kinds), len(table.frame)) == (["size", "colour"], 30)
    assert "above the table" in table.source.notes[0]


def test_a_sparse_or_stray_row_near_the_top_stays_data():
    table = read("name,size,colour,note\nAl,,,\nBo,unknown,red,x\n" + rows_of("n{n},{x},{w},"))
    assert values(table, "name")[:3] == ["Al", "Bo", "n2"]


def test_options_override_what_the_file_suggests():
    assert list(read("1,2\n3,4\n", header=True).kinds) == ["1", "2"]
    assert len(read("a,b\n3,4\n", header=False).frame) == 2
    assert list(read("a:b,c\n1:2,3\n", delimiter=":").kinds) == ["a", "b,c"]
    assert list(read("a\tb\n1\t2\n", delimiter="tab").kinds) == ["a", "b"]
    assert list(read("мир,b\n1,2\n".encode("koi8-r"), encoding="koi8-r").kinds) == ["мир", "b"]


def test_blank_and_repeated_names_become_distinct():
    table = read("a,,a,a_2, b \n" + rows_of("{x},{x},{n},{w},{w}"))
    assert list(table.kinds) == ["a", "column_2", "a_3", "a_2", "b"]
    assert values(table, "a_3")[0] == 2


def test_a_header_may_name_only_its_last_column():
    assert list(read(",,c\n" + rows_of("{x},{x},{w}")).kinds) == ["column_1", "column_2", "c"]


def test_an_unnamed_first_column_of_measurements_is_kept():
    assert list(read(",b\n" + rows_of("{x},{w}")).kinds) == ["column_1", "b"]


def test_quoted_line_breaks_stay_in_their_cell():
    table = read('"long\nname",b\n' + rows_of('"line {n},\nnext ""one""",{x}'))
    assert values(table, "long name")[0] == 'line 2,\nnext "one"'
    assert len(table.frame) == 30


@pytest.mark.parametrize("last", ["Total,3.5,red", "Total Energies,3.5,", "Mean Street,3.5,red"])
def test_a_firm_called_total_is_a_row_of_data(last):
    assert len(read("firm,size,colour\n" + rows_of("f{n},{x},{w}") + last).frame) == 31


def test_a_row_of_averages_is_skipped():
    table = read("name,size\na,1\nb,2\nc,4\nAverage,2.33\n")
    assert values(table, "size") == [1, 2, 4]


def test_short_rows_are_padded_and_noted():
    table = read("a,b,c\n1.5,2,3\n4.5,5\n7.5,8,9\n")
    assert values(table, "c") == [3, None, 9]
    assert "line 3" in table.source.notes[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2,3\n" + rows_of("{x},{w}"), "line 2 has 3 cells"),
        ('Title\n\na,b\n"x\ny",1\n' + rows_of("{w},{x}", 2000) + "a,b,c\n", "line 2006 has 3"),
        ("a,b\n" + rows_of("{w},{x}") + '"open,1\n' + rows_of("{w},{x}"), "line 32 opens a quot"),
        ("a,b\n" + rows_of("{w},{x}") + '"one,1\nred,2\n"two,3\n', "line 32 opens a quot"),
        ("a b c\n" + rows_of("{x} {n} {w}") + "1 red\n", "line 32 has fewer"),
        ("a,b\n" + rows_of("7,{n},{w}"), "line 2 has 3 cells"),
        ("", "is empty"),
        ("a,b\n", "no rows"),
    ],
    ids=range(8),
)
def test_a_broken_file_is_refused_with_its_line(content, message):
    with pytest.raises(InputError, match=rf"table\.csv.*{message}"):
        read(content)


@pytest.fixture(scope="module")
def workbook():
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer, engine="openpyxl") as writer:
        pd.DataFrame({"Read me": ["first"]}).to_excel(writer, sheet_name="Cover", index=False)
        shop(rows=20).to_excel(writer, sheet_name="North", index=False)
        shop(rows=30).to_excel(writer, sheet_name="South", index=False)
    return buffer.getvalue()


def test_the_first_sheet_with_a_table_is_read_unless_another_is_named(workbook):
    table = read(workbook)
    assert len(table.frame) == 20
    assert "“North”; --sheet" in table.source.notes[0]
    assert len(read(workbook, sheet="south").frame) == len(read(workbook, sheet="3").frame) == 30
    with pytest.raises(InputError, match="Did you mean “South”"):
        read(workbook, sheet="Soth")


def test_json_records_may_nest_and_leave_keys_out():
    table = read('// export\n{"a": 1, "b": {"c": 2.5}}\n\n{"d": "x", "a": 3}\n')
    assert {name: values(table, name) for name in table.kinds} == {
        "a": [1, 3],
        "b.c": [2.5, None],
        "d": [None, "x"],
    }
    with pytest.raises(InputError, match="line 2 is not valid JSON"):
        read('{"a": 1}\n{"a": \n')


def test_a_column_is_found_by_name_or_position():
    table = read("Price,2,size\n1.5,2.5,3.5\n", header=True)
    references = ["Price", " price ", "1", "2", "3"]
    assert [table.column(r, "--target") for r in references] == ["Price"] * 3 + ["2", "size"]
    with pytest.raises(InputError, match=r"--target.*Did you mean “size”"):
        table.column("sise", "--target")
    with pytest.raises(InputError, match="position 4"):
        table.column("4", "--target")


def test_subtotals_are_skipped_and_a_firm_called_total_is_not():
    blocks = {"North": range(1, 9), "South": range(20, 28)}
    lines = ["office,sales"]
    for office, sales in blocks.items():
        lines += [f"{office},{amount}" for amount in sales] + [f"{office} Total,{sum(sales)}"]
    table = read("\n".join([*lines, "Grand Total,224"]))
    assert table.frame["sales"].tolist() == [*blocks["North"], *blocks["South"]]
    assert len(read("\n".join([*lines[:9], "Gas Total,5", *lines[1:9]])).frame) == 17
