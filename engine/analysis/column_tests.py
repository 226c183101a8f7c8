"""Whether a column tells the classes apart beyond some others, as each kind of model would see it.

With one covariance this is the F of the partial Wilks' Λ. With one for each class, the column's
regression on the others and its spread around that may both differ: the χ² is the likelihood
ratio of the two together, with Bartlett's corrections. Naive Bayes tests each column alone.
"""

from dataclasses import dataclass

import numpy as np

from .. import progress
from ..cached import cached_property
from ..models.columns import varying
from ..models.discrete import LevelCounts
from ..models.kind import Kind
from ..models.sufficient_stats import SufficientStats
from ..stats.arrays import Floats, diagonals, ratio
from ..stats.low_rank import ALWAYS_DENSE, among
from ..stats.moments import Moments, class_moments

TOLERANCE = 1e-3  # As in SPSS: the least share of a column's variance that must be its own.
RIDGE, FLAT = 1e-12, 1e-9  # Shares of a column's whole scatter.


@dataclass(frozen=True, eq=False)
class Tests:
    """One for each of some columns. A column that cannot be tested has a statistic of 0."""

    statistic: Floats
    freedom: Floats
    residual_freedom: Floats  # Of an F.
    rows: Floats

    @staticmethod
    def joined(parts: list["Tests"]) -> "Tests":
        return Tests(*map(np.hstack, zip(*(vars(part).values() for part in parts), strict=True)))

    def __getitem__(self, index: list[int]) -> "Tests":
        return Tests(*(part[index] for part in vars(self).values()))


class Tester:
    """Columns are known by their places among `features`."""

    def __init__(self, stats: SufficientStats, kind: Kind) -> None:
        self._stats, self._rest = stats, stats.incomplete
        self.uses_wilks, self.is_naive = kind.family.shared, kind.takes_categories
        self.features = stats.numeric + tuple(counts.feature for counts in stats.counts)
        answers = range(len(stats.numeric), len(self.features))
        self.testable = [*varying(stats.numeric, stats.by_column)[0], *answers]

    def to_enter(self, chosen: list[int], others: list[int]) -> Tests:
        """Each of the `others`, on the rows that have it and all that are `chosen`."""
        if self.is_naive:
            return self._alone[others]
        groups: dict[bytes, list[int]] = {}
        for column in others:
            groups.setdefault(self._gaps[column], []).append(column)
        # With gaps, the scatter of a group is formed, so a large one is taken in parts.
        most = len(others) if self._rest is None else ALWAYS_DENSE
        parts = (g[at : at + most] for g in groups.values() for at in range(0, len(g), most))
        found = Tests.joined([self._entering(chosen, part) for part in parts])
        return found[np.argsort(np.concatenate(list(groups.values()))).tolist()]

    def to_remove(self, chosen: list[int]) -> Tests:
        if self.is_naive:
            return self._alone[chosen]
        counts, scatter, _ = self._scatter(chosen, [])
        left = 1 / diagonals(np.linalg.inv(scatter + RIDGE * np.eye(len(chosen))))
        return self._tests(counts[:, None], left, len(chosen) - 1)

    @cached_property
    def _gaps(self) -> list[bytes]:
        rest = self._rest
        return (
            [b""] * len(self.features) if rest is None else [np.isnan(x).tobytes() for x in rest.x]
        )

    @cached_property
    def _alone(self) -> Tests:
        own = self._stats.by_column
        whole = own.merged().scatter[:, 0, 0, 0]
        left = ratio(np.vstack([own.scatter[..., 0, 0].T, whole]), whole)
        numbers = self._tests(own.counts.T, left, 0)
        return Tests.joined([numbers, *map(_of_answers, self._stats.counts)])

    def _entering(self, chosen: list[int], group: list[int]) -> Tests:
        size = len(chosen)
        counts, scatter, own = self._scatter(chosen, group)
        given, across, own = scatter[..., :size], scatter[..., size:], own[:, size:]
        left = own - (across * np.linalg.solve(given + RIDGE * np.eye(size), across)).sum(axis=1)
        # Judged on all the rows together: a combination that only the classes hold parts them.
        is_new = left[-1] > TOLERANCE * own[:-1].sum(axis=0) + FLAT
        return self._tests(counts[:, None], left * is_new, size)

    def _scatter(self, chosen: list[int], group: list[int]) -> tuple[Floats, Floats, Floats]:
        """Class sizes; the scatter of the `chosen` with all these columns; and each one's own.

        Scatter is given within the classes and then for all the rows, on the scale of that last.
        """
        progress.report()
        moments, columns, size = self._stats.complete, np.array(chosen + group), len(chosen)
        if (rest := self._rest) is not None:  # A censored cell stands at its limit.
            x, block = rest.x[columns], np.asarray(among(moments.scatter, columns))
            y = np.where(np.isnan(x).any(axis=0), -1, rest.y)
            moments = Moments(moments.counts, moments.means[:, columns], block)
            moments += class_moments(x, y, len(block), rest.counts)
            columns = np.arange(len(columns))
        counts = moments.counts
        offsets = moments.means[:, columns] - moments.means[counts.argmax(), columns]
        offsets = (offsets - ratio(counts, counts.sum()) @ offsets) * np.sqrt(counts)[:, None]

        def with_total(within: Floats, between: Floats) -> Floats:
            pooled = within.sum(axis=0, keepdims=True)
            return np.concatenate([pooled if self.uses_wilks else within, pooled + between])

        across = moments.scatter[:, columns[:size, None], columns]
        across = with_total(across, offsets[:, :size].T @ offsets)
        own = with_total(diagonals(moments.scatter)[:, columns], (offsets**2).sum(axis=0))
        scales = np.sqrt(np.maximum(own[-1], 0))
        return counts, ratio(across, np.outer(scales[:size], scales)), ratio(own, own[-1])

    def _tests(self, counts: Floats, left: Floats, given: int) -> Tests:
        """From the scatter that is `left` after regression on so many `given` columns."""
        rows, within, total = counts.sum(axis=0), np.maximum(left[:-1], 0), left[-1]
        if self.uses_wilks:
            residual = rows - (counts > 0).sum(axis=0) - given
        else:
            each = np.maximum(counts - 1 - given, 0)
            residual = each.sum(axis=0)
        freedom = rows - 1 - given - residual
        gain = np.maximum(total / np.maximum(within.sum(axis=0), RIDGE), 1)
        is_sound = (residual > 0) & (freedom > 0) & (total > FLAT)
        if self.uses_wilks:
            statistic = (gain - 1) * ratio(residual, freedom)
        else:
            spreads, more = _bartlett(within, each * (within > FLAT))
            statistic = (residual + freedom / 2 - 1) * np.log(gain) + spreads
            freedom = freedom + more
        parts = statistic * is_sound, np.maximum(freedom, 1), np.maximum(residual, 1), rows
        return Tests(*np.broadcast_arrays(*parts))


def _bartlett(scatter: Floats, freedom: Floats) -> tuple[Floats, Floats]:
    """The χ² for equal variances, and its degrees of freedom, among the classes that have any."""
    has, total = freedom > 0, freedom.sum(axis=0)
    pooled, compared = ratio((scatter * has).sum(axis=0), total), np.maximum(has.sum(axis=0) - 1, 0)
    logs = np.log(np.where(has, ratio(pooled * freedom, scatter), 1))
    excess = ratio(has * 1.0, freedom).sum(axis=0) - ratio(np.ones_like(total), total)
    return (freedom * logs).sum(axis=0) / (1 + ratio(excess, 3.0 * compared)), compared


def _of_answers(counts: LevelCounts) -> Tests:
    """Pearson's χ² of class by answer; for text, added up over the words."""
    totals, hits = counts.totals[:, None], counts.hits
    shares = ratio(hits.sum(axis=0), totals.sum())
    is_text = counts.feature.kind == "text"
    spreads = shares * (1 - shares) if is_text else shares
    statistic = ratio((hits - totals * shares) ** 2, totals * spreads).sum()
    freedom = (np.count_nonzero(totals) - 1) * (np.count_nonzero(spreads) - (not is_text))
    return Tests(*np.array([[statistic], [max(freedom, 1)], [1], [totals.sum()]]))
