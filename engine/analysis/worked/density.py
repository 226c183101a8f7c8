"""From a point to a component's density: x − μ, Σ⁻¹, d² and f."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...derivations import (
    DIGITS,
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
    products,
)
from ...sheets import Cell, Sheet
from ...stats.arrays import Floats
from ...stats.gaussians import Gaussians
from ..working import MOST_COLUMNS, MOST_TYPESET, Weighing

MOST_FACTORS = 12


def covariance_digits(covariance: Floats) -> int:
    """Inverting a thin covariance loses digits, so it is written with more."""
    deviations = np.sqrt(np.diag(covariance))
    thinnest = np.linalg.eigvalsh(covariance / np.outer(deviations, deviations))[0]
    return DIGITS + int(np.ceil(np.log10(0.3 / np.clip(thinnest, 1e-9, 0.3))))


def density_sheets(at: Weighing, component: int, title: str, repeats: bool) -> Iterator[Sheet]:
    """If it `repeats` the covariance of the component before, that is not inverted again."""
    own, x = at.gaussians[[component]], at.x
    lines: list[Line] = []
    is_long = len(x) > (MOST_COLUMNS if own.is_diagonal else MOST_TYPESET)
    if len(x):
        mark = replace(at.mark, component=component)
        if is_long:
            lines += _by_column(own, x, mark)
        elif own.is_diagonal and len(x) > 2:
            lines += _independent(own, x, mark)
        else:
            lines += _by_matrix(own, x, mark, repeats)
        lines.append(_density(own, x, mark, at.as_logs))
    if at.factors:
        lines += _other_cells(at, component)
    if lines:
        yield Derivation.of(title, lines)
    if is_long:
        yield _columns_sheet(f"{title}, column by column", own, at)


def _by_matrix(own: Gaussians, x: Floats, mark: Mark, repeats: bool) -> Iterator[Line]:
    mean, covariance, inverse = own.means[0], own.covariances[0], own.precisions[0]
    centre, spread = replace(mark, part="mean"), replace(mark, part="spread")
    arrow, contour = replace(mark, part="offset"), replace(mark, part="distance")
    digits, offset = covariance_digits(covariance), x - mean
    scales = np.minimum(own.deviations[0], np.where(offset, np.abs(offset), np.inf))
    point, middle = (numbers(vector, digits, scales) for vector in (x, mean))
    apart, matrix = numbers(offset, digits), numbers(covariance, digits)
    square = float(own.distances(x[:, None])[0, 0])
    yield equation("x", "x", value=x, written=point, mark=mark)
    yield equation("μ", r"\mu", value=mean, written=middle, mark=centre)
    if not repeats or len(x) == 1:
        name, symbol = ("σ²", r"\sigma^2") if len(x) == 1 else ("Σ", r"\Sigma")
        yield equation(name, symbol, value=covariance, written=matrix, mark=spread)
    difference = [Term(point, mark), Term(f"- {factor(middle)}", centre)]
    yield equation("x − μ", r"x - \mu", difference, value=offset, written=apart, mark=arrow)
    if len(x) == 1:
        steps = fraction(r"(x - \mu)^2", r"\sigma^2"), fraction(f"{factor(apart)}^2", matrix)
        yield equation("d²", "d^2", *steps, value=square, written=logarithm(square), mark=contour)
        return
    yield from ["Σ, and so its inverse, is as above."] if repeats else inversion(own, spread)
    pull = inverse @ offset
    yield equation(
        "Σ⁻¹(x − μ)",
        r"\Sigma^{-1}(x - \mu)",
        [Term(numbers(inverse, digits), spread), apart],
        value=pull,
        written=numbers(pull, digits),
        mark=arrow,
    )
    yield equation(
        "d²",
        "d^2",
        [Term(r"(x - \mu)^\top", arrow), Term(r"\Sigma^{-1}", spread), Term(r"(x - \mu)", arrow)],
        products(*([number(entry, digits) for entry in vector] for vector in (offset, pull))),
        value=square,
        written=logarithm(square),
        mark=contour,
    )


def inversion(own: Gaussians, mark: Mark) -> Iterator[Line]:
    """The determinant and the inverse of one covariance. Two columns have a formula."""
    covariance, inverse = own.covariances[0], own.precisions[0]
    digits = covariance_digits(covariance)
    written = numbers(inverse, digits)
    if len(covariance) != 2 or abs(own.log_determinants[0]) > 700:
        yield _determinant(own, mark)
        yield equation("Σ⁻¹", r"\Sigma^{-1}", value=inverse, written=written, mark=mark)
        return
    (a, b), (_, d) = covariance.tolist()
    first, cross, last = (factor(number(entry, digits)) for entry in (a, b, d))
    size = float(np.exp(own.log_determinants[0]))
    yield equation(
        "|Σ|", r"|\Sigma|", [rf"{first} \times {last}", f"- {cross}^2"], value=size, mark=mark
    )
    swapped = [fraction("1", number(size)), numbers(np.array([[d, -b], [-b, a]]), digits)]
    yield equation("Σ⁻¹", r"\Sigma^{-1}", swapped, value=inverse, written=written, mark=mark)


def _determinant(own: Gaussians, mark: Mark) -> Line:
    size = float(own.log_determinants[0])
    if abs(size) > 700:
        return equation("ln |Σ|", r"\ln |\Sigma|", value=size, written=logarithm(size), mark=mark)
    steps = []
    if own.is_diagonal and own.dimension <= MOST_COLUMNS:
        steps = [joined(r"\times", (factor(number(v)) for v in np.diag(own.covariances[0])))]
    return equation("|Σ|", r"|\Sigma|", *steps, value=np.exp(size), mark=mark)


def _independent(own: Gaussians, x: Floats, mark: Mark) -> Iterator[Line]:
    terms = []
    for value, mean, deviation in zip(x, own.means[0], own.deviations[0], strict=True):
        point, middle = (number(entry, scale=deviation) for entry in (value, mean))
        terms.append(fraction(f"({point} - {factor(middle)})^2", number(deviation**2)))
    square = float(own.distances(x[:, None])[0, 0])
    yield equation(
        "d²",
        "d^2",
        r"\sum_j " + fraction(r"(x_j - \mu_j)^2", r"\sigma_j^2"),
        joined("+", terms),
        value=square,
        written=logarithm(square),
        mark=replace(mark, part="distance"),
    )
    yield _determinant(own, replace(mark, part="spread"))


def _by_column(own: Gaussians, x: Floats, mark: Mark) -> Iterator[Line]:
    square = float(own.distances(x[:, None])[0, 0])
    yield f"With {len(x):,} columns, the terms of d² are in the table below."
    yield equation(
        "d²",
        "d^2",
        r"(x - \mu)^\top \Sigma^{-1} (x - \mu)",
        value=square,
        written=logarithm(square),
        mark=replace(mark, part="distance"),
    )
    yield _determinant(own, replace(mark, part="spread"))


def _columns_sheet(title: str, own: Gaussians, at: Weighing) -> Sheet:
    offset = at.x - own.means[0]
    pull = own.precisions[0] @ offset
    table = np.column_stack([offset, pull, offset * pull])[:MOST_COLUMNS].tolist()
    rows: list[list[Cell]] = [[name, *row] for name, row in zip(at.titles, table, strict=False)]
    if rest := len(offset) - len(rows):
        rows.append([f"{rest:,} more", "", "", float((offset * pull)[MOST_COLUMNS:].sum())])
    rows.append(["Sum, d²", "", "", float(offset @ pull)])
    return Sheet(title, ["Column", "x − μ", "Σ⁻¹(x − μ)", "Product"], rows)


def _density(own: Gaussians, x: Floats, mark: Mark, as_logs: bool) -> Line:
    size, spread, contour = len(x), replace(mark, part="spread"), replace(mark, part="distance")
    value, determinant = float(own.log_densities(x[:, None])[0, 0]), float(own.log_determinants[0])
    square = logarithm(float(own.distances(x[:, None])[0, 0]))
    symbol = r"\sigma^2" if size == 1 else r"|\Sigma|"
    written = number(np.exp(determinant)) if abs(determinant) <= 700 else ""

    def logged(log_size: str, distance: str) -> list[Term]:
        return [
            Term(rf"-\frac{{{size}}}{{2}} \ln(2\pi)"),
            Term(rf"- \frac{{1}}{{2}} {log_size}", spread),
            Term(f"- {fraction(distance, '2')}", contour),
        ]

    def plain(volume: str, distance: str) -> list[Term]:
        root = rf"\sqrt{{{volume}}}"
        below = {1: rf"\sqrt{{2\pi}} {root}", 2: rf"2\pi {root}"}
        return [
            Term(fraction("1", below.get(size, rf"(2\pi)^{{{size / 2:g}}} {root}")), spread),
            Term(rf"\exp\left(-{fraction(distance, '2')}\right)", contour),
        ]

    if as_logs or not written or value < -700:
        log_size = rf"\ln({written})" if written else f"({logarithm(determinant)})"
        steps = logged(rf"\ln {symbol}", "d^2"), logged(log_size, square)
        return equation(
            "ln f(x)", r"\ln f(x)", *steps, value=value, written=logarithm(value), mark=contour
        )
    steps = plain(symbol, "d^2"), plain(written, square)
    return equation("f(x)", "f(x)", *steps, value=np.exp(value), mark=contour)


def _other_cells(at: Weighing, component: int) -> Iterator[Line]:
    """Answers, words and limits each multiply the density by a chance."""
    shown = at.factors if len(at.factors) <= MOST_FACTORS else at.factors[: MOST_FACTORS - 1]
    names, logs = [clue.title for clue in shown], [c.log_probabilities[component] for c in shown]
    bars = [clue.place and Mark("bar", at.mark.whose, component, bar=clue.place) for clue in shown]
    if rest := at.factors[len(shown) :]:
        names.append(f"{len(rest):,} others together")
        logs.append(sum(clue.log_probabilities[component] for clue in rest))
        bars.append(None)
    if len(at.x):
        names.insert(0, "the density above")
        logs.insert(0, at.gaussians[[component]].log_densities(at.x[:, None])[0, 0])
        bars.insert(0, replace(at.mark, part="distance", component=component))
    yield f"One factor each for: {'; '.join(names)}."
    total = float(at.log_densities[component])
    pairs = list(zip(logs, bars, strict=True))
    if at.as_logs:
        terms = joined("+", (Term(logarithm(log), bar) for log, bar in pairs))
        left, formula = r"\ln f_{\text{all}}(x)", r"\sum_j \ln p(x_j)"
        yield equation("ln f, in all", left, formula, terms, value=total, written=logarithm(total))
    else:
        terms = joined(r"\times", (Term(factor(number(np.exp(log))), bar) for log, bar in pairs))
        left, formula = r"f_{\text{all}}(x)", r"\prod_j p(x_j)"
        yield equation("f, in all", left, formula, terms, value=np.exp(total))
