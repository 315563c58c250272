"""The baseline and the two linear models."""

from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LogisticRegression, Ridge

from reporter.modeling.model import Fitted, Training, usual_kind

MOST_ITERATIONS = 300
# Too small to move a coefficient that the data settles; it picks among those the data does not.
TIE_BREAKING_PENALTY = 1e-3


def fit_baseline(training: Training) -> Fitted:
    estimator = DummyClassifier() if training.classes else DummyRegressor()
    settings = "Always predicts the " + ("class frequencies" if training.classes else "mean")
    return Fitted(estimator.fit(training.inputs, training.target), settings, usual_kind(training))


def fit_median(training: Training) -> Fitted:
    """The best blind guess where errors count by their size, not its square."""
    estimator = DummyRegressor(strategy="median").fit(training.inputs, training.target)
    return Fitted(estimator, "Always predicts the median", "value")


def fit_least_squares(training: Training) -> Fitted:
    estimator = Ridge(alpha=TIE_BREAKING_PENALTY, copy_X=False)
    estimator.fit(training.inputs.astype(float), training.target.astype(float))
    if training.classes:
        return Fitted(estimator, "Fitted to 0 and 1, and cut at the threshold", "score")
    return Fitted(estimator, "On standardised columns", "value")


def fit_logistic(training: Training) -> Fitted:
    estimator = LogisticRegression(max_iter=MOST_ITERATIONS).fit(training.inputs, training.target)
    iterations = int(estimator.n_iter_.max())
    return Fitted(
        estimator,
        "L2 penalty with C = 1, on standardised columns",
        "probability",
        iterations,
        converged=iterations < MOST_ITERATIONS,
    )
