"""Lights on the canvas what a term of the working stands for."""

from contextlib import suppress

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from engine.analysis.error import regions
from engine.derivations import Mark
from engine.messages import InputError
from engine.models.model import Model
from engine.project.results import Results
from engine.scheduler import Pending
from engine.stats.arrays import Floats
from engine.stats.gaussians import Gaussians
from gui.plot import paint
from gui.plot.ellipse import RADIUS
from gui.plot.frame import Frame
from gui.plot.paint import pen
from gui.plot.regions import boundary_curves
from gui.plot.state import PlotState
from gui.theme import faded

GLOW = QColor("#ffc400")
_TURNS = np.linspace(0, 2 * np.pi, 129)
_CIRCLE = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])


def light_bar(
    painter: QPainter, state: PlotState, bar: QRectF, place: tuple[int, int], component: int
) -> None:
    if (mark := state.pointed) and (mark.bar, mark.component) == (place, component):
        painter.fillRect(bar.adjusted(-4, -2, 46 * state.theme.scale, 2), faded(GLOW, 0.55))


def draw_light(painter: QPainter, frame: Frame, state: PlotState) -> None:
    """On the plane, or on the curves of one column."""
    if (mark := state.pointed) and mark.part != "bar" and not state.is_figure:
        with suppress(Pending, InputError):
            _draw(painter, frame, state, mark)


def _model(results: Results, mark: Mark) -> Model:
    match mark.whose:
        case "truth":
            return results.truth
        case "fit":
            return results.fit.model
        case "e-step":
            return results.step.e_step_model or results.model
    return results.model


def _draw(painter: QPainter, frame: Frame, state: PlotState, mark: Mark) -> None:
    scene, unit = state.scene, state.theme.scale
    outcomes = scene.outcomes(_model(state.results, mark))
    own, glow = outcomes.gaussians[[mark.component]], pen(faded(GLOW, 0.7), 8 * unit)
    x, mean = state.explanation.probe, own.means[0]
    if mark.row is not None:
        x = scene.places_of(np.array([mark.row]))[:, 0]
    has_point = not np.isnan(x).any() and (mark.row is not None or state.explanation.at_probe)

    def spot(place: Floats) -> None:
        if len(place) == 1:
            paint.lines(painter, [frame.at(place[0], np.array(frame.y))], glow)
        else:
            paint.dot(painter, frame.pixels(place), 16 * unit, faded(GLOW, 0.7))

    if mark.part == "mean":
        spot(mean)
    elif mark.part == "spread" or (mark.part == "distance" and not has_point):
        _contour(painter, frame, own, RADIUS if len(mean) == 2 else 1, unit)
    elif mark.part == "boundary" and len(mean) == 2:
        paint.lines(painter, boundary_curves(outcomes, frame), glow)
    elif mark.part == "boundary":
        for cutoff in regions(outcomes).cutoffs:
            spot(np.array([cutoff]))
    elif has_point:
        spot(x)
        if mark.part == "distance":
            _contour(painter, frame, own, float(np.sqrt(own.distances(x[:, None])[0, 0])), unit)
        elif mark.part == "offset":
            height = frame.y[1] / 3
            tail, head = (frame.at(p[0], p[1] if len(p) == 2 else height) for p in (mean, x))
            paint.lines(painter, [np.array([tail, head])], glow)
            _arrow(painter, tail, head, state.theme.ink, unit)


def _contour(painter: QPainter, frame: Frame, own: Gaussians, radius: float, unit: float) -> None:
    """Where d is `radius`. In one column, the stretch between those two places."""
    if own.dimension == 2:
        curve = frame.pixels(own.means[0] + radius * _CIRCLE @ own.roots[0].T)
        paint.lines(painter, [curve], pen(faded(GLOW, 0.7), 7 * unit))
    else:
        ends = own.means[0, 0] + radius * own.deviations[0, 0] * np.array([-1, 1])
        left, right = frame.at(ends, 0)[:, 0].tolist()
        painter.fillRect(QRectF(left, 0, right - left, frame.height), faded(GLOW, 0.25))


def _arrow(painter: QPainter, tail: Floats, head: Floats, colour: QColor, unit: float) -> None:
    if (length := float(np.hypot(*(head - tail)))) > 1:
        tip = (head - tail) * min(30 * unit / length, 1)
        paint.lines(painter, [np.array([tail, head])], pen(colour, 2 * unit))
        paint.arrows(painter, (head - tip)[None], tip[None], pen(colour, 2 * unit))
