"""The Decisions section and the cut-off's handle, by real events."""

import numpy as np
import pytest
from scipy.stats import norm

from engine.project import classes
from gui.panels.decisions import Decisions


def opened(user, example):
    user.example(example)
    user.tab("Decisions")
    return user.window.findChild(Decisions)


def test_dragging_the_cut_off_trades_one_error_for_the_other(user):
    panel = opened(user, "bayes")
    user.store.edit("Remove", lambda page: classes.remove(page, page.truth, 0))
    user.settle()
    start = user.grip("cut-off 0")
    user.drag(start, -30, 0)
    assert (user.grip("cut-off 0") - start).x() == pytest.approx(-30, abs=1)
    found, truth = user.plot.fitted_regions, user.held
    areas = np.diff(norm.cdf(found.edges, truth.means, truth.deviations))
    wrong = (areas * (found.winners != np.arange(2)[:, None])).sum(axis=1)
    assert [row[2] for row in panel.sheets.sheets[-1].rows] == pytest.approx(wrong)
    before = user.page.settings.decision.threshold
    user.drag(user.grip("threshold", panel.roc), 40, -30)
    assert user.page.settings.decision.threshold < before


def test_a_threshold_set_by_hand_says_that_it_overrides_the_losses(user):
    panel = opened(user, "lda")
    user.type(panel.losses.fields[1, 0], "4")
    assert panel.cut.threshold.text() == "0.2"
    user.type(panel.cut.threshold, "0.5")
    assert "set by hand" in panel.sheets.sheets[0].caption
    user.push("Use the threshold of least loss, 0.2")
    assert panel.cut.threshold.text() == "0.2"


@pytest.mark.parametrize("example", ["bayes", "iris"])
def test_the_reject_region_is_drawn_and_named(user, example):
    user.type(opened(user, example).level, "0.9")
    region = user.plot.overlays[0]
    assert region.outline
    assert "under 0.9" in str(region.legend_entries())
