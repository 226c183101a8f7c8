"""A generative model with its names: what is shown, exported and used for scoring."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import log as ln
from typing import cast

import numpy as np

from ..data.dataset import Dataset
from ..data.roles import Feature
from ..messages import Notes
from ..stats.arrays import Flags, Floats, Ints, log
from ..stats.bayes import to_posteriors
from ..stats.family import Family
from ..stats.gaussians import Gaussians
from ..stats.low_rank import compact
from .answers import is_answered
from .discrete import LevelProbabilities, answers_for
from .kind import Kind
from .noise import NOISE, Noise


@dataclass(frozen=True)
class Discriminant:
    """A discriminant function of the fitted rows, by its raw coefficients."""

    constant: float
    weights: tuple[float, ...]  # Of the numeric columns, after their transforms.


@dataclass(frozen=True, eq=False)
class Model:
    """Gaussian components, each belonging to a named class, beside any discrete features."""

    kind: Kind
    names: tuple[str, ...]  # Of the classes.
    numeric: tuple[Feature, ...]
    gaussians: Gaussians  # The components. They hold the weights even with no numeric column.
    family: Family
    discrete: tuple[LevelProbabilities, ...] = ()  # With a row for each component.
    owners: tuple[int, ...] | None = None  # Each component's class; None if each class has one.
    families: tuple[Family, ...] = ()  # In place of `family`, if each class has its own, as in MDA.
    noise: Noise | None = None  # With it, the components' weights add up to 1 less its prior.
    discriminants: tuple[Discriminant, ...] = ()  # Once saved, with no rows to give them.

    @property
    def outcomes(self) -> tuple[str, ...]:
        """What a row can be predicted as: the classes, and then any noise."""
        return (*self.names, NOISE) if self.noise else self.names

    @property
    def priors(self) -> Floats:
        """Of the classes."""
        return self.by_class(self.gaussians.priors)

    @property
    def outcome_priors(self) -> Floats:
        return np.append(self.priors, self.noise.prior) if self.noise else self.priors

    @property
    def classes(self) -> Ints:
        """Of each component."""
        return np.arange(len(self.names)) if self.owners is None else np.array(self.owners)

    @property
    def component_names(self) -> tuple[str, ...]:
        """A class's first component has its name, and later ones a number too: A, A 2, A 3.

        A merged cluster's name may end in a number itself, so its components are called parts.
        """
        owners, has_parts = self.classes.tolist(), self.kind.finds_components
        numbers = (owners[: place + 1].count(owner) for place, owner in enumerate(owners))
        return tuple(
            f"{self.names[owner]}, part {number}"
            if has_parts and owners.count(owner) > 1
            else self.names[owner] + f" {number}" * (number > 1)
            for owner, number in zip(owners, numbers, strict=True)
        )

    @property
    def shares_of_class(self) -> Floats:
        """Each component's part in its class. They are even in a class with a prior of zero."""
        weights = np.where(self.priors[self.classes] > 0, self.gaussians.priors, 1)
        return np.asarray(weights / self.by_class(weights)[self.classes])

    def by_class(self, shares: Floats) -> Floats:
        """Add (components, ...) up to (classes, ...). A last row for noise stays last."""
        if self.owners is None:
            return shares
        count = len(self.owners)
        summed = (np.arange(len(self.names))[:, None] == self.owners) @ shares[:count]
        return np.concatenate([summed, shares[count:]])

    def family_of(self, component: int) -> tuple[Family, Ints]:
        """The family that a component obeys, and all the components that it binds together."""
        if not self.families:
            return self.family, np.arange(len(self.gaussians))
        owner = self.classes[component]
        return self.families[owner], np.flatnonzero(self.classes == owner)

    def with_covariance(self, component: int, new: Floats) -> "Model":
        family, bound = self.family_of(component)
        old, own = compact(self.gaussians.covariances), compact(new)
        if old is not None and own is not None:  # Such classes share all of it, or none.
            changed = cast(Floats, old.put(bound if family.shared else component, own))
            return self.with_gaussians(replace(self.gaussians, covariances=changed))
        place = int(np.searchsorted(bound, component))
        followed = family.with_covariance(self.gaussians[bound], place, new)
        return self.with_gaussians(self.gaussians.put(bound, followed))

    def with_features(self, change: Callable[[Feature], Feature]) -> "Model":
        """The same parameters, on columns that are only described in another way."""
        discrete = tuple(replace(d, feature=change(d.feature)) for d in self.discrete)
        return replace(self, numeric=tuple(map(change, self.numeric)), discrete=discrete)

    def with_names(self, names: Sequence[str]) -> "Model":
        """One for each component. Those with the same name are merged into one class."""
        classes = tuple(dict.fromkeys(names))
        owners = tuple(map(classes.index, names)) if len(classes) < len(names) else None
        return replace(self, names=classes, owners=owners)

    def scoring_size(self, rows: int) -> float:
        columns = len(self.numeric)
        discrete = sum(30 if c.feature.kind == "text" else 2 for c in self.discrete)
        per_row = len(self.gaussians) * (6 + columns * (2 + self.gaussians.rank / 8) + discrete)
        return per_row * rows + 3e4 * len(self.discrete)

    @property
    def features(self) -> tuple[Feature, ...]:
        return self.numeric + tuple(probabilities.feature for probabilities in self.discrete)

    @property
    def columns(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def parameter_count(self) -> int:
        families = self.families or (self.family,)
        sizes = np.bincount(self.classes).tolist() if self.families else [len(self.gaussians)]
        own = map(Family.parameter_count, families, sizes, [len(self.numeric)] * len(sizes))
        discrete = sum(probabilities.parameter_count for probabilities in self.discrete)
        return sum(own) + len(families) - 1 + discrete + 2 * bool(self.noise)

    def with_gaussians(self, gaussians: Gaussians) -> "Model":
        return replace(self, gaussians=gaussians)

    def towards(self, other: "Model", share: float) -> "Model":
        """Part of the way to another model of the same columns."""
        discrete = tuple(
            replace(old, phi=old.phi + share * (new.phi - old.phi))
            for old, new in zip(self.discrete, other.discrete, strict=True)
        )
        gaussians = self.gaussians.towards(other.gaussians, share)
        return replace(self, gaussians=gaussians, discrete=discrete)

    def posteriors(self, data: Dataset) -> tuple[Floats, Flags]:
        """(outcomes, rows), and the rows that every class rules out. Those keep the priors."""
        shares, impossible = self.responsibilities(data)
        return self.by_class(shares), impossible

    def responsibilities(self, data: Dataset) -> tuple[Floats, Flags]:
        """As `posteriors`, but of each component."""
        scores, impossible = self.log_joint(data, relative=True), np.zeros(len(data), bool)
        if self.discrete and not self.noise:
            impossible = np.isneginf(scores.max(axis=0))
            scores[:, impossible] = log(self.gaussians.priors)[:, None]
        return to_posteriors(scores), impossible

    def log_joint(self, data: Dataset, relative: bool = False) -> Floats:
        """(components and then any noise, rows). If `relative`, only up to a constant per row."""
        cells, gaussians = data.cells(self.numeric), self.gaussians
        scores = (gaussians.scores if relative and not self.noise else gaussians.log_joint)(*cells)
        for probabilities in self.discrete:
            scores += probabilities.log_probabilities(answers_for(data, probabilities.feature))
        if self.noise is None:
            return scores
        return np.vstack([scores, log(np.array(self.noise.prior)) + self.noise_densities(data)])

    def noise_densities(self, data: Dataset) -> Floats:
        """The log density of each row under noise, to which all answers are alike."""
        if self.noise is None:
            return np.full(len(data), -np.inf)
        noise = self.noise.log_densities(*data.cells(self.numeric))
        for feature in (probabilities.feature for probabilities in self.discrete):
            noise -= is_answered(answers_for(data, feature)) * ln(max(len(feature.levels), 1))
        return noise


@dataclass(frozen=True, eq=False)
class Fit:
    """A model with its figures on the rows that it was fitted to."""

    model: Model
    rows: int
    log_likelihood: float
    notes: Notes = ()

    @property
    def bic(self) -> float:
        return self.model.parameter_count * ln(self.rows) - 2 * self.log_likelihood

    @property
    def aic(self) -> float:
        return 2 * self.model.parameter_count - 2 * self.log_likelihood
