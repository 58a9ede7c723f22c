"""The driver that waits with asyncio. It is the loop of `_thread_driver`, with tasks."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from ._batch_run import BatchRun, start_thread
from ._functions import is_async

if TYPE_CHECKING:
    from ._round import Round


async def run(round: Round) -> tuple[int, ...]:
    loop, changed = asyncio.get_running_loop(), asyncio.Event()

    def wake() -> None:
        # If the loop has been closed, nobody waits.
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(changed.set)

    def start(run: BatchRun) -> None:
        if is_async(run.code):
            run.run(loop)
        else:
            start_thread(run.run, loop)

    async def drive() -> tuple[int, ...]:
        while (step := round._start_what_may_run(start)).kind == "wait":
            timer = None if step.limit is None else loop.call_later(step.limit, changed.set)
            try:
                await changed.wait()
            finally:
                changed.clear()
                if timer is not None:
                    timer.cancel()
        return step.held

    with round._being_run(wake):
        try:
            return await drive()
        except (asyncio.CancelledError, KeyboardInterrupt, SystemExit, Exception):
            # The calls that run get their grace period, unless this task is cancelled again.
            round.interrupt()
            await drive()
            raise
