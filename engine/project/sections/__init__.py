"""The sections of Results and the working, in order."""

from collections.abc import Callable, Iterable, Iterator

from ...sheets import Sheet
from ..explanation import Explanation
from . import (
    boundaries,
    certainty,
    chosen,
    clusters,
    columns,
    em_step,
    left_out,
    pages,
    scores,
    working,
)
from .answer import ANSWER
from .assumptions import ASSUMPTIONS
from .bootstrap import INTERVALS
from .calibration import CALIBRATION
from .decisions import DECISIONS
from .discriminant import CLASSES, FUNCTIONS
from .methods import METHODS
from .mixtures import CLUSTERS, NUMBER, OTHER_COLUMNS
from .sampling import ERRORS, VARIANCES
from .section import Section

SheetWriter = Callable[[Explanation], Iterable[Sheet]]

WORKING: tuple[SheetWriter, ...] = (
    working.summary,
    working.posteriors,
    working.worked_posteriors,
    working.expected_values,
    working.level_probabilities,
    working.conventions,
    working.other_forms,
    left_out.rows_left_out,
    working.estimation,
    working.likelihood,
)
STEPPING: tuple[SheetWriter, ...] = (
    em_step.new_estimates,
    em_step.responsibilities,
    working.expected_values,
    working.likelihood,
)


def _has_boundary(about: Explanation) -> bool:
    page = about.page
    has_true_one = page.is_drawn and len(about.results.truth.names) > 1
    return about.scene.dimension > 0 and (has_true_one or not page.settings.kind.has_one_class)


def _has_scores(about: Explanation) -> bool:
    page, kind = about.page, about.page.settings.kind
    is_scored = page.test is not None if kind.finds_components else not kind.has_one_class
    return page.has_rows and is_scored


def _has_bars_off_the_canvas(about: Explanation) -> bool:
    results = about.results
    data = None if about.page.table is None else results.available(lambda: results.data)
    model = about.page.parameters
    has_bars = model and model.discrete if data is None else data.discrete
    return bool(has_bars) and about.scene.dimension > 0


SCORES = (
    chosen.components_of_classes,
    scores.true_errors,
    scores.comparison,
    left_out.rows_not_scored,
    scores.confusion,
    certainty.intervals,
    certainty.differences,
    certainty.roc_curve,
    clusters.in_test_file,
)
BOUNDARY = (boundaries.equations, boundaries.linear_scores)
RESULTS = (
    ANSWER,
    Section(
        "Scores",
        "How well the model sorts rows. Less error is better.",
        SCORES,
        _has_scores,
        is_open=True,
    ),
    ERRORS,
    VARIANCES,
    columns.SECTION,
    Section("Pages", "", (pages.comparison,), pages.applies, is_open=True),
    certainty.BY_CLASS,
    CALIBRATION,
    DECISIONS,
    NUMBER,
    CLUSTERS,
    OTHER_COLUMNS,
    CLASSES,
    FUNCTIONS,
    ASSUMPTIONS,
    Section("Evidence", "", (), _has_bars_off_the_canvas, is_open=True),
    Section("Boundary", "Where the predicted class changes.", BOUNDARY, _has_boundary),
    INTERVALS,
    METHODS,
)


def sheets_of(writers: Iterable[SheetWriter], explanation: Explanation) -> Iterator[Sheet]:
    """Lazily, so that sheets out of sight cost a drag nothing."""
    return (sheet for write in writers for sheet in write(explanation))


def working_sheets(explanation: Explanation) -> Iterator[Sheet]:
    return sheets_of(STEPPING if explanation.page.stepping else WORKING, explanation)
