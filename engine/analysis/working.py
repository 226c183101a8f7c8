"""The working behind a posterior and behind a fit, laid out to be checked by hand."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.analysis.equations import log_odds
from engine.analysis.fields import normals
from engine.data.roles import Feature
from engine.models.decision import Decision
from engine.models.model import Model
from engine.models.settings import FitOptions, Kind
from engine.models.sufficient_stats import SufficientStats
from engine.models.supervised import estimate_model
from engine.sheets import Cell, Sheet
from engine.stats.arrays import Floats, log
from engine.stats.bayes import apply_bayes
from engine.stats.family import Divisor, divisors
from engine.stats.gaussians import Gaussians
from engine.stats.moments import Moments

MOST_COLUMNS = 16  # Matrices are shown for this many; an export has them all.
MOST_MATRICES = 6
LOGS_BEYOND = 230.0  # A density of about 1e-100.

CONVENTIONS: tuple[tuple[FitOptions, str, str], ...] = (
    (FitOptions("mle", "shares"), "n, observed priors", "scikit-learn 1.9, mclust"),
    (FitOptions("unbiased", "shares"), "Unbiased, observed priors", "R: MASS, e1071"),
    (FitOptions("mle", "equal"), "n, equal priors", "Many course notes"),
    (FitOptions("unbiased", "equal"), "Unbiased, equal priors", "SPSS, SAS"),
)


def posterior_sheet(
    title: str, names: Sequence[str], gaussians: Gaussians, x: Floats, others: Floats | None = None
) -> Sheet:
    """Bayes' rule at one row. `others` is each class's log chance of its non-numeric cells."""
    present = ~np.isnan(x)
    seen, cells = gaussians.marginal(present), x[present, None]
    densities = seen.log_densities(cells)[:, 0] + (0 if others is None else others)
    products = densities + log(seen.priors)
    vetoed = bool(np.isneginf(products).all())
    scores = (
        log(seen.priors) if vetoed else seen.scores(cells)[:, 0] + (0 if others is None else others)
    )
    log_posteriors = scores - apply_bayes(scores[:, None].copy())[0]
    logged = np.array([seen.log_determinants, densities, products])
    as_logs = bool((np.abs(logged[np.isfinite(logged)]) > LOGS_BEYOND).any())
    evidence = np.logaddexp.reduce(products)
    header = ["Class", "Prior π", "Mahalanobis d", "|Σ|", "Density f", "π × f", "Posterior"]
    columns = [seen.priors, np.sqrt(seen.distances(cells)[:, 0])]
    if as_logs:
        header[3:6] = ["log |Σ|", "log f", "log(π × f)"]
        header.append("log posterior")
        columns += [*logged, np.exp(log_posteriors), log_posteriors]
    else:
        columns += [*np.exp(logged), np.exp(log_posteriors)]
    if vetoed:
        columns[5] = np.full(len(names), np.nan)
    rows: list[list[Cell]] = [
        [name, *values] for name, values in zip(names, np.transpose(columns).tolist(), strict=True)
    ]
    rows.append(["Evidence", "", "", "", "", float(evidence if as_logs else np.exp(evidence))])
    if not present.any():
        header, rows = header[:2] + header[4:], [row[:2] + row[4:] for row in rows]
    caption = "Posterior = π × f / evidence, where the evidence is the sum of the π × f."
    if vetoed:
        caption = "Every class rules this case out, so there is no posterior."
    elif not present.all():
        caption += " Missing numbers are left out."
    return Sheet(title, header, rows, caption)


def estimation_sheets(stats: SufficientStats, model: Model, divisor: Divisor) -> list[Sheet]:
    features = model.numeric[:MOST_COLUMNS]
    columns = stats.positions(features)
    if model.kind != "nb":
        return sums_sheets(model, stats.complete.marginal(columns), divisor)
    rows: list[list[Cell]] = []
    for index, name in enumerate(model.names):
        for place, (feature, column) in enumerate(zip(features, columns, strict=True)):
            own = stats.by_column[column, index]
            sums = [own.means[0], own.scatter[0, 0], divisors(own.counts, divisor)]
            variance = model.gaussians.covariances[index, place, place]
            rows.append([name, feature.title, int(own.counts), *map(float, [*sums, variance])])
    priors = zip(model.names, stats.rows.tolist(), model.gaussians.priors.tolist(), strict=True)
    sheets = [Sheet("Counts", ["Class", "Rows", "Prior π"], [[a, int(b), c] for a, b, c in priors])]
    header = ["Class", "Column", "Cells", "Mean μ", "Scatter", "Divisor", "Variance σ²"]
    return sheets + [Sheet("Each column on its own", header, rows)] * bool(rows)


def sums_sheets(model: Model, moments: Moments, divisor: Divisor, title: str = "") -> list[Sheet]:
    """From counts, means and scatter to the model. The counts of a mixture are fractions."""
    features = model.numeric[: moments.means.shape[1]]
    titles, size = [feature.title for feature in features], len(features)
    gaussians, by = model.gaussians, divisors(moments.counts, divisor)
    weighted = model.kind == "mixture"
    header = ["Class", "Sum of Q" if weighted else "Count n", "Prior π"]
    summed = "Sum of Q ×" if weighted else "Sum of"
    header += [f"{what} {title}" for title in titles for what in (summed, "Mean")]
    sums = np.stack([moments.means * moments.counts[:, None], gaussians.means[:, :size]], axis=-1)
    table = np.column_stack([moments.counts, gaussians.priors, sums.reshape(len(by), -1)])
    rows = [[name, *row] for name, row in zip(model.names, table.tolist(), strict=True)]
    caption = "π = (sum of Q) / n, and μ = (sum of Q × x) / (sum of Q)." * weighted
    sheets = [Sheet(f"Counts and means{title}", header, rows, caption)]
    scatter = moments.about(gaussians.means[:, :size])
    groups = list(zip(model.names, scatter, by.tolist(), gaussians.covariances, strict=True))
    if model.family.shared:
        groups = [("Pooled", scatter.sum(axis=0), float(by.sum()), gaussians.covariances[0])]
    rule = {"mle": "n", "unbiased": "n − K" if model.family.shared else "n − 1"}[divisor]
    if weighted and not model.family.shared:
        rule = "the sum of Q"
    term = "Q × " * weighted + "(x − μ)(x − μ)ᵀ"
    for name, own, count, covariance in groups[:MOST_MATRICES]:
        used = own if model.family.shape == "full" else np.diag(np.diag(own))
        both = np.hstack([used, covariance[:size, :size]]).tolist()
        sheets.append(
            Sheet(
                f"{name}: scatter S and covariance Σ{title}",
                ["", *(f"{symbol}[{column}]" for symbol in "SΣ" for column in titles)],
                [[column, *row] for column, row in zip(titles, both, strict=True)],
                f"S sums {term}. The divisor is {rule} = {count:.6g}.",
            )
        )
    return sheets


def logistic_sheet(model: Model, decision: Decision) -> Sheet:
    """Two-class LDA in the notation of Gaussian discriminant analysis."""
    order = decision.order(model.names)
    gaussians, (zero, one) = model.gaussians[order], (model.names[index] for index in order)
    features = model.numeric[:MOST_COLUMNS]
    theta = log_odds(gaussians[[1, 0]]).tolist()
    rows: list[list[Cell]] = [["Constant", "", "", theta[0]]]
    for index, feature in enumerate(features):
        covariances = gaussians.covariances[0, index, : len(features)].tolist()
        rows.append(
            [feature.title, *gaussians.means[:, index].tolist(), theta[1 + index], *covariances]
        )
    rows.append(["φ", "", float(gaussians.priors[1])])
    return Sheet(
        "The logistic form",
        ["", "μ₀", "μ₁", "Weight θ", *(f"Σ {feature.title}" for feature in features)],
        rows,
        f"Class 0 is {zero} and class 1 is {one}. P(1 | x) = 1 / (1 + exp(−θ₀ − θᵀx)).",
    )


def convention_models(stats: SufficientStats, kind: Kind, options: FitOptions) -> tuple[Model, ...]:
    """The fit under each of the `CONVENTIONS`."""
    return tuple(
        estimate_model(stats, kind, replace(options, divisor=way.divisor, priors=way.priors))[0]
        for way, _, _ in CONVENTIONS
    )


def conventions_sheet(names: Sequence[str], posteriors: Sequence[Floats]) -> Sheet:
    return Sheet(
        "Why is my number different?",
        ["Divisor and priors", *(f"P({name} | x)" for name in names), "Used by"],
        [
            [title, *found.tolist(), tools]
            for (_, title, tools), found in zip(CONVENTIONS, posteriors, strict=True)
        ],
    )


def variance_sheet(features: Sequence[Feature], stats: SufficientStats) -> Sheet:
    moments = stats.complete.marginal(stats.positions(features))
    count, scatter = float(moments.counts[0]), np.diag(moments.scatter[0])
    rows: list[list[Cell]] = []
    for name, divisor, tools in (
        ("n (maximum likelihood)", count, "np.var, scikit-learn"),
        ("n − 1 (unbiased)", count - 1, "np.cov, pandas, R"),
    ):
        both = np.column_stack([scatter / divisor, np.sqrt(scatter / divisor)])
        rows.append([name, *both.ravel().tolist(), tools])
    titles = [f"{what} {f.title}" for f in features for what in ("Variance", "SD")]
    return Sheet("Two divisors", ["Divide by", *titles, "Default in"], rows)


def candidates_sheet(moments: Moments, curves: Sequence[tuple[str, float, float]]) -> Sheet:
    """Named normal curves, each with its log-likelihood. The first is the one to beat."""
    _, means, deviations = (np.array(part) for part in zip(*curves, strict=True))
    values = moments.log_densities(normals(means, deviations)).tolist()
    return Sheet(
        "Log-likelihoods",
        ["Curve", "μ", "σ", "Log-likelihood", "Below the maximum"],
        [
            [*curve, value, max(values[0] - value, 0.0)]
            for curve, value in zip(curves, values, strict=True)
        ],
    )
