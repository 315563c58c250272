"""The list gets passed on, so it has only the columns that are asked for."""

import shutil
from io import StringIO
from pathlib import Path

import pandas as pd
import pytest

import reporter
from tests import tables
from tests.delivery.test_status import export
from tests.findings import finding, run

IDENTIFIERS = {
    "ssn": "{:03}-45-6789",
    "ref": "{:03}-45-6789",
    "nhs_number": "N{}",
    "email": "a{}@example.org",
    "contact": "+44 7700 900{:03}",
    "customer_id": "C{:04}",
    "order_no": "2024-{:06}",
}


def customers(*identifiers):
    frame = tables.binary(300)
    frame = frame.assign(
        **{n: [IDENTIFIERS[n].format(row) for row in range(300)] for n in identifiers}
    )
    return frame.assign(diagnosis_code=["flu", "pox", "gout"] * 100, outcome=frame["outcome"][:297])


def own_columns(listed):
    return list(listed.columns[1 : listed.columns.get_loc("prediction")])


@pytest.mark.parametrize(
    ("identifiers", "options", "wanted"),
    [
        (list(IDENTIFIERS), {}, ["customer_id"]),
        (["ssn", "ref", "nhs_number", "email", "contact"], {}, []),
        (["email", "order_no"], {}, ["order_no"]),
        (["email", "customer_id"], {"id": "email"}, ["email"]),
        (["ssn", "customer_id"], {"show": ["SSN", "width"]}, ["width", "ssn", "customer_id"]),
    ],
)
def test_a_run_and_its_kept_model_list_only_what_is_asked_for(cli, identifiers, options, wanted):
    frame = customers(*identifiers)
    result = run(frame, "outcome", ignore="diagnosis_code", save_model="m", **options)
    assert own_columns(result.scored) == wanted
    frame[-3:].to_csv("new.csv", index=False)
    assert own_columns(pd.read_csv(StringIO(cli("predict", "m", "new.csv").stdout))) == wanted
    shown = pd.read_csv(StringIO(cli("predict", "m", "new.csv", "--show", "diagnosis_code").stdout))
    assert shown["diagnosis_code"].tolist() == ["flu", "pox", "gout"]


def test_a_column_to_show_must_be_there_before_any_work():
    with pytest.raises(reporter.InputError, match="--show"):
        run(customers(), "outcome", show="phone")


def test_a_job_whose_list_loses_columns_is_told_once(cli):
    folder = Path("output/week/2026-12-21T070000Z")
    shutil.copytree(Path(__file__).parents[1] / "stored/format-1/listed-1", folder)
    pd.read_csv(folder / "scored.csv").assign(noise=0).to_csv(folder / "scored.csv", index=False)
    export(2).to_csv("week.csv", index=False)
    told = []
    for _ in range(2):
        cli(
            "run",
            "week.csv",
            "--target",
            "outcome",
            "--ignore",
            "noise",
            "--models",
            "logistic",
            "--no-pdf",
        )
        told.append(finding(reporter.load("output/week/latest"), "list_lost_columns"))
    assert "--show noise" in told[0].text and told[1] is None
