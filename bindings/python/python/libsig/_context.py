"""The memory of one conversation."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from . import _native
from ._history import Effectiveness, Invocation, Pattern, Record
from ._native import ToolCall
from ._plans import Outcome
from ._registry import View, native_view
from ._results import as_result
from ._round import Round
from ._round_options import RoundOptions, Settings
from ._types import Effect, GuardOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Context:
    """The memory of one conversation: its history, statistics and guard. Rounds begin here, one at a time."""

    last_outcome: Outcome | None = None
    """The latest round's outcome, once it is finished. It is there even if an exception ended the round."""

    def __init__(
        self,
        session_id: str = "",
        task: str = "",
        *,
        guard: GuardOptions | None = None,
        tuning: dict[str, float] | None = None,
        unknown_as_read: bool = False,
    ) -> None:
        self._native = _native.Context(session_id, task, unknown_as_read, tuning, guard)

    def dispatch(self, view: View, calls: Iterable[ToolCall], **options: Unpack[RoundOptions]) -> Outcome:
        """Plans the calls of one response, runs them, and gives one result for each. A held call is cancelled."""
        round = self._new_round(view, options)
        # A `with` block would leave the round open if Ctrl-C came just before it, or at the start of its exit.
        try:
            round._native.plan(self._native, native_view(view), calls)
            round.run()
            return round.finish()
        except BaseException:
            round._give_up()
            raise

    async def adispatch(self, view: View, calls: Iterable[ToolCall], **options: Unpack[RoundOptions]) -> Outcome:
        """`dispatch` for asyncio."""
        round = self._new_round(view, options)
        try:
            round._native.plan(self._native, native_view(view), calls)
            await round.arun()
            return round.finish()
        except BaseException:
            round._give_up()
            raise

    def plan(self, view: View | None, calls: Iterable[ToolCall], **options: Unpack[RoundOptions]) -> Round:
        """Opens a round for a whole response. Without a view, every tool is taken to exist and to be freeform."""
        return self._new_round(view, options)._begin(lambda round: round.plan(self._native, native_view(view), calls))

    def open(self, view: View | None, **options: Unpack[RoundOptions]) -> Round:
        """Opens a round for a response that is still arriving: `add` each call, and then `seal` it."""
        return self._new_round(view, options)._begin(lambda round: round.open(self._native, native_view(view)))

    def _new_round(self, view: View | None, options: RoundOptions) -> Round:
        self.last_outcome = None
        return Round(self, view, Settings.of(options))

    @property
    def session_id(self) -> str:
        return self._native.session_id

    @property
    def task(self) -> str:
        return self._native.task

    @property
    def guard_options(self) -> GuardOptions:
        """A copy of the guard's options as they are now."""
        return self._native.guard_options()

    def set_guard_options(self, **options: Unpack[GuardOptions]) -> None:
        """Replaces all the guard's options, from the next round on. The guard keeps what it has counted."""
        self._native.set_guard_options(options)

    def note_user_message(self) -> None:
        """Says that the user has spoken. The guard starts afresh, also after a stop."""
        self._native.note_user_message()

    def note_compaction(self) -> None:
        """Says that the conversation was compacted, so that reading something again counts as new once."""
        self._native.note_compaction()

    def record(self, invocation: Invocation, result: object, *, effect: Effect = "unknown") -> None:
        """Records a call that ran outside any round. The guard does not see it."""
        self._native.record(invocation, as_result(result), effect)

    def history(self) -> tuple[Record, ...]:
        """The latest records, oldest first."""
        return self._native.history()

    def is_redundant(self, call: ToolCall) -> bool:
        """Whether an equal call has just succeeded, with only reads and polls run since."""
        return self._native.is_redundant(call)

    def recent_tools(self, count: int) -> list[str]:
        """The tools of the last `count` records, newest first."""
        return self._native.recent_tools(count)

    def high_performing_tools(self, count: int) -> list[str]:
        """The `count` most recent tools with a record of high quality, sorted by name."""
        return self._native.high_performing_tools(count)

    def effectiveness(self, tool: str) -> Effectiveness:
        return self._native.effectiveness(tool)

    def effectiveness_table(self) -> tuple[Effectiveness, ...]:
        """Every used tool's statistics, sorted by name."""
        return self._native.effectiveness_table()

    def set_effectiveness_table(self, rows: Iterable[Effectiveness]) -> None:
        """Replaces all statistics, as with those of an earlier session."""
        self._native.set_effectiveness_table(rows)

    def suggest_fallback(self, failed: str, view: View) -> str | None:
        """A tool of the view that has worked well, other than `failed` and those just used. Nothing is run."""
        return self._native.suggest_fallback(failed, native_view(view))

    def patterns(self) -> tuple[Pattern, ...]:
        """The patterns seen so far, the most recently seen last."""
        return self._native.patterns()

    def snapshot(self) -> str:
        """The context as JSON, with its options. While a round is open, save that round instead."""
        return self._native.snapshot()

    @classmethod
    def restore(cls, snapshot: str | bytes) -> Context:
        """The context that `snapshot` saved, in any language."""
        context = cls.__new__(cls)
        context._native = _native.Context.restore(snapshot)
        return context

    def __reduce__(self) -> tuple[object, ...]:
        attributes = {name: value for name, value in vars(self).items() if name != "_native"}
        return type(self).restore, (self.snapshot(),), attributes
