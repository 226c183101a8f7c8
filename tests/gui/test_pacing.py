"""In a drag the canvas follows each move, and the figures beside it take turns."""

import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from engine import progress
from engine.jobs import job
from engine.sheets import formatted
from gui import pacer, store
from gui.observer import StoreObserver


@pytest.fixture
def clock(monkeypatch):
    """Time stands still until a test moves it, and the pointer never seems to rest."""
    now = [0.0]
    monkeypatch.setattr(pacer, "perf_counter", lambda: now[0])
    monkeypatch.setattr(store, "REST_MS", 600_000)
    return now


def card_is_current(user):
    return user.window.side.parameters.cards[0].means[0].text() == formatted(user.held.means[0, 0])


def begin(user):
    user.press(start := user.mean("A"))
    for step in (10, 20):
        user.move(start + QPoint(step, 0))
    return start


def test_the_handle_follows_each_move_and_the_cards_each_sweep(user, clock):
    start = begin(user)
    assert (user.mean("A") - start).toTuple() == pytest.approx((20, 0), abs=1)
    assert not card_is_current(user)
    clock[0] += 0.11
    user.move(start + QPoint(30, 0))
    assert card_is_current(user)
    user.move(start + QPoint(40, 0))
    assert not card_is_current(user)
    user.release(start + QPoint(40, 0))
    assert card_is_current(user)


def test_all_catches_up_when_the_pointer_rests(user):
    start = begin(user)
    user.settle()
    assert user.store.in_gesture
    assert card_is_current(user)
    assert not user.plot.state.is_moving
    user.release(start)


def test_slow_views_take_their_turns_in_different_frames(user, clock):
    start, turns = begin(user), []

    def slow():
        clock[0] += 0.002
        turns.append(user.page)

    for _ in range(3):
        StoreObserver(user.store, user.window.canvas, slow)
    clock[0] += 0.11
    for step in range(30, 36):
        user.move(start + QPoint(step, 0))
    assert len(turns) == len(set(map(id, turns))) == 3
    user.release(start)


def test_work_for_a_view_that_waits_its_turn_goes_on_until_it_is_not_wanted(user, clock):
    wanted, done = [True], threading.Event()

    @job("Waiting", lambda: 1e9)
    def wait():
        while not done.wait(0.005):
            progress.report()

    def ask():
        if wanted:
            user.store.results.available(lambda: user.store.results.get(wait))

    def is_running():
        return any(task.title == "Waiting" for task in user.store.worker.tasks.values())

    StoreObserver(user.store, user.window.canvas, ask)
    user.store.refresh()
    user.wait_until(is_running)
    start = begin(user)
    for step in range(30, 36):
        clock[0] += 0.06
        user.move(start + QPoint(step, 0))
        assert is_running()
    wanted.clear()
    clock[0] += 0.11
    user.move(start + QPoint(40, 0))
    assert not is_running()
    done.set()
    user.release(start)


def test_a_frame_drawn_in_haste_looks_like_one_at_rest(user, clock):
    def pixels():
        image = user.plot.grab().toImage()
        return np.frombuffer(image.constBits(), np.uint8).astype(int)

    start = begin(user)
    assert user.plot.state.is_moving
    hasty = pixels()
    user.store.refresh()
    differences = np.abs(hasty - pixels())
    assert 0 < differences.mean() < 0.5
    assert (differences > 100).mean() < 0.001
    user.release(start)
