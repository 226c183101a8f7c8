"""EM under several families at once.

On a small table a step of EM takes about as long for one model as for ten, since nearly all of it
is the cost of calling NumPy. So there the runs of all the families are one batch.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from .. import progress
from ..stats.arrays import Flags, Floats
from ..stats.family import Family
from ..stats.family_batch import FamilyBatch
from ..stats.gaussians import Gaussians
from .em import EMProblem, Runs, run_em
from .search import ROUGH
from .starts import usable

SMALL = 100_000  # Rows × columns². Past this, a diagonal family gains more from rows of its own.


@dataclass(frozen=True)
class Heat:
    """The starts of one family, and how many cycles they get."""

    problem: EMProblem
    starts: Gaussians
    cycles: int


@dataclass(frozen=True, eq=False, kw_only=True)
class _Together(EMProblem):
    """The problems of several families on the same rows, with one for each model of a batch."""

    families: FamilyBatch
    fewest: Floats

    @staticmethod
    def of(problems: list[EMProblem], sizes: list[int]) -> "_Together":
        widest = max(problems, key=lambda problem: problem.whitened.shape == "full")
        members = [p.family for p, size in zip(problems, sizes, strict=True) for _ in range(size)]
        return _Together(
            widest.whitened,
            widest.family,
            families=FamilyBatch(tuple(members)),
            fewest=np.repeat([problem.sound_size for problem in problems], sizes)[:, None],
        )

    def of_models(self, index: Flags) -> "_Together":
        return replace(self, families=self.families[index], fewest=self.fewest[index])

    def covariances(
        self, scatter: Floats, divisors: Floats, previous: Floats | None = None
    ) -> Floats:
        return self.families.maximise(scatter, divisors, previous)

    @property
    def is_plain(self) -> bool:
        return all(family.is_plain for family in self.families.members)

    @property
    def sound_size(self) -> Floats:
        return self.fewest


def run_heats(heats: Mapping[Family, Heat], from_sketches: bool = False) -> dict[Family, Runs]:
    """Each family's runs, best first. Sketches are given their family's structure to begin with.

    The problems must have the same rows, and no locks.
    """
    tables = [heat.problem.whitened.x for heat in heats.values()]
    is_small = any(x.size * len(x) <= SMALL for x in tables)
    batches = [list(heats)] if is_small else [[family] for family in heats]
    found: dict[Family, Runs] = {}
    for index, families in enumerate(batches):
        with progress.part(index, len(batches)):
            runs = _run_together([heats[family] for family in families], from_sketches)
        found.update(zip(families, runs, strict=True))
    return found


def _run_together(heats: list[Heat], from_sketches: bool) -> list[Runs]:
    problems, sizes = [heat.problem for heat in heats], [len(heat.starts) for heat in heats]
    problem = _Together.of(problems, sizes) if len(heats) > 1 else problems[0]
    starts = Gaussians.joined([heat.starts for heat in heats])
    cycles = np.repeat([heat.cycles for heat in heats], sizes)
    runs = run_em(problem, usable(problem, starts) if from_sketches else starts, cycles, ROUGH)
    ends = np.cumsum(sizes)
    return [runs[end - size : end].ranked() for end, size in zip(ends, sizes, strict=True)]
