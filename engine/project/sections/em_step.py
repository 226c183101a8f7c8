"""The working of the step of EM that is being shown."""

from collections.abc import Iterator

import numpy as np

from ...analysis.worked.bayes import posterior_working
from ...analysis.worked.estimates import Estimation
from ...analysis.working import MOST_COLUMNS
from ...models.mixture_data import fitted_rows
from ...models.partial import expected_counts, memberships
from ...sheets import Cell, Sheet
from ..explanation import Explanation
from .working import bayes_rule, chances, weighing

MOST_RESPONSIBILITIES = 30


def responsibilities(about: Explanation) -> Iterator[Sheet]:
    step = about.results.step
    if (model := step.e_step_model) is None or step.sums is None:
        yield bayes_rule(about, step.model, "Under the start θ(0), the posterior")
        yield from posterior_working(weighing(about, step.model))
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
    under = f"under θ({step.iteration - (step.phase == 'M')})"
    # A row with a label needs no working.
    for row in listed[(rows.y < 0) | (not model.kind.classifies)][:1].tolist():
        at = weighing(Explanation(about.scene, row), model, "e-step")
        yield from posterior_working(at, f" at row {row + 1:,}, {under}", is_e_step=True)
    yield Sheet(
        f"E-step: responsibilities Q {under}",
        ["Row", *(column.title for column in columns), *(f"Q {name}" for name in names)],
        table,
        "A row with a label keeps Q = 1 for its class." * model.kind.classifies,
    )


def new_estimates(about: Explanation) -> Iterator[Sheet]:
    step = about.results.step
    if step.phase == "M" and step.sums is not None:
        sums = step.sums.marginal(np.arange(min(len(step.model.numeric), MOST_COLUMNS)))
        title, data = f"M-step to θ({step.iteration})", about.results.data
        estimation = Estimation(step.model, "mle", data, step.e_step_model, "model", title)
        yield from estimation.sheets(sums)
        if step.model.discrete and (before := step.e_step_model):
            yield from chances(
                about, about.results.get(expected_counts, before, about.results.data)
            )
