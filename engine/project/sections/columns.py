"""Which columns matter: a ranking, and stepwise selection."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ...analysis import stepwise
from ...analysis.importance import importance
from ...analysis.stepwise import Path
from ...charts import Chart, Series
from ...messages import counted, listed
from ...sheets import Cell, PValue, Share, Sheet
from .. import edits, selection
from ..explanation import Explanation
from .section import Block, Offer, Section

MOST_LISTED, MOST_BARS, MOST_TICKS = 20, 15, 12
IN_FULL = "every column and step"


def _applies(about: Explanation) -> bool:
    page = about.page
    has_choice = page.table is not None and len(selection.candidates(page)) > 1
    return has_choice and page.settings.kind.classifies


def _most(about: Explanation) -> int | None:
    return None if IN_FULL in about.page.view.requested else MOST_LISTED


def ranking(about: Explanation) -> Iterator[Block]:
    model, results = about.model, about.results
    if len(model.features) < 2:
        return
    found = results.get(importance, model)
    order = np.argsort(-found.lost, kind="stable")
    names = [model.features[place].title for place in order]
    lost, alone = found.lost[order], np.maximum(found.alone[order] / found.whole, 0)
    rows: list[list[Cell]] = [
        [name, Share(one), Share(other)]
        for name, one, other in zip(names, lost, alone, strict=True)
    ][: _most(about)]
    basis = "From the parameters as they stand, not from rows."
    if not results.is_edited:
        basis = f"From the fit to {counted(results.fit.rows, 'row')}."
    yield Sheet(
        f"What {model.kind.title} loses without each column",
        ["Column", "Lost without it", "Kept by it alone"],
        rows,
        "Shares of the separation of the classes (by Bhattacharyya distance). "
        "A column that keeps much alone but is little missed is covered by others. "
        f"{_first(len(rows), len(names))}{basis}",
    )
    places = -np.arange(min(len(names), MOST_BARS), dtype=float)
    yield Chart(
        "Separation lost without each column",
        "Separation lost (%)",
        "",
        [Series("", 100 * lost[:MOST_BARS], places, "bars")],
        _first(len(places), len(names)).strip(),
        y_ticks=list(zip(places.tolist(), names, strict=False)),
    )


def _first(shown: int, count: int) -> str:
    return f"The first {shown} of {count:,}. " * (shown < count)


def steps(about: Explanation) -> Iterator[Block]:
    page = about.page
    if page.is_imported:
        return
    path, count = selection.path(about.results), len(selection.candidates(page))
    rows: list[list[Cell]] = [
        [
            f"{number}. {'Add' if move.enters else 'Drop'} {move.feature.title}",
            *(
                [move.statistic, move.reached]
                if path.uses_wilks
                else [move.statistic, move.freedom, PValue(move.p)]
            ),
        ]
        for number, move in enumerate(path.moves[: _most(about)], 1)
    ]
    header = ["Step", "F", "Wilks' Λ"] if path.uses_wilks else ["Step", "χ²", "df", "p"]
    full = ", the most that so few rows can support" * path.is_full
    caption = (
        f"It keeps {len(path.chosen) or 'none'} of {counted(count, 'column')}{full}. "
        f"{_rule(about, path)} {_first(len(rows), len(path.moves))}{_basis(path)}"
    )
    yield Sheet("Stepwise selection", header if rows else (), rows, caption.strip())
    if path.chosen and {*path.chosen} != {feature.name for feature in page.settings.columns}:
        text = f"Use the {counted(len(path.chosen), 'selected column')}"
        yield Offer(text, partial(selection.adopted, found=path))
    if max(len(path.moves), len(page.settings.columns)) > MOST_LISTED:
        text = f"List {IN_FULL}" if _most(about) else f"List only the first {MOST_LISTED}"
        yield Offer(text, partial(edits.toggle_request, name=IN_FULL))
    if path.moves:
        yield _path_chart(path)


def _rule(about: Explanation, path: Path) -> str:
    if path.uses_wilks:
        return f"F to enter {stepwise.F_TO_ENTER}, to remove {stepwise.F_TO_REMOVE}."
    levels = f"p to enter {stepwise.P_TO_ENTER:.2f}, to remove {stepwise.P_TO_REMOVE:.2f}."
    if about.page.settings.kind.takes_categories:
        return f"Each is tested alone, as the model takes them to be independent; {levels}"
    return f"The likelihood ratio counts differences in spread as well as in means; {levels}"


def _basis(path: Path) -> str:
    if not (sizes := [move.rows for move in path.moves]):
        return ""
    rows = counted(max(sizes), "row")
    if min(sizes) < max(sizes):
        rows = f"the {min(sizes):,} to {rows} that have the columns of each step"
    return f"On {rows}. Each step picks the best of several, so its test overstates the evidence."


def _path_chart(path: Path) -> Chart:
    reached = np.array([float(path.uses_wilks), *(move.reached for move in path.moves)])
    at = np.arange(len(reached), dtype=float)
    series = [Series("", at, reached, "line and points")]
    if drops := [number for number, move in enumerate(path.moves, 1) if not move.enters]:
        series.append(Series("A column is dropped", at[drops], reached[drops], "points", 1))
    return Chart(
        "The path of the selection",
        "Step",
        "Wilks' Λ" if path.uses_wilks else "χ² so far",
        series,
        "Where the line levels off, more columns add little.",
        x_ticks=[(step, f"{step:.0f}") for step in at[:: len(at) // MOST_TICKS + 1].tolist()],
    )


def standing(about: Explanation) -> Iterator[Block]:
    """For a page whose columns were selected."""
    page = about.page
    if (made := selection.in_force(page)) is None:
        return
    text = (
        f"{counted(len(made.chosen), 'column')} of {len(made.candidates):,}, selected stepwise for "
        f"{made.kind.title}. Cross-validation selects again inside each fold."
    )
    if added := selection.added_by_hand(page, made):
        text += f" Every fold keeps what you added: {listed(f.name for f in added)}."
    yield Sheet("This page uses a selection", (), (), text)
    yield Offer(f"Go back to all {len(selection.candidates(page)):,} columns", selection.given_up)


SECTION = Section(
    "Which columns matter",
    "The more the model loses without a column, the more that column matters.",
    (standing, ranking, steps),
    _applies,
)
