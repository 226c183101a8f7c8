"""What a step of undo costs in memory."""

import gc
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.timing import as_covary_runs
from benchmarks.window import opened_window
from engine import api
from engine.project import edits, rows
from engine.project.page import Project

STEPS = 40


def _resident():
    """In megabytes. Linux only."""
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6


def undo():
    random = np.random.default_rng()
    y = random.integers(3, size=1_000_000)
    cells = {f"x{index}": (random.normal(size=len(y)) + y).round(5) for index in range(5)}
    frame = pl.DataFrame(cells | {"class": pl.Series(["a", "b", "c"]).gather(y)})
    with tempfile.TemporaryDirectory() as folder, as_covary_runs(), opened_window() as user:
        frame.write_csv(path := Path(folder, "rows.csv"))
        page = edits.with_source(edits.from_table(api.read_table(path)), unlocked=True)
        user.store.open(Project.of(page))
        sizes = []
        for _ in range(10 + STEPS):  # The first few fill the cache of answers.
            user.store.apply("Delete", rows.erase(user.page, random.integers(900_000, size=1)))
            user.settle()
            sizes.append(_resident())
    each = np.polyfit(np.arange(STEPS), sizes[10:], 1)[0]
    work = "Memory for each step of undo, deleting rows one by one from 1,000,000 × 6"
    yield work, f"{each:.1f} MB", "", "", "1 MB", bool(each < 1)
