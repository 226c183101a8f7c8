"""Stepwise selection: the column that adds the most enters, and any that no longer adds leaves."""

from dataclasses import dataclass

import numpy as np

from ..data.roles import Feature
from ..jobs import job
from ..models.kind import Kind
from ..models.sufficient_stats import SufficientStats
from ..stats.arrays import Flags, Floats
from .column_tests import Tester, Tests
from .significance import upper_tail

F_TO_ENTER, F_TO_REMOVE = 3.84, 2.71  # The defaults of SPSS.
P_TO_ENTER, P_TO_REMOVE = 0.05, 0.10
# Among many candidates one always passes by chance, until the covariance can't be estimated.
ROWS_PER_COLUMN, ALWAYS_ALLOWED = 5, 5


@dataclass(frozen=True)
class Move:
    """One step of the selection."""

    feature: Feature
    enters: bool
    statistic: float  # F or χ².
    freedom: int
    p: float
    rows: int
    reached: float  # Wilks' Λ, or the sum of χ², of the columns that are in after it.


@dataclass(frozen=True)
class Path:
    """The steps that were taken, and the columns that they end with."""

    moves: tuple[Move, ...]
    chosen: tuple[str, ...]
    uses_wilks: bool
    is_full: bool  # It has as many columns as the rows allow.


@job("Selecting columns", lambda stats, _: 5e5 * (len(stats.numeric) + len(stats.counts)) ** 1.5)
def stepwise(stats: SufficientStats, kind: Kind) -> Path:
    tester = Tester(stats, kind)
    wilks, reached = tester.uses_wilks, float(tester.uses_wilks)
    most = max(int(stats.observed.sum()) // ROWS_PER_COLUMN, ALWAYS_ALLOWED)
    most = len(tester.features) if tester.is_naive else most
    chosen: list[int] = []
    moves: list[Move] = []
    seen: set[frozenset[int]] = set()  # With gaps, tests on different rows could go round for ever.
    while frozenset(chosen) not in seen and (found := _next(tester, chosen, most)):
        seen.add(frozenset(chosen))
        column, test = found
        enters = column not in chosen
        chosen = [*chosen, column] if enters else [other for other in chosen if other != column]
        statistic, freedom, residual, rows = (part.item() for part in vars(test).values())
        sign = 1 if enters else -1
        if wilks:
            reached /= (1 + statistic * freedom / residual) ** sign
        else:
            reached += sign * statistic
        figures = statistic, round(freedom), _p(test, wilks).item(), round(rows), reached
        moves.append(Move(tester.features[column], enters, *figures))
    names = tuple(tester.features[place].name for place in chosen)
    return Path(tuple(moves), names, wilks, len(chosen) == most < len(tester.testable))


def _next(tester: Tester, chosen: list[int], most: int) -> tuple[int, Tests] | None:
    wilks = tester.uses_wilks
    if len(chosen) > 1:
        tests = tester.to_remove(chosen)
        weakest = int(_strengths(tests, wilks).argmin())
        if not _passes(tests, wilks, F_TO_REMOVE, P_TO_REMOVE)[weakest]:
            return chosen[weakest], tests[[weakest]]
    if len(chosen) < most and (others := sorted({*tester.testable} - {*chosen})):
        tests = tester.to_enter(chosen, others)
        passes = _passes(tests, wilks, F_TO_ENTER, P_TO_ENTER)
        best = int(np.where(passes, _strengths(tests, wilks), -np.inf).argmax())
        if passes[best]:
            return others[best], tests[[best]]
    return None


def _passes(tests: Tests, wilks: bool, f: float, p: float) -> Flags:
    return tests.statistic >= f if wilks else _p(tests, wilks) <= p


def _p(tests: Tests, wilks: bool) -> Floats:
    freedom = (tests.freedom, tests.residual_freedom) if wilks else (tests.freedom,)
    return upper_tail(tests.statistic, *freedom)


def _strengths(tests: Tests, wilks: bool) -> Floats:
    """A χ² as Wilson and Hilferty's normal deviate, since strong columns all have a p of 0."""
    if wilks:
        return tests.statistic
    spread = 2 / (9 * tests.freedom)
    return np.asarray((np.cbrt(tests.statistic / tests.freedom) - 1 + spread) / np.sqrt(spread))
