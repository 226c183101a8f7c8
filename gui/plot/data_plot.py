"""What the plane and the one-column plots share: the view, the means, the probe and the rows."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QPainter

from engine.analysis.projection import Projection
from engine.models.model import Model
from engine.project.page import Page
from engine.project.scene import NO_ROWS, ProjectedModel
from engine.project.view import NOISE_STYLE, Layer, Style
from engine.scheduler import attempt
from engine.stats.arrays import Floats
from gui.plot.frame import Drag, Frame, Grip, snapped
from gui.plot.grid import Grid
from gui.plot.grips import ComponentGrips
from gui.plot.handles import MeanHandle, draw_handle, draw_marked_mean
from gui.plot.items import LegendEntry
from gui.plot.labels import Labels
from gui.plot.legend_strip import LegendStrip
from gui.plot.lighting import draw_light
from gui.plot.overlay import Overlay
from gui.plot.plot import Plot
from gui.plot.readout import coordinates
from gui.plot.state import PlotState
from gui.theme import Theme, faded

MOST_KEYS_ABOVE, MOST_KEYS_IN_CORNER = 40, 12  # Of classes, in a legend.
MOST_LARGE_MEANS = 8  # More would hide the rows.


class DataPlot(Plot):
    """A plot in the data's own coordinates, with a handle at each mean and a probe."""

    dimension = 2
    choices = ("singled_out",)

    def __init__(self, state: PlotState, name: str) -> None:
        self.draggable: ProjectedModel | None = None
        self.displayed: ProjectedModel | None = None
        self.probe: Floats | None = None  # (coordinates,)
        self.selected: Floats | None = None  # (coordinates, rows)
        self.singled_out: str | None = None  # The class whose name in the legend was clicked.
        self._singled_in = state.opened
        self._keyed: tuple[str, ...] = ()  # The classes that the legend lists.
        self.overlays: list[Overlay] = []
        self._means: list[MeanHandle] = []
        self._subject: tuple[Hashable, ...] = (None,)
        self._content: tuple[object, int] | None = None
        self._fitted_early = False  # To a stand-in, or to the rows alone.
        self._ruled = True, self.dimension == 2
        super().__init__(state, name)
        self.grid, self.labels = Grid(self.plotItem), Labels(self.frame, self.theme)
        self.strip = LegendStrip(self.plotItem, state.is_figure)

    @property
    def theme(self) -> Theme:
        theme = self.state.theme
        return theme if self.singled_out is None else replace(theme, singled_out=self.singled_out)

    def singled_out_of(self, drawn: ProjectedModel | None) -> list[int]:
        """The components of that class."""
        styles = drawn.styles if drawn and self.singled_out is not None else ()
        return [index for index, style in enumerate(styles) if style.name == self.singled_out]

    def key_grips(self) -> list[Grip]:
        """The names of the classes above the axes."""
        if self.dimension == 1 or len(self._keyed) < 2:
            return []
        corner, grips = self.strip.scenePos() - self.box.scenePos(), []
        for index, name in enumerate(self._keyed[: len(self.strip.placed)]):
            at = np.array((self.strip.box_of(index).center() + corner).toTuple())
            hint = f"Click to single out {name}, and again to show all alike."
            click, hand = partial(self._single_out, name), Qt.CursorShape.PointingHandCursor
            grips.append(Grip(("class", name), at, hint, click=click, cursor=hand))
        return grips

    def _single_out(self, name: str, _: Drag) -> None:
        self.singled_out = None if name == self.singled_out else name
        self._singled_in = self.state.opened
        self.refresh()

    def _find(self, pixel: Floats) -> Grip | None:
        if pixel[1] >= 0:
            return super()._find(pixel)
        at = QPointF(*pixel.tolist()) + self.box.scenePos() - self.strip.scenePos()
        grips = enumerate(self.key_grips())
        return next((grip for index, grip in grips if self.strip.box_of(index).contains(at)), None)

    def _keyboard_grips(self) -> list[Grip]:
        return super()._keyboard_grips() + self.key_grips()

    def redraw(self) -> None:
        super().redraw()
        if self._keyed and not self.state.is_figure:
            places = {("class", name): index for index, name in enumerate(self._keyed)}
            keys: tuple[Any, Any] = self.lit, ("class", self.singled_out)
            self.strip.light(*map(places.get, keys))

    @property
    def has_shown_page(self) -> bool:
        """If not, its range is still that of an earlier page."""
        return self._subject[0] == self.state.opened

    def is_on(self, layer: Layer) -> bool:
        return layer not in self.state.scene.hidden

    @property
    def rows_are_moving(self) -> bool:
        """Whether a gesture is changing where the rows are, or how they are coloured."""
        page = self.state.page
        return self.state.in_gesture and (
            page.is_drawn or page.settings.kind.uses_em(page.settings)
        )

    @property
    def shows_handles(self) -> bool:
        return self.state.tool == "handles" and not self.state.is_figure

    def name_levels(self, projection: Projection) -> None:
        """An axis of two values, read as 0 and 1, is ticked with their names."""
        levels = [() if projection.is_oblique else f.levels for f in projection.features[:2]]
        for side, names in zip(("bottom", "left"), levels, strict=False):
            self.set_ticks(side, list(enumerate(names)) or None)
        self._ruled = not levels[0], len(levels) < 2 or not levels[1]

    def draw_grid(self, painter: QPainter, frame: Frame) -> None:
        if self.is_on("grid"):
            self.grid.draw(painter, frame, self.theme, self._ruled)

    def remarks(self) -> list[str]:
        """What stands above the axes even without a legend."""
        return []

    def show_legend(self, entries: list[LegendEntry]) -> None:
        """Above the axes, unless a figure asks for a corner."""
        if entries:
            entries = entries + [key for one in self.overlays for key in one.legend_entries()]
        if self.legend_place != "auto":
            super().show_legend(entries)
            entries = []
        state, page = self.state, self.state.page
        remarks = [LegendEntry(words, faded(self.theme.paper, 0)) for words in self.remarks()]
        subject = state.opened, page.view.hidden, page.view.overlays, page.settings.kind
        if not state.in_gesture:
            listed = self._class_styles()[:MOST_KEYS_ABOVE] if entries else ()
            self._keyed = tuple(style.name for style in listed)
        if len(self._keyed) > MOST_LARGE_MEANS and self.dimension == 2 and not state.is_figure:
            remarks.append(LegendEntry("Click a name to single it out", faded(self.theme.paper, 0)))
        self.strip.list_entries(entries + remarks, state.theme, subject, state.in_gesture)
        is_gone = self.singled_out not in self._keyed and not self.problem
        is_stale = is_gone or self._singled_in != state.opened
        if self.singled_out is not None and is_stale and not state.is_figure:
            self.singled_out = None
            self.refresh()

    def read_scene(self) -> bool:
        """Find the models, and say whether the page is one for this kind of plot."""
        state, scene, available = self.state, self.state.scene, self.state.results.available
        self.draggable = self.displayed = self.probe = self.selected = None
        self.overlays = []
        if len(scene.projection) != self.dimension:
            return False
        self.draggable, self.displayed = (
            available(lambda: scene.draggable),
            available(lambda: scene.displayed),
        )
        if len(state.selection):
            self.selected = available(lambda: scene.places_of(state.selection))
        elif (row := scene.slice_row) is not None:
            self.selected = scene.places_of(np.array([row]))
        if self.draggable and not self.draggable.model.discrete and len(state.selection) != 1:
            has_rivals = len(self.draggable.outcomes) > 1 and not state.page.stepping
            is_for_a_paper = state.is_figure and state.page.table is not None
            explained = (self.dimension == 1 and not is_for_a_paper) or state.wants_probe
            if self.is_on("probe") and (state.page.probe or (has_rivals and explained)):
                self.probe = state.explanation.probe
        elif state.results.conceals and len(state.page.probe or ()) == self.dimension:
            self.probe = np.array(state.page.probe)
        return True

    def keep_in_view(self) -> None:
        """Fit the view to a new subject, or to one that an edit made elsewhere has moved away."""
        state, scene, page = self.state, self.state.scene, self.state.page
        if state.in_gesture:
            self._content, self._fitted_early = None, False
            return
        if self.draggable is None:
            _ = scene.points  # With neither a model nor rows yet, there is nothing to fit to.
        subject = state.opened, scene.projection.titles
        content = self.draggable and self.draggable.model, state.results.size
        if subject != self._subject:
            box = page.view.box if self._subject[0] != state.opened else None
            self._subject = subject
            if box and len(box) == self.dimension:
                self.show_extent(np.transpose(box), margin=0)
                self.has_roamed = True
            else:
                self.fit_view()
        elif self._fitted_early and not self._awaits_model:
            self._fitted_early = False
            if state.tool == "handles" and not self.has_roamed:
                self.fit_view()
        elif self._content and self._content != content and not self.has_roamed:
            stepping = page.stepping is not None and page.stepping.step > 0
            has_arrived = self._content[0] is None and state.tool == "handles"
            if not stepping and self._has_lost_sight(2.5 if has_arrived else 0):
                self.fit_view()
        self._content = content

    @property
    def _awaits_model(self) -> bool:
        state = self.state
        return not state.page.is_drawn and attempt(state.results.require_model).is_pending

    def _has_lost_sight(self, reach: float) -> bool:
        extent, frame = self.state.scene.extent(reach), self.frame
        low, high = np.transpose([frame.x, frame.y][: self.dimension])
        return extent is not None and bool(((extent[0] < low) | (extent[1] > high)).any())

    def fit_view(self) -> None:
        reach = 3.3 if self.dimension == 1 else 3 if self.is_on("densities") else 2.5
        extent = self.state.results.available(lambda: self.state.scene.extent(reach))
        self.has_roamed, self._fitted_early = False, self._awaits_model
        self.show_extent(np.outer([0, 10], np.ones(self.dimension)) if extent is None else extent)

    def show_extent(self, extent: Floats, margin: float = 0.06) -> None:
        spans = np.diff(extent, axis=0)[0]
        padding = np.where(spans > 0, margin * spans, np.maximum(np.abs(extent[0]) / 10, 1))
        ends = np.transpose([extent[0] - padding, extent[1] + padding]).tolist()
        self.show_range(tuple(ends[0]), tuple(ends[1]) if self.dimension == 2 else None)

    def place_means(self, places: Floats | None) -> None:
        names = self.draggable.names if self.draggable and places is not None else ()
        while len(self._means) > len(names):
            gone = self._means.pop()
            gone.setObjectName("")
            self.scene().removeItem(gone)
            gone.deleteLater()
        while len(self._means) < len(names):
            handle = MeanHandle()
            handle.setParent(self)
            handle.setParentItem(self.box.childGroup)
            self._means.append(handle)
        if places is not None:
            for handle, name, place in zip(self._means, names, places.tolist(), strict=True):
                handle.setObjectName(f"mean:{name}")
                handle.setPos(*place)

    def hideEvent(self, event: QEvent) -> None:
        super().hideEvent(event)
        if not event.spontaneous():
            self.place_means(None)

    def draw_overlays(self, painter: QPainter) -> None:
        for overlay in self.overlays:
            overlay.draw(painter)
        draw_light(painter, self.frame, self.state)

    def overlay_grips(self) -> list[Grip]:
        return [grip for overlay in self.overlays for grip in overlay.grips()]

    def draw_means(self, painter: QPainter, frame: Frame) -> None:
        styles = self.draggable.styles if self.draggable else ()
        theme, singled = self.theme, self.singled_out_of(self.draggable)
        places = frame.pixels(np.array([(m.x(), m.y()) for m in self._means]).reshape(-1, 2))
        for index in sorted(range(min(len(styles), len(self._means))), key=singled.__contains__):
            at, style = places[index], styles[index]
            lit = self.lit in (("mean", index), ("inside", index))
            is_large = lit or len(styles) <= MOST_LARGE_MEANS or index in singled
            if is_large and not self.state.is_figure:
                draw_handle(painter, at, theme.colour(style), theme, lit, large=True)
            else:
                draw_marked_mean(painter, at, style, theme, 7.5 if is_large else 5)

    def grips_of(self, drawn: ProjectedModel) -> ComponentGrips:
        def latest() -> Model | None:
            return self.draggable.model if self.state.in_gesture and self.draggable else None

        state = self.state
        return ComponentGrips(state.page, drawn, state.scene.projection, self.frame, latest)

    def mean_grip(self, drawn: ProjectedModel, index: int, at: Floats, part: str = "mean") -> Grip:
        """A click on the handle itself does nothing; one inside the shape goes to the rows."""
        grip = self.grips_of(drawn).mean((part, index), index, at)
        return grip if part == "inside" else replace(grip, click=lambda _: None)

    def probe_grips(self, height: float = 0.0) -> list[Grip]:
        """In one column the probe is a line, and is grabbed at the `height` given."""
        probe, page, frame = self.probe, self.state.page, self.frame
        if probe is None:
            return []

        def drag(motion: Drag) -> Page:
            return replace(page, probe=tuple(motion.moved(probe, frame).tolist()))

        at = frame.at(probe[0], probe[-1])
        if self.dimension == 1:
            at[1] = height
        hint = "Drag the probe. Working explains the posterior there."
        return [Grip("probe", at, hint, "Move the probe", drag, readout=self.probe_readout)]

    def probe_readout(self) -> str:
        return "" if self.probe is None else coordinates("x", self.probe)

    def click_background(self, click: Drag) -> None:
        """Select the row under the pointer; with none there, put the probe there."""
        state, frame, size = self.state, self.frame, self.dimension
        place, on_rug = frame.data(click.now)[:size], click.now[1] > frame.height - 24
        near = NO_ROWS
        if state.page.has_rows and self.is_on("points") and (size == 2 or on_rug):
            near = state.scene.rows_near(place, 7 / np.abs(frame.scale[:size]), self.margins)[:1]
        if len(near):
            adding = click.snap or click.constrain
            self.rows_selected.emit(np.setxor1d(state.selection, near) if adding else near)
        elif len(state.selection):
            self.rows_selected.emit(NO_ROWS)
        elif self.draggable and not self.draggable.model.discrete and self.is_on("probe"):
            at = snapped(place, frame.round_step(1)[:size] / 2)
            self.propose("Move the probe", replace(state.page, probe=tuple(at.tolist())))

    def _class_styles(self) -> tuple[Style, ...]:
        state = self.state
        of_rows = state.results.available(lambda: state.scene.point_styles) or ()
        styles = self.draggable.outcome_styles if self.draggable else of_rows
        if NOISE_STYLE in of_rows and NOISE_STYLE not in styles:
            styles += (NOISE_STYLE,)
        return styles

    def class_keys(self) -> list[LegendEntry]:
        styles, theme = self._class_styles(), self.theme
        most = MOST_KEYS_ABOVE if self.legend_place == "auto" else MOST_KEYS_IN_CORNER
        keys = [LegendEntry(s.name, theme.colour(s), s.slot) for s in styles[:most]]
        if len(styles) > len(keys):
            keys.append(LegendEntry(f"and {len(styles) - len(keys)} more", faded(theme.paper, 0)))
        return keys
