"""Whether the rows are as the model takes them to be, and what to try if not."""

from collections.abc import Iterator
from functools import partial, reduce

import numpy as np

from ...analysis import assumptions
from ...analysis.assumptions import MOST_TESTED, STRICT
from ...charts import Chart, Series
from ...kinds.lda import LDA
from ...kinds.mda import MDA
from ...kinds.qda import QDA
from ...messages import counted, listed
from ...models.kind import Kind
from ...sheets import Cell, PValue, Sheet, formatted
from .. import edits
from ..explanation import Explanation
from ..page import Page
from .discriminant import cells_of, complete_rows, has_numbers_by_class, resting_on
from .section import Block, Offer, Section


def _trying(about: Explanation, kind: Kind, why: str) -> Iterator[Offer]:
    """Only naive Bayes takes answers and words, so no other can stand in for it there."""
    if not about.results.fit.model.discrete and kind is not about.page.settings.kind:
        yield Offer(f"Try {kind.title}, {why}", partial(edits.with_kind, kind=kind))


def equal_covariances(about: Explanation) -> Iterator[Block]:
    kind, moments = about.page.settings.kind, complete_rows(about)[1]
    if kind not in (LDA, QDA) or len(moments.counts) < 2:
        return
    m, test = about.results.get(assumptions.box_m, moments)
    differ = test.p < STRICT
    verdict = "The covariances differ" if differ else "There is no clear sign that they differ"
    meaning = {
        (LDA, True): ", which LDA does not allow for.",
        (LDA, False): ", so LDA's assumption stands.",
        (QDA, True): ", which QDA allows for.",
        (QDA, False): ", so LDA may do as well with fewer parameters.",
    }[kind, differ]
    yield Sheet(
        "Equal covariances",
        ["Test", "M", "F", "df 1", "df 2", "p"],
        [["Box's M", m, *cells_of(test)]],
        f"{verdict}{meaning} {resting_on(moments.counts.sum())}",
    )
    why = "which gives each class its own covariance" if differ else "which shares one covariance"
    yield from _trying(about, QDA if differ else LDA, why)


def independent_columns(about: Explanation) -> Iterator[Block]:
    model = about.results.fit.model
    if model.kind.family.shape == "full" or len(model.numeric) < 2:
        return
    moments = complete_rows(about)[1]
    test = about.results.get(assumptions.independence, moments)
    verdict = (
        "The columns are correlated within classes, so the posteriors will be too sure."
        if test.p < STRICT
        else "There is no clear sign of correlation within classes."
    )
    rows, basis = [["Bartlett's", *cells_of(test)]], resting_on(moments.counts.sum())
    yield Sheet("Uncorrelated columns", ["Test", "χ²", "df", "p"], rows, f"{verdict} {basis}")
    if test.p < STRICT:
        yield from _trying(about, QDA, "which allows for correlations")


def gaussian_classes(about: Explanation) -> Iterator[Block]:
    results, model = about.results, about.results.fit.model
    if model.kind is MDA:
        return
    found = dict(
        zip(model.names, results.get(assumptions.normality, model, results.data), strict=True)
    )
    rows: list[list[Cell]] = [
        [name, n.rows, n.skewness, PValue(n.skewness_test.p), n.kurtosis, PValue(n.kurtosis_test.p)]
        for name, n in found.items()
        if n
    ]
    failing = [name for name, one in found.items() if one and one.fails]
    remarks = [f"Not Gaussian: {listed(failing)}."] if failing else []
    remarks += ["No class clearly departs from a Gaussian."] * (bool(rows) and not failing)
    if untested := [name for name, one in found.items() if not one]:
        remarks.append(f"Too few complete rows, or too little spread, to test {listed(untested)}.")
    if len(results.data) > MOST_TESTED:
        remarks.append(f"At most {MOST_TESTED:,} rows of a class are tested.")
    header = ["Class", "Rows", "Skewness", "p", "Kurtosis", "p"]
    yield Sheet("Gaussian classes (Mardia's tests)", header, rows, " ".join(remarks))
    if skewed := results.get(assumptions.helped_by_logs, model, results.data):
        what = listed(skewed) if len(skewed) < 3 else counted(len(skewed), "skewed column")
        yield Offer(f"Try the log of {what}", partial(_logged, names=skewed))
    if failing and model.kind.classifies:
        yield from _trying(about, MDA, "which fits a mixture to each class")


def _logged(page: Page, names: tuple[str, ...]) -> Page:
    return reduce(partial(edits.with_column, transform="log"), names, page)


def outliers(about: Explanation) -> Iterator[Block]:
    results = about.results
    found = results.get(assumptions.distances, results.fit.model, results.data)
    yield Sheet(
        "Outliers",
        ["Rows", "Found", "Expected"],
        [[f"With d² above {formatted(found.limit)}", found.outlier_count, STRICT * found.total]],
        f"{resting_on(found.total)} d² is the squared Mahalanobis distance from a row's own class.",
        lambda *_: found.outliers,
    )
    far, line = found.observed > found.limit, np.array([0, found.expected[-1]])
    points = [
        Series(name, found.expected[k], found.observed[k], "points", slot, rows=found.rows[k])
        for name, k, slot in (("", ~far, 0), ("Outlier", far, 1))
        if k.any()
    ]
    yield Chart(
        "Q–Q plot of the distances",
        "Expected d² (χ²)",
        "Observed d²",
        [Series("", line, line, "dashes", None), *points],
        "Rows of Gaussian classes lie near the line.",
    )


ASSUMPTIONS = Section(
    "Assumptions",
    "A check fails if p < 0.001. Click an outlier, or their count, to select it.",
    (equal_covariances, independent_columns, gaussian_classes, outliers),
    has_numbers_by_class,
)
