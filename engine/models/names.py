"""The user's names for a mixture's components, which follow them from one fit to the next."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..data.roles import Feature
from ..stats.family import Family
from .model import Model

Profile = tuple[tuple[str, tuple[float, ...]], ...]  # Each mean and φ, for every component.


@dataclass(frozen=True)
class ComponentNames:
    """They belong to one count, family and choice of columns."""

    names: tuple[str, ...]  # Components with the same name are merged.
    family: Family
    columns: tuple[str, ...]  # The titles of those that were chosen.
    profile: Profile = ()  # When they were named. Without one, names go by their places.

    @staticmethod
    def of(model: Model, columns: Sequence[Feature]) -> "ComponentNames":
        names = tuple(model.names[owner] for owner in model.classes)
        titles = tuple(feature.title for feature in columns)
        return ComponentNames(names, model.family, titles, _profile(model))

    def is_for(self, model: Model, columns: Sequence[Feature]) -> bool:
        own = len(model.gaussians), model.family, tuple(feature.title for feature in columns)
        return (len(self.names), self.family, self.columns) == own

    def for_refit(self, fit: Model) -> tuple[str, ...] | None:
        """A name goes to the component that is plainly the same one, and otherwise to none."""
        now = dict(_profile(fit))
        then = {key: old for key, old in self.profile if key in now and len(old) == len(self.names)}
        if not then or len(self.names) == 1:
            return self.names
        spreads = fit.gaussians.deviations.mean(axis=0)
        units = dict(zip((feature.name for feature in fit.numeric), spreads, strict=True))
        scale = np.array([units.get(key, 0.5) for key in then])[:, None]
        old, new = np.array([*then.values()]) / scale, np.array([now[key] for key in then]) / scale
        moved = np.linalg.norm(old[:, :, None] - new[:, None], axis=0)
        apart = np.linalg.norm(old[:, :, None] - old[:, None], axis=0)
        reach = np.sort(apart, axis=1)[:, 1] / 2
        kept = {
            int(place): name
            for name, place, row, most in zip(
                self.names, moved.argmin(axis=1), moved, reach, strict=True
            )
            if row[place] < most
        }
        unnamed = {name for place, name in enumerate(fit.names) if place not in kept}
        if unnamed & set(kept.values()):  # That would merge them.
            return None
        return tuple(kept.get(place, name) for place, name in enumerate(fit.names))


def _profile(model: Model) -> Profile:
    keys = [feature.name for feature in model.numeric]
    keys += [f"{c.feature.name}={level}" for c in model.discrete for level in c.feature.levels]
    values = np.hstack([model.gaussians.means, *(column.phi for column in model.discrete)])
    return tuple(zip(keys, map(tuple, values.T.tolist()), strict=True))
