"""Rows with gaps, against the same rows complete."""

from functools import partial

import numpy as np

from benchmarks.samples import as_dataset, labelled, random_mixture, sample
from benchmarks.timing import ours, shown, within
from engine.kinds.mixture import MIXTURE
from engine.models.em import em_step
from engine.models.mixture_data import prepare
from engine.models.starts import seeded
from engine.stats.families import VVV


def _with_gaps(x, share):
    return np.where(np.random.default_rng(0).random(x.shape) < share, np.nan, x)


def _iteration(x, components):
    problem = prepare(as_dataset(x), VVV.shape, MIXTURE).problem(components, VVV)
    start = seeded(problem, components, 1, np.random.default_rng(0))
    em_step(problem, start)  # The rows are grouped by their gaps once, on the first pass.
    return ours(partial(em_step, problem, start), 9)


def gaps():
    x, _ = labelled(200_000, 10, 8)
    complete, own = _iteration(x, 8), _iteration(_with_gaps(x, 0.1), 8)
    work = "EM iteration, 200,000 × 10, K = 8, with 10% missing, against the complete rows"
    yield (
        work,
        shown(own),
        shown(complete),
        f"{own / complete:.1f}× as long",
        "4×",
        own <= 4 * complete,
    )

    random = np.random.default_rng(0)
    truth = random_mixture(random, 3, 100)
    rows = as_dataset(_with_gaps(sample(random, truth, 20_000)[0], 0.3))
    yield within(
        "Scoring 20,000 × 100, K = 3, with 30% missing",
        ours(partial(truth.scores, rows.x, None)),
        5,
    )
