"""Decision boundaries in the plane, traced from their equations so they are exact at any zoom."""

import numpy as np

from engine.stats.arrays import Flags, Floats, Ints
from engine.stats.gaussians import Gaussians
from engine.stats.quadratics import coefficients, roots, terms


def trace(gaussians: Gaussians) -> list[Floats]:
    """The curves, each (points, 2), where the likeliest class changes within the unit disc."""
    possible = gaussians[gaussians.priors > 0]
    if len(possible) < 2:
        return []
    scores = coefficients(possible)
    first, second = np.triu_indices(len(possible), 1)
    arcs = _conics(scores[first] - scores[second], 64 if len(possible) <= 4 else 32)
    drawn = np.isfinite(arcs[..., 0]).all(axis=0) & (
        np.abs(arcs[..., arcs.shape[-1] // 2]) <= 1.5
    ).all(axis=0)
    pair = np.nonzero(drawn)[0]
    points = arcs[:, drawn]  # (2, arcs, points)
    if len(possible) == 2:
        return list(points.transpose(1, 2, 0))
    return _where_likeliest(points, scores, first[pair], second[pair])


def _conics(conics: Floats, count: int) -> Floats:
    """Points on each conic, as (2, conics, arcs, points), with NaN for an arc that is absent.

    Each is turned to its own axes (u, v) and solved for u, between the values of v at which it
    turns back or leaves the view.
    """
    constant, linear = conics[:, 0], conics[:, 1:3]
    square = conics[:, [3, 4, 4, 5]].reshape(-1, 2, 2) * np.array([[1, 0.5], [0.5, 1]])
    straight = np.abs(square).max(axis=(1, 2)) <= 1e-10 * np.abs(linear).max(axis=1)
    square[straight] = 0
    values, turns = np.linalg.eigh(
        np.where(straight[:, None, None], linear[:, :, None] * linear[:, None], square)
    )
    swap = np.abs(values[:, 1]) > np.abs(values[:, 0])
    values[swap], turns[swap] = values[swap, ::-1], turns[swap][..., ::-1]
    values[straight] = 0
    (uu, vv), (u, v) = values.T, (linear[:, None] @ turns)[:, 0].T

    turning = roots(-4 * uu * vv, -4 * uu * v, u * u - 4 * uu * constant)
    leaving = [roots(vv, v, constant + uu + side * u) for side in (-1, 1)]
    ends = np.full((2, len(conics)), [[-1.0], [1.0]])
    breaks = np.sort(np.clip(np.nan_to_num(np.vstack([ends, turning, *leaving]), nan=1), -1, 1).T)
    along = (1 - np.cos(np.linspace(0, np.pi, count))) / 2  # Dense at the ends, where it turns.
    vs = breaks[:, :-1, None] + np.diff(breaks)[:, :, None] * along
    uu, vv, u, v, constant = (part[:, None, None] for part in (uu, vv, u, v, constant))
    us = roots(uu, u, (vv * vs + v) * vs + constant)
    exists = np.isfinite(us[..., count // 2, None]) & (np.diff(breaks) > 0)[..., None]
    with np.errstate(all="ignore"):  # Rounding can lose the double root at a turning point.
        us = np.where(exists, np.where(np.isnan(us), -u / (2 * uu), us), np.nan)
    us, vs = np.concatenate(us, axis=1), np.concatenate([vs, vs], axis=1)
    axes = turns.transpose(1, 2, 0)[..., None, None]
    points: Floats = axes[:, 0] * us + axes[:, 1] * vs
    return points


def _where_likeliest(points: Floats, scores: Floats, first: Ints, second: Ints) -> list[Floats]:
    """Cut away the parts of each pair's arcs where a third class beats both."""

    def unbeaten(at: Floats, arcs: Ints) -> Flags:
        values = (scores @ terms(at.reshape(2, -1))).reshape(len(scores), len(arcs), at.shape[-1])
        each = np.arange(len(arcs))
        own = np.maximum(values[first[arcs], each], values[second[arcs], each])
        wins: Flags = own >= values.max(axis=0)
        return wins

    kept = unbeaten(points, np.arange(points.shape[1]))
    arcs, places = np.nonzero(np.diff(kept))
    leaves = kept[arcs, places]
    inner, outer = points[:, arcs, places + ~leaves], points[:, arcs, places + leaves]
    steps = np.linspace(0, 1, 48)
    between = inner[..., None] + (outer - inner)[..., None] * steps
    junctions = between[
        :, np.arange(len(arcs)), np.minimum(unbeaten(between, arcs).sum(axis=1), 47)
    ]
    junction_at = dict(
        zip(zip(arcs.tolist(), places.tolist(), strict=True), junctions.T, strict=True)
    )
    curves = []
    for arc in np.flatnonzero(kept.any(axis=1)).tolist():
        edges = np.flatnonzero(np.diff(kept[arc], prepend=False, append=False)).tolist()
        for start, stop in zip(edges[::2], edges[1::2], strict=True):
            head = junction_at.get((arc, start - 1), points[:, arc, start])
            tail = junction_at.get((arc, stop - 1), points[:, arc, stop - 1])
            curves.append(np.vstack([head, points[:, arc, start:stop].T, tail]))
    return curves
