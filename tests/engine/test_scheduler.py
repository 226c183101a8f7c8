from dataclasses import dataclass

import numpy as np
import pytest

from engine.cache import MOST_IDLE_QUICK, Cache, Call
from engine.jobs import job
from engine.kinds.mixture import MIXTURE
from engine.messages import InputError
from engine.project import edits
from engine.project.assessment import Assessment
from engine.project.results import Results
from engine.scheduler import Outcome, Scheduler, attempt
from engine.stats.blocks import in_parallel
from tests.helpers import table_of


@dataclass(eq=False)
class Block:
    values: np.ndarray


@job("Filling", lambda size, *_: size)
def filled(size, _tag=None):
    if size == 13_000_000:
        raise InputError("Unlucky.")
    return Block(np.zeros(size, np.uint8))


def is_kept(cache, call):
    try:
        return cache.copy().find(call) is not None
    except KeyError:
        return False


def test_pending_and_failed_are_distinct():
    waiting = []
    scheduler = Scheduler(defer=waiting.append)
    assert len(scheduler.get(filled, 10).values) == 10
    assert attempt(lambda: scheduler.get(filled, 13_000_000)) == Outcome(is_pending=True)
    scheduler.cache.put(waiting[0], waiting[0]())
    assert attempt(lambda: scheduler.get(filled, 13_000_000)) == Outcome(failure="Unlucky.")
    assert [call.title for call in waiting] == ["Filling"]


def test_the_cache_is_bounded_in_bytes_and_keeps_what_is_in_use():
    cache, calls = Cache(most_idle_bytes=2_500_000), [Call(filled, (10**6, n)) for n in range(8)]
    for call in calls:
        cache.put(call, call())
        cache.find(calls[0])
        cache.next_round()
    assert [n for n, call in enumerate(calls) if is_kept(cache, call)] == [0, 5, 6, 7]


def test_hundreds_of_small_fits_that_share_their_rows_are_all_kept():
    cache, rows = Cache(), filled(50_000_000)
    calls = [Call(filled, (n, rows)) for n in range(500)]
    for call in calls:
        cache.put(call, Block(rows.values))
    for _ in range(3):
        cache.next_round()
    assert all(is_kept(cache, call) for call in calls)


def test_the_cache_lets_go_of_old_answers_and_of_what_came_from_them():
    cache, old = Cache(), filled(1)
    derived = Call(id, (old,))
    cache.put(Call(filled, (0,)), old, was_slow=False)
    cache.put(derived, "derived")
    for number in range(1, MOST_IDLE_QUICK + 3):
        cache.next_round()
        cache.put(Call(filled, (number,)), filled(1), was_slow=False)
    with pytest.raises(KeyError):
        cache.find(derived)


def test_parallel_work_can_be_nested():
    def row(first):
        return in_parallel(lambda second: first * second, range(20))

    assert in_parallel(row, range(20)) == np.outer(range(20), range(20)).tolist()


def test_a_running_fit_stays_wanted_while_an_edit_is_being_scored(random):
    small = edits.with_mixture(
        edits.from_table(table_of(random.normal(size=(50, 2)))), components=(2, 2)
    )
    large = edits.with_source(small, table=table_of(random.normal(size=(400_000, 2))))
    page, cache, wanted = edits.with_parameters(large, Results(small).model), Cache(), []
    MIXTURE.chooser(Results(page, Scheduler(cache))).rows(None)
    standing = Assessment(Results(page, Scheduler(cache, wanted.append))).standing()
    assert standing == ("Edited", "Log-likelihood … (…)")
    assert {call.function.__name__ for call in wanted} == {"_sampled", "row_log_likelihood"}
