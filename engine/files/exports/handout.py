"""What a handout holds of each page of a lesson: its view, and the section that it names."""

from collections.abc import Iterator
from dataclasses import dataclass

from ... import progress
from ...derivations import Derivation
from ...messages import InputError
from ...project import edits
from ...project.explanation import Explanation
from ...project.page import Page, Project
from ...project.presenting import narrowed, section_of
from ...project.results import Results
from ...project.scene import Scene
from ...project.sections import RESULTS, working_sheets
from ...scheduler import Scheduler
from ...sheets import Sheet, for_print
from .document import Heading, Paragraph, Part
from .report import Drawing, PanelPlot, plots_beside, printed_parts

MOST_GIVEN_ROWS = 30


@dataclass(frozen=True)
class Leaf:
    """One page of the lesson, with its figures still to be drawn."""

    number: int
    page: Page
    conceals: bool
    section: str
    parts: tuple[Part | Drawing, ...]


def leaves_of(project: Project, scheduler: Scheduler, with_answers: bool) -> Iterator[Leaf]:
    """The scheduler must be one that waits. A page that has no model says why."""
    for place, page in enumerate(project.pages):
        conceals = page.slide.hides_answers and not with_answers
        shown = edits.with_view(page, shown="Plane") if page.view.shown == "Rows" else page
        section, parts = "", list[Part | Drawing]()
        with progress.part(place, len(project.pages)), for_print():
            progress.report(0)
            if conceals:
                parts += _given(page)
            else:
                scene = Scene(Results(shown, scheduler))
                about = Explanation(scene, project=Project(project.pages, place))
                try:
                    section = section_of(about)
                    parts += _section(section, about)
                except InputError as error:
                    parts.append(Paragraph(str(error)))
        yield Leaf(place + 1, shown, conceals, section, tuple(parts))


def _given(page: Page) -> Iterator[Part | Drawing]:
    """The rows of a small exercise, which a student cannot read off the axes."""
    table, settings = page.table, page.settings
    wanted = *(feature.name for feature in settings.columns), settings.label, settings.rows.counts
    names = [name for name in wanted if name]
    if table is None or not names or len(table) > MOST_GIVEN_ROWS or settings.rows.leaves_out:
        return
    cells = zip(*(table[name].text.fill_null("") for name in names), strict=True)
    rows = [[str(number), *row] for number, row in enumerate(cells, 1)]
    header = ["Row", *(page.heading(name).title for name in names)]
    yield from printed_parts(Sheet("The rows", header, rows))


def _section(title: str, about: Explanation) -> Iterator[Part | Drawing]:
    if title == "Working":
        for sheet in working_sheets(about):
            yield from [sheet] if isinstance(sheet, Derivation) else printed_parts(sheet)
    elif title == "EM" and about.page.stepping:
        yield Paragraph(" ".join(about.latest_move()))
        if about.results.step.phase != "start":
            yield PanelPlot("Lower bound", "The log-likelihood and its lower bound", "")
    for section in (one for one in RESULTS if one.title == title):
        chosen = about.page.slide.part
        blocks = (narrowed(section, chosen) if chosen else section).blocks(about)
        beside: list[PanelPlot] = [] if chosen else list(plots_beside(title))
        yield from [] if chosen else [Heading(title)]
        yield from (*beside, *(part for block in blocks for part in printed_parts(block)))
