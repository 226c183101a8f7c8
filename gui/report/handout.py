"""A lesson as a PDF, in which each page starts a sheet and figures and maths are vectors."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter, QPicture

from engine.derivations import Derivation
from engine.files.atomic import replacing
from engine.files.exports.document import TEXT_WIDTH, Part
from engine.files.exports.handout import Leaf, leaves_of
from engine.files.exports.report import Drawing, as_sentence
from engine.files.exports.typesetting import ROOM, legible
from engine.messages import InputError
from engine.project import edits
from engine.project.figures import style_of
from engine.project.page import Project
from engine.project.results import Results
from engine.project.scene import Scene
from engine.project.sections.section import Picture
from engine.project.view import FigureStyle
from engine.scheduler import Pending, Scheduler
from gui.caption import Caption
from gui.plot.figure import INCH, Figure, Maker
from gui.plot.state import PlotState
from gui.plot.subject import key_of
from gui.plot.views import view_of
from gui.report.figures import maker_of
from gui.report.pdf import FINE, Strip, font_of, lines_of, pdf_of, strips_of
from gui.report.working import working_strips
from gui.report.writing import Plan

VIEW = TEXT_WIDTH, 10.0  # Centimetres, which leave room on the sheet for a chart.


def handout_plan(
    path: Path, name: str, project: Project, with_answers: bool, scheduler: Scheduler
) -> Plan:
    def write(pages: list[list[Strip]]) -> None:
        content = pdf_of(name, pages, footer=f"{name}{', with answers' * with_answers}  ·  ")
        with replacing(path) as file:
            file.write(content)

    leaves = leaves_of(project, scheduler, with_answers)
    return Plan([partial(_page, leaf) for leaf in leaves], write)


def _page(leaf: Leaf, scheduler: Scheduler) -> list[Strip]:
    scene = Scene(Results(leaf.page, scheduler, conceals=leaf.conceals))
    state = PlotState(scene, wants_probe=leaf.section == "Working")
    title = f"{leaf.number}. {leaf.page.name}"
    strips = [*lines_of(title, 16, lead=title, is_held=True), *_caption(leaf.page.caption)]
    size = (TEXT_WIDTH, TEXT_WIDTH) if leaf.page.view.shown == "Pairs" else VIEW
    strips += _figure(view_of, state, size)
    strips += [strip for part in leaf.parts for strip in _part(part, state)]
    return strips + lines_of("Your working", 11, before=12, is_italic=True) * leaf.conceals


def _caption(text: str) -> Iterator[Strip]:
    """A line at a time, so that a long one can run over sheets."""
    lines = "\n".join(map(legible, text.splitlines()))
    for number, line in enumerate(Caption(lines, font_of(11), ROOM * FINE).lines()):
        picture = QPicture()
        with QPainter(picture) as painter:
            line.paint(painter, QPointF(), "black")
        yield Strip(line.height / FINE, picture=(picture, 1 / FINE), before=6 * (not number))


def _part(part: Part | Drawing, state: PlotState) -> list[Strip]:
    if isinstance(part, Derivation):
        return list(working_strips(part))
    if not isinstance(part, Drawing):
        return strips_of("", part)
    if isinstance(part, Picture):
        if part.view == state.page.view.shown:
            return []
        page = edits.with_view(state.page, shown=part.view, box=None)
        state = PlotState(Scene(Results(page, state.results.scheduler)))
    title, (make, size) = as_sentence(part.title), maker_of(part, state)
    figure = [replace(strip, holds_next=True) for strip in _figure(make, state, size)]
    return figure + lines_of(f"{title} {part.caption}", 10, lead=title, before=4)


def _figure(make: Maker, state: PlotState, size: tuple[float, float]) -> list[Strip]:
    """With the legend and axis titles that the page keeps for it, or else why there is none."""
    plain = FigureStyle("", size=size)
    try:
        with closing(Figure(make, state, plain)) as figure:
            if problem := figure.plots[0].problem:
                return lines_of(problem, 11, before=12, is_italic=True)
            kept = style_of(state.page, key_of(figure.plots))
            style = replace(kept, plot="", size=size, unit="cm", dpi=plain.dpi)
            picture = figure.picture() if style == plain else None
        if picture is None:
            with closing(Figure(make, state, style)) as figure:
                picture = figure.picture()
    except (InputError, Pending) as problem:  # What is pending is drawn again when it is ready.
        return lines_of(str(problem), 11, before=12, is_italic=True)
    width, height = (side / INCH * 72 for side in size)
    return [Strip(height, picture=(picture, width / picture.boundingRect().width()), before=12)]
