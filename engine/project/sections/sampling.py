"""Repeated sampling: how estimates and classifiers vary from one drawn sample to the next."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ...analysis.sampling import (
    FINE,
    ROUGH,
    SIZES,
    Effort,
    learning_curves,
    logistic_curve,
    scatters,
)
from ...charts import Chart, Series
from ...kinds import CLASSIFIERS
from ...messages import InputError, counted
from ...sheets import formatted
from ...stats.arrays import Floats
from .. import edits
from ..explanation import Explanation
from ..repeating import classifies_drawn_rows, is_refittable, sampling_of
from .section import Offer, Section

SAMPLES, BINS, FEW_ROWS = 20_000, 36, 5
MOST_CLASSES = 10
REFITTED = tuple(filter(is_refittable, CLASSIFIERS))
FIRST_SLOT = 2  # Past the colours of the usual two classes.


def variances(about: Explanation) -> Iterator[Chart | Offer]:
    results, feature = about.results, about.scene.projection.features[0]
    rows, column = results.size, results.truth.numeric.index(feature)
    truth = float(results.truth.gaussians.covariances[0, column, column])
    sums = truth * results.get(scatters, rows, SAMPLES, sampling_of(about.page).seed)
    edges = np.linspace(sums[SAMPLES // 1000] / rows, sums[-SAMPLES // 100] / (rows - 1), BINS + 1)
    estimates = {"n": sums / rows, "n − 1": sums / (rows - 1)}
    shares = [np.diff(np.searchsorted(found, edges)) / SAMPLES for found in estimates.values()]
    height, areas, means = np.array([0, 1.1 * np.max(shares)]), [], []
    for slot, (divisor, found) in enumerate(estimates.items()):
        outline = np.r_[0, np.repeat(shares[slot], 2), 0]
        areas.append(Series("", np.repeat(edges, 2), outline, "area", slot))
        name = f"Divided by {divisor}: mean {formatted(float(found.mean()), 3)}"
        means.append(Series(name, np.full(2, found.mean()), height, "line", slot))
    true = Series(f"True σ² {formatted(truth, 3)}", np.full(2, truth), 1.1 * height, "dashes", None)
    yield Chart(
        "Two estimates of the variance",
        f"Estimated variance of {feature.title}",
        "Share of samples",
        [*areas, *means, true],
        f"{SAMPLES:,} samples of {counted(rows, 'row')}. In theory, dividing by n is too low on "
        f"average by σ²/n = {formatted(truth / rows, 3)}, and dividing by n − 1 is unbiased.",
    )
    if rows > 4 * FEW_ROWS:
        fewer = partial(edits.resampled, size=FEW_ROWS)
        yield Offer(f"Draw only {FEW_ROWS} rows, where the bias is plain", fewer)


def _estimates_one_gaussian(about: Explanation) -> bool:
    page = about.page
    is_one = page.is_drawn and len(about.results.truth.gaussians) == 1
    return is_one and page.settings.kind.has_one_class


def errors(about: Explanation) -> Iterator[Chart]:
    """Rough curves stand in until the fine ones arrive, so that they follow a drag."""
    if len(about.results.truth.names) > MOST_CLASSES:
        raise InputError(f"This is drawn for up to {MOST_CLASSES} classes.")
    fine = about.results.available(lambda: _curves(about, FINE))
    effort, curves = (FINE, fine) if fine else (ROUGH, _curves(about, ROUGH))
    at, bayes = np.log10(SIZES), about.assessment.true_error(None)
    series = [
        Series(name, at, 100 * curve, "line and points", slot)
        for slot, (name, curve) in enumerate(curves.items(), FIRST_SLOT)
    ]
    if "logistic" in about.page.view.overlays:
        series.append(_logistic(about))
    best = Series(f"Bayes {bayes:.1%}", at[[0, -1]], np.full(2, 100 * bayes), "dashes", None)
    yield Chart(
        "True error against sample size",
        "Rows in the sample (log scale)",
        "Mean true error, %",
        [*series, best],
        f"Each point is the mean over {effort.fewest:,} to {effort.most:,} samples."
        + _decision_in_words(about)
        + " MDA is left out, as each sample would need a search."
        * about.assessment.compares_mixtures,
        [(float(place), f"{size:,}") for place, size in zip(at, SIZES, strict=True)],
    )


def _decision_in_words(about: Explanation) -> str:
    decision, names = about.page.settings.decision, about.results.truth.names
    said = " No row is rejected here." * bool(decision.reject)
    if decision.weighs(names) or decision.cut(names) != 0.5:
        what = "losses" if decision.weighs(names) else "threshold"
        said += f" The classifiers follow the {what}, so they may stay above the Bayes error."
    return said


def _logistic(about: Explanation) -> Series:
    """Even its rough curve is too slow for a frame, so it catches up when the pointer rests."""
    results, sampling = about.results, sampling_of(about.page)
    asked = (partial(results.get, logistic_curve, sampling, effort) for effort in (FINE, ROUGH))
    found = next((one for one in map(results.available, asked) if one is not None), None)
    y = np.full(len(SIZES), np.nan) if found is None else 100 * found
    slot = FIRST_SLOT + len(REFITTED)
    return Series("Logistic", np.log10(SIZES), y, "line and points", slot, is_pending=found is None)


def _curves(about: Explanation, effort: Effort) -> dict[str, Floats]:
    sampling, kinds = sampling_of(about.page), REFITTED
    if len(sampling.truth.numeric) == 1:  # There naive Bayes is QDA, and would hide it.
        kinds = tuple(kind for kind in kinds if kind.family.shape == "full")
    found = about.results.get(learning_curves, sampling, kinds, effort)
    return dict(zip((kind.title for kind in kinds), found, strict=True))


VARIANCES = Section(
    "Bias of the variance",
    "What n and n − 1 give over many samples of this size.",
    (variances,),
    _estimates_one_gaussian,
)
ERRORS = Section(
    "Error by sample size",
    "Simple models learn sooner, but may level off above the Bayes error.",
    (errors,),
    lambda about: classifies_drawn_rows(about.page),
)
