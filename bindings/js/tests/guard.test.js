import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { runInNewContext } from "node:vm";

import { Guard } from "libsig";

import { play, ROOT } from "./support.js";

test("a loop is warned, blocked and stopped until the user speaks", () => {
  const guard = new Guard();
  assert.equal(play(guard, 4), "..wB");
  const { message, ...block } = guard.check("shell", { command: "ls" });
  assert.deepEqual(block, { verdict: "block", rule: "repeat", count: 3 });
  assert.match(message, /`shell \{"command":"ls"\}`/);
  const stop = guard.check("shell", { command: "ls" });
  assert.equal(stop.verdict, "stop");
  assert.match(stop.messageForUser, /^The agent was stopped/);
  guard.noteUserMessage();
  assert.equal(play(guard, 4), "..wB");
  guard.noteCompaction();
  assert.equal(play(guard, 1), ".");
});

test("an object and its text are one call, and text need not be JSON", () => {
  const forms = [{ a: 1, b: "\ud83d" }, '{"b": "\ud83d", "a": 1.0}', Buffer.from('{"a":1,"b":"\\ud83d"}')];
  assert.equal(play(new Guard(), 4, { args: (number) => forms[number % 3] }), "..wB");
  assert.equal(play(new Guard(), 4, { args: () => "*** Begin Patch", result: () => Buffer.from([255]) }), "..wB");
});

test("a result may be data or an error", () => {
  const words = ["apple", "birch", "cedar", "daisy"];
  const foreignError = runInNewContext("(word) => new Error(word)");
  for (const wrap of [(word) => ({ word, size: 1n }), (word) => new Error(word), foreignError, Buffer.from]) {
    assert.equal(play(new Guard(), 4, { result: () => wrap("apple") }), "..wB");
    assert.equal(play(new Guard(), 4, { result: (number) => wrap(words[number]) }), "....");
  }
  assert.equal(play(new Guard(), 4, { result: () => undefined }), "..wB");
  assert.equal(play(new Guard(), 4, { result: () => "line\n".repeat(500_000) }), "..wB");
});

test("calls of one response are a round, and a replay counts once", () => {
  const guard = new Guard();
  for (let call = 0; call < 40; call++) {
    assert.equal(play(guard, 1, { id: `c${call % 10}`, response: "r1" }), ".");
  }
  assert.equal(play(guard, 3), ".wB");
});

test("what a host knows of a call reaches the guard", () => {
  const marks = (times, options) => play(new Guard(), times, options);
  assert.equal(marks(3, { result: String, effect: "external" }), ".wB");
  assert.equal(marks(3, { result: String, effect: "external", status: "refused" }), "...");
  assert.equal(marks(4, { result: () => "", status: "outcome_unknown" }), "..wB");
  assert.equal(marks(4, { args: (n) => ({ n }) }), "....");
  assert.equal(marks(4, { args: (n) => ({ n }), isError: true }), "...w");
  assert.equal(marks(4, { args: (n) => ({ n }), result: () => new Error("no") }), "...w");
  assert.equal(marks(4, { args: (why) => ({ why }), ignoredArguments: ["/how", "/why"] }), "..wB");
  const guard = new Guard();
  assert.ok([1, 2, 3, 4, 5].every((page) => !guard.observe("click", {}, "ok", { state: `page ${page}` })));
});

test("times are in milliseconds, and come from the clock unless they are given", (t) => {
  const poll = (options) => {
    const guard = new Guard({ thresholds: { long_wait: { warn: 120 } } });
    const notices = [0, 1, 2].map((minute) =>
      guard.observe("status", {}, "queued", { effect: "poll", ...options(minute) }),
    );
    assert.deepEqual(notices.slice(0, 2), [undefined, undefined]);
    assert.match(notices[2], /2 minutes/);
  };
  const clock = t.mock.method(Date, "now");
  poll((minute) => ({ timeMs: 1000, durationMs: 60_000 * minute }));
  assert.equal(clock.mock.callCount(), 0);
  poll((minute) => clock.mock.mockImplementation(() => 1.8e12 + 60_000 * minute));
});

test("the options reach the guard", () => {
  assert.equal(play(new Guard({ thresholds: { repeat: { warn: 2, block: 2 } }, stopAfter: 1 }), 4), ".wBS");
  assert.equal(play(new Guard({ warnOnly: true, masks: undefined }), 5), "..www");
  assert.equal(play(new Guard({ exempt: ["sh*"] }), 5), ".....");
  assert.match(play(new Guard({ maxRounds: 2 }), 3, { result: String }), /S$/);
  const result = (number) => `build #${number}`;
  assert.equal(play(new Guard(), 4, { result }), "....");
  assert.equal(play(new Guard({ masks: ["#\\d+"] }), 4, { result }), "..wB");
});

test("the largest and the deepest masks fit the core's memory and stack", () => {
  const result = (number) => `ticket5999x${number}`;
  const many = Array.from({ length: 6000 }, (_, number) => `ticket${number}x\\d`);
  assert.equal(play(new Guard({ masks: many }), 4, { result }), "..wB");
  assert.throws(() => new Guard({ masks: [...many, "x"] }), { kind: "limit" });
  for (const nested of [
    (depth) => `${"(".repeat(depth)}\\d${")".repeat(depth)}`,
    (depth) => `\\d${"{1,}".repeat(depth)}`,
  ]) {
    assert.equal(play(new Guard({ masks: [nested(249)] }), 4, { result }), "..wB");
    assert.throws(() => new Guard({ masks: [nested(251)] }), { kind: "invalid_argument", message: /nested/ });
  }
});

test("a mistake is named, and leaves the guard as it was", () => {
  const guard = new Guard();
  const before = guard.snapshot();
  const mistakes = [
    [() => new Guard({ warn_only: true }), /"warn_only" is none of .*warnOnly/],
    [() => new Guard({ thresholds: { repeats: {} } }), /its rules are repeat/],
    [() => new Guard({ maxRounds: 1.5 }), /expected a count, "off" or "default"$/],
    [() => new Guard({ masks: ["(open"] }), /unclosed group/],
    [() => new Guard({ masks: [/\d+/] }), /a mask must be a string/],
    [() => new Guard(null), /options must be an object, not null/],
    [() => guard.check("t", {}, { effect: "send" }), /"send" is none of .*external/],
    [() => guard.check("t", {}, { timeMs: -1 }), /invalid timeMs/],
    [() => guard.check("t", {}, { timeMs: Number.NaN }), /invalid timeMs/],
    [() => guard.check("t", {}, { id: 7 }), /id must be a string, not number/],
    [() => guard.check("t", {}, { ignoredArguments: ["why"] }), /pointer/],
    [() => guard.check("t", {}, { ignoredArguments: "/why" }), /ignoredArguments must be an array/],
    [() => guard.check("t", "x".repeat(17 << 20)), /over the limit/],
    [() => guard.observe("t", {}, "", { status: "timeout" }), /outcome_unknown/],
    [() => guard.observe("t", {}, "", { is_error: true }), /isError/],
    [() => guard.observe("t", {}, Promise.resolve("ok")), /await it first/],
    [() => guard.check("t", Promise.resolve({})), /await it first/],
    [() => guard.observe("t", {}, new Map([["a", 1]])), /result is a Map/],
    [() => guard.observe("t", {}, new Response("page")), /result is a Response/],
    [() => new Guard({ thresholds: { repeat: 3 } }), /`warn`, `block` or both/],
    [() => Guard.restore(JSON.parse(before)), /snapshot must be a string/],
  ];
  for (const [mistake, message] of mistakes) {
    assert.throws(mistake, { message });
  }
  assert.equal(guard.snapshot(), before);
});

test("a guard goes on after a snapshot, with its options", () => {
  const guard = new Guard({ stopAfter: 1 });
  play(guard, 3);
  const snapshot = guard.snapshot();
  const asSaved = `\ufeff${JSON.stringify(JSON.parse(snapshot), null, 2).replaceAll("\n", "\r\n")}`;
  for (const form of [snapshot, Buffer.from(snapshot), asSaved]) {
    assert.equal(play(Guard.restore(form), 2), "BS");
  }
  assert.throws(() => Guard.restore(snapshot.slice(0, -9)), { kind: "format" });
  assert.throws(() => Guard.restore(snapshot.replace('"version":1', '"version":99')), { kind: "unsupported" });
});

test("a stored snapshot opens", () => {
  const guard = Guard.restore(readFileSync(`${ROOT}/tests/data/guard-snapshot-v1.json`));
  assert.equal(guard.check("send", { text: "Done." }, { id: "c1", response: "r3", effect: "external" }).rule, "resend");
});

test("more guards than the core holds can take turns", () => {
  const guards = Array.from({ length: 300 }, (_, number) => new Guard({ stopAfter: 1 + (number % 2) }));
  const turns = Array.from({ length: 6 }, () => guards.map((guard) => play(guard, 1)));
  for (const number of guards.keys()) {
    assert.equal(turns.map((marks) => marks[number]).join(""), number % 2 ? "..wBBS" : "..wBSS");
  }
});
