"""The bootstrap for mixtures: its speed against mclust's, and by simulation whether it is right."""

import shutil
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import brentq
from scipy.stats import norm

from benchmarks.samples import as_dataset, sample, write_csv
from benchmarks.timing import as_covary_runs, versus
from engine.analysis.doubt import cutoff_intervals
from engine.kinds.mixture import MIXTURE
from engine.models.decision import Decision
from engine.models.likelihood_ratio import ratio_test, ratio_tests
from engine.models.mixture import fit_mixture
from engine.models.mixture_data import prepare
from engine.models.refits import interval, refit
from engine.stats.families import VVV
from engine.stats.gaussians import Gaussians

MCLUST = """
suppressMessages(library(mclust))
x <- read.csv(commandArgs(TRUE)[1])
count <- as.integer(commandArgs(TRUE)[2])
cpu <- function(work) sum(system.time(work)[1:2])
fit <- Mclust(x, count, "VVV", verbose = FALSE)
# With a level of 0.999 it goes on to one past the count, as Covary does.
cat(cpu(mclustBootstrapLRT(x, "VVV", nboot = 999, level = 0.999, maxG = count, verbose = FALSE)),
    cpu(MclustBootstrap(fit, nboot = 999, verbose = FALSE)))
"""
ROWS_A_CLASS = 200


def separated(count, columns):
    """Neighbours lie about five standard deviations apart."""
    means = np.arange(count)[:, None] * np.full(columns, 5.5 / np.sqrt(columns))
    covariances = np.linspace(1, 1.5, count)[:, None, None] * np.eye(columns)
    return Gaussians(np.full(count, 1 / count), means, covariances)


def fitted(x, count):
    return fit_mixture(prepare(as_dataset(x), "full", MIXTURE), count, VVV, 0)


def cpu(work):
    with as_covary_runs():
        start = time.process_time()
        work()
        return time.process_time() - start


def speed():
    """In CPU time, from the fit, with 999 samples."""
    if not shutil.which("Rscript"):
        return
    for count, columns in (2, 2), (3, 4):
        x = sample(np.random.default_rng(0), separated(count, columns), ROWS_A_CLASS * count)[0]
        with tempfile.TemporaryDirectory() as folder:
            write_csv(path := Path(folder) / "rows.csv", x)
            command = ["Rscript", "-e", MCLUST, str(path), str(count)]
            test, intervals = map(float, subprocess.check_output(command).split())
        # As in the window, the fit comes with those that BIC compared it to.
        fit = replace(fitted(x, count), compared=tuple(fitted(x, k) for k in range(1, count)))
        size = f"{len(x)} × {columns}, {count} components"
        yield versus(f"Bootstrap test, {size}", cpu(lambda f=fit: ratio_tests(f, 0)), test, 4)
        yield versus(f"Intervals, {size}", cpu(lambda f=fit: refit(f, 0)), intervals, 2)


def rate(work, hits, low, high):
    share = np.mean(hits)
    own = f"{share:.1%} of {len(hits):,} tables"
    return work, own, "", "", f"{low:.0%} to {high:.0%}", bool(low <= share <= high)


def fits(truth, tables):
    random = np.random.default_rng(1)
    for _ in range(tables):
        yield fitted(sample(random, truth, ROWS_A_CLASS * len(truth))[0], len(truth))


def coverage(tables=500, samples=399):
    truth = separated(2, 1)
    means, deviations = truth.means[:, 0], truth.deviations[:, 0]
    cutoff = brentq(lambda x: np.diff(norm.logpdf(x, means, deviations))[0], *means)
    hits = {"weights": [], "means": [], "the cut-off": []}
    with as_covary_runs():
        for seed, fit in enumerate(fits(truth, tables)):
            refits = refit(fit, seed, samples)
            middle = next(c for c in cutoff_intervals(refits, Decision()) if c.winners == (0, 1))
            ends = map(interval, (refits.gaussians.priors, refits.gaussians.means[..., 0]))
            for found, (low, high), real in zip(
                hits.values(), (*ends, middle.ends), (truth.priors, means, cutoff), strict=True
            ):
                found.append((low <= real) & (real <= high))
    for name, found in hits.items():
        yield rate(f"95% intervals cover {name}", found, 0.92, 0.97)


def level(tables=600, samples=39):
    """With 39 samples, p ≤ 0.05 is still a test of exactly that level."""
    with as_covary_runs():
        rejected = [
            ratio_test(fit, 3, seed, samples).p_value <= 0.05
            for seed, fit in enumerate(fits(separated(2, 2), tables))
        ]
    yield rate("The bootstrap test rejects a true count of 2", rejected, 0.03, 0.07)
