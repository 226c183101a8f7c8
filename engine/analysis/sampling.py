"""What would happen over many samples from the same true classes."""

from dataclasses import dataclass, replace

import numpy as np

from .. import progress
from ..data.draws import repeated_noise, repeated_rows, shaped, shares_of
from ..jobs import job
from ..messages import InputError
from ..models.decision import Decision
from ..models.kind import Kind
from ..models.model import Model
from ..models.settings import FitOptions
from ..models.sufficient_stats import SufficientStats
from ..models.supervised import class_priors
from ..stats.arrays import Floats, log
from ..stats.gaussians import Gaussians
from ..stats.moments import Moments
from ..stats.outcomes import NEVER, Outcomes
from ..stats.quadratics import coefficients, pairs
from .error import true_errors
from .logistic import fit_logistic

SIZES = (10, 20, 50, 100, 200, 500, 1000)
ONE_FIT = 8e4  # The size of a fit that cannot join a batch.


@dataclass(frozen=True)
class Sampling:
    """Where the samples come from, and how each is fitted and used."""

    truth: Model
    options: FitOptions = FitOptions()
    decision: Decision = Decision()
    seed: int = 0

    def class_sizes(self, rows: int) -> Floats:
        return self.truth.by_class(np.array(shares_of(rows, self.truth.gaussians.priors), float))

    def has_enough(self, rows: int) -> bool:
        """Whether each class has the rows for a covariance of its own."""
        return bool(self.class_sizes(rows).min() > len(self.truth.numeric))

    def shrinks(self, kind: Kind) -> bool:
        return bool(self.options.shrinkage) and "shrinkage" in kind.options

    @property
    def leaning(self) -> Floats:
        """The factor by which the decision multiplies each class's prior."""
        if (odds := self.decision.odds(self.truth.names)) is None:
            raise InputError("Repeated sampling needs one loss for all the mistakes of a class.")
        return np.asarray(odds / odds.mean())

    def moments(self, rows: int, samples: int) -> Moments:
        """Of each class in each sample."""
        truth, gaussians = self.truth, self.truth.gaussians
        counts = shares_of(rows, gaussians.priors)
        moments = shaped(repeated_noise(counts, gaussians.dimension, samples, self.seed), gaussians)
        if truth.owners is None:
            return moments
        own = (moments[:, truth.classes == index] for index in range(len(truth.names)))
        return Moments.stacked([parts.merged()[:, 0] for parts in own], axis=1)

    def fitted(self, kind: Kind, moments: Moments, is_plain: bool) -> Gaussians:
        """Plain estimates are made in one batch. Those that need shrinking are made one by one."""
        names, options = self.truth.names, self.options
        if is_plain:
            fits = kind.family.estimate(moments, options.divisor)
            if options.priors == "shares":
                return fits
            given = class_priors(options, names, moments.counts[0])
            return replace(fits, priors=np.broadcast_to(given, fits.priors.shape))
        each = []
        for index in range(len(moments.counts)):
            progress.report(index / len(moments.counts))
            stats = SufficientStats.without_gaps(names, self.truth.numeric, moments[index])
            model = kind.estimate(stats, options)[0]
            if model.numeric != self.truth.numeric:
                raise InputError("The fit leaves a column out.")
            each.append(model.gaussians[None])
        return Gaussians.joined(each)


def _rules_size(sampling: Sampling, kind: Kind, rows: int, samples: int) -> float:
    return samples * ONE_FIT * (sampling.shrinks(kind) or not sampling.has_enough(rows))


@job("Sampling again", _rules_size)
def rules(sampling: Sampling, kind: Kind, rows: int, samples: int) -> Gaussians:
    """The fit to each sample, reweighted so that its likeliest class is the one predicted."""
    is_plain = sampling.has_enough(rows) and not sampling.shrinks(kind)
    fits = sampling.fitted(kind, sampling.moments(rows, samples), is_plain)
    return replace(fits, priors=fits.priors * sampling.leaning)[:, fits.priors[0] > 0]


@dataclass(frozen=True)
class Effort:
    """How closely a mean error is found. Large samples differ little, so fewer of them will do."""

    rows: int  # In all the samples of one size, as far as the limits allow.
    fewest: int
    most: int
    lines: int  # See `true_errors`.

    def samples(self, size: int) -> int:
        return min(max(self.rows // size, self.fewest), self.most)


ROUGH, FINE = Effort(1_000, 3, 48, 16), Effort(60_000, 100, 2_000, 64)


def _curve_size(sampling: Sampling, kinds: tuple[Kind, ...], effort: Effort) -> float:
    truth, samples = sampling.truth, sum(map(effort.samples, SIZES))
    lines = effort.lines if len(truth.numeric) == 2 else 8
    scoring = 3 * lines * len(truth.gaussians) * len(truth.names) ** 2
    return samples * sum(scoring + ONE_FIT * sampling.shrinks(kind) for kind in kinds)


@job("Sampling again", _curve_size)
def learning_curves(sampling: Sampling, kinds: tuple[Kind, ...], effort: Effort) -> Floats:
    """(kinds, SIZES): the mean true error, or NaN where a class would have too few rows."""
    sampling, sizes = _centred(sampling), _usable_sizes(sampling)
    batches = [sampling.moments(size, effort.samples(size)) for size in sizes]
    moments = Moments(*map(np.concatenate, zip(*(vars(b).values() for b in batches), strict=True)))
    fits = (sampling.fitted(kind, moments, not sampling.shrinks(kind)) for kind in kinds)
    return _mean_errors(sampling, np.array([coefficients(one) for one in fits]), sizes, effort)


def _logistic_size(sampling: Sampling, effort: Effort) -> float:
    return 1e3 * effort.rows * len(SIZES) * len(sampling.truth.names)


@job("Sampling again", _logistic_size)
def logistic_curve(sampling: Sampling, effort: Effort) -> Floats:
    """As `learning_curves`, for logistic regression, which needs the rows themselves."""
    sampling, sizes = _centred(sampling), _usable_sizes(sampling)
    truth, parts = sampling.truth, []
    for place, size in enumerate(sizes):
        with progress.part(place, len(sizes)):
            x, sources = repeated_rows(truth.gaussians, size, effort.samples(size), sampling.seed)
            y = np.broadcast_to(truth.classes[sources], x[:, 0].shape)
            parts.append(fit_logistic(x, y, len(truth.names)).coefficients)
    squares = len(pairs(len(truth.numeric))[0])
    scores = np.pad(np.concatenate(parts), ((0, 0), (0, 0), (0, squares)))
    return np.asarray(_mean_errors(sampling, scores[None], sizes, effort)[0])


def _centred(sampling: Sampling) -> Sampling:
    """Moving the origin changes no error, and polynomials lose digits far from it."""
    gaussians = sampling.truth.gaussians
    moved = replace(gaussians, means=gaussians.means - gaussians.priors @ gaussians.means)
    return replace(sampling, truth=sampling.truth.with_gaussians(moved))


def _usable_sizes(sampling: Sampling) -> list[int]:
    sizes = list(filter(sampling.has_enough, SIZES))
    if not sizes:
        raise InputError(f"A class is too rare to be fitted from {SIZES[-1]:,} rows.")
    return sizes


def _mean_errors(sampling: Sampling, scores: Floats, sizes: list[int], effort: Effort) -> Floats:
    """From `scores` of (classifiers, the samples of each size in turn, classes, terms)."""
    truth = Outcomes(sampling.truth.gaussians, sampling.truth.classes)
    every = scores.reshape(-1, *scores.shape[2:]).copy()
    every[..., 0] = np.maximum(every[..., 0] + log(sampling.leaning), NEVER)
    parts, step = [], max(2_000 // len(truth) ** 2, 1)
    for start in range(0, len(every), step):
        progress.report(start / len(every))
        parts.append(true_errors(truth, every[start : start + step], effort.lines))
    errors, counts = (
        np.concatenate(parts).reshape(len(scores), -1),
        list(map(effort.samples, sizes)),
    )
    curves = np.full((len(scores), len(SIZES)), np.nan)
    sums = np.add.reduceat(errors, np.cumsum(counts) - counts, axis=1)
    curves[:, np.isin(SIZES, sizes)] = sums / counts
    return curves


@job("Sampling again", lambda _, samples, __: 1e3 * samples)
def scatters(rows: int, samples: int, seed: int) -> Floats:
    """Σ (x − x̄)² of each standard normal sample, in rising order."""
    return np.sort(repeated_noise((rows,), 1, samples, seed).scatter.ravel())
