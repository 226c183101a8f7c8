"""The canvas for one column: density curves to drag, over the rows."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from engine.analysis.error import Regions, regions
from engine.analysis.fields import curves, normals
from engine.analysis.surface import normal_likelihood
from engine.project.scene import ProjectedModel
from engine.project.view import Style
from engine.sheets import formatted, percent
from engine.stats.arrays import Floats
from gui.plot import paint, rug
from gui.plot.band import BandLayer
from gui.plot.frame import Frame, Grip, nearest
from gui.plot.handles import draw_handle
from gui.plot.items import LegendEntry
from gui.plot.lasso import Lasso
from gui.plot.left_out import LeftOutLayer
from gui.plot.line import LinePlot, pixel_edges
from gui.plot.overlays import overlays_of
from gui.plot.paint import DASHED, DOTTED, SOLID, pen
from gui.plot.state import PlotState
from gui.plot.tools import Stroke
from gui.theme import faded

MOST_DESCRIBED = 8  # Curves whose parameters are in the legend.


def _parameters(mean: float, deviation: float) -> str:
    return f"μ = {formatted(mean)}, σ = {formatted(deviation)}"


class Densities(LinePlot):
    """The density curve of each class over one column, above a histogram and a rug."""

    def __init__(self, state: PlotState) -> None:
        self._xs: Floats = np.empty(0)  # (places,)
        self._own: Floats = np.empty((0, 0))  # (outcomes, places): the draggable curves' heights.
        self._others: list[tuple[Floats, tuple[Style, ...], Qt.PenStyle]] = []
        self._candidates: tuple[Style, ...] = ()  # The curve and its pins, named by their figures.
        self._peaks: Floats = np.empty(0)  # (components,)
        self._rug: rug.Rug | None = None
        self._trails: Floats | None = None  # (steps, components, 1)
        self._headline = ""
        self._chosen: Regions | None = None  # Under a threshold, losses or rejection.
        self._height_for: int | None = None  # The opening that the height was fitted to.
        self._left_out = LeftOutLayer()
        self._band = BandLayer()
        super().__init__(state, "Canvas")
        self._lasso = Lasso(self)

    @property
    def _lone_normal(self) -> ProjectedModel | None:
        is_normal = self.state.page.settings.kind.has_one_class
        return (
            self.draggable
            if is_normal and self.draggable and len(self.draggable.styles) == 1
            else None
        )

    @property
    def _has_total(self) -> bool:
        page = self.state.page
        return page.settings.kind.finds_components and not page.is_drawn and self.is_on("weighted")

    def _heights(self, drawn: ProjectedModel, xs: Floats) -> Floats:
        """Of each component, as a part of its class."""
        weights = drawn.gaussians.priors if self.is_on("weighted") else drawn.model.shares_of_class
        return weights[:, None] * curves(drawn.gaussians, xs, weighted=False)

    def _sums(self, drawn: ProjectedModel, xs: Floats) -> Floats:
        """The heights of each class, and then of any noise."""
        sums, noise = drawn.model.by_class(self._heights(drawn, xs)), drawn.model.noise
        if noise is None:
            return sums
        density = np.exp(self.state.scene.projection.noise_density(drawn.model))
        weight = noise.prior if self.is_on("weighted") else 1
        return np.vstack([sums, np.full(len(xs), weight * density)])

    def prepare(self) -> None:
        state, scene, available = self.state, self.state.scene, self.state.results.available
        self._others, self._candidates, self._rug, self._headline = [], (), None, ""
        self._band.clear()
        try:
            if not self.read_scene():
                return
        finally:
            self.place_means(self._find_peaks(self.draggable) if self.draggable else None)
        weighted = self.is_on("weighted")
        title = "Prior × density" if weighted and not self._lone_normal else "Density"
        self.name_axes(scene.projection.titles[0], title)
        self.name_levels(scene.projection)
        self.keep_in_view()
        if self.draggable:
            self._prepare_curves(self.draggable, self.frame)
        if state.page.has_rows and self.is_on("points"):
            moving, bars = self.rows_are_moving, self.is_on("histogram")
            self._rug = available(
                lambda: rug.Rug(scene, self.frame, self.theme, weighted, moving, bars)
            )
        if self.is_on("boundary"):
            self._band.prepare(state, (self.frame.x,))
        self._trails = available(scene.trails)
        if not state.in_gesture:
            self._fit_height(self.frame)
        is_headed = state.page.has_rows and not (self._candidates or state.results.conceals)
        if (normal := self._lone_normal) and is_headed:
            self._headline = (
                f"Log-likelihood {formatted(state.assessment.log_likelihood(normal.model), 7)}"
            )
        self.overlays = overlays_of(state, self.frame)
        _ = scene.displayed  # If there is no model, this says why.

    def _find_peaks(self, drawn: ProjectedModel) -> Floats:
        means = drawn.gaussians.means[:, 0]
        self._peaks = np.diag(self._heights(drawn, means))
        return np.column_stack([means, self._peaks])

    def _prepare_curves(self, drawn: ProjectedModel, frame: Frame) -> None:
        page = self.state.page
        rule = self.state.scene.chosen_rule if self.displayed else None
        self._chosen = regions(rule) if rule else None
        narrow = drawn.gaussians[drawn.gaussians.deviations[:, 0] * frame.scale[0] < 30]
        places = [
            np.linspace(*frame.x, int(frame.width / 6) + 2),
            (narrow.means + narrow.deviations * np.linspace(-4, 4, 41)).ravel(),
            self.regions.cutoffs if self.regions else np.empty(0),
            self._chosen.cutoffs if self._chosen else np.empty(0),
        ]
        xs = self._xs = np.unique(np.clip(np.concatenate(places), *frame.x))
        self._own = self._sums(drawn, xs)
        if drawn.model.owners is not None:
            self._others.append((self._heights(drawn, xs), drawn.styles, SOLID))
        fitted = self.displayed if page.is_drawn and self.is_on("fitted") else None
        for other, line in ((fitted, DOTTED), (self.state.scene.ghost, DASHED)):
            if other:
                self._others.append((self._sums(other, xs), other.outcome_styles, line))
        if page.pinned and self._lone_normal:
            self._prepare_pins(drawn)

    def _prepare_pins(self, drawn: ProjectedModel) -> None:
        """A pin that lies under the curve itself is not listed twice."""
        page, results = self.state.page, self.state.results
        own = float(drawn.gaussians.means[0, 0]), float(drawn.gaussians.deviations[0, 0])
        pins = {pin: Style("", number) for number, pin in enumerate(page.pinned, 1) if pin != own}
        styles = {own: drawn.styles[0], **pins}
        candidates = normals(*np.transpose(list(styles)))
        titles = [_parameters(*curve) for curve in styles]
        likelihood = None
        if page.has_rows and len(self.state.scene.features) == 1 and not results.conceals:
            likelihood = results.available(lambda: results.get(normal_likelihood, results.stats))
        if likelihood:
            values = (formatted(round(v, 1), 7) for v in likelihood.at(candidates).tolist())
            titles = [f"{title}: log L = {v}" for title, v in zip(titles, values, strict=True)]
        self._candidates = tuple(
            replace(style, name=title) for style, title in zip(styles.values(), titles, strict=True)
        )
        if pins:
            heights = curves(candidates[1:], self._xs, weighted=False)
            self._others.append((heights, self._candidates[1:], SOLID))

    @property
    def _is_described(self) -> bool:
        """Normals that no prior has scaled are told by their μ and σ, in place of markers."""
        drawn = self.draggable
        if not (drawn and drawn.outcomes.is_plain and self.is_on("ellipses")):
            return False
        is_scaled = self.is_on("weighted") and not self._lone_normal
        return len(drawn.styles) <= MOST_DESCRIBED and not is_scaled

    def _curve_keys(self) -> list[LegendEntry]:
        theme, drawn = self.theme, self.draggable
        if self._candidates:
            return [LegendEntry(style.name, theme.colour(style)) for style in self._candidates]
        if not (drawn and self._is_described):
            return self.class_keys()
        pairs = np.column_stack([drawn.gaussians.means, drawn.gaussians.deviations]).tolist()
        return [
            LegendEntry(
                f"{style.name}: " * (len(pairs) > 1) + _parameters(*pair), theme.colour(style)
            )
            for style, pair in zip(drawn.styles, pairs, strict=True)
        ]

    def _fit_height(self, frame: Frame) -> None:
        """Only when the curves have outgrown the axis, or have shrunk well below it."""
        heights = [self._own, *(other[0] for other in self._others)] if self.draggable else []
        if self.draggable and self._has_total:
            heights.append(self._own.sum(axis=0))
        tallest = max((float(curve.max()) for curve in heights), default=0.0)
        least = (
            0.01 if tallest or (self._rug and self._rug.tallest) else 3
        )  # Room to sketch a curve.
        bars = self._rug.tallest if self._rug else 0
        tallest = max(tallest, min(bars, 2 * tallest or bars), least / (frame.x[1] - frame.x[0]))
        fits = self._height_for == self.state.opened and 0.5 < tallest / frame.y[1] < 0.9
        top, self._height_for = frame.y[1] if fits else 1.3 * tallest, self.state.opened
        strip = rug.HEIGHT * self.theme.scale
        self.show_range(None, (-top * strip / max(frame.height - strip, 1), top))

    def draw(self, painter: QPainter, frame: Frame) -> None:
        theme, unit = self.theme, self.theme.scale
        self._band.draw(painter, frame, theme)
        self.draw_regions(painter, frame)
        self._left_out.draw(painter, frame, self.state)
        self._lasso.draw(painter)
        if self._rug:
            self._rug.draw(painter, frame, self._lone_normal if self.is_on("histogram") else None)
        paint.lines(painter, [frame.at(np.array(frame.x), 0)], pen(theme.rule))
        self.draw_overlays(painter)
        if self.selected is not None:
            for foot in frame.at(self.selected[0, ~np.isnan(self.selected[0])][:200], 0):
                at = foot + np.array([0, rug.HEIGHT * unit / 2])
                paint.dot(painter, at, 7 * unit, None, pen(theme.accent, 2 * unit))
        if self.draggable and self._own.shape == (len(self.draggable.outcomes), len(self._xs)):
            if self.is_on("ellipses"):
                self._draw_curves(painter, frame, self.draggable)
            if self.regions and self.is_on("shading") and not self.state.page.stepping:
                self._draw_errors(painter, frame, self.draggable, self._chosen or self.regions)
            self._draw_handles(painter, frame, self.draggable)
            if not (self.state.is_figure and self._is_described):
                self.draw_means(painter, frame)
        if self._headline:
            painter.setFont(theme.font(1.1, bold=True))
            paint.text(painter, (10, 4), self._headline, theme.ink, (0, 0))

    def _draw_curves(self, painter: QPainter, frame: Frame, drawn: ProjectedModel) -> None:
        unit = self.theme.scale
        for heights, styles, line in [*self._others, (self._own, drawn.outcome_styles, SOLID)]:
            width = unit * (2.2 if heights is self._own else 1.3 if line == SOLID else 1)
            if self._candidates and line == SOLID:  # Rivals, and not parts of the curve.
                width = 2.2 * unit
            for curve, colour in zip(
                frame.at(self._xs, heights), self.colours(styles), strict=True
            ):
                paint.lines(painter, [curve], pen(colour, width, line))
        if self._has_total:
            total = frame.at(self._xs, self._own.sum(axis=0))
            paint.lines(painter, [total], pen(self.theme.ink, unit))

    def _draw_handles(self, painter: QPainter, frame: Frame, drawn: ProjectedModel) -> None:
        theme, colours = self.theme, self.colours(drawn.styles)
        if self._trails is not None and not self.state.page.is_drawn:
            for trail, peak, colour in zip(
                self._trails[..., 0].T, self._peaks, colours, strict=True
            ):
                for at in frame.at(trail, peak):
                    paint.dot(painter, at, 2 * theme.scale, faded(colour, 0.6))
        if self.probe is not None:
            self.draw_probe(painter, frame, self._sums(drawn, self.probe)[:, 0])
        for index, colour in enumerate(colours if self.is_on("ellipses") else []):
            for side in (-1, 1) if self.shows_handles else ():
                at = self._shoulder_place(drawn, index, side, frame)
                draw_handle(painter, at, colour, theme, self.lit == ("shoulder", index, side))

    def _draw_errors(
        self, painter: QPainter, frame: Frame, drawn: ProjectedModel, found: Regions
    ) -> None:
        """In each region, the areas under the classes that lose there."""
        theme, edges = self.theme, pixel_edges(found, frame)
        colours = self.colours(drawn.outcome_styles)
        errors = found.errors(drawn.outcomes).sum(axis=0).tolist()
        for region, winner in enumerate(found.winners.tolist()):
            inside = (self._xs >= found.edges[region]) & (self._xs <= found.edges[region + 1])
            if not inside.any() or winner == len(colours):  # Rejection is no error.
                continue
            xs = np.pad(self._xs[inside], 1, "edge")
            for index, heights in enumerate(self._own[:, inside]):
                if index != winner and heights.max() * -frame.scale[1] > 0.5:
                    paint.area(
                        painter, frame.at(xs, np.pad(heights, 1)), faded(colours[index], 0.3)
                    )
            left, right = edges[region : region + 2]
            if right - left > 80 * theme.scale:
                # In a tail, beside the cut-off, since that is where the error is.
                near = min(50 * theme.scale, (right - left) / 2)
                x = {0: right - near, len(errors) - 1: left + near}.get(region, (left + right) / 2)
                places = np.array([(x, frame.at(0, 0)[1] - 4 - 18 * row) for row in range(3)])
                label = f"error {percent(errors[region])}", theme.ink
                self.labels.write(painter, [label], places, np.array([0.5, 1]))

    @property
    def legend_margin(self) -> float:
        return 2 + 20 * self.theme.scale * bool(self._headline)

    def remarks(self) -> list[str]:
        caption = self.state.results.available(lambda: self.state.scene.caption)
        return [caption] if caption else []

    def legend_entries(self) -> list[LegendEntry]:
        if not self.is_on("legend"):
            return []
        theme = self.theme
        keys = self._curve_keys()
        keys += self._left_out.keys(self.state)
        if self._has_total:
            keys.append(LegendEntry("Mixture density", theme.ink))
        lines = {line for _, _, line in self._others} if self.is_on("ellipses") else set()
        if DOTTED in lines:
            keys.append(LegendEntry("True curve", theme.muted))
            keys.append(LegendEntry("Fitted curve", theme.muted, style=DOTTED))
        if DASHED in lines:
            keys.append(LegendEntry("True curve", theme.muted, style=DASHED))
        if self.regions and self.is_on("shading") and not self.state.page.stepping:
            keys.append(LegendEntry("Error", theme.ink, ramp=(faded(theme.muted, 0.4),) * 2))
        if self.fitted_regions and self.is_on("boundary"):
            keys += [
                LegendEntry("True cut-off", theme.muted, style=DASHED),
                LegendEntry("Fitted cut-off", theme.ink),
            ]
        return keys + self._band.keys(theme)

    def grips(self) -> list[Grip]:
        return self._handles((1,)) + self.overlay_grips() + self.probe_grips()

    def grip_at(self, pixel: Floats) -> Grip | None:
        if self.state.tool != "handles":
            return Stroke(self, pixel).grip()
        point = nearest(self._handles((-1, 1)) + self.overlay_grips(), pixel) or super().grip_at(
            pixel
        )
        if point or self.draggable is None:
            return point
        x, y = self.frame.data(pixel)
        heights = self._heights(self.draggable, np.array([x]))[:, 0]
        if not len(above := np.flatnonzero((heights >= y) & (y > 0))):
            return None
        return self.mean_grip(self.draggable, int(above[heights[above].argmin()]), pixel, "inside")

    def _handles(self, sides: tuple[int, ...]) -> list[Grip]:
        grips, frame = [], self.frame
        if drawn := self.draggable:
            for index, at in enumerate(frame.at(drawn.gaussians.means[:, 0], self._peaks)):
                grips.append(self.mean_grip(drawn, index, at))
                if self.is_on("ellipses"):
                    grips += [self._shoulder(drawn, index, side, frame) for side in sides]
        return grips

    def _shoulder_place(self, drawn: ProjectedModel, index: int, side: int, frame: Frame) -> Floats:
        x = drawn.gaussians.means[index, 0] + side * drawn.gaussians.deviations[index, 0]
        return frame.at(x, self._peaks[index] * np.exp(-0.5))

    def _shoulder(self, drawn: ProjectedModel, index: int, side: int, frame: Frame) -> Grip:
        at, step = self._shoulder_place(drawn, index, side, frame), frame.round_step()[0] / 2
        return self.grips_of(drawn).shoulder(("shoulder", index, side), index, at, side, step)
