import io
import os

import pandas as pd
import pytest

from reporter.config.settings import DataSettings
from reporter.data import limits
from reporter.data.demos import DEMOS
from reporter.data.sources import fetch, files
from reporter.errors import InputError


def get(source):
    return fetch(DataSettings(source=source))


def write(path, seconds=0):
    path.parent.mkdir(exist_ok=True)
    path.write_text(path.name)
    os.utime(path, (seconds, seconds))


def test_a_glob_gives_the_newest_finished_file(tmp_path):
    folder = tmp_path / "exports [2025]"
    for seconds, name in enumerate(["b.csv", "a.csv", "~$a.csv", ".c.csv", "d.csv.part"]):
        write(folder / name, 1000 * seconds)
    (folder / "folder.csv").mkdir()
    payload = get(folder / "*")
    assert (payload.content, payload.name) == (b"a.csv", "a.csv")
    assert payload.modified.timestamp() == 1000


def test_a_name_with_brackets_is_a_file_before_it_is_a_glob(tmp_path):
    write(tmp_path / "t[1].csv")
    write(tmp_path / "t1.csv", 1000)
    assert get(tmp_path / "t[1].csv").name == "t[1].csv"
    assert get(tmp_path / "t[12].csv").name == "t1.csv"


@pytest.mark.parametrize(
    ("name", "message"),
    [("Chrun.csv", "Did you mean “churn.csv”"), ("", "is a folder"), ("*.xls", "No file matches")],
)
def test_a_wrong_path_is_explained(tmp_path, name, message):
    write(tmp_path / "churn.csv")
    with pytest.raises(InputError, match=message):
        get(tmp_path / name)


def test_files_and_standard_input_keep_to_the_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 5)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"12345")))
    assert get("-").content == b"12345"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"123456")))
    write(tmp_path / "ab.csv")
    for source in ("-", tmp_path / "ab.csv"):
        with pytest.raises(InputError, match="over the limit"):
            get(source)


@pytest.mark.parametrize(
    ("demo", "published", "options"),
    [
        ("sonar", "sonar.all-data", {"header": None}),
        ("red-wine", "winequality-red.csv", {"sep": ";"}),
        ("white-wine", "winequality-white.csv", {"sep": ";"}),
    ],
)
def test_the_demos_hold_the_published_values(shared, tmp_path, demo, published, options):
    data = DEMOS[demo].settings(tmp_path, pdf=False).data
    bundled = pd.read_csv(io.BytesIO(fetch(data).content))
    expected = pd.read_csv(shared / "data" / published, **options)
    assert bundled.to_numpy().tolist() == expected.to_numpy().tolist()
    assert bundled.columns[-1] == data.target


def test_a_file_that_is_being_written_is_waited_for_or_refused(tmp_path, monkeypatch):
    path, rest = tmp_path / "t.csv", [b"3,4\n", b"5,6\n"]
    path.write_bytes(b"a,b\n1,2\n")

    def write_more(_):
        if rest:
            with path.open("ab") as file:
                file.write(rest.pop(0))

    monkeypatch.setattr(files, "QUIET_SECONDS", 60)
    monkeypatch.setattr(files.time, "sleep", write_more)
    payload = files.read_file(str(path))
    assert payload.content == b"a,b\n1,2\n3,4\n5,6\n"
    payload.confirm()
    rest += [b"7,8\n"] * 10**6
    write_more(0)
    monkeypatch.setattr(files, "PATIENCE_SECONDS", 0.05)
    for attempt in (payload.confirm, lambda: files.read_file(str(path))):
        with pytest.raises(InputError, match="still being written"):
            attempt()
