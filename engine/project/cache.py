"""Answers remembered by the function and arguments that gave them.

Because an answer is found only through its inputs, a stale one can never be shown.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

from engine.messages import InputError


class Pending(Exception):
    """The answer is being computed elsewhere; ask again when it has arrived."""


@dataclass(frozen=True)
class Job:
    function: Callable[..., Any]
    arguments: tuple[Hashable, ...]
    title: str = field(default="", compare=False)
    keep: int = field(default=2, compare=False)  # How many of its kind to hold while unused.
    is_long: bool = field(default=False, compare=False)  # Must not hold up the short ones.

    def __call__(self) -> Any:
        """The answer, or the error that explains why there is none."""
        try:
            return self.function(*self.arguments)
        except InputError as error:
            return InputError(*error.args)  # A traceback would keep the work's arrays alive.


class Cache:
    def __init__(self) -> None:
        self._entries: dict[Job, list[Any]] = {}  # The answer, and the round that last used it.
        self._round = 0

    def find(self, job: Job) -> Any:
        """Raises KeyError if the job has not been done."""
        entry = self._entries[job]
        entry[1] = self._round
        return entry[0]

    def put(self, job: Job, answer: Any) -> None:
        self._entries[job] = [answer, self._round]

    def copy(self) -> "Cache":
        twin = Cache()
        twin._entries = {job: [entry[0], 0] for job, entry in self._entries.items()}
        return twin

    def forget(self, unwanted: Callable[[Any], bool]) -> None:
        self._entries = {job: e for job, e in self._entries.items() if not unwanted(e[0])}

    def next_round(self) -> None:
        """Drop the oldest unused answers, and any that were derived from those."""
        self._round += 1
        seen: defaultdict[object, int] = defaultdict(int)
        idle: list[tuple[Job, Any]] = []
        dropped: list[tuple[Job, Any]] = []
        for job, (answer, used) in sorted(self._entries.items(), key=lambda item: -item[1][1]):
            seen[job.function] += 1
            if used < self._round - 1:
                (dropped if seen[job.function] > job.keep else idle).append((job, answer))
        while dropped:
            gone = {
                id(answer) for _, answer in dropped if not isinstance(answer, int | float | tuple)
            }
            for job, _ in dropped:
                del self._entries[job]
            dropped = [pair for pair in idle if not gone.isdisjoint(map(id, pair[0].arguments))]
            idle = [pair for pair in idle if gone.isdisjoint(map(id, pair[0].arguments))]
