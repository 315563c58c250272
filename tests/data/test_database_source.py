import os
import sqlite3
from contextlib import closing

import pytest

from reporter.config.options import settings_from_options
from reporter.config.settings import DataSettings
from reporter.data import limits
from reporter.data.reading import read_table
from reporter.data.sources import database, fetch
from reporter.data.table import as_labels
from reporter.errors import InputError

ENDLESS = "with recursive n(i) as (select 1 union all select i + 1 from n) select {} from n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "50%25 off? #1"
    folder.mkdir()
    with closing(sqlite3.connect(folder / "shop.db")) as connection:
        connection.executescript(
            "create table sales (amount, note);"
            "insert into sales values (null, ':x 5%'), (1, 'a;b'), (0, 'c');"
        )
    return folder


def query(folder, text, source="sqlite:///shop.db"):
    job = folder / "job.toml"
    job.write_text(f'[data]\nsource = "{source}"\nquery = """{text}"""')
    return fetch(settings_from_options({}, job).data)


def test_the_query_reaches_the_database_as_typed(folder):
    text = "-- weekly\n/* x */ SELECT note, note FROM sales WHERE note IN (':x 5%', 'a;b');"
    payload = query(folder, text)
    assert payload.content.to_numpy().tolist() == [[":x 5%"] * 2, ["a;b"] * 2]
    assert (payload.name, payload.modified) == ("shop.db", None)


def test_whole_numbers_stay_whole_beside_nulls_in_any_chunk(folder, monkeypatch):
    for cells in (2, 1000):
        monkeypatch.setattr(database, "_CHUNK_CELLS", cells)
        table = read_table(query(folder, "select * from sales"), DataSettings())
        assert table.kinds["amount"] == "number"
        assert list(as_labels(table.frame["amount"]).dropna()) == ["1", "0"]


@pytest.mark.parametrize(
    "text",
    [
        "delete from sales returning *",
        "select 1; delete from sales",
        "with a as (select 1) delete from sales returning *",
        "attach 'other.db' as other",
        "vacuum into 'copy.db'",
    ],
)
def test_nothing_can_be_written(folder, text):
    before = (folder / "shop.db").read_bytes()
    with pytest.raises(InputError, match="one SELECT"):
        query(folder, text)
    assert (folder / "shop.db").read_bytes() == before
    assert [path.name for path in folder.parent.rglob("*.db")] == ["shop.db"]


def test_an_endless_query_stops_at_the_row_limit(folder, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 100)
    monkeypatch.setattr(database, "_CHUNK_CELLS", 30)
    with pytest.raises(InputError, match="limit of 100 rows"):
        query(folder, ENDLESS.format("i"))


def test_an_endless_query_stops_at_the_time_limit(folder, monkeypatch):
    monkeypatch.setattr(database, "QUERY_SECONDS", 0)
    with pytest.raises(InputError, match="interrupted"):
        query(folder, ENDLESS.format("count(*)"))


@pytest.mark.parametrize(
    ("source", "text", "message"),
    [
        ("sqlite:///shop.db", "select * from absent", "no such table: absent"),
        ("sqlite:///shop.db", "select * from sales where 0", "no rows"),
        ("sqlite:///shop.db", "", "needs a query"),
        ("sqlite:///absent.db", "select 1", "no database file"),
        ("nosuchkind://ada:s3cr3t@db.invalid/x", "select 1", "not a source that can be read"),
        ("postgresql://ada:a@s3cr3t@db.invalid/x", "select 1", "%40"),
    ],
)
def test_mistakes_are_explained(folder, source, text, message):
    with pytest.raises(InputError, match=message) as failure:
        query(folder, text, source)
    assert "s3cr3t" not in str(failure.value)
    assert not (folder / "absent.db").exists()


@pytest.mark.parametrize(
    ("url", "environment", "mode"),
    [
        ("postgresql://db.invalid/sales", {}, "require"),
        ("postgresql://db.invalid/sales", {"PGSSLMODE": "disable"}, "require"),
        ("postgresql://db.invalid/sales", {"PGSSLMODE": "verify-full"}, None),
        ("postgresql://db.invalid/sales?sslmode=disable", {}, "disable"),
        ("postgresql:///sales?host=localhost:5432&host=db.invalid:5432", {}, "require"),
        ("postgresql:///sales", {"PGHOST": "db.invalid"}, "require"),
        ("postgresql://localhost/sales", {}, None),
    ],
)
def test_postgres_on_another_host_needs_tls_unless_the_url_says(
    url, environment, mode, monkeypatch
):
    monkeypatch.setattr(os, "environ", environment)
    asked = []

    def refuse(url, **_):
        asked.append(url.query.get("sslmode"))
        raise ImportError

    monkeypatch.setattr("reporter.data.sources.database.create_engine", refuse)
    with pytest.raises(InputError):
        fetch(DataSettings(source=url, query="select 1"))
    assert asked == [mode]


def test_long_ids_keep_their_digits_beside_nulls(folder, monkeypatch):
    monkeypatch.setattr(database, "_CHUNK_CELLS", 2)
    ids = [None, 7, 2**62 + 1, 2**62 + 2, None, 2**62 + 3]
    text = " union all ".join(f"select {number or 'null'} as id" for number in ids)
    table = read_table(query(folder, text), DataSettings())
    assert list(table.as_typed("id").dropna()) == [str(number) for number in ids if number]
