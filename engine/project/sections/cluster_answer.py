"""A mixture's answer in a few plain sentences."""

from collections.abc import Iterator

import numpy as np

from ...analysis.assignment import SURE
from ...analysis.traits import traits
from ...messages import counted
from ...models.choice import CLOSE
from ...models.model import Model
from ...sheets import Sheet, percent
from ..comparison import Comparison
from ..explanation import Explanation
from .bootstrap import TEST, finished_tests, verdict
from .clusters import assigned

MOST_DESCRIBED = 6
# How the notes of a search begin that no reader should miss.
WARNINGS = "No sound fit", "EM reached", "BIC was still falling", "The components overlap"


def answer(about: Explanation) -> Iterator[Sheet]:
    results = about.results
    if not about.page.settings.kind.finds_components or not about.page.has_rows:
        return
    model = about.model
    title = counted(len(model.names), "cluster")
    title += f" of {counted(len(model.gaussians), 'component')}" * bool(model.owners)
    title += " and noise" * bool(model.noise)
    if results.is_edited:
        whose = "a loaded model's" if about.page.is_imported else "your own"
        whose = "one EM step's" if about.page.stepping else whose
        remarks = [f"These are {whose} parameters, not the fit to these rows."]
    else:
        title += f" in {counted(results.fit.rows, 'row')}"
        remarks = [_choice(about), *(n for n in results.fit.notes if n.startswith(WARNINGS))]
        if tests := finished_tests(about):
            remarks.insert(1, verdict(tests, TEST))
    clarity = results.available(lambda: _clarity(about)) if len(model.outcomes) > 1 else None
    yield Sheet(title, (), (), "\n".join(filter(None, [*_described(model), *remarks, clarity])))


def _described(model: Model) -> Iterator[str]:
    if len(model.names) > 1:
        marks, priors = traits(model), model.priors
        largest = np.argsort(-priors, kind="stable")
        for index in sorted(largest[:MOST_DESCRIBED]):
            own = ", ".join(marks[index]) or "near the average in every column"
            yield f"{model.names[index]} ({percent(priors[index])}): {own}."
        if len(rest := largest[MOST_DESCRIBED:]):
            yield f"{counted(len(rest), 'smaller cluster')}: {percent(priors[rest].sum())} in all."
    if model.noise:
        yield f"Noise ({percent(model.noise.prior)}): rows that belong to no cluster."


def _choice(about: Explanation) -> str:
    results, count = about.results, len(about.model.gaussians)
    low, high = results.components
    if low == high:
        return "The number of components was set, not chosen from the data."
    cells = [cell for cell in Comparison(results).cells()[0] if cell.count >= low]
    rivals = [cell for cell in cells if cell.count != count and not cell.is_spurious]
    if not rivals:
        return "No other number of components gave a sound fit."
    rival = min(rivals, key=lambda cell: cell.bic)
    gap, own = rival.bic - results.fit.bic, counted(count, "component")
    if gap < 0:
        return f"The number is in doubt: run to the end, {rival.count} has a BIC {-gap:.1f} lower."
    margin = "clear" if gap >= CLOSE else "close"
    edge = " No more were tried." * (count == high)
    return (
        f"The choice of {own} is {margin}: BIC is {gap:,.1f} higher with {rival.count}, the next "
        f"best.{edge}"
    )


def _clarity(about: Explanation) -> str:
    found = assigned(about)
    if not found.rows:
        return ""
    doubt = "some" if found.entropy >= 0.6 else "much"
    how = "clearly" if found.entropy >= 0.8 else f"with {doubt} doubt"
    return (
        f"Rows are assigned {how} (entropy {found.entropy:.3f}): "
        f"{percent(found.sure / found.rows)} have a posterior of {SURE} or more."
    )
