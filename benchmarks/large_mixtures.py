"""The default mixture on large tables."""

import resource
import shutil
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import adjusted_rand_score

from benchmarks.large_tables import assays, images, scored
from benchmarks.samples import labelled, write_csv
from benchmarks.timing import ours, shown, versus
from engine import api
from engine.data.table import Table

GVHD = "data(GvHD, package = 'mclust'); write.csv(GvHD.pos, commandArgs(TRUE), row.names = FALSE)"
MCLUST = """
suppressMessages(library(mclust)); set.seed(1); x <- scale(read.csv(commandArgs(TRUE)))
cat(system.time(Mclust(x, verbose = FALSE))[["elapsed"]])
"""
PEER_LIMIT = 40  # Seconds.


def _table(x):
    return Table.of("rows", {f"x{index}": pl.Series(cells) for index, cells in enumerate(x.T)})


def _fit(table, **options):
    """The time, and the model."""
    found = []
    return ours(lambda: found.append(api.fit(table, "mixture", **options)), 1), found[0]


def _chosen(saved):
    return f"{saved.model.family.code}, K = {len(saved.model.names)}"


def _wide(make, *size):
    x, y = make(np.random.default_rng(0), *size)
    time, saved = _fit(table := _table(x))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    agreement = adjusted_rand_score(y, api.predict(saved, table).predicted)
    work = f"Automatic, {len(x):,} × {x.shape[1]}, {y.max() + 1} groups: {_chosen(saved)}"
    met = time <= 10 and peak <= 1
    return (
        f"{work}, ARI {agreement:.2f}",
        f"{shown(time)}, {peak:.2f} GB",
        "",
        "",
        "10 s, 1 GB",
        met,
    )


def _against_mclust(name, path):
    time, saved = _fit(api.read_table(path))
    try:
        command = ["Rscript", "-e", MCLUST, path]
        peer = float(subprocess.check_output(command, timeout=PEER_LIMIT))
    except subprocess.TimeoutExpired:
        peer = PEER_LIMIT
    work, own, *cells, target, met = versus(f"Automatic, {name}: {_chosen(saved)}", time, peer, 4)
    return work, own, *["more than " * (peer == PEER_LIMIT) + cell for cell in cells], target, met


def _as_long(work, time, other, most):
    return (
        work,
        shown(time),
        shown(other),
        f"{time / other:.1f}× as long",
        f"{most}×",
        time <= most * other,
    )


def automatic():
    for case in ((images, 5_000), (assays, 100, 300)):
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:  # For its own peak memory.
            yield pool.submit(_wide, *case).result()
    table = _table(labelled(1_000_000, 2, 5)[0])
    one, (time, saved) = _fit(table, components=5, covariance="full")[0], _fit(table)
    work = f"Automatic, 1,000,000 × 2, against one family and count: {_chosen(saved)}"
    yield _as_long(work, time, one, 5)
    x = scored(np.random.default_rng(0), 20_000)[0]
    times = (_fit(_table(cells))[0] for cells in (x, labelled(*x.shape, 4)[0]))
    yield _as_long("Automatic, 20,000 × 8 with posteriors, against plain columns", *times, 1.5)
    if not shutil.which("Rscript"):
        yield "Automatic against mclust: skipped, as R is not installed", "", "", "", "", None
        return
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["Rscript", "-e", GVHD, path := Path(folder, "rows.csv")], check=True)
        yield _against_mclust("GvHD, 9,083 × 4", path)
        yield _against_mclust("100,000 × 10", write_csv(path, labelled(100_000, 10, 5)[0]))
