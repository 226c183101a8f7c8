"""Survey exports: their extra header rows, and the columns that record how a response came in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from ...data.table import MISSING_NUMBERS, Table
from .header import Header, skipped
from .layout import TextRows
from .numbers import numbers_among

ROWS_ABOVE = 10  # Titles that may stand above the names.


@dataclass(frozen=True)
class _Service:
    """Patterns for the columns that a service adds, in lower case and without punctuation."""

    telling: str
    ordinary: str  # Other tables have these names too.

    def adds(self, key: str) -> bool:
        return bool(re.fullmatch(f"{self.telling}|{self.ordinary}", key))


_SERVICES = (
    _Service(  # Qualtrics
        "responseid|responseset|recordeddate|distributionchannel|userlanguage|durationinseconds"
        "|recipient(lastname|firstname|email)|external(data)?reference",
        "startdate|enddate|status|responsetype|ipaddress|progress|duration|finished|emailaddress"
        "|location(latitude|longitude|accuracy)|q(recaptcha|relevantid|ballotbox|totalduration).*"
        r"|q\d+(firstclick|lastclick|pagesubmit|clickcount)",
    ),
    _Service(  # SurveyMonkey
        "collectorid",
        r"respondentid|startdate|enddate|date(created|modified)|ipaddress|emailaddress"
        r"|(first|last)name|custom(data)?\d*",
    ),
    _Service(  # LimeSurvey
        "lastpage|startlanguage",
        "id|responseid|submitdate|datesubmitted|seed|token|startdate|datestarted|datestamp"
        "|datelastaction|ipaddr(ess)?|refurl|referrerurl|interviewtime|totaltime",
    ),
)
_ANY_SERVICE = re.compile("|".join(f"{one.telling}|{one.ordinary}" for one in _SERVICES))
_QUESTION_CODE = re.compile(r"Q(ID)?\d+([_.#]\w+)*")
_NO_ITEM = {"Response", "Open-Ended Response"}  # What SurveyMonkey writes below a lone question.
_DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+")
_NUMBER = re.compile(r"-?[0-9][0-9.,]*")


def bookkeeping(names: Sequence[str]) -> list[int]:
    """The places of a service's own columns. One `Status` does not make a table a survey."""
    keys = {at: key for at, key in enumerate(map(_key, names)) if _ANY_SERVICE.fullmatch(key)}
    has_questions = any(map(_QUESTION_CODE.fullmatch, names))
    places: set[int] = set()
    for service in _SERVICES:
        own = [place for place, key in keys.items() if service.adds(key)]
        is_told = any(re.fullmatch(service.telling, keys[place]) for place in own)
        if (is_told and len(own) >= 3) or (has_questions and (is_told or len(own) >= 4)):
            places.update(own)
    return sorted(places)


def with_bookkeeping(table: Table) -> Table:
    """The table with a survey service's own columns set aside."""
    names = table.names
    own = {names[place] for place in bookkeeping(names)}
    return replace(table, declared=replace(table.declared, aside=table.declared.aside | own))


def survey_header(rows: TextRows) -> Header | None:
    """The names, if the questions' wording, their items or their import IDs stand below them."""
    for top, row_of_names in enumerate(rows[:ROWS_ABOVE]):
        below = [(at, row) for at, row in enumerate(rows) if at > top and any(row)][:8]
        if len(below) < 2 or not any(row_of_names) or any(map(_NUMBER.fullmatch, row_of_names)):
            continue
        (second, wording), (third, last) = below[:2]
        names = _with_old_codes_named(row_of_names, wording)
        own = bookkeeping(names)
        if _are_import_ids(wording):
            start = second + 1
        elif _are_import_ids(last) and sum(map(bool, names)) > sum(map(bool, wording)) / 2:
            start = third + 1
        elif _is_wording(names, own, wording, [row for _, row in below[1:]]):
            start = second + 1
        elif own:
            return None
        else:
            continue
        notes = skipped(rows[:top], "above the table")
        if own and not any(_at(wording, own)):
            notes += (f"The column names are taken from rows {top + 1} and {second + 1}.",)
            return Header(_with_items(names, wording), top + 1, start, notes)
        notes += skipped(rows[top + 1 : start], "below the header")
        return Header(names, top + 1, start, notes)
    return None


def _with_old_codes_named(names: list[str], wording: list[str]) -> list[str]:
    """Qualtrics used to call its own columns V1 to V10, and name them only in the second row."""
    if names[0] != "V1" or not bookkeeping(wording):
        return names
    pairs = zip_longest(names, wording, fillvalue="")
    return [below if re.fullmatch(r"V\d+", name) else name for name, below in pairs]


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def _at(row: list[str], places: Sequence[int]) -> list[str]:
    return [row[place] for place in places if place < len(row)]


def _are_import_ids(row: list[str]) -> bool:
    return any(cell.startswith(('{"ImportId"', "{'ImportId'")) for cell in row)


def _is_wording(names: list[str], own: list[int], row: list[str], data: TextRows) -> bool:
    """Whether the row below the names is unlike the responses that follow it."""
    if own and not any(_at(row, own)):
        has_items = "" in names or not _NO_ITEM.isdisjoint(row)
        return has_items and all(any(_at(other, own)) for other in data)
    if own:
        known = [cell for cell in _at(row, own) if _ANY_SERVICE.fullmatch(_key(cell))]
        # In another language, the wording shows only by having no date.
        are_dated = all(any(map(_DATE.match, _at(other, own))) for other in data)
        return len(known) > len(own) / 2 or (
            are_dated and not any(c[:1].isdigit() for c in _at(row, own))
        )
    coded = [place for place, name in enumerate(names) if _QUESTION_CODE.fullmatch(name)]
    if len(coded) <= len(names) / 2 or numbers_among([row]):
        return False
    if any(cell.lower() in ("", *MISSING_NUMBERS) for cell in row):
        return False
    is_new = not any(a == b for other in data for a, b in zip(row, other, strict=False))
    return is_new and all(numbers_among([_at(other, coded)]) for other in data)


def _with_items(questions: list[str], items: list[str]) -> list[str]:
    """SurveyMonkey names a question once, above the first of its items."""
    names, last = [], ""
    for question, item in zip_longest(questions, items, fillvalue=""):
        last = question or last
        names.append(f"{last} - {item}" if item and item not in _NO_ITEM else question)
    return names
