"""Quantities on a grid, ready to be drawn."""

from dataclasses import dataclass

import numpy as np

from ..cached import cached_property
from ..jobs import job
from ..stats.arrays import Floats, Ints, ratio
from ..stats.bayes import apply_bayes, to_posteriors
from ..stats.blocks import sum_blocks
from ..stats.families import VVV
from ..stats.gaussians import Gaussians
from ..stats.moments import Moments
from ..stats.quadratics import coefficients, terms

Box = tuple[tuple[float, float], ...]  # The lowest and highest value of each coordinate.


@dataclass(frozen=True, eq=False)
class Points:
    """Rows in drawn coordinates."""

    at: Floats  # (coordinates, rows), with NaN where a row lacks one.
    classes: Ints  # −1 for none.
    class_count: int

    @cached_property
    def has_gaps(self) -> bool:
        return bool(np.isnan(self.at.sum()))


def grid(xs: Floats, ys: Floats) -> Floats:
    return np.array([np.tile(xs, len(ys)), np.repeat(ys, len(xs))])


def posterior_field(gaussians: Gaussians, grid_terms: Floats) -> Floats:
    """(classes, cells), for shading. `grid_terms` is `quadratics.terms` of the cells."""
    weights = np.maximum(coefficients(gaussians), -1e30)
    scores = ((weights - weights[gaussians.priors.argmax()]) @ grid_terms).clip(-1e30, 1e30)
    field = scores.astype(np.float32)
    apply_bayes(field, floor=-20)
    return np.asarray(field)


def grid_terms(xs: Floats, ys: Floats) -> Floats:
    return terms(grid(xs, ys))


@job("Drawing", lambda points, *_: 12 * len(points.classes))
def count_cells(points: Points, box: Box, shape: tuple[int, ...]) -> Floats:
    """A histogram, (classes + 1, *shape), whose first layer holds the rows without a class.

    Each axis has one more cell at either end, for whatever lies beyond the box.
    """
    layers = points.class_count + 1
    padded = [size + 2 for size in shape]
    cells = layers * int(np.prod(padded))

    def count(rows: slice) -> Floats:
        index = points.classes[rows].astype(np.intp) + 1
        for values, (low, high), size in zip(points.at[:, rows], box, shape, strict=True):
            place = (values - low) * (size / (high - low)) + 1
            index *= size + 2
            index += np.fmin(np.fmax(place, 0, out=place), size + 1, out=place).astype(np.intp)
        index = index[~np.isnan(points.at[:, rows]).any(axis=0)] if points.has_gaps else index
        return np.bincount(index, minlength=cells).astype(np.float32)

    return sum_blocks(count, len(points.classes), 0).reshape(layers, *padded)


def histogram(counts: Floats, width: float, weighted: bool) -> Floats:
    """Bar heights to set beside `curves`, from the `count_cells` of one column."""
    totals = counts.sum(axis=None if weighted else 1, keepdims=True, dtype=float)
    return ratio(counts[:, 1:-1], totals * width)


def curves(gaussians: Gaussians, xs: Floats, weighted: bool) -> Floats:
    """(classes, xs): one-column densities, times the priors if `weighted`."""
    heights = np.exp(gaussians.log_densities(xs[None]))
    return heights * gaussians.priors[:, None] if weighted else heights


def posterior_curves(gaussians: Gaussians, xs: Floats) -> Floats:
    return to_posteriors(gaussians.scores(xs[None]))


def posteriors_at(gaussians: Gaussians, place: Floats) -> Floats:
    return to_posteriors(gaussians.scores(place[:, None]))[:, 0]


def normals(means: Floats, deviations: Floats) -> Gaussians:
    return Gaussians(np.ones(len(means)), means[:, None], deviations[:, None, None] ** 2)


def best_normal(moments: Moments) -> Floats:
    """The μ and σ of the maximum, for one column in one class."""
    best = VVV.estimate(moments)
    return np.array([best.means[0, 0], best.deviations[0, 0]])


def likelihood_surface(
    moments: Moments, means: tuple[float, float], deviations: tuple[float, float]
) -> tuple[Floats, list[Floats]]:
    """Over (μ, σ): how close a normal is to the best, from 0 to 1, and contour lines of that."""
    from contourpy import contour_generator  # noqa: PLC0415 - not needed at start-up

    xs, ys = np.linspace(*means, 64), np.linspace(*deviations, 64)
    values = moments.log_densities(normals(*grid(xs, ys))).reshape(len(ys), len(xs))
    best = moments.log_densities(VVV.estimate(moments))[0]
    shortfall = np.sqrt(np.maximum(best - values, 0) / moments.counts[0])
    tracer = contour_generator(xs, ys, shortfall)
    levels = 0.1, 0.2, 0.35, 0.5, 0.75, 1
    lines = [np.asarray(line) for level in levels for line in tracer.lines(level)]
    return np.exp(-2.5 * shortfall), lines
