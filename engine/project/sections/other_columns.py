"""How the columns that a mixture does not model differ across its clusters."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, combinations

import numpy as np

from ... import progress
from ...analysis.assignment import row_counts
from ...analysis.bch import Difference, difference
from ...analysis.scoring import Scored
from ...analysis.traits import telling_levels
from ...data.dataset import Dataset
from ...data.encoding import encode, resolve
from ...data.frequencies import derived_from_counts
from ...data.identifiers import identifies_rows
from ...data.roles import Feature, guess_kind, headed
from ...data.table import Table
from ...jobs import job
from ...messages import InputError, Notes, counted, listed
from ...sheets import Cell, PValue, Share, Sheet
from ..explanation import Explanation
from .clusters import MOST_COLUMNS, short_names

MOST_LEVELS = 20


def unmodelled(about: Explanation) -> tuple[str, ...]:
    page, table = about.page, about.page.table
    if table is None or not page.settings.kind.finds_components:
        return ()
    features = page.parameters.features if page.parameters else ()
    taken = {f.name for f in (features if page.is_imported else page.settings.columns)}
    taken |= {*table.score_columns, *table.declared.aside}
    return tuple(n for n in table.names if n not in taken and n != page.settings.rows.counts)


def differences(about: Explanation) -> Iterator[Sheet]:
    results, page, model = about.results, about.page, about.model
    if page.table is None:
        return
    if len(model.names) < 2:
        raise InputError("With one cluster there is nothing to compare.")
    table, settings = results.chosen_cells(page.table), page.settings
    others = results.get(_read, table, unmodelled(about), settings.label, settings.rows.counts)
    if not (features := headed((*others.numeric, *others.discrete), page.view.headings)):
        raise InputError(" ".join(("No other column can be compared.", *others.notes)))
    found = results.get(_compare, others, about.scene.scored, results.data, len(model.names))
    columns, names = list(zip(features, found, strict=True)), short_names(model.names)
    remarks = [
        "Wald tests with BCH weights, which allow for rows that are assigned to the wrong cluster. "
        "For a number, p is from Welch's F. Pairs differ at 5%, by Holm's method.",
        "Noise is allowed for, but not compared." * bool(model.noise),
        "A dash: the column does not vary, or some cluster has too few rows with a value."
        * any(np.isnan(one.p) for one in found),
        *others.notes,
    ]
    yield Sheet(
        "Do the clusters differ?",
        ["Column", "Rows", "χ²", "df", "p", "Pairs"],
        [
            [f.title, one.rows, one.chi_squared, one.df or "–", PValue(one.p), _pairs(one, names)]
            for f, one in columns
        ],
        "\n".join(filter(None, remarks)),
    )
    for title, are_numbers in (("Means", True), ("Shares", False)):
        if own := [(f, one) for f, one in columns if (f.kind == "number") == are_numbers]:
            fewest, most = min(one.rows for _, one in own), max(one.rows for _, one in own)
            yield Sheet(
                f"{title} in the other columns",
                ["Cluster", *names],
                [line for feature, one in own for line in _estimates(feature, one)],
                f"{f'{fewest:,} to ' * (fewest < most)}{counted(most, 'row')}. SE is the sandwich "
                "standard error, which takes the mixture as known.",
            )


def _pairs(found: Difference, names: list[str]) -> str:
    if np.isnan(found.p):
        return "–"
    alike = sorted(set(combinations(range(len(names)), 2)) - set(found.pairs))
    if not alike or not found.pairs:
        return "none" if alike else "all"
    is_most = len(alike) < len(found.pairs) - 1
    shown = ", ".join(f"{names[a]}–{names[b]}" for a, b in (alike if is_most else found.pairs))
    return "all but " * is_most + shown


def _estimates(feature: Feature, found: Difference) -> Iterator[list[Cell]]:
    if feature.kind == "number":
        yield [feature.title, *found.means[:, 0].tolist()]
        yield ["   SE", *found.errors[:, 0].tolist()]
        return
    shares = found.means.clip(0, 1)  # Some weights are negative, so a share can overshoot.
    for level in telling_levels(feature):
        yield [f"{feature.title}: {feature.levels[level]}", *map(Share, shares[:, level])]
        yield ["   SE", *map(Share, found.errors[:, level])]


@job("Reading the columns", lambda table, names, *_: len(names) * (1e5 + 200 * len(table)))
def _read(table: Table, names: tuple[str, ...], label: str | None, counts: str | None) -> Dataset:
    derived = derived_from_counts(table, counts) if counts else ()
    wanted = [name for name in names if name not in derived]
    features: list[Feature] = []
    skipped: list[str] = []
    for name in wanted[:MOST_COLUMNS]:
        progress.report()
        feature = _feature(table, name, name == label or name in table.declared.categories)
        features += [feature] if feature else []
        skipped += [] if feature else [name]
    data = encode(table, features, None)
    notes: Notes = data.notes
    if data.sides is not None:
        notes += ("Here, a cell beyond a limit counts as the limit itself.",)
    if skipped:
        notes += (
            f"Skipped as IDs, free text or over {MOST_LEVELS} categories: {listed(skipped)}.",
        )
    if len(wanted) > MOST_COLUMNS:
        notes += (f"Only the first {MOST_COLUMNS} of {len(wanted):,} columns are compared.",)
    return replace(data, notes=notes)


def _feature(table: Table, name: str, is_category: bool) -> Feature | None:
    column = table[name]
    kind = guess_kind(column)
    if kind in (None, "text") or (not is_category and identifies_rows(table, column)):
        return None
    has_few = column.values(MOST_LEVELS) is not None
    if kind != "number" and not has_few:
        return None
    is_coded = kind == "number" and is_category and has_few
    return resolve(table, [Feature(name, "category" if is_coded else kind)], True)[0]


@job(
    "Comparing the clusters",
    lambda others, scored, _, clusters: (
        (len(others.x) + len(others.answers)) * (20 * scored.posteriors.size + 1e5 * clusters**2)
    ),
)
def _compare(others: Dataset, scored: Scored, data: Dataset, clusters: int) -> list[Difference]:
    counts, found = row_counts(data), []
    codes = (np.where(np.asarray(a) < 0, np.nan, np.asarray(a)) for a in others.answers)
    features = *others.numeric, *others.discrete
    for index, (feature, values) in enumerate(zip(features, chain(others.x, codes), strict=True)):
        progress.report(index / len(features))
        levels = len(feature.levels)
        found.append(
            difference(scored.posteriors, scored.predicted, counts, values, levels, clusters)
        )
    return found
