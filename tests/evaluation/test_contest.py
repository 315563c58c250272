import numpy as np
import pytest

from reporter.evaluation.bootstrap import Weights
from reporter.evaluation.intervals import Intervals
from reporter.evaluation.metrics import ROC_AUC, gain_at
from reporter.evaluation.predictions import Predictions
from reporter.evaluation.selection import select_winner


def contest(strengths, seed, rows=200, positives=100, units=None):
    rng = np.random.default_rng(seed)
    truth, fold = (np.arange(rows) < positives).astype(int), np.arange(rows) % 2
    scores = {"baseline": np.zeros(rows)} | {
        name: strength * truth + rng.normal(size=rows) for name, strength in strengths.items()
    }
    models = {name: Predictions(truth, fold, 2, "score", s) for name, s in scores.items()}
    weights = Weights.bootstrap(np.arange(rows) if units is None else units, seed)
    board = Intervals(models, weights)
    return select_winner(board, ROC_AUC), board


def test_the_best_of_many_guesses_is_marked_down_to_a_guess():
    runs = [contest(dict.fromkeys("abcdefgh", 0), seed) for seed in range(12)]
    assert np.mean([board.value(won.winner, ROC_AUC) for won, board in runs]) > 0.54
    assert abs(np.mean([won.headline.value for won, _ in runs]) - 0.5) < 0.025
    assert not any(won.has_signal for won, _ in runs)


def test_a_clear_winner_pays_no_penalty_and_has_no_ties():
    won, board = contest({"weak": 0.3, "strong": 2.5}, seed=0)
    assert (won.winner, won.ties, won.has_signal) == ("strong", [], True)
    assert abs(won.headline.value - board.value("strong", ROC_AUC)) < 1e-9


def test_models_of_equal_strength_tie():
    won, _ = contest({"a": 1.5, "b": 1.5, "weak": 0}, seed=1)
    assert {won.winner, *won.ties} == {"a", "b"}


def test_a_flawless_score_still_has_a_margin():
    won, _ = contest({"perfect": 100}, seed=0)
    assert (won.headline.low, won.headline.value, won.headline.high) == (0.97, 1, 1)


def test_a_few_positives_give_no_interval_and_need_more_than_luck():
    lucky, _ = contest({"model": 100}, seed=0, positives=2)
    clear, _ = contest({"model": 100}, seed=0, positives=8)
    assert lucky.headline.low is clear.headline.low is None
    assert (lucky.has_signal, clear.has_signal) == (False, True)


def test_rows_tied_at_the_edge_of_the_top_tenth_count_in_proportion():
    truth = np.array([1] * 10 + [0] * 90)
    for scores, found in ((np.zeros(100), 0.1), (truth.astype(float), 1)):
        predictions = Predictions(truth, np.zeros(100, dtype=int), 2, "score", scores)
        assert gain_at(0.1).value(predictions) == pytest.approx(found)
