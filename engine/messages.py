"""How the engine speaks to users: errors that stop work, and notes that accompany it."""

from collections.abc import Iterable, Sequence
from numbers import Real

Notes = tuple[str, ...]

OUT_OF_MEMORY = "There is not enough memory. Use fewer rows or columns, or close other programs."


class InputError(Exception):
    """The input cannot be used. The message names the cause in plain words."""


def quoted(text: str) -> str:
    """A user's text, on one line and short enough for a sentence."""
    line = " ".join(text.split())
    return f"“{line if len(line) <= 60 else line[:59] + '…'}”"


def listed(names: Iterable[str], most: int = 8) -> str:
    everything = list(names)
    shown = [quoted(name) for name in everything[:most]]
    if len(everything) > most:
        shown.append(f"{len(everything) - most:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def counted(count: float, noun: str) -> str:
    plural = noun + ("es" if noun.endswith("s") else "s")
    return f"{count:,.0f} {noun if count == 1 else plural}"


def require_among(option: str, value: object, choices: Sequence[str]) -> None:
    if value not in choices:
        raise InputError(f"{quoted(str(value))} is no {option}. Choose from {listed(choices)}.")


def require_between(option: str, value: object, least: float, most: float) -> None:
    if not (isinstance(value, Real) and least <= float(value) <= most):
        raise InputError(f"{option} is a number from {least:,.12g} to {most:,.12g}, not {value!r}.")


class Concealed(InputError):
    """What was asked for is an answer, on a page that hides its answers."""

    def __init__(self, text: str = "The answers on this page are hidden.") -> None:
        super().__init__(text)
