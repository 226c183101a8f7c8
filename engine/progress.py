"""Lets whoever runs a long computation follow it and stop it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Watcher = Callable[[float | None], None]

_watcher: ContextVar[Watcher] = ContextVar("watcher", default=lambda _fraction: None)


class Cancelled(Exception):
    """Raised by a watcher to stop the computation that it watches."""


def report(fraction: float | None = None) -> None:
    """Mark a point where work may stop, with the share done if that is known."""
    _watcher.get()(fraction)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def part(index: int, count: int) -> AbstractContextManager[None]:
    """Work that reports its own progress is only this one of so many parts."""
    outer = _watcher.get()
    return watched_by(lambda done: outer(None if done is None else (index + done) / count))
