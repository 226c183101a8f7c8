"""What a mixture's components hold."""

from collections.abc import Iterator

import numpy as np

from ...analysis.metrics import adjusted_rand_index, cross_table
from ...analysis.scoring import Scored, score
from ...data.dataset import Dataset
from ...jobs import job
from ...sheets import Cell, Share, Sheet, formatted
from ...stats.arrays import Ints
from ..explanation import Explanation


def against_labels(about: Explanation) -> Iterator[Sheet]:
    if not about.page.settings.kind.finds_components:
        return
    names, data, scored = about.model.outcomes, about.results.data, about.scene.scored
    if not data.classes:
        return
    table = about.results.get(_cross_table, data, scored)

    def rows_behind(label: int, cluster: int) -> Ints:
        return np.flatnonzero((_labels(data) == label) & (scored.predicted == cluster))

    yield Sheet(
        "Labels against clusters",
        ["Label \\ cluster", *names],
        [[name, *row] for name, row in zip(data.classes, table.tolist(), strict=True)],
        f"Adjusted Rand index {formatted(adjusted_rand_index(table))}, where 1 is full agreement "
        "and 0 is chance.",
        rows_behind,
    )


def sizes(about: Explanation) -> Iterator[Sheet]:
    if not about.page.settings.kind.finds_components:
        return
    results, model = about.results, about.model
    tables = [("This table", about.scene.scored, results.data)]
    if (test := about.page.test) is not None:
        data = about.assessment.test_data(model)
        tables.append((test.name, results.get(score, model, data), data))
    counts = [results.get(_sizes, scored, data) for _, scored, data in tables]
    weights: list[Cell] = [*model.outcome_priors.tolist(), ""]
    yield Sheet(
        f"Rows in each {'component' if model.owners is None else 'cluster'}",
        ["", "Weight π", *(part for name, *_ in tables for part in (name, "Share"))],
        [
            [name, weights[index], *(cell for cells in counts for cell in cells[index])]
            for index, name in enumerate((*model.outcomes, "Atypical"))
        ],
    )


def _labels(data: Dataset) -> Ints:
    """Of the rows that a mixture is fitted to."""
    return np.where(data.usable, data.y, -1)


@job("Scoring", lambda data, _: 8 * len(data))
def _cross_table(data: Dataset, scored: Scored) -> Ints:
    return cross_table(
        _labels(data), scored.predicted, len(data.classes), len(scored.posteriors), data.counts
    )


@job("Scoring", lambda scored, _: 4 * len(scored.predicted))
def _sizes(scored: Scored, data: Dataset) -> list[tuple[int, Share]]:
    """The count and share of the rows in each component, then of the atypical ones."""
    counts = np.bincount(scored.predicted, data.counts, len(scored.posteriors)).tolist()
    rows, atypical = sum(counts), data.total(scored.atypical)
    return [(round(n), Share(n / rows if rows else np.nan)) for n in (*counts, atypical)]
