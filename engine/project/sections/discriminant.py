"""How the classes differ: their means and spreads, and the discriminant functions."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from ...analysis.canonical import canonical, one_way_tests
from ...analysis.significance import Significance
from ...data.roles import Feature
from ...messages import InputError, counted
from ...models.sufficient_stats import SufficientStats
from ...sheets import Cell, PValue, Share, Sheet, as_count
from ...stats.arrays import Floats, diagonals
from ...stats.moments import Moments
from ..explanation import Explanation
from .section import Section

MOST_COLUMNS = 200  # In one table.
DIVISOR = "The divisor is n − 1."


def has_numbers_by_class(about: Explanation) -> bool:
    page = about.page
    if page.table is None or page.is_imported or page.settings.kind.finds_components:
        return False
    return bool(about.results.available(lambda: about.results.data.numeric))


def complete_rows(about: Explanation) -> tuple[Sequence[str], Moments]:
    """The classes that have a complete row, and their moments in the columns that are fitted."""
    results, numeric = about.results, about.results.fit.model.numeric
    return results.get(_complete_rows, results.own_stats, numeric)


def _complete_rows(stats: SufficientStats, numeric: Sequence[Feature]) -> tuple[list[str], Moments]:
    if not (present := stats.complete.counts > 0).any():
        raise InputError("These figures rest on complete rows, and there are none.")
    moments = stats.complete[present].marginal(stats.positions(numeric))
    return list(compress(stats.classes, present)), moments


def resting_on(rows: float) -> str:
    return f"From {counted(round(rows), 'complete row')}."


def cells_of(test: Significance) -> list[Cell]:
    return [test.statistic, *map(as_count, test.freedom), PValue(test.p)]


def _by_column(about: Explanation, values: Floats | Sequence[Sequence[Cell]]) -> list[list[Cell]]:
    """A row for each of the first few hundred columns."""
    pairs = zip(about.results.fit.model.numeric[:MOST_COLUMNS], values, strict=False)
    return [[feature.title, *cells] for feature, cells in pairs]


def _cut_short(columns: int) -> str:
    return f" These are the first {MOST_COLUMNS} of {columns:,} columns." * (columns > MOST_COLUMNS)


def _deviations(moments: Moments) -> Floats:
    freedom = np.where(moments.counts > 1, moments.counts - 1, np.nan)
    return np.asarray(np.sqrt(diagonals(moments.scatter) / freedom[..., None]))


def means_and_spreads(about: Explanation) -> Iterator[Sheet]:
    fit, stats = about.results.fit, about.results.own_stats
    model, more = fit.model, _cut_short(len(fit.model.numeric))
    if stats.parts and model.owners is None:  # Complete rows alone could mislead.
        names, sizes = model.names, model.kind.rows_used(stats)
        means, spreads = model.gaussians.means, model.gaussians.deviations
        has_limits = any(part.sides is not None and part.sides.any() for part in stats.parts)
        hidden = "gaps and limits" if has_limits else "gaps"
        basis = divisor = f"Estimated from {counted(fit.rows, 'row')}, with their {hidden}."
        settings = about.page.settings
        is_shrunk = "shrinkage" in settings.kind.options and settings.options.shrinkage > 0
        if len(names) > 1 and (model.family.shared or is_shrunk):
            if has_limits:
                divisor += " These are the model's, which pools them across the classes."
            else:  # The model's would hide how the classes differ in spread.
                spreads = _deviations(stats.by_column[stats.positions(model.numeric)])[..., 0].T
                divisor = f"From the cells measured in {counted(fit.rows, 'row')}. {DIVISOR}"
    else:
        listed, moments = complete_rows(about)
        names, sizes, means = tuple(listed), moments.counts, moments.means
        spreads = _deviations(moments)
        basis = resting_on(sizes.sum())
        divisor = f"{basis} {DIVISOR}"
    rows = [["Rows", *map(as_count, sizes.tolist())], *_by_column(about, means.T.tolist())]
    yield Sheet("Means", ["Column", *names], rows, basis + more)
    rows = _by_column(about, spreads.T.tolist())
    yield Sheet("Standard deviations", ["Column", *names], rows, divisor + more)


def each_column(about: Explanation) -> Iterator[Sheet]:
    if not about.page.settings.kind.classifies:
        return
    moments = complete_rows(about)[1]
    wilks, tests = one_way_tests(moments)
    cells = [
        [w, t.statistic, PValue(t.p)] for w, t in zip(wilks[:MOST_COLUMNS], tests, strict=False)
    ]
    above, below = tests[0].freedom
    yield Sheet(
        "Each column alone",
        ["Column", "Wilks' Λ", "F", "p"],
        _by_column(about, cells),
        f"{resting_on(moments.counts.sum())} F has {above:,.0f} and {below:,.0f} degrees of "
        f"freedom, and p makes no allowance for the number of columns.{_cut_short(len(tests))}",
    )


def functions(about: Explanation) -> Iterator[Sheet]:
    classes, moments = complete_rows(about)
    found = about.results.get(canonical, moments)
    basis, values, wilks = resting_on(found.rows), found.eigenvalues, np.exp(found.log_wilks)
    numbers = [str(number + 1) for number in range(len(values))]
    yield Sheet(
        "Do the classes differ?",
        ["Test", "Wilks' Λ", "Rao's F", "df 1", "df 2", "p"],
        [["All columns", wilks[0], *cells_of(found.overall())]],
        f"{basis} Λ is the share of the variation that the classes leave unexplained.",
    )
    shares = map(Share, values / (values.sum() or np.nan))
    yield Sheet(
        "Eigenvalues",
        ["Function", "Eigenvalue", "Share", "Canonical correlation"],
        list(zip(numbers, values.tolist(), shares, found.correlations.tolist(), strict=True)),
        basis,
    )
    if len(numbers) > 1:
        tests = zip(numbers, wilks.tolist(), found.remaining(), strict=True)
        yield Sheet(
            "Which functions are real?",
            ["From function", "Wilks' Λ", "χ²", "df", "p"],
            [[number, value, *cells_of(test)] for number, value, test in tests],
            f"{basis} Each row tests that function together with all the later ones.",
        )
    titles = [f"Function {number}" for number in numbers]
    for title, table, last, meaning in (
        (
            "Standardised coefficients",
            found.standardised,
            [],
            "Each column's part, given the rest.",
        ),
        (
            "Structure coefficients",
            found.structure,
            [],
            "Correlations with each function, within classes.",
        ),
        (
            "Raw coefficients",
            found.raw,
            [["Constant", *found.constants.tolist()]],
            "These give a row's scores.",
        ),
    ):
        rows = [*_by_column(about, table.tolist()), *last]
        yield Sheet(title, ["Column", *titles], rows, f"{basis} {meaning}{_cut_short(len(table))}")
    yield Sheet(
        "Centroids",
        ["Class", *titles],
        [[name, *row] for name, row in zip(classes, found.centroids.tolist(), strict=True)],
        f"{basis} Each class's mean score. Within classes a score's pooled SD is 1.",
    )


CLASSES = Section(
    "Means and spreads",
    "A large F, or a small Λ, marks a column that tells the classes apart by itself.",
    (means_and_spreads, each_column),
    has_numbers_by_class,
)
FUNCTIONS = Section(
    "Discriminant functions",
    "The weighted sums of columns that set the classes farthest apart.",
    (functions,),
    lambda about: about.page.settings.kind.classifies and has_numbers_by_class(about),
)
