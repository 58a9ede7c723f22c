"""A started call, as its tool or source sees it."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ._history import Invocation
from ._native import ToolCall
from ._plans import Outcome

if TYPE_CHECKING:
    from ._round import Round


class Job:
    """A started call. Any thread may use it."""

    def __init__(self, round: Round, index: int, invocation: Invocation, is_ordered: bool) -> None:
        self._round = round
        self.index = index
        """The call's position in its round."""
        self.invocation = invocation
        """The call's first attempt."""
        self.is_ordered = is_ordered
        """The call may change things, so it must end before the next of its batch starts."""

    @property
    def tool(self) -> str:
        return self.invocation.tool

    @cached_property
    def arguments(self) -> Any:
        """The arguments as Python data. A freeform tool reads `invocation.arguments_text` instead."""
        return self.invocation.arguments

    @property
    def user(self) -> Any:
        """The `user` of the round's options."""
        return self._round._settings.user

    @property
    def is_cancelled(self) -> bool:
        """Whether the call should stop: it has timed out, or its round was cancelled or interrupted."""
        return self._round._native.is_cancelled(self.index)

    def complete(self, result: object) -> None:
        """Gives the call its result. It is for a source: a tool returns its result."""
        self._round.complete(self.index, result)

    def retry(self, failure: object) -> Invocation:
        """See `Round.retry`."""
        return self._round.retry(self.index, failure)

    def dispatch_children(self, calls: Iterable[ToolCall]) -> Outcome:
        """Runs calls that this one makes, under the round's view and options. The guard does not see them."""
        with self._round.plan_children(self.index, calls) as children:
            children.run()
        return children.finish()

    async def adispatch_children(self, calls: Iterable[ToolCall]) -> Outcome:
        """`dispatch_children` for an async tool."""
        with self._round.plan_children(self.index, calls) as children:
            await children.arun()
        return children.finish()
