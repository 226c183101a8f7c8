"""What a mixture's clusters hold."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from ...analysis.assignment import Assignment, assignment
from ...analysis.metrics import adjusted_rand_index, cross_table
from ...analysis.scoring import Scored, score
from ...analysis.traits import cluster_chances, cluster_moments, telling_levels
from ...charts import Chart, Series
from ...data.dataset import Dataset
from ...jobs import job
from ...messages import counted, quoted
from ...models.mixture_data import fitted_rows
from ...sheets import Cell, Share, Sheet, formatted
from ...stats.arrays import Ints
from ..explanation import Explanation
from ..profile import has_profile
from .section import Block, Picture

MOST_COLUMNS = 100  # That a table lists.
MOST_CHARTED = 30


def short_names(names: Sequence[str]) -> list[str]:
    """To head narrow columns: a cluster that has only a number goes by it."""
    short = [re.sub(r"^(?:Component|Cluster) (?=[0-9 +]+$)", "", name) for name in names]
    return short if len(set(short)) == len(short) else list(names)


def assigned(about: Explanation) -> Assignment:
    return about.results.get(assignment, about.scene.scored, about.results.data)


def sizes(about: Explanation) -> Iterator[Sheet]:
    model, found = about.model, assigned(about)
    scored, data = about.scene.scored, about.results.data

    def rows_behind(cluster: int, _: int) -> Ints:
        return np.flatnonzero(fitted_rows(data) & (scored.predicted == cluster))

    columns = model.outcomes, model.outcome_priors, found.sizes, _shares(found)
    atypical = f" No cluster fits {found.atypical:,.0f} of them (atypical)." * (found.atypical > 0)
    yield Sheet(
        "Sizes",
        ["", "Weight π", "Assigned", "Share"],
        [[name, Share(pi), round(n), share] for name, pi, n, share in zip(*columns, strict=True)],
        f"{counted(found.rows, 'row')}.{atypical}",
        rows_behind,
    )


def _shares(found: Assignment) -> list[Share]:
    return [Share(size / found.rows if found.rows else np.nan) for size in found.sizes]


def _basis(about: Explanation, lines: int) -> str:
    """What a table of parameters rests on, and what it leaves out."""
    if about.results.is_edited:
        basis = "The parameters in use, which are not a fit to these rows."
    else:
        basis = f"Estimated from {counted(about.results.fit.rows, 'row')}."
    return basis + f" The first {MOST_COLUMNS} of {lines:,} lines." * (lines > MOST_COLUMNS)


def means_and_spreads(about: Explanation) -> Iterator[Block]:
    model = about.model
    if not model.numeric:
        return
    header = ["Cluster", *short_names(model.names)]
    basis = _basis(about, len(model.numeric))
    merged = " A merged cluster's spread includes the gaps between its parts." * bool(model.owners)
    captions = {"Means": basis, "Standard deviations": basis + merged}
    for (title, caption), values in zip(captions.items(), cluster_moments(model), strict=True):
        lines = zip(model.numeric[:MOST_COLUMNS], values.T.tolist(), strict=False)
        yield Sheet(title, header, [[feature.title, *line] for feature, line in lines], caption)
    if has_profile(about.scene):
        yield Picture("Profile", "Profiles of the clusters", "Each cluster's mean and spread.")


def chances(about: Explanation) -> Iterator[Block]:
    model = about.model
    lines = [
        (f"{feature.title}: {feature.levels[level]}", phi[:, level])
        for feature, phi in cluster_chances(model)
        for level in telling_levels(feature)
    ]
    if not lines:
        return
    yield Sheet(
        "Chance of each answer",
        ["Cluster", *short_names(model.names)],
        [[name, *map(Share, phi)] for name, phi in lines[:MOST_COLUMNS]],
        _basis(about, len(lines)),
    )
    if 1 < len(lines) <= MOST_CHARTED:
        places, values = -np.arange(len(lines), dtype=float), np.array([phi for _, phi in lines])
        styles = (about.page.style(name, index) for index, name in enumerate(model.names))
        series = [
            Series(name, phi, places, "line and points", style.slot, style.colour)
            for name, style, phi in zip(model.names, styles, values.T, strict=True)
        ]
        ticks = [(-float(place), name) for place, (name, _) in enumerate(lines)]
        yield Chart("Profiles of the answers", "Chance", "", series, y_ticks=ticks)


def mean_posteriors(about: Explanation) -> Iterator[Sheet]:
    if len(names := about.model.outcomes) < 2:
        return
    found = assigned(about)
    yield Sheet(
        "Mean posterior by assigned cluster",
        ["Assigned to", *short_names(names)],
        [[n, *map(Share, line)] for n, line in zip(names, found.mean_posteriors, strict=True)],
        f"{counted(found.rows, 'row')}; entropy {found.entropy:.3f}. A diagonal above 80% is "
        "usually taken as clear.",
    )


def against_labels(about: Explanation) -> Iterator[Sheet]:
    names, data, scored = about.model.outcomes, about.results.data, about.scene.scored
    if not data.classes:
        return
    table = about.results.get(_cross_table, data, scored)
    agreement = round(adjusted_rand_index(table), 3)

    def rows_behind(label: int, cluster: int) -> Ints:
        return np.flatnonzero((_labels(data) == label) & (scored.predicted == cluster))

    yield Sheet(
        "Labels against clusters",
        ["Label \\ cluster", *short_names(names)],
        [[name, *row] for name, row in zip(data.classes, table.tolist(), strict=True)],
        f"{counted(table.sum(), 'row')}. Adjusted Rand index "
        f"{formatted(agreement, 3)}, where 1 is full agreement and 0 is chance.",
        rows_behind,
    )


def in_test_file(about: Explanation) -> Iterator[Sheet]:
    if (test := about.page.test) is None or not about.page.settings.kind.finds_components:
        return
    results, model = about.results, about.model
    data = about.assessment.test_data(model)
    found = results.get(assignment, results.get(score, model, data), data)
    columns = model.outcomes, found.sizes, _shares(found), _shares(assigned(about))
    rows: list[list[Cell]] = [
        [n, round(size), *rest] for n, size, *rest in zip(*columns, strict=True)
    ]
    yield Sheet(
        f"Clusters in {quoted(test.name)}",
        ["", "Assigned", "Share", "In this table"],
        rows,
        f"{counted(found.rows, 'row')}, {found.atypical:,.0f} of them atypical.",
    )


def _labels(data: Dataset) -> Ints:
    """Of the rows that a mixture is fitted to."""
    return np.where(fitted_rows(data), data.y, -1)


@job("Scoring", lambda data, _: 8 * len(data))
def _cross_table(data: Dataset, scored: Scored) -> Ints:
    return cross_table(
        _labels(data), scored.predicted, len(data.classes), len(scored.posteriors), data.counts
    )
