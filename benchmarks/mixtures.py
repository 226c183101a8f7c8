"""EM against scikit-learn and mclust."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.mixture import GaussianMixture

from benchmarks.samples import as_dataset, labelled, random_mixture, sample, write_csv
from benchmarks.timing import as_covary_runs, ours, seconds, versus
from engine import api
from engine.data.table import Table
from engine.kinds.mixture import MIXTURE
from engine.models.em import em_step
from engine.models.mixture import fit_mixture
from engine.models.mixture_data import prepare
from engine.models.starts import seeded
from engine.stats.families import FAMILIES

PLAIN = [family for family in FAMILIES if family.is_plain]
NEAREST = dict(zip(PLAIN, ["full", "tied", "diag", "diag", "spherical", "spherical"], strict=True))

MCLUST = """
suppressMessages(library(mclust)); data(GvHD); set.seed(1)
models <- c("VVV", "EEE", "VVI", "EEI", "VII", "EII")
time <- system.time(bic <- mclustBIC(GvHD.pos, G = 1:9, modelNames = models, verbose = FALSE))
cat(time[["elapsed"]], "\\n", format(-bic[, ], digits = 12), "\\n", as.matrix(GvHD.pos), "\\n")
"""


def _iteration(rows, columns, components, family, target):
    x, _ = labelled(rows, columns, components)
    problem = prepare(as_dataset(x), family.shape, MIXTURE).problem(components, family)
    start, count = (
        seeded(problem, components, 1, np.random.default_rng(0)),
        300 if rows < 10_000 else 4,
    )

    def iterate():
        here = start
        for _ in range(count):
            here = em_step(problem, here).there

    def peer(iterations):
        options = {"covariance_type": NEAREST[family], "init_params": "random_from_data"}
        GaussianMixture(components, tol=0, max_iter=iterations, random_state=0, **options).fit(x)

    # The difference leaves out the peer's set-up and its closing E-step.
    each = (seconds(partial(peer, count + 1)) - seconds(partial(peer, 1))) / count
    work = f"EM iteration, {rows:,} × {columns}, K = {components}, {str(family).lower()}"
    return versus(work, ours(iterate, 5) / count, each, target)


def iterations():
    for *size, target in (
        (1_000_000, 2, 5, 25),
        (200_000, 10, 8, 12),
        (50_000, 50, 10, 4),
        (1_000, 2, 3, 2),
    ):
        yield _iteration(*size, PLAIN[0], target)
    for family in PLAIN[1:]:
        yield _iteration(200_000, 10, 8, family, 4)


def _from_truth(x, truth):
    """The log-likelihood per row that plain EM reaches from the true parameters."""
    start = {
        "weights_init": truth.priors,
        "means_init": truth.means,
        "precisions_init": np.linalg.inv(truth.covariances),
    }
    return (
        GaussianMixture(len(truth), tol=1e-8, max_iter=5000, reg_covar=0, **start).fit(x).score(x)
    )


def _fit(x, components):
    table = Table.of("rows", {f"x{index}": pl.Series(cells) for index, cells in enumerate(x.T)})
    return api.fit(table, "mixture", components=components, covariance="full")


def _timed(work):
    answers = []
    return seconds(lambda: answers.append(work()), 1), answers[0]


def search():
    """Fresh mixtures on every run, unless SEED is set."""
    random = np.random.default_rng(json.loads(os.environ.get("SEED", "null")))
    for columns, count in ((2, 100), (5, 30), (10, 30)):
        times, reached = np.zeros(2), np.zeros(2, int)
        for _ in range(count):
            truth = random_mixture(random, int(random.integers(3, 9)), columns)
            x, _ = sample(random, truth, 2_000)
            with as_covary_runs():
                own_time, own = _timed(partial(_fit, x, len(truth)))
            peer_time, peer = _timed(
                partial(GaussianMixture(len(truth), n_init=10, tol=1e-6).fit, x)
            )
            times += own_time / count, peer_time / count
            reached += (
                np.array([own.figures["log_likelihood"] / 2_000, peer.score(x)])
                > _from_truth(x, truth) - 1e-3
            )
        work = f"Search, 2,000 × {columns}, {count} mixtures; optimum reached on {reached[0]}"
        work += f" (peer: {reached[1]})"
        *cells, fast = versus(work, *times, 10)
        met = bool(fast and reached[0] >= 0.95 * count)
        yield (*cells, met) if columns == 2 else (*cells[:-1], "", None)


def large():
    x, _ = labelled(1_000_000, 2, 5)
    with tempfile.TemporaryDirectory() as folder:
        data, model = write_csv(Path(folder, "rows.csv"), x), Path(folder, "model.json")
        command = [
            sys.executable,
            "main.py",
            "fit",
            data,
            "--model",
            "mixture",
            "--components",
            "5",
            "-o",
            model,
        ]
        own = seconds(partial(subprocess.run, command, check=True))
        likelihood = json.loads(model.read_bytes())["fit"]["log_likelihood"] / len(x)
    peer_time, peer = _timed(
        partial(GaussianMixture(5, tol=1e-7, max_iter=2000, random_state=0).fit, x)
    )
    lead = likelihood - peer.score(x)
    *cells, fast = versus(
        f"`covary fit`, 1,000,000 × 2, K = 5; {lead:+.1e} per row against the peer",
        own,
        peer_time,
        10,
    )
    yield *cells, bool(fast and lead >= 0)

    random, found, times = np.random.default_rng(), 0, []
    for _ in range(10):
        truth = random_mixture(random, 4, 2)
        # Just outside the others: 3.5 to 5 deviations from the nearest.
        spots = random.uniform(-12, 12, (2, 500))
        rare = spots[:, np.abs(truth.distances(spots).min(axis=0) ** 0.5 - 4.25).argmin()]
        x = random.permutation(
            np.vstack([sample(random, truth, 995_000)[0], random.normal(rare, 0.4, (5_000, 2))])
        )
        with as_covary_runs():
            time, fit = _timed(partial(_fit, x, 5))
        found += np.linalg.norm(fit.model.gaussians.means - rare, axis=1).min() < 0.2
        times.append(time)
    yield (
        "A 0.5% component among 1,000,000 rows",
        f"found in {found} of 10; {np.median(times):.2f} s",
        "",
        "",
        "10 of 10",
        bool(found == 10),
    )


def bic():
    """Needs R with mclust, which also brings the data (Brinkman et al., 2007)."""
    ran = shutil.which("Rscript") and subprocess.run(
        ["Rscript", "-e", MCLUST], capture_output=True, text=True, check=False
    )
    if not ran or ran.returncode:
        yield "BIC grid: skipped, as R with mclust is not installed", "", "", "", "", None
        return
    (peer_time,), peer, cells = (np.array(line.split(), float) for line in ran.stdout.splitlines())
    data, fits = as_dataset(cells.reshape(4, -1).T), []

    def grid():
        rows = {shape: prepare(data, shape, MIXTURE) for shape in {s.shape for s in PLAIN}}
        cells = [(family, count) for family in PLAIN for count in range(1, 10)]
        with ThreadPoolExecutor(2) as pool:  # As the window's worker does.
            fits[:] = pool.map(
                lambda cell: fit_mixture(rows[cell[0].shape], cell[1], cell[0], 0), cells
            )

    own = ours(grid)
    as_good = sum(
        fit.bic <= value + 0.02 and not fit.collapsed for fit, value in zip(fits, peer, strict=True)
    )
    *row, fast = versus(
        f"BIC grid on GvHD against mclust; as likely or better in {as_good} of 54 cells",
        own,
        peer_time,
        2,
    )
    yield *row, bool(fast and as_good == 54)
