"""One turn of a peer: a warm-up, and then timed calls."""

import gc
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

WARM_UP_SHARE = 0.2


def busy_ns() -> dict[int, int]:
    """How long each thread of this process has run, where Linux tells."""
    busy = {}
    for path in Path("/proc/self/task").glob("*/schedstat"):
        with suppress(OSError):  # it has ended
            busy[int(path.parent.name)] = int(path.read_text().split()[0])
    return busy


def confine(thread: int, cores: set[int]) -> None:
    with suppress(ProcessLookupError):
        os.sched_setaffinity(thread, cores)


@contextmanager
def spread_over_cores(since: dict[int, int], threads: int) -> Iterator[None]:
    """The busiest threads get a core each, as Kernelscope's do. With cores to spare, none needs to share."""
    now = busy_ns()
    with ExitStack() as undo:
        if now and len(cores := os.sched_getaffinity(0)) == threads:
            busiest = sorted(now, key=lambda thread: since.get(thread, 0) - now[thread])
            for thread, core in zip(busiest, cores, strict=False):
                undo.callback(confine, thread, cores)
                confine(thread, {core})
        yield


def calls_until(run: Callable[[], object], deadline: float) -> list[float]:
    times: list[float] = []
    while (start := time.perf_counter()) < deadline or not times:
        run()
        times.append(1000 * (time.perf_counter() - start))
    return times


@contextmanager
def no_collection() -> Iterator[None]:
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def sample(run: Callable[[], object], seconds: float, threads: int) -> list[float]:
    """Milliseconds of each call. A first call that outlasts the turn is the only sample."""
    before, start = busy_ns(), time.perf_counter()
    with no_collection():
        warm_up = calls_until(run, start + WARM_UP_SHARE * seconds)
        if warm_up[0] > 1000 * seconds:
            return warm_up
        with spread_over_cores(before, threads):
            return calls_until(run, start + seconds)
