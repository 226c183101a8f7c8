"""How often a classifier is wrong when the true classes are known, in one column or two."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..stats.arrays import Floats, Ints
from ..stats.gaussians import Gaussians
from ..stats.outcomes import NEVER, Outcomes
from ..stats.quadratics import coefficients_along, roots, terms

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

    def errors(self, truth: Outcomes) -> Floats:
        """(Gaussians and any noise, regions): the chance of such a row, there, being wrong."""
        wrong, gaussians = truth.owners[:, None] != self.winners, truth.gaussians
        areas = _areas((self.edges - gaussians.means) / gaussians.deviations)
        errors = np.asarray(gaussians.priors[:, None] * areas * wrong)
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
    low, width, shares = xs[changes], np.diff(xs)[changes], np.arange(1, 128) / 128
    for _ in range(5 if len(changes) else 0):
        between = low[:, None] + width[:, None] * shares
        there = outcomes.scores(between.reshape(1, -1)).argmax(axis=0).reshape(between.shape)
        width = width / 128
        low = low + width * (there == winners[changes, None]).sum(axis=1)
    return Regions(low + width / 2, winners[np.append(0, changes + 1)])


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


def _chance_of_winning(classifier: Outcomes, index: int, scores: Floats) -> float:
    """Of a standard normal row, on whose terms the `scores` are.

    Exact along each line through the mean, and averaged over the lines' angles.
    """
    rivals = (classifier.gaussians.priors > 0) & (np.arange(len(classifier)) != index)
    leads = scores[index] - scores[rivals]
    # Of identical classes the first is chosen.
    leads[:, 0] += np.where(np.flatnonzero(rivals) > index, 1e-300, 0)
    lines = 512 if len(classifier) == 2 else 256
    directions = _directions(lines)
    constant, linear, square = (
        leads[:, :1],
        leads[:, 1:3] @ directions[1:3],
        leads[:, 3:] @ directions[3:],
    )
    crossings = np.fmin(roots(square, linear, constant), FAR).clip(min=-FAR).reshape(-1, lines)
    edges = np.full((len(crossings) + 2, lines), FAR)
    edges[0], edges[1:-1] = -FAR, np.sort(crossings, axis=0)
    middles = (edges[:-1] + edges[1:]) / 2
    wins = ((square[:, None] * middles + linear[:, None]) * middles + constant[:, None] > 0).all(
        axis=0
    )
    within = np.sign(edges) * -np.expm1(-(edges**2) / 2) / 2
    return float((np.diff(within, axis=0) * wins).sum() / lines)


@cache
def _directions(lines: int) -> Floats:
    angles = (np.arange(lines) + 0.5) * np.pi / lines
    return terms(np.array([np.cos(angles), np.sin(angles)]))


def _areas(edges: Floats) -> Floats:
    """Under the standard normal between neighbouring edges, with full precision in both tails."""
    below, above = _erfc(-edges / math.sqrt(2)) / 2, _erfc(edges / math.sqrt(2)) / 2
    return np.asarray(np.where(edges[..., :-1] > 0, -np.diff(above), np.diff(below)))
