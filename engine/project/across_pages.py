"""One table of the models of all the pages that rest on the same rows."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from hashlib import sha1
from typing import NamedTuple

import numpy as np

from ..data.dataset import Dataset
from ..jobs import job
from ..messages import InputError, counted, quoted
from ..scheduler import Outcome, Scheduler, attempt
from ..sheets import Cell, Share, Sheet
from . import edits
from .assessment import Assessment
from .page import Page, Project
from .results import Results

LONGEST_TITLE = 24


class Rows(NamedTuple):
    """The rows that a page uses. Equal digests mean the same rows, and the same labels."""

    size: int
    used: bytes = b""
    labels: bytes = b""
    has_unlabelled: bool = False


class Figures(NamedTuple):
    """Two of a page's figures, and all that must match for them to be set beside another's."""

    cells: tuple[Cell, Cell]
    basis: str  # What they rest on, in words.
    terms: dict[str, Hashable]  # Under what is said of a page that differs in it.


def has_relatives(project: Project) -> bool:
    """Whether another page has the open one's rows, or began with them."""
    page = project.page
    names = [other.table.name for other in project.pages if other.table is not None]
    if page.table is not None:
        return names.count(page.table.name) > 1
    return page.is_drawn and sum(other.source == page.source for other in project.pages) > 1


def compared(project: Project, scheduler: Scheduler | None = None) -> Sheet:
    """Those on the rows of the open page, whose way of validating is used for them all."""
    scheduler, own = scheduler or Scheduler(), project.page
    rows = _rows(Results(own, scheduler))
    remarks: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    judged: dict[int, Assessment] = {}
    for number, page in enumerate(project.pages, 1):
        if why := _difference(page, own, rows, scheduler):
            remarks["Left out:", why].append(number)
        else:
            judged[number] = Assessment(Results(_validated_like(page, own), scheduler))
    header, caption = ["Page"], []
    lines: list[list[Cell]] = [
        [f"{n} {_title(one.page)}{_model(one)}"] for n, one in judged.items()
    ]
    for noun, titles, ask in _FIGURES:
        if ask is _validated and not any(map(_classifies_a_table, judged.values())):
            continue
        found = {number: attempt(partial(ask, one)) for number, one in judged.items()}
        candidates = found[project.current + 1], *found.values()
        standard = next((one.value for one in candidates if one.value), None)
        header += titles
        for line, (number, outcome) in zip(lines, found.items(), strict=True):
            cells, why = _beside(outcome, standard)
            line.extend(cells)
            if why:
                remarks[f"No {noun} for", why].append(number)
        if standard:
            caption.append(standard.basis)
    for number, one in judged.items():
        if _classifies_a_table(one) and one.chosen_again:
            remarks["Chosen from the data:", one.chosen_again].append(number)
    caption += [f"{start} {_pages(numbers)}. {why}" for (start, why), numbers in remarks.items()]
    return Sheet(
        f"Pages on the same {counted(rows.size, 'row')}", header, lines, "\n".join(caption)
    )


def _difference(page: Page, own: Page, rows: Rows, scheduler: Scheduler) -> str:
    """Why a page does not rest on the same rows; empty if it does."""
    if page.slide.hides_answers and page is not own:
        return "Its answers are hidden."
    if not page.has_rows:
        return "There is no data."
    if page.table is None:
        return "" if page.source == own.source else "The rows are another drawn sample."
    if page.table is not own.table:
        if own.table is not None and page.table.name == own.table.name:
            return "The table was edited, or read in another way."
        return "The rows are from another table."
    outcome = attempt(partial(_rows, Results(page, scheduler)))
    if (other := outcome.value) and other.used != rows.used:
        return f"Other rows are used ({other.size:,}), by a filter, an exclusion, counts or gaps."
    return outcome.failure


def _rows(results: Results) -> Rows:
    return Rows(results.size) if results.page.is_drawn else results.get(_digested, results.data)


@job("Comparing", lambda data: 30 * len(data))
def _digested(data: Dataset) -> Rows:
    counts = np.ones(len(data)) if data.counts is None else data.counts.astype(float)
    used, labels = (sha1(one.tobytes()).digest() for one in (counts, data.y.astype(np.int32)))
    return Rows(round(counts.sum()), used, labels, bool(data.total(data.y < 0)))


def _validated_like(page: Page, own: Page) -> Page:
    """Never on the training rows, which would favour the model with the most parameters."""
    if page.table is None:
        return page
    method = Assessment(Results(own)).method
    method = "folds" if method == "training" else method
    return edits.with_source(page, validation=method, test=own.test)


def _classifies_a_table(one: Assessment) -> bool:
    return one.page.table is not None and one.settings.kind.classifies


def _validated(one: Assessment) -> Figures:
    if not _classifies_a_table(one):
        raise InputError("The model predicts no label.")
    if one.results.is_edited and one.method != "test":
        raise InputError("Parameters that were edited, stepped or loaded need a test file.")
    found, label = one.performance(one.settings.kind), one.settings.label or ""
    name = quoted(one.page.heading(label).name)
    return Figures(
        (Share(found.accuracy), found.log_loss),
        f"Accuracy and log loss of {name}: {one.method_title}, {found.rows_in_words}.",
        {
            "The reject level differs.": one.settings.decision.reject,
            "The label is another.": label,
            "Other rows are labelled.": (_rows(one.results).labels, found.tried),
        },
    )


def _likelihood(one: Assessment) -> Figures:
    fit, settings, rows = one.as_fit(), one.settings, _rows(one.results)
    features, is_joint = fit.model.features, settings.kind.classifies
    takes_unlabelled = "unlabelled" in settings.kind.options and rows.has_unlabelled
    used = rows.labels, takes_unlabelled and settings.options.unlabelled != "ignore"
    about = counted(len(features), "column") + " and the label" * is_joint
    return Figures(
        (fit.log_likelihood, "–" if one.results.is_edited else fit.bic),
        f"Log-likelihood and BIC of {about}: {counted(fit.rows, 'row')}. A lower BIC is better.",
        {
            "The columns differ.": frozenset(feature.name for feature in features),
            "The columns are transformed or read in another way.": frozenset(
                replace(feature, heading=None, measured=None) for feature in features
            ),
            "The label counts in a classifier's only.": is_joint,
            "The label is another.": is_joint and settings.label,
            "The fit rests on other rows.": (fit.rows, is_joint and used),
        },
    )


_FIGURES = (
    ("accuracy", ("Accuracy", "Log loss"), _validated),
    ("log-likelihood", ("Log-lik.", "BIC"), _likelihood),
)


def _beside(outcome: Outcome[Figures], standard: Figures | None) -> tuple[Iterable[Cell], str]:
    """The cells to show, and why they are dashes if they are."""
    if outcome.value is None or standard is None:
        return [outcome.shown_as(str)] * 2, outcome.failure
    terms = outcome.value.terms
    why = next((why for why, term in standard.terms.items() if terms[why] != term), "")
    return ("–", "–") if why else outcome.value.cells, why


def _title(page: Page) -> str:
    title = page.title
    short = title if len(title) <= LONGEST_TITLE else f"{title[: LONGEST_TITLE - 1].rstrip()}…"
    return short and f"{short}: "


def _model(one: Assessment) -> str:
    results, kind = one.results, one.settings.kind
    model = results.available(results.require_model) if kind.finds_components else None
    found = f" of {len(model.gaussians)}" if model else ""
    found += f", {model.family.code}" if model and model.numeric else ""
    state = " (loaded)" if one.page.is_imported else " (edited)" * results.is_edited
    return kind.title + found + (" (stepped)" if one.page.stepping else state)


def _pages(numbers: Sequence[int]) -> str:
    *others, last = map(str, numbers)
    return f"pages {', '.join(others)} and {last}" if others else f"page {last}"
