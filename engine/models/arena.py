"""The rows that Automatic's families compete on."""

from dataclasses import dataclass, replace

import numpy as np

from ..cached import cached_property
from ..stats.families import EEE, EEI, EII, FAMILIES, VVI, VVV
from ..stats.family import Family
from ..stats.gaussians import Gaussians
from .em import EMProblem
from .mixture_data import MixtureData
from .search import WORKING_ROWS, on_sample
from .settings import MOST_COMPONENTS
from .spurious import fewest_rows
from .whitened import WhitenedData


@dataclass(frozen=True, eq=False)
class Arena:
    """Standardised rows, and a sample of them, set out once for all the families."""

    data: MixtureData
    seed: int
    fewest: int = 1  # Components. Rounds with fewer only lead up to it.
    most: int = MOST_COMPONENTS

    @cached_property
    def _rows(self) -> dict[tuple[bool, bool], WhitenedData]:
        problem, random = self.data.problem(1, VVI), np.random.default_rng(self.seed)
        size = max(WORKING_ROWS, 40 * len(self.data.numeric))
        whole, sample = problem.whitened, on_sample(problem, size, random).whitened
        rows = {(True, False): whole, (True, True): replace(whole, shape="full")}
        full = rows[True, True] if sample is whole else replace(sample, shape="full")
        return rows | {(False, False): sample, (False, True): full}

    @property
    def is_sampled(self) -> bool:
        return len(self._rows[False, False]) < len(self.data.whitened)

    def problem(self, family: Family, whole: bool = False) -> EMProblem:
        rows, columns = self._rows[whole, family.shape == "full"], len(self.data.numeric)
        fewest = fewest_rows(family, columns) * len(rows) / len(self.data.whitened)
        return EMProblem(rows, family, fewest_rows=fewest)

    def affordable(self, count: int) -> list[Family]:
        """The families that differ from each other, and that there are enough rows for."""
        columns, rows = len(self.data.numeric), len(self.data.whitened)
        if not columns:
            return [VVI]
        distinct = [EII, EEI, EEE] if count == 1 else list(FAMILIES)
        if columns == 1:
            distinct = [EEE] if count == 1 else [EEE, VVV]
        return [
            family
            for family in distinct
            if (family.shape != "full" or self.data.whitened.rows_with_a_pair > columns + count)
            and (count == 1 or count * fewest_rows(family, columns) <= rows)
        ]

    @property
    def loosest(self) -> EMProblem:
        """With the freest covariances that there are enough rows for."""
        return self.problem(VVI if len(self.data.numeric) >= len(self.data.whitened) else VVV)

    def sketch(self, run: Gaussians) -> Gaussians:
        """The groups that a batch of runs has found, each with its whole scatter."""
        problem = self.loosest
        free = problem.maximise(problem.whitened.expect(run)[1], run)
        return replace(free, covariances=0.98 * free.covariances + 0.02 * run.covariances)
