"""How a peer is timed. `xtask` times our side by the same rule."""

import time
from collections.abc import Callable


def seconds(job: Callable[[], object]) -> float:
    """The best of up to 20 runs, as many as start within a second, and two unless one is 5 s."""
    times: list[float] = []
    while len(times) < 20 and sum(times) < (5.0 if len(times) < 2 else 1.0):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)
