"""The figures by which the number of clusters is chosen."""

from collections.abc import Iterator
from functools import partial
from math import nan

import numpy as np

from ...charts import Chart, Series
from ...messages import counted
from ...models import grid
from ...sheets import Likelihood, Share, Sheet
from .. import edits
from ..comparison import by_count
from ..explanation import Explanation
from .cluster_answer import WARNINGS
from .section import Block, Offer

REQUEST = "other numbers of clusters"


def _is_searched(about: Explanation) -> bool:
    return about.has_fit and not about.page.stepping


def _cells(about: Explanation) -> list[grid.Cell]:
    return by_count(about.results, REQUEST in about.page.view.requested)


def figures(about: Explanation) -> Iterator[Block]:
    if not _is_searched(about):
        return
    results, toggle = about.results, partial(edits.toggle_request, name=REQUEST)
    if is_asked := REQUEST in about.page.view.requested:
        yield Offer(f"Leave out the {REQUEST}", toggle)
    fit, cells = results.fit, _cells(about)
    model, rows, count = fit.model, fit.rows, len(fit.model.gaussians)
    names = [f"{c.count}{'*' * (c.count == count)}{'†' * c.is_spurious}" for c in cells]
    rough = ", ".join(str(cell.count) for cell in cells if cell.is_rough)
    tried = range(cells[0].count, cells[-1].count) if cells else ()
    absent = ", ".join(str(k) for k in tried if all(cell.count != k for cell in cells))
    remarks = [
        f"{counted(rows, 'row')}.",
        f"{model.family.label}{', in standardised columns' * bool(model.family.scales)}."
        * bool(model.numeric),
        f"K counts components{', beside noise' * bool(model.noise)}.",
        "* The fit that you edited." if results.is_edited else "* In use.",
        "† Spurious: it splits one cluster." * any(cell.is_spurious for cell in cells),
        f"With K = {rough}, EM was stopped early." * bool(rough),
        f"With K = {absent}, the search has no sound fit of this family." * bool(absent),
    ]
    yield Sheet(
        "Fit by number of clusters",
        ["K", "Log-lik.", "Par.", "AIC", "BIC", "SABIC"],
        [
            [
                name,
                Likelihood(cell.log_likelihood(rows)),
                cell.parameters(rows),
                *map(Likelihood, (cell.aic, cell.bic, cell.sabic(rows))),
            ]
            for name, cell in zip(names, cells, strict=True)
        ],
        " ".join(filter(None, remarks)),
    )
    yield Sheet(
        "Separation by number of clusters",
        ["K", "ICL", "Entropy", "Smallest"],
        [
            [name, Likelihood(_known(c.icl)), _known(c.entropy), Share(_known(c.smallest))]
            for name, c in zip(names, cells, strict=True)
        ],
        f"{counted(rows, 'row')}. Entropy is 1 when no row's cluster is in doubt. Smallest is the "
        "share of rows assigned to the smallest cluster.",
    )
    low, high = results.components
    if not is_asked and (rough or low == high):
        yield Offer(f"Fit every number from 1 to {count + 2}, to compare", toggle)


def _known(figure: float | None) -> float:
    return nan if figure is None else figure


def chart(about: Explanation) -> Iterator[Chart]:
    """Only of what was asked for: the page's own search has a plot of its own, to click on."""
    if not _is_searched(about) or REQUEST not in about.page.view.requested:
        return
    cells = _cells(about)
    counts = np.array([cell.count for cell in cells], float)
    criteria = {"BIC": [cell.bic for cell in cells], "ICL": [_known(cell.icl) for cell in cells]}
    series = [
        Series(name, counts, np.array(values), "line and points", slot)
        for slot, (name, values) in enumerate(criteria.items())
    ]
    ticks = [(cell.count, str(cell.count)) for cell in cells[:: 1 + len(cells) // 16]]
    yield Chart("BIC and ICL by number of clusters", "Components", "Criterion", series, "", ticks)


def search_notes(about: Explanation) -> Iterator[Sheet]:
    if _is_searched(about):
        notes = [note for note in about.results.fit.notes if not note.startswith(WARNINGS)]
        yield from [Sheet("The search", (), (), "\n".join(notes))] * bool(notes)
