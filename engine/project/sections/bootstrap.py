"""The bootstrap for mixtures: the test of the number of components, and intervals."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ...analysis.doubt import cutoff_intervals
from ...analysis.significance import LEVEL
from ...analysis.traits import telling_levels
from ...messages import counted
from ...models.likelihood_ratio import RatioTest, ratio_tests
from ...models.refits import Refits, interval
from ...models.resampling import SAMPLES
from ...sheets import Cell, PValue, Share, Sheet
from ...stats.arrays import Floats
from .. import bootstrap
from ..explanation import Explanation
from .section import Block, Section, on_request

TEST = "bootstrap test"  # The name of the request.
ENDS = ("95% from", "To")


def likelihood_ratio(about: Explanation) -> Iterator[Block]:
    if bootstrap.applies(about.page):
        yield from on_request(TEST, "Run the bootstrap test", _test)(about)


def _tests(about: Explanation) -> Sequence[RatioTest]:
    fit = bootstrap.searched_fit(about.results)
    return about.results.get(ratio_tests, fit, about.page.settings.mixture.seed)


def _is_asked(about: Explanation, request: str) -> bool:
    return request in about.page.view.requested and bootstrap.applies(about.page)


def finished_tests(about: Explanation) -> Sequence[RatioTest] | None:
    """None unless they were asked for and have been run."""
    return about.results.available(lambda: _tests(about)) if _is_asked(about, TEST) else None


def finished_refits(about: Explanation) -> Refits | None:
    """As `finished_tests`."""
    if not _is_asked(about, bootstrap.INTERVALS):
        return None
    return about.results.available(lambda: bootstrap.refits(about.results))


def _test(about: Explanation) -> Iterator[Sheet]:
    fit, seed = bootstrap.searched_fit(about.results), about.page.settings.mixture.seed
    tests = _tests(about)
    dash = " A dash: a fit to the real rows collapsed." * any(np.isnan(t.p_value) for t in tests)
    family = f", family {fit.model.family.code}" * bool(fit.model.numeric)
    yield Sheet(
        "Bootstrap likelihood-ratio test",
        ["Components", "2 × gain in log L", "p"],
        [[f"{t.count} against {t.count - 1}", t.statistic, PValue(t.p_value)] for t in tests],
        f"{verdict(tests)} {counted(fit.rows, 'row')}{family}; {SAMPLES} simulated samples for "
        f"each test, seed {seed}. The real rows get the same brief search as the simulated ones, "
        f"so a gain can differ from that between the best fits.{dash}",
    )


def verdict(tests: Sequence[RatioTest], name: str = "test") -> str:
    for test in tests:
        fewer = counted(test.count - 1, "component")
        if np.isnan(test.p_value):
            return f"The {name} stops at {fewer}, as that fit collapses."
        if test.p_value > LEVEL:
            return f"At the 5% level the {name} keeps {fewer}."
    return f"At the 5% level the {name} asks for at least {len(tests) + 1} components."


def _rows(
    names: Sequence[str], fitted: Floats, refitted: Floats, cell: Callable[[float], Cell] = float
) -> list[list[Cell]]:
    figures = np.vstack([fitted, interval(refitted)]).T.tolist()
    return [[name, *map(cell, row)] for name, row in zip(names, figures, strict=True)]


def _intervals(about: Explanation) -> Iterator[Sheet]:
    refits, rows = bootstrap.refits(about.results), about.results.fit.rows
    model, settings = refits.model, about.page.settings.mixture
    basis = f"{counted(rows, 'row')}, {len(refits):,} resamples."
    remarks = [
        f"{basis} Seed {settings.seed}. The count and the family are taken as given.",
        f"A component collapsed in {refits.collapsed:,} more, which are left out."
        * bool(refits.collapsed),
        "Locked values do not vary." * bool(bootstrap.searched_fit(about.results).problem.held),
        "All of these are of the fit, not of the model on the canvas." * about.results.is_edited,
    ]
    weights = _rows(model.outcomes, model.outcome_priors, refits.outcome_priors, Share)
    yield Sheet("Weights", ["", "Weight π", *ENDS], weights, " ".join(filter(None, remarks)))
    if len(model.numeric) == 1 and not model.discrete and len(model.outcomes) > 1:
        yield _cutoffs(about, refits, basis)
    for index, name in enumerate(model.component_names):
        if model.numeric:
            titles = [feature.title for feature in model.numeric]
            means = _rows(titles, model.gaussians.means[index], refits.gaussians.means[:, index])
            yield Sheet(f"Means of {name}", ["", "Mean μ", *ENDS], means, basis)
        if model.discrete:
            yield Sheet(
                f"Answers in {name}", ["", "Chance φ", *ENDS], _chances(refits, index), basis
            )


def _chances(refits: Refits, component: int) -> list[list[Cell]]:
    rows = []
    for column, refitted in zip(refits.model.discrete, refits.chances, strict=True):
        names = [f"{column.feature.title}: {level}" for level in column.feature.levels]
        own = _rows(names, column.phi[component], refitted[:, component], Share)
        rows += [own[level] for level in telling_levels(column.feature)]
    return rows


def _cutoffs(about: Explanation, refits: Refits, basis: str) -> Sheet:
    found = about.results.get(cutoff_intervals, refits, about.page.settings.decision)
    names, column = refits.model.outcomes, refits.model.numeric[0]
    rows: list[list[Cell]] = [
        [
            " → ".join(names[winner] for winner in cutoff.winners),
            *column.in_own_units(np.array([cutoff.place, *cutoff.ends])).tolist(),
        ]
        for cutoff in found
    ]
    if any(np.isnan(cutoff.ends[0]) for cutoff in found):
        basis += " A cut-off has no interval if over 2.5% of the resamples lack it."
    caption = basis if rows else "One cluster wins everywhere, so there is none."
    return Sheet(f"Cut-offs in {column.own_title}", ["", "Cut-off", *ENDS], rows, caption)


INTERVALS = Section(
    "Intervals",
    "How far the estimates and the boundary move when the rows are resampled.",
    (on_request(bootstrap.INTERVALS, "Find 95% intervals by the bootstrap", _intervals),),
    lambda about: bootstrap.applies(about.page),
)
