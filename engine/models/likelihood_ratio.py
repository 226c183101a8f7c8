"""The bootstrap likelihood-ratio test of K components against K − 1 (McLachlan, 1987)."""

from dataclasses import dataclass, replace

import numpy as np

from .. import progress
from ..jobs import job
from ..messages import InputError
from ..stats.arrays import Floats, ratio
from ..stats.gaussians import Gaussians
from .em import EMProblem, Runs, run_em
from .mixture import MixtureFit
from .resampling import SAMPLES, require_time, simulated, step_seconds
from .search import MOST_CYCLES, ROUGH, search
from .settings import MOST_COMPONENTS
from .starts import Random, halves, usable

HEAT_CYCLES, FINAL_CYCLES = 2, 6
EFFORTS = (1, 2, 4, 8)
SECONDS_ALONE = 7e-4  # What a step costs on top, where samples cannot share it.


@dataclass(frozen=True)
class RatioTest:
    """Of `count` components against one fewer. NaN if those have no sound fit to simulate."""

    count: int
    statistic: float  # Twice the gain in log-likelihood.
    p_value: float


@job("Running the bootstrap test")
def ratio_tests(fit: MixtureFit, seed: int, samples: int = SAMPLES) -> tuple[RatioTest, ...]:
    """For each count up to one past that of the fit, in its family."""
    problem = fit.problem
    if problem.held is not None:
        raise InputError("Locks hold for one number of components. Remove them to run the test.")
    counts = range(2, min(fit.count + 1, fit.data.distinct_rows, MOST_COMPONENTS) + 1)
    seconds = samples * sum(_seconds(problem, count, 1) for count in counts)
    require_time(seconds, "The bootstrap test")
    tests = []
    for index, count in enumerate(counts):
        with progress.part(index, len(counts)):
            tests.append(ratio_test(fit, count, seed, samples))
    return tuple(tests)


def ratio_test(fit: MixtureFit, count: int, seed: int, samples: int) -> RatioTest:
    problem, random = fit.problem, np.random.default_rng([seed, count])
    if (null := _optimum(fit, count - 1, seed)).collapsed[0]:
        return RatioTest(count, np.nan, np.nan)
    # A gain that BIC believes is real, so the effort rises until the brief search finds most of it.
    wanted = 0.0
    if count <= fit.count and not (best := _optimum(fit, count, seed)).collapsed[0]:
        gain = 2 * float(best.log_likelihoods[0] - null.log_likelihoods[0])
        added = _parameters(fit, best) - _parameters(fit, null)
        wanted = 0.9 * gain * (gain > added * np.log(fit.rows))
    for effort in EFFORTS:
        observed = float(_statistics(problem, null.gaussians, effort, random)[0])
        if observed >= wanted:
            break
    require_time(samples * _seconds(problem, count, effort), "The bootstrap test")
    if problem.whitened.counts is not None:
        problem = replace(problem, whitened=problem.whitened.rows(np.arange(fit.rows)))
    as_large = 0
    for batch, size in simulated(problem, null.gaussians[0], fit.data.noise, samples, random):
        found = _statistics(batch, null.gaussians[np.zeros(size, int)], effort, random)
        as_large += int(np.count_nonzero(found >= observed))
    return RatioTest(count, observed, (1 + as_large) / (1 + samples))


def _parameters(fit: MixtureFit, run: Runs) -> int:
    return fit.data.outward(run.gaussians[0], fit.problem.family).parameter_count


def _optimum(fit: MixtureFit, count: int, seed: int) -> Runs:
    for other in (fit, *fit.compared):
        if (other.count, other.model.family) == (count, fit.model.family) and not other.collapsed:
            return run_em(fit.problem, fit.data.inward(other.model)[None], MOST_CYCLES)
    with progress.part(0, 100):
        return search(fit.problem, count, seed).best


def _start_count(fewer: int, effort: int) -> int:
    return max(fewer, 2) * effort


def _seconds(problem: EMProblem, count: int, effort: int) -> float:
    whitened = problem.whitened
    steps = 3 * (HEAT_CYCLES * _start_count(count - 1, effort) + 2 * FINAL_CYCLES)
    alone = SECONDS_ALONE * whitened.has_hidden_cells
    return steps * (step_seconds(whitened, len(whitened), count) + alone)


def _statistics(problem: EMProblem, null: Gaussians, effort: int, random: Random) -> Floats:
    """For each sample, real or simulated: refit `null`, then see what a split of it gains."""
    fewer = run_em(problem, null, 4 * FINAL_CYCLES, ROUGH)
    parents, count = _as_their_rows_lie(problem, fewer.gaussians), null.priors.shape[1]
    heats = [
        run_em(problem, _split(problem, parents, start % count, random), HEAT_CYCLES, ROUGH)
        for start in range(_start_count(count, effort))
    ]
    reached = np.array([_if_sound(heat) for heat in heats])
    winners = reached.argmax(axis=0) * len(null) + np.arange(len(null))
    starts = Gaussians.joined([heat.gaussians for heat in heats])[winners]
    final = _if_sound(run_em(problem, starts, FINAL_CYCLES * effort, ROUGH))
    # If the winner collapses, the runner-up stands.
    best = np.where(np.isfinite(final), final, np.sort(reached, axis=0)[-2])
    return np.asarray(2 * np.maximum(best - fewer.log_likelihoods, 0))


def _if_sound(runs: Runs) -> Floats:
    return np.where(runs.collapsed, -np.inf, runs.log_likelihoods)


def _as_their_rows_lie(problem: EMProblem, fits: Gaussians) -> Gaussians:
    """Halfway to each component's own scatter, since a family can hide the need for a split."""
    if problem.family.code in ("VVV", "VVI"):
        return fits
    moments = problem.whitened.expect(fits, problem.samples)[1]
    own = ratio(moments.scatter, moments.counts[..., None, None])
    if problem.whitened.shape != "full":
        own = own * np.eye(fits.dimension)
    return replace(fits, covariances=(own + fits.covariances) / 2)


def _split(problem: EMProblem, fits: Gaussians, component: int, random: Random) -> Gaussians:
    """In standardised columns: where rows are whitened, no axis is the long one."""
    from_unit = problem.whitened.from_unit
    to_standard = from_unit / np.linalg.norm(from_unit, axis=1, keepdims=True)
    pair = halves(problem, fits[:, component].mapped(to_standard), random, leaning=2)
    one, other = (half.mapped(np.linalg.inv(to_standard)) for half in pair)
    grown = fits[:, np.append(np.arange(fits.priors.shape[1]), component)]
    return usable(problem, grown.put(np.s_[:, component], one).put(np.s_[:, -1], other))
