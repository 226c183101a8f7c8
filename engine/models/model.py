"""A generative model with its names: what is shown, exported and used for scoring."""

from dataclasses import dataclass, field, replace
from math import log as ln

import numpy as np

from engine.data.dataset import Dataset
from engine.data.roles import Feature
from engine.messages import Notes
from engine.models.discrete import LevelProbabilities, answers_for
from engine.models.settings import Kind
from engine.stats.arrays import Flags, Floats, log
from engine.stats.bayes import to_posteriors
from engine.stats.family import Family
from engine.stats.gaussians import Gaussians


@dataclass(frozen=True, eq=False)
class Model:
    kind: Kind
    names: tuple[str, ...]
    numeric: tuple[Feature, ...]
    gaussians: Gaussians  # Holds the priors even when there is no numeric column.
    family: Family
    discrete: tuple[LevelProbabilities, ...] = ()
    lineage: object = field(default_factory=object)  # Edits of a model keep it.

    @property
    def features(self) -> tuple[Feature, ...]:
        return self.numeric + tuple(probabilities.feature for probabilities in self.discrete)

    @property
    def columns(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def parameter_count(self) -> int:
        gaussian = self.family.parameter_count(len(self.names), len(self.numeric))
        return gaussian + sum(probabilities.parameter_count for probabilities in self.discrete)

    def with_gaussians(self, gaussians: Gaussians) -> "Model":
        return replace(self, gaussians=gaussians)

    def posteriors(self, data: Dataset) -> tuple[Floats, Flags]:
        """(classes, rows), and the rows that every class rules out. Those keep the priors."""
        scores = self.gaussians.scores(data.numbers(self.numeric))
        impossible = np.zeros(len(data), bool)
        if self.discrete:
            for probabilities in self.discrete:
                scores += probabilities.log_probabilities(answers_for(data, probabilities.feature))
            impossible = np.isneginf(scores.max(axis=0))
            scores[:, impossible] = log(self.gaussians.priors)[:, None]
        return to_posteriors(scores), impossible


@dataclass(frozen=True, eq=False)
class Fit:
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
