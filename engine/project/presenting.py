"""The controls and the section that a page shows when it is presented."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ..charts import Chart
from ..sheets import Sheet
from .explanation import Explanation
from .page import Page
from .sections import RESULTS
from .sections.section import Block, Obstacle, Section

Test = Callable[[Page], object]


@dataclass(frozen=True)
class Control:
    """Something to work a presented page with."""

    title: str
    applies: Test
    is_usual: Test = lambda _: False  # On a page that names no controls.


def _option(name: str) -> Test:
    return lambda page: page.has_rows and name in page.settings.kind.options


def _has_table(page: Page) -> bool:
    return page.table is not None


def _has_classes(page: Page) -> bool:
    return page.is_drawn or not page.settings.kind.has_one_class


def _is_lone_normal(page: Page) -> bool:
    return page.settings.kind.has_one_class


def _finds_components(page: Page) -> bool:
    return page.has_rows and page.settings.kind.finds_components


def _is_searched(page: Page) -> bool:
    return not page.stepping


# By the key that is stored, in the order in which they are shown.
CONTROLS = {
    "models": Control("Model buttons", lambda p: p.has_rows, lambda p: not p.stepping),
    "fit": Control("Fit", lambda page: page.has_rows, _has_table),
    "priors": Control("Priors bar", _has_classes, lambda p: p.is_drawn or not p.has_rows),
    "sample": Control("Sample size and Resample", lambda page: page.is_drawn, bool),
    "truth": Control("True covariance", lambda page: page.is_drawn),
    "divisor": Control("Divisor", _option("divisor"), lambda p: _is_lone_normal(p) or p.unlocked),
    "unlabelled": Control(
        "Unlabelled rows", lambda p: _has_table(p) and _option("unlabelled")(p), lambda p: p.runs_em
    ),
    "smoothing": Control("Smoothing", _option("smoothing"), _has_table),
    "shrinkage": Control(
        "Shrinkage", _option("shrinkage"), lambda page: page.settings.options.shrinkage
    ),
    "components": Control("Components and covariance", _option("components"), _is_searched),
    "noise": Control("Noise", _option("noise"), lambda page: page.settings.mixture.noise),
    "merge": Control("Merge", _finds_components, _is_searched),
    "threshold": Control("Threshold", lambda p: p.has_rows and p.settings.kind.classifies),
    "guesses": Control("Guesses about the table", _has_table),
    "parameters": Control("Parameter cards", bool),
    "transport": Control("EM’s buttons", lambda page: page.runs_em, bool),
    "tools": Control("Tools and pins", lambda p: p.unlocked or _is_lone_normal(p), bool),
    "axes": Control("Axes", lambda p: not p.is_drawn, lambda p: len(p.settings.columns) > 2),
    "views": Control("Views and layers", bool),
    "figures": Control("Line of figures", bool, lambda p: _has_table(p) and not p.stepping),
}


def named_controls(page: Page) -> tuple[str, ...]:
    """Some may apply only once another model is chosen."""
    if page.slide.controls is not None:
        return page.slide.controls
    return tuple(key for key, one in CONTROLS.items() if one.applies(page) and one.is_usual(page))


def controls_of(page: Page) -> tuple[str, ...]:
    named = named_controls(page)
    return tuple(key for key, one in CONTROLS.items() if key in named and one.applies(page))


def sections_on_offer(about: Explanation) -> list[str]:
    titles = [section.title for section in RESULTS if section.applies(about)]
    return [*titles, "Working", *["EM"] * about.page.runs_em]


def section_of(about: Explanation, tab: str = "") -> str:
    """The one that the page names or else, going by the open `tab`, its likeliest. "" is none."""
    page, offered = about.page, sections_on_offer(about)
    has_own_working = about.scene.dimension == 0 and page.settings.kind.classifies
    if page.slide.section == "" or (page.slide.section is None and has_own_working):
        return ""
    usual = ["EM"] * bool(page.stepping) + ["Working"] * _is_lone_normal(page)
    last = page.view.tab if page.view.tab not in ("Working", "EM") or not tab else None
    wanted = page.slide.section, tab, last, *usual, "Scores", "Clusters"
    return next((name for name in wanted if name in offered), None) or ""


def parts_of(section: Section, about: Explanation) -> list[str]:
    """The titles of its charts and tables, as far as they are ready."""
    return list(dict.fromkeys(filter(None, map(_title, section.blocks(about)))))


def narrowed(section: Section, part: str) -> Section:
    """With only that chart or table or, where there is no such part, all of them."""

    def write(about: Explanation) -> list[Block]:
        passed: list[Block] = []
        for block in section.blocks(about):
            if _title(block) == part:
                return [replace(block, in_window=True) if isinstance(block, Chart) else block]
            passed.append(block)
        waiting: list[Block] = [b for b in passed if isinstance(b, Obstacle) and b.is_pending]
        return waiting or passed

    return replace(section, reading="", writers=(write,))


def _title(block: Block) -> str:
    return block.title if isinstance(block, Sheet | Chart) else ""
