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


def components_of_classes(about: Explanation) -> Iterator[Sheet]:
    """For MDA. On a drawn page the true errors must not wait for a search."""
    kind, results = about.page.settings.kind, about.results
    is_mda = "components" in kind.options and kind.classifies
    if is_mda and not (results.is_edited or about.page.is_drawn):
        fit = results.fit
        title = counted(len(fit.model.gaussians), "component")
        # The notes on the rows come before those on the choice, but here the choice leads.
        notes = sorted(fit.notes, key=lambda note: not note.startswith("BIC chose"))
        yield Sheet(f"{title} in {counted(fit.rows, 'row')}", (), (), "\n".join(notes))
