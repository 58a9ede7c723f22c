import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";

import { SigError, signature } from "libsig";

import { ROOT, readLines } from "./support.js";

test("the vectors have their signatures, as text and as bytes", () => {
  const vectors = readLines(`${ROOT}/tests/data/signatures.jsonl`);
  assert.ok(vectors.length > 30);
  for (const { name, tool, args, signature: expected } of vectors) {
    for (const form of [args, Buffer.from(args)]) {
      if (expected) {
        assert.equal(signature(tool, form), BigInt(`0x${expected}`), name);
      } else {
        assert.throws(() => signature(tool, form), SigError, name);
      }
    }
  }
});

test("a value has the signature of its JSON", () => {
  const pairs = [
    [{ path: "/tmp/é", offset: 0 }, '{"offset": 0.0, "path": "/tmp/\\u00e9"}'],
    [{ left: undefined, zero: -0, big: 1e21, list: [null, true] }, '{"big": 1e21, "list": [null, true], "zero": 0}'],
    [{ when: new Date(0) }, '{"when": "1970-01-01T00:00:00.000Z"}'],
    [{ id: 1234567890123456789n, ids: [-1n, "1"] }, '{"id": 1234567890123456789, "ids": [-1, "1"]}'],
    [[], " [ ] "],
    [null, "null"],
    [runInNewContext("new Uint8Array([32, 91, 49, 93, 120]).subarray(1, 4)"), "[1]"],
  ];
  for (const [value, text] of pairs) {
    assert.equal(signature("t", value), signature("t", text), text);
  }
});

test("text keeps the digits that JSON.parse rounds", () => {
  const [one, other] = ['{"id": 1234567890123456789}', '{"id": 1234567890123456788}'];
  assert.deepEqual(JSON.parse(one), JSON.parse(other));
  assert.notEqual(signature("t", one), signature("t", other));
});

test("a string of any length and content is the same as its escapes", () => {
  const escaped = (text) => text.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  for (const length of [1, 15, 30, 31, 64, 1000, 2 ** 15 - 2, 2 ** 15]) {
    const signatures = ["a", "\u0161", "é", "€", "😀", "\ud83d", "\ude00", "\ufffd"].map((unit) => {
      const text = `"${unit.repeat(length)}"`;
      assert.equal(signature("t", text), signature("t", escaped(text)), `${length} of ${escaped(unit)}`);
      return signature("t", text);
    });
    assert.equal(new Set(signatures).size, signatures.length);
  }
});

test("a mistake is named", () => {
  const holdsItself = {};
  holdsItself.self = holdsItself;
  assert.throws(() => signature("t", '{"é": }'), { name: "SigError", kind: "invalid_json", offset: 7 });
  assert.throws(() => signature("t", Buffer.from([34, 255, 34])), { kind: "invalid_json", message: /not UTF-8/ });
  assert.throws(() => signature("t", holdsItself), { kind: "invalid_argument", message: /circular/ });
  assert.throws(() => signature("t"), { name: "TypeError", message: /args must be .* not undefined/ });
  assert.throws(() => signature({}, "{}"), { name: "TypeError", message: /tool must be a string/ });
});

test("arguments may reach their limits, and not pass them", () => {
  const ofBytes = (bytes, unit = "a") => `"${unit.repeat((bytes - 2) / Buffer.byteLength(unit))}"`;
  const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
  assert.equal(typeof signature("t", ofBytes(16 << 20)), "bigint");
  assert.equal(typeof signature("t", nested(128)), "bigint");
  for (const args of [ofBytes((16 << 20) + 1), ofBytes((16 << 20) + 2, "é")]) {
    assert.throws(() => signature("t", args), { kind: "limit", message: /over the limit of 16777216/ });
  }
  assert.throws(() => signature("t", nested(129)), { kind: "limit", offset: 128 });
});
