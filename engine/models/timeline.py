"""Plain EM, one half-step at a time, for watching and steering."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from threading import Lock as Mutex
from typing import Literal

import numpy as np

from engine.messages import InputError, listed
from engine.models import collapse, starts
from engine.models.em import TOLERANCE, EMProblem
from engine.models.locks import Lock
from engine.models.mixture import as_model
from engine.models.mixture_data import MixtureData
from engine.models.model import Model
from engine.models.whitened import EMPTY
from engine.stats.arrays import Flags, spread_out
from engine.stats.gaussians import Gaussians
from engine.stats.moments import Moments

Start = Literal["k-means++", "random rows", "labels", "parameters"]

MOST_ITERATIONS = 5_000


@dataclass(frozen=True, eq=False)
class Step:
    """Nothing here grows with the rows: responsibilities follow from `e_step_model` when needed."""

    phase: Literal["start", "E", "M"]
    iteration: int  # `model` is θ with this number.
    model: Model
    log_likelihood: float
    bound: float | None = None
    e_step_model: Model | None = None  # The parameters that gave the current responsibilities.
    sums: Moments | None = None  # Under those responsibilities.
    remark: str = ""
    is_last: bool = False


def starting_model(
    data: MixtureData,
    start: Start,
    components: int,
    shared: bool,
    locks: tuple[Lock, ...],
    seed: int,
) -> Model:
    problem = data.problem(components, shared, locks)
    random = np.random.default_rng(seed)
    sample = replace(
        problem, whitened=problem.whitened.rows(spread_out(len(problem.whitened), 20_000))
    )
    if start == "labels":
        if not np.array_equal(np.unique(data.y[data.y >= 0]), np.arange(components)):
            raise InputError("Starting from the labels needs one component for each class.")
        inner = starts.from_classes(problem, data.y, components)
    elif start == "random rows":
        inner = starts.random_rows(sample, components, 1, random)
    else:
        inner = starts.seeded(sample, components, 1, random)
    return as_model(data, problem, inner[0])


def steps(data: MixtureData, problem: EMProblem, last: Step | Model) -> Iterator[Step]:
    """Go on from a start, or from an M-step, until EM ends."""
    whitened = problem.whitened
    model = last.model if isinstance(last, Step) else last
    here = whitened.inward(model.gaussians)[None]
    if not isinstance(last, Step):
        here = whitened.inward(problem.family.nearest(model.gaussians))[None]
    likelihoods, moments = whitened.expect(here)
    if not isinstance(last, Step):
        last = Step("start", 0, model, whitened.in_own_units(float(likelihoods[0])))
        yield last
    while not last.is_last:
        emptied = moments.counts < EMPTY
        moments = replace(moments, counts=np.where(emptied, 0, moments.counts))
        own = whitened.outward(Gaussians(moments.counts[0], moments.means[0], moments.scatter[0]))
        sums = Moments(own.priors, own.means, own.covariances)
        before = last.log_likelihood
        e_step = Step("E", last.iteration, model, before, before, model, sums)
        there = _maximise(problem, moments, here)
        if (thin := problem.thin(there)[0]).any():
            cause = collapse.describe(data, problem, here)
            remark = f"{_names(model, thin)} would collapse onto {cause}, so EM stops here."
            yield replace(e_step, remark=remark, is_last=True)
            return
        bound = before + moments[0].log_likelihood(there[0]) - moments[0].log_likelihood(here[0])
        starved = problem.starved(moments.counts)[0]
        likelihoods, moments = whitened.expect(here := there)
        after = whitened.in_own_units(float(likelihoods[0]))
        remark, is_last = _verdict(
            model, (after - before) / len(whitened), last.iteration + 1, emptied[0], starved
        )
        fitted = model.with_gaussians(
            _keep_locked(problem, whitened.outward(here[0]), model.gaussians)
        )
        last = Step("M", last.iteration + 1, fitted, after, bound, model, sums, remark, is_last)
        model = fitted
        yield e_step
        yield last


def _maximise(problem: EMProblem, moments: Moments, here: Gaussians) -> Gaussians:
    """An emptied component has nothing to go by, and stays where it is."""
    there, emptied = problem.maximise(moments), moments.counts == 0
    stays = emptied[..., None, None] & (not problem.shared)
    return Gaussians(
        there.priors,
        np.where(emptied[..., None], here.means, there.means),
        np.where(stays, here.covariances, there.covariances),
    )


def _keep_locked(problem: EMProblem, new: Gaussians, old: Gaussians) -> Gaussians:
    """Locked values come back from the whitened coordinates exactly, not just to rounding."""
    if problem.held is None:
        return new
    exact = replace(problem.held, values=old).impose(new)
    return replace(exact, priors=new.priors)


def _verdict(
    model: Model, gain: float, iteration: int, emptied: Flags, starved: Flags
) -> tuple[str, bool]:
    converged = gain <= TOLERANCE
    remarks = []
    if converged:
        remarks.append("Converged: the gain per row is below 1e-8.")
    elif iteration >= MOST_ITERATIONS:
        remarks.append("Stopped at the step limit without converging.")
    if emptied.any():
        remarks.append(f"{_names(model, emptied)} has emptied; drag it onto the data.")
    if (starved & ~emptied).any():
        remarks.append(f"{_names(model, starved & ~emptied)} holds too few rows to be sound.")
    return " ".join(remarks), converged or iteration >= MOST_ITERATIONS


def _names(model: Model, which: Flags) -> str:
    return listed(model.names[index] for index in np.flatnonzero(which))


class Timeline:
    """The steps taken so far from one start. Rewinding is an index; going on computes more."""

    def __init__(
        self, data: MixtureData, start: Model, shared: bool, locks: tuple[Lock, ...]
    ) -> None:
        if [feature.name for feature in start.numeric] != [
            feature.name for feature in data.numeric
        ]:
            raise InputError("EM cannot start from a model of other columns. Choose another start.")
        self._data, self._start = data, start
        self._problem = data.problem(len(start.names), shared, locks)
        self._source: Iterator[Step] | None = None
        self._mutex = Mutex()
        self.steps: list[Step] = []

    def has(self, index: int) -> bool:
        return index < len(self.steps) or (bool(self.steps) and self.steps[-1].is_last)

    def at(self, index: int) -> Step:
        """That step, or the last one if EM ends before it."""
        while not self.has(index):
            with self._mutex:
                self._extend()
        return self.steps[min(index, len(self.steps) - 1)]

    def _extend(self) -> None:
        # A cancelled generator is dead, so it is only kept once it has given a whole iteration.
        source, self._source = self._source, None
        if source is None:
            source = steps(self._data, self._problem, self.steps[-1] if self.steps else self._start)
        for step in source:
            self.steps.append(step)
            if step.phase != "E":
                break
        self._source = source
