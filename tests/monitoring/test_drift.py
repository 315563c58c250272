import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from reporter.config.settings import DataSettings
from reporter.data.privacy import Privacy
from reporter.data.profile import summarise
from reporter.data.reading import read_table
from reporter.data.table import Payload
from reporter.monitoring.news import table_drift
from reporter.monitoring.shift import widest_gap
from tests import tables
from tests.history.results import result


def columns_of(frame):
    table = read_table(Payload(frame, "table", "table"), DataSettings())
    return summarise(table, Privacy(table.frame))


def drift(before, after, excluded=({}, {})):
    runs = []
    for week, frame in enumerate([before, after]):
        counts = frame["outcome"].value_counts().sort_index()
        data = {"columns": columns_of(frame), "rows_read": len(frame), "excluded": excluded[week]}
        data |= {"classes": list(counts.index), "class_rows": list(counts)}
        runs.append(result(week=week, data=data))
    found = table_drift(*runs)
    return {item.column: item.text for item in found}


@pytest.fixture
def old():
    return tables.binary(600, seed=1)


@pytest.fixture
def new():
    return tables.binary(600, seed=2)


def test_two_samples_of_many_columns_rarely_drift():
    def sample(seed):
        noise = pd.DataFrame(np.random.default_rng(seed).lognormal(size=(100, 40)))
        return tables.binary(100, seed).join(noise.add_prefix("x"))

    assert sum(bool(drift(sample(seed), sample(100 + seed))) for seed in range(20)) <= 2


def test_a_shift_of_one_standard_deviation_is_named(old, new):
    new["width"] += 1
    means = [f"{frame['width'].mean():.3g}" for frame in (old, new)]
    assert drift(old, new) == {"width": f"Mean rose from {means[0]} to {means[1]}."}


def test_a_shift_in_a_column_of_mostly_one_value_is_named(old, new):
    old["visits"] = np.repeat([0, 1, 2, 3, 4, 5], [560, 30, 4, 3, 2, 1])
    new["visits"] = old["visits"] + old["visits"].std()
    assert list(drift(old, new)) == ["visits"]


def test_a_wider_spread_is_named_without_blaming_the_mean(old, new):
    new["width"] = old["width"].mean() + 3 * (new["width"] - new["width"].mean())
    assert drift(old, new)["width"].startswith("Values above")


def test_a_certain_but_tiny_shift_is_not_drift():
    old, new = tables.binary(40_000, seed=1), tables.binary(40_000, seed=2)
    new["width"] += 0.1
    assert stats.ks_2samp(old["width"], new["width"]).pvalue < 1e-9
    assert drift(old, new) == {}


def test_levels_blanks_kinds_and_the_target(old, new):
    old["outcome"] = np.where(old.index < 120, "yes", "no")
    new["outcome"] = np.where(new.index < 180, "yes", "no")
    new.loc[:89, "region"] = "West"
    new.loc[:59, "height"] = np.nan
    new["noise"] = np.where(new["noise"] > 0, "high", "low")
    found = drift(old, new)
    assert next(iter(found)) == "outcome"
    assert found == {
        "outcome": "“yes” rose from 20% to 30% of rows.",
        "region": "“West” rose from 0% to 15% of rows.",
        "height": "Blanks rose from 0% to 10% of rows.",
        "noise": "Held numbers, and now holds text.",
    }


def test_columns_that_appear_or_vanish(old, new):
    found = drift(old, new.rename(columns={"noise": "hum"}))
    assert found == {"noise": "No longer in the data.", "hum": "New in the data."}


def test_identifiers_counters_and_dates_may_move_on(old, new):
    for year, frame in enumerate([old, new]):
        frame["line"] = frame.index + 600 * year
        frame["customer"] = 7 * frame.index + 9000 * year
        frame["day"] = pd.Timestamp(2024 + year, 1, 1) + pd.to_timedelta(frame.index, "D")
        frame["orderYear"] = 2024 + year + frame.index // 400
        frame["quarter"] = f"FY{24 + year} Q1"
        frame["hours_per_week"] = 30 + 5 * year + frame.index % 9
    assert list(drift(old, new, [{"customer": "identifier"}] * 2)) == ["hours_per_week"]


def test_a_feature_that_became_constant_is_named_but_an_ignored_column_is_not(old, new):
    new["width"] = new["noise"] = 0.0
    excluded = ({"noise": "ignored"}, {"noise": "ignored", "width": "constant"})
    assert list(drift(old, new, excluded)) == ["width"]


# Values with their repeats, since ties are where stored quantiles say least.
samples = st.dictionaries(st.integers(-60, 60), st.sampled_from([2, 3, 20, 900]), min_size=1).map(
    lambda repeats: np.repeat(list(repeats), list(repeats.values()))
)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # SciPy's p-value, which is not used
@given(samples, samples)
def test_the_gap_from_summaries_is_just_under_the_true_one(first, second):
    summaries = [columns_of(pd.DataFrame({"a": values, "b": 1}))[0] for values in (first, second)]
    _, before, after = widest_gap(*summaries)
    true_gap = stats.ks_2samp(first, second, method="asymp").statistic
    assert true_gap - 0.05 <= abs(after - before) <= true_gap + 1e-12


@given(seed=st.integers(0, 1000), centre=st.sampled_from([0, 47.5, 1000, 100_450, -2e9]))
def test_rounding_never_widens_a_gap_even_beside_an_unrounded_summary(seed, centre):
    rng = np.random.default_rng(seed)
    first, second = centre + rng.normal(size=(2, 300)) * 10.0 ** rng.integers(-2, 4)
    (old, _), (new, _) = (columns_of(pd.DataFrame({"a": a, "b": 1})) for a in (first, second))
    table = read_table(Payload(pd.DataFrame({"a": first}), "t", "t"), DataSettings())
    released = summarise(table, None)[0].model_copy(update={"cdf_gap": None})
    for earlier in (old, released):
        _, before, after = widest_gap(earlier, new)
        assert abs(after - before) <= stats.ks_2samp(first, second).statistic + 1e-12
