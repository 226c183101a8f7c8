"""Guessing which column holds the classes."""

import re
from collections.abc import Collection

from ..messages import quoted
from ..stats.arrays import Floats
from .codes import find_missing_codes
from .table import Column, Table

MOST_CLASSES = 100
MOST_GUESSED_CLASSES = 20  # In a column whose name does not say that it is the label.

_TELLING = (
    "class|classes|label|labels|target|outcome|species|diagnosis|truth|cultivar|variety"
    "|klasse|classe|clase|especie|espèce"
)
_TELLING_NAME = re.compile(
    rf"((true|actual|ground) )?({_TELLING})( (label|name|id|code|var|variable))?"
)
_OUTCOME_NAME = re.compile(
    r"((is|has|was|did) )?(survived?|survival|survivor|alive|died|dead|death|deceased|saved"
    r"|pass|passed|fail|failed|graduated|dropout|dropped out|admit|admitted|accepted|approved"
    r"|bought|purchased|churn|churned|default|defaulted|satisfied|won|success|result|response|y)"
)
_GROUP_NAME = re.compile(r"((study|treatment) )?(group|arm)|gruppe|groupe|grupo")
# These name an ordinary category as often: "blood type", "social class".
_HINTING_NAME = re.compile(rf"kind|type|category|condition|result|.+ ({_TELLING})")


def guess_label(table: Table, taken: Collection[str] = ()) -> str | None:
    """The first rule that finds a column decides. Within a rule the last column wins."""
    taken = {*taken, *table.score_columns, *table.declared.aside}
    free = [column for column in reversed(table.columns) if column.name not in taken]
    named = [(column, in_words(column.name)) for column in free]
    last, others = free[:1], free[1:]

    def has_classes(column: Column, most: int = MOST_GUESSED_CLASSES) -> bool:
        if table.measures(column.name) and not column.is_whole:
            return False
        values = column.values(most) or ()
        if len(values) == 1 and column.levels and not table.writes_missing_as_na:
            return "NA" in column.levels.names and not column.is_numeric
        return len(values) >= 2

    def repeats(column: Column, most: int = MOST_GUESSED_CLASSES) -> bool:
        return has_classes(column, min(most, max(len(table) // 2, 2)))

    def is_lone_target(column: Column) -> bool:
        """Among many columns of 0 and 1, the last is only one more answer."""
        return _is_zero_one(column) and 2 * sum(map(_is_zero_one, others)) < len(others)

    def telling(column: Column, name: str) -> Column:
        """Before a final "survived" or "passed", a class is one of travel or of school."""
        final, final_name = named[0]
        is_outcome = _OUTCOME_NAME.fullmatch(final_name) and has_classes(final, 2)
        return final if name == "class" and is_outcome else column

    rules = (
        (c for c in free if c.name == table.declared.label and has_classes(c, MOST_CLASSES)),
        (
            telling(c, name)
            for c, name in named
            if _TELLING_NAME.fullmatch(name) and repeats(c, MOST_CLASSES)
        ),
        (c for c, name in named if _GROUP_NAME.fullmatch(name) and repeats(c)),
        (c for c in last if (is_lone_target(c) if table.measures(c.name) else has_classes(c))),
        (c for c, name in named if _HINTING_NAME.fullmatch(name) and repeats(c)),
        (c for c in free if not table.measures(c.name) and has_classes(c)),
        (
            c
            for c in last
            if has_classes(c) and any(o.is_numeric and not o.is_whole for o in others)
        ),
    )
    return next((column.name for rule in rules for column in rule), None)


def label_codes(
    column: Column, declared: tuple[float, ...] | None, counts: Floats | None = None
) -> tuple[float, ...]:
    """The column's numbers that mean "no label". A class may well be called −1, 9 or 77."""
    if not column.is_numeric:
        return ()
    if declared is not None:
        return tuple(code for code in declared if code in column.numbers)
    plain = find_missing_codes(column.numbers, counts).plain
    return tuple(code for code in plain if not -9 < code < 97)


def label_note(name: str | None) -> str:
    """How the note on a guessed label begins."""
    return f"{quoted(name or '')} is taken as the class label"


def in_words(name: str) -> str:
    """Both "TrueClass" and "true_class" give "true class"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def _is_zero_one(column: Column) -> bool:
    return column.is_whole and {float(value) for value in column.values(2) or ()} == {0, 1}
