"""Naive Bayes on yes/no answers, categories and words."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from ..data.dataset import Answers, Dataset
from ..data.roles import Feature
from ..data.words import Messages
from ..stats.arrays import Floats, Ints, log
from ..stats.moments import count_log_likelihood


@dataclass(frozen=True, eq=False)
class LevelProbabilities:
    """φ for one column. Levels exclude each other and sum to one; words are independent."""

    feature: Feature
    phi: Floats  # (classes, levels or words)

    @property
    def parameter_count(self) -> int:
        classes, levels = self.phi.shape
        return int(classes * (levels if self.feature.kind == "text" else max(levels - 1, 0)))

    def log_probabilities(self, answers: Answers) -> Floats:
        """(classes, rows). A missing cell or an unknown level adds nothing."""
        if not isinstance(answers, Messages):
            return np.column_stack([log(self.phi), np.zeros(len(self.phi))]).take(answers, axis=1)
        # Start from every word being absent, then correct for those present. Chances of exactly
        # 0 and 1 are counted apart, since their infinite logs cannot be added and taken away.
        never, always = self.phi == 0, self.phi == 1
        present, absent = log(np.where(never, 1, self.phi)), log(np.where(always, 1, 1 - self.phi))
        total: Floats = (answers.words @ (present - absent).T + absent.sum(axis=1)).T
        if never.any() or always.any():
            vetoes = answers.words @ (never.astype(float) - always).T + always.sum(axis=1)
            total[vetoes.T > 0] = -np.inf
        return np.where(answers.present, total, 0)


@dataclass(frozen=True, eq=False)
class LevelCounts:
    """How often each class has each level or word of one column."""

    feature: Feature
    hits: Floats  # (classes, levels or words)
    totals: Floats  # (classes,): the rows where the cell is not missing.

    @staticmethod
    def of(
        feature: Feature, answers: Answers, y: Ints, classes: int, weights: Floats | None = None
    ) -> "LevelCounts":
        if isinstance(answers, Messages):
            is_member = (y[:, None] == np.arange(classes)) & answers.present[:, None]
            members = is_member * (1.0 if weights is None else weights[:, None])
            hits = (answers.words.T @ members).T
            return LevelCounts(feature, np.ascontiguousarray(hits), members.sum(axis=0))
        width = len(feature.levels) + 1
        cells = np.bincount(
            (y.astype(np.intp) + 1) * width + answers + 1, weights, (classes + 1) * width
        )
        hits = cells.reshape(classes + 1, width)[1:, 1:].astype(float)
        return LevelCounts(feature, hits, hits.sum(axis=1))

    def __add__(self, other: "LevelCounts") -> "LevelCounts":
        return LevelCounts(self.feature, self.hits + other.hits, self.totals + other.totals)

    @property
    def outcomes(self) -> int:
        """The m of (count + α) / (n + mα)."""
        return len(self.feature.levels) if self.feature.kind == "category" else 2

    def seen(self) -> "LevelCounts":
        """Without the words and categories that no training row has."""
        seen = self.hits.sum(axis=0) > 0
        if seen.all() or self.feature.kind == "yes/no":
            return self
        feature = replace(self.feature, levels=tuple(compress(self.feature.levels, seen)))
        return LevelCounts(feature, self.hits[:, seen], self.totals)

    def smoothed(self, alpha: float) -> LevelProbabilities:
        # A class with no cells at all gets even chances, as it does under any smoothing above 0.
        added = np.where(self.totals > 0, alpha, 1.0)[:, None]
        return LevelProbabilities(
            self.feature, (self.hits + added) / (self.totals[:, None] + self.outcomes * added)
        )

    def log_likelihood(self, probabilities: LevelProbabilities) -> float:
        hits = self.hits_for(probabilities.feature)
        total = count_log_likelihood(hits, probabilities.phi)
        if self.feature.kind == "text":
            total += count_log_likelihood(self.totals[:, None] - hits, 1 - probabilities.phi)
        return total

    def hits_for(self, feature: Feature) -> Floats:
        if feature.levels == self.feature.levels:
            return self.hits
        padded = np.column_stack([self.hits, np.zeros(len(self.hits))])
        return padded[:, _positions(feature.levels, self.feature.levels)]


def answers_for(data: Dataset, feature: Feature) -> Answers:
    """A column of `data` in terms of a model's levels, which may be fewer than the data's."""
    own, answers = next(
        pair
        for pair in zip(data.discrete, data.answers, strict=True)
        if pair[0].name == feature.name
    )
    if own.levels == feature.levels:
        return answers
    if isinstance(answers, Messages):
        return Messages(answers.words[:, _positions(feature.levels, own.levels)], answers.present)
    return np.append(_positions(own.levels, feature.levels), -1).take(answers)


def _positions(names: tuple[str, ...], among: tuple[str, ...]) -> Ints:
    position = {name: index for index, name in enumerate(among)}
    return np.array([position.get(name, -1) for name in names], dtype=np.intp)
