"""The boundary between each pair of classes, as an equation and by name."""

from collections.abc import Sequence
from itertools import combinations, islice, pairwise

import numpy as np

from ..data.roles import Feature
from ..messages import listed
from ..models.decision import Decision
from ..models.model import Model
from ..sheets import Cell, Share, Sheet, formatted, percent
from ..stats.arrays import Floats
from ..stats.gaussians import Gaussians
from ..stats.outcomes import Outcomes
from ..stats.quadratics import coefficients, coefficients_along
from .error import regions

MOST_PAIRS = 66
NEGLIGIBLE = 1e-10
_TERMS = {1: ("", "x", "x²"), 2: ("", "x₁", "x₂", "x₁²", "x₁x₂", "x₂²")}


def log_odds(pair: Gaussians) -> Floats:
    """The coefficients of log P(first | x) / P(second | x), on `quadratics.terms`."""
    if pair.is_shared:  # The squares cancel; leaving them out keeps large offsets exact.
        squares = np.zeros(pair.dimension * (pair.dimension + 1) // 2)
        return np.append(linear_odds(pair), squares)
    first, second = coefficients(pair)
    return np.where(np.abs(first - second) > 1e-14 * np.abs(first), first - second, 0)


def linear_odds(pair: Gaussians) -> Floats:
    """The constant and the weights of `log_odds`, under a shared covariance."""
    weights = pair.precisions[0] @ (pair.means[0] - pair.means[1])
    constant = np.log(pair.priors[0] / pair.priors[1]) - weights @ pair.means.mean(axis=0)
    return np.append(constant, weights)


def boundary_kind(pair: Gaussians) -> str | None:
    """None if there is no boundary. Judged where the first class is standard, to be unit-free."""
    odds = np.subtract(*coefficients_along(pair, pair.means[0], pair.roots[0]))
    if pair.dimension == 1:
        return (None, "One cut-off", "Two cut-offs")[len(regions(Outcomes.of(pair)).cutoffs)]
    constant, linear = odds[0], odds[1:3]
    values, turn = np.linalg.eigh([[odds[3], odds[4] / 2], [odds[4] / 2, odds[5]]])
    linear, curved = turn.T @ linear, np.abs(values) > NEGLIGIBLE
    if (np.abs(linear[~curved]) > NEGLIGIBLE).any():
        return "Parabola" if curved.any() else "Line"
    if not curved.any():
        return None
    at_centre = constant - (linear[curved] / (4 * values[curved])) @ linear[curved]
    touches = abs(at_centre) <= NEGLIGIBLE * (1 + abs(constant))
    if curved.all() and values[0] < 0 < values[1]:
        return "Pair of lines" if touches else "Hyperbola"
    if touches or (at_centre > 0) == (values[curved][0] > 0):
        return None
    return "Ellipse" if curved.all() else "Pair of lines"


def equation(odds: Floats, columns: int) -> str:
    """Scaled so that the leading coefficient is 1, with the constant on the right."""
    names = _TERMS[columns]
    squares_first = [*range(1 + columns, len(odds)), *range(1, 1 + columns)]
    order = [index for index in squares_first if odds[index]]
    scaled = odds / odds[order[0]]
    parts = []
    for index in order:
        size = formatted(abs(float(scaled[index])))
        parts += [
            "−" if scaled[index] < 0 else "+",
            names[index] if size == "1" else f"{size} {names[index]}",
        ]
    return f"{' '.join(parts[1:])} = {formatted(float(-scaled[0]))}"


def equations_sheet(
    title: str,
    names: Sequence[str],
    gaussians: Gaussians,
    axes: Sequence[str],
    decision: Decision = Decision(),
) -> Sheet:
    """As in the logistic form, the odds are those of the positive class, or of the later one."""
    symbols, rule = (
        _TERMS[gaussians.dimension],
        decision.rule(names, Outcomes.of(gaussians)).gaussians,
    )
    pairs = [decision.order(names)] if len(names) == 2 else combinations(range(len(names)), 2)
    rows: list[list[Cell]] = []
    for against, favoured in islice(pairs, MOST_PAIRS):
        both, pair = [favoured, against], rule[[favoured, against]]
        heading = f"{names[favoured]} against {names[against]}"
        kind = boundary_kind(pair) if pair.priors.all() else None
        if kind is None:
            why = _why_none(pair, [names[i] for i in both], rule is not gaussians)
            rows.append([heading, "No boundary", why])
        else:
            terms = log_odds(gaussians[both]).tolist()
            rows.append([heading, kind, equation(log_odds(pair), pair.dimension), *terms])
    if gaussians.is_shared:  # The squares cancel.
        symbols = symbols[: 1 + gaussians.dimension]
        rows = [row[: 3 + len(symbols)] for row in rows]
    key = ", ".join(f"{symbol} is {axis}" for symbol, axis in zip(symbols[1:], axes, strict=False))
    level, threshold = "0", decision.cut(names)
    if decision.weighs(names):
        level = "ln(loss of missing the second / loss of missing the first)"
    elif rule is not gaussians:
        odds = float(np.log(threshold / (1 - threshold)))
        level = f"ln({formatted(threshold)} / {formatted(1 - threshold)}) = {formatted(odds)}"
    return Sheet(
        title,
        ["Classes", "Kind", "Equation", "Constant", *symbols[1:]],
        rows,
        f"{key}. On the right are the terms of the log odds. "
        f"On the boundary they add up to {level}.",
    )


def _why_none(pair: Gaussians, names: Sequence[str], is_reweighted: bool) -> str:
    if not pair.priors.all():
        return f"{names[int(pair.priors.argmin())]} has a prior of zero"
    if pair.is_shared and (pair.means[0] == pair.means[1]).all():
        return "The classes are identical"
    winner = pair.log_joint(pair.means.T).sum(axis=1).argmax()
    return f"{names[int(winner)]} is always {'preferred' if is_reweighted else 'likelier'}"


def linear_scores_sheet(model: Model, decision: Decision) -> Sheet:
    """For a shared covariance: the class with the highest score is chosen."""
    rule = decision.rule(model.names, Outcomes.of(model.gaussians)).gaussians
    gaussians = rule[rule.priors > 0]
    names = [name for name, prior in zip(model.names, model.gaussians.priors, strict=True) if prior]
    weights = (gaussians.precisions[0] @ gaussians.means.T).T
    peaks = np.log(gaussians.priors) + gaussians.log_peaks
    scores = np.column_stack([peaks - (weights * gaussians.means).sum(axis=1) / 2, weights])
    cut = f"threshold of {formatted(decision.cut(model.names))}"
    titles = ["Constant", *(feature.title for feature in model.numeric)]
    return Sheet(
        f"Linear scores in all {len(model.numeric)} columns",
        ["Term", *names],
        [[title, *row] for title, row in zip(titles, scores.T.tolist(), strict=True)],
        "The highest score wins; a boundary is where two are equal."
        + f" The constants include the {'losses' if decision.weighs(model.names) else cut}."
        * (rule is not model.gaussians),
    )


def regions_sheet(
    title: str, names: Sequence[str], rule: Outcomes, truth: Outcomes, column: Feature
) -> Sheet:
    found = regions(rule)
    errors, edges = found.errors(truth).sum(axis=0).tolist(), found.edges.tolist()
    rows: list[list[Cell]] = [
        [names[winner], low, high, Share(error)]
        for winner, low, high, error in zip(found.winners, edges, edges[1:], errors, strict=False)
    ]
    header = ["Chosen", "From", "To", "Error there"]
    if column.transform:
        header[1:3] = [f"{column.title} from", "To"]
        header += [f"{column.own_title} from", "To"]
        for row, ends in zip(
            rows, pairwise(column.in_own_units(found.edges).tolist()), strict=True
        ):
            row.extend(ends)
    losers = [name for index, name in enumerate(names) if index not in found.winners]
    caption = f"Total error {percent(sum(errors))}."
    if losers:
        caption += f" {listed(losers)} never win{'s' if len(losers) == 1 else ''}."
    return Sheet(title, header, rows, caption)
