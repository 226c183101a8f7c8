"""The M-step of a batch in which each model has a family of its own."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ..cached import cached_property
from .arrays import Flags, Floats, Ints
from .families import Turned
from .family import Family, MStep, Shape, with_shape

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True, eq=False)
class FamilyBatch:
    """A family for each model. Those with a step or a kind of axes in common take it together."""

    members: tuple[Family, ...]

    def __getitem__(self, wanted: Flags) -> "FamilyBatch":
        return FamilyBatch(tuple(self.members[index] for index in np.flatnonzero(wanted)))

    @cached_property
    def _shapes(self) -> dict[Shape, Ints]:
        return _places(family.shape for family in self.members)

    @cached_property
    def _step(self) -> MStep:
        return _for_each_model([family.m_step for family in self.members])

    def maximise(self, scatter: Floats, divisors: Floats, previous: Floats | None = None) -> Floats:
        """As `Family.maximise`, in the units that the scatter has."""
        scatter = scatter.copy()
        for shape, models in self._shapes.items():
            if shape != "full":
                scatter[models] = with_shape(scatter[models], shape)
        return self._step(scatter, divisors, previous)


def _for_each_model(steps: Sequence[MStep]) -> MStep:
    def shared(models: Ints) -> MStep:
        first, own = steps[models[0]], [steps[model] for model in models]
        inner = [step.step for step in own if isinstance(step, Turned)]
        return Turned(first.on, _for_each_model(inner)) if isinstance(first, Turned) else first

    kinds: list[Callable[..., Floats]] = [s.on if isinstance(s, Turned) else s for s in steps]
    parts = [(models, shared(models)) for models in _places(kinds).values()]

    def each(scatter: Floats, divisors: Floats, previous: Floats | None) -> Floats:
        covariances = np.empty_like(scatter)
        for models, step in parts:
            before = None if previous is None else previous[models]
            covariances[models] = step(scatter[models], divisors[models], before)
        return covariances

    return each if len(parts) > 1 else parts[0][1]


def _places(keys: Iterable[Key]) -> dict[Key, Ints]:
    found = defaultdict(list)
    for index, key in enumerate(keys):
        found[key].append(index)
    return {key: np.array(indices) for key, indices in found.items()}
