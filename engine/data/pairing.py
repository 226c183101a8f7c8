"""Finding a model's columns in a table that names them differently."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ..messages import InputError, Notes, listed, quoted
from .table import Table

# A hyphen at either end is a sign, as in CD4-, and a mark between digits is part of a number.
_SPACING = re.compile(r"(?:[\s_.]|(?<=.)-(?=.))+")


def name_key(name: str) -> str:
    """The same for names that differ only in case and spacing."""
    words = _SPACING.sub(" ", unicodedata.normalize("NFKC", name).casefold())
    return re.sub(r"(?<!\d) | (?!\d)", "", words)


@dataclass(frozen=True, eq=False)
class Pairing:
    """The table's column for each wanted name, and why any that had a likeness was not paired."""

    pairs: dict[str, str]
    doubts: dict[str, str]

    @staticmethod
    def of(wanted: Sequence[str], names: Sequence[str]) -> "Pairing":
        exact = set(wanted) & set(names)
        pairs, doubts = {name: name for name in exact}, {}
        if not (lacking := [name for name in wanted if name not in exact]):
            return Pairing(pairs, {})
        alike = defaultdict(list)
        for name in names:
            if name not in exact:
                alike[name_key(name)].append(name)
        claims = Counter(map(name_key, lacking))
        for name in lacking:
            found = alike[key := name_key(name)]
            if len(found) > 1:
                doubts[name] = f"{listed(found)} could each be the model's {quoted(name)}"
            elif found and claims[key] > 1:
                rivals = listed(other for other in lacking if name_key(other) == key)
                doubts[name] = f"{quoted(found[0])} could be any of the model's {rivals}"
            elif found:
                pairs[name] = found[0]
        return Pairing(pairs, doubts)

    @property
    def problem(self) -> str:
        causes = "; ".join(dict.fromkeys(self.doubts.values()))
        return causes and f"{causes}: the names differ only in case or spacing."


def pairing_note(pairs: Mapping[str, str]) -> Notes:
    changed = [f"{quoted(own)} as {quoted(name)}" for name, own in pairs.items() if own != name]
    more = f" and {len(changed) - 8:,} more" * (len(changed) > 8)
    return (f"Columns are read under the model's names: {', '.join(changed[:8])}{more}.",) * bool(
        changed
    )


def paired(table: Table, pairs: Mapping[str, str]) -> Table:
    """With these columns under the model's names. One that loses its name gets a prefix."""
    if not (note := pairing_note(pairs)):
        return table
    if repeated := [own for own, uses in Counter(pairs.values()).items() if uses > 1]:
        raise InputError(f"{listed(repeated)} can stand for only one of the model's columns.")
    names = {own: name for name, own in pairs.items()}
    for own in set(pairs) & set(table.names) - set(names):
        name = own
        while name in table or name in names.values():
            name = f"input_{name}"
        names[own] = name
    columns = (replace(c, name=names[c.name]) if c.name in names else c for c in table.columns)
    return replace(table, columns=tuple(columns), notes=table.notes + note)


def matched(table: Table, wanted: Sequence[str]) -> tuple[Table, Notes]:
    """Paired by case and spacing alone, where there is nobody to ask."""
    pairing = Pairing.of(wanted, table.names)
    if pairing.problem:
        raise InputError(f"{pairing.problem} Give the right column the model's exact name.")
    table.require([name for name in wanted if name not in pairing.pairs])
    return paired(table, pairing.pairs), pairing_note(pairing.pairs)
