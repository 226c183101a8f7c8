"""What was assumed about a table that changes the result, each with the edit that reverses it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ..data.codes import find_missing_codes, written
from ..data.dataset import Dataset
from ..data.frequencies import find_count_column
from ..data.labels import label_codes, label_note
from ..data.limits import bounds_in
from ..data.piles import ENDS, find_piles
from ..data.roles import Feature
from ..data.row_choice import LeftOut
from ..data.table import Table
from ..jobs import job
from ..kinds.defaults import with_coded_categories
from ..messages import Notes, counted, listed, quoted
from ..models.partial import unlabelled_rows
from ..models.settings import Settings
from . import edits, readings
from .page import Page
from .results import Results

Edit = Callable[[Page], Page]
Codes = tuple[float, ...]

MOST_NAMED = 3  # Columns in one line.


@dataclass(frozen=True, eq=False)
class Guess:
    """One line about how the table is read. With two answers it is a question."""

    text: str
    answers: Mapping[str, Edit]
    repeats: tuple[str, ...] = ()  # How the notes begin that say the same.
    advice: str = ""  # For the command line, which has no buttons.

    @property
    def is_question(self) -> bool:
        return len(self.answers) > 1

    def answered(self, answer: str, page: Page) -> Page:
        """While the same columns are modelled, the page's other notes still hold."""
        new = self.answers[answer](page)
        if [f.name for f in new.settings.columns] != [f.name for f in page.settings.columns]:
            return new
        return replace(new, notes=other_notes(page.notes, [self]))


def guesses(results: Results) -> tuple[Guess, ...]:
    """A loaded model has none: it reads its columns as it was trained to."""
    page, settings = results.page, results.settings
    if page.table is None or page.is_imported:
        return ()
    roles = Settings(settings.kind, settings.label, settings.columns, rows=settings.rows)
    found = results.get(_of_table, page.table, results.chosen_cells(page.table), roles)
    uses_all = not settings.kind.classifies or settings.kind.uses_em(settings)
    # A wrong guess may be why the rows cannot be read, so the others are given without them.
    of_rows = results.available(
        lambda: results.get(_of_rows, page.table, roles, results.data, results.left_out, uses_all)
    )
    unlabelled = results.available(lambda: tuple(_unlabelled(results)))
    return (*(unlabelled or ()), *found, *(of_rows or ()), *_label(page))


def advice(results: Results) -> Notes:
    """The options that settle what the file leaves open."""
    if (table := results.page.table) is None:
        return ()
    found = (*_codes(results.chosen_cells(table), results.settings), *_piles(results.data))
    return tuple(guess.advice for guess in found if guess.advice)


def other_notes(notes: Notes, shown: Sequence[Guess]) -> Notes:
    said = tuple(start for guess in shown for start in guess.repeats)
    return tuple(note for note in notes if not note.startswith(said))


def _size(table: Table, settings: Settings, *_: object) -> float:
    return (1 + len(settings.columns)) * (1e5 + 60 * len(table))


@job("Reading the columns", lambda table, _, settings: _size(table, settings))
def _of_table(table: Table, chosen: Table, settings: Settings) -> tuple[Guess, ...]:
    of_cells = (
        guess
        for part in (_codes, _label_codes, _categories, _limits)
        for guess in part(chosen, settings)
    )
    return (*_counts(table, settings), *of_cells)


@job("Reading the columns", _size)
def _of_rows(
    table: Table | None, settings: Settings, data: Dataset, left_out: LeftOut | None, uses_all: bool
) -> tuple[Guess, ...]:
    counts = None if table is None else settings.rows.counts_in(table)
    if left_out is not None:  # The data's own counts also drop the rows with gaps.
        counts = np.where(left_out.flags, 0.0, 1.0 if counts is None else counts)
    return (*_piles(data), *_gaps(settings, replace(data, counts=counts), uses_all))


def _label(page: Page) -> Iterator[Guess]:
    """Only one that was guessed, and not one that the user chose."""
    text = label_note(page.settings.label)
    if any(note.startswith(text) for note in page.notes):
        yield Guess(f"{text}.", {"Use no label": readings.without_label}, (text,))


def _label_codes(table: Table, settings: Settings) -> Iterator[Guess]:
    if settings.label and (codes := label_codes(table[settings.label], settings.rows.label_codes)):
        text = f"In {quoted(settings.label)}, {written(codes, ' and ')} means no label"
        yield Guess(
            f"{text}.", {"Keep it as a class": partial(edits.with_rows, label_codes=())}, (text,)
        )


def _unlabelled(results: Results) -> Iterator[Guess]:
    settings = results.settings
    if "unlabelled" not in settings.kind.options or settings.label is None:
        return
    if not (count := results.get(unlabelled_rows, results.data)):
        return
    rows, verb = counted(count, "row"), "is" if count == 1 else "are"
    if settings.options.unlabelled == "use":
        ignore = partial(edits.with_options, unlabelled="ignore")
        text = f"{rows} with no label {verb} learnt from, by EM."
        yield Guess(text, {"Use only labelled rows": ignore}, (f"Also learnt from {rows}",))
    else:
        use = partial(edits.with_options, unlabelled="use")
        text = f"{rows} with no label {verb} only scored."
        yield Guess(text, {"Learn from unlabelled rows": use}, (f"{rows} without a label",))


def _counts(table: Table, settings: Settings) -> Iterator[Guess]:
    if (name := settings.rows.counts) is not None:
        text = f"{quoted(name)} is taken as the number of rows like each."
        measure = partial(edits.with_column, name=name, kind="number")
        yield Guess(text, {"Treat it as a measurement": measure}, (text,))
    elif (found := find_count_column(table)) is not None:
        name, count = found.name, partial(readings.counted_by, name=found.name)
        if found.is_plain or any(f.name == name and f.kind for f in settings.columns):
            yield Guess(
                f"Each row counts once, whatever its {quoted(name)}.", {"Count by it": count}
            )
        else:
            measure = partial(edits.with_column, name=name, kind="number")
            yield Guess(
                f"Does {quoted(name)} say how many rows are like each?",
                {"Yes, it counts rows": count, "No, it is a measurement": measure},
            )


def _codes(table: Table, settings: Settings) -> Iterator[Guess]:
    """Columns with the same codes share a line."""
    groups: defaultdict[tuple[str, Codes], dict[str, Codes]] = defaultdict(dict)
    for feature in _numeric(table, settings):
        numbers = table[feature.name].numbers
        plain, doubtful = find_missing_codes(numbers)
        in_force = plain if feature.codes is None else feature.codes
        if present := tuple(sorted(code for code in in_force if code in numbers)):
            groups["missing", present][feature.name] = in_force
        if others := tuple(sorted({*plain, *doubtful} - {*in_force})):
            groups["open" if feature.codes is None else "kept", others][feature.name] = in_force
    everywhere = {c for columns in groups.values() for codes in columns.values() for c in codes}
    for (state, codes), columns in groups.items():
        names, which = listed(columns, MOST_NAMED), written(codes, " and ")
        as_missing = _changing({n: {"codes": (*old, *codes)} for n, old in columns.items()})
        as_numbers = _changing(
            {n: {"codes": tuple(c for c in old if c not in codes)} for n, old in columns.items()}
        )
        if state == "missing":
            said = tuple(f"In {quoted(name)}, {which} means no answer" for name in columns)
            text = f"In {names}, {which} means no answer."
            yield Guess(text, {"Keep it as a number": as_numbers}, said)
        elif state == "kept":
            text = f"In {names}, {which} is kept as a number."
            yield Guess(text, {"Treat it as no answer": as_missing})
        else:
            yield Guess(
                f"In {names}, does {which} mean no answer?",
                {"Yes, no answer": as_missing, "No, it is a number": as_numbers},
                advice=f"In {names}, {which} is kept as a number. If it means no answer, give "
                f"--missing-codes={written(sorted({*everywhere, *codes}), ',')}.",
            )


def _categories(table: Table, settings: Settings) -> Iterator[Guess]:
    if not settings.kind.takes_categories:
        return
    numeric = _numeric(table, settings)
    if coded := [f.name for f in numeric if f.kind == "category"]:
        yield Guess(
            f"Read as categories: {listed(coded, MOST_NAMED)}.",
            {"Read as numbers": _changing({name: {"kind": "number"} for name in coded})},
            ("Read as categories",),
        )
    unmarked = tuple(replace(f, kind=None) for f in numeric if f.kind == "number")
    marked = with_coded_categories(table, replace(settings, columns=unmarked))[0].columns
    if kept := [f.name for f in marked if f.kind == "category"]:
        yield Guess(
            f"Read as numbers, though not bell-shaped: {listed(kept, MOST_NAMED)}.",
            {"Read as categories": _changing({name: {"kind": "category"} for name in kept})},
        )


def _limits(table: Table, settings: Settings) -> Iterator[Guess]:
    numeric = [f for f in _numeric(table, settings) if len(table[f.name].strays)]
    rows = {f.name: bounds_in(table[f.name]).rows for f in numeric}
    for are_read in (True, False):
        if not (
            names := [f.name for f in numeric if f.reads_limits == are_read and len(rows[f.name])]
        ):
            continue
        sample = quoted(str(table[names[0]].cells[int(rows[names[0]][0])]))
        count = sum(len(rows[name]) for name in names)
        cells = f"{count:,} cells such as {sample} are" if count > 1 else f"{sample} is"
        start = f"In {listed(names, MOST_NAMED)}, {cells}"
        turn = partial(readings.with_limits, names=names, are_read=not are_read)
        if are_read:
            yield Guess(f"{start} censored.", {"Treat as gaps": turn}, _censoring_notes(names))
        else:
            yield Guess(f"{start} missing.", {"Use as limits": turn})


def _piles(data: Dataset) -> Iterator[Guess]:
    piles = find_piles(data)
    for end in ENDS:
        turn = partial(readings.with_ends_censored, end=end)
        if names := [f.name for f in data.numeric if getattr(f, end) is not None]:
            yield Guess(
                f"In {listed(names, MOST_NAMED)}, the cells at the {end} are censored.",
                {"Take them as exact": partial(turn, names=names, on=False)},
                _censoring_notes(names),
            )
        if found := {pile.name: pile.cells for pile in piles if pile.end == end}:
            cells = counted(sum(found.values()), "cell")
            text = f"In {listed(found, MOST_NAMED)}, {cells} pile up at the {end}."
            yield Guess(
                text,
                {"Censor them": partial(turn, names=list(found), on=True)},
                advice=f"{text} If the true values may lie beyond it, name the column in --{end}.",
            )


def _gaps(settings: Settings, data: Dataset, uses_all: bool) -> Iterator[Guess]:
    missing, has_gap = settings.rows.missing, data.has_gap
    if missing != "drop" and not data.discrete:  # A row with no number is never used.
        has_gap = has_gap & ~np.isnan(data.x).all(axis=0)
    if missing != "drop" and not uses_all:  # Nor is one with no label.
        has_gap = has_gap & (data.y >= 0)
    if not (count := data.total(has_gap)):
        return
    rows, verb = counted(count, "row"), "is" if count == 1 else "are"
    if missing == "use" or (missing == "complete" and settings.kind.takes_categories):
        drop = partial(edits.with_rows, missing="drop")
        yield Guess(
            f"{rows} with gaps {verb} used.", {"Drop them": drop}, (f"{rows} with a gap used",)
        )
    else:
        use = partial(edits.with_rows, missing="use")
        said = (f"{rows} with a gap left out",)
        yield Guess(f"{rows} with gaps {verb} left out.", {"Use them": use}, said)


def _numeric(table: Table, settings: Settings) -> list[Feature]:
    return [f for f in settings.columns if f.name in table and table[f.name].is_numeric]


def _censoring_notes(names: Sequence[str]) -> tuple[str, ...]:
    return tuple(f"{quoted(name)} is censored" for name in names)


def _changing(changes: Mapping[str, Mapping[str, Any]]) -> Edit:
    return partial(readings.with_each, changes=changes)
