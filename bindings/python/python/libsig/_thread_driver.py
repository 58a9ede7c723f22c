"""The driver that waits with threads. The library decides what runs and when; a driver starts it, and waits."""

from __future__ import annotations

import queue
import threading
from contextlib import suppress
from typing import TYPE_CHECKING

from ._batch_run import BatchRun, start_thread

if TYPE_CHECKING:
    from ._round import Round


def run(round: Round) -> tuple[int, ...]:
    changes: queue.SimpleQueue[None] = queue.SimpleQueue()

    def drive() -> tuple[int, ...]:
        while (step := round._start_what_may_run(_start)).kind == "wait":
            with suppress(queue.Empty):
                changes.get(timeout=step.limit and min(step.limit, threading.TIMEOUT_MAX))
        return step.held

    with round._being_run(lambda: changes.put(None)):
        try:
            return drive()
        except BaseException:
            # The calls that run get their grace period, unless Ctrl-C comes again.
            round.interrupt()
            drive()
            raise


def _start(run: BatchRun) -> None:
    if run.needs_thread:
        start_thread(run.run)
    else:
        run.run()
