"""Decides whether a computation runs now or in the background, and says how it stands."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, TypeVarTuple

from .cache import Cache, Call
from .messages import InputError

Answer = TypeVar("Answer")
Arguments = TypeVarTuple("Arguments")

FRAME = 3e6  # The largest job that is done while the window waits.


class Pending(Exception):
    """The answer is being computed elsewhere; ask again when it has arrived."""


class Scheduler:
    """Hands large jobs to `defer`, which puts their answers in the cache. Without it, it waits."""

    def __init__(
        self, cache: Cache | None = None, defer: Callable[[Call], None] | None = None
    ) -> None:
        self.cache, self._defer = cache or Cache(), defer

    def get(self, function: Callable[[*Arguments], Answer], *arguments: *Arguments) -> Answer:
        """Raises `Pending` if there is no answer yet, and `InputError` if there can be none."""
        answer: Answer = self._answer(Call(function, arguments), self._defer)
        return answer

    def now(self, function: Callable[[*Arguments], Answer], *arguments: *Arguments) -> Answer:
        """`get` for what a frame cannot be drawn without."""
        answer: Answer = self._answer(Call(function, arguments), None)
        return answer

    def _answer(self, call: Call, defer: Callable[[Call], None] | None) -> Any:
        try:
            answer = self.cache.find(call)
        except KeyError:
            if defer and call.size > FRAME:
                defer(call)
                raise Pending(call.title) from None
            self.cache.put(call, answer := call(), was_slow=False)
        if isinstance(answer, InputError):
            raise InputError(*answer.args)
        return answer


@dataclass(frozen=True)
class Outcome(Generic[Answer]):
    """A value, or why there is none: it is on its way, or it has failed."""

    value: Answer | None = None
    is_pending: bool = False
    failure: str = ""

    def shown_as(self, form: Callable[[Answer], str]) -> str:
        if self.value is None:
            return "…" if self.is_pending else "–"
        return form(self.value)


def attempt(question: Callable[[], Answer]) -> Outcome[Answer]:
    """Asking starts the work, if it has not been done."""
    try:
        return Outcome(question())
    except Pending:
        return Outcome(is_pending=True)
    except InputError as error:
        return Outcome(failure=str(error))
