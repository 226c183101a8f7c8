"""The working of the step of EM that is being shown."""

from collections.abc import Iterator

import numpy as np

from ...analysis.working import MOST_COLUMNS, sums_sheets
from ...models.mixture_data import fitted_rows
from ...models.partial import expected_counts, memberships
from ...sheets import Cell, Sheet
from ..explanation import Explanation
from .working import bayes_rule, chances

MOST_RESPONSIBILITIES = 30


def responsibilities(about: Explanation) -> Iterator[Sheet]:
    step = about.results.step
    if (model := step.e_step_model) is None or step.sums is None:
        yield bayes_rule(about, step.model, "Under the start θ(0), the posterior")
        return
    first, columns = about.row or 0, model.numeric[:4]
    data = about.results.data
    listed = first + np.flatnonzero(fitted_rows(data)[first:])[:MOST_RESPONSIBILITIES]
    rows = data.rows(listed)
    shares, x = memberships(model, rows), rows.numbers(columns)
    names = *model.component_names, *model.outcomes[len(model.names) :]
    table: list[list[Cell]] = [
        [number, *values]
        for number, values in zip(
            (listed + 1).tolist(), np.vstack([x, shares]).T.tolist(), strict=True
        )
    ]
    table.append(["Sum, all rows", *[""] * len(x), *step.sums.counts.tolist()])
    yield Sheet(
        f"E-step: responsibilities Q under θ({step.iteration - (step.phase == 'M')})",
        ["Row", *(column.title for column in columns), *(f"Q {name}" for name in names)],
        table,
        "A row with a label keeps Q = 1 for its class." * model.kind.classifies,
    )


def new_estimates(about: Explanation) -> Iterator[Sheet]:
    step = about.results.step
    if step.phase == "M" and step.sums is not None:
        sums = step.sums.marginal(np.arange(min(len(step.model.numeric), MOST_COLUMNS)))
        yield from sums_sheets(
            step.model, sums, "mle", f": θ({step.iteration}) from those Q", weighted=True
        )
        if step.model.discrete and (before := step.e_step_model):
            yield chances(about, about.results.get(expected_counts, before, about.results.data))
