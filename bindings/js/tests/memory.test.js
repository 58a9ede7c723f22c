// Traps and leaks. Each test has a process of its own, whose WebAssembly memory it can limit.

import assert from "node:assert/strict";
import { test } from "node:test";

import { inNewProcess } from "./support.js";

const limitedTo = (mebibytes) => `--wasm-max-mem-pages=${mebibytes * 16}`;

test("memory that runs out is an error, which costs only the guard that was in use", () => {
  const { errors, marks, signatures } = inNewProcess([limitedTo(32)], ({ Guard, signature }, { play }) => {
    const failure = (work) => {
      try {
        work();
      } catch ({ kind, message, cause }) {
        return { kind, message, isTrap: cause instanceof WebAssembly.RuntimeError };
      }
    };
    const [bystander, victim, before] = [new Guard({ stopAfter: 1 }), new Guard(), signature("t", {})];
    let marks = play(bystander, 1);
    const errors = { tooLarge: failure(() => bystander.observe("t", {}, new Uint8Array(40 << 20))) };
    marks += play(bystander, 1);
    errors.guard = failure(() => victim.check("t", `"${"a".repeat(10 << 20)}"`));
    errors.later = failure(() => victim.check("t", {}));
    marks += play(bystander, 1);
    for (let again = 0; again < 5; again++) {
      errors.signature = failure(() => signature("t", `"${"a".repeat(10 << 20)}"`));
    }
    marks += `${play(bystander, 2)} ${play(new Guard(), 4)}`;
    return { errors, marks, signatures: [before, signature("t", {})].map(String) };
  });
  assert.equal(errors.tooLarge.kind, "limit");
  for (const { kind, isTrap, message } of [errors.guard, errors.signature]) {
    assert.deepEqual([kind, isTrap], ["internal", true]);
    assert.match(message, /memory/);
  }
  assert.match(errors.later.message, /this guard was lost/);
  assert.equal(marks, "..wBS ..wB");
  assert.equal(signatures[0], signatures[1]);
});

test("a call that is cut off while it holds its guard's lock leaves the others whole, time after time", () => {
  const { cutOff, marks } = inNewProcess([limitedTo(8)], ({ Guard }, { play }) => {
    const [bystander, clock] = [new Guard(), Date.now];
    let [marks, cutOff] = [play(bystander, 2), 0];
    for (let again = 0; again < 200; again++) {
      const victim = new Guard();
      play(victim, 3);
      // A refusal asks for the time in the middle of its work.
      Date.now = () => {
        throw new Error("no clock");
      };
      try {
        play(victim, 1);
      } catch (error) {
        cutOff += error.kind === "internal" && error.cause.message === "no clock";
      }
      Date.now = clock;
      bystander.snapshot();
    }
    marks += play(bystander, 4);
    return { cutOff, marks };
  });
  assert.deepEqual([cutOff, marks], [200, "..wBBS"]);
});

test("dropped guards and failed calls leak nothing, even in code that never yields", () => {
  // Together the guards' options alone are twice the limit.
  const marks = inNewProcess([limitedTo(8)], ({ Guard, signature }, { play }) => {
    const kept = new Guard();
    play(kept, 2);
    for (let number = 0; number < 4000; number++) {
      play(new Guard({ exempt: ["x".repeat(4096)] }), 2);
      for (const mistake of [
        () => signature("t", "{"),
        () => new Guard({ exempt: ["x".repeat(4096)], stopAfter: 0 }),
      ]) {
        try {
          mistake();
        } catch (error) {
          if (!error.kind.startsWith("invalid")) throw error;
        }
      }
    }
    return play(kept, 2);
  });
  assert.equal(marks, "wB");
});

test("the garbage collector frees a dropped guard", () => {
  // The core would hold all of these at once, and they would not fit.
  const made = inNewProcess([limitedTo(16), "--expose-gc"], async ({ Guard }) => {
    let made = 0;
    for (; made < 40; made++) {
      new Guard({ exempt: ["x".repeat(1 << 19)] });
      globalThis.gc();
      await new Promise((resolve) => setTimeout(resolve));
    }
    return made;
  });
  assert.equal(made, 40);
});
