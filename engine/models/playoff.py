"""Automatic for very many rows: the rounds run on a sample, and only close rivals meet them all."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from math import sqrt
from typing import Any

import numpy as np

from .. import progress
from ..jobs import job
from . import automatic
from .arena import Arena
from .automatic import FIRST_COUNTS, NEAR, PATIENCE, Round, charged
from .em import run_em
from .mixture import MixtureFit, as_fit
from .search import ROUGH, on_sample, search

Get = Callable[..., Any]

FEWEST_SAMPLED, ONE_IN = 40_000, 25
MOST_RIVALS = 6


def _sample_size(arena: Arena) -> int:
    return max(
        FEWEST_SAMPLED, arena.data.whitened.x.shape[1] // ONE_IN, 20 * len(arena.data.numeric) ** 2
    )


def has_many_rows(arena: Arena) -> bool:
    return bool(arena.data.whitened.x.shape[1] > 3 * _sample_size(arena))


@job("Preparing the rows")
def _sampled(arena: Arena) -> Arena:
    data, random = arena.data, np.random.default_rng([arena.seed, 0])
    sample = on_sample(data.problem(1, arena.affordable(1)[0]), _sample_size(arena), random)
    return replace(arena, data=replace(data, whitened=sample.whitened))


def estimates(arena: Arena, get: Get) -> Iterator[MixtureFit]:
    """The sample's fits, each with the log-likelihood to be expected of it on all the rows."""
    for one in automatic.rounds(get(_sampled, arena), get):
        yield from get(_scaled_up, arena, one)


def _scaled_up(arena: Arena, one: Round) -> tuple[MixtureFit, ...]:
    rows = len(arena.data.whitened)

    def scaled(fit: MixtureFit) -> MixtureFit:
        # A sample flatters each parameter by a half, which all the rows will not.
        flattery = fit.model.parameter_count / 2 * (1 - fit.rows / rows)
        return replace(
            fit,
            rows=rows,
            log_likelihood=(fit.log_likelihood - flattery) * rows / fit.rows,
            converged=False,
            data=arena.data,
            problem=arena.problem(fit.problem.family, whole=True),
        )

    return tuple(map(scaled, one.fits))


def settled(arena: Arena, get: Get) -> tuple[MixtureFit, ...]:
    """If all the rows show more components than the sample did, the rounds go on with them."""
    fits = get(_with_fewer, arena, get(_sampled, arena), *estimates(arena, get))
    found: tuple[Round, ...] = get(_played_off, arena, *fits)
    best = min((fit for one in found for fit in one.fits), key=charged)
    if max(best.count, arena.fewest) + PATIENCE > found[-1].count:
        found += tuple(automatic.rounds(arena, get, found))
    return tuple(fit for one in found for fit in one.fits)


@job("Searching with EM")
def _with_fewer(arena: Arena, sample: Arena, *fits: MixtureFit) -> tuple[MixtureFit, ...]:
    """A round that misses a cluster finds it a count or two later, so the counts just below the
    leader's get a search of their own."""
    cells = {(fit.count, fit.problem.family): fit for fit in fits}
    best = min(fits, key=charged)
    problem = sample.problem(family := best.problem.family, whole=True)
    for count in range(min(best.count - 1, FIRST_COUNTS), max(arena.fewest, 2) - 1, -1):
        run = search(problem, count, arena.seed).best
        (fit,) = _scaled_up(arena, Round(count, (as_fit(sample.data, problem, run, run),)))
        if not fit.collapsed and fit.bic < cells.setdefault((count, family), fit).bic:
            cells[count, family] = fit
        if fit.collapsed or fit.bic > best.bic + _chance(arena, fit, best):
            break
    return tuple(cells.values())


def _chance(arena: Arena, one: MixtureFit, other: MixtureFit) -> float:
    """How far a sample can move a gap in BIC: as a χ² of the parameters that differ, scaled up."""
    extra = abs(one.model.parameter_count - other.model.parameter_count)
    return 2.5 * sqrt(2 * extra + 4) * len(arena.data.whitened) / _sample_size(arena)


@job("Searching with EM")
def _played_off(arena: Arena, *fits: MixtureFit) -> tuple[Round, ...]:
    """Those that the sample cannot tell from the best are fitted to all the rows.

    The others keep their distance from the first of those.
    """
    ranked = sorted(fits, key=lambda fit: (-min(fit.count, arena.fewest), charged(fit)))
    first = ranked[0]
    real = {first: _on_all_rows(arena, first)}
    shift = real[first].log_likelihood - first.log_likelihood
    for fit in (fit for fit in ranked[1:] if fit.count >= min(first.count, arena.fewest)):
        progress.report(min(len(real) / MOST_RIVALS, 1))
        best = min(real.values(), key=lambda fit: (fit.collapsed, charged(fit)))
        behind = charged(fit) - 2 * shift - charged(best)
        extra = fit.model.parameter_count - best.model.parameter_count
        is_close = behind < _chance(arena, fit, best)
        # A sample errs towards too many parameters, so simpler rivals are always heard.
        if best.collapsed or behind < NEAR or (is_close and (extra < 0 or len(real) < MOST_RIVALS)):
            real[fit] = _on_all_rows(arena, fit)
    final = [real.get(f) or replace(f, log_likelihood=f.log_likelihood + shift) for f in fits]
    final = sorted((fit for fit in final if not fit.collapsed), key=lambda fit: round(fit.bic, 6))
    counts = range(1, max(fit.count for fit in final) + 1)
    return tuple(Round(count, tuple(f for f in final if f.count == count)) for count in counts)


def _on_all_rows(arena: Arena, fit: MixtureFit) -> MixtureFit:
    run = run_em(fit.problem, fit.run.gaussians, 8, ROUGH / 3)
    return as_fit(arena.data, fit.problem, run, run)
