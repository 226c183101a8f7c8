"""Decision boundaries in the plane: exact at any zoom where they have equations."""

import numpy as np

from ..stats.arrays import Flags, Floats, Ints, outer, ratio
from ..stats.gaussians import Gaussians
from ..stats.outcomes import NEVER, Outcomes
from ..stats.quadratics import coefficients, roots, terms
from .fields import grid_terms

GRID_LINES = 96


def curves(outcomes: Outcomes) -> list[Floats]:
    """Where the likeliest outcome changes within the unit disc."""
    return trace(outcomes.gaussians) if outcomes.is_plain else _contours(outcomes)


def _contours(outcomes: Outcomes) -> list[Floats]:
    """Sums of Gaussians meet on no conic, so each outcome's lead over later ones is contoured."""
    from contourpy import contour_generator  # noqa: PLC0415 - not needed at start-up

    gaussians, found = outcomes.gaussians, []
    xs, ys = map(_grid_lines, gaussians.means.T, gaussians.deviations.T)
    weights = np.maximum(coefficients(gaussians), NEVER)
    scores = outcomes.summed(weights @ grid_terms(xs, ys)).reshape(-1, len(ys), len(xs))
    later = scores[-1]
    for index in reversed(range(len(scores) - 1)):
        for line in map(np.asarray, contour_generator(xs, ys, scores[index] - later).lines(0)):
            there = outcomes.summed(weights @ terms(line.T))
            unbeaten = there.argmax(axis=0) >= index
            ends = np.flatnonzero(np.diff(unbeaten, prepend=False, append=False)).reshape(-1, 2)
            found += [line[max(start - 1, 0) : stop + 1] for start, stop in ends]
        later = np.maximum(later, scores[index])
    return found


def _grid_lines(means: Floats, deviations: Floats) -> Floats:
    """Even, with more through any Gaussian that could slip between them."""
    narrow = np.flatnonzero(deviations < 2 / GRID_LINES)[:8]
    through = means[narrow, None] + deviations[narrow, None] * np.linspace(-4, 4, 9)
    return np.unique(np.append(np.linspace(-1, 1, GRID_LINES), through.clip(-1, 1)))


def trace(gaussians: Gaussians) -> list[Floats]:
    """The curves, each (points, 2), where the likeliest class changes within the unit disc."""
    possible = gaussians[gaussians.priors > 0]
    if len(possible) < 2:
        return []
    scores = coefficients(possible)
    first, second = np.triu_indices(len(possible), 1)
    # Between three classes or more, a stretch shorter than the points' spacing could be missed.
    pair, points = _arcs(scores[first] - scores[second], 64 if len(possible) == 2 else 160)
    if len(possible) == 2:
        return list(points.transpose(1, 2, 0))
    return _where_likeliest(points, scores, first[pair], second[pair])


def _arcs(conics: Floats, count: int) -> tuple[Ints, Floats]:
    """The arcs in view: the conic that each belongs to, and its points, (2, arcs, count).

    A conic is turned to its own axes (u, v) and solved for u, between the values of v at which
    it turns back or leaves the view.
    """
    turns, turned = _on_own_axes(ratio(conics, np.abs(conics).max(axis=1, keepdims=True)))
    uu, vv, u, v, constant = turned
    turning = roots(-4 * uu * vv, -4 * uu * v, u * u - 4 * uu * constant)
    leaving = [roots(vv, v, constant + uu + side * u) for side in (-1, 1)]
    ends = np.full((2, len(conics)), [[-1.0], [1.0]])
    breaks = np.vstack([ends, turning, *leaving])
    breaks = np.sort(np.where(np.isnan(breaks), 1, breaks).clip(-1, 1), axis=0)
    lengths = np.diff(breaks, axis=0)
    middles = breaks[:-1] + lengths / 2
    in_view = np.abs(roots(uu, u, (vv * middles + v) * middles + constant)) <= 1
    branch, stretch, conic = np.nonzero(in_view & (lengths > 0))

    along = (1 - np.cos(np.linspace(0, np.pi, count))) / 2  # Dense at the ends, where it turns.
    vs = breaks[stretch, conic, None] + lengths[stretch, conic, None] * along
    uu, vv, u, v, constant = turned[:, conic, None]
    us = roots(uu, u, (vv * vs + v) * vs + constant)[branch, np.arange(len(conic))]
    # Rounding can lose the double root at a turning point.
    us = np.where(np.isnan(us), -u / np.where(uu == 0, np.inf, 2 * uu), us)
    axes = turns[conic].transpose(1, 2, 0)[..., None]
    return conic, axes[:, 0] * us + axes[:, 1] * vs


def _on_own_axes(conics: Floats) -> tuple[Floats, Floats]:
    """Each conic's axes, and on them its coefficients of u², v², u, v and 1.

    It is most curved along u; a straight line has u as its normal.
    """
    linear = conics[:, 1:3]
    square = conics[:, [3, 4, 4, 5]].reshape(-1, 2, 2) * np.array([[1, 0.5], [0.5, 1]])
    straight = np.abs(square).max(axis=(1, 2)) <= 1e-10 * np.abs(linear).max(axis=1)
    values, turns = np.linalg.eigh(np.where(straight[:, None, None], outer(linear), square))
    swap = np.abs(values[:, 1]) > np.abs(values[:, 0])
    values[swap], turns[swap] = values[swap, ::-1], turns[swap][..., ::-1]
    values[straight] = 0
    return turns, np.vstack([values.T, (linear[:, None] @ turns)[:, 0].T, conics[:, 0]])


def _where_likeliest(points: Floats, scores: Floats, first: Ints, second: Ints) -> list[Floats]:
    """Cut away the parts of each pair's arcs where a third class beats both."""

    def unbeaten(at: Floats, arcs: Ints) -> Flags:
        values = (scores @ terms(at.reshape(2, -1))).reshape(len(scores), *at.shape[1:])
        each = np.arange(len(arcs))
        own = np.maximum(values[first[arcs], each], values[second[arcs], each])
        wins: Flags = own >= values.max(axis=0)
        return wins

    kept = unbeaten(points, np.arange(points.shape[1]))
    # Each run of kept points starts and stops at a change; carry both ends on to the junction.
    arcs, changes = np.nonzero(np.diff(kept, prepend=False, append=False))
    stops = np.arange(len(arcs)) % 2
    inside = points[:, arcs, changes - stops, None]
    outside = points[:, arcs, (changes - 1 + stops).clip(0, points.shape[2] - 1), None]
    between = inside + (outside - inside) * np.linspace(0, 1, 24)
    junctions = between[:, np.arange(len(arcs)), unbeaten(between, arcs).sum(axis=1).clip(0, 23)].T
    runs = zip(arcs[::2], changes[::2], changes[1::2], junctions[::2], junctions[1::2], strict=True)
    return [
        np.concatenate([[head], points[:, arc, start:stop:2].T, [tail]])
        for arc, start, stop, head, tail in runs
    ]
