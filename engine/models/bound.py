"""EM's lower bounds and the log-likelihood, as curves along one parameter.

An M-step moves all the parameters, so on a slice that held the others still, no bound would peak
where EM lands. The curves follow a smooth path through the latest θ instead, measured by one
parameter. On it each bound touches at its own θ and peaks at the next. If only one parameter is
free, the path is that parameter's own axis.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .. import progress
from ..jobs import job
from ..messages import InputError
from ..stats.arrays import Flags, Floats, diagonals
from ..stats.gaussians import Gaussians, is_positive_definite
from ..stats.moments import Moments
from .e_step import EMPTY
from .em import EMProblem, em_step
from .model import Model
from .timeline import Timeline, m_step_in_full

EARLIER = 2  # The most bounds before the latest.
POINTS = 48
LEAST_SHARE = 0.1  # Of the axis, for a step. Earlier steps that would dwarf it are left out.
BEFORE, BEYOND = 0.3, 0.7  # How far the path runs on, in spans of its θ.
STILL = 1e-11  # A relative move this small is only rounding.


class Bound(NamedTuple):
    """The bound that the E-step under θ(`iteration`) made."""

    iteration: int
    values: Floats
    touch: int  # The place of that θ on the axis.
    peak: int  # The place of the next.


@dataclass(frozen=True, eq=False)
class BoundCurves:
    """The log-likelihood and the latest bounds. They are NaN where the path holds no model."""

    parameter: str
    moving: tuple[str, ...]  # All the parameters that could be the axis.
    is_alone: bool  # Whether all the others hold still.
    x: Floats
    log_likelihoods: Floats
    bounds: tuple[Bound, ...]  # The latest is last.


def _size(timeline: Timeline, *_: object) -> float:
    return POINTS * timeline.iteration_size


@job("Tracing the bound", _size)
def bound_curves(timeline: Timeline, iteration: int, wanted: str | None = None) -> BoundCurves:
    """Up to the E-step under θ(`iteration`), along `wanted` or else what has moved most."""
    data, problem = timeline.data, timeline.problem
    numbers = [0, *range(max(iteration - EARLIER, 0), iteration + 1)]
    models = [timeline.at(2 * number).model for number in numbers]
    inner = [data.inward(model)[None] for model in models]
    past = Gaussians.joined(
        [
            problem.family.nearest(one) if n == 0 else one
            for n, one in zip(numbers, inner, strict=True)
        ]
    )
    step = em_step(problem, past)
    thetas = Gaussians.joined([past, m_step_in_full(problem, step.moments[-1:], step.there[-1:])])
    names, values, scales = _parameters(models[0], data.whitened.outward(thetas), problem)
    moves = np.abs(values[-1] - values[-2]) > STILL * (scales + np.abs(values[-1]))
    if not moves.any():
        raise InputError("No prior, mean or variance moves here, so there is no bound to climb.")
    moving = tuple(name for name, does in zip(names, moves, strict=True) if does)
    so_far = np.where(moves, np.abs(values[-1] - values[0]) / scales, -1)
    axis = names.index(wanted) if wanted in moving else int(so_far.argmax())
    count = _steps_that_fit(values[1:, axis])
    knots, thetas = values[-count - 1 :, axis], thetas[-count - 1 :]
    x = _places(knots)
    path = _through(thetas, knots, x)
    valid = _is_model(path)
    path = path[valid]
    if not problem.family.is_plain:
        nearest = np.abs(x[valid, None] - knots).argmin(axis=1)
        path = _in_family(problem, path, thetas[nearest])
    likelihoods = np.full(len(x), np.nan)
    likelihoods[valid] = problem.whitened.expect(path)[0] + problem.log_prior(path)
    likelihoods += data.whitened.in_own_units(0.0)
    places, bounds = np.searchsorted(x, knots).tolist(), []
    for index in range(count):
        progress.report(index / count)
        moments = step.moments[len(past) - count + index]
        moments = replace(moments, counts=np.where(moments.counts < EMPTY, 0, moments.counts))
        heights, (touch, peak) = np.full(len(x), np.nan), places[index : index + 2]
        heights[valid] = [problem.expected(moments, path[at]) for at in range(len(path))]
        heights += likelihoods[touch] - problem.expected(moments, thetas[index])
        bounds.append(Bound(iteration - count + 1 + index, heights, touch, peak))
    is_alone = _moves_alone(data.whitened.outward(thetas))
    return BoundCurves(names[axis], moving, is_alone, x, likelihoods, tuple(bounds))


def _parameters(
    model: Model, batch: Gaussians, problem: EMProblem
) -> tuple[list[str], Floats, Floats]:
    """Their names, their values (models, parameters), and what counts as a large move of each."""
    components, columns = model.component_names, [feature.title for feature in model.numeric]
    cells = [
        f"{component}, {column}" if len(columns) > 1 else component
        for component in components
        for column in columns
    ]
    variances = diagonals(batch.covariances).reshape(len(batch), -1)
    names = [f"Mean μ of {cell}" for cell in cells] + [f"Prior π of {c}" for c in components]
    values = [batch.means.reshape(len(batch), -1), batch.priors]
    scales = [np.sqrt(variances[0]), np.ones(len(components))]
    if problem.family.is_plain:  # Otherwise, keeping the path in the family would shift them.
        names += [f"Variance σ² of {cell}" for cell in cells]
        values.append(variances)
        scales.append(10 * variances.max(axis=0))  # A mean is easier to follow on the canvas.
    return names, np.hstack(values), np.concatenate(scales)


def _moves_alone(thetas: Gaussians) -> bool:
    """Whether one free number changes. Two weights that add up to 1 are one."""
    weights, *others = (
        int((np.ptp(part, axis=0) > STILL * np.abs(part).max(initial=0)).sum())
        for part in thetas.parts
    )
    is_whole = bool(np.ptp(thetas.priors.sum(axis=-1)) < STILL)
    return bool(max(weights - is_whole, 0) + sum(others) == 1)


def _steps_that_fit(values: Floats) -> int:
    """How many of the latest steps go the same way, and are all large enough to be seen."""
    steps = np.diff(values)[::-1] * np.sign(values[-1] - values[-2])
    least = np.minimum.accumulate(steps)
    return int(np.count_nonzero((least > 0) & (least >= LEAST_SHARE * np.cumsum(steps))))


def _places(knots: Floats) -> Floats:
    span = knots[-1] - knots[0]
    return np.union1d(
        np.linspace(knots[0] - BEFORE * span, knots[-1] + BEYOND * span, POINTS), knots
    )


def _through(thetas: Gaussians, knots: Floats, x: Floats) -> Gaussians:
    """A Catmull–Rom spline with straight ends. Linear in the θ, it keeps what they share."""
    order = np.argsort(knots)
    knots, own, each = knots[order], np.eye(len(knots))[order], np.arange(len(knots))
    before, after = np.maximum(each - 1, 0), np.minimum(each + 1, len(knots) - 1)
    slopes = (own[after] - own[before]) / (knots[after] - knots[before])[:, None]
    inside = x.clip(knots[0], knots[-1])
    left = (np.searchsorted(knots, inside, "right") - 1).clip(0, len(knots) - 2)
    width = np.diff(knots)[left, None]
    t = (inside - knots[left])[:, None] / width
    shares = (1 - t) ** 2 * ((1 + 2 * t) * own[left] + t * width * slopes[left])
    shares += t**2 * ((3 - 2 * t) * own[left + 1] + (t - 1) * width * slopes[left + 1])
    shares += (x - inside)[:, None] * slopes[np.where(x < inside, 0, -1)]
    return type(thetas)(*(np.tensordot(shares, part, 1) for part in thetas.parts))


def _is_model(batch: Gaussians) -> Flags:
    valid = is_positive_definite(batch.covariances).all(axis=-1)
    for chances in (batch.priors, *batch.parts[3:]):
        valid &= ((chances >= 0) & (chances <= 1 + 1e-12)).reshape(len(batch), -1).all(axis=1)
    return np.asarray(valid & (batch.priors.sum(axis=-1) <= 1 + 1e-12))


def _in_family(problem: EMProblem, batch: Gaussians, near: Gaussians) -> Gaussians:
    """Outside the family, a bound could rise above the M-step's peak."""
    moments = Moments(np.ones_like(batch.priors), batch.means, batch.covariances)
    return replace(batch, covariances=problem.maximise(moments, near).covariances)
