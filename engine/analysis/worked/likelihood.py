"""The log-likelihood, from each class's sums or row by row."""

from collections.abc import Iterator

import numpy as np

from ...derivations import (
    Derivation,
    Line,
    Mark,
    Step,
    Term,
    Whose,
    equation,
    factor,
    fraction,
    joined,
    logarithm,
    number,
    products,
)
from ...latex import subscripts
from ...models.model import Model
from ...stats.arrays import Floats, Ints
from ...stats.moments import Moments
from .density import covariance_digits

TITLE = "Log-likelihood"


def from_sums(model: Model, moments: Moments, whose: Whose) -> Derivation:
    """Of complete rows whose classes are known."""
    return Derivation.of(TITLE, _by_class(model, moments, whose))


def _by_class(model: Model, moments: Moments, whose: Whose) -> Iterator[Line]:
    gaussians, is_alone = model.gaussians, len(model.gaussians) == 1
    size, scatter = gaussians.dimension, moments.about(gaussians.means)
    squares = moments.distances(gaussians)
    with np.errstate(divide="ignore"):
        parts = moments.log_densities(gaussians) + moments.counts * np.log(gaussians.priors)
    tags, key = subscripts(model.names)
    yield key * (not is_alone)
    spread = r"\ln \sigma^2" if size == 1 else r"\ln |\Sigma|"

    def terms(n: str, prior: str, log_size: str, square: str, index: int) -> list[Term]:
        half, shape = fraction(n, "2"), Mark("spread", whose, index)
        return [
            *[Term(rf"{n} \ln {prior}")] * (not is_alone),
            Term(rf"- {half} ({f'{size} ' * (size > 1)}\ln(2\pi) + {log_size})", shape),
            Term(f"- {square}", Mark("mean", whose, index)),
        ]

    for index, (name, tag) in enumerate(zip(model.names, tags, strict=True)):
        n, mark = number(moments.counts[index]), Mark("mean", whose, index)
        square = logarithm(squares[index])
        steps: list[Step] = []
        log_size = factor(logarithm(gaussians.log_determinants[index]))
        formula = r"\operatorname{tr}(\Sigma^{-1} S)"
        if size == 1:
            variance, own = gaussians.covariances[index, 0, 0], moments[index]
            means = own.means[0], gaussians.means[index, 0]
            average, mean = (number(value, scale=np.sqrt(variance)) for value in means)
            above = f"{number(own.scatter[0, 0])} + {n} ({average} - {factor(mean)})^2"
            formula = fraction(r"S + n (\bar{x} - \mu)^2", r"\sigma^2")
            steps, log_size = [fraction(above, number(variance))], rf"\ln({number(variance)})"
        elif size == 2:
            digits = covariance_digits(gaussians.covariances[index])
            both = gaussians.precisions[index], scatter[index]
            steps = [products(*([number(entry, digits) for entry in one.flat] for one in both))]
        yield f"Over the rows of {name}:" * (not is_alone)
        left = r"\sum_i d_i^2"
        yield equation(
            "Sum of d²", left, formula, *steps, value=squares[index], written=square, mark=mark
        )
        general = terms("n", r"\pi_k", spread, rf"\frac{{1}}{{2}} {left}", index)
        prior = f"({number(gaussians.priors[index])})"
        yield equation(
            "ℓ" if is_alone else f"ℓ, {name}",
            r"\ell" if is_alone else rf"\ell_{{{tag}}}",
            *[r"\sum_i \ln f(x_i)"] * is_alone,
            *[general] * (index == 0),
            terms(n, prior, log_size, fraction(square, "2"), index),
            value=parts[index],
            written=_total(parts[index]),
        )
    if not is_alone:
        added, total = joined("+", map(_total, parts)), float(parts.sum())
        yield equation("ℓ", r"\ell", r"\sum_k \ell_k", added, value=total, written=_total(total))


def from_rows(
    rows: Ints, logs: Floats, counts: Floats, total: float, has_labels: bool
) -> Derivation:
    """`logs` are the log densities of a few `rows`, and `total` is over them all."""
    terms = []
    for row, log, count in zip(rows.tolist(), logs.tolist(), counts.tolist(), strict=True):
        term = rf"\ln({number(np.exp(log))})" if abs(log) < 230 else f"({logarithm(log)})"
        terms.append(Term(f"{number(count)} " * (count != 1) + term, Mark("point", row=row)))
    rest, caption = total - float(counts @ logs) if np.isfinite(total) else 0.0, ""
    if abs(rest) > 1e-7 * abs(total):
        terms.append(Term(_total(rest)))
        caption = "The last term is the sum over all the other rows."
    formula = r"\sum_i \ln p(x_i, y_i)" if has_labels else r"\sum_i \ln \sum_k \pi_k f_k(x_i)"
    steps = [joined("+", terms)] if len(rows) and np.isfinite(total) else []
    line = equation("ℓ", r"\ell", formula, *steps, value=total, written=_total(total))
    return Derivation.of(TITLE, [line], caption * bool(steps))


def _total(value: float) -> str:
    """Only differences between log-likelihoods matter, so they keep two decimals."""
    return number(value, scale=10)
