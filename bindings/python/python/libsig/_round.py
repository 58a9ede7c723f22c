"""A round: the calls of one model response, from the plan to exactly one result each."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, TypeVar
from weakref import WeakKeyDictionary

from . import _native, _thread_driver
from ._batch_run import BatchRun
from ._errors import AnsweredError, BusyError
from ._history import Invocation
from ._native import ToolCall
from ._plans import Batch, GateAnswer, Outcome, PlannedCall, Step
from ._registry import View, native_view
from ._results import as_result
from ._round_options import RoundOptions, Settings
from ._types import GateAction, Verdict

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

    from ._context import Context

_Value = TypeVar("_Value")


class Round:
    """The calls of one model response, while they run. `Context.plan` and `Context.open` make one.

    Use it in a `with` block, which finishes it however the block ends. Any thread or task may use it.
    """

    def __init__(self, context: Context, view: View | None, settings: Settings, parent: Round | None = None) -> None:
        self._native: _native.Round = _native.Round(settings) if parent is None else parent._native.for_children()
        self.context = context
        self._view, self._settings, self._is_child = view, settings, parent is not None
        self._outcome: Outcome | None = None
        self._runs: dict[int, BatchRun] = {}
        # Each round of child calls, with the position of its parent call.
        self._children: WeakKeyDictionary[Round, int] = WeakKeyDictionary()
        self._escaped: list[BaseException] = []
        self._is_being_run = threading.Lock()
        self._wake_driver: Callable[[], object] | None = None

    @classmethod
    def restore(cls, snapshot: str | bytes, view: View | None, **options: Unpack[RoundOptions]) -> Round:
        """The sealed round that was saved, in any language. Its `context` takes the place of the old one."""
        return _restore(snapshot, view, Settings.of(options))

    def _begin(self, begin: Callable[[_native.Round], object]) -> Round:
        try:
            begin(self._native)
        except BaseException:
            self._give_up()
            raise
        return self

    @property
    def calls(self) -> tuple[PlannedCall, ...]:
        """The calls so far, each with its decision. For one of many, `call` is quicker."""
        return self._native.calls()

    def call(self, index: int) -> PlannedCall:
        return self._native.call(index)

    @property
    def batches(self) -> tuple[Batch, ...]:
        """The calls that run or are held, grouped by tool or source, in the order to run them."""
        return self._native.batches()

    @property
    def verdict(self) -> Verdict:
        """The guard's verdict so far: blocks and stops are known from the plan, and warnings at the finish."""
        return self._native.verdict()

    def add(self, call: ToolCall) -> int:
        """Adds the next call of a response that is still arriving, and returns its position. It may start at once."""
        return self._change(self._native.add, call)

    def seal(self) -> None:
        """Says that the response has ended."""
        self._change(self._native.seal)

    def decide(self, index: int, answer: GateAnswer | GateAction) -> None:
        """Answers for a held call. Then run the round again, unless it is still running."""
        self._change(self._native.decide, index, answer)

    def run(self) -> tuple[int, ...]:
        """Runs calls until the round is sealed and nothing more can run. Returns the positions of the held calls."""
        return _thread_driver.run(self)

    async def arun(self) -> tuple[int, ...]:
        """`run` for asyncio. Async tools become tasks of the running loop, and plain ones run on threads."""
        from . import _asyncio_driver

        return await _asyncio_driver.run(self)

    def cancel(self) -> None:
        """Starts no further call. The calls that run go on, and keep their results."""
        self._change(self._native.cancel)

    def interrupt(self, reason: str = "") -> None:
        """Starts no further call, and tells those that run to stop, as a timeout does."""
        self._change(self._native.interrupt, reason)

    def finish(self) -> Outcome:
        """Answers every call that is still open, and frees the context for the next round. It may be called again."""
        if self._outcome is None:
            outcome = self._change(self._native.finish)
            for run in list(self._runs.values()):
                run.stop()
            if not self._is_child:
                self.context.last_outcome = outcome
            self._outcome = outcome
        return self._outcome

    def snapshot(self) -> str:
        """The open round and its context, as JSON. The round goes on."""
        return self._native.snapshot()

    def suspend(self) -> str:
        """Takes a snapshot and lets go of the round, which is to go on only where it is restored."""
        snapshot = self._change(self._native.suspend)
        self.finish()
        return snapshot

    def start(self, index: int) -> None:
        """For a host that runs calls itself: this one is about to run. `AnsweredError` says that it must not."""
        self._change(self._native.start, index)

    def complete(self, index: int, result: object) -> None:
        """Gives a call its result, which is anything that a tool may return."""
        self._change(self._native.complete, index, as_result(result))

    def retry(self, index: int, failure: object) -> Invocation:
        """Records a failed attempt, and starts and returns the next. `AnsweredError` says that there must be none."""
        return self._change(self._native.retry, index, as_result(failure, "transient_error"))

    def abandon(self, index: int, reason: str) -> None:
        """Gives up on a call."""
        self._change(self._native.abandon, index, reason)

    def plan_children(self, index: int, calls: Iterable[ToolCall]) -> Round:
        """Plans calls that the running call at `index` makes, under this round's view and options."""
        children = Round(self.context, self._view, self._settings, parent=self)
        self._children[children] = index
        return children._begin(lambda native: self._change(native.plan_children, self._native, index, calls))

    def step(self) -> Step:
        """For a host that drives the round itself: what to do next. It never waits."""
        step = self._native.step()
        if step.kind == "stop" and step.batch and (run := self._runs.get(step.batch.calls[0])):
            run.stop()
        self._wake_children()
        return step

    def run_batch(self, batch: Batch) -> None:
        """Runs a batch from a step through its registered code, and ends it."""
        if run := self._claim(batch):
            run.run()
            run.ended.wait()
            self._raise_escaped()

    def end_batch(self, batch: Batch, failure: str | None = None) -> None:
        """Says that the code of a batch has returned. Its calls that have no result are abandoned."""
        self._change(self._native.end_batch, batch.calls[0], failure)

    def advance(self, seconds: float) -> None:
        """Moves the round's clock forward, so that a test need not wait for a timeout."""
        self._change(self._native.advance, seconds)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if kind is None:
            self.finish()
        else:
            self._give_up()

    def __del__(self, is_python_ending: Callable[[], bool] = sys.is_finalizing) -> None:
        # An option may have been refused before there was a round. While Python ends, imports and globals are gone.
        if hasattr(self, "_wake_driver") and self._native.is_begun() and not is_python_ending():
            self.finish()

    def __reduce__(self) -> tuple[object, ...]:
        return _restore, (self.snapshot(), self._view, self._settings)

    def _give_up(self) -> None:
        if self._native.is_begun():
            try:
                self.interrupt()
            finally:
                self.finish()

    def _change(self, change: Callable[..., _Value], *arguments: object) -> _Value:
        try:
            return change(*arguments)
        finally:
            self._wake()

    def _wake(self) -> None:
        if wake := self._wake_driver:
            wake()
        self._wake_children()

    def _wake_children(self) -> None:
        """A change to this round may have interrupted or finished them."""
        for children in self._child_rounds():
            children._wake()

    def _child_rounds(self) -> list[Round]:
        # Another thread may add one meanwhile, and `keyrefs` is the one way to copy them in a single step.
        return [children for reference in self._children.keyrefs() if (children := reference())]

    def _finish_children_of(self, calls: Sequence[int]) -> None:
        """Child calls that a tool left running must be over, or known as stray, before the next wave starts."""
        for children in self._child_rounds():
            if self._children[children] in calls:
                children._give_up()

    @contextmanager
    def _being_run(self, wake: Callable[[], object]) -> Iterator[None]:
        """`wake` is called after each change, on the thread that made it."""
        if not self._is_being_run.acquire(blocking=False):
            raise BusyError("the round is being run already")
        try:
            self._wake_driver = wake
            yield
        finally:
            self._wake_driver = None
            self._is_being_run.release()
        self._raise_escaped()

    def _start_what_may_run(self, start: Callable[[BatchRun], None]) -> Step:
        """Returns the first step that has nothing to run or to stop."""
        while (step := self.step()).batch:
            if step.kind == "run":
                run = None
                # Another thread may have finished the round since the step.
                with suppress(AnsweredError):
                    run = self._claim(step.batch)
                if run:
                    start(run)
        return step

    def _claim(self, batch: Batch) -> BatchRun | None:
        """Answers the batch at once if it has no code."""
        entry = self._view.get(self._native.tool_of(batch.calls[0])) if self._view is not None else None
        if entry is None or entry.code is None:
            self._change(self._native.refuse_batch, batch.calls[0])
            return None
        run = self._runs[batch.calls[0]] = BatchRun(self, batch, entry.code)
        return run

    def _raise_escaped(self) -> None:
        if self._escaped:
            raise self._escaped.pop(0)


def _restore(snapshot: str | bytes, view: View | None, settings: Settings) -> Round:
    from ._context import Context

    context = Context()

    def begin(native: _native.Round) -> None:
        context._native = native.restore(snapshot, native_view(view))

    return Round(context, view, settings)._begin(begin)
