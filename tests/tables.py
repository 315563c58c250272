"""Generated tables whose truth is known."""

import numpy as np
import pandas as pd


def features(rows, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)).round(3), columns=["width", "height", "noise"])
    frame["region"] = rng.choice(["North", "South", "East"], rows)
    return frame, frame["width"] + 0.8 * frame["height"] + 0.7 * rng.normal(size=rows)


def binary(rows=200, seed=0, cut=0.0):
    frame, strength = features(rows, seed)
    return frame.assign(outcome=np.where(strength > cut, "yes", "no"))


def multiclass(rows=240, seed=0):
    frame, strength = features(rows, seed)
    grades = np.array(["low", "middle", "high"])
    return frame.assign(outcome=grades[np.digitize(strength, [-0.7, 0.7])])


def regression(rows=200, seed=0):
    frame, strength = features(rows, seed)
    return frame.assign(outcome=(50 + 10 * strength).round(2))


def shuffled(frame, seed=0):
    return frame.assign(outcome=np.random.default_rng(seed).permutation(frame["outcome"]))
