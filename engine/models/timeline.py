"""Plain EM, one half-step at a time, for watching and steering."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from threading import Lock as Mutex
from typing import Literal

import numpy as np

from ..jobs import job
from ..messages import InputError, listed
from ..stats.arrays import Flags, outer
from ..stats.family import Family
from ..stats.gaussians import Gaussians
from ..stats.moments import Moments
from . import collapse, starts
from .e_step import EMPTY
from .em import TOLERANCE, EMProblem, em_step
from .locks import Lock
from .mixture import as_model
from .mixture_data import MixtureData
from .model import Model

Start = Literal["k-means++", "random rows", "labels"]

MOST_ITERATIONS = 5_000
MOST_REPEATS = 50  # Within one M-step.


@dataclass(frozen=True, eq=False)
class Step:
    """A half-step of EM. It holds no responsibilities, so it does not grow with the rows."""

    phase: Literal["start", "E", "M"]
    iteration: int  # `model` is θ with this number.
    model: Model
    log_likelihood: float
    bound: float | None = None
    e_step_model: Model | None = None  # The parameters that gave the current responsibilities.
    sums: Moments | None = None  # Under those responsibilities.
    remark: str = ""
    is_last: bool = False


@job("Starting EM", lambda data, *_: 60 * data.whitened.x.size)
def starting_model(
    data: MixtureData,
    start: Start,
    components: int,
    family: Family,
    locks: tuple[Lock, ...],
    seed: int,
) -> Model:
    problem = data.problem(components, family, locks)
    random = np.random.default_rng(seed)
    sample = replace(problem, whitened=problem.whitened.thinned(20_000))
    if data.classes:
        inner = starts.from_labelled_rows(problem)
    elif start == "labels":
        if not np.array_equal(np.unique(data.rows.y[data.rows.y >= 0]), np.arange(components)):
            raise InputError("Starting from the labels needs one component for each class.")
        inner = starts.from_classes(problem, data.rows.y, components)
    elif start == "random rows":
        inner = starts.random_rows(sample, components, 1, random)
    else:
        inner = starts.seeded(sample, components, 1, random)
    return as_model(data, problem, inner[0])


def steps(data: MixtureData, problem: EMProblem, last: Step | Model) -> Iterator[Step]:
    """Go on from a start, or from an M-step, until EM ends."""
    whitened = problem.whitened
    model = last.model if isinstance(last, Step) else last
    here = data.inward(model)[None]
    if not isinstance(last, Step):
        here = problem.family.nearest(here)
    step = em_step(problem, here)
    if not isinstance(last, Step):
        last = Step("start", 0, model, whitened.in_own_units(float(step.log_likelihoods[0])))
        yield last
    while not last.is_last:
        emptied = step.moments.counts[0] < EMPTY
        moments = replace(step.moments[0], counts=np.where(emptied, 0, step.moments.counts[0]))
        sums = whitened.outward_moments(moments)
        before = last.log_likelihood
        e_step = Step("E", last.iteration, model, before, before, model, sums)
        if step.is_thin[0]:
            cause = collapse.describe(data, problem, here)
            remark = f"{_names(model, step.thin[0])} would collapse onto {cause}, so EM stops here."
            yield replace(e_step, remark=remark, is_last=True)
            return
        there = m_step_in_full(problem, step.moments, step.there)
        bound = before + problem.expected(moments, there[0]) - problem.expected(moments, here[0])
        step = em_step(problem, here := there)
        after = whitened.in_own_units(float(step.log_likelihoods[0]))
        gain, starved = (after - before) / len(whitened), problem.starved(moments.counts)
        remark, is_last = _verdict(model, gain, last.iteration + 1, emptied, starved)
        new = data.outward(here[0], problem.family)
        gaussians = _keep_locked(problem, new.gaussians, model.gaussians)
        fitted = replace(model, gaussians=gaussians, discrete=new.discrete, noise=new.noise)
        last = Step("M", last.iteration + 1, fitted, after, bound, model, sums, remark, is_last)
        model = fitted
        yield e_step
        yield last


def m_step_in_full(problem: EMProblem, moments: Moments, there: Gaussians) -> Gaussians:
    """Some families' M-steps only improve the bound. Repeated, they reach its peak."""
    for _ in range(0 if problem.family.is_plain else MOST_REPEATS):
        better = problem.maximise(moments, there)
        change = np.abs(better.covariances - there.covariances) / outer(there.deviations)
        if change.max(initial=0) < 1e-9 or problem.thin(better).any():
            break
        there = better
    return there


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
    return listed(dict.fromkeys(model.names[index] for index in model.classes[which]))


class Timeline:
    """The steps taken so far from one start. Rewinding is an index; going on computes more."""

    def __init__(
        self, data: MixtureData, start: Model, family: Family, locks: tuple[Lock, ...]
    ) -> None:
        data.inward(start)  # Refuses a model of other columns.
        self.data, self._start = data, start
        self.problem = data.problem(len(start.gaussians), family, locks)
        self._source: Iterator[Step] | None = None
        self._mutex = Mutex()
        self.steps: list[Step] = []

    def size_of(self, index: int) -> float:
        """The work of going on to that step."""
        iterations = (index - len(self.steps)) // 2 + 1
        return iterations * self.iteration_size

    @property
    def iteration_size(self) -> float:
        return 3e5 + 3 * len(self._start.gaussians) * self.data.whitened.x.size

    def has(self, index: int) -> bool:
        return index < len(self.steps) or (bool(self.steps) and self.steps[-1].is_last)

    @job("Stepping EM", lambda timeline, index: timeline.size_of(index))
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
            source = steps(self.data, self.problem, self.steps[-1] if self.steps else self._start)
        for step in source:
            self.steps.append(step)
            if step.phase != "E":
                break
        self._source = source
