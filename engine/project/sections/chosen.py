"""What a search chose, and how sure the choice is."""

from collections.abc import Iterator

import numpy as np

from ...messages import counted
from ...models.settings import ANY_COMPONENTS
from ...scheduler import attempt
from ...sheets import Sheet
from ..explanation import Explanation
from ..results import Results


def what_was_chosen(results: Results) -> str:
    """In a line or two, to stand under the options of a search."""
    search, kind = results.settings.searching, results.settings.kind
    low, high = search.components or (ANY_COMPONENTS if kind.classifies else results.components)
    named = ""
    data = results.available(lambda: results.data)
    if (family := search.family) and (data is None or data.numeric):
        is_scaled = search.standardised and family.depends_on_units
        named = f"{family.title}{', in standardised columns' * is_scaled}."
    if (family and low == high) or results.page.is_imported or results.page.stepping:
        return named
    outcome = attempt(lambda: results.fit.model)
    if (model := outcome.value) is None:
        return "Choosing…" if outcome.is_pending else named
    if model.families:
        parts = zip(model.names, np.bincount(model.classes), model.families, strict=True)
        return f"Chosen: {'; '.join(f'{name} {n} × {own.code}' for name, n, own in parts)}."
    chosen = (
        f"Chosen: {counted(len(model.gaussians), 'component')}{' and noise' * bool(model.noise)}."
    )
    return f"{chosen} {named or model.family.label + '.'}" if model.numeric else chosen


def answer(about: Explanation) -> Iterator[Sheet]:
    page, kind = about.page, about.page.settings.kind
    if "components" not in kind.options or about.results.is_edited:
        return
    if page.is_drawn and kind.classifies:  # The true errors must not wait for a search.
        return
    fit = about.results.fit
    # The notes on the rows come before those on the choice, but here the choice leads.
    first = next((i for i, note in enumerate(fit.notes) if note.startswith("BIC chose")), 0)
    model, lines = fit.model, [*fit.notes[first:], *fit.notes[:first]]
    title = counted(len(model.gaussians), "component")
    if kind.finds_components:
        clusters = counted(len(model.names), "cluster")
        title = f"{clusters} of {title}" if model.owners else clusters
        title += " and noise" * bool(model.noise)
        if page.settings.mixture.family and model.numeric:
            lines.insert(0, f"Covariance: {model.family.label}.")
    yield Sheet(f"{title} in {counted(fit.rows, 'row')}", (), (), "\n".join(lines))
