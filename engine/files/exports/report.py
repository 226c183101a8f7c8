"""What a report holds: every section of Results that applies, and the figures to be drawn."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from ... import progress
from ...analysis.evidence import bar_title, ranked_bars
from ...charts import Chart
from ...messages import InputError, quoted
from ...project import edits
from ...project.explanation import Explanation
from ...project.page import Project
from ...project.results import Results
from ...project.scene import Scene
from ...project.sections import RESULTS
from ...project.sections.section import Block, Obstacle, Picture
from ...project.view import ViewName
from ...scheduler import Scheduler
from ...sheets import Cell, Sheet, for_print
from .document import Document, Heading, Illustration, Paragraph, Part

REPORTS = {".docx": "Word document", ".html": "Web page", ".pdf": "PDF document"}
CHANCES = "The chances of the answers or words that best tell the classes apart"
MOST_WORDS = 40

# A sentence that tells the reader to use the pointer, which paper has none of. A user's name for a
# class may start like one, but is quoted or has its share after it in brackets.
_FOR_THE_WINDOW = re.compile(
    r"(^|(?<=[.;] ))(Click|Drag) (an?|any|the|on|one) [^.()“”\n]*\. ?", re.M
)


@dataclass(frozen=True)
class PanelPlot:
    """A plot that the window has beside a section's sheets."""

    name: Literal["Model choice", "Evidence", "Lower bound"]
    title: str
    caption: str


Drawing = Chart | Picture | PanelPlot


@dataclass(frozen=True)
class Outline:
    """A report whose figures are still to be drawn, which takes Qt."""

    title: str
    parts: tuple[Part | Drawing, ...]
    results: Results

    @property
    def drawings(self) -> list[Drawing]:
        return [part for part in self.parts if isinstance(part, Drawing)]

    def document(self, drawn: Iterable[Illustration | None]) -> Document:
        """With a figure for each drawing, or None. A section that is left empty goes."""
        figures = iter(drawn)
        filled = (next(figures) if isinstance(part, Drawing) else part for part in self.parts)
        kept: list[Part] = []
        has_body = False
        for part in reversed([part for part in filled if part is not None]):
            is_body = not isinstance(part, Heading) and not getattr(part, "is_aside", False)
            has_body |= is_body
            kept += [part] * has_body
            has_body &= not isinstance(part, Heading)
        return Document(self.title, tuple(reversed(kept)))


def require_report_suffix(path: Path) -> None:
    if path.suffix.lower() not in REPORTS:
        raise InputError(f"{quoted(path.name)} must end in one of {', '.join(REPORTS)}.")


def outline_of(project: Project, scheduler: Scheduler) -> Outline:
    """Of the open page. The scheduler must be one that waits."""
    results = Results(edits.with_view(project.page, box=None), scheduler)
    results.require_model()
    about = Explanation(Scene(results), project=project)
    sections = [section for section in RESULTS if section.applies(about)]
    bodies: list[list[Part | Drawing]] = []
    for place, section in enumerate(sections):
        with progress.part(place, len(sections)), for_print():
            progress.report(0)
            body = [part for block in section.blocks(about) for part in printed_parts(block)]
        reading = [Paragraph(line, is_aside=True)] if (line := _on_paper(section.reading)) else []
        bodies.append([Heading(section.title), *reading, *body, *plots_beside(section.title)])
    canvas = _canvas(about)
    is_there = any(isinstance(p, Picture) and p.view == canvas.view for b in bodies for p in b)
    model: list[Part | Drawing] = [Heading("The model"), *_parameters(about), *_chances(about)]
    model += [] if is_there else [canvas]
    bodies.insert(int(len(bodies) > 1 and sections[0].is_open), model)  # After the answer.
    return Outline(project.page.name, tuple(part for body in bodies for part in body), results)


def _on_paper(text: str) -> str:
    return _FOR_THE_WINDOW.sub("", text).strip()


def as_sentence(text: str) -> str:
    return text + "." * bool(text and text.rstrip("”)")[-1:] not in ".?!:…")


def printed_parts(block: Block) -> Iterator[Part | Drawing]:
    if isinstance(block, Obstacle):
        yield Paragraph(_on_paper(block.text))
    if not isinstance(block, Sheet | Chart | Picture):
        return
    lines = [as_sentence(line) for line in _on_paper(block.caption).splitlines() if line]
    if isinstance(block, Sheet) and not block.rows:
        if block.title or lines:
            yield Paragraph("".join(lines[:1]), as_sentence(block.title))
        yield from map(Paragraph, lines[1:])
    else:
        yield replace(block, caption=" ".join(lines))


def plots_beside(section: str) -> Iterator[PanelPlot]:
    if section == "Number of clusters":
        yield PanelPlot("Model choice", "BIC by the number of components", "Lower is better.")
    if section == "Evidence":
        yield PanelPlot("Evidence", CHANCES, "")


def _parameters(about: Explanation) -> Iterator[Sheet]:
    """The window has them in its cards. The sections describe only a fit to a table's classes."""
    model, page = about.model, about.page
    if not model.numeric or (
        page.table is not None and not (about.results.is_edited or model.kind.has_one_class)
    ):
        return
    names, gaussians = model.component_names, model.gaussians
    weights: list[list[Cell]] = [["Weight π", *gaussians.priors.tolist()]] * (len(names) > 1)
    for title, values in (
        ("means", gaussians.means),
        ("standard deviations", gaussians.deviations),
    ):
        rows = [[f.title, *row] for f, row in zip(model.numeric, values.T.tolist(), strict=True)]
        yield Sheet(f"The model's {title}", ["Column", *names], [*weights, *rows])
        weights = []


def _chances(about: Explanation) -> Iterator[Sheet]:
    """A mixture's are in the section on its clusters."""
    model = about.model
    if not model.discrete or (model.kind.finds_components and about.page.has_rows):
        return
    places = [(column, level) for column, level in ranked_bars(model, "").tolist()]
    words = [place for place in places if model.discrete[place[0]].feature.kind == "text"]
    shown = [*sorted(set(places) - set(words)), *words[:MOST_WORDS]]
    rows: list[list[Cell]] = [
        [bar_title(model, place), *model.discrete[place[0]].phi[:, place[1]].tolist()]
        for place in shown
    ]
    cut = f"Of {len(words):,} words, the {MOST_WORDS} that best tell the classes apart."
    header = ["Answer or word", *model.component_names]
    yield Sheet("The chance φ in each class", header, rows, cut * (len(words) > MOST_WORDS))


def _canvas(about: Explanation) -> Picture:
    page, scene = about.page, about.scene
    view: ViewName = "Plane" if page.view.shown == "Rows" else page.view.shown
    titles = {
        "Pairs": "Each pair of columns",
        "Profile": "Means and spreads on each column",
        "Surface": "The density of the model",
        "Parameters": "Correlations between the columns",
    }
    if view in titles:
        return Picture(view, titles[view])
    if not scene.dimension:
        return Picture(view, CHANCES)
    subject = "The rows and the model" if page.has_rows else "The model"
    return Picture(view, subject, as_sentence(scene.caption))
