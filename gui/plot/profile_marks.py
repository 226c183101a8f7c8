"""The means and spreads of the Profile view: how they are drawn, and what dragging them does."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from engine.cached import cached_property
from engine.models.model import Model
from engine.project import profile
from engine.project.page import Page
from engine.project.view import Style
from engine.sheets import formatted
from engine.stats.arrays import Floats
from gui.plot import paint
from gui.plot.ellipse import sharing
from gui.plot.frame import REACH, Drag, Grip, snapped
from gui.plot.handles import draw_handle
from gui.plot.profile_backdrop import one_line
from gui.plot.profile_strips import Strips
from gui.theme import Theme, faded

Part = Literal["mean", "left", "right"]
SIDES: dict[Part, int] = {"mean": 0, "left": -1, "right": 1}
MOST_JOINED = 6  # With more components, only those in focus have their means joined.
NEAREST_END = 18.0  # Pixels. A narrow spread's handles stand off, to leave the mean its own.


class Handle(NamedTuple):
    """The key of a grip: a mean, or one end of its spread."""

    part: Part
    component: int
    strip: int


@dataclass(frozen=True, eq=False)
class Marks:
    """A model on the strips. Arrays are (components, strips)."""

    page: Page
    model: Model
    styles: tuple[Style, ...]  # Of the classes.
    strips: Strips

    @cached_property
    def means(self) -> Floats:
        return self.model.gaussians.means[:, self.strips.axes.places]

    @cached_property
    def deviations(self) -> Floats:
        return self.model.gaussians.deviations[:, self.strips.axes.places]

    @cached_property
    def _lane(self) -> float:
        return self.strips.lane(len(self.means))

    @cached_property
    def centres(self) -> Floats:
        """(components, strips, 2). The components of a class have lanes side by side."""
        lanes = self.model.classes.argsort(kind="stable").argsort() - (len(self.means) - 1) / 2
        ys = self.strips.middles + self._lane * lanes[:, None]
        return np.stack([self.strips.xs(self.means), ys], axis=-1)

    @cached_property
    def _reaches(self) -> Floats:
        return self.strips.xs(self.means + self.deviations) - self.centres[..., 0]

    @cached_property
    def places(self) -> Floats:
        """(parts, components, strips, 2): of the handles."""
        out = np.maximum(self._reaches, NEAREST_END)[..., None] * [1, 0]
        return np.array([self.centres + side * out for side in SIDES.values()])

    def place(self, handle: Handle) -> Floats:
        return np.asarray(self.places[list(SIDES).index(handle.part), *handle[1:]])

    def handle_at(self, pixel: Floats, favoured: int | None) -> Handle | None:
        """The nearest in reach. Those of the `favoured` class come before all others."""
        gaps = np.linalg.norm(self.places - pixel, axis=-1)
        gaps = np.where(gaps <= REACH, gaps, np.inf)
        gaps += 2 * REACH * (self.model.classes != favoured)[:, None]
        part, component, strip = map(int, np.unravel_index(gaps.argmin(), gaps.shape))
        return Handle(list(SIDES)[part], component, strip) if np.isfinite(gaps.min()) else None

    def grip(self, handle: Handle) -> Grip:
        part, component, strip = handle
        page, model, axes = self.page, self.model, self.strips.axes
        frame, feature = self.strips.frame(strip), axes.features[strip]
        origin, unit = float(axes.origins[strip]), float(axes.units[strip])

        def move(drag: Drag) -> Page:
            mean = (self.means[component, strip, None] - origin) / unit
            mean = mean + drag.offset[0] / frame.scale[0]
            mean = snapped(mean, frame.round_step()[0]) if drag.snap else mean
            return profile.with_mean(page, model, component, feature, origin + unit * mean[0])

        def spread(drag: Drag) -> Page:
            old = self.deviations[component, strip, None] / unit
            new = old + SIDES[part] * drag.offset[0] / frame.scale[0]
            least = frame.round_step()[0] / 2 if drag.snap else min(1 / frame.scale[0], old[0])
            new = np.maximum(snapped(new, least) if drag.snap else new, least)
            return profile.with_deviation(page, model, component, feature, unit * new[0])

        name = model.component_names[component]
        hint = f"Drag to move the mean of {name} on {feature.title}."
        if part != "mean":
            hint = f"Drag to set the standard deviation of {name} on {feature.title}."
            if model.family_of(component)[0].shape == "spherical":
                hint += " All columns change together."
            hint += sharing(model, component)
        return Grip(
            handle,
            self.place(handle),
            f"{hint} Ctrl snaps, Esc cancels.",
            f"Move {name}" if part == "mean" else f"Reshape {name}",
            move if part == "mean" else spread,
            lambda _: None,
            Qt.CursorShape.SizeHorCursor,
        )

    def value(self, handle: Handle) -> str:
        """In the column's units, and in any others that help to read it."""
        part, component, strip = handle
        axes, is_mean = self.strips.axes, part == "mean"
        number = float((self.means if is_mean else self.deviations)[component, strip])
        feature, others = axes.features[strip], []
        if is_mean and feature.transform:
            own = float(feature.in_own_units(np.array(number)))
            others.append(f"{feature.own_title} {formatted(own)}")
        if axes.scaling == "standardised":
            standard = round(float((number - is_mean * axes.origins[strip]) / axes.units[strip]), 2)
            others.append(f"{formatted(standard)} standardised")
        words = f"{'μ' if is_mean else 'σ'} = {formatted(number)}"
        words += f" ({', '.join(others)})" if others else ""
        return one_line(f"{self.model.component_names[component]}: {words}")

    def draw(self, painter: QPainter, theme: Theme, focus: int | None) -> None:
        """The class in `focus` is drawn last, and the others fade."""
        owners, unit, drawn = self.model.classes, theme.scale, self.strips.drawn
        is_few, is_squeezed = len(owners) <= MOST_JOINED, self.strips.height < 9 * unit
        for component in np.argsort(owners == focus, kind="stable").tolist():
            style, is_lit = self.styles[owners[component]], owners[component] == focus
            strength = 1.0 if is_lit or focus is None else 0.6 if is_few else 0.3
            colour, centres = theme.colour(style), self.centres[component, drawn]
            if is_few or is_lit or is_squeezed:
                joining = faded(colour, strength * (1 if is_lit or is_squeezed else 0.5))
                paint.lines(painter, [centres], paint.pen(joining, unit))
            lane = max(self._lane, 9 * unit) if is_lit and not is_squeezed else self._lane
            out = self._reaches[component, drawn, None] * [1, 0]
            half = min(max(lane / 8, 0.5), 1.0 * unit)
            ink = faded(colour, strength * (0.5 / len(owners) if is_squeezed else 1))
            if self.page.view.profile.rows and lane >= 6 * unit:  # It stands clear of the rows.
                clearing = paint.pen(faded(theme.paper, 0.85), 5 * unit)
                paint.segments(painter, centres - out, centres + out, clearing)
            paint.segments(painter, centres - out, centres + out, paint.pen(ink, 2 * half))
            if is_squeezed:
                continue
            ends, cap = np.vstack([centres - out, centres + out]), [0, min(lane / 2.4, 5 * unit)]
            paint.segments(painter, ends - cap, ends + cap, paint.pen(ink, 2 * half))
            radius = round(min(max(0.5 * lane, 2.5 * unit), 6 * unit), 1)
            for x, y in centres.tolist():
                painter.fillPath(paint.marker(style.slot, radius).translated(x, y), ink)

    def draw_handles(self, painter: QPainter, theme: Theme, lit: Handle) -> None:
        """Those of the bar that has the one that is lit."""
        colour = theme.colour(self.styles[self.model.classes[lit.component]])
        for part in SIDES:
            if part != "mean" or part == lit.part:
                at = self.place(lit._replace(part=part))
                draw_handle(painter, at, colour, theme, part == lit.part)
