"""Places for EM to start: from scratch, or by rearranging a fit that may be stuck."""

from dataclasses import replace

import numpy as np

from ..stats.arrays import Floats, Ints, outer, ratio
from ..stats.families import separate
from ..stats.gaussians import Gaussians, is_positive_definite
from ..stats.moments import Moments, class_moments
from .answers import MixedGaussians, with_phi
from .em import EMProblem

Random = np.random.Generator
FIRST_NOISE = 0.05


def seeded(
    problem: EMProblem, components: int, count: int, random: Random, rounds: int = 0
) -> Gaussians:
    """k-means++ seeds on standardised columns, then `rounds` of k-means."""
    whitened = problem.whitened
    x = whitened.filled
    z = whitened.from_unit / np.linalg.norm(whitened.from_unit, axis=1, keepdims=True) @ x
    if whitened.answers:
        z = np.vstack([z, whitened.answers.hits])
    lengths = (z * z).sum(axis=0)

    def distances(centres: Floats) -> Floats:
        squares: Floats = (centres**2).sum(axis=-1)[..., None] - 2 * centres @ z + lengths
        return squares

    seeds = [z.T[random.integers(len(whitened), size=count)]]
    nearest = np.full((count, len(whitened)), np.inf)
    for _ in range(components - 1):
        nearest = np.minimum(nearest, distances(seeds[-1]))
        running = np.cumsum(np.maximum(nearest, 0), axis=1)
        seeds.append(z.T[(running >= random.random((count, 1)) * running[:, -1:]).argmax(axis=1)])
    centres = np.stack(seeds, axis=1)
    for _ in range(rounds + 1):
        closest = distances(centres).argmin(axis=1)
        members = (closest[:, None] == np.arange(components)[:, None]).astype(float)
        sizes = np.maximum(members.sum(axis=-1), 1)
        centres = members @ z.T / sizes[..., None]
    means = members @ x.T / sizes[..., None]
    offsets = x - means.mT @ members
    within = offsets @ offsets.mT / len(whitened)
    covariances = np.repeat(within[:, None], components, axis=1)
    start = Gaussians(sizes, means, covariances)
    if answers := whitened.answers:
        start = with_phi(
            start,
            answers.estimate(members.reshape(-1, len(whitened)) @ answers.matrix, 1).reshape(
                count, components, -1
            ),
        )
    return usable(problem, start)


def random_rows(problem: EMProblem, components: int, count: int, random: Random) -> Gaussians:
    """Means on distinct rows, with equal weights and the spread of the whole data."""
    x, answers = problem.whitened.filled, problem.whitened.answers
    cells = np.vstack([x, answers.hits]) if answers else x
    distinct = np.unique(cells[:, :20_000], axis=1)
    repeats = distinct.shape[1] < components
    rows = [random.choice(distinct.shape[1], components, replace=repeats) for _ in range(count)]
    covariances = np.tile(np.eye(len(x)) / 2, (count, components, 1, 1))
    start = Gaussians(np.ones((count, components)), distinct.T[rows][..., : len(x)], covariances)
    if answers:
        start = with_phi(start, answers.normalised(distinct.T[rows][..., len(x) :] + 0.5))
    return usable(problem, start)


def usable(problem: EMProblem, batch: Gaussians) -> Gaussians:
    """Give rough parameters the structure, the locks and enough width to start from."""
    extra = 2 * problem.whitened.thinnest + 1e-9 * np.eye(batch.dimension)
    sizes = np.maximum(batch.priors, 1e-12)
    sizes /= (total := sizes.sum(axis=-1, keepdims=True))
    scatter = sizes[..., None, None] * (batch.covariances + extra)
    covariances = problem.covariances(scatter, sizes)
    covariances[~is_positive_definite(covariances, 1e-12).all(axis=-1)] = np.eye(batch.dimension)
    if problem.whitened.noise is not None:
        sizes *= np.where((total > FIRST_NOISE) & (total < 1 - 1e-12), total, 1 - FIRST_NOISE)
    start = replace(batch, priors=sizes, covariances=covariances)
    return start if problem.held is None else problem.held.impose(start)


def with_split(problem: EMProblem, fit: Gaussians, count: int, random: Random) -> Gaussians:
    """Merge two components that overlap, and split another in two."""
    batch, freed = _merged(fit, count, random)
    each = np.arange(count)
    target = (freed + 1 + (each + random.integers(len(fit))) % (len(fit) - 1)) % len(fit)
    one, other = halves(problem, batch[each, target], random)
    return usable(problem, batch.put((each, target), one).put((each, freed), other))


def halves(
    problem: EMProblem, parents: Gaussians, random: Random, leaning: int = 1
) -> tuple[Gaussians, Gaussians]:
    """Split each along a random line, `leaning` to the long axes, where two clusters lie apart."""
    direction = random.normal(size=(*parents.means.shape, 1))
    for _ in range(leaning):
        direction = parents.covariances @ direction
    shift = 0.75 * ratio(direction[..., 0], np.linalg.norm(parents.whiteners @ direction, axis=1))
    narrow = parents.covariances - outer(shift)
    one, other = (Gaussians(parents.priors / 2, parents.means + s, narrow) for s in (shift, -shift))
    if (answers := problem.whitened.answers) and isinstance(parents, MixedGaussians):
        phi, tilt = parents.phi + 0.01, np.exp(0.5 * random.normal(size=parents.phi.shape))
        one = with_phi(one, answers.normalised(phi * tilt))
        other = with_phi(other, answers.normalised(phi / tilt))
    return one, other


def with_newcomer(problem: EMProblem, fit: Gaussians, count: int, random: Random) -> Gaussians:
    """Merge two components that overlap, and start a small one where rows are explained badly."""
    if problem.whitened.answers:  # Neighbourhoods are only known among numbers.
        return with_split(problem, fit, count, random)
    batch, freed = _merged(fit, count, random)
    newcomers = _newcomers(problem, fit, count, random)
    return usable(problem, batch.put((np.arange(count), freed), newcomers))


def _merged(fit: Gaussians, count: int, random: Random) -> tuple[Gaussians, Ints]:
    """Copies of `fit`, each with one cheap pair merged, and the place that this frees in each."""
    first, second = np.triu_indices(len(fit), 1)
    weights = np.maximum(fit.priors, 1e-12)
    parts = Moments(weights, fit.means, weights[:, None, None] * fit.covariances)
    both = parts[np.column_stack([first, second])].merged()[:, 0]
    unions = Gaussians(both.counts, both.means, both.scatter / both.counts[:, None, None])
    apart = weights * fit.log_determinants
    loss = unions.priors * unions.log_determinants - apart[first] - apart[second]
    if isinstance(fit, MixedGaussians):
        sums = weights[:, None] * fit.phi
        unions = with_phi(unions, (sums[first] + sums[second]) / unions.priors[:, None])
        own, joint = (g.priors * (g.phi * np.log(g.phi + 1e-300)).sum(-1) for g in (fit, unions))
        loss += 2 * (own[first] + own[second] - joint)
    pick = np.argsort(loss)[(random.geometric(0.4, count) - 1) % len(loss)]
    copies = fit[None][np.zeros(count, int)]
    return copies.put((np.arange(count), first[pick]), unions[pick]), second[pick]


def _newcomers(problem: EMProblem, fit: Gaussians, count: int, random: Random) -> Gaussians:
    """Small components on neighbourhoods that hold more rows than `fit` expects."""
    x = problem.whitened.filled
    joint = fit.log_joint(x)
    surprise = -joint.max(axis=0)
    outlying = np.argsort(surprise)[-max(len(surprise) // 20, 12) :]
    tried = np.append(random.choice(outlying, 24), random.integers(len(surprise), size=24))
    homes = fit[joint[:, tried].argmax(axis=0)]
    size = min(max(2 * len(x) + 4, len(surprise) // 250), len(surprise) - 1)
    around = Gaussians(homes.priors, x.T[tried], homes.covariances)
    near = np.argpartition(around.distances(x), size, axis=1)[:, :size]
    means = x.T[near].mean(axis=1)
    offsets = x.T[near] - means[:, None]
    covariances = (offsets.mT @ offsets + homes.covariances / 4) / size + problem.whitened.thinnest
    local = Gaussians(np.full(len(tried), size / len(surprise)), means, covariances)
    excess = local.log_peaks + surprise[near].mean(axis=1)
    ranks = np.append(0, random.geometric(0.2, count - 1)) % len(tried)
    return local[np.argsort(-excess)[ranks]]


def from_classes(problem: EMProblem, y: Ints, classes: int, steadying: float = 0) -> Gaussians:
    """The supervised estimate, as a batch of one. `steadying` rows lend it the data's spread."""
    whitened = problem.whitened
    moments = class_moments(whitened.filled, y, classes, whitened.counts)
    scatter = moments.scatter + steadying * np.eye(len(whitened.x))
    start = Gaussians(moments.counts, moments.means, separate(scatter, moments.counts + steadying))
    if answers := whitened.answers:
        members = (np.arange(classes)[:, None] == y) * (
            1.0 if whitened.counts is None else whitened.counts
        )
        start = with_phi(start, answers.estimate(members @ answers.matrix, 1))
    return usable(problem, start[None])


def from_labelled_rows(problem: EMProblem) -> Gaussians:
    """For partial labels, of which a class may have too few to show its own spread."""
    known = problem.whitened.known
    assert known is not None
    return from_classes(problem, known, int(known.max()) + 1, len(problem.whitened.x) + 1)
