"""Makers of tables and models, and slow reference formulas, for all the tests."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import softmax
from scipy.stats import multivariate_normal

from engine.analysis.scoring import read_for
from engine.data.table import Table
from engine.files.reading.tables import read_table
from engine.files.stored.examples import RESOURCES, examples
from engine.kinds import KINDS
from engine.kinds.defaults import default_settings
from engine.models.settings import FitOptions, MixtureSettings
from engine.project.page import Page, TableSource
from engine.project.results import Results
from engine.stats.gaussians import Gaussians

DATA = RESOURCES / "data"
SAMPLES = Path(__file__).parent / "samples"


def load(path):
    return read_table(path).table


def example(key):
    return Results(examples()[key].load().page)


def table_of(x, y=None):
    """From (rows, columns), with columns c0, c1, … and any labels in "y"."""
    x = np.asarray(x, float).reshape(len(x), -1)
    cells = {f"c{index}": pl.Series(values, nan_to_null=True) for index, values in enumerate(x.T)}
    return Table.of("test", cells | ({} if y is None else {"y": [str(label) for label in y]}))


def fit(table, kind, label=None, columns=None, mixture=MixtureSettings(), missing="use", **options):
    label = label or ("y" if "y" in table and kind != "mixture" else None)
    settings, _ = default_settings(table, KINDS[kind], label, columns)
    settings = replace(settings, rows=replace(settings.rows, missing=missing))
    return fit_table(table, replace(settings, options=FitOptions(**options), mixture=mixture))


def fit_table(table, settings):
    results = Results(Page(TableSource(table), settings))
    return replace(results.fit, notes=results.data.notes + results.fit.notes)


def posteriors(model, table):
    """(rows, classes), as scikit-learn gives them."""
    return model.posteriors(read_for(model, table))[0].T


def random_gaussians(random, classes, columns, spread=2.0):
    roots = random.normal(size=(classes, columns, columns)) * 0.6 + np.eye(columns)
    return Gaussians(
        random.dirichlet(np.full(classes, 5.0)),
        random.normal(0, spread, (classes, columns)),
        roots @ roots.mT + 0.1 * np.eye(columns),
    )


def random_rows(random, truth, rows):
    y = random.permutation(np.resize(np.arange(len(truth)), rows))
    noise = random.normal(size=(rows, truth.dimension, 1))
    return truth.means[y] + (np.linalg.cholesky(truth.covariances)[y] @ noise)[..., 0], y


def naive_log_joint(gaussians, x):
    """(rows, classes), by SciPy."""
    parts = zip(gaussians.priors, gaussians.means, gaussians.covariances, strict=True)
    return np.column_stack([np.log(p) + multivariate_normal(m, c).logpdf(x) for p, m, c in parts])


def naive_posteriors(gaussians, x):
    return softmax(naive_log_joint(gaussians, x), axis=1)
