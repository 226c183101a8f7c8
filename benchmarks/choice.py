"""Automatic against mclust: which of them finds the clusters that are really there?"""

import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score

from benchmarks.samples import sample, write_csv
from benchmarks.timing import as_covary_runs, versus
from engine import api
from engine.stats.families import FAMILIES
from engine.stats.gaussians import Gaussians

# On standardised columns, as Automatic works.
MCLUST = """
suppressMessages(library(mclust))
for (path in commandArgs(TRUE)) {
  x <- scale(read.csv(path))
  time <- system.time(fit <- Mclust(x, verbose = FALSE))
  cat(time[["elapsed"]], fit$classification, "\\n")
}
"""


def simulated(random, family):
    """2 to 20 columns, 100 to 2,000 rows and 2 to 6 clusters, of which the nearest two overlap."""
    columns, count = int(random.integers(2, 21)), int(random.integers(2, 7))
    rows = int(np.exp(random.uniform(np.log(100), np.log(2000))))
    copies = [{"I": 0, "E": 1, "V": count}[letter] for letter in family.code]
    sizes = np.exp(random.uniform(-0.7, 0.7, (copies[0], 1)))
    logs = random.uniform(-1, 1, (copies[1], columns)) if copies[1] else np.zeros((1, columns))
    variances = sizes * np.exp(logs - logs.mean(axis=1, keepdims=True))
    axes = np.eye(columns)
    if copies[2]:
        axes = np.linalg.qr(random.normal(size=(copies[2], columns, columns)))[0]
    covariances = np.broadcast_to(axes * variances[:, None] @ axes.mT, (count, columns, columns))
    means = random.normal(size=(count, columns))
    apart = np.linalg.norm(means[:, None] - means, axis=-1)[np.triu_indices(count, 1)]
    means *= random.uniform(3, 6) / apart.min()
    weights = random.dirichlet(np.full(count, 4.0)) + 0.03
    return sample(random, Gaussians(weights / weights.sum(), means, covariances), rows)


def tables(seed, count=100):
    random = np.random.default_rng(seed)
    return [simulated(random, FAMILIES[index % len(FAMILIES)]) for index in range(count)]


def by_mclust(paths):
    ran = subprocess.run(["Rscript", "-e", MCLUST, *paths], capture_output=True, check=True)
    lines = [np.array(line.split(), float) for line in ran.stdout.splitlines()]
    return [(line[0], len(set(line[1:])), line[1:]) for line in lines]


def by_covary(path):
    table = api.read_table(path)
    with as_covary_runs():
        start = time.perf_counter()
        saved = api.fit(table, "mixture")
        took = time.perf_counter() - start
    return took, len(saved.model.names), api.predict(saved, table).predicted


def summary(found, truths):
    """The mean time, how often the count is right, and the mean adjusted Rand index."""
    scores = [
        (took, count == len(set(y)), adjusted_rand_score(y, labels))
        for (took, count, labels), y in zip(found, truths, strict=True)
    ]
    return np.mean(scores, axis=0)


def choice():
    """Fresh tables on every run, unless SEED is set."""
    if not shutil.which("Rscript"):
        yield "Automatic: skipped, as R with mclust is not installed", "", "", "", "", None
        return
    cases = tables(json.loads(os.environ.get("SEED", "null")))
    with tempfile.TemporaryDirectory() as folder:
        paths = [write_csv(Path(folder, f"{i}.csv"), x) for i, (x, _) in enumerate(cases)]
        own, peer = (
            summary(found, [y for _, y in cases])
            for found in ([*map(by_covary, paths)], by_mclust(paths))
        )
    yield versus("Automatic on 100 simulated tables, mean time", own[0], peer[0], 2)
    for index, (what, form) in enumerate((("true count found", ".0%"), ("mean ARI", ".3f")), 1):
        cells = format(own[index], form), format(peer[index], form)
        yield f"The same, {what}", *cells, "", "Better", bool(own[index] > peer[index])
