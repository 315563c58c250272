"""Small results with chosen scores."""

from datetime import UTC, datetime, timedelta

from reporter.records import REVISION, RunResult

START = datetime(2025, 3, 3, 7, tzinfo=UTC)
METRICS = {
    "roc_auc": {"label": "AUC", "meaning": "", "higher_is_better": True},
    "f1": {"label": "F-score", "meaning": "", "higher_is_better": True, "uses_threshold": True},
    "rmse": {"label": "RMSE", "meaning": "", "higher_is_better": False},
    "mae": {"label": "MAE", "meaning": "", "higher_is_better": False},
}


def estimate(value, margin=0.03):
    if margin is None:
        return {"value": value, "low": None, "high": None}
    return {"value": value, "low": value - margin, "high": value + margin}


def result(value=0.85, margin=0.03, *, week=0, metric="roc_auc", sha=None, **parts):
    """Any other keyword is merged into the part of that name."""
    score = estimate(value, margin)
    source = {"name": "t.csv", "location": "t.csv", "sha256": sha or str(week), "format": "text"}
    fields = {
        "name": "churn",
        "created": START + timedelta(weeks=week),
        "task": "binary",
        "data": {
            "source": source,
            "rows_read": 1000,
            "rows_used": 1000,
            "target": "outcome",
            "classes": ["no", "yes"],
            "positive": "yes",
            "features": ["width"],
            "excluded": {},
            "columns": [],
        },
        "validation": {
            "scheme": "kfold",
            "folds": 5,
            "rows_tested": 1000,
            "text": "",
            "interval_text": "",
        },
        "verdict": {
            **score,
            "status": "signal",
            "model": "forest",
            "metric": metric,
            "baseline": 0.5,
            "ties": [],
            "simplest": "forest",
            "headline": "",
            "text": "",
        },
        "metrics": METRICS,
        "findings": [],
        "checks": [],
        "reproduction": {"command": "", "seed": 0, "versions": {}},
        "model": {"label": "Forest", "output": "probability", "metrics": {metric: score}},
    }
    for name, part in parts.items():
        fields[name] = fields.get(name, {}) | part if isinstance(part, dict) else part
    return RunResult.model_validate(
        fields | {"revision": REVISION, "models": {"forest": fields["model"]}}
    )
