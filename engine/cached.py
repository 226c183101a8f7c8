"""`cached_property` without the lock that it has before Python 3.12.

That lock is shared by all instances, so a worker computing one would make the window wait.
"""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property
else:

    class cached_property:
        """Computes an attribute once for each instance. Two threads may both compute it."""

        def __init__(self, compute):
            self._compute, self.__doc__ = compute, compute.__doc__

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            return vars(instance).setdefault(self._compute.__name__, self._compute(instance))


def forget(instance: object) -> None:
    """Drop all that its cached properties hold."""
    for name in list(vars(instance)):
        if isinstance(getattr(type(instance), name, None), cached_property):
            vars(instance).pop(name, None)


__all__ = ["cached_property", "forget"]
