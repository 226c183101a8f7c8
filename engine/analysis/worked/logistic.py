"""Two-class LDA as a logistic function, in the notation of Gaussian discriminant analysis."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...derivations import (
    Derivation,
    Line,
    Mark,
    Term,
    equation,
    factor,
    fraction,
    joined,
    logarithm,
    number,
    numbers,
)
from ...models.decision import Decision
from ...models.model import Model
from ...sheets import Cell, Sheet
from ...stats.arrays import Floats
from ...stats.gaussians import Gaussians
from ..equations import linear_odds
from ..working import MOST_COLUMNS, MOST_TYPESET
from .density import covariance_digits

TITLE = "The logistic form"


def logistic_sheets(
    model: Model, decision: Decision, x: Floats | None, row: int | None
) -> Iterator[Sheet]:
    """With the posterior at `x`, which is the probe or a `row`, if it has every column."""
    order = [int(index) for index in decision.order(model.names)]
    pair, (zero, one) = model.gaussians[order], (model.names[index] for index in order)
    theta = linear_odds(pair[[1, 0]])
    lines = _lines(pair, theta, order, x, Mark("point", row=row))
    yield Derivation.of(
        TITLE, [f"Class 0 is {zero} and class 1 is {one}." * ((zero, one) != ("0", "1")), *lines]
    )
    if pair.dimension > MOST_TYPESET:
        table = np.vstack([pair.means, theta[1:]]).T.tolist()[:MOST_COLUMNS]
        rows: list[list[Cell]] = [[f.title, *r] for f, r in zip(model.numeric, table, strict=False)]
        yield Sheet(f"{TITLE}, column by column", ["Column", "μ₀", "μ₁", "Weight θ"], rows)


def _lines(
    pair: Gaussians, theta: Floats, order: list[int], x: Floats | None, point: Mark
) -> Iterator[Line]:
    boundary, spread = replace(point, part="boundary"), Mark("spread")
    constant, weights, middle = float(theta[0]), theta[1:], pair.means.mean(axis=0)
    is_small, is_lone = pair.dimension <= MOST_TYPESET, pair.dimension == 1
    # θ₀ and θᵀx nearly cancel if the means are far from zero.
    cancelled = int(np.log10(max(np.abs(weights * middle).sum(), 1)))
    digits = covariance_digits(pair.covariances[0, :MOST_COLUMNS, :MOST_COLUMNS]) + cancelled

    def each(vector: Floats) -> list[str]:
        return [number(entry, digits) for entry in vector[:MOST_COLUMNS]]

    phi, apart = number(pair.priors[1], scale=pair.priors[0]), pair.means[1] - pair.means[0]
    yield equation("φ", r"\phi", value=pair.priors[1], written=phi)
    formula = [Term(r"\Sigma^{-1}", spread), Term(r"(\mu_1 - \mu_0)", boundary)]
    if is_small:
        for label, (mean, index) in enumerate(zip(pair.means, order, strict=True)):
            written, mark = numbers(mean, digits), Mark("mean", component=index)
            yield equation(
                f"μ{'₀₁'[label]}", rf"\mu_{label}", value=mean, written=written, mark=mark
            )
        inverse, step = numbers(pair.precisions[0], digits), numbers(apart, digits)
        substituted = [
            Term(inverse, spread),
            Term(rf"\times {factor(step)}" if is_lone else step, boundary),
        ]
        written = numbers(weights, digits)
        yield equation(
            "θ", r"\theta", formula, substituted, value=weights, written=written, mark=boundary
        )
    else:
        yield equation("θ", r"\theta", formula, mark=boundary)
    prior_odds = rf"\ln {fraction(phi, f'1 - {phi}')}"
    halves = [
        f"- {factor(a)} \\times {factor(b)}"
        for a, b in zip(each(weights), each(middle), strict=True)
    ]
    yield equation(
        "θ₀",
        r"\theta_0",
        [r"\ln \frac{\phi}{1 - \phi}", r"- \theta^\top \frac{\mu_0 + \mu_1}{2}"],
        *[[prior_odds, *halves]] * (pair.dimension <= MOST_COLUMNS),
        value=constant,
        written=logarithm(constant),
        mark=boundary,
    )
    left, logistic = r"P(1 \mid x)", fraction("1", "1 + e^{-z}")
    linear = [Term(r"\theta_0", boundary), Term(r"+ \theta^\top x", point)]
    if x is None or pair.dimension > MOST_COLUMNS:
        yield equation("z", "z", linear, mark=boundary)
        yield equation("P(1 | x)", left, logistic, mark=boundary)
        return
    z = constant + float(weights @ x)
    terms = (rf"{a} \times {factor(b)}" for a, b in zip(each(weights), each(x), strict=True))
    added = joined("+", [Term(logarithm(constant), boundary), *(Term(t, point) for t in terms)])
    yield equation("z", "z", linear, added, value=z, written=logarithm(z), mark=boundary)
    step = fraction("1", f"1 + e^{{{logarithm(-z)}}}")
    yield equation(
        "P(1 | x)", left, logistic, step, value=np.exp(-np.logaddexp(0, -z)), mark=boundary
    )
