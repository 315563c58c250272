"""Results written by hand, so that reports are tested without fitting."""

from datetime import UTC, datetime, timedelta

from reporter import records as r

CREATED = datetime(2026, 3, 2, 7, tzinfo=UTC)
STEPS = [step / 20 for step in range(21)]
LABELS = {"logistic": "Logistic regression", "tree": "Decision tree", "forest": "Random forest"}
RATES = ("roc_auc", "average_precision", "accuracy", "recall", "precision", "f1")


def changed(record, **changes):
    return record.model_copy(update=changes)


def estimate(value):
    return r.Estimate(value=value, low=value - 0.05, high=value + 0.04)


def finding(title, severity="warning", text="Something was seen.", alternative=None, remedy=""):
    other = alternative and r.Alternative(label=alternative, score=estimate(0.66))
    return r.Finding(
        code="leak", severity=severity, title=title, text=text, remedy=remedy, alternative=other
    )


def binary(target="churn", classes=("stays", "leaves"), columns=("age", "plan", "spend")):
    """Of 80 positives the forest finds 60, and of 120 negatives it flags 12."""
    result = _result("binary", target, columns, classes, RATES, [[108, 12], [20, 60]])
    thresholds = r.ThresholdCurve(
        threshold=STEPS,
        recall=[1 - step**2 for step in STEPS],
        precision=[0.4 + 0.6 * step for step in STEPS[:-1]] + [None],
        false_positive_rate=[(1 - step) ** 3 for step in STEPS],
    )
    detail = r.Classification(calibration=_curve(1.2), thresholds=thresholds, top_tenth=0.2)
    return changed(result, classification=detail)


def multiclass(classes=("low", "middle", "high"), target="grade", columns=("age", "plan")):
    size = range(len(classes))
    confusion = [[30 if truth == said else 1 for said in size] for truth in size]
    result = _result("multiclass", target, columns, classes, RATES, confusion)
    per_class = [
        r.ClassScores(
            label=label,
            rows=sum(confusion[at]),
            metrics={name: estimate(0.9 - at / 100) for name in RATES},
            roc=_curve(0.1 + at / 20),
            precision_recall=_falling(2 + at),
        )
        for at, label in enumerate(classes)
    ]
    return changed(result, classification=r.Classification(per_class=per_class))


def regression(target="price", columns=("age", "plan", "spend"), unit=1.0):
    result = _result("regression", target, columns, None, ("r2", "rmse", "mae"), None)
    values = [unit * (row % 50) for row in range(200)]
    actual = [value + unit * (row % 7 - 3) for row, value in enumerate(values)]
    bins = r.Histogram(edges=[unit * edge for edge in range(-3, 4)], counts=[5, 30, 65, 60, 35, 5])
    within = r.Curve(x=[unit * 4 * step for step in STEPS], y=_curve(0.5).y)
    detail = r.Regression(
        points=r.Curve(x=values, y=actual),
        residuals=bins,
        within=within,
        baseline_within=changed(within, y=[step / 2 for step in STEPS]),
        median_error=unit,
        error_of_nine_in_ten=3.24 * unit,
    )
    return changed(result, regression=detail, data=changed(result.data, target_histogram=bins))


def recurring(result, text="AUC fell from 0.91 to 0.85."):
    trend = [
        r.TrendPoint(created=CREATED - timedelta(weeks=ago), score=estimate(0.85 + ago / 100))
        for ago in range(6, -1, -1)
    ]
    drift = [r.Drift(column=result.data.features[0], text="Mean rose from 3.1 to 4.2.")]
    change = r.Change(status="worse", headline="It got worse.", text=text, trend=trend, drift=drift)
    return changed(result, change=change)


def _curve(power):
    return r.Curve(x=STEPS, y=[step**power for step in STEPS])


def _falling(power):
    return r.Curve(x=STEPS, y=[1 - 0.6 * step**power for step in STEPS])


def _model(label, value, metrics, confusion):
    two_classes = confusion and len(confusion) == 2
    return r.ModelResult(
        label=label,
        output="probability" if confusion else "value",
        metrics={name: estimate(value) for name in metrics},
        training_score=value + 0.08,
        threshold=0.5 if two_classes else None,
        confusion=confusion,
        roc=_curve(1 / value - 1) if two_classes else None,
        precision_recall=_falling(4 * value) if two_classes else None,
        settings="Default settings.",
    )


def _tree(columns, answer, depth=4):
    if not depth:
        return r.TreeNode(rows=10, prediction=answer, strength=0.8)
    branch = _tree(columns, answer, depth - 1)
    question = f"{columns[depth % len(columns)]} ≤ 10.5"
    return changed(branch, question=question, yes=branch, no=branch, leaves=2**depth)


def _insides(columns, answer):
    terms = list(columns[:10])
    values = [(-1) ** at / (at + 1) for at in range(len(terms))]
    errors = r.Curve(x=[1, 2, 4, 16, 40], y=[0.4, 0.3, 0.22, 0.2, 0.201])
    weights = r.Coefficients(
        model="logistic", unit="log-odds", terms=terms, values=values, total=len(columns)
    )
    return r.Insides(
        coefficients=[weights],
        tree=r.Tree(root=_tree(columns, answer), depth=4, pruning=errors, pruning_error="error"),
        out_of_bag=[r.OutOfBag(model="forest", error="error", curve=errors)],
        network=r.Network(layers=[3, 24, 1], solver="L-BFGS", iterations=[40], converged=[True]),
    )


def _data(target, columns, classes, confusion):
    numbers = {"kind": "number", "missing": 0, "distinct": 50, "min": 0.0, "max": 9.0, "mean": 4.0}
    return r.DataSummary(
        source=r.Source(name="table.csv", location="table.csv", sha256="ab" * 32, format="text"),
        rows_read=200,
        rows_used=200,
        target=target,
        classes=classes and list(classes),
        class_rows=confusion and [sum(row) for row in confusion],
        positive=classes[1] if classes and len(classes) == 2 else None,
        features=list(columns),
        excluded={},
        columns=[r.ColumnSummary(name=name, **numbers) for name in columns],
    )


def _result(task, target, columns, classes, metrics, confusion):
    scores = {"baseline": 0.5, "logistic": 0.83, "tree": 0.72, "forest": 0.86}
    importance = [
        r.Importance(column=name, value=0.2 / (at + 1), spread=0.02, effect="Higher raises it")
        for at, name in enumerate(columns[:20])
    ]
    weak = r.WeakSegment(
        column=columns[0], condition="is above 40", rows=50, error=0.3, error_elsewhere=0.1
    )
    return r.RunResult(
        revision=r.REVISION,
        name="table",
        created=CREATED,
        task=task,
        data=_data(target, columns, classes, confusion),
        validation=r.Validation(
            scheme="kfold", folds=5, rows_tested=200, text="Five folds.", interval_text="Resampled."
        ),
        verdict=r.Verdict(
            status="signal",
            model="forest",
            metric=metrics[0],
            **estimate(0.85).model_dump(),
            baseline=0.5,
            ties=["logistic"],
            simplest="logistic",
            headline="The data predicts the outcome well.",
            text="The random forest did best. Logistic regression did as well.",
        ),
        metrics={
            name: r.MetricInfo(
                label=name.replace("roc_auc", "AUC").replace("_", " "),
                meaning=f"What {name} means.",
                higher_is_better=name not in ("rmse", "mae"),
            )
            for name in metrics
        },
        models={
            name: _model(LABELS.get(name, "Baseline"), value, metrics, confusion)
            for name, value in scores.items()
        },
        findings=[],
        checks=[r.CheckOutcome(code="leak", question="Is the answer given away?", status="passed")],
        drivers=r.Drivers(
            importance_metric=metrics[0], importance=importance, weak_segments=[weak]
        ),
        insides=_insides(columns, f"“{classes[0]}” (82%)" if classes else "5.6"),
        reproduction=r.Reproduction(command="reporter run table.csv", seed=0, versions={"x": "1"}),
    )
