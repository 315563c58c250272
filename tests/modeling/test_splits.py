import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reporter.data.dataset import Dataset
from reporter.data.schema import Schema
from reporter.data.splits import SplitPlan, sample_rows
from reporter.data.target import Target
from reporter.evaluation.design import design_of


def dataset(truth, **roles):
    frame = pd.DataFrame(index=range(len(truth)))
    return Dataset(
        frame, Schema({}), Target("y", np.asarray(truth, dtype=int), ("a", "b")), (), **roles
    )


@given(seed=st.integers(0, 10_000), folds=st.integers(2, 7), groups=st.integers(20, 300))
def test_folds_test_every_row_once_and_never_part_a_group(seed, folds, groups):
    rng = np.random.default_rng(seed)
    group = rng.integers(groups, size=300)
    splits = design_of(dataset(rng.random(300) < 0.3, groups=group)).required_splits(
        SplitPlan(folds, None, seed)
    )
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(300))
    for split in splits:
        assert len(split.train) + len(split.test) == 300
        assert not set(group[split.train]) & set(group[split.test])


@given(seed=st.integers(0, 10_000), positives=st.integers(5, 100))
def test_each_fold_gets_its_share_of_a_class_even_when_the_table_is_sorted(seed, positives):
    truth = np.arange(203) < positives
    splits = design_of(dataset(truth)).required_splits(SplitPlan(seed=seed))
    assert np.ptp([truth[split.test].sum() for split in splits]) <= 1
    assert np.ptp([len(split.test) for split in splits]) <= 1


@given(seed=st.integers(0, 10_000), holdout=st.sampled_from([None, 0.3]))
def test_time_splits_train_only_on_the_past(seed, holdout):
    rng = np.random.default_rng(seed)
    periods = pd.factorize(rng.integers(30, size=200), sort=True)[0]
    for split in design_of(dataset(periods % 2, periods=periods)).required_splits(
        SplitPlan(holdout=holdout)
    ):
        assert periods[split.train].max() < periods[split.test].min()


def test_a_holdout_is_one_stratified_split():
    truth = np.arange(200) < 50
    (split,) = design_of(dataset(truth)).required_splits(SplitPlan(holdout=0.3))
    assert (len(split.test), truth[split.test].sum()) == (60, 15)


def test_a_sample_takes_whole_groups():
    group = np.arange(5000) // 10
    rows = sample_rows(dataset(group % 2, groups=group), 1000, seed=0)
    assert len(rows) == pytest.approx(1000, abs=20)
    assert set(np.bincount(group[rows])) == {0, 10}
