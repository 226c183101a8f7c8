"""The calibration plot: posteriors against how often they come true."""

from collections.abc import Iterator

import numpy as np

from ...analysis.calibration import BINS, calibration
from ...charts import Chart, Series
from ...messages import quoted
from ...sheets import Share, Sheet
from ..explanation import Explanation
from .certainty import basis
from .scores import classifies_a_table, name_of
from .section import Section

TICKS = [(share, f"{share:g}") for share in (0, 0.25, 0.5, 0.75, 1)]


def plot(about: Explanation) -> Iterator[Sheet | Chart]:
    settings = about.page.settings
    predictions = about.assessment.predictions(settings.kind)
    found = about.results.get(calibration, predictions, settings.decision.positive)
    names, source = predictions.classes, basis(about, found.rows)
    yield Sheet(
        f"{name_of(about, settings.kind)}: how sure, and how right",
        ["Mean largest posterior", "That class is right", "Brier score"],
        [[Share(found.sureness), Share(found.accuracy), found.brier]],
        f"{source} The Brier score is the posteriors' mean squared error: 0 is best.",
    )
    subject = "the likeliest class"
    if len(names) == 2:
        subject = quoted(names[settings.decision.order(names)[1]])
    ends, (shares, lower, upper) = np.array([0.0, 1]), np.array(found.observed).T
    yield Chart(
        "Calibration plot",
        f"Posterior of {subject}",
        "Share of rows that are of it",
        [
            Series("", ends, ends, "dashes", None),
            Series("", found.claimed, shares, "points", interval=(lower, upper)),
        ],
        f"{source} They are put in {BINS} bins by posterior. Bars are 95% intervals, long where "
        "a bin has few rows. Under the diagonal, the posterior is too high.",
        TICKS,
        TICKS,
    )


CALIBRATION = Section(
    "Calibration",
    "On the diagonal, posteriors can be taken at their word.",
    (plot,),
    classifies_a_table,
)
