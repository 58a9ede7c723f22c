"""One batch, on its way through its tool or source."""

# A tool is the host's code, and may raise anything.
# ruff: noqa: BLE001

from __future__ import annotations

import contextvars
import inspect
import logging
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from ._errors import AnsweredError
from ._job import Job
from ._plans import Batch
from ._results import ToolResult, describe

if TYPE_CHECKING:
    import asyncio

    from ._round import Round

_NO_ANSWER = object()
_logger = logging.getLogger("libsig")


def start_thread(function: Callable[..., object], *arguments: object) -> None:
    """The thread is a daemon, so that a tool which was given up cannot keep the program from ending."""
    run = contextvars.copy_context().run
    threading.Thread(target=run, args=(function, *arguments), name="libsig", daemon=True).start()


class BatchRun:
    """Runs a batch's code and tells the round what came of it. Whatever the code does, the batch is ended."""

    def __init__(self, round: Round, batch: Batch, code: Callable[[Any], object]) -> None:
        calls, self.needs_thread = round._native.claim_batch(batch.calls[0])
        self.code = code
        self.ended = threading.Event()
        self._round, self._batch = round, batch
        self._jobs = [Job(round, index, invocation, batch.ordered) for index, invocation in calls]
        self._task: asyncio.Task[Any] | None = None
        self._is_stopped = False

    def run(self, loop: asyncio.AbstractEventLoop | None = None) -> None:
        """Calls the code on this thread. An awaitable goes to `loop`, or else to a thread with a loop of its own."""
        try:
            answer = self.code(self._jobs if self._batch.source else self._jobs[0])
        except BaseException as error:
            return self._end(None, error)
        if not inspect.isawaitable(answer):
            return self._end(answer, None)

        # It is slow to import, and a host with only plain tools never needs it.
        import asyncio

        if loop is None or loop.is_closed():
            start_thread(asyncio.run, self._await(answer))
        else:
            asyncio.run_coroutine_threadsafe(self._await(answer), loop)

    async def _await(self, awaitable: Awaitable[object]) -> None:
        import asyncio

        self._task = asyncio.current_task()
        if self._is_stopped:
            self._cancel_task()
        try:
            answer = await awaitable
        except asyncio.CancelledError:
            # A request that was only dropped may still be running, so the call gets no answer.
            self._end(_NO_ANSWER, None)
        except BaseException as error:
            self._end(None, error)
        else:
            self._end(answer, None)

    def stop(self) -> None:
        """Cancels async code, once. Plain code learns of it from `Job.is_cancelled`."""
        if not self._is_stopped:
            self._is_stopped = True
            self._cancel_task()

    def _cancel_task(self) -> None:
        if self._task is not None:
            # If its loop has been closed meanwhile, it has ended.
            with suppress(RuntimeError):
                self._task.get_loop().call_soon_threadsafe(self._task.cancel)

    def _end(self, answer: object, error: BaseException | None) -> None:
        round = self._round
        try:
            round._finish_children_of(self._batch.calls)
            round.end_batch(self._batch, self._give(answer, error))
        except BaseException as escaped:
            # A KeyboardInterrupt or a SystemExit. Whoever runs the round raises it, once the other calls have stopped.
            round._escaped.append(escaped)
            round.interrupt()
            round.end_batch(self._batch)
        finally:
            round._runs.pop(self._batch.calls[0], None)
            self.ended.set()

    def _give(self, answer: object, error: BaseException | None) -> str | None:
        """Completes a single tool's call. Returns why the batch failed, if it did."""
        if error is not None and not isinstance(error, Exception):
            raise error
        if error is not None:
            _logger.info("%s raised an exception", self._batch.source or self._jobs[0].tool, exc_info=error)
        if self._batch.source or answer is _NO_ANSWER:
            return None if error is None else describe(error)
        try:
            self._jobs[0].complete(answer if error is None else ToolResult(describe(error), "error"))
        except AnsweredError:
            # The call has been given up by now, or the tool has completed it.
            return None
        except Exception as unusable:
            return describe(unusable)
        return None
