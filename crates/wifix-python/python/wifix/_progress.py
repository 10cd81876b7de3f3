"""The progress bar of a long call, in a terminal or a notebook."""

import sys
import threading

from tqdm import tqdm

DELAY_SECONDS = 0.5


class Bar:
    """One line, which follows the task that reported last."""

    def __init__(self) -> None:
        is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self._bar = None
        # Calls from other threads are parts of a larger job, and would write over each other.
        if is_watched and threading.current_thread() is threading.main_thread():
            layout = "{desc} {bar} {elapsed}{postfix}"
            self._bar = tqdm(
                total=1, leave=False, delay=DELAY_SECONDS, bar_format=layout, miniters=0
            )

    def show(self, task: str, done: int, total: int) -> None:
        if self._bar is not None and not self._bar.disable:
            self._bar.set_description_str(task, refresh=False)
            self._bar.set_postfix_str(f"{done}/{total}" if total else "", refresh=False)
            self._bar.n = min(done / total, 1) if total else 0
            self._bar.update(0)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
