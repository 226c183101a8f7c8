from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from engine.project.film import MOST_PAGES, Take
from engine.project.page import Page
from engine.project.slide import Slide
from gui.plot.reel import Reel


def reels():
    """Plots that are laid out off screen."""
    hidden = Qt.WidgetAttribute.WA_DontShowOnScreen
    return [w for w in QApplication.topLevelWidgets() if w.testAttribute(hidden) and w.isVisible()]


def frames_of(path):
    with Image.open(path) as film:
        return [np.array(film.seek(at) or film.convert("RGB")) for at in range(film.n_frames)]


def test_the_bound_follows_the_buttons_along_the_chosen_parameter(user):
    user.example("five-points")
    run = user.tab("EM").run
    for button in ("E-step", "M-step", "E-step", "M-step"):
        user.push(button)
    plot, model = run.bound, user.store.results.model
    assert (plot.phase, plot.curves.bounds[-1].iteration) == ("M", 1)
    user.choose(run.along, name := run.along.itemText(2))
    latest = plot.curves.bounds[-1]
    assert plot.curves.parameter == name
    assert plot.curves.x[latest.peak] == pytest.approx(model.gaussians.means.ravel()[1])
    heights = plot.pixels(latest.values)[:, 1]
    assert np.nanargmin(heights) == latest.peak
    assert 0 < heights[latest.peak] < heights[latest.touch] < plot.frame.height


def test_k_means_steps_with_the_same_buttons(user):
    user.example("slow")
    run = user.tab("EM").run
    user.click(run.k_means, QPoint(8, 8))
    user.drag(user.mean("Component 1"), 17, 5)  # Or some rows are equally near to both.
    x, start = user.store.results.data.x.T, user.held.means
    assert run.k_means_status.text().startswith("At the start")
    user.push("E-step")
    user.push("M-step")
    nearest = np.linalg.norm(x[:, None] - start, axis=2).argmin(axis=1)
    centres = np.array([x[nearest == index].mean(axis=0) for index in range(2)])
    (overlay,), frame = user.plot.overlays, user.plot.frame
    assert frame.data(overlay.trails) == pytest.approx(np.array([start, centres]))
    distances = np.linalg.norm(frame.data(np.vstack(overlay.borders))[:, None] - centres, axis=2)
    assert distances[:, 0] == pytest.approx(distances[:, 1])
    assert "After 1 iteration" in run.k_means_status.text()
    assert "own units" in run.k_means_status.text()


def test_a_drag_becomes_a_gif_whose_axes_hold_still(user, tmp_path):
    user.example("qda")
    assert not user.window.menus.actions["export drag"].isEnabled()
    user.drag(user.mean("B"), -90, 110, steps=4)
    page = user.page
    user.with_file(tmp_path / "drag.gif", "export drag")
    first, *later = frames_of(tmp_path / "drag.gif")
    assert len(later) == 4
    for frame in later:
        assert (frame != first).any()
        assert (frame[-45:] == first[-45:]).all()
        assert (frame[:, :60] == first[:, :60]).all()
    assert first[0, 0].tolist() == [255, 255, 255]
    assert user.page is page
    assert not reels()
    user.command("undo")
    assert not user.window.menus.actions["export drag"].isEnabled()


def test_a_run_of_em_becomes_a_filmstrip_from_its_start_to_its_end(user, tmp_path, monkeypatch):
    user.example("five-points")
    drawn, picture = [], Reel.picture

    def noted(reel):
        drawn.append((reel.plots[0].state.results.step, reel.ranges().tolist()))
        return picture(reel)

    monkeypatch.setattr(Reel, "picture", noted)
    user.with_file(tmp_path / "em.pdf", "export em")
    assert (tmp_path / "em.pdf").read_bytes().startswith(b"%PDF")
    assert [step.phase for step, _ in drawn] == ["start", "E", *"MMMM"]
    assert drawn[-1][0].is_last
    assert all(ranges == drawn[0][1] for _, ranges in drawn)
    user.with_file(tmp_path / "em.png", "export em")
    (sheet,) = frames_of(tmp_path / "em.png")
    assert sheet.shape == (1339, 2362, 3)
    assert all(part.std() > 10 for part in np.array_split(sheet[670:], 3, axis=1))


def test_cancel_stops_a_film_and_leaves_nothing(user, tmp_path, monkeypatch):
    user.example("slow")
    image = Reel.image

    def then_cancel(reel):
        user.window.status.cancel.click()
        return image(reel)

    monkeypatch.setattr(Reel, "image", then_cancel)
    user.with_file(tmp_path / "em.gif", "export em")
    user.wait_until(lambda: not reels())
    user.settle()
    assert not list(tmp_path.glob("*em.gif*"))


def test_a_long_drag_keeps_its_ends_and_an_even_selection():
    take = Take("Move", Page(probe=(0,)))
    for place in range(1, 1002):
        take.add(Page(probe=(place,)))
    places = [shot.page.probe[0] for shot in take.shots(Page(), False)]
    assert places == [*range(0, 1001, 16), 1001]
    assert len(places) <= MOST_PAGES + 1


def test_a_film_of_pairs_colours_the_rows_anew_in_each_frame(user, tmp_path):
    user.example("clusters")
    user.tab("Pairs")
    user.with_file(tmp_path / "em.png", "export em")
    (sheet,) = frames_of(tmp_path / "em.png")
    # The start and the first E-step differ only in the rows, which are grey until then.
    colourful = np.ptp(sheet[:669], axis=2) > 60
    assert colourful[:, 787:1574].sum() > 1.1 * colourful[:, :787].sum()


def test_a_film_of_homework_keeps_its_answers_hidden(user, tmp_path, monkeypatch):
    user.example("qda")
    user.store.apply("Hide", replace(user.page, slide=Slide(hides_answers=True)))
    user.settle()
    user.drag(user.mean("B"), -40, 50, steps=2)
    hidden, image = [], Reel.image

    def noted(reel):
        hidden.append(reel.plots[0].state.scene.hidden)
        return image(reel)

    monkeypatch.setattr(Reel, "image", noted)
    user.with_file(tmp_path / "drag.gif", "export drag")
    assert len(frames_of(tmp_path / "drag.gif")) == 3
    assert all("boundary" in layers for layers in hidden)
    user.example("five-points")
    user.store.apply("Hide", replace(user.page, slide=Slide(hides_answers=True)))
    user.settle()
    assert not user.window.menus.actions["export em"].isEnabled()
