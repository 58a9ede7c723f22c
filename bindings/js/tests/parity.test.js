// The package beside the native library, which `bindings/wasm/native_peer.rs` speaks for.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { Guard, SigError, signature } from "libsig";

import { filesIn, NEEDS_SHARED, ROOT, readLines, SHARED, unpack } from "./support.js";

const PEER = `${process.env.CARGO_TARGET_DIR ?? `${ROOT}/target`}/debug/examples/native-peer`;
const CASES = filesIn(`${ROOT}/tests/data/cases`, ".jsonl");

function native(requests) {
  const input = requests.map((request) => JSON.stringify(request)).join("\n");
  const lines = execFileSync(PEER, { input, encoding: "utf8", maxBuffer: 1 << 30 }).trimEnd();
  return lines.split("\n").map((line) => JSON.parse(line));
}

/** A function that answers one request after another, as the peer does. */
function player() {
  let guard;
  const options = ({ id, response, effect, time_ms }) => ({ id, response, effect, timeMs: time_ms });
  const methods = {
    signature: ({ tool, args_in_hex }) => {
      const bytes = Buffer.from(args_in_hex, "hex");
      return String(signature(tool, Buffer.from(bytes.toString()).equals(bytes) ? bytes.toString() : bytes));
    },
    new: (options) => {
      guard = new Guard(options);
    },
    restore: (snapshot) => {
      guard = Guard.restore(snapshot);
    },
    check: (call) => {
      const it = guard.check(call.tool, call.args, options(call));
      return it && [it.verdict, it.rule, it.count, it.message, it.messageForUser ?? null];
    },
    observe: ({ call, text, status, state }) =>
      guard.observe(call.tool, call.args, text, { ...options(call), status, state }),
    note_user_message: () => guard.noteUserMessage(),
    note_compaction: () => guard.noteCompaction(),
    snapshot: () => guard.snapshot(),
  };
  return (request) => {
    const [[method, value]] = Object.entries(request);
    try {
      return methods[method](value) ?? null;
    } catch (error) {
      if (!(error instanceof SigError)) throw error;
      return { error: error.message, offset: error.offset ?? null };
    }
  };
}

const ours = (requests) => requests.map(player());

function assertAlike(requests) {
  const [expected, found] = [native(requests), ours(requests)];
  for (const [index, request] of requests.entries()) {
    const [theirs, own] = [expected[index], found[index]].map((answer) => JSON.stringify(answer));
    if (own !== theirs) {
      assert.fail(`request ${index}: ${JSON.stringify(request)}\nnative: ${theirs}\nours:   ${own}`);
    }
  }
  return found;
}

const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value))?.toWellFormed();
const sign = (tool, args) => ({ signature: { tool, args_in_hex: Buffer.from(args).toString("hex") } });
const verdictsIn = (answers) => new Set(answers.filter(Array.isArray).map(([verdict]) => verdict));

/** The requests that play a trace. The calls of a turn are all checked before the first is observed. */
function requestsOf(path) {
  const [requests, results] = [[], []];
  let [turn, response, time] = [undefined, 0, 0];
  for (const [number, line] of readLines(path).entries()) {
    if (line.event || line.turn === undefined || line.turn !== turn) {
      requests.push(...results.splice(0));
      response += 1;
    }
    [turn, time] = [line.turn, Math.floor(line.time_ms ?? time)];
    if (line.event) {
      requests.push(line.event === "user" ? { note_user_message: null } : { note_compaction: null });
      continue;
    }
    const names = { id: `${number}`, response: `${response}` };
    const call = {
      tool: line.tool,
      args: asText(line.args ?? ""),
      effect: line.effect ?? "unknown",
      time_ms: time,
      ...names,
    };
    const failure = line.timed_out ? "outcome_unknown" : line.transient ? "transient_error" : line.is_error && "error";
    requests.push({ check: call });
    if (line.result != null) {
      const state = asText(line.state || undefined);
      results.push({ observe: { call, text: asText(line.result), status: failure || "ok", state } });
    }
  }
  return [...requests, ...results];
}

const wholeRun = (requests, options = {}) => [{ new: options }, ...requests, { snapshot: null }];

/** The run as it is logged, and as a host that obeys the guard would have had it, without the refused calls' results. */
function bothRuns(requests, options) {
  const logged = wholeRun(requests, options);
  const refused = new Set();
  const play = player();
  const obeyed = logged.filter((request) => {
    if (refused.has(request.observe?.call)) {
      return false;
    }
    if (play(request) && request.check) {
      refused.add(request.check);
    }
    return true;
  });
  return [...logged, ...obeyed];
}

test("the cases get the same rulings, notices and snapshots, with and without options", () => {
  const options = { masks: ["\\d+", "(?i)^error.*$"], exempt: ["read*"], thresholds: { repeat: { block: 2 } } };
  const runs = CASES.map(requestsOf);
  const answers = assertAlike(runs.flatMap((requests) => [...bothRuns(requests), ...bothRuns(requests, options)]));
  assert.deepEqual(verdictsIn(answers), new Set(["block", "stop"]));
});

test("a snapshot passes to the native library and back in the middle of a run", () => {
  for (const requests of CASES.map(requestsOf)) {
    const third = Math.floor(requests.length / 3);
    const parts = [requests.slice(0, third), requests.slice(third, 2 * third), requests.slice(2 * third)];
    let snapshot = new Guard().snapshot();
    const answers = [ours, native, ours].flatMap((side, index) => {
      const [, ...answers] = side([{ restore: snapshot }, ...parts[index], { snapshot: null }]);
      snapshot = answers.pop();
      return answers;
    });
    assert.deepEqual(answers, ours(wholeRun(requests)).slice(1, -1));
  }
});

test("random masks remove the same text, though the core has another regex engine", () => {
  let seed = 1;
  const pick = (choices) => {
    seed = (seed * 48271) % 0x7fffffff;
    return choices[seed % choices.length];
  };
  const some = (count, make) => Array.from({ length: count }, make);
  const atoms = String.raw`a b ab . \d \w \s [^a] é (?i:B) (a|ab) (|a) ^ $ \b \B \A \z \xC3 (?u:.)`.split(" ");
  const piece = () => pick(atoms) + pick(["", "", "", "*", "+", "?", "*?", "+?", "{2}"]);
  const requests = some(500, () => {
    const masks = some(pick([1, 2, 3]), () => some(pick([1, 2, 3]), piece).join(""));
    const text = some(40, () => pick(["a", "a", "b", "B", "7", " ", "é", "\n", "\r\n"])).join("");
    const call = { tool: "t", args: "{}", id: "", response: "", effect: "unknown", time_ms: 0 };
    // The snapshot has the hash of what the masks left.
    return wholeRun([{ observe: { call, text, status: "ok" } }], { masks });
  });
  assert.ok(assertAlike(requests.flat()).every((answer) => !answer?.error));
});

test("the vector kernel agrees on every byte in every place of a block", () => {
  const requests = [];
  for (let place = 0; place < 70; place++) {
    for (let byte = 0; byte < 256; byte++) {
      const text = Buffer.from(`"${"n".repeat(140)}"`);
      text[1 + place] = byte;
      requests.push(sign("t", text));
    }
  }
  const refused = assertAlike(requests).filter((answer) => answer.error);
  // These are the control characters, the quote, and the bytes that are not UTF-8 by themselves.
  assert.equal(refused.length, 70 * (32 + 1 + 128));
});

test("JSONTestSuite and RFC 8785's cases get the same signatures and errors", NEEDS_SHARED, () => {
  const files = [unpack(`${SHARED}/vectors/JSONTestSuite.tar.xz`), `${SHARED}/vectors/jcs`].flatMap((it) =>
    filesIn(it, ".json"),
  );
  assert.ok(files.length > 300);
  assertAlike(files.map((path) => sign("t", readFileSync(path))));
});

test("the shared cases and reports are judged alike", NEEDS_SHARED, () => {
  const traces = ["cases", "reports"].flatMap((folder) => filesIn(`${SHARED}/${folder}`, ".jsonl"));
  const answers = assertAlike(traces.flatMap((path) => bothRuns(requestsOf(path))));
  assert.deepEqual(verdictsIn(answers), new Set(["block", "stop"]));
});

for (const [name, expectedCalls] of [
  ["runs", 32_118],
  ["more-runs", 14_304],
]) {
  test(`the corpus of ${name} is signed and judged alike`, NEEDS_SHARED, () => {
    const traces = filesIn(unpack(`${SHARED}/corpus/${name}.tar.xz`), ".jsonl");
    let calls = 0;
    while (traces.length > 0) {
      const requests = traces.splice(0, 100).flatMap((path) => wholeRun(requestsOf(path)));
      const signatures = requests.flatMap(({ check }) => (check ? [sign(check.tool, check.args)] : []));
      assertAlike([...requests, ...signatures]);
      calls += signatures.length;
    }
    assert.equal(calls, expectedCalls);
  });
}
