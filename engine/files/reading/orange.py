"""Orange's headers, which give each column a type and a role."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...data.table import Declared
from .header import Header, tidy_name
from .layout import TextRows

_TYPES = {"c", "continuous", "d", "discrete", "s", "string", "text", "t", "time"}
_FLAGS = {"c", "class", "m", "meta", "i", "ignore", "w", "weight"}
_PREFIXED = re.compile(r"([cmiw][CDST]?|[CDST][cmiw]?)#(\w.*)")


def orange_header(rows: TextRows) -> Header | None:
    """Three rows: names, types and flags. The type of a category may be a list of its values."""
    if len(rows) < 4:
        return None
    names = rows[0]
    types, flags = ((row + [""] * len(names))[: len(names)] for row in rows[1:3])
    words = [[word for word in re.split(r"(?<!\\) ", cell) if word] for cell in flags]
    if not all(cell in _TYPES or not cell or " " in cell for cell in types):
        return None
    if not all(word in _FLAGS or "=" in word for cell in words for word in cell):
        return None
    typed = [place for place, cell in enumerate(types) if cell in _TYPES]
    recurs = all(any(row[at : at + 1] == [types[at]] for row in rows[3:]) for at in typed)
    if recurs and "class" not in flags:  # Then these letters are data.
        return None
    letters = [
        ("D" if " " in kind else "S" if kind == "text" else kind[:1].upper())
        + "".join(word[0] for word in cell if word in _FLAGS)
        for kind, cell in zip(types, words, strict=True)
    ]
    return Header(names, 1, 3, (), _declared(names, letters))


def without_prefixes(header: Header, file_name: str) -> Header:
    """The header in one row: `C#length`, `mS#name`, `cD#kind`."""
    found = [_PREFIXED.fullmatch(name) for name in header.names]
    if sum(map(bool, found)) < (1 if file_name.lower().endswith(".tab") else 2):
        return header
    names = [one[2] if one else name for one, name in zip(found, header.names, strict=True)]
    letters = [one[1] if one else "" for one in found]
    return replace(header, names=names, declared=_declared(names, letters))


def _declared(names: Sequence[str], letters: Sequence[str]) -> Declared:
    """Capitals are types (Continuous, Discrete, String, Time), and small letters are flags."""

    def having(wanted: str) -> tuple[str, ...]:
        pairs = zip(names, letters, strict=True)
        return tuple(tidy_name(name) for name, own in pairs if set(own) & set(wanted))

    label = next((name for name in having("c") if name not in having("C")), None)
    return Declared(label, frozenset(having("cmiwST")) - {label}, frozenset(having("D")))
