"""What every framework's host shares: a scripted model, some tools, and a record of what they saw."""

import asyncio
import itertools
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import pydantic

import libsig


class Call(NamedTuple):
    tool: str
    arguments: dict | str
    id: str | None = None


class Seen(NamedTuple):
    """One item of a request to the model. Its kind is "user", "assistant", "call" or "result"."""

    kind: str
    text: str
    id: str | None = None


class Report(pydantic.BaseModel):
    files: list[str]


LS = Call("ls", {"path": "src"})
DEPLOY = Call("deploy", {"target": "staging"})


def forever(*calls):
    """A loop. It ends at last, so that a guard that misses it fails a test and does not hang it."""
    return [list(calls)] * 20 + ["I gave up."]


def ladder(call, output):
    """The warning, the first block and the stop that a bare guard gives a loop of this call."""
    guard, warnings, rulings = libsig.Guard(), [], []
    while not rulings or rulings[-1].verdict != "stop":
        if ruling := guard.check(call.tool, call.arguments):
            rulings.append(ruling)
        elif notice := guard.observe(call.tool, call.arguments, output):
            warnings.append(notice)
    return warnings[0], rulings[0], rulings[-1]


WARNING, BLOCK, STOP = ladder(LS, "main.py")
LAST_WORDS = STOP.message_for_user


@dataclass
class World:
    # For each prompt, the model's responses: a list of calls, or its answer.
    scripts: dict
    requests: dict = field(default_factory=lambda: defaultdict(list))
    ran: list = field(default_factory=list)
    ids: itertools.count = field(default_factory=itertools.count)

    def respond(self, seen):
        prompt = next(item.text for item in reversed(seen) if item.kind == "user" and item.text in self.scripts)
        self.requests[prompt].append(seen)
        step = self.scripts[prompt][len(self.requests[prompt]) - 1]
        if isinstance(step, str):
            return step
        return [call._replace(id=f"call_{next(self.ids)}") if call.id is None else call for call in step]

    def news(self, prompt):
        """For each request, the text that came after the model's last call."""
        after_calls = (
            itertools.takewhile(lambda item: item.kind != "call", seen[::-1]) for seen in self.requests[prompt]
        )
        return ["\n".join(item.text for item in items) for items in after_calls]

    def tools(self, picture):
        """`picture` puts an image's bytes into the framework's own type."""

        def ls(path: str, reason: str = "") -> str:
            """Lists a folder."""
            self.ran.append("ls")
            return "main.py"

        def edit(text: str) -> str:
            """Changes a file."""
            self.ran.append("edit")
            return "ok"

        def deploy(target: str) -> str:
            """Needs approval."""
            self.ran.append("deploy")
            return "The target is locked."

        def mail(to: str) -> str:
            """Sends a mail."""
            self.ran.append("mail")
            return f"Sent to {to}: " + ["apple", "birch", "cedar", "daisy"][self.ran.count("mail") % 4]

        def broken() -> str:
            """Raises."""
            self.ran.append("broken")
            raise OSError("the disk is full")

        def as_dict() -> dict:
            """Returns a dict."""
            self.ran.append("as_dict")
            return {"files": ["main.py"], "size": 1.5}

        def as_model() -> Report:
            """Returns a pydantic model."""
            self.ran.append("as_model")
            return Report(files=["main.py"])

        def screenshot(moving: bool):
            """Returns an image."""
            self.ran.append("screenshot")
            return picture(b"\x89PNG" + bytes(range(200)) + bytes([len(self.ran) if moving else 0]))

        return [ls, edit, deploy, mail, broken, as_dict, as_model, screenshot]


class Host:
    """One agent in one framework. At each approval it is saved, built anew with a new guard, and restored."""

    def __init__(self, world, options=None, *, guarded=True, mode="async", approves=True, **agent_keywords):
        self.world, self.mode, self.approves, self.agent_keywords = world, mode, approves, agent_keywords
        self.new_guards = lambda: [self.LoopGuard(**options or {})] if guarded else []
        self.approvals = 0
        self.streamed = []
        self.open()
        self.build()

    def say(self, prompt, chat="chat"):
        """Gives the last message that the user gets."""
        return self.say_sync(prompt, chat) if self.mode == "sync" else asyncio.run(self.say_async(prompt, chat))


def assert_each_call_is_answered_once(seen):
    waiting = []
    for previous, item in itertools.pairwise(seen):
        if item.kind == "result":
            waiting.remove(item.id)
            continue
        assert not waiting or item.kind == previous.kind == "call"
        if item.kind == "call":
            waiting.append(item.id)
    assert not waiting
