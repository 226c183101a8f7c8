"""Marks the functions that can be slow, so that the scheduler knows when not to wait for them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

LONG = float("inf")  # The size of a search, which must not hold up shorter work.


@dataclass(frozen=True)
class Job:
    """What a function is called in the status bar, and how much work a call to it is."""

    title: str
    size: Callable[..., float]  # From its arguments, in rough arithmetic operations.


QUICK = Job("", lambda *_: 0)
_declared: dict[object, Job] = {}


def job(title: str, size: Callable[..., float] = lambda *_: LONG) -> Callable[[Function], Function]:
    def declare(function: Function) -> Function:
        _declared[function] = Job(title, size)
        return function

    return declare


def job_of(function: object) -> Job:
    return _declared.get(function, QUICK)
