"""The search for a mixture's best optimum.

Many starts race on a small sample, and the better half goes on each round. The winner is then
rearranged for as long as that helps, and only the finalists ever meet all the rows.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from .. import progress
from ..stats.gaussians import Gaussians
from .em import EMProblem, Runs, run_em
from .starts import Random, random_rows, seeded, with_newcomer, with_split

MOST_CYCLES = 2_000
# The sizes of the samples, for a model with few parameters. The last is large enough to hold
# a hundred rows of a component with a weight of 0.5%.
SCOUTING_ROWS, WORKING_ROWS, REVIEW_ROWS = 500, 2_500, 24_000
FINALISTS = 6
ROUGH = 1e-5  # The tolerance at which optima can be told apart.
SAME_OPTIMUM = 2e-4  # Per row.
MOST_HUNTS = 40


@dataclass(frozen=True, eq=False)
class Search:
    """The winner of a search, and the runs that it beat."""

    best: Runs  # One run, on all the rows.
    met: Runs  # Every other run, as far as it got.
    scouts: Runs  # Those from independent starts, the most promising first.


def search(problem: EMProblem, components: int, seed: int, thorough: bool = False) -> Search:
    """Each sample misleads in its own way, so a `thorough` search hunts on one after another."""
    random = np.random.default_rng([seed, components])
    if components == 1:
        start = seeded(on_sample(problem, SCOUTING_ROWS, random), 1, 1, random)
        return Search(only := run_em(problem, start, MOST_CYCLES), only, only)
    free = problem.family.parameter_count(components, len(problem.whitened.x))
    review = on_sample(problem, max(REVIEW_ROWS, 20 * free), random)
    repeats = thorough and len(review.whitened) > 1.5 * max(WORKING_ROWS, 10 * free)
    with progress.part(0, 1 + 3 * repeats):
        finalists, met, scouts = _hunt(review, components, random)
    if repeats:
        winners = _settled(review, finalists)
        while not _agree(winners.ranked(), len(review.whitened)):
            with progress.part(min(len(winners), 3), 4):
                more, others, _ = _hunt(review, components, random)
            met, winners = met + others, winners + _settled(review, more)
        finalists = winners + finalists
    return Search(_finish(problem, distinct(finalists, len(review.whitened))), met, scouts)


def _settled(problem: EMProblem, finalists: Runs) -> Runs:
    """The best of them, converged: a run that crawls may yet overtake one that is ahead."""
    leaders = distinct(finalists, len(problem.whitened)).gaussians[:2]
    return run_em(problem, leaders, 100, ROUGH / 100).ranked()[:1]


def _agree(winners: Runs, rows: int) -> bool:
    """Four hunts are enough if none found anything else. The more they differ, the likelier it
    is that a better optimum has been missed."""
    gaps = winners.log_likelihoods[0] - winners.log_likelihoods
    same, hunts = np.count_nonzero(gaps < SAME_OPTIMUM * rows), len(winners)
    return bool(same >= (4 if same == hunts else max(6, 0.6 * hunts)) or hunts >= MOST_HUNTS)


def _hunt(review: EMProblem, components: int, random: Random) -> tuple[Runs, Runs, Runs]:
    """The finalists, best first; all the runs; and those from independent starts."""
    free = review.family.parameter_count(components, len(review.whitened.x))
    working = on_sample(review, max(WORKING_ROWS, 10 * free), random)
    effort = int(np.clip(1_500 // len(working.whitened), 1, 4))  # Few rows: cheap, and many optima.
    # On a sample, small gains are mostly noise, and not worth as long a hunt.
    splits, newcomers, patience = (
        (10, 6, 3) if len(working.whitened) == len(review.whitened) else (6, 3, 2)
    )

    def rearranged(fit: Gaussians) -> Gaussians:
        moved = with_split(working, fit, splits * effort, random)
        return Gaussians.joined([moved, with_newcomer(working, fit, newcomers * effort, random)])

    scouts = scouted(working, components, effort, random)
    progress.report(0.2)
    finalists = _improve(working, scouts.gaussians[:FINALISTS], rearranged, patience)
    met = finalists + scouts
    if review is not working:
        progress.report(0.5)
        finalists = _improve(
            review,
            distinct(finalists, len(working.whitened)).gaussians[:FINALISTS],
            lambda fit: with_newcomer(review, fit, 3, random),
            patience=int(len(review.whitened) > 12_000),
        )
        met = finalists + met
    progress.report(0.7)
    return finalists, met, scouts


def scouted(problem: EMProblem, components: int, effort: int, random: Random) -> Runs:
    """Independent starts, raced on a small sample."""
    free = problem.family.parameter_count(components, len(problem.whitened.x))
    scouting = on_sample(problem, max(SCOUTING_ROWS, 6 * free), random)
    return race(scouting, _starts(scouting, components, 8 * effort, random), FINALISTS)


def replications(problem: EMProblem, best: Runs, scouts: Runs) -> tuple[Runs, int]:
    """The best optimum, and how many of the most promising scouts end at it by EM alone."""
    sample = replace(problem, whitened=problem.whitened.thinned(WORKING_ROWS))
    starts = Gaussians.joined([best.gaussians, scouts.gaussians[:FINALISTS]])
    runs, same = run_em(sample, starts, 20, ROUGH / 3), SAME_OPTIMUM * len(sample.whitened)
    own, leader = runs[:1], runs[1:].ranked()[:1]
    if not leader.collapsed[0] and leader.log_likelihoods[0] > own.log_likelihoods[0] + same:
        rival = run_em(problem, leader.gaussians, MOST_CYCLES)
        if not rival.collapsed[0] and rival.log_likelihoods[0] > best.log_likelihoods[0] + same:
            best, own = rival, leader
    return best, int((np.abs(runs.log_likelihoods[1:] - own.log_likelihoods) < same).sum())


def distinct(runs: Runs, rows: int) -> Runs:
    """Best first, with one run for each optimum."""
    ranked = runs.ranked()
    gaps = np.abs(np.diff(ranked.log_likelihoods, prepend=np.inf))
    return ranked[gaps > SAME_OPTIMUM * rows / 10]


def _starts(problem: EMProblem, components: int, each: int, random: Random) -> Gaussians:
    return Gaussians.joined(
        [
            seeded(problem, components, each, random, rounds=3),
            seeded(problem, components, each, random),
            random_rows(problem, components, each // 2, random),
        ]
    )


def on_sample(problem: EMProblem, rows: int, random: Random) -> EMProblem:
    """Its rows each count once, as the starts need."""
    total = len(problem.whitened)
    if total <= 1.5 * rows and problem.whitened.counts is None:
        return problem
    is_few = total <= 1.5 * rows
    chosen = np.arange(total) if is_few else np.sort(random.choice(total, rows, replace=False))
    return replace(problem, whitened=problem.whitened.rows(chosen))


def race(problem: EMProblem, starts: Gaussians, finalists: int) -> Runs:
    """All the runs, in the order of how long they lasted."""
    runs = run_em(problem, starts, 2, ROUGH).ranked()
    keep = len(runs) // 2
    if keep <= finalists:
        return runs
    return race(problem, runs.gaussians[:keep], finalists) + runs[keep:]


def _improve(
    problem: EMProblem, starts: Gaussians, moves: Callable[[Gaussians], Gaussians], patience: int
) -> Runs:
    """Try `moves` on the best run until `patience` rounds in a row bring nothing."""

    def contest(entrants: Gaussians) -> Runs:
        heats = race(problem, entrants, 1)
        winner = run_em(problem, heats.gaussians[:1], 20, ROUGH)
        if winner.collapsed[0] and len(heats) > 1:  # A run that is about to collapse looks best.
            return winner + run_em(problem, heats.gaussians[1:5], 20, ROUGH)
        return winner + heats[1:3]

    runs, failures = contest(starts).ranked(), 0
    while failures < patience:
        best = runs[:1]
        runs = (runs + contest(moves(best.gaussians[0]))).ranked()
        gain = runs.log_likelihoods[0] - best.log_likelihoods[0]
        helped = best.collapsed[0] or gain > SAME_OPTIMUM * len(problem.whitened)
        failures = 0 if helped and not runs.collapsed[0] else failures + 1
    return runs


def _finish(problem: EMProblem, finalists: Runs) -> Runs:
    """Converge the best run, or the next best for as long as they collapse."""
    finished = run_em(problem, finalists.gaussians[:1], MOST_CYCLES)
    for index in range(1, min(len(finalists), 6)):
        if not finished.collapsed[-1] or finalists.collapsed[index]:
            break
        finished += run_em(problem, finalists.gaussians[index : index + 1], MOST_CYCLES)
    return finished.ranked()[:1]
