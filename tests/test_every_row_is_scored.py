"""Any new row gets one answer, and the same one in any batch."""

import io

import numpy as np
import pandas as pd
import pytest

import reporter

LABELS = {
    "rating": ["Average", "Total", "Max", "Very good", "Grand Total", "North Total", "# 1", "N"],
    "region": ["Mean", "E", "Sum", "Total West"],
    "plan": ["Min", "Count", "basic"],
}


def draw(random, rows):
    # Small whole numbers, so that a row is often the sum or the mean of some others.
    numbers = {name: random.integers(0, 4, rows).astype(float) for name in ("usage", "age")}
    return pd.DataFrame(
        {name: random.choice(each, rows) for name, each in LABELS.items()} | numbers
    )


def batches(count):
    random = np.random.default_rng(1)
    for _ in range(count):
        batch = draw(random, random.choice([1, 2, 3, 4, 5, 8, 14]))
        batch = batch.mask(random.random(batch.shape) < random.choice([0, 0.3, 0.7]))
        if random.random() < 0.3:
            batch = batch.sample(len(batch) + 3, replace=True, random_state=random)
        yield batch.reset_index(drop=True)


@pytest.fixture(scope="module")
def first():
    random = np.random.default_rng(0)
    frame = draw(random, 400)
    effect = sum(frame[name].str.len() for name in LABELS) + frame["usage"] * 2 + frame["age"]
    return frame.assign(y=effect + random.normal(0, 1, 400))


@pytest.fixture(scope="module")
def model(first):
    return reporter.run(first, "y", models="linear").model


def test_any_rows_get_one_answer_each_whatever_the_batch(model, cli, tmp_path):
    every = list(batches(120))
    together = model.predict(pd.concat(every))
    assert len(together) == sum(map(len, every))
    kept, path = model.save(tmp_path / "m.model"), tmp_path / "new.csv"
    expected = np.split(together, np.cumsum([len(batch) for batch in every]))
    for number, (batch, answers) in enumerate(zip(every, expected, strict=False)):
        assert model.predict(batch) == pytest.approx(answers)
        # A file's empty row is no row, but is counted, so that the others keep their numbers.
        filled = np.flatnonzero(batch.notna().any(axis="columns"))
        if not len(filled):
            continue
        batch.to_csv(path, index=False)
        assert model.predict(path) == pytest.approx(answers[filled]), path.read_text()
        if number < 20:
            listed = pd.read_csv(io.StringIO(cli("predict", kept, path).stdout)).sort_values("row")
            assert listed["row"].tolist() == (filled + 1).tolist()
            assert listed["prediction"].to_numpy() == pytest.approx(answers[filled], rel=1e-3)


def test_a_true_total_is_left_out_of_a_file_but_not_of_a_dataframe(first, model, cli, tmp_path):
    rows = first.drop(columns="y").head(12)
    total = rows[["usage", "age"]].sum().to_dict() | {"plan": "Total"}
    rows = pd.concat([rows, pd.DataFrame([total])])
    rows.to_csv(path := tmp_path / "new.csv", index=False)
    done = cli("predict", model.save(tmp_path / "m.model"), path)
    assert len(done.stdout.splitlines()) == 1 + 12
    assert "Skipped 1 line" in done.stderr
    assert len(model.predict(rows)) == 13
    assert len(reporter.run(first, "y", models="linear", predict=rows).scored) == 13


def test_a_model_of_intervals_is_saved_with_their_text(first, tmp_path):
    model = reporter.run(first.assign(y=pd.qcut(first["y"], 3)), "y", models="logistic").model
    loaded = reporter.load_model(model.save(tmp_path / "m.model"))
    assert loaded.predict(first).tolist() == list(map(str, model.predict(first)))
