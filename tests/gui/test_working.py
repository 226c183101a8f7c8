import re
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from engine.project import edits
from engine.project.explanation import Explanation
from engine.project.results import Results
from engine.project.scene import Scene
from engine.project.sections import working_sheets
from gui.maths import typeset
from gui.plot.lighting import GLOW
from tests.helpers import example


def term(user, view, title, latex):
    """Scroll to a term, and give its place in the window."""
    bar = view.verticalScrollBar()
    for _ in range(2):  # Typesetting what is above it moves it.
        bar.setValue(next(d for d in view.derivations if d.sheet.title == title).box.top())
        user.settle()
    layout = next(d for d in view.derivations if d.sheet.title == title)
    placed = next(p for p in layout.equations.terms if p.term.latex == latex)
    at = layout.origin + placed.box.center().toPoint() - QPoint(0, bar.value())
    return view.viewport().mapTo(user.window, at)


def glows(user, at):
    image = user.window.grab().toImage()
    near = (image.pixelColor(at + QPoint(x, y)) for x in range(-3, 4) for y in range(-3, 4))
    return any(abs(c.hue() - GLOW.hue()) < 6 and c.saturation() > 110 for c in near)


def test_pointing_at_a_term_lights_it_on_the_canvas(user):
    user.example("ten-points")
    view = user.tab("Working").sheets
    gaussians, x = user.store.results.model.gaussians, user.plot.probe
    mean, root = gaussians.means[0], np.linalg.cholesky(gaussians.covariances[0])
    distance = np.linalg.norm(np.linalg.solve(root, x - mean))
    places = {
        r"\mu": user.at_data(*mean) + QPoint(0, -13),
        r"x - \mu": user.at_data(*(mean + x) / 2),
        "d^2": user.at_data(*(mean - distance * root[:, 0])),
    }
    for latex, at in places.items():
        assert not glows(user, at), latex
        user.move(term(user, view, "Density of 0", latex))
        assert glows(user, at), latex
        user.move(user.at_data(*mean) + QPoint(60, 60))
        assert user.store.pointed is None
    user.move(term(user, view, "The logistic form", r"\theta_0"))
    curve = user.plot.boundary[0]
    inside = (curve[0] + curve[-1]) / 2
    assert glows(user, user.at(user.plot, inside))


def test_pointing_at_a_chance_lights_its_bar(user):
    user.example("spam")
    view = user.tab("Working").sheets
    user.move(term(user, view, "Laplace smoothing", r"\phi_{\text{spam}}"))
    mark = user.store.pointed
    assert (mark.part, mark.component) == ("bar", 1)
    bars = user.window.canvas.plane.current.bars
    if mark.bar not in bars.places:
        bars.search = user.store.results.model.discrete[0].feature.levels[mark.bar[1]]
        bars.refresh()
    assert glows(user, user.grip(("bar", mark.bar, 1), bars) + QPoint(40, 0))


def test_a_drag_moves_the_table_at_once_and_the_working_at_rest(user):
    user.example("ten-points")
    view = user.tab("Working").sheets
    assert [view.derivations[0].is_stale, view.derivations[-1].is_stale] == [False, True]
    before, start = view.sheets[0], user.mean("0")
    user.press(start)
    user.move(start + QPoint(30, 0))
    assert view.sheets[0] != before
    assert view.derivations[0].is_stale
    user.wait_until(lambda: not view.derivations[0].is_stale)
    shown = view.derivations[0].derivation.lines[1].value
    assert np.ravel(shown) == pytest.approx(user.held.means[0])
    user.release(start + QPoint(30, 0))


@pytest.mark.parametrize("key", ["ten-points", "penguins", "five-points"])
def test_the_working_fits_the_pane(user, key):
    user.example(key)
    view = user.tab("Working").sheets
    for _ in range(30):
        if waiting := [layout for layout in view.derivations if layout.is_stale]:
            view.verticalScrollBar().setValue(waiting[0].box.top())
            user.settle()
    assert max(layout.equations.width for layout in view.derivations) <= view.viewport().width()


def test_every_form_of_term_can_be_typeset():
    forms = {}
    for key in ("bayes", "likelihood", "ten-points", "iris", "naive", "votes", "five-points"):
        page = example(key).page
        pages = [page, replace(page, probe=(1e3,) * Scene(Results(page)).dimension)]
        for one in [edits.at_step(page, 2)] if page.stepping else pages:
            for sheet in working_sheets(Explanation(Scene(Results(one)))):
                for part in getattr(sheet, "terms", ()):
                    forms[frozenset(re.findall(r"\\[A-Za-z]+|[|^_]", part.latex))] = part.latex
    assert len(forms) > 40
    assert all(typeset(latex).width > 0 for latex in forms.values())
