"""A generative model with its names: what is shown, exported and used for scoring."""

from dataclasses import dataclass, replace
from math import log as ln

import numpy as np

from ..data.dataset import Dataset
from ..data.roles import Feature
from ..messages import Notes
from ..stats.arrays import Flags, Floats, log
from ..stats.bayes import to_posteriors
from ..stats.family import Family
from ..stats.gaussians import Gaussians
from .discrete import LevelProbabilities, answers_for
from .kind import Kind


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

    @property
    def priors(self) -> Floats:
        """Of the classes."""
        return self.by_class(self.gaussians.priors)

    def by_class(self, shares: Floats) -> Floats:
        """Add (components, ...) up to (classes, ...)."""
        if self.owners is None:
            return shares
        return np.asarray((np.arange(len(self.names))[:, None] == self.owners) @ shares)

    def scoring_size(self, rows: int) -> float:
        columns = len(self.numeric)
        discrete = sum(30 if c.feature.kind == "text" else 2 for c in self.discrete)
        per_row = len(self.gaussians) * (6 + columns * (2 + columns / 8) + discrete)
        return per_row * rows + 3e4 * len(self.discrete)

    @property
    def features(self) -> tuple[Feature, ...]:
        return self.numeric + tuple(probabilities.feature for probabilities in self.discrete)

    @property
    def columns(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def parameter_count(self) -> int:
        gaussian = self.family.parameter_count(len(self.gaussians), len(self.numeric))
        return gaussian + sum(probabilities.parameter_count for probabilities in self.discrete)

    def with_gaussians(self, gaussians: Gaussians) -> "Model":
        return replace(self, gaussians=gaussians)

    def posteriors(self, data: Dataset) -> tuple[Floats, Flags]:
        """(classes, rows), and the rows that every class rules out. Those keep the priors."""
        scores = self.gaussians.scores(*data.cells(self.numeric))
        impossible = np.zeros(len(data), bool)
        if self.discrete:
            for probabilities in self.discrete:
                scores += probabilities.log_probabilities(answers_for(data, probabilities.feature))
            impossible = np.isneginf(scores.max(axis=0))
            scores[:, impossible] = log(self.gaussians.priors)[:, None]
        return self.by_class(to_posteriors(scores)), impossible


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
