"""Every number behind a posterior and behind a fit."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import log

from ...analysis import evidence
from ...analysis.fields import posteriors_at
from ...analysis.working import expected_sheet, posterior_sheet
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
    (FitOptions("mle", "shares"), "n, observed priors", "scikit-learn 1.9, mclust"),
    (FitOptions("unbiased", "shares"), "Unbiased, observed priors", "R: MASS, e1071"),
    (FitOptions("mle", "equal"), "n, equal priors", "Many course notes"),
    (FitOptions("unbiased", "equal"), "Unbiased, equal priors", "SPSS, SAS"),
)


def summary(about: Explanation) -> Iterable[Sheet]:
    return about.model.kind.summary_sheets(about.results) if about.has_fit else ()


def posteriors(about: Explanation) -> Iterator[Sheet]:
    model, is_drawn = about.model, about.page.is_drawn
    if is_drawn and len(about.results.truth.names) > 1 and about.row is None:
        yield bayes_rule(about, about.results.truth, "True posterior")
    yield bayes_rule(about, model, "Fitted posterior" if is_drawn else "Posterior")


def bayes_rule(about: Explanation, model: Model, title: str) -> Sheet:
    if about.at_probe:
        at = ", ".join(formatted(value) for value in about.probe.tolist())
        marginal = ", from the drawn coordinates alone" if about.scene.caption else ""
        if (row := about.scene.slice_row) is not None:
            marginal = f", with the priors and shapes that the rest of row {row + 1:,} gives"
        title, drawn = f"{title} at the probe ({at}){marginal}", about.scene.outcomes(model)
        noise = about.scene.projection.noise_density(model)
        if row is not None and model.noise and model.noise.prior and drawn.noise is not None:
            noise = drawn.noise - log(model.noise.prior)
        return posterior_sheet(title, model, drawn.gaussians, about.probe, noise)
    x, sides = about.encoded.cells(model.numeric)
    of = "the case tried" if about.row is None else f"row {about.row + 1:,}"
    others = about.case.others if model.discrete else None
    return posterior_sheet(
        f"{title} of {of}",
        model,
        model.gaussians,
        x[:, 0],
        float(model.noise_densities(about.encoded)[0]),
        others,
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
        yield chances(about, ())
    elif model.kind.finds_components:
        yield chances(about, results.get(expected_counts, model, results.data))
    else:
        yield chances(about, results.stats.counts)


def chances(about: Explanation, counts: tuple[LevelCounts, ...]) -> Sheet:
    """Those of the case, or else the most telling."""
    model, options = about.model, about.page.settings.options
    places = [clue.place for clue in about.case.clues if clue.place]
    places = places or [(a, b) for a, b in evidence.ranked_bars(model)[:10].tolist()]
    alpha = options.smoothing if "smoothing" in model.kind.options else None
    return evidence.probabilities_sheet(model, places, counts, alpha, about.case.remarks)


def conventions(about: Explanation) -> Iterator[Sheet]:
    results, settings = about.results, about.page.settings
    if results.is_edited or not settings.kind.classifies or "divisor" not in settings.kind.options:
        return

    def posteriors(model: Model) -> Floats:
        if not about.at_probe:
            return model.posteriors(about.encoded)[0][:, 0]
        return posteriors_at(about.scene.outcomes(model), about.probe)

    models = results.get(_under_conventions, results.stats, settings.kind, settings.options)
    yield Sheet(
        "Why is my number different?",
        ["Divisor and priors", *(f"P({name} | x)" for name in about.model.names), "Used by"],
        [
            [title, *posteriors(model).tolist(), tools]
            for (_, title, tools), model in zip(CONVENTIONS, models, strict=True)
        ],
    )


@job("Fitting", lambda stats, *_: len(CONVENTIONS) * stats.fitting_size)
def _under_conventions(
    stats: SufficientStats, kind: Kind, options: FitOptions
) -> tuple[Model, ...]:
    ways = (replace(options, divisor=way.divisor, priors=way.priors) for way, _, _ in CONVENTIONS)
    return tuple(kind.estimate(stats, way)[0] for way in ways)


def other_forms(about: Explanation) -> Iterable[Sheet]:
    return about.model.kind.form_sheets(about.results, about.model)


def estimation(about: Explanation) -> Iterable[Sheet]:
    return about.model.kind.estimation_sheets(about.results) if about.has_fit else ()
