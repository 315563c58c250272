"""PyCaret on one table: five folds, five models and its basic plots. Runs in its own environment.

python pycaret_run.py TABLE.csv TARGET {classification|regression} N_JOBS
"""

import sys

import pandas as pd


def main(path, target, task, jobs):
    if task == "classification":
        from pycaret.classification import ClassificationExperiment as Experiment

        plots = ["auc", "confusion_matrix", "pr"]
    else:
        from pycaret.regression import RegressionExperiment as Experiment

        plots = ["residuals", "error"]
    experiment = Experiment()
    quiet = {"verbose": False, "html": False, "system_log": False}
    experiment.setup(
        pd.read_csv(path), target=target, fold=5, session_id=0, n_jobs=int(jobs), **quiet
    )
    best = experiment.compare_models(include=["dummy", "lr", "dt", "rf", "mlp"], verbose=False)
    for plot in plots:
        experiment.plot_model(best, plot=plot, save=True, verbose=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
