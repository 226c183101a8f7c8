"""The loop over rows: cache-sized blocks, shared between the cores, open to cancelling."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from threading import current_thread
from typing import TypeVar

from .. import progress
from .arrays import Floats

Item = TypeVar("Item")
Answer = TypeVar("Answer")

# 4 MB of float64: it stays in cache, yet is enough work that threads seldom wait for the GIL.
BLOCK_CELLS = 500_000
FEWEST_BLOCK_ROWS = 1024
BLOCKS_PER_LANE = 2
MOST_LANES = 16  # Fixed, so that sums are added in the same order on any number of cores.

_POOL_NAME = "covary-rows"
_pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 8), thread_name_prefix=_POOL_NAME)


def in_parallel(work: Callable[[Item], Answer], items: Sequence[Item]) -> list[Answer]:
    """Called from within `work`, it runs on the spot, since the threads are already taken."""
    if len(items) < 2 or current_thread().name.startswith(_POOL_NAME):
        return [work(item) for item in items]
    futures = [_pool.submit(copy_context().run, work, item) for item in items]
    return [future.result() for future in futures]


def sum_over(
    work: Callable[[Item], Floats], blocks: Sequence[Item], is_small: bool = False
) -> Floats:
    """Add up `work` over blocks of rows. Small ones are not worth handing to other threads."""

    def run(lane: Sequence[Item]) -> Floats:
        total = work(lane[0])
        for block in lane[1:]:
            progress.report()
            total += work(block)
        return total

    first, *others = in_parallel(run, _lanes(blocks, is_small))
    return sum(others, first)


def sum_blocks(work: Callable[[slice], Floats], rows: int, width: int) -> Floats:
    """Add up `work` over all rows. It holds about `width` numbers per row at a time."""
    return sum_over(work, row_blocks(rows, width))


def for_each(
    work: Callable[[Item], object], blocks: Sequence[Item], is_small: bool = False
) -> None:
    def run(lane: Sequence[Item]) -> None:
        for block in lane:
            progress.report()
            work(block)

    in_parallel(run, _lanes(blocks, is_small))


def each_block(work: Callable[[slice], object], rows: int, width: int) -> None:
    for_each(work, row_blocks(rows, width))


def row_blocks(rows: int, width: int) -> list[slice]:
    size = max(FEWEST_BLOCK_ROWS, BLOCK_CELLS // max(width, 1))
    return [slice(start, start + size) for start in range(0, max(rows, 1), size)]


def _lanes(blocks: Sequence[Item], is_small: bool) -> list[Sequence[Item]]:
    progress.report()
    count = 1 if is_small else min(MOST_LANES, max(1, len(blocks) // BLOCKS_PER_LANE))
    return [blocks[lane::count] for lane in range(count)]
