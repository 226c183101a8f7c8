"""Yes/no answers, categories and words in EM, where they are independent within a component."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..cached import cached_property
from ..data.dataset import Answers, Dataset
from ..data.roles import Feature
from ..data.words import Messages
from ..stats.arrays import Flags, Floats, Ints
from ..stats.gaussians import Gaussians
from ..stats.moments import Moments
from .discrete import LevelCounts, LevelProbabilities

MOST_DENSE_CELLS = 30_000_000
RAREST = 1e-100  # Keeps logarithms finite. A word that is certain stops 1e-15 short of it.


@dataclass(frozen=True, eq=False)
class MixedGaussians(Gaussians):
    """Components with a chance for each level of the discrete columns, laid end to end."""

    phi: Floats  # (..., components, levels)

    @property
    def parts(self) -> tuple[Floats, ...]:
        return *super().parts, self.phi


@dataclass(frozen=True, eq=False)
class MixedMoments(Moments):
    """With each component's sums of the `Indicators`."""

    answers: Floats  # (..., components, levels + columns)


@dataclass(frozen=True, eq=False)
class Indicators:
    """For each row, a 1 for each level that it has, and then for each column that it answers."""

    features: tuple[Feature, ...]
    matrix: Any  # (rows, levels + columns): dense, or sparse if it is large.

    @staticmethod
    def of(data: Dataset) -> "Indicators":
        pairs = list(zip(data.discrete, data.answers, strict=True))
        asked = np.column_stack([is_answered(answers) for _, answers in pairs])
        width = sum(len(feature.levels) + 1 for feature in data.discrete)
        if len(data) * width <= MOST_DENSE_CELLS and all(f.kind != "text" for f, _ in pairs):
            hits = [np.equal.outer(np.asarray(a), np.arange(len(f.levels))) for f, a in pairs]
            return Indicators(data.discrete, np.hstack([*hits, asked]).astype(float))
        from scipy.sparse import csr_array, eye_array, hstack  # noqa: PLC0415 - slow to import

        def sparse(size: int, answers: Answers) -> Any:
            if isinstance(answers, Messages):
                return answers.words
            return eye_array(size + 1, size, format="csr")[answers]  # −1 takes the empty row.

        blocks = [sparse(len(feature.levels), answers) for feature, answers in pairs]
        return Indicators(data.discrete, hstack([*blocks, csr_array(asked)], "csr", float))

    def __getitem__(self, rows: Any) -> "Indicators":
        return replace(self, matrix=self.matrix[rows])

    @cached_property
    def _sizes(self) -> Ints:
        return np.array([len(feature.levels) for feature in self.features])

    @cached_property
    def _column(self) -> Ints:
        """Of each level."""
        return np.repeat(np.arange(len(self.features)), self._sizes)

    @cached_property
    def _is_word(self) -> Flags:
        return np.array([feature.kind == "text" for feature in self.features])[self._column]

    def _by_column(self, values: Floats) -> Floats:
        return np.asarray(values @ (self._column[:, None] == np.arange(len(self.features))))

    @property
    def hits(self) -> Floats:
        """(levels, rows), dense: for starts, which only mixtures of categories need."""
        hits = self.matrix[:, : len(self._column)].T
        return np.asarray(hits if isinstance(hits, np.ndarray) else hits.toarray())

    @property
    def log_even_chances(self) -> Floats:
        """Of each row, if every level were as likely as any other."""
        return np.asarray(self.matrix[:, len(self._column) :] @ -np.log(np.maximum(self._sizes, 1)))

    def coefficients(self, phi: Floats) -> Floats:
        """A row's log probability is its indicators times these."""
        absent = np.log1p(-np.minimum(phi * self._is_word, 1 - 1e-15))
        present = np.log(np.maximum(phi, RAREST)) - absent
        return np.concatenate([present, self._by_column(absent)], axis=-1)

    def estimate(self, sums: Floats, smoothing: float = 0.0) -> Floats:
        levels, added = len(self._column), smoothing + RAREST
        outcomes = np.where(self._is_word, 2, self._sizes[self._column])
        totals = sums[..., levels:][..., self._column]
        phi = (sums[..., :levels] + added) / (totals + outcomes * added)
        return np.asarray(np.minimum(phi, 1))  # The two sums are rounded apart.

    def log_prior(self, phi: Floats, smoothing: float) -> Floats:
        """What smoothing adds to the log-likelihood that EM raises."""
        both = np.maximum(np.where(self._is_word, phi * (1 - phi), phi), RAREST)
        return np.asarray(smoothing * np.log(both).sum(axis=(-2, -1)))

    def normalised(self, weights: Floats) -> Floats:
        weights = np.maximum(weights, RAREST)
        shares = weights / self._by_column(weights)[..., self._column]
        return np.where(self._is_word, np.minimum(weights, 1 - 1e-9), shares)

    def probabilities(self, phi: Floats) -> tuple[LevelProbabilities, ...]:
        parts = np.split(phi, np.cumsum(self._sizes)[:-1], axis=-1)
        return tuple(map(LevelProbabilities, self.features, parts))

    def counts(self, sums: Floats) -> tuple[LevelCounts, ...]:
        *hits, totals = np.split(sums, np.cumsum(self._sizes), axis=-1)
        return tuple(map(LevelCounts, self.features, hits, totals.T))


def is_answered(answers: Answers) -> Flags:
    return answers.present if isinstance(answers, Messages) else answers >= 0


def with_phi(gaussians: Gaussians, phi: Floats) -> MixedGaussians:
    return MixedGaussians(gaussians.priors, gaussians.means, gaussians.covariances, phi)
