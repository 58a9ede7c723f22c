"""What the adapters share: their options, and a guard that follows a framework's own record of a conversation.

An adapter saves nothing. It reads the framework's messages as rounds. While a run goes on, its guard stays in memory.
After a checkpoint the messages are new objects, and a new guard is made by playing them again.
"""

from __future__ import annotations

import hashlib
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any, Literal

from ._errors import InvalidArgumentError
from ._native import Guard
from ._plans import Ruling
from ._types import AdapterOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._types import Effect, GuardOptions

# Past this many conversations, the guard that was used longest ago is dropped. It is made again if it is needed.
MOST_CONVERSATIONS = 1024

# Parallel tools run in threads, and each asks about the same round. No host's code runs under this lock.
_LOCK = threading.Lock()


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Goes around the imports of a framework."""
    try:
        yield
    except ImportError as error:
        advice = f"This adapter needs its framework: pip install 'libsig[{extra}]' ({error})"
        raise ImportError(advice, name=error.name) from error


def as_text(value: object) -> str:
    """Text as it is, and any other value as JSON."""
    # Every framework brings pydantic. It is imported late, so that a missing framework is what gets reported.
    from pydantic_core import to_json

    if isinstance(value, str):
        return value
    try:
        text: str = to_json(value, bytes_mode="base64", fallback=repr).decode()
    except ValueError:  # It holds itself, or a lone surrogate.
        return repr(value)
    return text


@dataclass(frozen=True)
class Call:
    id: str | None
    tool: str
    arguments: object


@dataclass(frozen=True)
class Result:
    call_id: str | None
    text: str
    status: Literal["ok", "error", "refused", "cancelled"] = "ok"
    # Images and other parts that are not text.
    media: Sequence[object] = ()

    def state(self) -> bytes | None:
        """A digest of the media. As text, their data could be masked like a random id, and so hide progress."""
        return hashlib.sha256(as_text(self.media).encode()).digest() if self.media else None


@dataclass(frozen=True)
class Round:
    # The framework's own object for the model's response. A conversation is known by it.
    response: object
    calls: Sequence[Call]
    results: Sequence[Result] = ()
    time: float | None = None

    def answers(self) -> Iterator[tuple[int, int]]:
        """The positions of each call and of its result. Calls that share an id take its results in order."""
        waiting: dict[str, list[int]] = {}
        for position, call in enumerate(self.calls):
            waiting.setdefault(call.id or "", []).append(position)
        for result_position, result in enumerate(self.results):
            if positions := waiting.get(result.call_id or ""):
                yield positions.pop(0), result_position


@dataclass(frozen=True)
class Outcome:
    """What to do before the next request to the model."""

    # By the position of the result that each goes with, in the newest round.
    notices: Mapping[int, str] = field(default_factory=dict)
    # After a stop: the run's last words.
    message_for_user: str | None = None


def _by_tool(option: str, given: object) -> dict[str, Any]:
    if not isinstance(given, Mapping | None):
        raise InvalidArgumentError(f"{option} must be a dict by the tool's name, not {type(given).__name__}")
    return dict(given or {})


class Settings:
    """The keywords of an adapter. A bad one raises here, and not in the middle of a run."""

    def __init__(
        self,
        effects: Mapping[str, Effect] | None = None,
        ignored_arguments: Mapping[str, Sequence[str]] | None = None,
        **options: Unpack[GuardOptions],
    ) -> None:
        if unknown := sorted(options.keys() - AdapterOptions.__optional_keys__):
            known = ", ".join(AdapterOptions.__annotations__)
            raise InvalidArgumentError(f"LoopGuard has no option {unknown[0]!r}. It has {known}")
        self._effects = _by_tool("effects", effects)
        self._ignored_arguments = _by_tool("ignored_arguments", ignored_arguments)
        self._blank_guard = Guard(**options).snapshot()
        for tool in {*self._effects, *self._ignored_arguments}:
            try:
                self.new_guard().check(tool, "{}", **self.of_tool(tool))
            except (TypeError, ValueError) as error:
                raise InvalidArgumentError(f"invalid effects or ignored_arguments for {tool!r}: {error}") from error

    def new_guard(self) -> Guard:
        return Guard.restore(self._blank_guard)

    def of_tool(self, tool: str) -> dict[str, Any]:
        return {
            "effect": self._effects.get(tool, "unknown"),
            "ignored_arguments": self._ignored_arguments.get(tool, ()),
        }


class Conversation:
    """One guard, and what it said of the newest round."""

    def __init__(self, settings: Settings, past: Iterable[Round] = (), summary: object = None) -> None:
        """`past` has the rounds since the user spoke, oldest first. `summary` names the latest compaction."""
        self._settings = settings
        self._guard = settings.new_guard()
        self._summary = summary
        self._rounds = 0
        self._time: float | None = None
        self._calls: Sequence[Call] = ()
        self._rulings: list[Ruling | None] = []
        self._stop: Ruling | None = None
        for earlier in past:
            self.begin(earlier)
            if self._ran_a_refused_call(earlier):
                # The guard of that time knew more, such as how long a poll had waited. Do not hold it against the run.
                self._guard.note_user_message()
                self.begin(earlier)
            self.end(earlier)

    @property
    def message_for_user(self) -> str | None:
        return self._stop.message_for_user if self._stop else None

    def begin(self, round: Round) -> None:
        """Checks all the calls of a new response."""
        self._rounds += 1
        self._calls, self._time = round.calls, round.time
        self._rulings = [self._check(position) for position in range(len(round.calls))]
        self._stop = next((ruling for ruling in self._rulings if ruling and ruling.verdict == "stop"), None)
        if self._stop:
            # None of the calls has started, so the stop can refuse them all.
            self._rulings = [ruling or self._stop for ruling in self._rulings]

    def ruling(self, call: Call) -> Ruling | None:
        """Why a call of the newest round must not run."""
        position = self._position(call)
        return None if position is None else self._rulings[position]

    def observe(self, call: Call, result: Result) -> str | None:
        """Takes in one result of the newest round, and gives its notice."""
        position = self._position(call)
        return None if position is None else self._observe(position, result)

    def end(self, round: Round) -> Outcome:
        """Takes in the results of the newest round. One that was taken in before gets the same notice."""
        notices = {}
        for position, result_position in round.answers():
            if notice := self._observe(position, round.results[result_position]):
                notices[result_position] = notice
        return Outcome(notices, self.message_for_user)

    def note_summary(self, summary: object) -> None:
        if summary not in (None, self._summary):
            self._summary = summary
            self._guard.note_compaction()

    def is_at(self, round: Round, earlier: Round | None) -> bool:
        """Whether this is the guard's newest round. A cache may give one object for several responses."""
        if earlier:
            return self._calls == round.calls and earlier.response is not round.response
        # Only a round that has been answered can have lost those before it, to a trimmed history.
        return self._calls == round.calls and (self._rounds == 1 or bool(round.results))

    def _position(self, call: Call) -> int | None:
        if call in self._calls:
            return self._calls.index(call)
        # Another hook may have changed the arguments.
        return next((position for position, own in enumerate(self._calls) if own.id == call.id), None)

    def _ran_a_refused_call(self, round: Round) -> bool:
        answers = ((self._rulings[call], round.results[result]) for call, result in round.answers())
        return any(ruling and result.status == "ok" and ruling.message not in result.text for ruling, result in answers)

    def _check(self, position: int) -> Ruling | None:
        call = self._calls[position]
        with suppress(ValueError):  # A call past the guard's limits is left alone.
            return self._guard.check(call.tool, as_text(call.arguments), **self._keywords(position))
        return None

    def _observe(self, position: int, result: Result) -> str | None:
        if self._rulings[position]:
            # It stays a refusal even if the framework answered it otherwise, so that such a loop is stopped too.
            return None
        call = self._calls[position]
        with suppress(ValueError):  # As in `_check`.
            return self._guard.observe(
                call.tool,
                as_text(call.arguments),
                result.text,
                status=result.status,
                state=result.state(),
                **self._keywords(position),
            )
        return None

    def _keywords(self, position: int) -> dict[str, Any]:
        # Providers repeat ids and leave them out, so calls and responses are named by counting.
        names = {"id": str(position), "response": str(self._rounds), "time": self._time}
        return names | self._settings.of_tool(self._calls[position].tool)


class Conversations:
    """The guards of the conversations that are in memory, each under its newest response.

    The methods take the rounds since the user last spoke, newest first, and read only as many as they need.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        # By `id`, because the frameworks' messages cannot be hashed. An entry goes when its response does.
        self._by_response: dict[int, tuple[weakref.ref[object], Conversation]] = {}

    def __reduce__(self) -> tuple[type[Conversations], tuple[Settings]]:
        # An agent may be copied or pickled to deploy it. The copy makes its guards again from the messages.
        return Conversations, (self._settings,)

    def ruling(self, rounds: Iterable[Round], call: Call, summary: object = None) -> Ruling | None:
        """For before a call runs."""
        with _LOCK:
            found = self._find(rounds, summary)
            return found[0].ruling(call) if found else None

    def observe(self, rounds: Iterable[Round], call: Call, result: Result) -> str | None:
        """For after a call has run."""
        with _LOCK:
            found = self._find(rounds)
            return found[0].observe(call, result) if found else None

    def outcome(self, rounds: Iterable[Round], summary: object = None) -> Outcome:
        """For before a request to the model."""
        with _LOCK:
            found = self._find(rounds, summary)
            if not found:
                return Outcome()
            conversation, newest = found
            outcome = conversation.end(newest)
            conversation.note_summary(summary)
            return outcome

    def _find(self, rounds: Iterable[Round], summary: object = None) -> tuple[Conversation, Round] | None:
        """The conversation with its newest round checked, and that round."""
        unseen: list[Round] = []
        for round, earlier in pairwise(chain(rounds, [None])):
            assert round
            unseen.append(round)
            # It is taken out, so that a fork from this point gets a guard of its own.
            _, conversation = self._by_response.pop(id(round.response), (None, None))
            if conversation and conversation.is_at(round, earlier):
                for done, following in pairwise(reversed(unseen)):
                    conversation.end(done)
                    conversation.note_summary(summary)
                    conversation.begin(following)
                break
        else:
            if not unseen:
                return None
            conversation = Conversation(self._settings, reversed(unseen[1:]), summary)
            conversation.begin(unseen[0])
        self._keep(unseen[0].response, conversation)
        return conversation, unseen[0]

    def _keep(self, response: object, conversation: Conversation) -> None:
        entries, key = self._by_response, id(response)
        entries[key] = (weakref.ref(response, lambda _: entries.pop(key, None)), conversation)
        if len(entries) > MOST_CONVERSATIONS:
            # The garbage collector may remove an entry at any moment, so the keys are copied in one step.
            entries.pop(next(iter(entries.copy())), None)
