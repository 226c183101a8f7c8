"""The sections of each tab, in order. A section yields its sheets, or none if it does not apply."""

from collections.abc import Callable, Iterable, Iterator

from ...sheets import Sheet
from ..explanation import Explanation
from . import boundaries, chosen, clusters, em_step, left_out, scores, working

Section = Callable[[Explanation], Iterable[Sheet]]

WORKING: tuple[Section, ...] = (
    working.summary,
    working.posteriors,
    working.expected_values,
    working.level_probabilities,
    working.conventions,
    working.other_forms,
    left_out.rows_left_out,
    working.estimation,
)
STEPPING: tuple[Section, ...] = (
    em_step.responsibilities,
    em_step.new_estimates,
    working.expected_values,
)
BOUNDARY: tuple[Section, ...] = (boundaries.equations, boundaries.linear_scores)
SCORES: tuple[Section, ...] = (
    chosen.answer,
    scores.true_errors,
    scores.comparison,
    left_out.rows_left_out,
    scores.confusion,
    clusters.against_labels,
    clusters.sizes,
)


def sheets_of(sections: Iterable[Section], explanation: Explanation) -> Iterator[Sheet]:
    """Lazily, so that sheets out of sight cost a drag nothing."""
    return (sheet for section in sections for sheet in section(explanation))


def working_sheets(explanation: Explanation) -> Iterator[Sheet]:
    return sheets_of(STEPPING if explanation.page.stepping else WORKING, explanation)
