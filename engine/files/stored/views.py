"""How a page is shown, to and from its stored form."""

from ...data.headings import Heading
from ...project.slide import Slide
from ...project.view import FigureStyle, ProfileLook, Style, View
from . import schema


def stored_view(view: View) -> schema.View:
    look = view.profile
    return schema.View(
        view.axes,
        view.columns,
        tuple(sorted(view.hidden)),
        tuple(schema.Style(style.name, style.slot, style.colour) for style in view.styles),
        view.box,
        view.tab,
        tuple(schema.Heading(h.column, h.name, h.unit) for h in view.headings),
        view.shown,
        view.slice_row,
        view.pairs,
        schema.Profile(look.standardised, look.by_separation, look.rows),
        tuple(
            schema.Figure(
                f.plot, f.title, f.x_title, f.y_title, f.legend, f.size, f.unit, f.dpi, f.greyscale
            )
            for f in view.figures
        ),
        conditional=view.conditional,
        angle=view.angle,
        correlations_of=view.correlations_of,
        overlays=tuple(sorted(view.overlays)),
        requested=tuple(sorted(view.requested)),
    )


def loaded_view(view: schema.View) -> View:
    look = view.profile
    return View(
        view.axes,
        view.columns,
        frozenset(view.hidden),
        tuple(Style(style.name, style.slot, style.colour) for style in view.styles),
        view.box,
        view.tab,
        tuple(Heading(h.column, h.name, h.unit) for h in view.headings),
        view.shown,
        view.slice_row,
        view.pairs,
        ProfileLook(look.standardised, look.by_separation, look.rows),
        tuple(
            FigureStyle(
                f.plot, f.title, f.x_title, f.y_title, f.legend, f.size, f.unit, f.dpi, f.greyscale
            )
            for f in view.figures
        ),
        conditional=view.conditional,
        angle=view.angle,
        correlations_of=view.correlations_of,
        overlays=frozenset(view.overlays),
        requested=frozenset(view.requested),
    )


def stored_slide(slide: Slide) -> schema.Slide:
    return schema.Slide(slide.controls, slide.section, slide.part, slide.hides_answers)


def loaded_slide(slide: schema.Slide) -> Slide:
    return Slide(slide.controls, slide.section, slide.part, slide.hides_answers)
