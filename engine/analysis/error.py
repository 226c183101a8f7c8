"""How often a classifier is wrong when the true classes are known, in one column or two."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..stats.arrays import Flags, Floats, Ints
from ..stats.gaussians import Gaussians
from ..stats.outcomes import NEVER, Outcomes
from ..stats.quadratics import coefficients_along, pairs, roots, terms

FAR = 12.0  # Standard deviations, beyond which nothing counts.
RAYS = 192

_erfc = np.vectorize(math.erfc, otypes=[float])


@dataclass(frozen=True, eq=False)
class Regions:
    """The decision regions on a line."""

    cutoffs: Floats
    winners: Ints  # One more than there are cut-offs.

    @property
    def edges(self) -> Floats:
        return np.concatenate([[-np.inf], self.cutoffs, [np.inf]])

    def areas(self, gaussians: Gaussians) -> Floats:
        """(Gaussians, regions): how much of each lies there."""
        return _areas((self.edges - gaussians.means) / gaussians.deviations)

    def errors(self, truth: Outcomes) -> Floats:
        """(Gaussians and any noise, regions): the chance of such a row, there, being wrong."""
        wrong, gaussians = truth.owners[:, None] != self.winners, truth.gaussians
        errors = np.asarray(gaussians.priors[:, None] * self.areas(gaussians) * wrong)
        if truth.noise is None:
            return errors
        widths = np.nan_to_num(np.diff(self.edges), posinf=0)  # Any noise at all wins the tails.
        return np.vstack([errors, np.exp(truth.noise) * widths * (self.winners != len(truth) - 1)])


def regions(outcomes: Outcomes) -> Regions:
    return _solved(outcomes.gaussians) if outcomes.is_plain else _searched(outcomes)


def _searched(outcomes: Outcomes) -> Regions:
    """Sums of Gaussians cross where no formula says, so each change is closed in on."""
    gaussians, tail = outcomes.gaussians, np.geomspace(6, 1e4, 30)
    steps = np.concatenate([-tail, np.linspace(-6, 6, 97), tail])
    xs = np.unique(gaussians.means + gaussians.deviations * steps)
    winners = outcomes.scores(xs[None]).argmax(axis=0)
    changes = np.flatnonzero(np.diff(winners))
    for _ in range(5 if len(changes) else 0):  # A narrow region may turn up between two others.
        xs = np.linspace(xs[changes], xs[changes + 1], 129, axis=1).ravel()
        winners = outcomes.scores(xs[None]).argmax(axis=0)
        if not len(changes := np.flatnonzero(np.diff(winners))):
            break
    return Regions((xs[changes] + xs[changes + 1]) / 2, winners[np.append(0, changes + 1)])


def _solved(gaussians: Gaussians) -> Regions:
    centre, scale = gaussians.means.mean(), gaussians.deviations.mean()
    possible = np.flatnonzero(gaussians.priors > 0)
    scores = coefficients_along(gaussians[possible], centre, np.array([[scale]]))
    first, second = np.triu_indices(len(scores), 1)
    constant, linear, square = (scores[first] - scores[second]).T
    crossings = roots(np.where(np.abs(square) < 1e-13, 0, square), linear, constant).ravel()
    crossings = np.unique(crossings[np.isfinite(crossings)])
    reach = 2 * np.abs(crossings).max(initial=0) + 1
    edges = np.concatenate([[-reach], crossings, [reach]])
    winners = possible[(scores @ terms((edges[None, :-1] + edges[None, 1:]) / 2)).argmax(axis=0)]
    changes = np.flatnonzero(np.diff(winners))
    return Regions(crossings[changes] * scale + centre, winners[np.append(0, changes + 1)])


def cutoffs_of_each(batch: Gaussians) -> Floats:
    """All the places where the likeliest class changes, under any model of a batch."""
    centre, scale = batch.means.mean(), batch.deviations.mean()
    scores = coefficients_along(batch, centre, np.array([[scale]]))
    first, second = np.triu_indices(scores.shape[1], 1)
    constant, linear, square = np.moveaxis(scores[:, first] - scores[:, second], -1, 0)
    crossings = roots(np.where(np.abs(square) < 1e-13, 0, square), linear, constant)
    winners = (crossings[..., None] ** np.arange(3) @ scores.mT).argmax(axis=-1)
    counts = np.isfinite(crossings) & ((winners == first) | (winners == second))
    return np.asarray(crossings[counts] * scale + centre)


def true_error(truth: Outcomes, classifier: Outcomes) -> float:
    """With the truth as the classifier this is the Bayes error."""
    gaussians = truth.gaussians
    if gaussians.dimension == 1:
        return float(regions(classifier).errors(truth).sum())
    chance = _chance_of_winning if classifier.is_plain else _chance_along_rays
    parts = zip(gaussians.priors, gaussians.means, gaussians.roots, truth.owners, strict=True)
    right = sum(
        prior * chance(classifier, owner, coefficients_along(classifier.gaussians, mean, root))
        for prior, mean, root, owner in parts
        if prior > 0 and classifier.gaussians.priors[classifier.members[owner]].any()
    )
    return max(1 - float(right), 0)


def _chance_along_rays(classifier: Outcomes, index: int, scores: Floats) -> float:
    """As `_chance_of_winning`, with the lead taken as linear between close points on each ray."""
    if len(classifier) == 1:
        return 1.0
    radii, points = _rays()
    summed = classifier.summed(np.maximum(scores, NEVER) @ points).reshape(-1, len(radii), RAYS)
    lead = summed[index] - np.delete(summed, index, axis=0).max(axis=0)
    wins = lead >= 0 if summed[:, 0, 0].argmax() == index else lead > 0  # Ties go to the first.
    step, ray = np.nonzero(np.diff(wins, axis=0))
    before, after = lead[step, ray], lead[step + 1, ray]
    crossings = radii[step] + radii[1] * before / (before - after)
    beyond = np.where(wins[step, ray], -1, 1) @ np.exp(-(crossings**2) / 2)
    return float((wins[0].sum() + beyond) / RAYS)


@cache
def _rays() -> tuple[Floats, Floats]:
    radii, angles = np.linspace(0, 5.5, 56), (np.arange(RAYS) + 0.5) * 2 * np.pi / RAYS
    points = np.array([np.cos(angles), np.sin(angles)])[:, None] * radii[:, None]
    return radii, terms(points.reshape(2, -1))


def true_errors(truth: Outcomes, scores: Floats, lines: int) -> Floats:
    """Of a batch of classifiers, given as (batch, classes, terms of x)."""
    gaussians, right = truth.gaussians, np.zeros(len(scores))
    parts = zip(gaussians.priors, gaussians.means, gaussians.roots, truth.owners, strict=True)
    for prior, mean, root, owner in parts:
        is_rival = np.arange(scores.shape[1]) != owner
        right += prior * _chances(scores @ _substitution(mean, root), owner, is_rival, lines)
    return np.maximum(1 - right, 0)


def _substitution(mean: Floats, root: Floats) -> Floats:
    """The matrix that takes terms(t) to terms(x), where x is mean + root · t."""
    lift = np.eye(len(mean) + 1)
    lift[1:, 0], lift[1:, 1:] = mean, root
    first, second = pairs(len(lift))  # The terms are the products of two of (1, x).
    products = lift[first, :, None] * lift[second, None, :]
    return np.asarray(products[:, first, second] + products[:, second, first] * (first != second))


def _chance_of_winning(classifier: Outcomes, index: int, scores: Floats) -> float:
    is_rival = (classifier.gaussians.priors > 0) & (np.arange(len(classifier)) != index)
    return float(_chances(scores[None], index, is_rival, 512 if len(classifier) == 2 else 256)[0])


def _chances(scores: Floats, index: int, is_rival: Flags, lines: int) -> Floats:
    """That a class wins a standard normal row, on whose terms the batch of `scores` is.

    Exact along each line through the mean, and averaged over the lines' angles.
    """
    leads = (scores[:, index, None] - scores[:, is_rival]).swapaxes(0, 1)
    # Of identical classes the first is chosen.
    leads[..., 0] += np.where(np.flatnonzero(is_rival) > index, 1e-300, 0)[:, None]
    columns = 1 if scores.shape[-1] == 3 else 2
    directions = np.ones((3, 1)) if columns == 1 else _directions(lines)
    constant = leads[..., :1]
    linear = leads[..., 1 : 1 + columns] @ directions[1 : 1 + columns]
    square = leads[..., 1 + columns :] @ directions[1 + columns :]
    crossings = np.fmin(roots(square, linear, constant), FAR).clip(min=-FAR)
    crossings = crossings.reshape(-1, *linear.shape[1:])
    edges = np.full((len(crossings) + 2, *linear.shape[1:]), FAR)
    is_pair = len(crossings) == 2  # Sorting along the first axis is slow.
    edges[0] = -FAR
    edges[1:-1] = (np.fmin(*crossings), np.fmax(*crossings)) if is_pair else np.sort(crossings, 0)
    middles = (edges[:-1] + edges[1:]) / 2
    values = (square[:, None] * middles + linear[:, None]) * middles + constant[:, None]
    if columns == 1:
        masses = np.moveaxis(_areas(np.moveaxis(edges, 0, -1)), -1, 0)
    else:
        masses = np.diff(np.copysign(1 - np.exp(-(edges**2) / 2), edges), axis=0) / 2
    return np.asarray((masses * (values > 0).all(axis=0)).sum(axis=0).mean(axis=-1))


@cache
def _directions(lines: int) -> Floats:
    angles = (np.arange(lines) + 0.5) * np.pi / lines
    return terms(np.array([np.cos(angles), np.sin(angles)]))


def _areas(edges: Floats) -> Floats:
    """Under the standard normal between neighbouring edges, with full precision in both tails."""
    below, above = _erfc(-edges / math.sqrt(2)) / 2, _erfc(edges / math.sqrt(2)) / 2
    return np.asarray(np.where(edges[..., :-1] > 0, -np.diff(above), np.diff(below)))
