"""More columns than rows: the commands, the engine, opening in the window, and drags."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from benchmarks.frames import frame_times
from benchmarks.samples import as_dataset
from benchmarks.timing import as_covary_runs, ours, seconds, versus, within
from benchmarks.window import opened_window
from engine.kinds import KINDS
from engine.models.settings import FitOptions
from engine.models.sufficient_stats import class_stats
from engine.models.supervised import fit_stats
from engine.project import edits
from engine.project.page import Project

PEER = """
import pickle, sys
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
task, data, model, scored = sys.argv[1:]
table = pd.read_csv(data)
x = table.drop(columns="class")
if task == "fit":
    with open(model, "wb") as file:
        pickle.dump(LinearDiscriminantAnalysis().fit(x, table["class"]), file)
else:
    with open(model, "rb") as file:
        lda = pickle.load(file)
    posteriors = pd.DataFrame(lda.predict_proba(x), columns=lda.classes_)
    pd.concat([table, posteriors.assign(predicted=lda.predict(x))], axis=1).to_csv(scored)
"""


def _rows(rows, columns, classes):
    """A few hidden factors, as in expression data, and classes that differ a little."""
    random, y = np.random.default_rng(0), np.arange(rows) % classes
    x = random.normal(size=(rows, columns)) + 0.15 * random.normal(size=(classes, columns))[y]
    return x + 0.4 * random.normal(size=(rows, 5)) @ random.normal(size=(5, columns)), y


def _csv(path, x, y):
    table = pl.from_numpy(x, [f"g{index}" for index in range(x.shape[1])])
    table.with_columns(pl.Series("class", [f"c{i}" for i in y])).write_csv(path, float_precision=4)
    return path


def _run(*arguments, environment=None):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, env=environment).stdout


def _commands(folder):
    x, y = _rows(200, 2_000, 2)
    data, model, scored = _csv(folder / "a.csv", x, y), folder / "model.json", folder / "out.csv"

    def own():
        _run("main.py", "fit", data, "--model", "lda", "-o", model)
        _run("main.py", "predict", model, data, "-o", scored)

    def peer():
        for task in ("fit", "predict"):
            _run("-c", PEER, task, data, folder / "model.pickle", scored)

    yield versus("LDA on 200 × 2,000, `fit` then `predict`", seconds(own), seconds(peer), 1)
    size = model.stat().st_size
    yield "Its model file", f"{size / 1e6:.1f} MB", "", "", "15 MB", size < 15e6
    rows = as_dataset(x, y)
    yield versus(
        "The same in the engine",
        ours(
            lambda: fit_stats(class_stats(rows), KINDS["lda"], FitOptions()).model.posteriors(rows),
            9,
        ),
        seconds(lambda: LinearDiscriminantAnalysis().fit(x, y).predict_proba(x), 9),
        2,
    )


def _opening(folder):
    for rows, columns, classes in ((200, 20_000, 2), (500, 784, 10)):
        path = _csv(folder / "b.csv", *_rows(rows, columns, classes))
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        took, peak = json.loads(_run("-m", "benchmarks.opening", path, environment=environment))
        work = f"Open {rows} × {columns:,}, {classes} classes: drawn, and three models validated"
        yield within(work, took, 5)
        yield "Its peak memory", f"{peak / 1e9:.2f} GB", "", "", "1 GB", peak < 1e9


def _drags():
    page = edits.from_table(edits.as_table(as_dataset(*_rows(200, 2_000, 3))))
    with as_covary_runs(), opened_window() as user:
        for view, grips in (
            ("Plane", [("mean", 0), ("end", 0, 0)]),
            ("Profile", [("mean", 1, 2), ("right", 1, 2)]),
        ):
            middles = []
            for key in grips:
                user.store.open(Project.of(edits.with_view(page, shown=view)))
                user.settle()
                plot = user.window.canvas.made[view].plot if view == "Profile" else None
                middles.append(np.median(frame_times(user, user.grip(key, plot))))
            yield within(f"Drag in {view}, 200 × 2,000", float(max(middles)), 0.033)


def wide():
    with tempfile.TemporaryDirectory() as folder:
        yield from _commands(Path(folder))
        yield from _opening(Path(folder))
    yield from _drags()
