"""Samples for the bootstrap, in batches that EM takes as one: resampled rows, or simulated ones."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .. import progress
from ..messages import InputError
from ..stats.arrays import Floats, Ints
from ..stats.blocks import BLOCK_CELLS
from ..stats.gaussians import Gaussians
from .answers import Indicators, MixedGaussians
from .e_step import Samples
from .em import EMProblem
from .noise import Noise
from .starts import Random
from .whitened import WhitenedData

SAMPLES = 999
MOST_SECONDS = 1_800
Batch = tuple[EMProblem, int]  # With the number of samples in it.


def require_time(seconds: float, work: str) -> None:
    if seconds > MOST_SECONDS:
        hours = seconds / 3_600
        span = f"about {hours:,.0f} hours" if hours >= 1.5 else "about an hour"
        raise InputError(f"{work} would take {span}. Use fewer rows, columns or components.")


def step_seconds(whitened: WhitenedData, rows: int, components: int) -> float:
    """Roughly, of one step of EM on one sample."""
    per_row = (8 + _width(whitened) / 3) * (4 if whitened.has_hidden_cells else 1)
    return 1e-9 * components * (rows * per_row + 3_000 + len(whitened.x) ** 3)


def _width(whitened: WhitenedData) -> int:
    """How many numbers the E-step reads for each row."""
    columns, answers = len(whitened.x), whitened.answers
    squares = columns * (columns + 1) // 2 if whitened.shape == "full" else columns
    return 1 + columns + squares + (int(answers.matrix.shape[1]) if answers else 0)


def _sizes(samples: int, cells_each: int) -> Iterator[int]:
    """Of batches that stay in cache."""
    most = max(BLOCK_CELLS // cells_each, 1)
    for done in range(0, samples, most):
        progress.report(done / samples)
        yield min(most, samples - done)


def resampled(problem: EMProblem, components: int, samples: int, random: Random) -> Iterator[Batch]:
    """Rows drawn with replacement. Only their counts change, so all keep their gaps and limits."""
    whitened = problem.whitened
    columns, rows = whitened.x.shape
    for size in _sizes(samples, (rows + columns**2) * (components + 2)):
        if whitened.counts is None:
            drawn = random.integers(rows, size=(size, rows)) + rows * np.arange(size)[:, None]
            counts = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(size, rows)
        else:
            chances = whitened.counts / whitened.counts.sum()
            counts = random.multinomial(len(whitened), chances, size)
        yield replace(problem, samples=Samples(counts.astype(float))), size


def simulated(
    problem: EMProblem, truth: Gaussians, box: Noise | None, samples: int, random: Random
) -> Iterator[Batch]:
    """Rows drawn from `truth`, with the gaps and limits of the real ones, which each count once.

    Which cells are hidden differs between samples with limits, so such rows come one sample at
    a time, as do those with gaps.
    """
    real = problem.whitened
    cells = BLOCK_CELLS if real.has_hidden_cells else len(real) * (_width(real) + len(truth))
    limits = None if real.sides is None else [_limits(real.x, real.sides, s) for s in (-1, 1)]
    for size in _sizes(samples, cells):
        # One past the last component is noise.
        edges = np.cumsum(truth.priors)[: None if box else -1]
        sources = np.searchsorted(edges, random.random((size, len(real))))
        x, answers = _numbers(real, truth, box, sources, random), real.answers
        hits = None
        if answers and isinstance(truth, MixedGaussians):
            hits = _answers(answers, truth.phi, sources, random)
        if size > 1:
            yield replace(problem, samples=real.samples_of(x, hits)), size
            continue
        own, sides = np.where(np.isnan(real.x), np.nan, x[0]), None
        if limits:
            sides = (own > limits[1]).astype(np.int8) - (own < limits[0])
            own = own.clip(*limits)
        if answers and hits is not None:
            answers = replace(answers, matrix=hits[0])
        one = replace(real, x=own, sides=sides, answers=answers)
        if box and limits:
            one = one.with_noise(box.log_widths, np.zeros(len(real), bool))
        yield replace(problem, whitened=one), 1


def _numbers(
    real: WhitenedData, truth: Gaussians, box: Noise | None, sources: Ints, random: Random
) -> Floats:
    """(samples, columns, rows)."""
    normal = random.standard_normal((truth.dimension, sources.size))
    x = np.empty_like(normal)
    for index in range(len(truth) + bool(box)):
        own = np.flatnonzero(sources == index)
        if box and index == len(truth):
            inside = random.uniform(box.low, box.high, (len(own), len(x)))
            x[:, own] = real.to_unit @ (inside - real.centre).T
        else:
            x[:, own] = truth.roots[index] @ normal.take(own, axis=1) + truth.means[index, :, None]
    return x.reshape(len(x), *sources.shape).swapaxes(0, 1)


def _answers(real: Indicators, phi: Floats, sources: Ints, random: Random) -> Floats:
    """(samples, rows, indicators). A question that a real row skipped is skipped here too."""
    asked = real.matrix[:, phi.shape[1] :]
    asked = asked if isinstance(asked, np.ndarray) else asked.toarray()
    with_noise = np.vstack([phi, real.normalised(np.ones_like(phi[:1]))])
    parts = []
    for column, given in zip(real.probabilities(with_noise), asked.T, strict=True):
        edges = np.cumsum(column.phi, axis=1)[sources, :-1]
        levels = (random.random((*sources.shape, 1)) > edges).sum(axis=-1, keepdims=True)
        parts.append((levels == np.arange(column.phi.shape[1])) * given[:, None])
    return np.concatenate([*parts, np.broadcast_to(asked, (len(sources), *asked.shape))], axis=-1)


def _limits(x: Floats, sides: Ints, side: int) -> Floats:
    """Each cell's limit on one side: its own, or else the nearest that its column shows there."""
    limits = np.empty_like(x)
    for index, cells in enumerate(side * x):
        known = np.append(np.unique(cells[sides[index] == side]), np.inf)
        limits[index] = known[np.searchsorted(known, cells).clip(max=len(known) - 1)]
    return side * limits
