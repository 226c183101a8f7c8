"""Bayes' rule at one point, which is also EM's E-step."""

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
)
from ...latex import subscripts
from ...sheets import Sheet
from ...stats.arrays import Ints
from ..working import Weighing
from .density import density_sheets

MOST_DENSITIES, MOST_TERMS = 4, 6


def posterior_working(at: Weighing, whose: str = "", is_e_step: bool = False) -> Iterator[Sheet]:
    """The likeliest components' densities, and then the rule. `whose` ends each title."""
    worked = _likeliest(at, len(at.gaussians), MOST_DENSITIES).tolist()
    for place, component in enumerate(worked):
        repeats = place > 0 and at.gaussians.is_shared
        name = f" of {at.names[component]}" * (len(at.names) > 1)
        yield from density_sheets(at, component, f"Density{name}{whose}", repeats)
    if len(at.names) > 1 and not at.is_vetoed:
        title = "E-step: Bayes' rule" if is_e_step else "Bayes' rule"
        caption = f"Densities are worked for the {len(worked)} likeliest of {len(at.gaussians)}."
        yield Derivation.of(
            title + whose, _rule(at, is_e_step), caption * (len(worked) < len(at.gaussians))
        )


def _likeliest(at: Weighing, among: int, most: int) -> Ints:
    return np.sort(np.argsort(-at.log_posteriors[:among], kind="stable")[:most])


def _rule(at: Weighing, is_e_step: bool) -> Iterator[Line]:
    shown = _likeliest(at, len(at.names), MOST_TERMS).tolist()
    tags, key = subscripts([at.names[index] for index in shown])
    logs, evidence = at.log_products, at.log_evidence
    rest = np.delete(logs, shown)
    yield key
    # Logs of the same size are subtracted, so they all keep their decimals.
    written = logarithm if at.as_logs else lambda value: number(np.exp(value))
    marks = [_mark(at, index) for index in shown]
    for index, tag, mark in zip(shown, tags, marks, strict=True):
        name, product = at.names[index], rf"\pi_{{{tag}}} f_{{{tag}}}(x)"
        prior, density = number(at.priors[index]), written(at.log_densities[index])
        if at.as_logs:
            name, left, value = f"ln(π f), {name}", rf"\ln({product})", logs[index]
            step = joined("+", [rf"\ln({prior})", density])
        else:
            name, left, value = f"π f, {name}", product, np.exp(logs[index])
            step = [rf"{factor(prior)} \times {factor(density)}"]
        yield equation(name, left, step, value=value, written=written(logs[index]), mark=mark)
    parts = [Term(written(logs[index]), mark) for index, mark in zip(shown, marks, strict=True)]
    if len(rest):
        yield f"The last term is the sum over the other {len(rest)}."
        parts.append(Term(written(np.logaddexp.reduce(rest))))
    if at.as_logs:
        yield "These are too far from 1 to write out, so the largest is taken out of the sum."
        top = logarithm(logs.max())
        shifted = [*logs[shown], *[np.logaddexp.reduce(rest)] * bool(len(rest))] - logs.max()
        inside = " + ".join(f"e^{{{logarithm(value)}}}" for value in shifted)
        yield equation(
            "ln p(x)",
            r"\ln p(x)",
            [top, rf"+ \ln({inside})"],
            value=evidence,
            written=logarithm(evidence),
            mark=at.mark,
        )
    else:
        steps = r"\sum_k \pi_k f_k(x)", joined("+", parts)
        yield equation("p(x)", "p(x)", *steps, value=np.exp(evidence), mark=at.mark)
    for index, tag, part in zip(shown, tags, parts, strict=False):
        substituted = fraction(part.latex, written(evidence))
        if at.as_logs:
            substituted = rf"\exp({part.latex} - {factor(written(evidence))})"
        yield equation(
            f"Q, {at.names[index]}" if is_e_step else f"P({at.names[index]} | x)",
            f"Q_{{{tag}}}" if is_e_step else rf"P({tag} \mid x)",
            Term(fraction(rf"\pi_{{{tag}}} f_{{{tag}}}(x)", "p(x)"), part.mark),
            Term(substituted, part.mark),
            value=np.exp(at.log_posteriors[index]),
            mark=replace(at.mark, part="boundary"),
        )
    if at.model.owners is not None and not is_e_step:
        yield "A class's posterior is the sum over its Gaussians, as in the table."


def _mark(at: Weighing, index: int) -> Mark | None:
    """Noise has no shape to light."""
    return replace(at.mark, part="distance", component=index) if index < len(at.gaussians) else None
