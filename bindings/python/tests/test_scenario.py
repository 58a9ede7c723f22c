"""The shared scenario. The top of scenario.txt describes its commands, and every language must print the same."""

import asyncio
import json
import math
import re
from dataclasses import replace
from pathlib import Path

import pytest

import libsig
from libsig import Format, GateAnswer, ToolCall, ToolResult

SCENARIO = Path(__file__).parents[3] / "tests/scenario"
HOUR = 3600


def seconds(hours):
    return int(hours) * HOUR or None


def hours(seconds):
    return math.ceil((seconds or 0) / HOUR)


def compact(data):
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def gate_answer(action, text):
    return GateAnswer(action, reason=text) if action == "refuse" else GateAnswer(action, arguments=text or None)


class Player:
    """Each command is a method, with `do_` before its name."""

    def __init__(self, is_async):
        self.is_async = is_async
        self.lines = []
        self.registry, self.context, self.guard = libsig.Registry(), libsig.Context(), libsig.Guard()
        self.view = self.round = self.outcome = None
        self.declarations, self.calls = [], []
        self.replies, self.answers, self.new_texts, self.handed_out = {}, {}, {}, {}
        self.prints_events = False
        self.hooks = {"gate": self.gate, "rewriter": self.rewrite, "observer": self.observe}
        self.options = self.hooks

    def play(self, script):
        for line in script.splitlines():
            if line and not line.startswith("#"):
                command, *fields = (field.strip() for field in line.split("|"))
                try:
                    getattr(self, f"do_{command}")(*fields)
                except libsig.Error as error:
                    self.print("failed", "_".join(re.findall("[A-Z][a-z]+", type(error).__name__)[:-1]).lower())

    def print(self, *items):
        self.lines.append(" ".join(str(int(it) if isinstance(it, bool) else it) for it in items if it is not None))

    def take(self, queue):
        taken, queue[:] = list(queue), []
        return taken

    def tool(self, job):
        return self.replies[job.tool]

    def source(self, jobs):
        for job in jobs:
            reply = self.replies[job.tool]
            if reply.status == "stop":
                return
            if reply.status == "fail":
                raise ConnectionError(reply.text)
            job.complete(reply)

    def gate(self, call):
        action, text = self.answers.get(call.id, ("allow", ""))
        if action == "fail":
            raise RuntimeError("the gate fails")
        return gate_answer(action, text)

    def rewrite(self, call, result):
        if self.new_texts.get(call.id) == "":
            raise RuntimeError("the rewriter fails")
        return self.new_texts.get(call.id, result)

    def observe(self, event):
        if self.prints_events:
            details = event.result and event.result.status, event.ruling and event.ruling.verdict
            self.print(
                "event", event.kind, event.index, event.call.id, *details, "(timed out)" if event.timed_out else None
            )

    def do_say(self, text):
        self.print("==", text)

    def do_signature(self, tool, arguments):
        canonical = libsig.canonical(arguments)
        self.print("signature", f"{libsig.compute_signature(tool, arguments):016x}", canonical)

    def do_declare(self, name, effect, access, schema):
        self.declarations.append(libsig.Declaration(name, f"Does {name}.", schema, effect=effect, access=access))

    def do_timeout(self, time):
        self.declarations[-1] = replace(self.declarations[-1], timeout=seconds(time))

    def do_tool(self):
        self.registry.register(*self.take(self.declarations), self.tool)

    def do_source(self, name):
        self.registry.register_source(name, self.take(self.declarations), self.source)

    def do_unregister(self, name):
        self.registry.unregister(name)

    def do_view(self, mode, deny):
        self.view = self.registry.view(mode=mode, deny=[deny])
        self.print("view", *self.view)

    def do_reply(self, tool, status, text):
        self.replies[tool] = ToolResult(text, status)

    def do_rate(self, tool, confidence, relevance, finding):
        metadata = libsig.Metadata(float(confidence), float(relevance), finding=finding)
        self.replies[tool] = replace(self.replies[tool], metadata=metadata)

    def do_call(self, id, tool, arguments):
        self.calls.append(ToolCall(tool, arguments, id=id))

    def do_parse(self, format, response):
        for call in Format(format).parse_calls(response):
            self.print("call", call.id, call.name, call.arguments)
            self.calls.append(call)

    def do_tools(self, format):
        rendered = Format(format).render_tools(self.view)
        self.print("tools", compact(rendered.tools))
        for tool in rendered.omitted:
            self.print("omitted", tool)

    def do_results(self, format):
        self.print("results", compact(Format(format).render_results(self.outcome)))

    def do_dispatch(self):
        arguments = self.view, self.take(self.calls)
        if self.is_async:
            self.print_outcome(asyncio.run(self.context.adispatch(*arguments, **self.options)))
        else:
            self.print_outcome(self.context.dispatch(*arguments, **self.options))

    def print_outcome(self, outcome):
        self.outcome = outcome
        for index, (call, result) in enumerate(zip(outcome.calls, outcome.results, strict=True)):
            detail = result.text if result.status in ("ok", "error") else call.refusal
            self.print("result", index, result.status, detail, "(shared)" if result.from_cache else None)
        self.print("verdict", outcome.verdict)

    def do_rulings(self):
        for ruling in self.outcome.rulings:
            self.print("ruling", ruling.call, ruling.verdict)
        self.print("notice", self.outcome.notice is not None)

    def do_text(self, index):
        self.print("text", self.outcome.results[int(index)].text)

    def do_plan(self):
        self.round = self.context.plan(self.view, self.take(self.calls), **self.options)
        self.do_calls()

    def do_calls(self):
        for index, call in enumerate(self.round.calls):
            details = call.wave, call.shared_with, call.refusal, "(held)" if call.held else None
            self.print("planned", index, call.decision, *details)
        for batch in self.round.batches:
            self.print("batch", batch.wave, batch.ordered, batch.source or "-", *batch.calls)

    def do_start(self, index):
        self.round.start(int(index))

    def do_complete(self, index, status, text):
        self.round.complete(int(index), ToolResult(text, status))

    def do_retry(self, index, text):
        self.print("attempt", self.round.retry(int(index), text).attempt)

    def do_abandon(self, index, reason):
        self.round.abandon(int(index), reason)

    def do_finish(self):
        self.print_outcome(self.round.finish())

    def do_options(self, timeout, total, grace, size):
        times = {"timeout": seconds(timeout), "total_timeout": seconds(total), "grace": seconds(grace)}
        self.options = self.hooks | times | {"max_result_bytes": int(size) or None}

    def do_gate(self, id, action, text=""):
        self.answers[id] = action, text

    def do_rewrite(self, id, text=""):
        self.new_texts[id] = text

    def do_events(self, flag):
        self.prints_events = flag == "1"

    def do_open(self):
        self.round = self.context.open(self.view, **self.options)

    def do_add(self, id, tool, arguments):
        self.print("added", self.round.add(ToolCall(tool, arguments, id=id)))

    def do_seal(self):
        self.round.seal()

    def do_run(self):
        self.print("held", len(asyncio.run(self.round.arun()) if self.is_async else self.round.run()))

    def do_decide(self, index, action, text=""):
        self.round.decide(int(index), gate_answer(action, text))

    def do_interrupt(self, reason):
        self.round.interrupt(reason)

    def do_step(self):
        step = self.round.step()
        if step.kind == "run":
            self.handed_out[step.batch.calls[0]] = step.batch
            self.print("step run", hours(step.batch.timeout), *step.batch.calls)
        elif step.kind == "stop":
            self.print("step stop", step.timed_out, *step.batch.calls)
        else:
            self.print("step", step.kind, hours(step.limit) if step.kind == "wait" else None)

    def do_run_batch(self, first_call):
        self.round.run_batch(self.handed_out[int(first_call)])

    def do_end_batch(self, first_call, failure=None):
        self.round.end_batch(self.handed_out[int(first_call)], failure)

    def do_advance(self, time):
        self.round.advance(seconds(time))

    def do_round_reload(self):
        old, self.round = self.round, libsig.Round.restore(self.round.suspend(), self.view, **self.options)
        self.context = self.round.context
        self.print("same_ids", *(a.invocation.id == b.invocation.id for a, b in zip(old.calls, self.round.calls)))

    def do_user(self):
        self.context.note_user_message()

    def do_set_guard_options(self, stop_after, max_rounds, rule, warn, block):
        thresholds = {rule: {"warn": int(warn), "block": int(block)}}
        self.context.set_guard_options(stop_after=int(stop_after), max_rounds=int(max_rounds), thresholds=thresholds)

    def do_guard_options(self):
        options = self.context.guard_options
        self.print(
            "guard_options",
            *(0 if options[name] == "default" else options[name] for name in ("stop_after", "max_rounds")),
        )
        for rule, thresholds in options["thresholds"].items():
            self.print("thresholds", rule, thresholds["warn"], thresholds["block"])

    def do_history(self, count):
        for record in self.context.history()[-int(count) :]:
            self.print("record", record.invocation.tool, record.invocation.attempt, record.effect, record.status)

    def do_recent(self, count):
        self.print("recent", *self.context.recent_tools(int(count)))

    def do_redundant(self, tool, arguments):
        self.print("redundant", self.context.is_redundant(ToolCall(tool, arguments)))

    def do_statistics(self):
        for row in self.context.effectiveness_table():
            self.print("statistics", row.tool, row.uses, row.successes, row.reliable, round(row.score * 1000))

    def do_fallback(self, tool):
        self.print("fallback", self.context.suggest_fallback(tool, self.view) or "-")

    def do_patterns(self):
        for pattern in self.context.patterns():
            self.print("pattern", pattern.kind, pattern.count, f"[{pattern.subject}]", *pattern.tools)

    def do_reload(self):
        self.context = libsig.Context.restore(self.context.snapshot())

    def do_check(self, response, id, tool, arguments):
        if ruling := self.guard.check(tool, arguments, id=id, response=response):
            self.print("check", ruling.verdict, ruling.rule, ruling.count, ruling.message_for_user is not None)
        else:
            self.print("check proceed")

    def do_observe(self, response, id, tool, arguments):
        reply = self.replies[tool]
        notice = self.guard.observe(tool, arguments, reply.text, status=reply.status, id=id, response=response)
        self.print("notice", notice is not None)

    def do_guard_user(self):
        self.guard.note_user_message()

    def do_guard_compaction(self):
        self.guard.note_compaction()

    def do_guard_reload(self):
        self.guard = libsig.Guard.restore(self.guard.snapshot())


@pytest.mark.parametrize("is_async", [False, True], ids=["threads", "asyncio"])
def test_the_shared_scenario(is_async, unraisable):
    player = Player(is_async)
    player.play((SCENARIO / "scenario.txt").read_text(encoding="utf-8"))
    assert "\n".join(player.lines).splitlines() == (SCENARIO / "expected.txt").read_text(encoding="utf-8").splitlines()
    assert unraisable == ["the gate fails", "the rewriter fails"]
