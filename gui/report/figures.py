"""The figures of a report, in the styles that the page keeps for its plots."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial

from engine.charts import Chart
from engine.files.exports.document import TALLEST_FIGURE, TEXT_WIDTH, Illustration
from engine.files.exports.report import Drawing, PanelPlot, as_sentence
from engine.project import edits
from engine.project.figures import USUAL, centimetres, style_of
from engine.project.results import Results
from engine.project.scene import Scene
from engine.project.sections.section import Picture
from engine.project.view import FigureStyle
from gui.plot.bars import Bars
from gui.plot.bound import BoundPlot
from gui.plot.chart import ChartPlot
from gui.plot.criteria import Criteria
from gui.plot.figure import Figure, Maker, as_png
from gui.plot.state import PlotState
from gui.plot.subject import key_of
from gui.plot.views import view_of

FINEST = 600  # Dots per inch.
CHART = 13.0, 8.0  # Centimetres.
PANEL_PLOTS: dict[str, tuple[Maker, tuple[float, float]]] = {
    "Model choice": (Criteria, CHART),
    "Lower bound": (BoundPlot, CHART),
    "Evidence": (partial(Bars, shows_case=False), USUAL),
}


def illustration(drawing: Drawing, results: Results) -> Callable[[], Illustration | None]:
    """Draws now, and leaves the compressing to any thread.

    It gives None if the plot has nothing to show, or has not all of it yet.
    """
    if isinstance(drawing, Picture):
        results = Results(edits.with_view(results.page, shown=drawing.view), results.scheduler)
    state = PlotState(Scene(results))
    make, usual = maker_of(drawing, state)
    plain = FigureStyle("", size=usual)
    with closing(Figure(make, state, plain)) as figure:
        if figure.plots[0].problem or any(plot.is_pending for plot in figure.plots):
            return lambda: None
        kept = style_of(results.page, key_of(figure.plots))
        style = _on_a_page(
            replace(kept, size=kept.size or usual, unit=kept.unit if kept.size else "cm")
        )
        image = figure.image() if style == plain else None
    if image is None:
        with closing(Figure(make, state, style)) as figure:
            image = figure.image()
    title = as_sentence(kept.title or drawing.title)
    return lambda: Illustration(title, drawing.caption, as_png(image), centimetres(style))


def maker_of(drawing: Drawing, state: PlotState) -> tuple[Maker, tuple[float, float]]:
    match drawing:
        case Chart():
            height = min(max(CHART[1], 2 + 0.45 * len(drawing.y_ticks or ())), TALLEST_FIGURE)
            return partial(ChartPlot, ask=lambda: drawing), (CHART[0], height)
        case PanelPlot():
            return PANEL_PLOTS[drawing.name]
        case Picture("Plane") if state.results.available(lambda: state.scene.dimension) == 0:
            return PANEL_PLOTS["Evidence"]
    return view_of, (TEXT_WIDTH, TEXT_WIDTH) if drawing.view == "Pairs" else USUAL


def _on_a_page(style: FigureStyle) -> FigureStyle:
    """No larger than the text, and with its title left for the caption."""
    width, height = centimetres(style)
    scale = min(1, TEXT_WIDTH / width, TALLEST_FIGURE / height)
    size = width * scale, height * scale
    return replace(style, plot="", title="", size=size, unit="cm", dpi=min(style.dpi, FINEST))
