"""Decision boundaries in the plane: exact at any zoom where they have equations."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from ..stats.arrays import Flags, Floats, Ints, outer, ratio
from ..stats.gaussians import Gaussians
from ..stats.outcomes import NEVER, Outcomes
from ..stats.quadratics import coefficients, coefficients_along, roots, terms
from .fields import grid, grid_terms

GRID_LINES, MOST_PATCHES, CUTS = 96, 4, 6
FEW_CLASSES, CELLS = 8, 48  # With more classes, neighbours are first found on a grid this wide.
BLOCK = 60_000  # Scores that fit in a core's cache.
DENSITIES = (0.2, 24), (0.5, 56), (np.inf, 160)  # The points on arcs that span up to so much.


def curves(outcomes: Outcomes) -> list[Floats]:
    """Where the likeliest outcome changes within the unit disc."""
    if outcomes.is_plain:
        return trace(outcomes.gaussians)
    patches = _patches(outcomes.gaussians)
    return [
        curve
        for index, patch in enumerate(patches)
        for curve in _contours(outcomes, patch, patches[index + 1 :])
    ]


@dataclass(frozen=True, eq=False)
class _Patch:
    """A rectangle of grid lines, on axes that may be turned."""

    axes: Floats  # As columns.
    across: Floats
    along: Floats

    def covers(self, points: Floats) -> Flags:
        ends = np.array([self.across[[0, -1]], self.along[[0, -1]]]).T
        own = points @ self.axes
        return np.asarray(((ends[0] < own) & (own < ends[1])).all(axis=1))


def _patches(gaussians: Gaussians) -> list[_Patch]:
    """The whole disc, then finer ones over the Gaussians that could slip between its lines."""
    lines = np.linspace(-1, 1, GRID_LINES)
    patches = [_Patch(np.eye(2), lines, lines)]
    variances, axes = np.linalg.eigh(gaussians.covariances)
    spreads, centres = np.sqrt(variances.clip(0)), (gaussians.means[:, None] @ axes)[:, 0]
    low, high = ((centres + reach * spreads).clip(-1, 1) for reach in (-9, 9))
    thin = np.flatnonzero((spreads[:, 0] < 1.5 / GRID_LINES) & (low < high).all(axis=1))
    for index in thin[np.argsort(-spreads[thin, 0])][-MOST_PATCHES:]:
        across, along = map(np.linspace, low[index], high[index], (40, GRID_LINES))
        patches.append(_Patch(axes[index], across, along))
    return patches


def _contours(outcomes: Outcomes, patch: _Patch, finer: list[_Patch]) -> Iterator[Floats]:
    """Sums of Gaussians meet on no conic, so each outcome's lead over later ones is contoured."""
    from contourpy import contour_generator  # noqa: PLC0415 - not needed at start-up

    xs, ys = patch.across, patch.along
    weights = np.maximum(coefficients_along(outcomes.gaussians, np.zeros(2), patch.axes), NEVER)
    scores = outcomes.summed(weights @ grid_terms(xs, ys)).reshape(-1, len(ys), len(xs))
    later = scores[-1]
    for index in reversed(range(len(scores) - 1)):
        for coarse in map(np.asarray, contour_generator(xs, ys, scores[index] - later).lines(0)):
            # Cut between its points too, or a curve would run on past a junction.
            places = np.arange((len(coarse) - 1) * CUTS + 1) / CUTS
            own = np.array([np.interp(places, np.arange(len(coarse)), part) for part in coarse.T])
            line = (patch.axes @ own).T
            kept = outcomes.summed(weights @ terms(own)).argmax(axis=0) >= index
            for other in finer:
                kept &= ~other.covers(line)
            ends = np.flatnonzero(np.diff(kept, prepend=False, append=False)).reshape(-1, 2)
            for start, stop in ends:
                yield line[np.r_[start, start + -start % CUTS : stop : CUTS, stop - 1]]
        later = np.maximum(later, scores[index])


def trace(gaussians: Gaussians) -> list[Floats]:
    """The curves, each (points, 2), where the likeliest class changes within the unit disc."""
    possible = gaussians if gaussians.priors.all() else gaussians[gaussians.priors > 0]
    if len(possible) < 2:
        return []
    scores = coefficients(possible)
    if len(possible) > FEW_CLASSES:
        return list(_among_many(scores))
    first, second = _pairs(len(possible))
    # Between three classes or more, a stretch shorter than the points' spacing could be missed.
    pair, points = _arcs(scores[first] - scores[second], 64 if len(possible) == 2 else 160)
    if len(possible) == 2:
        return list(points.transpose(1, 2, 0))
    return _where_likeliest(points, scores, first[pair], second[pair])


@lru_cache(maxsize=FEW_CLASSES)
def _pairs(count: int) -> tuple[Ints, ...]:
    return np.triu_indices(count, 1)


def _among_many(scores: Floats) -> Iterator[Floats]:
    """Few pairs ever meet, and each is followed only across the cells where both could win."""
    lines = (2 * np.arange(CELLS) + 1) / CELLS - 1
    centres = grid(lines, lines)
    could_win = _contenders(scores, centres, 1 / CELLS)
    contested = np.count_nonzero(could_win, axis=0) > 1
    centres, could_win = centres[:, contested], could_win[:, contested]
    flags = could_win.astype(np.float32)
    first, second = np.nonzero(np.triu(flags @ flags.T, 1))
    if not len(first):
        return
    pair, cell = np.divmod(np.flatnonzero(could_win[first] & could_win[second]), centres.shape[1])
    starts = np.searchsorted(pair, np.arange(len(first)))
    low, high = (
        end.reduceat(centres[:, cell], starts, axis=1) + side / CELLS
        for end, side in ((np.minimum, -1), (np.maximum, 1))
    )
    groups = np.searchsorted([span for span, _ in DENSITIES], np.hypot(*(high - low)))
    for group in np.unique(groups):
        own = np.flatnonzero(groups == group)
        conics, boxes = scores[first[own]] - scores[second[own]], (low[:, own], high[:, own])
        arcs, points = _arcs(conics, DENSITIES[group][1], boxes)
        yield from _where_likeliest(points, scores, first[own[arcs]], second[own[arcs]])


def _contenders(scores: Floats, centres: Floats, reach: float) -> Flags:
    """(classes, cells): false only where the winner at a cell's centre beats it all over the cell.

    The gap between two classes is a quadratic, so its slope and curvature bound its rise.
    """
    at = terms(centres)
    values = scores @ at
    winners, cells = values.argmax(axis=0), np.arange(at.shape[1])
    gaps = values - values[winners, cells]
    for derivative in (scores[:, [1, 3, 4]] * [1, 2, 1], scores[:, [2, 4, 5]] * [1, 1, 2]):
        slopes = reach * derivative @ at[:3]
        slopes -= slopes[winners, cells]
        gaps += np.abs(slopes, out=slopes)
    xx, xy, yy = scores.T[3:, :, None] - scores.T[3:, None]
    gaps += (reach**2 * (xx.clip(0) + np.abs(xy) + yy.clip(0)))[:, winners]
    return np.asarray(gaps >= 0)


def _arcs(
    conics: Floats, count: int, boxes: tuple[Floats, Floats] | None = None
) -> tuple[Ints, Floats]:
    """The arcs in view: the conic that each belongs to, and its points, (2, arcs, count).

    A conic is turned to its own axes (u, v) and solved for u, between the values of v at which
    it turns back or leaves the view. `boxes`, the low and the high corners as (2, conics), narrow
    each conic's view.
    """
    turns, turned = _on_own_axes(ratio(conics, np.abs(conics).max(axis=1, keepdims=True)))
    uu, vv, u, v, constant = turned
    sides, ends = _view(turns, boxes)
    turning = -4 * uu * vv, -4 * uu * v, u * u - 4 * uu * constant
    leaving = ((vv, v, level) for level in constant + (uu * sides + u) * sides)
    breaks = np.concatenate([ends, *roots(*np.array([turning, *leaving]).swapaxes(0, 1))])
    breaks = np.sort(np.maximum(np.fmin(breaks, ends[1]), ends[0]), axis=0)
    lengths = breaks[1:] - breaks[:-1]
    middles = breaks[:-1] + lengths / 2
    across = roots(uu, u, (vv * middles + v) * middles + constant)
    in_view = (sides[0] <= across) & (across <= sides[1])
    branch, stretch, conic = np.nonzero(in_view & (lengths > 0))

    vs = breaks[stretch, conic, None] + lengths[stretch, conic, None] * _shares(count)
    uu, vv, u, v, constant = turned[:, conic, None]
    us = roots(uu, u, (vv * vs + v) * vs + constant)[branch, np.arange(len(conic))]
    # Rounding can lose the double root at a turning point.
    us = np.where(np.isnan(us), -u / np.where(uu == 0, np.inf, 2 * uu), us)
    axes = turns[conic].transpose(1, 2, 0)[..., None]
    return conic, axes[:, 0] * us + axes[:, 1] * vs


@cache
def _shares(count: int) -> Floats:
    """From 0 to 1, and dense at the ends, where an arc turns."""
    return np.asarray((1 - np.cos(np.linspace(0, np.pi, count))) / 2)


def _view(turns: Floats, boxes: tuple[Floats, Floats] | None) -> Floats:
    """(2, 2, conics): the least and the greatest u, and then v, at which each is followed."""
    signs = np.array([[-1.0], [1.0]])
    if boxes is None:
        return np.full((2, 2, len(turns)), signs)
    low, high = boxes
    middles = np.einsum("xc,cxa->ac", (low + high) / 2, turns)
    reaches = np.einsum("xc,cxa->ac", (high - low) / 2, np.abs(turns))
    return np.asarray((middles[:, None] + signs * reaches[:, None]).clip(-1, 1))


def _on_own_axes(conics: Floats) -> tuple[Floats, Floats]:
    """Each conic's axes, and on them its coefficients of u², v², u, v and 1.

    It is most curved along u; a straight line has u as its normal.
    """
    linear = conics[:, 1:3]
    square = conics[:, [3, 4, 4, 5]].reshape(-1, 2, 2) * np.array([[1, 0.5], [0.5, 1]])
    straight = np.abs(square).max(axis=(1, 2)) <= 1e-10 * np.abs(linear).max(axis=1)
    values, turns = np.linalg.eigh(np.where(straight[:, None, None], outer(linear), square))
    swap = np.abs(values[:, 1]) > np.abs(values[:, 0])
    values = np.where(swap[:, None], values[:, ::-1], values)
    turns = np.where(swap[:, None, None], turns[..., ::-1], turns)
    values[straight] = 0
    return turns, np.concatenate([values, (linear[:, None] @ turns)[:, 0], conics[:, :1]], axis=1).T


def _where_likeliest(points: Floats, scores: Floats, first: Ints, second: Ints) -> list[Floats]:
    """Cut away the parts of each pair's arcs where a third class beats both."""

    def unbeaten(at: Floats, arcs: Ints) -> Flags:
        wins, step = np.empty(at.shape[1:], bool), BLOCK // (len(scores) * at.shape[2]) + 1
        for start in range(0, len(arcs), step):
            part, some = at[:, start : start + step], arcs[start : start + step]
            values = (scores @ terms(part.reshape(2, -1))).reshape(len(scores), *part.shape[1:])
            each = np.arange(len(some))
            own = np.maximum(values[first[some], each], values[second[some], each])
            wins[start : start + step] = own >= values.max(axis=0)
        return wins

    kept = unbeaten(points, np.arange(points.shape[1]))
    # Each run of kept points starts and stops at a change; carry both ends on to the junction.
    arcs, changes = np.nonzero(np.diff(kept, prepend=False, append=False))
    stops = np.arange(len(arcs)) % 2
    inside = points[:, arcs, changes - stops, None]
    outside = points[:, arcs, (changes - 1 + stops).clip(0, points.shape[2] - 1), None]
    step = outside - inside
    for _ in range(2):
        step = step / 5
        inside = (
            inside + step * unbeaten(inside + step * np.arange(1, 5), arcs).sum(axis=1)[:, None]
        )
    junctions, places = (inside + step).transpose(1, 2, 0), points.transpose(1, 2, 0)
    runs = zip(arcs[::2].tolist(), *changes.reshape(-1, 2).T.tolist(), strict=True)
    return [
        np.concatenate([head, places[arc, start:stop:2], tail])
        for (arc, start, stop), head, tail in zip(
            runs, junctions[::2], junctions[1::2], strict=True
        )
    ]


def trace_each(batch: Gaussians) -> list[Floats]:
    """As `trace` for all of a batch at once, but a curve may stop a little short of a junction."""
    if (scores := coefficients(batch)).shape[1] < 2:
        return []
    first, second = _pairs(scores.shape[1])
    conics = (scores[:, first] - scores[:, second]).reshape(-1, scores.shape[-1])
    conic, points = _arcs(conics, 40 if len(first) == 1 else 96)
    model, pair = np.divmod(conic, len(first))
    values = scores[model] @ terms(points.reshape(2, -1)).reshape(6, *points.shape[1:]).swapaxes(
        0, 1
    )
    winners = values.argmax(axis=1)
    kept = (winners == first[pair, None]) | (winners == second[pair, None])
    arcs, changes = np.nonzero(np.diff(kept, prepend=False, append=False))
    runs = zip(arcs[::2], changes[::2], changes[1::2], strict=True)
    return [points[:, arc, start:stop].T for arc, start, stop in runs]
