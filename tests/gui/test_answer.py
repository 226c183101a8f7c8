"""Answer, and the scores under it, in the window."""

from engine.project.sections.section import Section
from engine.scheduler import Pending
from engine.sheets import Sheet, percent
from gui.panels.section import SectionView


def test_the_answer_leads_and_follows_a_drag_without_moving_the_page(user):
    folds = user.window.reading.results.folds
    assert next(iter(folds)) == "Answer"
    answer, top = folds["Answer"].body, folds["Scores"].y()
    assert "the best possible is 6.2%" in answer.sheets[0].caption
    user.drag(user.mean("A"), -60, 30)
    best = percent(user.store.assessment.true_error(None))
    assert best != "6.2%"
    assert f"the best possible is {best}" in answer.sheets[0].caption
    assert folds["Scores"].y() == top


def test_the_roc_curve_is_shown_once_and_calibration_when_unfolded(user):
    user.command("keep")
    scores = user.tab("Scores")
    assert scores.roc.isVisible()
    assert not scores.sheets.charts
    assert "By class" not in user.places()
    user.choose(scores.positive, "A")
    assert user.tab("Calibration").charts["Calibration plot"].chart.x_title == "Posterior of “A”"


def test_a_section_keeps_its_height_only_while_figures_are_on_their_way(user):
    lines = 6

    def write(about):
        if not lines:
            raise Pending("Validating")
        yield Sheet("", (), (), "A line.\n" * lines)

    view = SectionView(user.store, Section("Trial", "", (write,), bool))
    user.window.reading.results.widget().layout().insertWidget(0, view)
    heights = []
    for lines in (6, 0, 2):  # noqa: B007 - `write` reads it
        user.store.refresh()
        user.settle()
        heights.append(view.view.height())
    assert heights[0] == heights[1] > heights[2]
