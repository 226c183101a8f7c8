"""Answers remembered by the function and arguments that gave them.

Because an answer is found only through its inputs, a stale one can never be shown.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field, is_dataclass
from typing import Any

import numpy as np
import polars as pl

from .jobs import job_of
from .messages import InputError

MOST_IDLE_BYTES = 128 * 2**20
MOST_HELD_BYTES = 2**30
LEAST_BYTES = 64 * 2**10  # What even a small answer is taken to hold, in Python's own objects.
MOST_IDLE_QUICK = 6  # Of one function: each frame of a drag leaves some behind.
SAMPLED = 16  # Items, that stand for all those of a long tuple.


@dataclass(frozen=True)
class Call:
    """A function with its arguments, which must be hashable."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    def __hash__(self) -> int:
        """Of a long tuple, such as a wide table's columns, a few items tell enough."""
        return hash((self.function, *map(_sampled, self.arguments)))

    @property
    def title(self) -> str:
        return job_of(self.function).title

    @property
    def size(self) -> float:
        return job_of(self.function).size(*self.arguments)

    def __call__(self) -> Any:
        """The answer, or the error that explains why there is none."""
        try:
            return self.function(*self.arguments)
        except InputError as error:
            return InputError(*error.args)  # A traceback would keep the work's arrays alive.


@dataclass
class _Entry:
    """An answer, with the round that last used it and its bytes if it was slow to compute."""

    answer: Any
    used: int
    weight: int
    holders: set[object] = field(default_factory=set)


class Cache:
    """Keeps all that is in use, and of the rest the most recent, up to a size in bytes."""

    def __init__(self, most_idle_bytes: int = MOST_IDLE_BYTES) -> None:
        self._entries: dict[Call, _Entry] = {}
        self._round, self._most_idle_bytes = 0, most_idle_bytes
        self._holders: list[object] = []  # The latest last.

    def find(self, call: Call) -> Any:
        """Raises KeyError if the call has not been made."""
        entry = self._entries[call]
        entry.used = self._round
        return entry.answer

    def put(self, call: Call, answer: Any, was_slow: bool = True) -> None:
        weight = 0
        if was_slow:
            seen: set[int] = set()
            _bytes_in(call.arguments, seen)  # What it shares with its arguments is theirs.
            weight = max(_bytes_in([answer], seen), LEAST_BYTES)
        self._entries[call] = _Entry(answer, self._round, weight)

    def copy(self) -> "Cache":
        twin = Cache()
        twin._entries = {call: _Entry(e.answer, 0, e.weight) for call, e in self._entries.items()}
        return twin

    def forget(self, unwanted: Callable[[Any], bool]) -> None:
        self._entries = {call: e for call, e in self._entries.items() if not unwanted(e.answer)}

    def hold(self, holder: object, most_bytes: int = MOST_HELD_BYTES) -> None:
        """Keep what is now in use, in place of what it held. Past the limit the oldest go."""
        self.release_all_but([other for other in self._holders if other != holder])
        self._holders.append(holder)
        for entry in self._entries.values():
            if entry.used >= self._round - 1:
                entry.holders.add(holder)
        while sum(e.weight for e in self._entries.values() if e.holders) > most_bytes:
            self.release_all_but(self._holders[1:])

    def release_all_but(self, holders: Container[object]) -> None:
        self._holders = [holder for holder in self._holders if holder in holders]
        for entry in self._entries.values():
            if entry.holders:
                entry.holders.intersection_update(self._holders)

    def next_round(self) -> None:
        """Drop the oldest unused answers, and any that were derived from those."""
        self._round += 1
        quick: defaultdict[object, int] = defaultdict(int)
        kept: list[tuple[Call, _Entry]] = []
        dropped: list[tuple[Call, _Entry]] = []
        room = self._most_idle_bytes
        idle = [
            (c, e) for c, e in self._entries.items() if e.used < self._round - 1 and not e.holders
        ]
        for call, entry in sorted(idle, key=lambda item: -item[1].used):
            quick[call.function] += not entry.weight
            fits = entry.weight <= room if entry.weight else quick[call.function] <= MOST_IDLE_QUICK
            room -= entry.weight * fits
            (kept if fits else dropped).append((call, entry))
        while dropped:
            gone = {id(e.answer) for _, e in dropped if is_dataclass(e.answer)}
            for call, _ in dropped:
                del self._entries[call]
            dropped = [item for item in kept if not gone.isdisjoint(map(id, item[0].arguments))]
            kept = [item for item in kept if gone.isdisjoint(map(id, item[0].arguments))]


def _sampled(value: Any) -> Any:
    is_long = isinstance(value, tuple) and len(value) > 16 * SAMPLED
    return value[:: len(value) // SAMPLED] if is_long else value


def _bytes_in(values: Iterable[object], seen: set[int]) -> int:
    """Of the arrays that can be reached from `values`, apart from those already `seen`."""
    total = 0
    for value in values:
        if id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, np.ndarray):
            total += value.nbytes
        elif isinstance(value, pl.Series):
            total += int(value.estimated_size())
        elif isinstance(value, tuple | list) and value and not isinstance(value[0], str):
            some = _sampled(value)
            total += _bytes_in(some, seen) * len(value) // len(some)
        elif is_dataclass(value):
            total += _bytes_in(list(vars(value).values()), seen)
    return total
