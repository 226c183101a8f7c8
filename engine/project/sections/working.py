"""Every number behind a posterior and behind a fit."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import log

import numpy as np

from ...analysis import evidence
from ...analysis.fields import posteriors_at
from ...analysis.worked.bayes import posterior_working
from ...analysis.worked.estimates import MOST_ADDED
from ...analysis.worked.likelihood import from_rows, from_sums
from ...analysis.worked.smoothing import MOST_CHANCES, MOST_CLASSES, smoothing_working
from ...analysis.working import MOST_MATRICES, Weighing, expected_sheet, posterior_sheet, weigh
from ...derivations import Mark, Whose
from ...jobs import job
from ...models.discrete import LevelCounts
from ...models.kind import Kind
from ...models.model import Model
from ...models.partial import expected_counts
from ...models.settings import FitOptions
from ...models.sufficient_stats import SufficientStats
from ...sheets import Sheet, formatted
from ...stats.arrays import Floats
from ..explanation import Explanation

CONVENTIONS: tuple[tuple[FitOptions, str, str], ...] = (
    (FitOptions("mle", "shares"), "Divisor n, observed priors", "scikit-learn 1.9, mclust"),
    (FitOptions("unbiased", "shares"), "Unbiased, observed priors", "R’s MASS and e1071"),
    (FitOptions("mle", "equal"), "Divisor n, equal priors", "many course notes"),
    (FitOptions("unbiased", "equal"), "Unbiased, equal priors", "SPSS, SAS"),
)


def summary(about: Explanation) -> Iterable[Sheet]:
    return about.model.kind.summary_sheets(about.results) if about.has_fit else ()


def posteriors(about: Explanation) -> Iterator[Sheet]:
    for whose, model in _models(about):
        title = {"truth": "True posterior"}.get(whose, "Fitted posterior")
        yield bayes_rule(about, model, title if about.page.is_drawn else "Posterior")


def worked_posteriors(about: Explanation) -> Iterator[Sheet]:
    for whose, model in _models(about):
        ending = {"truth": " (true)"}.get(whose, " (fitted)") * about.page.is_drawn
        yield from posterior_working(weighing(about, model, whose), ending)


def _models(about: Explanation) -> Iterator[tuple[Whose, Model]]:
    model = about.model
    if about.page.is_drawn and len(about.results.truth.names) > 1 and about.row is None:
        yield "truth", about.results.truth
    yield "model", model


def bayes_rule(about: Explanation, model: Model, title: str) -> Sheet:
    if about.at_probe:
        at = ", ".join(formatted(value) for value in about.probe.tolist())
        marginal = ", from the drawn coordinates alone" if about.scene.caption else ""
        if (row := about.scene.slice_row) is not None:
            marginal = f", with the priors and shapes that the rest of row {row + 1:,} gives"
        title = f"{title} at the probe ({at}){marginal}"
    else:
        title += " of the case tried" if about.row is None else f" of row {about.row + 1:,}"
    return posterior_sheet(title, weighing(about, model))


def weighing(about: Explanation, model: Model, whose: Whose = "model") -> Weighing:
    scene, mark = about.scene, Mark("point", whose, row=about.row)
    if about.at_probe:
        drawn, noise = scene.outcomes(model), scene.projection.noise_density(model)
        is_sliced = scene.slice_row is not None
        if is_sliced and model.noise and model.noise.prior and drawn.noise is not None:
            noise = drawn.noise - log(model.noise.prior)
        return weigh(model, drawn.gaussians, about.probe, scene.projection.titles, noise, mark)
    x, sides = about.encoded.cells(model.numeric)
    answers: tuple[evidence.Clue, ...] = ()
    if model.discrete:
        case = evidence.explain(model, about.encoded, about.cells)
        answers = case.clues[np.count_nonzero(~np.isnan(x)) :]  # The numbers come first.
    return weigh(
        model,
        model.gaussians,
        x[:, 0],
        [feature.title for feature in model.numeric],
        float(model.noise_densities(about.encoded)[0]),
        mark,
        answers,
        None if sides is None else sides[:, 0],
    )


def expected_values(about: Explanation) -> Iterator[Sheet]:
    if about.row is not None and not about.encoded.complete[0]:
        cells = about.encoded.cells(about.model.numeric)
        yield expected_sheet(f"Expected values in row {about.row + 1:,}", about.model, *cells)


def level_probabilities(about: Explanation) -> Iterator[Sheet]:
    model, results = about.model, about.results
    if not model.discrete:
        return
    if results.is_edited:
        yield from chances(about, ())
    elif model.kind.finds_components:
        yield from chances(about, results.get(expected_counts, model, results.data))
    else:
        yield from chances(about, results.stats.counts)


def chances(about: Explanation, counts: tuple[LevelCounts, ...]) -> Iterator[Sheet]:
    """Those of the case, or else the most telling."""
    model, options = about.model, about.page.settings.options
    places = [clue.place for clue in about.case.clues if clue.place]
    places = places or [(a, b) for a, b in evidence.ranked_bars(model)[:10].tolist()]
    alpha = options.smoothing if "smoothing" in model.kind.options else None
    remarks = about.case.remarks
    needs_table = not counts or len(places) > MOST_CHANCES or len(model.gaussians) > MOST_CLASSES
    if counts:
        yield smoothing_working(model, places, counts, alpha, " ".join(remarks) * (not needs_table))
    if needs_table:
        yield evidence.probabilities_sheet(model, places, counts, alpha, remarks)


def conventions(about: Explanation) -> Iterator[Sheet]:
    results, settings = about.results, about.page.settings
    if results.is_edited or not settings.kind.classifies or "divisor" not in settings.kind.options:
        return

    def posteriors(model: Model) -> Floats:
        if not about.at_probe:
            return model.posteriors(about.encoded)[0][:, 0]
        return posteriors_at(about.scene.outcomes(model), about.probe)

    models = results.get(_under_conventions, results.stats, settings.kind, settings.options)
    found = np.reshape([posteriors(model) for model in models], (2, 2, -1))  # Priors, divisor.
    yield Sheet(
        "Why is my number different?",
        ["Posterior of", "Priors", "Divisor n", "Unbiased"],
        [
            [name, priors, *pair]
            for priors, block in zip(("observed", "equal"), found, strict=True)
            for name, pair in zip(about.model.names, block.T.tolist(), strict=True)
        ],
        "\n".join(f"{title}: {tools}." for _, title, tools in CONVENTIONS),
    )


@job("Fitting", lambda stats, *_: len(CONVENTIONS) * stats.fitting_size)
def _under_conventions(
    stats: SufficientStats, kind: Kind, options: FitOptions
) -> tuple[Model, ...]:
    ways = (replace(options, divisor=way.divisor, priors=way.priors) for way, _, _ in CONVENTIONS)
    return tuple(kind.estimate(stats, way)[0] for way in ways)


def other_forms(about: Explanation) -> Iterable[Sheet]:
    return about.model.kind.form_sheets(about.results, about.model, _whole_point(about), about.row)


def _whole_point(about: Explanation) -> Floats | None:
    """The row or the probe in the model's own columns, if it has a number for each."""
    numeric = about.model.numeric
    if not about.at_probe:
        return about.encoded.numbers(numeric)[:, 0] if about.encoded.complete[0] else None
    projection = about.scene.projection
    if projection.is_oblique or set(projection.features) != set(numeric):
        return None
    return about.probe[[projection.features.index(feature) for feature in numeric]]


def likelihood(about: Explanation) -> Iterator[Sheet]:
    """Of the curve with the handles if there is just one, and otherwise of the model."""
    if not about.page.has_rows or about.page.is_imported:
        return
    results, model, settings = about.results, about.model, about.page.settings
    kind = model.kind
    whose: Whose = "model"
    if kind.has_one_class and about.page.is_drawn and len(results.truth.gaussians) == 1:
        model, whose = results.truth, "truth"
    is_plain = not (model.discrete or kind.uses_em(settings)) and model.owners is None
    if is_plain and len(model.names) <= MOST_MATRICES and not (stats := results.stats).parts:
        yield from_sums(model, stats.complete.marginal(stats.positions(model.numeric)), whose)
        return
    data, total = results.data, kind.log_likelihood(results, model)
    first = data.rows(slice(0, 200))
    listed = np.flatnonzero(
        first.usable & first.complete & ((first.y >= 0) | (not kind.classifies))
    )
    listed = listed[: MOST_ADDED if len(data) <= MOST_ADDED else 3]
    rows = first.rows(listed)
    joint = model.log_joint(rows)
    if kind.classifies:
        joint = np.where(model.classes[:, None] == rows.y, joint, -np.inf)
    counts = np.ones(len(rows)) if rows.counts is None else rows.counts
    yield from_rows(listed, np.logaddexp.reduce(joint), counts, total, kind.classifies)


def estimation(about: Explanation) -> Iterable[Sheet]:
    return about.model.kind.estimation_sheets(about.results) if about.has_fit else ()
