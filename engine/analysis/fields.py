"""Quantities on a grid, ready to be drawn."""

from dataclasses import dataclass

import numpy as np

from ..cached import cached_property
from ..jobs import job
from ..stats.arrays import Flags, Floats, Ints, ratio
from ..stats.bayes import apply_bayes
from ..stats.blocks import sum_blocks
from ..stats.gaussians import Gaussians
from ..stats.outcomes import NEVER, Outcomes
from ..stats.quadratics import coefficients, terms

Box = tuple[tuple[float, float], ...]  # The lowest and highest value of each coordinate.


@dataclass(frozen=True, eq=False)
class Points:
    """Rows in drawn coordinates."""

    at: Floats  # (coordinates, rows), with NaN where a row lacks one.
    classes: Ints  # −1 for none.
    class_count: int
    sides: Ints | None = None  # Shaped like `at`; see `Dataset`.
    counts: Floats | None = None
    labelled: Flags | None = None  # If the other rows' classes are only the model's guess.

    @cached_property
    def margins(self) -> tuple[bool, bool]:
        """In the plane: whether any row lacks only its x, and whether any lacks only its y."""
        no_x, no_y = np.isnan(self.at[[0, -1]])
        return bool((no_x & ~no_y).any()), bool((no_y & ~no_x).any())

    @cached_property
    def censored(self) -> Ints:
        if self.sides is None:
            return np.empty(0, np.intp)
        return np.flatnonzero(self.sides.any(axis=0) & ~np.isnan(self.at).all(axis=0))

    @cached_property
    def frequencies(self) -> Floats | None:
        """The counts, if they do more than leave rows out."""
        return self.counts if self.counts is not None and self.counts.max(initial=0) > 1 else None


def in_margins(places: Floats, margins: Floats) -> Floats:
    """For (rows, 2): a row that lacks one coordinate takes that of the margin."""
    lacks = np.isnan(places)
    return np.where(lacks & ~lacks[:, ::-1], margins, places)


def grid(xs: Floats, ys: Floats) -> Floats:
    return np.array([np.tile(xs, len(ys)), np.repeat(ys, len(xs))])


def posterior_field(outcomes: Outcomes, grid_terms: Floats) -> Floats:
    """(outcomes, cells), for shading. `grid_terms` is `quadratics.terms` of the cells."""
    gaussians = outcomes.gaussians
    weights = np.maximum(coefficients(gaussians), NEVER)
    if outcomes.is_plain:
        scores = ((weights - weights[gaussians.priors.argmax()]) @ grid_terms).clip(-1e30, 1e30)
    else:
        scores = outcomes.summed((weights @ grid_terms).clip(NEVER).astype(np.float32))
    field = scores.astype(np.float32)
    apply_bayes(field, floor=-20)
    return np.asarray(field)


def grid_terms(xs: Floats, ys: Floats) -> Floats:
    return terms(grid(xs, ys))


@job("Drawing", lambda points, *_: 12 * len(points.classes))
def count_cells(points: Points, box: Box, shape: tuple[int, ...]) -> Floats:
    """A histogram, (classes + 1, *shape), whose first layer holds the rows without a class.

    Each axis has one more cell at either end: the first for gaps, and the last for whatever lies
    beyond the box. With one column, a censored row lies beyond: it has no place in a histogram.
    """
    layers = points.class_count + 1
    padded = [size + 2 for size in shape]
    cells = layers * int(np.prod(padded))

    def count(rows: slice) -> Floats:
        index = points.classes[rows].astype(np.intp) + 1
        for values, (low, high), size in zip(points.at[:, rows], box, shape, strict=True):
            place = (values - low) * (size / (high - low)) + 1
            place[place < 1] = size + 1
            if points.sides is not None and len(shape) == 1:
                place += (size + 1) * np.abs(points.sides[0, rows], dtype=float)
            index *= size + 2
            index += np.fmax(np.minimum(place, size + 1, out=place), 0, out=place).astype(np.intp)
        weights = None if points.counts is None else points.counts[rows]
        return np.bincount(index, weights, cells).astype(np.float32)

    return sum_blocks(count, len(points.classes), 0).reshape(layers, *padded)


def histogram(counts: Floats, width: float, weighted: bool) -> Floats:
    """Bar heights to set beside `curves`, from the `count_cells` of one column."""
    totals = counts[:, 1:].sum(axis=None if weighted else 1, keepdims=True, dtype=float)
    return ratio(counts[:, 1:-1], totals * width)


def curves(gaussians: Gaussians, xs: Floats, weighted: bool) -> Floats:
    """(classes, xs): one-column densities, times the priors if `weighted`."""
    heights = np.exp(gaussians.log_densities(xs[None]))
    return heights * gaussians.priors[:, None] if weighted else heights


def posteriors_at(outcomes: Outcomes, place: Floats) -> Floats:
    return outcomes.posteriors(place[:, None])[:, 0]


def normals(means: Floats, deviations: Floats) -> Gaussians:
    return Gaussians(np.ones(len(means)), means[:, None], deviations[:, None, None] ** 2)
