// Times libsig's signatures beside the usual way, on the calls of a folder of traces, and then the guard.

import { createHash } from "node:crypto";
import { parseArgs } from "node:util";

import { filesIn, readLines } from "../tests/support.js";

const PASSES = 25;

const [corpus] = parseArgs({ allowPositionals: true }).positionals;
if (!corpus) {
  throw new Error("usage: node benches/signatures.js CORPUS");
}
const importStart = performance.now();
const { Guard, signature } = await import("libsig");
signature("tool", {});
console.log(`Import and first signature: ${(performance.now() - importStart).toFixed(0)} ms`);

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function sorted(value) {
  if (typeof value !== "object" || value === null) {
    return value;
  }
  if (Array.isArray(value)) {
    return value.map(sorted);
  }
  const copy = {};
  for (const key of Object.keys(value).sort()) {
    copy[key] = sorted(value[key]);
  }
  return copy;
}

function usual(tool, value) {
  return createHash("sha256")
    .update(`${tool}:${JSON.stringify(sorted(value))}`)
    .digest("hex");
}

/** The ways take turns, and each counts at its best. The first is the one to beat. */
function race(calls, ways) {
  const best = Object.entries(ways).map(([name, way]) => ({ name, way, ms: Number.POSITIVE_INFINITY }));
  for (let pass = 0; pass < PASSES; pass++) {
    for (const entry of best) {
      const start = process.cpuUsage();
      calls.forEach(entry.way);
      const { user, system } = process.cpuUsage(start);
      entry.ms = Math.min(entry.ms, (user + system) / 1000);
    }
  }
  console.log();
  for (const { name, ms } of best) {
    const ns = ((ms * 1e6) / calls.length).toFixed(0);
    console.log(
      `${name.padEnd(32)}${ns.padStart(7)} ns a call${(best[0].ms / ms).toFixed(1).padStart(7)} times as fast`,
    );
  }
}

const calls = filesIn(corpus, ".jsonl")
  .flatMap((path) =>
    readLines(path).map(({ tool, args, result }) => ({ tool, args, result, path, value: parsed(args) })),
  )
  .filter(({ value }) => value?.constructor === Object);
console.log(`${calls.length} calls whose arguments are an object`);

race(calls, {
  "parse, sort and SHA-256": ({ tool, args }) => usual(tool, JSON.parse(args)),
  "signature, from text": ({ tool, args }) => signature(tool, args),
});
race(calls, {
  "sort and SHA-256": ({ tool, value }) => usual(tool, value),
  "signature, from objects": ({ tool, value }) => signature(tool, value),
});
let guard;
race(calls, {
  "check and observe": ({ path, tool, args, result }, index) => {
    guard = path === calls[index - 1]?.path ? guard : new Guard();
    return guard.check(tool, args) ?? guard.observe(tool, args, result);
  },
});
